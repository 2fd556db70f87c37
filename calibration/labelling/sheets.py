"""Shares the open items among the people who label in a spreadsheet, so that two do not get the same rows."""

import math
from collections import Counter, defaultdict
from datetime import timedelta
from fractions import Fraction

from calibration.core.clock import now, timestamp
from calibration.core.wording import counted
from calibration.labelling import queue, team
from calibration.labelling.queue import Queue, queue_of
from calibration.labelling.results import Teammate, readers_of
from calibration.store.database import Database
from calibration.store.rows import column, insert
from calibration.store.workspace import Workspace

_HELD_FOR = timedelta(days=7)


def take_sheet(workspace: Workspace, line: Queue, person: Teammate | None) -> list[str]:
    """The items for a new sheet, in the queue's order. A named person gets their share, in place of any earlier one."""
    if person is None:
        with workspace.store.reading() as db:
            return list(queue.open_items(db, line, None))
    with workspace.store.writing() as db:
        db.execute("DELETE FROM sheet_rows WHERE expires_at < ?", [timestamp()])
        own = [line.criterion, person.name]
        earlier = set(column(db, "SELECT item FROM sheet_rows WHERE criterion = ? AND reviewer = ?", own))
        db.execute("DELETE FROM sheet_rows WHERE criterion = ? AND reviewer = ?", own)
        chosen = _share(db, line, person, earlier)
        held = {"criterion": line.criterion, "reviewer": person.name, "expires_at": timestamp(now() + _HELD_FOR)}
        insert(db, "sheet_rows", [{**held, "item": item} for item in chosen])
    return chosen


def _share(db: Database, line: Queue, person: Teammate, earlier: set[str]) -> list[str]:
    own, wanted = queue.open_items(db, line, person), queue.labels_wanted(db, line)
    held: dict[str, set[str]] = defaultdict(set)
    for reviewer, item in db.execute("SELECT reviewer, item FROM sheet_rows WHERE criterion = ?", [line.criterion]):
        held[reviewer].add(item)
    people = {each.name: each for each in team.teammates(db)}
    takers, holders = Counter(own.keys()), Counter[str]()
    for name in (people.keys() | held.keys()) - {person.name}:
        other = people.get(name, Teammate(name=name))
        theirs = queue.open_items(db, line, other)
        holders.update(theirs.keys() & held[name])
        read = {language for language in set(theirs.values()) if name in people and readers_of(language, [other])}
        takers.update(item for item, language in theirs.items() if language in read)
    shares: dict[str, Fraction] = defaultdict(Fraction)
    for item, language in own.items():
        shares[language] += min(Fraction(wanted[item], takers[item]), Fraction(1))
    room = {language: math.ceil(share) for language, share in shares.items()}
    chosen = set()
    # An item for two comes before others, or the last person to ask could be left with both its places.
    for item in sorted(own, key=lambda item: (-wanted[item], item not in earlier)):
        if room[own[item]] and holders[item] < wanted[item]:
            room[own[item]] -= 1
            chosen.add(item)
    return [item for item in own if item in chosen]


def about_the_rest(workspace: Workspace, reviewer: str, rows: int) -> list[str]:
    """Says why a person's sheet of so many `rows` lacks items that are open to them."""
    person = team.teammate(workspace, reviewer)
    lines = [queue_of(criterion, workspace.config) for criterion in workspace.criteria().values()]
    with workspace.store.reading() as db:
        rest = sum(len(queue.open_items(db, line, person)) for line in lines) - rows
    if rest <= 0:
        return []
    return [
        f"This sheet leaves {counted(rest, 'open item')} to other reviewers, so that nobody labels the same rows. "
        "To share them anew, list everyone with `miyar team NAME`, and export each person's sheet again."
    ]
