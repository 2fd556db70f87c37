"""Counts the questions and failures that a project has after an import, to say what they can certify."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from calibration.analysis.verdicts import Daily, class_of_call
from calibration.certification.outlook import outlook_of
from calibration.model.decisions import latest_of
from calibration.model.imports import Outlook
from calibration.model.languages import UNKNOWN
from calibration.model.records import Batch
from calibration.store import verdicts
from calibration.workflows.importing.summaries import JudgeTally
from calibration.workspace import Workspace

# Of those that are stored, in each language. More could not change the answer.
_MOST_COUNTED = 3000


def outlooks(workspace: Workspace, batch: Batch, tallies: Sequence[JudgeTally]) -> list[Outlook]:
    """By each criterion's judge with most verdicts, in the languages where it has not been trusted."""
    granted = {key for key, each in latest_of(workspace.decision_history()).items() if each.last_grant}
    widest = {each.criterion.name: each for each in sorted(tallies, key=lambda each: len(each.verdicts))}
    found = []
    for name, (judge, criterion, reading, _, own) in sorted(widest.items()):
        daily = Daily(judge, criterion, reading, workspace.config.seed)
        by_question: dict[str, dict[int, tuple[str | None, float | None]]] = defaultdict(dict)
        for each in own:
            item = batch.items[each.item]
            by_question[item.language].setdefault(item.question_key or each.subject, (each.value, each.score))
        for language, said in sorted(by_question.items()):
            if language == UNKNOWN or (judge.name, name, judge.fingerprint, language) in granted:
                continue
            with workspace.store.reading() as db:
                stored = verdicts.by_question(db, name, judge, language, _MOST_COUNTED)
            classes: Counter[str] = Counter()
            for call, count in Counter((stored | said).values()).items():
                classes[class_of_call(*call, language, daily)] += count
            scored = {each: classes[each] for each in criterion.classes}
            found.append(outlook_of(scored, language, criterion, workspace.config))
    return found
