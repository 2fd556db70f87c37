"""A criterion's stored rounds, and what has been added to them since they were read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from operator import itemgetter

from pydantic import TypeAdapter

from calibration.certification.decisions.splits import Split
from calibration.certification.rounds.records import (
    Bias,
    Closing,
    Entry,
    LabelBatch,
    Look,
    RoundRecord,
    Trial,
    Withdrawn,
)
from calibration.core.identity import digest
from calibration.store.database import Database
from calibration.store.rows import insert


@cache
def _reader() -> TypeAdapter[RoundRecord]:
    return TypeAdapter(RoundRecord)


# A record never changes, and the app reads them all after each new label.
@lru_cache(4096)
def parsed(text: str) -> RoundRecord:
    return _reader().validate_json(text)


def stored_records(db: Database, criterion: str) -> list[tuple[str, str]]:
    """Each one's language and JSON, the oldest first."""
    sql = "SELECT language, record FROM round_records WHERE criterion = ? ORDER BY sequence"
    return db.execute(sql, [criterion]).fetchall()


def store_records(db: Database, criterion: str, records: Iterable[tuple[str, str]]) -> None:
    """One that is there already is passed over."""
    rows = [
        {"id": digest("round/1", criterion, tag, text)[:24], "criterion": criterion, "language": tag, "record": text}
        for tag, text in records
    ]
    insert(db, "round_records", rows)


@dataclass(eq=False)
class TrialLog:
    """All that is stored of one trial. `entries` are by content key, in the order in which they first came."""

    trial: Trial
    language: str
    entries: dict[int, Entry] = field(default_factory=dict)
    entered_at: dict[int, str] = field(default_factory=dict)
    looks: list[Look] = field(default_factory=list)
    closing: Closing | None = None
    # Whether a ruling has replaced a label since the last look.
    is_amended: bool = False
    is_on_a_claim: bool = False

    @property
    def labels(self) -> list[tuple[int, str, str]]:
        """Each entry's `label`."""
        return list(map(itemgetter(0, 1, 2), self.entries.values()))

    @property
    def trusting_look(self) -> Look | None:
        return next((each for each in self.looks if each.outcome == "trusted"), None)

    @property
    def deciding_look(self) -> Look | None:
        return self.trusting_look or next(reversed(self.looks), None)

    @property
    def is_used(self) -> bool:
        return bool(self.entries) or self.trial.stands_for_a_decision


class Ledger:
    """A criterion's stored round records, with those added since, which `save` stores."""

    def __init__(self, db: Database, criterion: str) -> None:
        self.criterion = criterion
        self.trials: dict[str, TrialLog] = {}
        self.biases: dict[str, list[Bias]] = defaultdict(list)
        self.withdrawn: dict[str, list[Withdrawn]] = defaultdict(list)
        self.splits: dict[str, list[Split]] = defaultdict(list)
        self._unsaved: list[tuple[str, RoundRecord]] = []
        for language, text in stored_records(db, criterion):
            self._follow(language, parsed(text))

    def add(self, language: str, record: RoundRecord) -> None:
        self._unsaved.append((language, record))
        self._follow(language, record)

    def save(self, db: Database, languages: Collection[str]) -> None:
        """Store what was added in these languages."""
        records = [(tag, record.model_dump_json()) for tag, record in self._unsaved if tag in languages]
        store_records(db, self.criterion, records)

    def in_language(self, language: str) -> list[TrialLog]:
        return [log for log in self.trials.values() if log.language == language]

    def rounds(self, language: str) -> Iterator[list[TrialLog]]:
        """The trials of each round, the oldest round first."""
        grouped: dict[tuple[str, int], list[TrialLog]] = defaultdict(list)
        for log in self.in_language(language):
            grouped[log.trial.at, log.trial.round].append(log)
        return (grouped[key] for key in sorted(grouped))

    def _follow(self, language: str, record: RoundRecord) -> None:
        if isinstance(record, Trial):
            self.trials.setdefault(record.id, TrialLog(record, language))
        elif isinstance(record, Bias):
            self.biases[language].append(record)
        elif isinstance(record, Split):
            self.splits[language].append(record)
        elif isinstance(record, Withdrawn):
            self.withdrawn[language].append(record)
        elif isinstance(record, LabelBatch):
            log, entries = self.trials[record.trial], {entry.content_key: entry for entry in record.entries}
            log.is_amended |= not log.entries.keys().isdisjoint(entries)
            log.is_on_a_claim |= record.is_on_a_claim
            log.entries |= entries
            log.entered_at |= dict.fromkeys(entries, record.at)
        elif isinstance(record, Look):
            self.trials[record.trial].looks.append(record)
            self.trials[record.trial].is_amended = False
        else:
            self.trials[record.trial].closing = self.trials[record.trial].closing or record
