"""Turns judges' rows into verdicts, and works out which judge each one is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from calibration.core.criteria import Criterion, mirrored
from calibration.core.development import Fit, widest
from calibration.core.errors import quoted
from calibration.core.judges import Judge, canonical_config
from calibration.core.names import toml_key
from calibration.core.records import Batch, Scoring, Verdict
from calibration.core.scale import Scale
from calibration.core.score_mapping import ScoreMapping, score_mapping
from calibration.core.wording import counted, listed
from calibration.formats.options import Flags
from calibration.formats.rating import FromMetric, Rating
from calibration.formats.values import named_value, number_on
from calibration.importing.items import Match
from calibration.importing.questions import likely_scale, remedy, unknown_values
from calibration.importing.summaries import JudgeTally
from calibration.store.verdicts import verdict_keys
from calibration.store.workspace import Workspace


@dataclass
class Redeclared:
    """Stored verdicts of an unknown model, imported again with `model`."""

    judge: Judge
    model: str
    keys: set[int]


@dataclass
class VerdictImporter:
    """Adds the files' verdicts to the batch. `new` counts those that the project lacks.

    `doubts` are likely mistakes, which stop an import unless it is taken as it is.
    """

    workspace: Workspace
    batch: Batch
    flags: Flags
    redeclared: list[Redeclared] = field(default_factory=list)
    tallies: list[JudgeTally] = field(default_factory=list)
    new: int = 0
    doubts: list[str] = field(default_factory=list)
    _rated: list[Rating] = field(default_factory=list)

    def add(self, criterion: Criterion, matches: Sequence[Match]) -> None:
        """`matches` has people's rows too, so that a refusal can name the unknown words of both."""
        stored, self._rated = self.workspace.scorings(criterion.name), [match.rating for match in matches]
        by_judge = self._by_judge([match for match in matches if match.rating.role == "judge"])
        for judge, rows in sorted(by_judge.items(), key=_oldest_first):
            self._add_judge(judge, criterion, rows, [each for each in stored if each.judge.name == judge.name])
        self._rated = []

    def _by_judge(self, matches: Sequence[Match]) -> dict[Judge, list[Match]]:
        by_judge: dict[Judge, list[Match]] = defaultdict(list)
        failed, judge_of = [], cache(Judge)
        for match in matches:
            rating = match.rating
            stated = judge_of(rating.rater, rating.judge_model or self.flags.model, rating.judge_config or "{}")
            if rating.error or rating.value.is_missing:
                failed.append((stated, match))
            else:
                by_judge[stated].append(match)
        runs = {judge: {row.run for row in rows} for judge, rows in by_judge.items()}
        for stated, match in failed:
            by_judge[stated if stated in runs else _judge_that_failed(stated, match, runs)].append(match)
        return by_judge

    def _add_judge(self, stated: Judge, criterion: Criterion, rows: list[Match], namesakes: list[Scoring]) -> None:
        declared = self.workspace.config.judge(stated.name)
        config = canonical_config(stated.settings | declared.averaging)
        judge = _as_stored(Judge(stated.name, stated.model or declared.model, config), rows[0].rating.metric, namesakes)
        stated_scale = self._stated_scale(rows)
        earlier = next((each for each in namesakes if each.judge == judge), None)
        usual_scale = (earlier and earlier.scale) or declared.scale or criterion.scale
        stated_lower = {row.rating.lower_is_better for row in rows} - {None}
        is_lower = (
            any(stated_lower)
            if stated_lower
            else self.flags.lower_is_better or bool(earlier and earlier.lower_is_better)
        )
        yes_fails = is_lower if declared.lower_is_better is None else declared.lower_is_better
        verdicts = {
            verdict.key: verdict
            for verdict in (_verdict(judge, criterion, row, stated_scale or usual_scale, yes_fails) for row in rows)
        }
        with self.workspace.store.reading() as db:
            stored_keys = {
                each.judge: verdict_keys(db, each) for each in namesakes if each.judge.config == judge.config
            }

        # The same verdicts again, with or without their model, are the same judge's.
        twin = next((each for each in namesakes if verdicts.keys() <= stored_keys.get(each.judge, set())), None)
        if twin and not (earlier and verdicts.keys() <= stored_keys[judge]):
            if stated.model is None:
                judge, earlier = twin.judge, twin
            elif twin.judge.model is None:
                self.redeclared.append(Redeclared(twin.judge, stated.model, set(verdicts)))
                earlier = earlier or replace(twin, model_came_later=True)
        repeated = sum(key in verdicts for key in stored_keys.get(judge, ()))
        self.new += 0 if twin and twin.judge.model is None else len(verdicts) - repeated
        replaces_all = repeated == len(stored_keys.get(judge, ()))
        if len(stated_lower) > 1 or (earlier and is_lower != earlier.lower_is_better and not replaces_all):
            raise rows[0].rating.place.error(
                f"lower is better in some of {judge.name}'s verdicts, and worse in others. Import the two kinds under "
                "different judge names."
            )
        scoring = replace(earlier or Scoring(judge, criterion.name), judge=judge, lower_is_better=is_lower)
        scoring = self._scoring(scoring, rows, stated_scale, replaces_all)
        if stated_scale not in (None, usual_scale) and not replaces_all:
            raise rows[0].rating.place.error(
                f"the stored verdicts of {judge.name} are on {usual_scale}, and these on {stated_scale}. "
                "Import them under another judge's name."
            )
        mapping = score_mapping(scoring, criterion, self.workspace.config)
        if scoring.first_threshold is None or stated_scale not in (None, usual_scale):
            exported = (row.rating.design.first_threshold for row in rows)
            # A threshold that was tuned for this name's last judge is no fresh choice for the next.
            inherited = (
                each.first_threshold
                for each in (*namesakes, *self.workspace.withdrawn_scorings(criterion.name))
                if (each.judge.name, each.scale or declared.scale or criterion.scale, each.lower_is_better)
                == (judge.name, mapping.scale, is_lower)
                and each is not earlier
            )
            known = (each for each in (*exported, *inherited) if each is not None)
            scoring.first_threshold = next(known, mapping.threshold)
        self._check_values(judge, criterion, rows, mapping.scale)
        chosen = scoring.flag_threshold, scoring.file_threshold, declared.threshold
        is_guess = not earlier and not mapping.by_language and all(each is None for each in chosen)
        self._check_outcomes(judge, rows, mapping, is_guess=is_guess)
        self.batch.scorings.append(scoring)
        for verdict in verdicts.values():
            verdict.judge = judge
            self.batch.verdicts.append(verdict)
        self.tallies.append(JudgeTally(judge, criterion, mapping, rows[0].rating.metric, list(verdicts.values())))

    def _stated_scale(self, rows: list[Match]) -> Scale | None:
        with_scale = [row.rating for row in rows if row.rating.value_scale]
        for rating in with_scale:
            if rating.value_scale != with_scale[0].value_scale:
                raise rating.place.error(
                    f"{rating.rater} is on {rating.value_scale} here, and on {with_scale[0].value_scale} at "
                    f"{with_scale[0].place}. Import the two scales under different judge names."
                )
        return with_scale[0].value_scale if with_scale else self.flags.scale

    def _scoring(self, scoring: Scoring, rows: list[Match], scale: Scale | None, replaces_all: bool) -> Scoring:
        """The stored scoring, with what this import says over it."""
        declared = self.workspace.config.judge(scoring.judge.name)
        scoring.scale = scale or scoring.scale
        scoring.family = _only(row.rating.judge_family for row in rows) or scoring.family
        exported = rows[0].rating.design
        scoring.untuned_at = max(filter(None, (scoring.untuned_at, exported.untuned_at)), default=None)
        scoring.prompt_since = exported.prompt_since if scoring.prompt_since is None else scoring.prompt_since
        seen = (Fit("", 0, hashes) for hashes in {row.rating.design.fitted_to for row in rows} if hashes)
        scoring.fit = widest(scoring.fit, exported.fit and Fit(*exported.fit), *seen)
        is_lower = scoring.lower_is_better
        strictest = min if (is_lower if declared.lower_is_better is None else declared.lower_is_better) else max
        on_scale = scoring.scale or declared.scale or self.batch.criteria[scoring.criterion].scale
        given: dict[str, set[float]] = defaultdict(set)
        for row in rows:
            if row.rating.threshold:
                given[row.item.language].add(number_on(row.rating.threshold, on_scale) or 0.0)
        by_language = {language: strictest(thresholds) for language, thresholds in given.items()}
        if len(set(by_language.values())) > 1:
            scoring.file_thresholds = by_language
        elif by_language:
            if scoring.file_threshold is not None and not replaces_all:
                next(iter(given.values())).add(scoring.file_threshold)
            scoring.file_threshold, scoring.file_thresholds = strictest(set().union(*given.values())), {}
        if any(len(thresholds) > 1 for thresholds in given.values()):
            self.batch.warnings.append(
                f"The files give {scoring.judge.name} more than one threshold in a language. miyar takes the "
                "strictest for all its verdicts, unless --pass-at or miyar.toml gives another."
            )
        if self.flags.pass_at is not None and rows[0].rating.takes_pass_at:
            scoring.flag_threshold, scoring.overruled_threshold = self.flags.pass_at, declared.threshold
        return scoring

    def _check_outcomes(self, judge: Judge, rows: list[Match], mapping: ScoreMapping, *, is_guess: bool) -> None:
        """Say so where the threshold in force gives another outcome than the one that the tool wrote."""
        against = [
            rating
            for rating, _, item, _ in rows
            if rating.passed is not None
            and not rating.error
            and (score := number_on(rating.value, mapping.scale)) is not None
            and mapping.passes(score, item.language) != rating.passed
        ]
        if against:
            passed = sum(bool(each.passed) for each in against)
            ways = {"fails {} that the file passes": passed, "passes {} that the file fails": len(against) - passed}
            differs = listed([way.format(counted(count, "answer")) for way, count in ways.items() if count])
            found = f"{judge.name} {differs}, as at {against[0].place}"
            if is_guess:
                self.doubts.append(
                    f"The file gives no threshold, and at miyar's default of {mapping.threshold:g}, {found}. Give the "
                    f"threshold with --pass-at, or set threshold under [judges.{toml_key(judge.name)}] in miyar.toml."
                )
            self.batch.warnings.append(
                f"At the threshold {mapping.threshold:g}, {found}. miyar goes by the threshold. To use another, give "
                "--pass-at."
            )

    def _check_values(self, judge: Judge, criterion: Criterion, rows: list[Match], scale: Scale) -> None:
        """A few unusable values are the judge's failures. Many mean that the file is being misread."""
        given = [row.rating for row in rows if not row.rating.error and not row.rating.value.is_missing]
        unreadable = {
            value
            for value in {rating.value for rating in given}
            if named_value(value, criterion) is None
            and (
                (number := number_on(value, scale)) is None or criterion.kind == "preference" or not scale.holds(number)
            )
        }
        if not unreadable:
            return
        unusable = [rating for rating in given if rating.value in unreadable]
        off_scale = [each for each in unusable if each.value.number is not None and criterion.kind != "preference"]
        first = (off_scale or unusable)[0]
        fault = f"is outside the scale {scale}" if off_scale else f"is not a value of {criterion.name}"
        advice = (
            f"Give the judge's range with --scale, as in --scale {likely_scale(given)}."
            if off_scale
            else remedy(first, self._rated, criterion)
        )
        extent = f"{len(unusable)} of {judge.name}'s {counted(len(given), 'value')}"
        if len(unusable) > len(given) / 2 or len(off_scale) >= max(5, len(given) / 4):
            cause = f"{quoted(first.value.text)} {fault}; {extent} cannot be read."
            if off_scale:
                raise first.place.error(f"{cause} {advice}")
            raise unknown_values(cause, first, self._rated, criterion)
        self.batch.warnings.append(
            f"{first.place}: {quoted(first.value.text)} {fault}. Left unscored: {extent}. {advice}"
        )


