"""Settles what each rater's words and numbers mean, and asks where they could be the wrong way round."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from calibration.core.criteria import FAIL, PASS, Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import is_item_id
from calibration.core.names import key_of
from calibration.core.records import Scoring
from calibration.core.scale import UNIT, Scale
from calibration.core.shell import shell_word
from calibration.core.wording import listed
from calibration.formats import cells
from calibration.formats.cells import Value
from calibration.formats.faults import fault_in
from calibration.formats.meanings import Token, is_own_word, token_of
from calibration.formats.metrics import is_cosine
from calibration.formats.options import Flags
from calibration.formats.rating import Rating
from calibration.formats.values import named_value, number_on
from calibration.importing.questions import UnclearValuesError
from calibration.store.workspace import Workspace

# Embeddings are rounded, so a cosine can pass 1 by a little. A -1 is more likely a code for failure.
_COSINES = Scale(-0.999, 1.01)


def settle_meanings(workspace: Workspace, criterion: Criterion, ratings: Sequence[Rating], flags: Flags) -> None:
    """Give the ratings of one criterion the values that --value says, and judges the direction that it implies."""
    groups: dict[object, list[Rating]] = defaultdict(list)
    for each in ratings:
        groups[each.role, each.rater, each.column, each.meanings].append(each)
    stored = workspace.scorings(criterion.name)
    raters = [_Rater(own, criterion, flags, workspace, stored) for own in groups.values()]
    for rater in raters:
        rater.explain()
        rater.clamp_cosines()
    if doubtful := [(rater, fault) for rater in raters if (fault := rater.doubt())]:
        raise _question([rater for rater, _ in doubtful], doubtful[0][1])


def check_raters_named(ratings: Sequence[Rating], flags: Flags) -> None:
    """A misspelt column in `COLUMN:1=fail` would leave its 1 a pass, and nothing else would show it."""
    for typed in flags.values:
        rater = key_of(typed.rpartition(":")[0])
        if rater in ("", "judge", "reviewer") or is_own_word(typed):
            continue
        names = {key_of(name) for each in ratings for name in (each.column, each.rater)} - {""}
        if rater not in names and all(each.value.word != key_of(typed) for each in ratings):
            raise MiyarError(
                f"--value {typed} is for {quoted(rater)}, and no column of ratings or rater has that name. "
                f"Before the colon, write one of: {', '.join(sorted({*names, 'judge', 'reviewer'})[:20])}."
            )


def is_typed(rating: Rating) -> bool:
    """What miyar exported, or handed out with its rubric, is the right way round."""
    return not (rating.design.drawn or rating.design.stored_at or is_item_id(rating.item or ""))


def scope_of(rating: Rating) -> str:
    """What --value calls the column of this rating."""
    return rating.column if rating.is_of_column or rating.metric else rating.role or ""


class _Rater:
    """One rater's ratings on one criterion, from one column of one file."""

    def __init__(
        self, ratings: list[Rating], criterion: Criterion, flags: Flags, workspace: Workspace, stored: Sequence[Scoring]
    ) -> None:
        self.ratings, self.first, self._criterion, self._flags = ratings, ratings[0], criterion, flags
        self.is_judge = self.first.role == "judge"
        declared = workspace.config.judge(self.first.rater)
        earlier = [each for each in stored if self.is_judge and each.judge.name == self.first.rater]
        known = [*(each.scale for each in earlier), declared.scale] if self.is_judge else []
        self.scale = self.first.value_scale or flags.scale or next(filter(None, known), criterion.scale)
        self._has_direction = self.is_judge and (
            flags.lower_is_better or bool(earlier) or declared.lower_is_better is not None
        )
        self._names = self.first.role or "", self.first.rater, self.first.column

    def explain(self) -> None:
        if not self.first.meanings or not (given := self.first.meanings.of(self._names)):
            return
        present = {each.value for each in self.ratings}
        numbers = {number for each in present if (number := number_on(each, self.scale)) is not None}
        by_ends = self._turn_by_ends(given) if numbers else None
        by_answers = self._turn_by_answers(given) if any(each.is_yes_or_no for each in present) else None
        if self.is_judge:
            self._check_scores(given, numbers, by_ends)
        meant = {each: self._meant(each, given, by_ends, by_answers) for each in present}
        # The direction is stored with the judge, so that the gate needs no flag to read its next file.
        turn = by_ends if numbers else by_answers
        for rating in self.ratings:
            value = meant[rating.value]
            rating.is_explained = value is not None
            if self.is_judge and turn is not None and not (rating.metric and rating.lower_is_better == turn):
                rating.lower_is_better, rating.passed = turn, None
            rating.value = value or rating.value

    def _meant(
        self, value: Value, given: Mapping[Token, Value], by_ends: bool | None, by_answers: bool | None
    ) -> Value | None:
        """None where --value says nothing of it."""
        number = number_on(value, self.scale)
        stated = given.get(token_of(value))
        if number is not None and by_ends is not None and self.scale.holds(number):
            if self.is_judge or (not by_ends and self._criterion.kind == "ordinal"):
                return value
            return stated or self._graded(value, number, is_turned=by_ends)
        if value.is_yes_or_no and by_answers is not None:
            return stated or cells.value(PASS if value.truth != by_answers else FAIL)
        return stated

    def _graded(self, value: Value, number: float, *, is_turned: bool) -> Value:
        """A person's grade where low is good becomes pass or fail: every criterion's own grades run upward."""
        if not is_turned or (self.scale == UNIT and number not in UNIT):
            return value
        worst = self.scale.low + self.scale.high - self._criterion.default_threshold(self.scale)
        return cells.value(PASS if number <= (worst if self._flags.pass_at is None else self._flags.pass_at) else FAIL)

    def _passes(self, meaning: Value) -> bool | None:
        named = named_value(meaning, self._criterion)
        return {PASS: True, FAIL: False}.get(self._criterion.class_of(named)) if named else None

    def _turn_by_ends(self, given: Mapping[Token, Value]) -> bool | None:
        """Whether low numbers pass, where the only numbers explained are the ends of the scale."""
        on_scale = {
            token: self._passes(meaning)
            for token, meaning in given.items()
            if isinstance(token, float) and self.scale.holds(token)
        }
        if None in on_scale.values() or not on_scale.keys() <= set(self.scale):
            return None
        return _only({passes == (end == self.scale.low) for end, passes in on_scale.items()})

    def _turn_by_answers(self, given: Mapping[Token, Value]) -> bool | None:
        """Whether a yes fails. That then holds for `true` too, and a no passes."""
        said = [(cells.value(token), self._passes(meaning)) for token, meaning in given.items()]
        return _only({passes != word.truth for word, passes in said if word.is_yes_or_no and passes is not None})

    def _check_scores(self, given: Mapping[Token, Value], numbers: set[float], by_ends: bool | None) -> None:
        """A --value that was meant for people's codes must not rewrite some of a judge's scores."""
        own = self.first.meanings.of_only(self._names) if self.first.meanings else set()
        shared = [token for token in given if isinstance(token, float) and token not in own and self.scale.holds(token)]
        if by_ends is None:
            others = {number for number in numbers if self.scale.holds(number)} - given.keys()
            clashes = not numbers.isdisjoint(shared) and any(
                self._is_against(token, given[token], other) for token in shared for other in others
            )
        else:
            stated = self._flags.lower_is_better or self.first.lower_is_better
            clashes = bool(shared) and stated not in (None, by_ends)
        if clashes:
            pairs = [f"{token:g}={given[token].text}" for token in shared]
            flags = " ".join("--value " + shell_word(f"reviewer:{pair}") for pair in pairs)
            raise self.first.place.error(
                f"--value {pairs[0]} goes against the other scores of the judge {self.first.rater}, which are on "
                f"{self.scale}. If it is only for people's labels, write "
                f"{flags} in its place."
            )

    def _is_against(self, number: float, meaning: Value, other: float) -> bool:
        """Whether `other`, left as it is, would fail though it is better than a pass, or the reverse."""
        if self._flags.lower_is_better or self.first.lower_is_better:
            number, other = (self.scale.low + self.scale.high - each for each in (number, other))
        other_passes = other >= (self.scale.low + self.scale.high) / 2
        return self._passes(meaning) == (not other_passes) and (other < number) == other_passes

    def clamp_cosines(self) -> None:
        if self.is_judge and self.scale == UNIT and any(map(is_cosine, (self.first.column, self._criterion.name))):
            for rating in self.ratings:
                number = number_on(rating.value, UNIT)
                if number is not None and not UNIT.holds(number) and _COSINES.holds(number):
                    rating.value = cells.value(min(max(number, UNIT.low), UNIT.high))

    def unclear(self) -> list[Rating]:
        """The ratings that are a bare number, yes or no, with nothing to say which way they run."""
        return [
            each
            for each in self.ratings
            if (each.value.number is not None or each.value.is_yes_or_no)
            and not each.is_explained
            and is_typed(each)
            and not (self.is_judge and (each.lower_is_better is not None or each.error))
        ]

    def doubt(self) -> str | None:
        """The name that makes the direction doubtful. A rubric says which way a criterion runs."""
        names = [self.first.column]
        if not self._criterion.rubric:
            names += [self._criterion.name, *[self.first.rater] * self.is_judge]
        is_open = self._criterion.kind != "preference" and not self._has_direction
        fault = next((name for name in names if fault_in(name)), None) if is_open else None
        return fault if fault and self.unclear() else None


def _only(found: set[bool]) -> bool | None:
    return found.pop() if len(found) == 1 else None


def _question(raters: Sequence[_Rater], fault: str) -> MiyarError:
    first = raters[0].unclear()[0]
    words = dict.fromkeys(
        f"{key_of(scope_of(each))}:" + ("yes" if each.value.is_yes_or_no else f"{rater.scale.high:g}")
        for rater in raters
        for each in rater.unclear()
    )
    tops = listed(list(dict.fromkeys(word.rpartition(":")[2] for word in words)))
    flags = " ".join(f"--value {shell_word(f'{word}={FAIL}')}" for word in words)
    return UnclearValuesError(
        f"{first.place}: {quoted(fault)} is named for a fault, so {tops} could mean either that the answer has the "
        f"fault or that it passes. If it has the fault, add {flags}. If it passes, write pass in place of fail.",
        list(words),
        (PASS, FAIL),
    )
