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
from calibration.certification.phrases import NOT_RECORDED
from calibration.certification.results import JudgeStatus
from calibration.certification.terminal import STYLES, outcome_text
from calibration.core.criteria import FAIL, PASS, UNSCORED
from calibration.core.languages import ALL, language_name
from calibration.core.results import Outcome
from calibration.core.terminal import item_line, paragraph, plain, table
from calibration.core.wording import counted, listed
from calibration.reports.results import Report, Status
from calibration.routing.terminal import state_lines

_SHORT_WORDS: dict[Outcome, str] = {"trusted": "yes", "not_trusted": "no", "insufficient_evidence": "not yet"}
_ITEMS_SHOWN = 4
_RUNS_SHOWN = 2
_LANGUAGES_ABREAST = 5


def report_lines(report: Report, *, with_slices: bool = False, is_of_project: bool = False) -> Iterator[RenderableType]:
    """The outcome first. With several judges, a grid, and the detail of the best."""
    by_criterion = phrases.judges_by_criterion(report.agreement)
    if not by_criterion:
        yield plain("There are no verdicts to report on.")
    under_way = [name for name, judges in by_criterion.items() if phrases.has_labels(judges)] or list(by_criterion)
    for criterion, judges in by_criterion.items():
        yield plain(phrases.headline(judges), f"bold {STYLES[judges[0].overall.outcome]}")
        yield from map(plain, _unrecorded(judges) if is_of_project else ())
        yield from state_lines([each for each in report.splits if each.criterion == criterion])
        is_alone = len(by_criterion) == len(judges) == 1
        if not is_alone:
            yield plain(f"\nTrusted on {criterion}? With kappa; --judge NAME gives one in full.")
            yield _grid(judges)
        yield from map(plain, bias_phrases.biased(report.checks(), judges) if not is_alone else ())
        if under_way == [criterion]:
            yield from _detail(judges[0], with_counts=is_alone)
            yield from (_scores if is_alone else _newest_score)(report, judges[0])
            yield from _beside(report, judges[0], with_slices=with_slices, with_items=is_alone)
        else:
            yield from _newest_score(report, judges[0], judges[0].title)
        yield ""
    yield from _notes(report, phrases.every_judge(report.agreement))


def _unrecorded(judges: Sequence[JudgeRows]) -> Iterator[str]:
    """Of the outcomes that the gate would act on. "Not yet" needs no record, unless it takes trust away."""
    for judge in (each for each in judges if not each.is_replaced):
        rows = [row for row in judge.rows.values() if row.language != ALL and not row.recorded]
        rows = [row for row in rows if row.outcome == "trusted" or row.basis in ("audit", "void") or judge is judges[0]]
        if where := listed([language_name(row.language) for row in rows if row.n]):
            yield f"Not recorded yet: {judge.title} in {where}."


def _notes(report: Report, judges: Sequence[JudgeRows]) -> Iterator[Text]:
    """A shared family stands out, and so does a finding against the only judge."""
    shared = [row for row in report.family if row.shared]
    if shared:
        yield plain(shared_family_warning(*shared), "yellow")
    is_found = len(judges) == 1 and any(bias_phrases.biased(report.checks(), judges))
    said = set(map(shared_family_warning, shared))
    notes = plain(" ".join(bias_phrases.overview(report.checks(), judges)), "yellow" if is_found else "dim")
    rest = plain(" ".join(each for each in report.warnings if each not in said), "dim")
    if notes or rest:
        yield Text(" ").join(each for each in (notes, rest) if each)


def _grid(judges: Sequence[JudgeRows]) -> Table:
    def cell(row: AgreementRow | None) -> Text:
        if row is None:
            return plain("")
        point = phrases.deciding_kappa(row)[0].estimate
        kappa = "" if point is None else f" {phrases.kappa_number(point)}"
        return plain(_SHORT_WORDS[row.outcome] + kappa, STYLES[row.outcome])

    def title(judge: JudgeRows) -> str:
        sign = "<=" if judge.first.lower_is_better else ">="
        return judge.title + (f" {sign}{judge.thresholds}" if judge.thresholds else "")

    languages = phrases.languages_of(judges)
    rows = [[title(judge), *(cell(judge.rows.get(language)) for language in languages)] for judge in judges]
    return table(["Judge", *languages], rows)


def _detail(judge: JudgeRows, *, with_counts: bool) -> Iterator[RenderableType]:
    rows = [judge.rows[language] for language in phrases.languages_of([judge])]
    yield plain(f"\n{judge.title} on {judge.first.criterion}: {phrases.judge_facts(judge)}")
    decided = [
        [row.language, outcome_text(row.outcome), labels, phrases.kappa_text(kappa, "-"), row.round or "-"]
        for row in rows
        if row.language != ALL
        for kappa, labels in [phrases.deciding_kappa(row)]
    ]
    yield table(["", "Outcome", "Decided on", "Kappa", "Round"], decided)
    if with_counts:
        yield from _on_all_labels(rows)
        yield ""
        yield _counts(rows)
    if reasons := list(_reasons(judge, with_plain_trust=with_counts)):
        yield ""
        yield from reasons
    if settings := phrases.settings_to_try(rows):
        yield plain(f"\nTo adopt that, put this in miyar.toml:\n{settings}")


