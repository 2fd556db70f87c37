"""Where ratings come from: files, or a DataFrame with the same columns."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from calibration.formats.files import read_file
from calibration.formats.ratings import Rating, RatingsReader, known_columns
from calibration.formats.table import Place, Rows
from calibration.model.options import Flags

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
_FRAME = "the DataFrame"


def source_name(source: Source) -> str:
    return str(Path(source)) if isinstance(source, str | os.PathLike) else _FRAME


def read_ratings(sources: Sequence[Source], flags: Flags) -> list[Rating]:
    return [
        rating for source in sources for rating in RatingsReader(source_name(source), flags).read(_rows(source, flags))
    ]


def _rows(source: Source, flags: Flags) -> Rows:
    if isinstance(source, str | os.PathLike):
        return read_file(Path(source), flags.encoding, known_columns(flags))
    # Through JSON, numpy's numbers, arrays, dates and missing values all become plain ones.
    table = json.loads(source.to_json(orient="split", date_format="iso", date_unit="us", double_precision=15))
    columns = [str(column) for column in table["columns"]]
    return (
        (Place(_FRAME, "row", number), dict(zip(columns, row, strict=True)))
        for number, row in enumerate(table["data"], 1)
    )
