"""Puts each item in its run, with its case, its metadata, and how often it was given."""

from collections import defaultdict
from collections.abc import Sequence

from calibration.core.records import Batch, Origin
from calibration.core.wording import counted
from calibration.formats.table import Cells
from calibration.importing.items import Match


def add_origins(batch: Batch, matches: Sequence[Match], stored: set[str]) -> None:
    """People label content, so a label puts no stored item in a run. Nor does a bare row of a --todo sheet."""
    rows_of: dict[str, dict[str, list[Match]]] = defaultdict(lambda: defaultdict(list))
    placed_in: dict[str, set[str]] = defaultdict(set)
    for match in matches:
        rows_of[match.run][match.item.id].append(match)
        if not _only_points(match):
            placed_in[match.run].add(match.item.id)
    unplaced = (batch.items.keys() - stored).difference(*placed_in.values())
    cases = items = 0
    for run in sorted(rows_of):
        origins = {}
        for item_id, rows in rows_of.pop(run).items():
            names, details, metadata = _said_of_item(rows)
            named, cases, items = min(names) if names else "", cases + (len(names) or 1), items + 1
            if item_id in stored and (named or details or metadata):
                batch.amended_origins.append(Origin(run, item_id, named, details, metadata))
            if item_id in placed_in[run] or item_id in unplaced:
                first, content = rows[0].rating, rows[0].item.content
                case = named or (content.default_case if content else first.item or first.id or item_id)
                origins[item_id] = Origin(run, item_id, case, details, metadata)
                unplaced.discard(item_id)
        batch.origins.update({(run, item_id): origins[item_id] for item_id in sorted(origins)})
    # A popular question weighs no more than a rare one, which someone who counts rows would not expect.
    if cases > 1.05 * items:
        batch.warnings.append(
            f"{cases:,} cases count as {counted(items, 'item')}, since some repeat another's text word for word. "
            "The report counts each item once, and the gate as often as it was given."
        )


def _said_of_item(rows: Sequence[Match]) -> tuple[set[str], Cells, Cells]:
    """The cases that an item's rows name, and the details and metadata that they agree on."""
    names, details, metadata = set(), [], []
    for rating, _, _, swapped in rows:
        if name := rating.case or (rating.content and rating.id):
            names.add(name)
        details.append(in_other_order(rating.details, answers=swapped, passages=rating.reversed))
        metadata.append(rating.metadata)
    return names, _agreed(details), _agreed(metadata)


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
    rows: dict[tuple[object, ...], dict[str, int]] = defaultdict(dict)
    with_ids = set()
    times: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for rating, run, item, swapped in matches:
        if rating.role == "reviewer" or (run, item.id) not in batch.origins:
            continue
        count, source = rating.design.times, rating.place.source
        if not rating.item and rating.content:
            rater = rating.rater, rating.criterion, rating.judge_model, rating.judge_config
            call = run, source, rater, rating.repeat, rating.reversed, swapped
            of_call = rows[call]
            count = of_call.get(item.id, 0)
            if not rating.id or (call, item.id, rating.id) not in with_ids:
                count = of_call[item.id] = count + 1
            if rating.id:
                with_ids.add((call, item.id, rating.id))
        own = times[run, source]
        if count > own.get(item.id, 0):
            own[item.id] = count
    batch.deliveries = dict(times)
