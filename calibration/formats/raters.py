"""Where a sheet keeps its ratings: in one column of values, or in one for each rater or criterion."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.errors import CellError
from calibration.core.names import visible
from calibration.core.wording import listed
from calibration.formats import cells, columns
from calibration.formats.headers import METADATA, column_key, columns_by_header, mapped_columns
from calibration.formats.metrics import bare_name, known_metric
from calibration.formats.rating import RaterRole
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, columns_of

_BEFORE = r"(?:(?:ציון|דירוג|תיוג|(?:ال)?تقييم|درجة|امتیاز|نمره|برچسب)_)?"
_AFTER = r"(?:_?\d+|_[a-z])?(?:_(?:score|label|rating|verdict|grade|eval|pass))?(?:_?\d+)?"
_PEOPLE = (
    r"human|person|reviewer|annotator|rater|labell?er|אדם|אנושי|בודק|מתייג|إنسان|(?:ال)?بشري|المراجع|انسانی?|بازبین"
)
_HEADERS: dict[RaterRole, re.Pattern[str]] = {
    "reviewer": re.compile(rf"{_BEFORE}(?:{_PEOPLE}){_AFTER}|(?:expert|manual|gold)_(?:score|label|rating)"),
    "judge": re.compile(rf"{_BEFORE}(?:(?:llm_)?judge|llm|grader|ה?שופט|الحكم|داور){_AFTER}"),
}
# A column with more different values than this holds text, and no ratings.
_MOST_WORDS = 10


class RaterColumn(NamedTuple):
    """A column of ratings. With no `role`, the row or a flag says who gave them."""

    role: RaterRole | None
    name: str = ""
    criterion: str | None = None


def rater_columns(rows: Sequence[Cells], reading: Reading, *, has_scores: bool) -> dict[str, RaterColumn]:
    """The columns of values by key: those that flags name and, with no `value` column, those that plainly are."""
    flags, headers = reading.flags, {column_key(header): header for header in columns_of(rows, ())}
    roles: dict[str, RaterRole] = {
        **{column_key(name): "judge" for name in flags.judge_columns},
        **{column_key(name): "reviewer" for name in flags.reviewer_columns},
    }
    named = columns_by_header(headers.values(), reading, kept=roles)
    free = {key: header for key, header in headers.items() if key not in roles and key not in mapped_columns(flags)}
    if "value" not in named.values() or "value" in roles:
        for key, role in _found(rows, free, set(roles.values()), reading, has_scores=has_scores).items():
            roles[key], reading.renamed[visible(free[key])] = role, f"a {role}'s values"
    found = {key: _column(role, key, headers[key], reading) for key, role in roles.items() if key in headers}
    if "value" in named.values() or (roles and not has_scores) or "reviewer" in roles.values():
        return found
    spare = [key for key, header in free.items() if named[header] == METADATA]
    values = [key for key in spare if key in columns.VALUE_NAMES]
    has_person = flags.reviewer or "reviewer" in named.values()
    if not has_person and (has_scores or not (flags.judge or "judge" in named.values())):
        return found
    if len(values) > 1:
        choice = f"--reviewer-column {values[0]}" if has_scores else f"--map {values[0]}=value"
        raise CellError(f"{listed(values)} could each hold the rating. Choose one, as in {choice}.")
    if values:
        reading.renamed[visible(free[values[0]])] = "a reviewer's values" if has_scores else "value"
        return found | {values[0]: RaterColumn("reviewer", values[0]) if has_scores else RaterColumn(None)}
    if has_scores:
        reading.note("It has scores, and no column of labels. If it has one, name it with --reviewer-column.")
        return found
    return {key: RaterColumn(None, "", name) for key in spare if (name := _criterion(key, reading))}


def names_a_person(rows: Sequence[Cells], reading: Reading) -> bool:
    """Whether a column says who labelled each row."""
    named = columns_by_header(columns_of(rows, ()), reading, kept=list(map(column_key, reading.flags.reviewer_columns)))
    return any(
        column == "reviewer" and not _holds_ratings(rows, header, "reviewer", reading, may_be_ids=True)
        for header, column in named.items()
    )


def has_label_column(rows: Sequence[Cells], reading: Reading) -> bool:
    """Whether people's labels have a column to themselves, beside any that are named after criteria."""
    free = {column_key(header): header for header in columns_of(rows, ())}
    return (
        bool(reading.flags.reviewer_columns)
        or not columns.VALUE_NAMES.isdisjoint(free)
        or "reviewer" in _found(rows, free, {"judge"}, reading, has_scores=False).values()
    )


