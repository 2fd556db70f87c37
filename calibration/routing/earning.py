"""Turns the labels that can vouch for a judge into its split in one language, and says why it settles no more."""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from functools import cache

from calibration.agreement.study import JudgeVerdicts
from calibration.certification.audits.schedule import renewed_at
from calibration.certification.decisions.records import Grant
from calibration.certification.decisions.splits import Split, SplitLook, SplitSide, latest_splits
from calibration.certification.rounds.candidates import key_of, terms_of
from calibration.certification.rounds.keeper import RoundKeeper
from calibration.core.clock import shifted
from calibration.core.languages import UNKNOWN
from calibration.core.results import Reason
from calibration.core.shell import shell_command, shell_word
from calibration.core.wording import counted
from calibration.routing.evidence import Vouching
from calibration.routing.results import SplitState
from calibration.routing.states import route_command, state_of
from calibration.routing.thresholds import SIDES, SideName, labels_needed, tail_of, turned

# Looks share one risk, so another is taken only once its labels have grown by this much.
GROWTH = 1.5
_LOOSER_BOUNDS = (0.15, 0.2, 0.25, 0.3)
_WORDS: dict[SideName, tuple[str, str]] = {
    "missed_failures": ("pass", "failure"),
    "false_alarms": ("fail", "good answer"),
}
_LEAST_TO_QUEUE, _MOST_TO_QUEUE = 20, 500


def next_look(recorded: Iterable[Split], language: str, name: SideName, since: str = "") -> int:
    """The number of the next look at one bound. Every judge's looks in a language share the risk."""
    taken = (look for each in recorded if each.language == language for look in getattr(each, name).looks)
    return 1 + max((each.number for each in taken if each.at > since), default=0)


