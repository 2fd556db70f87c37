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

from calibration.causes.results import Causes
from calibration.certification.audits.results import AuditResult
from calibration.certification.audits.schedule import DEFAULT_AUDIT_SIZE
from calibration.certification.decisions.records import DecideResult
from calibration.certification.results import Rounds
from calibration.comparison.results import Comparison, RunComparison
from calibration.core.addresses import LOOPBACK, app_command
from calibration.core.config import CONFIG_FILE
from calibration.core.errors import MiyarError, unwritable
from calibration.core.progress import OnProgress, unwatched
from calibration.exporting.results import GOLDEN_FILE, Columns, ExportResult, GoldenResult
from calibration.formats.options import Flags, ReadOptions, as_names
from calibration.gating.results import GateResult
from calibration.importing import withdrawing
from calibration.importing.results import ImportResult, Imports, Withdrawal
from calibration.judges.results import JudgeResult
from calibration.labelling import team
from calibration.labelling.results import Invitation, Role, SampleResult, Team
from calibration.reports.results import Report, Status
from calibration.store.backing_up import BackupResult
from calibration.store.gitignore import ignore_database
from calibration.store.workspace import FrameCache, Workspace

if TYPE_CHECKING:
    from calibration.formats.sources import Source


StrPath = str | os.PathLike[str]
DEMO_FOLDER = "miyar-demo"


