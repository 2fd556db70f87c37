"""Puts each item in its run, with its case, its metadata, and how often it was given."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from calibration.core.records import Batch, Origin
from calibration.core.wording import counted
from calibration.importing.items import Match


def add_origins(batch: Batch, matches: Sequence[Match], new_items: Collection[str]) -> None:
    """People label content, so a label puts no stored item in a run. Nor does a bare row of a --todo sheet."""
    in_order = sorted(matches, key=lambda match: match.run + "\0" + match.item.id)
    placed = {match.item.id for match in matches if not _only_points(match)}
    cases = items = 0
    for (run, item_id), group in groupby(in_order, key=lambda match: (match.run, match.item.id)):
        rows = list(group)
        first, content, names = rows[0].rating, rows[0].item.content, set(filter(None, map(_case, rows)))
        named, cases, items = min(names) if names else None, cases + (len(names) or 1), items + 1
        details = _agreed(
            [in_other_order(row.rating.details, answers=row.swapped, passages=row.rating.reversed) for row in rows]
        )
        metadata = _agreed([row.rating.metadata for row in rows])
        if item_id not in new_items and (named or details or metadata):
            batch.amended_origins.append(Origin(run, item_id, named or "", details, metadata))
        if not all(map(_only_points, rows)) or (item_id in new_items and item_id not in placed):
            case = named or (content.default_case if content else first.item or first.id or item_id)
            batch.origins[run, item_id] = Origin(run, item_id, case, details, metadata)
            placed.add(item_id)
    # A popular question weighs no more than a rare one, which someone who counts rows would not expect.
    if cases > 1.05 * items:
        batch.warnings.append(
            f"{cases:,} cases count as {counted(items, 'item')}, since some repeat another's text word for word. "
            "The report counts each item once, and the gate as often as it was given."
        )


def _case(match: Match) -> str | None:
    return match.rating.case or (match.rating.id if match.rating.content else None)


def _only_points(match: Match) -> bool:
    rating = match.rating
    return rating.role == "reviewer" or (not rating.role and not rating.run and rating.item == match.item.id)


def _agreed(rows: Sequence[dict[str, object]]) -> dict[str, object]:
    """The cells on which an item's rows do not differ. One that does, such as a latency, is the rating's own."""
    if rows.count(rows[0]) == len(rows):
        return rows[0]
    agreed: dict[str, object] = {}
    torn = set()
    for row in rows:
        torn |= {column for column, cell in row.items() if agreed.setdefault(column, cell) != cell}
    return {column: cell for column, cell in agreed.items() if column not in torn}


def in_other_order(details: dict[str, object], *, answers: bool, passages: bool) -> dict[str, object]:
    """The generators with the answers swapped, and the passages' ids in reverse."""
    if not answers and not passages:
        return details
    other_side = {"generator": "generator_b", "generator_family": "generator_b_family"}
    other_side |= {second: first for first, second in other_side.items()}
    turned = {other_side.get(key, key) if answers else key: value for key, value in details.items()}
    if passages and isinstance(ids := turned.get("context_ids"), list | tuple):
        turned["context_ids"] = ids[::-1]
    return turned


def count_answers(batch: Batch, matches: Sequence[Match]) -> None:
    """A row is another answer unless it is another rating of the same one, or has the same `id`."""
    rows: Counter[tuple[object, ...]] = Counter()
    with_ids = set()
    times: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for rating, run, item, swapped in matches:
        if rating.role == "reviewer" or (run, item.id) not in batch.origins:
            continue
        count = rating.design.times
        own = times[run, rating.place.source]
        if not rating.item and rating.content:
            rater = rating.rater, rating.criterion, rating.judge_model, rating.judge_config
            call = run, rating.place.source, item.id, *rater, rating.repeat, rating.reversed, swapped
            if not rating.id or (call, rating.id) not in with_ids:
                rows[call] += 1
            if rating.id:
                with_ids.add((call, rating.id))
            count = rows[call]
        own[item.id] = max(own.get(item.id, 1), count)
    batch.deliveries = dict(times)
