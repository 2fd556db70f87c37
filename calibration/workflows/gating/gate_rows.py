"""The gate's ruling on one judge and criterion, in each language of a run."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from calibration.analysis import gate as rule
from calibration.analysis.scores import Score, by_error_rates, in_all, seed_in, tally_of
from calibration.certification.candidates import known_passing
from calibration.certification.recording import by_language
from calibration.model.decisions import Decision, DecisionKey
from calibration.model.gates import GateRow
from calibration.model.judges import exact_name
from calibration.model.languages import ALL
from calibration.model.readings import ScoreReading, score_reading
from calibration.model.records import Scoring, timestamp
from calibration.model.results import JudgeStatus
from calibration.stats.correction import ErrorRates
from calibration.stats.error_counts import label_count, merged
from calibration.workflows.runs import run_verdicts
from calibration.workspace import Workspace


class GatedJudge:
    def __init__(
        self,
        workspace: Workspace,
        known: Mapping[DecisionKey, JudgeStatus],
        scoring: Scoring,
        decisions: Mapping[DecisionKey, Decision],
        placed: pd.DataFrame,
    ) -> None:
        """`placed` holds the run's items, and `known` the statuses that the project's own rounds give."""
        self._known, self._config, self._all_decisions = known, workspace.config, decisions
        self.judge, self.criterion = scoring.judge, workspace.criterion(scoring.criterion)
        self.is_pair = self.criterion.kind == "preference"
        self._decided = by_language(decisions, self.judge, self.criterion.name)
        self._reading = self._reading_of(scoring)
        self.verdicts = run_verdicts(workspace, scoring.judge, self.criterion, self._reading, placed)
        self._items = {str(tag): int(count) for tag, count in placed.groupby("language").size().items()}
        self._all_items = len(placed)

    def _reading_of(self, scoring: Scoring) -> ScoreReading:
        """The decisions' thresholds stand in for the file's. One that a flag or miyar.toml gives is read as given."""
        decided = {tag: each.threshold for tag, each in self._decided.items() if each.threshold is not None}
        on_scale = score_reading(scoring, self.criterion, self._config).scale.holds
        lent = {tag: threshold for tag, threshold in decided.items() if on_scale(threshold)}
        scoring = replace(scoring, file_thresholds=scoring.file_thresholds | lent)
        return score_reading(scoring, self.criterion, self._config)

    def rows(self, of_its_name: pd.DataFrame, fail_under: float | None) -> list[GateRow]:
        judged = of_its_name.groupby("language").size().to_dict()
        rows, scores = [], {}
        for language in self._items:
            own = self.verdicts[self.verdicts["language"] == language]
            # Where another version of the judge rated a language, that version answers for it.
            if len(own) or language not in judged:
                score = scores[language] = self._score(language, own)
                has_scores = bool(own["score"].notna().any())
                rows.append(self._row(language, score, judged.get(language, 0), fail_under, has_scores=has_scores))
        return [*rows, self._figures(ALL, in_all(scores), len(of_its_name))]

    def _score(self, language: str, verdicts: pd.DataFrame) -> Score:
        tally, decision = tally_of(verdicts, self.criterion), self._decided.get(language)
        if self.is_pair:
            return Score(tally, note="A preference has no pass rate.")
        if decision is None or decision.audit_ended_at or self._changed(decision) or self._is_overtaken(language):
            return Score(tally, note="No decision gives the judge's error rates.")
        counts = merged(decision.errors)
        rates = ErrorRates(counts, seed=seed_in(language, self._config.seed))
        return by_error_rates(tally, rates, round(label_count(counts)))

    def _changed(self, decision: Decision) -> list[str]:
        passing = known_passing(self._config, decision.terms, self.criterion, has_labels=False)
        return decision.terms.changed(self._config.policy, self.criterion, self._reading, decision.language, passing)

    def _status(self, language: str) -> JudgeStatus | None:
        return self._known.get((self.judge.name, self.criterion.name, self.judge.fingerprint, language))

    def _is_overtaken(self, language: str) -> bool:
        status = self._status(language)
        return bool(status and status.decision and (status.decision.suspended or status.decision.settings_changed))

    def _row(self, language: str, score: Score, judged: int, fail_under: float | None, *, has_scores: bool) -> GateRow:
        decision, bounds = self._decided.get(language), rule.bounds_in(self._config, self.criterion.name, language)
        fail_under = bounds.fail_under if fail_under is None else fail_under
        fail_under = None if self.is_pair else fail_under
        changed = self._changed(decision) if decision else []
        if decision and decision.threshold is None and has_scores:
            changed.append("the verdicts, from words to scores")
        faults = [
            each for each in rule.status_faults(self._status(language)) if each.ruling == "not_trusted" or not changed
        ]
        faults = faults or list(rule.trust_faults(decision, language, changed, timestamp()))
        is_trusted = not faults
        if not self._decided and not self._status(language) and (why := self._why_undecided()):
            faults = [rule.Fault("no_evidence", why)]
        shares = rule.shares_of(score.tally, self._items[language], judged)
        faults += rule.share_faults(score.tally, shares, bounds, decision)
        if not score.tally.verdicts and not faults:
            faults.append(rule.Fault("no_evidence", "The judge has no verdict in this language."))
        if score.rate or not faults:
            faults += rule.score_faults(score, fail_under)
        return self._figures(language, score, judged).model_copy(
            update={
                "ruling": rule.first_of([each.ruling for each in faults]),
                "reasons": [each.reason for each in faults],
                "trusted_until": decision.expires_at if decision and is_trusted else None,
                "fail_under": fail_under,
                "within_noise": rule.is_within_noise(score, fail_under),
            }
        )

    def _why_undecided(self) -> str | None:
        judge, own = self.judge, (self.judge.name, self.criterion.name)
        others = [each for each in self._all_decisions.values() if (each.judge, each.criterion) == own]
        if not others:
            return None
        last = max(others, key=lambda each: each.decided_at)
        if judge.model is None:
            return (
                f"These verdicts do not name their model. If it has not changed, add --model {shlex.quote(last.model)}."
            )
        what = "prompt or settings" if judge.model == last.model else f"model ({last.model} to {judge.model})"
        return (
            f"The judge has changed its {what}. The decision is on {exact_name(last.judge, last.fingerprint)}, "
            f"and this is {judge.exact_name}."
        )

    def _figures(self, language: str, score: Score, judged: int) -> GateRow:
        items = self._items.get(language, self._all_items)
        shares = rule.shares_of(score.tally, items, judged)
        return GateRow(
            criterion=self.criterion.name,
            judge=self.judge.name,
            language=language,
            fingerprint=self.judge.fingerprint,
            items=items,
            share=items / self._all_items,
            ruling="passed",
            blocks=False,
            reasons=[],
            trusted_until=None,
            judge_pass_rate=score.tally.pass_rate,
            corrected_pass_rate=score.estimate,
            fail_under=None,
            within_noise=False,
            refusal_share=shares.refusals,
            unscored_share=shares.unscored,
            unjudged_share=shares.unjudged,
        )
