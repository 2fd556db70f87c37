"""The next step that a lead is offered, and what is said to be due."""

import shlex

import pytest

from calibration.agreement import phrases
from calibration.certification import phrases as certification_phrases
from calibration.certification.decisions.history import decision_history
from calibration.certification.results import DecisionState
from calibration.reports.briefing import briefings
from tests.helpers import configure, item, label, table_rows, verdict

DECLARED = {"blind": True, "model": "m"}
GOOD, BAD = [[30, 0], [0, 30]], [[15, 15], [15, 15]]


def briefing(project, report=None):
    history = decision_history(project.workspace)
    report = report or project.report()
    [[judge]] = phrases.judges_by_criterion(report.agreement).values()
    return briefings(report, judge, history)["he"]


def test_each_step_leads_to_the_next_until_nothing_is_due(project, jsonl, miyar, exported):
    def take(action):
        step = briefing(project).step
        assert step.action == action
        miyar(*shlex.split(step.command)[1:], "--project", project.folder)
        return step

    project.import_(jsonl([verdict(n, n % 2) for n in range(30)]), model="m")
    assert take("queue").title == "Queue 30 more items in Hebrew"
    assert (len(exported(project, todo=True)), briefing(project).step.action) == (30, "review")
    project.import_(jsonl([label(n, bool(n % 2)) for n in range(30)]), blind=True)
    take("decide")
    assert briefing(project).step is None
    configure(project, "[policy]\nkappa = 0.5")
    assert take("decide").title == "Record a new decision"
    assert briefing(project).step is None


@pytest.mark.parametrize(
    ("rows", "settings", "action"),
    [
        (table_rows(BAD), "", "improve"),
        (table_rows([[8, 0], [0, 8]]), "", "import"),
        (table_rows(GOOD), '[policy]\nchecks = ["family"]', "bias"),
        (table_rows(GOOD), "[policy]\nother_family = true", "import"),
        ([row for n in range(60) for row in (verdict(n, 0.2 + n % 2 / 2), label(n, bool(n % 2)))], "", "setting"),
    ],
    ids=["refused", "out of questions", "a check is demanded", "family unknown", "wrong threshold"],
)
def test_the_step_fits_what_stands_in_the_way(project, jsonl, rows, settings, action):
    configure(project, settings)
    project.import_(jsonl(rows), **DECLARED)
    assert briefing(project).step.action == action


def test_the_step_does_not_hang_on_the_wording_of_the_reasons(project, jsonl):
    configure(project, "[policy]\nother_family = true")
    project.import_(jsonl(table_rows(GOOD)), **DECLARED)
    report = project.report()
    reworded = [row.model_copy(update={"reasons": ["A run is named bias check."]}) for row in report.agreement]
    step = briefing(project, report.model_copy(update={"agreement": reworded})).step
    assert step.title == "Mend the verdicts, and import them"


def test_a_decision_that_the_labels_have_overtaken_comes_first(project, jsonl):
    project.import_(jsonl(table_rows(GOOD)), **DECLARED)
    project.decide("j")
    project.import_(jsonl(table_rows([[30, 30], [30, 30]], start=100)), **DECLARED)
    cell = briefing(project)
    assert (cell.ruling, cell.step.title) == ("Do not rely on this judge in Hebrew.", "Record a new decision")
    [notice] = certification_phrases.notices(cell.report.decisions, [cell.judge])
    assert (
        notice.sentence
        == "Trust in j in Hebrew is on hold, since newer evidence speaks against the judge. That is not recorded yet."
    )


