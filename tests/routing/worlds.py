"""Answers whose truth is known, before judges that give scores."""

import random
from statistics import NormalDist

from tests.certification.worlds import Team, answers, labels
from tests.helpers import number_of, read_jsonl, verdict

MEMBERS = ("a", "b", "c")


def scores(made, judge="j", *, skill=1.0, lean=0.0, **more):
    """Good answers score `skill` standard deviations above the middle, and bad ones as far below."""
    rows = []
    for each in made:
        noise = random.Random(f"{judge} {each.number} {each.language}").gauss(0, 1)
        score = NormalDist().cdf(((skill if each.is_good else -skill) + lean + noise) / 1.5)
        rows.append(verdict(each.number, round(score, 3), each.language, judge, **{"threshold": 0.5} | more))
    return rows


def of_members(made, skill=0.7, **more):
    return [row for name in MEMBERS for row in scores(made, name, skill=skill, **more)]


def labelled_team(folder, rated=scores, count=300, labelled=200, good=0.5):
    """A team whose run `first` is judged, and labelled at random."""
    team, made = Team(folder), answers(0, count, good=good)
    team.add(rated(made), labels(made[:labelled]), run="first")
    return team, made


def routes(team, judge="j", **options):
    """The result, and each answer's route by its number."""
    path = team.project.folder / "routes.jsonl"
    result = team.project.route(judge, out=path, **options)
    return result, {number_of(row): row["route"] for row in read_jsonl(path)}


def clone_of(team):
    """A folder with only the files that are kept in git."""
    folder = team.project.folder / "clone"
    folder.mkdir(exist_ok=True)
    for name in ("miyar.toml", "miyar-decisions.json"):
        (folder / name).write_bytes((team.project.folder / name).read_bytes())
    return folder
