"""What would help a judge that is not trusted."""

import shlex
from collections.abc import Iterator, Mapping

from calibration.analysis.cells import Cell
from calibration.analysis.needs import Need
from calibration.model.judges import Judge
from calibration.model.languages import ALL, language_name
from calibration.model.results import AgreementRow, ReviewersRow, ThresholdRow
from calibration.model.wording import counted

# A smaller gain in kappa is within the noise of most samples.
_WORTHWHILE = 0.1
_LEAST_LABELS = 10


def top_up_command(cell: Cell, need: Need, language: str, criterion: str | None) -> str | None:
    """The command that queues what is needed and is not queued yet. `criterion` is given if it must be named."""
    more = min((need.labels or 0) - cell.evidence.open_cases, cell.evidence.spare_cases)
    naming = f" --criterion {shlex.quote(criterion)}" if criterion else ""
    return f"miyar sample --more {more} --language {language}{naming}" if more > 0 else None


def on_labels(cell: Cell, need: Need, language: str, command: str | None) -> Iterator[str]:
    if need.labels is None:
        yield "More labels are very unlikely to bring trust."
        return
    where = f"in {language_name(language)}"
    how = f" Queue them with `{command}`." if command else " They are queued." if cell.evidence.open_cases else ""
    if not need.new_questions:
        yield f"Label at least about {need.labels:,} more {where}; the questions that you have should do.{how}"
    else:
        has_some = need.new_questions < need.labels
        yield (
            f"Label at least about {need.labels:,} more {where}. "
            f"{'That takes' if has_some else 'Only new questions will help:'} about "
            f"{counted(need.new_questions, 'new question')}, since rerunning old ones adds little."
            + (f" Queue the rest with `{command}`." if command else "")
        )
    if need.chance is not None and need.chance < 1 / 3:
        yield f"Even then, the chance of trust is about {need.chance:.0%}."
    if cell.findings.only_class == "pass":
        yield "Add questions that the system gets wrong: a judge can be tested only on failures."


def on_the_judge(
    row: AgreementRow,
    rivals: Mapping[Judge, Cell],
    threshold: ThresholdRow | None,
    people: ReviewersRow | None,
    bar: float,
) -> list[str]:
    """What else than labels would help. `rivals` are the other judges' cells in this language."""
    kappa = row.kappa.estimate
    if row.language == ALL or kappa is None:
        return []
    advice = []
    if people and people.n >= _LEAST_LABELS and (ceiling := people.kappa.estimate) is not None and ceiling < bar:
        advice.append(
            f"People agree with each other at only kappa {ceiling:.2f}, under the bar. Mend the rubric first: "
            "no judge can match labels that people do not share."
        )
    if row.outcome == "trusted":
        return advice
    for rule, other in row.other_rules.items():
        if (fit := other.kappa.estimate) is not None and fit >= max(kappa + _WORTHWHILE, bar):
            advice.append(
                f"It fits the rule {rule} better (kappa {fit:.2f}), so it answers another question. If that is the "
                f'one you mean, set rule = "{rule}" under [criteria.{row.criterion}] in miyar.toml.'
            )
    if (
        threshold
        and threshold.best != threshold.current
        and (threshold.held_out_kappa or 0) >= max(kappa + _WORTHWHILE, bar)
    ):
        table, line = threshold.setting.split("\n")
        advice.append(
            f"Passing at {threshold.best:g} fits better (kappa {threshold.held_out_kappa:.2f} on held-out labels). "
            f"To adopt it, put {line} under {table} in miyar.toml."
        )
    hopeful = {
        judge.name: cell.findings.kappa.estimate or 0
        for judge, cell in rivals.items()
        if cell.ruling.outcome != "not_trusted" and cell.findings.fresh >= _LEAST_LABELS
    }
    if hopeful and hopeful[best := max(hopeful, key=hopeful.__getitem__)] >= max(kappa + _WORTHWHILE, bar):
        advice.append(f"The judge {best} does better here (kappa {hopeful[best]:.2f}).")
    if not advice and (row.outcome == "not_trusted" or (row.labels_needed is None and row.advice)):
        advice.append("It takes another judge, model or prompt. These labels will score that one too.")
    return advice
