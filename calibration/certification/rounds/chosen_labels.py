"""Finds imported labels that someone chose by what a judge had said, where a random draw was needed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from calibration.agreement.study import Study
from calibration.core.criteria import NO_CLAIMS, UNSCORED
from calibration.core.records import Label
from calibration.stats.evenness import is_another_spread, unevenness

_STRATUM = ["language", "arrival", "imported_run", "steered_by", "first_verdict"]


def chosen_by_score(study: Study, labels: Mapping[int, Label]) -> set[int]:
    """The content keys of imported labels whose scores, within a judge's verdict, are plainly no random sample.

    The top and bottom of a sheet that was sorted by score are the items that a judge finds easiest.
    """
    imported = {content_key: label.stored_at or "" for content_key, label in labels.items() if label.drawn == "random"}
    strata = []
    for judged in study.judges if imported else ():
        items = study.items(judged)
        items = items.loc[(items["imported_run"] != "") & items["score"].notna(), [*_STRATUM, "content_key", "score"]]
        items = items.assign(is_labelled=items["content_key"].isin(list(imported)))
        for (language, arrival, *_), own in items.groupby(_STRATUM):
            content_keys = own["content_key"][own["is_labelled"]].tolist()
            # Labels that came first cannot have been chosen by these scores.
            if any(imported[content_key] >= str(arrival) for content_key in content_keys):
                scores, is_labelled = own["score"].to_numpy(), own["is_labelled"].to_numpy()
                strata.append(((judged, language, arrival), content_keys, scores[is_labelled], scores[~is_labelled]))
    uneven = {part for part, _, sample, rest in strata if is_another_spread(sample, rest, len(strata))}
    return {content_key for part, content_keys, *_ in strata if part in uneven for content_key in content_keys}


def aimed_second_opinions(
    study: Study, chosen: Mapping[int, Label], together: Mapping[int, Sequence[Label]]
) -> dict[int, Label]:
    """Find the items that were given a second label because the first one disagreed with a judge.

    Each comes with a label that disagrees with the judge, since that is the one that the second person was asked about.
    """
    sheets: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for content_key, label in chosen.items() if together else ():
        if label.value != NO_CLAIMS:
            sheets[label.stored_at, label.language].append(content_key)
    aimed: dict[int, Label] = {}
    for content_keys in (own for own in sheets.values() if 0 < len(together.keys() & own) < len(own)):
        for judged in study.judges:
            said = {
                content_key: each
                for content_key, each in study.verdicts_on(judged, content_keys).items()
                if each != UNSCORED
            }

            def disagrees(label: Label, said: Mapping[int, str] = said) -> bool:
                return study.criterion.class_of(label.value or "") != said[label.content_key]

            is_shared = np.array([content_key in together for content_key in said], dtype=np.intp)
            sizes = np.bincount(is_shared, minlength=2).astype(float)
            errors = np.bincount(
                is_shared, [disagrees(chosen[content_key]) for content_key in said], minlength=2
            ).astype(float)
            if sizes.all() and errors[1] / sizes[1] > errors[0] / sizes[0] and unevenness(errors, sizes) > 1:
                for content_key in together.keys() & said.keys():
                    aimed[content_key] = next(
                        filter(disagrees, [chosen[content_key], *together[content_key]]), chosen[content_key]
                    )
    return aimed
