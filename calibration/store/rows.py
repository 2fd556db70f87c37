"""Moving rows between SQLite and records."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from calibration.store.database import Database

Row = Mapping[str, object]
NamedRow = dict[str, Any]
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)


def to_json(value: object) -> str:
    return _ENCODER.encode(value)


def texts_as_json(texts: Iterable[str]) -> str:
    """A list of texts as JSON, faster than `to_json`."""
    return f"[{', '.join(map(encode_basestring, texts))}]"


def json_or_null(value: Row | Sequence[object]) -> str | None:
    return to_json(value) if value else None


def from_json_or_null(text: str | None) -> dict[str, object]:
    return dict(json.loads(text)) if text else {}


def sharing_reader() -> Callable[[str | None], dict[str, object]]:
    """`from_json_or_null` for the rows of one query, most of which have the same few texts."""
    return lru_cache(maxsize=1024)(from_json_or_null)


def insert(db: Database, table: str, rows: Sequence[Row], *, on_conflict: str = "DO NOTHING") -> int:
    """Add rows that share their keys, and say how many were written.

    `DO UPDATE` must follow the key's columns, as in `(name) DO UPDATE`: SQLite 3.34 does not find them itself.
    """
    if not rows:
        return 0
    columns, values = ", ".join(rows[0]), ", ".join(f":{name}" for name in rows[0])
    sql = f"INSERT INTO {table} ({columns}) VALUES ({values}) ON CONFLICT {on_conflict}"
    return db.executemany(sql, rows).rowcount


def bulk_insert(
    table: str, batch: int, names: Sequence[str], rows: Sequence[Sequence[object]], on_conflict: str
) -> tuple[str, Iterable[Sequence[object]]]:
    """The arguments of `executemany` that add these rows of a batch.

    sqlite3 is slow to bind None, True and False, so a column that has one of them throughout is written into the SQL.
    """
    values, bound = [], []
    for cells in zip(*rows, strict=True):
        if isinstance(cells[0], bool | None) and cells.count(cells[0]) == len(cells):
            values.append("NULL" if cells[0] is None else str(int(cells[0])))
        else:
            values.append("?")
            bound.append(cells)
    sql = f"""INSERT INTO {table} (batch, {", ".join(names)}) VALUES ({batch}, {", ".join(values)})
              ON CONFLICT {on_conflict}"""
    return sql, zip(*bound, strict=True)


def insert_one(db: Database, table: str, row: Row) -> int:
    """Add a row, in place of any with its key, and give its id."""
    sql = f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return db.execute(sql, tuple(row.values())).lastrowid or 0


def named_rows(db: Database, sql: str, parameters: Sequence[object] | Row = ()) -> list[NamedRow]:
    cursor = db.execute(sql, parameters)
    names = [name for name, *_ in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def one(db: Database, sql: str, parameters: Sequence[object] | dict[str, Any] = ()) -> Any:
    """The first value of a query's first row, or None."""
    row = db.execute(sql, parameters).fetchone()
    return row[0] if row else None


def column(db: Database, sql: str, parameters: Iterable[object] = ()) -> list[Any]:
    return [row[0] for row in db.execute(sql, tuple(parameters))]
