"""`miyar decide`: applies the policy while assuming nothing, and records the outcome."""

from datetime import timedelta
from pathlib import Path

from calibration.analysis.agreement import agreement_rows
from calibration.analysis.cells import Cell, cells_by_language
from calibration.analysis.study import Judged, Study
from calibration.formats.decisions_file import read_decisions, write_decisions
from calibration.model import records
from calibration.model.decisions import DECISIONS_FILE, DecideResult, Decision
from calibration.model.errors import MiyarError
from calibration.model.identity import digest
from calibration.model.languages import ALL, language_name
from calibration.model.records import timestamp
from calibration.model.results import AgreementRow
from calibration.model.wording import counted
from calibration.store import decisions, settings
from calibration.workflows import report_warnings
from calibration.workflows.studies import load_study
from calibration.workflows.workspace import Workspace


def decide(
    workspace: Workspace, folder: Path, judge: str, criterion: str | None, author: str, note: str
) -> DecideResult:
    path = folder / DECISIONS_FILE
    result = DecideResult(path=str(path), decisions=[], advice=[], warnings=workspace.notices())
    with workspace.store.one_long_job():
        chosen = workspace.scorings(workspace.criterion(criterion).name if criterion else None, judge)
        declared = [each for each in chosen if each.judge.model]
        if not declared:
            name = chosen[0].judge.name
            raise MiyarError(
                f"The model of {name} is unknown, so nobody could tell if it changed. Import its verdicts again "
                f'with --model NAME, or put model = "NAME" under [judges.{name}] in miyar.toml.'
            )
        if len(declared) < len(chosen):
            result.warnings.append("Verdicts of an unknown model are left out. Name it with --model at import.")
        with workspace.store.reading() as db:
            history = sorted([*read_decisions(path), *decisions.decisions(db)], key=lambda each: each.decided_at)
        for name in dict.fromkeys(each.criterion for each in declared):
            decider = _Decider(load_study(workspace, workspace.criterion(name)), history, author, note)
            for judged in decider.study.judges:
                if any((each.judge, each.criterion) == (judged.judge, name) for each in declared):
                    decider.decide(judged, result)
        with workspace.store.writing() as db:
            decisions.add_decisions(db, result.decisions)
            settings.remember_config(db, workspace.config.model_dump_json())
            write_decisions(path, {each.key: each for each in (*history, *result.decisions)}.values())
    result.warnings[:] = dict.fromkeys(result.warnings)
    return result


class _Decider:
    def __init__(self, study: Study, history: list[Decision], author: str, note: str) -> None:
        self._all_labels, self._history, self._author, self._note = study, history, author, note
        self._now, self._life = records.now(), timedelta(days=study.config.policy.days)
        self._undeclared = sum(label.blind is None for label in study.people.counted.values())
        if self._undeclared == len(study.people.counted) > 0:
            raise MiyarError(
                f"The labels on {study.criterion.name} do not say whether they were blind. If they were made "
                "on random items with no verdict in sight, import them again with --blind."
            )
        self.study = self._with_labels(since="")

    def _with_labels(self, since: str) -> Study:
        """The study on declared blind labels, made after `since`."""
        study = self._all_labels
        kept = {
            subject: label
            for subject, label in study.people.counted.items()
            if label.blind and (label.created_at or "") > since
        }
        return study.on_labels(kept)

    def decide(self, judged: Judged, result: DecideResult) -> None:
        result.warnings.extend(report_warnings.about_judges(self.study))
        if self._undeclared:
            result.warnings.append(
                f"Left out, since they were not imported with --blind: {counted(self._undeclared, 'label')}."
            )
        result.warnings.extend(
            report_warnings.about_coverage(self.study, judged, cells_by_language(self.study, judged))
        )
        for language, (row, cell) in self._measured(self.study, judged).items():
            expires_at, about = timestamp(self._now + self._life), f"{judged.judge.name} in {language_name(language)}"
            key = judged.judge.name, row.criterion, row.fingerprint, language
            grants = [each for each in self._history if each.key == key and each.outcome == "trusted"]
            if not grants:
                self._record(result, judged, row, cell, expires_at)
                continue
            # Trust was last extended by the first decision with this expiry. Only labels after it are fresh.
            grant = next(each for each in grants if each.expires_at == grants[-1].expires_at)
            since = max(grant.decided_at, timestamp(self._now - self._life))
            fresh = self._measured(self._with_labels(since), judged)[language]
            if grant.expires_at <= timestamp(self._now):
                result.warnings.append(f"Trust of {about} has lapsed, so the count starts again from {since[:10]}.")
                self._record(result, judged, *fresh, expires_at)
            elif "not_trusted" in (row.outcome, fresh[0].outcome) or row.outcome == fresh[0].outcome == "trusted":
                self._record(result, judged, *((row, cell) if row.outcome == "not_trusted" else fresh), expires_at)
            else:
                result.warnings.append(f"The decision on {about} keeps its expiry: renewing it takes fresh labels.")
                self._record(result, judged, row, cell, grant.expires_at)

    @staticmethod
    def _measured(study: Study, judged: Judged) -> dict[str, tuple[AgreementRow, Cell]]:
        cells = cells_by_language(study, judged)
        rows = agreement_rows(study, judged, cells, study.items(judged), with_needs=True, name_criterion=True)
        return {row.language: (row, cells[row.language]) for row in rows if row.language != ALL}

    def _record(self, result: DecideResult, judged: Judged, row: AgreementRow, cell: Cell, expires_at: str) -> None:
        criterion, table = self.study.criterion, cell.estimator.table
        weighted = table * cell.estimator.effective_counts.sum() / (table.sum() or 1)
        as_reported = row.model_dump(include=Decision.model_fields.keys() & AgreementRow.model_fields.keys())
        labels = sorted((each.label.item, each.label.value) for each in cell.evidence.labels)
        result.decisions.append(
            Decision(
                **as_reported,
                decided_at=timestamp(self._now),
                expires_at=expires_at,
                author=self._author,
                note=self._note,
                policy=self.study.config.policy,
                scale=str(judged.reading.scale),
                rubric=criterion.version,
                weighted_table={
                    label: dict(zip(criterion.classes, counts.round(4).tolist(), strict=True))
                    for label, counts in zip(criterion.classes, weighted, strict=True)
                },
                labels_digest=digest("decided-labels/1", labels)[:16],
            )
        )
        result.advice.extend(row.advice)
