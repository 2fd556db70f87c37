"""Who is on the team, and the links that let them in."""

import hashlib
import json
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

from calibration.core.addresses import LOOPBACK, USUAL_PORT, app_url, is_loopback
from calibration.core.errors import CellError, MiyarError, quoted
from calibration.core.languages import ALL, parse_slice, split_slice
from calibration.core.names import visible
from calibration.labelling import leases
from calibration.labelling.results import Invitation, Role, Team, Teammate, person_key, reviewer_name
from calibration.store import labels
from calibration.store.database import DATABASE_FILE, Database, Store
from calibration.store.rows import column, insert, to_json
from calibration.store.workspace import Workspace


def teammate(workspace: Workspace, typed_name: str) -> Teammate:
    """The person of this name. A new name is a reviewer of every language."""
    name = reviewer_name(typed_name)
    with workspace.store.reading() as db:
        return _named(db, name) or Teammate(name=spellings(db).get(person_key(name), name))


def team(workspace: Workspace, name: str | None, role: Role | None, languages: Sequence[str] | None) -> Team:
    if name is None and (role or languages is not None):
        raise MiyarError("Say whose role or languages to set, as in: miyar team NAME --languages he,en")
    if name is not None:
        person = _described(workspace, name, role, languages)
        with workspace.store.writing() as db:
            save_teammate(db, person, replace=True)
    with workspace.store.reading() as db:
        return Team(people=teammates(db), warnings=[])


def invite(
    workspace: Workspace, name: str, role: Role | None, languages: Sequence[str] | None, url: str | None
) -> Invitation:
    address = _app_address(url or app_url(LOOPBACK, USUAL_PORT))
    person, token = _described(workspace, name, role, languages), secrets.token_urlsafe(24)
    with workspace.store.writing() as db:
        save_teammate(db, person, replace=True)
        set_invitation(db, person.name, _hashed(token))
    warnings = [f"The link that {person.name} had before no longer works."] if person.invited else []
    if url is None:
        warnings.append(
            f"This link works only on this machine, at {address}. If people reach the app at another address, give "
            "that with --url."
        )
    elif urlsplit(address).scheme == "http" and not is_loopback(urlsplit(address).hostname or ""):
        warnings.append("Over http, the link and the items can be read on the way. Put the app behind TLS.")
    invited = person.model_copy(update={"invited": True, "revoked": False})
    return Invitation(person=invited, link=f"{address}/join/{token}", warnings=warnings)


def revoke(workspace: Workspace, name: str) -> Team:
    person = teammate(workspace, name)
    with workspace.store.writing() as db:
        if not person.invited:
            invited = ", ".join(each.name for each in teammates(db) if each.invited) or "nobody"
            raise MiyarError(f"{quoted(person.name)} has no invitation. Invited: {invited}.")
        set_invitation(db, person.name, None)
        leases.release(db, person.name)
        db.execute("DELETE FROM sheet_rows WHERE reviewer = ?", [person.name])
        return Team(people=teammates(db), warnings=[])


def invited_with(folder: Path, token: str) -> Teammate | None:
    """Whose link has this token. It does not read miyar.toml, so a slip in that file signs nobody out."""
    with Store(folder / DATABASE_FILE).reading() as db:
        return _with_token_hash(db, _hashed(token))


def label_counts(workspace: Workspace) -> dict[str, tuple[int, int]]:
    """By name, how many labels each person has in use, and how many are set aside."""
    with workspace.store.reading() as db:
        return labels.counts_by_reviewer(db)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _described(workspace: Workspace, name: str, role: Role | None, languages: Sequence[str] | None) -> Teammate:
    """The person with what is said of them now. What is left out stays as it was."""
    person = teammate(workspace, name)
    if role not in (None, *get_args(Role)):
        raise MiyarError(f"{quoted(role)} is not a role. Use reviewer or lead.")
    tags = person.languages if languages is None else _language_tags(languages)
    return person.model_copy(update={"role": role or person.role, "languages": tags})


def _language_tags(languages: Sequence[str]) -> tuple[str, ...]:
    typed = [visible(part) for each in languages for part in re.split("[,;،]", each) if visible(part)]
    if ALL in map(str.casefold, typed):
        return ()
    if not typed:
        raise MiyarError("No language is named. Give some, as in --languages he,en, or give --languages all.")
    try:
        return tuple(sorted({tag for each in typed for tag in split_slice(parse_slice(each))}))
    except CellError as error:
        raise MiyarError(f"--languages: {error} Put commas between several.") from None


def _app_address(url: str) -> str:
    # urlsplit raises on a broken bracket, and on a port that is no number.
    with suppress(ValueError):
        parts = urlsplit(url)
        if (
            re.fullmatch(r"https?://[^\s/?#@]+(/[\w.~-]+)*/?", url, re.IGNORECASE)
            and parts.hostname
            and parts.port != 0
        ):
            return url.rstrip("/")
    raise MiyarError(f"--url is {quoted(url)}. Give the app's address, as in https://miyar.example.")


def _where(db: Database, condition: str, *parameters: str) -> list[Teammate]:
    sql = f"SELECT name, role, languages, invitation NOTNULL, revoked FROM team WHERE {condition} ORDER BY key"
    return [
        Teammate(name=name, role=role, languages=json.loads(languages), invited=invited, revoked=revoked)
        for name, role, languages, invited, revoked in db.execute(sql, parameters)
    ]


def teammates(db: Database) -> list[Teammate]:
    return _where(db, "true")


def _named(db: Database, name: str) -> Teammate | None:
    return next(iter(_where(db, "key = ?", person_key(name))), None)


def spellings(db: Database) -> dict[str, str]:
    """The name that each known person goes by, by `person_key`. Not all who label are on the team."""
    sources = ("reviewer FROM reveals", "reviewer FROM labels", "name FROM team")
    return {person_key(name): name for source in sources for name in column(db, f"SELECT DISTINCT {source}")}


def _with_token_hash(db: Database, token_hash: str) -> Teammate | None:
    return next(iter(_where(db, "invitation = ?", token_hash)), None)


def save_teammate(db: Database, person: Teammate, *, replace: bool) -> None:
    row = {
        "key": person_key(person.name),
        "name": person.name,
        "role": person.role,
        "languages": to_json(person.languages),
    }
    update = "(key) DO UPDATE SET role = excluded.role, languages = excluded.languages"
    insert(db, "team", [row], on_conflict=update if replace else "DO NOTHING")


def set_invitation(db: Database, name: str, token_hash: str | None) -> None:
    db.execute("UPDATE team SET invitation = ?1, revoked = ?1 ISNULL WHERE key = ?2", [token_hash, person_key(name)])
