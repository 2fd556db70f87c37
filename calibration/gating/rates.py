"""Bounds the true pass rate of some answers. Labels count first, and then a trusted judge or a sample of the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.certification.decisions.known_labels import KnownLabels, LabelSample
from calibration.certification.decisions.splits import Split
from calibration.core.criteria import FAIL, NO_CLAIMS, PASS, UNSCORED
from calibration.core.score_mapping import ScoreMapping
from calibration.gating.answers import NONE, count, effective_size
from calibration.gating.bounds import MARGIN, STRAY
from calibration.gating.results import RestsOn, Ruling
from calibration.routing import routes
from calibration.routing.results import PEOPLE
from calibration.stats import run_rate
from calibration.stats.correction import ErrorRates
from calibration.stats.run_rate import RatePart, RunRate


class Measured(NamedTuple):
    """A run's true pass rate, the parts that it is made of, and what it rests on."""

    parts: list[RatePart]
    rate: RunRate | None
    rests_on: RestsOn


class TrustedJudge(NamedTuple):
    """A trusted judge's errors. It leaves the share `silent` of answers unscored because they claim nothing."""

    errors: ErrorRates
    silent: float


class Routed(NamedTuple):
    """A split that holds, and how its judge's numbers are read in this run."""

    split: Split
    mapping: ScoreMapping

    def of(self, answers: pd.DataFrame) -> NDArray[np.str_]:
        return routes.routes_of(answers.assign(is_refusal=answers["left_out"]), self.mapping, self.split)


def ruling_on(rate: RunRate | None, bound: float) -> Ruling:
    """The estimate must be on its side of the bound, and the whole interval on its side of the margin."""
    if rate and rate.least >= bound and round(rate.low - bound + MARGIN, 9) >= 0:
        return "passed"
    return "under_bound" if rate and rate.most < bound and rate.high < bound + MARGIN else "no_evidence"


def measured(
    answers: pd.DataFrame, known: KnownLabels, judge: TrustedJudge | None, routed: Routed | None, seed: int
) -> Measured:
    """The narrower of people's labels alone and the judge's help, unless the run's own sample speaks against the judge.

    A judge helps by its trust or, with none, by its split.
    """
    route = routed.of(answers) if routed else np.full(len(answers), PEOPLE)
    by_people, by_judge = _by_people(answers, route, known, seed), None
    if judge and by_people.rests_on != "labels":
        by_judge = _by_judge(answers, judge, seed)
    elif routed and by_people.rests_on != "labels":
        by_judge = _by_split(answers, route, known, routed.split, seed)
    if by_judge is None or by_judge.rate is None:
        return by_people
    if (own := by_people.rate) is None:
        return by_judge
    is_narrower = by_judge.rate.high - by_judge.rate.low < own.high - own.low
    is_borne_out = own.estimate is None or own.low <= by_judge.rate.least <= own.high
    return by_judge if is_borne_out and (is_narrower or own.estimate is None) else by_people


def scored(answers: pd.DataFrame) -> pd.DataFrame:
    return answers[~answers["left_out"] & answers["verdict"].isin([PASS, FAIL])]


def judge_pass_rate(answers: pd.DataFrame) -> float | None:
    own = scored(answers)
    return count(own, own["verdict"] == PASS) / count(own) if len(own) else None


def labelled_part(answers: pd.DataFrame) -> RatePart:
    return run_rate.labelled(count(answers, answers["label"] == PASS), count(answers, answers["label"] == FAIL))


def unlabelled(answers: pd.DataFrame) -> pd.DataFrame:
    """The unlabelled answers that count in the rate, and could be queued."""
    return answers[(answers["label"] == NONE) & (answers["verdict"] != NONE) & ~answers["plainly_left_out"]]


def by_stratum(rest: pd.DataFrame, known: KnownLabels) -> Iterator[tuple[LabelSample | None, pd.DataFrame]]:
    """Group unlabelled answers by the sample that stands for them. Those with none come last."""
    content_keys = set(rest["content_key"].tolist())
    for sample in known.samples:
        if own := sample.unlabelled & content_keys:
            content_keys -= own
            yield sample, rest[rest["content_key"].isin(own)]
    if content_keys:
        yield None, rest[rest["content_key"].isin(content_keys)]


