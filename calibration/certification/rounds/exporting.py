"""Rounds and decisions travel with an export, so that a new project is no way round them.

Those of a criterion and language are packed into one text. It is cut into parts, since a spreadsheet's cell is small,
and each part goes into the `design` of one row.
"""

import base64
import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from calibration.certification.decisions.history import add_decisions, decision_history, stored_decisions
from calibration.certification.decisions.records import Decision
from calibration.certification.rounds import ledger
from calibration.certification.rounds.records import Closing, LabelBatch, Look, Trial, Withdrawn, WithdrawnLabel
from calibration.core.errors import MiyarError
from calibration.core.identity import digest
from calibration.formats.design import RoundsPart
from calibration.store import labels
from calibration.store.database import Database
from calibration.store.workspace import Workspace

_PART_SIZE = 4000
_LARGEST_UNPACKED = 200_000_000


def packed(workspace: Workspace, criterion: str) -> dict[str, str]:
    """A criterion's rounds, decisions and withdrawn labels, as one compressed text for each language."""
    records: dict[str, list[str]] = defaultdict(list)
    withdrawn: dict[str, list[WithdrawnLabel]] = defaultdict(list)
    with workspace.store.reading() as db:
        for language, text in ledger.stored_records(db, criterion):
            records[language].append(text)
        for label in labels.retracted_labels(db, criterion, withdrawn=True):
            if not label.adjudicated:
                withdrawn[label.language].append(
                    WithdrawnLabel(*(getattr(label, each) for each in WithdrawnLabel._fields))
                )
    for language, own in withdrawn.items():
        records[language].append(Withdrawn(at=own[-1].stored_at, labels=own).model_dump_json())
    decided = [each for each in decision_history(workspace) if each.criterion == criterion]
    found = {}
    for language in sorted({*records, *(each.language for each in decided)}):
        own_decisions = [each.model_dump_json() for each in decided if each.language == language]
        text = json.dumps([criterion, language, records[language], own_decisions])
        found[language] = base64.b64encode(zlib.compress(text.encode())).decode()
    return found


def parts_of(text: str, project: str, most: int) -> list[RoundsPart]:
    size = max(_PART_SIZE, math.ceil(len(text) / most))
    pieces, whole = [text[start : start + size] for start in range(0, len(text), size)], digest("rounds/1", text)[:12]
    return [
        RoundsPart(project=project, id=whole, number=number, parts=len(pieces), text=piece)
        for number, piece in enumerate(pieces, 1)
    ]


@dataclass
class ImportedRounds:
    """What an import's rows brought. `is_partial` says that some of another project's parts are missing."""

    records: dict[str, list[tuple[str, str]]] = field(default_factory=lambda: defaultdict(list))
    decided: list[Decision] = field(default_factory=list)
    is_partial: bool = False

    def store(self, db: Database) -> None:
        for criterion, own in self.records.items():
            ledger.store_records(db, criterion, own)
        known = {(each.key, each.decided_at) for each in stored_decisions(db)} if self.decided else set()
        add_decisions(db, [each for each in self.decided if (each.key, each.decided_at) not in known])


def unpacked(parts: Iterable[RoundsPart], project: str) -> ImportedRounds:
    by_text: dict[tuple[str, str, int], dict[int, str]] = defaultdict(dict)
    for part in parts:
        by_text[part.project, part.id, part.parts][part.number] = part.text
    carried = ImportedRounds()
    for (source, whole, count), pieces in sorted(by_text.items()):
        if len(pieces) < count:
            carried.is_partial |= source != project
            continue
        try:
            _unpack("".join(text for _, text in sorted(pieces.items())), whole, carried)
        except (ValueError, TypeError, zlib.error):
            raise MiyarError(
                "This export cannot be read: its record of the judges' tests (the design column) was edited, or "
                "written by a newer miyar. Export the project again, with this version."
            ) from None
    return carried


def _unpack(text: str, whole: str, carried: ImportedRounds) -> None:
    if digest("rounds/1", text)[:12] != whole:
        raise ValueError("the parts do not fit together")
    plain = zlib.decompressobj().decompress(base64.b64decode(text), _LARGEST_UNPACKED)
    criterion, language, records, decided = json.loads(plain)
    _check_order([ledger.parsed(each) for each in records])
    carried.records[str(criterion)] += [(str(language), each) for each in records]
    carried.decided += map(Decision.model_validate_json, decided)


def _check_order(records: Sequence[object]) -> None:
    opened = set()
    for record in records:
        if isinstance(record, Trial):
            opened.add(record.id)
        elif isinstance(record, LabelBatch | Look | Closing) and record.trial not in opened:
            raise ValueError("a record comes before its trial")
