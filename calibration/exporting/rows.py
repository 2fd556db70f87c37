"""A project as rows of the ratings file."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from calibration.core.criteria import FIRST_VERSION, Criterion, mirrored
from calibration.core.development import Fit
from calibration.core.records import Label, Member, Origin, Scoring, Verdict
from calibration.core.scale import UNIT
from calibration.core.score_mapping import ScoreMapping, score_mapping
from calibration.formats.design import Design, PoolPlace
from calibration.formats.headers import metadata_name
from calibration.formats.table import Cells, EncodedList
from calibration.importing.origins import in_other_order
from calibration.labelling import queue, reveals, sheets
from calibration.labelling.queue import queue_of
from calibration.labelling.team import teammate
from calibration.ratings.item_cells import filled, language_cells, text_cells
from calibration.ratings.labels import are_replaced
from calibration.store import items, labels, pools
from calibration.store import runs as store_runs
from calibration.store.runs import most_times
from calibration.store.verdicts import verdicts
from calibration.store.workspace import Workspace

_OF_LABEL = ("drawn", "grade", "flags", "seconds", "adjudicated", "judge_seen", "stored_at")
_OF_VERDICT = ("reason", "claims", "error", "repeat", "reversed", "created_at")
_HASHES_A_ROW = 500


def rating_rows(workspace: Workspace) -> Iterator[Cells]:
    """Every verdict and label, and every item that has neither."""
    return _Export(workspace).rows()


def todo_rows(workspace: Workspace, reviewer: str | None) -> list[Cells]:
    """The queue's open items, with what a reviewer is shown and nothing that hints at a verdict."""
    rows = []
    notice = " ".join(workspace.notices())
    person = teammate(workspace, reviewer) if reviewer else None
    for criterion in workspace.criteria().values():
        open_ids = sheets.take_sheet(workspace, queue_of(criterion, workspace.config), person)
        with workspace.store.reading() as db:
            found, drawn = items.items(db, open_ids), queue.drawn_content_keys(db, criterion.name)
        shown = {"history", "question", *criterion.shows, *(["answer_b"] if "answer" in criterion.shows else [])}
        for item_id in open_ids:
            item = found[item_id]
            text = {name: cell for name, cell in text_cells(item.content).items() if name in shown}
            known = filled({"item": item.id, **language_cells(item), **text, "data_notice": notice})
            to_fill = {"reviewer": person.name if person else "", "value": "", "reason": "", "causes": ""}
            design = Design(
                drawn=None if item.content_key(criterion.shows) in drawn else "picked",
                rubric=None if criterion.version == FIRST_VERSION else criterion.version,
            )
            known |= filled({"design": design.model_dump(exclude_defaults=True)})
            rows.append({**known, "criterion": criterion.name, **to_fill, "blind": True})
    return rows


