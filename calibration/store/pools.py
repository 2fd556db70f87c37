"""Reads the pools that samples are drawn from, and their members."""

import json
from collections.abc import Collection, Iterable

from calibration.core.clock import timestamp
from calibration.core.records import Member, Pool
from calibration.store.database import Database
from calibration.store.rows import column, one, to_json

# A pool, a language, the JSON of its groups, and a verdict.
PoolStratum = tuple[str, str, str, str]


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


def doubled(db: Database, criterion: str, among: Iterable[int]) -> set[int]:
    """Those of these subjects that were queued for two reviewers."""
    sql = """SELECT subject FROM members
             WHERE criterion = ? AND subject IN (SELECT value FROM json_each(?)) AND reviewers > 1"""
    return set(column(db, sql, [criterion, to_json(list(among))]))


def strata(db: Database, criterion: str, items: Collection[str] | None) -> dict[PoolStratum, list[tuple[int, bool]]]:
    """Each subject, and whether it is queued: the queue in its order, and then the rest of these items, or all."""
    sql = """SELECT pool, language, quota_groups, verdict, subject, position NOTNULL FROM standing_members
             WHERE criterion = ?1 AND (position NOTNULL OR ?2 ISNULL OR item IN (SELECT value FROM json_each(?2)))
             ORDER BY position NULLS LAST"""
    found: dict[PoolStratum, list[tuple[int, bool]]] = {}
    for row in db.execute(sql, [criterion, None if items is None else to_json(list(items))]):
        found.setdefault(row[:4], []).append(row[4:])
    return found


def sampled_judge(db: Database, criterion: str, subject: int) -> str | None:
    """The judge whose verdict set this item's stratum."""
    sql = "SELECT judge FROM members JOIN pools ON pools.id = pool WHERE members.criterion = ? AND subject = ?"
    name: str | None = one(db, sql, [criterion, subject])
    return name


def held_subjects(db: Database, criterion: str) -> set[int]:
    sql = "SELECT subject FROM leases WHERE criterion = ? AND expires_at >= ?"
    return set(column(db, sql, [criterion, timestamp()]))
