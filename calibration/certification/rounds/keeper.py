"""Brings a criterion's rounds up to date: closes those that are over, opens the next, and adds what has come since.

This only adds records to the ledger in memory. A command that changes the project stores them before and after its
change, so that no edit can reach back into a round. One that only reads works out the same records, and drops them.
"""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from functools import cache
from itertools import repeat
from operator import countOf

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.certification.decisions.history import DecisionHistory, trial_of
from calibration.certification.decisions.records import Decision, Grant, label_hash
from calibration.certification.decisions.splits import Split
from calibration.certification.rounds import candidates
from calibration.certification.rounds.candidates import Candidates
from calibration.certification.rounds.first_labels import FirstLabels
from calibration.certification.rounds.ledger import Ledger, TrialLog
from calibration.certification.rounds.records import Bias, Closing, ClosingCause, Entry, Trial
from calibration.certification.rounds.trials import RunningTrial
from calibration.certification.rounds.verdict_dates import VerdictHistory
from calibration.core.clock import Clock, shifted
from calibration.core.criteria import UNSCORED, Criterion
from calibration.core.identity import digest
from calibration.core.judges import Judge
from calibration.core.languages import UNKNOWN
from calibration.core.wording import listed
from calibration.ratings.categories import is_one_of, values_in
from calibration.store.batches import withdrawn_since
from calibration.store.workspace import Workspace

_WITHDRAWN = "Labels or verdicts that the test used were withdrawn, or no longer count."
_MOVED = "Most of its labelled items were moved to another language."


