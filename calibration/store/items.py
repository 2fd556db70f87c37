"""Items, their text, and their places in runs."""

import json
from collections.abc import Collection, Iterable, Iterator

from calibration.core.identity import Content, Turn
from calibration.core.languages import UNKNOWN
from calibration.core.records import Alias, Item, Origin
from calibration.store.database import Database
from calibration.store.rows import column, from_json_or_null, insert, one, sharing_reader, to_json

_CHOSEN = "IN (SELECT value FROM json_each(?))"


def item_languages(db: Database, ids: Iterable[str]) -> dict[str, str]:
    """The language of each of these items, withdrawn or not."""
    sql = f"SELECT id, language FROM items WHERE id {_CHOSEN} AND batch IN written"
    return dict(db.execute(sql, [to_json(list(ids))]).fetchall())


def active_languages(db: Database, ids: Iterable[str]) -> dict[str, tuple[str, bool]]:
    """The language of each of these items that the project has, and whether it was detected."""
    # `IN` would first build an index of all the ids.
    sql = """SELECT items.id, language, detected FROM json_each(?) CROSS JOIN items ON items.id = value
             WHERE batch IN committed ORDER BY items.id"""
    return {item: (language, bool(detected)) for item, language, detected in db.execute(sql, [to_json(list(ids))])}


def stated_languages(db: Database) -> list[str]:
    return column(db, "SELECT DISTINCT language FROM items WHERE NOT detected AND batch IN committed")


def stated_for_questions(db: Database, asked: Iterable[str]) -> list[tuple[str, str]]:
    """Each of these questions with each language that someone has stated for it."""
    sql = f"""SELECT DISTINCT question, language FROM items JOIN texts ON texts.item = items.id
              WHERE NOT detected AND items.batch IN committed AND history IS NULL AND question {_CHOSEN}"""
    return db.execute(sql, [to_json(list(asked))]).fetchall()


def set_languages(db: Database, languages: Iterable[tuple[str, str, bool]]) -> None:
    """Store languages. Each entry is an item's id, its language, and whether that was detected."""
    db.executemany("UPDATE items SET language = ?2, detected = ?3 WHERE id = ?1", languages)


def correct_language(db: Database, event: str, item: Item, language: str) -> None:
    """Set the language that a reviewer chose with the label of this `event`."""
    earlier = {"earlier": item.language, "was_detected": item.detected}
    insert(db, "language_corrections", [{"event": event, "item": item.id, "language": language, **earlier}])
    set_languages(db, [(item.id, language, False)])


def corrected_languages(db: Database) -> dict[str, str]:
    return dict(db.execute("SELECT item, language FROM language_corrections ORDER BY id").fetchall())


def languages_when_labelled(db: Database, criterion: str) -> dict[str, str]:
    """The items that a reviewer moved when they had a label already, each with the language that it had then."""
    sql = f"""SELECT moved.item, earlier FROM language_corrections AS moved JOIN labels AS own USING (event)
              WHERE earlier != '{UNKNOWN}' AND EXISTS (
                  SELECT 1 FROM labels_ever_given WHERE item = moved.item AND +criterion = ? AND id < own.id
              ) ORDER BY moved.id DESC"""
    return dict(db.execute(sql, [criterion]).fetchall())


def has_corrected_language(db: Database, item: Item) -> bool:
    """Whether its language is a reviewer's choice, which no file has overruled since."""
    sql = "SELECT language FROM language_corrections WHERE item = ? ORDER BY id DESC LIMIT 1"
    return bool(one(db, sql, [item.id]) == item.language)


def take_back_language(db: Database, event: str, item: str) -> None:
    """Put back the language that this event replaced, unless a reviewer or a file has given another since."""
    sql = """SELECT own.id, earlier, was_detected FROM language_corrections AS own JOIN items ON items.id = own.item
             WHERE event = ? AND item = ? AND items.language = own.language
             AND own.id = (SELECT max(id) FROM language_corrections WHERE item = own.item)"""
    for correction, earlier, was_detected in db.execute(sql, [event, item]).fetchall():
        db.execute("DELETE FROM language_corrections WHERE id = ?", [correction])
        set_languages(db, [(item, earlier, was_detected)])


def corrected_with(db: Database, event: str) -> list[str]:
    return column(db, "SELECT item FROM language_corrections WHERE event = ?", [event])


def showing_content_key(db: Database, criterion: str, content_key: int) -> list[str]:
    """The judged items that look the same to a reviewer of this criterion."""
    sql = """SELECT DISTINCT item FROM verdicts
             WHERE judge IN (SELECT id FROM judges) AND criterion = ? AND content_key = ? AND batch IN committed"""
    return column(db, sql, [criterion, content_key])


