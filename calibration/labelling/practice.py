"""Practice on items whose label is settled. It stores no label, so it moves no figure."""

from collections import Counter
from collections.abc import Sequence

from calibration.causes.examples import label_without_verdict
from calibration.core.clock import timestamp
from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import seeded_hash
from calibration.core.records import Label, has_item_fault
from calibration.labelling import leases, queue, reveals
from calibration.labelling.messages import Attempt, Basis, Feedback, Lease, PracticeScore, Task, Wanted
from calibration.labelling.results import Teammate
from calibration.labelling.tasks import ITEMS_AHEAD, shown_to
from calibration.ratings.labels import counted_labels, differ
from calibration.store import items, labels
from calibration.store.database import Database
from calibration.store.rows import insert, one
from calibration.store.workspace import Workspace

# Enough to choose among, and few enough that a large project answers at once.
_READ_AT_ONCE = 200
_FIRMEST_FIRST: tuple[Basis, ...] = ("ruling", "agreed", "single")


def lease(workspace: Workspace, person: Teammate, wanted: Wanted) -> Lease:
    """The next items to practise on, with nothing of their labels. The firmest come first."""
    criterion, config = workspace.criterion(wanted.criterion), workspace.config
    with workspace.store.writing() as db:
        leases.release(db, person.name)
    with workspace.store.reading() as db:
        candidates = [
            content_key
            for content_key, language in _candidates(db, criterion, person, config.seed)
            if wanted.language in (None, language)
        ]
        settled: list[tuple[Label, Basis]] = []
        for start in range(0, len(candidates), _READ_AT_ONCE):
            settled += _settled(db, criterion, config, candidates[start : start + _READ_AT_ONCE])
            if len(settled) >= ITEMS_AHEAD:
                break
        chosen = _in_practice_order(settled, config.seed)[:ITEMS_AHEAD]
        found = items.items(db, (label.item for label in chosen))
        texts = [shown_to(db, person.name, found[label.item], criterion, config.seed) for label in chosen]
        score = _score(db, criterion, person)
    tasks = [Task(item=text, is_labelled=True, practises=True) for text in texts]
    return Lease(version=criterion.version, tasks=tasks, progress=[], practice=score)


def check(workspace: Workspace, person: Teammate, attempt: Attempt) -> Feedback:
    """Give the settled label. From then on, no label of this person's on the item is blind. The first try is kept."""
    criterion, config = workspace.criterion(attempt.criterion), workspace.config
    if attempt.value not in criterion.values:
        raise MiyarError(f"{quoted(attempt.value)} is not a value of {criterion.name}. Reload the page.")
    with workspace.store.writing() as db:
        item = items.items(db, [attempt.item]).get(attempt.item)
        content_keys = [item.content_key(criterion.shows)] if item and person.reads(item.language) else []
        settled = _settled(db, criterion, config, content_keys)
        if item is None or not settled or _has_rated(db, criterion, content_keys[0], person):
            return Feedback(score=_score(db, criterion, person))
        [(label, basis)] = settled
        text = shown_to(db, person.name, item, criterion, config.seed)
        shown = label_without_verdict(label, text, config).model_copy(update={"reviewer": ""})
        row = {"reviewer": person.name, "criterion": criterion.name, "content_key": label.content_key}
        said = {"version": criterion.version, "value": attempt.value, "settled": shown.value}
        insert(db, "practice", [{**row, **said, "created_at": timestamp()}])
        reveals.record(db, criterion.name, content_keys, person.name)
        is_same = not differ(attempt.value, shown.value or "", criterion)
        return Feedback(settled=shown, basis=basis, is_same=is_same, score=_score(db, criterion, person))


def _candidates(db: Database, criterion: Criterion, person: Teammate, seed: int) -> list[tuple[int, str]]:
    """What only others have rated, and this person has not practised on, each with its language."""
    sql = """SELECT content_key, language, max(adjudicated), count(DISTINCT reviewer) > 1
             FROM active_labels JOIN items ON items.id = item
             WHERE criterion = ?1 AND has_text AND items.batch IN committed
               AND content_key NOT IN (SELECT content_key FROM practice WHERE reviewer = ?2 AND criterion = ?1)
             GROUP BY content_key HAVING count(value) > 0 AND NOT max(reviewer = ?2)"""
    rows = [row for row in db.execute(sql, [criterion.name, person.name]) if person.reads(row[1])]
    rows.sort(key=lambda row: (-row[2], -row[3], seeded_hash(seed, "practice", row[0])))
    return [(content_key, language) for content_key, language, *_ in rows]


def _has_rated(db: Database, criterion: Criterion, content_key: int, person: Teammate) -> bool:
    sql = "SELECT 1 FROM active_labels WHERE criterion = ? AND content_key = ? AND reviewer = ?"
    return bool(one(db, sql, [criterion.name, content_key, person.name]))


def _settled(
    db: Database, criterion: Criterion, config: Config, content_keys: Sequence[int]
) -> list[tuple[Label, Basis]]:
    """The labels that count and that nobody disputes. An item that wants a second label is left free to get one."""
    people = counted_labels(labels.labels_on(db, criterion.name, content_keys), criterion, config)
    wanting = queue.wanting_labels(db, queue.queue_of(criterion, config), content_keys)
    return [
        (label, "ruling" if label.adjudicated else "agreed" if content_key in people.shared else "single")
        for content_key, label in people.counted.items()
        if content_key not in people.disputed and content_key not in wanting and not has_item_fault(label.flags)
    ]


def _in_practice_order(settled: Sequence[tuple[Label, Basis]], seed: int) -> list[Label]:
    """Most answers pass, and teach little. A rare value comes up sooner, in an order that cannot be guessed."""
    times = Counter(label.value for label, _ in settled)

    def place(label: Label, basis: Basis) -> tuple[int, int]:
        return _FIRMEST_FIRST.index(basis), times[label.value] * seeded_hash(seed, "practice order", label.content_key)

    return [label for label, _ in sorted(settled, key=lambda each: place(*each))]


def _score(db: Database, criterion: Criterion, person: Teammate) -> PracticeScore:
    sql = """SELECT value, settled, count(*) FROM practice WHERE reviewer = ? AND criterion = ? AND version = ?
             GROUP BY value, settled ORDER BY count(*) DESC, value, settled"""
    rows = db.execute(sql, [person.name, criterion.name, criterion.version]).fetchall()
    differences = [row for row in rows if differ(row[0], row[1], criterion)]
    done = sum(count for *_, count in rows)
    return PracticeScore(done=done, same=done - sum(count for *_, count in differences), differences=differences)
