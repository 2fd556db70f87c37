"""Items, labels and verdicts as a page shows them: with a pair's answers, values and marks in one order."""

from collections.abc import Iterable, Mapping

from calibration.core.criteria import NO_CLAIMS, UNSCORED, Criterion, mirrored
from calibration.core.identity import Content
from calibration.core.languages import direction, split_slice
from calibration.core.records import Item, Label, Verdict
from calibration.ratings.shown import AnswerField, Highlight, ItemText, ShownLabel, ShownTurn, ShownVerdict


def item_text(item: Item, criterion: Criterion, *, swapped: bool = False) -> ItemText:
    """The fields that the criterion shows, and the reference, which can be opened while tagging causes."""
    content = item.content or Content()
    has_answer = "answer" in criterion.shows and not (content.is_whole_conversation and content.answer_b is None)
    # Equal answers have no other order, and an export could record none.
    swapped = swapped and has_answer and content.with_answers_swapped().is_swapped
    content = content.with_answers_swapped() if swapped else content
    language, context_language = split_slice(item.language)
    return ItemText(
        id=item.id,
        language=language,
        direction=direction(language),
        context_language=context_language,
        context_direction=direction(context_language),
        detected=item.detected,
        history=tuple(ShownTurn(**each._asdict()) for each in content.history),
        is_whole_conversation=content.is_whole_conversation,
        question=content.question,
        contexts=content.contexts if "contexts" in criterion.shows else (),
        answer=content.answer if has_answer else None,
        answer_b=content.answer_b if has_answer else None,
        swapped=swapped,
        reference=content.reference or None,
    )


def shown_label(label: Label, shown: ItemText) -> ShownLabel:
    return ShownLabel(
        reviewer=label.reviewer,
        value=mirrored(label.value) if label.value and shown.swapped else label.value,
        causes=label.causes,
        marks=_highlights(label.claims, shown, other_order=label.swapped != shown.swapped),
        flags=label.flags,
        note=label.note,
        other_order=label.swapped != shown.swapped,
    )


def shown_verdict(
    verdict: Verdict, verdict_class: str, shown: ItemText, label: Label | None, criterion: Criterion
) -> ShownVerdict:
    """A verdict as a page shows it, beside any label. `verdict_class` is in the order that the judge saw."""
    stored = mirrored(verdict_class) if verdict.swapped else verdict_class
    value = label.value if label and label.value != NO_CLAIMS and stored != UNSCORED else None
    return ShownVerdict(
        judge=verdict.judge.name,
        exact_name=verdict.judge.exact_name,
        verdict=mirrored(stored) if shown.swapped else stored,
        word=None if criterion.kind == "preference" or verdict.value == stored else verdict.value,
        score=verdict.score,
        reason=verdict.reason,
        error=verdict.error,
        marks=_highlights(verdict.claims, shown, other_order=verdict.swapped != shown.swapped),
        agrees=criterion.class_of(value) == stored if value else None,
        other_order=verdict.swapped != shown.swapped,
    )


def _highlights(claims: Iterable[object], shown: ItemText, *, other_order: bool) -> list[Highlight]:
    """A claim from the card has its place. One from a file may be just words, and is looked for in the answers."""
    marks = []
    for claim in claims:
        given = claim if isinstance(claim, Mapping) else {"text": claim}
        is_second = (given.get("field") == "answer_b") != other_order
        fields: list[AnswerField] = ["answer_b", "answer"] if is_second else ["answer", "answer_b"]
        if (text := str(given.get("text") or "")).strip():
            marks.append(_placed(text, given.get("start"), {field: getattr(shown, field) or "" for field in fields}))
    return marks


def _placed(text: str, start: object, answers: Mapping[AnswerField, str]) -> Highlight:
    for field, answer in answers.items():
        if isinstance(start, int) and start >= 0 and answer.startswith(text, start):
            return Highlight(field=field, start=start, end=start + len(text), text=text)
        if (found := answer.find(text.strip())) >= 0:
            return Highlight(field=field, start=found, end=found + len(text.strip()), text=text.strip())
    return Highlight(field="answer", start=0, end=0, text=text)