def _on_all_labels(rows: Sequence[AgreementRow]) -> Iterator[RenderableType]:
    shares = {"agreement": "Agreement"}
    if PASS in rows[0].table:
        shares |= {"missed_failures": "Missed fails", "false_alarms": "False alarms"}
    has_development = any(row.development_labels for row in rows)
    figures = [
        [
            row.language,
            f"{row.n:,} ({row.development_labels:,})" if has_development else row.n,
            phrases.kappa_text(row.kappa, "-"),
            *(phrases.share_text(getattr(row, key), "-") for key in shares),
        ]
        for row in rows
    ]
    yield table(["", "All labels", "Kappa (95%)", *shares.values()], figures, gap=1)
    if has_development:
        yield plain("In brackets are development labels, which count in these figures and earn no trust.", "dim")


def _reasons(judge: JudgeRows, *, with_plain_trust: bool) -> Iterator[Text]:
    def is_worth_room(row: AgreementRow) -> bool:
        if row.language != ALL:
            return with_plain_trust or row.outcome != "trusted" or bool(row.advice)
        # The pooled row's reason mostly sums up the others.
        hides_a_refusal = row.outcome == "not_trusted" and len(judge.rows) > 2
        return hides_a_refusal or not judge.languages(row.outcome)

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
            row.language,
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


def _scores(report: Report, judge: JudgeRows) -> Iterator[RenderableType]:
    """The newest runs, with the languages side by side to save room."""
    by_run, shown = rate_phrases.by_run(report.scores, judge), []
    for run, scores in list(by_run.items())[:_RUNS_SHOWN]:
        rows = rate_phrases.shown(scores, judge)
        left_out = f" (less {words})" if rows and (words := rate_phrases.left_out(rows[-1])) else ""
        yield plain(f"\nPass rate of run {run}{left_out}:")
        for start in range(0, len(rows), _LANGUAGES_ABREAST):
            some = rows[start : start + _LANGUAGES_ABREAST]
            figures = [["Judge's", *map(judge_rate, some)], ["Corrected", *map(_corrected, some)]]
            yield table(["", *(row.language for row in some)], figures, gap=1)
        shown += rows
    older = [f"--json has {counted(len(by_run) - _RUNS_SHOWN, 'older run')}."] if len(by_run) > _RUNS_SHOWN else []
    if notes := [*_score_notes(shown), *older]:
        yield plain(" ".join(notes), "dim")


def _newest_score(report: Report, judge: JudgeRows, whose: str = "the judge") -> Iterator[Text]:
    """In one sentence, where a grid of judges has taken the room."""
    for run, scores in list(rate_phrases.by_run(report.scores, judge).items())[:1]:
        rows = rate_phrases.shown(scores, judge)
        rates = "; ".join(f"{row.language} {judge_rate(row)}, {_corrected(row)}" for row in rows)
        yield paragraph(
            f"Pass rate of run {run}, {whose}'s and corrected", " ".join([f"{rates}.", *_score_notes(rows)])
        )


def _corrected(row: ScoreRow) -> str:
    return corrected_rate(row, "-") if is_corrected(row) else "none"


def _score_notes(rows: Sequence[ScoreRow]) -> list[str]:
    languages_by_note: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row.language != ALL and row.note and not is_corrected(row):
            languages_by_note[row.note][row.language] = None
    lacking = [f"{', '.join(languages)}: {note}" for note, languages in languages_by_note.items()]
    return [*lacking, *rate_phrases.footnotes(rows)]


def _beside(report: Report, judge: JudgeRows, *, with_slices: bool, with_items: bool) -> Iterator[RenderableType]:
    """People's own agreement, grades, slices and disagreements, where there are any."""
    shown = phrases.languages_of([judge])
    people = [
        row for row in report.reviewers if row.criterion == judge.first.criterion and row.language in shown and row.n
    ]
    if people:
        figures = "; ".join(f"{row.language} {phrases.kappa_text(row.kappa, '-')} on {row.n}" for row in people)
        yield plain(f"People's kappa with each other: {figures}.")
    if graded := [(language, grades) for language in shown if (grades := judge.rows[language].grades)]:
        figures = "; ".join(
            f"{language} {phrases.kappa_text(grades.quadratic_kappa, '-')}" for language, grades in graded
        )
        yield plain(f"Quadratic kappa on the grades: {figures}.")
    slices = [row for row in report.slices if judge.owns(row) and row.language in (ALL, *shown[: len(shown) == 1])]
    slices = list({(row.by, row.value): row for row in slices if with_slices or row.is_quota}.values())
    if slices:
        yield ""
        rows = [
            [f"{row.by}={row.value}", outcome_text(row.outcome), row.n, phrases.kappa_text(row.kappa, "-")]
            for row in slices
        ]
        yield table(["Slice", "Outcome", "n", "Kappa (95%)"], rows)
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
        rows = [[each.criterion, each.language, each.size, each.done, each.open, each.skipped] for each in status.queue]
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
                each.language,
                outcome_text(each.outcome),
                _recorded(each),
                audit_words(each.decision) or "-",
            ]
            for each in tested
        ]
        yield table(["Judge", "Criterion", "", "Status", "Decision", "Audit"], rows, gap=1)
    yield from state_lines(status.splits)


def _recorded(status: JudgeStatus) -> str:
    state = status.decision
    if state and status.recorded and status.outcome == "trusted":
        return f"until {state.expires_at[:10]}{', soon' if state.expires_soon else ''}"
    if state and not status.recorded and state.outcome == "trusted":
        return "expired" if state.expired else "void"
    return "recorded" if status.recorded else NOT_RECORDED.lower()
