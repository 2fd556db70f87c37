"""The golden set as JSON Lines, under Ragas's names or DeepEval's. In memory a case always has Ragas's."""

import json
from collections.abc import Iterable
from pathlib import Path

from calibration.core.errors import CellError, MiyarError
from calibration.core.files import replacing
from calibration.core.identity import Content
from calibration.exporting.results import Columns
from calibration.formats.json_text import parse_json
from calibration.formats.messages import history_in
from calibration.formats.table import Cells, Place

QUESTION, HISTORY, KEY = "user_input", "history", "question_hash"
_ORDER = (
    *("case", "language", HISTORY, QUESTION, "reference", "reference_contexts", "reference_context_ids"),
    *("category", "causes", "reviewed", KEY),
)
_DEEPEVALS = {"case": "name", QUESTION: "input", "reference": "expected_output", "reference_contexts": "context"}
_OF_MIYAR = "additional_metadata"
_OF_RESULTS = {"response", "actual_output", "answer", "judge", "reviewer", "value"}
_REMEDY = "Mend that line, or choose another name."


def read(path: Path) -> tuple[list[Cells], Columns | None]:
    """The cases that the file holds, if it exists, and whose names it uses."""
    if path.suffix.lower() != ".jsonl":
        raise MiyarError(f"{path}: the golden set is JSON Lines, which git can compare. End the name in .jsonl.")
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    except UnicodeDecodeError:
        raise MiyarError(f"{path} is not UTF-8 text. Save it as UTF-8, or choose another name.") from None
    except OSError as error:
        raise MiyarError(f"{path} cannot be read: {error.strerror}. Choose another name.") from None
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    found = [_case(line, Place(str(path), "line", number)) for number, line in lines]
    return [case for case, _ in found], found[0][1] if found else None


def _case(line: str, place: Place) -> tuple[Cells, Columns]:
    try:
        row = parse_json(line)
    except CellError as error:
        raise place.error(error) from None
    if not isinstance(row, dict) or not isinstance(row.get(QUESTION, row.get("input")), str):
        raise place.error(f"a case of the golden set needs its question, in {QUESTION} or input. {_REMEDY}")
    if any(row.get(name) is not None for name in _OF_RESULTS):
        raise place.error(f"this line holds an answer or a rating, so this file is not a golden set. {_REMEDY}")
    columns: Columns = "ragas" if QUESTION in row else "deepeval"
    case = row if columns == "ragas" else _from_deepeval(row)
    causes = case.get("causes") or []
    if not isinstance(causes, list) or not all(isinstance(each, str) for each in causes):
        raise place.error(f'causes must be a list of names, such as ["incomplete"]. {_REMEDY}')
    asked = Content(str(case[QUESTION]), history=history_in(case.get(HISTORY)) or ())
    return case | {KEY: str(case.get(KEY) or question_hash(asked))}, columns


def question_hash(asked: Content) -> str:
    """The same words after other turns are another question."""
    if not asked.history:
        return asked.default_case
    return "q_" + Content(asked.question, history=asked.history).item_id.removeprefix("mi_")[:16]


def _from_deepeval(row: Cells) -> Cells:
    names = {theirs: own for own, theirs in _DEEPEVALS.items()}
    case = {names.get(name, name): cell for name, cell in row.items()}
    if isinstance(inner := case.get(_OF_MIYAR), dict):
        case |= {name: cell for name, cell in inner.items() if name in _ORDER and name not in _DEEPEVALS}
        case[_OF_MIYAR] = {name: cell for name, cell in inner.items() if name not in _ORDER or name in _DEEPEVALS}
        if not case[_OF_MIYAR]:
            del case[_OF_MIYAR]
    return case


def _for_deepeval(case: Cells) -> Cells:
    """DeepEval drops any column that it does not know, and keeps this one."""
    inner = {name: case[name] for name in _ORDER if name in case and name not in _DEEPEVALS}
    row = {_DEEPEVALS.get(name, name): cell for name, cell in case.items() if name not in inner}
    own = row.pop(_OF_MIYAR, None) or {}
    return row | {_OF_MIYAR: inner | (own if isinstance(own, dict) else {"own": own})}


def write(path: Path, cases: Iterable[Cells], columns: Columns) -> None:
    """The order of lines and of keys depends on nothing but the cases, so that a diff shows only what is new."""
    lines = []
    for case in sorted(cases, key=lambda each: [str(each.get(name) or "") for name in ("language", "case", KEY)]):
        ordered = {name: case[name] for name in (*_ORDER, *sorted(case)) if name in case}
        lines.append(json.dumps(ordered if columns == "ragas" else _for_deepeval(ordered), ensure_ascii=False) + "\n")
    with replacing(path) as stream:
        stream.write("".join(lines).encode())
