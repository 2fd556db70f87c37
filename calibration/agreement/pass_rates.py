"""Each run's pass rate: the judge's, and the one that people would give it."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import MappingProxyType

import numpy as np
import pandas as pd

from calibration.agreement.cells import Cell
from calibration.agreement.estimates import Estimator, estimate_from
from calibration.agreement.evidence import Evidence
from calibration.agreement.results import RateBasis, ScoreRow
from calibration.agreement.run_parts import RunPart, VerdictCounts, run_parts
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.identity import seeded_hash
from calibration.core.languages import ALL, language_name
from calibration.core.memo import Same
from calibration.core.results import Estimate
from calibration.core.wording import listed
from calibration.stats.correction import ErrorRates, Rate, from_own_labels
from calibration.stats.threads import side_by_side

# A run's own labels are preferred from the first number, and will do from the second where nothing else can.
_ENOUGH_OWN_LABELS, _LEAST_LABELS = 20, 10
# The share of a run that a figure may leave out and still be the run's.
_NEGLIGIBLE = 0.05
_WEAKEST_FIRST: tuple[RateBasis, ...] = ("error_rates", "split", "own_labels")
_OF_A_RUN = ["language", "content_key", "verdict", "score", "is_refusal"]
_TOO_WEAK = "The true rate cannot be estimated: the labels do not show that the judge tells good answers from bad."


@dataclass(frozen=True, eq=False)
class PassRate:
    """A run's estimated true pass rate in one language, or a `note` that says why there is none."""

    tally: VerdictCounts
    rate: Rate | None = None
    basis: RateBasis | None = None
    labels: int = 0
    note: str | None = None

    @cached_property
    def estimate(self) -> Estimate:
        return estimate_from(*self.rate) if self.rate else Estimate()


def seed_in(language: str, seed: int) -> int:
    """Languages are added up draw by draw, so their draws must not move together."""
    return seeded_hash(seed, "score", language)


def by_error_rates(tally: VerdictCounts, rates: ErrorRates, labels: int) -> PassRate:
    if tally.pass_rate is None:
        return PassRate(tally, note="No answer has a score.")
    if labels < _LEAST_LABELS or not rates.are_known:
        return PassRate(
            tally, note="There are too few labels to know how often the judge errs. Label both good and bad answers."
        )
    if not rates.can_correct:
        return PassRate(tally, note=_TOO_WEAK)
    if not rates.can_explain(tally.pass_rate, tally.size):
        return PassRate(
            tally,
            note="The judge seems to have changed: it passes more answers than its past errors can explain. Label "
            "this run.",
        )
    return PassRate(tally, rates.corrected(tally.pass_rate, tally.size), "error_rates", labels)


def in_all(scores: Mapping[str, PassRate]) -> PassRate:
    """The languages, each weighing as much as its scored items."""
    if len(scores) == 1:
        return next(iter(scores.values()))
    tally = VerdictCounts(*map(sum, zip(*(each.tally for each in scores.values()), strict=True)))
    rated = [(each.tally.scored, each.rate) for each in scores.values() if each.rate]
    missing = listed([language_name(tag) for tag, each in scores.items() if each.tally.scored and not each.rate])
    if not rated or (covered := sum(weight for weight, _ in rated)) < (1 - _NEGLIGIBLE) * tally.scored:
        return PassRate(
            tally, note=f"There is no estimated true rate in {missing}." if missing else "No answer has a score."
        )
    bases = {each.basis for each in scores.values() if each.rate}
    return PassRate(
        tally,
        Rate(
            sum(weight * rate.point for weight, rate in rated) / covered,
            np.sum([weight * rate.draws for weight, rate in rated], axis=0) / covered,
        ),
        next(each for each in _WEAKEST_FIRST if each in bases),
        sum(each.labels for each in scores.values()),
        f"The estimated true rate leaves out {missing}." if missing else None,
    )


