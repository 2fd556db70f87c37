"""Previewing, listing and withdrawing imports."""

import json

import pytest

import calibration
from calibration.labelling.messages import Submission, Wanted
from calibration.labelling.progress import labelling_progress
from calibration.labelling.session import ReviewSession
from calibration.reports import report as reports
from tests.helpers import EXPORTS, cell, configure, label, verdict, write_jsonl


def verdicts(numbers, **more):
    return [verdict(number, number % 3 / 2, **more) for number in numbers]


def counts(project):
    status = project.status()
    return status.items, status.verdicts, status.labels


def test_a_dry_run_says_what_an_import_does_and_stores_nothing(project):
    path = EXPORTS / "deepeval-3.9.9_results-folder.json"
    before = (project.folder / "miyar.db").read_bytes()
    preview = project.import_(path, dry_run=True)
    assert (project.folder / "miyar.db").read_bytes() == before
    assert preview == project.import_(path).model_copy(update={"id": None})


def test_a_dry_run_needs_no_project(miyar, tmp_path):
    output = miyar("import", "--dry-run", EXPORTS / "ragas-0.4.3_evaluate_to_csv_with-index.csv", "--model", "m").stdout
    output = " ".join(output.split())
    expected = ("Ragas (CSV)", "Ignored: cells under no header", "the language of 8 items", "ragas/faithfulness")
    assert [
        words for words in (*expected, "context_sufficiency", "miyar init && ", "--model m") if words not in output
    ] == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("length", [45, 120])
def test_a_line_with_a_path_is_never_broken(miyar, tmp_path, length):
    path = write_jsonl(tmp_path / f"{'long name ' * 12:.{length}}.jsonl", verdicts(range(3)))
    miyar("init")
    assert f"{path}: " in miyar("import", path).stdout.splitlines()[0]
    assert f"Wrote 3 rows to {path}.\n" in miyar("export", "--force", "--out", path).stdout


def test_progress_goes_through_each_step(project, jsonl):
    told = []
    project.import_(jsonl(verdicts(range(1200))), on_progress=lambda step, share: told.append((step.split()[0], share)))
    assert list(dict(told)) == ["Reading", "Matching", "Finding", "Checking", "Storing"]
    reading = [share for step, share in told if step == "Reading"]
    assert reading == sorted(reading)
    assert 0.8 < reading[-1] <= 1


def test_twice_is_one_import_and_the_commands_list_and_withdraw_it(miyar, tmp_path):
    miyar("init")
    for name in ("a.jsonl", "copy.jsonl"):
        assert "Stored as import 1." in miyar("import", write_jsonl(tmp_path / name, verdicts(range(5)))).stdout
    assert "5 items, 5 verdicts and 0 labels no longer count" in miyar("withdraw", 1).stdout
    [listed] = json.loads(miyar("imports", "--json").stdout)["imports"]
    assert (listed["files"], listed["judges"], listed["withdrawn"]) == (["a.jsonl"], ["j"], True)
    assert "0 items in 0 runs, 0 verdicts from 0 judges" in miyar("status").stdout


@pytest.mark.parametrize("number", [1, 2])
def test_what_another_import_brought_too_stays(project, jsonl, number):
    files = [jsonl(verdicts(range(6))), jsonl(verdicts(range(4, 10)))]
    for path in files:
        project.import_(path)
    result = project.withdraw(number)
    assert (result.verdicts, result.warnings[0].startswith("The project keeps 2 items")) == (4, True)
    assert cell(project.report()).without_command() == cell(calibration.report(files[2 - number]))
    project.withdraw(3 - number)
    assert counts(project) == (0, 0, 0)


def test_a_wrong_import_leaves_nothing_behind_for_the_right_one(project, jsonl):
    path = jsonl([verdict(number, 4, criterion="tone") | {"language": None} for number in range(3)])
    project.import_(path, language="ar", scale="0..10", pass_at=9)
    project.withdraw(1)
    result = project.import_(path, scale="1..5")
    assert (result.new_items, result.new_verdicts, result.languages) == (3, 3, {"he": 3})
    assert (cell(project.report()).threshold, cell(project.report()).verdicts) == (4, 3)


def test_changed_languages_and_thresholds_are_put_back(project, jsonl):
    project.import_(jsonl(verdicts(range(3))))
    before = project.report()
    project.import_(jsonl([row | {"language": "fa"} for row in verdicts(range(4))]), pass_at=0.2)
    project.withdraw(2)
    assert project.report() == before


def test_labels_stay_and_count_again_when_the_verdicts_return(project, exported, jsonl):
    path = jsonl(verdicts(range(60)))
    project.import_(path)
    project.sample(0.5)
    sheet = [row | {"reviewer": "r1", "value": "supported"} for row in exported(project, todo=True)]
    project.import_(jsonl(sheet[:20]))
    before = project.report()
    project.withdraw(1)
    assert (counts(project), project.status().queue, exported(project, todo=True)) == ((0, 0, 20), [], [])
    rows = exported(project)
    assert [row["reviewer"] for row in rows] == ["r1"] * 20
    assert calibration.Project.init(project.folder / "other").import_(jsonl(rows)).labels == 20
    project.import_(path)
    assert (cell(project.report()).kappa, project.status().queue[0].open) == (cell(before).kappa, 10)
    assert cell(project.report()).development_labels == 0


