"""Results for a terminal. Users' text is always wrapped in `plain`, so it is never read as markup."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from calibration.model.criteria import FAIL, PASS, UNSCORED
from calibration.model.languages import ALL, language_name
from calibration.model.results import AgreementRow, ImportResult, Outcome, Report, SampleResult, Status
from calibration.model.wording import counted, listed
from calibration.reporting import phrases
from calibration.reporting.phrases import JudgeRows

_STYLES: dict[Outcome, str] = {"trusted": "green", "not_trusted": "red", "insufficient_evidence": "yellow"}
_SHORT_WORDS: dict[Outcome, str] = {"trusted": "yes", "not_trusted": "no", "insufficient_evidence": "not yet"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def without_controls(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("?", text)


def plain(text: object, style: str = "") -> Text:
    return Text(without_controls(str(text)), style=style)


def _table(headers: Sequence[str], rows: Sequence[Sequence[object]], *, gap: int = 2) -> Table:
    table = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        is_count = all(isinstance(row[index], int) for row in rows)
        table.add_column(plain(header), justify="right" if is_count else "left", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return table


def report_lines(report: Report) -> Iterator[RenderableType]:
    """The outcome first. With several judges, a grid, and the detail of the best."""
    by_criterion = phrases.judges_by_criterion(report.agreement)
    if not by_criterion:
        yield plain("There are no verdicts to report on.")
    for criterion, judges in by_criterion.items():
        yield plain(phrases.headline(judges), f"bold {_STYLES[judges[0].overall.outcome]}")
        is_alone = len(by_criterion) == len(judges) == 1
        if not is_alone:
            yield plain(f"\nTrusted on {criterion}? With kappa; --judge NAME gives one in full.")
            yield _grid(judges)
        if len(by_criterion) == 1:
            yield from _detail(judges[0], with_counts=is_alone)
        yield ""
    notes = [*report.warnings, *([phrases.NOT_CHECKED] if by_criterion else [])]
    if notes:
        yield plain(" ".join(notes), "dim")


def _grid(judges: Sequence[JudgeRows]) -> Table:
    def cell(row: AgreementRow | None) -> Text:
        if row is None:
            return plain("")
        kappa = "" if row.kappa.estimate is None else f" {phrases.kappa_number(row.kappa.estimate)}"
        return plain(_SHORT_WORDS[row.outcome] + kappa, _STYLES[row.outcome])

    def title(judge: JudgeRows) -> str:
        return judge.title + ("" if judge.first.threshold is None else f" >={judge.first.threshold:g}")

    languages = phrases.languages_of(judges)
    rows = [[title(judge), *(cell(judge.rows.get(language)) for language in languages)] for judge in judges]
    return _table(["Judge", *languages], rows)


def _detail(judge: JudgeRows, *, with_counts: bool) -> Iterator[RenderableType]:
    rows = [judge.rows[language] for language in phrases.languages_of([judge])]
    yield plain(f"\n{judge.title} on {judge.first.criterion}: {phrases.judge_facts(judge.first)}")
    shares = {"agreement": "Agreement"}
    if PASS in judge.first.table:
        shares |= {"missed_failures": "Missed fails", "false_alarms": "False alarms"}
    figures = [
        [
            row.language,
            plain(phrases.OUTCOME_WORDS[row.outcome], _STYLES[row.outcome]),
            row.n,
            phrases.kappa_text(row.kappa, "-"),
            *(phrases.share_text(getattr(row, key), "-") for key in shares),
        ]
        for row in rows
    ]
    yield _table(["", "Outcome", "n", "Kappa (95%)", *shares.values()], figures, gap=1)
    if with_counts:
        yield ""
        yield _counts(rows)
    yield ""
    languages_by_reason: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        # Unless it is a refusal, the pooled row's reason only sums up the others.
        if row.language != ALL or row.outcome == "not_trusted":
            languages_by_reason[" ".join(phrases.explanation(row))].append(language_name(row.language))
    for reason, languages in languages_by_reason.items():
        yield Text.assemble(plain(f"{listed(languages)}: ", "bold"), plain(reason))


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
    return _table(
        ["" if PASS in classes else "People/judge", *names.values(), *apart.values()],
        counts,
        gap=1 + (PASS in classes),
    )


def _by_language(counts: dict[str, int]) -> str:
    return ", ".join(f"{language} {count:,}" for language, count in counts.items())


def import_lines(result: ImportResult) -> Iterator[RenderableType]:
    kinds = {
        "item": (result.items, result.new_items),
        "verdict": (result.verdicts, result.new_verdicts),
        "label": (result.labels, result.new_labels),
    }
    yield plain(f"Read {listed([f'{counted(total, noun)} ({new:,} new)' for noun, (total, new) in kinds.items()])}.")
    yield plain(f"Languages: {_by_language(result.languages)}.")
    if result.metrics:
        rows = [
            [name, metric.scored, metric.unscored, "-" if metric.mean is None else f"{metric.mean:.2f}"]
            for name, metric in result.metrics.items()
        ]
        yield _table(["Judge", "Scored", "Unscored", "Mean"], rows)


def sample_lines(result: SampleResult) -> Iterator[RenderableType]:
    yield plain(
        f"The {result.criterion} queue has {counted(result.size, 'item')} ({_by_language(result.by_language)}): "
        f"{result.added:,} just drawn, {result.open:,} still to label."
    )
    if result.added:
        yield plain(f"They were drawn within each language and verdict of {result.judge}. Reports weigh them back.")
    if not result.open:
        yield plain("Every item in it has a label. A larger --fraction draws more.")


def status_lines(status: Status) -> Iterator[RenderableType]:
    yield plain(
        f"{counted(status.items, 'item')} in {counted(len(status.runs), 'run')}, "
        f"{counted(status.verdicts, 'verdict')} from {counted(len(status.judges), 'judge')}, "
        f"{counted(status.labels, 'label')}, {counted(status.disputes, 'dispute')}."
    )
    if status.queue:
        rows = [[each.criterion, each.language, each.size, each.done, each.open, each.skipped] for each in status.queue]
        yield _table(["Queue", "Language", "Items", "Labelled", "Open", "Of those, skipped"], rows)
    for criterion, count in status.unsampled.items():
        yield plain(f"Not sampled yet for {criterion}: {counted(count, 'item')}.")
