"""The people who review, and their invitations."""

import json
import unicodedata

from sqlite_utils import Database

from calibration.model.team import Teammate
from calibration.store.rows import insert, to_json


def _key(name: str) -> str:
    """`Dana` and `dana` are one person, who must not be her own second reviewer."""
    return unicodedata.normalize("NFKC", name).casefold()


def _where(db: Database, condition: str, *parameters: str) -> list[Teammate]:
    rows = db.execute(f"SELECT name, role, languages, invitation FROM team WHERE {condition} ORDER BY key", parameters)
    return [
        Teammate(name=name, role=role, languages=json.loads(languages), invited=invitation is not None)
        for name, role, languages, invitation in rows
    ]


def teammates(db: Database) -> list[Teammate]:
    return _where(db, "true")


def named(db: Database, name: str) -> Teammate | None:
    return next(iter(_where(db, "key = ?", _key(name))), None)


def invited_with(db: Database, token_hash: str) -> Teammate | None:
    return next(iter(_where(db, "invitation = ?", token_hash)), None)


def add(db: Database, person: Teammate, *, replace: bool) -> None:
    row = {"key": _key(person.name), "name": person.name, "role": person.role, "languages": to_json(person.languages)}
    update = "DO UPDATE SET role = excluded.role, languages = excluded.languages"
    insert(db, "team", [row], on_conflict=update if replace else "DO NOTHING")


def set_invitation(db: Database, name: str, token_hash: str | None) -> None:
    db.execute("UPDATE team SET invitation = ? WHERE key = ?", [token_hash, _key(name)])