def test_what_is_due_has_its_sentence_and_its_step(project, jsonl):
    project.import_(jsonl(table_rows(GOOD)), **DECLARED)
    day = project.decide("j").decisions[0].expires_at[:10]
    report = project.report()
    expected = [
        ({"audit": "due"}, "An audit of j in Hebrew is due.", "Start the audit"),
        (
            {"audit": "open", "audit_items": 30, "audit_labels": 4},
            "An audit of j in Hebrew is waiting for labels: 4 of 30 labelled.",
            "Label the audit's items",
        ),
        ({"audit": "labelled"}, "An audit of j in Hebrew is labelled, and ready to finish.", "Finish the audit"),
        ({"expires_soon": True}, f"Trust in j in Hebrew expires soon, on {day}.", "Import a new run"),
    ]
    for change, sentence, title in expected:
        state = DecisionState(**report.decisions[0].model_dump() | change)
        cell = briefing(project, report.model_copy(update={"decisions": [state]}))
        assert [each.sentence for each in certification_phrases.notices(cell.report.decisions, [cell.judge])] == [
            sentence
        ]
        assert cell.step.title == title


def test_expired_trust_asks_for_a_new_run(project, jsonl, days_pass):
    project.import_(jsonl(table_rows(GOOD)), **DECLARED)
    day = project.decide("j").decisions[0].expires_at[:10]
    days_pass(31)
    cell = briefing(project)
    [notice] = certification_phrases.notices(cell.report.decisions, [cell.judge])
    assert (notice.sentence, cell.step.title) == (f"Trust in j in Hebrew expired on {day}.", "Import a new run")


def test_agreement_over_time_draws_each_decision_s_own_figures(project, jsonl):
    project.import_(jsonl(table_rows(GOOD)), **DECLARED)
    project.decide("j")
    assert briefing(project).trends == []
    project.import_(jsonl(table_rows([[0, 0], [60, 0]], start=100)), **DECLARED)
    project.decide("j")
    trends = {each.title: each.chart.shapes for each in briefing(project).trends}
    top, _, bottom = sorted(
        float(each.attributes["y1"]) for each in trends["Kappa"] if "axis" in each.attributes["class"]
    )
    for title, key in {"Kappa": "kappa", "Missed failures": "missed_failures"}.items():
        heights = [
            (bottom - float(each.attributes["cy"])) / (bottom - top) for each in trends[title] if each.tag == "circle"
        ]
        recorded = [getattr(each, key).estimate for each in decision_history(project.workspace)]
        assert heights == pytest.approx(recorded, abs=0.01)
        assert recorded[0] != recorded[1]


def test_expired_trust_asks_for_a_new_run_until_there_is_one_to_audit(project, jsonl, days_pass):
    project.import_(jsonl(table_rows(GOOD)), **DECLARED)
    project.decide("j")
    days_pass(31)
    assert (briefing(project).step.action, project.status().decisions[0].audit) == ("import", None)
    project.import_(jsonl([row for row in table_rows(GOOD, start=500) if "judge" in row]), run="new", **DECLARED)
    assert project.status().decisions[0].audit == "due"


def test_status_does_not_ask_to_judge_an_older_run_than_the_one_that_last_gained_items(project, jsonl):
    project.import_(jsonl([verdict(1, 1)]), run="nightly", model="m")
    project.import_(jsonl([item(2)]), run="experiment")
    configure(project, '[judges.j]\nbase_url = "http://127.0.0.1:1/v1"\nmodel = "m"')
    assert project.status().next == "miyar judge j --run experiment"
    project.import_(jsonl([verdict(3, 1)]), run="nightly", model="m")
    assert "experiment" not in project.status().next


def test_trying_a_threshold_voids_no_decision_and_changing_it_does(project, jsonl, miyar):
    rows = [row for n in range(60) for row in (verdict(n, 0.5 + n % 2 / 2), label(n, bool(n % 2)))]
    project.import_(jsonl(rows), **DECLARED)
    assert project.decide("j").decisions[0].outcome == "trusted"
    tried = project.report(pass_at=0.4)
    assert tried.decisions == project.report().decisions
    assert [row for row in tried.agreement if row.basis == "void" or row.outcome == "trusted"] == []
    printed = " ".join(miyar("report", "--pass-at", 0.4, "--project", project.folder).stdout.split())
    assert printed.startswith("This report only tries a pass mark of 0.4")
    assert [words for words in ("no longer holds", "not recorded", "miyar decide") if words in printed] == []
    configure(project, "[policy]\nkappa = 0.99")
    assert project.report(pass_at=0.4).decisions[0].settings_changed
