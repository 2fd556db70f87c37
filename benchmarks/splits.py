"""What a panel gains, how much a split settles, and how often its bounds are broken."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtr

from benchmarks.real_verdicts import LANGUAGES, nomiracl_runs
from benchmarks.replay import Flags, Floats
from benchmarks.teams import new_team, words
from calibration.core.development import Fit
from calibration.panels import fitting
from calibration.routing.earning import GROWTH
from calibration.routing.results import DEFAULT_BOUND
from calibration.routing.thresholds import SIDES, Scored, labels_needed, settled_as, tail_of, turned
from calibration.stats.measures import kappa
from calibration.stats.thresholds import tables_of

Design = Literal["uniform", "stratified"]
# Each language's votes, shaped (items, judges), and people's labels.
Data = Mapping[str, tuple[Floats, Flags]]
Thresholds = tuple[float | None, float | None]


class Played(NamedTuple):
    """One language of one draw. A bound is broken on all the items, whose rates are the true ones."""

    best_judge: float
    panel: float
    settled: float
    breaks_missed: bool
    breaks_false_alarms: bool
    missed_on_the_rest: bool
    false_alarms_on_the_rest: bool


def nomiracl(clone: Path) -> Data:
    runs, found = nomiracl_runs(clone), {}
    for language in LANGUAGES:
        own = [run for (tag, _), run in sorted(runs.items()) if tag == language]
        found[language] = np.nan_to_num(2 * np.column_stack([run.scores[0] for run in own]) - 1), own[0].passes
    return found


def _kappa(passes: Flags, verdicts: Flags, weights: Floats | None = None) -> float:
    return float(
        np.nan_to_num(kappa(tables_of(passes, verdicts, np.ones(len(passes)) if weights is None else weights)))
    )


def _played(votes: Floats, passes: Flags, labelled: Flags, judged: Flags, passed: Flags, failed: Flags) -> Played:
    """The best judge is chosen on the labels, and scored on the items that it has scored."""
    rest = ~labelled

    def of_judge(judge: int, rows: Flags) -> float:
        rows = rows & (votes[:, judge] != 0)
        return _kappa(passes[rows], votes[rows, judge] > 0)

    best = max(range(votes.shape[1]), key=lambda judge: of_judge(judge, labelled))
    errors = [
        bool(wrong[own & among].mean() > DEFAULT_BOUND)
        for among in (np.ones_like(rest), rest)
        for wrong, own in ((passed, ~passes), (failed, passes))
    ]
    settled = float((passed | failed)[rest].mean())
    return Played(of_judge(best, rest), _kappa(passes[rest], judged[rest]), settled, *errors)


def _drawn(rng: Generator, steering: Flags, design: Design) -> np.ndarray:
    """The order of the queue. Stratified, the steering judge's failures come three times as often as its passes."""
    return np.argsort(rng.exponential(size=len(steering)) / np.where(steering | (design == "uniform"), 1, 3))


def _weights(steering: Flags, rows: np.ndarray) -> Floats:
    sizes = [np.sum(steering == side) / max(np.sum(steering[rows] == side), 1) for side in (False, True)]
    return np.asarray(np.array(sizes)[steering[rows].astype(int)])


def _thresholds(looks: Sequence[Scored]) -> Thresholds:
    """What `miyar route` comes to, if it is run at each of these in turn."""
    found: list[float | None] = []
    for name in SIDES:
        number, least, best = 1, 0.0, None
        for labels in looks:
            side = labels.side(name)
            is_due = side.size >= max(least, labels_needed(DEFAULT_BOUND, number))
            if is_due and not side.is_hopeless(DEFAULT_BOUND) and labels.beats_chance:
                own = side.threshold(DEFAULT_BOUND, tail_of(number))
                best = min((each for each in (best, own) if each is not None), default=None)
                number, least = number + 1, GROWTH * side.size
        found.append(turned(best, name))
    return found[0], found[1]


def on_nomiracl(seed: int, data: Data, labels: Sequence[int], design: Design = "uniform") -> list[Played]:
    """With the product's own fitting and thresholds, and no database. It routes at each number of `labels`."""
    rng = np.random.default_rng(seed)
    steering = {tag: votes[:, np.argmax(votes.T @ (2.0 * passes - 1))] > 0 for tag, (votes, passes) in data.items()}
    order = {tag: _drawn(rng, steering[tag], design) for tag in data}
    share = Fit.now(range(labels[0] * len(data))).share
    seen = {tag: own[: labels[0]][rng.random(labels[0]) < share] for tag, own in order.items()}
    parts = [
        (data[tag][0][rows], np.full(len(rows), tag), data[tag][1][rows], _weights(steering[tag], rows))
        for tag, rows in seen.items()
    ]
    items = [(votes, np.full(len(votes), tag)) for tag, (votes, _) in data.items()]
    numbers = fitting.weighted(
        fitting.Labelled(*map(np.concatenate, zip(*parts, strict=True))),
        fitting.Items(*map(np.concatenate, zip(*items, strict=True))),
    )
    played = []
    for tag, (votes, passes) in data.items():
        leads = numbers.leads(votes, np.full(len(votes), tag)).round(6)
        vouching = [np.setdiff1d(order[tag][:count], seen[tag]) for count in labels]
        looks = [Scored(leads[e], leads[e] >= 0, passes[e], _weights(steering[tag], e), e) for e in vouching]
        labelled = np.isin(np.arange(len(votes)), order[tag][: labels[-1]])
        settled = settled_as(leads, leads >= 0, leads < 0, *_thresholds(looks))
        played.append(_played(votes, passes, labelled, leads >= 0, *settled))
    return played


