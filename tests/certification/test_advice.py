"""Most judges end as "not yet" or "not trusted", and that answer has to be useful."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import calibration
from tests.helpers import cell, configure, label, number_of, table_rows, verdict


@pytest.fixture
def first_report(miyar, project, jsonl, exported):
    """What a new user with 100 questions and 20 labels reads. People fail one answer in ten."""

    def report(judge_passes):
        project.import_(jsonl([verdict(n, int(judge_passes(n)), "en") for n in range(100)]))
        assert project.sample(0.2).size == 20
        labels = [
            row
            | (
                {"value": "supported"}
                if number_of(row) % 10
                else {"value": "unsupported", "causes": "ungrounded_claim"}
            )
            for row in exported(project, todo=True)
        ]
        project.import_(jsonl(labels), reviewer="r1")
        printed = miyar("report", "--project", project.folder).stdout
        assert len(printed.splitlines()) <= 36
        return " ".join(printed.split())

    return report


def test_a_useless_judge_is_refused_with_its_disagreements_and_their_causes(first_report):
    printed = first_report(lambda n: n % 3 > 0)
    assert printed.startswith("j is not trusted in English.")
    assert re.search(
        r"disagree on \d+ items \(ungrounded_claim \d\): people unsupported, judge pass \(1\): What does", printed
    )
    assert "miyar improve" in printed


def test_a_good_judge_is_told_how_many_labels_and_new_questions_it_needs(first_report, project):
    printed = first_report(lambda n: n % 10 > 0 and n % 50 != 1)
    row = cell(project.report(), "en")
    assert printed.startswith("j is not yet trusted in English")
    assert f"Label about {row.labels_needed} more answers in English" in printed
    assert row.new_questions_needed == max(row.labels_needed - 80, 0)
    assert (f"about {row.new_questions_needed} new question" in printed) == bool(row.new_questions_needed)
    assert f"`miyar sample --more {min(row.labels_needed, 80)} --language en`" in printed


def test_a_judge_nearer_the_bar_needs_more_and_one_under_it_is_out_of_reach():
    def row_with(errors):
        return cell(calibration.report(pd.DataFrame(table_rows([[50 - errors, errors], [errors, 50 - errors]]))))

    rows = [row_with(errors) for errors in (7, 8, 14)]
    assert {row.outcome for row in rows} == {"insufficient_evidence"}
    assert 0 < rows[0].labels_needed < rows[1].labels_needed
    assert (rows[2].labels_needed, rows[2].advice[0]) == (None, "More labels are very unlikely to bring trust.")
    assert "too early" not in " ".join(rows[2].reasons)


def test_with_no_failures_seen_the_advice_is_harder_questions():
    assert "gets wrong" in cell(calibration.report(pd.DataFrame(table_rows([[40, 0], [0, 0]])))).advice[-1]


def test_a_better_judge_is_named():
    rows = table_rows([[15, 15], [15, 15]])
    rival = [{**row, "reviewer": np.nan, "judge": "better"} for row in rows if "reviewer" in row]
    assert (
        "The judge better agrees with people better"
        in cell(calibration.report(pd.DataFrame(rows + rival)), judge="j").advice[0]
    )


def label_the_queue(project, jsonl, exported):
    todo = exported(project, todo=True)
    project.import_(jsonl([row | {"value": bool(number_of(row) % 2)} for row in todo]), reviewer="r1")


def test_on_reruns_the_advised_command_reaches_that_many_new_questions(project, jsonl, exported, miyar):
    for run in range(2):
        project.import_(jsonl([verdict(n, n % 2, answer=f"answer {run}") for n in range(40)]), run=str(run))
        project.sample(0.2)
    project.sample(0.4)
    label_the_queue(project, jsonl, exported)
    miyar(*cell(project.report()).command.split()[1:], "--project", project.folder)
    label_the_queue(project, jsonl, exported)
    assert cell(project.report()).checkpoint.labels == 30


def test_after_a_change_of_model_all_is_about_the_new_one(project, jsonl, exported, miyar):
    project.import_(jsonl([verdict(n, n % 2) for n in range(200)]), model="old")
    project.sample(0.2)
    label_the_queue(project, jsonl, exported)
    project.import_(jsonl([verdict(n, n // 2 % 2, answer="new") for n in range(200, 400)]), model="new", run="later")
    assert project.sample(next_checkpoint=True).added == 30
    assert {row["answer"] for row in exported(project, todo=True)} == {"new"}
    label_the_queue(project, jsonl, exported)
    printed = " ".join(miyar("report", "--project", project.folder).stdout.split())
    assert re.match(r"j@\w{8} is not trusted in Hebrew", printed)
    assert "model new" in printed
    assert "has no verdict on" not in printed


def test_a_threshold_is_suggested_as_a_command(project, jsonl, miyar):
    rows = [verdict(n, n / 100, tag, criterion="tone") for tag in ("he", "fa") for n in range(100)]
    project.import_(
        jsonl(rows + [label(n, n >= 80, tag, criterion="tone") for tag in ("he", "fa") for n in range(100)])
    )
    printed = miyar("report", "--project", project.folder).stdout
    for command in re.findall(r"^  miyar (set .*)", printed, re.MULTILINE):
        miyar(*shlex.split(command), "--project", project.folder)
    assert {(row.threshold, row.outcome) for row in project.report().agreement} == {(0.8, "trusted")}


def test_a_required_language_and_a_caveat_reach_the_headline_and_the_decision(project, jsonl, miyar):
    plain = [row | {"kind": "plain"} for row in table_rows([[150, 0], [0, 150]])]
    hard = [row | {"kind": "tables"} for row in table_rows([[3, 7], [7, 3]], start=300)]
    project.import_(jsonl(plain + hard), blind=True, model="m")
    configure(project, '[policy]\nlanguages = ["fa"]')
    printed = " ".join(miyar("report", "--project", project.folder).stdout.split())
    assert "untested in a language that the policy requires. Read the warning" in printed
    assert "The policy requires Persian" in printed
    result = project.decide("j")
    assert "requires Persian" in result.warnings[0]
    assert "where kind is tables" in result.decisions[0].advice[0]
    configure(project, "[policy]\nkappa = 0.7")
    assert project.status().decisions[0].settings_changed
    assert (cell(project.report()).outcome, cell(project.report()).recorded) == ("trusted", False)


def test_a_command_that_queues_more_than_the_labels_needed_says_why(project, jsonl):
    project.import_(jsonl(verdict(n, n % 2, answer=f"{n} {again}") for n in range(40) for again in range(5)))
    project.import_(jsonl(label(n, bool(n % 2), answer=f"{n} 0") for n in range(12)), blind=True)
    row = cell(project.report())
    assert row.outstanding.to_queue > row.labels_needed
    assert f"It takes {row.outstanding.to_queue} answers to reach the questions that have no label" in row.advice[-1]


def test_a_command_that_queues_fewer_than_the_labels_needed_says_why(project, jsonl):
    project.import_(jsonl(verdict(n, n % 2) for n in range(100)))
    project.sample(0.1)
    row = cell(project.report())
    assert row.outstanding.to_queue == row.labels_needed - 10
    assert row.advice[-1].endswith("The queue has 10 questions already.")


@pytest.mark.parametrize("unscored", [0, 3])
def test_the_report_explains_unscored_answers_where_there_are_any(project, jsonl, miyar, unscored):
    rows = [verdict(n, None if n >= 40 else n % 2) for n in range(40 + unscored)]
    project.import_(jsonl([*rows, *(label(n, bool(n % 2)) for n in range(20))]))
    printed = miyar("report", "--project", project.folder).stdout
    assert ("Unscored counts every answer, labelled or not" in printed) == bool(unscored)