def _as_stored(judge: Judge, metric: FromMetric | None, namesakes: list[Scoring]) -> Judge:
    """A setting that changed no score in a file cannot be seen in it, and is taken to be as it last was."""
    for stored in reversed(namesakes if metric and metric.unshown else []):
        shown = {key: each for key, each in stored.judge.settings.items() if metric and key not in metric.unshown}
        if (stored.judge.model, shown) == (judge.model, judge.settings):
            return stored.judge
    return judge


def _oldest_first(judged: tuple[Judge, list[Match]]) -> tuple[str, str, str]:
    judge, rows = judged
    return *min((row.rating.created_at or "", row.run) for row in rows), judge.fingerprint


def _judge_that_failed(stated: Judge, match: Match, runs: dict[Judge, set[str]]) -> Judge:
    """A failed call often names no model. Set apart as another judge, it would hide the failure."""
    fitting = [
        judge
        for judge in runs
        if judge.name == stated.name and stated.model in (None, judge.model) and stated.config in ("{}", judge.config)
    ]
    fitting = [judge for judge in fitting if match.run in runs[judge]] or fitting
    if len(fitting) > 1:
        raise match.rating.place.error(
            f"this failed call could belong to any of {len(fitting)} judges named {stated.name}. "
            "Fill in its judge_model and judge_config."
        )
    return fitting[0] if fitting else stated


