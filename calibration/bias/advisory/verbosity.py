"""Verbosity bias: whether the judge passes longer answers more than people do."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import contrasts, findings, remedies
from calibration.bias.contrasts import Observed
from calibration.bias.results import VerbosityRow

_REMEDY = (
    "Tell the judge that length counts for nothing, or have it check claim by claim. Until then, compare no two "
    "systems whose answers differ in length."
)


def rows(study: Study, judged: JudgeVerdicts) -> list[VerbosityRow]:
    applies, is_pair = "answer" in study.criterion.shows, study.criterion.kind == "preference"
    observed = list(_observed(study, judged)) if applies and study.people.answer_lengths else []
    tests, found = findings.tests_among(each.labelled.place.language for each in observed), []
    for language in findings.languages_of(judged):
        known, own = findings.about(study, judged, language), contrasts.in_language(observed, language)
        if not applies:
            found.append(VerbosityRow(**known, applies=False, summary="The judge is not shown the answer."))
        elif (contrast := contrasts.contrast_of(own, contrasts.seen_swapped(judged))) is None:
            summary = (
                "This check needs labels on longer and shorter "
                f"answers{', each shown first and second' * is_pair}, with their text."
            )
            found.append(VerbosityRow(**known, summary=summary, **remedies.more_labels(study, judged, language)))
        else:
            effect, finding = contrast.gap, contrast.finding(study.config.policy.bias_margin, tests)
            advice = {"bias": {"remedy": _REMEDY}, "inconclusive": remedies.more_labels(study, judged, language)}
            found.append(
                VerbosityRow(
                    **known,
                    finding=finding,
                    summary=f"The judge favours {'longer' if effect.estimate >= 0 else 'shorter'} answers by "
                    f"{findings.in_points(effect)}.{contrast.caveat(finding)}",
                    n=len(own),
                    gap=findings.estimate_of(effect),
                    **contrasts.behind(own, effect, ("the longer", "the shorter") if is_pair else ("long", "short")),
                    **advice.get(finding, {}),
                )
            )
    return findings.hiding_no_language(found)


def _observed(study: Study, judged: JudgeVerdicts) -> Iterator[Observed]:
    """Longer than the language's median or, in a pair, than the other answer."""
    lengths = study.people.answer_lengths
    labels = [pair for pair in contrasts.weighted(study.evidence_of(judged)) if pair[0].label.item in lengths]
    if study.criterion.kind == "preference":
        for each, weight in labels:
            first, second = lengths[each.label.item]
            if first != second:
                yield Observed(each, weight, (first > second) == (each.label.value == "a"))
        return
    for _, group in groupby(labels, key=lambda pair: pair[0].place.language):
        own, weights = zip(*group, strict=True)
        sizes = np.array([lengths[each.label.item][0] for each in own])
        median = np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf")
        # Where many answers have just the median length, they go to the side that leaves the other one filled.
        is_longer = sizes > median if (sizes > median).any() else sizes >= median
        yield from map(Observed, own, weights, is_longer.tolist())
