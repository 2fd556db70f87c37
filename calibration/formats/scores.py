"""Turns a tool's scores into judges' ratings: which judge each metric is, and what it rates."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from calibration.core.criteria import FAIL, PASS, UNNAMED
from calibration.core.judges import canonical_config, without_secrets
from calibration.core.names import key_of, visible
from calibration.core.scale import UNIT, Scale
from calibration.core.wording import listed
from calibration.formats import cells
from calibration.formats.cases import OWN_WORDING, Case, Override, Score, by_metric
from calibration.formats.metrics import Metric, bare_name, known_metric
from calibration.formats.rating import FromMetric, Rating
from calibration.formats.reading import Reading


class _Judge(NamedTuple):
    name: str
    criterion: str
    scale: Scale | None
    lower_is_better: bool | None
    takes_pass_at: bool


class ScoreReader:
    """For the cases of one table."""

    def __init__(self, tool: str, cases: list[Case], reading: Reading) -> None:
        self._tool, self._reading = tool.lower().replace(" ", "-"), reading
        self._scores = by_metric(cases)
        self._name = _without_metric(reading.flags.judge or self._tool, self._scores)
        self._known = {name: known_metric(name) or known_metric(each[0].kind) for name, each in self._scores.items()}
        self._judges = {name: self._judge(name, scores) for name, scores in self._scores.items()}
        self._configs: dict[str, str] = {}
        others = [name for name, judge in self._judges.items() if not judge.takes_pass_at]
        if reading.flags.pass_at is not None and others:
            reading.note(f"--pass-at is not applied to {listed(others)}. Give each its own threshold in miyar.toml.")
        if varied := [name for name, each in self._scores.items() if OWN_WORDING in each[0].settings.values()]:
            reading.note(
                f"miyar will not notice if the rubric of {listed(varied)} changes, since the rubric differs by case."
            )
        if empty := [name for name, each in self._scores.items() if all(map(_is_unscored, each))]:
            reading.note(f"There is no score at all from {listed(empty)}. Check the judge's key, model and logs.")

    def _judge(self, name: str, scores: list[Score]) -> _Judge:
        flags, config, known = self._reading.flags, self._reading.config, self._known[name]
        judge, is_alone = f"{self._name}/{visible(name)}", len(self._scores) == 1
        own = config.own_table(judge)
        # A flag is for what the file does not say. Among several metrics, it is for those that it can be meant for.
        numbers = [number for score in scores if (number := cells.value(score.value).number) is not None]
        stated = flags.scale or config.judge(judge).scale
        is_unknown = not known or 2 * sum(map(known.scale.holds, numbers)) < len(numbers)
        fits = stated and (is_alone or (is_unknown and all(map(stated.holds, numbers))))
        scale = own.scale or (stated if fits else known.scale if known else UNIT if stated else None)
        is_lower = self._direction(scores[0].lower_is_better, known)
        takes_pass_at = is_alone or (
            not is_lower
            and not scores[0].is_derived
            and (flags.pass_at is None or (scale or UNIT).holds(flags.pass_at))
        )
        return _Judge(judge, own.criterion or self._criterion(name, judge), scale, is_lower, takes_pass_at)

    def _direction(self, in_file: bool | None, known: Metric | None) -> bool | None:
        """Whether lower is better. None leaves that to what the project knows of the judge."""
        is_flagged = self._reading.flags.lower_is_better
        if is_flagged and len(self._scores) == 1:
            return True
        if in_file is not None:
            return in_file
        return known.lower_is_better if known else is_flagged or None

    def _criterion(self, name: str, judge: str) -> str:
        known = self._known[name] or Metric(general=True)
        stated = self._reading.flags.criterion or self._reading.config.judge(judge).criterion
        is_taken = any(each and each.criterion == stated for each in self._known.values())
        if stated and (len(self._scores) == 1 or (known.general and not is_taken)):
            return stated
        # A rubric that the user has named rates what they named it.
        is_named = known.criterion == UNNAMED and not known_metric(name)
        own = bare_name(self._scores[name][0].rates or name)
        return own if is_named else known.criterion or own

    def criterion_of(self, metric: str) -> str:
        return self._judges[metric].criterion

    def rating(self, base: Rating, score: Score) -> Rating:
        judge, value = self._judges[score.metric], cells.value(score.value)
        unshown = tuple(sorted(key for key, each in score.settings.items() if each is None))
        return replace(
            base,
            role="judge",
            rater=judge.name,
            metric=FromMetric(score.metric, score.is_derived, judge.takes_pass_at, unshown),
            criterion=judge.criterion,
            value=value,
            value_scale=judge.scale,
            lower_is_better=judge.lower_is_better,
            threshold=base.threshold if score.threshold is None else cells.value(score.threshold),
            judge_model=without_secrets(score.model or "") or base.judge_model,
            judge_config=self._config(score, base.judge_config),
            reason=score.reason,
            claims=score.claims,
            column=score.metric,
            passed=score.passed,
            error=score.error or (base.error if value.is_missing else None),
        )

    def label(self, base: Rating, override: Override) -> Rating:
        """A rating of the whole case is about the criterion that was judged, where there is only one."""
        judged = {judge.criterion for judge in self._judges.values()}
        if override.metric in self._judges:
            criterion = self._judges[override.metric].criterion
        elif override.metric:
            known = known_metric(override.metric)
            criterion = (known and known.criterion) or bare_name(override.metric)
        else:
            criterion = judged.pop() if len(judged) == 1 else self._reading.flags.criterion or UNNAMED
        return replace(
            base,
            role="reviewer",
            rater=visible(override.reviewer) or self._reading.flags.reviewer or f"{self._tool} user",
            criterion=criterion,
            value=cells.value(
                (PASS if override.value else FAIL) if isinstance(override.value, bool) else override.value
            ),
            reason=override.note,
            blind=False,
            error=None,
        )

    def _config(self, score: Score, own: str | None) -> str:
        """A default is left out, so that a file which does not show it gives the same judge."""
        key = repr((score.metric, score.settings, own))
        if key not in self._configs:
            settings = {name: each for name, each in score.settings.items() if each}
            identity = {"framework": self._tool, "metric": key_of(score.metric.partition("#")[0])}
            self._configs[key] = canonical_config({**cells.mapping(own or {}), **settings, **identity})
        return self._configs[key]


def _without_metric(name: str, metrics: Iterable[str]) -> str:
    """`NAME/metric`, with or without a fingerprint, chooses one of the judges of NAME, and is no new name."""
    own, _, metric = name.partition("/")
    typed = {key_of(metric), key_of(metric.rpartition("@")[0])}
    return own if metric and not typed.isdisjoint(map(key_of, metrics)) else name


def _is_unscored(score: Score) -> bool:
    return bool(score.error) or cells.value(score.value).is_missing
