"""The elements of one of a workbook's XML parts, streamed within a bound on memory."""

from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.parsers import expat

from calibration.core.errors import CellError
from calibration.formats.xlsx import cell_text

LONGEST_CELL = 1_000_000
# No spreadsheet comes near these, and expat would follow a file past them until memory ran out.
_DEEPEST, _MOST_NAMES, _LONGEST_TAG = 100, 10_000, 2_000_000


def over(limit: int, what: str) -> CellError:
    return CellError(f"it holds over {limit:,} {what}, the most that miyar reads. Remove some, or split the file.")


class Element(NamedTuple):
    tag: str
    parent: str
    attributes: dict[str, str]
    text: str | None = None
    formula: str | None = None


class Elements:
    """Gathers the wanted elements of an XML part. A cell (`c`) or a shared string (`si`) comes with its text."""

    def __init__(self, wanted: Collection[str]) -> None:
        self._wanted = wanted
        self._found: list[Element] = []
        self._open = [""]
        self._attributes: dict[str, str] = {}
        self._text: str | None = None
        self._formula: str | None = None
        self._run = ""

    def of(self, chunks: Iterator[bytes]) -> Iterator[Element]:
        names: dict[str, str] = {}
        parser = expat.ParserCreate(intern=names)
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._characters, self._refuse_entities
        fed = 0
        try:
            for chunk in chunks:
                parser.Parse(chunk)
                yield from self._taken()
                fed += len(chunk)
                unparsed = fed - parser.CurrentByteIndex
                if len(self._open) > _DEEPEST or len(names) > _MOST_NAMES or unparsed > _LONGEST_TAG:
                    raise ValueError("not a spreadsheet's XML")
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise ValueError(error) from None
        except CellError:
            # What came before the fault is given first, so that the fault is placed in its own row.
            yield from self._taken()
            raise
        yield from self._taken()

    def _taken(self) -> list[Element]:
        found, self._found = self._found, []
        return found

    def _refuse_entities(self, *_: object) -> None:
        raise ValueError("a document type could declare entities")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2] if ":" in name else name
        if tag == "c" or tag == "si":
            self._attributes, self._text, self._formula = attributes, None, None
        elif tag in self._wanted:
            self._found.append(Element(tag, self._open[-1], attributes))
        self._open.append(tag)
        self._run = ""

    def _characters(self, text: str) -> None:
        self._run += text
        if len(self._run) + len(self._text or "") > LONGEST_CELL:
            raise over(LONGEST_CELL, "characters in one cell")

    def _end(self, _: str) -> None:
        tag = self._open.pop()
        # Text inside `rPh` is a guide to pronunciation, which the cell does not show.
        if tag == "v" or (tag == "t" and self._open[-1] != "rPh"):
            self._text = (self._text or "") + cell_text.unescaped(self._run)
        elif tag == "f":
            self._formula = "=" + cell_text.unescaped(self._run)
        elif (tag == "c" or tag == "si") and tag in self._wanted:
            self._found.append(Element(tag, self._open[-1], self._attributes, self._text, self._formula))
        self._run = ""
