"""Where a sheet keeps its ratings: in one column of values, or in one for each rater or criterion."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.errors import CellError
from calibration.core.names import visible
from calibration.core.scale import Scale
from calibration.core.shell import shell_word
from calibration.core.wording import listed
from calibration.formats import cells, columns
from calibration.formats.faults import is_fault
from calibration.formats.headers import METADATA, column_key, columns_by_header, is_reached_into, mapped_columns
from calibration.formats.meanings import Meanings
from calibration.formats.metrics import bare_name, known_metric
from calibration.formats.rating import RaterRole
from calibration.formats.reading import Reading
from calibration.formats.table import Cells, columns_of
from calibration.formats.values import is_preference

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
_CELLS_LOOKED_AT = 200
_GRADES = Scale(0.0, 10.0)
_NO_RATINGS = re.compile(
    r"(?:.*_)?(?:id|index|idx|number|no|#|latency|time|duration|seconds|ms|cost|tokens|temperature|k|weight|count|"
    r"length|version|turn|confidence|at|model|system)(?:_\(\d+\))?"
)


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
    free = {key: header for key, header in free.items() if not is_reached_into(key, flags)}
    if "value" not in named.values() or "value" in roles:
        for key, role in _found(rows, free, set(roles.values()), reading, has_scores=has_scores).items():
            roles[key], reading.renamed[visible(free[key])] = role, f"a {role}'s values"
    found = {key: _column(role, key, headers[key], reading) for key, role in roles.items() if key in headers}
    if "value" in named.values():
        return found
    spare = {key: header for key, header in free.items() if named[header] == METADATA and key not in roles}
    naming = {column: header for header, column in named.items() if column_key(header) not in roles}
    sides = {*roles.values(), *(["judge"] if has_scores else [])}
    if not sides:
        has_rater = flags.reviewer or flags.judge or "reviewer" in naming or "judge" in naming
        return _of_named_raters(spare, reading) if has_rater else {}
    for role in _HEADERS.keys() - sides:
        is_named = role in naming or (role == "reviewer" and bool(flags.reviewer))
        found |= _of_other_side(rows, spare, role, naming.get(role), reading, is_named=is_named)
    return found


def _of_named_raters(spare: dict[str, str], reading: Reading) -> dict[str, RaterColumn]:
    """The values of a sheet whose rows, or a flag, say who gave them."""
    values = [key for key in spare if key in columns.VALUE_NAMES]
    if len(values) > 1:
        raise CellError(f"{listed(values)} could each hold the rating. Choose one, as in --map {values[0]}=value.")
    if values:
        reading.renamed[visible(spare[values[0]])] = "value"
        return {values[0]: RaterColumn(None)}
    return {key: RaterColumn(None, "", name) for key in spare if (name := _criterion(key, reading))}


def _of_other_side(
    rows: Sequence[Cells],
    spare: dict[str, str],
    role: RaterRole,
    names: str | None,
    reading: Reading,
    *,
    is_named: bool,
) -> dict[str, RaterColumn]:
    """The labels beside a judge's column, or the verdicts beside a person's. `names` is the column that says whose."""
    values = [key for key in spare if key in columns.VALUE_NAMES]
    if is_named and len(values) == 1:
        reading.renamed[visible(spare[values[0]])] = f"a {role}'s values"
        return {values[0]: RaterColumn(role, values[0])}
    likely = [visible(spare[key]) for key in values or _like_ratings(rows, spare, reading, or_words=names is not None)]
    what = "people's labels" if role == "reviewer" else "a judge's verdicts"
    flag = f"--{role}-column {shell_word(likely[0]) if likely else 'HEADER'}"
    if names and likely:
        holds_numbers = any(each.number is not None for each in _values(rows, names))
        raise CellError(
            f"the column {visible(names)} seems to say who rated each row, and {' or '.join(likely[:10])} could hold "
            f"{what}. Choose the column of ratings, as in {flag}."
            + (f" If {visible(names)} holds the ratings, use --{role}-column {shell_word(names)}." * holds_numbers)
            + f" If there is none, use --map {shell_word(names + '=metadata')}."
        )
    if likely and (values or not reading.tool):
        reading.note(f"No column is read as {what}. If {' or '.join(likely[:10])} holds them, name it as in {flag}.")
    elif is_named:
        reading.note(f"No column is read as {what}. If one holds them, name it with {flag}.")
    return {}


def _values(rows: Sequence[Cells], header: str) -> Counter[cells.Value]:
    return Counter(each for row in rows if not (each := cells.value(row.get(header))).is_missing)


def _is_few_words(values: Counter[cells.Value]) -> bool:
    return 0 < len(values) <= _MOST_WORDS and all(len(each.text) < 30 for each in values)


def _like_ratings(rows: Sequence[Cells], spare: dict[str, str], reading: Reading, *, or_words: bool) -> list[str]:
    """The columns whose cells could be ratings, the likeliest first. `or_words` takes a team's own words too."""
    plain, worded = [], []
    for key, header in spare.items():
        filled = (row for row in rows if not cells.is_blank(row.get(header)))
        values = _values([] if _NO_RATINGS.fullmatch(key) else list(islice(filled, _CELLS_LOOKED_AT)), header)
        numbers = [each.number for each in values if each.number is not None and not each.is_percent]
        ratings = sum(count for each, count in values.items() if _is_rating(each, reading))
        if 2 * ratings > values.total() and all(map((reading.flags.scale or _GRADES).holds, numbers)):
            plain.append(key)
        elif or_words and _is_few_words(values) and not numbers and len(values) > 1:
            worded.append(key)
    return plain + worded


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
    titled = {
        key: role for key in free for role, pattern in _HEADERS.items() if pattern.fullmatch(_split(key, reading)[0])
    }
    spare = {
        key: header
        for key, header in free.items()
        if key not in titled and columns.squeezed(key) not in columns.COLUMN_OF
    }
    found: dict[str, RaterRole] = {}
    for key, role in titled.items():
        may_be_ids = has_value or _may_be_ids(rows, free[key], spare, reading)
        if role not in flagged and _holds_ratings(rows, free[key], role, reading, may_be_ids=may_be_ids):
            found[key] = role
    if not has_value:
        found |= {
            key: role
            for key, role in titled.items()
            if role not in flagged
            and _holds_own_words(rows, key, titled, free, is_beside_labels="reviewer" in {*found.values(), *flagged})
        }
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


