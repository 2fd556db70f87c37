"""How often the bias checks accuse a judge, and how often they clear it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import leanings
from benchmarks.leanings import Answers, Rater
from benchmarks.replay import CRITERION, LANGUAGE, USUAL_SHARES, Flags, Replay, Run
from calibration.agreement.estimates import joint_verdict
from calibration.agreement.evidence import LabelledItems, Labels, StratumKey, StratumSize
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.agreement.weighting import weighed
from calibration.bias.checks import position_rows
from calibration.bias.contrasts import Contrast, Observed, contrast_of
from calibration.bias.findings import tests_among
from calibration.core.config import Config
from calibration.core.criteria import Criterion, preference_criterion
from calibration.core.judges import Judge
from calibration.core.languages import ALL
from calibration.core.results import Finding
from calibration.core.scale import UNIT
from calibration.core.score_mapping import ScoreMapping
from calibration.labelling.sampling.allocation import verdict_shares
from calibration.ratings.labels import CountedLabels
from calibration.ratings.verdicts import VerdictRule, daily_verdicts

SIZES = (200, 500, 1200)
_PAIRS = preference_criterion("preference")
_READING = ScoreMapping(UNIT, 0.5, 0.5)
POOL = 2000
# For each size: whether any row finds a bias, and whether every row clears the judge.
Found = list[tuple[bool, bool]]


def of_answers(
    seed: int,
    world: Answers,
    *,
    is_uniform: bool = False,
    languages: Sequence[str] = (LANGUAGE,),
    sizes: Sequence[int] = SIZES,
) -> list[Found]:
    """For family, and for verbosity. The favoured group is both the judge's own family and the longer answers."""
    sampled, tests = Sampled(seed, world, max(sizes), is_uniform, languages), tests_among(languages)

    def found(size: int, with_control: bool) -> tuple[bool, bool]:
        rows = sampled.contrasts(size, with_control=with_control)
        return _found(each.finding(Config().policy.bias_margin, tests) for each in rows if each)

    return [[found(size, with_control) for size in sizes] for with_control in (True, False)]


class Sampled:
    """Takes labels from the sampler straight to the checks' weights and estimator, since frames are slow to join."""

    def __init__(self, seed: int, world: Answers, size: int, is_uniform: bool, languages: Sequence[str]) -> None:
        self.favoured, self.people, *passes = world.rated(np.random.default_rng(seed), POOL)
        criterion, self._languages = _PAIRS if world.are_pairs else CRITERION, languages
        self.judge, self.control = (np.where(each, *criterion.classes[:2]).tolist() for each in passes)
        replay = Replay(seed, partial(verdict_shares, failure_share=0) if is_uniform else USUAL_SHARES, criterion)
        self._tags = np.resize(languages, POOL).tolist()
        replay.add_run(Run(self.people, [passes[0].astype(float)], range(POOL), self.judge, self._tags))
        replay.sample(more=size)
        self._queue = list(replay.people().counted.values())
        self._places = {
            with_control: [
                StratumKey(tag, "pool", "", tag, "", judge, joint_verdict(judge, control) if with_control else judge)
                for tag, judge, control in zip(self._tags, self.judge, self.control, strict=True)
            ]
            for with_control in (True, False)
        }

    def contrasts(self, size: int, *, with_control: bool) -> list[Contrast | None]:
        """On the queue's first labels: each language's, and then that of several together."""
        places = self._places[with_control]
        queue, numbers = self._queue[:size], np.arange(len(self._queue[:size]))
        keys, values = np.array([each.content_key for each in queue]), np.array([each.value for each in queue])
        names, classes = np.unique(values, return_inverse=True)
        items = LabelledItems(
            keys, keys, np.zeros(len(keys)), classes, names.tolist(), lambda: (np.fromiter(queue, object), values)
        )
        pool = {place: StratumSize(count, count) for place, count in Counter(places).items()}
        codes = np.array([list(pool).index(places[key]) for key in keys.tolist()])
        labels, weights = weighed(pool, Labels(items, numbers, codes, list(pool)))
        said = values[labels.numbers]
        observed = Observed(labels, weights, said, self.favoured[labels.content_keys].astype(bool) != (said == "b"))
        languages = [*self._languages, *[ALL] * (len(self._languages) > 1)]
        return [contrast_of(observed.in_language(language), keys[:0]) for language in languages]


