"""Items, verdicts and pool members as DataFrames with no text."""

import json
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from calibration.core.records import Scoring
from calibration.store.batches import FIRST_STORED, has_withdrawn
from calibration.store.database import Database
from calibration.store.frames import Kind, as_frame, read_columns
from calibration.store.judges import judge_id
from calibration.store.pools import pools
from calibration.store.project import content_version
from calibration.store.runs import in_runs
from calibration.store.together import read_together

_GENERATORS = ("generator", "generator_family", "generator_b_family")
_OF_ITEM = ("item", "run", "case", "case_code", "question_key", "language", "metadata", "has_text", *_GENERATORS)
_FLAGS = ("swapped", "reversed", "is_marked", "after_label")
_ITEMS = "items"

_ALWAYS: dict[str, tuple[str, Kind]] = {
    "subject": ("subject", "integer"),
    **{name: (name, "category") for name in ("pool", "language", "verdict")},
    "groups": ("quota_groups", "category"),
    "item_language": ("iif(position NOTNULL, (SELECT language FROM items WHERE id = item), '')", "category"),
    "position": ("position", "optional"),
}
_TO_DRAW: dict[str, tuple[str, Kind]] = {
    "item": ("item", "text"),
    "case": ("case_id", "text"),
    "number": ("number", "share"),
    "reviewers": ("reviewers", "integer"),
}


class RatingFrames:
    """The frames of some runs, or of all. Each is read once, and they hold only while `mark` is the store's."""

    def __init__(self, db: Database, runs: Collection[str] | None) -> None:
        self.mark, self._runs = content_version(db), runs
        self._frames: dict[Hashable, pd.DataFrame] = {}

    def holds(self, runs: Collection[str] | None) -> bool:
        return self._runs is None or (runs is not None and set(runs) <= set(self._runs))

    def items(self, db: Database) -> pd.DataFrame:
        """A row for each item of each run."""
        self.read_ahead(db)
        return self._frames[_ITEMS]

    def verdicts(self, db: Database, scoring: Scoring) -> pd.DataFrame:
        """One judge's verdicts on one criterion, repeats and all.

        `item_row` is the item's row in `items`, and `arrival` the moment at which a project first had the verdict.
        """
        self.read_ahead(db, [scoring])
        return self._frames[scoring.judge, scoring.criterion]

    def members(self, db: Database, criterion: str) -> pd.DataFrame:
        """As the analysis takes them."""
        self.read_ahead(db, members_of=criterion)
        return for_analysis(db, criterion, self._frames["members", criterion])

    def drawable(self, db: Database, criterion: str) -> pd.DataFrame:
        """The members as a `Draw` takes them."""
        self.read_ahead(db, members_of=criterion, to_draw=True)
        return for_a_draw(db, criterion, self._frames["drawable", criterion])

    def read_ahead(
        self, db: Database, scorings: Sequence[Scoring] = (), members_of: str | None = None, *, to_draw: bool = False
    ) -> None:
        """Frames that are asked for together are read side by side."""
        of_judges = [(each.judge, each.criterion) for each in scorings]
        readers: dict[Hashable, Callable[[Database], pa.Table]] = {_ITEMS: partial(_item_table, runs=self._runs)}
        for key, each in zip(of_judges, scorings, strict=True):
            readers[key] = partial(_verdict_table, scoring=each, runs=self._runs)
        of_members = ("drawable" if to_draw else "members", members_of)
        if members_of:
            readers[of_members] = partial(member_table, criterion=members_of, to_draw=to_draw)
        missing = [key for key in readers if key not in self._frames]
        tables = dict(zip(missing, read_together(db, [readers[key] for key in missing]), strict=True))
        if _ITEMS in tables:
            self._frames[_ITEMS] = _item_frame(tables.pop(_ITEMS))
        if of_members in tables:
            self._frames["members", members_of] = self._frames[of_members] = as_frame(tables.pop(of_members))
        if tables:
            self._frames.update(_verdict_frames(tables, self._frames[_ITEMS]))


def _item_table(db: Database, runs: Collection[str] | None) -> pa.Table:
    chosen, named = in_runs(runs)
    table = read_columns(
        db,
        f"origins JOIN items ON items.id = item WHERE origins.batch IN committed AND {chosen}",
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
        f"verdicts WHERE judge = ?2 AND criterion = ?3 AND batch IN committed AND {chosen}",
        [named, judge_id(db, scoring.judge), scoring.criterion],
        {
            "item_in_run": ("item || run", "text"),
            "subject": ("subject", "integer"),
            "key": ("key", "integer"),
            "value": ("value", "category"),
            "score": ("score", "millionths"),
            "flags": (
                "swapped + 2 * reversed + 4 * (repeat NOTNULL OR created_at NOTNULL) + 8 * after_label",
                "integer",
            ),
            "arrival": (f"iif(stored_at IS NULL, batch, {FIRST_STORED})", "category"),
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


def _verdict_frames(tables: dict[Hashable, pa.Table], items: pd.DataFrame) -> dict[Hashable, pd.DataFrame]:
    """`tables` is emptied on the way, to spare memory."""
    named = pa.chunked_array(
        [chunk for table in tables.values() for chunk in table["item_in_run"].chunks], pa.large_string()
    )
    rows, frames = pc.index_in(named, pa.array(items["item"] + items["run"].astype("str"))), {}
    del named
    for key in list(tables):
        table = tables.pop(key)
        table, rows = table.set_column(0, "item_row", rows[: len(table)]), rows[len(table) :]
        own = as_frame(table.drop_null() if table["item_row"].null_count else table)
        flags = own.pop("flags").to_numpy()
        own = own.assign(**{name: flags & 2**bit > 0 for bit, name in enumerate(_FLAGS)})
        frames[key] = own.join(items[list(_OF_ITEM)].take(own["item_row"].to_numpy()).reset_index(drop=True))
    return frames


def member_table(db: Database, criterion: str, *, to_draw: bool) -> pa.Table:
    standing = "standing_members" if has_withdrawn(db) else "members"
    columns = _ALWAYS | _TO_DRAW if to_draw else _ALWAYS
    return read_columns(db, f"{standing} WHERE criterion = ?", [criterion], columns)


def for_analysis(db: Database, criterion: str, members: pd.DataFrame) -> pd.DataFrame:
    """Only the queued ones have an `item_language`."""
    members = members[list(_ALWAYS)].rename(
        columns={name: f"pool_{name}" for name in ("language", "verdict", "groups")}
    )
    return members.assign(pool_judge=members["pool"].map({pool.id: pool.judge for pool in pools(db, criterion)}))


def for_a_draw(db: Database, criterion: str, members: pd.DataFrame) -> pd.DataFrame:
    """The oldest pool's first."""
    by_age = sorted(pools(db, criterion), key=lambda pool: (pool.sequence, pool.id))
    members = members.drop(columns="item_language")
    members["seed"] = members["pool"].map({pool.id: pool.seed for pool in by_age}).astype("int64")
    ages = members["pool"].map({pool.id: age for age, pool in enumerate(by_age)}).astype("int64")
    return members.take(ages.to_numpy().argsort(kind="stable")) if len(by_age) > 1 else members
