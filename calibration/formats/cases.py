"""What every tool's results come down to: cases, each with a score from each metric."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from calibration.core.criteria import FAIL, PASS
from calibration.core.judges import is_secret
from calibration.formats import columns
from calibration.formats.columns import squeezed
from calibration.formats.headers import column_key
from calibration.formats.table import Cells, Place

OWN_WORDING = "each case's own"


@dataclass
class Score:
    """One metric's output on one case. `metric` is its name in the file, and `kind` the tool's, if that is another.

    `settings` and `wording` go into the fingerprint. In either, None stands for what this case does not show.
    """

    metric: str
    value: object
    kind: str = ""
    model: str | None = None
    settings: dict[str, object] = field(default_factory=dict)
    # Rubrics, which are the judge's where most cases have the same, and otherwise part of the cases.
    wording: dict[str, object] = field(default_factory=dict)
    threshold: float | None = None
    lower_is_better: bool | None = None
    reason: str | None = None
    claims: tuple[str, ...] = ()
    error: str | None = None
    # What the value would be if a claim that the passages are silent on failed.
    strict_value: float | None = None
    # Worked out by miyar from another metric's log.
    is_derived: bool = False
    # The question that it answers, where `metric` only names the judge.
    rates: str = ""
    # The tool's own pass or fail.
    passed: bool | None = None

    def yield_to_outcome(self) -> None:
        """Where the score and its threshold would not give the outcome that the tool acted on, take that outcome."""
        if self.passed is not None and self.threshold is not None and isinstance(self.value, int | float):
            score, threshold = round(self.value, 6), round(self.threshold, 6)
            if self.passed != (score <= threshold if self.lower_is_better else score >= threshold):
                self.value = PASS if self.passed else FAIL


class Override(NamedTuple):
    """A person's own rating, given in the tool beside its verdicts. With no `metric`, it is of the whole case."""

    reviewer: str
    value: object
    metric: str | None = None
    note: str | None = None


@dataclass
class Case:
    """One test case of a tool, with its scores. `cells` may use any of the ratings file's column names."""

    place: Place
    cells: Cells
    scores: list[Score] = field(default_factory=list)
    overrides: list[Override] = field(default_factory=list)
    # Its cells are a named reviewer's label or else a bare item, whatever the flags say.
    names_its_rater: bool = field(default=False, kw_only=True)
    # The name of the question that such a label answers, which may say that a yes is a fault.
    asked: str = field(default="", kw_only=True)


class Shape(BaseModel):
    """The part of a tool's record that miyar reads. Keys may be in camelCase, and null is as good as absent."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, record: object) -> object:
        return {key: each for key, each in record.items() if each is not None} if isinstance(record, dict) else record


AnyShape = TypeVar("AnyShape", bound=Shape)


def shaped(shape: type[AnyShape], record: object, place: Place, tool: str) -> AnyShape:
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "this"
        raise place.error(
            f"{where} is not in the form that {tool} writes ({fault['msg']}). Save the results again."
        ) from None


def with_own_fields(known: Cells, *own: Mapping[str, object]) -> Cells:
    """What the tool recorded, and the user's own fields beside it. Those may describe the item, and rate nothing."""
    cells = {column: cell for column, cell in known.items() if cell not in (None, "", [])}
    for fields in own:
        for name, cell in fields.items():
            column = columns.COLUMN_OF.get(squeezed(name))
            if name.startswith("_") or is_secret(name) or (column in cells and cell == cells[column]):
                continue
            is_free = column is None or (column in columns.OF_ITEM and column not in cells)
            header = name if is_free else f"own_{name}"
            if column_key(header) not in map(column_key, cells):
                cells[header] = cell
    return cells


def as_text(output: object) -> str:
    """An answer that is structured, as its judge was shown it."""
    return output if isinstance(output, str) else "" if output is None else json.dumps(output, ensure_ascii=False)


def settled(cases: Iterable[Case]) -> list[Case]:
    """The cases, with each metric told from its namesakes and given the settings that only some cases show."""
    cases = list(cases)
    _unify_spellings(cases)
    _number_namesakes(cases)
    for scores in by_metric(cases).values():
        for key in {key for score in scores for key in score.settings}:
            shown = [score.settings[key] for score in scores if score.settings.get(key) is not None]
            usual = _commonest(shown)
            for score in scores:
                if key in score.settings and score.settings[key] is None:
                    score.settings[key] = usual
        for key in {key for score in scores for key in score.wording}:
            shown = [score.wording[key] for score in scores if score.wording.get(key) is not None]
            usual = _commonest(shown)
            usual = usual if 2 * shown.count(usual) > len(shown) else OWN_WORDING
            for score in scores if shown else ():
                score.settings[key] = usual
    _drop_shared_ids(cases)
    return cases


def by_metric(cases: Iterable[Case]) -> dict[str, list[Score]]:
    scores: dict[str, list[Score]] = defaultdict(list)
    for case in cases:
        for score in case.scores:
            scores[score.metric].append(score)
    return scores


def _commonest(values: list[object]) -> object:
    counts = Counter(map(repr, values))
    return max(values, key=lambda each: (counts[repr(each)], repr(each)), default=None)


def _unify_spellings(cases: list[Case]) -> None:
    alike: dict[str, list[Score]] = defaultdict(list)
    for name, scores in by_metric(cases).items():
        alike[column_key(name)] += scores
    for scores in alike.values():
        usual = str(_commonest([score.metric.strip() for score in scores]))
        for score in scores:
            score.metric = usual


def _number_namesakes(cases: list[Case]) -> None:
    """Where a case has one name twice, one is `NAME#2`. Model and rubric say which, and only then their order."""
    twice = {
        name for case in cases for name, count in Counter(each.metric for each in case.scores).items() if count > 1
    }
    for name in twice:
        own = [scores for case in cases if (scores := [each for each in case.scores if each.metric == name])]
        uses = Counter(repr(score.wording) for scores in own for score in scores if score.wording)
        # A failed call may show no rubric, and is then told only by its place.
        is_shown = all(score.wording for scores in own for score in scores)
        slots = []
        for scores in own:
            seen: Counter[tuple[str, ...]] = Counter()
            for score in scores:
                recurs = is_shown and 2 * uses[repr(score.wording)] >= len(own)
                judge = score.model or "", score.kind, repr(score.wording) if recurs else ""
                seen[judge] += 1
                slots.append((score, (*judge, seen[judge])))
        numbers = {slot: number for number, slot in enumerate(sorted({slot for _, slot in slots}), 1)}
        for score, slot in slots:
            score.metric += f"#{numbers[slot]}" if numbers[slot] > 1 else ""


def _drop_shared_ids(cases: list[Case]) -> None:
    """A test's name is its case only if no other question has it."""
    questions: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        questions[str(case.cells.get("id"))].add(str(case.cells.get("question") or case.cells.get("history")))
    for case in cases:
        if "id" in case.cells and len(questions[str(case.cells["id"])]) > 1:
            case.cells.setdefault("test", case.cells.pop("id"))
