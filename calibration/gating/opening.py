"""Opens the run, and the baseline, that the gate is asked about. It writes nothing to the project."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from calibration.certification.decisions.records import Decision
from calibration.certification.decisions.splits import Split
from calibration.core.config import Config
from calibration.core.errors import MiyarError, quoted
from calibration.core.progress import OnProgress, unwatched
from calibration.core.scale import Scale
from calibration.formats.options import Flags
from calibration.formats.sources import Source
from calibration.gating.answers import Run
from calibration.gating.evidence import GateContext
from calibration.gating.ruling import Gate
from calibration.importing.layouts import stored_layouts
from calibration.importing.run import import_ratings
from calibration.panels.formula import Formula
from calibration.panels.voting import rate_with_panels
from calibration.ratings.runs import known_run, newest_run, run_names
from calibration.store.database import DATABASE_FILE
from calibration.store.workspace import Workspace, project_config


@dataclass(frozen=True)
class GateRequest:
    """The options of `miyar gate`."""

    flags: Flags
    sources: Sequence[Source] = ()
    run: str | None = None
    fail_under: float | None = None
    baseline: "Source | None" = None

    def __post_init__(self) -> None:
        if self.fail_under is not None and not 0 <= self.fail_under <= 1:
            raise MiyarError(f"--fail-under is {self.fail_under:g}. Give a share from 0 to 1, as in --fail-under 0.82.")


@contextmanager
def opened(folder: Path, request: GateRequest, on_progress: OnProgress = unwatched) -> Iterator[Gate]:
    """Files are read apart from the project, whose labels and statuses still bear on them."""
    if not project_config(folder).gate.names_a_judge and not request.flags.judge:
        raise MiyarError("The gate needs the name of the judge whose verdicts it checks.")
    with ExitStack() as stack:
        has_database = (folder / DATABASE_FILE).exists()
        home = Workspace.open(folder) if has_database else stack.enter_context(Workspace.throwaway(folder))
        evidence = GateContext(folder, home)
        warnings = home.about_labels() if request.sources else home.notes()

        def read(sources: Sequence[Source], run: str | None) -> Run:
            empty = stack.enter_context(Workspace.throwaway(folder))
            workspace = replace(empty, config=_with_known_scales(empty.config, evidence))
            warnings.extend(
                import_ratings(
                    workspace,
                    sources,
                    run,
                    request.flags,
                    to_keep=False,
                    layouts=stored_layouts(home),
                    on_progress=on_progress,
                ).warnings
            )
            warnings.extend(rate_with_panels(workspace, evidence.panels))
            return Run(workspace, [known_run(workspace, run)] if run else run_names(workspace), is_stored=False)

        if request.sources:
            runs = [read(request.sources, request.run)]
        elif not run_names(home):
            raise MiyarError("This project has no run to check. Give the gate a file, as in `miyar gate results.csv`.")
        else:
            runs = [Run(home, [known_run(home, request.run) if request.run else newest_run(home)], is_stored=True)]
        if isinstance(name := request.baseline, str | Path) and not Path(name).is_file():
            if str(name) not in run_names(home):
                raise MiyarError(
                    f"--baseline is {quoted(str(name))}, which is neither a file nor a run of this project."
                )
            if runs[0].is_stored and runs[0].names == [str(name)]:
                raise MiyarError(
                    f"--baseline is {quoted(str(name))}, the very run that is checked. Name an earlier one."
                )
            runs.append(Run(home, [str(name)], is_stored=True))
        elif request.baseline is not None:
            runs.append(read([request.baseline], None))
        evidence.runs = runs
        yield Gate(evidence, request.flags, request.fail_under, warnings)


def _with_known_scales(config: Config, evidence: GateContext) -> Config:
    """A clone has not seen the import that gave a judge's scale, or its direction. The decisions file has them."""
    known: dict[str, dict[str, tuple[str, bool]]] = defaultdict(dict)
    for panel in evidence.panels:
        for member in Formula.of(panel.judge).members:
            known[member.judge][panel.criterion] = member.scale, member.lower_is_better
    decided = sorted(evidence.decisions.values(), key=lambda each: each.decided_at)
    recorded: list[Split | Decision] = [*evidence.splits.values(), *decided]
    for each in (each for each in recorded if each.terms.threshold is not None):
        known[each.judge][each.criterion] = each.terms.scale, each.terms.lower_is_better
    judges = dict(config.judges)
    for name, by_criterion in known.items():
        if len(ways := set(by_criterion.values())) == 1:
            (scale, lower_is_better), declared = ways.pop(), config.judge(name)
            lent = {"scale": Scale.parse(scale), "lower_is_better": lower_is_better or None}
            judges[name] = declared.model_copy(update={k: v for k, v in lent.items() if getattr(declared, k) is None})
    return config.model_copy(update={"judges": judges})
