"""Facts about the whole project: its id, criteria, notices, totals and content version."""

from collections.abc import Iterable

from calibration.core.clock import timestamp
from calibration.core.criteria import Criterion
from calibration.store.batches import has_hidden_rows
from calibration.store.database import Database
from calibration.store.rows import column, insert, one


def project_id(db: Database) -> str:
    return str(one(db, "SELECT id FROM project"))


def notices(db: Database) -> list[str]:
    return column(db, "SELECT text FROM notices WHERE batch IN committed ORDER BY text")


def stored_criteria(db: Database) -> dict[str, Criterion]:
    """Each criterion as it was last used."""
    rows = db.execute("SELECT name, definition FROM criteria ORDER BY name, used_at")
    return {name: Criterion.model_validate_json(definition) for name, definition in rows}


def remember_criteria(db: Database, used: Iterable[Criterion]) -> None:
    rows = [
        {
            "name": each.name,
            "version": each.version,
            "definition": each.model_dump_json(),
            "used_at": timestamp(),
        }
        for each in used
    ]
    update = "(name, version) DO UPDATE SET definition = excluded.definition, used_at = excluded.used_at"
    insert(db, "criteria", rows, on_conflict=update)


def totals(db: Database) -> dict[str, int]:
    # With no condition, SQLite counts pages of an index and reads no row.
    active = "WHERE batch IN committed" if has_hidden_rows(db) else ""
    # A label that its reviewer has corrected is one label, however many rows it took.
    labelled = "SELECT DISTINCT reviewer, criterion, content_key FROM active_labels WHERE value IS NOT NULL"
    return {
        "items": one(db, f"SELECT count(*) FROM items {active}"),
        "verdicts": one(db, f"SELECT count(*) FROM verdicts {active}"),
        "labels": one(db, f"SELECT count(*) FROM ({labelled})"),
    }


def content_version(db: Database) -> int:
    """A number that changes with the items, runs and verdicts."""
    return int(one(db, "SELECT content FROM project"))


def draws_version(db: Database) -> int:
    """A number that changes with each draw."""
    return int(one(db, "SELECT draws FROM project"))


def rounds_version(db: Database) -> int:
    """A number that changes with each stored record of a round."""
    return int(one(db, "SELECT coalesce(max(sequence), 0) FROM round_records"))


def versions(db: Database) -> str:
    """A text that changes with the content, and with draws, labels and decisions."""
    return str(one(db, "SELECT content || ' ' || draws || ' ' || work FROM project"))
