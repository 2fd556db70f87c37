"""One judge's rows of the gate: for each language of a run, whether it may pass, and on what."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from calibration.agreement.pass_rates import seed_in
from calibration.core.config import Bounds
from calibration.core.criteria import UNSCORED
from calibration.core.languages import ALL
from calibration.core.records import Scoring
from calibration.core.results import Estimate, Reason, reason_fields
from calibration.gating import baseline, faults, needs, rates
from calibration.gating.answers import NONE, Run, RunPart, count
from calibration.gating.bounds import bounds_in
from calibration.gating.evidence import GateContext
from calibration.gating.faults import Fault
from calibration.gating.needs import Wanted
from calibration.gating.rater import JudgeOnRun
from calibration.gating.results import GateRow, RestsOn, first_of
from calibration.routing.results import PEOPLE
from calibration.stats import run_rate

_NAME_EACH_RUN = "That counts its earlier imports too: give each a --run of its own."


class LabelRequest(NamedTuple):
    """Labels that would settle something, and the answers that they are drawn from.

    `is_routed` says that they are those which a split leaves to people, and so no random sample.
    """

    answers: pd.DataFrame
    wanted: list[Wanted]
    is_routed: bool = False


@dataclass
class CheckedRow:
    """A row, with what stands behind it. `needs` are in the order in which they are queued."""

    row: GateRow
    parts: list[run_rate.RatePart] = field(default_factory=list)
    needs: list[LabelRequest] = field(default_factory=list)
    change: baseline.BaselineChange | None = None
    lacks_questions: bool = False


class GatedJudge:
    """Checks one judge's verdicts on a run, in each of the `languages` that it is the gate's judge of."""

    def __init__(self, run: Run, scoring: Scoring, evidence: GateContext, languages: Collection[str]) -> None:
        self.languages = languages
        self._splits: dict[str, rates.Routed | None] = {}
        workspace = run.workspace
        self.run, self._evidence, self._config = run, evidence, workspace.config
        self.judge, self.criterion = scoring.judge, workspace.criterion(scoring.criterion)
        self.is_pair = self.criterion.kind == "preference"
        self._rater = JudgeOnRun(run, scoring, evidence)
        self.verdicts = self._rater.verdicts

    def by_language(self, of_its_name: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The run's answers by language, but for languages that only another version of the judge rated."""
        answers = self.run.answers(self.verdicts, of_its_name, self.criterion, self._evidence.labels(self.criterion))
        rated = set(of_its_name["language"].unique())
        groups = ((str(tag), own) for tag, own in answers.groupby("language") if tag in self.languages)
        return {tag: own for tag, own in groups if tag not in rated or (own["verdict"] != NONE).any()}

    def checked(
        self, answers: dict[str, pd.DataFrame], fail_under: float | None, before: dict[str, pd.DataFrame] | None
    ) -> list[CheckedRow]:
        """Check each language, and then all together. `before` has the baseline's answers, from `worth`."""
        found = [self._check(tag, own, fail_under, before) for tag, own in answers.items()]
        parts, everything = [part for each in found for part in each.parts], pd.concat(answers.values())
        pooled = self._figures(ALL, everything, run_rate.run_rate(parts))
        totals = {
            name: sum(getattr(each.row, name) or 0 for each in found) for name in ("labels_needed", "worse", "better")
        }
        return [
            *found,
            CheckedRow(
                pooled.model_copy(update=totals if before is not None else {"labels_needed": totals["labels_needed"]})
            ),
        ]

    def worth(self, language: str, answers: pd.DataFrame) -> pd.DataFrame:
        bounds = bounds_in(self._config, self.criterion.name, language)
        return baseline.worth(answers, trusts_judge=not any(self._rater.faults(language, answers, bounds)))

    def _check(
        self, language: str, answers: pd.DataFrame, fail_under: float | None, before: dict[str, pd.DataFrame] | None
    ) -> CheckedRow:
        bounds, decision = bounds_in(self._config, self.criterion.name, language), self._rater.decided.get(language)
        bound = None if self.is_pair else bounds.fail_under if fail_under is None else fail_under
        of_judge = list(self._rater.faults(language, answers, bounds))
        judge = None if of_judge or decision is None else self._rater.as_known(decision)
        self._splits[language], of_split = self._rater.split_in(language, answers, bounds)
        # A split that holds asks for labels of the rest, whatever the judge's trust.
        has_split = bound is not None and self._splits[language] is not None
        against_judge = [] if has_split or not of_judge else [*of_judge, *of_split]
        if against_judge and self._splits[language] and not before:
            reason = (
                "Add --fail-under X, the lowest pass rate that you accept. The judge is not trusted, and where "
                "it splits the work with people, the gate can check only the pass rate."
            )
            against_judge = [Fault(first_of([each.ruling for each in against_judge]), "split_needs_bound", reason)]
        found = None if self.is_pair else self._measured(language, answers, judge)
        checked = CheckedRow(
            self._figures(language, answers, found.rate if found else None), found.parts if found else []
        )
        of_run, of_rate = list(self._run_faults(language, answers, checked.row, bounds)), list[Fault]()
        of_rate += self._faults_by_part(language, answers, found, judge, bound, bounds, checked) if found else ()
        if before is not None and not self.is_pair:
            of_rate += self._baseline_faults(language, answers, before, bounds, checked)
        # Labels would be wasted on a run that fails whatever they say.
        if of_run or any(not each.wants_labels for each in of_rate):
            of_rate = [each for each in of_rate if not each.wants_labels]
        if any(each.ruling == "under_bound" for each in (*of_run, *of_rate)):
            checked.needs = []
        asked = checked.needs if any(each.wants_labels for each in of_rate) else []
        # With something to hold the run to, labels may settle it, and then the judge's trust is not in question.
        leans_on_judge = (bound is None and checked.change is None) or bool(asked)
        every = [*of_run, *of_rate, *(against_judge if leans_on_judge else ())]
        rests_on: RestsOn | None = found.rests_on if found and (bound is not None or checked.change) else "judge"
        is_unsettled = bool(of_run) or any(each.ruling != "under_bound" for each in every)
        checked.lacks_questions = any(each.lacks_questions for each in every)
        rate, change = found and found.rate, checked.change
        checked.row = checked.row.model_copy(
            update={
                "ruling": first_of([each.ruling for each in every]),
                **reason_fields(Reason(each.code, each.reason) for each in every),
                "rests_on": None if is_unsettled else rests_on,
                "labels_needed": sum(each.labels for need in asked for each in need.wanted),
                "trusted_until": decision.expires_at if decision and not of_judge else None,
                "fail_under": bound,
                "within_noise": bool(rate and bound is not None and rate.low < bound <= rate.high),
                "worse": change and change.worse,
                "better": change and change.better,
            }
        )
        return checked

    def _measured(self, language: str, answers: pd.DataFrame, judge: rates.TrustedJudge | None) -> rates.Measured:
        known, seed = self._evidence.labels(self.criterion), seed_in(language, self._config.seed)
        return rates.measured(answers, known, judge, self._splits[language], seed)

    def _rate_faults(
        self, answers: pd.DataFrame, found: rates.Measured, bound: float, checked: CheckedRow
    ) -> list[Fault]:
        wanted = []
        if found.rate and rates.ruling_on(found.rate, bound) == "no_evidence":
            # Once a part is settled, the whole is too if the rest is.
            rest = answers[
                ~answers["content_key"].isin(
                    [each for need in checked.needs for each in need.answers["content_key"].tolist()]
                )
            ]
            checked.needs.append(self._request(rest, bound, checked.row.language))
            wanted = checked.needs[-1].wanted
        return list(faults.of_rate(found.rate, bound, sum(each.labels for each in wanted), rates.dropped(answers)))

    def _request(self, answers: pd.DataFrame, bound: float, language: str) -> LabelRequest:
        """The answers that a split leaves to people, unless a random sample would take fewer labels."""
        wanted, rest = (
            needs.wanted_for(answers, self._evidence.labels(self.criterion), bound),
            rates.unlabelled(answers),
        )
        routed = self._splits[language]
        unsure = set(rest["content_key"][routed.of(rest) == PEOPLE].tolist()) if routed else set()
        if 0 < len(unsure) <= sum(each.labels for each in wanted):
            return LabelRequest(answers, needs.all_of(unsure), is_routed=True)
        return LabelRequest(answers, wanted)

    def _faults_by_part(
        self,
        language: str,
        answers: pd.DataFrame,
        whole: rates.Measured,
        judge: rates.TrustedJudge | None,
        bound: float | None,
        bounds: Bounds,
        checked: CheckedRow,
    ) -> Iterator[Fault]:
        """Each part's, and then those of the whole."""
        parts = list(self.run.parts(answers))
        for part in parts:
            for fault in self._part_faults(language, part, judge, bound, bounds, checked):
                yield fault._replace(reason=f"In {part.name} alone: {fault.reason}")
        for fault in self._rate_faults(answers, whole, bound, checked) if bound is not None else ():
            is_of_old_nights = not fault.wants_labels and any(each.is_latest for each in parts)
            yield fault._replace(reason=f"{fault.reason} {_NAME_EACH_RUN}") if is_of_old_nights else fault

    def _part_faults(
        self,
        language: str,
        part: RunPart,
        judge: rates.TrustedJudge | None,
        bound: float | None,
        bounds: Bounds,
        checked: CheckedRow,
    ) -> list[Fault]:
        """A small file among others may be a shard, and only blocks if it is under the bound."""
        too_short = list(faults.of_size(part.answers, bounds))
        found = [*too_short, *self._missing_cases(language, part.answers, bounds)] if part.is_latest else []
        found += self._system_faults(part.answers, judge, bounds) if not too_short else []
        if bound is not None and (measured := self._measured(language, part.answers, judge)).rate:
            is_spared = too_short and rates.ruling_on(measured.rate, bound) == "no_evidence"
            found += [] if is_spared else self._rate_faults(part.answers, measured, bound, checked)
        return found

    def _baseline_faults(
        self, language: str, answers: pd.DataFrame, before: dict[str, pd.DataFrame], bounds: Bounds, checked: CheckedRow
    ) -> list[Fault]:
        after = self.worth(language, self.run.of_latest_import(answers))
        earlier = before.get(language, after[:0])
        checked.change = change = baseline.change(earlier, after)
        found = list(faults.of_change(change, bounds))
        if change.ruling == "no_evidence":
            checked.needs += [
                LabelRequest(after, needs.all_of(change.unknown)),
                LabelRequest(earlier, needs.all_of(change.unknown_before)),
            ]
        return found

    def _run_faults(self, language: str, answers: pd.DataFrame, row: GateRow, bounds: Bounds) -> Iterator[Fault]:
        """Those that neither trust nor labels can make up for."""
        yield from faults.of_size(answers, bounds)
        yield from self._missing_cases(language, answers, bounds)
        yield from faults.over(
            "no_evidence", "The judge has no verdict on {} of items", row.unjudged_share, bounds, "max_unjudged"
        )
        decision = self._rater.decided.get(language)
        yield from self._system_faults(answers, self._rater.as_known(decision) if decision else None, bounds)

    def _system_faults(
        self, answers: pd.DataFrame, judge: rates.TrustedJudge | None, bounds: Bounds
    ) -> Iterator[Fault]:
        is_rated, silent = answers["verdict"] != NONE, judge.silent if judge else 0
        unseen = rates.unscored_claims(answers, 0) - rates.unscored_claims(answers, silent)
        refusals = (count(answers, answers["is_refusal"]) + unseen) / max(count(answers, is_rated), 1)
        empty = count(answers, answers["is_refusal"] & (answers["refusal"] == "empty")) / count(answers)
        yield from faults.over("under_bound", "The system refused {} of questions", refusals, bounds, "max_refusals")
        yield from faults.over("under_bound", "{} of the answers are empty", empty, bounds, "max_empty")

    def _missing_cases(self, language: str, answers: pd.DataFrame, bounds: Bounds) -> Iterator[Fault]:
        if (answers["label"] != NONE).any():
            yield from faults.of_missing_cases(
                answers, self._evidence.sets(self.criterion.name).get(language, []), bounds, self.judge.name
            )

    def _figures(self, language: str, answers: pd.DataFrame, rate: run_rate.RunRate | None) -> GateRow:
        placed, is_rated = self.run.placed, answers["verdict"] != NONE
        size = count(placed, placed["language"].isin(self.languages if language == ALL else [language]))
        rated, is_labelled = max(count(answers, is_rated), 1), answers["label"] != NONE
        return GateRow(
            criterion=self.criterion.name,
            judge=self.judge.name,
            language=language,
            fingerprint=self.judge.fingerprint,
            items=size,
            share=size / count(placed),
            labelled=count(answers, is_labelled),
            judge_pass_rate=None if self.is_pair else rates.judge_pass_rate(answers),
            corrected_pass_rate=Estimate(estimate=rate.estimate, low=rate.low, high=rate.high) if rate else Estimate(),
            refusal_share=count(answers, answers["is_refusal"]) / rated,
            unscored_share=count(answers, (answers["verdict"] == UNSCORED) & ~answers["left_out"]) / rated,
            unjudged_share=count(answers, ~is_rated & ~is_labelled) / size,
        )
