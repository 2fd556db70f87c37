"""Pairs that were judged in both orders. Each verdict names a slot, so nothing depends on how a pair is stored."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from calibration.agreement.estimates import Estimator
from calibration.agreement.evidence import Evidence, StratumSize
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import findings, remedies
from calibration.bias.results import OrderAgreement, PositionRow
from calibration.core.criteria import mirrored
from calibration.core.wording import counted
from calibration.ratings.verdicts import mean_preference
from calibration.stats import measures
from calibration.stats.bias import imbalance

_SLOTS = {"a": "first-shown answer", "b": "second-shown answer", "tie": "a tie"}


def rows(study: Study, judged: JudgeVerdicts, calls: pd.DataFrame | None) -> Iterator[PositionRow]:
    pairs, margin = _pairs(calls), study.config.policy.bias_margin
    agreement = _agreement(study, judged, pairs) if len(pairs) and study.people.counted else {}
    more = remedies.more_calls(study, judged, "--swap", remedies.SWAP, pairs["language"])
    tests = findings.tests_among(pairs["language"].unique())
    for language, own in findings.by_language(judged, pairs):
        known = findings.about(study, judged, language) | {"kind": "answers"}
        if own.empty:
            yield PositionRow(**known, summary="No pair has been judged in both orders.", **more)
            continue
        first, second = (int(((own["verdict"] == slot) & (own["other"] == slot)).sum()) for slot in "ab")
        flipped = own[own["verdict"] != own["other"].map(mirrored)]
        consistent = len(own) - len(flipped)
        effect = imbalance(first, second, len(own), seed=study.config.seed)
        finding, leans = findings.finding_of(effect, margin, tests), False
        summary = (
            f"Of {counted(len(own), 'pair')} judged in both orders, {consistent:,} get the same verdict. "
            f"Whichever answer is shown first wins in {first:,}, and whichever is shown second in {second:,}."
        )
        leaning = [int((flipped[["verdict", "other"]] == slot).any(axis=1).sum()) for slot in "ab"]
        if leaning != [first, second]:
            summary += (
                f" Where the other order gives a tie, the first wins {leaning[0] - first:,} more, and the second "
                f"{leaning[1] - second:,}."
            )
            # A judge that calls a tie whenever the better answer comes second never lets one slot win twice.
            lean = imbalance(leaning[0], leaning[1], len(own), seed=study.config.seed)
            if finding == "no_bias" and findings.finding_of(lean, margin, 1) != "no_bias":
                finding = "inconclusive"
            leans = findings.finding_of(lean, margin, tests) == "bias"
        is_whole = len(own) >= (judged.verdicts["language"].isin(own["language"])).sum()
        narrowing = remedies.MORE_ITEMS if is_whole else more
        advice = remedies.both_orders(study, judged) if finding == "bias" or leans else narrowing
        said = (
            (item, case, _said(*sorted(slots)))
            for item, case, *slots in flipped.sort_values("item")[["item", "case", "verdict", "other"]].to_numpy()
        )
        yield PositionRow(
            **known,
            finding=finding,
            summary=summary,
            pairs=len(own),
            consistent=consistent,
            first_both=first,
            second_both=second,
            effect=findings.estimate_of(effect),
            **agreement.get(language, {}),
            **findings.listing(said, len(flipped)),
            **({} if finding == "no_bias" else advice),
        )


def _said(one: str, other: str) -> str:
    return f"{_SLOTS[one]} twice" if one == other else f"{_SLOTS[one]} once, {_SLOTS[other]} once"


def _pairs(calls: pd.DataFrame | None) -> pd.DataFrame:
    """One row per pair: `verdict` is the slot that won in the stored order, and `other` in the other."""
    if calls is None:
        return pd.DataFrame({"language": []})
    calls = calls[~calls["reversed"]].drop_duplicates(["content_key", "swapped"])
    other = calls[calls["swapped"]][["content_key", "verdict"]].rename(columns={"verdict": "other"})
    return calls[~calls["swapped"]].merge(other, on="content_key")


def _agreement(study: Study, judged: JudgeVerdicts, pairs: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """By language, how one call and the mean of both orders agree with people.

    Each pair enters in both orders, at half its worth, so that no seeded hash and no stored order sways a figure.
    """
    items = study.with_reach(study.items(judged).merge(pairs[["content_key"]], on="content_key"))
    stored = dict(
        zip(pairs["content_key"], zip(pairs["verdict"], pairs["other"].map(mirrored), strict=True), strict=True)
    )
    both = [stored[content_key] for content_key in items["content_key"]]
    means = list(map(mean_preference, both))

    def evidence(as_stored: list[str], in_the_other: list[str]) -> dict[str, Evidence]:
        turned = items.assign(verdict=list(map(mirrored, in_the_other)), swapped=True)
        twice = pd.concat([items.assign(verdict=as_stored, swapped=False), turned], ignore_index=True)
        return study.evidence(twice.assign(first_verdict=""))

    one_call = evidence([each[0] for each in both], [each[1] for each in both])
    found = {}
    for language, of_mean in evidence(means, means).items():
        if labels := {each.label.content_key: each.label.value for each in of_mean.labels}:
            found[language] = {
                "labelled": len(labels),
                "right_both": sum(stored[content_key] == (value, value) for content_key, value in labels.items()),
                "one_call": _measured(study, one_call[language]),
                "both_orders": _measured(study, of_mean),
            }
    return found


def _measured(study: Study, evidence: Evidence) -> OrderAgreement:
    pool = {place: StratumSize(size.items, math.ceil(size.rated / 2)) for place, size in evidence.pool.items()}
    estimator = Estimator(pool, evidence.labels, study.criterion.classes, study.config.seed)
    return OrderAgreement(
        agreement=estimator.estimate(measures.agreement),
        kappa=estimator.estimate(measures.kappa),
        without_ties=estimator.estimate(lambda tables: measures.agreement(tables[..., :2, :2])),
    )
