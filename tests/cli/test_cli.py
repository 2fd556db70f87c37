"""The commands' names, JSON keys and exit codes are what scripts depend on."""

import json
import shlex
from pathlib import Path

import pytest

from calibration import Project
from tests.helpers import CASES, configure, item, read_csv, verdict, write_csv, write_jsonl

AGREEMENT_KEYS = {
    *("criterion", "judge", "language", "fingerprint", "threshold", "rule", "n", "unscored", "no_claims", "table"),
    *("agreement", "kappa", "missed_failures", "false_alarms", "balanced_accuracy", "raw_kappa"),
    *("outcome", "reasons", "labels_needed", "other_rules"),
}


def suggested(result):
    last = result.stdout.splitlines()[-1]
    assert last.startswith("Next")
    return last.split(": ", 1)[1]


def test_each_command_names_the_next(miyar):
    write_jsonl(Path("verdicts.jsonl"), [verdict(n, n % 2) for n in range(100)])
    where = " --project 'my project'"

    def run(command):
        return suggested(miyar(*shlex.split(command + where))).removesuffix(where)

    assert run("init") == "miyar import FILE"
    assert run("import verdicts.jsonl") == run("report") == "miyar sample"
    assert run("sample --fraction 0.2") == run("status") == "miyar serve"
    assert run("export --todo --out todo.csv") == "miyar import todo.csv --reviewer NAME"
    filled = [
        row | {"value": "pass" if row["question"][-2] in "13579" else "fail"} for row in read_csv(Path("todo.csv"))
    ]
    write_csv(Path("todo.csv"), filled)
    assert run("import todo.csv --reviewer r1") == run("status") == "miyar report"
    top_up = run("report")
    assert top_up.startswith("miyar sample --more ")
    assert run(top_up.removeprefix("miyar ")) == "miyar serve"
    assert Project("my project").status().queue[0].size == 20 + int(top_up.split()[3])


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("import verdicts.jsonl", {"items", "new_items", "labels", "languages", "metrics"}),
        ("sample", {"size", "by_language"}),
        ("status", {"queue", "disputes", "next"}),
        ("report", {"agreement"}),
        ("export --out all.jsonl", {"rows"}),
    ],
)
def test_json_is_all_that_standard_output_holds(miyar, command, keys):
    miyar("init")
    miyar("import", write_jsonl(Path("verdicts.jsonl"), [verdict(1, 1, data_notice="A notice.")]))
    result = miyar(*command.split(), "--json")
    printed = json.loads(result.stdout)
    assert (printed["schema"], printed["warnings"]) == (1, ["A notice."])
    assert keys <= printed.keys()
    assert "A notice." in result.stderr


def test_a_report_on_a_file_needs_no_project_and_leaves_none(miyar):
    rows = json.loads(miyar("report", CASES / "one-class.csv", "--json").stdout)["agreement"]
    assert [row["language"] for row in rows] == ["fa", "all"]
    assert rows[0].keys() >= AGREEMENT_KEYS
    assert rows[0]["kappa"] == {"estimate": None, "low": None, "high": None}
    assert list(Path().iterdir()) == []


def test_a_report_on_a_file_follows_the_folder_s_policy(miyar):
    Path("miyar.toml").write_text("[policy]\nkappa = 0.99")
    rows = json.loads(miyar("report", CASES / "pooled-hides-persian.csv", "--json").stdout)["agreement"]
    assert {row["outcome"] for row in rows} == {"not_trusted"}


def test_the_terminal_report_leads_with_the_outcome_and_fits_a_screen(miyar):
    lines = miyar("report", CASES / "pooled-hides-persian.csv").stdout.splitlines()
    assert lines[0] == "j is trusted in Arabic and Hebrew, and not in Persian."
    assert len(lines) <= 42
    assert any(line.split()[:4] == ["Hebrew", "trusted", "300", "0.93"] for line in lines)
    assert any(line.split()[:4] == ["Hebrew", "300", "0.93", "(0.87-0.96)"] for line in lines)


def test_names_stay_text_in_the_terminal(miyar):
    ratings = write_jsonl(Path("verdicts.jsonl"), [verdict(1, 1, judge="[/bold]:smile:\x1b[2J")])
    printed = miyar("report", ratings).stdout
    assert "[/bold]:smile:?[2J" in printed
    assert "\x1b" not in printed


def test_init_twice_keeps_the_settings(miyar):
    Path("miyar.toml").write_text("seed = 5")
    assert "already" in miyar("--project", ".", "init").stdout
    assert Path("miyar.toml").read_text() == "seed = 5"


def test_every_example_in_the_new_settings_file_is_valid(project):
    path = project.folder / "miyar.toml"
    lines = path.read_text().splitlines()
    examples = [line[2:] if line.startswith("# [") or " = " in line else line for line in lines]
    assert examples != lines
    path.write_text("\n".join(examples))
    assert project.report().policy.max_missed_failures == 0.333


@pytest.mark.parametrize("command", ["import", "sample --fraction some", "export", "frobnicate", "report --blind"])
def test_usage_errors_exit_2(miyar, command):
    assert "Usage:" in miyar(*command.split(), exits=2).stderr


def test_items_with_no_verdicts_lead_to_a_judge_that_can_run(project, jsonl):
    configure(project, '[judges.local]\nmodel = "m"\nbase_url = "http://127.0.0.1:9/v1"')
    assert project.status().next == "miyar import FILE"
    project.import_(jsonl([item(1)]))
    assert project.status().next == "miyar judge local"


@pytest.mark.parametrize("command", [("import", "--dry-run"), ("report",)])
@pytest.mark.parametrize(("said", "flag"), [({}, " --model NAME"), ({"judge_model": "m"}, "")])
def test_the_suggested_import_asks_for_a_model_that_the_file_does_not_name(miyar, command, said, flag):
    write_jsonl(Path("verdicts.jsonl"), [verdict(n, n % 2, **said) for n in range(4)])
    assert suggested(miyar(*command, "verdicts.jsonl")) == f"miyar init && miyar import verdicts.jsonl{flag}"


def test_judges_with_long_names_get_one_line_each_and_the_outlook_says_what_it_counts(miyar):
    names = ["Mistral-7B-Instruct-v0.2", "Mixtral-8x7B-Instruct-v0.1"]
    rows = [verdict(n, n % 2 if n < 6 else None, judge=name, judge_model=name) for name in names for n in range(8)]
    printed = miyar("import", "--dry-run", write_jsonl(Path("verdicts.jsonl"), rows)).stdout
    assert [line.split() for line in printed.splitlines() if "Instruct" in line and "gave" not in line] == [
        [name, ">=1", "6", "2", "0.50"] for name in names
    ]
    assert "gave a usable verdict on 6 questions, and marked 3 of the answers as failing" in " ".join(printed.split())


def test_counts_by_language_name_the_language(miyar):
    miyar("init")
    path = write_jsonl(Path("verdicts.jsonl"), [verdict(n, n % 2, tag) for tag in ("ar", "he") for n in range(4)])
    assert "Languages: Arabic 4, Hebrew 4." in miyar("import", path).stdout
    assert "(Arabic 4, Hebrew 4)" in miyar("sample", "--more", 8).stdout
