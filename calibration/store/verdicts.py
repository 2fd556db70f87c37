"""Reading verdicts."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping

from calibration.core.judges import Judge
from calibration.core.records import Scoring, Verdict
from calibration.store.batches import FIRST_STORED
from calibration.store.database import Database
from calibration.store.judges import judge_id
from calibration.store.rows import column, one, sharing_reader, to_json

# The columns that hold a `Verdict`'s attribute of the same name.
AS_GIVEN = (
    *("criterion", "content_key", "key", "run", "item", "value", "score", "swapped", "reversed"),
    *("repeat", "error", "reason", "created_at", "stored_at", "after_label"),
)
# A run, an item, a repeat and an order; and a value or a score.
CallKey = tuple[object, ...]
Said = tuple[str | None, float | None]
_OF_SCORING = "verdicts.judge = ? AND verdicts.criterion = ? AND verdicts.batch IN committed"


def verdict_keys(db: Database, scoring: Scoring) -> set[int]:
    sql = f"SELECT key FROM verdicts WHERE {_OF_SCORING}"
    return set(column(db, sql, [judge_id(db, scoring.judge), scoring.criterion]))


def verdicts(db: Database, scoring: Scoring, content_keys: Iterable[int] | None = None) -> list[Verdict]:
    """Those with the same metadata share one dictionary."""
    sql = f"""SELECT run, item, content_key, value, score, error, reason, claims, metadata,
                     swapped, reversed, after_label, repeat, created_at, {FIRST_STORED}
              FROM verdicts WHERE {_OF_SCORING}"""
    parameters: list[object] = [judge_id(db, scoring.judge), scoring.criterion]
    if content_keys is not None:
        sql += " AND content_key IN (SELECT value FROM json_each(?))"
        parameters.append(to_json(list(content_keys)))
    found, cells_of = [], sharing_reader()
    for row in db.execute(sql, parameters):
        *said, claims, metadata, swapped, is_reversed, after_label, repeat, created_at, stored_at = row
        verdict = Verdict(scoring.judge, scoring.criterion, *said)
        verdict.claims, verdict.metadata = tuple(json.loads(claims)) if claims else (), cells_of(metadata)
        verdict.swapped, verdict.reversed, verdict.after_label = bool(swapped), bool(is_reversed), bool(after_label)
        verdict.repeat, verdict.created_at, verdict.stored_at = repeat, created_at, stored_at
        found.append(verdict)
    return found


def mark_after_label(db: Database, batch: int, only: Verdict | None = None) -> None:
    """Mark the batch's verdicts, or `only` one's, that rate a labelled item for a second time."""
    chosen = "(labels.criterion, labels.content_key) = (:criterion, :content_key)" if only else "true"
    db.execute(
        f"""UPDATE verdicts SET after_label = 1 WHERE rowid IN (
                SELECT later.rowid FROM labels_ever_given AS labels CROSS JOIN judges
                CROSS JOIN verdicts AS later ON (later.judge, later.criterion, later.content_key)
                                                = (judges.id, labels.criterion, labels.content_key)
                WHERE {chosen} AND labels.batch IS NOT :batch AND later.batch = :batch AND EXISTS (
                    SELECT 1 FROM verdicts
                    WHERE (judge, criterion, content_key) = (judges.id, later.criterion, later.content_key)
                      AND batch != :batch AND batch IN written AND coalesce(value, score) IS NOT NULL
                )
            )""",
        {"batch": batch, "criterion": only and only.criterion, "content_key": only and only.content_key},
    )


def calls_on(
    db: Database, criterion: str, judge: Judge, content_keys: Iterable[int]
) -> set[tuple[int, str | None, float | None, bool]]:
    """What a judge has said of these content keys, even if withdrawn since: content key, value, score, and whether
    swapped.
    """
    sql = """SELECT content_key, value, score, swapped FROM verdicts
             WHERE judge = ? AND criterion = ? AND content_key IN (SELECT value FROM json_each(?))
               AND batch IN written AND coalesce(value, score) IS NOT NULL"""
    return set(db.execute(sql, [judge_id(db, judge), criterion, to_json(list(content_keys))]))


def last_back_in_part(db: Database, scoring: Scoring, content_keys: Iterable[int]) -> str | None:
    """When some of a withdrawn import's verdicts on these content keys last came back, while others stayed away."""
    among = "content_key IN (SELECT value FROM json_each(?3)) AND judge = ?1 AND criterion = ?2"
    of_its_batch = "(SELECT created_at FROM batches WHERE id = verdicts.batch)"
    sql = f"""SELECT max({of_its_batch}) FROM verdicts WHERE {among} AND batch IN committed
              AND stored_at IN (SELECT {FIRST_STORED} FROM verdicts WHERE {among} AND batch NOT IN committed)"""
    moment: str | None = one(db, sql, [judge_id(db, scoring.judge), scoring.criterion, to_json(list(content_keys))])
    return moment


