"""Starts a draw from the stored pools, and stores the items that it queues."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain, islice, repeat

import pandas as pd

from calibration.core.clock import timestamp
from calibration.core.criteria import Criterion
from calibration.core.judges import Judge
from calibration.core.records import Member, Pool, groups_as_json
from calibration.labelling import queue
from calibration.labelling.queue import queue_of
from calibration.labelling.results import SampleResult
from calibration.labelling.sampling.allocation import verdict_shares
from calibration.labelling.sampling.draw import GATE_GROUP, Draw
from calibration.labelling.sampling.pools import new_pool
from calibration.store.batches import has_withdrawn
from calibration.store.database import Database
from calibration.store.pools import active_members
from calibration.store.project import remember_criteria
from calibration.store.rows import insert, one, to_json
from calibration.store.workspace import Workspace

_ROWS_AT_ONCE, _ROWS_A_STATEMENT = 50_000, 125


class QueueDraw(Draw):
    """A draw on a project's stored pools. The `candidates` that are in none become a new `pool`, drawn for `judge`."""

    def __init__(
        self,
        workspace: Workspace,
        criterion: Criterion,
        judge: Judge,
        candidates: pd.DataFrame,
        seed: int | None = None,
    ) -> None:
        self._workspace, self._criterion, config = workspace, criterion, workspace.config
        with workspace.store.reading() as db:
            self.earlier = workspace.rated(db).drawable(db, criterion.name)
        candidates = candidates[~candidates["content_key"].isin(self.earlier["content_key"])]
        self.pool, fresh = None, None
        if len(candidates):
            seed = config.seed if seed is None else seed
            self.pool, fresh = new_pool(criterion.name, judge.exact_name, seed, candidates, self.earlier)
        super().__init__(self.earlier, fresh, partial(verdict_shares, failure_share=config.sampling.failure_share))

    def store(self, overlap: float | None = None, first: Collection[int] = ()) -> pd.DataFrame:
        """Store the draw, and return the members that are new or changed.

        Reviewers get the content keys `first` first.
        """
        config, criterion = self._workspace.config, self._criterion
        changed = self.finish(config.sampling.overlap if overlap is None else overlap)
        with self._workspace.store.writing() as db:
            save_drawn(db, criterion.name, self.pool, changed)
            put_first(db, criterion.name, first)
            remember_criteria(db, [criterion])
            queue.keep_tallies(db, queue_of(criterion, config))
        return changed


def queue_summary(
    workspace: Workspace, criterion: Criterion, judge: str, added: int, warnings: list[str]
) -> SampleResult:
    with workspace.store.reading() as db:
        progress, kinds = queue.progress(db, queue_of(criterion, workspace.config)), queued_kinds(db, criterion.name)
        sql = f"SELECT EXISTS (SELECT 1 FROM {active_members(db)} WHERE criterion = ? AND position ISNULL)"
        has_left_any = bool(one(db, sql, [criterion.name]))
    by_quota: Counter[str] = Counter()
    for groups, _, count in kinds:
        by_quota.update({name: count for name in json.loads(groups) if not name.startswith(f"{GATE_GROUP}=")})
    return SampleResult(
        criterion=criterion.name,
        judge=judge,
        size=sum(each.size for each in progress),
        added=added,
        open=sum(each.open for each in progress),
        is_everything=not has_left_any,
        by_language={each.language: each.size for each in progress},
        by_quota=dict(sorted(by_quota.items())),
        for_two_reviewers=sum(count for _, reviewers, count in kinds if reviewers > 1),
        warnings=warnings,
    )


def save_members(db: Database, changed: Sequence[Member]) -> None:
    for pool in dict.fromkeys(member.pool for member in changed):
        _save_pool(db, pool)
    rows = [
        (
            *(each.pool.criterion, each.content_key, each.item, each.pool.id, each.language, each.verdict, each.case),
            *(each.number, groups_as_json(each.groups), each.position, each.reviewers),
        )
        for each in changed
    ]
    _save_rows(db, rows)


