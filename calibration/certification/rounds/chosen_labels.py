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
    """The subjects of imported labels whose scores, within a judge's verdict, are plainly no random sample.

    The top and bottom of a sheet that was sorted by score are the items that a judge finds easiest.
    """
    imported = {subject: label.stored_at or "" for subject, label in labels.items() if label.drawn == "random"}
    strata = []
    for judged in study.judges if imported else ():
        items = study.items(judged)
        items = items.loc[(items["imported_run"] != "") & items["score"].notna(), [*_STRATUM, "subject", "score"]]
        items = items.assign(is_labelled=items["subject"].isin(list(imported)))
        for (language, arrival, *_), own in items.groupby(_STRATUM):
            subjects = own["subject"][own["is_labelled"]].tolist()
            # Labels that came first cannot have been chosen by these scores.
            if any(imported[subject] >= str(arrival) for subject in subjects):
                scores, is_labelled = own["score"].to_numpy(), own["is_labelled"].to_numpy()
                strata.append(((judged, language, arrival), subjects, scores[is_labelled], scores[~is_labelled]))
    uneven = {part for part, _, sample, rest in strata if is_another_spread(sample, rest, len(strata))}
    return {subject for part, subjects, *_ in strata if part in uneven for subject in subjects}


def aimed_second_opinions(
    study: Study, chosen: Mapping[int, Label], together: Mapping[int, Sequence[Label]]
) -> dict[int, Label]:
    """Of the subjects that a sheet has several labels on, those where that plainly goes with a judge's errors.

    Each comes with a label that disagrees with the judge, since that is the one that the second person was asked about.
    """
    sheets: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for subject, label in chosen.items() if together else ():
        if label.value != NO_CLAIMS:
            sheets[label.stored_at, label.language].append(subject)
    aimed: dict[int, Label] = {}
    for subjects in (own for own in sheets.values() if 0 < len(together.keys() & own) < len(own)):
        for judged in study.judges:
            said = {subject: each for subject, each in study.verdicts_on(judged, subjects).items() if each != UNSCORED}

            def disagrees(label: Label, said: Mapping[int, str] = said) -> bool:
                return study.criterion.class_of(label.value or "") != said[label.subject]

            is_shared = np.array([subject in together for subject in said], dtype=np.intp)
            sizes = np.bincount(is_shared, minlength=2).astype(float)
            errors = np.bincount(is_shared, [disagrees(chosen[subject]) for subject in said], minlength=2).astype(float)
            if sizes.all() and errors[1] / sizes[1] > errors[0] / sizes[0] and unevenness(errors, sizes) > 1:
                for subject in together.keys() & said.keys():
                    aimed[subject] = next(filter(disagrees, [chosen[subject], *together[subject]]), chosen[subject])
    return aimed
