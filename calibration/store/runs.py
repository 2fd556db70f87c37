"""What each run holds, and how often each of its answers was given."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from calibration.core.judges import Judge
from calibration.core.records import Scoring
from calibration.store import items
from calibration.store.batches import FIRST_STORED
from calibration.store.database import Database
from calibration.store.judges import judge_id
from calibration.store.rows import column, one, to_json

_CHARACTERS_AN_ITEM = 34


def in_runs(runs: Collection[str] | None) -> tuple[str, str | None]:
    """The condition that a row is in these runs, or in any, and the first parameter, which it takes."""
    return ("?1 IS NULL", None) if runs is None else ("run IN (SELECT value FROM json_each(?1))", to_json(list(runs)))


def details(db: Database, runs: Collection[str]) -> dict[tuple[str, str], str]:
    """The JSON that names each item's passage ids, by run and item."""
    chosen, named = in_runs(runs)
    sql = f"""SELECT run, item, details FROM origins
              WHERE instr(details, '_ids"') AND batch IN committed AND {chosen}"""
    return {(run, item): found for run, item, found in db.execute(sql, [named])}


def answers(db: Database, runs: Collection[str] | None) -> Iterator[tuple[str, str]]:
    """The items of these runs, or of all, that have a single answer, each with it."""
    chosen, named = in_runs(runs)
    sql = f"""SELECT item, answer FROM texts
              WHERE (?1 IS NULL OR item IN (SELECT item FROM origins WHERE {chosen})) AND answer_b IS NULL"""
    return db.execute(sql, [named])


def newest(db: Database) -> str | None:
    """The run that last gained items. A team may give each night's run the same name."""
    sql = "SELECT run FROM origins WHERE batch IN committed ORDER BY batch DESC, run DESC LIMIT 1"
    return next(iter(column(db, sql) or items.runs(db)[-1:]), None)


def was_run_here(db: Database, scoring: Scoring) -> bool:
    """Whether `miyar judge` made any of this judge's verdicts."""
    sql = "SELECT 1 FROM calls WHERE judge = ? AND criterion = ? LIMIT 1"
    return bool(one(db, sql, [judge_id(db, scoring.judge), scoring.criterion]))


def first_arrivals(
    db: Database, criterion: str, judges: Iterable[Judge], content_keys: Iterable[int] | None = None
) -> dict[int, str]:
    """When any of these judges first rated each content key, even if that verdict has been withdrawn since."""
    among = "?3 IS NULL" if content_keys is None else "content_key IN (SELECT value FROM json_each(?3))"
    sql = f"""SELECT content_key, min(min({FIRST_STORED}, coalesce(created_at, '9'))) FROM verdicts
              WHERE judge IN (SELECT value FROM json_each(?1)) AND criterion = ?2 AND {among} AND batch IN written
              GROUP BY content_key"""
    ids = [judge_id(db, name) for each in judges for name in (each, replace(each, model=None))]
    chosen = None if content_keys is None else to_json(list(content_keys))
    return dict(db.execute(sql, [to_json(ids), criterion, chosen]).fetchall())


class Delivery(NamedTuple):
    """What one file of an import brought to one run. `times` says how often each item was given."""

    batch: int
    run: str
    file: str
    times: Mapping[str, int]


def deliveries(
    db: Database, runs: Collection[str] | None = None, most: int = -1, largest: int | None = None
) -> Iterator[Delivery]:
    """The newest first, and at `most` so many. Those of more items than about the `largest` are left out."""
    chosen, named = in_runs(runs)
    sql = f"""SELECT * FROM deliveries WHERE {chosen} AND batch IN committed AND (?3 ISNULL OR length(times) <= ?3)
              ORDER BY batch DESC, run, file LIMIT ?2"""
    rows = db.execute(sql, [named, most, largest and largest * _CHARACTERS_AN_ITEM])
    return (Delivery(batch, run, file, json.loads(times)) for batch, run, file, times in rows)


def most_times(found: Collection[Delivery]) -> dict[tuple[str, str], int]:
    """How often each repeated answer was given, by run and item. Importing a file again adds nothing."""
    times: dict[tuple[str, str], int] = {}
    for delivery in found:
        for item, count in delivery.times.items():
            if count > times.get((delivery.run, item), 1):
                times[delivery.run, item] = count
    return times