def test_a_label_on_its_way_is_saved_after_its_item_is_withdrawn(project, jsonl):
    project.import_(jsonl(verdicts(range(10))))
    project.sample()
    session = ReviewSession(project.workspace, "r1")
    lease = session.lease(Wanted(criterion="faithfulness"))
    project.withdraw(1)
    item = lease.tasks[0].item.id
    session.save(
        Submission(event="e" * 16, criterion="faithfulness", version=lease.version, item=item, value="supported")
    )
    assert (counts(project), session.reveal("e" * 16)) == ((0, 0, 1), None)
    assert session.lease(Wanted(criterion="faithfulness")).tasks == []
    assert [each.item.id for each in session.history("faithfulness").labels] == [item]
    assert labelling_progress(project.workspace, "faithfulness").reviewers == []


def test_an_import_s_own_labels_go_only_when_asked_and_only_if_no_other_has_them(project, jsonl):
    project.import_(jsonl(verdicts(range(6))))
    wrong = jsonl([label(number, "supported") for number in range(4)])
    project.import_(wrong)
    project.import_(jsonl([label(number, "supported") for number in range(3, 6)]))
    assert "miyar withdraw 2 --labels" in project.withdraw(2).warnings[0]
    assert counts(project) == (6, 6, 6)
    assert (project.withdraw(2, labels=True).labels, cell(project.report()).n) == (3, 3)
    assert project.import_(wrong).new_labels == 3


def test_a_threshold_stays_tuned_through_a_withdrawal(project, jsonl):
    path = jsonl([*verdicts(range(30)), *(label(n, n % 2) for n in range(30))])
    project.withdraw(project.import_(path).id)
    project.import_(path, pass_at=0.4, scale="0..1")
    assert cell(project.report()).tuned


def test_thresholds_come_back_in_any_order_of_withdrawal(project, jsonl):
    for count, pass_at in ((2, None), (3, 0.2), (4, 0.3), (5, None)):
        project.import_(jsonl(verdicts(range(count))), pass_at=pass_at)
    thresholds = []
    for number in (2, 3, 4):
        project.withdraw(number)
        thresholds.append(cell(project.report()).threshold)
    assert thresholds == [0.3, 1, 1]


def test_a_wrong_blind_flag_is_taken_back(project, exported, jsonl):
    path = jsonl([label(n, "supported") for n in range(3)])
    project.import_(path)
    project.withdraw(project.import_(path, blind=True).id, labels=True)
    assert [row.get("blind") for row in exported(project)] == [None] * 3


def test_labels_that_followed_an_id_to_the_wrong_text_go_back(project, jsonl):
    ids = [{"item": f"i{n}", "language": "he", "criterion": "faithfulness"} for n in range(5)]
    project.import_(jsonl([each | {"reviewer": "r1", "value": "pass"} for each in ids]))
    project.import_(jsonl([verdict(n + 50, 1, id=f"i{n}") for n in range(5)]))
    project.withdraw(2)
    project.import_(jsonl([verdict(n, 1, id=f"i{n}") for n in range(5)]))
    assert (cell(project.report()).n, counts(project)[2]) == (5, 5)
    assert project.withdraw(1, labels=True).labels == 5


def test_declaring_a_model_loses_no_verdict_to_its_withdrawn_twin(project, jsonl):
    path = jsonl(verdicts(range(10)))
    project.withdraw(project.import_(path).id)
    project.import_(path, model="m")
    project.import_(jsonl(verdicts(range(10, 15))), as_is=True)
    configure(project, '[judges.j]\nmodel = "m"')
    assert cell(project.report()).verdicts == 15


def test_verdicts_that_came_again_with_their_model_outlast_the_first_import(project, jsonl):
    path = jsonl(verdicts(range(10)))
    project.import_(path)
    project.import_(path, model="m")
    assert (project.withdraw(1).verdicts, cell(project.report()).model, project.withdraw(2).verdicts) == (0, "m", 10)


def test_a_decision_on_a_withdrawn_judge_no_longer_stands(miyar, project, jsonl):
    rows = [*(verdict(n, n % 2) for n in range(70)), *(label(n, n % 2) for n in range(70))]
    project.import_(jsonl(rows), model="m", blind=True)
    assert project.decide("j").decisions[0].outcome == "trusted"
    assert "out of date" not in miyar("status", "--project", project.folder).stdout
    assert "decide" in project.withdraw(1).warnings[-1]
    assert project.status().decisions[0].settings_changed
    assert "miyar-decisions.json is out of date" in project.status().warnings[0]


def test_a_criterion_whose_only_judge_was_withdrawn_has_nothing_to_sample(project, jsonl):
    imported = project.import_(jsonl(verdicts(range(12))))
    project.import_(jsonl([label(1, "supported")]))
    project.withdraw(imported.id)
    with pytest.raises(calibration.MiyarError, match="no verdicts on faithfulness"):
        project.sample(criterion="faithfulness")


def test_a_judge_that_is_withdrawn_in_the_middle_of_a_report(project, jsonl, monkeypatch):
    project.import_(jsonl(verdicts(range(9))))
    late, certify = project.import_(jsonl(verdicts(range(9), judge="k"))), reports.certify_and_remember

    def and_withdraw(*arguments):
        certification = certify(*arguments)
        calibration.Project(project.folder).withdraw(late.id)
        return certification

    monkeypatch.setattr(reports, "certify_and_remember", and_withdraw)
    assert {row.judge for row in project.report().scores} == {"j"}


def test_withdrawing_labels_speaks_of_a_file_only_where_one_was_withdrawn(project, jsonl):
    project.import_(jsonl(verdicts(range(6))))
    project.import_(jsonl(label(n, True) for n in range(3)))
    sheet = project.import_(jsonl(label(n, True, reviewer="r2") for n in range(3, 6)))
    of_person, of_file = project.withdraw(reviewer="r1").warnings, project.withdraw(sheet.id, labels=True).warnings
    [said] = of_person
    assert "a different reviewer" in said
    assert (of_file[0], "import the same file again" in of_file[1]) == (said, True)
