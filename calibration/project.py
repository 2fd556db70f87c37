"""The facade that the command line, the app and notebooks share.

Workflows are imported where they are used, so that a command loads only the libraries it needs.
"""

import getpass
import os
import subprocess
from collections.abc import Sequence
from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from calibration.model.comparisons import Comparison
from calibration.model.config import CONFIG_FILE
from calibration.model.decisions import DecideResult
from calibration.model.errors import MiyarError
from calibration.model.options import Flags, ReadOptions, as_names
from calibration.model.results import AgreementRow, ExportResult, ImportResult, Report, SampleResult, Status
from calibration.workflows.launching import LOOPBACK, app_command
from calibration.workflows.workspace import Workspace

if TYPE_CHECKING:
    from calibration.formats.sources import Source
    from calibration.model.review import CellDetail
    from calibration.workflows.reviewing import ReviewDesk

StrPath = str | os.PathLike[str]
DEMO_FOLDER = "miyar-demo"


class Project:
    """A folder with `miyar.toml` and `miyar.db`. Each call reads both afresh, and holds nothing open."""

    def __init__(self, folder: StrPath = ".") -> None:
        self.folder = Path(folder)
        self._open()

    def _open(self) -> Workspace:
        return Workspace.open(self.folder)

    @classmethod
    def init(cls, folder: StrPath = ".") -> Self:
        """Make a project. One that is already there is opened, unchanged."""
        config = Path(folder) / CONFIG_FILE
        if not config.exists():
            try:
                config.parent.mkdir(parents=True, exist_ok=True)
                config.write_bytes(files("calibration.model").joinpath(CONFIG_FILE).read_bytes())
            except OSError as error:
                raise MiyarError(f"{config} cannot be written: {error.strerror}. Choose another folder.") from None
        return cls(folder)

    @classmethod
    def demo(cls, folder: StrPath = DEMO_FOLDER) -> Self:
        """Make the demo project, or open it again with the labels that were added to it."""
        from calibration.workflows.demo import fill_with_demo

        project = cls.init(folder)
        with as_file(files("calibration.demo_data") / "demo.jsonl") as ratings:
            fill_with_demo(project._open(), ratings, project.folder)
        return project

    def import_(self, *sources: "Source", run: str | None = None, **options: Unpack[ReadOptions]) -> ImportResult:
        """Add the items, verdicts and labels of ratings files or DataFrames: all or nothing, and twice is once."""
        from calibration.workflows.importing.run import import_ratings

        return import_ratings(self._open(), sources, run, Flags.checked(**options))

    def sample(
        self,
        fraction: float | None = None,
        *,
        seed: int | None = None,
        judge: str | None = None,
        criterion: str | None = None,
        quotas: Sequence[str] = (),
        more: int = 0,
        next_checkpoint: bool = False,
        language: str | None = None,
        overlap: float | None = None,
    ) -> SampleResult:
        """Draw until the queue holds `fraction` of the judged items: 0.2, unless this is a top-up."""
        from calibration.workflows.sampling import SampleRequest, sample

        tag = Flags.checked(language=language).language
        request = SampleRequest(fraction, seed, judge, criterion, as_names(quotas), more, next_checkpoint, tag, overlap)
        return sample(self._open(), request)

    def serve(self, *, port: int | None = None, host: str = LOOPBACK) -> "subprocess.Popen[bytes]":
        """Start the app, and return its process. The app prints its address."""
        return subprocess.Popen(app_command(self.folder, host, port))

    def status(self) -> Status:
        from calibration.workflows.status import status

        return status(self._open())

    def report(
        self,
        *,
        judge: str | None = None,
        criterion: str | None = None,
        language: str | None = None,
        pass_at: float | None = None,
        by: Sequence[str] = (),
    ) -> Report:
        """Agreement and an outcome for each criterion, judge and language, or for those named."""
        from calibration.workflows.reports import report

        flags = Flags.checked(judge=judge, criterion=criterion, language=language, pass_at=pass_at)
        return report(
            self._open(),
            judge=flags.judge,
            criterion=flags.criterion,
            language=flags.language,
            pass_at=pass_at,
            by=as_names(by),
        )

    def compare(self, a: str, b: str, *, criterion: str | None = None) -> Comparison:
        """Two judges on the labels that both have scored."""
        from calibration.workflows.comparing import compare

        return compare(self._open(), a, b, criterion)

    def decide(
        self, judge: str, *, criterion: str | None = None, author: str | None = None, note: str = ""
    ) -> DecideResult:
        """Apply the policy, record the outcome in each language, and write miyar-decisions.json."""
        from calibration.workflows.deciding import decide

        return decide(self._open(), self.folder, judge, criterion, author or _user_name(), note)

    def export(
        self, out: StrPath, *, todo: bool = False, reviewer: str | None = None, force: bool = False
    ) -> ExportResult:
        """Write the ratings or, with `todo`, the queue's open items, in the format of the file's ending."""
        from calibration.workflows.exporting import export

        return export(self._open(), Path(out), todo=todo, reviewer=reviewer, force=force)

    # The methods below serve the app, and are not part of the stable interface.

    def review_desk(self) -> "ReviewDesk":
        from calibration.workflows.reviewing import ReviewDesk

        return ReviewDesk(self._open())

    def revision(self) -> str:
        """Changes whenever the report may have, so that a report can be kept until then."""
        return self._open().revision()

    def cell_detail(self, row: AgreementRow, limit: int) -> "CellDetail":
        from calibration.workflows.details import cell_detail

        return cell_detail(self._open(), row, limit)


def report(
    *sources: "Source", project: StrPath | None = None, by: Sequence[str] = (), **options: Unpack[ReadOptions]
) -> Report:
    """The report on ratings files or DataFrames, with nothing stored. `project` lends its miyar.toml."""
    from calibration.workflows.reports import report_on_files

    return report_on_files(sources, Flags.checked(**options), None if project is None else Path(project), as_names(by))


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"
