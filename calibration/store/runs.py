"""What each run holds, whether or not a judge has rated it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from calibration.model.judges import Judge
from calibration.model.records import Scoring
from calibration.store.database import Database
from calibration.store.judges import judge_id
from calibration.store.ownership import FIRST_STORED
from calibration.store.rows import column, one, to_json


def in_runs(runs: Collection[str] | None) -> tuple[str, str | None]:
    """The condition that a row is in these runs, or in any, and the first parameter, which it takes."""
    return ("?1 IS NULL", None) if runs is None else ("run IN (SELECT value FROM json_each(?1))", to_json(list(runs)))


def details(db: Database, runs: Collection[str]) -> dict[tuple[str, str], str]:
    """By run and item, the JSON that names its passages' ids."""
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


def last_filled(db: Database) -> str | None:
    sql = "SELECT run FROM origins WHERE batch IN committed ORDER BY batch DESC, run DESC LIMIT 1"
    return next(iter(column(db, sql)), None)


def was_run_here(db: Database, scoring: Scoring) -> bool:
    """Whether `miyar judge` made any of this judge's verdicts."""
    sql = "SELECT 1 FROM calls WHERE judge = ? AND criterion = ? LIMIT 1"
    return bool(one(db, sql, [judge_id(db, scoring.judge), scoring.criterion]))


def first_arrivals(
    db: Database, criterion: str, judges: Iterable[Judge], subjects: Iterable[int] | None = None
) -> dict[int, str]:
    """When any of these judges first rated each subject, even if that verdict has been withdrawn since."""
    among = "?3 IS NULL" if subjects is None else "subject IN (SELECT value FROM json_each(?3))"
    sql = f"""SELECT subject, min(min({FIRST_STORED}, coalesce(created_at, '9'))) FROM verdicts
              WHERE judge IN (SELECT value FROM json_each(?1)) AND criterion = ?2 AND {among} AND batch IN written
              GROUP BY subject"""
    ids = [judge_id(db, name) for each in judges for name in (each, replace(each, model=None))]
    chosen = None if subjects is None else to_json(list(subjects))
    return dict(db.execute(sql, [to_json(ids), criterion, chosen]).fetchall())
