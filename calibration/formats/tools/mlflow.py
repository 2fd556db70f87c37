"""MLflow: the frame of `search_traces()` or of `genai.evaluate()`, or a `Trace.to_json()` on each line."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from pydantic import AliasChoices, Field

from calibration.core.errors import CellError
from calibration.formats.assessments import Assessment, Subject, cases_of
from calibration.formats.cases import Case, Shape, as_text, shaped, with_own_fields
from calibration.formats.json_text import parse_json
from calibration.formats.literals import nested, nested_object
from calibration.formats.messages import messages_in
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows
from calibration.formats.traces import mapped_cells, text_cells

TITLE = "MLflow"
WRITES_A_TABLE = True

_SESSION = "mlflow.trace.session"
_REFERENCES = ("expected_response", "expected_facts")


class _Source(Shape):
    source_type: str = ""
    source_id: str = ""


class _Error(Shape):
    error_code: str = ""
    error_message: str = ""


class _Value(Shape):
    value: object = None
    error: _Error = _Error()
    serialized_value: dict[str, object] = {}


class _Assessment(Shape):
    assessment_id: str = ""
    name: str = Field(validation_alias=AliasChoices("assessment_name", "name"))
    source: _Source = _Source()
    feedback: _Value | None = None
    expectation: _Value | None = None
    rationale: str = ""
    metadata: dict[str, object] = {}
    last_update_time: object = None
    overrides: str = ""
    valid: bool = True

    @property
    def is_persons(self) -> bool:
        return self.source.source_type == "HUMAN"


class _Span(Shape):
    parent_span_id: str = Field("", validation_alias=AliasChoices("parent_span_id", "parent_id"))
    attributes: dict[str, object] = {}

    def get(self, name: str) -> object:
        """Each attribute is JSON in a string."""
        written = self.attributes.get(f"mlflow.{name}")
        with suppress(CellError):
            return parse_json(written) if isinstance(written, str) else written
        return written


class _Trace(Shape):
    trace_id: str
    request_time: str = ""
    request: object = None
    response: object = None
    trace_metadata: dict[str, object] = {}
    tags: dict[str, object] = {}
    spans: list[_Span] = []
    assessments: list[_Assessment] = []


def recognises(first: Cells, reading: Reading) -> bool:
    if isinstance(info := first.get("info"), dict):
        return "trace_id" in info and "data" in first
    return "trace_id" in first and ("assessments" in first or {"request", "response", "spans"} <= first.keys())


def cases(records: Rows, reading: Reading) -> list[Case]:
    return cases_of(TITLE, _subjects([(place, row, _trace(place, row)) for place, row in records], reading), reading)


def _trace(place: Place, row: Cells) -> _Trace:
    whole = nested_object(row.get("trace")) or row
    if "info" in whole:
        return shaped(_Trace, nested_object(whole["info"]) | nested_object(whole.get("data")), place, TITLE)
    parts = {name: nested(row.get(name)) or None for name in ("trace_metadata", "tags", "spans", "assessments")}
    return shaped(_Trace, row | parts, place, TITLE)


def _subjects(traces: list[tuple[Place, Cells, _Trace]], reading: Reading) -> Iterator[Subject]:
    everything = [each for *_, trace in traces for each in trace.assessments]
    verdicts = {each.assessment_id for each in everything if not each.is_persons} - {""}
    overrulings = [each for each in everything if each.is_persons and each.overrides in verdicts]
    # Whoever overrides one verdict has them in sight. Their other labels alone would be those that agree.
    unblinded, overruled = {each.source.source_id for each in overrulings}, {each.overrides for each in overrulings}
    sessions: dict[object, list[Cells]] = defaultdict(list)
    of_sessions: dict[object, Subject] = {}
    for place, row, trace in sorted(traces, key=lambda each: each[2].request_time):
        text, session = _text(trace, reading), trace.trace_metadata.get(_SESSION)
        sessions[session].append(text)
        tags = {name: tag for name, tag in trace.tags.items() if not name.startswith("mlflow.")}
        own = with_own_fields(text | {"id": trace.trace_id, "case": session}, tags) | mapped_cells(row, reading)
        subject = Subject(place, own)
        for each in trace.assessments:
            if each.feedback is None:
                continue
            # A verdict that a person overrode is still the judge's: without it, the judge's mistake would vanish.
            if not each.valid and each.assessment_id not in overruled:
                reading.tally("Left out {} that a later assessment overrides.", "assessment")
            elif "chunk_index" in each.metadata:
                reading.tally("Left out {} of a single passage.", "assessment")
            else:
                is_of_session = session and _SESSION in each.metadata
                about = of_sessions.setdefault(session, Subject(place, {"case": session})) if is_of_session else subject
                about.assessments.append(_assessment(each, each.feedback, each.source.source_id in unblinded))
        yield subject
    # MLflow keeps what was said of a whole session on its first trace.
    for session, subject in of_sessions.items():
        subject.cells["history"] = [message for text in sessions[session] for message in _exchange(text)]
        yield subject


def _exchange(text: Cells) -> list[Cells]:
    def last(cell: object) -> str:
        return turns[-1].content if (turns := messages_in(cell)) else as_text(cell)

    return [{"role": "user", "content": last(text["question"])}, {"role": "assistant", "content": last(text["answer"])}]


def _text(trace: _Trace, reading: Reading) -> Cells:
    root = next((span for span in trace.spans if not span.parent_span_id), _Span())
    text = text_cells(root.get("spanInputs") or trace.request, root.get("spanOutputs") or trace.response, reading)
    found = [span.get("spanOutputs") for span in trace.spans if span.get("spanType") == "RETRIEVER"]
    if retrieved := [document for documents in found if isinstance(documents, list) for document in documents]:
        text["contexts"] = retrieved
    for each in trace.assessments:
        if each.name in _REFERENCES and each.expectation and each.valid:
            text["reference"] = each.expectation.value or nested(each.expectation.serialized_value.get("value"))
    return text


def _assessment(given: _Assessment, feedback: _Value, saw_a_verdict: bool) -> Assessment:
    name, who = given.name, given.source.source_id
    if given.is_persons:
        when = given.last_update_time
        return Assessment(
            name, "reviewer", feedback.value, who, given.rationale, None, when, saw_a_verdict, is_text=None
        )
    return Assessment(
        name,
        "judge",
        feedback.value,
        who if given.source.source_type != "CODE" else "",
        given.rationale,
        feedback.error.error_message or feedback.error.error_code,
        settings={"scorer": given.metadata.get("mlflow.assessment.scorerDigest") or ""},
    )
