"""How large input may be. Each limit is far above real files, and input past it is refused before it is held."""

from collections.abc import Iterator
from functools import partial
from typing import TextIO

from calibration.core.errors import MiyarError

# Characters in a line of JSON Lines, or in a row of CSV.
LONGEST_RECORD = 20_000_000
# A JSON document is parsed whole, so both its bytes and its values are bounded.
LARGEST_DOCUMENT = 250_000_000
MOST_COMMAS, MOST_BRACKETS = 10_000_000, 2_000_000
DEEPEST_NESTING = 100
MOST_COLUMNS = 16_384
# In bytes, unpacked.
LARGEST_LOG, LARGEST_TABLE = 4_000_000_000, 1_000_000_000


def bounded_lines(stream: TextIO, source: str) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, LONGEST_RECORD + 1), ""), 1):
        if len(line) > LONGEST_RECORD:
            raise too_long(f"{source}, line {number}")
        yield line


def too_long(where: object) -> MiyarError:
    return MiyarError(f"{where}: this record is over the limit of {LONGEST_RECORD:,} characters. Shorten or remove it.")


def check_unpacked(size: int, most: int, source: str) -> None:
    """Refuse a compressed file that unpacks to more than `most` bytes."""
    if size > most:
        raise MiyarError(
            f"{source} unpacks to over {most / 1e6:,.0f} MB, the most that miyar reads. "
            "Leave out the columns that miyar does not need, or split the file."
        )
