"""What a user can say about the files being read."""

import codecs
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict, Unpack

from calibration.core.errors import CellError, MiyarError, quoted
from calibration.core.languages import parse_slice
from calibration.core.names import key_of, visible
from calibration.core.scale import Scale


class ReadOptions(TypedDict, total=False):
    """The keyword arguments of whatever reads files. Each is the command-line flag of the same name."""

    judge: str | None
    model: str | None
    reviewer: str | None
    criterion: str | None
    language: str | None
    scale: str | None
    pass_at: float | None
    encoding: str | None
    blind: bool
    reviewer_columns: Sequence[str]
    judge_columns: Sequence[str]
    lower_is_better: bool
    map: Mapping[str, str] | None
    values: Mapping[str, str] | None
    sheets: Sequence[str]


@dataclass(frozen=True)
class Flags:
    """`ReadOptions` after checking, each in one spelling."""

    judge: str | None
    model: str | None
    reviewer: str | None
    criterion: str | None
    language: str | None
    scale: Scale | None
    pass_at: float | None
    encoding: str
    blind: bool
    reviewer_columns: tuple[str, ...]
    judge_columns: tuple[str, ...]
    lower_is_better: bool
    map: Mapping[str, str]
    values: Mapping[str, str]
    sheets: tuple[str, ...]

    @classmethod
    def checked(cls, **options: Unpack[ReadOptions]) -> "Flags":
        if unknown := options.keys() - ReadOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        pass_at = options.get("pass_at")
        if pass_at is not None and not math.isfinite(pass_at):
            raise MiyarError("--pass-at must be a number, as in --pass-at 0.5.")
        try:
            return cls(
                judge=visible(options.get("judge") or "") or None,
                model=visible(options.get("model") or "") or None,
                reviewer=visible(options.get("reviewer") or "") or None,
                criterion=key_of(options.get("criterion") or "") or None,
                language=parse_slice(language) if (language := options.get("language")) else None,
                scale=_scale(scale) if (scale := options.get("scale")) else None,
                pass_at=pass_at,
                encoding=_codec(options.get("encoding") or "utf-8"),
                blind=options.get("blind", False),
                reviewer_columns=as_names(options.get("reviewer_columns", ())),
                judge_columns=as_names(options.get("judge_columns", ())),
                lower_is_better=options.get("lower_is_better", False),
                map=dict(options.get("map") or {}),
                values={str(word): str(value) for word, value in (options.get("values") or {}).items()},
                sheets=as_names(options.get("sheets", ())),
            )
        except CellError as error:
            raise MiyarError(str(error)) from None


def as_names(columns: Sequence[str]) -> tuple[str, ...]:
    """One name is as good as a list of one."""
    return (columns,) if isinstance(columns, str) else tuple(columns)


def header_pairs(typed: Iterable[str]) -> dict[str, str]:
    """Each `HEADER=COLUMN`. A header may hold "=" itself."""
    return _pairs(typed, "HEADER=COLUMN", "Prompt=question")


def value_pairs(typed: Iterable[str]) -> dict[str, str]:
    """Each `WORD=VALUE`."""
    return _pairs(typed, "WORD=VALUE", "factual=pass")


def _pairs(typed: Iterable[str], form: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in typed:
        left, _, right = (part.strip() for part in text.rpartition("="))
        if not left or not right:
            raise MiyarError(f"{quoted(text)} is not {form}. Write it as in {example}.")
        if pairs.setdefault(left, right) != right:
            raise MiyarError(f"{quoted(left)} is given as both {quoted(pairs[left])} and {quoted(right)}. Keep one.")
    return pairs


def _scale(typed: str) -> Scale:
    try:
        return Scale.parse(str(typed))
    except CellError as error:
        raise CellError(f"--scale {error}") from None


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise CellError(f"--encoding {quoted(encoding)} is unknown. Try utf-16, cp1255 or cp1256.") from None
    # Excel starts its UTF-8 files with a byte-order mark.
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
