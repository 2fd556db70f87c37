"""Writing an import: in short transactions, so reviewers can save meanwhile, and visible all at once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from operator import attrgetter

from calibration.core.errors import MiyarError
from calibration.core.judges import Judge
from calibration.core.progress import OnProgress
from calibration.core.records import Batch, Item
from calibration.core.refusals import refusal_of
from calibration.importing.undoing import replaced_by
from calibration.labelling import reveals
from calibration.store import items, judges
from calibration.store.batches import ImportContents, hand_over, on_conflict
from calibration.store.database import Database, Store
from calibration.store.labels import label_row, retract_rows
from calibration.store.project import remember_criteria
from calibration.store.rows import Row, bulk_insert, column, insert_one, json_or_null, one, texts_as_json, to_json
from calibration.store.verdicts import AS_GIVEN, mark_after_label

_ROWS_A_TRANSACTION, _TEXTS_A_TRANSACTION = 10_000, 1500
# Each table comes after those that it refers to.
_TABLES = (
    "deliveries",
    "items",
    "texts",
    "runs",
    "origins",
    "aliases",
    "verdicts",
    "labels",
    "brought_labels",
    "notices",
)


def write_batch(
    store: Store,
    batch: Batch,
    holdings: ImportContents,
    at_commit: Callable[[Database, int], None],
    on_progress: OnProgress,
) -> int:
    """Store the batch whole or not at all, and give the import's number. Its items lose their text.

    The caller holds `store.job_lock()`, so any other pending batch belongs to an import that died.
    """
    _discard_pending(store)
    digest = batch.digest
    try:
        with store.writing() as db:
            repeats = one(db, "SELECT min(id) FROM batches WHERE digest = ? AND id IN committed", [digest])
            row = {"holdings": holdings.model_dump_json(), "digest": digest, "repeats": repeats}
            batch_id = insert_one(db, "batches", {"state": "pending", "created_at": batch.created_at, **row})
            judge_ids = {each.judge: judges.add_judge(db, each.judge) for each in batch.scorings}
        done, total = 0, 4 * len(batch.items) + len(batch.verdicts) + 2 * len(batch.labels)
        for table, (columns, rows) in zip(_TABLES, _rows(batch, judge_ids), strict=True):
            while chunk := list(islice(rows, _TEXTS_A_TRANSACTION if table == "texts" else _ROWS_A_TRANSACTION)):
                on_progress("Storing", min(done / total, 1))
                sql, parameters = bulk_insert(table, batch_id, columns.split(", "), chunk, on_conflict(table))
                with store.writing() as db:
                    db.executemany(sql, parameters)
                done += len(chunk)
        with store.writing() as db:
            replaced = replaced_by(db, batch)
            db.execute("UPDATE batches SET state = 'committed', replaced = ? WHERE id = ?", [replaced, batch_id])
            # The rows that are handed over next are old ones.
            mark_after_label(db, batch_id)
            hand_over(db)
            at_commit(db, batch_id)
            _commit_settings(db, batch)
    except BaseException:
        # On a full disk this can fail too. The rows stay unseen, and the next import clears them.
        with suppress(MiyarError):
            _discard_pending(store)
        raise
    return int(repeats or batch_id)


def _commit_settings(db: Database, batch: Batch) -> None:
    changed = (batch.items[item_id] for item_id in batch.changed_languages)
    items.set_languages(db, ((item.id, item.language, item.detected) for item in changed))
    db.executemany(
        """UPDATE origins SET case_id = coalesce(nullif(?, ''), case_id),
                              details = nullif(json_patch(coalesce(details, '{}'), ?), '{}'),
                              metadata = nullif(json_patch(coalesce(metadata, '{}'), ?), '{}')
           WHERE item = ? AND run = ?""",
        [
            (each.case, to_json(each.details), to_json(each.metadata), each.item, each.run)
            for each in batch.amended_origins
        ],
    )
    retract_rows(db, batch.moved_labels)
    db.executemany(
        "INSERT OR IGNORE INTO brought_labels SELECT batch, ? FROM brought_labels WHERE key = ?",
        [(after.key, before.key) for before, after in batch.moved_labels.values()],
    )
    for criterion, content_key, reviewer in batch.reveals:
        reveals.record(db, criterion, [content_key], reviewer)
    remember_criteria(db, batch.criteria.values())
    for scoring in batch.scorings:
        judges.save_scoring(db, scoring)
    if batch.members:
        from calibration.labelling.sampling.storing import save_members

        save_members(db, batch.members)


def _discard_pending(store: Store) -> None:
    with store.writing() as db:
        for batch_id in column(db, "SELECT id FROM batches WHERE state = 'pending'"):
            for table in reversed(_TABLES):
                db.execute(f"DELETE FROM {table} WHERE batch = ?", [batch_id])
            db.execute("DELETE FROM batches WHERE id = ?", [batch_id])


def _rows(batch: Batch, judge_ids: Mapping[Judge, int | None]) -> Iterator[tuple[str, Iterator[tuple[object, ...]]]]:
    """The columns and rows of each of `_TABLES`. Rows in the order of their index are written faster."""
    written: dict[int, str | None] = {}

    def shared_json(cells: Row) -> str | None:
        """Rows with the same metadata share one dictionary."""
        if id(cells) not in written:
            if len(written) > _ROWS_A_TRANSACTION:
                written.clear()
            written[id(cells)] = json_or_null(cells)
        return written[id(cells)]

    yield "run, file, times", ((run, file, to_json(times)) for (run, file), times in batch.deliveries.items())
    # A row that only points to a stored item does not keep it from being withdrawn.
    placed = [batch.items[item_id] for item_id in dict.fromkeys(item_id for _, item_id in batch.origins)]
    yield (
        "id, language, detected, has_text, refusal, question_key",
        (
            (each.id, each.language, each.detected, bool(each.content), refusal_of(each.content), each.question_key)
            for each in placed
        ),
    )
    yield "item, question, contexts, answer, answer_b, reference, history", _texts(placed)
    yield "name", ((run,) for run in dict.fromkeys(run for run, _ in batch.origins))
    yield (
        "item, run, case_id, details, metadata",
        (
            (each.item, each.run, each.case, json_or_null(each.details), shared_json(each.metadata))
            for each in batch.origins.values()
        ),
    )
    yield "run, own_id, item, swapped", ((each.run, each.own_id, each.item, each.swapped) for each in batch.aliases)
    as_given, verdicts = attrgetter(*AS_GIVEN), batch.verdicts.copy()
    # One sort by all three would make a tuple for each verdict, and tuples are slow to compare.
    for name in ("content_key", "judge.name", "criterion"):
        verdicts.sort(key=attrgetter(name))
    yield (
        f"{', '.join(AS_GIVEN)}, judge, claims, metadata",
        (
            (*as_given(each), judge_ids[each.judge], json_or_null(each.claims), shared_json(each.metadata))
            for each in verdicts
        ),
    )
    labels = [label_row(label) for label in batch.labels]
    yield ", ".join(labels[0] if labels else ()), (tuple(row.values()) for row in labels)
    yield "key", ((key,) for key in batch.label_keys)
    yield "text", ((notice,) for notice in batch.notices)


def _texts(placed: Iterable[Item]) -> Iterator[tuple[object, ...]]:
    """Each item gives up its text. sqlite3 leaves a copy in UTF-8 on every string that it is given."""
    for item in placed:
        if (text := item.content) is not None:
            item.content, contexts, history = None, texts_as_json(text.contexts), json_or_null(text.history)
            yield item.id, text.question, contexts, text.answer, text.answer_b, text.reference, history
