"""Verbosity bias: whether the judge passes longer answers more than people do."""

from itertools import chain

import numpy as np

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import contrasts, findings, remedies
from calibration.bias.contrasts import Observed
from calibration.bias.results import VerbosityRow
from calibration.core.languages import ALL

_REMEDY = (
    "Tell the judge that length counts for nothing, or have it check claim by claim. Until then, compare no two "
    "systems whose answers differ in length."
)


def rows(study: Study, judged: JudgeVerdicts) -> list[VerbosityRow]:
    applies, is_pair = "answer" in study.criterion.shows, study.criterion.kind == "preference"
    observed = _observed(study, judged)
    tests, found = findings.tests_among(observed.labels.tags), []
    for language in findings.languages_of(judged):
        known, own = findings.about(study, judged, language), observed.in_language(language)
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
            advice = remedies.after(finding, _REMEDY, study, judged, language)
            found.append(
                VerbosityRow(
                    **known,
                    finding=finding,
                    summary=f"The judge favours {'longer' if effect.estimate >= 0 else 'shorter'} answers by "
                    f"{findings.in_points(effect)}.{contrast.caveat(finding)}",
                    n=len(own.labels),
                    gap=findings.estimate_of(effect),
                    **contrasts.behind(own, effect, ("the longer", "the shorter") if is_pair else ("long", "short")),
                    **advice,
                )
            )
    return findings.hiding_no_language(found)


def _observed(study: Study, judged: JudgeVerdicts) -> Observed:
    """Longer than the language's median or, in a pair, than the other answer."""
    observed, known = contrasts.observe(study.evidence_of(judged)[ALL]), study.people.answer_lengths
    lengths = np.fromiter(
        chain.from_iterable(known.get(label.item, (-1, -1)) for label in observed.labels.given), int
    ).reshape(-1, 2)
    observed, (first, second) = observed.where(lengths[:, 0] >= 0), lengths[lengths[:, 0] >= 0].T
    if study.criterion.kind == "preference":
        return observed._replace(first=(first > second) == (observed.values == "a")).where(first != second)
    is_longer, languages = np.zeros(len(first), dtype=bool), observed.labels.languages
    for is_own in (languages == each for each in np.unique(languages)):
        sizes = first[is_own]
        median = np.quantile(sizes, 0.5, weights=observed.weights[is_own], method="inverted_cdf")
        # Where many answers have just the median length, they go to the side that leaves the other one filled.
        is_longer[is_own] = sizes > median if (sizes > median).any() else sizes >= median
    return observed._replace(first=is_longer)
