"""Causes, retrieval and abstention in words, for the terminal and the app alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from calibration.agreement.phrases import distinct_languages, judge_title
from calibration.causes.results import (
    AbstentionRow,
    CauseRow,
    Causes,
    FaultRow,
    FaultStage,
    JudgeErrorRow,
    RetrievalMeasure,
    RetrievalRow,
    StageRow,
)
from calibration.core.languages import ALL, language_name
from calibration.core.names import title_of
from calibration.core.results import Estimate
from calibration.core.wording import counted, percent

OfRun = TypeVar("OfRun", RetrievalRow, AbstentionRow)
_EARLIER_RUNS = 6

RANGES = "Brackets hold the range in which the true figure very likely lies (95%)."
STAGES: dict[FaultStage, tuple[str, str]] = {
    "retrieval": ("Retrieval", "Finding the passages"),
    "generation": ("Generation", "Writing the answer"),
    "data": ("Data", "The documents and the test set"),
    "other": ("Other", "Causes that miyar.toml does not declare"),
}
MEASURES: dict[RetrievalMeasure, tuple[str, str]] = {
    "recall": ("Recall", "Of the right passages, the share that is among the first {k}."),
    "precision": ("Precision", "Of the first {k} places, the share that holds a right passage."),
    "ndcg": ("nDCG", "100% when the right passages fill the top places, and less the lower they stand."),
    "mrr": ("MRR", "100% when a right passage comes first, 50% when second, 33% when third."),
    "context_precision": ("Context precision", "100% when no wrong passage comes before a right one that was found."),
}
NO_GOLD = "Import context_ids and gold_ids with each question, and miyar measures retrieval with no judge at all."
NO_UNANSWERABLE = (
    "No question is marked as having no answer. Add some, with category=unanswerable, to see whether the system "
    "makes answers up."
)
HOW_TO_LABEL = "Draw a sample with `miyar sample`, and name causes while labelling it."
NO_REASON = "Nobody said why"
HOW_TO_SAY_WHY = "A reviewer can say why the judge erred by pressing J on the Review page, once the verdict is shown."


def remedy_words(row: CauseRow) -> str:
    return row.remedy or f"No remedy is recorded. Give it one under [causes.{row.cause}] in miyar.toml."


def share_range(share: Estimate) -> str:
    return "" if share.low is None or share.high is None else f"{100 * share.low:.0f} to {100 * share.high:.0f}"


def share_words(share: Estimate) -> str:
    return "-" if share.estimate is None else f"{percent(share.estimate)} ({share_range(share)})"


@dataclass(frozen=True)
class Scope:
    """One criterion's rows in one run, or all, and one language, or all."""

    faults: FaultRow
    stages: list[StageRow]
    causes: list[CauseRow]

    @classmethod
    def of(cls, result: Causes, faults: FaultRow) -> "Scope":
        def owns(row: StageRow) -> bool:
            return (row.criterion, row.run, row.language) == (faults.criterion, faults.run, faults.language)

        return cls(faults, list(filter(owns, result.stages)), list(filter(owns, result.causes)))

    @property
    def headline(self) -> str:
        faults = self.faults
        if not faults.labels:
            return "The causes are unknown, since none of these items has a label that counts yet."
        if not self.causes and faults.unexplained_labels:
            return f"About {percent(faults.faulty.estimate)} of items fail, but no label names a cause."
        if not self.causes:
            return f"No fault was found in {counted(faults.labels, 'labelled item')}."
        first = self.causes[0]
        where = "" if first.stage == "other" else f", in {first.stage}"
        return f"Mend first: {title_of(first.cause)}{where}. It affects about {percent(first.share.estimate)} of items."

    @property
    def caveats(self) -> list[str]:
        faults, found = self.faults, []
        if len(self.causes) > 1 and (self.causes[1].share.estimate or 0) >= (self.causes[0].share.low or 0):
            found.append(f"{title_of(self.causes[1].cause)} may be just as common. More labels would tell.")
        if faults.unexplained_labels:
            found.append(
                f"No cause is named for {counted(faults.unexplained_labels, 'failure')}, about "
                f"{percent(faults.unexplained.estimate)} of items, so causes are commoner than shown. Reviewers "
                "can add them under History on the Review page."
            )
        if faults.labels and faults.covered < faults.items:
            found.append(
                f"The figures leave out {counted(faults.items - faults.covered, 'item')}, from runs or samples "
                "with no label."
            )
        return found

    @property
    def basis(self) -> str:
        faults = self.faults
        if not faults.labels:
            return HOW_TO_LABEL
        return (
            f"These figures are estimated for {counted(faults.covered, 'item')}, from "
            f"{counted(faults.labels, 'label')}. {share_words(faults.faulty)} of those items have a fault, and "
            f"one item can have several causes. {RANGES}"
        )


