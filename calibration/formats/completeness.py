"""Checks that a file which could be read holds what an import needs."""

from collections.abc import Sequence

from calibration.core.errors import MiyarError, NoRowsError, quoted
from calibration.core.names import visible
from calibration.core.shell import shell_word
from calibration.formats import columns
from calibration.formats.headers import column_key, mapped_columns
from calibration.formats.rating import Rating
from calibration.formats.reading import Reading

_OF_AVERAGES = ("mean", "average", "avg", "metric", "metrics", "std")
_MOST_NAMED = 30


def found_columns(reading: Reading) -> str:
    names = [visible(name) for header in reading.headers for name in reading.nested.get(header) or [header]]
    return f"Its columns are: {', '.join(list(dict.fromkeys(names))[:_MOST_NAMED])}."


def check_complete(ratings: Sequence[Rating], reading: Reading) -> None:
    if not reading.headers:
        why = " ".join(note.removeprefix(f"{reading.source}: ") for note in reading.notes)
        raise NoRowsError(
            f"{reading.source} has no table that miyar can read. {why}"
            if why
            else f"{reading.source} has no rows. Give a file with a row for each rating."
        )
    flags, keys, found = reading.flags, set(map(column_key, reading.headers)), found_columns(reading)

    def error(cause: str) -> MiyarError:
        return ratings[0].place.error(cause) if ratings else MiyarError(f"{reading.source}: {cause}")

    wanted = {
        **{column_key(name): "--judge-column" for name in flags.judge_columns},
        **{column_key(name): "--reviewer-column" for name in flags.reviewer_columns},
    }
    for key, flag in wanted.items():
        if key not in keys:
            raise error(f"there is no column {quoted(key)} for {flag}. {found}")
    unmapped = [key for key in mapped_columns(flags) if key not in keys]
    lacking = f"There is no column {quoted(unmapped[0])} for --map. " if unmapped else ""
    if lacking:
        reading.note(lacking + found)
    if reading.columns.isdisjoint((*columns.TEXT, "item", "id")):
        if (reading.tool and not reading.metadata) or not keys.isdisjoint(_OF_AVERAGES):
            raise error(
                "the file has only averages, or scores with no question, answer or id. miyar needs a row for each "
                f"answer: in Ragas, save result.to_pandas(). {found}"
            )
        raise error(
            f"the file has no question, answer or item column. {lacking}{found} Add one, or say which it is with "
            "--map HEADER=question, --map HEADER=answer or --map HEADER=id."
        )
    if not ratings:
        raise error(f"none of its rows has a question, an answer, an id or a rating. {found} Fill them in.")
    if "value" not in reading.columns and (rated := next((each for each in ratings if each.role), None)):
        spare = [name for header in reading.metadata for name in reading.nested.get(header) or [header]]
        header = shell_word(f"{spare[0]}=value") if len(spare) == 1 else "HEADER=value"
        raise rated.place.error(
            f"the file has no value column. {found} Say which holds the ratings with --map {header}. "
            "If each rater has a column, use --judge-column or --reviewer-column."
        )
    for rating in ratings:
        if rating.content is None and not (rating.item or rating.id):
            raise rating.place.error(
                "this row has no text and no id. Fill in its question or its id, or remove the row."
            )
