"""Audits in words."""

from calibration.certification.results import DecisionState


def audit_words(state: DecisionState | None) -> str:
    if state is None or state.audit is None:
        return ""
    if state.audit == "open":
        return f"{state.audit_labels:,} of {state.audit_items:,} labelled"
    return "due" if state.audit == "due" else "ready to finish"
