"""Estimates how common each cause is in all traffic, from the sampled labels that name it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.agreement.evidence import Evidence
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.agreement.weighting import label_weights
from calibration.causes.catalogue import all_causes, causes_for, judge_causes, ranked_causes, remedy_for
from calibration.causes.results import CauseRow, Example, FaultRow, FaultStage, JudgeErrorRow, StageRow
from calibration.core.config import Cause
from calibration.core.criteria import FAIL
from calibration.core.identity import seeded_hash
from calibration.core.languages import ALL
from calibration.core.records import Label
from calibration.core.results import Estimate
from calibration.ratings.categories import combinations, derived
from calibration.stats import means
from calibration.stats.posterior import stratum

EXAMPLES = 4
_UNJUDGED = "unjudged"


class WeightedLabel(NamedTuple):
    """A label in one run. `weight` is the inverse of its chance of being drawn."""

    label: Label
    language: str
    verdict: str
    case: str
    weight: float


def as_estimate(found: means.Bounded) -> Estimate:
    return Estimate(**{name: round(value, 10) + 0.0 for name, value in found._asdict().items()})


def examples_of(labels: Sequence[WeightedLabel], seed: int) -> list[Example]:
    """Different questions, each language in turn, and first those whose reviewer pointed at the fault."""
    shuffled = sorted(
        labels, key=lambda each: (not _is_pointed(each.label), seeded_hash(seed, "example", each.label.content_key))
    )
    by_language: dict[str, dict[str, WeightedLabel]] = defaultdict(dict)
    for each in shuffled:
        by_language[each.language].setdefault(each.case, each)
    turns = [(turn, each) for own in by_language.values() for turn, each in enumerate(own.values())]
    return [
        Example(item=each.label.item, case=each.case, language=each.language, question=None)
        for _, each in sorted(turns, key=lambda pair: pair[0])[:EXAMPLES]
    ]


def _is_pointed(label: Label) -> bool:
    return bool(label.claims or label.note)


class CauseShares:
    """Some of one criterion's items, and the labels among them.

    Within each language and verdict the labels are scaled to the known number of items, as for the corrected score.
    """

    def __init__(self, study: Study, run: str | None, language: str, items: pd.DataFrame) -> None:
        """`items` are rows of `weighed_items`."""
        self._study, self._size = study, len(items)
        self._place = {"criterion": study.criterion.name, "run": run, "language": language}
        labelled = items[items["weight"] > 0]
        columns = (labelled[name].tolist() for name in ("content_key", "language", "verdict", "case", "weight"))
        self.labels = [
            WeightedLabel(study.people.counted[content_key], *rest) for content_key, *rest in zip(*columns, strict=True)
        ]
        covered = items.loc[items["is_covered"], ["language", "verdict"]]
        seen = {(each.language, each.verdict) for each in self.labels}
        codes, places = combinations([covered["language"], covered["verdict"]])
        sizes = zip(places, np.bincount(codes).tolist(), strict=True)
        self._pools = Counter({(place[0], place[1]): size for place, size in sizes if place in seen})

    def fault_row(self) -> FaultRow:
        def fails(label: Label) -> bool:
            return self._study.criterion.class_of(label.value or "") == FAIL

        def is_unexplained(label: Label) -> bool:
            return fails(label) and not self._causes(label)

        return FaultRow(
            **self._place,
            items=self._size,
            covered=self._pools.total(),
            labels=self._count(lambda _: True),
            faulty=self._share(lambda label: fails(label) or bool(self._causes(label))),
            unexplained=self._share(is_unexplained),
            unexplained_labels=self._count(is_unexplained),
        )

    def stage_rows(self) -> list[StageRow]:
        stages = dict.fromkeys(["retrieval", "generation", "data", *map(self._stage, self._named)])
        return [self._stage_row(stage) for stage in stages] if self.labels else []

    def cause_rows(self) -> list[CauseRow]:
        return sorted(map(self._cause_row, self._named), key=lambda row: -(row.share.estimate or 0))

    def _stage_row(self, stage: str) -> StageRow:
        def has(label: Label) -> bool:
            return any(self._stage(key) == stage for key in self._causes(label))

        return StageRow(**self._place, stage=stage, labels=self._count(has), share=self._share(has))

    def _cause_row(self, key: str) -> CauseRow:
        def has(label: Label) -> bool:
            return key in label.causes

        cause = self._declared.get(key)
        return CauseRow(
            **self._place,
            stage=self._stage(key),
            cause=key,
            labels=self._count(has),
            share=self._share(has),
            description=cause.description if cause else "",
            remedy=remedy_for(key, cause),
            examples=examples_of([each for each in self.labels if has(each.label)], self._study.config.seed),
        )

    @cached_property
    def _declared(self) -> dict[str, Cause]:
        return all_causes(self._study.config)

    @cached_property
    def _named(self) -> list[str]:
        return sorted({key for each in self.labels for key in self._causes(each.label)})

    def _causes(self, label: Label) -> list[str]:
        return [key for key in label.causes if key not in self._declared or self._declared[key].stage != "judge"]

    def _stage(self, key: str) -> FaultStage:
        cause = self._declared.get(key)
        return "other" if cause is None or cause.stage == "judge" else cause.stage

    def _count(self, has: Callable[[Label], bool]) -> int:
        return len({each.label.content_key for each in self.labels if has(each.label)})

    def _share(self, has: Callable[[Label], bool]) -> Estimate:
        return weighted_share(self._pools, self.labels, has)


def weighted_share(
    pools: Mapping[tuple[str, str], float], labels: Sequence[WeightedLabel], has: Callable[[Label], bool]
) -> Estimate:
    """The share of all items whose label `has` a property. `pools` counts the items by language and verdict."""
    if not labels:
        return Estimate()
    verdicts = sorted({verdict for _, verdict in pools})
    case_sizes = Counter((each.language, each.case) for each in labels)
    inside: dict[tuple[str, str], list[WeightedLabel]] = defaultdict(list)
    for each in labels:
        inside[each.language, each.verdict].append(each)
    strata = [
        stratum(
            language,
            verdicts.index(verdict),
            pool,
            labels=np.array([has(each.label) for each in inside[language, verdict]], dtype=np.int64),
            weights=np.array([each.weight for each in inside[language, verdict]]),
            cluster_sizes=np.array([case_sizes[language, each.case] for each in inside[language, verdict]]),
            classes=2,
        )
        for (language, verdict), pool in sorted(pools.items())
    ]
    return as_estimate(means.stratified_share(strata))


def weighed_items(study: Study, judged: pd.DataFrame, placed: pd.DataFrame) -> pd.DataFrame:
    """A row for each item of each run that has verdicts or labels: run, content key, case, language and three more.

    `judged` has the first four for the items with a verdict, and `placed` is all of `run_items`. `weight` is 0 where
    there is no label that counts, and `is_covered` says that the item could have been given one.
    """
    rated = judged.merge(_draws(study), on="content_key") if study.judges else None
    unjudged = _unjudged(study, placed[~placed["run"].isin(judged["run"].unique())])
    columns = ["run", "content_key", "case", "language", "verdict", "weight", "is_covered"]
    parts = [each[columns] for each in (rated, unjudged) if each is not None and len(each)] or [unjudged[columns]]
    return pd.concat(parts, ignore_index=True).sort_values(["content_key", "run"])


def _draws(study: Study) -> pd.DataFrame:
    """Every judge's items together. Unlike agreement, this keeps refusals and unscored verdicts: they have causes."""
    widest_first = sorted(study.judges, key=lambda each: (-len(each.verdicts), each.judge.exact_name))
    items = pd.concat([study.items(each) for each in widest_first], ignore_index=True).drop_duplicates("content_key")
    items = study.with_reach(items.assign(verdict=items["first_verdict"]))
    evidence = study.evidence(items)[ALL]
    # Without its last field, the verdict being measured, a place is the stratum that was sampled.
    sizes: dict[tuple[str, ...], float] = defaultdict(float)
    for place, size in evidence.pool.items():
        sizes[place[:-1]] += size.items
    completed = Counter(each.place[:-1] for each in evidence.labels)
    weights = {each.label.content_key: sizes[each.place[:-1]] / completed[each.place[:-1]] for each in evidence.labels}
    pools = {f"{place.language} {place.pool}" for place in evidence.pool if place.pool}
    is_covered = derived("{} {}".format, items["language"], items["pool"]).isin(pools) | (items["imported_run"] != "")
    weight = items["content_key"].map(weights).astype(float).fillna(0)
    return items[["content_key", "verdict"]].assign(weight=weight, is_covered=is_covered | (weight > 0))


