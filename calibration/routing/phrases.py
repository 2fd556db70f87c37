"""A split in words, for the terminal, the reports and the app alike."""

from calibration.core.languages import language_name
from calibration.core.wording import percent
from calibration.routing.results import SplitState


def state_sentence(split: SplitState) -> str:
    where = language_name(split.language)
    if split.state != "holds":
        return f"In {where}, {split.judge} settles no answers alone. {' '.join(split.reasons)}"
    return (
        f"In {where}, {split.judge} can settle about {percent(split.settled)} of answers like the labelled ones, until "
        f"{(split.expires_at or '')[:10]}, and people check the rest. It passes at most {split.max_missed:.0%} of the "
        f"bad answers, and fails at most {split.max_false_alarms:.0%} of the good answers."
        + (" An audit is due." if split.audit_due else "")
    )
