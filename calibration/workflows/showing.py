"""Items and verdicts as a page shows them."""

from calibration.model.criteria import NO_CLAIMS, UNSCORED, Criterion, mirrored
from calibration.model.identity import Content
from calibration.model.languages import direction, language_name, split_slice
from calibration.model.records import Item, Label, Verdict
from calibration.model.review import ItemText, JudgeSaid


def item_text(item: Item, criterion: Criterion) -> ItemText:
    """The fields that the criterion shows, and the reference, which can be opened while tagging causes."""
    content = item.content or Content()
    has_answer = "answer" in criterion.shows
    language, context_language = split_slice(item.language)
    return ItemText(
        id=item.id,
        language=language,
        language_name=language_name(item.language),
        direction=direction(language),
        context_language=context_language,
        context_direction=direction(context_language),
        question=content.question,
        contexts=content.contexts if "contexts" in criterion.shows else (),
        answer=content.answer if has_answer else None,
        answer_b=content.answer_b if has_answer else None,
        reference=content.reference or None,
    )


def judge_said(verdict: Verdict, verdict_class: str, label: Label, criterion: Criterion) -> JudgeSaid:
    """`verdict_class` is in the order that the judge saw. The result is in the stored one, as pages show pairs."""
    shown = mirrored(verdict_class) if verdict.swapped else verdict_class
    is_compared = shown != UNSCORED and label.value not in (None, NO_CLAIMS)
    return JudgeSaid(
        judge=verdict.judge.name,
        verdict=shown,
        score=verdict.score,
        reason=verdict.reason,
        error=verdict.error,
        agrees=criterion.class_of(label.value or "") == shown if is_compared else None,
    )
