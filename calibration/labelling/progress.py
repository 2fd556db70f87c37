"""How far the labelling of a criterion has got, by language and by reviewer. It holds no verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median

from calibration.causes.examples import label_without_verdict
from calibration.core.records import Label, has_item_fault
from calibration.labelling import queue, team
from calibration.labelling.queue import queue_of
from calibration.labelling.results import (
    Flagged,
    LanguageProgress,
    Progress,
    QueueProgress,
    ReviewerProgress,
    is_unread,
)
from calibration.ratings.labels import counted_labels
from calibration.ratings.showing import item_text
from calibration.store import items, labels
from calibration.store.workspace import Workspace

_FLAGGED_SHOWN = 50


def labelling_progress(workspace: Workspace, criterion_name: str) -> Progress:
    criterion = workspace.criterion(criterion_name)
    line = queue_of(criterion, workspace.config)
    with workspace.store.reading() as db:
        stored = labels.labels_in_use(db, criterion.name)
        stored = [each for each in stored if criterion.accepts_version(each.version, each.language)]
        language_of = items.item_languages(db, {each.item for each in stored})
        queued, people = queue.progress(db, line), team.teammates(db)
    stored.sort(key=lambda each: each.created_at or "")
    left: Counter[tuple[str, str]] = Counter()
    for person in (each for each in people if not each.revoked):
        with workspace.store.reading() as db:
            left.update((person.name, language) for language in queue.open_items(db, line, person).values())

    disputed = counted_labels(stored, criterion, workspace.config).disputed
    disputes = Counter(language_of[sides[0].item] for sides in disputed.values())
    work: dict[tuple[str, str], list[Label]] = defaultdict(list)
    for label in stored:
        if not label.adjudicated:
            work[label.reviewer, language_of[label.item]].append(label)
    labelled = {each.content_key: language_of[each.item] for each in stored if each.value is not None}
    queued += [
        QueueProgress(criterion=criterion.name, language=language, size=0, done=0, skipped=0, second_wanted=0)
        for language in sorted(set(labelled.values()) - {row.language for row in queued})
    ]
    unruled = {
        (each.reviewer, each.content_key): each for each in stored if each.adjudicated and each.content_key in disputed
    }
    firsts = {key: _first_words(own) for key, own in work.items()}
    last_words = {(each.reviewer, each.content_key): each for each in stored}.values()
    flagged = [each for each in last_words if has_item_fault(each.flags)]
    flagged.sort(key=lambda each: (each.created_at, each.content_key, each.reviewer), reverse=True)
    with workspace.store.reading() as db:
        found = items.items(db, (each.item for each in flagged[:_FLAGGED_SHOWN]))
    return Progress(
        languages=[
            LanguageProgress(
                **row.model_dump(),
                disputes=disputes[row.language],
                median_seconds=_median_time(each for key in firsts if key[1] == row.language for each in firsts[key]),
                is_read=not is_unread(row.language, people),
            )
            for row in queued
        ],
        labelled=len(labelled),
        reviewers=[
            _reviewer_row(*key, firsts.get(key, []), left[key], disputed.keys()) for key in sorted({*firsts, *left})
        ],
        skip_reasons=Counter(
            next(iter(each.flags), "")
            for own in (*firsts.values(), unruled.values())
            for each in own
            if each.value is None
        ),
        flagged=[
            Flagged(
                item=(text := item_text(found[each.item], criterion)),
                label=label_without_verdict(each, text, workspace.config),
            )
            for each in flagged[:_FLAGGED_SHOWN]
        ],
        flagged_total=len(flagged),
    )


def _first_words(own: list[Label]) -> list[Label]:
    """For each item, a reviewer's first label or else their skip. A correction is no second item, and is quicker."""
    firsts = {each.content_key: each for each in reversed(own) if each.value is not None}
    return list(({each.content_key: each for each in own} | firsts).values())


def _median_time(words: Iterable[Label]) -> float | None:
    times = [each.seconds for each in words if each.value is not None and each.seconds is not None]
    return median(times) if times else None


def _reviewer_row(
    reviewer: str, language: str, words: list[Label], left: int, disputed: Iterable[int]
) -> ReviewerProgress:
    done = {each.content_key for each in words if each.value is not None}
    return ReviewerProgress(
        reviewer=reviewer,
        language=language,
        done=len(done),
        left=left,
        skipped=len(words) - len(done),
        disputes=len(done.intersection(disputed)),
        median_seconds=_median_time(words),
    )
