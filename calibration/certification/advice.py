"""What would help a judge that is not trusted, and what to keep in mind about one that is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from calibration.agreement.results import FAIR_CHANCE, AgreementRow, Outstanding, ReviewersRow, SliceRow, ThresholdRow
from calibration.certification.needs import LabelsNeeded
from calibration.certification.phrases import about_queueing
from calibration.certification.status import StatusEvidence
from calibration.core.config import Policy
from calibration.core.languages import language_name
from calibration.core.names import toml_key
from calibration.core.wording import counted

# A smaller gain in kappa is within the noise of most samples.
_WORTHWHILE = 0.1
LEAST_TO_COMPARE = 10
_NEW_ROUND = "The judge is then tested again on the same labels, and a second test is stricter."
_WAYS_ON = "`miyar improve` lists what to try, such as combining judges or sharing the work with people."


class AdviceContext(NamedTuple):
    """What else is known in a row's language. `rivals` has the kappa of each other judge that is not refused."""

    rivals: Mapping[str, float]
    threshold: ThresholdRow | None
    people: ReviewersRow | None
    slices: Sequence[SliceRow]


def advised(
    row: AgreementRow, grounds: StatusEvidence, need: LabelsNeeded, around: AdviceContext, policy: Policy
) -> AgreementRow:
    """The row with what would help. Whatever is cheaper than labelling comes first."""
    advice, setting = [*_caveats(row, around, policy.kappa)], None
    if row.outcome != "trusted":
        advice += dict.fromkeys(each.remedy for each in grounds.objections if each.remedy)
        worthwhile = max((row.kappa.estimate or 0) + _WORTHWHILE, policy.kappa)
        if fix := next(_settings(row, around.threshold, worthwhile), None):
            advice.append(f"{fix[0]} {_NEW_ROUND}")
            setting = fix[1]
        rivals = around.rivals
        if row.n and rivals and rivals[best := max(rivals, key=rivals.__getitem__)] >= worthwhile:
            advice.append(f"The judge {best} agrees with people better here (kappa {rivals[best]:.2f}).")
    on_labels = list(_on_labels(row, grounds, need)) if grounds.waits_for_labels else []
    is_hopeless = need.labels is None if grounds.waits_for_labels else row.outcome == "not_trusted"
    advice += [*on_labels, *([_WAYS_ON] if is_hopeless else [])]
    obstacles = frozenset(each.obstacle for each in grounds.objections if each.obstacle)
    row = row.model_copy(update={"advice": advice, "setting": setting})
    return row.with_outstanding(Outstanding(obstacles, need.to_queue))


def _on_labels(row: AgreementRow, grounds: StatusEvidence, need: LabelsNeeded) -> Iterator[str]:
    if need.labels is None:
        yield "More labels are very unlikely to bring trust."
        return
    wanted = (
        f"Label {'about ' if need.labels >= 5 else ''}{need.labels:,} more "
        f"{'answer' if need.labels == 1 else 'answers'} in {language_name(row.language)}"
    )
    if not need.new_questions:
        yield f"{wanted}. You need no new questions for that."
    elif grounds.running and grounds.running.log.trial.since:
        questions = counted(need.new_questions, "question")
        yield f"{wanted}. Import a new run for that, with new answers to about {questions}."
    else:
        lead = "That takes" if need.new_questions < need.labels else "Only new questions will help:"
        yield (
            f"{wanted}. {lead} about {counted(need.new_questions, 'new question')}, since asking the same ones "
            "again adds little."
        )
    if grounds.running and (again := grounds.running.reopened_in_queue):
        yield (
            f"The queue has {counted(again, 'item')} that had a label before. Give those to a different reviewer, "
            "or queue others with `miyar sample --more N`: a person's second label cannot earn trust."
        )
    if need.new_questions and grounds.running and grounds.running.criterion.kind != "preference":
        yield "Until then, `miyar gate --fail-under X` can check a run by people's labels."
    if need.chance is not None and need.chance < FAIR_CHANCE:
        yield f"Even then, the chance of trust is about {need.chance:.0%}: another judge is the better bet."
    if grounds.cell.only_class == "pass":
        yield "Add questions that the system gets wrong: a judge can be tested only on failures."
    if row.command:
        which = "the answers that you have" if need.new_questions else "them"
        why = about_queueing(row, need.to_queue, grounds.cell.evidence.cases.open)
        yield f"Queue {which} with `{row.command}`.{why}"


def _caveats(row: AgreementRow, around: AdviceContext, bar: float) -> Iterator[str]:
    people = around.people
    if people and people.n >= LEAST_TO_COMPARE and (ceiling := people.kappa.estimate) is not None and ceiling < bar:
        yield (
            f"People agree with each other too little to test a judge (kappa {ceiling:.2f}, under the bar). Mend "
            "the rubric, which is their instructions, so that they label alike."
        )
    for each in around.slices if row.outcome == "trusted" else ():
        if each.outcome == "not_trusted":
            yield (
                f"Do not rely on it where {each.by} is {each.value}: on those items it disagrees with people too often."
            )


def _settings(row: AgreementRow, threshold: ThresholdRow | None, worthwhile: float) -> Iterator[tuple[str, str]]:
    """Changes to miyar.toml that fit the labels better, each in words and as TOML."""
    for rule, other in row.other_rules.items():
        if (fit := other.kappa.estimate or 0) >= worthwhile:
            yield (
                f"The judge fits the rule {rule} better (kappa {fit:.2f}). A rule says which of people's labels "
                "count as a pass: change it only if that is what you mean to measure.",
                f'[criteria.{toml_key(row.criterion)}]\nrule = "{rule}"',
            )
    if threshold and threshold.best != threshold.current and (fit := threshold.held_out_kappa or 0) >= worthwhile:
        yield (
            f"The judge would agree with people better if its pass mark were {threshold.best:g} (kappa {fit:.2f}).",
            threshold.setting,
        )
