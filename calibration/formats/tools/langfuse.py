"""Langfuse: scores, traces and observations, exported from its tables or listed by its API.

The text and the scores come in separate files, and meet by the id of the trace or observation.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from pydantic.alias_generators import to_camel

from calibration.core.errors import CellError
from calibration.formats.assessments import Assessment, Subject, cases_of, flagged_role
from calibration.formats.cases import Case, Shape, shaped, with_own_fields
from calibration.formats.columns import squeezed
from calibration.formats.json_text import parse_json
from calibration.formats.literals import nested, nested_object
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows
from calibration.formats.traces import mapped_cells, text_cells

TITLE = "Langfuse"

_SOURCES = ("ANNOTATION", "EVAL", "API")


class _About(Shape):
    id: str


class _Score(Shape):
    name: str
    source: str
    data_type: str = ""
    value: object = None
    string_value: str = ""
    comment: str = ""
    author_user_id: str = ""
    author_user_name: str = ""
    timestamp: object = None
    updated_at: object = None
    subject: _About | None = None
    observation_id: str = ""
    trace_id: str = ""
    session_id: str = ""


class _Traced(Shape):
    """A trace, or an observation in one."""

    id: str
    trace_id: str = ""
    parent_observation_id: str = ""
    session_id: str = ""
    input: object = None
    output: object = None
    metadata: object = None
    scores: list[_Score | str] = []


_FIELD_OF = {squeezed(name): to_camel(name) for name in (*_Score.model_fields, *_Traced.model_fields)}


@lru_cache(maxsize=1024)
def _field(header: str) -> str:
    """`dataType` may have become `DATATYPE` or `Data Type` in a spreadsheet."""
    return _FIELD_OF.get(squeezed(header), header)


def recognises(first: Cells, reading: Reading) -> bool:
    record = next(iter(_page(first)), {})
    keys = set(map(squeezed, record))
    is_trace = {"timestamp", "sessionid"} <= keys and not keys.isdisjoint(("bookmarked", "htmlpath", "release"))
    is_observation = {"traceid", "starttime", "type"} <= keys
    return _is_score(record) or ({"id", "input", "output"} <= keys and (is_trace or is_observation))


def _page(record: Cells) -> list[Cells]:
    """The records of one page of the API's, or else the record itself."""
    data = record.get("data")
    records = (
        [each for each in data if isinstance(each, dict)] if "meta" in record and isinstance(data, list) else [record]
    )
    return [{_field(name): cell for name, cell in each.items()} for each in records]


def _is_score(record: Cells) -> bool:
    keys = set(map(squeezed, record))
    return {"name", "datatype"} <= keys and str(record.get("source")).upper() in _SOURCES


def cases(records: Rows, reading: Reading) -> list[Case]:
    rows = [(place, each) for place, record in records for each in _page(record)]
    if reading.container == "CSV":
        rows = [(place, {name: _unquoted(cell) for name, cell in row.items()}) for place, row in rows]
    subjects = _of_scores(rows, reading) if _is_score(rows[0][1]) else _of_traces(rows, reading)
    return cases_of(TITLE, subjects, reading)


def _unquoted(cell: object) -> object:
    """The server writes each cell as JSON, so a text may keep its quotes. An empty one is no value."""
    if isinstance(cell, str) and len(cell) > 1 and cell[0] == cell[-1] == '"':
        with suppress(CellError):
            cell = parse_json(cell)
    return None if cell == "" else cell


def _of_scores(rows: list[tuple[Place, Cells]], reading: Reading) -> Iterator[Subject]:
    subjects: dict[str, Subject] = {}
    for place, row in rows:
        score = shaped(_Score, row | {"subject": nested(row.get("subject"))}, place, TITLE)
        about = score.subject.id if score.subject else score.observation_id or score.trace_id or score.session_id
        if about:
            subjects.setdefault(about, Subject(place, {"id": about})).assessments.append(_assessment(score, reading))
        else:
            reading.tally("Left out {} with no trace id. Ask Langfuse's API for fields=subject,annotation.", "score")
    yield from subjects.values()


def _assessment(score: _Score, reading: Reading) -> Assessment:
    source, kind = score.source.upper(), score.data_type.upper()
    # A category with no number has the value 0.
    value = score.value if kind in ("NUMERIC", "BOOLEAN") else score.string_value or score.value
    is_text = kind in ("TEXT", "CORRECTION")
    if source == "ANNOTATION" or (source == "API" and flagged_role(score.name, reading) == "reviewer"):
        who, when = score.author_user_name or score.author_user_id, score.updated_at or score.timestamp
        return Assessment(score.name, "reviewer", value, who, score.comment, created_at=when, is_text=is_text)
    if source == "API":
        reading.note(
            "Scores that were sent through the API are read as a judge's. If people gave one of them, "
            "name it with --reviewer-column."
        )
    return Assessment(score.name, "judge", value, reason=score.comment, is_text=is_text, settings={"source": source})


def _of_traces(rows: list[tuple[Place, Cells]], reading: Reading) -> Iterator[Subject]:
    found = [(place, row, shaped(_Traced, _with_listed_scores(row), place, TITLE)) for place, row in rows]
    ids = {traced.id for *_, traced in found}
    if not any(isinstance(score, _Score) for *_, traced in found for score in traced.scores):
        reading.note(
            "Only the text is read, since this file does not say whether a judge or a person gave each score. Export "
            "the Scores table too, and import the two files together."
        )
    for place, row, traced in found:
        if traced.parent_observation_id in ids:
            reading.tally("Left out {} nested inside another observation.", "observation")
            continue
        text = text_cells(traced.input, traced.output, reading) | {"id": traced.id, "case": traced.session_id}
        own = with_own_fields(text, nested_object(traced.metadata)) | mapped_cells(row, reading)
        scores = [each for each in traced.scores if isinstance(each, _Score)]
        of_whole = [each for each in scores if each.observation_id in ("", traced.id)]
        reading.tally(
            "Left out {} given to one step of a trace, and not to its answer.", "score", len(scores) - len(of_whole)
        )
        yield Subject(place, own, [_assessment(each, reading) for each in of_whole])
        if traced.trace_id not in ("", traced.id) and not traced.parent_observation_id:
            # A score on a trace is about its outermost observation.
            yield Subject(place, own | {"item": traced.trace_id})


def _with_listed_scores(row: Cells) -> Cells:
    scores = nested(row.get("scores"))
    return row | {"scores": scores if isinstance(scores, list) else None}
