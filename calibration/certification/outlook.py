"""What a set of questions can show of a judge, before anyone has labelled it."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from calibration.certification.results import Outlook
from calibration.certification.rule import bars_of
from calibration.core.config import Config
from calibration.core.criteria import FAIL, Criterion
from calibration.core.languages import language_name
from calibration.core.wording import counted
from calibration.labelling.sampling.allocation import first_turns, verdict_shares
from calibration.stats.checkpoints import CHECKPOINTS, FIRST_TRUSTING, MAIN_CHECKPOINT, trusting_tail
from calibration.stats.error_counts import draws_of, error_counts
from calibration.stats.forecast import FUTURES, FutureLook, forecast

_GOOD_KAPPA = 0.85
_PROBABLE = 0.5


def outlook_of(
    verdicts: Mapping[str, int],
    language: str,
    criterion: Criterion,
    config: Config,
    seen: int = 0,
    judge: str = "one judge",
) -> Outlook:
    """Whether these questions are enough to certify a good judge.

    `verdicts` counts the judge's verdicts by class, one for each question that can vouch for it. `seen` counts the
    other questions, whose labels it could have been fitted to.
    """
    questions, failures = sum(verdicts.values()), verdicts.get(FAIL, 0)
    chance = _chance(verdicts, questions, criterion, config)
    larger = (count for count in CHECKPOINTS if count > questions and chance < _PROBABLE)
    needed = next((count for count in larger if _chance(verdicts, count, criterion, config) >= _PROBABLE), None)
    is_pair = criterion.kind == "preference"
    held = counted(questions, "question") + ("" if is_pair else f", and marked {failures:,} of the answers as failing")
    opening = f"In {language_name(language)}, {judge} gave a usable verdict on {held}."
    if seen:
        opening = (
            f"{opening[:-1]}. Another {seen:,} cannot earn this judge trust, since they were labelled before it "
            "was made."
        )
    if questions < FIRST_TRUSTING:
        advice = f"{opening} Trust takes {FIRST_TRUSTING} or more, with passes and failures, so add new questions."
    elif chance >= _PROBABLE:
        advice = f"{opening} That is probably enough for a good judge to earn trust."
    else:
        more = f"Add about {needed - questions:,} more questions like these" if needed else ""
        harder = f"questions that the system gets {'right' if 2 * failures > questions else 'wrong'}"
        harder = "pairs that each side wins" if is_pair else harder
        advice = f"{opening} That is probably too few for even a good judge to earn trust. "
        advice += f"{more}. It takes fewer if they are {harder}." if more else f"Add {harder}."
    return Outlook(
        criterion=criterion.name,
        language=language,
        questions=questions,
        failures=failures,
        can_certify=chance >= _PROBABLE,
        chance=chance,
        advice=advice,
    )


def _chance(verdicts: Mapping[str, int], questions: int, criterion: Criterion, config: Config) -> float:
    """The chance that a first round trusts a good judge, on this many questions with that mix of verdicts."""
    counts = np.array([verdicts[name] for name in criterion.classes if verdicts.get(name)], dtype=float)
    if len(counts) < 2 or questions < FIRST_TRUSTING:
        return 0.0
    shares, kappa = counts / counts.sum(), max(_GOOD_KAPPA, (1 + config.policy.kappa) / 2)
    table = kappa * np.diag(shares) + (1 - kappa) * np.outer(shares, shares)
    step = FutureLook(questions, shares * questions, _tail(questions, criterion, is_end=True))
    truths, bars = np.broadcast_to(table, (FUTURES, *table.shape)), bars_of(config.policy, criterion)
    return forecast(truths, np.zeros_like(table), [step], bars, [], seed=config.seed).chance


def first_sample_size(verdicts: Mapping[str, int], criterion: Criterion, config: Config) -> int:
    """The fewest labelled questions on which a judge that made no error would be trusted. 0 if there are too few."""
    sizes = Counter({name: verdicts[name] for name in criterion.classes if verdicts.get(name)})
    if (questions := sizes.total()) < FIRST_TRUSTING:
        return 0
    shares = verdict_shares(sizes, failure_share=config.sampling.failure_share)
    looks = {min(count, questions) for count in CHECKPOINTS if FIRST_TRUSTING <= count <= MAIN_CHECKPOINT}
    for count in sorted(looks) if len(sizes) > 1 else ():
        drawn = first_turns(count, sizes, shares, one_each=True)
        labels, items = (np.array([each[name] for name in criterion.classes], dtype=float) for each in (drawn, sizes))
        draws = draws_of(error_counts(np.diag(labels), items), seed=config.seed)
        tail = _tail(count, criterion, is_end=count == questions)
        if all(np.mean(bar.is_met(bar.measure(draws))) >= 1 - tail for bar in bars_of(config.policy, criterion)):
            return count
    return FIRST_TRUSTING


def _tail(questions: int, criterion: Criterion, *, is_end: bool) -> float:
    passed = [count for count in CHECKPOINTS if count <= questions]
    is_short_end = is_end and questions <= MAIN_CHECKPOINT
    ordinal = criterion.kind == "ordinal"
    return trusting_tail(passed if is_end else passed[-1:], 1, is_short_end=is_short_end, ordinal=ordinal)
