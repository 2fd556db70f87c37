"""An item as the cells of a row, under the names of the ratings file."""

from calibration.core.identity import Content
from calibration.core.languages import split_slice
from calibration.core.records import Item
from calibration.formats.table import Cells

_TEXT = ("question", "contexts", "answer", "answer_b", "reference")
ITEM_COLUMNS = ("item", "id", "run", "case", "language", "context_language", "history", *_TEXT, "data_notice")


def item_cells(item: Item, own_id: str | None, run: str, case: str, notice: str) -> Cells:
    names = {"item": item.id, "id": own_id} if item.content else {"item": own_id}
    place = {"run": run, "case": case, **language_cells(item)}
    return filled({**names, **place, **text_cells(item.content), "data_notice": notice})


def language_cells(item: Item) -> Cells:
    language, of_passages = split_slice(item.language)
    return {"language": language, "context_language": None if of_passages == language else of_passages}


def text_cells(content: Content | None) -> Cells:
    if content is None:
        return {}
    return {"history": tuple(each._asdict() for each in content.history)} | {
        name: getattr(content, name) for name in _TEXT
    }


def filled(cells: Cells) -> Cells:
    """The cells that hold something. An empty second answer stays: it is what makes its row a pair."""
    return {
        name: cell for name, cell in cells.items() if cell not in (None, "", (), {}) or (name, cell) == ("answer_b", "")
    }
