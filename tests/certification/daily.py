"""A team's daily runs, where an item's number says what people would call it."""

import shutil

from tests.helpers import label, number_of, verdict

DECLARED = {"blind": True, "model": "m"}


def is_good(number, one_bad_in=4):
    return number % one_bad_in != 0


def judged(start, count=200, languages=("he",), judge=is_good, **more):
    return [verdict(n, judge(n), tag, **more) for tag in languages for n in range(start, start + count)]


def trust(project, jsonl, languages=("he",), count=120, **more):
    """Label a whole first run, on which the judge is always right, and decide."""
    labels = [label(n, is_good(n), tag) for tag in languages for n in range(count)]
    project.import_(jsonl([*judged(0, count, languages, **more), *labels]), run="first", **DECLARED)
    made = project.decide("j").decisions
    assert {each.outcome for each in made} == {"trusted"}
    return made


def label_the_queue(project, jsonl, exported, person=lambda number, language: is_good(number), skip=0):
    todo = exported(project, todo=True)[skip:]
    project.import_(jsonl([row | {"value": person(number_of(row), row["language"])} for row in todo]), reviewer="r1")


def clone_of(project, folder):
    folder.mkdir(exist_ok=True)
    for name in ("miyar.toml", "miyar-decisions.json"):
        if (project.folder / name).exists():
            shutil.copy(project.folder / name, folder)
    return folder
