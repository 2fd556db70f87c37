"""Puts each item in its run, with its case and metadata."""

from collections.abc import Collection, Sequence

from calibration.model.records import Batch, Origin
from calibration.workflows.importing.items import Match


def add_origins(batch: Batch, matches: Sequence[Match], new_items: Collection[str]) -> None:
    """People label content, so a label puts no stored item in a run. Nor does a bare row of a --todo sheet."""
    placed: set[str] = set()
    for rating, run, item, swapped in sorted(matches, key=lambda match: match.rating.role == "reviewer"):
        origin = batch.origins.get((run, item.id))
        if origin is None:
            only_points = rating.role == "reviewer" or (not rating.role and not rating.run and rating.item == item.id)
            if only_points and (item.id in placed or item.id not in new_items):
                continue
            case = item.content.default_case if item.content else rating.item or rating.id or item.id
            origin = batch.origins[run, item.id] = Origin(run, item.id, case)
            placed.add(item.id)
        named_case = rating.case or (rating.id if rating.content else None)
        if named_case:
            is_default = item.content is None or origin.case == item.content.default_case
            origin.case = named_case if is_default else min(origin.case, named_case)
        details = in_other_order(rating.details, answers=swapped, passages=rating.reversed)
        origin.details = details | origin.details
        origin.metadata = rating.metadata | origin.metadata


def in_other_order(details: dict[str, object], *, answers: bool, passages: bool) -> dict[str, object]:
    """The generators with the answers swapped, and the passages' ids in reverse."""
    other_side = {"generator": "generator_b", "generator_family": "generator_b_family"}
    other_side |= {second: first for first, second in other_side.items()}
    turned = {other_side.get(key, key) if answers else key: value for key, value in details.items()}
    if passages and isinstance(ids := turned.get("context_ids"), list | tuple):
        turned["context_ids"] = ids[::-1]
    return turned
