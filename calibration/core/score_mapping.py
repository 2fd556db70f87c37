"""How a judge's numbers become pass and fail."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

from calibration.core.config import Config
from calibration.core.criteria import Criterion
from calibration.core.errors import MiyarError
from calibration.core.records import Scoring
from calibration.core.scale import Scale

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


Scores = TypeVar("Scores", float, "NDArray[np.float64]", "pd.Series[float]")


@dataclass(frozen=True)
class ScoreMapping:
    """The range of a judge's numbers, and the worst that passes: in general, and in some languages."""

    scale: Scale
    threshold: float
    first_threshold: float
    by_language: dict[str, float] = field(default_factory=dict)
    lower_is_better: bool = False

    def upward(self, scores: Scores) -> Scores:
        """The scores, turned round on their scale if need be so that higher is better. Twice is none."""
        return self.scale.low + self.scale.high - scores if self.lower_is_better else scores

    def passes(self, score: float, language: str) -> bool:
        threshold = self.threshold_in(language)
        return score <= threshold if self.lower_is_better else score >= threshold

    def threshold_in(self, language: str) -> float:
        return self.by_language.get(language, self.threshold)

    def is_tuned(self, language: str) -> bool:
        return self.threshold_in(language) != self.first_threshold

    @property
    def has_tuned(self) -> bool:
        return {self.threshold, *self.by_language.values()} != {self.first_threshold}

    def as_first(self) -> "ScoreMapping":
        return replace(self, threshold=self.first_threshold, by_language={})


def score_mapping(scoring: Scoring, criterion: Criterion, config: Config, pass_at: float | None = None) -> ScoreMapping:
    """The threshold comes from the flag, then miyar.toml, then the file, then the criterion's default."""
    declared = config.judge(scoring.judge.name)
    scale = scoring.scale or declared.scale or criterion.scale
    lower_is_better = scoring.lower_is_better if declared.lower_is_better is None else declared.lower_is_better
    default = criterion.default_threshold(scale)
    flag_stands = declared.threshold in (None, scoring.overruled_threshold)
    sources = {
        "--pass-at": pass_at if pass_at is not None else scoring.flag_threshold if flag_stands else None,
        "miyar.toml": declared.threshold,
        "its file": scoring.file_threshold,
        "the default": scale.low + scale.high - default if lower_is_better else default,
    }
    source, threshold = next((source, value) for source, value in sources.items() if value is not None)
    in_file = {} if source in ("--pass-at", "miyar.toml") else scoring.file_thresholds
    adopted = {} if pass_at is not None else config.tuned_thresholds(scoring.names, criterion.name)
    for where, values in ((source, [threshold]), ("its file", in_file.values()), ("miyar.toml", adopted.values())):
        for value in values:
            if not scale.holds(value):
                raise MiyarError(
                    f"The judge {scoring.judge.name} is on the scale {scale}, and its threshold in {where} is "
                    f"{value:g}. Change the threshold, or give the judge's range with --scale."
                )
    first = threshold if scoring.first_threshold is None else scoring.first_threshold
    return ScoreMapping(scale, threshold, first, in_file | adopted, lower_is_better)
