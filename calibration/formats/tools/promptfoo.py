"""promptfoo: the JSON or JSON Lines of `promptfoo eval --output`."""

import re
from collections.abc import Iterator

from pydantic import Field

from calibration.core.criteria import FAIL, PASS
from calibration.core.errors import MiyarError
from calibration.core.judges import without_secrets
from calibration.core.scale import UNIT
from calibration.formats.cases import Case, Override, Score, Shape, as_text, settled, shaped, with_own_fields
from calibration.formats.columns import COLUMN_OF, squeezed
from calibration.formats.headers import column_key, mapped_columns
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows

TITLE = "promptfoo"

_ITS_KEYS = ("gradingResult", "promptIdx", "evalId", "shareableUrl")
# These pass or fail by the grader's own word, whatever the score beside it.
_SAYS_PASS = re.compile(r"(?:not-)?(?:.*rubric|g-eval|factuality|model-graded-.*|javascript|python|ruby|webhook)")
_GIVES_SCORE = re.compile(r"(?:not-)?(?:context-.*|.*-relevance|similar.*|classifier|pi)")
# The thresholds that hold where an assertion sets none. Those of the `context-` assertions differ by version.
_DEFAULT_THRESHOLDS = {"similar": 0.75, "g-eval": 0.7, "classifier": 1.0, "pi": 0.5}
_USUAL_THRESHOLD = 0.5
# A thumb up or down in promptfoo's viewer.
_HUMAN = "human"
# How the reason starts when the grader failed, and promptfoo wrote 0.
_FAILURES = (
    *("API error", "API call error", "API response error", "Could not parse", "Could not extract JSON"),
    *("Could not perform remote grading", "Error parsing output", "No output", "No embedding", "Embedding not found"),
    *("Unknown error fetching", "Custom function threw error", "Python code execution failed", "Webhook error"),
    *("llm-rubric produced malformed response", "Rate limit", "Malformed response"),
)


class _Assertion(Shape):
    type: str = ""
    metric: str = ""
    value: object = None
    threshold: float | None = None
    weight: float | None = None
    provider: object = None
    rubric_prompt: object = None


class _Grading(Shape):
    passed: bool | None = Field(None, alias="pass")
    score: float | None = None
    reason: str = ""
    comment: str = ""
    assertion: _Assertion = _Assertion()
    metadata: dict[str, object] = {}
    component_results: list["_Grading"] = []


class _Test(Shape):
    description: str = ""
    vars: dict[str, object] = {}
    metadata: dict[str, object] = {}
    options: _Assertion = _Assertion()


class _Result(Shape):
    test_case: _Test = _Test()
    vars: dict[str, object] = {}
    prompt: dict[str, object] = {}
    provider: dict[str, object] | str = {}
    response: dict[str, object] = {}
    grading_result: _Grading = _Grading()


class _Config(Shape):
    default_test: _Test | str = _Test()


class _Output(Shape):
    results: dict[str, object] | list[object] = []
    config: _Config = _Config()
    metadata: dict[str, object] = {}


def recognises(first: Cells, reading: Reading) -> bool:
    results = first.get("results")
    is_output = "results" in results if isinstance(results, dict) else isinstance(results, list) and "stats" in first
    return is_output or _is_its_csv(first) or not first.keys().isdisjoint(_ITS_KEYS)


def _is_its_csv(row: Cells) -> bool:
    """Its columns are named `[provider] prompt`, and hold only each test's overall outcome."""
    return any(re.match(r"\[.+\] ", header) for header in row) and any(
        re.match(r"\[?(PASS|FAIL|ERROR)\b", str(cell)) for cell in row.values()
    )


def cases(records: Rows, reading: Reading) -> list[Case]:
    found = settled(case for place, record in records for case in _cases(place, record, reading))
    if not found:
        raise MiyarError(
            f"{reading.source} holds no single verdict of promptfoo's: only a link, totals or errors. "
            "Write the results with `promptfoo eval --output results.json`."
        )
    return found


def _cases(place: Place, record: Cells, reading: Reading) -> Iterator[Case]:
    is_one = "gradingResult" in record or "promptIdx" in record
    output = _Output(results=[record]) if is_one else shaped(_Output, record, place, TITLE)
    results = output.results.get("results") if isinstance(output.results, dict) else output.results
    default = output.config.default_test if isinstance(output.config.default_test, _Test) else _Test()
    for number, written in enumerate(results if isinstance(results, list) else [], 1):
        own_place = place if is_one else Place(place.source, "result", number)
        result = shaped(_Result, written, own_place, TITLE)
        if result.response.get("output") is None:
            reading.tally("Left out {} where the provider gave no answer.", "test")
            continue
        single = list(_single(result.grading_result))
        gradings = [each for each in single if each.assertion.type != _HUMAN and _is_judged(each.assertion, reading)]
        thumbs = [
            Override("", each.passed, note=each.comment or result.grading_result.comment or None)
            for each in single
            if each.assertion.type == _HUMAN and each.passed is not None
        ]
        options = [result.test_case.options, default.options]
        scores = [
            _score(each, options, output.metadata.get("promptfooVersion"), has_scale=bool(reading.flags.scale))
            for each in gradings
        ]
        yield Case(own_place, _cells(result, gradings, reading), scores, thumbs)


