"""Keeps what each import said of its files' columns, while that import is in use."""

from collections.abc import Iterable

from calibration.formats.layouts import Layout
from calibration.formats.meanings import is_own_word
from calibration.formats.reading import Reading
from calibration.store.database import Database
from calibration.store.workspace import Workspace


def stored_layouts(workspace: Workspace) -> dict[str, Layout]:
    """The newest of each shape."""
    with workspace.store.reading() as db:
        rows = db.execute("SELECT shape, layout FROM layouts WHERE batch IN committed ORDER BY batch")
        return {shape: Layout.model_validate_json(layout) for shape, layout in rows}


def layouts_of(readings: Iterable[Reading]) -> dict[str, Layout]:
    found = {}
    for reading in readings:
        flags, headers = reading.flags, reading.columns
        # The next file may name another rater or criterion in these columns, whose 1 runs the other way.
        rates_anything = bool(flags.judge or flags.reviewer) or not headers.isdisjoint(
            ("criterion", "judge", "reviewer")
        )
        layout = Layout(
            map=dict(flags.map),
            values={
                word: value
                for word, value in flags.values.items()
                if is_own_word(word) or not rates_anything or _is_of_column(word, reading)
            },
            judge_columns=flags.judge_columns,
            reviewer_columns=flags.reviewer_columns,
        )
        if layout.as_flags:
            found[reading.shape] = layout
    return found


def _is_of_column(word: str, reading: Reading) -> bool:
    """Whether it was given for a column that is named after what it rates."""
    return "criterion" not in reading.columns and word.rpartition(":")[0] not in ("", "judge", "reviewer")


def store_layouts(db: Database, batch: int, layouts: dict[str, Layout]) -> None:
    db.executemany(
        "INSERT INTO layouts (batch, shape, layout) VALUES (?, ?, ?)",
        [(batch, shape, layout.model_dump_json()) for shape, layout in layouts.items()],
    )
