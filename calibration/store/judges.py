"""Judges, and how their numbers are read."""

from collections.abc import Collection
from dataclasses import replace

from sqlite_utils import Database

from calibration.model.judges import Judge
from calibration.model.records import Scoring
from calibration.model.scale import Scale
from calibration.store.rows import insert, one, to_json


def judge_id(db: Database, judge: Judge) -> int | None:
    sql = "SELECT id FROM judges WHERE name = ? AND fingerprint = ?"
    found: int | None = one(db, sql, [judge.name, judge.fingerprint])
    return found


def add_judge(db: Database, judge: Judge) -> int | None:
    row = {"name": judge.name, "fingerprint": judge.fingerprint, "model": judge.model, "config": judge.config}
    insert(db, "judges", [row])
    return judge_id(db, judge)


def scorings(db: Database) -> list[Scoring]:
    """Every judge with each criterion that it has rated."""
    sql = """SELECT name, model, config, criterion, scale, file_threshold, flag_threshold,
                    overruled_threshold, family
             FROM scorings JOIN judges ON judges.id = scorings.judge ORDER BY criterion, name, fingerprint"""
    return [
        Scoring(Judge(name, model, config), criterion, Scale.parse(scale) if scale else None, *rest)
        for name, model, config, criterion, scale, *rest in db.execute(sql)
    ]


def save_scoring(db: Database, scoring: Scoring) -> None:
    row = {
        "judge": add_judge(db, scoring.judge),
        "criterion": scoring.criterion,
        "scale": scoring.scale and str(scoring.scale),
        "file_threshold": scoring.file_threshold,
        "flag_threshold": scoring.flag_threshold,
        "overruled_threshold": scoring.overruled_threshold,
        "family": scoring.family,
    }
    db.table("scorings").insert(row, replace=True)


def declare_model(db: Database, judge: Judge, model: str, keys: Collection[int] | None = None) -> None:
    """Give a model to the verdicts of a judge that had none: to all, or to those with these keys."""
    ids = {"old": judge_id(db, judge), "new": add_judge(db, replace(judge, model=model))}
    db.execute(
        """UPDATE OR REPLACE verdicts SET judge = :new
           WHERE judge = :old AND (:keys IS NULL OR key IN (SELECT value FROM json_each(:keys)))""",
        {**ids, "keys": None if keys is None else to_json(list(keys))},
    )
    has_verdicts = "EXISTS (SELECT 1 FROM verdicts WHERE judge = {} AND criterion = scorings.criterion)"
    db.execute(
        f"""INSERT OR IGNORE INTO scorings
            SELECT :new, criterion, scale, file_threshold, flag_threshold, overruled_threshold, family
            FROM scorings WHERE judge = :old AND {has_verdicts.format(":new")}""",
        ids,
    )
    db.execute(f"DELETE FROM scorings WHERE judge = :old AND NOT {has_verdicts.format(':old')}", ids)
