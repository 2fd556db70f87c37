"""Inspect: an evaluation log, as `.eval` or as JSON."""

from collections.abc import Iterator
from itertools import chain

from calibration.core.errors import MiyarError
from calibration.core.scale import UNIT
from calibration.formats.cases import Case, Override, Score, Shape, as_text, settled, shaped, with_own_fields
from calibration.formats.columns import COLUMN_OF, squeezed
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, Place, Rows

TITLE = "Inspect"

# Correct, partly correct, incorrect, and no answer.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
# What an edit has for each part that it leaves alone.
_UNCHANGED = "UNCHANGED"
_FAILURES = ("grader_failed", "scoring_failed")


class _Part(Shape):
    text: str = ""


class _Message(Shape):
    role: str = ""
    content: str | list[_Part | str] = ""

    @property
    def text(self) -> str:
        parts = [self.content] if isinstance(self.content, str) else self.content
        return "\n".join(filter(None, (each if isinstance(each, str) else each.text for each in parts)))


class _Choice(Shape):
    message: _Message = _Message()


class _Output(Shape):
    completion: str = ""
    choices: list[_Choice] = []


class _Provenance(Shape):
    author: str = ""
    reason: str = ""


class _Graded(Shape):
    provenance: _Provenance | None = None
    value: object = None
    explanation: str = ""
    reason: str = ""
    history: list["_Graded"] = []


class _Sample(Shape):
    id: str
    epoch: int = 1
    input: str | list[_Message] = ""
    target: str | list[str] = ""
    output: _Output = _Output()
    scores: dict[str, _Graded] = {}
    metadata: dict[str, object] = {}
    store: dict[str, object] = {}
    attachments: dict[str, str] = {}
    error: dict[str, object] = {}


class _Scorer(Shape):
    name: str
    options: dict[str, object] = {}


class _Task(Shape):
    model: str = ""
    model_generate_config: dict[str, object] = {}
    model_roles: dict[str, object] = {}
    packages: dict[str, str] = {}
    scorers: list[_Scorer] = []


class _Log(Shape):
    eval: _Task
    status: str = "started"
    samples: list[object] = []


def recognises(first: Cells, reading: Reading) -> bool:
    return isinstance(task := first.get("eval"), dict) and "task" in task


def cases(records: Rows, reading: Reading) -> list[Case]:
    place, header = next(records)
    log = shaped(_Log, header, place, TITLE)
    inside = ((Place(place.source, "sample", number), each) for number, each in enumerate(log.samples, 1))
    samples = ((place, shaped(_Sample, each, place, TITLE)) for place, each in chain(inside, records))
    found = settled(case for place, sample in samples if (case := _case(place, sample, log.eval, reading)))
    if not found:
        raise MiyarError(
            f"{reading.source} holds no answered sample: only averages or errors. "
            "Run the task again, and do not pass --no-log-samples."
        )
    if log.status != "success":
        reading.note(f"The run's status is {log.status}, so samples may be missing.")
    # A sample on which a scorer raised has no score from it, and that is the judge's failure.
    examples = {score.metric: score for case in found for score in case.scores}
    for case in found:
        error = case.cells.pop("error", "")
        cause = str(error or "no score in the log")
        rated = {score.metric for score in case.scores} | {each.metric for each in case.overrides if not error}
        for name in [name for name in examples if name not in rated]:
            example = examples[name]
            case.scores.append(
                Score(
                    name,
                    None,
                    example.kind,
                    example.model,
                    example.settings,
                    lower_is_better=example.lower_is_better,
                    error=cause,
                )
            )
    return found