class _Export:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._notice = " ".join(workspace.notices())
        self._origins: dict[str, dict[str, Origin]] = defaultdict(dict)
        with workspace.store.reading() as db:
            # Passages are most of the text, and decoding them only to encode them again is slow.
            self._items = {
                item.id: (item, EncodedList(passages) if passages else None)
                for item, passages in items.apart_from_passages(db)
            }
            self._times = most_times(list(store_runs.deliveries(db)))
            for origin in items.origins(db):
                self._origins[origin.item][origin.run] = origin
            # A withdrawn item is written only with its labels.
            self._withdrawn = {each.item: each for each in items.origins(db, withdrawn=True)}
            runs = {*items.runs(db), *(each.run for each in self._withdrawn.values())}
            aliases = items.aliases(db, runs, withdrawn_too=True)
        self._own_ids = {(alias.run, alias.item, alias.swapped): alias.own_id for alias in aliases}
        self._written: set[tuple[str, str]] = set()

    def rows(self) -> Iterator[Cells]:
        for criterion in self._workspace.criteria().values():
            with self._workspace.store.reading() as db:
                places = _pool_places(pools.members(db, criterion.name))
                stored_labels = labels.labels(db, criterion.name)
                seen_by = reveals.shown_to(db, criterion.name)
            scorings = self._workspace.scorings(criterion.name)
            for scoring in scorings:
                yield from self._verdict_rows(scoring, criterion, places, seen_by)
            # A judge whose model was declared after it was seen has another fingerprint in the file.
            renamed = {name.exact_name: each.judge.exact_name for each in scorings for name in each.names}
            for label, is_replaced in zip(stored_labels, are_replaced(stored_labels), strict=True):
                seen = renamed.get(label.judge_seen or "", label.judge_seen)
                place = places.get(label.content_key)
                yield self._label_row(replace(label, judge_seen=seen), criterion, place, is_replaced)
        for by_run in self._origins.values():
            for origin in by_run.values():
                if (origin.run, origin.item) not in self._written:
                    yield filled(self._item_cells(origin))

    def _item_cells(self, origin: Origin, *, swapped: bool = False, reverse: bool = False) -> Cells:
        """The item as its rater saw it."""
        self._written.add((origin.run, origin.item))
        item, passages = self._items[origin.item]
        content, own_id = item.content, self._own_ids.get((origin.run, item.id, swapped))
        content = content.with_answers_swapped() if content and swapped else content
        return {
            **_own_cells(origin.metadata),
            **({"item": item.id, "id": own_id} if content else {"item": own_id}),
            "run": origin.run,
            "case": origin.case,
            **language_cells(item),
            "language_detected": item.detected or None,
            **text_cells(content),
            "contexts": passages.decoded()[::-1] if passages and reverse else passages,
            **in_other_order(origin.details, answers=swapped, passages=reverse),
            "data_notice": self._notice,
        }

    def _judge_cells(self, scoring: Scoring, criterion: Criterion, mapping: ScoreMapping) -> Cells:
        judge, declared = scoring.judge, self._workspace.config.judge(scoring.judge.name)
        return {
            "criterion": criterion.name,
            "judge": judge.name,
            "judge_model": judge.model,
            "judge_family": declared.family or scoring.family,
            "judge_config": judge.settings or None,
            "value_scale": str(mapping.scale) if mapping.scale != UNIT or criterion.kind == "ordinal" else None,
            "lower_is_better": mapping.lower_is_better or None,
        }

    def _verdict_rows(
        self, scoring: Scoring, criterion: Criterion, places: dict[int, PoolPlace], seen_by: dict[int, tuple[str, ...]]
    ) -> Iterator[Cells]:
        with self._workspace.store.reading() as db:
            stored = verdicts(db, scoring)
        mapping = score_mapping(scoring, criterion, self._workspace.config)
        of_judge = self._judge_cells(scoring, criterion, mapping)
        gives_numbers = any(each.score is not None for each in stored)
        languages = [self._items[each.item][0].language for each in stored]
        fitted_to = {language: _in_parts(scoring.fit, rows) for language, rows in Counter(languages).items()}

        @lru_cache(maxsize=1024)
        def shared_cells(language: str, **of_verdict: Any) -> Cells:
            """What is the same in most of the judge's rows, and slow to work out."""
            design = Design(
                first_threshold=mapping.first_threshold if gives_numbers and mapping.is_tuned(language) else None,
                untuned_at=scoring.untuned_at,
                prompt_since=scoring.prompt_since,
                fit=scoring.fit[:2] if scoring.fit and scoring.fit.share else None,
                **of_verdict,
            )
            threshold = mapping.threshold_in(language) if gives_numbers else None
            return filled({**of_judge, "threshold": threshold, "design": design.model_dump(exclude_defaults=True)})

        for verdict, language in zip(stored, languages, strict=True):
            shared = shared_cells(
                language,
                fitted_to=next(fitted_to[language], ""),
                pool=places.get(verdict.content_key),
                seen_by=seen_by.get(verdict.content_key, ()),
                stored_at=verdict.stored_at,
                after_label=verdict.after_label,
                times=self._times.get((verdict.run, verdict.item), 1),
            )
            yield self._verdict_row(verdict, shared)

    def _verdict_row(self, verdict: Verdict, shared: Cells) -> Cells:
        origin = self._origins[verdict.item][verdict.run]
        cells = self._item_cells(origin, swapped=verdict.swapped, reverse=verdict.reversed)
        cells.update(_own_cells(verdict.metadata))
        own = {name: cell for name in _OF_VERDICT if (cell := getattr(verdict, name))}
        value = _as_seen(verdict) if verdict.score is None else verdict.score
        return {**filled(cells), **own, **shared, "value": value}

    def _label_row(self, label: Label, criterion: Criterion, place: PoolPlace | None, is_replaced: bool) -> Cells:
        rubric = None if criterion.accepts_version(label.version, label.language) else label.version
        as_stored = {name: getattr(label, name) for name in _OF_LABEL}
        # Without the rest of its pool, a label from the queue cannot be weighed.
        if label.drawn == "queue" and place is None:
            as_stored["drawn"] = "picked"
        origin = next(iter(self._origins[label.item].values()), None) or self._withdrawn[label.item]
        design = Design(pool=place, skipped=label.value is None, replaced=is_replaced, rubric=rubric, **as_stored)
        cells = {
            **self._item_cells(origin, swapped=label.swapped),
            **_own_cells(label.metadata),
            "criterion": criterion.name,
            "reviewer": label.reviewer,
            "reason": label.note,
            "value_scale": str(criterion.scale) if criterion.kind == "ordinal" else None,
            "threshold": criterion.lowest_passing_grade,
            "causes": label.causes,
            "claims": label.claims,
            "blind": label.blind,
            "created_at": label.created_at,
            "design": design.model_dump(exclude_defaults=True),
        }
        return {**filled(cells), "value": _as_seen(label)}


def _in_parts(fit: Fit | None, most: int) -> Iterator[str]:
    """The questions that a judge was fitted to, for its first rows in a language. A spreadsheet's cell is small."""
    hashes = fit.questions.split() if fit else []
    parts = min(most, math.ceil(len(hashes) / _HASHES_A_ROW))
    return (" ".join(hashes[start::parts]) for start in range(parts))


def _own_cells(metadata: Cells) -> Cells:
    """An earlier release may have stored metadata under a name that is now one of miyar's columns."""
    return {metadata_name(name): cell for name, cell in metadata.items()}


def _as_seen(rating: Verdict | Label) -> str | None:
    return mirrored(rating.value) if rating.value and rating.swapped else rating.value


def _pool_places(members: dict[int, Member]) -> dict[int, PoolPlace]:
    sizes = Counter((each.pool, each.language, each.verdict) for each in members.values())
    return {
        content_key: PoolPlace(
            id=each.pool.id,
            judge=each.pool.judge,
            seed=each.pool.seed,
            sequence=each.pool.sequence,
            language=each.language,
            verdict=each.verdict,
            size=sizes[each.pool, each.language, each.verdict],
            groups=each.groups,
            number=each.number,
            position=each.position,
            reviewers=each.reviewers,
        )
        for content_key, each in members.items()
    }
