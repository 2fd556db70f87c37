"""The manual's examples print what it shows, and it leaves out no command, flag, column, setting or code."""

import ast
import os
import re
import shutil
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import calibration
from annotator.catalogues import read_catalogue
from calibration import Project
from calibration.certification.decisions.history import decision_history
from calibration.cli.main import COMMANDS, command_named
from calibration.core.config import Policy
from calibration.formats.columns import COLUMNS
from tests.certification.daily import clone_of, is_good
from tests.helpers import cell, item, number_of
from tests.judges.endpoint import Endpoint
from tests.manual import ROOT, Reader, blocks, has_examples, page
from tests.released.surface import LISTED

PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").rglob("*.md"))]


def in_the_demo(request):
    """Where a page starts unless `STARTS` names it. The reviewer agrees with the judge `daily`."""
    os.chdir(shutil.copytree(request.getfixturevalue("demo_folder"), "miyar-demo"))
    values = {"pass": "supported", "fail": "unsupported", "unscored": "no_claims"}

    @cache
    def said():
        return Project().verdicts().query("judge == 'daily'").set_index("item")["verdict"]

    return lambda item_id, _: values[said()[item_id]]


def with_ragas_files(files, languages, one_bad_in, one_wrong_in):
    """An empty folder but for files of Ragas's. `files` has the numbers of each one's questions."""

    def start(request):
        columns = {"question": "user_input", "contexts": "retrieved_contexts", "answer": "response"}
        for name, numbers in files.items():
            scores = {n: float(is_good(n, one_bad_in) != (n % one_wrong_in == 0)) for n in numbers}
            rows = [item(n, tag) | {"faithfulness": scores[n]} for tag in languages for n in numbers]
            pd.DataFrame(rows).drop(columns="language").rename(columns=columns).to_csv(name, index=False)
        return lambda _, question: (
            "supported" if is_good(number_of({"question": question}), one_bad_in) else "unsupported"
        )

    return start


def in_an_empty_folder(request):
    return lambda *_: "supported"


def with_the_example_files(request):
    Path("verdicts.jsonl").write_text(blocks("README.md", "json")[0], encoding="utf-8")
    Path("ratings.csv").write_text(blocks("docs/reference/files.md", "csv")[0], encoding="utf-8")


def beside_nomiracl(request):
    Path("nomiracl").symlink_to(request.getfixturevalue("public_data").resolve() / "nomiracl")
    Path("miyar").mkdir()
    os.chdir("miyar")


STARTS = {
    "docs/start/evaluator.md": with_ragas_files(
        {"results.csv": range(400), "week-2.csv": range(400, 600)}, ("he", "en"), one_bad_in=4, one_wrong_in=47
    ),
    "docs/guides/gate.md": with_ragas_files({"results.csv": range(80)}, ("he", "ar", "fa"), 10, one_wrong_in=7),
    "docs/guides/import.md": with_ragas_files({"results.csv": range(80)}, ("he", "ar", "fa"), 10, one_wrong_in=7),
    "docs/guides/nomiracl.md": beside_nomiracl,
    "docs/reference/configuration.md": in_an_empty_folder,
    "docs/reference/commands.md": with_the_example_files,
    "README.md": in_an_empty_folder,
}


@pytest.fixture
def follow(request, miyar):
    """Plays a page from where it starts, and leaves the test in the reader's last folder."""

    def play(name):
        with Endpoint() as endpoint:
            Reader(STARTS.get(name, in_the_demo)(request), endpoint.url).follow(name)

    return play


# The tests below play these pages and check more. tests/test_extending.py plays the last.
PLAYED_APART = {
    *(f"docs/guides/{name}.md" for name in ("gate", "nomiracl", "split", "team")),
    *(f"docs/reference/{name}.md" for name in ("commands", "configuration", "files")),
    "docs/extending.md",
}


@pytest.mark.parametrize("name", [name for name in PAGES if name not in PLAYED_APART and has_examples(name)])
def test_a_page_s_examples_print_what_it_shows(name, follow):
    follow(name)
    assert Project().workspace.config


def test_the_gate_takes_six_commands_no_trusted_judge_and_no_database(follow, miyar, tmp_path):
    follow("docs/guides/gate.md")
    commands = re.findall(r"^\$ miyar (.*)", page("docs/guides/gate.md"), re.MULTILINE)
    assert len(commands) == 6
    assert "trusted" not in {each.outcome for each in decision_history(Project().workspace)}
    in_ci = miyar(*commands[-1].split(), "--project", clone_of(Project(), tmp_path / "clone"))
    assert "rests on people's labels of all" in " ".join(in_ci.stdout.split())