def _may_be_ids(rows: Sequence[Cells], header: str, spare: dict[str, str], reading: Reading) -> bool:
    """Whole numbers under `annotator` are taken for ratings only where no other column could hold those."""
    if columns.COLUMN_OF.get(columns.squeezed(header)) != "reviewer":
        return False
    is_binary = {each.number for each in _values(rows, header)} == {0, 1}
    return bool(_like_ratings(rows, spare, reading, or_words=not is_binary))


def _holds_own_words(
    rows: Sequence[Cells], key: str, titled: dict[str, RaterRole], free: dict[str, str], *, is_beside_labels: bool
) -> bool:
    """Words under `judge` or `annotator` are no names if the other side uses them too.

    Nor are a judge's several words beside a column of labels: with no verdicts, its name would be there for nothing.
    """
    own = _values(rows, free[key])
    words = {each.word for each in own if each.number is None}
    others = (each.word for other, role in titled.items() if role != titled[key] for each in _values(rows, free[other]))
    is_judge = titled[key] == "judge" and is_beside_labels and len(words) > 1
    return _is_few_words(own) and (is_judge or not words.isdisjoint(others))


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
    values = _values(rows, header)
    may_be_names = columns.COLUMN_OF.get(columns.squeezed(header)) == role
    ratings = sum(
        count for each, count in values.items() if _is_rating(each, reading, may_be_id=may_be_ids and may_be_names)
    )
    return 2 * ratings > values.total() or (
        not may_be_names
        and not plainly
        and _is_few_words(values)
        and (ratings > 0 or role == "reviewer" or len(values) > 1)
    )


def _is_rating(value: cells.Value, reading: Reading, *, may_be_id: bool = False) -> bool:
    if value.number is not None:
        return not (may_be_id and value.number.is_integer())
    criteria = (reading.config.criterion(name) for name in (*BUILT_IN_CRITERIA, *reading.config.criteria))
    return (
        value.truth is not None
        or value.text.startswith("=")
        or (not may_be_id and len(value.word) > 1 and is_preference(value))
        or (bool(reading.flags.values) and Meanings(reading.flags.values).explains(value))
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
            name = "_".join(part)
            if criterion := _criterion(name, reading) or (name if is_fault(name) else None):
                return "_".join(rest), criterion
    return key, None


def _column(role: RaterRole, key: str, header: str, reading: Reading) -> RaterColumn:
    rater, criterion = _split(key, reading)
    return RaterColumn(role, rater if criterion and rater else visible(header), criterion)
