"""DeepEval: a saved test run, or the result of `evaluate()` as JSON.

Only its verbose log records a metric's mode, rubric, claims and verdicts on each claim.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pydantic import AliasChoices, Field
from pydantic.alias_generators import to_snake

from calibration.core.errors import CellError, MiyarError
from calibration.core.identity import digest
from calibration.core.names import key_of
from calibration.formats.cases import Case, Score, Shape, as_text, by_metric, settled, shaped, with_own_fields
from calibration.formats.columns import SAME_TEST
from calibration.formats.json_text import parse_json
from calibration.formats.lists import passages
from calibration.formats.metrics import bare_name, known_metric
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows

TITLE = "DeepEval"

_OF_CASE = ("metricsData", "metrics_data", "metricsMetadata", "metrics_metadata")
_OF_RUN = {"testRunData", "testRunLink", "testCases", "test_results", "metricsScores", "confident_link"}
# Lower was better in these until 4.2, and no file says which version wrote it.
_TURNED_ROUND = ("hallucination", "bias", "toxicity", "misuse")
# Higher was always better here, though strict mode once gave it the threshold 0, which passes everything.
_NEVER_TURNED = ("role_violation",)
# These judge the answer against `context`, where the others take `retrieval_context`.
_READS_CONTEXT = ("hallucination",)
_SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
_PENALIZE = "penalize_ambiguous_claims"

_HEADING = re.compile(
    r"(?:\A|\s\n ?\n)(Truths|Claims|Statements|Verdicts|Criteria|Evaluation Steps|Rubric|Score)\b[^:\n]{0,40}:"
)
# Claims are put in quotes with nothing escaped, so only the layout says where one ends.
_BETWEEN_CLAIMS = re.compile(r'",\r?\n {4}"')
_UNSURE = ("idk", "borderline")


class _Metric(Shape):
    name: str = Field(validation_alias=AliasChoices("name", "metric"), min_length=1)
    score: float | None = None
    threshold: float | None = None
    success: bool | None = None
    reason: str | None = None
    error: str | None = None
    strict_mode: bool = False
    evaluation_model: str | None = None
    verbose_logs: str = ""


class _Turn(Shape):
    role: str = ""
    content: str = ""
    retrieval_context: list[object] = []
    tools_called: list[dict[str, object]] = []
    # Before version 3, a turn was a test case: an input with its output.
    input: str = ""
    actual_output: str = ""

    @property
    def message(self) -> dict[str, object]:
        if not self.role:
            return {"input": self.input, "output": self.actual_output}
        calls = [
            {"name": each.get("name"), "args": each.get("inputParameters") or each.get("input_parameters")}
            for each in self.tools_called
        ]
        return {"role": self.role, "content": self.content, "tool_calls": calls}


class _Span(Shape):
    name: str = ""
    input: object = None
    output: object = None
    expected_output: object = None
    retrieval_context: list[object] | str = []
    context: list[object] | str = []
    metrics: list[_Metric] = Field([], validation_alias=AliasChoices(*_OF_CASE))


class _TestCase(Shape):
    trace: dict[str, object] = {}
    name: str = ""
    input: object = None
    actual_output: object = None
    expected_output: object = None
    retrieval_context: list[object] | str = []
    context: list[object] | str = []
    turns: list[_Turn] = []
    expected_outcome: str = ""
    tags: list[str] = []
    metadata: dict[str, object] = {}
    additional_metadata: dict[str, object] = {}
    metrics: list[_Metric] = Field([], validation_alias=AliasChoices(*_OF_CASE))


class _Run(Shape):
    test_cases: list[object] = Field([], validation_alias=AliasChoices("testCases", "test_results"))
    conversational_test_cases: list[object] = []
    hyperparameters: dict[str, object] = {}


def recognises(first: Cells, reading: Reading) -> bool:
    return not first.keys().isdisjoint((*_OF_CASE, *_OF_RUN))


def cases(records: Rows, reading: Reading) -> list[Case]:
    found = settled(case for place, record in records for case in _cases(place, record, reading))
    if not found:
        raise MiyarError(
            f"{reading.source} holds no test case: only a link to Confident AI, or averages. "
            "Set DEEPEVAL_RESULTS_FOLDER, run the tests again, and import the file that appears there."
        )
    unclear = {name for name, scores in by_metric(found).items() if not _settle_direction(name, scores, reading)}
    for case in found:
        case.scores = [each for score in case.scores if score.metric not in unclear for each in _with_strict(score)]
    if strict := next((name for name, scores in by_metric(found).items() if scores[0].is_derived), None):
        reading.note(
            f"miyar adds a stricter judge, {strict}, worked out from DeepEval's log. It fails a claim that the "
            "passages do not mention, which DeepEval passes."
        )
    return found


def _cases(place: Place, record: Cells, reading: Reading) -> Iterator[Case]:
    is_run = record.keys().isdisjoint(_OF_CASE)
    run = shaped(_Run, record.get("testRunData") or record, place, TITLE) if is_run else _Run(test_cases=[record])
    for number, written in enumerate((*run.test_cases, *run.conversational_test_cases), 1):
        own_place = Place(place.source, "test case", number) if is_run else place
        test = shaped(_TestCase, written, own_place, TITLE)
        known: Cells = {
            "id": None if re.fullmatch(r"(conversational_)?test_case_\d+", test.name) else test.name,
            "question": as_text(test.input),
            "contexts": test.retrieval_context or test.context,
            "answer": as_text(test.actual_output),
            "reference": as_text(test.expected_output),
            "tags": ", ".join(test.tags),
        }
        known |= _whole_conversation(test) if test.turns else {}
        cells = with_own_fields(known, test.metadata, test.additional_metadata, run.hyperparameters)
        yield from _by_text(own_place, cells, test)


def _whole_conversation(test: _TestCase) -> Cells:
    retrieved = dict.fromkeys(text for turn in test.turns for text in passages(turn.retrieval_context))
    return {
        "history": [turn.message for turn in test.turns],
        "contexts": list(retrieved) or test.context,
        "reference": test.expected_outcome,
    }


def _by_text(place: Place, cells: Cells, test: _TestCase) -> Iterator[Case]:
    """A case for each text that the metrics of a test case, and of its spans, were shown."""
    spans = [
        shaped(_Span, span, place, TITLE)
        for kind in _SPANS
        if isinstance(listed := test.trace.get(kind) or test.trace.get(to_snake(kind)), list)
        for span in listed
    ]
    # A trace repeats the metrics of its test case.
    trace, own = shaped(_Span, test.trace, place, TITLE), {each.name for each in test.metrics}
    whole = _Span(metrics=[*test.metrics, *(each for each in trace.metrics if each.name not in own)])
    owners = Counter(name for name, _ in {(each.name, span.name) for span in (whole, *spans) for each in span.metrics})
    cases = [Case(place, cells)]
    for span in (whole, *spans):
        for metric in span.metrics:
            gold = (span.context or test.context) if bare_name(metric.name) in _READS_CONTEXT else None
            given = {
                "question": as_text(span.input),
                "contexts": gold or span.retrieval_context,
                "answer": as_text(span.output),
                "reference": as_text(span.expected_output),
            }
            shown = cells | {column: cell for column, cell in given.items() if cell}
            if not (case := next((each for each in cases if each.cells == shown), None)):
                cases.append(case := Case(place, shown))
            case.scores.append(score := _score(metric))
            # One metric on two components is two judges.
            if span.name and owners[metric.name] > 1:
                score.metric, score.kind = f"{metric.name} on {span.name}", metric.name
    kept = [each for each in cases if each.scores] or cases
    if len(kept) > 1:
        mark = {SAME_TEST: digest("test-case/1", as_text(cells))[:12]}
        for case in kept:
            case.cells = case.cells | mark
    for other in kept[1:]:
        # A label that gives only the test's name must find one item.
        if "id" in other.cells:
            other.cells["case"] = other.cells.pop("id")
    yield from kept


def _score(metric: _Metric) -> Score:
    log = _read_log(metric.verbose_logs)
    score = Score(
        metric.name,
        metric.score,
        model=metric.evaluation_model,
        settings={"strict_mode": metric.strict_mode, "mode": log.mode},
        wording=log.wording,
        threshold=metric.threshold,
        lower_is_better=_shown_direction(metric),
        reason="\n".join(dict.fromkeys(filter(None, [metric.reason, *log.objections]))) or None,
        claims=log.doubted_claims,
        error=metric.error,
        passed=metric.success,
    )
    if key_of(metric.name) == "faithfulness":
        score.settings[_PENALIZE] = log.penalized(metric.score, all_or_nothing=metric.strict_mode)
        score.strict_value = log.strict_score
    return score


def _shown_direction(metric: _Metric) -> bool | None:
    """Whether lower is better, if this case shows it."""
    if bare_name(metric.name) in _NEVER_TURNED:
        return False
    if metric.strict_mode and metric.threshold is not None:
        return metric.threshold == 0
    if metric.error or metric.score is None or metric.success is None or metric.threshold in (None, metric.score):
        return None
    return metric.success == (metric.score < (metric.threshold or 0))


def _settle_direction(name: str, scores: list[Score], reading: Reading) -> bool:
    """Give all of a metric's scores one direction. False where nothing tells which."""
    shown = [score.lower_is_better for score in scores if score.lower_is_better is not None]
    judge, is_turned = f"{reading.flags.judge or TITLE.lower()}/{name}", bare_name(name) in _TURNED_ROUND
    declared = reading.flags.lower_is_better or reading.config.judge(judge).lower_is_better
    if is_turned and not shown and declared is None and any(score.value is not None for score in scores):
        reading.note(
            f"{name} is left out, since the file does not show whether high or low scores pass, and DeepEval 4.2 "
            f'reversed that. Set lower_is_better under [judges."{judge}"] in miyar.toml.'
        )
        return False
    known = known_metric(name)
    unshown = declared if declared is not None else known and known.lower_is_better
    is_lower = (not known or known.lower_is_better) and (2 * sum(shown) > len(shown) if shown else unshown)
    for score in scores:
        score.lower_is_better = score.settings["lower_is_better"] = bool(is_lower)
        if score.settings["strict_mode"] and not is_lower and score.threshold == 0:
            # Strict mode passes only a perfect score.
            score.threshold = 1.0
        else:
            score.yield_to_outcome()
    return True