def _found(
    rows: Sequence[Cells], free: dict[str, str], flagged: set[RaterRole], reading: Reading, *, has_scores: bool
) -> dict[str, RaterRole]:
    """Columns that are named as a rater is, and hold ratings where a long sheet would hold names."""
    has_value = any(key in columns.VALUE_NAMES or _criterion(key, reading) for key in free)
    found: dict[str, RaterRole] = {}
    for key, header in free.items():
        rater, _ = _split(key, reading)
        role = next((role for role, pattern in _HEADERS.items() if pattern.fullmatch(rater)), None)
        if role and role not in flagged and _holds_ratings(rows, header, role, reading, may_be_ids=has_value):
            found[key] = role
    # Beside one side's column, a bare `score` is the judge's and a bare `label` the person's.
    sides = {*found.values(), *flagged, *(["judge"] if has_scores else [])}
    others: dict[RaterRole, str] = {"judge": "score", "reviewer": "label"}
    if (found or has_scores) and len(sides) == 1:
        found |= {
            key: role
            for role, key in others.items()
            if role not in sides and key in free and _holds_ratings(rows, free[key], role, reading, plainly=True)
        }
    return found


def _holds_ratings(
    rows: Sequence[Cells],
    header: str,
    role: RaterRole,
    reading: Reading,
    *,
    may_be_ids: bool = False,
    plainly: bool = False,
) -> bool:
    """Under `annotator`, which may hold names, most cells must be ratings. Under `human`, a few words will do."""
    values = Counter(each for row in rows if not (each := cells.value(row.get(header))).is_missing)
    may_be_names = columns.COLUMN_OF.get(columns.squeezed(header)) == role
    ratings = sum(
        count for each, count in values.items() if _is_rating(each, reading, may_be_id=may_be_ids and may_be_names)
    )
    is_few_words = 0 < len(values) <= _MOST_WORDS and all(len(each.text) < 30 for each in values)
    return 2 * ratings > values.total() or (
        not may_be_names and not plainly and is_few_words and (ratings > 0 or role == "reviewer")
    )


def _is_rating(value: cells.Value, reading: Reading, *, may_be_id: bool) -> bool:
    if value.number is not None:
        return not (may_be_id and value.number.is_integer())
    criteria = (reading.config.criterion(name) for name in (*BUILT_IN_CRITERIA, *reading.config.criteria))
    return (
        value.truth is not None
        or value.text.startswith("=")
        or (not (may_be_id and len(value.word) == 1) and any(each and value.word in each.values for each in criteria))
    )


def _criterion(key: str, reading: Reading) -> str | None:
    if key in BUILT_IN_CRITERIA or key in reading.config.criteria:
        return key
    known = known_metric(key)
    return known.criterion or bare_name(key) if known and not known.general else None


def _split(key: str, reading: Reading) -> tuple[str, str | None]:
    """`human_faithfulness` and `faithfulness_human` as a rater and a criterion."""
    words = re.findall(r"[^_()\[\]]+", key)
    for size in range(len(words), 0, -1):
        for part, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            if criterion := _criterion("_".join(part), reading):
                return "_".join(rest), criterion
    return key, None


def _column(role: RaterRole, key: str, header: str, reading: Reading) -> RaterColumn:
    rater, criterion = _split(key, reading)
    return RaterColumn(role, rater if criterion and rater else visible(header), criterion)
