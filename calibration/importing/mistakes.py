"""Holds an import against what the project has, so that a slip in a file is not laid on the judge."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

import numpy as np

from calibration.core.criteria import Criterion, mirrored
from calibration.core.errors import MiyarError, quoted
from calibration.core.judges import Judge
from calibration.core.records import Batch, Label, Scoring, Verdict
from calibration.core.score_mapping import score_mapping
from calibration.core.shell import shell_word
from calibration.core.wording import counted
from calibration.importing.labels import UnnamedLabels
from calibration.importing.results import LabelAgreement
from calibration.ratings.labels import counted_labels
from calibration.stats import measures, posterior
from calibration.store import labels as stored_labels
from calibration.store import verdicts as stored_verdicts
from calibration.store.workspace import Workspace

_AS_IS = "Nothing has been stored. If the file is right after all, import it with --as-is."
_LEAST_COMPARED, _LEAST_COPIED = 10, 20
_SURE = 0.995
_ALIKE = 0.85


class _Met(NamedTuple):
    """A label beside a verdict, of which at least one is new. `is_first` says that the item had no other label."""

    judge: Judge
    reviewer: str
    label: str
    verdict: str
    is_new_label: bool
    is_new_verdict: bool
    is_first: bool


class ImportChecks:
    """What the batch's new ratings come to beside the stored ones."""

    def __init__(self, workspace: Workspace, batch: Batch, judges_before: Sequence[Scoring]) -> None:
        self._workspace, self._batch, self._stored = workspace, batch, judges_before
        self._brought: dict[tuple[Judge, str], list[Verdict]] = defaultdict(list)
        for each in batch.verdicts:
            self._brought[each.judge, each.criterion].append(each)
        self._met = {name: list(self._meetings(criterion)) for name, criterion in batch.criteria.items()}

    def agreement(self) -> list[LabelAgreement]:
        rows = []
        for name, met in self._met.items():
            for judge in dict.fromkeys(each.judge for each in met):
                table = self._table(name, [each for each in met if each.judge == judge])
                kappa = float(measures.kappa(table))
                counts = {"labels": int(table.sum()), "agree": int(table.trace())}
                rounded = None if np.isnan(kappa) else round(kappa, 10)
                rows.append(LabelAgreement(criterion=name, judge=judge.name, kappa=rounded, **counts))
        return rows

    def differing_verdicts(self) -> int:
        """Count the new verdicts that contradict a stored one on the same call, and warn of them."""
        differing: Counter[tuple[str, int]] = Counter()
        for scoring in (each for each in self._stored if (each.judge, each.criterion) in self._brought):
            new = self._brought[scoring.judge, scoring.criterion]
            with self._workspace.store.reading() as db:
                stored = stored_verdicts.said_in_calls(db, scoring, (each.content_key for each in new))
            for each in new:
                said = stored.get((each.run, each.item, each.repeat, each.swapped, each.reversed), {})
                if said and (each.value, each.score) not in said:
                    differing[scoring.judge.name, max(said.values())] += 1
        self._batch.warnings += [
            f"{counted(count, 'verdict')} of {name} differ from those that import {number} stored for the same items "
            "and run. Both are kept, as if the judge had been asked twice. If this file corrects that one, run "
            f"`miyar withdraw {number}`."
            for (name, number), count in sorted(differing.items())
        ]
        return differing.total()

    def stop_likely_mistakes(self, unnamed: UnnamedLabels, doubts: Sequence[str]) -> None:
        if found := next(chain(doubts, self._likely_mistakes(unnamed)), None):
            raise MiyarError(f"{found} {_AS_IS}")

    def _likely_mistakes(self, unnamed: UnnamedLabels) -> Iterator[str]:
        yield from self._doubtful_models()
        for name, met in self._met.items():
            yield from self._inverted(name, [each for each in met if each.is_first])
            yield from self._copied(name, unnamed.get(name, {}))

    def _meetings(self, criterion: Criterion) -> Iterator[_Met]:
        config, new = self._workspace.config, [each for each in self._batch.labels if each.criterion == criterion.name]
        with self._workspace.store.reading() as db:
            earlier = counted_labels(stored_labels.labels(db, criterion.name), criterion, config).counted
        fresh = counted_labels(new, criterion, config).counted
        if not fresh and not earlier:
            return
        from calibration.ratings.verdicts import VerdictRule, daily_verdict

        scorings = {
            each.judge: each for each in (*self._stored, *self._batch.scorings) if each.criterion == criterion.name
        }
        for judge, scoring in scorings.items():
            calls: dict[int, list[Verdict]] = defaultdict(list)
            for each in self._brought.get((judge, criterion.name), ()):
                if each.content_key in fresh or each.content_key in earlier:
                    calls[each.content_key].append(each)
            brought = set(calls)
            with self._workspace.store.reading() as db:
                for each in stored_verdicts.verdicts(db, scoring, fresh.keys() - brought):
                    calls[each.content_key].append(each)
            verdict_rule = VerdictRule(judge, criterion, score_mapping(scoring, criterion, config), config.seed)
            for content_key, own in calls.items():
                label: Label = fresh.get(content_key) or earlier[content_key]
                call, seen = daily_verdict(own, label.language, verdict_rule)
                said, verdict = criterion.class_of(label.value or ""), mirrored(seen) if call.swapped else seen
                if said in criterion.classes and verdict in criterion.classes:
                    is_first = label.drawn != "picked" and not (content_key in fresh and content_key in earlier)
                    yield _Met(
                        judge, label.reviewer, said, verdict, content_key in fresh, content_key in brought, is_first
                    )

    def _table(self, criterion: str, met: Sequence[_Met]) -> measures.Floats:
        classes, counts = self._batch.criteria[criterion].classes, Counter((each.label, each.verdict) for each in met)
        return np.array([[counts[label, verdict] for verdict in classes] for label in classes], dtype=float)

    def _inverted(self, criterion: str, met: Sequence[_Met]) -> Iterator[str]:
        """Where one of several judges is against a reviewer, it is the judge that is the wrong way round."""
        pairs: dict[tuple[Judge, str], list[_Met]] = defaultdict(list)
        for each in met:
            pairs[each.judge, each.reviewer].append(each)
        tables = {pair: self._table(criterion, own) for pair, own in pairs.items() if len(own) >= _LEAST_COMPARED}
        inverted = {pair for pair, table in tables.items() if self._is_worse_than_chance(table)}
        # A judge that is against people in a pair's other order has a position bias, which its own check reports.
        is_scored = self._batch.criteria[criterion].kind != "preference"
        for judge, reviewer in (pair for pair in tables if pair in inverted):
            table, own = tables[judge, reviewer], pairs[judge, reviewer]
            found = f"{reviewer} agrees with {judge.name} on only {table.trace():.0f} of {table.sum():.0f} items"
            found += ", which is plainly worse than chance."
            if any(each.is_new_label for each in own) and {each for each in tables if each[1] == reviewer} <= inverted:
                yield f"{found} Check whether the labels, or the verdicts, are the wrong way round."
            elif (
                is_scored
                and any(each.is_new_verdict for each in own)
                and {each for each in tables if each[0] == judge} <= inverted
            ):
                yield f"{found} If the judge's low numbers pass, add --lower-is-better."

    def _is_worse_than_chance(self, table: measures.Floats) -> bool:
        if not measures.kappa(table) < 0:
            return False
        draws = posterior.draw_counted_tables(table, seed=self._workspace.config.seed)
        return bool(np.mean(measures.kappa(draws) < 0) >= _SURE)

    def _copied(self, criterion: str, values: dict[int, tuple[str | None, float | None]]) -> Iterator[str]:
        """A reviewer may agree with a judge throughout. Only the judge's own file also has just the same rows."""
        others = [
            each
            for each in self._stored
            if each.criterion == criterion and (each.judge, criterion) not in self._brought
        ]
        for scoring in others if len(values) >= _LEAST_COPIED else ():
            with self._workspace.store.reading() as db:
                number = stored_verdicts.import_of_just(db, scoring, values)
            if number is not None:
                yield (
                    f"These labels are a copy of the verdicts of {scoring.judge.name} in import {number}, row for "
                    "row. A judge cannot be checked against itself. Import the file that people filled in."
                )

    def _doubtful_models(self) -> Iterator[str]:
        for new in dict.fromkeys(each.judge for each in self._batch.scorings):
            known = [each.judge.model for each in self._stored if each.judge.name == new.name and each.judge.model]
            if known and not new.model and not new.is_panel and all(each.judge != new for each in self._stored):
                yield (
                    f"These verdicts name no model, and {new.name} is stored with {quoted(known[-1])}. Without it "
                    "they count as a new judge, which must earn trust again. If the model is the same, add "
                    f"--model {shell_word(known[-1])}."
                )
            if new.model and new.model not in known:
                for model in sorted(each for each in known if _is_near_miss(new.model, each)):
                    yield (
                        f"The model {quoted(new.model)} is nearly {quoted(model)}, which {new.name} is stored with. A "
                        "different model counts as a new judge, which must earn trust again. If it is the same "
                        "model, spell it as it is stored."
                    )


def _is_near_miss(typed: str, stored: str) -> bool:
    """Other digits mean another version. Other case, punctuation, provider or a letter or two mean a slip."""
    one, other = (re.sub(r"[\W_]", "", each.casefold().rpartition("/")[2]) for each in (typed, stored))
    has_same_digits = re.findall(r"\d", one) == re.findall(r"\d", other)
    is_alike = sorted(one) == sorted(other) or SequenceMatcher(None, one, other).ratio() >= _ALIKE
    return has_same_digits and is_alike
