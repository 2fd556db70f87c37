"""Figures for files whose labels were all made beside the judge's verdict, as Argilla's usually are."""

from calibration.agreement.results import AgreementRow
from calibration.store.workspace import Workspace

WARNING = (
    "These labels cannot earn the judge trust. Every label was made with the judge's verdict in sight, and "
    "people tend to follow a verdict that they see. Import the files, and run `miyar sample` to label some "
    "without it."
)
# What is measured on the labels. Everything that says whether to trust the judge stays as the policy has it.
_FIGURES = (
    *("n", "unscored", "no_claims", "table", "agreement", "kappa", "missed_failures", "false_alarms"),
    *("balanced_accuracy", "raw_kappa", "disagreement_causes", "other_rules", "grades"),
)


def counting_unblinded(workspace: Workspace) -> Workspace:
    policy = workspace.config.policy.model_copy(update={"blind_only": False})
    return Workspace(workspace.store, workspace.config.model_copy(update={"policy": policy}))


def with_figures(row: AgreementRow, unblinded: AgreementRow) -> AgreementRow:
    figures = {name: getattr(unblinded, name) for name in _FIGURES}
    return row.model_copy(update=figures | {"development_labels": unblinded.n})
