"""Columns that share a name. That matters only where the name is one that miyar reads."""

from collections import Counter
from collections.abc import Iterable

from calibration.core.errors import quoted
from calibration.core.names import key_of, visible
from calibration.core.shell import shell_word
from calibration.formats.headers import flagged_keys
from calibration.formats.reading import Reading
from calibration.formats.table import Place


def numbered(headers: Iterable[str], place: Place, reading: Reading) -> list[str]:
    """The headers, with the second `notes` as `notes (2)`."""
    names = list(headers)
    taken, seen = set(map(key_of, names)), Counter[str]()
    for index, name in enumerate(names):
        seen[key := key_of(name)] += 1
        if name and seen[key] > 1:
            while key_of(f"{name} ({seen[key]})") in taken:
                seen[key] += 1
            names[index] = f"{name} ({seen[key]})"
            reading.twins[names[index]] = name, place
    return names


def check_twins(reading: Reading) -> None:
    """Refuse a table in which the first of two namesakes was read, and nobody has said what the second is."""
    unused = {key_of(header) for header in (*reading.metadata, *reading.ignored)}
    unused |= {key_of(header) for header, column in reading.renamed.items() if column == "reason"} | {"reason"}
    for twin, (name, place) in reading.twins.items():
        if key_of(name) not in unused and key_of(twin) not in flagged_keys(reading.flags):
            raise place.error(
                f"two columns are named {quoted(visible(name))}, and miyar cannot tell which to read. Rename one, "
                f"or read only the first with --map {shell_word(twin + '=ignore')}."
            )