def _by_people(answers: pd.DataFrame, route: NDArray[np.str_], known: KnownLabels, seed: int) -> Measured:
    """A sample stands only for answers of its own `route`, since people label one route far more than the others."""
    generator, parts = np.random.default_rng(seed), [labelled_part(answers), run_rate.unknown(dropped(answers))]
    rests_on: RestsOn = "some_labels" if dropped(answers) else "labels"
    in_run = set(answers["content_key"][answers["label"] != NONE].tolist())
    for alike in (answers[route == name] for name in np.unique(route)):
        present = in_run.intersection(alike["content_key"].tolist())
        for sample, own in by_stratum(unlabelled(alike), known):
            if sample and (said := known.said_of(sample.drawn & present)):
                counts = [said[name] for name in (PASS, FAIL, NO_CLAIMS)]
                gone = known.said_of(sample.drawn - in_run)[FAIL]
                parts.append(run_rate.sampled(count(own), effective_size(own, "content_key"), counts, gone, generator))
                rests_on = "sample"
            else:
                parts.append(run_rate.unknown(count(own)))
                rests_on = "some_labels" if rests_on == "labels" else rests_on
    return Measured(parts, run_rate.run_rate(parts), rests_on)


def _by_split(
    answers: pd.DataFrame, route: NDArray[np.str_], known: KnownLabels, split: Split, seed: int
) -> Measured | None:
    is_settled = (route != PEOPLE) & (answers["label"] == NONE)
    if not is_settled.any():
        return None
    parts, settled = _by_people(answers[~is_settled], route[~is_settled], known, seed).parts, answers[is_settled]
    # Too few answers may be left for people to show the strays among them as such.
    parts.append(run_rate.unknown(dropped(answers) - dropped(answers[~is_settled])))
    passed, failed = (count(settled, settled["verdict"] == name) for name in (PASS, FAIL))
    together = count(settled) / effective_size(settled, "case_code")
    parts.append(routes.settled_part(parts, passed, failed, together, split, seed))
    return Measured(parts, run_rate.run_rate(parts), "split")


def _by_judge(answers: pd.DataFrame, judge: TrustedJudge, seed: int) -> Measured | None:
    """What a verdict is worth depends on how good the answers around it are, by the lower of two readings.

    Labelled answers may be better than the rest, as when only the changed ones are bad. They may also be worse, as when
    the judge's failures were drawn more often.
    """
    rest = answers[(answers["label"] == NONE) & ~answers["left_out"]]
    if scored(rest).empty or not (judge.errors.are_known and judge.errors.can_correct):
        return None
    around = min(scored(rest), scored(answers), key=lambda each: judge_pass_rate(each) or 0)
    chances = judge.errors.chances_of_good(judge_pass_rate(around) or 0, effective_size(around, "case_code"))
    generator, doubtful = np.random.default_rng(seed), unscored_claims(answers, judge.silent) + dropped(answers)
    parts = [labelled_part(answers), run_rate.unscored(doubtful)]
    for verdict, chance in zip((PASS, FAIL), chances, strict=True):
        if len(own := rest[rest["verdict"] == verdict]):
            parts.append(run_rate.judged(count(own), effective_size(own, "case_code"), chance, generator))
    return Measured(parts, run_rate.run_rate(parts), "judge")


def dropped(answers: pd.DataFrame) -> int:
    """A few answers with neither verdict nor label may be those that a tool failed on. Many were left out by design."""
    unjudged = count(answers, (answers["verdict"] == NONE) & (answers["label"] == NONE))
    return unjudged if unjudged <= STRAY * count(answers) else 0


def unscored_claims(answers: pd.DataFrame, silent: float) -> float:
    """Count the unscored answers that may claim something. The judge leaves the share `silent` as refusals."""
    is_unscored = answers["verdict"] == UNSCORED
    unseen = max(
        silent * count(answers, answers["verdict"] != NONE) - count(answers, is_unscored & answers["left_out"]), 0
    )
    return max(count(answers, is_unscored & ~answers["left_out"] & (answers["label"] == NONE)) - unseen, 0)