def test_the_demo_s_persian_goes_from_not_trusted_to_a_working_split(follow):
    follow("docs/guides/split.md")
    [split] = Project().status().splits
    assert (split.language, split.state, split.settled > 0.25) == ("fa", "holds", True)


def test_the_team_and_translation_examples(follow):
    follow("docs/guides/team.md")
    assert list(read_catalogue(Path("translations/he.po")).phrases) == ["Is the tone right for a customer?"]


def test_the_python_and_ratings_file_examples(follow, capsys):
    follow("docs/reference/commands.md")
    assert "my-judge he insufficient_evidence None" in capsys.readouterr().out
    assert calibration.report("ratings.csv").to_frame()["agreement.estimate"].tolist() == [1, 1]


def test_the_configuration_examples(follow):
    follow("docs/reference/configuration.md")
    Path("ratings.csv").write_text("item,language,value\na,he,4\n")
    Project().import_("ratings.csv", judge="my-judge", criterion="faithfulness")
    row = cell(Project().report())
    assert (row.model, row.threshold, row.rule) == ("some-model-2026-01", 4, "not_contradicted")


def test_the_nomiracl_walk_through(follow, tmp_path):
    follow("docs/guides/nomiracl.md")
    [split] = Project("../split").status().splits
    assert (split.language, split.state, split.settled > 0.3) == ("fa", "holds", True)
    assert Project("../persian").sample(0.4).added == 99
    for large in tmp_path.glob("*.jsonl"):
        large.unlink()


@pytest.mark.parametrize("name", PAGES)
def test_commands_that_are_not_played_have_real_flags(name):
    for command in re.findall(r"(?:`|^|run: )miyar ([a-z]+\b[^`\n]*)", page(name), re.MULTILINE):
        first, *words = command.split()
        if first in COMMANDS:
            flags = {flag for each in command_named(first).params for flag in each.opts}
            assert {word for word in words if word.startswith("--")} <= flags, command


@pytest.mark.parametrize("name", [*PAGES, "CHANGELOG.md"])
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        linked = (ROOT / name).parent / target if target else ROOT / name
        assert linked.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", page(linked).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], linked


def test_the_readme_links_every_page():
    assert [name for name in PAGES[1:] if f"({name})" not in page("README.md")] == []


def test_the_source_names_only_pages_that_exist():
    folders = ("annotator", "benchmarks", "calibration", "examples")
    files = [
        path for folder in folders for kind in ("py", "toml", "ipynb") for path in (ROOT / folder).rglob(f"*.{kind}")
    ]
    assert {name for path in files for name in re.findall(r"docs/[\w/-]+\.md", page(path))} <= set(PAGES)


def test_every_command_flag_and_column_is_documented():
    commands = page("docs/reference/commands.md")
    flags = {flag for name in COMMANDS for each in command_named(name).params for flag in each.opts if "-" in flag}
    assert [name for name in COMMANDS if f"`miyar {name}" not in commands] == []
    assert [flag for flag in flags if not re.search(rf"{flag}[ `]", commands)] == []
    assert [column for column in COLUMNS if f"`{column}`" not in page("docs/reference/files.md")] == []


def released(kind):
    lines = LISTED.read_text(encoding="utf-8").splitlines()
    return {name for line in lines if line.startswith(kind) for name in line.partition(": ")[2].split()}


def in_code(*names):
    text = "".join(page(f"docs/reference/{name}.md") for name in names)
    return set(re.findall(r"\w+", " ".join(re.findall("`+([^`]+)`+", text))))


def test_every_setting_and_json_key_is_documented():
    assert [key for key in Policy.model_fields if f"\n{key} = " not in page("docs/reference/configuration.md")] == []
    assert released("TOML ") - in_code("configuration", "judges", "gate") == set()
    assert released("JSON ") - in_code("json") - set(Policy.model_fields) - set(COLUMNS) == set()


def test_every_reason_code_is_listed():
    place = {"Reason": 0, "Objection": 1, "Fault": 1}
    texts = map(page, (ROOT / "calibration").rglob("*.py"))
    source = [ast.parse(text) for text in texts if any(f"{name}(" in text for name in place)]
    calls = [node for tree in source for node in ast.walk(tree) if isinstance(node, ast.Call)]
    given = [call.args[place[call.func.id]] for call in calls if getattr(call.func, "id", "") in place]
    codes = {each.value for each in given if isinstance(each, ast.Constant)}
    assert len(codes) > 50
    assert codes <= in_code("reasons")
