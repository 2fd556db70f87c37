"""Phoenix: frames of spans and of their annotations, apart or joined; an experiment; or `evaluate_dataframe()`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pydantic import AliasChoices, Field

from calibration.core.criteria import FAIL, PASS
from calibration.formats import cells
from calibration.formats.assessments import Assessment, Subject, cases_of, flagged_role
from calibration.formats.cases import Case, Shape, shaped, with_own_fields
from calibration.formats.literals import nested, nested_object
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows
from calibration.formats.traces import mapped_cells, reference_text, text_cells

TITLE = "Phoenix"
WRITES_A_TABLE = True

_DETAILS = "_execution_details"
_OF_EXPERIMENT = re.compile(r"annotation_(.+)_annotator_kind")
# The labels of Phoenix's own evaluators. Their scores have changed direction between versions, and these have not.
_OUTCOMES = {
    **dict.fromkeys(("factual", "grounded", "relevant", "non_toxic", "concise", "complete"), PASS),
    **dict.fromkeys(("hallucinated", "ungrounded", "unrelated", "irrelevant", "toxic", "verbose", "incomplete"), FAIL),
}


class _Annotation(Shape):
    name: str = Field(validation_alias=AliasChoices("annotation_name", "name"))
    annotator_kind: str = Field("", validation_alias=AliasChoices("annotator_kind", "kind"))
    source: str = ""
    label: str = Field("", validation_alias=AliasChoices("result.label", "label"))
    score: object = Field(None, validation_alias=AliasChoices("result.score", "score"))
    explanation: str = Field("", validation_alias=AliasChoices("result.explanation", "explanation"))
    error: str = ""
    direction: str = ""
    metadata: object = None
    user_id: str = ""
    identifier: str = ""
    updated_at: object = None


def recognises(first: Cells, reading: Reading) -> bool:
    return _is_of_span(first) or _is_experiment(first) or any(header.endswith(_DETAILS) for header in first)


def _is_of_span(row: Cells) -> bool:
    is_span = "context.span_id" in row and any(header.startswith("attributes.") for header in row)
    return is_span or ("annotator_kind" in row and not row.keys().isdisjoint(("span_id", "context.span_id")))


def _is_experiment(row: Cells) -> bool:
    return {"example_id", "repetition_number", "input", "output"} <= row.keys()


def cases(records: Rows, reading: Reading) -> list[Case]:
    rows = list(records)
    headers = {header: None for _, row in rows for header in row}
    # A frame that was evaluated may itself be one of spans.
    evaluated = [_evaluated(place, row, reading) for place, row in rows]
    if _is_of_span(dict(headers)):
        return cases_of(TITLE, _spans(rows, evaluated, reading), reading)
    if _is_experiment(dict(headers)):
        return cases_of(TITLE, (_experiment_run(place, row, reading) for place, row in rows), reading)
    subjects = (
        Subject(place, with_own_fields({}, row), own) for (place, row), own in zip(rows, evaluated, strict=True)
    )
    return cases_of(TITLE, subjects, reading)


def _assessment(written: object, place: Place, reading: Reading) -> Assessment:
    found = shaped(_Annotation, written, place, TITLE)
    label = cells.value(found.label)
    value: object = _OUTCOMES.get(label.word, found.label)
    if label.word not in _OUTCOMES and (label.truth is None or label.is_yes_or_no) and not cells.is_blank(found.score):
        value = found.score
    # The API marks an annotation as a person's unless it is told otherwise.
    is_mismarked = found.source == "API" and flagged_role(found.name, reading) == "judge"
    if found.annotator_kind.upper() == "HUMAN" and not is_mismarked:
        # The app makes up an identifier. A script that sends several people's labels tells them apart by it.
        who = found.user_id if found.identifier.startswith("px-") else found.identifier or found.user_id
        note = cells.is_blank(value)
        said, reason = (found.explanation, None) if note else (value, found.explanation)
        name = "note" if note else found.name
        return Assessment(name, "reviewer", said, who, reason, created_at=found.updated_at, is_text=note)
    model = cells.name(str(nested_object(found.metadata).get("model") or ""))
    is_lower = {"minimize": True, "maximize": False}.get(found.direction)
    return Assessment(found.name, "judge", value, model, found.explanation, found.error, lower_is_better=is_lower)


def _evaluated(place: Place, row: Cells, reading: Reading) -> list[Assessment]:
    """Takes the columns of `evaluate_dataframe()` out of the row."""
    names = [header.removesuffix(_DETAILS) for header in row if header.endswith(_DETAILS)]
    scores = [header for header in row if names and header.endswith("_score") and nested_object(row[header])]
    found = [_assessment(nested(row.pop(header)), place, reading) for header in scores]
    for name in names:
        raised = nested_object(row.pop(name + _DETAILS)).get("exceptions")
        if f"{name}_score" not in scores and (raised or not found):
            row.pop(f"{name}_score", None)
            error = raised[-1] if isinstance(raised, list) and raised else "The evaluator did not run."
            found.append(Assessment(name, "judge", None, error=str(error)))
    return found


def _spans(rows: list[tuple[Place, Cells]], evaluated: list[list[Assessment]], reading: Reading) -> Iterator[Subject]:
    # A frame has this both as its index and as a column, and the user need not choose between the two.
    reading.ignored.update(dict.fromkeys(rows[0][1].keys() & {"context.span_id"}))
    spans: dict[str, tuple[Place, Cells]] = {}
    assessments: dict[str, list[Assessment]] = defaultdict(list)
    retrieved: dict[object, dict[object, None]] = defaultdict(dict)
    for (place, row), own in zip(rows, evaluated, strict=True):
        span = cells.name(row.get("context.span_id") or row.get("span_id"))
        spans.setdefault(span, (place, row))
        assessments[span] += own
        if not cells.is_blank(row.get("annotator_kind")):
            assessments[span].append(_assessment(row | nested_object(row.get("result")), place, reading))
        documents = nested(row.get("attributes.retrieval.documents"))
        for document in documents if isinstance(documents, list) else ():
            text = nested_object(document).get("document.content")
            retrieved[row.get("context.trace_id") or span][str(text or "")] = None
    for span, (place, row) in spans.items():
        if not assessments[span] and cells.name(row.get("parent_id")) in spans:
            reading.tally("Left out {} nested inside another span.", "span")
            continue
        given = row.get("attributes.input.value") or row.get("attributes.llm.input_messages")
        returned = row.get("attributes.output.value") or row.get("attributes.llm.output_messages")
        text = text_cells(given, returned, reading)
        text.setdefault("contexts", list(filter(None, retrieved[row.get("context.trace_id") or span])))
        known = text | {"id": span, "case": row.get("attributes.session.id")}
        own_cells = with_own_fields(known, nested_object(row.get("attributes.metadata"))) | mapped_cells(row, reading)
        yield Subject(place, own_cells, assessments[span])


def _experiment_run(place: Place, row: Cells, reading: Reading) -> Subject:
    written = nested(row.get("annotations"))
    annotations: list[object] = list(written) if isinstance(written, list) else []
    for name in (match[1] for header in row if (match := _OF_EXPERIMENT.fullmatch(header)) and row[header]):
        annotations.append(
            {part: row.get(f"annotation_{name}_{part}") for part in _Annotation.model_fields} | {"name": name}
        )
    known = text_cells(row["input"], row["output"], reading) | {"case": row["example_id"]}
    known["reference"] = reference_text(row.get("reference_output"), reading) or known.get("reference")
    own = with_own_fields(known, nested_object(row.get("metadata"))) | mapped_cells(row, reading)
    return Subject(place, own, [_assessment(each, place, reading) for each in annotations])
