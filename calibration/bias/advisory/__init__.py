"""The checks that are reported and never bear on trust. Each is found by being here, and has its module's name."""

from collections.abc import Callable, Sequence

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.bias.results import CheckRow
from calibration.core.discovery import modules_in


def advisory_checks() -> dict[str, Callable[[Study, JudgeVerdicts], Sequence[CheckRow]]]:
    """Each module's `rows`, which gives one for each of the judge's languages and then one for all."""
    return {name: module.rows for name, module in modules_in(__name__).items()}
