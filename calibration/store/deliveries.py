"""Which answers each file of an import brought to a run, and how often each was given."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from calibration.store.database import Database
from calibration.store.rows import to_json
from calibration.store.runs import in_runs

_CHARACTERS_AN_ITEM = 34


class Delivery(NamedTuple):
    batch: int
    run: str
    file: str
    times: Mapping[str, int]


def add_deliveries(db: Database, batch: int, times: Mapping[tuple[str, str], Mapping[str, int]]) -> None:
    rows = [(batch, run, file, to_json(own)) for (run, file), own in times.items()]
    db.executemany("INSERT INTO deliveries VALUES (?, ?, ?, ?)", rows)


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
    """By run and item, for those that were given more than once. A file that comes again makes none more frequent."""
    times: dict[tuple[str, str], int] = {}
    for delivery in found:
        for item, count in delivery.times.items():
            if count > times.get((delivery.run, item), 1):
                times[delivery.run, item] = count
    return times