def score_rows(
    study: Study,
    judged: JudgeVerdicts,
    cells: Mapping[str, Cell],
    verdicts: pd.DataFrame,
    runs: Sequence[str],
    moved_in: Collection[str] = (),
    by_split: Mapping[str, Callable[[pd.DataFrame, VerdictCounts], PassRate | None]] = MappingProxyType({}),
    newest: int | None = None,
) -> Iterator[ScoreRow]:
    """A row for each language of each run that the judge has rated, and one for all.

    `runs` gives their order, and `newest` keeps only that many.
    `moved_in` are the languages in which an audit has found that the judge's error rates have moved. `by_split`
    has the languages with a split, and gives the rate where it and people's labels cover the run.
    """
    scorer = _Scorer(study, judged, cells, moved_in)
    items = study.item_set(judged)
    by_run = items.memo.get("runs", lambda: run_parts(verdicts, items, study.criterion, runs), Same(verdicts), runs)
    by_run = dict([*by_run.items()][-newest:]) if newest else by_run
    scored = side_by_side(
        lambda parts: {tag: scorer.score(tag, part) for tag, part in parts.items()}, [*by_run.values()]
    )
    for (run, parts), scores in zip(by_run.items(), scored, strict=True):
        for tag in scores.keys() & by_split.keys():
            routed = by_split[tag](verdicts[_OF_A_RUN].take(parts[tag].rows), parts[tag].tally)
            scores[tag] = _surer(scores[tag], routed)
        together = items.memo.get(("rate", run), partial(in_all, scores), scores)
        for language, score in {**scores, ALL: together}.items():
            yield ScoreRow(
                run=run,
                criterion=study.criterion.name,
                judge=judged.judge.name,
                language=language,
                fingerprint=judged.judge.fingerprint,
                verdicts=score.tally.verdicts,
                scored=score.tally.scored,
                unscored=score.tally.unscored,
                refusals=score.tally.refusals,
                judge_pass_rate=score.tally.pass_rate,
                corrected_pass_rate=score.estimate,
                basis=score.basis,
                labels=score.labels,
                note=score.note,
            )


def _surer(usual: PassRate, by_split: PassRate | None) -> PassRate:
    """A run's own sample stands where it is the narrower, or speaks against the split."""
    if by_split is None or by_split.rate is None or usual.basis != "own_labels":
        return by_split or usual
    own, other = usual.estimate, by_split.estimate
    is_narrower = (own.high or 0) - (own.low or 0) <= (other.high or 0) - (other.low or 0)
    return usual if is_narrower or _contradicts(own, by_split.rate.point) else by_split


def _contradicts(own: Estimate, borrowed: float) -> bool:
    return not (own.low or 0) <= borrowed <= (own.high or 0)


class _Scorer:
    def __init__(
        self, study: Study, judged: JudgeVerdicts, cells: Mapping[str, Cell], moved_in: Collection[str]
    ) -> None:
        self._study, self._builder, self._cells, self._moved_in = study, study.builder(judged), cells, moved_in
        self._rates = {
            tag: ErrorRates(cell.estimator.error_counts, seed=seed_in(tag, study.config.seed))
            for tag, cell in cells.items()
        }
        self._is_labelled = judged.keys.among(cells[ALL].evidence.compared.content_keys)

    def score(self, language: str, part: RunPart) -> PassRate:
        tally, own = part.tally, self._by_own_labels(language, part)
        if own and own.labels >= min(_ENOUGH_OWN_LABELS, tally.scored):
            return own
        if language in self._moved_in:
            return own or PassRate(
                tally, note="An audit found that the judge no longer errs as it used to. Label this run."
            )
        # An item that another one repeats word for word may be filed under the other's language.
        if language not in self._cells:
            return PassRate(tally, note="No item in this language has a label.")
        borrowed = by_error_rates(tally, self._rates[language], self._cells[language].compared)
        if own and borrowed.rate and _contradicts(own.estimate, borrowed.rate.point):
            return replace(
                own,
                note="This estimate uses the run's few labels alone, since they do not fit the judge's past errors.",
            )
        return borrowed if borrowed.rate else own or borrowed

    def _by_own_labels(self, language: str, part: RunPart) -> PassRate | None:
        study, tally, least = self._study, part.tally, min(_LEAST_LABELS, part.tally.scored)
        labelled = [np.count_nonzero(self._is_labelled.take(rows)) for rows in part.by_age]
        if not least or sum(labelled) < least:
            return None
        # Labels on the answers that an older run gave too say nothing of those that changed, nor the other way round.
        unseen = sum(len(rows) for rows, count in zip(part.by_age, labelled, strict=True) if not count)
        if unseen / sum(map(len, part.by_age)) > _NEGLIGIBLE:
            return None
        builder, seed = self._builder, seed_in(language, study.config.seed)
        return part.items.memo.get(
            "own rate",
            lambda: self._from_labels(builder.by_language(part.items)[ALL], tally, seed),
            builder.labels_on(part.items),
            seed,
        )

    def _from_labels(self, evidence: Evidence, tally: VerdictCounts, seed: int) -> PassRate | None:
        study = self._study
        if sum(size.rated for size in evidence.pool.values()) < (1 - _NEGLIGIBLE) * evidence.verdicts:
            return None
        counts = Estimator(evidence.pool, evidence.labels, study.criterion.classes, study.config.seed).error_counts
        rate = from_own_labels(counts, seed=seed)
        if math.isnan(rate.point):
            return None
        return PassRate(tally, rate, "own_labels", len(evidence.compared))
