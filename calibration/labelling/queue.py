"""The review queue: how far it has got, and what is open to whom."""

from collections.abc import Collection
from typing import Any, NamedTuple

from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.records import HANDED_OVER
from calibration.labelling.results import QueueProgress, Teammate
from calibration.labelling.reveals import SEEN
from calibration.store.batches import is_committed
from calibration.store.database import Database
from calibration.store.rows import column, insert, named_rows, one, to_json

_MOST_MERGED = 100


class Queue(NamedTuple):
    """A criterion's queue, and the labels that fill it: those of these rubrics, and blind unless `takes_unblinded`.

    A version that holds in one language only is followed by a space and that language.
    """

    criterion: str
    versions: tuple[str, ...]
    takes_unblinded: bool

    def parameters(self, **others: object) -> dict[str, Any]:
        lists = {name: to_json(list(each)) for name, each in others.items() if isinstance(each, list | tuple | set)}
        return {**self._asdict(), "versions": to_json(self.versions), **others, **lists}


def queue_of(criterion: Criterion, config: Config) -> Queue:
    takes_unblinded = config.review.verdicts == "first" or not config.policy.blind_only
    return Queue(criterion.name, (criterion.version, *criterion.same_as), takes_unblinded)


class OpenItem(NamedTuple):
    """A queued item that is free for a reviewer. `is_labelled` says that theirs would be a second label."""

    item: str
    content_key: int
    is_labelled: bool


# Each fragment below is about a row named `queued`.
_IS_CURRENT = """(version IN (SELECT value FROM json_each(:versions))
                  OR version || ' ' || (SELECT language FROM items WHERE id = labels.item)
                     IN (SELECT value FROM json_each(:versions)))"""
_LABELS = f"""FROM active_labels AS labels
              WHERE labels.criterion = :criterion AND labels.content_key = queued.content_key AND {_IS_CURRENT}"""
# An urgent item's place is so far ahead that no other comes between.
_PLACE = "position - (1 << 54) * ((criterion, pool, language) IN urgent_draws)"
_GIVEN = f"""(SELECT count(DISTINCT reviewer) {_LABELS}
              AND value IS NOT NULL AND NOT adjudicated AND (blind IS NOT 0 OR :takes_unblinded))"""
_SKIPPED = f"""EXISTS (SELECT 1 {_LABELS} AND value IS NULL
                       AND '{HANDED_OVER}' NOT IN (SELECT flag.value FROM json_each(flags) AS flag))"""
_QUEUED = f"""SELECT criterion, content_key, item, item_language AS language, {_PLACE} AS position, reviewers AS wanted
              FROM active_members WHERE position IS NOT NULL
              UNION ALL
              SELECT criterion, content_key, item, language, position, 1 FROM routed JOIN items ON items.id = item
              WHERE batch IN committed AND NOT EXISTS (
                  SELECT 1 FROM members
                  WHERE (criterion, content_key) = (routed.criterion, routed.content_key) AND position IS NOT NULL
              )"""
_COUNTED_NOW = f"""SELECT *, {_GIVEN} AS given, {_SKIPPED} AS skipped FROM ({_QUEUED}) AS queued
                   WHERE criterion = :criterion"""
_OPEN_TO_REVIEWER = f"""given < wanted
                        AND NOT EXISTS (SELECT 1 {_LABELS} AND value IS NOT NULL AND reviewer = :reviewer)
                        AND NOT EXISTS (SELECT 1 FROM labels JOIN retractions ON label = labels.id
                                        WHERE (reviewer, criterion, content_key)
                                            = (:reviewer, :criterion, queued.content_key)
                                          AND set_aside)
                        AND NOT EXISTS (SELECT 1 FROM practice
                                        WHERE (reviewer, criterion, content_key)
                                            = (:reviewer, :criterion, queued.content_key))
                        AND (:takes_unblinded OR NOT {SEEN.format(content_key="queued.content_key")})"""
_IN_LANGUAGES = "language IN (SELECT value FROM json_each(:languages))"
_OWN_SKIPS = f"""(SELECT content_key FROM active_labels AS labels WHERE reviewer = :reviewer AND criterion = :criterion
                  AND value IS NULL AND NOT adjudicated AND {_IS_CURRENT})"""