def items(db: Database, ids: Iterable[str] | None = None) -> dict[str, Item]:
    """These items with their text, or all of them. Withdrawn ones are among them, since their labels stand."""
    sql = """SELECT id, language, detected, question, contexts, history, answer, answer_b, reference
             FROM items LEFT JOIN texts ON texts.item = items.id WHERE items.batch IN written"""
    rows = db.execute(sql) if ids is None else db.execute(f"{sql} AND id {_CHOSEN}", [to_json(list(ids))])
    return {
        item_id: Item(
            item_id,
            None
            if question is None
            else Content(question, tuple(json.loads(contexts)), answer, answer_b, reference, _turns(history)),
            language,
            bool(detected),
        )
        for item_id, language, detected, question, contexts, history, answer, answer_b, reference in rows
    }


def apart_from_passages(db: Database) -> Iterator[tuple[Item, bytes | None]]:
    """Every item without its passages, and beside it any passages as they are stored: as JSON, in UTF-8."""
    sql = """SELECT id, language, detected, question, history, answer, answer_b, reference,
                    CAST(nullif(contexts, '[]') AS BLOB)
             FROM items LEFT JOIN texts ON texts.item = items.id WHERE items.batch IN written"""
    for item_id, language, detected, question, history, answer, answer_b, reference, passages in db.execute(sql):
        content = None if question is None else Content(question, (), answer, answer_b, reference, _turns(history))
        yield Item(item_id, content, language, bool(detected)), passages


def _turns(stored: str | None) -> tuple[Turn, ...]:
    return tuple(Turn(*each) for each in json.loads(stored)) if stored else ()


def runs(db: Database) -> list[str]:
    return column(db, "SELECT name FROM runs WHERE batch IN committed ORDER BY batch, name")


def origins(db: Database, *, withdrawn: bool = False) -> list[Origin]:
    """Those with the same details or metadata share one dictionary."""
    sql = """SELECT run, item, case_id, details, metadata FROM origins
             WHERE batch IN written AND (batch IN committed) != ? ORDER BY batch, run, item"""
    cells_of = sharing_reader()
    return [
        Origin(run, item, case, cells_of(details), cells_of(metadata))
        for run, item, case, details, metadata in db.execute(sql, [withdrawn])
    ]


def passage_ids(db: Database, item: str) -> tuple[list[str], list[str]]:
    """The ids of an item's passages and those of its gold ones, from the newest run that names gold ones."""
    sql = """SELECT details FROM origins WHERE item = ? AND batch IN committed
             AND json_extract(details, '$.gold_ids') IS NOT NULL ORDER BY batch DESC, run"""
    details = json.loads(one(db, sql, [item]) or "{}")
    return details.get("context_ids", []), details.get("gold_ids", [])


def aliases(db: Database, in_runs: Collection[str], *, withdrawn_too: bool = False) -> list[Alias]:
    batches = "written" if withdrawn_too else "committed"
    sql = f"SELECT run, own_id, item, swapped FROM aliases WHERE run {_CHOSEN} AND batch IN {batches}"
    rows = db.execute(sql, [to_json(list(in_runs))])
    return [Alias(run, own_id, item, bool(swapped)) for run, own_id, item, swapped in rows]


def questions(db: Database, ids: Iterable[str]) -> dict[str, str]:
    """What names each item in a list: its question, or the opening of a whole conversation."""
    return {item: asked.question or asked.opening for item, asked in questions_with_history(db, ids).items()}


def questions_with_history(db: Database, ids: Iterable[str]) -> dict[str, Content]:
    rows = db.execute(f"SELECT item, question, history FROM texts WHERE item {_CHOSEN}", [to_json(list(ids))])
    return {item: Content(question, history=_turns(history)) for item, question, history in rows}


def answer_lengths(db: Database, ids: Iterable[str]) -> dict[str, tuple[int, int]]:
    """A whole conversation has no one answer, and is left out."""
    sql = f"""SELECT item, length(answer), coalesce(length(answer_b), 0) FROM texts
              WHERE item {_CHOSEN} AND (history IS NULL OR answer != '')"""
    return {item: (first, second) for item, first, second in db.execute(sql, [to_json(list(ids))])}


def questions_by_language(db: Database, item_ids: Iterable[str]) -> dict[str, set[int]]:
    sql = "SELECT language, question_key FROM items WHERE id IN (SELECT value FROM json_each(?)) AND question_key"
    found: dict[str, set[int]] = {}
    for language, question in db.execute(sql, [to_json(list(item_ids))]):
        found.setdefault(language, set()).add(question)
    return found


def with_no_passages(db: Database) -> set[str]:
    """The items that were answered with nothing retrieved."""
    return set(column(db, "SELECT item FROM texts WHERE contexts = '[]' AND answer != ''"))


def origins_of(db: Database, item: str) -> list[Origin]:
    """The newest first."""
    sql = """SELECT run, case_id, details, metadata FROM origins WHERE item = ? AND batch IN committed
             ORDER BY batch DESC, run"""
    return [
        Origin(run, item, case, from_json_or_null(details), from_json_or_null(metadata))
        for run, case, details, metadata in db.execute(sql, [item])
    ]
