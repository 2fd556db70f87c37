"""Measures one judge in one language."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from calibration.agreement import estimates
from calibration.agreement.evidence import Evidence
from calibration.agreement.item_sets import ItemSet
from calibration.agreement.results import Checkpoint
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.criteria import Criterion
from calibration.core.languages import ALL
from calibration.core.results import Estimate
from calibration.stats import measures
from calibration.stats.checkpoints import refusing_tail
from calibration.stats.measures import Floats


class Cell:
    """The figures of some evidence. Each is worked out when it is first asked for.

    `unrated` counts the labelled items of the judge's runs that have no verdict of its own, not even a failed one.
    """

    def __init__(self, evidence: Evidence, criterion: Criterion, seed: int, unrated: int = 0) -> None:
        self.evidence, self.unrated, self._criterion, self._seed = evidence, unrated, criterion, seed

    @cached_property
    def estimator(self) -> estimates.Estimator:
        return estimates.Estimator(self.evidence.pool, self.evidence.labels, self._criterion.classes, self._seed)

    @cached_property
    def raw(self) -> Floats:
        """The table of counts, with no weights."""
        classes = self._criterion.classes
        return np.array(
            [[self.evidence.labels.counts[label, verdict] for verdict in classes] for label in classes], float
        )

    @property
    def compared(self) -> int:
        return len(self.evidence.compared)

    @property
    def only_class(self) -> str | None:
        """The one value, if people and the judge gave no other."""
        counts = self.evidence.labels.counts
        return next((name for name in self._criterion.classes if counts[name, name] == self.compared > 0), None)

    @cached_property
    def kappa(self) -> Estimate:
        return self.estimator.estimate(measures.kappa)

    @cached_property
    def missed_failures(self) -> Estimate:
        return self._error_rate(measures.missed_failures)

    @cached_property
    def false_alarms(self) -> Estimate:
        return self._error_rate(measures.false_alarms)

    @cached_property
    def unscored(self) -> Estimate:
        return estimates.unscored_share(self.evidence, self.unrated, self._criterion, self._seed)

    def checkpoint(self, tail: float, tried: int = 1) -> Checkpoint:
        """The rule's bounds. `tail` is on the side that grants trust, and those who were `tried` share it."""
        tails = refusing_tail(self.evidence.questions), tail / tried
        loss = self.estimator.error_bounds(measures.kappa_loss, tails, most=2)
        flipped = {"estimate": loss.estimate, "low": loss.high, "high": loss.low}
        rates = {
            name: Estimate() if self._is_pair else self.estimator.error_bounds(measure, tails, most=1)
            for name, measure in (
                ("missed_failures", measures.missed_failures),
                ("false_alarms", measures.false_alarms),
            )
        }
        kappa = Estimate(**{name: None if each is None else round(1 - each, 10) for name, each in flipped.items()})
        return Checkpoint(labels=self.evidence.questions, tried=tried, kappa=kappa, **rates)

    def labels_for(self, questions: int) -> int:
        """How many more labels reach that many. Labels on refusals and unscored verdicts do not count."""
        useful = (self.compared + 1) / (len(self.evidence.labels) + 1)
        return math.ceil(round((questions - self.evidence.questions) / useful, 9))

    @property
    def _is_pair(self) -> bool:
        return self._criterion.kind == "preference"

    def _error_rate(self, measure: Callable[[Floats], Floats]) -> Estimate:
        return Estimate() if self._is_pair else self.estimator.estimate(measure)


def cells_by_language(study: Study, judged: JudgeVerdicts, items: ItemSet | None = None) -> dict[str, Cell]:
    """A cell for each language and then the pooled one, on all the judge's items or on some."""
    gathered = study.evidence_of(judged) if items is None else study.builder(judged).by_language(items)
    unrated = [label.language for label in judged.unrated] if items is None else []
    cells = {
        language: Cell(
            evidence, study.criterion, study.config.seed, len(unrated) if language == ALL else unrated.count(language)
        )
        for language, evidence in gathered.items()
    }
    return cells | {ALL: next(iter(cells.values()))} if len(cells) == 2 else cells