def _with_strict(score: Score) -> Iterator[Score]:
    yield score
    if _PENALIZE in score.settings and not score.settings[_PENALIZE] and score.settings["mode"] == "":
        yield replace(
            score,
            metric=f"{score.metric}-strict",
            kind=score.metric,
            value=score.strict_value,
            settings={"derived": "the share of claims that the passages support"},
            threshold=None,
            passed=None,
            is_derived=True,
        )


class _Log(NamedTuple):
    """`mode` is "" for the usual one, and None where the log does not show it, as `verdicts` is."""

    mode: str | None
    wording: dict[str, object]
    verdicts: list[str] | None
    objections: list[str]
    doubted_claims: tuple[str, ...]

    @property
    def strict_score(self) -> float | None:
        return None if self.verdicts is None else self._share("yes")

    def _share(self, *passing: str) -> float:
        return sum(each in passing for each in self.verdicts) / len(self.verdicts) if self.verdicts else 1.0

    def penalized(self, score: float | None, *, all_or_nothing: bool) -> bool | None:
        """Whether unsure claims failed. None where the score would be the same either way."""
        strict, lenient = self._share("yes"), self._share("yes", *_UNSURE)
        if all_or_nothing:
            strict, lenient = math.floor(strict), math.floor(lenient)
        return None if score is None or strict == lenient else abs(score - strict) < abs(score - lenient)


