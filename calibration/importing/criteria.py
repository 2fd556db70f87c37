"""Decides which criterion each row rates, and what an undeclared one is."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.criteria import (
    FAITHFULNESS,
    PREFERENCE,
    UNNAMED,
    Criterion,
    ordinal_criterion,
    pass_fail_criterion,
    preference_criterion,
)
from calibration.core.errors import MiyarError
from calibration.core.records import Batch, Item
from calibration.core.shell import shell_word
from calibration.core.wording import counted, listed
from calibration.formats.options import Flags
from calibration.importing.items import Match
from calibration.store.verdicts import judged_content_keys
from calibration.store.workspace import Workspace


def group_by_criterion(
    workspace: Workspace, batch: Batch, matches: Sequence[Match], flags: Flags
) -> dict[str, list[Match]]:
    """The rated rows of each criterion. The criteria themselves are added to the batch."""
    stored = workspace.criteria()
    rated = [match for match in matches if match.rating.role]
    in_files = {_name(match, flags, UNNAMED) for match in rated if match.rating.role == "judge"}
    unnamed = [match.item for match in rated if not (match.rating.criterion or flags.criterion or _is_pair(match))]
    judged = in_files or _likely_criteria(workspace, unnamed)
    # Labels that name no criterion are about the one that was judged, where there is only one.
    only_judged = next(iter(judged)) if len(judged) == 1 else UNNAMED
    groups: dict[str, list[Match]] = defaultdict(list)
    for match in rated:
        groups[_name(match, flags, only_judged if match.rating.role == "reviewer" else UNNAMED)].append(match)
    unsure = [match for match in groups.get(UNNAMED, ()) if not (match.rating.criterion or flags.criterion)]
    if len(judged) > 1 and UNNAMED not in in_files and unsure:
        raise unsure[0].rating.place.error(
            f"this label does not say what it rates, and the judges rate {listed(sorted(judged))}. "
            f"Choose one, as in --criterion {shell_word(FAITHFULNESS if FAITHFULNESS in judged else min(judged))}."
        )
    for name, rows in groups.items():
        batch.criteria[name] = criterion = workspace.declared(_undeclared(name, rows, flags, stored.get(name)))
        _check_content(batch, criterion, rows)
        known = [*BUILT_IN_CRITERIA, *workspace.config.criteria, *stored]
        if (
            name not in known
            and not rows[0].rating.metric
            and (alike := get_close_matches(name, known, n=1, cutoff=0.8))
        ):
            batch.warnings.append(
                f"{name} is taken as a new criterion, though its name is close to {alike[0]}. Check its spelling."
            )
    return groups


def criteria_judged_on(workspace: Workspace, items: Sequence[Item]) -> list[str]:
    """The criteria on which a stored verdict matches any of these items."""
    criteria = workspace.criteria()
    with workspace.store.reading() as db:
        return [
            name
            for name, each in criteria.items()
            if judged_content_keys(db, name, {item.content_key(each.shows) for item in items})
        ]


def _likely_criteria(workspace: Workspace, items: Sequence[Item]) -> set[str]:
    """What labels on these items may be about: what they were judged on, or else what the project's judges rate."""
    if not items:
        return set()
    return (
        set(criteria_judged_on(workspace, items))
        or {each.criterion for each in workspace.scorings()}
        or {each.criterion for each in workspace.config.judges.values() if each.criterion}
        or set(workspace.criteria())
    )


def _name(match: Match, flags: Flags, unnamed: str) -> str:
    return (
        match.rating.criterion or flags.criterion or (PREFERENCE if unnamed == UNNAMED and _is_pair(match) else unnamed)
    )


def _is_pair(match: Match) -> bool:
    return match.item.content is not None and match.item.content.answer_b is not None


def _undeclared(name: str, rows: list[Match], flags: Flags, stored: Criterion | None) -> Criterion:
    """Pass/fail; a preference if there are two answers; ordinal under a scale. The values never decide."""
    people = [match.rating for match in rows if match.rating.role == "reviewer"]
    telling = people or [match.rating for match in rows]
    scale = next((rating.value_scale for rating in telling if rating.value_scale), flags.scale)
    in_file = [each.threshold.number for each in people if each.value_scale and each.threshold]
    takes_flag = flags.pass_at is not None and telling[0].takes_pass_at
    pass_at = flags.pass_at if takes_flag else next(iter(in_file), None)
    if stored is not None:
        if stored.kind != "ordinal" or pass_at is None or not people or scale not in (None, stored.scale):
            return stored
        scale = stored.scale
    elif any(map(_is_pair, rows)):
        return preference_criterion(name)
    if scale is None or not scale.grades:
        return pass_fail_criterion(name)
    if pass_at is not None and not scale.low < pass_at <= scale.high:
        raise MiyarError(f"On the scale {scale}, --pass-at must be above {scale.low:g} and at most {scale.high:g}.")
    graded = ordinal_criterion(name, scale, pass_at)
    return stored.model_copy(update={"rules": graded.rules}) if stored else graded


def _check_content(batch: Batch, criterion: Criterion, rows: list[Match]) -> None:
    for match in rows:
        if match.item.content is not None and _is_pair(match) != (criterion.kind == "preference"):
            raise match.rating.place.error(
                f"this row has two answers, and {criterion.name} rates one. Empty its answer_b, or pass --criterion "
                "preference."
                if _is_pair(match)
                else f"{criterion.name} compares two answers, and this row has one. Fill in its answer_b."
            )
    contents = {match.item.id: match.item.content for match in rows if match.item.content is not None}
    for field in ("question", *criterion.shows):
        is_optional = field == "contexts" and (criterion.kind == "preference" or not criterion.rubric)
        if contents and not is_optional and not any(content.has(field) for content in contents.values()):
            batch.warnings.append(
                f"Reviewers of {criterion.name} are shown the column {field}, and it is missing or empty in "
                f"{counted(len(contents), 'item')}. Check the file's column names."
            )
