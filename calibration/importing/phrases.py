"""Imports in words and table cells, for the terminal and the app alike."""

from collections import defaultdict
from collections.abc import Sequence

from calibration.core.criteria import FAITHFULNESS
from calibration.core.languages import by_name
from calibration.core.shell import shell_word
from calibration.core.wording import counted, listed, tallies
from calibration.formats.reading import FileSummary
from calibration.importing.results import ImportResult, JudgeSummary, PastImport, Withdrawal

_JUDGES_SHOWN = 3
JUDGE_COLUMNS = ("Judge", "Criterion", "Model", "Passes", "Scored", "Unscored", "Mean")
LIST_COLUMNS = ("Import", "When (UTC)", "Files", "Runs", "Items", "Verdicts", "Labels", "State")


def file_facts(summary: FileSummary) -> list[str]:
    facts = {
        "Read": [f"{header} as {column}" for header, column in summary.columns.items()],
        "Kept as metadata": summary.metadata,
        "Ignored": [each or "a column with no name" for each in summary.ignored],
    }
    return [f"{title}: {', '.join(names)}." for title, names in facts.items() if names]


def counts(result: ImportResult) -> list[str]:
    kinds = {
        "item": (result.items, result.new_items),
        "verdict": (result.verdicts, result.new_verdicts),
        "label": (result.labels, result.new_labels),
    }
    detected = f" miyar detected the language of {counted(result.detected, 'item')}." if result.detected else ""
    return [
        f"Read {listed([f'{counted(total, noun)} ({new:,} new)' for noun, (total, new) in kinds.items()])}.",
        f"Languages: {tallies(by_name(result.languages))}.{detected}",
        *([f"Criteria: {', '.join(result.criteria)}."] if result.labels else []),
    ]


def findings(result: ImportResult) -> list[str]:
    """How the new ratings agree with the others, and what the questions can certify."""
    agreement = [
        f"{each.judge} agrees with {each.agree:,} of {counted(each.labels, 'label')} on {each.criterion}."
        for each in result.agreement[:_JUDGES_SHOWN]
    ]
    more = (
        [f"Add --json to see {len(result.agreement) - _JUDGES_SHOWN} more judges."]
        if len(result.agreement) > _JUDGES_SHOWN
        else []
    )
    several = len({each.criterion for each in result.outlook}) > 1
    main = next((each.criterion for each in result.outlook if each.criterion == FAITHFULNESS), None)
    shown = [each for each in result.outlook if each.criterion == (main or result.outlook[0].criterion)]
    outlook = [f"On {each.criterion}: {each.advice}" if several else each.advice for each in shown]
    return [*agreement, *more, *outlook]


def judge_cells(judge: JudgeSummary) -> list[str | int]:
    passes = "-" if judge.threshold is None else f"{'<=' if judge.lower_is_better else '>='}{judge.threshold:g}"
    passes += "" if judge.scale == "0..1" or judge.threshold is None else f" of {judge.scale}"
    mean = "-" if judge.mean is None else f"{judge.mean:.2f}"
    return [judge.judge, judge.criterion, judge.model or "unknown", passes, judge.scored, judge.unscored, mean]


def models(judges: Sequence[JudgeSummary]) -> str:
    """Each model once, with its judges where they are not all of one."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for each in judges:
        names["the judge's own name" if each.model == each.judge else each.model or "unknown"][each.judge] = None
    if len(names) == 1:
        return f"{next(iter(names))}{', for each' * (len(judges) > 1)}."
    return "; ".join(f"{model}, for {listed(list(own))}" for model, own in names.items()) + "."


def list_cells(past: PastImport) -> list[str | int]:
    state = "withdrawn with its labels" if past.labels_withdrawn else "withdrawn" if past.withdrawn else "in use"
    when = past.created_at[:16].replace("T", " ")
    return [past.id, when, _few(past.files), _few(past.runs), past.items, past.verdicts, past.labels, state]


def _few(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def withdrawal(result: Withdrawal) -> str:
    if result.reviewer and result.restored:
        return f"The labels of {result.reviewer} count again: {counted(result.labels, 'label')}."
    if result.reviewer:
        return (
            f"The labels of {result.reviewer} are set aside: {counted(result.labels, 'label')}. Their queued items are "
            f"open to others. `miyar withdraw --reviewer {shell_word(result.reviewer)} --restore` undoes this."
        )
    gone = listed([counted(result.items, "item"), counted(result.verdicts, "verdict"), counted(result.labels, "label")])
    return f"Import {result.id} is withdrawn: {gone} no longer count. Importing or judging again brings them back."


def assumptions(imported: ImportResult) -> list[str]:
    """What miyar worked out for itself while reading files."""
    found = [
        f"{each.file}: {listed([f'{header} is read as {column}' for header, column in raters.items()])}."
        for each in imported.files
        if (raters := {header: column for header, column in each.columns.items() if " " in column})
    ]
    return found + (
        [f"The language of {counted(imported.detected, 'item')} was detected."] if imported.detected else []
    )
