"""`miyar.toml`: the policy, the judges, and the user's own criteria and causes."""

import tomllib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.config_values import Key, Language, Name, Number, ScaleText, Share, Switch, Table
from calibration.core.criteria import (
    FAIL,
    NO_CLAIMS,
    PASS,
    Criterion,
    Kind,
    ordinal_criterion,
    pass_fail_criterion,
    preference_criterion,
)
from calibration.core.errors import MiyarError
from calibration.core.identity import Shown, digest, normalised
from calibration.core.judge_table import JudgeTable
from calibration.core.judges import Judge, judge_key
from calibration.core.quotas import Quota

CONFIG_FILE = "miyar.toml"

Stage = Literal["retrieval", "generation", "data", "judge"]

DECISIONS_FILE = "miyar-decisions.json"


class Policy(Table):
    """What "trusted" demands."""

    measure: Literal["kappa", "error_rates"] = "kappa"
    kappa: Annotated[Number, Field(gt=0, lt=1)] = 0.6
    max_missed_failures: Share = 1 / 3
    max_false_alarms: Share = 0.10
    max_unscored: Share = 0.05
    max_skipped: Share = 0.10
    days: Annotated[int, Field(strict=True, ge=1, le=3650)] = 30
    languages: tuple[Language, ...] = ()
    checks: tuple[Literal["position", "family"], ...] = ()
    bias_margin: Annotated[Number, Field(gt=0, lt=1)] = 0.05
    other_family: Switch = False
    blind_only: Switch = True


class Sampling(Table):
    """The table `[sampling]`: the sample's share of failures, its overlap between reviewers, and its quotas."""

    failure_share: Annotated[Share, Field(lt=1)] = 1 / 3
    overlap: Share = 0.10
    quotas: tuple[Annotated[Quota, BeforeValidator(lambda text: Quota.parse(str(text)))], ...] = ()


class Review(Table):
    """The table `[review]`. `verdicts` says when a reviewer sees the verdict: after labelling, first, or never."""

    verdicts: Literal["after", "first", "never"] = "after"


class Limits(Table):
    """What the gate demands of a run, in each language. What a table leaves out comes from the wider one."""

    judge: Name | None = None
    fail_under: Share | None = None
    max_refusals: Share | None = None
    max_unscored: Share | None = None
    max_unjudged: Share | None = None
    max_empty: Share | None = None
    max_missing: Share | None = None
    min_answers: int | None = Field(default=None, ge=0)


class Bounds(Limits):
    """The gate's limits for one language. With `blocks` false, it is reported and cannot fail the run."""

    blocks: bool | None = None


class CriterionBounds(Limits):
    """The gate's limits for one criterion, and for each of its languages."""

    languages: dict[Language, Bounds] = {}


class GateTable(CriterionBounds):
    """The table `[gate]`."""

    criteria: dict[Key, CriterionBounds] = {}

    @property
    def names_a_judge(self) -> bool:
        return any(each.judge for each in self.tables)

    @property
    def sets_a_bound(self) -> bool:
        return any(each.fail_under is not None for each in self.tables)

    @property
    def tables(self) -> list[Limits]:
        """This one, and each narrower one."""
        wide = (self, *self.criteria.values())
        return [each for table in wide for each in (table, *table.languages.values())]