def _scores(rng: Generator, size: int, failures: float, skill: float) -> tuple[Flags, Floats]:
    """The judge fails about as many as people do."""
    passes = rng.random(size) >= failures
    merits = skill * passes + rng.normal(size=size)
    return passes, ndtr(merits - np.quantile(merits, failures)).round(4)


def _errors(passes: Flags, scores: Floats, thresholds: Thresholds) -> list[float]:
    passed, failed = settled_as(scores, scores >= 0.5, scores < 0.5, *thresholds)
    broken = (wrong[own].mean() > DEFAULT_BOUND for wrong, own in ((passed, ~passes), (failed, passes)))
    return [float((passed | failed).mean()), *map(float, broken)]


def simulated(seed: int, failures: float, skill: float, labels: Sequence[int], design: Design) -> list[float]:
    """The share settled, and whether each bound is broken, on 50,000 items."""
    rng = np.random.default_rng(seed)
    passes, scores = _scores(rng, 50_000, failures, skill)
    order, verdicts = _drawn(rng, scores >= 0.5, design), scores >= 0.5
    looks = [Scored(scores[e], verdicts[e], passes[e], _weights(verdicts, e), e) for e in (order[:n] for n in labels)]
    return _errors(passes, scores, _thresholds(looks))


def in_a_project(seed: int, failures: float, skill: float, labels: Sequence[int]) -> list[float]:
    """The same through the commands: the queue's own draw, and `miyar route` after each sitting."""
    passes, scores = _scores(np.random.default_rng(seed), 50_000, failures, skill)
    with new_team(seed) as team:
        team.import_verdicts("j", dict(zip(team.ask(words(passes[:2000])), scores.tolist(), strict=False)), run="old")
        # Routing a run of its own keeps the list for people out of the sample's sheet.
        team.import_verdicts("j", dict.fromkeys(team.ask(["pass"]), 1.0), run="new")
        for before, count in zip((0, *labels), labels, strict=False):
            team.project.sample(more=count - before, overlap=0)
            team.label_the_queue()
            [row] = team.project.route("j", run="new").languages
    return _errors(passes, scores, (row.pass_above, row.fail_below))


def nomiracl_in_a_project(seed: int, data: Data, labels: int) -> list[Played]:
    """Through `miyar import`, `panel` and `route`."""
    rng = np.random.default_rng(seed)
    labelled = {tag: rng.permutation(len(passes)) < labels for tag, (_, passes) in data.items()}
    with new_team(seed) as team:
        project, out = team.project, team.project.folder / "routes.parquet"
        project.import_(pd.DataFrame(_rows(seed, data, labelled)), model="m", blind=True, as_is=True)
        project.panel("panel")
        project.route("panel", out=out)
        routes = pd.read_parquet(out).set_index("question")["route"]
        project.export(out, force=True)
        verdicts = pd.read_parquet(out).query("judge == 'panel'").set_index("question")["value"].astype(float) >= 0.5
    played = []
    for tag, (votes, passes) in data.items():
        own = [_question(seed, tag, number) for number in range(len(passes))]
        routed = (routes[own].to_numpy() == name for name in ("pass", "fail"))
        played.append(_played(votes, passes, labelled[tag], verdicts[own].to_numpy(), *routed))
    return played


def _question(seed: int, language: str, number: int) -> str:
    return f"Question {number} in {language}, of team {seed}?"


def _rows(seed: int, data: Data, labelled: Mapping[str, Flags]) -> Iterator[dict[str, object]]:
    for tag, (votes, passes) in data.items():
        for number, own in enumerate(votes.tolist()):
            item = {"question": _question(seed, tag, number), "answer": "-", "language": tag}
            for judge, vote in enumerate(own):
                yield item | {"judge": f"j{judge}", "value": {1: "pass", -1: "fail", 0: None}[vote]}
            if labelled[tag][number]:
                yield item | {"reviewer": "r1", "value": "pass" if passes[number] else "fail"}
