"""What miyar's own app and commands need beyond `Project`. None of it is a stable interface."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from calibration.certification.history import turning_points
from calibration.model.decisions import Decision, latest_of
from calibration.model.mending import CauseRow, LabelledItem
from calibration.model.records import timestamp
from calibration.model.report import Report
from calibration.model.results import AgreementRow
from calibration.model.run_changes import Flip, FlipDetail
from calibration.model.team import Teammate
from calibration.project import Project
from calibration.workflows import team

if TYPE_CHECKING:
    from calibration.model.check_details import CheckDetail
    from calibration.model.checks import CheckRow
    from calibration.model.progress import Progress
    from calibration.model.review import CellDetail, ReviewSetup
    from calibration.workflows.reviewing.desk import ReviewDesk


class AppProject(Project):
    def project_id(self) -> str:
        return self._open().project_id()

    def invited_with(self, token: str) -> Teammate | None:
        return team.invited_with(self.folder, token)

    def review_setup(self, *, disputes: bool = False) -> "ReviewSetup":
        from calibration.workflows.reviewing.opening import review_setup

        return review_setup(self._open(), disputes=disputes)

    def review_desk(self, reviewer: str) -> "ReviewDesk":
        from calibration.workflows.reviewing.desk import ReviewDesk

        return ReviewDesk(self._open(), reviewer)

    def progress(self, criterion: str) -> "Progress":
        from calibration.workflows.progress import progress

        return progress(self._open(), criterion)

    def decision_history(self) -> list[Decision]:
        """Every decision and audit that was recorded here, the oldest first."""
        return self._open().decision_history()

    def decision_stages(self) -> tuple[tuple[object, ...], ...]:
        """Changes when a decision is made, and when the clock alone changes where one stands."""
        now = timestamp()
        return tuple(
            (key, each.decided_at, *(moment <= now for moment in turning_points(each)))
            for key, each in latest_of(self.decision_history()).items()
        )

    def report_html(self, result: Report, viewer: str | None) -> str:
        """Like any page of the app, it shows items and their verdicts only to a viewer with a name."""
        from calibration.workflows.publishing import html_of

        return html_of(self._open(), result, viewer, with_items=viewer is not None)

    def revision(self) -> str:
        """Changes whenever the report may have, so that a report can be kept until then."""
        return self._open().revision()

    def cell_detail(self, row: AgreementRow, limit: int, viewer: str | None = None) -> "CellDetail":
        from calibration.workflows.details import cell_detail

        return cell_detail(self._open(), row, limit, viewer)

    def check_detail(self, row: "CheckRow", limit: int, viewer: str | None = None) -> "CheckDetail":
        from calibration.workflows.check_details import check_detail

        return check_detail(self._open(), row, limit, viewer)

    def notices(self) -> list[str]:
        return self._open().notices()

    def run_names(self) -> list[str]:
        """The oldest first."""
        from calibration.workflows.runs import run_names

        return run_names(self._open())

    def cause_examples(self, row: CauseRow) -> list[LabelledItem]:
        from calibration.workflows.mending import cause_examples

        return cause_examples(self._open(), row)

    def flip_detail(self, runs: tuple[str, str], flips: Sequence[Flip], limit: int, viewer: str | None) -> FlipDetail:
        from calibration.workflows.flip_details import flip_detail

        return flip_detail(self._open(), runs, flips, limit, viewer)
