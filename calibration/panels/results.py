"""What `miyar panel` returns."""

from calibration.core.results import Estimate, Record, Result


class MemberRow(Record):
    """One judge of the panel. The weights' sizes add up to 1."""

    judge: str
    fingerprint: str
    weight: float


class PanelRow(Record):
    """The panel in one language, on the `labels` that it was not fitted to, beside the best of its members there."""

    language: str
    labels: int
    kappa: Estimate
    best_member: str
    best_member_kappa: Estimate


class PanelResult(Result):
    """A new judge. `id` is its number among the imports, and each of its verdicts takes `calls` calls."""

    _main_rows = "languages"

    id: int
    judge: str
    criterion: str
    fingerprint: str
    members: list[MemberRow]
    calls: int
    fitted_labels: int
    verdicts: int
    languages: list[PanelRow]
