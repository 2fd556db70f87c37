"""A project that stays open keeps most of its work from label to label. It must say what a new process would."""

import random
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from calibration import Project
from calibration.agreement import estimates
from calibration.labelling.session import ReviewSession
from calibration.reports.report import report
from calibration.stats import posterior
from calibration.store import column_files, rating_frames
from tests.certification.worlds import Team, answers, labels, rejudged, verdicts
from tests.labelling import sessions

LANGUAGES = ("he", "ar")


class Lead:
    """Keeps one `Project` open, as the app does, while others change the folder."""

    def __init__(self, folder):
        self.team, self.made = Team(folder), {}
        self.watching, self.chance = Project(folder), random.Random(0)

    def new_run(self, name, count=70):
        made = [each for tag in LANGUAGES for each in answers(len(self.made), count, good=0.6, language=tag)]
        self.made |= {(each.number, each.language): each for each in made}
        rows = [*verdicts(made), *verdicts(rejudged(made, 5), "k")]
        return self.team.add([row | {"channel": self.chance.choice("ab")} for row in rows], run=name), made

    def in_the_app(self, reviewer="r1", *, value=None, skips=False, **more):
        session = ReviewSession(self.team.project.workspace, reviewer)
        item = sessions.held(session)[-1]
        is_good = next(each.is_good for key, each in self.made.items() if key[0] == sessions.number(item))
        event = sessions.save(session, item, None if skips else value or ("unsupported", "supported")[is_good], **more)
        session.release()
        return session, item, event

    def sees_what_a_new_process_would(self):
        kept = self.watching.report().to_json(), self.watching.status().to_json()
        shutil.rmtree(self.watching.folder / column_files.COLUMNS_FOLDER, ignore_errors=True)
        estimates._estimates_of.cache_clear()
        assert kept == (
            Project(self.watching.folder).report().to_json(),
            Project(self.watching.folder).status().to_json(),
        )
        return kept[0]


@pytest.fixture
def lead(tmp_path, monkeypatch):
    monkeypatch.setattr(column_files, "LEAST_ROWS", 1)
    lead = Lead(tmp_path / "project")
    lead.new_run("first")
    lead.team.project.sample(1, judge="j", overlap=0.1)
    lead.team.label_the_queue(lead.made.values(), most=120)
    return lead


def test_every_change_reaches_a_project_that_stays_open(lead):
    project, seen = lead.team.project, []

    def changed():
        seen.append(lead.sees_what_a_new_process_would())
        assert seen[-1] not in seen[-2:-1]

    changed()
    session, item, event = lead.in_the_app()
    changed()
    session.undo(event)
    changed()
    sessions.save(session, item, "contradicted")
    changed()
    sessions.save(session, item, "supported", causes=("other",))
    changed()
    lead.in_the_app(language="en")
    changed()
    lead.team.label_the_queue(lead.made.values())
    project.decide("j")
    changed()
    second, made = lead.new_run("second")
    project.audit()
    changed()
    lead.in_the_app(skips=True)
    changed()
    lead.team.label_the_queue([each._replace(is_good=not each.is_good) for each in made], "r2")
    changed()
    project.withdraw(reviewer="r2")
    changed()
    lead.team.add(labels(made[:40], "r3"), as_is=True)
    changed()
    project.set("criteria.faithfulness.rule", "not_contradicted", force=True)
    changed()
    project.withdraw(second.id)
    changed()


def test_a_new_label_reads_no_verdict_and_draws_only_for_its_own_language(lead, monkeypatch):
    lead.watching.report()
    _, item, _ = lead.in_the_app()
    drawn, draw_tables = Counter(), posterior.draw_tables

    def counting(strata, *arguments, **options):
        drawn[frozenset(each.group[0] for each in strata if each.group)] += 1
        return draw_tables(strata, *arguments, **options)

    monkeypatch.setattr(posterior, "draw_tables", counting)
    monkeypatch.delattr(rating_frames, "read_columns")
    waiting = {row.language for row in lead.watching.report().agreement if row.chance_of_trust is not None}
    # The chance of trust is played out again from a waiting judge's draws.
    assert set(drawn) - {frozenset()} - {frozenset([tag]) for tag in waiting} <= {
        frozenset([item.language]),
        frozenset(LANGUAGES),
    }
    assert drawn[frozenset([item.language])] > 2 * drawn[frozenset(LANGUAGES) - {item.language}]


def test_a_draw_that_only_opens_a_round_reaches_it_too(tmp_path):
    team, made, later = Team(tmp_path), answers(0, 90), answers(100, 60, language="ar")
    team.add(verdicts(made + later), verdicts(rejudged(made + later, 5), "k"), labels(made))
    team.project.panel("panel")
    team.project.sample(1, judge="panel")
    before = team.project.report(), team.project.status()
    assert team.project.sample(1, judge="k").added == 0
    assert Project(tmp_path).status() == team.project.status() != before[1]


def test_the_app_s_shorter_report_lacks_only_the_details_of_all_languages_together(lead):
    whole, shorter = lead.watching.report(), report(lead.watching.workspace, pooled_details=False)
    assert "all" in {row.language for row in whole.slices}
    whole.slices[:] = [row for row in whole.slices if row.language != "all"]
    whole.agreement[:] = [
        row.model_copy(update={"other_rules": {}}) if row.language == "all" else row for row in whole.agreement
    ]
    assert shorter == whole


@pytest.mark.parametrize("flags", [(), ("--judge", "j"), ("--by", "channel"), ("--language", "ar"), ("--checks",)])
def test_a_terminal_is_shown_all_that_the_whole_report_would_show(lead, miyar, flags):
    lead.team.project.sample(quotas=["channel=a:50"], judge="j")
    for run in range(3):
        lead.team.add(verdicts(answers(1000 + 20 * run, 20, language="he")), run=f"later-{run}")
    asked = ("report", "--project", lead.team.project.folder, *flags)
    whole = miyar(*asked, "--markdown", "whole.md").output.replace("Wrote whole.md.\n", "")
    assert miyar(*asked).output == whole
    assert ("--json has the older runs." in whole) == ("--judge" in flags)
    assert ("channel=a" in whole) == ("--checks" not in flags)


def test_a_report_loads_neither_scipy_nor_scikit_learn(lead):
    program = "import sys, calibration; calibration.Project('.').report(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=lead.team.project.folder, text=True).split()
    assert {"pandas", "scipy", "sklearn"}.intersection(loaded) == {"pandas"}
