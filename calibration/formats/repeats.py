"""Rows that look alike, and rate different answers. Merged, one's label would meet another's verdict."""

import re
from collections import defaultdict
from collections.abc import Sequence

from calibration.core.errors import MiyarError, quoted
from calibration.core.shell import shell_word
from calibration.formats import cells
from calibration.formats.headers import column_key
from calibration.formats.rating import Rating
from calibration.formats.reading import Reading

# A column that says which system gave the answer.
_SYSTEM = re.compile(
    r"(?:model|system|generator|pipeline|variant|experiment|config|configuration|method|arm|bot|chain|retriever|"
    r"prompt_version|מודל|מערכת|(?:ال)?نموذج|(?:ال)?نظام|مدل|سیستم)(?:_(?:name|id|version))?"
)


def tell_rows_apart(ratings: Sequence[Rating], reading: Reading) -> None:
    _name_reviewers_by_sheet(
        [each for each in ratings if each.is_of_column and each.role == "reviewer" and not each.value.is_missing],
        reading,
    )
    # Where a row has the answer, or miyar's own id, it is plain what was rated.
    bare = [each for each in ratings if not _has_text(each) and not (each.item or "").startswith("mi_")]
    if (system := _system_column(bare)) is not None:
        _put_in_runs(bare, system, reading)
    if system is not None or "run" in reading.renamed.values():
        _keep_runs_apart(bare, reading)
    for rows in _alike([each for each in bare if each.is_of_column and not each.value.is_missing]):
        if other := next((each for each in rows if _meaning(each) != _meaning(rows[0])), None):
            raise _refusal(rows[0], other, _telling_column(bare), reading)


def _has_text(rating: Rating) -> bool:
    return rating.content is not None and bool(
        rating.content.rated_text or rating.content.contexts or rating.content.history
    )


def _about(rating: Rating) -> object:
    return (
        rating.run,
        rating.content or rating.item or rating.id,
        rating.language,
        rating.criterion,
        rating.role,
        rating.rater,
    )


def _alike(ratings: Sequence[Rating]) -> list[list[Rating]]:
    """The groups of two or more that one rater gave to what seems one item."""
    groups: dict[object, list[Rating]] = defaultdict(list)
    for rating in ratings:
        groups[_about(rating), rating.repeat, rating.judge_model].append(rating)
    return [rows for rows in groups.values() if len(rows) > 1]


def _meaning(rating: Rating) -> object:
    value = rating.value
    return next((float(each) for each in (value.number, value.truth) if each is not None), value.word)


def _cell(rating: Rating, column: str) -> str:
    return cells.value(rating.metadata.get(column, rating.details.get(column))).text


def _system_column(bare: Sequence[Rating]) -> str | None:
    """A column of systems' names in which rows differ that are otherwise about the same thing."""
    named = dict.fromkeys(name for each in bare for name in (*each.metadata, *each.details))
    systems = [name for name in named if _SYSTEM.fullmatch(column_key(name))]
    groups = _alike(bare) if systems else []
    return next(
        (name for name in systems if any(len({_cell(each, name) for each in rows}) > 1 for rows in groups)), None
    )


def _telling_column(bare: Sequence[Rating]) -> str | None:
    """Of the columns that tell all alike rows apart, the one with the fewest values."""
    groups = _alike(bare)
    telling = [
        name
        for name in dict.fromkeys(name for rows in groups for each in rows for name in each.metadata)
        if all(len({_cell(each, name) for each in rows}) == len(rows) for rows in groups)
    ]
    return min(telling, key=lambda name: len({_cell(each, name) for each in bare}), default=None)


def _put_in_runs(bare: Sequence[Rating], system: str, reading: Reading) -> None:
    """Each system is a run. An id or a run that the file gives is not overruled unasked."""
    for rows in _alike(bare):
        other = next((each for each in rows if _cell(each, system) != _cell(rows[0], system)), None)
        if other and (other.id or other.item or other.run):
            raise _refusal(rows[0], other, system, reading)
    for rating in bare:
        rating.run = rating.run or _cell(rating, system) or None
    reading.renamed[system] = "run"
    reading.metadata.pop(system, None)


def _keep_runs_apart(bare: Sequence[Rating], reading: Reading) -> None:
    """An item is its text, so systems whose answers are not in the file would share one. An id is its run's own."""
    runs: dict[object, set[str | None]] = defaultdict(set)
    for rating in bare:
        runs[rating.content].add(rating.run)
    if any(content and len(names) > 1 for content, names in runs.items()):
        reading.note(
            "People cannot label these rows in miyar, since the file has several systems' ratings without their "
            "answers. Each system is stored as a run of its own. To label them, add a column with the answers."
        )
        for rating in bare:
            if rating.content:
                rating.id, rating.content = rating.id or rating.content.question.strip(), None


def _refusal(first: Rating, other: Rating, column: str | None, reading: Reading) -> MiyarError:
    same = f"this row has the same id or question as {first.place}"
    if column is None:
        return other.place.error(
            f"{same}, and {quoted(other.rater)} rates the two differently. "
            "Give each row an id of its own, or its answer."
        )
    if _SYSTEM.fullmatch(column_key(column)) or other.content:
        key, present = "run", other.run
    else:
        key, present = "item" if other.item else "id", other.item or other.id
    own = [header for header, name in reading.renamed.items() if name == key] or [key] * bool(present)
    flags = " ".join(f"--map {shell_word(f'{header}={key}')}" for header in (*own, column))
    return other.place.error(
        f"{same}, and only the column {quoted(column)} tells the two apart. Keep them apart with {flags}."
    )


def _name_reviewers_by_sheet(labels: Sequence[Rating], reading: Reading) -> None:
    """Sheets that rate the same items under the same header are each one person's copy."""
    sheets: dict[object, set[str]] = defaultdict(set)
    for label in labels:
        sheets[_about(label)].add(label.place.source)
    if any(len(sources) > 1 for sources in sheets.values()):
        reading.note("Several sheets label the same items, so each sheet is taken as a reviewer of its own.")
        for label in labels:
            label.rater = f"{label.rater} ({reading.sheet_names[label.place.source]})"
