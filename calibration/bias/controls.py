"""The judge of another family that self-preference is measured against, and what to do without one."""

from typing import Any

import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias import remedies
from calibration.core.criteria import FAITHFULNESS
from calibration.core.families import family_key
from calibration.core.shell import shell_word
from calibration.ratings.verdicts import mirrored_where


def candidates(study: Study, judged: JudgeVerdicts, written_by: pd.DataFrame) -> list[JudgeVerdicts]:
    """The named control first. The others follow by how many of the labels that they can serve on they get right.

    They stay in, so that naming a judge that cannot serve does not make a bias go away.
    """
    family = family_key(judged.family)
    others = [each for each in reversed(study.judges) if family_key(each.family) not in ("", family)]
    people = {
        content_key: study.criterion.class_of(label.value or "") for content_key, label in study.people.counted.items()
    }

    def rank(control: JudgeVerdicts) -> tuple[bool, int]:
        usable = ~written_by.isin(["", family_key(control.family)]).any(axis=1)
        items = study.items(control)
        items = items[items["content_key"].isin(people)]
        verdicts = mirrored_where(items["swapped"], items["verdict"]).astype("str")
        right = items["content_key"][verdicts == items["content_key"].map(people)]
        return _is_named(control, judged), int(judged.verdicts["content_key"][usable].isin(right).sum())

    return sorted(others, key=rank, reverse=True) if len(others) > 1 else others


def _is_named(control: JudgeVerdicts, judged: JudgeVerdicts) -> bool:
    return judged.control is not None and control.judge.is_selected_by(judged.control)


def why_not_the_named(
    study: Study, judged: JudgeVerdicts, used: JudgeVerdicts | None, written_by: pd.DataFrame
) -> str | None:
    """Why the control that the user named could not be used. None if it was, or if it is this judge."""
    if judged.control is None or _is_named(judged, judged) or (used and _is_named(used, judged)):
        return None
    families = {family_key(each.family) for each in study.judges if _is_named(each, judged)}
    own = family_key(judged.family)
    if not families:
        reason = f"it has no verdicts on {study.criterion.name}"
    elif families == {""}:
        reason = "its family is unknown"
    elif families <= {"", own}:
        reason = "the two are of one family"
    elif written_by.isin(["", own, *families]).all(axis=None):
        reason = "its own family wrote all the other answers"
    else:
        reason = "it lacks verdicts on labelled items"
    return f"{judged.control} cannot be the control of {judged.judge.name}: {reason}."


def how_to_get_one(study: Study, judged: JudgeVerdicts, written_by: pd.DataFrame) -> dict[str, Any]:
    """A judge of a third family that miyar can run, or else one that lacks verdicts on the labels."""
    unfit = {"", family_key(judged.family), *(name for _, column in written_by.items() for name in column.unique())}
    tables = {name: study.config.judge(name) for name in study.config.judges}
    runnable = (
        name
        for name, table in tables.items()
        if remedies.can_judge(table, study) and family_key(table.known_family) not in unfit
    )
    remedy = (
        "Run a second judge on the labelled items, as a control to compare with. Its declared model family must "
        "have written none of the answers."
    )
    if name := next(runnable, None):
        return {"remedy": remedy, "command": f"miyar judge {shell_word(name)} --labelled"}
    if idle := next((each for each in reversed(study.judges) if family_key(each.family) not in unfit), None):
        return remedies.by_import(f"Import the verdicts of {idle.judge.name} on these labelled items too.")
    if undeclared := next((each for each in study.judges if not family_key(each.family)), None):
        remedy += f" If {undeclared.judge.name} is one, declare its family in miyar.toml."
    offline = " The offline judge will do." if study.criterion.name == FAITHFULNESS else ""
    return {"remedy": remedy + offline, "command": "miyar judge CONTROL --labelled"}
