"""What the tools that hold people's labels come down to: subjects, each assessed by judges and people."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.names import visible
from calibration.core.scale import UNIT, Scale
from calibration.core.shell import shell_word
from calibration.core.wording import listed
from calibration.formats import cells, columns
from calibration.formats.cases import Case, Score, as_text
from calibration.formats.faults import fault_in
from calibration.formats.headers import IGNORE, METADATA, column_key, mapped_columns
from calibration.formats.meanings import Meanings
from calibration.formats.metrics import bare_name, known_metric
from calibration.formats.rating import RaterRole
from calibration.formats.reading import Reading
from calibration.formats.scores import ScoreReader
from calibration.formats.table import Cells, Place

_STARS = Scale(1.0, 5.0)
_MOST_CHOICES = 10
_OF_A_JUDGE = re.compile(r"(?:^|_)(?:llm|judge|grader|gpt\d*|auto|predicted)(?=_|$)")
_OF_A_PERSON = re.compile(r"^(?:human|manual|expert)[_ -]|[_ -](?:human|manual|expert)$")
_OF_NOTES = {*columns.NAMES["reason"], "why", "correction", "remarks"}
# These say nothing of what is rated.
_UNNAMED = {*columns.VALUE_NAMES, *("choice", "choices", "ok", "pass", "annotation", "feedback", "human")}


@dataclass
class Assessment:
    """One rater's answer to the question `name`. A judge's `rater` is its model, where the tool records that."""

    name: str
    role: RaterRole
    value: object
    rater: str = ""
    reason: str | None = None
    error: str | None = None
    created_at: object = None
    saw_a_verdict: bool = False
    # Whether it is a comment, and no rating. None where the file does not say.
    is_text: bool | None = False
    lower_is_better: bool | None = None
    settings: dict[str, object] = field(default_factory=dict)
    # The question that a judge answers, where `name` is only the judge's.
    rates: str = ""


@dataclass
class Subject:
    """A task, record, trace or span. `cells` may use any of the ratings file's names for an item's columns."""

    place: Place
    cells: Cells
    assessments: list[Assessment] = field(default_factory=list)


def cases_of(tool: str, subjects: Iterable[Subject], reading: Reading) -> list[Case]:
    """A case for each subject, with its judges' scores, and one for each person's label."""
    subjects, reading.tool = list(subjects), tool
    _add_rating_fields(subjects, reading)
    questions = _by_name(each for subject in subjects for each in subject.assessments)
    reading.headers.update(dict.fromkeys(own[0].name for own in questions.values()))
    notes = {key for key, own in questions.items() if _is_text(key, own, reading)}
    rated = _ratable({key: own for key, own in questions.items() if key not in notes}, reading)
    for own in rated.values():
        _complete_failed_calls(own)
    asked = [key for key, own in rated.items() if any(each.role == "reviewer" for each in own)]
    cases = []
    for subject in subjects:
        judged = (each for each in subject.assessments if each.role == "judge" and column_key(each.name) in rated)
        scores = [_score(each, asked) for each in judged]
        # The empty value keeps the subject's other fields from being taken for ratings.
        cases.append(Case(subject.place, subject.cells | {"value": None}, scores, names_its_rater=not scores))
    of_question = _question_cells(tool, cases, {key: rated[key] for key in asked}, reading)
    for subject in subjects:
        own = [each for each in subject.assessments if each.role == "reviewer"]
        for label in (each for each in own if column_key(each.name) in asked):
            said = (each.value for each in own if column_key(each.name) in notes and each.rater == label.rater)
            row = {
                "reviewer": label.rater or reading.flags.reviewer or f"{tool} user",
                "value": label.value,
                "reason": "\n".join(map(as_text, filter(None, (label.reason, *said)))),
                "created_at": label.created_at,
                "blind": False if label.saw_a_verdict else None,
            }
            row |= of_question[column_key(label.name)]
            cases.append(Case(subject.place, subject.cells | row, names_its_rater=True, asked=column_key(label.name)))
    if of_people := [own[0].name for key, own in questions.items() if key in notes and own[0].role == "reviewer"]:
        reading.note(
            f"People's answers to {listed(of_people)} are kept as notes on their labels, since they are not ratings."
        )
    return cases


def is_rating(cell: object, reading: Reading) -> bool:
    """Whether it is a word or a number that could be read as a rating with the flags that were given."""
    value = cells.value(cell)
    if value.number is not None:
        return any(scale.holds(value.number) for scale in (UNIT, _STARS, reading.flags.scale or UNIT))
    if reading.flags.values and Meanings(reading.flags.values).explains(value):
        return True
    criteria = map(reading.config.criterion, (*BUILT_IN_CRITERIA, *reading.config.criteria))
    return value.truth is not None or any(each and value.word in each.values for each in criteria)


def is_a_judges(header: str) -> bool:
    return bool(_OF_A_JUDGE.search(column_key(header)))


def flagged_role(name: str, reading: Reading) -> RaterRole | None:
    if column_key(name) in map(column_key, reading.flags.reviewer_columns):
        return "reviewer"
    return "judge" if column_key(name) in map(column_key, reading.flags.judge_columns) else None


def _add_rating_fields(subjects: Sequence[Subject], reading: Reading) -> None:
    """Teams load their judge's score into a labelling tool as one more field."""
    for header in dict.fromkeys(header for subject in subjects for header in subject.cells):
        holders = [subject for subject in subjects if header in subject.cells]
        given = [subject.cells[header] for subject in holders if not cells.is_missing(subject.cells[header])]
        is_free = column_key(header) not in mapped_columns(reading.flags)
        is_score = is_free and is_a_judges(header) and given and all(is_rating(cell, reading) for cell in given)
        if role := flagged_role(header, reading) or ("judge" if is_score else None):
            rates = _OF_A_JUDGE.sub("", column_key(header)).strip("_") or "score"
            for subject in holders:
                rater = header if role == "reviewer" else ""
                subject.assessments.append(Assessment(header, role, subject.cells.pop(header), rater, rates=rates))


