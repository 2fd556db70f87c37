"""Finds an item's text in what a traced function was given and returned."""

from collections.abc import Mapping

from calibration.formats.cases import as_text
from calibration.formats.headers import column_key, columns_by_header, mapped_columns
from calibration.formats.literals import nested
from calibration.formats.messages import messages_in
from calibration.formats.reading import Reading
from calibration.formats.table import Cells

_OF_INPUT = ("history", "question", "contexts", "reference", "language")
# Where chat APIs and chains keep their reply.
_WRAPPERS = ("choices", "message", "messages", "content", "text", "result")


def text_cells(given: object, returned: object, reading: Reading) -> Cells:
    """An input or output that has no field of a known name is taken whole, as its judge was shown it."""
    inputs, outputs = _fields(_arguments(nested(given)), reading), _fields(nested(returned), reading)
    cells = {column: inputs[column] for column in _OF_INPUT if column in inputs}
    if "question" in cells:
        cells["question"] = _plain(cells["question"])
    elif messages_in(cells.get("history")):
        cells["question"] = cells.pop("history")
    else:
        cells["question"] = _plain(given, _arguments(nested(given)))
    cells["answer"] = _plain(outputs["answer"]) if "answer" in outputs else _plain(returned)
    return cells | {column: outputs[column] for column in ("contexts",) if column in outputs}


def reference_text(expected: object, reading: Reading) -> object:
    fields = _fields(nested(expected), reading)
    return _plain(fields.get("reference") or fields.get("answer") or expected) if nested(expected) else None


def mapped_cells(record: Cells, reading: Reading) -> Cells:
    """The fields of a tool's record that --map names."""
    mapped = mapped_columns(reading.flags)
    return {header: cell for header, cell in record.items() if column_key(header) in mapped} if mapped else {}


def _arguments(given: object) -> object:
    """A decorator records a call as `args` and `kwargs`. The first argument without a name is the question."""
    if not isinstance(given, dict) or given.keys() != {"args", "kwargs"}:
        return given
    args, kwargs = given["args"], given["kwargs"]
    if not isinstance(args, list) or not isinstance(kwargs, dict):
        return given
    if args and isinstance(args[0], dict):
        return args[0] | kwargs
    return ({"input": args[0]} if args else {}) | kwargs


def _fields(payload: object, reading: Reading) -> Cells:
    if not isinstance(payload, dict):
        return {}
    reading.headers.update(dict.fromkeys(payload))
    named = columns_by_header(payload, reading)
    return {column: payload[header] for header, column in named.items() if payload[header] is not None}


def _plain(written: object, opened: object = None) -> object:
    """Text, or a list of chat messages."""
    inner = nested(written) if opened is None else opened
    while not messages_in(inner):
        if isinstance(inner, Mapping) and (key := next((key for key in _WRAPPERS if inner.get(key)), None)):
            inner = inner[key]
        elif isinstance(inner, Mapping) and len(inner) == 1:
            [inner] = inner.values()
        elif isinstance(inner, list) and len(inner) == 1 and isinstance(inner[0], Mapping):
            [inner] = inner
        else:
            return inner if isinstance(inner, str) else as_text(written)
    return inner
