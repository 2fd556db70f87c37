"""All that a lead is told of one judge in one language. The HTML report, the Markdown and the app lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibration.agreement import phrases
from calibration.agreement.phrases import JudgeRows
from calibration.agreement.results import AgreementRow, ReviewersRow
from calibration.bias.phrases import not_run
from calibration.certification.decisions.records import Decision
from calibration.certification.phrases import key_of_cell, recorded_words, state_of
from calibration.certification.results import DecisionState
from calibration.core.criteria import PASS
from calibration.core.languages import ALL, language_name
from calibration.core.results import Estimate, Outcome
from calibration.reports import charts, glossary
from calibration.reports.next_step import Step, for_language
from calibration.reports.results import Report

# With fewer, an error rate put in a plain sentence would say more than is known.
_LABELS_FOR_RATES = 10
_RULINGS: dict[Outcome, str] = {
    "trusted": "You can rely on this judge {where}.",
    "not_trusted": "Do not rely on this judge {where}.",
    "insufficient_evidence": "Do not rely on this judge {where} yet.",
}


@dataclass(frozen=True)
class Briefing:
    """One judge in one language, in words. `history` has its decisions, or all the judge's for the pooled row."""

    report: Report
    judge: JudgeRows
    row: AgreementRow
    history: Sequence[Decision]

    @property
    def language(self) -> str:
        return language_name(self.row.language)

    @property
    def is_pooled(self) -> bool:
        return self.row.language == ALL

    @property
    def words(self) -> str:
        return phrases.OUTCOME_WORDS[self.row.outcome]

    @property
    def ruling(self) -> str:
        if self.judge.is_replaced:
            return "This is an older version of the judge. Its results say nothing of the current one."
        if self.is_pooled and self.row.outcome != "trusted":
            return "Trust is decided for each language. Read each one's result."
        return _RULINGS[self.row.outcome].format(where="in every language" if self.is_pooled else f"in {self.language}")

    @property
    def errors(self) -> str:
        """How the judge errs, with no term to explain."""
        row = self.row
        # Once trust is lost, the older labels describe the judge as it was.
        if row.n < _LABELS_FOR_RATES or row.basis in ("audit", "expired"):
            return ""
        opening = f"Going by {phrases.all_labels(row)}, it"
        if PASS not in row.table or None in (row.missed_failures.estimate, row.false_alarms.estimate):
            return f"{opening} agrees with people {_span(row.agreement)} of the time."
        missed, alarms = _span(row.missed_failures), _span(row.false_alarms)
        return f"{opening} passes {missed} of the answers that people fail, and fails {alarms} of those that they pass."

    @property
    def reasons(self) -> str:
        return " ".join(phrases.explanation(self.row.without_command()))

    @property
    def unchecked(self) -> str:
        return " ".join(not_run(self.row.checks))

    @property
    def state(self) -> DecisionState | None:
        return state_of(self.report.decisions, self.row)

    @property
    def recorded(self) -> str:
        return "" if self.is_pooled else recorded_words(self.row, self.state)

    @property
    def step(self) -> Step | None:
        """The pooled row has none: its languages do."""
        if self.is_pooled or self.judge.is_replaced:
            return None
        return for_language(self.row, self.state)

    @property
    def bar(self) -> float | None:
        return glossary.kappa_bar(self.report.policy, self.row)

    @property
    def people(self) -> ReviewersRow | None:
        return people_in(self.report, self.row.criterion, self.row.language)

    @property
    def trends(self) -> list[charts.Trend]:
        return [] if self.is_pooled else charts.trends(self.history, self.report.policy)


def _span(share: Estimate) -> str:
    low, high = (round(100 * (each or 0)) for each in (share.low, share.high))
    return f"about {high}%" if low == high else f"up to {high}%" if low == 0 else f"{low} to {high}%"


def people_in(report: Report, criterion: str, language: str) -> ReviewersRow | None:
    """People's agreement with each other, where any item has two labels."""
    wanted = criterion, language
    return next((each for each in report.reviewers if (each.criterion, each.language) == wanted and each.n), None)


def briefings(report: Report, judge: JudgeRows, history: Sequence[Decision]) -> dict[str, Briefing]:
    """A judge's briefings by language, with the pooled row last."""
    own = [each for each in history if each.key[:3] == key_of_cell(judge.first)[:3]]
    return {
        language: Briefing(report, judge, row, [each for each in own if language in (each.language, ALL)])
        for language, row in sorted(judge.rows.items(), key=lambda pair: (pair[0] == ALL, pair[0]))
    }