class Project:
    """A folder with `miyar.toml` and `miyar.db`. Each call sees both as they are then, and holds nothing open."""

    def __init__(self, folder: StrPath = ".") -> None:
        self.folder, self._kept = Path(folder), FrameCache()
        Workspace.open(self.folder, self._kept)

    @property
    def workspace(self) -> Workspace:
        """The database and settings as they are now. miyar's own app passes it to the features; it is not stable."""
        return Workspace.open(self.folder, self._kept)

    @classmethod
    def init(cls, folder: StrPath = ".") -> Self:
        """Make a project, and a .gitignore if the folder has none. Whatever is already there stays unchanged."""
        config = Path(folder) / CONFIG_FILE
        if not config.exists():
            try:
                config.parent.mkdir(parents=True, exist_ok=True)
                config.write_bytes(files("calibration.core").joinpath(CONFIG_FILE).read_bytes())
            except OSError as error:
                raise unwritable(config, error.strerror) from None
        ignore_database(config.parent)
        return cls(folder)

    @classmethod
    def demo(cls, folder: StrPath = DEMO_FOLDER) -> Self:
        """Make the demo project, or open it again with the labels that were added to it."""
        from calibration.demo.filling import fill_with_demo

        project = cls.init(folder)
        with as_file(files("calibration.demo") / "demo.jsonl") as ratings:
            fill_with_demo(project.workspace, ratings.parent, project.folder)
        return project

    def import_(
        self,
        *sources: "Source",
        run: str | None = None,
        dry_run: bool = False,
        untuned: bool = False,
        as_is: bool = False,
        on_progress: OnProgress = unwatched,
        **options: Unpack[ReadOptions],
    ) -> ImportResult:
        """Add the items, verdicts and labels of files or DataFrames: all or nothing, and twice is once.

        `untuned` states that the files' judges were not written, tuned or chosen with the stored labels in sight, so
        that those may vouch for them. `as_is` stores a file that would be stopped as a likely mistake.
        """
        from calibration.importing.run import import_ratings

        flags = Flags.checked(**options)
        return import_ratings(
            self.workspace, sources, run, flags, dry_run=dry_run, untuned=untuned, as_is=as_is, on_progress=on_progress
        )

    def imports(self) -> Imports:
        return withdrawing.past_imports(self.workspace)

    def withdraw(
        self, number: int | None = None, *, labels: bool = False, reviewer: str | None = None, restore: bool = False
    ) -> Withdrawal:
        """Take back an import's items and verdicts, and with `labels` those in its files too. Nothing is deleted.

        With a `reviewer` and no number, set aside all their labels, or `restore` those that were.
        """
        if (number is None) == (reviewer is None) or (labels if reviewer else restore):
            raise MiyarError(
                "Give either an import's number, perhaps with --labels, or --reviewer NAME, perhaps with --restore."
            )
        if number is None:
            return withdrawing.set_aside(self.workspace, reviewer or "", restore=restore)
        return withdrawing.withdraw(self.workspace, number, with_labels=labels)

    def judge(
        self,
        name: str,
        *,
        labelled: bool = False,
        fraction: float | None = None,
        seed: int | None = None,
        run: str | None = None,
        language: str | None = None,
        swap: bool = False,
        repeats: int = 1,
        trial: int | None = None,
        daily: int | None = None,
        budget: float | None = None,
        concurrency: int = 4,
        untuned: bool = False,
        on_progress: OnProgress = unwatched,
    ) -> JudgeResult:
        """Run a judge of miyar.toml for the verdicts that it lacks. Each is stored as it arrives."""
        from calibration.judges.planning import JudgeRequest
        from calibration.judges.run import run_judge

        tag = Flags.checked(language=language).language
        request = JudgeRequest(
            labelled, fraction, seed, run, tag, swap, repeats, trial, daily, budget, concurrency, untuned
        )
        return run_judge(self.workspace, self.folder, name, request, on_progress)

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
        for_gate: bool = False,
        run: str | None = None,
        fail_under: float | None = None,
        baseline: str | None = None,
    ) -> SampleResult:
        """Draw until the queue holds `fraction` of the judged items. With none, a fifth, or enough to earn trust.

        `for_gate` queues just the answers that the gate needs labelled, with that `run`, `fail_under` and `baseline`.
        """
        from calibration.certification.sampling import sample
        from calibration.labelling.sampling.request import SampleRequest

        tag = Flags.checked(language=language).language
        request = SampleRequest(fraction, seed, judge, criterion, as_names(quotas), more, next_checkpoint, tag, overlap)
        if not for_gate and (run, fail_under, baseline) != (None, None, None):
            raise MiyarError("--run, --fail-under and --baseline say what the gate checks. Give them with --for-gate.")
        if not for_gate:
            return sample(self.workspace, request)
        if request != SampleRequest(judge=judge, criterion=criterion, quotas=request.quotas[:0]):
            raise MiyarError(
                "--for-gate works out its own sample. "
                "Give only --judge, --criterion, --run, --fail-under or --baseline with it."
            )
        from calibration.gating.queueing import queue_for_gate

        return queue_for_gate(self.workspace, self.folder, judge, criterion, run, fail_under, baseline)

    def serve(
        self, *, port: int | None = None, host: str = LOOPBACK, sign_in: bool = False
    ) -> "subprocess.Popen[bytes]":
        """Start the app, and return its process. Off loopback, or with `sign_in`, it lets in only the invited."""
        return subprocess.Popen(app_command(self.folder, host, port, sign_in=sign_in))

    def team(
        self, name: str | None = None, *, role: Role | None = None, languages: Sequence[str] | None = None
    ) -> Team:
        """Everyone who reviews. With a `name`, first add that person, or set their role and languages."""
        return team.team(self.workspace, name, role, None if languages is None else as_names(languages))

    def invite(
        self, name: str, *, role: Role | None = None, languages: Sequence[str] | None = None, url: str | None = None
    ) -> Invitation:
        """Make the link that signs this person in, in place of any that they had. `url` is the app's address."""
        return team.invite(self.workspace, name, role, None if languages is None else as_names(languages), url)

    def revoke(self, name: str) -> Team:
        """End this person's link, and with it their access. Their labels stay."""
        return team.revoke(self.workspace, name)

    def status(self) -> Status:
        from calibration.reports.status import status

        return status(self.workspace)

    def report(
        self,
        *,
        judge: str | None = None,
        criterion: str | None = None,
        language: str | None = None,
        pass_at: float | None = None,
        by: Sequence[str] = (),
        control: str | None = None,
        html: StrPath | None = None,
        markdown: StrPath | None = None,
    ) -> Report:
        """Agreement, bias checks and an outcome for each criterion, judge and language, or for those named.

        `html` and `markdown` name files to write it to.
        """
        from calibration.reports.publishing import publish
        from calibration.reports.report import report

        flags = Flags.checked(judge=judge, criterion=criterion, language=language, pass_at=pass_at)
        workspace = self.workspace
        result = report(
            workspace,
            judge=flags.judge,
            criterion=flags.criterion,
            language=flags.language,
            pass_at=pass_at,
            by=as_names(by),
            control=control,
        )
        publish(workspace, result, _path(html), _path(markdown))
        return result

    def compare(self, a: str, b: str, *, criterion: str | None = None) -> Comparison:
        """Two judges on the labels that both have scored."""
        from calibration.comparison.judges import compare

        return compare(self.workspace, a, b, criterion)

    def compare_runs(
        self, a: str, b: str, *, judge: str | None = None, criterion: str | None = None, k: int | None = None
    ) -> RunComparison:
        """What changed from run `a` to run `b`, on the cases that both have."""
        from calibration.comparison.runs import compare_runs

        return compare_runs(self.workspace, a, b, judge=judge, criterion=criterion, k=k)

    def causes(
        self,
        *,
        run: str | None = None,
        criterion: str | None = None,
        language: str | None = None,
        judge: str | None = None,
        k: int | None = None,
    ) -> Causes:
        """What to mend first: causes of failure, reasons for judges' errors, retrieval at `k`, and abstention."""
        from calibration.causes.ranking import causes

        tag = Flags.checked(language=language).language
        return causes(self.workspace, criterion=criterion, run=run, language=tag, judge=judge, k=k)

    def golden(
        self,
        out: StrPath | None = None,
        *,
        run: str | None = None,
        failures: bool = False,
        judge: str | None = None,
        columns: Columns | None = None,
    ) -> GoldenResult:
        """Add reviewed cases, or those that failed, to the golden set. Nothing in the file is replaced or removed."""
        from calibration.exporting.golden import golden

        path = _path(out) or self.folder / GOLDEN_FILE
        return golden(self.workspace, path, run=run, failures=failures, judge=judge, columns=columns)

    def rounds(self) -> Rounds:
        """Every test of a judge on labels that can vouch for it: its criterion, language, state and outcome."""
        from calibration.certification.rounds.listing import list_rounds

        return list_rounds(self.workspace)

    def decide(
        self,
        judge: str,
        *,
        criterion: str | None = None,
        author: str | None = None,
        note: str = "",
        retire: bool = False,
    ) -> DecideResult:
        """Record the outcome in each language, and write it and the labels to miyar-decisions.json.

        With `retire`, the gate stops asking for the labelled cases that the last import of their set lacks.
        """
        from calibration.certification.decisions.deciding import decide

        return decide(self.workspace, self.folder, judge, criterion, author or _user_name(), note, retire=retire)

    def gate(
        self,
        *sources: "Source",
        run: str | None = None,
        fail_under: float | None = None,
        baseline: "Source | None" = None,
        markdown: StrPath | None = None,
        junit: StrPath | None = None,
        **options: Unpack[ReadOptions],
    ) -> GateResult:
        """Hold files or DataFrames, or else one of the project's runs, to the decisions on `judge` and the bounds."""
        return gate(
            *sources,
            project=self.folder,
            run=run,
            fail_under=fail_under,
            baseline=baseline,
            markdown=markdown,
            junit=junit,
            **options,
        )

    def audit(
        self,
        judge: str | None = None,
        *,
        criterion: str | None = None,
        size: int = DEFAULT_AUDIT_SIZE,
        author: str | None = None,
    ) -> AuditResult:
        """Renew or end trust on the labels of new runs, and queue `size` items of those that have none."""
        from calibration.certification.audits.running import audit

        return audit(self.workspace, self.folder, judge, criterion, size, author or _user_name())

    def export(
        self, out: StrPath, *, todo: bool = False, reviewer: str | None = None, force: bool = False
    ) -> ExportResult:
        """Write the ratings or, with `todo`, the queue's open items, in the format of the file's ending."""
        from calibration.exporting.export import export

        return export(self.workspace, Path(out), todo=todo, reviewer=reviewer, force=force)

    def backup(self, out: StrPath | None = None) -> BackupResult:
        """Copy the project to a new folder, by default in miyar-backups. People may go on labelling meanwhile."""
        from calibration.store.backing_up import back_up

        return back_up(self.workspace, _path(out))


