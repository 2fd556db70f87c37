"""One cell of the Decision page, as its scripts are given it: every figure and sentence ready."""

from annotator.speaking import Words
from annotator.views.answers import sentence_on
from calibration import AgreementRow
from calibration.agreement import phrases, rate_phrases
from calibration.agreement.rate_phrases import MEANING, by_run, corrected_rate, is_corrected, judge_rate, left_out
from calibration.agreement.results import ReviewersRow, ScoreRow
from calibration.bias.phrases import finding_words
from calibration.certification.decisions.records import Decision
from calibration.certification.phrases import decision_words, state_of
from calibration.core.languages import language_name
from calibration.core.results import Estimate
from calibration.core.wording import counted
from calibration.importing.blindness import Undeclared
from calibration.reports import charts, glossary
from calibration.reports.briefing import Briefing
from calibration.reports.results import CellDetail
from calibration.routing.phrases import state_sentence

LONGEST_NOTE = 2000


def cell_id(row: AgreementRow) -> str:
    return f"{row.criterion} {row.judge} {row.fingerprint} {row.language}"


def _kappa(kappa: Estimate, n: int, tone: str, bar: float | None) -> dict[str, object]:
    return {
        "point": None if kappa.estimate is None else phrases.kappa_number(kappa.estimate),
        "range": phrases.kappa_range(kappa),
        "n": n,
        "track": charts.kappa_track(kappa, tone, bar).model_dump(),
    }


def _outcome(row: AgreementRow, bar: float | None) -> dict[str, object]:
    return {
        "outcome": row.outcome,
        "words": phrases.OUTCOME_WORDS[row.outcome],
        "mark": phrases.OUTCOME_SYMBOLS[row.outcome],
        **_kappa(*phrases.deciding_kappa(row), row.outcome, bar),
    }


def in_grid(cell: Briefing) -> dict[str, object]:
    return {
        "id": cell_id(cell.row),
        **_outcome(cell.row, cell.bar),
        "recorded": cell.recorded if cell.state or cell.row.n else None,
        # Its kappa may well reach the bar, so "not trusted" alone would look like a mistake.
        **({"words": "biased"} if cell.row.outcome == "not_trusted" and "bias" in cell.row.checks.values() else {}),
        **({"isSummary": True, "words": phrases.trusted_in(cell.judge)} if cell.is_pooled else {}),
    }


def of_people(people: ReviewersRow | None, bar: float | None) -> dict[str, object] | None:
    return None if people is None else _kappa(people.kappa, people.n, "people", bar)


def step_of(cell: Briefing) -> dict[str, object] | None:
    return None if (step := cell.step) is None else step._asdict()


def in_full(cell: Briefing, items: CellDetail, undeclared: Undeclared, words: Words) -> dict[str, object]:
    row = cell.row
    is_translated = words.tag != "en" and not cell.is_pooled and not cell.judge.is_replaced
    splits = (each for each in cell.report.splits if cell.judge.owns(each) and each.language == row.language)
    return {
        **in_grid(cell),
        "judge": cell.judge.title,
        "title": f"{cell.judge.title} in {phrases.language_in_sentence(row.language)}",
        "ruling": sentence_on(words, row.outcome, cell.judge.title, [row.language]) if is_translated else cell.ruling,
        "split": " ".join(map(state_sentence, splits)),
        "errors": cell.errors,
        "reasons": cell.reasons,
        "unchecked": _unchecked(cell),
        "terms": [(term.name, term.meaning) for term in glossary.terms_in(cell.reasons, "kappa")],
        "step": step_of(cell),
        "onAll": _on_all_labels(cell),
        "people": of_people(cell.people, cell.bar),
        "scale": charts.kappa_scale(cell.bar).model_dump(),
        "scores": _scores(cell),
        "decisions": _decisions(cell, undeclared),
        **_evidence(cell, items),
    }


