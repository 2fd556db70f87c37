"""A new panel in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibration.agreement.phrases import kappa_text
from calibration.core.judges import exact_name
from calibration.core.languages import language_name
from calibration.core.terminal import plain, table
from calibration.core.wording import counted
from calibration.panels.results import PanelResult


def panel_lines(result: PanelResult) -> Iterator[RenderableType]:
    name = exact_name(result.judge, result.fingerprint)
    yield plain(f"{name} is now a judge of {result.criterion}, with {counted(result.verdicts, 'verdict')}.", "bold")
    yield plain(
        f"It combines the judges below. It learnt from {counted(result.fitted_labels, 'label')}, and takes "
        f"{counted(result.calls, 'model call')} for each answer. Stored as import {result.id}.\n"
    )
    by_weight = sorted(result.members, key=lambda each: -abs(each.weight))
    yield table(["Member", "Weight"], [[each.judge, f"{each.weight:.2f}"] for each in by_weight])
    rows = [
        [
            language_name(each.language),
            each.labels,
            kappa_text(each.kappa, "-"),
            f"{kappa_text(each.best_member_kappa, '-')} {each.best_member}",
        ]
        for each in result.languages
        if each.labels
    ]
    if rows:
        yield plain("\nAgreement with people (kappa, from 0 to 1), on labels that the panel did not learn from:")
        yield table(["Language", "Labels", "Panel", "Best member"], rows)
