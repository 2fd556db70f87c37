"""A judge's verdicts on a run, and whether its trust covers them."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from calibration.agreement.pass_rates import seed_in
from calibration.certification.decisions.recording import by_language
from calibration.certification.decisions.records import Decision, Terms
from calibration.certification.results import JudgeStatus
from calibration.certification.rounds.candidates import known_passing
from calibration.core.clock import timestamp
from calibration.core.config import Bounds, Policy
from calibration.core.criteria import Criterion
from calibration.core.judges import exact_name
from calibration.core.records import Scoring
from calibration.core.results import reasons_of
from calibration.core.score_mapping import ScoreMapping, score_mapping
from calibration.core.shell import shell_word
from calibration.core.wording import listed
from calibration.gating import faults, rates
from calibration.gating.answers import NONE, Run, count
from calibration.gating.evidence import GateContext
from calibration.gating.faults import Fault
from calibration.panels.formula import Formula, Member
from calibration.ratings.runs import run_verdicts
from calibration.ratings.verdicts import averaging_of
from calibration.stats.correction import ErrorRates
from calibration.stats.error_counts import merged


class JudgeOnRun:
    """One judge's verdicts on a run. `decided` has the decisions on exactly this judge, by language."""

    def __init__(self, run: Run, scoring: Scoring, evidence: GateContext) -> None:
        workspace = run.workspace
        self._evidence, self._config = evidence, workspace.config
        self.judge, self.criterion = scoring.judge, workspace.criterion(scoring.criterion)
        self.decided = by_language(evidence.decisions, self.judge, self.criterion.name)
        own = self.judge.name, self.criterion.name, self.judge.fingerprint
        self._splits = {each.language: each for key, each in evidence.splits.items() if key[:3] == own and each.grant}
        self._known: dict[str, rates.TrustedJudge] = {}
        self._mapping = self._mapping_of(scoring)
        self.verdicts = run_verdicts(workspace, scoring.judge, self.criterion, self._mapping, run.placed)
        self._members = list(_members_on(run, scoring, self.criterion))

    def _mapping_of(self, scoring: Scoring) -> ScoreMapping:
        """The decisions' thresholds stand in for the file's. One that a flag or miyar.toml gives is read as given."""
        terms = {tag: each.terms for recorded in (self._splits, self.decided) for tag, each in recorded.items()}
        decided = {tag: each.threshold for tag, each in terms.items() if each.threshold is not None}
        on_scale = score_mapping(scoring, self.criterion, self._config).scale.holds
        lent = {tag: threshold for tag, threshold in decided.items() if on_scale(threshold)}
        scoring = replace(scoring, file_thresholds=scoring.file_thresholds | lent)
        return score_mapping(scoring, self.criterion, self._config)

    def as_known(self, decision: Decision) -> rates.TrustedJudge:
        """The judge's error rates as the decision recorded them. They are cached by language."""
        if decision.language not in self._known:
            errors = ErrorRates(merged(decision.errors), seed=seed_in(decision.language, self._config.seed))
            self._known[decision.language] = rates.TrustedJudge(errors, decision.unscored_refusals)
        return self._known[decision.language]

    def faults(self, language: str, answers: pd.DataFrame, bounds: Bounds) -> Iterator[Fault]:
        """Why its verdicts cannot stand in for labels on these answers."""
        decision, status = self.decided.get(language), self._status(language)
        changed = self._changed(decision.terms, language, self._config.policy) if decision else []
        found = [each for each in faults.of_status(status) if each.ruling == "not_trusted" or not changed]
        if not self.decided and not self._splits and not status and (why := self._why_undecided()):
            found = [why]
        if (found := found or list(faults.of_decision(decision, language, changed, timestamp()))) or decision is None:
            yield from found
            return
        if not (rated := count(answers, answers["verdict"] != NONE)):
            yield Fault("no_evidence", "no_verdicts", "The judge has no verdict in this language.")
            return
        judge = self.as_known(decision)
        unscored = rates.unscored_claims(answers, judge.silent) / rated
        yield from faults.over("no_evidence", "The judge left {} of items unscored", unscored, bounds, "max_unscored")
        yield from self._call_faults(language, answers, bounds)
        yield from () if self.criterion.kind == "preference" else faults.of_verdicts(answers, judge.errors)

    def split_in(self, language: str, answers: pd.DataFrame, bounds: Bounds) -> tuple[rates.Routed | None, list[Fault]]:
        """The judge's split in this language, or else why the one that it earned cannot settle these answers."""
        if (split := self._splits.get(language)) is None:
            return None, []
        state = self._evidence.split_states[split.key]
        if state.state != "holds":
            return None, [Fault("no_evidence", *each) for each in reasons_of(state)]
        if changed := self._changed(split.terms, language, split.terms.policy):
            return None, [
                Fault(
                    "no_evidence",
                    "split_void",
                    "The judge may no longer settle answers alone. Changed since its split of the work with people: "
                    f"{listed(changed)}.",
                )
            ]
        routed = rates.Routed(split, self._mapping)
        found = [*self._call_faults(language, answers, bounds), *faults.of_routes(answers, routed, self._config.seed)]
        return None if found else routed, found

    def _call_faults(self, language: str, answers: pd.DataFrame, bounds: Bounds) -> Iterator[Fault]:
        yield from faults.of_calls(answers, averaging_of(self.judge).mean_of, bounds)
        for member, verdicts in self._members:
            yield from faults.of_member(member, verdicts[verdicts["language"] == language])

    def _changed(self, terms: Terms, language: str, policy: Policy) -> list[str]:
        passing = known_passing(self._config, terms.passing, self.criterion, has_labels=False)
        changed = terms.changed(policy, self.criterion, self._mapping, language, passing)
        if terms.threshold is None and self.verdicts["score"][self.verdicts["language"] == language].notna().any():
            changed.append("the verdicts, from words to scores")
        return changed

    def _status(self, language: str) -> JudgeStatus | None:
        return self._evidence.statuses.get((self.judge.name, self.criterion.name, self.judge.fingerprint, language))

    def _why_undecided(self) -> Fault | None:
        judge, own = self.judge, (self.judge.name, self.criterion.name)
        for panel in (each.judge for each in self._evidence.panels if (each.judge.name, each.criterion) == own):
            if changed := [name for name, _ in sorted({*judge.members} - {*panel.members})]:
                return Fault(
                    "no_evidence",
                    "another_judge",
                    f"The panel is a new judge, since the model or settings of its member {listed(changed)} have "
                    "changed. If they have not, give each verdict its judge_model.",
                )
        others = [each for each in self._evidence.decisions.values() if (each.judge, each.criterion) == own]
        if not others:
            return None
        last = max(others, key=lambda each: each.decided_at)
        if judge.model is None:
            return Fault(
                "no_evidence",
                "model_not_named",
                f"These verdicts do not name their model. If it has not changed, add --model {shell_word(last.model)}.",
            )
        what = "prompt or settings" if judge.model == last.model else f"model ({last.model} to {judge.model})"
        return Fault(
            "no_evidence",
            "another_judge",
            f"The judge has changed its {what}. The decision is on {exact_name(last.judge, last.fingerprint)}, "
            f"and this is {judge.exact_name}.",
        )


def _members_on(run: Run, panel: Scoring, criterion: Criterion) -> Iterator[tuple[Member, pd.DataFrame]]:
    """Each member of a panel with its own verdicts on the run. Any other judge has none."""
    stored = {(each.judge.name, each.judge.fingerprint): each.judge for each in run.workspace.scorings(criterion.name)}
    for member in Formula.of(panel.judge).members if panel.judge.is_panel else ():
        if judge := stored.get((member.judge, member.fingerprint)):
            yield member, run_verdicts(run.workspace, judge, criterion, member.mapping, run.placed)