class RoundKeeper:
    """Brings a criterion's rounds up to date when it is made.

    `named` is the judge that a sample has just been drawn for. `running` has each judge's open trial by language.
    """

    def __init__(
        self, workspace: Workspace, study: Study, ledger: Ledger, history: DecisionHistory, named: Judge | None = None
    ) -> None:
        self.study, self.ledger, self.history, self.clock = study, ledger, history, Clock()
        self._workspace, self._named = workspace, named
        self._first_under = cache(self._first_labels)
        self.first = self._first_under(study.criterion.version, study.config.policy.blind_only)
        self.verdicts = VerdictHistory(workspace, study)
        self.candidates = Candidates(study, history, self.verdicts, self.clock, self.first.ever_given)
        self.running: dict[tuple[JudgeVerdicts, str], RunningTrial] = {}
        # Elsewhere there is nothing to test a judge on, and nothing is stored.
        self.tested_in = {
            *(label.language for label in self.first.ever_given),
            *values_in(study.queue["item_language"]),
            *(log.language for log in ledger.trials.values()),
            *(each.language for each in history.latest.values() if history.is_own(each)),
        }
        self._follow_languages()
        for language in sorted(self.tested_in.union(*(judged.languages for judged in study.judges)) - {UNKNOWN}):
            self._adopt_decisions(language)
            newest_first = reversed(ledger.in_language(language))
            for log in sorted(newest_first, key=self._had_no_model):
                if not log.closing:
                    self._continue(log)
            self._open_round(language)

    def judged_of(self, name: str, fingerprint: str) -> JudgeVerdicts | None:
        """A judge whose model was declared later keeps the trial that it had without one."""
        namesakes = [each for each in self.study.judges if each.judge.name == name]
        exact = (each for each in namesakes if each.judge.fingerprint == fingerprint)
        declared = (each for each in namesakes if Judge(name, None, each.judge.config).fingerprint == fingerprint)
        return next(exact, None) or next(declared, None)

    def _had_no_model(self, log: TrialLog) -> bool:
        """Such a trial gives way to one that the judge has with its model."""
        judged = self.judged_of(log.trial.judge, log.trial.fingerprint)
        return judged is not None and judged.judge.fingerprint != log.trial.fingerprint

    def closing_of(self, decision: Decision) -> Closing | None:
        log = self.ledger.trials.get(trial_of(decision))
        return log.closing if log else None

    def fresh_among(self, judged: JudgeVerdicts, content_keys: Collection[int] | None, grant: Grant) -> set[int]:
        """The content keys, of these or of all, that were rated lately and since the grant, and have not renewed it."""
        spent, life = set(grant.labels.split()), timedelta(days=self.study.config.policy.days)
        unspent = (
            None
            if content_keys is None
            else [content_key for content_key in content_keys if label_hash(content_key) not in spent]
        )
        dates = self.verdicts.dates(judged, unspent)
        recent = {
            each
            for each in set(dates.values())
            if each > grant.since and not self.clock.has_passed(shifted(each, life))
        }
        return {
            content_key
            for content_key, date in dates.items()
            if date in recent and label_hash(content_key) not in spent
        }

    def _first_labels(self, version: str, blind_only: bool) -> FirstLabels:
        criterion = self.study.criterion.model_copy(update={"version": version})
        return FirstLabels(self.study, criterion, blind_only, self.ledger)

    def _close(self, log: TrialLog, cause: ClosingCause, reason: str) -> None:
        self.ledger.add(log.language, Closing(at=self.clock.now, trial=log.trial.id, cause=cause, reason=reason))

    def _follow_languages(self) -> None:
        """A label stays in the language that it was given in, unless most of its round's were wrongly put there."""
        now = {label.content_key: label.language for label in self.study.stored.active}
        when_labelled = self.study.stored.languages_when_labelled
        kept = {
            each.content_key: when_labelled[each.item] for each in self.first.ever_given if each.item in when_labelled
        }
        for log in self.ledger.trials.values():
            moved = len(log.entries) - countOf(map(now.get, log.entries, repeat(log.language)), log.language)
            if 2 * moved <= len(log.entries):
                kept |= dict.fromkeys(log.entries, log.language)
                continue
            kept = {content_key: tag for content_key, tag in kept.items() if content_key not in log.entries}
            if not log.closing:
                self._close(log, "moved", _MOVED)
        self.candidates.languages = {
            content_key: tag for content_key, tag in kept.items() if now.get(content_key, tag) != tag
        }

    def _adopt_decisions(self, language: str) -> None:
        """A decision from an earlier release or another clone is a closed round, whose trust an audit can renew."""
        for decision in self.history.in_language(language):
            if trial_of(decision) in self.ledger.trials:
                continue
            judge = {"judge": decision.judge, "fingerprint": decision.fingerprint}
            trial = Trial(
                **judge,
                at=decision.decided_at,
                id=trial_of(decision),
                round=self._next_number(language),
                attempt=decision.round.attempt if decision.round else 0,
                terms=decision.terms,
                since=decision.round.since if decision.round else "",
                stands_for_a_decision=True,
            )
            self.ledger.add(language, trial)
            for check in (name for name in ("position", "family") if decision.checks.get(name) == "bias"):
                found = {"at": decision.decided_at, "check": check, "control": None, "size": decision.n}
                self.ledger.add(language, Bias.model_validate(judge | found))
            self._take_over(self.ledger.trials[trial.id], decision)

    def _take_over(self, log: TrialLog, decision: Decision) -> None:
        judged, grant = self.judged_of(decision.judge, decision.fingerprint), decision.last_grant
        with self._workspace.store.reading() as db:
            has_lost = withdrawn_since(db, decision.decided_at, decision.judge, decision.criterion)
        if decision.outcome != "trusted" or grant is None:
            self._close(log, "decided", "Its outcome was recorded.")
        elif judged is None or (has_lost and self.history.is_own(decision)):
            self._close(log, "withdrawn", _WITHDRAWN)
        else:
            marks, labels = set(grant.labels.split()), self.first.by_content.values()
            spent = {
                each.content_key
                for each in labels
                if each.language == log.language and label_hash(each.content_key) in marks
            }
            self._running(log, judged, {}, spent).take_over(self.ledger, spent)
            now_in = [
                each.language for each in self.study.people.counted.values() if label_hash(each.content_key) in marks
            ]
            if self.history.is_own(decision) and 2 * now_in.count(log.language) < len(now_in):
                self._close(log, "moved", _MOVED)

    def _continue(self, log: TrialLog) -> None:
        trial, language = log.trial, log.language
        judged = self.judged_of(trial.judge, trial.fingerprint)
        if judged is None or language not in judged.languages:
            return self._close(log, "withdrawn", _WITHDRAWN)
        if (judged, language) in self.running and self._had_no_model(log):
            return self._close(log, "decided", "Its verdicts were given their model, and joined that judge's round.")
        if (judged, language) in self.running:
            return self._close(log, "decided", "A decision from another project has taken its place.")
        key = candidates.key_of(self.study, judged, language)
        granted, floor = self.history.granted_on(key, trial.id), self.candidates.floor(judged, language)
        if trial.since < floor.moment and floor.is_of_audit:
            whose = f"{floor.twin_of}, which gave the same verdicts" if floor.twin_of else "the judge"
            return self._close(log, "audit", f"An audit ended trust in {whose}, on {floor.moment[:10]}.")
        if trial.since < floor.moment:
            return self._close(log, "expired", "The judge's trust expired.")
        if trial.twin_of and not floor.twin_of and not granted:
            return self._close(log, "audit", f"The judge's verdicts are no longer those of {trial.twin_of}.")
        if log.is_on_a_claim and judged.untuned_at is None:
            return self._close(log, "withdrawn", "The import that declared the judge untuned was withdrawn.")
        active, lost = self._active_entries(log, judged)
        # Once trust is recorded, only the labels that it was recorded on can take it with them.
        spent = set(granted.last_grant.labels.split()) if granted and granted.last_grant else None
        if any(spent is None or label_hash(content_key) in spent for content_key in lost):
            return self._close(log, "withdrawn", _WITHDRAWN)
        running = self._running(log, judged, active)
        running.advance(self.ledger)
        if changed := self._changed_terms(log, judged):
            return self._close(log, "terms", f"Changed since: {listed(changed)}.")
        if candidates.is_control(self.study, judged):
            return self._close(
                log,
                "terms",
                "miyar.toml now names the judge as a control, which only serves to check another judge for bias.",
            )
        if self._has_unheard_rulings(running):
            return self._close(log, "rulings", "A lead's rulings changed its labels after its last result.")
        self.running[judged, language] = running
        return None

    def _active_entries(self, log: TrialLog, judged: JudgeVerdicts) -> tuple[dict[int, Entry], set[int]]:
        """Those whose label and verdict stand, and the content keys of the others.

        A slip that was undone is neither.
        """
        first, entries = self._first_of(log), list(log.entries.values())
        unrated = judged.kept(("unrated", log.language), lambda: _without_their_verdict(judged, entries), entries)
        unusable = set(log.labels) - first.usable
        gone = unrated.union(content_key for content_key, *_ in unusable)
        lost = unrated.union(content_key for content_key, *_ in unusable - first.undone)
        return {content_key: entry for content_key, entry in log.entries.items() if content_key not in gone}, lost

    def _criterion_of(self, log: TrialLog) -> Criterion:
        return candidates.as_it_was(self.study.criterion, log.trial.terms, log.language)

    def _first_of(self, log: TrialLog) -> FirstLabels:
        return self._first_under(self._criterion_of(log).version, log.trial.terms.policy.blind_only)

    def _running(
        self, log: TrialLog, judged: JudgeVerdicts, entries: dict[int, Entry], held: set[int] | None = None
    ) -> RunningTrial:
        criterion = self._criterion_of(log)
        items = self.candidates.items(judged, log, criterion, held or list(entries))
        return RunningTrial(log, self.study, judged, criterion, self._first_of(log), items, entries)

    def _changed_terms(self, log: TrialLog, judged: JudgeVerdicts) -> list[str]:
        study, terms = self.study, log.trial.terms
        passing = candidates.known_passing(
            study.config, terms.passing, study.criterion, has_labels=bool(study.stored.active)
        )
        return terms.changed(study.config.policy, study.criterion, judged.mapping, log.language, passing)

    def _has_unheard_rulings(self, running: RunningTrial) -> bool:
        """With no look left to come, only the next round can weigh them. It waits for the last of them."""
        log = running.log
        is_over = log.is_amended and not log.trusting_look and running.has_had_its_end and running.is_out_of_questions
        return is_over and self.study.people.disputed.keys().isdisjoint(log.entries)

    def _open_round(self, language: str) -> None:
        rated = [judged for judged in self.study.judges if language in judged.languages]
        waiting = [each for each in rated if (each, language) not in self.running]
        waiting = [each for each in waiting if self._is_candidate(each, language)]
        # A round with no label has risked nothing, so its candidates join the new one.
        unused = {
            log for logs in self.ledger.rounds(language) if not any(each.is_used for each in logs) for log in logs
        }
        idle = {each: run.log for each in rated if (run := self.running.get((each, language))) and run.log in unused}
        if not waiting and not any(each.judge == self._named and not log.trial.named for each, log in idle.items()):
            return
        for log in idle.values():
            self._close(log, "unused", "It had no labels.")
        for judged in idle:
            del self.running[judged, language]
        joining = [each for each in rated if each in waiting or (each in idle and self._is_candidate(each, language))]
        for judged, trial in list(self._trials(language, joining)):
            self.ledger.add(language, trial)
            running = self.running[judged, language] = self._running(self.ledger.trials[trial.id], judged, {})
            running.advance(self.ledger)

    def _is_candidate(self, judged: JudgeVerdicts, language: str) -> bool:
        """A control is none. Nor is a panel's member, unless someone has sampled, decided or routed for it alone."""
        own = judged.judge.name, judged.judge.fingerprint
        is_member = any(own in each.judge.members for each in self.study.judges)
        asked_about: tuple[Decision | Split | Trial, ...] = (
            *self.history.in_language(language),
            *self.ledger.splits[language],
            *(log.trial for log in self.ledger.in_language(language) if log.trial.named),
        )
        is_wanted = judged.judge == self._named or any((each.judge, each.fingerprint) == own for each in asked_about)
        return (is_wanted or not is_member) and not candidates.is_control(self.study, judged)

    def _trials(self, language: str, judges: Sequence[JudgeVerdicts]) -> Iterator[tuple[JudgeVerdicts, Trial]]:
        earned, number = self.history.last_earned(language), self._next_number(language)
        spent = [log.trial for log in self.ledger.in_language(language) if log.is_used and log.trial.at > earned]
        attempt, named = 1 + max((each.attempt for each in spent), default=0), self._named_among(judges, language)
        for judged in judges:
            floor, name = self.candidates.floor(judged, language), judged.judge.exact_name
            trial = Trial(
                at=self.clock.now,
                id=digest("trial/1", self.ledger.criterion, language, name, self.clock.now, len(self.ledger.trials))[
                    :16
                ],
                round=number,
                attempt=attempt,
                judge=judged.judge.name,
                fingerprint=judged.judge.fingerprint,
                terms=candidates.terms_of(self.study, judged, language),
                named=judged is named,
                tried=(1 if judged is named else len(judges)) * candidates.settings_tried(self.study, judged, language),
                since=floor.since,
                twin_of=floor.twin_of,
            )
            yield judged, trial

    def _next_number(self, language: str) -> int:
        return 1 + max((log.trial.round for log in self.ledger.in_language(language) if log.is_used), default=0)

    def _named_among(self, judges: Sequence[JudgeVerdicts], language: str) -> JudgeVerdicts | None:
        """The judge that was chosen before the labels. The others were tried on them, and share one risk."""
        labels = [label for label in self.first.by_content.values() if label.language == language]
        for judged in (each for each in judges if each.judge == self._named):
            if not self.candidates.can_be_vouched_for(judged, language, [label.content_key for label in labels]):
                return judged
        for log in reversed(self.ledger.in_language(language)):
            key = log.trial.judge, self.ledger.criterion, log.trial.fingerprint, language
            was_chosen = log.trial.named or self.history.granted_on(key, log.trial.id)
            earlier = self.judged_of(log.trial.judge, log.trial.fingerprint)
            if was_chosen and earlier and earlier in judges:
                return earlier
        queued = self.study.queue["pool_judge"][is_one_of(self.study.queue["item_language"], [language])]
        drawn_for = values_in(queued) if all(each.drawn == "queue" for each in labels) else []
        return next((each for each in judges if drawn_for == [each.judge.exact_name]), None)


def _without_their_verdict(judged: JudgeVerdicts, entries: Sequence[Entry]) -> set[int]:
    """The content keys of the entries whose verdict is gone. A call that failed in transport gives way to its retry."""
    rows, calls = judged.keys.matches(entry.content_key for entry in entries)[1], judged.calls
    keys, rated = (set(judged.verdicts[name].to_numpy()[rows].tolist()) for name in ("key", "content_key"))
    if calls is not None and len(calls):
        keys.update(calls["key"][calls["content_key"].isin(rated)].tolist())
    return {
        entry.content_key
        for entry in entries
        if not (entry.content_key in rated if entry.verdict == UNSCORED else entry.verdict_key in keys)
    }
