"""Gathers what the analysis needs, and builds the report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from calibration.analysis.agreement import Comparison, agreement_rows
from calibration.analysis.labels import PeoplesLabels, peoples_labels
from calibration.analysis.verdicts import certified, score_reading
from calibration.formats.sources import Source
from calibration.model.config import CONFIG_FILE, Config
from calibration.model.criteria import Criterion
from calibration.model.errors import MiyarError, quoted
from calibration.model.judges import selects
from calibration.model.languages import ALL
from calibration.model.options import Flags
from calibration.model.records import Scoring
from calibration.model.results import Report
from calibration.model.wording import counted
from calibration.store import labels, samples
from calibration.store.database import Store
from calibration.store.verdicts import verdict_frame
from calibration.workflows.importing.run import import_ratings
from calibration.workflows.workspace import Workspace, project_config


def comparisons(
    workspace: Workspace, criterion: Criterion, scorings: Sequence[Scoring], pass_at: float | None = None
) -> Iterator[Comparison]:
    config = workspace.config
    with workspace.store.reading() as db:
        stored, members = labels.labels(db, criterion.name), samples.member_frame(db, criterion.name)
    people = peoples_labels(stored, criterion, config.seed)
    for scoring in scorings:
        with workspace.store.reading() as db:
            verdicts = verdict_frame(db, scoring)
        reading = score_reading(scoring, criterion, config.judge(scoring.judge.name), pass_at)
        yield Comparison(scoring.judge, criterion, reading, certified(verdicts, config.seed), members, people, config)


def report(
    workspace: Workspace,
    *,
    judge: str | None = None,
    criterion: str | None = None,
    language: str | None = None,
    pass_at: float | None = None,
) -> Report:
    criteria = workspace.criteria()
    scorings = workspace.scorings(workspace.criterion(criterion).name if criterion else None, judge)
    rows, warnings = [], workspace.notices()
    for name in dict.fromkeys(scoring.criterion for scoring in scorings):
        chosen = [scoring for scoring in scorings if scoring.criterion == name]
        for comparison in comparisons(workspace, criteria[name], chosen, pass_at):
            evidence = comparison.evidence()
            rows += agreement_rows(comparison, evidence)
            warnings += _label_warnings(comparison.people, comparison.criterion)
            if any(each.label.drawn == "random" for each in evidence[ALL].labels):
                warnings.append("Imported labels are taken as drawn at random within language and verdict.")
            if any(each.label.blind is None for each in evidence[ALL].labels):
                warnings.append("Imported labels that do not say are taken as blind: made with no verdict in sight.")
    if language is not None:
        known = ", ".join(sorted({row.language for row in rows} - {ALL}))
        rows = [row for row in rows if row.language == language]
        if not rows:
            raise MiyarError(f"No verdict is in the language {quoted(language)}. Choose one of: {known}.")
    for (_, name), count in Counter((scoring.criterion, scoring.judge.name) for scoring in scorings).items():
        if count > 1:
            warnings.append(f"{name} has run with {count} different models or settings. Each is a judge of its own.")
    return Report(policy=workspace.config.policy, agreement=rows, warnings=list(dict.fromkeys(warnings)))


def _label_warnings(people: PeoplesLabels, criterion: Criterion) -> Iterator[str]:
    if people.not_blind:
        yield f"Not counted, since the verdict was in sight: {counted(people.not_blind, 'label')} on {criterion.name}."
    if picked := sum(label.drawn == "picked" for label in people.counted.values()):
        yield f"Hand-picked, and counted only once the queue reaches them: {counted(picked, 'label')}."
    if people.disputed:
        yield f"People's labels differ on {counted(len(people.disputed), 'item')}. The first reviewer's stands."
    for version, count in people.by_old_rubric.items():
        yield (
            f"Not counted, since the rubric of {criterion.name} has changed: {counted(count, 'label')}. If it "
            f'still asks the same, add same_as = ["{version}"] under [criteria.{criterion.name}] in {CONFIG_FILE}.'
        )


def report_on_files(sources: Sequence[Source], flags: Flags, folder: Path | None) -> Report:
    """The report of a throwaway project, with the settings of the one in `folder`."""
    config = Config() if folder is None else project_config(folder)
    with closing(Store()) as store:
        workspace = Workspace(store, config)
        imported = import_ratings(workspace, sources, None, flags)
        # Where the files name their own judges, --judge chooses among them.
        scorings = workspace.scorings()
        is_named = flags.judge is not None and any(selects(flags.judge, each.judge.name) for each in scorings)
        result = report(workspace, judge=flags.judge if is_named else None)
    return result.model_copy(update={"warnings": list(dict.fromkeys(imported.warnings + result.warnings))})
