"""The ways to a usable judge in words, for the terminal and the app alike."""

from calibration.agreement.phrases import kappa_number
from calibration.core.wording import counted
from calibration.improving.results import Option

KINDS = {"missed_failure": "missed failures", "false_alarm": "false alarms", "other_answer": "the other answer"}
CROSS_VALIDATED = (
    "Kappa is agreement with people beyond luck, from 0 (none) to 1 (perfect). An estimated kappa comes from "
    "trying the option on your labels so far: it is a forecast, and earns no trust."
)


def option_figures(option: Option) -> str:
    """What an option would give, and what it costs."""
    if option.kappa is None or option.calls is None:
        return ""
    kappa = f"{'Estimated kappa' if option.cross_validated else 'Kappa'} {kappa_number(option.kappa)}"
    goal, needed = "The split" if option.way == "route" else "Trust", option.labels_needed
    if needed is None:
        labels = "That is unlikely to earn trust."
    else:
        labels = f"{goal} takes {f'about {needed:,} more labels' if needed else 'no more labels'}."
    return f"{kappa}, at {counted(option.calls, 'model call')} for each answer. {labels}"