def first_stored_alike(db: Database, scoring: Scoring, content_keys: Iterable[int], before: str) -> str | None:
    """When the first judge came that, until that moment, had said of these content keys just what this one says now.

    It may be this judge itself, in an import that was withdrawn. It is never one that miyar fitted to labels.
    """
    said = "content_key, value, score, swapped, reversed"
    among, chosen = "content_key IN (SELECT value FROM json_each(?))", to_json(list(content_keys))
    sql = f"SELECT {said} FROM verdicts WHERE {_OF_SCORING} AND {among}"
    own = set(db.execute(sql, [judge_id(db, scoring.judge), scoring.criterion, chosen]))
    sql = f"""SELECT judge, {FIRST_STORED} AS first_stored, {said} FROM verdicts
              WHERE judge IN (SELECT id FROM judges EXCEPT SELECT judge FROM scorings WHERE fit NOTNULL)
                AND criterion = ? AND {among} AND batch IN written
                AND first_stored < ? AND NOT after_label"""
    calls, moments = defaultdict(set), defaultdict(list)
    for judge, moment, *call in db.execute(sql, [scoring.criterion, chosen, before]) if own else ():
        calls[judge].add(tuple(call))
        moments[judge].append(moment)
    return min((min(moments[judge]) for judge in calls if calls[judge] == own), default=None)


def said_in_calls(db: Database, scoring: Scoring, content_keys: Iterable[int]) -> dict[CallKey, dict[Said, int]]:
    """What each stored call on these content keys said, with the import that brought that."""
    sql = f"""SELECT run, item, repeat, swapped, reversed, value, score, batch FROM verdicts
              WHERE {_OF_SCORING} AND content_key IN (SELECT value FROM json_each(?))"""
    found: dict[CallKey, dict[Said, int]] = defaultdict(dict)
    for *call, value, score, batch in db.execute(
        sql, [judge_id(db, scoring.judge), scoring.criterion, to_json(list(content_keys))]
    ):
        found[tuple(call)][value, score] = batch
    return found


def import_of_just(db: Database, scoring: Scoring, values: Mapping[int, Said]) -> int | None:
    """The import, if any, in which the judge gave just these values to just these content keys."""
    of_judge = [judge_id(db, scoring.judge), scoring.criterion]
    sql = f"""SELECT content_key, value, score FROM verdicts
              WHERE {_OF_SCORING} AND batch = ? AND coalesce(value, score) NOTNULL"""
    for batch in column(
        db, f"SELECT batch FROM verdicts WHERE {_OF_SCORING} AND content_key = ?", [*of_judge, min(values)]
    ):
        rows = db.execute(sql, [*of_judge, batch]).fetchall()
        if {row[0] for row in rows} == values.keys() and all(
            values[content_key][0] == value if value else values[content_key][1] == score
            for content_key, value, score in rows
        ):
            return int(batch)
    return None


def by_question(db: Database, criterion: str, judge: Judge, language: str, most: int) -> dict[int, Said]:
    """One of the judge's verdicts on each of its questions in a language, as far as the first `most` verdicts go."""
    sql = f"""SELECT iif(question_key, question_key, content_key), value, score
              FROM verdicts CROSS JOIN items ON items.id = item
              WHERE {_OF_SCORING} AND language = ? LIMIT ?"""
    rows = db.execute(sql, [judge_id(db, judge), criterion, language, most])
    return {question: (value, score) for question, value, score in rows}


def judged_content_keys(db: Database, criterion: str, among: Iterable[int]) -> set[int]:
    sql = """SELECT DISTINCT content_key FROM verdicts
             WHERE judge IN (SELECT id FROM judges) AND criterion = ? AND batch IN committed
               AND content_key IN (SELECT value FROM json_each(?))"""
    return set(column(db, sql, [criterion, to_json(list(among))]))


def has_any_in(db: Database, run: str) -> bool:
    """Whether any item of the run has a verdict, from this run or another."""
    sql = "SELECT 1 FROM verdicts WHERE batch IN committed AND item IN (SELECT item FROM origins WHERE run = ?) LIMIT 1"
    return one(db, sql, [run]) is not None
