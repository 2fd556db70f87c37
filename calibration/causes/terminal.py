"""`miyar causes` in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from calibration.causes.phrases import (
    HOW_TO_SAY_WHY,
    MEASURES,
    NO_GOLD,
    NO_REASON,
    STAGES,
    Scope,
    abstention_sentence,
    criteria_of,
    errors_by_judge,
    remedy_words,
    retrieval_sentence,
    run_rows,
    share_words,
    whole_scope,
)
from calibration.causes.results import CauseRow, Causes, RetrievalMeasure
from calibration.core.names import title_of
from calibration.core.terminal import item_line, language_cell, paragraph, plain, table
from calibration.core.wording import counted, percent

_REMEDIES_SHOWN, _EXAMPLES_SHOWN, _RUNS_SHOWN = 3, 2, 4
_MEASURES: tuple[RetrievalMeasure, ...] = ("recall", "precision", "ndcg", "mrr")


def cause_lines(result: Causes, language: str) -> Iterator[RenderableType]:
    if not result.faults:
        yield plain("There are no labels yet, so no cause is known.", "bold")
    for criterion in criteria_of(result):
        yield from _of_criterion(result, whole_scope(result, criterion))
        yield from _judge_errors(result, criterion, language)
        yield ""
    if result.runs:
        yield from _retrieval(result, language)
        yield from _abstention(result, language)


def _of_criterion(result: Causes, scope: Scope) -> Iterator[RenderableType]:
    whole = scope.faults
    yield plain(f"On {whole.criterion}. {scope.headline}", "bold")
    yield plain(" ".join([scope.basis, *scope.caveats]))
    if not scope.causes:
        return
    own = [row for row in result.faults if row.criterion == whole.criterion and row.labels]
    languages = {language_cell(row.language): row for row in own if row.run == whole.run and row is not whole}
    runs = [(row.run, row) for row in own if row.run and row.language == whole.language][-_RUNS_SHOWN:]
    yield ""
    yield _shares(
        scope, {name: Scope.of(result, row) for name, row in languages.items() if len(languages) > 1}, "Items"
    )
    if len(runs) > 1:
        yield ""
        yield _shares(scope, {run: Scope.of(result, row) for run, row in runs}, None)
    for row in scope.causes[:_REMEDIES_SHOWN]:
        yield ""
        yield from _remedy(row)


def _shares(scope: Scope, parts: dict[str, Scope], of_whole: str | None) -> RenderableType:
    rows: list[Sequence[object]] = []
    for stage in (each for each in scope.stages if each.labels):
        found = [next((row for row in part.stages if row.stage == stage.stage), None) for part in parts.values()]
        figures = [percent(row.share.estimate if row else 0) for row in found]
        rows.append([plain(STAGES[stage.stage][0], "bold"), *[share_words(stage.share)] * bool(of_whole), *figures])
        for cause in (each for each in scope.causes if each.stage == stage.stage):
            found = [next((row for row in part.causes if row.cause == cause.cause), None) for part in parts.values()]
            figures = [percent(row.share.estimate if row else 0) for row in found]
            rows.append([f"  {title_of(cause.cause)}", *[share_words(cause.share)] * bool(of_whole), *figures])
    labels = [f"{each.faults.labels:,}" for each in (*[scope] * bool(of_whole), *parts.values())]
    return table(["" if of_whole else "By run", *filter(None, [of_whole]), *parts], [*rows, ["Labels", *labels]])


def _remedy(row: CauseRow) -> Iterator[RenderableType]:
    yield paragraph(title_of(row.cause), f"{row.description} {remedy_words(row)}".strip())
    yield from (
        item_line(language_cell(each.language), each.question, each.case) for each in row.examples[:_EXAMPLES_SHOWN]
    )


def _judge_errors(result: Causes, criterion: str, language: str) -> Iterator[RenderableType]:
    by_judge = errors_by_judge(result, criterion, language)
    explained = {judge: rows for judge, rows in by_judge.items() if rows[0].cause}
    for judge, rows in explained.items():
        yield plain(f"\nWhy the judge {judge} erred, on {counted(rows[0].errors, 'labelled item')}", "bold")
        titles = [title_of(row.cause) if row.cause else NO_REASON for row in rows]
        figures = [[title, share_words(row.share), row.labels] for title, row in zip(titles, rows, strict=True)]
        yield table(["", "Of its errors", "Labels"], figures)
        if rows[0].remedy:
            yield paragraph(titles[0], rows[0].remedy)
    if by_judge and not explained:
        yield plain(f"\nNobody has said why a judge erred. {HOW_TO_SAY_WHY}")


def _retrieval(result: Causes, language: str) -> Iterator[RenderableType]:
    rows = run_rows(result.retrieval, None, language)
    yield plain("Retrieval", "bold")
    yield plain(retrieval_sentence(rows) if rows else NO_GOLD)
    if rows:
        figures = [
            [
                row.run,
                language_cell(row.language),
                row.n,
                share_words(row.recall),
                *(percent(getattr(row, each).estimate) for each in _MEASURES[1:]),
            ]
            for row in rows
        ]
        yield table(["Run", "", "Cases", *(MEASURES[each][0] for each in _MEASURES)], figures)
        for title, meaning in (MEASURES[each] for each in _MEASURES):
            yield paragraph(title, meaning.format(k=rows[0].k))


def _abstention(result: Causes, language: str) -> Iterator[RenderableType]:
    if rows := run_rows(result.abstention, None, language):
        yield plain("\nDeclining to answer", "bold")
        yield plain(abstention_sentence(rows))
        figures = [
            [
                row.run,
                language_cell(row.language),
                row.unanswerable,
                share_words(row.on_unanswerable),
                row.answerable,
                share_words(row.on_answerable),
            ]
            for row in rows
        ]
        yield table(["Run", "", "Unanswerable", "Declined", "Others", "Declined"], figures)
