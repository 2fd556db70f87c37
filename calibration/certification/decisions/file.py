"""`miyar-decisions.json`: the last decision on each judge, criterion and language, and people's labels."""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from calibration.certification.decisions.records import Decision, LabelledAnswers
from calibration.certification.decisions.splits import FiledPanel, Split
from calibration.core.errors import MiyarError
from calibration.core.files import replacing

_VERSION = 1


class _Versioned(BaseModel):
    version: int = Field(alias="schema")


class DecisionsFile(_Versioned):
    """All that the gate in a clone knows."""

    decisions: list[Decision]
    labels: list[LabelledAnswers] = []
    splits: list[Split] = []
    panels: list[FiledPanel] = []


def read_file(path: Path) -> DecisionsFile:
    """A file that does not exist is an empty one."""
    return _read(path) if path.exists() else DecisionsFile(schema=_VERSION, decisions=[])


def read_decisions(path: Path) -> list[Decision]:
    return read_file(path).decisions


def _read(path: Path) -> DecisionsFile:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if _Versioned.model_validate_json(text).version > _VERSION:
            raise MiyarError(f"{path} was written by a newer miyar. It has not been touched. Upgrade miyar.")
        return DecisionsFile.model_validate_json(text)
    except UnicodeError:
        raise MiyarError(f"{path} is not UTF-8 text. Restore it from git.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "the file"
        if fault["type"] == "extra_forbidden":
            remedy = "If a newer miyar wrote it, upgrade. If not, restore it from git."
            raise MiyarError(f"{path} has a key that this miyar does not know ({where}). {remedy}") from None
        raise MiyarError(f"{path} is damaged ({where}: {fault['msg']}). Restore it from git.") from None


def write_decisions(
    path: Path,
    decisions: Iterable[Decision],
    labels: Iterable[LabelledAnswers],
    splits: Iterable[Split] = (),
    panels: Iterable[FiledPanel] = (),
) -> None:
    filed = {
        "schema": _VERSION,
        "decisions": [each.model_dump(mode="json") for each in sorted(decisions, key=lambda each: each.key)],
        "labels": [each.model_dump() for each in sorted(labels, key=lambda each: (each.criterion, each.language))],
    }
    later = {
        "splits": [each.model_dump(mode="json") for each in sorted(splits, key=lambda each: each.key)],
        "panels": [
            each.model_dump(mode="json") for each in sorted(panels, key=lambda each: (each.criterion, each.judge))
        ],
    }
    filed |= {name: entries for name, entries in later.items() if entries}
    with replacing(path) as stream:
        stream.write(json.dumps(filed, ensure_ascii=False, indent=2).encode() + b"\n")
