"""Self-preference: whether the judge passes its own family's answers more than a judge of another family does."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from calibration.agreement.joint import joint_evidence
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import contrasts, controls, findings, remedies
from calibration.bias.contrasts import Contrast, Observed
from calibration.bias.results import FamilyRow
from calibration.core.families import family_key, suggested_family
from calibration.core.languages import ALL
from calibration.ratings.categories import coded, derived, is_one_of, values_in
from calibration.stats.measures import Flags

_REMEDY = (
    "Use a judge from another model family than the one that writes the answers. Until then, do not use this "
    "judge to compare models."
)
_GROUPS = ("own family", "another family")


class _Counts(NamedTuple):
    """Items with an answer from the judge's `own` family, from one `unknown`, and from an `other`.

    Those that are `shared` are from its own family or its own model.
    """

    own: int
    shared: int
    unknown: int
    other: int


class _Authors(NamedTuple):
    written_by: pd.DataFrame
    is_own: Flags
    counts: dict[str, _Counts]


class _Measured(NamedTuple):
    control: JudgeVerdicts | None
    observed: Observed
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
    authors = judged.kept("authors", lambda: _authors(study, judged), study.criterion.kind, judged.family)
    if not family:
        return [
            FamilyRow(**known[tag], shared=authors.counts[tag].shared, **_unknown_family(judged)) for tag in languages
        ]
    check = _Check(study, judged, authors)
    found = [FamilyRow(**known[tag], shared=own.shared, **check.found(tag, own)) for tag, own in authors.counts.items()]
    return findings.hiding_no_language(found)


def _authors(study: Study, judged: JudgeVerdicts) -> _Authors:
    family, written_by = family_key(judged.family), generator_families(study, judged.verdicts)
    is_own, is_unknown, is_known = (
        [is_one_of(written_by[name], each) for name in written_by] for each in ([family], [""], [family, ""])
    )
    own = np.any(is_own, axis=0) & bool(family)
    # One model is one family, whatever has been declared.
    shared = own | (is_one_of(judged.verdicts["generator"], [judged.judge.model]) if judged.judge.model else False)
    languages, tags = coded(judged.verdicts["language"])
    marks = (own, shared, np.any(is_unknown, axis=0), ~np.all(is_known, axis=0))
    counts = np.array([np.bincount(languages[each], minlength=len(tags)) for each in marks]).T
    by_language = {tag: _Counts(*counts[tags.index(tag)].tolist()) for tag in judged.languages}
    return _Authors(written_by, own, by_language | {ALL: _Counts(*counts.sum(axis=0).tolist())})


class _Check:
    def __init__(self, study: Study, judged: JudgeVerdicts, authors: _Authors) -> None:
        self._study, self._judged, self._written_by = study, judged, authors.written_by
        self._controls = controls.candidates(study, judged, authors.written_by) if authors.counts[ALL].own else []
        is_tested = authors.is_own & judged.keys.among(study.people.counted)
        self._tests = findings.tests_among(values_in(judged.verdicts["language"][is_tested]))
        self._observed = cache(self._observe)

    def found(self, language: str, items: _Counts) -> dict[str, Any]:
        study, judged = self._study, self._judged
        if not items.own and not items.unknown:
            return {
                "applies": False,
                "summary": f"No answer was written by the judge's own model family, {judged.family}.",
            }
        if not items.own:
            remedy = "Import the items again with the column generator_family."
            return {"summary": "The model family that wrote the answers is unknown.", **remedies.by_import(remedy)}
        control, observed, contrast = self._measure(language)
        own, labels = int(observed.first.sum()), len(observed.labels)
        found: dict[str, Any] = {"own": own, "other": labels - own}
        if contrast is None:
            return found | self._lacking(language, items, both_labelled=0 < own < labels)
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
        advice = remedies.after(finding, _REMEDY, study, judged, language)
        return found | {"control": control.judge.name, "finding": finding, "summary": summary} | advice

    def _measure(self, language: str) -> _Measured:
        """Against the first control that can serve in this language, or else with none."""
        for control in [*self._controls, None]:
            observed = self._observed(control).in_language(language)
            if contrast := contrasts.contrast_of(observed, contrasts.seen_swapped(self._judged)):
                break
        return _Measured(control, observed, contrast)

    def _observe(self, control: JudgeVerdicts | None) -> Observed:
        """The control would favour its own family's answers in turn, so those are left out."""
        study, judged = self._study, self._judged
        family, left_out = family_key(judged.family), {"", family_key(control.family if control else None)}
        observed = contrasts.observe(
            (joint_evidence(study, judged, control) if control else study.evidence_of(judged))[ALL]
        )
        written_by = self._written_by.take(judged.keys.rows_of(observed.labels.content_keys))
        is_own, is_left_out = (
            np.array([is_one_of(written_by[name], each) for name in written_by]) for each in ([family], left_out)
        )
        is_usable = ~is_left_out.any(axis=0) & ((len(is_own) == 1) | (is_own.sum(axis=0) == 1))
        return observed._replace(first=np.where(observed.values == "b", is_own[-1], is_own[0])).where(is_usable)

    def _lacking(self, language: str, items: _Counts, *, both_labelled: bool) -> dict[str, Any]:
        if not items.other:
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
