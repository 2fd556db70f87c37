"""A result at a glance: a few lines in a terminal, and a small table in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from pydantic import BaseModel

_ROWS, _COLUMNS, _NOTES, _LONGEST_CELL = 12, 7, 3, 90


class Glance(NamedTuple):
    """The first rows and columns of a result, as text. `notes` has its warnings, and how to get the rest."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str]

    def as_text(self) -> str:
        lines = [self.columns, *self.rows] if self.rows else []
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join([self.title, *table, *self.notes])

    def as_html(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}><bdi>{escape(each)}</bdi></{tag}>" for each in cells) + "</tr>"

        body = "".join(row("td", each) for each in self.rows)
        table = f"<table><thead>{row('th', self.columns)}</thead><tbody>{body}</tbody></table>" * bool(body)
        notes = "".join(f"<li>{escape(each)}</li>" for each in self.notes)
        # A notebook would typeset whatever stands between two dollar signs.
        title = f"<p><b>{escape(self.title)}</b></p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{table}<ul>{notes}</ul></div>'


def glance(
    name: str, fields: Mapping[str, object], rows: Sequence[BaseModel], columns: Sequence[str], warnings: Sequence[str]
) -> Glance:
    """With no `columns`, the rows' first plain fields are shown."""
    facts = ", ".join(f"{key} {_cell(value)}" for key, value in fields.items() if _is_plain(value) and value != "")
    columns = columns or [key for each in rows[:1] for key, value in each if _is_plain(value) and key != "fingerprint"]
    shown = list(columns[:_COLUMNS])
    notes = [f"Note: {_printable(each)}" for each in warnings[:_NOTES]]
    notes += [f"`warnings` has {len(warnings) - _NOTES} more."] * (len(warnings) > _NOTES)
    notes += [f"`to_frame()` has all {len(rows):,} rows, with every column."] * (len(rows) > 1)
    cells = [[_cell(getattr(each, key)) for key in shown] for each in rows[:_ROWS]]
    return Glance(f"{name}: {facts}" if facts else name, shown, cells, notes)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float) or hasattr(value, "estimate")


def _cell(value: object) -> str:
    if isinstance(value, BaseModel) and hasattr(value, "estimate"):
        estimate, low, high = (_cell(getattr(value, part)) for part in ("estimate", "low", "high"))
        return estimate if low == "-" else f"{estimate} ({low} to {high})"
    text = "-" if value is None else f"{value:.2f}" if isinstance(value, float) else _printable(str(value))
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() or each == "\u200c" else " " for each in text)