def _only(values: Iterable[str | None]) -> str | None:
    distinct = set(values) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _verdict(judge: Judge, criterion: Criterion, match: Match, scale: Scale, yes_fails: bool) -> Verdict:
    rating = match.rating
    verdict = Verdict(
        judge,
        criterion.name,
        match.run,
        match.item.id,
        match.item.content_key(criterion.shows),
        error=rating.error,
        reason=rating.reason,
        claims=rating.claims,
        repeat=rating.repeat,
        swapped=match.swapped,
        reversed=rating.reversed,
        created_at=rating.created_at,
        stored_at=rating.design.stored_at,
        after_label=rating.design.after_label,
        metadata=rating.metadata,
    )
    # Some tools write 0 beside an error. A judge that failed gave no score.
    if rating.error:
        return verdict
    if yes_fails and rating.value.is_yes_or_no:
        verdict.score = scale.high if rating.value.truth else scale.low
    elif (value := named_value(rating.value, criterion)) is not None:
        verdict.value = mirrored(value) if match.swapped else value
    elif rating.value.number is not None and criterion.kind != "preference":
        # A number off the scale is kept, and read as unscored, so that the right scale can bring it back.
        verdict.score = number_on(rating.value, scale)
    elif not rating.value.is_missing:
        verdict.error = f"unreadable value: {rating.value.text}"
    return verdict
