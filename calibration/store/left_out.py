"""The stored labels that count for nothing, and why."""

from collections import Counter
from collections.abc import Iterator

from calibration.core.config import CONFIG_FILE, Config
from calibration.core.criteria import Criterion
from calibration.core.names import toml_key
from calibration.core.wording import counted
from calibration.store.batches import has_hidden_rows
from calibration.store.database import Database
from calibration.store.rows import one, to_json

_VERSIONS = """SELECT version, (SELECT language FROM items WHERE id = item) AS language, count(*) FROM active_labels
               WHERE criterion = ? AND value IS NOT NULL AND version != ? GROUP BY version, language"""
# Written out each time, since a WITH would be stored without its index, and SQLite 3.34 cannot be told otherwise.
_RATED = """(SELECT * FROM active_labels
             WHERE criterion = ?1 AND value IS NOT NULL AND version NOT IN (SELECT value FROM json_each(?2)))"""
# A label that does not say is taken as blind, until it is given again as not blind.
_NOT_BLIND = f"""
    SELECT count(*) FROM {_RATED} AS seen WHERE blind = 0 AND NOT EXISTS (
        SELECT 1 FROM {_RATED} AS other
        WHERE content_key = seen.content_key AND (blind = 1 OR blind IS NULL AND NOT EXISTS (
            SELECT 1 FROM {_RATED} WHERE content_key = other.content_key AND blind = 0
                                     AND reviewer = other.reviewer AND value = other.value)))"""
_UNJUDGED = """
    SELECT count(*) FROM active_labels AS label WHERE criterion = ?1 AND value IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM verdicts WHERE judge IN (SELECT id FROM judges) AND criterion = ?1
                                 AND content_key = label.content_key AND (?2 OR batch IN committed))"""


def about_labels_left_out(
    db: Database, criterion: Criterion, config: Config, *, beside_verdicts: bool
) -> Iterator[str]:
    """Only a label that is set `beside_verdicts` needs to be blind, or to have its item judged."""
    name, old = criterion.name, Counter[str]()
    for version, language, count in db.execute(_VERSIONS, [name, criterion.version]).fetchall():
        if not criterion.accepts_version(version, language):
            old[version] += count
    for version, count in old.items():
        yield (
            f"miyar does not count {counted(count, 'label')} on {name}, since the rubric has changed. If the new "
            f'rubric asks the same, add same_as = ["{version}"] under [criteria.{toml_key(name)}] in {CONFIG_FILE}, '
            f'or name the languages in which it does: same_as = {{ "{version}" = ["en"] }}.'
        )
    if not beside_verdicts:
        return
    if config.policy.blind_only and (not_blind := one(db, _NOT_BLIND, [name, to_json(list(old))])):
        yield (
            f"miyar does not count {counted(not_blind, 'label')} on {name}, since the reviewer could see the judge's "
            "verdict."
        )
    if unjudged := one(db, _UNJUDGED, [name, not has_hidden_rows(db)]):
        yield f"miyar cannot compare {counted(unjudged, 'label')} on {name} yet, since no judge has rated those items."
