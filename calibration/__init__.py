"""miyar's library: measures how well an LLM judge agrees with people, language by language."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from calibration.agreement.results import AgreementRow
    from calibration.causes.results import Causes
    from calibration.certification.audits.results import AuditResult
    from calibration.certification.decisions.records import DecideResult
    from calibration.certification.results import Rounds
    from calibration.comparison.results import Comparison, RunComparison
    from calibration.core.errors import MiyarError
    from calibration.core.results import Estimate
    from calibration.exporting.results import ExportResult, GoldenResult
    from calibration.gating.results import GateResult
    from calibration.importing.results import ImportResult, Imports, Withdrawal
    from calibration.improving.results import Errors, Improvements, SettingResult
    from calibration.judges.function import ItemToJudge
    from calibration.judges.results import JudgeResult
    from calibration.labelling.results import Invitation, SampleResult, Team
    from calibration.panels.results import PanelResult
    from calibration.project import Project, gate, report
    from calibration.reports.results import Report, Status
    from calibration.routing.results import RouteResult
    from calibration.store.backing_up import BackupResult
    from calibration.tuning.results import TuneResult

__all__ = [
    "AgreementRow",
    "AuditResult",
    "BackupResult",
    "Causes",
    "Comparison",
    "DecideResult",
    "Errors",
    "Estimate",
    "ExportResult",
    "GateResult",
    "GoldenResult",
    "ImportResult",
    "Imports",
    "Improvements",
    "Invitation",
    "ItemToJudge",
    "JudgeResult",
    "MiyarError",
    "PanelResult",
    "Project",
    "Report",
    "Rounds",
    "RouteResult",
    "RunComparison",
    "SampleResult",
    "SettingResult",
    "Status",
    "Team",
    "TuneResult",
    "Withdrawal",
    "gate",
    "report",
]

# The facade imports all the others.
_HOMES = {
    "AgreementRow": "calibration.agreement.results",
    "Estimate": "calibration.core.results",
    "ItemToJudge": "calibration.judges.function",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The names are loaded on first use, or `miyar --help` would wait for them all."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "calibration.project")), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
