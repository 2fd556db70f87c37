"""What a judge's calls take in tokens, time and money."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median

from calibration.core.judges import Judge
from calibration.core.languages import ALL
from calibration.judges import calls
from calibration.judges.calls import CallUsage
from calibration.judges.results import ProjectedUsage, Usage
from calibration.store.workspace import Workspace


class CallCosts:
    """A judge's answered calls, by language."""

    def __init__(self, workspace: Workspace, judge: Judge, criterion: str) -> None:
        self._settings = judge.settings
        with workspace.store.reading() as db:
            spent = calls.spent(db, judge, criterion)
        # Today's price also prices earlier calls, unless the table has moved on to another model.
        table = workspace.config.judge(judge.name)
        if table.price and table.model == judge.model:
            spent = [each._replace(cost=table.price.of(each.input_tokens, each.output_tokens)) for each in spent]
        self._by_language: dict[str, list[CallUsage]] = defaultdict(list)
        for each in spent:
            self._by_language[each.language].append(each)

    def _usage(self, language: str) -> Usage:
        spent, cost = self._by_language[language], self._call_cost(language)
        return Usage(
            language=language,
            calls=len(spent),
            input_tokens=_mean(each.input_tokens for each in spent),
            output_tokens=_mean(each.output_tokens for each in spent),
            seconds=_median(each.seconds for each in spent),
            cost_per_1000=None if cost is None else 1000 * cost * self._calls_an_item(spent),
        )

    def by_language(self, traffic: Counter[str]) -> list[Usage]:
        """Usage in each language, and last in all, with the languages weighted as in `traffic`."""
        rows = [self._usage(language) for language in sorted(traffic)]
        shares = {language: count / traffic.total() for language, count in traffic.items()}
        pooled = {
            name: _weighted({row.language: getattr(row, name) for row in rows}, shares)
            for name in ("input_tokens", "output_tokens", "cost_per_1000")
        }
        seconds = _median(each.seconds for language in traffic for each in self._by_language[language])
        return [*rows, Usage(language=ALL, calls=sum(row.calls for row in rows), seconds=seconds, **pooled)]

    def projected(self, traffic: Counter[str], judged_daily: float | None) -> list[ProjectedUsage]:
        def daily_cost(row: Usage) -> float | None:
            if judged_daily is None or row.cost_per_1000 is None:
                return None
            share = 1 if row.language == ALL else traffic[row.language] / traffic.total()
            return judged_daily * share * row.cost_per_1000 / 1000

        return [ProjectedUsage(**row.model_dump(), daily_cost=daily_cost(row)) for row in self.by_language(traffic)]

    def cost_of(self, calls_by_language: Counter[str]) -> float | None:
        return _weighted({language: self._call_cost(language) for language in calls_by_language}, calls_by_language)

    def _call_cost(self, language: str) -> float | None:
        return _mean(each.cost for each in self._by_language[language])

    def _calls_an_item(self, spent: Sequence[CallUsage]) -> float:
        """In daily use. Swaps and repeats that were made as a check do not count."""
        orders = {(each.content_key, each.other_order and self._settings.get("both_orders", False)) for each in spent}
        return (
            int(str(self._settings.get("mean_of", 1))) * len(orders) / len({content_key for content_key, _ in orders})
        )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def _weighted(values: Mapping[str, float | None], weights: Mapping[str, float]) -> float | None:
    """Unknown if any part is."""
    known = [value * weights[language] for language, value in values.items() if value is not None]
    return float(sum(known)) if len(known) == len(values) else None
