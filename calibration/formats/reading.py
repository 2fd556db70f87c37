"""One file while it is read: what the user said of it, and what has been found out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from calibration.core.config import Config
from calibration.core.progress import OnProgress, unwatched
from calibration.core.results import Record
from calibration.core.scale import Scale
from calibration.core.wording import counted
from calibration.formats.layouts import Layout, shape_of
from calibration.formats.options import Flags
from calibration.formats.table import Place

_MOST_LISTED = 50


class FileSummary(Record):
    """How one file was read.

    `columns` holds those that are read under another name. `metadata` is kept, and `ignored` is not.
    """

    file: str
    format: str
    columns: dict[str, str]
    metadata: list[str]
    ignored: list[str]


@dataclass
class Reading:
    """One file while it is read: the user's flags, and the columns and notes found so far."""

    source: str
    flags: Flags
    config: Config
    on_progress: OnProgress = unwatched
    # What earlier imports said of their files, by the files' shape.
    layouts: Mapping[str, Layout] = field(default_factory=dict)
    # For a look at a file none of whose headers is known.
    takes_any_header: bool = False
    shape: str = ""
    # The scale of the remembered --value. The import's own flags lack it, so each rating must carry it.
    recalled_scale: Scale | None = None
    has_ratings: bool = False
    # Whether its headers alone say which ratings are a judge's, and what they are about.
    has_fixed_raters: bool = False
    container: str = ""
    tool: str = ""
    renamed: dict[str, str] = field(default_factory=dict)
    # By the source that a sheet's rows have.
    sheet_names: dict[str, str] = field(default_factory=dict)
    # Those of miyar's columns that it has.
    columns: set[str] = field(default_factory=set)
    # Dictionaries, for their order.
    headers: dict[str, None] = field(default_factory=dict)
    metadata: dict[str, None] = field(default_factory=dict)
    ignored: dict[str, None] = field(default_factory=dict)
    # The paths inside each column that has fields, going by the first row.
    nested: dict[str, list[str]] = field(default_factory=dict)
    # The second column of each name: the name, and where the header stands.
    twins: dict[str, tuple[str, Place]] = field(default_factory=dict)
    _notes: dict[str, None] = field(default_factory=dict)
    _tallies: Counter[tuple[str, str]] = field(default_factory=Counter)

    def knows_shape(self, headers: Iterable[object]) -> bool:
        return bool(self.layouts) and shape_of(headers, self.flags) in self.layouts

    def recall(self, headers: Iterable[object]) -> None:
        """Take the file's first header as its shape, and add the flags that the last such file was imported with."""
        if self.shape:
            return
        self.shape = shape_of(headers, self.flags)
        earlier = self.layouts.get(self.shape, Layout()).beside(self.flags)
        if earlier.as_flags:
            self.recalled_scale = None if self.flags.scale or not earlier.scale else Scale.parse(earlier.scale)
            self.flags = earlier.added_to(self.flags, self.source)
            self.note(
                f"This file is read with {earlier.as_flags}, as an earlier file with the same columns was. Give these "
                "flags yourself in CI, where there is no miyar.db to remember them."
            )

    def note(self, sentence: str) -> None:
        self._notes[sentence] = None

    def tally(self, what: str, noun: str, count: int = 1) -> None:
        """Count towards a note such as "Left out {} with no answer.", whose gap becomes "3 cases"."""
        self._tallies[what, noun] += count

    @property
    def notes(self) -> list[str]:
        tallies = [what.format(counted(count, noun)) for (what, noun), count in self._tallies.items() if count]
        return [f"{self.source}: {note}" for note in (*self._notes, *tallies)]

    @property
    def summary(self) -> FileSummary:
        return FileSummary(
            file=self.source,
            format=f"{self.tool or 'ratings'} ({self.container})",
            columns=self.renamed,
            metadata=list(self.metadata)[:_MOST_LISTED],
            ignored=list(self.ignored)[:_MOST_LISTED],
        )