def of_answer_order(
    seed: int, bias: float, *, languages: Sequence[str] = (LANGUAGE,), sizes: Sequence[int] = SIZES
) -> Found:
    """This check needs no labels, so no sample is drawn."""
    rng, found, nothing = np.random.default_rng(seed), [], Replay(seed)
    for size in sizes:
        one, other = leanings.in_both_orders(rng, size, bias)
        tags = np.resize(languages, size)
        calls = [
            _calls(np.where(one, "a", "b"), language=tags),
            _calls(np.where(other, "b", "a"), language=tags, swapped=True),
        ]
        found.append(_of_position(_PAIRS, calls, nothing))
    return found


def of_passage_order(seed: int, bias: float = 0, churn: float = 0, *, sizes: Sequence[int] = SIZES) -> Found:
    """As with `miyar judge --labelled --swap`: only the queue, which is rich in failures, is judged again."""
    pool = 3 * max(sizes)
    first, again, turned = leanings.with_passages_reversed(np.random.default_rng(seed), pool, bias, churn)
    replay = Replay(seed)
    replay.add_run(Run(first, [first.astype(float)], range(pool)))
    replay.sample(more=max(sizes))

    def made(passes: Flags, **columns: object) -> pd.DataFrame:
        return _calls(np.where(passes, *CRITERION.classes), is_numbered=True, **columns)

    found, further = [], [made(again), made(turned, reversed=True)]
    for size in sizes:
        queued = replay.queue(size)
        found.append(_of_position(CRITERION, [made(first), *(each.iloc[queued] for each in further)], replay))
    return found


def _of_position(criterion: Criterion, parts: list[pd.DataFrame], replay: Replay) -> tuple[bool, bool]:
    calls, judge = pd.concat(parts, ignore_index=True).assign(key=lambda frame: frame.index), Judge("0")
    verdicts = daily_verdicts(calls, VerdictRule(judge, criterion, _READING, replay.seed))
    judged = JudgeVerdicts(judge, None, _READING, verdicts, calls=calls[calls["content_key"].duplicated(keep=False)])
    study = Study(criterion, [judged], replay.member_frame(), CountedLabels(), Config())
    return _found(row.finding for row in position_rows(study, judged))


def _calls(values: np.ndarray, **columns: object) -> pd.DataFrame:
    names = list(map(str, range(len(values))))
    usual = {"language": LANGUAGE, "run": "", "generator": "", "score": np.nan, "has_text": True}
    flags = dict.fromkeys(("swapped", "reversed", "is_numbered", "after_label"), False)
    own = {
        "content_key": range(len(values)),
        "item": names,
        "case": names,
        "case_code": range(len(values)),
        "value": values,
    }
    return pd.DataFrame(own | usual | flags | columns)


def _found(findings: Iterable[Finding]) -> tuple[bool, bool]:
    found = set(findings)
    return "bias" in found, found == {"no_bias"}


_FOUR = ("ar", "en", "fa", "he")
_STRICT, _LENIENT, _RARELY_FAILING = Rater(0.6, 0.5), Rater(0.6, 0.92), Rater(pass_rate=0.9)
_BIASED = Rater(bias=0.07)
# By name and true bias, in points.
ON_ANSWERS = {
    ("Stratified", 0): partial(of_answers, world=Answers()),
    ("Uniform", 0): partial(of_answers, world=Answers(), is_uniform=True),
    ("90% pass", 0): partial(of_answers, world=Answers(_RARELY_FAILING, _RARELY_FAILING, people=_RARELY_FAILING)),
    ("Four languages", 0): partial(of_answers, world=Answers(), languages=_FOUR),
    ("Pairs", 0): partial(of_answers, world=Answers(are_pairs=True)),
    ("A strict judge", 0): partial(of_answers, world=Answers(_STRICT)),
    ("A weak control", 0): partial(of_answers, world=Answers(control=Rater(2))),
    ("A strict control", 0): partial(of_answers, world=Answers(control=_STRICT)),
    ("Twice the lead, and a lenient control", 0): partial(of_answers, world=Answers(control=_LENIENT, lead=1)),
    ("Stratified", 7): partial(of_answers, world=Answers(_BIASED)),
    ("Uniform", 7): partial(of_answers, world=Answers(_BIASED), is_uniform=True),
    ("Pairs", 7): partial(of_answers, world=Answers(_BIASED, are_pairs=True)),
    ("Stratified", 15): partial(of_answers, world=Answers(Rater(bias=0.15))),
}
ON_POSITION = {
    ("Pairs", 0): partial(of_answer_order, bias=0),
    ("Pairs, four languages", 0): partial(of_answer_order, bias=0, languages=_FOUR),
    ("Passages", 0): partial(of_passage_order),
    ("Pairs", 7): partial(of_answer_order, bias=0.07),
    ("Passages, flips one way", 7): partial(of_passage_order, bias=0.07),
    ("Passages, flips both ways", 7): partial(of_passage_order, churn=0.07),
}
