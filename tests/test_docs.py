"""The manual's examples run, and it leaves out no command, flag or column."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import calibration
from annotator.catalogues import read_catalogue
from calibration import AgreementRow, Project
from calibration.certification.audits.results import AuditResult, AuditRow
from calibration.certification.decisions.history import decision_history
from calibration.certification.decisions.records import Decision
from calibration.cli.main import COMMANDS, command_named
from calibration.core.config import Policy
from calibration.formats.columns import COLUMNS
from calibration.gating.results import GateResult, GateRow
from calibration.labelling.session import ReviewSession
from tests.certification.daily import clone_of, is_good, judged
from tests.helpers import cell, configure, item, label, number_of, read_csv, verdict, write_csv, write_jsonl
from tests.labelling.sessions import number, work_through

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def run_commands(miyar, name, part=slice(None)):
    """Run a page's commands, but for those that install, clone or serve. Give the last one's output."""
    for line in "".join(blocks(name, "sh")[part]).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "python":
            subprocess.run([sys.executable, ROOT / arguments[0], *arguments[1:]], check=True)
        elif program == "miyar" and arguments[0] != "serve":
            output = miyar(*arguments).stdout
    return output


def test_every_command_flag_column_and_key_is_documented():
    flags = {flag for name in COMMANDS for each in command_named(name).params for flag in each.opts if "-" in flag}
    assert [name for name in COMMANDS if f"`miyar {name}" not in page("docs/commands.md")] == []
    assert [flag for flag in flags if not re.search(rf"{flag}[ `]", page("docs/commands.md"))] == []
    assert [column for column in COLUMNS if f"`{column}`" not in page("docs/ratings-file.md")] == []
    assert [key for key in Decision.model_fields if f"`{key}`" not in page("docs/deciding.md")] == []
    assert [key for key in Policy.model_fields if f"\n{key} = " not in page("docs/configuration.md")] == []
    assert [key for key in AgreementRow.model_fields if f"`{key}`" not in page("docs/reports.md")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(path)):
        linked = path.parent / target if target else path
        assert linked.is_file()
        assert not heading or f"# {heading.replace('-', ' ')}\n" in page(linked).lower()


def test_the_readme_s_way_from_a_file_to_a_report(miyar):
    Path("verdicts.jsonl").write_text(blocks("README.md", "json")[0], encoding="utf-8")
    assert run_commands(miyar, "README.md", slice(2)).startswith("my-judge is not yet trusted")
    assert "Recorded in" in miyar("decide", "--judge", "my-judge").stdout


def test_an_evaluator_s_way_from_ragas_to_a_passing_gate(miyar):
    texts = [item(n, tag) | {"faithfulness": float(is_good(n))} for tag in ("he", "en") for n in range(400)]
    ragas = {"question": "user_input", "contexts": "retrieved_contexts", "answer": "response"}
    later = [item(n, tag) | {"faithfulness": float(is_good(n))} for tag in ("he", "en") for n in range(400, 600)]
    for name, rows in {"results.csv": texts, "week-2.csv": later}.items():
        pd.DataFrame(rows).drop(columns="language").rename(columns=ragas).to_csv(name, index=False)
    run_commands(miyar, "docs/evaluating.md", slice(1))
    todo = read_csv(Path("todo.csv"))
    write_csv(Path("todo.csv"), [row | {"value": "yes" if is_good(number_of(row)) else "no"} for row in todo])
    assert run_commands(miyar, "docs/evaluating.md", slice(1, None)).startswith("Copied the project, with 800 verdicts")


def test_the_python_example(miyar, capsys):
    Path("verdicts.jsonl").write_text(blocks("README.md", "json")[0], encoding="utf-8")
    Path("ratings.csv").write_text(blocks("docs/ratings-file.md", "csv")[0], encoding="utf-8")
    exec(blocks("docs/commands.md", "python")[0])
    assert "my-judge he insufficient_evidence None" in capsys.readouterr().out
    assert calibration.report("ratings.csv").to_frame()["agreement.estimate"].tolist() == [1, 1]


def test_the_sampling_comparing_and_deciding_examples(miyar):
    kinds = [{"kind": "unanswerable"}, {"context_language": "en"}]
    rows = [verdict(n, 1, judge=name, **kinds[n % 2]) for n in range(100) for name in ("my-judge", "daily", "lenient")]
    miyar("init")
    miyar("import", write_jsonl(Path("verdicts.jsonl"), rows), "--model", "m")
    assert "cross_language=true 30, kind=unanswerable 30" in run_commands(miyar, "docs/sampling.md")
    assert "cannot tell the two apart" in run_commands(miyar, "docs/reports.md")
    assert "Recorded in miyar-decisions.json" in " ".join(run_commands(miyar, "docs/deciding.md").split())


def test_a_gate_in_six_commands_and_one_sitting(miyar, tmp_path):
    def is_passed(n):
        return is_good(n, 10) != (n % 7 == 0)

    texts = [item(n, tag) | {"faithfulness": float(is_passed(n))} for tag in ("he", "ar", "fa") for n in range(80)]
    ragas = {"question": "user_input", "contexts": "retrieved_contexts", "answer": "response"}
    pd.DataFrame(texts).drop(columns="language").rename(columns=ragas).to_csv("results.csv", index=False)
    commands = [shlex.split(line, comments=True)[1:] for line in blocks("docs/gate.md", "sh")[0].splitlines()]
    for command in commands:
        if command == ["serve"]:
            work_through(
                ReviewSession(Project().workspace, "r1"),
                lambda each: "supported" if is_good(number(each), 10) else "unsupported",
            )
        else:
            printed = " ".join(miyar(*command).stdout.split())
    assert (len(commands), "rests on people's labels of all" in printed) == (6, True)
    assert "trusted" not in {each.outcome for each in decision_history(Project().workspace)}
    miyar(*commands[-1], "--project", clone_of(Project(), tmp_path / "clone"))


def test_the_gate_and_audit_examples(miyar, project, jsonl, monkeypatch):
    monkeypatch.chdir(project.folder)
    configure(project, blocks("docs/gate.md", "toml")[0] + '[judges.my-judge]\nmodel = "m"')
    about = {"criterion": "faithfulness", "judge": "my-judge"}
    labels = [label(n, "supported" if is_good(n) else "unsupported", criterion="faithfulness") for n in range(120)]
    project.import_(jsonl([row | about for row in judged(0, 120)] + labels), blind=True)
    project.decide("my-judge")
    pd.DataFrame([row | about for row in judged(200)]).to_csv("results.csv", index=False)
    assert "Still to label: 30 items" in " ".join(run_commands(miyar, "docs/audits.md").split())
    exec(blocks("docs/gate.md", "python")[0], names := {})
    names["test_answers_are_faithful"]()
    for name, models in {"gate": (GateResult, GateRow), "audits": (AuditResult, AuditRow)}.items():
        keys = [key for model in models for key in model.model_fields]
        assert {key for key in keys if f"`{key}`" not in page(f"docs/{name}.md")} == {"warnings"}


def test_the_team_and_translation_examples(miyar):
    miyar("init")
    assert re.search(r"reviewer-1 +reviewer +ar, en, he +revoked", run_commands(miyar, "docs/teams.md"))
    Path("he.po").write_text(blocks("docs/reviewing.md", "po")[0], encoding="utf-8")
    assert list(read_catalogue(Path("he.po")).phrases) == ["Is the tone right for a customer?"]


def test_the_configuration_examples(project, tmp_path):
    configure(project, "\n".join(blocks("docs/configuration.md", "toml")))
    (tmp_path / "ratings.csv").write_text("item,language,value\na,he,4\n")
    project.import_(tmp_path / "ratings.csv", judge="my-judge", criterion="faithfulness")
    row = cell(project.report())
    assert (row.model, row.threshold, row.rule) == ("some-model-2026-01", 4, "not_contradicted")


def test_the_nomiracl_walk_through(miyar, public_data, tmp_path, monkeypatch):
    (tmp_path / "nomiracl").symlink_to(public_data.resolve() / "nomiracl")
    (tmp_path / "miyar").mkdir()
    monkeypatch.chdir(tmp_path / "miyar")
    assert "Next: miyar serve --project ../persian" in run_commands(miyar, "docs/nomiracl.md")
    [split] = calibration.Project("../split").status().splits
    assert (split.language, split.state, split.settled > 0.3) == ("fa", "holds", True)
    persian = calibration.Project("../persian")
    assert (persian.sample().size, persian.sample(0.4).added) == (100, 99)
    for large in tmp_path.glob("*.jsonl"):
        large.unlink()


def test_every_reason_code_is_listed():
    source = [ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "calibration").rglob("*.py")]
    place = {"Reason": 0, "Objection": 1, "Fault": 1}
    calls = [node for tree in source for node in ast.walk(tree) if isinstance(node, ast.Call)]
    given = [call.args[place[call.func.id]] for call in calls if getattr(call.func, "id", "") in place]
    codes = {each.value for each in given if isinstance(each, ast.Constant)}
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "reasons.md").read_text(encoding="utf-8")))
    assert len(codes) > 50
    assert codes <= listed
