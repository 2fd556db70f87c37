"""Tells a judge or threshold that was fixed before the labels from one that was tuned on them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from calibration.core.criteria import Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import normalised
from calibration.core.judges import Judge
from calibration.core.records import Verdict
from calibration.core.score_mapping import score_mapping
from calibration.stats.evenness import unevenness
from calibration.store import items, judges, labels, verdicts
from calibration.store.labels import has_labels
from calibration.store.workspace import Workspace

# A shorter question or answer could stand in any prompt by chance.
_LEAST_TEXT = 16
_FAR_MORE_OFTEN = 4
_INSTEAD = "Leave out --untuned: new labels, on other questions, can still earn it trust."


def check_prompt(workspace: Workspace, criterion: Criterion, judge: Judge, texts: Iterable[str]) -> None:
    prompt = " ".join(" ".join(map(normalised, texts)).split())
    with workspace.store.reading() as db:
        given = [*labels.labels(db, criterion.name), *labels.retracted_labels(db, criterion.name, withdrawn=True)]
        labelled = items.items(db, {label.item for label in given if label.value is not None}) if prompt else {}
    for content in filter(None, (item.content for item in labelled.values())):
        said = (*content.said_by("user"), *content.said_by("assistant"))
        for text in (" ".join(normalised(each).split()) for each in said):
            if len(text) >= _LEAST_TEXT and text in prompt:
                raise MiyarError(
                    f"{judge.name} cannot be imported with --untuned: its prompt holds the labelled text "
                    f"{quoted(text)}. {_INSTEAD}"
                )


def texts_in(settings: object) -> list[str]:
    if isinstance(settings, Mapping | list):
        parts = settings.values() if isinstance(settings, Mapping) else settings
        return [text for each in parts for text in texts_in(each)]
    return [settings] if isinstance(settings, str) else []


def check_verdicts(workspace: Workspace, criterion: Criterion, judge: Judge, new: Iterable[Verdict]) -> None:
    """A judge that was fitted to the labels parts from the one that it was made from mostly where there is a label."""
    own = [each for each in workspace.scorings(criterion.name) if each.judge == judge]
    with workspace.store.reading() as db:
        # The claim is about the judge, so it covers the verdicts that came without it.
        calls = [*new, *(call for scoring in own for call in verdicts.verdicts(db, scoring))]
        said = {each.content_key: each.score if each.value is None else each.value for each in calls}
        labelled = {label.content_key for label in labels.labels(db, criterion.name) if label.value is not None}
    for scoring in (each for each in workspace.scorings(criterion.name) if each.judge != judge and labelled):
        with workspace.store.reading() as db:
            stored = verdicts.verdicts(db, scoring, said)
        # Labels are drawn by a judge's verdicts, so each verdict has its own table: items and changes, by labelled.
        tables: dict[object, np.ndarray] = defaultdict(lambda: np.zeros((2, 2)))
        for each in stored:
            old = each.score if each.value is None else each.value
            tables[old][:, int(each.content_key in labelled)] += 1, old != said[each.content_key]
        for sizes, changes in (each for each in tables.values() if each[0].all()):
            elsewhere, at_labels = changes / sizes
            if at_labels > _FAR_MORE_OFTEN * elsewhere and unevenness(changes, sizes) > 2:
                raise MiyarError(
                    f"{judge.name} cannot be imported with --untuned, since it seems tuned to the labels. It "
                    f"differs from {scoring.judge.name} on {at_labels:.0%} of some labelled items, and on "
                    f"{elsewhere:.0%} of similar items with no label. {_INSTEAD}"
                )


def fix_thresholds(workspace: Workspace) -> None:
    """Called before labels can arrive: at each import and each draw."""
    criteria = workspace.criteria()
    for scoring in workspace.scorings():
        threshold = score_mapping(scoring, criteria[scoring.criterion], workspace.config).threshold
        if threshold != scoring.first_threshold:
            with workspace.store.writing() as db:
                if not has_labels(db, scoring.criterion):
                    judges.save_scoring(db, replace(scoring, first_threshold=threshold))
