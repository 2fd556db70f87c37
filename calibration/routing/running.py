"""`miyar route`: earns or keeps each language's split, queues the rest of a run, and writes each item's route."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from calibration.agreement.study import JudgeVerdicts
from calibration.certification import current
from calibration.certification.decisions.deciding import languages_not_said_blind, unknown_model
from calibration.certification.decisions.history import recorded_splits
from calibration.certification.decisions.recording import record
from calibration.certification.decisions.splits import Split
from calibration.certification.status import Certification
from calibration.core.config import DECISIONS_FILE
from calibration.core.criteria import FAIL, NO_CLAIMS, PASS
from calibration.core.errors import MiyarError, quoted
from calibration.core.languages import language_name
from calibration.core.results import reason_fields
from calibration.core.wording import listed, percent
from calibration.formats.files import check_own_file, write_file
from calibration.formats.table import Cells
from calibration.labelling import routed
from calibration.labelling.sampling.request import one_judge
from calibration.panels.voting import rate_with_panels
from calibration.ratings.item_cells import ITEM_COLUMNS, item_cells
from calibration.ratings.runs import known_run, newest_run, run_items, run_names, run_verdicts
from calibration.routing.earning import Earning
from calibration.routing.nights import note_routing
from calibration.routing.results import PEOPLE, RouteResult, RouteRow
from calibration.routing.routes import routes_of
from calibration.routing.states import route_command
from calibration.routing.thresholds import SideName
from calibration.store import items
from calibration.store.workspace import Workspace

_COLUMNS = (*ITEM_COLUMNS, "route")
_LOOSEST = 0.5


@dataclass(frozen=True)
class RouteRequest:
    """The options of `miyar route`."""

    judge: str
    criterion: str | None
    run: str | None
    language: str | None
    max_missed: float
    max_false_alarms: float
    out: Path | None
    author: str

    def __post_init__(self) -> None:
        for flag, bound in (("--max-missed", self.max_missed), ("--max-false-alarms", self.max_false_alarms)):
            if not 0 < bound <= _LOOSEST:
                raise MiyarError(f"{flag} is {bound:g}. Give a share above 0 and at most {_LOOSEST}, as in {flag} 0.1.")
        if self.out:
            check_own_file(self.out, _COLUMNS, "route")

    @property
    def bounds(self) -> dict[SideName, float]:
        return {"missed_failures": self.max_missed, "false_alarms": self.max_false_alarms}


def route(workspace: Workspace, folder: Path, request: RouteRequest) -> RouteResult:
    path, warnings = folder / DECISIONS_FILE, workspace.notes()
    with workspace.store.job_lock():
        warnings += rate_with_panels(workspace)
        scoring = one_judge(workspace, request.judge, request.criterion)
        criterion = workspace.criterion(scoring.criterion)
        if criterion.kind == "preference":
            raise MiyarError(
                f"The work cannot be split on {criterion.name}: it compares two answers, and a split needs passes "
                "and failures."
            )
        if scoring.judge.model is None:
            raise unknown_model(scoring.judge)
        certification = current.certify(workspace, criterion, named=scoring.judge)
        [judged] = [each for each in certification.study.judges if each.judge == scoring.judge]
        run, answers = _answers(workspace, certification, judged, request)
        unsaid = languages_not_said_blind(certification, warnings)
        recorded = [each for each in recorded_splits(workspace) if each.criterion == criterion.name]
        earned = {
            language: Earning(certification.rounds, judged, language, request.bounds, recorded, request.author)
            for language in sorted(set(answers["language"].tolist()) - unsaid)
        }
        for language, each in earned.items():
            own = answers["language"] == language
            answers.loc[own, "route"] = routes_of(answers[own], judged.mapping, _holding(each))
        warnings += _record(workspace, path, certification, earned)
        waiting = _queue(workspace, certification, answers, earned)
        with workspace.store.writing() as db:
            note_routing(db, criterion.name, judged.judge.name, request.language)
        current.store_rounds(workspace, [criterion.name])
    if request.out:
        write_file(request.out, _rows(workspace, answers), empty_columns=_COLUMNS)
    return RouteResult(
        judge=judged.judge.name,
        criterion=criterion.name,
        fingerprint=judged.judge.fingerprint,
        run=run,
        max_missed=request.max_missed,
        max_false_alarms=request.max_false_alarms,
        languages=[_row(each, answers[answers["language"] == tag], waiting) for tag, each in earned.items()],
        path=str(path),
        out=str(request.out) if request.out else None,
        warnings=list(dict.fromkeys([*warnings, *_remarks(certification, judged, answers, earned)])),
    )


def _answers(
    workspace: Workspace, certification: Certification, judged: JudgeVerdicts, request: RouteRequest
) -> tuple[str, pd.DataFrame]:
    """The run, and a row for each of its items. All go to people so far."""
    criterion, rated_in = (
        certification.study.criterion,
        {run for each in certification.study.judges for run in each.verdicts["run"].unique()},
    )
    by_age = [*run_names(workspace), newest_run(workspace)]
    run = known_run(workspace, request.run) if request.run else next(each for each in by_age[::-1] if each in rated_in)
    placed = run_items(workspace, [run]).reset_index(drop=True)
    verdicts = run_verdicts(workspace, judged.judge, criterion, judged.mapping, placed).set_index("item_row")
    if verdicts.empty:
        members = certification.study.members_of(judged)
        lacking = listed([each.judge.name for each in members if not (each.verdicts["run"] == run).any()])
        whose = f"Its member {lacking} needs" if lacking else "It needs"
        raise MiyarError(
            f"{judged.judge.name} has no verdict in the run {quoted(run)}. {whose} verdicts there first: import them, "
            "or run `miyar judge`. --run chooses another run."
        )
    answers = placed[["run", "item", "case", "language", "has_text"]].assign(
        verdict=verdicts["verdict"].astype("str").reindex(placed.index, fill_value=""),
        score=verdicts["score"].reindex(placed.index),
        is_refusal=verdicts["is_refusal"].reindex(placed.index, fill_value=False) & (NO_CLAIMS in criterion.values),
        route=PEOPLE,
    )
    if request.language and not (answers["language"] == request.language).any():
        known = ", ".join(sorted(answers["language"].unique()))
        raise MiyarError(f"The run {quoted(run)} has no item in {quoted(request.language)}. Choose one of: {known}.")
    return run, answers[answers["language"] == request.language].copy() if request.language else answers


def _holding(earning: Earning) -> Split | None:
    return earning.split if earning.split.outcome == "holds" else None


def _record(workspace: Workspace, path: Path, certification: Certification, earned: dict[str, Earning]) -> list[str]:
    for language, each in earned.items():
        has_looked = each.earlier or each.split.missed_failures.looks or each.split.false_alarms.looks
        if each.is_new and has_looked:
            certification.rounds.tested_in.add(language)
            certification.rounds.ledger.add(language, each.split)
    return record(workspace, path, [], [certification])


def _queue(
    workspace: Workspace, certification: Certification, answers: pd.DataFrame, earned: dict[str, Earning]
) -> set[str]:
    """Queue what each split leaves to people, and give the items that have no label yet.

    With no split, a random sample is worth more than any list, since only that can earn one.
    """
    own = answers[answers["language"].isin([tag for tag, each in earned.items() if _holding(each)])]
    own, study = own[own["has_text"]], certification.study
    rest = set(own["item"][own["route"] == PEOPLE].tolist())
    keys = routed.replace(workspace, study.criterion, rest, set(own["item"].tolist()) - rest)
    return {item for item, content_key in keys.items() if content_key not in study.people.counted}


def _rows(workspace: Workspace, answers: pd.DataFrame) -> list[Cells]:
    with workspace.store.reading() as db:
        found = items.items(db, answers["item"].tolist())
        own_ids = {each.item: each.own_id for each in items.aliases(db, answers["run"].unique().tolist())}
    notice = " ".join(workspace.notices())
    return [
        item_cells(found[item], own_ids.get(item), run, case, notice) | {"route": routed_to}
        for run, item, case, routed_to in answers[["run", "item", "case", "route"]].itertuples(index=False)
    ]


def _row(earning: Earning, answers: pd.DataFrame, waiting: set[str]) -> RouteRow:
    split, holds = earning.split, _holding(earning) is not None
    passed, failed, people = (int((answers["route"] == name).sum()) for name in (PASS, FAIL, PEOPLE))
    settled, where = (passed + failed) / len(answers), language_name(split.language)
    rest = f"people check the rest, about {people:,} a night" if people else "people need not check any"
    return RouteRow(
        language=split.language,
        has_split=holds,
        summary=f"In {where} this judge can settle {percent(settled)} of answers; {rest}."
        if holds
        else f"In {where} this judge can settle no answers, so they all need people.",
        **reason_fields(earning.reasons),
        items=len(answers),
        passed=passed,
        failed=failed,
        people=people,
        settled=settled,
        to_label=int(answers["item"].isin(waiting).sum()),
        pass_above=split.missed_failures.threshold if holds else None,
        fail_below=split.false_alarms.threshold if holds else None,
        missed_at_most=split.missed_failures.at_most if holds else 0,
        false_alarms_at_most=split.false_alarms.at_most if holds else 0,
        settled_error=split.settled_error if holds else None,
        labels=len(earning.labels.scores),
        labelled_failures=int(np.sum(~earning.labels.people_pass)),
        expires_at=split.grant.until if holds and split.grant else None,
        command=earning.command,
    )


def _remarks(
    certification: Certification, judged: JudgeVerdicts, answers: pd.DataFrame, earned: dict[str, Earning]
) -> Iterator[str]:
    for language, each in earned.items():
        where, earlier = language_name(language), each.earlier
        if earlier and earlier.outcome == "holds" and not _holding(each):
            bounds = earlier.missed_failures.bound, earlier.false_alarms.bound
            if bounds != (each.split.missed_failures.bound, each.split.false_alarms.bound):
                command = route_command(earlier.judge, *bounds)
                yield f"This replaces the judge's earlier split of the work in {where}. `{command}` restores that."
        if (judged, language) in certification.rounds.running and (
            certification.status_of(judged, language).outcome == "trusted"
        ):
            yield f"The judge is trusted in {where}, so the gate needs no split there. --language routes just one."
    if unrated := int((answers["verdict"] == "").sum()):
        yield f"The judge has no verdict on {unrated:,} of the run's items, so those go to people."
    if textless := int((~answers["has_text"] & (answers["route"] == PEOPLE)).sum()):
        yield f"{textless:,} of the items for people have no text, so they cannot be queued. Import their labels by id."
