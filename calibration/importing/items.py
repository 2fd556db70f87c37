"""Finds the item that each row is about."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from calibration.core.errors import quoted
from calibration.core.identity import Content, is_item_id, normalised, textless_item_id
from calibration.core.records import Alias, Batch, Item
from calibration.formats import cells
from calibration.formats.rating import Rating
from calibration.store import items as stored_items
from calibration.store.database import Store


class Match(NamedTuple):
    """A row with its item. `swapped` says that the row has a pair's answers against their stored order."""

    rating: Rating
    run: str
    item: Item
    swapped: bool


class ItemFinder:
    """Matches rows to items, and adds the items and the user's ids for them to the batch."""

    def __init__(self, store: Store, batch: Batch, default_run: str) -> None:
        self._store = store
        self._batch = batch
        self._default_run = default_run
        self._stored: dict[str, Item] = {}
        self._aliases: dict[tuple[str, str], set[tuple[str, bool]]] = defaultdict(set)

    def match(self, ratings: Sequence[Rating]) -> list[Match]:
        self._load(ratings)
        # Rows that define an item go before those that may only point to one.
        return [self._match(rating) for rating in sorted(ratings, key=self._turn)]

    def _load(self, ratings: Sequence[Rating]) -> None:
        ids = {rating.item for rating in ratings if rating.item and is_item_id(rating.item)}
        for rating in ratings:
            if rating.reversed and rating.content:
                ids |= {rating.content.item_id, rating.content.with_passages_reversed().item_id}
        textless = {(self._run(rating), rating.item or rating.id) for rating in ratings if not rating.content}
        with self._store.reading() as db:
            for alias in stored_items.aliases(db, {run for run, _ in textless}):
                if (key := (alias.run, cells.own_id(alias.own_id))) in textless:
                    self._aliases[key].add((alias.item, alias.swapped))
                    ids.add(alias.item)
            self._stored = stored_items.items(db, ids)

    def _run(self, rating: Rating) -> str:
        return rating.run or self._default_run

    @staticmethod
    def _turn(rating: Rating) -> int:
        if rating.content is None:
            return 2
        points_elsewhere = rating.item and is_item_id(rating.item) and rating.item != rating.content.item_id
        return 1 if rating.reversed or points_elsewhere else 0

    def _known(self, item_id: str) -> Item | None:
        return self._batch.items.get(item_id) or self._stored.get(item_id)

    def _match(self, rating: Rating) -> Match:
        run = self._run(rating)
        if rating.item and (item := self._known(rating.item)):
            swapped = _looks_swapped(rating.content, item.content)
        elif rating.content is not None:
            item, swapped = self._by_content(rating.content, rating.reversed), rating.content.is_swapped
        else:
            item, swapped = self._by_own_id(rating, run)
        self._batch.items[item.id] = item
        own_id = rating.item if rating.item and not is_item_id(rating.item) else rating.id
        if own_id and (rating.content is not None or item.content is None):
            self._aliases[run, own_id].add((item.id, swapped))
            self._batch.aliases.add(Alias(run, own_id, item.id, swapped))
        return Match(rating, run, item, swapped)

    def _by_content(self, content: Content, was_reversed: bool) -> Item:
        # A reversed row lists its passages as the judge saw them, unless they are a known item's as they stand.
        if was_reversed:
            original = content.with_passages_reversed()
            content = original if self._known(original.item_id) or not self._known(content.item_id) else content
        item_id = content.item_id
        return self._known(item_id) or Item(item_id, content.with_answers_swapped() if content.is_swapped else content)

    def _by_own_id(self, rating: Rating, run: str) -> tuple[Item, bool]:
        own_id = rating.item or rating.id or ""
        if is_item_id(own_id):
            if item := self._known(own_id):
                return item, False
            raise rating.place.error(
                f"the item {own_id} is not in this project. Import into the project that the file came from."
            )
        textless = textless_item_id(run, own_id)
        with_text = [(item_id, swapped) for item_id, swapped in self._aliases[run, own_id] if item_id != textless]
        if len(with_text) > 1:
            raise rating.place.error(
                f"the id {quoted(own_id)} stands for {len(with_text)} different texts or orders in the run "
                f"{quoted(run)}. Give each its own id, or give this row its text."
            )
        item_id, swapped = with_text[0] if with_text else (textless, False)
        return self._known(item_id) or Item(textless, None), swapped


def _looks_swapped(given: Content | None, stored: Content | None) -> bool:
    """Whether a row has a stored pair's answers the other way round, even if a spreadsheet has mangled them."""
    if given is None or stored is None or stored.answer_b is None:
        return False
    if given.content_key(("answer",)) == stored.content_key(("answer",)):
        return given.is_swapped

    def likeness(order: Content) -> float:
        sides = (given.answer, order.answer), (given.answer_b or "", order.answer_b or "")
        return sum(SequenceMatcher(None, normalised(a)[:2000], normalised(b)[:2000]).ratio() for a, b in sides)

    return likeness(stored.with_answers_swapped()) > likeness(stored)