def whole_scope(result: Causes, criterion: str) -> Scope:
    """The widest that the result holds, which comes last."""
    return Scope.of(result, [row for row in result.faults if row.criterion == criterion][-1])


def criteria_of(result: Causes) -> list[str]:
    """The result's criteria, starting with the one whose labels name most causes."""
    names = dict.fromkeys(row.criterion for row in result.faults)
    return sorted(names, key=lambda name: -sum(row.labels for row in whole_scope(result, name).causes))


def run_rows(rows: Sequence[OfRun], run: str | None, language: str) -> list[OfRun]:
    """One run in each language. With no `run` that is the newest, and the few before it follow as one row each."""
    rows = [row for row in rows if language in (ALL, row.language) and run in (None, row.run)]
    newest_first = list(dict.fromkeys(row.run for row in rows[::-1]))[: _EARLIER_RUNS + 1]
    shown = []
    for name in newest_first:
        own = {row.language: row for row in rows if row.run == name}
        languages = distinct_languages(own)
        shown += [own[each] for each in (languages if name == newest_first[0] else languages[-1:])]
    return shown


def retrieval_sentence(rows: Sequence[RetrievalRow]) -> str:
    """The newest run's recall in a sentence, from the rows of `run_rows`."""
    *parts, whole = [row for row in rows if row.run == rows[0].run]
    sentence = (
        f"In {whole.run}, {percent(whole.recall.estimate)} of the right passages are among the first {whole.k} "
        "retrieved."
    )
    weakest = min(parts, key=lambda row: row.recall.estimate or 0, default=whole)
    if (weakest.recall.high or 1) < (whole.recall.estimate or 0):
        sentence += f" It is weakest in {language_name(weakest.language)}, at {percent(weakest.recall.estimate)}."
    return sentence


def abstention_sentence(rows: Sequence[AbstentionRow]) -> str:
    whole = [row for row in rows if row.run == rows[0].run][-1]
    if not whole.unanswerable:
        declined = percent(whole.on_answerable.estimate)
        return f"In {whole.run}, the system declines {declined} of questions. {NO_UNANSWERABLE}"
    sentence = (
        f"In {whole.run}, the system declines {percent(whole.on_unanswerable.estimate)} of the questions that "
        "have no answer (it should decline all)"
    )
    others = f", and {percent(whole.on_answerable.estimate)} of the others (it should decline none)"
    return f"{sentence}{others if whole.answerable else ''}."


def errors_by_judge(result: Causes, criterion: str, language: str) -> dict[str, list[JudgeErrorRow]]:
    """The reasons for judges' errors, grouped under each judge's title."""
    rows = [row for row in result.judge_errors if (row.criterion, row.language) == (criterion, language)]
    grouped: dict[str, list[JudgeErrorRow]] = {}
    for row in rows:
        title = judge_title(row.judge, row.fingerprint, ((each.judge, each.fingerprint) for each in rows))
        grouped.setdefault(title, []).append(row)
    return grouped
