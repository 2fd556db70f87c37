"""A criterion's rows of the report: each judge's figures, its status, and what would help."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from calibration.agreement.cells import Cell
from calibration.agreement.figures import agreement_figures
from calibration.agreement.results import AgreementRow, Checkpoint, ReviewersRow, SliceRow, ThresholdRow
from calibration.agreement.reviewers import reviewers_rows
from calibration.agreement.slices import slices_of
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.agreement.thresholds import threshold_row
from calibration.bias.checks import findings_in
from calibration.causes.shares import disagreement_causes
from calibration.certification import rule
from calibration.certification.advice import LEAST_TO_COMPARE, AdviceContext, advised
from calibration.certification.needs import LabelsNeeded, need_of
from calibration.certification.status import Certification
from calibration.core.languages import ALL
from calibration.core.results import Reason, reason_fields
from calibration.core.shell import shell_command
from calibration.ratings.keys import Keys, as_keys
from calibration.stats.checkpoints import CHECKPOINTS, refusing_tail

_NO_ADVICE: dict[str, Any] = {"advice": [], "chance_of_trust": None, "command": None}


class JudgeResults(NamedTuple):
    """One judge's part of the report."""

    cells: dict[str, Cell]
    rows: list[AgreementRow]
    slices: list[SliceRow]
    thresholds: list[ThresholdRow]


