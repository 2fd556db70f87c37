"""What a user said of a file's columns and words, kept for the next file with the same columns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from calibration.core.errors import MiyarError
from calibration.core.identity import digest
from calibration.core.names import key_of
from calibration.core.results import Record
from calibration.core.scale import UNIT, Scale
from calibration.core.shell import shell_command
from calibration.formats.meanings import is_number, is_own_word
from calibration.formats.options import Flags


class Layout(Record):
    """The flags that say which column is which, and what the words in them mean."""

    map: Mapping[str, str] = {}
    values: Mapping[str, str] = {}
    judge_columns: tuple[str, ...] = ()
    reviewer_columns: tuple[str, ...] = ()
    # That of the numbers in `values`: 1 is the top of 0..1, and the bottom of 1..5.
    scale: str | None = None

    @property
    def as_flags(self) -> str:
        given = {
            "--map": map("=".join, self.map.items()),
            "--judge-column": self.judge_columns,
            "--reviewer-column": self.reviewer_columns,
            "--value": map("=".join, self.values.items()),
            "--scale": filter(None, [self.scale]),
        }
        return shell_command(word for flag, values in given.items() for value in values for word in (flag, value))

    def beside(self, flags: Flags) -> "Layout":
        """What is left of it once these flags have had their say."""
        raters = {*map(key_of, (*flags.judge_columns, *flags.reviewer_columns))}
        sides = {key_of(side) for pair in flags.map.items() for side in pair} - {"metadata", "ignore"}
        named = raters | {*map(key_of, flags.map)}
        # Half of an old meaning beside half of a new one could make 1 and 0 both fail.
        keeps_values = not flags.values or self._only_gains_words(flags)
        return Layout(
            map={
                header: column
                for header, column in self.map.items()
                if key_of(header) not in named and key_of(column) not in sides
            },
            values=self.values if keeps_values else {},
            scale=self.scale if keeps_values else None,
            judge_columns=tuple(each for each in self.judge_columns if key_of(each) not in named),
            reviewer_columns=tuple(each for each in self.reviewer_columns if key_of(each) not in named),
        )

    def _only_gains_words(self, flags: Flags) -> bool:
        known = {*map(key_of, self.values)}
        return all(is_own_word(word) and key_of(word) not in known for word in flags.values)

    def added_to(self, flags: Flags, source: str) -> Flags:
        scale = Scale.parse(self.scale) if self.scale else None
        if flags.scale and flags.scale != (scale or UNIT) and any(map(is_number, self.values)):
            raise MiyarError(
                f"{source}: miyar cannot tell which end of {flags.scale} passes. An earlier file with these columns "
                f"was on {scale or UNIT}, and was read with {Layout(values=self.values).as_flags}. Add --value "
                f"{flags.scale.high:g}=pass, or --value {flags.scale.high:g}=fail if high numbers are bad."
            )
        return replace(
            flags,
            scale=flags.scale or scale,
            map={**self.map, **flags.map},
            values={**self.values, **flags.values},
            judge_columns=(*self.judge_columns, *flags.judge_columns),
            reviewer_columns=(*self.reviewer_columns, *flags.reviewer_columns),
        )


def shape_of(headers: Iterable[object], flags: Flags) -> str:
    """A hash of a table's headers, in any order. Under another --criterion, the same words may mean something else."""
    keys = sorted({key_of(header) for header in headers if isinstance(header, str)} - {""})
    return digest("file-shape/1", keys, flags.criterion or "")
