"""Items, verdicts and pool members as DataFrames with no text."""

import json
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from threading import RLock

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from calibration.core.memo import Memo
from calibration.core.records import Label, Scoring
from calibration.store.batches import FIRST_STORED, is_committed
from calibration.store.column_files import ColumnFiles
from calibration.store.database import Database
from calibration.store.frames import ColumnKind, as_frame, read_columns
from calibration.store.judges import judge_id
from calibration.store.labels import labels_by_row
from calibration.store.pools import active_members, pools
from calibration.store.project import content_version, draws_version, versions
from calibration.store.runs import in_runs

_GENERATORS = ("generator", "generator_family", "generator_b_family")
_OF_ITEM = ("item", "run", "case", "case_code", "question_key", "language", "metadata", "has_text", *_GENERATORS)
_FLAGS = ("swapped", "reversed", "is_numbered", "after_label")
_OF_MEMBER: dict[str, tuple[str, ColumnKind]] = {
    "content_key": ("content_key", "integer"),
    **{name: (name, "category") for name in ("pool", "language", "verdict")},
    "groups": ("quota_groups", "category"),
    "item_language": ("iif(position NOTNULL, (SELECT language FROM items WHERE id = item), '')", "category"),
    "position": ("position", "number"),
}
_TO_DRAW: dict[str, tuple[str, ColumnKind]] = {
    "item": ("item", "text"),
    "case": ("case_id", "text"),
    "number": ("number", "number"),
    "reviewers": ("reviewers", "integer"),
}


class RatingFrames:
    """The frames of some runs, or of all. Each is read once, and they hold only while `mark` is the store's.

    `memo` has them, and what else has been worked out from this content.
    """

    def __init__(self, db: Database, runs: Collection[str] | None, folder: Path | None = None) -> None:
        self.mark, self._runs, self.memo = content_version(db), runs, Memo()
        self._files = ColumnFiles(folder if runs is None else None, self.mark)
        self._reading = RLock()

    def holds(self, runs: Collection[str] | None) -> bool:
        return self._runs is None or (runs is not None and set(runs) <= set(self._runs))

    def items(self, db: Database) -> pd.DataFrame:
        """A row for each item of each run."""
        return self._frame("items", lambda: _item_frame(_item_table(db, self._runs)))

    def verdicts(self, db: Database, scoring: Scoring) -> pd.DataFrame:
        """One judge's verdicts on one criterion, with any repeats.

        `item_row` is the item's row in `items`, and `arrival` the moment at which a project first had the verdict.
        """
        return self._frame(
            f"verdicts {judge_id(db, scoring.judge)} {scoring.criterion}",
            lambda: _verdict_frame(_verdict_table(db, scoring, self._runs), self.items(db)),
        )

    def labels(self, db: Database, criterion: str) -> list[Label]:
        """The criterion's active labels, the oldest first. None ever changes, so each is read once."""
        known: dict[tuple[int, str], Label] = self.memo.get(("known labels", criterion), dict)

        def read() -> list[Label]:
            # A database that was restored from a backup gives its row numbers out again.
            sql = "SELECT id, created_at FROM active_labels WHERE +criterion = ? ORDER BY id"
            rows = db.execute(sql, [criterion]).fetchall()
            new = [row for row in rows if row not in known]
            known.update(zip(new, labels_by_row(db, [number for number, _ in new]), strict=True))
            return [known[row] for row in rows]

        return self.memo.get(("labels", criterion), read, versions(db))

    def members(self, db: Database, criterion: str) -> pd.DataFrame:
        """The members of the criterion's pools, as a `Study` takes them. Only queued ones have an `item_language`."""

        def named() -> pd.DataFrame:
            members = self._members(db, criterion, _OF_MEMBER)
            members = members.rename(columns={name: f"pool_{name}" for name in ("language", "verdict", "groups")})
            return members.assign(
                pool_judge=members["pool"].map({pool.id: pool.judge for pool in pools(db, criterion)})
            )

        return self.memo.get(("members", criterion), named, draws_version(db))

    def drawable(self, db: Database, criterion: str) -> pd.DataFrame:
        """The members of the criterion's pools, as a `Draw` takes them: the oldest pool's first."""
        by_age = sorted(pools(db, criterion), key=lambda pool: (pool.sequence, pool.id))
        members = self._members(db, criterion, _OF_MEMBER).drop(columns="item_language")
        members = pd.concat([members, self._members(db, criterion, _TO_DRAW)], axis=1)
        members["seed"] = members["pool"].map({pool.id: pool.seed for pool in by_age}).astype("int64")
        ages = members["pool"].map({pool.id: age for age, pool in enumerate(by_age)}).astype("int64")
        return members.take(ages.to_numpy().argsort(kind="stable")) if len(by_age) > 1 else members

    def _members(self, db: Database, criterion: str, columns: Mapping[str, tuple[str, ColumnKind]]) -> pd.DataFrame:
        source = f"{active_members(db)} WHERE criterion = ? ORDER BY content_key"
        return self._frame(
            f"members {criterion} {list(columns)}",
            lambda: as_frame(read_columns(db, source, [criterion], columns)),
            draws_version(db),
        )

    def _frame(self, name: str, read: Callable[[], pd.DataFrame], version: int = 0) -> pd.DataFrame:
        # Two visitors to the app would otherwise each read a million rows.
        with self._reading:
            return self.memo.get(name, lambda: self._files.frame(name, read, version), version)


