"""Reads the pools that samples are drawn from, and their members."""

import json
from collections.abc import Collection, Iterable

from calibration.core.clock import timestamp
from calibration.core.records import Member, Pool
from calibration.store.batches import has_withdrawn
from calibration.store.database import Database
from calibration.store.rows import column, one, to_json

# A pool, a language, the JSON of its groups, and a verdict.
PoolStratum = tuple[str, str, str, str]


def pools(db: Database, criterion: str) -> list[Pool]:
    sql = "SELECT id, criterion, judge, seed, sequence FROM pools WHERE criterion = ?"
    return [Pool(*row) for row in db.execute(sql, [criterion])]


def active_members(db: Database) -> str:
    """Where to read the members whose items stand. Until an import is withdrawn, no item need be looked up."""
    return "active_members" if has_withdrawn(db) else "members"


def members(db: Database, criterion: str) -> dict[int, Member]:
    """The members of the criterion's pools by content key, the oldest pool's first."""
    by_id = {pool.id: pool for pool in pools(db, criterion)}
    sql = """SELECT pool, content_key, item, language, verdict, case_id, number, quota_groups, position, reviewers
             FROM active_members AS members JOIN pools ON pools.id = pool
             WHERE members.criterion = ? ORDER BY sequence, pool"""
    return {
        content_key: Member(
            by_id[pool], content_key, item, language, verdict, case, number, tuple(json.loads(groups)), *place
        )
        for pool, content_key, item, language, verdict, case, number, groups, *place in db.execute(sql, [criterion])
    }


def doubled(db: Database, criterion: str, among: Iterable[int]) -> set[int]:
    """The content keys, among these, that were queued for two reviewers."""
    sql = """SELECT content_key FROM members
             WHERE criterion = ? AND content_key IN (SELECT value FROM json_each(?)) AND reviewers > 1"""
    return set(column(db, sql, [criterion, to_json(list(among))]))


def strata(db: Database, criterion: str, items: Collection[str] | None) -> dict[PoolStratum, list[tuple[int, bool]]]:
    """Each content key, and whether it is queued: the queue in its order, and then the rest of these items, or all."""
    sql = """SELECT pool, language, quota_groups, verdict, content_key, position NOTNULL FROM active_members
             WHERE criterion = ?1 AND (position NOTNULL OR ?2 ISNULL OR item IN (SELECT value FROM json_each(?2)))
             ORDER BY position NULLS LAST"""
    found: dict[PoolStratum, list[tuple[int, bool]]] = {}
    for row in db.execute(sql, [criterion, None if items is None else to_json(list(items))]):
        found.setdefault(row[:4], []).append(row[4:])
    return found


def sampled_judge(db: Database, criterion: str, content_key: int) -> str | None:
    """The judge whose verdict set this item's stratum."""
    sql = "SELECT judge FROM members JOIN pools ON pools.id = pool WHERE members.criterion = ? AND content_key = ?"
    name: str | None = one(db, sql, [criterion, content_key])
    return name


def held_content_keys(db: Database, criterion: str) -> set[int]:
    sql = "SELECT content_key FROM leases WHERE criterion = ? AND expires_at >= ?"
    return set(column(db, sql, [criterion, timestamp()]))