# Someone who has labelled an item may hold it a moment longer, and must not count twice.
_HELD = f"""(SELECT count(*) FROM leases WHERE criterion = :criterion AND content_key = queued.content_key
             AND NOT EXISTS (SELECT 1 {_LABELS} AND labels.reviewer = leases.reviewer AND value IS NOT NULL))"""


def keep_tallies(db: Database, queue: Queue, changed: int | None = None) -> None:
    """Bring `tallies` up to date: whole after an import, a draw or new rules, or else for one changed content key."""
    rules = to_json(queue)
    if one(db, "SELECT rules FROM tally_rules WHERE criterion = ?", [queue.criterion]) != rules:
        db.execute("DELETE FROM tallies WHERE criterion = ?", [queue.criterion])
        db.execute(f"INSERT INTO tallies {_COUNTED_NOW}", queue.parameters())
        update = "(criterion) DO UPDATE SET rules = excluded.rules"
        insert(db, "tally_rules", [{"criterion": queue.criterion, "rules": rules}], on_conflict=update)
    elif changed is not None:
        db.execute(
            f"REPLACE INTO tallies {_COUNTED_NOW} AND content_key = :content_key", queue.parameters(content_key=changed)
        )


def follow_languages(db: Database, items: Collection[str]) -> None:
    """Move these items to the languages that they have now, in every criterion's queue."""
    sql = """UPDATE tallies SET language = (SELECT language FROM items WHERE id = tallies.item)
             WHERE item IN (SELECT value FROM json_each(?))"""
    if items:
        db.execute(sql, [to_json(list(items))])


def _tallies(db: Database, queue: Queue) -> str:
    """The kept tallies or, for a reader who finds them out of date, the query that they are made by."""
    is_kept = one(db, "SELECT rules FROM tally_rules WHERE criterion = ?", [queue.criterion]) == to_json(queue)
    return f"{'tallies' if is_kept else f'({_COUNTED_NOW})'} AS queued WHERE criterion = :criterion"


def progress(db: Database, queue: Queue) -> list[QueueProgress]:
    sql = f"""SELECT :criterion AS criterion, language, sum(n) AS size, sum(n * (given > 0)) AS done,
                     sum(n * (skipped AND given = 0)) AS skipped,
                     sum(n * (given BETWEEN 1 AND wanted - 1)) AS second_wanted
              FROM (SELECT language, wanted, given, skipped, count(*) AS n FROM {_tallies(db, queue)}
                    GROUP BY language, wanted, given, skipped)
              GROUP BY language ORDER BY language"""
    return [QueueProgress(**row) for row in named_rows(db, sql, queue.parameters())]


def unsampled(db: Database, queue: Queue) -> int:
    """Judged items that could be queued, have no label, and are in no pool."""
    # Mostly every verdict counts. Its index then has all that is needed, and SQLite merges the judges' sorted content
    # keys.
    is_usable = is_committed(db)
    if one(db, "SELECT 1 FROM items WHERE NOT has_text"):
        is_usable += " AND (SELECT has_text FROM items WHERE id = item)"
    judges = [f"= {each}" for each in column(db, "SELECT id FROM judges")]
    judged = (
        f"SELECT content_key FROM verdicts WHERE judge {each} AND criterion = :criterion AND {is_usable}"
        for each in (judges if 0 < len(judges) < _MOST_MERGED else ["IN (SELECT id FROM judges)"])
    )
    # Without its LIMIT, SQLite would drop the order, and the merge with it.
    sql = f"""SELECT count(*) FROM (
                  {" UNION ".join(judged)}
                  EXCEPT SELECT content_key FROM members WHERE criterion = :criterion
                  EXCEPT SELECT content_key FROM labels AS queued WHERE criterion = :criterion AND {_GIVEN} > 0
                  ORDER BY content_key LIMIT -1
              )"""
    return int(one(db, sql, queue.parameters()))


