"""Answers whose truth is known, and a team that works on them in a real project."""

import itertools
import random
import shutil
from typing import NamedTuple

from calibration import Project
from tests.certification.daily import DECLARED
from tests.helpers import cell, label, number_of, read_jsonl, verdict, write_jsonl


class Answer(NamedTuple):
    number: int
    is_good: bool
    is_passed: bool
    language: str = "he"


def answers(start, count, *, wrong=0.03, good=0.7, language="he", seed=0):
    """People pass the share `good` of them, and the judge is `wrong` on that share."""
    chance = random.Random(f"{start} {language} {seed}")
    truths = [chance.random() < good for _ in range(count)]
    return [Answer(start + n, each, each != (chance.random() < wrong), language) for n, each in enumerate(truths)]


def rejudged(made, wrong_one_in=None):
    """The same answers before a judge that is right, but for one in so many."""
    return [
        each._replace(is_passed=each.is_good != bool(wrong_one_in and each.number % wrong_one_in == 0)) for each in made
    ]


def suiting_the_judge(made):
    return [each._replace(is_good=each.is_passed) for each in made]


def verdicts(made, judge="j", **more):
    return [verdict(each.number, int(each.is_passed), each.language, judge, **more) for each in made]


def labels(made, reviewer="r1", **more):
    return [
        label(each.number, "supported" if each.is_good else "unsupported", each.language, reviewer, **more)
        for each in made
    ]


class Team:
    def __init__(self, folder):
        self.project, self._names = Project.init(folder), itertools.count()

    def copied_to(self, folder):
        """For a test to change, where the same work would otherwise be done again for each."""
        copy = type(self)(shutil.copytree(self.project.folder, folder))
        copy._names = itertools.count(next(self._names))
        return copy

    def file(self, rows):
        return write_jsonl(self.project.folder / f"rows-{next(self._names)}.jsonl", rows)

    def add(self, *parts, **options):
        return self.project.import_(self.file([row for rows in parts for row in rows]), **DECLARED | options)

    def exported(self, *, todo=False):
        path = self.project.folder / f"export-{next(self._names)}.jsonl"
        self.project.export(path, todo=todo)
        return path

    def todo(self):
        return read_jsonl(self.exported(todo=True)) if any(each.open for each in self.project.status().queue) else []

    def label_the_queue(self, made, reviewer="r1", most=None):
        """Gives how many of these answers were open."""
        truth = {(each.number, each.language): each.is_good for each in made}
        rows = [row for row in self.todo() if (number_of(row), row["language"]) in truth][:most]
        if rows:
            sheet = [
                row | {"value": "supported" if truth[number_of(row), row["language"]] else "unsupported"}
                for row in rows
            ]
            self.project.import_(self.file(sheet), reviewer=reviewer, as_is=True)
        return len(rows)

    def moved(self):
        """The team in a new project, which has only this one's export."""
        other = Team(self.project.folder / f"moved-{next(self._names)}")
        other.project.import_(self.exported())
        return other

    def decided(self, judge="j"):
        [made] = self.project.decide(judge).decisions
        return made.outcome

    def row(self, judge="j", language="he"):
        return cell(self.project.report(), language, judge)

    def earn_trust(self, language="he"):
        made = answers(0, 220, language=language)
        self.add(verdicts(made), labels(made), run="first")
        assert "trusted" in {each.outcome for each in self.project.decide("j").decisions if each.language == language}
        return made