def _on_all_labels(cell: Briefing) -> dict[str, object] | None:
    """It stands apart from the kappa that decided the outcome, wherever the two are of different labels."""
    row = cell.row
    if phrases.deciding_kappa(row)[1] == row.n and not row.development_labels:
        return None
    return {**_kappa(row.kappa, row.n, "people", cell.bar), "basis": phrases.all_labels(row)}


def _unchecked(cell: Briefing) -> list[tuple[str, str]]:
    """The checks that say nothing yet, or that found something, each with what it asks."""
    return [
        (f"{name.capitalize()}: {finding_words(row)}.", row.asks)
        for name, rows in cell.report.checks().items()
        for row in rows
        if cell.judge.owns(row) and row.language == cell.row.language and row.applies and row.finding != "no_bias"
    ]


def _scores(cell: Briefing) -> dict[str, object] | None:
    runs = by_run(cell.report.scores, cell.judge).values()
    rows = [scores[cell.row.language] for scores in runs if cell.row.language in scores]
    if not rows:
        return None
    return {"meaning": MEANING, "runs": list(map(_score, rows)), "notes": rate_phrases.footnotes(rows)}


def _score(row: ScoreRow) -> dict[str, object]:
    return {
        "run": row.run,
        "own": judge_rate(row),
        "corrected": corrected_rate(row) if is_corrected(row) else None,
        "note": row.note,
        "leftOut": left_out(row),
        "track": charts.score_track(row).model_dump(),
    }


def _decisions(cell: Briefing, undeclared: Undeclared) -> dict[str, object]:
    states = [state_of(cell.report.decisions, row) for row in cell.judge.rows.values()]
    return {
        "past": [_past(each, with_language=cell.is_pooled) for each in reversed(cell.history)],
        "trends": [each.model_dump() for each in cell.trends],
        "canAudit": any(each and (each.audit or (each.outcome == "trusted" and not each.expired)) for each in states),
        "audit": glossary.TERMS["Audit"].meaning,
        "longestNote": LONGEST_NOTE,
        "of": cell_id(cell.judge.first),
        "lacksModel": cell.row.model is None,
        "undeclared": len(undeclared.labels),
        "needsBlind": undeclared.are_all,
    }


def _past(decision: Decision, *, with_language: bool) -> dict[str, object]:
    where = f" in {language_name(decision.language)}" if with_language else ""
    until = f", until {decision.expires_at[:10]}" if decision.outcome == "trusted" else ""
    return {
        "day": decision.decided_at[:10],
        "outcome": decision.outcome,
        "words": decision_words(decision) + where + until,
        "author": decision.author,
        "note": decision.note,
        "reasons": " ".join(decision.reasons),
        "evidence": f"Kappa {phrases.kappa_text(decision.kappa)}, on {counted(decision.n, 'label')}.",
    }


def _evidence(cell: Briefing, items: CellDetail) -> dict[str, object]:
    report, judge, row = cell.report, cell.judge, cell.row
    fingerprint = glossary.TERMS["Fingerprint"]
    tuning = next((each for each in report.thresholds if judge.owns(each) and each.language == row.language), None)
    return {
        "identity": f"{judge.title}: {phrases.judge_facts(judge)}. Fingerprint: {fingerprint.meaning}",
        "figures": glossary.figures(row, cell.people),
        "table": row.table,
        "apart": f"Of {counted(row.verdicts, 'item')}, {row.unscored:,} {'is' if row.unscored == 1 else 'are'} "
        "unscored: the judge gave no usable verdict."
        + (f" The figures leave out {row.no_claims:,} labelled “no claims”." if row.no_claims else "")
        + (f" Skipped: {row.skipped:,}." if row.skipped else ""),
        "tuning": tuning and tuning.model_dump(),
        "slices": [
            {**_outcome(each, cell.bar), "title": f"{each.by} = {each.value}", "reasons": " ".join(each.reasons)}
            for each in report.slices
            if judge.owns(each) and each.language == row.language
        ],
        "causes": list(items.causes.items()),
        "judgeErrors": list(items.judge_errors.items()),
        "disagreements": [each.model_dump(mode="json") for each in items.disagreements],
        "total": items.total,
        "disputed": items.disputed,
    }
