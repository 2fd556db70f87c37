"""Refuses people's values that could be read the wrong way round, which would turn a bad judge into a good one."""

from collections.abc import Sequence

from calibration.model.criteria import Criterion
from calibration.model.identity import is_item_id
from calibration.model.options import Flags
from calibration.model.readings import score_reading
from calibration.model.records import Batch
from calibration.workflows.importing.items import Match
from calibration.workspace import Workspace


def check_unambiguous(
    workspace: Workspace, batch: Batch, criterion: Criterion, matches: Sequence[Match], flags: Flags
) -> None:
    # What miyar exported, or handed out with its rubric, is the right way round.
    typed = [each.rating for each in matches if not (each.rating.design.drawn or is_item_id(each.rating.item or ""))]
    numbers = {each.value.number for each in typed if not each.value_scale} - {None}
    if flags.scale and flags.scale.high > 1 and numbers == {0, 1}:
        raise next(each for each in typed if each.value.number is not None).place.error(
            f"people's values are only 0 and 1, and --scale is {flags.scale}. If they mean fail and pass, write those."
        )
    scorings = [
        *workspace.scorings(criterion.name),
        *(each for each in batch.scorings if each.criterion == criterion.name),
    ]
    is_turned = flags.lower_is_better or any(
        score_reading(each, criterion, workspace.config).lower_is_better for each in scorings
    )
    doubtful = (each for each in typed if each.value.number is not None or each.value.is_yes_or_no)
    if is_turned and not criterion.rubric and (first := next(doubtful, None)):
        raise first.place.error(
            f"lower is better for the judge of {criterion.name}, so a person's {first.value.text} could mean either. "
            "Write people's labels as pass and fail."
        )
