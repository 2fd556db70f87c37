"""Keeps what each import said of its files' columns, while that import is in use."""

from collections.abc import Iterable

from calibration.formats.layouts import Layout
from calibration.formats.meanings import is_number, is_own_word
from calibration.formats.reading import Reading
from calibration.store.database import Database
from calibration.store.workspace import Workspace


def stored_layouts(workspace: Workspace) -> dict[str, Layout]:
    """The newest of each shape."""
    with workspace.store.reading() as db:
        rows = db.execute("SELECT shape, layout FROM layouts WHERE batch IN committed ORDER BY batch")
        return {shape: Layout.model_validate_json(layout) for shape, layout in rows}


def layouts_of(readings: Iterable[Reading]) -> dict[str, Layout]:
    """Each is kept whole or not at all: with the columns and without `1=fail`, the next file would be upside down."""
    found = {}
    for reading in readings:
        flags = reading.flags
        layout = Layout(
            map=flags.map,
            values=flags.values,
            judge_columns=flags.judge_columns,
            reviewer_columns=flags.reviewer_columns,
            scale=str(flags.scale) if flags.scale and any(map(is_number, flags.values)) else None,
        )
        # Where the rows say who rates what, the next file's may name a judge or criterion whose 1 runs the other way.
        carries_over = reading.has_fixed_raters or all(map(is_own_word, flags.values))
        if layout.as_flags:
            found[reading.shape] = layout if carries_over else Layout()
    return found


def store_layouts(db: Database, batch: int, layouts: dict[str, Layout]) -> None:
    db.executemany(
        "INSERT INTO layouts (batch, shape, layout) VALUES (?, ?, ?)",
        [(batch, shape, layout.model_dump_json()) for shape, layout in layouts.items()],
    )
