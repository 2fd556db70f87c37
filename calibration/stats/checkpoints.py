"""The label counts at which trust is decided. Deciding only there keeps repeated looks from adding luck."""

FIRST_TRUSTING = 30
# At 10 and 20 labels a judge can be refused, and not yet trusted.
CHECKPOINTS = (10, 20, FIRST_TRUSTING, 50, 70, 100, 150, 220, 330, 500, 750, 1100, 1700, 2500)


def checkpoint_reached(labels: int) -> int | None:
    return max((count for count in CHECKPOINTS if count <= labels), default=None)


def next_trusting_checkpoint(labels: int) -> int | None:
    return min((count for count in CHECKPOINTS if count > labels and count >= FIRST_TRUSTING), default=None)


def tail_at(checkpoint: int, *, ordinal: bool) -> float:
    """The share of the posterior that may lie on the wrong side of the bar."""
    return 0.0025 if ordinal or checkpoint > 500 else 0.01
