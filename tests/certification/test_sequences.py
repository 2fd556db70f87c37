"""Random sequences of a team's work, through the real project."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from calibration import MiyarError
from calibration.labelling.session import ReviewSession
from tests.certification.worlds import Team, answers, labels, suiting_the_judge, verdicts
from tests.labelling import sessions

STEPS = 14
_REFUSABLE = ("step_sample", "step_withdraw", "step_rename", "step_audit", "step_decide", "step_label_in_the_app")
_KEPT = {"labels": "rowid, reviewer, value", "verdicts": "rowid, value, score", "round_records": "*", "decisions": "*"}


class Play:
    """Each `step_` method is one thing that a team does. `check` holds after any of them."""

    def __init__(self, folder, seed):
        self.team, self.chance, self.made, self.judges = Team(folder), random.Random(seed), [], ["j"]
        self.stored, self.looks = {}, {}

    @property
    def project(self):
        return self.team.project

    def step_import_a_run(self):
        wrong, language = self.chance.choice([0, 0, 0.05, 0.4]), self.chance.choice(["he", "he", "ar"])
        made = answers(len(self.made), 80, wrong=wrong, good=0.6, language=language)
        self.made += made
        with_labels = labels(made[: self.chance.choice([0, 0, 15, 60])])
        self.team.add(verdicts(made, self.chance.choice(self.judges)), with_labels, as_is=True)

    def step_sample(self):
        self.project.sample(more=self.chance.choice([0, 0, 17]), judge=self.chance.choice(self.judges))

    def step_label_a_sheet(self):
        self.team.label_the_queue(self.made, self.chance.choice(["r1", "r2"]), self.chance.choice([None, None, 12]))

    def step_label_in_the_app(self):
        session = ReviewSession(self.project.workspace, "r3")
        for item in sessions.held(session):
            sessions.save(session, item, "supported" if self.made[sessions.number(item)].is_good else "unsupported")

    def step_correct(self):
        start = self.chance.randrange(len(self.made))
        self.team.add(labels(suiting_the_judge(self.made[start : start + 40])), as_is=True)

    def step_withdraw(self):
        if self.chance.random() < 0.3:
            self.project.withdraw(reviewer="r2", restore=self.chance.random() < 0.3)
        else:
            self.project.withdraw(
                self.chance.choice(self.project.imports().imports).id, labels=self.chance.random() < 0.6
            )

    def step_rename(self):
        self.judges.append(f"j{len(self.judges)}")
        self.team.add(verdicts(self.made, self.judges[-1]), as_is=True, untuned=self.chance.random() < 0.5)

    def step_export(self):
        before, self.team, self.stored = self.outcomes(), self.team.moved(), {}
        trusted = {key for key, outcome in self.outcomes().items() if outcome == "trusted"}
        assert trusted == {key for key, outcome in before.items() if outcome == "trusted"}

    def step_audit(self):
        self.project.audit()

    def step_decide(self):
        before = self.outcomes()
        made = {
            (each.judge, each.language): each.outcome
            for each in self.project.decide(self.chance.choice(self.judges)).decisions
        }
        for outcomes in (before, self.outcomes()):
            assert {key: outcomes.get(key, made[key]) for key in made} == made

    def outcomes(self):
        return {(row.judge, row.language): row.outcome for row in self.project.report().agreement}

    def check(self):
        self._views_agree()
        self._nothing_is_lost()
        self._no_look_changes()

    def _views_agree(self):
        rows = {(row.judge, row.language): row for row in self.project.report().agreement}
        for status in self.project.status().trust:
            if row := rows.get((status.judge, status.language)):
                assert (row.outcome, row.recorded, row.checkpoint) == (
                    status.outcome,
                    status.recorded,
                    status.checkpoint,
                )
        for judge in {judge for judge, _ in rows}:
            tonight = [row for tag in ("he", "ar") for row in verdicts(answers(9000, 30, language=tag), judge)]
            for gated in self.project.gate(self.team.file(tonight), judge=judge, model="m").rows[:-1]:
                row = rows.get((judge, gated.language))
                assert (gated.ruling == "passed") == bool(row and row.outcome == "trusted" and row.recorded)

    def _nothing_is_lost(self):
        with closing(sqlite3.connect(self.project.folder / "miyar.db")) as db:
            now = {table: set(db.execute(f"SELECT {columns} FROM {table}")) for table, columns in _KEPT.items()}
        assert all(rows <= now[table] for table, rows in self.stored.items())
        self.stored = now

    def _no_look_changes(self):
        now = {
            (each.language, each.number, candidate.judge): candidate.looks
            for each in self.project.rounds().rounds
            for candidate in each.candidates
            if candidate.looks
        }
        assert {key: now[key][: len(looks)] for key, looks in self.looks.items()} == self.looks
        self.looks = now


@pytest.mark.parametrize("seed", range(6))
def test_views_agree_nothing_is_lost_and_no_look_changes(tmp_path, seed):
    play = Play(tmp_path / "project", seed)
    steps = sorted(name for name in vars(Play) if name.startswith("step_"))
    opening = ["step_import_a_run", "step_sample", "step_label_a_sheet", "step_decide"][: 1 + seed % 4]
    for name in [*opening, *play.chance.sample(steps * 2, STEPS)]:
        print(name)
        # A step may be refused, as when there is nothing to sample. It must then change nothing that is checked.
        with suppress(*[MiyarError] * (name in _REFUSABLE)):
            getattr(play, name)()
        play.check()
    assert play.looks
