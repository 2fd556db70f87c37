"""The labels that are in a judge's figures and not in its round. They can refuse it, and never earn it trust."""

import numpy as np

from calibration.agreement.cells import Cell
from calibration.agreement.results import Checkpoint
from calibration.agreement.study import Study
from calibration.certification import rule
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.certification.rounds.trials import RunningTrial
from calibration.certification.rule import Objection
from calibration.core.results import Reason
from calibration.core.wording import counted
from calibration.stats.checkpoints import CHECKPOINTS, refusing_tail

_IF_A_MISTAKE = (
    "Those labels were not part of the judge's test. If they are a mistake, `miyar withdraw` takes them back."
)


def refusal(cell: Cell, study: Study, which: str, remedy: str | None = None) -> tuple[list[Objection], Checkpoint]:
    """The objections, if these labels refuse the judge, and their bounds. `which` names the labels in a sentence."""
    checkpoint = cell.checkpoint(refusing_tail(cell.evidence.questions))
    outcome, reasons = rule.rule_on_look(cell, checkpoint, study.config.policy, study.criterion, which)
    return [Objection("refuses", *reason, remedy) for reason in reasons if outcome == "not_trusted"], checkpoint


def left_out(running: RunningTrial, everything: Cell) -> set[int]:
    return set(everything.evidence.compared.content_keys.tolist()) - running.entries.keys()


def against(running: RunningTrial, everything: Cell, study: Study) -> tuple[Cell, list[Objection], Checkpoint] | None:
    """What the labels that are not in a round hold against a judge that it trusts, and the figures for that.

    Those that were chosen by score, and those on verdicts from before trust ended, say nothing of it.
    """

    def cell_of(content_keys: set[int]) -> Cell:
        return Cell(
            study.evidence_from(running.judged, running.log.language, content_keys), study.criterion, study.config.seed
        )

    def is_under_the_bar(cell: Cell) -> bool:
        bars = rule.bars_of(study.config.policy, study.criterion)
        measured = ((bar, bar.measure(cell.estimator.table)) for bar in bars)
        return any(not np.isnan(value) and not bar.is_met(value) for bar, value in measured)

    content_keys = left_out(running, everything) - running.not_random
    if running.log.trial.since:
        content_keys &= set(running.items.column("content_key").tolist())
    if len(content_keys) < CHECKPOINTS[0] or not is_under_the_bar(others := cell_of(content_keys)):
        return None
    objections, checkpoint = refusal(others, study, "its other", _IF_A_MISTAKE)
    if not objections and is_under_the_bar(cell_of(content_keys | running.entries.keys())):
        reason = (
            f"The judge passed its test, but falls short once its {counted(len(content_keys), 'other label')} "
            "count too."
        )
        objections = [Objection("waits", "other_labels_miss_bar", reason, _IF_A_MISTAKE)]
    return (others, objections, checkpoint) if objections else None


def why_left_out(running: RunningTrial, everything: Cell, rounds: RoundKeeper) -> list[Reason]:
    first, rest, found = rounds.first, left_out(running, everything), []
    causes = {
        (
            "labels_seen_by_judge",
            "miyar fitted the judge to them"
            if running.judged.fit
            and not any((each.stored_at or "") < running.judged.fixed_since for each in first.ever_given)
            else "the judge was made after those questions were labelled, and may have been tuned to them",
        ): (rounds.candidates.learnt(running.judged, rest)),
        ("labels_not_blind", "they do not say that they were blind (made without seeing the verdict)"): {
            each.content_key for each in first.undeclared
        },
        ("labels_not_random", "the judge's scores show that their items were not chosen at random"): running.not_random,
        ("labels_repeated", "their reviewer had labelled those items before"): rest - first.by_content.keys(),
    }
    for (code, cause), content_keys in causes.items() if not running.log.trial.since else ():
        if own := rest & content_keys:
            found.append(Reason(code, f"{counted(len(own), 'label')} cannot earn trust, since {cause}."))
            rest -= own
    return found