def _by_name(assessments: Iterable[Assessment]) -> dict[str, list[Assessment]]:
    questions: dict[str, list[Assessment]] = defaultdict(list)
    for each in assessments:
        if isinstance(each.value, list) and len(each.value) == 1:
            each.value = each.value[0]
        questions[column_key(each.name)].append(each)
    return questions


def _is_text(key: str, own: Sequence[Assessment], reading: Reading) -> bool:
    """Free text, several choices, marked spans and rankings are no ratings."""
    if flagged_role(key, reading):
        return False
    if any(each.is_text or isinstance(each.value, list | dict) for each in own):
        return True
    given = [each.value for each in own if not cells.is_missing(each.value)]
    if own[0].is_text is not None or 2 * sum(is_rating(each, reading) for each in given) > len(given):
        return False
    sentences = {each for each in given if len(str(each).split()) > 3}
    return columns.squeezed(key) in _OF_NOTES or len(sentences) > min(_MOST_CHOICES, len(given) / 2)


def _ratable(questions: dict[str, list[Assessment]], reading: Reading) -> dict[str, list[Assessment]]:
    """A tool also holds topics and latencies, which must not stop the import of its ratings."""
    mapped = mapped_columns(reading.flags)
    questions = {key: own for key, own in questions.items() if mapped.get(key) not in (IGNORE, METADATA)}
    rated = {
        key: own
        for key, own in questions.items()
        if flagged_role(key, reading)
        or known_metric(key)
        or reading.config.criterion(key)
        or any(each.error for each in own)
        or 4 * sum(is_rating(each.value, reading) for each in own) > len(own)
    }
    # People's only question is never passed over: the refusal of its values says how to explain them.
    if not any(each.role == "reviewer" for own in rated.values() for each in own):
        rated |= {key: own for key, own in questions.items() if any(each.role == "reviewer" for each in own)}
    for key, own in questions.items() if rated else ():
        if key not in rated:
            seen = list(dict.fromkeys(cells.value(each.value).text for each in own))[:3]
            reading.note(
                f"{visible(own[0].name)} is left out, since miyar does not know its values as ratings, such as "
                f"{listed(seen)}. To read it, pass --{own[0].role}-column {shell_word(key)}."
            )
    return rated or questions


def _complete_failed_calls(own: Sequence[Assessment]) -> None:
    """A failed call may record no direction or settings. It would then pass for another judge's, and be hidden."""
    scored = next((each for each in own if each.role == "judge" and not each.error), None)
    for each in own:
        if scored and each.error:
            each.lower_is_better = scored.lower_is_better
            each.settings = each.settings if any(each.settings.values()) else scored.settings


def _score(verdict: Assessment, asked: Sequence[str]) -> Score:
    # A field such as `llm_score` rates what people were asked, if they were asked one thing.
    rates = asked[0] if verdict.rates in _UNNAMED and len(asked) == 1 else verdict.rates
    return Score(
        column_key(verdict.name),
        verdict.value,
        kind=rates,
        model=verdict.rater or None,
        settings=verdict.settings,
        lower_is_better=verdict.lower_is_better,
        reason=verdict.reason or None,
        error=verdict.error or None,
        rates=rates,
    )


def _question_cells(
    tool: str, cases: list[Case], asked: dict[str, list[Assessment]], reading: Reading
) -> dict[str, Cells]:
    """The criterion and scale of each question. It has the criterion of the judge that answers it too."""
    scores = ScoreReader(tool, cases, reading)
    judged = {score.rates or score.metric: score.metric for case in cases for score in case.scores}
    found: dict[str, Cells] = {}
    for key, own in asked.items():
        name = _OF_A_PERSON.sub("", key)
        known = known_metric(name)
        if metric := judged.get(key) or judged.get(name):
            criterion: str | None = scores.criterion_of(metric)
        elif len(asked) == 1 and (reading.flags.criterion or name in _UNNAMED):
            criterion = None
        else:
            criterion = (known.criterion if known else None) or bare_name(name)
        declared = reading.config.criterion(criterion or reading.flags.criterion or "")
        is_open = not (reading.flags.scale or (declared and declared.kind == "ordinal"))
        # Where low may be good, the import asks what the numbers mean.
        scale = _plain_scale(own) if is_open and not fault_in(key) and not (known and known.lower_is_better) else None
        if scale:
            reading.note(
                f"People's numbers for {key} are read on the scale {scale}. If that is wrong, give the right one with "
                "--scale."
            )
        found[key] = {"criterion": criterion, "value_scale": scale and str(scale)}
    return found


def _plain_scale(own: Sequence[Assessment]) -> Scale | None:
    numbers = {cells.value(each.value).number for each in own if each.role == "reviewer"}
    given = {number for number in numbers if number is not None}
    if _STARS.high in given and all(number.is_integer() and _STARS.holds(number) for number in given):
        return _STARS
    return UNIT if given - {0, 1} and all(map(UNIT.holds, given)) else None
