"""What a judge's run reads to plan its calls, and writes as each one returns."""

import json
from typing import NamedTuple

from calibration.core.development import Fit
from calibration.core.judges import Judge
from calibration.core.records import Verdict
from calibration.judges.rater import Reply
from calibration.store.batches import ImportContents
from calibration.store.database import Database
from calibration.store.judges import judge_id
from calibration.store.rows import column, insert, json_or_null, one
from calibration.store.verdicts import AS_GIVEN, mark_after_label

_OF_JUDGE = "judge = ? AND criterion = ?"


class CallUsage(NamedTuple):
    """What a stored call took. `cost` is at the prices of its day."""

    language: str
    content_key: int
    other_order: bool
    input_tokens: int | None
    output_tokens: int | None
    seconds: float | None
    cost: float | None


def placed_items(db: Database, run: str | None) -> list[tuple[str, str]]:
    """Each item that has text, with the first run that holds it, the oldest first."""
    sql = """SELECT item, run FROM origins JOIN items ON items.id = origins.item
             WHERE origins.batch IN committed AND items.batch IN committed AND has_text AND coalesce(run = ?, 1)
             ORDER BY origins.batch, run, item"""
    first_runs: dict[str, str] = {}
    for item, its_run in db.execute(sql, [run]):
        first_runs.setdefault(item, its_run)
    return list(first_runs.items())


def reviewed_content_keys(db: Database, criterion: str) -> set[int]:
    """The content keys that are labelled or queued."""
    sql = """SELECT content_key FROM active_labels WHERE criterion = ?1 AND value IS NOT NULL
             UNION SELECT content_key FROM active_members WHERE criterion = ?1 AND position IS NOT NULL"""
    return set(column(db, sql, [criterion]))


def made(db: Database, judge: Judge, criterion: str) -> list[tuple[int, bool, str | None, str | None, int]]:
    """For each verdict: the content key, whether it saw the other order, the repeat, the error and `Verdict.key`."""
    sql = f"""SELECT content_key, swapped OR reversed, repeat, error, key FROM verdicts
              WHERE {_OF_JUDGE} AND batch IN committed"""
    return db.execute(sql, [judge_id(db, judge), criterion]).fetchall()


def spent(db: Database, judge: Judge, criterion: str) -> list[CallUsage]:
    """The calls that were answered."""
    sql = f"""SELECT language, content_key, other_order, input_tokens, output_tokens, seconds, cost
              FROM calls JOIN items ON items.id = calls.item
              WHERE {_OF_JUDGE} AND calls.batch IN committed AND seconds IS NOT NULL"""
    return [CallUsage(*row) for row in db.execute(sql, [judge_id(db, judge), criterion])]


def answering_models(db: Database, judge: Judge, criterion: str) -> list[str]:
    """The names that the endpoint has given for this judge's model, the oldest first."""
    sql = f"""SELECT model FROM calls WHERE {_OF_JUDGE} AND batch IN committed AND model IS NOT NULL
              GROUP BY model ORDER BY min(id)"""
    return column(db, sql, [judge_id(db, judge), criterion])


def stands(db: Database, batch: int, verdict: Verdict) -> bool:
    """Whether neither the run nor the verdict's item has been withdrawn."""
    sql = "SELECT ? IN committed AND batch IN committed FROM origins WHERE item = ? AND run = ?"
    return bool(one(db, sql, [batch, verdict.item, verdict.run]))


def add_call(
    db: Database, batch: int, verdict: Verdict, reply: Reply, cost: float | None, holdings: ImportContents
) -> None:
    shared = {"judge": judge_id(db, verdict.judge), "batch": batch}
    claims = json_or_null(verdict.claims)
    insert(db, "verdicts", [{**shared, **{name: getattr(verdict, name) for name in AS_GIVEN}, "claims": claims}])
    mark_after_label(db, batch, verdict)
    call = {
        **{name: getattr(verdict, name) for name in ("criterion", "content_key", "key", "item")},
        **{name: getattr(reply, name) for name in ("model", "input_tokens", "output_tokens", "seconds")},
        "other_order": verdict.swapped or verdict.reversed,
        "cost": cost,
        "reply": reply.raw,
    }
    insert(db, "calls", [shared | call])
    db.execute("UPDATE batches SET holdings = ? WHERE id = ?", [holdings.model_dump_json(), batch])
    # Like a file of these verdicts, the run brings their items too. No verdict is then left without its item.
    places = {"items": "id = :item", "origins": "item = :item AND run = :run", "runs": "name = :run"}
    for table, place in places.items():
        db.execute(
            f"""UPDATE {table} SET also = json_insert(coalesce(also, '[]'), '$[#]', :batch)
                WHERE {place} AND :batch NOT IN (SELECT value FROM json_each(also))""",
            {"batch": batch, "item": verdict.item, "run": verdict.run},
        )


def replace_failure(db: Database, by: Verdict, key: int) -> None:
    failure = f"verdicts WHERE {_OF_JUDGE} AND content_key = ? AND key = ?"
    parameters = [judge_id(db, by.judge), by.criterion, by.content_key, key]
    db.execute(f"INSERT INTO replaced_verdicts SELECT * FROM {failure}", parameters)
    db.execute(f"DELETE FROM {failure}", parameters)


def tuned_prompt(db: Database, criterion: str, prompt: str) -> list[tuple[str, Fit]]:
    """What `miyar tune` recorded of the prompt with this digest, if it wrote it."""
    sql = "SELECT prompt_since, fit FROM tuned_prompts WHERE criterion = ? AND prompt = ?"
    return [(since, Fit(*json.loads(fit))) for since, fit in db.execute(sql, [criterion, prompt])]
