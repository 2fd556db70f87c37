"""The bias checks in full, in a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from calibration.agreement.phrases import JudgeRows
from calibration.bias import phrases as bias_phrases
from calibration.bias.phrases import finding_words, rows_of
from calibration.bias.results import CheckRow, Checks
from calibration.core.languages import ALL, language_name
from calibration.core.terminal import item_line, paragraph, plain
from calibration.core.wording import counted, listed

_ITEMS_SHOWN = 3


def check_lines(checks: Checks, judges: Sequence[JudgeRows]) -> Iterator[RenderableType]:
    if not judges:
        yield plain("There are no verdicts to check.")
    for judge in judges:
        yield plain(f"{judge.title} on {judge.first.criterion}", "bold underline")
        for name, rows in rows_of(checks, judge).items():
            yield plain(f"\n{name.capitalize()}. {rows[0].asks}", "bold")
            yield from _check(rows)
        yield ""


def _check(rows: Sequence[CheckRow]) -> Iterator[RenderableType]:
    alike: dict[str, list[CheckRow]] = defaultdict(list)
    for row in rows:
        alike[f"{finding_words(row)}. {row.summary}"].append(row)
    for text, own in alike.items():
        languages = [language_name(row.language) for row in own if row.language != ALL]
        yield paragraph(language_name(ALL) if not languages or len(own) == len(rows) > 1 else listed(languages), text)
    yield from (paragraph(title, f"{figure}.") for title, figure in bias_phrases.figures(rows[-1]))
    against = [row for row in rows if row.finding == "bias"]
    if against and (row := against[-1]).items:
        yield plain(f"Behind it, {counted(row.items_total, 'item')}{', such as' * (row.items_total > _ITEMS_SHOWN)}:")
        yield from (item_line(each.said, each.question, each.case) for each in row.items[:_ITEMS_SHOWN])
    yield from _remedies(against or rows)


def _remedies(rows: Sequence[CheckRow]) -> Iterator[RenderableType]:
    """The pooled row's is needed only where no language has one."""
    advised = [row for row in rows if row.remedy]
    languages: dict[str, list[str]] = defaultdict(list)
    for row in [row for row in advised if row.language != ALL] or advised:
        languages[row.what_to_do()].append(language_name(row.language))
    for text, names in languages.items():
        yield paragraph(f"What to do in {listed(names)}" if len(languages) > 1 else "What to do", text)
