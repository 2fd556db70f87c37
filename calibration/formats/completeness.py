"""Checks a file that could be read: it must hold what an import needs, and no conflicting rows."""

from collections import defaultdict
from collections.abc import Sequence

from calibration.core.errors import NoRowsError, quoted
from calibration.core.names import visible
from calibration.formats import columns
from calibration.formats.headers import column_key, mapped_columns
from calibration.formats.rating import Rating
from calibration.formats.reading import Reading

_OF_AVERAGES = ("mean", "average", "avg", "metric", "metrics", "std")


def check_complete(ratings: Sequence[Rating], reading: Reading) -> None:
    if not ratings:
        why = " ".join(note.removeprefix(f"{reading.source}: ") for note in reading.notes)
        raise NoRowsError(f"{reading.source} has no rows. {why or 'Give a file with a row for each rating.'}")
    flags, first, keys = reading.flags, ratings[0].place, set(map(column_key, reading.headers))
    found = f"Its columns are: {', '.join(list(map(visible, reading.headers))[:20])}."
    wanted = {
        **{column_key(name): "--judge-column" for name in flags.judge_columns},
        **{column_key(name): "--reviewer-column" for name in flags.reviewer_columns},
    }
    for key, flag in wanted.items():
        if key not in keys:
            raise first.error(f"there is no column {quoted(key)} for {flag}. {found}")
    if unmapped := [key for key in mapped_columns(flags) if key not in keys]:
        reading.note(f"There is no column {quoted(unmapped[0])} for --map. {found}")
    if reading.columns.isdisjoint((*columns.TEXT, "item", "id")):
        if reading.tool or not keys.isdisjoint(_OF_AVERAGES):
            raise first.error(
                "the file has only averages, or scores with no question, answer or id. miyar needs a row for each "
                f"answer: in Ragas, save result.to_pandas(). {found}"
            )
        raise first.error(
            "the file has no question, answer or item column. Add the text that was rated or an id, "
            f"or name its column with --map. {found}"
        )
    if "value" not in reading.columns and any(each.role for each in ratings):
        raise first.error(
            "the file has no value column. Name the column of ratings value, "
            f"or point to it with --judge-column or --reviewer-column. {found}"
        )
    for rating in ratings:
        if rating.content is None and not (rating.item or rating.id):
            raise rating.place.error("it has no text and no id. Fill in its question, or its item.")


def tell_rows_apart(ratings: Sequence[Rating], reading: Reading) -> None:
    """Merged, such rows would set one row's label against another row's verdict."""
    rated = [each for each in ratings if each.is_of_column and not each.value.is_missing]
    _name_reviewers_by_sheet([each for each in rated if each.role == "reviewer"], reading)
    firsts: dict[object, Rating] = {}
    for rating in rated:
        first = firsts.setdefault((_about(rating), rating.repeat), rating)
        has_text = rating.content is not None and (rating.content.rated_text or rating.content.contexts)
        if not has_text and _meaning(first) != _meaning(rating):
            raise rating.place.error(
                f"it has the same id or question as {first.place}, and {quoted(rating.rater)} rates the two "
                "differently. Give each row an id of its own or its answer, or put them in different runs."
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


def _meaning(rating: Rating) -> object:
    value = rating.value
    return next((float(each) for each in (value.number, value.truth) if each is not None), value.word)


def _name_reviewers_by_sheet(labels: Sequence[Rating], reading: Reading) -> None:
    """Sheets that rate the same items under the same header are each one person's copy."""
    sheets: dict[object, set[str]] = defaultdict(set)
    for label in labels:
        sheets[_about(label)].add(label.place.source)
    if any(len(sources) > 1 for sources in sheets.values()):
        reading.note("Several sheets label the same items, so each sheet is taken as a reviewer of its own.")
        for label in labels:
            label.rater = f"{label.rater} ({reading.sheet_names[label.place.source]})"
