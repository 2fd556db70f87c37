"""When a round is looked at, and how sure each look must be. Looking only there keeps repeated looks from adding luck.

A look's tail is the share of the posterior that may lie on the wrong side of the bar. The tails are set by simulation,
so that all the looks of all the rounds together trust a judge just under the bar at most 5% of the time.
"""

from collections.abc import Iterable

FIRST_TRUSTING = 30
# At 10 and 20 labels a judge can be refused, and not yet trusted.
CHECKPOINTS = (10, 20, FIRST_TRUSTING, 50, 70, 100, 150, 220, 330, 500, 750, 1100, 1700, 2500)
MAIN_CHECKPOINT = 100
# Most of the risk is spent where a good judge is most often settled.
_FIRST_ROUND = {FIRST_TRUSTING: 0.01, 50: 0.005, 70: 0.005, MAIN_CHECKPOINT: 0.02, 150: 0.015, 220: 0.005}
_AT_THE_END, _AFTER_THE_END, _LATE = 0.025, 0.005, 0.0025
_LATER_ROUNDS = 0.008
_ON_GRADES = 0.25


def next_trusting_checkpoint(questions: int) -> int | None:
    return min((count for count in CHECKPOINTS if count > questions and count >= FIRST_TRUSTING), default=None)


def trusting_tail(
    passed: Iterable[int], attempt: int, *, is_short_end: bool = False, had_short_end: bool = False, ordinal: bool
) -> float:
    """The tail of a look that stands for the `passed` checkpoints, in that `attempt` since trust was last earned.

    A round whose questions end before the main checkpoint takes its widest look there, and not again.
    """
    tails = _FIRST_ROUND | ({MAIN_CHECKPOINT: _AFTER_THE_END} if had_short_end else {})
    tail = _AT_THE_END if is_short_end else max((tails.get(count, _LATE) for count in passed), default=_LATE)
    return (tail if attempt == 1 else _LATER_ROUNDS / attempt**2) * (_ON_GRADES if ordinal else 1)


def refusing_tail(questions: int) -> float:
    return _LATE if questions >= 750 else 0.01