def open_items(db: Database, queue: Queue, person: Teammate | None) -> dict[str, str]:
    """The language of each item that has no label or, for a named person, that wants theirs. In the queue's order."""
    wanted = _OPEN_TO_REVIEWER if person else "given = 0"
    sql = f"SELECT item, language FROM {_tallies(db, queue)} AND {wanted} ORDER BY position"
    rows = db.execute(sql, queue.parameters(reviewer=person and person.name))
    return {item: language for item, language in rows if person is None or person.reads(language)}


def labels_wanted(db: Database, queue: Queue) -> dict[str, int]:
    """How many more labels each open item wants."""
    sql = f"SELECT item, wanted - given FROM {_tallies(db, queue)} AND given < wanted"
    return dict(db.execute(sql, queue.parameters()).fetchall())


def wanting_labels(db: Database, queue: Queue, content_keys: Collection[int]) -> set[int]:
    """Those of these content keys that the queue wants another label on."""
    sql = f"""SELECT content_key FROM {_tallies(db, queue)} AND given < wanted
              AND content_key IN (SELECT value FROM json_each(:among))"""
    return {content_key for (content_key,) in db.execute(sql, queue.parameters(among=list(content_keys)))}


def is_queued(db: Database, criterion: str, content_key: int) -> bool:
    sql = "SELECT position FROM members WHERE criterion = ? AND content_key = ?"
    return one(db, sql, [criterion, content_key]) is not None


def drawn_content_keys(db: Database, criterion: str) -> set[int]:
    """Those that a random draw put in the queue."""
    return set(column(db, "SELECT content_key FROM members WHERE criterion = ? AND position NOTNULL", [criterion]))


def free_items(
    db: Database,
    queue: Queue,
    reviewer: str,
    *,
    count: int,
    languages: Collection[str],
    skipped: bool,
    holding: Collection[int],
    passed_over: Collection[str],
) -> list[OpenItem]:
    """The next items that want this reviewer's label and that nobody's lease stands in the way of.

    Those in `holding` come first: they are on a screen already. `skipped` asks for the reviewer's own skips.
    """
    parameters = queue.parameters(
        reviewer=reviewer, count=count, languages=list(languages), holding=list(holding), passed_over=list(passed_over)
    )
    sql = f"""SELECT item, content_key, given > 0 FROM {_tallies(db, queue)} AND {{among}} AND {_IN_LANGUAGES}
                AND content_key {"" if skipped else "NOT"} IN {_OWN_SKIPS}
                AND item NOT IN (SELECT value FROM json_each(:passed_over))
                AND {_OPEN_TO_REVIEWER} AND given + {_HELD} < wanted
              ORDER BY {{order}} LIMIT :count"""
    # The plus keeps SQLite from walking the whole queue in order to find five content keys.
    held = sql.format(among="content_key IN (SELECT value FROM json_each(:holding))", order="+position")
    rows = [*db.execute(held, parameters), *db.execute(sql.format(among="true", order="position"), parameters)]
    return [OpenItem(item, content_key, bool(is_labelled)) for item, content_key, is_labelled in dict.fromkeys(rows)][
        :count
    ]


def free_by_language(db: Database, queue: Queue, person: Teammate) -> dict[str, int]:
    """How many items this person could be given now, in each language that they read."""
    sql = f"""SELECT language, count(*) FROM {_tallies(db, queue)} AND content_key NOT IN {_OWN_SKIPS}
                AND {_OPEN_TO_REVIEWER} AND given + {_HELD} < wanted GROUP BY language"""
    rows = db.execute(sql, queue.parameters(reviewer=person.name))
    return {language: count for language, count in rows if person.reads(language)}


def own_skips(db: Database, queue: Queue, reviewer: str, languages: Collection[str]) -> int:
    """How many of the reviewer's skips still want their label."""
    sql = f"""SELECT count(*) FROM {_tallies(db, queue)} AND content_key IN {_OWN_SKIPS} AND +{_IN_LANGUAGES}
                AND {_OPEN_TO_REVIEWER}"""
    return int(one(db, sql, queue.parameters(reviewer=reviewer, languages=list(languages))))