def _item_table(db: Database, runs: Collection[str] | None) -> pa.Table:
    chosen, named = in_runs(runs)
    table = read_columns(
        db,
        f"origins JOIN items ON items.id = item WHERE {is_committed(db, 'origins.batch')} AND {chosen}",
        [named],
        {
            **{name: (name, "category") for name in ("run", "language", "metadata", "refusal")},
            "item": ("item", "text"),
            "case": ("case_id", "text"),
            "has_text": ("has_text", "flag"),
            "question_key": ("question_key", "integer"),
            "generators": (
                f"json_extract(details, {', '.join(repr(f'$.{name}') for name in _GENERATORS)})",
                "category",
            ),
        },
    )
    return table.append_column("case_code", table["case"].combine_chunks().dictionary_encode().indices)


def _item_frame(table: pa.Table) -> pd.DataFrame:
    items = as_frame(table)
    items["case_code"] = _same_questions(items["case_code"].to_numpy(), items["question_key"].to_numpy())
    generators = items.pop("generators")
    listed = [json.loads(each or "[null, null, null]") for each in generators.cat.categories]
    for index, name in enumerate(_GENERATORS):
        values = pd.Categorical([names[index] or "" for names in listed])
        items[name] = values.take(generators.cat.codes.to_numpy())
    return items


def _same_questions(cases: NDArray[np.int32], texts: NDArray[np.int64]) -> NDArray[np.int32]:
    """One code for the items that share a case or a question's text. Ids that only number rows make no new question."""
    has_text, codes = texts != 0, cases.copy()
    by_text = pd.factorize(texts[has_text])[0]
    while True:
        merged = codes.copy()
        merged[has_text] = _least_within(by_text, codes[has_text])
        if np.array_equal(merged, codes):
            return codes
        codes = _least_within(cases, merged)


def _least_within(groups: NDArray[np.integer], codes: NDArray[np.int32]) -> NDArray[np.int32]:
    least = np.full(len(groups), np.iinfo(np.int32).max, dtype=np.int32)
    np.minimum.at(least, groups, codes)
    return np.asarray(least[groups])


def _verdict_table(db: Database, scoring: Scoring, runs: Collection[str] | None) -> pa.Table:
    chosen, named = in_runs(runs)
    table = read_columns(
        db,
        f"verdicts WHERE judge = ?2 AND criterion = ?3 AND {is_committed(db)} AND {chosen}",
        [named, judge_id(db, scoring.judge), scoring.criterion],
        {
            "item_in_run": ("item || run", "text"),
            "content_key": ("content_key", "integer"),
            "key": ("key", "integer"),
            "value": ("value", "category"),
            "score": ("score", "number"),
            "flags": (
                "swapped + 2 * reversed + 4 * (repeat NOTNULL OR created_at NOTNULL) + 8 * after_label",
                "integer",
            ),
            "arrival": (f"iif(stored_at IS NULL, CAST(batch AS TEXT), {FIRST_STORED})", "category"),
        },
    )
    # Looking up each row's batch in SQL would take as long as all the rest.
    moments = {str(batch): moment for batch, moment in db.execute("SELECT id, created_at FROM batches")}
    arrivals = table["arrival"].combine_chunks()
    dated = [moments.get(each, each) for each in arrivals.dictionary.to_pylist()]
    ordered = {moment: code for code, moment in enumerate(sorted(set(dated)))}
    codes = pa.array([ordered[each] for each in dated], pa.int32()).take(arrivals.indices)
    by_time = pa.DictionaryArray.from_arrays(codes, pa.array(list(ordered), pa.large_string()), ordered=True)
    return table.drop_columns("arrival").append_column("arrival", by_time)


def _verdict_frame(table: pa.Table, items: pd.DataFrame) -> pd.DataFrame:
    rows = pc.index_in(table["item_in_run"], pa.array(items["item"] + items["run"].astype("str")))
    table = table.set_column(0, "item_row", rows)
    own = as_frame(table.filter(rows.is_valid()) if rows.null_count else table)
    flags = own.pop("flags").to_numpy()
    own = own.assign(**{name: flags & 2**bit > 0 for bit, name in enumerate(_FLAGS)})
    return own.join(items[list(_OF_ITEM)].take(own["item_row"].to_numpy()).reset_index(drop=True))
