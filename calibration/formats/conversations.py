"""Sorts a row's chat messages into its history, its question and its answer."""

from calibration.core.errors import CellError, quoted
from calibration.core.identity import Turn, is_item_id, normalised
from calibration.core.shell import shell_word
from calibration.formats import cells
from calibration.formats.headers import column_key, mapped_columns, metadata_name
from calibration.formats.messages import history_in, messages_in
from calibration.formats.reading import Reading
from calibration.formats.table import Cells

Turns = tuple[Turn, ...]
# A chat API's name for what leads up to one reply. Under the column's other names, a conversation is whole.
_ENDS_IN_THE_ANSWER = "messages"
_FORM = '[{"role": "user", "content": "..."}, {"role": "assistant", "content": "..."}]'


class ConversationReader:
    """For the rows of one table."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._header = reading, "history"

    def sort_turns(self, row: Cells, metadata: Cells) -> None:
        """Leaves turns in the row's `history`, and plain text in its question and answer."""
        history = self._history(row, metadata)
        # What miyar wrote is sorted already, and its text is never taken for anything else.
        if "item" not in row or not is_item_id(str(row["item"])):
            history = self._sorted(row, history)
        if history:
            row["history"] = history

    @property
    def _is_stated(self) -> bool:
        """Whether the user called the column `history`, and miyar did not guess it."""
        return self._header == "history" or column_key(self._header) in mapped_columns(self._reading.flags)

    def _history(self, row: Cells, metadata: Cells) -> Turns:
        cell = row.pop("history", None)
        if cell is None or cells.is_missing(cell):
            return ()
        renamed = self._reading.renamed
        header = self._header = next((each for each in renamed if renamed[each] == "history"), self._header)
        if (turns := history_in(cell)) is not None:
            return turns
        if is_item_id(str(row.get("item"))):
            # A spreadsheet may have changed the cell, and the id is enough to find the item.
            return ()
        if self._is_stated or isinstance(cell, list) or str(cell).startswith("[{"):
            raise CellError(
                f"the column {header} holds {quoted(cell)}, which is not a list of turns. Write them as {_FORM}. If "
                f"the column is not a conversation, pass --map {shell_word(f'{header}=metadata')}."
            )
        # A column such as `turns` may as well hold a count.
        metadata[metadata_name(header)] = cell
        self._reading.metadata[header] = None
        renamed.pop(header, None)
        return ()

    def _sorted(self, row: Cells, history: Turns) -> Turns:
        for column in ("answer", "answer_b"):
            if replied := _messages(row.get(column)):
                row[column] = replied[-1].content
                history = history or (() if _messages(row.get("question")) else replied[:-1])
        if asked := _messages(row.get("question")):
            history, row["question"] = history + asked, None
        if not history:
            return ()
        if cells.is_blank(row.get("question")) and cells.is_blank(row.get("answer")):
            is_whole = not asked and (self._is_stated or column_key(self._header) != _ENDS_IN_THE_ANSWER)
            if is_whole or history[-1].role not in ("user", "assistant"):
                return history
            if not asked and history[-1].role == "assistant":
                self._reading.note(
                    f"The last reply in {self._header} is taken as the rated answer. If whole conversations were "
                    f"rated, pass --map {self._header}=history."
                )
        return _before_last_exchange(history, row)


def _messages(cell: object) -> Turns | None:
    return messages_in(cell) if isinstance(cell, list) or (isinstance(cell, str) and cell[:1] == "[") else None


def _before_last_exchange(turns: Turns, row: Cells) -> Turns:
    """The last exchange becomes the row's question and answer, unless the row has others, which then follow it."""
    start = max((number for number, turn in enumerate(turns) if turn.role == "user"), default=None)
    if start is None:
        return turns
    has_reply = turns[-1].role == "assistant"
    last = {"question": turns[start].content} | ({"answer": turns[-1].content} if has_reply else {})
    given = {column: normalised(str(row[column])) for column in last if not cells.is_blank(row.get(column))}
    if any(text != normalised(last[column]) for column, text in given.items()):
        return turns
    row.update(last)
    # Calls to tools between the question and its answer are shown with the history.
    return turns[:start] + turns[start + 1 : -1 if has_reply else None]
