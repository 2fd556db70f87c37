"""`miyar panel`: chooses the members, fits the panel to the development labels, and measures it on the others."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from calibration.agreement.cells import Cell
from calibration.agreement.loading import load_study
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.certification import current
from calibration.certification.rounds.candidates import is_control
from calibration.certification.status import Certification
from calibration.core.development import Fit
from calibration.core.errors import MiyarError, quoted
from calibration.core.judges import Judge, new_judge_name
from calibration.core.records import Scoring
from calibration.core.shell import shell_word
from calibration.core.wording import counted, listed
from calibration.labelling.sampling.request import default_criterion
from calibration.panels import fitting, storing, voting
from calibration.panels.ballots import Ballots
from calibration.panels.formula import Formula
from calibration.panels.results import MemberRow, PanelResult, PanelRow
from calibration.ratings.verdicts import calls_an_item
from calibration.store.workspace import Workspace

# By default, a judge that has rated less of what the widest one has would leave the panel with too few verdicts.
_LEAST_COVERAGE = 0.5


def make_panel(
    workspace: Workspace, typed: str, members: Sequence[str], criterion_name: str | None, *, majority: bool
) -> PanelResult:
    name, warnings = new_judge_name(typed), workspace.notes()
    criterion = workspace.criterion(criterion_name or default_criterion(workspace, next(iter(members), None)))
    if criterion.kind == "preference":
        raise MiyarError(f"A panel votes on pass or fail, and {criterion.name} compares two answers.")
    with workspace.store.job_lock():
        current.store_rounds(workspace, [criterion.name])
        study = load_study(workspace, criterion)
        if any(each.judge.name == name and not each.judge.is_panel for each in study.judges):
            raise MiyarError(f"{name} is already a judge. Give the panel a name of its own.")
        judges = _named(study, members) if members else usual_members(study, warnings)
        if len(judges) < 2:
            raise MiyarError(
                f"A panel takes two or more judges of {criterion.name}, and has {len(judges)}. Import another "
                "judge's verdicts on the same items, or run one with `miyar judge NAME`."
            )
        fit = Fit.now({label.question for label in study.people.counted.values()})
        judge, ballots, fitted = _fitted(study, name, judges, fit, majority=majority)
        fit = fit.having_seen(each.question for each in ballots.labels if fit.covers(each.question, each.stored_at))
        number = _store(workspace, Scoring(judge, criterion.name, fit=fit), len(ballots.items.votes), warnings)
        current.store_rounds(workspace, [criterion.name])
    certification, formula = current.certify(workspace, criterion), Formula.of(judge)
    [made] = [each for each in certification.study.judges if each.judge == judge]
    kept = certification.study.members_of(made)
    return PanelResult(
        id=number,
        judge=name,
        criterion=criterion.name,
        fingerprint=judge.fingerprint,
        members=[MemberRow(**each.model_dump(include=set(MemberRow.model_fields))) for each in formula.members],
        calls=sum(calls_an_item(each.judge) for each in kept),
        fitted_labels=fitted,
        verdicts=len(made.verdicts),
        languages=list(_held_out(certification, made, kept)),
        warnings=[*warnings, *_about_members(made, kept)],
    )


def usual_members(study: Study, warnings: list[str]) -> list[JudgeVerdicts]:
    """The newest version of each judge, less panels, controls, and those that have rated few of the labelled items."""
    newest = {each.judge.name: each for each in study.judges if not each.judge.is_panel and not is_control(study, each)}
    rated = {name: len(study.verdicts_on(each, list(study.people.counted))) for name, each in newest.items()}
    if narrow := [name for name, count in rated.items() if count < _LEAST_COVERAGE * max(rated.values())]:
        warnings.append(f"Left out, since it has rated few of the labelled items: {listed(narrow)}.")
    return [each for name, each in newest.items() if name not in narrow]


def _named(study: Study, members: Sequence[str]) -> list[JudgeVerdicts]:
    chosen: dict[str, JudgeVerdicts] = {}
    for wanted in members:
        found = {each.judge.name: each for each in study.judges if each.judge.is_selected_by(wanted)}
        if not found:
            step = f"run `miyar judge {shell_word(wanted)}`" if study.config.judge(wanted).can_run else "import them"
            others = ", ".join(dict.fromkeys(each.judge.name for each in study.judges))
            raise MiyarError(
                f"{quoted(wanted)} has no verdicts on {study.criterion.name}, so it cannot be a member. "
                f"First {step}, or choose among: {others}."
            )
        if panels := [name for name, each in found.items() if each.judge.is_panel]:
            raise MiyarError(f"{panels[0]} is a panel itself. Name its members with --judge instead.")
        chosen |= found
    return [chosen[name] for name in sorted(chosen)]


def _fitted(
    study: Study, name: str, judges: Sequence[JudgeVerdicts], fit: Fit, *, majority: bool
) -> tuple[Judge, Ballots, int]:
    """The panel, its members' votes, and how many labels it was fitted to."""
    ballots = Ballots(study, judges, as_words=majority)
    if not len(ballots.items.votes):
        names = listed([each.judge.name for each in judges])
        raise MiyarError(f"No item has a verdict from all of {names}. Have them rate the same items, or name fewer.")
    is_seen = np.array([fit.covers(each.question, each.stored_at) for each in ballots.labels], dtype=bool)
    labelled = ballots.labelled.only(is_seen)
    if not labelled.can_fit and not (majority and len(judges) <= fitting.MAJORITY_OF):
        raise _too_few_labels(labelled, len(is_seen), fit, judges[0].judge)
    numbers = fitting.majority(labelled) if majority else fitting.weighted(labelled, ballots.items)
    kept = [
        (each.judge, member.model_copy(update={"weight": weight}))
        for each, member, weight in zip(judges, ballots.members, numbers.weights.tolist(), strict=True)
        if weight or not majority
    ]
    formula = Formula(members=[member for _, member in kept], cuts=numbers.cuts)
    return formula.as_judge(name, [judge for judge, _ in kept]), ballots, len(labelled.passes)


