"""The report and the status in a terminal, with the outcome first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from calibration.agreement import phrases, rate_phrases
from calibration.agreement.phrases import JudgeRows
from calibration.agreement.rate_phrases import corrected_rate, is_corrected, judge_rate
from calibration.agreement.results import AgreementRow, ScoreRow
from calibration.bias import phrases as bias_phrases
from calibration.bias.phrases import shared_family_warning
from calibration.certification.audits.phrases import audit_words
from calibration.certification.phrases import NOT_RECORDED, only_tried
from calibration.certification.results import JudgeStatus
from calibration.certification.terminal import STYLES, outcome_text
from calibration.core.criteria import FAIL, PASS, UNSCORED
from calibration.core.languages import ALL, language_name
from calibration.core.results import Outcome
from calibration.core.terminal import item_line, language_cell, paragraph, plain, table, unbroken
from calibration.core.wording import counted, listed
from calibration.reports.results import Report, Status
from calibration.routing.terminal import state_lines

_SHORT_WORDS: dict[Outcome, str] = {"trusted": "yes", "not_trusted": "no", "insufficient_evidence": "not yet"}
_ITEMS_SHOWN = 4
_RUNS_SHOWN = 2
# One more tells whether there are older ones.
RUNS_NEEDED = _RUNS_SHOWN + 1
_KAPPA = "agreement with people, from 0 (luck) to 1 (perfect)"


def report_lines(
    report: Report, *, with_slices: bool = False, is_of_project: bool = False, pass_at: float | None = None
) -> Iterator[RenderableType]:
    """The outcome first. With several judges, a grid, and the detail of the best. `pass_at` is only being tried."""
    if pass_at is not None:
        yield plain(caveat := only_tried(pass_at), "bold")
        report = report.model_copy(update={"warnings": [each for each in report.warnings if each != caveat]})
    by_criterion = phrases.judges_by_criterion(report.agreement)
    if not by_criterion:
        yield plain("There are no verdicts to report on.")
    under_way = [name for name, judges in by_criterion.items() if phrases.has_labels(judges)] or list(by_criterion)
    for criterion, judges in by_criterion.items():
        yield plain(phrases.headline(judges), f"bold {STYLES[judges[0].overall.outcome]}")
        yield from map(plain, _unrecorded(judges) if is_of_project and pass_at is None else ())
        yield from state_lines([each for each in report.splits if each.criterion == criterion])
        is_alone = len(by_criterion) == len(judges) == 1
        if not is_alone:
            yield plain(f"\nIs each judge trusted on {criterion}? --judge NAME gives one in full.")
            yield _grid(judges)
            yield plain(f"The number is kappa: {_KAPPA}.", "dim")
        yield from map(plain, bias_phrases.biased(report.checks(), judges) if not is_alone else ())
        if under_way == [criterion]:
            yield from _detail(judges[0], with_counts=is_alone)
            yield from _scores(report, judges[0], is_alone=is_alone)
            yield from _beside(report, judges[0], with_slices=with_slices, with_items=is_alone)
        else:
            yield from _scores(report, judges[0], is_alone=False)
        yield ""
    yield from _notes(report, phrases.every_judge(report.agreement))


def _unrecorded(judges: Sequence[JudgeRows]) -> Iterator[str]:
    """Of the outcomes that the gate would act on. "Not yet" needs no record, unless it takes trust away."""
    for judge in (each for each in judges if not each.is_replaced):
        rows = [row for row in judge.rows.values() if row.language != ALL and not row.recorded]
        rows = [row for row in rows if row.outcome == "trusted" or row.basis in ("audit", "void") or judge is judges[0]]
        if where := listed([language_name(row.language) for row in rows if row.n]):
            yield f"The result for {judge.title} in {where} is not recorded yet, so CI cannot use it."


def _notes(report: Report, judges: Sequence[JudgeRows]) -> Iterator[Text]:
    """A list. A shared family stands out, and so does a finding against the only judge."""
    shared = [row for row in report.family if row.shared]
    notes = [(shared_family_warning(*shared), "yellow")] if shared else []
    is_found = len(judges) == 1 and any(bias_phrases.biased(report.checks(), judges))
    if checks := bias_phrases.overview(report.checks(), judges):
        notes.append((" ".join(checks), "yellow" if is_found else "dim"))
    said = set(map(shared_family_warning, shared))
    notes += [(each, "dim") for each in report.warnings if each not in said]
    if notes:
        yield plain("Notes:", "bold")
    yield from (_bullet(*each) for each in notes)


def _bullet(sentence: str, style: str) -> Text:
    # A paragraph with no lead, for its hanging indent and its unbroken commands.
    return plain("-" + paragraph("", sentence).plain.removeprefix(":"), style)


def _grid(judges: Sequence[JudgeRows]) -> Table:
    def cell(judge: JudgeRows, language: str) -> Text:
        if (row := judge.rows.get(language)) is None:
            return plain("")
        if language == ALL:
            return plain(phrases.trusted_in(judge))
        point = phrases.deciding_kappa(row)[0].estimate
        kappa = "" if point is None else f" {phrases.kappa_number(point)}"
        return plain(_SHORT_WORDS[row.outcome] + kappa, STYLES[row.outcome])

    def title(judge: JudgeRows) -> str:
        sign = "<=" if judge.first.lower_is_better else ">="
        return judge.title + (f" {sign}{judge.thresholds}" if judge.thresholds else "")

    languages = phrases.languages_of(judges)
    rows = [[title(judge), *(cell(judge, language) for language in languages)] for judge in judges]
    return table(["Judge", *map(language_cell, languages)], rows)


def _detail(judge: JudgeRows, *, with_counts: bool) -> Iterator[RenderableType]:
    rows = [judge.rows[language] for language in phrases.languages_of([judge])]
    yield plain(f"\n{judge.title} on {judge.first.criterion}: {phrases.judge_facts(judge)}")
    decided = [
        [
            language_cell(row.language),
            outcome_text(row.outcome),
            labels,
            phrases.kappa_text(kappa, "-"),
            row.round or "-",
        ]
        for row in rows
        if row.language != ALL
        for kappa, labels in [phrases.deciding_kappa(row)]
    ]
    yield table(["", "Outcome", "Labels used", "Kappa (likely range)", "Round"], decided)
    if with_counts:
        yield plain(f"Kappa is {_KAPPA}.", "dim")
        yield from _on_all_labels(rows)
        yield ""
        yield _counts(rows)
        yield from (plain(each, "dim") for each in _about_counts(rows[-1]))
    if reasons := list(_reasons(judge, with_plain_trust=with_counts)):
        yield ""
        yield from reasons
    if settings := phrases.settings_to_try(rows):
        yield plain("\nTo try that, run this in the project's folder:")
        yield from (unbroken(f"  {command}", "cyan") for command in settings)


def _on_all_labels(rows: Sequence[AgreementRow]) -> Iterator[RenderableType]:
    shares = {"agreement": "Agreement"}
    if PASS in rows[0].table:
        shares |= {"missed_failures": "Missed fails", "false_alarms": "False alarms"}
    has_development = any(row.development_labels for row in rows)
    figures = [
        [
            language_cell(row.language),
            f"{row.n:,} ({row.development_labels:,})" if has_development else row.n,
            phrases.kappa_text(row.kappa, "-"),
            *(phrases.share_text(getattr(row, key), "-") for key in shares),
        ]
        for row in rows
    ]
    yield table(["", "All labels", "Kappa (95%)", *shares.values()], figures, gap=1)
    if has_development:
        yield plain("The labels in brackets count in these figures, but cannot earn the judge trust.", "dim")


def _reasons(judge: JudgeRows, *, with_plain_trust: bool) -> Iterator[Text]:
    def is_worth_room(row: AgreementRow) -> bool:
        if row.language != ALL:
            return with_plain_trust or row.outcome != "trusted" or bool(row.advice)
        # The pooled row's reason only repeats that of a language with the same outcome.
        return not judge.languages(row.outcome)

    # With many languages to top up, the last line's one command does for them all.
    has_many_commands = sum(row.command is not None for row in judge.rows.values()) > 2
    languages_by_reason: dict[str, list[str]] = defaultdict(list)
    for row in filter(is_worth_room, judge.rows.values()):
        sentences = phrases.explanation(row.without_command() if has_many_commands else row)
        languages_by_reason[" ".join(sentences)].append(language_name(row.language))
    for reason, languages in languages_by_reason.items():
        yield paragraph(listed(languages), reason)


def _counts(rows: Sequence[AgreementRow]) -> Table:
    classes = list(rows[0].table)
    names = {
        (PASS, PASS): "Both pass",
        (FAIL, FAIL): "Both fail",
        (FAIL, PASS): "Missed",
        (PASS, FAIL): "False alarm",
    }
    if PASS not in classes:
        names = {(label, verdict): f"{label}/{verdict}" for label in classes for verdict in classes}
    apart = {"unscored": UNSCORED.capitalize()} | {
        key: title for key, title in {"no_claims": "No claims", "skipped": "Skipped"}.items() if getattr(rows[-1], key)
    }
    counts = [
        [
            language_cell(row.language),
            *(row.table[label][verdict] for label, verdict in names),
            *(getattr(row, key) for key in apart),
        ]
        for row in rows
    ]
    return table(
        ["" if PASS in classes else "People/judge", *names.values(), *apart.values()],
        counts,
        gap=1 + (PASS in classes),
    )


def _about_counts(row: AgreementRow) -> Iterator[str]:
    """Of the columns that are no part of the figures."""
    if row.unscored:
        excused = " Answers that claim nothing are not held against the judge." if row.no_claims else ""
        yield (
            "Unscored counts every answer, labelled or not, with no usable verdict: the judge failed, skipped it, or "
            f"found nothing to score. Kappa leaves them out.{excused}"
        )
    if row.no_claims:
        yield "No claims: people found nothing to check in the answer, as in a refusal."


def _scores(report: Report, judge: JudgeRows, *, is_alone: bool) -> Iterator[RenderableType]:
    """The newest runs, or just the newest where a grid of judges has taken the room."""
    by_run, shown = rate_phrases.by_run(report.scores, judge), []
    for run, scores in list(by_run.items())[: _RUNS_SHOWN if is_alone else 1]:
        rows = rate_phrases.shown(scores, judge)
        left_out = f" (leaving out {words})" if rows and (words := rate_phrases.left_out(rows[-1])) else ""
        yield plain(
            f"\nShare of answers that pass in the run {run}{'' if is_alone else f', by {judge.title}'}{left_out}:"
        )
        figures = [[language_name(row.language), judge_rate(row), corrected_rate(row, "-")] for row in rows]
        yield table(["", rate_phrases.JUDGE_SAYS, rate_phrases.TRUE_RATE], figures)
        shown += rows
    yield from (plain(each, "dim") for each in _score_notes(shown))
    if is_alone and len(by_run) > _RUNS_SHOWN:
        yield plain("--json has the older runs.", "dim")


def _score_notes(rows: Sequence[ScoreRow]) -> list[str]:
    languages_by_note: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row.language != ALL and row.note and not is_corrected(row):
            languages_by_note[row.note][language_name(row.language)] = None
    lacking = [f"{listed(list(languages))}: {note}" for note, languages in languages_by_note.items()]
    return [*lacking, *rate_phrases.footnotes(rows)]


def _beside(report: Report, judge: JudgeRows, *, with_slices: bool, with_items: bool) -> Iterator[RenderableType]:
    """People's own agreement, grades, slices and disagreements, where there are any."""
    shown = phrases.languages_of([judge])
    people = [
        row for row in report.reviewers if row.criterion == judge.first.criterion and row.language in shown and row.n
    ]
    if people:
        figures = "; ".join(
            f"{language_cell(row.language)} {phrases.kappa_text(row.kappa, '-')} on {counted(row.n, 'item')}"
            for row in people
        )
        yield plain(f"\nPeople's agreement with each other (kappa): {figures}.")
    if graded := [(language, grades) for language in shown if (grades := judge.rows[language].grades)]:
        figures = "; ".join(
            f"{language_cell(language)} {phrases.kappa_text(grades.quadratic_kappa, '-')}"
            for language, grades in graded
        )
        yield plain(f"Agreement on the grades themselves (quadratic kappa): {figures}.")
    slices = [row for row in report.slices if judge.owns(row) and row.language in (ALL, *shown[: len(shown) == 1])]
    slices = list({(row.by, row.value): row for row in slices if with_slices or row.is_quota}.values())
    if slices:
        yield ""
        rows = [
            [f"{row.by}={row.value}", outcome_text(row.outcome), row.n, phrases.kappa_text(row.kappa, "-")]
            for row in slices
        ]
        yield table(["Kind of item", "Outcome", "Labels", "Kappa (95%)"], rows)
    apart = [each for each in report.disagreements if judge.owns(each)]
    if with_items and any(each.question for each in apart):
        causes = ", ".join(f"{cause} {count}" for cause, count in list(judge.overall.disagreement_causes.items())[:4])
        total = judge.overall.n - sum(counts[label] for label, counts in judge.overall.table.items())
        yield plain(f"\nThe judge and people disagree on {counted(total, 'item')}{f' ({causes})' if causes else ''}:")
        for each in apart[:_ITEMS_SHOWN]:
            yield item_line(
                f"people {each.label}, judge {each.verdict}{'' if each.score is None else f' ({each.score:g})'}",
                each.question,
                each.case,
            )
        if total > _ITEMS_SHOWN:
            yield plain("  The app lists them all.")


