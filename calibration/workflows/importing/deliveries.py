"""Counts how often each answer was given. In traffic, one that is given 200 times is 200 answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from calibration.model.records import Batch
from calibration.workflows.importing.items import Match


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
