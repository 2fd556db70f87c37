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
from calibration.improving.results import Errors, Improvements, SettingResult
from calibration.judges.results import JudgeResult
from calibration.labelling import team
from calibration.labelling.results import Invitation, Role, SampleResult, Team
from calibration.panels.results import PanelResult
from calibration.reports.results import Report, Status
from calibration.routing.results import DEFAULT_BOUND, RouteResult
from calibration.store.backing_up import BackupResult
from calibration.store.gitignore import ignore_database
from calibration.store.workspace import FrameCache, Workspace
from calibration.tuning.results import TuneResult

if TYPE_CHECKING:
    import pandas as pd
    from pydantic import JsonValue

    from calibration.formats.sources import Source
    from calibration.judges.function import JudgeFunction


StrPath = str | os.PathLike[str]
DEMO_FOLDER = "miyar-demo"


class Project:
    """A miyar project: a folder with the settings `miyar.toml` and the database `miyar.db`.

    Each method does what the command of its name does, and returns a result with `to_frame()` and `to_json()`. A
    problem that you can fix raises `MiyarError`. Each call sees the folder as it is then, and holds no lock afterwards.

    The methods' examples all start from this project, in which a judge has rated 120 answers and a person half of them:

    >>> import pandas as pd
    >>> from calibration import Project
    >>> answers = pd.DataFrame({"question": [f"Question {n}?" for n in range(120)], "answer": "Yes.", "language": "en"})
    >>> answers["value"] = ["fail", "pass", "pass"] * 40
    >>> project = Project.init("my-project")
    >>> project.import_(answers, judge="my-judge", model="my-model", run="monday").verdicts
    120
    >>> project.import_(answers[:60], reviewer="r1", blind=True).labels
    60
    """

    def __init__(self, folder: StrPath = ".") -> None:
        self.folder, self._kept = Path(folder), FrameCache()
        Workspace.open(self.folder, self._kept)

    @property
    def workspace(self) -> Workspace:
        """The database and settings as they are now. miyar's own app passes it to the features; it is not stable."""
        return Workspace.open(self.folder, self._kept)

    @classmethod
    def init(cls, folder: StrPath = ".") -> Self:
        """Make a project in `folder`, with a commented `miyar.toml` and a `.gitignore`. Files that exist are kept.

        >>> Project.init("another-project").status().next
        'miyar import FILE'
        """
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
        """Make the demo project in `folder`, or open it again with the labels that were added to it.

        Its text is model-written, and its verdicts and labels are simulated.
        """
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
        """Add the items, verdicts and labels of files or DataFrames. All is stored or nothing, and twice is once.

        Args:
            sources: Paths, or DataFrames, in the columns of docs/reference/files.md or as another tool wrote them.
            run: The run's name, for rows that give none.
            dry_run: Show what would be stored, and store nothing.
            untuned: State that the judges were not written, tuned or chosen with the stored labels in sight, so
                that those labels may earn them trust.
            as_is: Store a file that would be stopped as a likely mistake.
            on_progress: Called with the name of each step, and the share of it that is done.
            options: How to read the files, such as `judge`, `scale` or `map`. See docs/reference/commands.md.

        >>> result = project.import_(answers.assign(value="pass"), judge="lenient", dry_run=True)
        >>> result.new_verdicts, result.agreement[0].agree
        (120, 40)
        """
        from calibration.importing.run import import_ratings

        flags = Flags.checked(**options)
        return import_ratings(
            self.workspace, sources, run, flags, dry_run=dry_run, untuned=untuned, as_is=as_is, on_progress=on_progress
        )

    def imports(self) -> Imports:
        """List the imports, with the numbers that `withdraw` takes.

        >>> [(each.id, each.verdicts, each.labels) for each in project.imports().imports]
        [(1, 120, 0), (2, 0, 60)]
        """
        return withdrawing.past_imports(self.workspace)

    def withdraw(
        self, number: int | None = None, *, labels: bool = False, reviewer: str | None = None, restore: bool = False
    ) -> Withdrawal:
        """Take back an import, or set a reviewer's labels aside. Nothing is deleted.

        Args:
            number: The import whose items and verdicts stop counting.
            labels: Also take back the labels in that import's files.
            reviewer: In place of a number, the person whose labels stop counting.
            restore: Let that reviewer's labels count again.

        >>> project.withdraw(reviewer="r1").labels
        60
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
        judge: "str | JudgeFunction | None" = None,
        /,
        *,
        name: str | None = None,
        version: str | None = None,
        criterion: str | None = None,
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
        concurrency: int | None = None,
        untuned: bool = False,
        on_progress: OnProgress = unwatched,
    ) -> JudgeResult:
        """Run a judge of `miyar.toml`, or a function, on the items that it has not rated. See docs/reference/judges.md.

        Each verdict is stored as it arrives, so calling this again resumes a run that stopped.

        Args:
            judge: The name of a table `[judges.NAME]`, or a function. That is given an `ItemToJudge`, and returns True
                or False, a score, one of the criterion's values, or None. It may return a reason with it, as a pair.
            name: The function's name as a judge.
            version: The function's version. Trust belongs to one version, so change it whenever the function changes.
            criterion: What the function rates. By default the project's only criterion, or else faithfulness.
            labelled: Only items that are labelled or queued.
            fraction: Only this random share of each language, which `seed` fixes.
            run: Only this run's items.
            language: Only items in this language.
            swap: Also rate each item in the other order of its answers or passages, for the position check.
            repeats: Call until each item has this many verdicts.
            trial: Only this many items of each language, to price the rest.
            daily: Project the cost to this many items a day.
            budget: Stop before the run costs more than this.
            concurrency: The number of calls at a time. By default 4, and 1 for a function.
            untuned: State that the judge was not written, tuned or chosen with the stored labels in sight.

        >>> project.judge(lambda item: "Yes" in item.answer, name="says-yes", version="1").scored
        120
        """
        from calibration.judges.declared import runnable_function, runnable_named
        from calibration.judges.planning import JudgeRequest
        from calibration.judges.run import run_judge

        tag, workspace = Flags.checked(language=language).language, self.workspace
        at_once = (1 if callable(judge) else 4) if concurrency is None else concurrency
        request = JudgeRequest(
            labelled, fraction, seed, run, tag, swap, repeats, trial, daily, budget, at_once, untuned
        )
        on_progress("Loading the judge", 0)
        if callable(judge):
            runnable = runnable_function(workspace, judge, name, version, criterion)
        elif version or criterion:
            raise MiyarError("version and criterion describe a function. A judge of miyar.toml has them in its table.")
        else:
            runnable = runnable_named(workspace, self.folder, judge or name or "")
        return run_judge(workspace, runnable, request, on_progress)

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
        """Draw a stratified random sample of the judged items into the review queue, or extend it.

        Args:
            fraction: The share to queue. By default a fifth, or as much more as it takes to earn trust.
            seed: The same seed draws the same items.
            judge: Whose items to draw from. Its failures are drawn more often.
            criterion: By default the only one that is judged, or else faithfulness.
            quotas: Demands such as `"kind=unanswerable:20"`.
            more: Add this many items, in `language` if that is given.
            next_checkpoint: Add what the judge's next look needs.
            overlap: The share of new items that go to two reviewers.
            for_gate: Queue only the answers that the gate needs, for that `run`, `fail_under` and `baseline`.

        >>> project.sample(0.25).size
        30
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
        """Start the app, and return its process. End it with `terminate()`.

        Args:
            port: By default 8501, or any free one.
            host: The address to listen on. Off loopback, only invited people are let in.
            sign_in: Let in only invited people on loopback too, as behind a proxy.
        """
        return subprocess.Popen(app_command(self.folder, host, port, sign_in=sign_in))

    def team(
        self, name: str | None = None, *, role: Role | None = None, languages: Sequence[str] | None = None
    ) -> Team:
        """List everyone who reviews. With a `name`, first add that person, or set their `role` and `languages`.

        >>> [(each.name, each.languages) for each in project.team("r2", languages=["he", "en"]).people]
        [('r2', ('en', 'he'))]
        """
        return team.team(self.workspace, name, role, None if languages is None else as_names(languages))

    def invite(
        self, name: str, *, role: Role | None = None, languages: Sequence[str] | None = None, url: str | None = None
    ) -> Invitation:
        """Make the link that signs a person in, in place of any that they had. `url` is where they reach the app.

        >>> project.invite("r2", role="lead", url="https://miyar.example").link  # doctest: +ELLIPSIS
        'https://miyar.example/join/...'
        """
        return team.invite(self.workspace, name, role, None if languages is None else as_names(languages), url)

    def revoke(self, name: str) -> Team:
        """End a person's link, and with it their access. Their labels stay.

        >>> invitation = project.invite("r2")
        >>> project.revoke("r2").people[0].invited
        False
        """
        return team.revoke(self.workspace, name)

    def status(self) -> Status:
        """Count what the project holds, and give the queue's progress, each judge's status and the next command.

        >>> status = project.status()
        >>> status.verdicts, status.labels, status.trust[0].outcome
        (120, 60, 'trusted')
        """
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
        """Measure each judge against people's labels in each language, check it for bias, and give its outcome.

        Args:
            judge: Show only this judge. `criterion` and `language` narrow the report in the same way.
            pass_at: Try this threshold, without storing it.
            by: Also give the figures for each value of these columns, or for each `"reviewer"`.
            control: The judge of another family that self-preference is measured against.
            html: A file to write the report to, as one page.
            markdown: A file to write a summary to, for a pull request.

        >>> row = project.report().agreement[0]
        >>> row.language, row.n, row.kappa.estimate, row.outcome, row.reason_codes
        ('en', 60, 1.0, 'trusted', ['kappa_clears_bar'])
        """
        from calibration.reports.publishing import publish
        from calibration.reports.report import report

        workspace = self.workspace
        result = report(
            workspace,
            judge=judge,
            criterion=criterion,
            language=language,
            pass_at=pass_at,
            by=as_names(by),
            control=control,
        )
        publish(workspace, result, _path(html), _path(markdown))
        return result

    def compare(self, a: str, b: str, *, criterion: str | None = None) -> Comparison:
        """Compare the judges `a` and `b` on the labels that both have scored.

        >>> imported = project.import_(answers.assign(value="pass"), judge="lenient", run="monday")
        >>> project.compare("my-judge", "lenient").differences[0].better
        'my-judge'
        """
        from calibration.comparison.judges import compare

        return compare(self.workspace, a, b, criterion)

    def compare_runs(
        self, a: str, b: str, *, judge: str | None = None, criterion: str | None = None, k: int | None = None
    ) -> RunComparison:
        """Measure what changed from run `a` to run `b`, on the cases that both have.

        `judge` and `criterion` choose whose verdicts are compared. Retrieval is measured on the first `k` passages.

        >>> tuesday = answers.assign(answer="Certainly.", value="pass")
        >>> imported = project.import_(tuesday, judge="my-judge", model="my-model", run="tuesday")
        >>> change = project.compare_runs("monday", "tuesday").changes[0]
        >>> change.finding, change.now_passes
        ('better', 40)
        """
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
        """Rank the causes of failure that reviewers named, and the reasons for each judge's errors.

        It also measures retrieval on the first `k` passages, and how often the system declines to answer. `run`,
        `criterion`, `language` and `judge` narrow it.

        >>> round(project.causes().faults[0].faulty.estimate, 2)
        0.33
        """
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
        """Add reviewed cases to the golden set, a test set for git. Nothing in the file is replaced or removed.

        Args:
            out: By default `golden.jsonl` in the project's folder.
            run: Add only this run's cases.
            failures: Add only the cases that failed.
            judge: With `failures`, also add those that this judge failed and nobody has labelled.
            columns: Use the column names of `"ragas"` or of `"deepeval"`.

        >>> project.golden(failures=True).added
        20
        """
        from calibration.exporting.golden import golden

        path = _path(out) or self.folder / GOLDEN_FILE
        return golden(self.workspace, path, run=run, failures=failures, judge=judge, columns=columns)

    def errors(
        self, judge: str, out: StrPath | None = None, *, criterion: str | None = None, language: str | None = None
    ) -> Errors:
        """Give every item on which a judge and people disagree, with its text and all that either said of it.

        `out` is a `.jsonl`, `.csv`, `.xlsx` or `.parquet` file to write them to.

        >>> imported = project.import_(answers.assign(value="pass"), judge="lenient", run="monday")
        >>> found = project.errors("lenient").errors
        >>> len(found), found[0].disagreement, found[0].answer
        (20, 'missed_failure', 'Yes.')
        """
        from calibration.improving.errors import errors

        return errors(self.workspace, judge, criterion, Flags.checked(language=language).language, _path(out))

    def improve(
        self, judge: str | None = None, *, criterion: str | None = None, language: str | None = None
    ) -> Improvements:
        """Rank the ways to a usable judge in each language, each with the command that takes it. Nothing is changed.

        By default it starts from the judge that was last decided on, or else from the best.

        >>> imported = project.import_(answers.assign(value="pass"), judge="lenient", run="monday")
        >>> best = project.improve("lenient").options[0]
        >>> best.way, best.judge, best.labels_needed
        ('judge', 'my-judge', 0)
        """
        from calibration.improving.ranking import improve

        return improve(self.workspace, judge, criterion, Flags.checked(language=language).language)

    def panel(
        self, name: str, judges: Sequence[str] = (), *, majority: bool = False, criterion: str | None = None
    ) -> PanelResult:
        """Make the judge `name` out of stored judges, by default all of the criterion. See docs/guides/better-judge.md.

        It is fitted to a part of the labels, and rates every item that all its members have rated or will rate. With
        `majority`, the best three get one vote each.

        >>> lenient = answers.assign(value="pass")
        >>> imported = project.import_(lenient, judge="lenient", model="m", run="monday", untuned=True)
        >>> made = project.panel("both")
        >>> made.verdicts, made.languages[0].kappa.estimate
        (120, 1.0)
        """
        from calibration.panels.making import make_panel

        return make_panel(self.workspace, name, as_names(judges), criterion, majority=majority)

    def tune(
        self,
        name: str,
        judge: str,
        *,
        budget: float | None = None,
        max_calls: int | None = None,
        prompt: StrPath | None = None,
        writer: str | None = None,
        concurrency: int = 4,
        on_progress: OnProgress = unwatched,
    ) -> TuneResult:
        """Make the judge `name` by rewriting the prompt of a chat judge from the development labels.

        Each reply is stored as it arrives, so a second call resumes a stopped run. See docs/guides/better-judge.md.

        Args:
            name: The new judge. It gets a table in `miyar.toml`, and a prompt in the folder `prompts`.
            judge: The judge of `miyar.toml` to start from.
            budget: Stop before this run costs more.
            max_calls: Stop after about this many verdicts. By default 10 for each development label.
            prompt: A file with a prompt of your own, which is tried in place of any rewriting.
            writer: The judge of `miyar.toml` whose model rewrites the prompt. By default the same one.
            concurrency: The number of calls at a time.
        """
        from calibration.tuning.running import TuneRequest, tune

        request = TuneRequest(name, judge, _path(prompt), writer, budget, max_calls, concurrency)
        return tune(self.workspace, self.folder, request, on_progress)

    def route(
        self,
        judge: str,
        *,
        run: str | None = None,
        max_missed: float = DEFAULT_BOUND,
        max_false_alarms: float = DEFAULT_BOUND,
        out: StrPath | None = None,
        criterion: str | None = None,
        language: str | None = None,
        author: str | None = None,
    ) -> RouteResult:
        """Let a judge settle the answers on which it is sure, and queue the rest for people. See docs/guides/split.md.

        Args:
            judge: A judge or a panel.
            run: The run to route. By default the newest.
            max_missed: The share of people's failures that it may settle as passes.
            max_false_alarms: The share of people's passes that it may settle as failures.
            out: A file for each item with its `route`: `pass`, `fail` or `people`.
            criterion: By default the only one that it has rated, or else faithfulness.
            language: Route only this one.
            author: Who is recorded with the split. By default your user name.

        >>> project.route("my-judge", max_missed=0.2).languages[0].summary
        'In English this judge can settle 100% of answers; people need not check any.'
        """
        from calibration.routing.running import RouteRequest, route

        tag, by = Flags.checked(language=language).language, author or _user_name()
        request = RouteRequest(judge, criterion, run, tag, max_missed, max_false_alarms, _path(out), by)
        return route(self.workspace, self.folder, request)

    def set(self, key: str, value: "JsonValue" = None, *, force: bool = False) -> SettingResult:
        """Change one setting of `miyar.toml`, and keep its comments. A `value` of None restores the default.

        A change that would end a judge's trust or split is made only with `force`.

        >>> project.set("gate.languages.en.fail_under", 0.8).value
        0.8
        """
        from calibration.core.config_editing import key_path
        from calibration.improving.setting import change_settings

        warnings = change_settings(self.workspace, self.folder, {key_path(key): value}, force=force)
        return SettingResult(path=str(self.folder / CONFIG_FILE), key=key, value=value, warnings=warnings)

    def rounds(self) -> Rounds:
        """List the rounds in which judges were tested on labels that they could not have been fitted to.

        >>> [(each.language, each.judges, each.outcome) for each in project.rounds().rounds]
        [('en', ['my-judge'], 'trusted')]
        """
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
        """Record a judge's outcome in each language, and write it with the labels to `miyar-decisions.json`.

        Args:
            judge: The judge to decide on.
            criterion: By default each that it has rated.
            author: Who decides. By default your user name.
            note: Kept with the decision.
            retire: Stop the gate asking for the labelled cases that the last import of their set lacks.

        >>> [(each.language, each.outcome) for each in project.decide("my-judge").decisions]
        [('en', 'trusted')]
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
        """Check whether files, DataFrames or a stored run may ship. It takes the arguments of `calibration.gate`.

        >>> decided = project.decide("my-judge")
        >>> project.gate(judge="my-judge", fail_under=0.5).passed
        True
        """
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
        """Renew or end a judge's trust or split on the labels of new runs, and queue `size` more in each language.

        By default every trusted judge is audited. `author` signs any decision that results.

        >>> decided = project.decide("my-judge")
        >>> tuesday = answers.assign(answer="Certainly.")
        >>> imported = project.import_(tuesday, judge="my-judge", model="my-model", run="tuesday")
        >>> [(each.outcome, each.to_label) for each in project.audit().audits]
        [('open', 30)]
        """
        from calibration.routing.audits import audit_trust_and_splits

        return audit_trust_and_splits(self.workspace, self.folder, judge, criterion, size, author or _user_name())

    def export(
        self, out: StrPath, *, todo: bool = False, reviewer: str | None = None, force: bool = False
    ) -> ExportResult:
        """Write every rating to a `.jsonl`, `.csv`, `.xlsx` or `.parquet` file.

        Args:
            out: The file. Its ending chooses the format.
            todo: Write only the queue's open items, to label in a spreadsheet.
            reviewer: Whose sheet that is. It then has the items that want a second reviewer too.
            force: Replace the file even if it holds ratings that the project lacks.

        >>> project.export("ratings.csv").rows
        180
        """
        from calibration.exporting.export import export

        return export(self.workspace, Path(out), todo=todo, reviewer=reviewer, force=force)

    def items(self) -> "pd.DataFrame":
        """Give a row for each item in each run, with its text.

        >>> project.items().loc[0, ["run", "language", "answer"]].tolist()
        ['monday', 'en', 'Yes.']
        """
        from calibration.exporting.frames import item_frame

        return item_frame(self.workspace)

    def labels(self) -> "pd.DataFrame":
        """Give each reviewer's last label on each item. The column `item` joins it to `items()` and `verdicts()`.

        >>> project.labels()["value"].value_counts().to_dict()
        {'pass': 40, 'fail': 20}
        """
        from calibration.exporting.frames import label_frame

        return label_frame(self.workspace)

    def verdicts(self) -> "pd.DataFrame":
        """Give each call of each judge. `verdict` is what its `value` or `score` counts as, at today's threshold.

        >>> both = project.verdicts().merge(project.labels(), on=["item", "criterion"], suffixes=("", "_of_people"))
        >>> len(both), bool((both["verdict"] == both["value_of_people"]).all())
        (60, True)
        """
        from calibration.exporting.frames import verdict_frame

        return verdict_frame(self.workspace)

    def backup(self, out: StrPath | None = None) -> BackupResult:
        """Copy the project to the new folder `out`, by default one in `miyar-backups`. People may go on labelling.

        >>> project.backup().labels
        60
        """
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
    """Report on files or DataFrames, with no project and nothing stored.

    `project` lends its `miyar.toml`. `options` say how to read the files, as in `Project.import_`, and the other
    arguments are those of `Project.report`.

    >>> import pandas as pd
    >>> import calibration
    >>> sheet = pd.DataFrame({"id": range(10), "judge": [1] * 6 + [0] * 4, "human": [1] * 5 + [0] * 5})
    >>> row = calibration.report(sheet, language="he").agreement[0]
    >>> row.kappa.estimate, row.outcome, row.reason_codes
    (0.8, 'insufficient_evidence', ['too_few_labels'])
    """
    from calibration.reports.on_files import report_on_files
    from calibration.reports.publishing import publish

    with Workspace.throwaway(_path(project)) as workspace:
        result = report_on_files(
            workspace, sources, Flags.checked(**options), as_names(by), control, on_progress, _path(project)
        )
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
    """Check whether a run may ship, as CI does. The result is true if it passes. See docs/reference/gate.md.

    Args:
        sources: The run's files or DataFrames. For those, `miyar.toml` and `miyar-decisions.json` are enough.
        project: The folder that has those two files.
        run: With no sources, the stored run to check. By default the newest.
        fail_under: The lowest share of answers that people would pass.
        baseline: A file, a DataFrame or a stored run's name, which the run must not be plainly worse than.
        markdown: A file to write a summary to, for a pull request.
        junit: A file to write the result to, as JUnit XML.
        options: `judge`, unless `miyar.toml` names it, and how to read the files.

    >>> import calibration
    >>> result = calibration.gate(answers, project="my-project", judge="my-judge", model="my-model", fail_under=0.95)
    >>> result.passed, result.exit_code, result.reason_codes
    (False, 5, ['under_bound'])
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
