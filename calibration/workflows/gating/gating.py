"""`miyar gate`: holds a run to the decisions in force, and to the bounds. It writes nothing."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from calibration.analysis import gate as rule
from calibration.certification.current import statuses
from calibration.certification.recording import in_force
from calibration.formats.sources import Source
from calibration.model.config import CONFIG_FILE, Config
from calibration.model.decisions import DECISIONS_FILE, Decision, DecisionKey
from calibration.model.errors import MiyarError
from calibration.model.gates import EXIT_CODES, GateResult, GateRow
from calibration.model.imports import OnProgress
from calibration.model.judges import Judge
from calibration.model.languages import language_name
from calibration.model.options import Flags
from calibration.model.results import JudgeStatus
from calibration.model.scale import Scale
from calibration.model.wording import listed
from calibration.store.database import DATABASE_FILE
from calibration.workflows.gating import gate_advice
from calibration.workflows.gating.gate_rows import GatedJudge
from calibration.workflows.importing.run import import_ratings
from calibration.workflows.runs import known_run, newest_run, run_items, run_names
from calibration.workspace import Workspace, project_config


def gate(
    folder: Path,
    sources: Sequence[Source],
    run: str | None,
    fail_under: float | None,
    flags: Flags,
    on_progress: OnProgress,
) -> GateResult:
    if not flags.judge:
        raise MiyarError("The gate needs the name of the judge whose verdicts it checks.")
    if fail_under is not None and not 0 <= fail_under <= 1:
        raise MiyarError(f"--fail-under is {fail_under:g}. Give a share from 0 to 1, as in --fail-under 0.82.")
    if sources:
        with Workspace.throwaway(folder) as empty:
            # The file is checked apart from the project, whose newer labels still bear on its decisions.
            home = Workspace.open(folder) if (folder / DATABASE_FILE).exists() else empty
            decisions = in_force(home, folder / DECISIONS_FILE)
            known = statuses(home)
            workspace = replace(empty, config=_with_decided_scales(empty.config, decisions.values()))
            imported = import_ratings(workspace, sources, run, flags, to_keep=False, on_progress=on_progress)
            names = [known_run(workspace, run)] if run else run_names(workspace)
            return _Gate(workspace, known, decisions, names, fail_under, flags).result(imported.warnings)
    project_config(folder)
    if not (folder / DATABASE_FILE).exists() or not run_names(workspace := Workspace.open(folder)):
        raise MiyarError("This project has no run to check. Give the gate a file, as in `miyar gate results.csv`.")
    names = [known_run(workspace, run)] if run else [newest_run(workspace)]
    decisions = in_force(workspace, folder / DECISIONS_FILE)
    return _Gate(workspace, statuses(workspace), decisions, names, fail_under, flags).result(workspace.notices())


def _with_decided_scales(config: Config, decisions: Collection[Decision]) -> Config:
    """A clone has not seen the import that gave a judge's scale, or its direction. The decisions remember them."""
    judges = dict(config.judges)
    for name in {each.judge for each in decisions}:
        own = sorted((each for each in decisions if each.judge == name), key=lambda each: each.decided_at)
        by_criterion = {each.criterion: each for each in own if each.threshold is not None}
        if len(ways := {(each.scale, each.lower_is_better) for each in by_criterion.values()}) == 1:
            (scale, lower_is_better), declared = ways.pop(), config.judge(name)
            lent = {"scale": Scale.parse(scale), "lower_is_better": lower_is_better or None}
            judges[name] = declared.model_copy(update={k: v for k, v in lent.items() if getattr(declared, k) is None})
    return config.model_copy(update={"judges": judges})


class _Gate:
    def __init__(
        self,
        workspace: Workspace,
        known: Sequence[JudgeStatus],
        decisions: Mapping[DecisionKey, Decision],
        runs: Sequence[str],
        fail_under: float | None,
        flags: Flags,
    ) -> None:
        """`workspace` holds the run, and `known` has the statuses in the project, where there is one."""
        self._known = {each.key: each for each in known if each.round is not None}
        self._workspace, self._config, self._decisions = workspace, workspace.config, decisions
        self._runs, self._fail_under, self._flags = runs, fail_under, flags
        self._placed = run_items(workspace, runs)

    def result(self, warnings: Sequence[str]) -> GateResult:
        workspace, flags = self._workspace, self._flags
        criterion = workspace.criterion(flags.criterion).name if flags.criterion else None
        judges = (
            GatedJudge(workspace, self._known, each, self._decisions, self._placed)
            for each in workspace.scorings(criterion, flags.judge)
        )
        rated = [each for each in judges if len(each.verdicts)]
        rows = [row for each in rated for row in each.rows(_of_its_name(each, rated), self._fail_under)]
        rows = rule.with_blocks(rows, self._config)
        missing = list(self._missing({each.criterion.name for each in rated}))
        dropped = sorted(self._decided_criteria(own=True) - {row.criterion for row in rows})
        if dropped and not missing and not flags.criterion:
            warnings = [*warnings, f"Not checked, since the run has no verdict on it: {listed(dropped)}."]
        pairs = {each.criterion.name for each in rated if each.is_pair}
        blocking = [row for row in rows if row.blocks]
        shows_answers = any("answer" in each.criterion.shows for each in rated)
        empty_share = float((self._placed["refusal"] == "empty").mean()) if shows_answers else 0
        warnings = [*warnings, *gate_advice.about_the_run(empty_share)]
        if not self._decisions:
            warnings.append(f"There is no {DECISIONS_FILE} here. Commit the one that `miyar decide` writes.")
        ruling = rule.first_of(["no_evidence" if missing else "passed", *(row.ruling for row in blocking)])
        return GateResult(
            run=", ".join(self._runs),
            passed=ruling == "passed",
            exit_code=EXIT_CODES[ruling],
            reasons=[*missing, *(f"{_about(row)}: {' '.join(row.reasons)}" for row in blocking)],
            next=gate_advice.next_step(ruling, blocking, self._decisions, self._known),
            rows=rows,
            warnings=list(dict.fromkeys([*warnings, *gate_advice.warnings(rows, self._runs, self._config, pairs)])),
        )

    def _missing(self, present: set[str]) -> Iterator[str]:
        """A run must not pass because its judge, or one of its bounded criteria, silently dropped out."""
        wanted = self._flags.judge or ""
        if not present:
            yield f"{wanted} has no verdict in the run {listed(self._runs)}."
        elif not self._flags.criterion:
            of_others = self._decided_criteria(own=False) - self._decided_criteria(own=True)
            for name in sorted(self._config.gate.criteria.keys() - present - of_others):
                yield f"{CONFIG_FILE} bounds {name}, and the run has no verdict of {wanted} on it."

    def _decided_criteria(self, *, own: bool) -> set[str]:
        wanted = self._flags.judge or ""
        return {each.criterion for each in self._decisions.values() if Judge(each.judge).is_selected_by(wanted) == own}


def _of_its_name(gated: GatedJudge, rated: Sequence[GatedJudge]) -> pd.DataFrame:
    """The items that any version of this judge has rated on its criterion."""
    own = (gated.judge.name, gated.criterion.name)
    verdicts = [each.verdicts for each in rated if (each.judge.name, each.criterion.name) == own]
    return pd.concat(verdicts).drop_duplicates(["run", "item"])


def _about(row: GateRow) -> str:
    return f"{row.judge} on {row.criterion} in {language_name(row.language)}"