class Assessment:
    """Builds the report's rows for a criterion's judges.

    With `name_criterion`, suggested commands name it, since the project has others.
    """

    def __init__(self, certification: Certification, *, name_criterion: bool) -> None:
        self.certification, self.study, self._name_criterion = certification, certification.study, name_criterion
        self._left_out = cache(self._find_left_out)

    @cached_property
    def reviewers(self) -> list[ReviewersRow]:
        return reviewers_rows(self.study)

    def of(self, judged: JudgeVerdicts, by: Sequence[str] = (), *, pooled_details: bool = True) -> JudgeResults:
        """Without `pooled_details`, the languages together have no other rules, and no slice that nobody asked for."""
        study, cells = self.study, self.certification.cells(judged)
        figures = agreement_figures(
            study, judged, cells, study.item_set(judged), [tag for tag in cells if pooled_details or tag != ALL]
        )
        figures = _with_findings(study, judged, cells, figures)
        tuned = {tag: threshold_row(study, judged, tag, cell) for tag, cell in cells.items() if tag != ALL}
        slices, rows = list(self._slice_rows(judged, by, pooled_details)), []
        for language in tuned:
            around = AdviceContext(
                self._rivals(judged, language),
                tuned[language],
                next((each for each in self.reviewers if each.language == language), None),
                [each for each in slices if each.language == language],
            )
            rows.append(self._row(judged, figures[language], around))
        pooled = self._pooled(cells[ALL], figures[ALL], {row.language: row for row in rows})
        return JudgeResults(cells, [*rows, AgreementRow(**pooled)], slices, [each for each in tuned.values() if each])

    def _row(self, judged: JudgeVerdicts, figures: Mapping[str, Any], around: AdviceContext) -> AgreementRow:
        language, config = figures["language"], self.study.config
        status, grounds = self.certification.status_of(judged, language), self.certification.grounds(judged, language)
        need = LabelsNeeded(0, 0) if status.outcome == "trusted" else LabelsNeeded()
        if grounds.running and grounds.waits_for_labels:
            need = need_of(grounds.running, config)
        row = AgreementRow(
            **figures,
            **{
                name: getattr(status, name)
                for name in ("outcome", "basis", "recorded", "round", "reasons", "reason_codes", "checkpoint")
            },
            development_labels=self._development_labels(
                self.study, judged, language, self.certification.cells(judged)[language]
            ),
            labels_needed=need.labels,
            new_questions_needed=need.new_questions,
            advice=[],
            chance_of_trust=need.chance,
            command=self._top_up_command(judged, language, need.to_queue) if need.to_queue else None,
        )
        return advised(row, grounds, need, around, config.policy)

    def _development_labels(self, study: Study, judged: JudgeVerdicts, language: str, cell: Cell) -> int:
        return int(np.isin(cell.evidence.compared.content_keys, self._left_out(study, judged, language)).sum())

    def _find_left_out(self, study: Study, judged: JudgeVerdicts, language: str) -> Keys:
        """The content keys whose label, as it is now, is not in the judge's round."""
        running, class_of = self.certification.grounds(judged, language).running, study.criterion.class_of
        entries = running.entries if running else {}
        return as_keys(
            label.content_key
            for label in study.evidence_of(judged)[language].compared.given
            if (entry := entries.get(label.content_key)) is None
            or (label.value != entry.value and class_of(label.value or "") != class_of(entry.value))
        )

    def name_of(self, judged: JudgeVerdicts) -> str:
        has_namesake = sum(each.judge.name == judged.judge.name for each in self.study.judges) > 1
        return judged.judge.exact_name if has_namesake else judged.judge.name

    def _top_up_command(self, judged: JudgeVerdicts, language: str, items: int) -> str:
        words = ["miyar", "sample", "--more", str(items), "--language", language]
        words += ["--criterion", self.study.criterion.name] if self._name_criterion else []
        return shell_command(words + (["--judge", self.name_of(judged)] if len(self.study.judges) > 1 else []))

    def _rivals(self, judged: JudgeVerdicts, language: str) -> dict[str, float]:
        certification = self.certification
        return {
            self.name_of(other): cell.kappa.estimate or 0
            for other in self.study.judges
            if other is not judged
            and (cell := certification.cells(other).get(language))
            and cell.evidence.questions >= LEAST_TO_COMPARE
            and certification.status_of(other, language).outcome != "not_trusted"
        }

    def _on_its_labels(self, cell: Cell) -> tuple[rule.PolicyRuling, Checkpoint | None]:
        """What a part of the labels, or all languages' together, would say by themselves. That earns no trust."""
        checkpoint = cell.checkpoint(refusing_tail(cell.evidence.questions))
        ruling = rule.rule_on_look(cell, checkpoint, self.study.config.policy, self.study.criterion, "these")
        return ruling, checkpoint if checkpoint.labels >= CHECKPOINTS[0] else None

    def _pooled(self, cell: Cell, figures: Mapping[str, Any], rows: Mapping[str, AgreementRow]) -> dict[str, Any]:
        together, checkpoint = self._on_its_labels(cell)
        outcomes, required = {tag: row.outcome for tag, row in rows.items()}, self.study.config.policy.languages
        ruling = rule.rule_on_all(together, outcomes, required)
        waiting = [row for row in rows.values() if row.outcome != "trusted"]
        is_known = ruling.outcome != "not_trusted" and all(row.labels_needed is not None for row in waiting)
        is_known &= bool(waiting) or ruling.outcome == "trusted"
        return {
            **figures,
            "outcome": ruling.outcome,
            **reason_fields(ruling.reasons),
            **_NO_ADVICE,
            "basis": "development_labels" if ruling is together else "round",
            "recorded": all(row.recorded for row in rows.values()),
            "round": None,
            "checkpoint": checkpoint if ruling is together else None,
            "development_labels": sum(row.development_labels for row in rows.values()),
            "labels_needed": sum(row.labels_needed or 0 for row in waiting) if is_known else None,
            "new_questions_needed": sum(row.new_questions_needed or 0 for row in waiting) if is_known else None,
        }

    def _slice_rows(self, judged: JudgeVerdicts, by: Sequence[str], pooled: bool) -> Iterator[SliceRow]:
        """A slice can refuse a judge. It is trusted only inside a language that is."""
        for part in slices_of(self.study, judged, by, pooled=pooled):
            rows: dict[str, AgreementRow] = {}
            figures = _with_findings(part.study, judged, part.cells, part.figures)
            about: dict[str, Any] = {"by": part.by, "value": part.value, "is_quota": part.is_quota}
            for language, cell in ((tag, each) for tag, each in part.cells.items() if tag != ALL):
                status, (ruling, checkpoint) = self.certification.status_of(judged, language), self._on_its_labels(cell)
                if ruling.outcome == "trusted" and status.outcome != "trusted":
                    reason = Reason(
                        "language_not_trusted",
                        "The judge does well enough on these items, but is not trusted in their language as a whole.",
                    )
                    ruling = rule.PolicyRuling("insufficient_evidence", [reason])
                needed = 0 if ruling.outcome == "trusted" else None
                rows[language] = row = SliceRow(
                    **figures[language],
                    outcome=ruling.outcome,
                    **reason_fields(ruling.reasons),
                    **_NO_ADVICE,
                    **about,
                    basis="development_labels",
                    recorded=False,
                    round=None,
                    checkpoint=checkpoint,
                    development_labels=self._development_labels(part.study, judged, language, cell),
                    labels_needed=needed,
                    new_questions_needed=needed,
                )
                yield row
            if ALL in part.cells:
                yield SliceRow(**self._pooled(part.cells[ALL], figures[ALL], rows), **about)


def _with_findings(
    study: Study, judged: JudgeVerdicts, cells: Mapping[str, Cell], figures: Mapping[str, dict[str, Any]]
) -> dict[str, dict[str, Any]]:
    """Adds to each language's figures the causes of its disagreements, and the findings of the bias checks."""
    return {
        language: figures[language]
        | {
            "disagreement_causes": disagreement_causes(study, judged, cell.evidence),
            "checks": findings_in(study, judged, language),
        }
        for language, cell in cells.items()
    }
