"""Argilla: records from `to_json()`, `to_list()` or `to_datasets()`, nested or flattened."""

import re
from itertools import zip_longest

from calibration.formats import cells
from calibration.formats.assessments import Assessment, Subject, cases_of, is_a_judges, is_rating
from calibration.formats.cases import Case, Shape, shaped, with_own_fields
from calibration.formats.literals import nested
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows

TITLE = "Argilla"
WRITES_A_TABLE = True

_OF_QUESTION = re.compile(r"(.+)\.(responses(?:\.users|\.status)?|suggestion(?:\.agent|\.score)?)")
_BOOKKEEPING = ("id", "status", "inserted_at", "updated_at")


class _Response(Shape):
    value: object = None
    user_id: str = ""
    status: str = ""


class _Suggestion(Shape):
    value: object = None
    agent: str = ""


class _Record(Shape):
    id: str | None = None
    status: str = ""
    fields: dict[str, object]
    metadata: dict[str, object] = {}
    responses: dict[str, list[_Response]] = {}
    suggestions: dict[str, _Suggestion] = {}

    @property
    def people(self) -> set[str]:
        return {response.user_id for own in self.responses.values() for response in own}


def recognises(first: Cells, reading: Reading) -> bool:
    return _is_nested(first) or any(
        (match := _OF_QUESTION.fullmatch(header)) and match[2] in ("responses.users", "suggestion.agent")
        for header in first
    )


def _is_nested(row: Cells) -> bool:
    return isinstance(row.get("fields"), dict) and {"responses", "suggestions"} <= row.keys()


def cases(records: Rows, reading: Reading) -> list[Case]:
    found = [(place, shaped(_Record, row if _is_nested(row) else _nest(row), place, TITLE)) for place, row in records]
    # Where one response completes a record, those of a pending record are all drafts or discarded.
    one_completes = any(record.status == "completed" and len(record.people) == 1 for _, record in found)
    return cases_of(TITLE, (_subject(place, record, one_completes, reading) for place, record in found), reading)


def _nest(row: Cells) -> Cells:
    questions = dict.fromkeys(match[1] for header in row if (match := _OF_QUESTION.fullmatch(header)))
    responses, suggestions = {}, {}
    for name in questions:
        listed = (_entries(row.get(f"{name}.responses{part}")) for part in ("", ".users", ".status"))
        responses[name] = [dict(zip(_Response.model_fields, each, strict=True)) for each in zip_longest(*listed)]
        if not cells.is_blank(value := row.get(f"{name}.suggestion")):
            suggestions[name] = {"value": nested(value), "agent": row.get(f"{name}.suggestion.agent")}
    # A flat row does not say which of these reviewers were shown.
    own = {name: cell for name, cell in row.items() if name not in _BOOKKEEPING and not _OF_QUESTION.fullmatch(name)}
    return row | {"fields": {}, "metadata": own, "responses": responses, "suggestions": suggestions}


def _entries(cell: object) -> list[object]:
    found = nested(cell)
    return found if isinstance(found, list) else [] if cells.is_blank(found) else [found]


def _subject(place: Place, record: _Record, one_completes: bool, reading: Reading) -> Subject:
    subject = Subject(place, with_own_fields({"id": record.id}, record.fields, record.metadata))
    for name, suggestion in record.suggestions.items():
        subject.assessments.append(Assessment(name, "judge", suggestion.value, suggestion.agent, is_text=None))
    # Argilla shows every field, and fills in the form from the suggestions.
    saw = bool(record.suggestions) or any(
        is_a_judges(name) and is_rating(cell, reading) for name, cell in record.fields.items()
    )
    for name, responses in record.responses.items():
        for response in responses:
            status = response.status or ("draft" if one_completes and record.status == "pending" else "")
            if not status:
                reading.note(
                    "All responses are read, since this file does not say which were discarded or left as drafts. If "
                    "any were, import the result of records.to_list(flatten=True) in its place."
                )
            if status not in ("", "submitted"):
                reading.tally("Left out {} that people discarded or never submitted.", "response")
            elif not cells.is_blank(response.value):
                label = Assessment(name, "reviewer", response.value, response.user_id, saw_a_verdict=saw, is_text=None)
                subject.assessments.append(label)
    return subject