class Earning:
    """A judge's split at these `bounds`. `split` is the recorded one unless it `is_new`.

    `reasons` say why it settles no more, and `command` is the way on, which may be to get `labels_wanted`.
    """

    def __init__(
        self,
        rounds: RoundKeeper,
        judged: JudgeVerdicts,
        language: str,
        bounds: Mapping[SideName, float],
        recorded: list[Split],
        author: str,
    ) -> None:
        self._rounds, self._judged, self._language, self._bounds = rounds, judged, language, bounds
        self._now, self._author = rounds.clock.now, author
        self._recorded = [each for each in recorded if each.language == language]
        self.earlier = latest_splits(self._recorded).get(key_of(rounds.study, judged, language))
        self.reasons: list[Reason] = []
        self.command: str | None = None
        self.labels_wanted = 0
        state = state_of(self.earlier, rounds) if self.earlier else None
        if self.earlier and state and state.state == "suspended":
            self.earlier = self._ended(self.earlier, state)
            self._recorded.append(self.earlier)
        self._vouching = Vouching(rounds, judged, language, self._since())
        self._scored = cache(self._vouching.scored)
        self._hashes = frozenset(self._vouching.by_hash)
        self.labels = self._scored(self._hashes)
        self.split = self._split(holds=state is not None and state.state == "holds")
        # Other settings or bounds bring an old look back, which the labels since then may have refuted.
        if self.split != self.earlier and (now := state_of(self.split, rounds)).state == "suspended":
            self.split, self._hashes = self._ended(self.split, now), frozenset()
        self.is_new = self.split not in recorded
        if (lost := state and state.state in ("ended", "expired")) and state and self.split.outcome != "holds":
            self.reasons += map(Reason, state.reason_codes, state.reasons)
        self.reasons += self._limits(is_lost=bool(lost))

    def _ended(self, split: Split, state: SplitState) -> Split:
        self.reasons += map(Reason, state.reason_codes, state.reasons)
        return split.model_copy(update={"outcome": "ended", "at": self._now, "author": self._author})

    def _since(self) -> str:
        """A split that has ended or expired is earned again only on newer verdicts, under any name."""
        moments = [""]
        for each in latest_splits(self._recorded).values():
            moment = each.at if each.outcome == "ended" else each.since
            if each.grant and each.grant.until <= self._now:
                recent = shifted(self._now, -timedelta(days=each.terms.policy.days))
                moment = max(moment, renewed_at(each.grant, each.terms.policy), recent)
            is_own = each.judge == self._judged.judge.name
            same = self._rounds.verdicts.is_same_as
            if moment and (is_own or same(self._judged, self._language, each.judge, each.fingerprint, moment)):
                moments.append(moment)
        return max(moments)

    def _split(self, *, holds: bool) -> Split:
        earlier = self.earlier
        if earlier and earlier.outcome == "ended" and not self._hashes:
            return earlier
        is_telling = cache(lambda: self.labels.beats_chance)
        looks = {name: self._own_looks(name) for name in SIDES}
        due = {name: look for name in SIDES if (look := self._next_look(name, looks[name])) and is_telling()}
        is_as_asked = earlier and all(getattr(earlier, name).bound == self._bounds[name] for name in SIDES)
        if earlier and is_as_asked and not due and (holds or earlier.outcome == "none"):
            return earlier
        sides = {name: self._side(name, [*looks[name], *([due[name]] if name in due else [])]) for name in SIDES}
        labels, thresholds = self.labels, [each.threshold for each in sides.values()]
        settled, judge, study = labels.settled(*thresholds), self._judged.judge, self._rounds.study
        return Split(
            at=self._now,
            judge=judge.name,
            criterion=study.criterion.name,
            language=self._language,
            fingerprint=judge.fingerprint,
            author=self._author,
            outcome="holds" if settled.any() else "none",
            terms=terms_of(study, self._judged, self._language),
            missed_failures=sides["missed_failures"],
            false_alarms=sides["false_alarms"],
            settled=labels.share(settled),
            settled_error=labels.share(labels.judge_passes != labels.people_pass, settled),
            passes_settled=labels.share(settled & labels.judge_passes, labels.people_pass),
            labelled_passes=min(int(labels.people_pass.sum()), labels.side("false_alarms").size),
            since=self._vouching.since,
            grant=self._grant(holds=bool(settled.any())),
        )

    def _grant(self, *, holds: bool) -> Grant | None:
        """Labels that have earned a split once earn it again only until it would have run out."""
        earlier, labels = self.earlier, " ".join(sorted(self._hashes))
        if earlier and earlier.grant and earlier.since == self._vouching.since:
            return earlier.grant
        until = shifted(self._now, timedelta(days=self._rounds.study.config.policy.days))
        return Grant(since=self._now, until=until, labels=labels) if holds else None

    def _own_looks(self, name: SideName) -> list[SplitLook]:
        """Those of this judge whose labels all still count."""
        looks = getattr(self.earlier, name).looks if self.earlier else []
        return [each for each in looks if each.at > self._vouching.since and set(each.labels.split()) <= self._hashes]

    def _number(self, name: SideName) -> int:
        return next_look(self._recorded, self._language, name, self._vouching.since)

    def _next_look(self, name: SideName, earlier: list[SplitLook]) -> SplitLook | None:
        """None is spent where it could not succeed."""
        side, bound, number = self.labels.side(name), self._bounds[name], self._number(name)
        least = max([labels_needed(bound, number), *(GROWTH * each.size for each in earlier)])
        if side.size < least or side.is_hopeless(bound):
            return None
        return SplitLook(at=self._now, number=number, labels=" ".join(sorted(self._hashes)), size=side.size)

    def _side(self, name: SideName, looks: list[SplitLook]) -> SplitSide:
        """Each look has its own part of the risk, so the best of them may be taken."""
        found, bound = [], self._bounds[name]
        for look in looks:
            side, tail = self._scored(frozenset(look.labels.split())).side(name), tail_of(look.number)
            if (threshold := side.threshold(bound, tail)) is not None:
                found.append((threshold, -look.number, side, tail))
        if not found:
            return SplitSide(bound=bound, looks=looks)
        threshold, number, side, tail = min(found, key=lambda each: each[:2])
        return SplitSide(
            bound=bound,
            looks=looks,
            look=-number,
            threshold=turned(threshold, name),
            size=side.size,
            errors=side.errors(threshold),
            at_most=math.ceil(side.at_most(side.errors(threshold), tail) * 1e4) / 1e4,
        )

    def _limits(self, *, is_lost: bool) -> Iterator[Reason]:
        judge = shell_word(self._judged.judge.name)
        if self._language == UNKNOWN:
            yield Reason(
                "unknown_language",
                "The judge cannot settle answers in an unknown language. Import again with a language column.",
            )
            return
        if ((self._vouching.since and is_lost) or self.split.outcome == "ended") and not self._hashes:
            self.command = f"miyar sample --judge {judge}"
            yield Reason(
                "split_needs_new_run",
                "Only labels on newer answers can let the judge settle answers again. Sample a new run.",
            )
            return
        closed = [name for name in SIDES if getattr(self.split, name).threshold is None]
        short = [name for name in closed if self.labels.side(name).size < self._needed(name)]
        # With next to no labels, the second sentence would only repeat the first.
        for name in short if len(self.labels.scores) >= _LEAST_TO_QUEUE else short[:1]:
            yield self._too_few(name)
        if len(short) < len(SIDES) and self.split.outcome != "holds" and not self.labels.beats_chance:
            self.command = self.command or f"miyar improve --judge {judge}"
            yield Reason("no_better_than_chance", "The judge's scores do not clearly tell good answers from bad ones.")
            return
        for name in (each for each in closed if each not in short):
            verb, noun = _WORDS[name]
            self.command = self.command or f"miyar improve --judge {judge}"
            yield Reason(
                "bound_not_kept",
                f"The judge may not {verb} any answer alone: even where it is surest, it could {verb} more than "
                f"{self._bounds[name]:.0%} of the {noun}s.",
            )
        if closed and (looser := self._looser(closed)):
            yield looser

    def _needed(self, name: SideName) -> int:
        return labels_needed(self._bounds[name], 1 if self._own_looks(name) else self._number(name))

    def _too_few(self, name: SideName) -> Reason:
        (verb, noun), size, needed = _WORDS[name], self.labels.side(name).size, self._needed(name)
        # Twice the least, so that one error does not spend the look for nothing.
        more = math.ceil((2 * needed - size) * (len(self.labels.scores) + 2) / (size + 1) / 10) * 10
        more = min(max(more, _LEAST_TO_QUEUE), _MOST_TO_QUEUE)
        judge, is_later = self._judged.judge.name, needed > labels_needed(self._bounds[name], 1)
        why_so_many = ", since a second try in a language is stricter than the first" * is_later
        command = shell_command(
            ["miyar", "sample", "--more", str(more), "--language", self._language, "--judge", judge]
        )
        self.command, self.labels_wanted = self.command or command, self.labels_wanted or more
        return Reason(
            "too_few_failures" if name == "missed_failures" else "too_few_passes",
            f"The judge may not {verb} any answer alone yet. Showing that it errs on at most "
            f"{self._bounds[name]:.0%} takes {counted(needed, f'labelled {noun}')}{why_so_many}. The usable "
            f"labels so far are worth {int(size)}.",
        )

    def _looser(self, closed: list[SideName]) -> Reason | None:
        """The first looser bound at which the closed sides would settle more."""
        if not len(self.labels.scores) or not self.labels.beats_chance:
            return None
        for bound in (each for each in _LOOSER_BOUNDS if each > max(self._bounds[name] for name in closed)):
            thresholds = {name: getattr(self.split, name).threshold for name in SIDES}
            for name in closed:
                number = min((each.number for each in getattr(self.split, name).looks), default=self._number(name))
                thresholds[name] = turned(self.labels.side(name).threshold(bound, tail_of(number)), name)
            if (share := self.labels.share(self.labels.settled(*thresholds.values()))) > self.split.settled + 0.05:
                bounds = (bound if name in closed else self._bounds[name] for name in SIDES)
                command = route_command(self._judged.judge.name, *bounds)
                return Reason(
                    "looser_bound",
                    f"If you allow errors on up to {bound:.0%}, the judge would settle about {share:.0%} of "
                    f"answers: `{command}`.",
                )
        return None