def _too_few_labels(labelled: fitting.Labelled, labels: int, fit: Fit, judge: Judge) -> MiyarError:
    passes, failures = int(labelled.passes.sum()), int((~labelled.passes).sum())
    more = max(math.ceil(labels * (fitting.LEAST_OF_A_CLASS + 1) / max(min(passes, failures), 1)) - labels, 50)
    return MiyarError(
        f"There are too few labels to fit a panel: it needs {fitting.LEAST_OF_A_CLASS} passes and as many "
        f"failures, and has {passes} and {failures}. It learns from only {fit.share:.0%} of the labelled "
        f"questions, so that the rest can test it. Queue more with `miyar sample --more {min(more, 300)} --judge "
        f"{shell_word(judge.name)}`, and label them."
    )


def _store(workspace: Workspace, panel: Scoring, items: int, warnings: list[str]) -> int:
    """Making the same panel again changes nothing."""
    key = panel.criterion, panel.judge.name
    earlier = next(
        (each for each in voting.current_panels(workspace) if (each.criterion, each.judge.name) == key), None
    )
    with workspace.store.writing() as db:
        same = [batch for each, batch, is_active in storing.made_here(db) if is_active and each == earlier]
        number = same[0] if same and earlier and earlier.judge == panel.judge else storing.add_panel(db, panel, items)
    if earlier and earlier.judge != panel.judge:
        warnings.append(
            f"It replaces {earlier.judge.exact_name}, and has none of its trust or splits. "
            f"`miyar withdraw {number}` brings that one back."
        )
    warnings += voting.rate_with_panels(workspace)
    return number


def _held_out(
    certification: Certification, panel: JudgeVerdicts, members: Sequence[JudgeVerdicts]
) -> Iterator[PanelRow]:
    study = certification.study
    for language in panel.languages:
        if running := certification.rounds.running.get((panel, language)):
            cells = {
                each.judge.name: Cell(
                    study.evidence_from(each, language, running.entries), study.criterion, study.config.seed
                )
                for each in members
            }
            best = max(cells, key=lambda name: cells[name].kappa.estimate or 0)
            yield PanelRow(
                language=language,
                labels=running.whole.compared,
                kappa=running.whole.kappa,
                best_member=best,
                best_member_kappa=cells[best].kappa,
            )


def _about_members(panel: JudgeVerdicts, members: Sequence[JudgeVerdicts]) -> Iterator[str]:
    widest = max(len(each.verdicts) for each in members)
    if lacking := [each.judge.name for each in members if len(each.verdicts) < widest]:
        yield (
            f"The panel has no verdict on {counted(widest - len(panel.verdicts), 'item')} that {listed(lacking)} "
            "did not rate. It gets them as soon as those verdicts are imported."
        )
    if unknown := [each.judge.name for each in members if each.judge.model is None]:
        yield (
            f"The model of {listed(unknown)} is unknown, so no trust or split can be recorded for the panel. "
            "Import those verdicts again with --model NAME, and then make the panel again."
        )
