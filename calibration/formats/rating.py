"""A rating that has been read, and not yet matched to a project."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from calibration.core.identity import Content
from calibration.core.scale import Scale
from calibration.formats.cells import Value
from calibration.formats.design import Design
from calibration.formats.meanings import Meanings
from calibration.formats.table import Place

RaterRole = Literal["judge", "reviewer"]


class FromMetric(NamedTuple):
    """The metric behind a tool's verdict: its name in the file, and the settings that the file does not show."""

    name: str
    is_derived: bool
    takes_pass_at: bool
    unshown: tuple[str, ...]


@dataclass(slots=True)
class Rating:
    """One row of a file after reading. With no `role`, it is an item that nobody has rated."""

    place: Place
    content: Content | None
    value: Value
    role: RaterRole | None = None
    rater: str = ""
    details: dict[str, object] = field(default_factory=dict)
    metadata: dict[str, object] = field(default_factory=dict)
    item: str | None = None
    id: str | None = None
    run: str | None = None
    case: str | None = None
    language: str | None = None
    context_language: str | None = None
    language_detected: bool = False
    criterion: str | None = None
    reason: str | None = None
    value_scale: Scale | None = None
    threshold: Value | None = None
    created_at: str | None = None
    judge_model: str | None = None
    judge_family: str | None = None
    judge_config: str | None = None
    lower_is_better: bool | None = None
    # From a sheet with a column for each rater, where a row is an item.
    is_of_column: bool = False
    # The header that the value stands under, unless that is `value`.
    column: str = ""
    meanings: Meanings | None = None
    # Whether --value has said which way this rater's numbers, or yes and no, run.
    is_explained: bool = False
    # The tool's own pass or fail, where it states one beside the score.
    passed: bool | None = None
    metric: FromMetric | None = None
    error: str | None = None
    repeat: str | None = None
    reversed: bool = False
    causes: tuple[str, ...] = ()
    claims: tuple[object, ...] = ()
    blind: bool | None = None
    design: Design = Design()  # noqa: RUF009 - it is frozen
    data_notice: str | None = None

    @property
    def takes_pass_at(self) -> bool:
        return self.metric is None or self.metric.takes_pass_at