def save_drawn(db: Database, criterion: str, fresh: Pool | None, changed: pd.DataFrame) -> None:
    """Store a draw's `fresh` pool and `changed` members, which have the columns of `RatingFrames.drawable`."""
    if fresh:
        _save_pool(db, fresh)
    if fresh and not has_withdrawn(db):
        is_plain = (changed["pool"] == fresh.id) & (changed["groups"] == "[]") & (changed["reviewers"] == 1)
        _add_plain(db, fresh, changed[is_plain])
        changed = changed[~is_plain]
    names = ("content_key", "item", "pool", "language", "verdict", "case", "number", "groups", "position", "reviewers")
    for start in range(0, len(changed), _ROWS_AT_ONCE):
        part = changed.iloc[start : start + _ROWS_AT_ONCE]
        _save_rows(db, list(zip(repeat(criterion), *(part[name].tolist() for name in names))))


def _add_plain(db: Database, pool: Pool, members: pd.DataFrame) -> None:
    """Those in no quota group, for one reviewer. Binding only what differs, for many rows at once, halves the time."""
    names = ("content_key", "item", "language", "verdict", "case", "number", "position")
    for start in range(0, len(members), _ROWS_AT_ONCE):
        part = members.iloc[start : start + _ROWS_AT_ONCE]
        rows = zip(*(part[name].tolist() for name in names), strict=True)
        while few := list(islice(rows, _ROWS_A_STATEMENT)):
            db.execute(
                f"""INSERT INTO members (criterion, pool, quota_groups, reviewers,
                                         content_key, item, language, verdict, case_id, number, position)
                    SELECT ?, ?, '[]', 1, * FROM (VALUES {", ".join(["(?, ?, ?, ?, ?, ?, ?)"] * len(few))})""",
                [pool.criterion, pool.id, *chain.from_iterable(few)],
            )
    _mark_drawn(db)


def _mark_drawn(db: Database) -> None:
    db.execute("DELETE FROM tally_rules")
    db.execute("UPDATE project SET draws = random()")


def _save_pool(db: Database, pool: Pool) -> None:
    insert(db, "pools", [{**asdict(pool), "created_at": timestamp()}])


def _save_rows(db: Database, rows: Sequence[Sequence[object]]) -> None:
    """A stored member can only gain quota groups, reviewers and a place in the queue."""
    if has_withdrawn(db):
        # Another item may show the same as a withdrawn one, and takes its place.
        sql = """DELETE FROM members WHERE criterion = ? AND content_key = ?
                 AND (SELECT batch FROM items WHERE id = members.item) NOT IN committed"""
        db.executemany(sql, (row[:2] for row in rows))
    sql = """INSERT INTO members (criterion, content_key, item, pool, language, verdict, case_id, number, quota_groups,
                                  position, reviewers) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT (criterion, content_key) DO UPDATE
             SET position = coalesce(position, excluded.position),
                 quota_groups = excluded.quota_groups, reviewers = excluded.reviewers"""
    db.executemany(sql, rows)
    _mark_drawn(db)


def queued_kinds(db: Database, criterion: str) -> list[tuple[str, int, int]]:
    """How many queued items there are with each JSON list of groups, and for each number of reviewers."""
    sql = f"""SELECT quota_groups, reviewers, count(*) FROM {active_members(db)}
              WHERE criterion = ? AND position NOTNULL GROUP BY quota_groups, reviewers"""
    return db.execute(sql, [criterion]).fetchall()


def put_first(db: Database, criterion: str, content_keys: Iterable[int]) -> None:
    """Have reviewers take these content keys first, with all else that is queued in their pools and languages."""
    sql = """INSERT OR IGNORE INTO urgent_draws SELECT DISTINCT criterion, pool, language FROM members
             WHERE criterion = ? AND content_key IN (SELECT value FROM json_each(?))"""
    if db.execute(sql, [criterion, to_json(list(content_keys))]).rowcount:
        db.execute("DELETE FROM tally_rules")
