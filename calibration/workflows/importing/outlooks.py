"""Counts the questions and failures that a project has after an import, to say what they can certify."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from calibration.analysis.verdicts import Daily, class_of_call
from calibration.certification.outlook import outlook_of
from calibration.model.decisions import latest_of
from calibration.model.imports import Outlook
from calibration.model.languages import UNKNOWN
from calibration.model.records import Batch
from calibration.store import labels, verdicts
from calibration.workflows.importing.summaries import JudgeTally
from calibration.workspace import Workspace

# Of those that are stored, in each language. More could not change the answer.
_MOST_COUNTED = 3000


def outlooks(workspace: Workspace, batch: Batch, tallies: Sequence[JudgeTally]) -> list[Outlook]:
    """By each criterion's widest judge, where it is new or nothing is labelled. Elsewhere the report knows more."""
    granted = {key for key, each in latest_of(workspace.decision_history()).items() if each.last_grant}
    widest = {each.criterion.name: each for each in sorted(tallies, key=lambda each: len(each.verdicts))}
    found = []
    for name, (judge, criterion, reading, _, own) in sorted(widest.items()):
        daily = Daily(judge, criterion, reading, workspace.config.seed)
        by_question: dict[str, dict[int, tuple[str | None, float | None]]] = defaultdict(dict)
        with workspace.store.reading() as db:
            given = [label for label in labels.labels(db, name) if label.value is not None]
        is_new = all(each.judge != judge for each in workspace.scorings(name) if given)
        is_untuned = any(each.untuned_at for each in batch.scorings)
        brought = {label.subject for label in batch.labels}
        known = {
            label.question_key or label.subject for label in given if label.subject not in brought and not is_untuned
        }
        labelled_in = {label.language for label in given}
        for each in own:
            item = batch.items[each.item]
            by_question[item.language].setdefault(item.question_key or each.subject, (each.value, each.score))
        for language, said in sorted(by_question.items()):
            if (
                language == UNKNOWN
                or (judge.name, name, judge.fingerprint, language) in granted
                or (language in labelled_in and not is_new)
            ):
                continue
            with workspace.store.reading() as db:
                stored = verdicts.by_question(db, name, judge, language, _MOST_COUNTED)
            classes: Counter[str] = Counter()
            for call, count in Counter(
                call for question, call in (stored | said).items() if question not in known
            ).items():
                classes[class_of_call(*call, language, daily)] += count
            scored = {each: classes[each] for each in criterion.classes}
            found.append(outlook_of(scored, language, criterion, workspace.config, len(known & said.keys())))
    return found