def _case(place: Place, sample: _Sample, task: _Task, reading: Reading) -> Case | None:
    def resolved(text: str) -> str:
        return sample.attachments.get(text.removeprefix("attachment://"), text)

    answer = sample.output.completion or next((each.message.text for each in sample.output.choices), "")
    if not answer and not sample.scores:
        reading.tally("Left out {} where the model gave no answer.", "sample")
        return None
    asked = (
        [sample.input] if isinstance(sample.input, str) else [each.text for each in sample.input if each.role == "user"]
    )
    known: Cells = {
        "id": sample.id,
        "question": resolved(asked[-1]) if asked else "",
        "answer": resolved(answer),
        "reference": sample.target if isinstance(sample.target, str) else "\n".join(sample.target),
        "generator": task.model,
        "repeat": sample.epoch if sample.epoch > 1 else None,
        "error": None if not sample.error else as_text(sample.error.get("message")),
    }
    retrieved = {name: each for name, each in sample.store.items() if COLUMN_OF.get(squeezed(name)) == "contexts"}
    scores = [score for name, graded in sample.scores.items() for score in _scores(name, graded, task, reading)]
    edits = [override for name, graded in sample.scores.items() for override in _overrides(name, graded)]
    return Case(place, with_own_fields(known, sample.metadata, retrieved), scores, edits)


def _by_metric(name: str, value: object) -> dict[str, object]:
    values = value if isinstance(value, dict) else {name: value}
    return {metric: _GRADES.get(each, each) if isinstance(each, str) else each for metric, each in values.items()}


def _overrides(name: str, graded: _Graded) -> Iterator[Override]:
    """Each person's last edit of a value. Partial credit is a pass, as it is from the judge."""
    edits = {each.provenance.author: each for each in graded.history if each.provenance and each.value != _UNCHANGED}
    for author, edit in edits.items():
        for metric, value in _by_metric(name, edit.value).items():
            said = value >= UNIT.above_midpoint if isinstance(value, float) and UNIT.holds(value) else value
            yield Override(author, said, metric, edit.provenance.reason or None if edit.provenance else None)


def _scores(name: str, graded: _Graded, task: _Task, reading: Reading) -> Iterator[Score]:
    """A score for each key, where a scorer gives several."""
    if graded.history and (graded.history[0].provenance or graded.history[0].explanation == _UNCHANGED):
        reading.tally("Did not count as the judge's {} that a person added to the log.", "score")
        return
    if graded.history:
        reading.tally("Used the judge's original value for {} that a person edited.", "score")
        graded = graded.history[0]
    scorer = _scorer_of(name, task)
    model, parameters = _grader(scorer, task)
    options = {key: each for key, each in scorer.options.items() if key not in ("model", "model_role")}
    # Earlier versions wrote "incorrect" where they could not read the grader's reply.
    has_failed = graded.reason in _FAILURES or graded.explanation.startswith("Grade not found in model output")
    values = graded.value if isinstance(graded.value, dict) else {name: graded.value}
    for metric, value in values.items():
        if value is not None or has_failed:
            yield Score(
                metric,
                _GRADES.get(value, value) if isinstance(value, str) else value,
                kind=scorer.name if metric == name else "",
                model=model,
                settings={"version": task.packages.get("inspect_ai", ""), "options": options, "parameters": parameters},
                lower_is_better=False if isinstance(value, str) and value in _GRADES else None,
                reason=None if has_failed else graded.explanation or None,
                error=graded.explanation or graded.reason if has_failed else None,
            )


def _scorer_of(name: str, task: _Task) -> _Scorer:
    """Inspect numbers a scorer that is used again: `qa`, `qa1`, `qa2`."""
    named: dict[str, _Scorer] = {}
    for scorer in task.scorers:
        bare = scorer.name.rpartition("/")[2]
        named[next(each for count in range(len(named) + 1) if (each := f"{bare}{count or ''}") not in named)] = scorer
    return named.get(name, _Scorer(name=name))


def _grader(scorer: _Scorer, task: _Task) -> tuple[str | None, object]:
    """The scorer's model and its parameters. With none named, a built-in grader is the model that it grades."""
    role = scorer.options.get("model_role", "grader")
    named = scorer.options.get("model") or task.model_roles.get(
        str(role.get("name") if isinstance(role, dict) else role)
    )
    if named is None and "model_graded" in scorer.name:
        return task.model, task.model_generate_config
    models = [
        each if isinstance(each, dict) else {"model": each} for each in (named if isinstance(named, list) else [named])
    ]
    names = [name for each in models if isinstance(name := each.get("model"), str)]
    return ", ".join(names) or None, [each["config"] for each in models if each.get("config")]
