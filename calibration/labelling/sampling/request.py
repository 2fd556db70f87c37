"""The options of `miyar sample`, and the pool and quotas that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from calibration.agreement.study import JudgeVerdicts, Study, in_language
from calibration.core.criteria import FAITHFULNESS, UNSCORED
from calibration.core.errors import CellError, MiyarError, quoted
from calibration.core.languages import ALL
from calibration.core.quotas import Quota
from calibration.core.records import Scoring
from calibration.labelling.sampling.draw import Draw
from calibration.labelling.sampling.pools import CANDIDATE
from calibration.ratings.attributes import Attributes
from calibration.store.workspace import Workspace

# The stratum of an item that only other judges have rated.
_NOT_JUDGED = "none"


@dataclass(frozen=True)
class SampleRequest:
    """The options of `miyar sample`."""

    fraction: float | None = None
    seed: int | None = None
    judge: str | None = None
    criterion: str | None = None
    quotas: Sequence[str] = ()
    more: int = 0
    next_checkpoint: bool = False
    language: str | None = None
    overlap: float | None = None

    def __post_init__(self) -> None:
        if self.fraction is not None and not 0 < self.fraction <= 1:
            raise MiyarError(
                f"--fraction is {self.fraction:g}. Give a share above 0 and at most 1, as in --fraction 0.2."
            )
        if self.overlap is not None and not 0 <= self.overlap <= 1:
            raise MiyarError(f"--overlap is {self.overlap:g}. Give a share from 0 to 1, as in --overlap 0.1.")
        if self.seed is not None and not 0 <= self.seed < 2**63:
            raise MiyarError(f"--seed is {self.seed}. Give a whole number from 0 to 2**63 - 1.")
        if not 0 <= self.more < 2**31:
            raise MiyarError(f"--more is {self.more}. Give the number of items to add.")
        if self.language and not self.is_top_up:
            raise MiyarError("--language works only when adding to a queue. Give it with --more N or --next.")

    @property
    def is_top_up(self) -> bool:
        return bool(self.more or self.next_checkpoint)


def default_criterion(workspace: Workspace, judge: str | None) -> str:
    judged = sorted({scoring.criterion for scoring in workspace.scorings(judge=judge)})
    if not judged:
        raise MiyarError("There are no verdicts to sample. Add some with `miyar import FILE`.")
    if len(judged) > 1 and FAITHFULNESS not in judged:
        raise MiyarError(f"Several criteria have verdicts. Choose one with --criterion: {', '.join(judged)}.")
    return judged[0] if len(judged) == 1 else FAITHFULNESS


def one_judge(workspace: Workspace, name: str, criterion: str | None) -> Scoring:
    """The newest judge of this name, on this criterion or its usual one."""
    found = workspace.scorings(workspace.criterion(criterion or default_criterion(workspace, name)).name, name)
    found = [each for each in found if each.judge.is_called(name)] or found
    if len(names := list(dict.fromkeys(each.judge.name for each in found))) > 1:
        raise MiyarError(f"{quoted(name)} names several judges. Choose one of: {', '.join(names)}.")
    return max(reversed(found), key=lambda each: each.fit.at if each.judge.is_panel and each.fit else "")


def unpooled_items(
    study: Study, judges: Sequence[JudgeVerdicts], language: str | None
) -> tuple[JudgeVerdicts, pd.DataFrame]:
    """The judged items with text that are in no pool yet, and the judge that scored most of them."""
    frames = [
        (each, items.loc[items["has_text"] & items["pool"].isna(), CANDIDATE])
        for each in judges
        for items in [in_language(study.items(each), language or ALL)]
    ]
    frames.sort(key=lambda pair: -int((pair[1]["verdict"] != UNSCORED).sum()))
    (lead, first), *others = frames
    rest = [frame[~frame["content_key"].isin(first["content_key"])].assign(verdict=_NOT_JUDGED) for _, frame in others]
    return lead, pd.concat([first, *filter(len, rest)]).drop_duplicates("content_key")


def meet_quotas(draw: Draw, study: Study, asked: Sequence[str], language: str | None) -> list[str]:
    try:
        flagged = [Quota.parse(text) for text in asked]
    except CellError as error:
        raise MiyarError(str(error)) from None
    quotas = [*study.config.sampling.quotas, *flagged]
    if not quotas:
        return []
    items = pd.concat([each.verdicts for each in study.judges]).drop_duplicates(
        ["content_key", "run"], ignore_index=True
    )
    items = in_language(items, language or ALL)
    attributes, warnings = Attributes(items), []
    for quota in quotas:
        content_keys = items["content_key"][attributes.having(quota.column, quota.value)].tolist()
        # A standing quota may wait for a run that has such items. One that was typed now is a slip.
        if not content_keys and quota in flagged:
            values = [same[0] for same in attributes.spellings(quota.column).values()][:10]
            known = (
                f"Its values include: {', '.join(values)}." if values else f"Use one of: {', '.join(attributes.names)}."
            )
            raise MiyarError(f"No item has {quoted(quota.value)} in the column {quoted(quota.column)}. {known}")
        if not content_keys:
            warnings.append(f"No item is in the quota group {quota.group} yet.")
        draw.meet(quota, content_keys)
    return warnings


def check_language(language: str | None, judges: Sequence[JudgeVerdicts]) -> None:
    known = {tag for each in judges for tag in each.verdicts["language"].unique()} if language else set()
    if language and language not in known:
        raise MiyarError(f"No item to draw is in {quoted(language)}. Choose one of: {', '.join(sorted(known))}.")
