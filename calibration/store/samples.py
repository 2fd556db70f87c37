"""Pools and their members."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING

from calibration.model.records import Member, Pool, groups_as_json, timestamp
from calibration.store.database import Database
from calibration.store.ownership import has_withdrawn
from calibration.store.rows import column, insert, one, to_json

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE, _ROWS_A_STATEMENT = 50_000, 125

# A pool, a language, the JSON of its groups, and a verdict.
Stratum = tuple[str, str, str, str]


def pools(db: Database, criterion: str) -> list[Pool]:
    sql = "SELECT id, criterion, judge, seed, sequence FROM pools WHERE criterion = ?"
    return [Pool(*row) for row in db.execute(sql, [criterion])]


def members(db: Database, criterion: str) -> dict[int, Member]:
    """The members of the criterion's pools by subject, the oldest pool's first."""
    by_id = {pool.id: pool for pool in pools(db, criterion)}
    sql = """SELECT pool, subject, item, language, verdict, case_id, number, quota_groups, position, reviewers
             FROM standing_members AS members JOIN pools ON pools.id = pool
             WHERE members.criterion = ? ORDER BY sequence, pool"""
    return {
        subject: Member(by_id[pool], subject, item, language, verdict, case, number, tuple(json.loads(groups)), *place)
        for pool, subject, item, language, verdict, case, number, groups, *place in db.execute(sql, [criterion])
    }


def save_members(db: Database, changed: Sequence[Member]) -> None:
    for pool in dict.fromkeys(member.pool for member in changed):
        _save_pool(db, pool)
    rows = [
        (
            *(each.pool.criterion, each.subject, each.item, each.pool.id, each.language, each.verdict, each.case),
            *(each.number, groups_as_json(each.groups), each.position, each.reviewers),
        )
        for each in changed
    ]
    _save_rows(db, rows)


def save_drawn(db: Database, criterion: str, fresh: Pool | None, changed: "pd.DataFrame") -> None:
    """`changed` has the columns of `Rated.drawable`. SQLite stores its NaN as null."""
    if fresh:
        _save_pool(db, fresh)
    if fresh and not has_withdrawn(db):
        is_plain = (changed["pool"] == fresh.id) & (changed["groups"] == "[]") & (changed["reviewers"] == 1)
        _add_plain(db, fresh, changed[is_plain])
        changed = changed[~is_plain]
    names = ("subject", "item", "pool", "language", "verdict", "case", "number", "groups", "position", "reviewers")
    for start in range(0, len(changed), _ROWS_AT_ONCE):
        part = changed.iloc[start : start + _ROWS_AT_ONCE]
        _save_rows(db, list(zip(repeat(criterion), *(part[name].tolist() for name in names))))


def _add_plain(db: Database, pool: Pool, members: "pd.DataFrame") -> None:
    """Those in no quota group, for one reviewer. Binding only what differs, for many rows at once, halves the time."""
    names = ("subject", "item", "language", "verdict", "case", "number", "position")
    for start in range(0, len(members), _ROWS_AT_ONCE):
        part = members.iloc[start : start + _ROWS_AT_ONCE]
        rows = zip(*(part[name].tolist() for name in names), strict=True)
        while few := list(islice(rows, _ROWS_A_STATEMENT)):
            db.execute(
                f"""INSERT INTO members (criterion, pool, quota_groups, reviewers,
                                         subject, item, language, verdict, case_id, number, position)
                    SELECT ?, ?, '[]', 1, * FROM (VALUES {", ".join(["(?, ?, ?, ?, ?, ?, ?)"] * len(few))})""",
                [pool.criterion, pool.id, *chain.from_iterable(few)],
            )
    _mark_drawn(db)


def _mark_drawn(db: Database) -> None:
    db.execute("DELETE FROM tally_rules")
    db.execute("UPDATE project SET content = random()")


def _save_pool(db: Database, pool: Pool) -> None:
    insert(db, "pools", [{**asdict(pool), "created_at": timestamp()}])


def _save_rows(db: Database, rows: Sequence[Sequence[object]]) -> None:
    """A stored member can only gain quota groups, reviewers and a place in the queue."""
    if has_withdrawn(db):
        # Another item may show the same as a withdrawn one, and takes its place.
        sql = """DELETE FROM members WHERE criterion = ? AND subject = ?
                 AND (SELECT batch FROM items WHERE id = members.item) NOT IN committed"""
        db.executemany(sql, (row[:2] for row in rows))
    sql = """INSERT INTO members (criterion, subject, item, pool, language, verdict, case_id, number, quota_groups,
                                  position, reviewers) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET position = coalesce(position, excluded.position),
                                       quota_groups = excluded.quota_groups, reviewers = excluded.reviewers"""
    db.executemany(sql, rows)
    _mark_drawn(db)


def doubled(db: Database, criterion: str, among: Iterable[int]) -> set[int]:
    """Those of these subjects that were queued for two reviewers."""
    sql = """SELECT subject FROM members
             WHERE criterion = ? AND subject IN (SELECT value FROM json_each(?)) AND reviewers > 1"""
    return set(column(db, sql, [criterion, to_json(list(among))]))


def queued_kinds(db: Database, criterion: str) -> list[tuple[str, int, int]]:
    """How many queued items there are with each JSON list of groups, and for each number of reviewers."""
    sql = """SELECT quota_groups, reviewers, count(*) FROM standing_members WHERE criterion = ? AND position IS NOT NULL
             GROUP BY quota_groups, reviewers"""
    return db.execute(sql, [criterion]).fetchall()


def strata(db: Database, criterion: str, items: Collection[str] | None) -> dict[Stratum, list[tuple[int, bool]]]:
    """Each subject, and whether it is queued: the queue in its order, and then the rest of these items, or all."""
    sql = """SELECT pool, language, quota_groups, verdict, subject, position NOTNULL FROM standing_members
             WHERE criterion = ?1 AND (position NOTNULL OR ?2 ISNULL OR item IN (SELECT value FROM json_each(?2)))
             ORDER BY position NULLS LAST"""
    found: dict[Stratum, list[tuple[int, bool]]] = {}
    for row in db.execute(sql, [criterion, None if items is None else to_json(list(items))]):
        found.setdefault(row[:4], []).append(row[4:])
    return found


def put_first(db: Database, criterion: str, subjects: Iterable[int]) -> None:
    """Have reviewers take these subjects first, with all else that is queued in their pools and languages."""
    sql = """INSERT OR IGNORE INTO urgent_draws SELECT DISTINCT criterion, pool, language FROM members
             WHERE criterion = ? AND subject IN (SELECT value FROM json_each(?))"""
    if db.execute(sql, [criterion, to_json(list(subjects))]).rowcount:
        db.execute("DELETE FROM tally_rules")


def sampled_judge(db: Database, criterion: str, subject: int) -> str | None:
    """The judge whose verdict set this item's stratum."""
    sql = "SELECT judge FROM members JOIN pools ON pools.id = pool WHERE members.criterion = ? AND subject = ?"
    name: str | None = one(db, sql, [criterion, subject])
    return name
