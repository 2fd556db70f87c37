"""Judges, and how their numbers are read."""

import json
from collections.abc import Collection
from dataclasses import replace

from calibration.core.development import Fit
from calibration.core.judges import Judge
from calibration.core.records import Scoring
from calibration.core.scale import Scale
from calibration.store.batches import hand_over
from calibration.store.database import Database
from calibration.store.rows import insert, insert_one, json_or_null, named_rows, one, to_json

_AS_STORED = (
    *("criterion", "file_threshold", "flag_threshold", "overruled_threshold", "first_threshold", "family"),
    *("untuned_at", "prompt_since"),
)


def judge_id(db: Database, judge: Judge) -> int | None:
    sql = "SELECT id FROM judges WHERE name = ? AND fingerprint = ?"
    found: int | None = one(db, sql, [judge.name, judge.fingerprint])
    return found


def add_judge(db: Database, judge: Judge) -> int | None:
    row = {"name": judge.name, "fingerprint": judge.fingerprint, "model": judge.model, "config": judge.config}
    insert(db, "judges", [row])
    return judge_id(db, judge)


def scorings(db: Database, *, withdrawn: bool = False) -> list[Scoring]:
    """Every judge with each criterion that it has rated. Judges of one name come oldest first."""
    sql = """SELECT * FROM scorings JOIN judges ON judges.id = scorings.judge
             WHERE withdrawn = ? ORDER BY criterion, name, judges.id"""
    return [
        Scoring(
            Judge(row["name"], row["model"], row["config"]),
            scale=Scale.parse(row["scale"]) if row["scale"] else None,
            file_thresholds=json.loads(row["file_thresholds"]),
            fit=Fit(*json.loads(row["fit"])) if row["fit"] else None,
            lower_is_better=bool(row["lower_is_better"]),
            model_came_later=bool(row["model_came_later"]),
            **{name: row[name] for name in _AS_STORED},
        )
        for row in named_rows(db, sql, [withdrawn])
    ]


def save_scoring(db: Database, scoring: Scoring) -> None:
    row = {
        "judge": add_judge(db, scoring.judge),
        "scale": scoring.scale and str(scoring.scale),
        "file_thresholds": to_json(scoring.file_thresholds),
        "fit": json_or_null(scoring.fit or ()),
        "lower_is_better": scoring.lower_is_better,
        "model_came_later": scoring.model_came_later,
        **{name: getattr(scoring, name) for name in _AS_STORED},
    }
    insert_one(db, "scorings", row)


def declare_model(db: Database, judge: Judge, model: str, keys: Collection[int] | None = None) -> None:
    """Give a model to the verdicts of a judge that had none: to all, or to those with these keys."""
    ids = {"old": judge_id(db, judge), "new": add_judge(db, replace(judge, model=model))}
    chosen = "judge = :old AND batch IN written AND (:keys IS NULL OR key IN (SELECT value FROM json_each(:keys)))"
    parameters = {**ids, "keys": None if keys is None else to_json(list(keys))}
    # A verdict that is there under both takes over the imports of the twin that it replaces.
    twin = """FROM verdicts AS twin WHERE twin.judge = :new
              AND (twin.criterion, twin.content_key, twin.key)
                = (verdicts.criterion, verdicts.content_key, verdicts.key)"""
    of_twin = f"(SELECT json_insert(coalesce(twin.also, '[]'), '$[#]', twin.batch) {twin})"
    merged = f"SELECT value FROM json_each(verdicts.also) UNION SELECT value FROM json_each({of_twin})"
    also = f"iif(EXISTS (SELECT 1 {twin}), (SELECT json_group_array(value) FROM ({merged})), also)"
    db.execute(f"UPDATE OR REPLACE verdicts SET also = {also}, judge = :new WHERE {chosen}", parameters)
    hand_over(db)
    db.execute("UPDATE project SET content = random()")
    db.execute("UPDATE pools SET judge = ? WHERE judge = ?", [replace(judge, model=model).exact_name, judge.exact_name])
    copied = ", ".join(("scale", "file_thresholds", "lower_is_better", "fit", *_AS_STORED))
    has_verdicts = """EXISTS (SELECT 1 FROM verdicts
                              WHERE judge = {} AND criterion = scorings.criterion AND batch IN committed)"""
    db.execute(f"DELETE FROM scorings WHERE judge = :new AND withdrawn AND {has_verdicts.format(':new')}", ids)
    db.execute(
        f"""INSERT OR IGNORE INTO scorings (judge, model_came_later, {copied}) SELECT :new, 1, {copied}
            FROM scorings WHERE judge = :old AND {has_verdicts.format(":new")}""",
        ids,
    )
    db.execute(f"DELETE FROM scorings WHERE judge = :old AND NOT withdrawn AND NOT {has_verdicts.format(':old')}", ids)
