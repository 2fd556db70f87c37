"""`miyar audit` in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.certification.audits.results import AuditResult
from calibration.certification.terminal import titled
from calibration.core.terminal import paragraph, unbroken


def audit_lines(result: AuditResult) -> Iterator[RenderableType]:
    for each in result.audits:
        yield paragraph(
            titled(each) + (", where it shares the work with people" if each.of == "split" else ""),
            " ".join(each.reasons),
        )
    if result.has_recorded:
        yield unbroken(f"Recorded in {result.path}.")