def _read_log(text: str) -> _Log:
    if text.startswith("Decided by System One ("):
        return _Log("system_one", {}, None, [], ())
    parts = _HEADING.split(text)
    sections = {name: body.strip() for name, body in zip(parts[1::2], parts[2::2], strict=True)}
    judged = _judged(sections.get("Verdicts", ""))
    verdicts = None if judged is None else [verdict for verdict, _ in judged]
    is_hybrid = any(reason.startswith("P(yes)=") for _, reason in judged or ())
    listed = (sections.get("Claims") or sections.get("Statements", "")).strip("[]").strip()
    claims = _BETWEEN_CLAIMS.split(listed[1:-1]) if listed else []
    # With other numbers of each, nothing says which verdict is on which claim.
    paired = zip(claims, verdicts, strict=True) if verdicts and len(claims) == len(verdicts) else ()
    return _Log(
        "hybrid" if is_hybrid else "" if judged or "Criteria" in sections else None,
        _wording(sections),
        verdicts,
        [reason for verdict, reason in judged or () if claims and verdict != "yes" and not is_hybrid],
        tuple(claim for claim, verdict in paired if verdict != "yes"),
    )


def _judged(section: str) -> list[tuple[str, str]] | None:
    """Each verdict, with its reason."""
    with suppress(CellError):
        listed = parse_json(section)
        if isinstance(listed, list) and all(isinstance(each, dict) and "verdict" in each for each in listed):
            return [(str(each["verdict"]).strip().lower(), str(each.get("reason") or "")) for each in listed]
    return None


def _wording(sections: dict[str, str]) -> dict[str, object]:
    """A G-Eval metric's task. Given criteria, it writes its steps anew in each run, so those are left out."""
    given = {name: body for name, body in sections.items() if body != "None"}
    task = "Criteria" if "Criteria" in given else "Evaluation Steps"
    return {name.lower().replace(" ", "_"): given[name] for name in (task, "Rubric") if name in given}
