"""A summary for a pull request. It holds no item's text."""

from collections.abc import Iterator, Sequence

from calibration.agreement import phrases, rate_phrases
from calibration.agreement.phrases import JudgeRows
from calibration.agreement.rate_phrases import MEANING, by_run, corrected_rate, is_corrected, judge_rate, left_out
from calibration.bias import phrases as bias_phrases
from calibration.certification import phrases as certification_phrases
from calibration.certification.decisions.records import Decision
from calibration.core.languages import ALL, language_name
from calibration.core.markdown import code, table, text
from calibration.core.wording import counted
from calibration.reports import glossary
from calibration.reports.briefing import Briefing, briefings, people_in
from calibration.reports.results import Report
from calibration.routing.phrases import state_sentence

FIRST_LINE = "<!-- miyar report -->"
_RUNS_SHOWN = 3


def markdown_report(report: Report, history: Sequence[Decision]) -> str:
    blocks = [FIRST_LINE]
    for criterion, judges in phrases.judges_by_criterion(report.agreement).items():
        blocks += _criterion(report, criterion, judges, history)
    if not report.agreement:
        blocks.append("There are no verdicts to report on.")
    if report.warnings:
        blocks += ["### Notes", _list([text(each) for each in report.warnings])]
    if terms := glossary.terms_in(*blocks):
        meanings = _list([f"**{term.name}:** {term.meaning}" for term in terms])
        blocks += ["<details><summary>What the words mean</summary>", meanings, "</details>"]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _list(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _criterion(report: Report, criterion: str, judges: Sequence[JudgeRows], history: Sequence[Decision]) -> list[str]:
    languages, best = phrases.languages_of(judges), judges[0]
    rows = [[judge.title, *(_cell(judge, language) for language in languages)] for judge in judges]
    people = [people_in(report, criterion, language) for language in languages]
    if any(people):
        rows.append(["People with each other", *(phrases.kappa_text(each.kappa) if each else "" for each in people)])
    found = [
        *(each.sentence for each in certification_phrases.notices(report.decisions, judges)),
        *(state_sentence(each) for each in report.splits if each.criterion == criterion),
        *bias_phrases.biased(report.checks(), judges),
    ]
    return [
        f"## Can the judge be trusted on {text(criterion.replace('_', ' '))}?",
        text(phrases.headline(judges)),
        table(["Judge", *map(language_name, languages)], rows),
        glossary.grid_legend(report.policy, best.first, is_drawn=False),
        _list([text(sentence) for sentence in found]),
        f"### Why: {text(best.title)}",
        text(f"The judge: {phrases.judge_facts(best)}."),
        _list([_reasons(each) for each in briefings(report, best, history).values() if not each.is_pooled]),
        *_scores(report, best),
    ]


def _cell(judge: JudgeRows, language: str) -> str:
    if (row := judge.rows.get(language)) is None:
        return ""
    if language == ALL:
        return phrases.trusted_in(judge)
    shown, labels = phrases.deciding_kappa(row)
    kappa = "" if shown.estimate is None else f": {phrases.kappa_text(shown)} on {counted(labels, 'label')}"
    return f"{phrases.OUTCOME_SYMBOLS[row.outcome]} {phrases.OUTCOME_WORDS[row.outcome]}{kappa}"


def _reasons(cell: Briefing) -> str:
    recorded, row = f"{cell.recorded}.", cell.row
    if row.kappa.estimate is not None and (phrases.deciding_kappa(row)[1] != row.n or row.development_labels):
        recorded = f"Kappa on {phrases.all_labels(row)} is {phrases.kappa_text(row.kappa)}. {recorded}"
    line = f"**{text(cell.language)}: {cell.words}.** {text(f'{cell.reasons} {cell.unchecked} {recorded}')}"
    if step := cell.step:
        line += f" **Next:** {text(step.title)}" + (f": {code(step.command)}" if step.command else f". {step.why}")
    return line


def _scores(report: Report, judge: JudgeRows) -> Iterator[str]:
    runs = by_run(report.scores, judge)
    shown = [row for scores in list(runs.values())[:_RUNS_SHOWN] for row in rate_phrases.shown(scores, judge)]
    if not shown:
        return
    yield "### Pass rates" + (f" of the newest {_RUNS_SHOWN} runs" if len(runs) > _RUNS_SHOWN else "")
    yield MEANING
    rows = [
        [
            row.run,
            language_name(row.language),
            judge_rate(row),
            corrected_rate(row) if is_corrected(row) else row.note or "-",
            left_out(row),
        ]
        for row in shown
    ]
    yield table(["Run", "Language", rate_phrases.JUDGE_SAYS, rate_phrases.TRUE_RATE, "Left out"], rows)
    yield from map(text, rate_phrases.footnotes(shown))