class CriterionTable(Table):
    """A user's criterion, or changes to a built-in one."""

    kind: Kind | None = None
    asks: Name | None = None
    rubric: Name | None = None
    meanings: dict[Key, Name] = {}
    examples: dict[Key, tuple[Name, ...]] = {}
    shows: tuple[Shown, ...] | None = None
    values: tuple[Key, ...] | None = None
    passing: tuple[Key, ...] | None = None
    scale: ScaleText | None = None
    pass_at: Number | None = None
    rule: Key | None = None
    # Earlier versions of the rubric that ask the same: in every language, or in those listed for each.
    same_as: tuple[str, ...] | dict[str, tuple[Language, ...]] = ()

    def applied_to(self, name: str, base: Criterion | None) -> Criterion:
        """The criterion that this table declares, over the built-in or undeclared one of its name."""
        if name in BUILT_IN_CRITERIA and self._gives("kind", "shows", "values", "passing", "scale", "pass_at"):
            raise ValueError("a built-in criterion takes only asks, rubric, meanings, examples, rule and same_as")
        criterion = self._shaped(name, base)
        if self.rule is not None and self.rule not in criterion.rules:
            raise ValueError(f"rule must be one of: {', '.join(criterion.rules)}")
        if unknown := {*self.meanings, *self.examples} - {*criterion.values}:
            raise ValueError(f"{min(unknown)} is not one of its values, which are: {', '.join(criterion.values)}")
        changes: dict[str, Any] = self.model_dump(include={"asks", "rubric", "shows", "rule"}, exclude_none=True)
        changes["same_as"] = (
            tuple(f"{version} {tag}" for version, tags in self.same_as.items() for tag in tags)
            if isinstance(self.same_as, dict)
            else self.same_as
        )
        changes["meanings"] = criterion.meanings | self.meanings
        # The built-in examples may not hold under other wording.
        if self._gives("asks", "rubric", "examples"):
            changes["examples"] = self.examples
        if self._gives("asks", "rubric"):
            wording = normalised(self.asks or ""), normalised(self.rubric or "")
            changes["version"] = digest("rubric/1", *wording)[:8]
        return criterion.model_copy(update=changes)

    def _gives(self, *keys: str) -> bool:
        return not self.model_fields_set.isdisjoint(keys)

    def _shaped(self, name: str, base: Criterion | None) -> Criterion:
        kind = self.kind or ("ordinal" if self.scale else base.kind if base else "choice")
        if kind != "choice" and self._gives("values", "passing"):
            raise ValueError('values and passing can be given only with kind = "choice"')
        if kind != "ordinal" and self._gives("scale", "pass_at"):
            raise ValueError('scale and pass_at must be given together, and only with kind = "ordinal"')
        same_kind = base if base and base.kind == kind else None
        if kind == "ordinal":
            return self._ordinal(name, same_kind)
        if kind == "preference":
            return same_kind or preference_criterion(name)
        return self._choice(same_kind or pass_fail_criterion(name))

    def _ordinal(self, name: str, base: Criterion | None) -> Criterion:
        scale = self.scale or (base.scale if base else None)
        if scale is None or not scale.grades:
            raise ValueError('an ordinal criterion needs 3 to 101 whole grades, as in scale = "1..5"')
        if self.pass_at is not None and not scale.low < self.pass_at <= scale.high:
            raise ValueError(f"pass_at must be above {scale.low:g} and at most {scale.high:g}")
        earlier = base.lowest_passing_grade if base and base.scale == scale else None
        return ordinal_criterion(name, scale, earlier if self.pass_at is None else self.pass_at)

    def _choice(self, base: Criterion) -> Criterion:
        if not self._gives("values", "passing"):
            return base
        values, passing = self.values or (), set(self.passing or ())
        if len(set(values)) != len(values) or not passing or not passing < set(values) - {NO_CLAIMS}:
            raise ValueError("values must list each choice once, and passing some of them but not all")
        if FAIL in passing or PASS in set(values) - passing:
            raise ValueError("the value pass always passes, and fail never does")
        return base.model_copy(update={"values": values, "rules": {PASS: self.passing}})


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = [str(part) for part in fault["loc"]]
    if fault["type"] == "extra_forbidden":
        tables: dict[str, type[BaseModel]] = {
            "policy": Policy,
            "sampling": Sampling,
            "review": Review,
            "judges": JudgeTable,
            "criteria": CriterionTable,
            "causes": Cause,
        }
        of_gate: dict[str, type[BaseModel]] = {"criteria": CriterionBounds, "languages": Bounds}
        within_gate = of_gate.get(place[-3] if len(place) > 3 else "")
        tables["gate"] = within_gate or GateTable
        keys = ", ".join(tables.get(place[0] if len(place) > 1 else "", Config).model_fields)
        return f"{'.'.join(place)} is not a setting. Remove it, or use one of: {keys}."
    cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
    if not place:
        return f"{cause}. Mend that table."
    given = "" if fault["type"] in ("missing", "value_error") else f" is {fault['input']!r}, and"
    return f"{'.'.join(place)}{given or ':'} {cause}. Mend that setting."


class Cause(BaseModel):
    """A reason why an answer fails or a judge errs, built in or declared under `[causes]`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    stage: Stage
    description: str = ""
    remedy: str = ""


class Config(Table):
    """The whole of `miyar.toml`."""

    seed: Annotated[int, Field(strict=True, ge=0, lt=2**63)] = 0
    languages: tuple[Language, ...] = ("he", "ar", "fa", "en")
    refusals: tuple[Name, ...] = ()
    policy: Policy = Policy()
    gate: GateTable = GateTable()
    sampling: Sampling = Sampling()
    review: Review = Review()
    judges: dict[str, JudgeTable] = {}
    # By criterion, then judge, then language.
    thresholds: dict[Key, dict[str, dict[Language, Number]]] = {}
    criteria: dict[Key, CriterionTable] = {}
    causes: dict[Key, Cause] = {}
    # By run: the settings of the system under test that its files do not hold.
    runs: dict[str, dict[Key, str | bool | int | float]] = {}

    @model_validator(mode="after")
    def _criteria_hold_together(self) -> Self:
        for name in self.criteria:
            try:
                self.criterion(name)
            except ValueError as error:
                raise ValueError(f"[criteria.{name}]: {error}") from None
        return self

    def criterion(self, name: str, undeclared: Criterion | None = None) -> Criterion | None:
        """The criterion of this name. `undeclared` is the shape that an import gave it, if any."""
        base = BUILT_IN_CRITERIA.get(name, undeclared)
        return self.criteria[name].applied_to(name, base) if name in self.criteria else base

    def judge(self, name: str) -> JudgeTable:
        """The table of `NAME/metric`, over that of `NAME`."""
        tables = [self.own_table(name.partition("/")[0]), self.own_table(name)]
        return JudgeTable().model_copy(
            update={key: getattr(table, key) for table in tables for key in table.model_fields_set}
        )

    def own_table(self, name: str) -> JudgeTable:
        return next((table for key, table in self.judges.items() if judge_key(key) == judge_key(name)), JudgeTable())

    def tuned_thresholds(self, names: Sequence[Judge], criterion: str) -> dict[str, float]:
        """The thresholds adopted for the judge that has these names, by language."""
        tables = self.thresholds.get(criterion, {})
        keys = [key for judge in names for key in sorted(tables) if judge.is_called(key)]
        return {language: value for key in keys for language, value in tables[key].items()}


def read_config(path: Path) -> Config:
    try:
        return parse_config(path.read_text(encoding="utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise MiyarError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_config(text: str, source: str) -> Config:
    """`source` starts the message of any error."""
    try:
        return _parsed(text)
    except tomllib.TOMLDecodeError as error:
        raise MiyarError(f"{source} is not valid TOML: {error}. Mend that line.") from None
    except RecursionError:
        raise MiyarError(f"{source} is nested too deeply. Simplify it.") from None
    except ValidationError as error:
        raise MiyarError(f"{source}: {_first_fault(error)}") from None


# The app reads the file on every request, so that an edit holds at once.
@lru_cache(maxsize=1)
def _parsed(text: str) -> Config:
    return Config.model_validate(tomllib.loads(text))
