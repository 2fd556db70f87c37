"""Draws and extends a criterion's queue.

Every way of drawing takes a stratum's items in the order of their numbers. Whatever mix of them is used,
each stratum's queued items are therefore a simple random sample of it.
"""

import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibration.core.identity import seeded_hashes
from calibration.core.quotas import Quota
from calibration.core.records import groups_as_json
from calibration.labelling.sampling import allocation

LEAST_PER_LANGUAGE = 10
# The column of a group that was drawn apart for the gate. No item has it, so it makes no slice in a report.
GATE_GROUP = "for_gate"

Shares = Callable[[Mapping[str, int]], Mapping[str, float]]
ContentKeys = Collection[int]
_Rows = NDArray[np.intp]
# A pool's id, and a language.
_Part = tuple[str, str]
_WITH_FEW_VALUES = ("pool", "language", "verdict")


class Draw:
    """One call's additions to the queue.

    `stored` has one row per member, the oldest pool's first: its fields, with its pool's id in `pool`, that pool's
    `seed`, and its `groups` as JSON. `fresh` has the same for a new pool.
    """

    def __init__(self, stored: pd.DataFrame, fresh: pd.DataFrame | None, shares: Shares) -> None:
        frames = [each for each in (stored, fresh) if each is not None and len(each)] or [stored]
        members = pd.concat(frames, ignore_index=True).astype(dict.fromkeys(_WITH_FEW_VALUES, "category"))
        self.members, self._stored, self._shares = members, len(stored), shares
        self._taken = members["position"].notna().to_numpy(copy=True)
        self._content_keys, self._numbers = members["content_key"].to_numpy(), members["number"].to_numpy()
        verdicts = members["verdict"].cat.reorder_categories(sorted(members["verdict"].cat.categories))
        self._verdicts, self._verdict_names = verdicts.cat.codes.to_numpy(), verdicts.cat.categories.tolist()
        self._groups: dict[int, set[str]] = {}
        parts = _rows_by(members, ["pool", "language"])
        self._parts: dict[_Part, _Rows] = dict(sorted(parts.items(), key=lambda part: part[1][0]))
        self._unrated: set[_Part] = set()

    def fill(self, fraction: float, only: str | None = None) -> None:
        """The random part: `fraction` of each pool, and at least 10 of each language, or of `only` one."""
        for pool in dict.fromkeys(pool for pool, _ in self._parts):
            sizes = {language: len(part) for (owner, language), part in self._parts.items() if owner == pool}
            sizes = {language: size for language, size in sizes.items() if only in (None, language)}
            wanted = allocation.by_language(math.floor(fraction * sum(sizes.values()) + 0.5), sizes)
            for language, count in wanted.items():
                self._taken[self._in_turn(self._parts[pool, language])[:count]] = True
        # The floor holds for a language's whole queue. For each pool, it would have small runs labelled in full.
        for language in {language for _, language in self._parts if only in (None, language)}:
            queued = sum(self._taken[part].sum() for key, part in self._parts.items() if key[1] == language)
            self.add(LEAST_PER_LANGUAGE - int(queued), language)

    def meet(self, quota: Quota, content_keys: ContentKeys) -> None:
        """Queue enough of `content_keys` from the newest pool that has any. They become strata of their own there."""
        matching = self.members[self._among(content_keys)]
        if matching.empty:
            return
        matching = matching[matching["pool"] == matching["pool"].iloc[-1]]
        for row, stored in zip(matching.index.tolist(), matching["groups"].tolist(), strict=True):
            self._groups.setdefault(row, set(json.loads(stored))).add(quota.group)
        by_language = {str(tag): own.index.to_numpy() for tag, own in matching.groupby("language")}
        sizes = {language: len(rows) for language, rows in by_language.items()}
        for language, count in allocation.by_language(quota.wanted(len(matching)), sizes).items():
            rows = self._in_turn(by_language[language])
            self._taken[rows[~self._taken[rows]][: max(count - self._taken[rows].sum(), 0)]] = True

    def take(self, content_keys: ContentKeys, count: int, scope: ContentKeys, group: str) -> set[int]:
        """Queue `count` of these content keys, in each stratum that has any, and give them. Queued ones count.

        The stratum's other members of the `scope` are queued in their turn too. Where it has members outside the scope,
        those inside become a `group` of their own, so that each stratum is still drawn at random.
        """
        is_wanted, in_scope, members, found = self._among(content_keys), self._among(scope), self.members, set()
        columns = ["pool", "language", "verdict", "groups"]
        of_their_pools = members[members["pool"].isin(members["pool"][is_wanted].unique())].copy()
        of_their_pools["groups"] = [
            groups_as_json(self._groups[row]) if row in self._groups else stored
            for row, stored in zip(of_their_pools.index.tolist(), of_their_pools["groups"].tolist(), strict=True)
        ]
        for (*_, stored), stratum in of_their_pools.groupby(columns):
            rows = stratum.index.to_numpy()
            own = self._in_turn(rows[in_scope[rows]]) if is_wanted[rows].any() else rows[:0]
            own = np.concatenate([own[self._taken[own]], own[~self._taken[own]]])
            chosen = own[np.cumsum(is_wanted[own]) - is_wanted[own] < min(count, is_wanted[own].sum())]
            if not self._taken[chosen].all() and len(own) < len(rows):
                self._groups |= {row: {*json.loads(str(stored)), group} for row in own.tolist()}
            self._taken[chosen] = True
            found |= set(self._content_keys[chosen[is_wanted[chosen]]].tolist())
        return found

    def add(self, count: int, language: str | None = None) -> None:
        for row in islice(self._top_up(language), max(count, 0)):
            self._taken[row] = True

    def add_questions(self, count: int, language: str, questions: "pd.Series[int]") -> None:
        """Top up until `count` different `questions` are queued, or none is left. They are indexed by content key."""
        rows = np.concatenate([np.arange(0), *self._top_up_parts(language).values()])
        codes = np.full(len(self.members), -1)
        codes[rows] = questions.reindex(self._content_keys[rows], fill_value=-1).to_numpy()
        queued, count = set(codes[self._taken].tolist()) - {-1}, min(count, len(set(codes.tolist()) - {-1}))
        for row in takewhile(lambda _: len(queued) < count, self._top_up(language)):
            self._taken[row] = True
            if codes[row] >= 0:
                queued.add(int(codes[row]))

    def top_up_only(self, rated: ContentKeys) -> None:
        """Keep top-ups to the pools that a judge has mostly rated. Labels elsewhere would do nothing for it."""
        is_rated = self._among(rated)
        self._unrated = {key for key, part in self._parts.items() if 2 * is_rated[part].sum() < len(part)}

    def finish(self, overlap: float) -> pd.DataFrame:
        """Bring `members` up to date, and give those that are new or changed.

        `overlap` is the share of each language's new items that go to two reviewers.
        """
        members, was_queued = self.members, self.members["position"].notna().to_numpy()
        added = members.loc[self._taken & ~was_queued, ["seed", "content_key", "language"]]
        # A second seeded hash orders the queue, so that an item's place says nothing of its verdict.
        order = np.zeros(len(added), dtype=np.int64)
        for seed in added["seed"].unique().tolist():
            is_own = (added["seed"] == seed).to_numpy()
            order[is_own] = seeded_hashes(seed, "order", added["content_key"][is_own].tolist())
        added = added.iloc[np.argsort(order)]
        earlier = np.bincount(
            members["language"].cat.codes[was_queued], minlength=len(members["language"].cat.categories)
        )
        queued = earlier[added["language"].cat.codes] + added.groupby("language").cumcount().to_numpy() + 1
        before, after = (np.floor(np.round(overlap * (queued - step), 9)).astype(int) for step in (1, 0))
        start = 1 + members["position"][was_queued].to_numpy().max(initial=0)
        members.loc[added.index, "position"] = start + np.arange(len(added))
        members.loc[added.index, "reviewers"] = 1 + after - before
        is_changed = (self._taken & ~was_queued) | (members.index >= self._stored)
        if self._groups:
            is_changed[list(self._groups)] = True
            members["groups"] = members["groups"].astype("str")
            members.loc[list(self._groups), "groups"] = [groups_as_json(each) for each in self._groups.values()]
        return members[is_changed]

    @cached_property
    def _cases(self) -> _Rows:
        return pd.factorize(self.members["case"])[0]

    def _among(self, content_keys: ContentKeys) -> NDArray[np.bool_]:
        return self.members["content_key"].isin(content_keys).to_numpy()

    def _in_turn(self, rows: _Rows) -> _Rows:
        rows = rows[np.lexsort((self._content_keys[rows], self._numbers[rows], self._verdicts[rows]))]
        counts = np.bincount(self._verdicts[rows], minlength=len(self._verdict_names)).tolist()
        sizes = {verdict: count for verdict, count in zip(self._verdict_names, counts, strict=True) if count}
        return rows[allocation.order_of_turns(sizes, self._shares(sizes), one_each=True)]

    def _top_up_parts(self, language: str | None) -> dict[_Part, _Rows]:
        parts = {key: part for key, part in self._parts.items() if language in (None, key[1])}
        return {key: part for key, part in parts.items() if key not in self._unrated} or parts

    def _top_up(self, language: str | None) -> Iterator[int]:
        """Next from the pool that is sampled least, since equal rates keep intervals narrow.

        A pool whose questions have been rerun comes last: its next items are those that the rerun drew.
        """
        parts, was_rerun = self._top_up_parts(language), {}
        is_later = {tag: np.zeros(len(self.members), dtype=bool) for _, tag in parts}
        for key in reversed(parts):
            cases = pd.unique(self._cases[parts[key]])
            was_rerun[key] = 2 * is_later[key[1]][cases].sum() > len(cases)
            is_later[key[1]][cases] = True
        queued = {key: int(self._taken[part].sum()) for key, part in parts.items()}
        waiting = {key: self._untaken(parts[key]) for key in sorted(parts, key=lambda key: key[1])}
        while waiting:
            key = min(waiting, key=lambda key: (was_rerun[key], (queued[key] + 0.5) / len(parts[key])))
            if (row := next(waiting[key], None)) is None:
                del waiting[key]
            else:
                queued[key] += 1
                yield row

    def _untaken(self, rows: _Rows) -> Iterator[int]:
        yield from (row for row in self._in_turn(rows).tolist() if not self._taken[row])


def _rows_by(members: pd.DataFrame, columns: Sequence[str]) -> dict[Any, _Rows]:
    return {key: np.asarray(rows) for key, rows in members.groupby(list(columns)).indices.items()}
