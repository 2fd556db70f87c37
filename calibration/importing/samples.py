"""Restores the samples that an export describes in its `design` column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from calibration.core.criteria import Criterion
from calibration.core.records import Batch, Member, Pool
from calibration.importing.items import Match
from calibration.store import pools
from calibration.store.database import Store


def restore_samples(store: Store, batch: Batch, criterion: Criterion, matches: Sequence[Match]) -> set[int]:
    """Add the rows' pools to the batch, and return every content key that is then in the queue."""
    with store.reading() as db:
        members = pools.members(db, criterion.name)
    described = [(match, place) for match in matches if (place := match.rating.design.pool)]
    for match, place in described:
        pool = Pool(place.id, criterion.name, place.judge, place.seed, place.sequence)
        content_key = match.item.content_key(criterion.shows)
        stored = members.get(content_key)
        if stored and stored.pool.id != pool.id:
            raise match.rating.place.error(
                "this row's item is already in another sample of this project, and the two samples cannot be "
                "combined. Import the file into an empty project."
            )
        case = batch.origins[match.run, match.item.id].case if (match.run, match.item.id) in batch.origins else ""
        known = stored or Member(pool, content_key, match.item.id, place.language, place.verdict, case, place.number)
        members[content_key] = replace(
            known,
            groups=tuple(sorted({*known.groups, *place.groups})),
            position=known.position or place.position,
            reviewers=max(known.reviewers, place.reviewers),
        )
        if members[content_key] != stored:
            batch.members.append(members[content_key])
    sizes = Counter((member.pool.id, member.language, member.verdict) for member in members.values())
    for match, place in described:
        # Without the rest of its pool, a sample rich in failures would pass for ordinary traffic.
        if (found := sizes[place.id, place.language, place.verdict]) != place.size:
            raise match.rating.place.error(
                "part of this export is missing, so its labels cannot be weighed. This row was sampled from "
                f"{place.size} items, and only {found} of them are here. Import the whole export, or whole languages "
                "of it."
            )
    return {content_key for content_key, member in members.items() if member.position is not None}
