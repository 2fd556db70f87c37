"""miyar's library: measures how well an LLM judge agrees with people, language by language."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from calibration.model.audits import AuditResult
    from calibration.model.calls import JudgeResult
    from calibration.model.comparisons import Comparison
    from calibration.model.decisions import DecideResult
    from calibration.model.errors import MiyarError
    from calibration.model.gates import GateResult
    from calibration.model.golden import GoldenResult
    from calibration.model.imports import ImportResult, Imports, Withdrawal
    from calibration.model.mending import Causes
    from calibration.model.report import Report
    from calibration.model.results import (
        AgreementRow,
        BackupResult,
        Estimate,
        ExportResult,
        SampleResult,
        Status,
    )
    from calibration.model.rounds import Rounds
    from calibration.model.run_changes import RunComparison
    from calibration.model.team import Invitation, Team
    from calibration.project import Project, gate, report

__all__ = [
    "AgreementRow",
    "AuditResult",
    "BackupResult",
    "Causes",
    "Comparison",
    "DecideResult",
    "Estimate",
    "ExportResult",
    "GateResult",
    "GoldenResult",
    "ImportResult",
    "Imports",
    "Invitation",
    "JudgeResult",
    "MiyarError",
    "Project",
    "Report",
    "Rounds",
    "RunComparison",
    "SampleResult",
    "Status",
    "Team",
    "Withdrawal",
    "gate",
    "report",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The names are loaded on first use, or `miyar --help` would wait for them all."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("calibration.project"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
