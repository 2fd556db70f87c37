"""Whether an import's questions can certify a judge."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibration.certification.decisions.history import decision_history
from calibration.certification.decisions.records import latest_of
from calibration.certification.results import Outlook
from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.judges import Judge
from calibration.core.languages import UNKNOWN
from calibration.core.records import Batch
from calibration.core.score_mapping import ScoreMapping
from calibration.importing.summaries import JudgeTally
from calibration.store import labels, verdicts
from calibration.store.verdicts import Said
from calibration.store.workspace import Workspace

# Of those that are stored, in each language. More could not change the answer.
_MOST_COUNTED = 3000


class Questions(NamedTuple):
    """What a judge said of a language's questions that can vouch for it. `seen` counts those that cannot."""

    judge: Judge
    criterion: Criterion
    mapping: ScoreMapping
    language: str
    calls: Counter[Said]
    seen: int


def count_questions(workspace: Workspace, batch: Batch, tallies: Sequence[JudgeTally]) -> Iterator[Questions]:
    """Those of each language where the judge is new, or nothing is labelled yet. The batch is not yet stored."""
    granted = {key for key, each in latest_of(decision_history(workspace)).items() if each.last_grant}
    widest = {each.criterion.name: each for each in sorted(tallies, key=lambda each: len(each.verdicts))}
    for name, (judge, criterion, mapping, _, own) in sorted(widest.items()):
        by_question: dict[str, dict[int, Said]] = defaultdict(dict)
        with workspace.store.reading() as db:
            given = [label for label in labels.labels(db, name) if label.value is not None]
        is_new = all(each.judge != judge for each in workspace.scorings(name) if given)
        is_untuned = any(each.untuned_at for each in batch.scorings)
        brought = {label.content_key for label in batch.labels}
        known = {
            label.question_key or label.content_key
            for label in given
            if label.content_key not in brought and not is_untuned
        }
        labelled_in = {label.language for label in given}
        for each in own:
            item = batch.items[each.item]
            by_question[item.language].setdefault(item.question_key or each.content_key, (each.value, each.score))
        for language, said in sorted(by_question.items()):
            if (
                language == UNKNOWN
                or (judge.name, name, judge.fingerprint, language) in granted
                or (language in labelled_in and not is_new)
            ):
                continue
            with workspace.store.reading() as db:
                stored = verdicts.by_question(db, name, judge, language, _MOST_COUNTED)
            calls = Counter(call for question, call in (stored | said).items() if question not in known)
            yield Questions(judge, criterion, mapping, language, calls, len(known & said.keys()))


def outlooks(questions: Sequence[Questions], config: Config) -> list[Outlook]:
    from calibration.certification.outlook import outlook_of
    from calibration.ratings.verdicts import VerdictRule, class_of_call

    found = []
    for judge, criterion, mapping, language, calls, seen in questions:
        verdict_rule, classes = VerdictRule(judge, criterion, mapping, config.seed), Counter[str]()
        for call, count in calls.items():
            classes[class_of_call(*call, language, verdict_rule)] += count
        counts = {each: classes[each] for each in criterion.classes}
        found.append(outlook_of(counts, language, criterion, config, seen, judge=judge.name))
    return found
