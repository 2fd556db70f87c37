"""What a lead can set off from the Decision page: a decision, an audit, or more items to label."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from annotator.views.decision_cell import LONGEST_NOTE
from annotator.views.reports import exact_name_of
from calibration import MiyarError, Project
from calibration.certification.decisions.history import revision
from calibration.certification.phrases import outcome_words
from calibration.core.config import DECISIONS_FILE
from calibration.core.languages import language_name
from calibration.core.names import visible
from calibration.core.results import Record, Result
from calibration.core.wording import counted
from calibration.importing.blindness import declare_blind, undeclared
from calibration.improving.new_judges import declare_model
from calibration.labelling.results import LONGEST_NAME
from calibration.reports.briefing import Briefing

_CHANGED = "The project has changed since this page was drawn, so nothing was done. Here is how it stands now."
_TO_COMMIT = f"Commit {DECISIONS_FILE}, so that the CI gate follows it."


class Done(Record):
    """What an act came to. `to_label` says that it left work on the Review page."""

    title: str
    lines: list[str]
    has_failed: bool = False
    to_label: bool = False


@dataclass
class Acts:
    """One visitor's. An act bears the `turn` of the page that sent it, so a double click counts once."""

    turn: int = 0
    cell: str = ""
    done: Done | None = None
    revision: str = ""

    def is_new(self, act: Mapping[str, Any]) -> bool:
        return bool(act["turn"] == self.turn)

    def chosen(self, project: Project, choice: Mapping[str, Any]) -> Mapping[str, Any]:
        """The cell that was acted on stays open until another is chosen. A refusal goes once the project changes."""
        if self.done and choice.get("turn", -1) < self.turn:
            is_stale = self.done.has_failed and self.revision != revision(project.workspace)
            return {"cell": self.cell, "done": None if is_stale else self.done.model_dump()}
        return choice

    def carry_out(self, project: Project, act: Mapping[str, Any], cell: Briefing | None, viewer: str | None) -> None:
        self.turn, self.cell = self.turn + 1, act["cell"]
        author = viewer or visible(str(act.get("author", "")))[:LONGEST_NAME] or None
        try:
            if cell and act["action"] == "decide":
                self.done = _decide(project, cell, author, act)
            elif cell and act["action"] == "audit":
                self.done = _audit(project, cell, author)
            elif cell and (step := cell.step) and (step.action, step.more) == ("queue", act.get("more")):
                self.done = _queue(project, cell, step.more)
            else:
                raise MiyarError(_CHANGED)
        except MiyarError as error:
            self.done = Done(title="That could not be done.", lines=[str(error)], has_failed=True)
        self.revision = revision(project.workspace)


def _news(result: Result, cell: Briefing) -> list[str]:
    """The warnings that the page does not show already."""
    return [each for each in result.warnings if each not in cell.report.warnings]


def _decide(project: Project, cell: Briefing, author: str | None, act: Mapping[str, Any]) -> Done:
    row, name = cell.row, exact_name_of(cell.judge)
    if act.get("blind"):
        # The lead vouches for the labels that the page counted, and for none that came since.
        if act["blind"] != len(undeclared(project.workspace, row.criterion).labels):
            raise MiyarError(_CHANGED)
        declare_blind(project.workspace, row.criterion, author or "a lead")
    if row.model is None and (model := visible(str(act.get("model") or ""))):
        declare_model(project.workspace, project.folder, row.judge, model)
        # Its fingerprint changes with its model.
        name = row.judge
    note = str(act.get("note", "")).strip()[:LONGEST_NOTE]
    result = project.decide(name, criterion=row.criterion, author=author, note=note)
    lines = [f"{language_name(each.language)}: {outcome_words(each)}." for each in result.decisions]
    return Done(title="The decision is recorded.", lines=[" ".join(lines), *_news(result, cell), _TO_COMMIT])


def _audit(project: Project, cell: Briefing, author: str | None) -> Done:
    result = project.audit(exact_name_of(cell.judge), criterion=cell.row.criterion, author=author)
    lines = [f"{language_name(each.language)}: {' '.join(each.reasons)}" for each in result.audits]
    lines += _news(result, cell)
    to_label = any(each.to_label for each in result.audits)
    if result.decisions:
        return Done(title="The audit is recorded.", lines=[*lines, _TO_COMMIT], to_label=to_label)
    title = "The audit is waiting for labels." if to_label else "There is nothing to audit now."
    return Done(title=title, lines=lines, to_label=to_label)


def _queue(project: Project, cell: Briefing, more: int) -> Done:
    row = cell.row
    result = project.sample(judge=exact_name_of(cell.judge), criterion=row.criterion, more=more, language=row.language)
    lines = [f"The queue has {counted(result.open, 'item')} still to label."]
    lines += _news(result, cell)
    return Done(title=f"Queued {counted(result.added, 'item')}.", lines=lines, to_label=result.open > 0)
