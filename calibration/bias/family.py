"""Self-preference: whether the judge passes its own family's answers more than a judge of another family does."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from calibration.agreement.joint import joint_evidence
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import contrasts, controls, findings, remedies
from calibration.bias.contrasts import Contrast, Observed
from calibration.bias.results import FamilyRow
from calibration.core.families import family_key, suggested_family
from calibration.ratings.categories import derived

_REMEDY = (
    "Use a judge from another model family than the one that writes the answers. Until then, do not use this "
    "judge to compare models."
)
_GROUPS = ("own family", "another family")


class _Measured(NamedTuple):
    control: JudgeVerdicts | None
    observed: list[Observed]
    contrast: Contrast | None


def generator_families(study: Study, items: pd.DataFrame) -> pd.DataFrame:
    """A column for each answer, with "" where its family is unknown."""
    columns = ["generator_family", *(["generator_b_family"] if study.criterion.kind == "preference" else [])]
    return pd.DataFrame({name: derived(family_key, items[name]) for name in columns})


def rows(study: Study, judged: JudgeVerdicts) -> list[FamilyRow]:
    family, languages = family_key(judged.family), findings.languages_of(judged)
    known = {tag: findings.about(study, judged, tag) | {"family": judged.family} for tag in languages}
    if "answer" not in study.criterion.shows:
        return [
            FamilyRow(**known[tag], applies=False, summary="The judge is not shown the answer.") for tag in languages
        ]
    # One model is one family, whatever has been declared.
    is_same_model = judged.verdicts["generator"] == judged.judge.model if judged.judge.model else False
    if not family:
        return [
            FamilyRow(**known[tag], shared=int(own["shared"].sum()), **_unknown_family(judged))
            for tag, own in findings.by_language(judged, judged.verdicts[["language"]].assign(shared=is_same_model))
        ]
    written_by = generator_families(study, judged.verdicts)
    is_own = (written_by == family).any(axis=1)
    items = judged.verdicts[["content_key", "language"]].assign(
        own=is_own,
        shared=is_own | is_same_model,
        unknown=(written_by == "").any(axis=1),
        other=~written_by.isin(["", family]).all(axis=1),
    )
    check = _Check(study, judged, written_by, items)
    found = [
        FamilyRow(**known[tag], shared=int(own["shared"].sum()), **check.found(tag, own))
        for tag, own in findings.by_language(judged, items)
    ]
    return findings.hiding_no_language(found)


class _Check:
    def __init__(self, study: Study, judged: JudgeVerdicts, written_by: pd.DataFrame, items: pd.DataFrame) -> None:
        self._study, self._judged, self._written_by = study, judged, written_by
        self._controls = controls.candidates(study, judged, written_by) if items["own"].any() else []
        is_tested = items["own"] & items["content_key"].isin(study.people.counted.keys())
        self._tests = findings.tests_among(items["language"][is_tested].unique())
        self._observed = cache(lambda control: list(self._observe(control)))

    def found(self, language: str, items: pd.DataFrame) -> dict[str, Any]:
        study, judged = self._study, self._judged
        if not items["own"].any() and not items["unknown"].any():
            return {
                "applies": False,
                "summary": f"No answer was written by the judge's own model family, {judged.family}.",
            }
        if not items["own"].any():
            remedy = "Import the items again with the column generator_family."
            return {"summary": "The model family that wrote the answers is unknown.", **remedies.by_import(remedy)}
        control, observed, contrast = self._measure(language)
        own = sum(each.first for each in observed)
        found: dict[str, Any] = {"own": own, "other": len(observed) - own}
        if contrast is None:
            return found | self._lacking(language, items, both_labelled=0 < own < len(observed))
        gap = contrast.gap
        size = f"{'favours' if gap.estimate >= 0 else 'disfavours'} its own family by {findings.in_points(gap)}"
        found |= {"gap": findings.estimate_of(gap), **contrasts.behind(observed, gap, _GROUPS)}
        found["unfit_control"] = unfit = controls.why_not_the_named(study, judged, control, self._written_by)
        note = f" {unfit}" if unfit else ""
        if control is None:
            summary = (
                f"The judge {size}. That is only a hint, since the answers may differ in quality, and there is no "
                f"second judge (a control) to compare with.{note}"
            )
            more = controls.how_to_get_one(study, judged, self._written_by)
            return found | {"finding": "inconclusive", "summary": summary, **more}
        finding = contrast.finding(study.config.policy.bias_margin, self._tests)
        summary = f"Compared with {control.judge.name}, the judge {size}.{contrast.caveat(finding)}{note}"
        advice = {"bias": {"remedy": _REMEDY}, "inconclusive": remedies.more_labels(study, judged, language)}
        return found | {"control": control.judge.name, "finding": finding, "summary": summary} | advice.get(finding, {})

    def _measure(self, language: str) -> _Measured:
        """Against the first control that can serve in this language, or else with none."""
        for control in [*self._controls, None]:
            observed = contrasts.in_language(self._observed(control), language)
            if contrast := contrasts.contrast_of(observed, contrasts.seen_swapped(self._judged)):
                break
        return _Measured(control, observed, contrast)

    def _observe(self, control: JudgeVerdicts | None) -> Iterator[Observed]:
        """The control would favour its own family's answers in turn, so those are left out."""
        study, judged = self._study, self._judged
        family, left_out = family_key(judged.family), {"", family_key(control.family if control else None)}
        labelled = judged.verdicts["content_key"][judged.verdicts["content_key"].isin(study.people.counted)]
        written_by = dict(zip(labelled.tolist(), self._written_by.loc[labelled.index].to_numpy().tolist(), strict=True))
        evidence = joint_evidence(study, judged, control) if control else study.evidence_of(judged)
        for each, weight in contrasts.weighted(evidence):
            families = written_by[each.label.content_key]
            if left_out.isdisjoint(families) and (len(families) == 1 or families.count(family) == 1):
                yield Observed(each, weight, families[len(families) > 1 and each.label.value == "b"] == family)

    def _lacking(self, language: str, items: pd.DataFrame, *, both_labelled: bool) -> dict[str, Any]:
        if not items["other"].any():
            remedy = (
                "Import a run whose answers another model family wrote, with the column generator_family, and "
                "label it too."
            )
            summary = "No answer is known to be from another family, so there is nothing to compare with."
            return {"summary": summary, "remedy": remedy, "command": "miyar import FILE --run NAME"}
        if both_labelled and self._study.criterion.kind == "preference":
            summary = (
                "The answer from the judge's own family was always shown in the same place, so favour to the "
                "family cannot be told from favour to the place."
            )
            return {"summary": summary, **remedies.more_calls(self._study, self._judged, "--swap", remedies.SWAP)}
        summary = "This check needs labels on answers from the judge's own model family and from another."
        return {"summary": summary, **remedies.more_labels(self._study, self._judged, language)}


def _unknown_family(judged: JudgeVerdicts) -> dict[str, Any]:
    suggestion = suggested_family(judged.judge.model or judged.judge.name)
    hint = f' Its name suggests "{suggestion}", which is no proof.' if suggestion else ""
    remedy = f'Put family = "NAME" in its table in miyar.toml.{hint} Items need the column generator_family.'
    return {"summary": "The judge's family is unknown.", **remedies.by_import(remedy)}