def report(
    *sources: "Source",
    project: StrPath | None = None,
    by: Sequence[str] = (),
    control: str | None = None,
    html: StrPath | None = None,
    markdown: StrPath | None = None,
    on_progress: OnProgress = unwatched,
    **options: Unpack[ReadOptions],
) -> Report:
    """The report on files or DataFrames, with nothing stored. `project` lends its miyar.toml."""
    from calibration.reports.publishing import publish
    from calibration.reports.report import report_on_files

    with Workspace.throwaway(_path(project)) as workspace:
        result = report_on_files(workspace, sources, Flags.checked(**options), as_names(by), control, on_progress)
        publish(workspace, result, _path(html), _path(markdown))
    return result


def gate(
    *sources: "Source",
    project: StrPath = ".",
    run: str | None = None,
    fail_under: float | None = None,
    baseline: "Source | None" = None,
    markdown: StrPath | None = None,
    junit: StrPath | None = None,
    on_progress: OnProgress = unwatched,
    **options: Unpack[ReadOptions],
) -> GateResult:
    """The check for CI, which needs `judge`. Given files, miyar.toml and miyar-decisions.json are enough for it.

    `baseline` is a file, a DataFrame or a stored run's name, which the run must not be plainly worse than.
    """
    from calibration.gating.opening import GateRequest, opened
    from calibration.gating.summaries import write_summaries
    from calibration.reports.next_step import after_gate

    with opened(
        Path(project), GateRequest(Flags.checked(**options), sources, run, fail_under, baseline), on_progress
    ) as checked:
        result = checked.result()
        result = result.model_copy(update={"next": after_gate(result, checked)})
    write_summaries(result, _path(markdown), _path(junit))
    return result


def preview(
    *sources: "Source", run: str | None, on_progress: OnProgress, as_is: bool = False, **options: Unpack[ReadOptions]
) -> ImportResult:
    """A dry run where there is no project."""
    from calibration.importing.run import import_ratings

    with Workspace.throwaway(None) as workspace:
        return import_ratings(
            workspace, sources, run, Flags.checked(**options), dry_run=True, as_is=as_is, on_progress=on_progress
        )


def _path(given: StrPath | None) -> Path | None:
    return None if given is None else Path(given)


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"
