"""The fixed sets of questions that people have labelled. A run that leans on one must not lose its hard cases."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from calibration.certification.decisions.records import LabelledAnswers, from_hashes
from calibration.core.languages import language_name
from calibration.core.wording import counted
from calibration.store import items, labels, runs
from calibration.store.workspace import Workspace

# By language, the newest first.
Sets = dict[str, list[set[int]]]

# A larger set is traffic, whose answers do not come again. It would only fill the file.
MOST_FILED = 2000
_LEAST_SET, _MOST_SETS, _IMPORTS_SEARCHED = 20, 5, 30
_LEAST_LABELLED_SHARE = 0.1
# Traffic repeats some questions too, but brings more new ones than this.
_MOST_NEW = 0.2


def is_same_set(one: set[int], other: set[int]) -> bool:
    return 2 * len(one & other) > min(len(one), len(other))


def leans_on(questions: set[int], sets: Sequence[set[int]]) -> bool:
    return len(questions.difference(*sets)) <= _MOST_NEW * len(questions)


def imported(workspace: Workspace, criterion: str, but: Collection[int] = (), *, as_last: bool = False) -> Sets:
    """The labelled sets among the recent imports, leaving out the imports in `but`.

    A set keeps every question that it has had, unless `as_last` asks for it as it was last imported.
    """
    with workspace.store.reading() as db:
        labelled = labels.labelled_questions(db, criterion)
        recent = list(runs.deliveries(db, most=_IMPORTS_SEARCHED, largest=10 * MOST_FILED))
        asked = [items.questions_by_language(db, each.times) for each in recent if each.batch not in but]
    found: Sets = defaultdict(list)
    for language, own in (pair for each in asked for pair in each.items()):
        if _LEAST_SET <= len(own) <= MOST_FILED and len(own & labelled) >= _LEAST_LABELLED_SHARE * len(own):
            found[language] = _with_older(found[language], [own], retire=as_last)
    return dict(found)


def filed(entries: Iterable[LabelledAnswers], criterion: str) -> Sets:
    return {
        each.language: list(map(from_hashes, each.sets))
        for each in entries
        if each.criterion == criterion and each.sets
    }


def to_file(workspace: Workspace, criterion: str, entries: Sequence[LabelledAnswers], *, retire: bool) -> Sets:
    earlier = filed(entries, criterion)
    own = imported(workspace, criterion, as_last=retire or bool(earlier))
    return {tag: _with_older(own.get(tag, []), earlier.get(tag, []), retire=retire) for tag in own | earlier}


def _with_older(sets: Sequence[set[int]], older: Sequence[set[int]], *, retire: bool) -> list[set[int]]:
    """A set keeps the questions that it has lost, until they are retired."""

    def whole(newer: set[int]) -> set[int]:
        lost = (each for each in older if is_same_set(each, newer) and leans_on(newer, older) and not retire)
        return newer.union(*lost)

    others = (each for each in older if not any(is_same_set(each, newer) for newer in sets))
    return [*map(whole, sets), *others][:_MOST_SETS]


def about_retired(before: Sequence[LabelledAnswers], after: Sequence[LabelledAnswers]) -> Iterator[str]:
    for each in after:
        for older in filed(before, each.criterion).get(each.language, []):
            for newer in map(from_hashes, each.sets):
                if leans_on(newer, [older]) and (retired := len(older - newer)):
                    where = language_name(each.language)
                    yield (
                        f"The gate no longer requires a run to include {counted(retired, 'question')} that people "
                        f"labelled in {where}."
                    )
