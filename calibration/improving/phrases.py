"""The ways to a usable judge in words, for the terminal and the app alike."""

from calibration.agreement.phrases import kappa_number
from calibration.core.wording import counted
from calibration.improving.results import Option

KINDS = {"missed_failure": "missed failures", "false_alarm": "false alarms", "other_answer": "the other answer"}
CROSS_VALIDATED = (
    "A cross-validated figure comes from fitting on some of your labels and scoring on the others. It is an estimate, "
    "and earns no trust."
)


def option_figures(option: Option) -> str:
    """What an option would give, and what it costs."""
    if option.kappa is None or option.calls is None:
        return ""
    kappa = f"Kappa {kappa_number(option.kappa)}{', cross-validated' * option.cross_validated}"
    goal, needed = "The split" if option.way == "route" else "Trust", option.labels_needed
    if needed is None:
        labels = "That is unlikely to earn trust."
    else:
        labels = f"{goal} takes {f'about {needed:,} more labels' if needed else 'no more labels'}."
    return f"{kappa}; {counted(option.calls, 'call')} an answer. {labels}"