def _single(whole: _Grading) -> Iterator[_Grading]:
    """Each assertion once. promptfoo lists the parts of a set, or of a script's result, again after it."""
    listed, repeated = whole.component_results or [whole], 0
    for grading in listed:
        if repeated:
            repeated -= 1
        elif grading.assertion.type not in ("", "assert-set"):
            repeated = len(grading.component_results)
            yield grading


def _is_judged(assertion: _Assertion, reading: Reading) -> bool:
    if assertion.metric or _SAYS_PASS.fullmatch(assertion.type) or _GIVES_SCORE.fullmatch(assertion.type):
        return True
    reading.ignored[f"{assertion.type} assertions"] = None
    return False


def _cells(result: _Result, gradings: list[_Grading], reading: Reading) -> Cells:
    test, mapped = result.test_case, mapped_columns(reading.flags)
    variables = test.vars | result.vars
    held = {mapped.get(column_key(name)) or COLUMN_OF.get(squeezed(name)): cell for name, cell in variables.items()}
    provider = result.provider
    generator = provider if isinstance(provider, str) else provider.get("label") or provider.get("id")
    known: Cells = {
        "id": test.description,
        "question": as_text(held.get("question") or result.prompt.get("raw")),
        # What the grader was shown, after any contextTransform.
        "contexts": next((each.metadata["context"] for each in gradings if each.metadata.get("context")), None),
        "answer": as_text(result.response["output"]),
        "generator": None if generator == "echo" else without_secrets(str(generator or "")),
    }
    unused = {name: cell for name, cell in variables.items() if mapped.get(column_key(name)) != "question"}
    return with_own_fields(known, test.metadata, unused)


def _score(grading: _Grading, options: list[_Assertion], version: object, *, has_scale: bool) -> Score:
    assertion = grading.assertion
    provider = next((each.provider for each in (assertion, *options) if each.provider), None)
    while isinstance(provider, dict) and "text" in provider:
        provider = provider["text"]
    model, parameters = (provider.get("id"), provider.get("config")) if isinstance(provider, dict) else (provider, None)
    # promptfoo forces a pass where the weight is 0, so that the assertion cannot fail its test.
    passed = None if assertion.weight == 0 else grading.passed
    value, threshold = _value(grading, passed, has_scale=has_scale)
    has_failed = _has_failed(grading)
    prompt = next((each.rubric_prompt for each in (assertion, *options) if each.rubric_prompt), None)
    score = Score(
        assertion.metric or assertion.type,
        value,
        kind=assertion.type,
        model=model if isinstance(model, str) and model not in ("http", "https") else None,
        settings={"type": assertion.type, "version": version or "", "parameters": parameters or ""},
        wording={"rubric": assertion.value, "prompt": prompt},
        threshold=threshold,
        lower_is_better=False,
        reason=None if has_failed else grading.reason or None,
        error=grading.reason or "the grader failed" if has_failed else None,
        passed=passed,
    )
    score.yield_to_outcome()
    return score


def _value(grading: _Grading, passed: bool | None, *, has_scale: bool) -> tuple[object, float | None]:
    """The score, and its threshold in the score's own unit."""
    kind, score, threshold = grading.assertion.type, grading.score, grading.assertion.threshold
    word = None if passed is None else PASS if passed else FAIL
    if not _GIVES_SCORE.fullmatch(kind) and not _SAYS_PASS.fullmatch(kind):
        # A plain check's threshold is in its own unit, such as milliseconds.
        return word or score, None
    if has_scale and threshold is None:
        return word if score is None else score, None
    family, _, measure = kind.removeprefix("not-").partition(":")
    if threshold is None:
        threshold = _DEFAULT_THRESHOLDS.get(family, _USUAL_THRESHOLD if _SAYS_PASS.fullmatch(kind) else None)
    if threshold is not None and measure == "euclidean":
        threshold = 1 / (1 + max(threshold, 0))
    # These report 1 less the score of the plain assertion, and hold the plain score to the threshold.
    if threshold is not None and kind.startswith("not-") and (_GIVES_SCORE.fullmatch(kind) or family == "g-eval"):
        threshold = 1 - threshold
    if family == "similar" and score is not None and threshold is not None:
        # A cosine can be under 0, and a dot product anything.
        if not UNIT.holds(threshold):
            return word or (PASS if score >= threshold else FAIL), None
        score = min(max(score, UNIT.low), UNIT.high)
    return word if score is None else score, threshold


def _has_failed(grading: _Grading) -> bool:
    """A rubric's reason is the grader's prose, and may speak of an error in the answer. The others' are a formula."""
    signs = (
        r"error|exception|timed? ?out" if _GIVES_SCORE.fullmatch(grading.assertion.type) else r"^[\w ]{0,30}API error"
    )
    is_told = grading.reason.startswith(_FAILURES) or re.search(signs, grading.reason, re.IGNORECASE)
    return bool(grading.metadata.get("graderError") or (not grading.score and is_told))