def _unjudged(study: Study, placed: pd.DataFrame) -> pd.DataFrame:
    """Runs that people have labelled and no judge has rated. Each is a simple random sample of its own."""
    content_keys = {
        label.item: content_key for content_key, label in study.people.counted.items() if label.drawn == "random"
    }
    placed = placed[placed["run"].isin(placed["run"][placed["item"].isin(content_keys)].unique())]
    is_labelled = placed["item"].isin(content_keys).astype(float)
    rate = is_labelled.groupby([placed["run"], placed["language"]]).transform("mean")
    return placed.assign(
        content_key=np.array([content_keys.get(item, -1) for item in placed["item"].tolist()], dtype=np.int64),
        verdict=_UNJUDGED,
        weight=(is_labelled / rate).fillna(0),
        is_covered=rate > 0,
    )


def by_language(items: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each language's rows, and last all of them."""
    yield from ((str(language), own) for language, own in items.groupby("language"))
    if len(items):
        yield ALL, items


def judge_error_rows(
    study: Study, judged: JudgeVerdicts, content_keys: Collection[int] | None
) -> Iterator[JudgeErrorRow]:
    """Why the judge erred, by language, with the commonest reason first and the unexplained errors last.

    `content_keys` limits them to one run.
    """
    for language, evidence in study.evidence_of(judged).items():
        yield from _error_rows(study, judged, language, _errors(evidence, content_keys))


def _errors(evidence: Evidence, content_keys: Collection[int] | None) -> list[WeightedLabel]:
    return [
        WeightedLabel(each.label, each.place.language, "", each.case, weight)
        for each, weight in label_weights(evidence.pool, evidence.labels)
        if each.disagrees and (content_keys is None or each.label.content_key in content_keys)
    ]


def _error_rows(study: Study, judged: JudgeVerdicts, language: str, errors: list[WeightedLabel]) -> list[JudgeErrorRow]:
    of_judges = judge_causes(study.config)
    pools: dict[tuple[str, str], float] = defaultdict(float)
    for each in errors:
        pools[each.language, each.verdict] += each.weight

    def reasons(label: Label) -> Collection[str | None]:
        return [key for key in causes_for(label, judged.names, study.config) if key in of_judges] or [None]

    def row(key: str | None) -> JudgeErrorRow:
        own, cause = [each for each in errors if key in reasons(each.label)], all_causes(study.config).get(key or "")
        return JudgeErrorRow(
            criterion=study.criterion.name,
            judge=judged.judge.name,
            fingerprint=judged.judge.fingerprint,
            language=language,
            cause=key,
            errors=len(errors),
            labels=len(own),
            share=weighted_share(pools, errors, lambda label: key in reasons(label)),
            description=cause.description if cause else "",
            remedy=remedy_for(key or "", cause),
            examples=examples_of(own, study.config.seed),
        )

    rows = map(row, {key for each in errors for key in reasons(each.label)})
    return sorted(rows, key=lambda each: (each.cause is None, -(each.share.estimate or 0), each.cause))


def disagreement_causes(study: Study, judged: JudgeVerdicts, evidence: Evidence) -> dict[str, int]:
    """How many of the labels that disagree with the judge name each cause."""
    named = (causes_for(label, judged.names, study.config) for label in evidence.disagreements.given)
    return ranked_causes(cause for causes in named for cause in causes)