def status_lines(status: Status) -> Iterator[RenderableType]:
    yield plain(
        f"{counted(status.items, 'item')} in {counted(len(status.runs), 'run')}, "
        f"{counted(status.verdicts, 'verdict')} from {counted(len(status.judges), 'judge')}, "
        f"{counted(status.labels, 'label')}, {counted(status.disputes, 'dispute')}."
    )
    if status.queue:
        rows = [
            [each.criterion, language_cell(each.language), each.size, each.done, each.open, each.skipped]
            for each in status.queue
        ]
        yield table(["Queue", "Language", "Items", "Labelled", "Open", "Of those, skipped"], rows)
    for criterion, count in status.unsampled.items():
        yield plain(f"Not sampled yet for {criterion}: {counted(count, 'item')}.")
    if wanted := sum(each.second_wanted for each in status.queue):
        yield plain(f"Waiting for a second reviewer: {counted(wanted, 'item')}.")
    if tested := [each for each in status.trust if each.round or each.decision]:
        names = [(each.judge, each.fingerprint) for each in tested]
        rows = [
            [
                phrases.judge_title(each.judge, each.fingerprint, names),
                each.criterion,
                language_cell(each.language),
                outcome_text(each.outcome),
                _recorded(each),
                audit_words(each.decision) or "-",
            ]
            for each in tested
        ]
        yield table(["Judge", "Criterion", "Language", "Status", "Decision", "Audit"], rows, gap=1)
    yield from state_lines(status.splits)


def _recorded(status: JudgeStatus) -> str:
    state = status.decision
    if state and status.recorded and status.outcome == "trusted":
        return f"until {state.expires_at[:10]}{', soon' if state.expires_soon else ''}"
    if state and not status.recorded and state.outcome == "trusted":
        return "expired" if state.expired else "out of date"
    return "recorded" if status.recorded else NOT_RECORDED.lower()
