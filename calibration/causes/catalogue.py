"""The built-in causes and their remedies. The keys are stored with labels, and never change."""

from collections import Counter
from collections.abc import Iterable

from calibration.core.config import Cause, Config, Stage
from calibration.core.judges import Judge
from calibration.core.records import Label

_REMEDIES = {
    "retrieval_miss": "Check that the passage is in the index, and that chunking has not cut it in two. Then add "
    "keyword search beside the embeddings, or try an embedding model that is strong in this language.",
    "ranked_low": "Add a reranker that knows this language, or give the model more passages.",
    "noisy_context": "Give the model fewer passages, drop those under a similarity floor, or filter them by product "
    "and date.",
    "ungrounded_claim": "Tell the model to use the passages alone and to cite one for each claim. Lower its "
    "temperature, or try a stronger model.",
    "contradiction": "Have the model quote numbers, dates and conditions word for word. Look for passages that "
    "disagree with each other, or try a model that is stronger in this language.",
    "incomplete": "Ask for every condition and exception in the prompt. Check that no limit on length cuts the answer, "
    "and that a rule and its exceptions share a chunk.",
    "off_topic": "Put the question after the passages in the prompt, and rewrite follow-up questions to stand alone.",
    "should_abstain": "Tell the model to say when the passages hold no answer, and show it an example. Skip the answer "
    "when no passage clears a similarity floor.",
    "wrong_abstention": "Soften the prompt's rule on refusing, allow a partial answer, and tell the model that "
    "passages in another language count.",
    "bad_source": "Correct or remove the document and index it again. If the text is garbled or reversed, mend the "
    "step that extracts it.",
    "bad_reference": "Correct the reference in the test set. The system may have been right.",
    "missed_claim": "Have the judge list the answer's claims first, and check them one by one.",
    "negation": "Add examples with negations and exceptions in this language to the judge's prompt, or try a stronger "
    "model.",
    "numbers_dates": "Tell the judge to compare every number and date, and give it digits and calendars in one form.",
    "spelling_abbreviation": "Give the judge a list of your abbreviations, and unify spellings before judging.",
    "outside_knowledge": "Tell the judge that a true claim fails if the passages lack it, and show it an example.",
    "too_strict": "Show the judge paraphrases that should pass, or tune its threshold on your labels.",
}


def _stage(stage: Stage, **descriptions: str) -> dict[str, Cause]:
    return {key: Cause(stage=stage, description=text) for key, text in descriptions.items()}


BUILT_IN_CAUSES: dict[str, Cause] = {
    **_stage(
        "retrieval",
        retrieval_miss="The right passage is missing.",
        ranked_low="The right passage is far down.",
        noisy_context="Unrelated passages got in the way.",
    ),
    **_stage(
        "generation",
        ungrounded_claim="It says what no passage does.",
        contradiction="It goes against a passage.",
        incomplete="It omits something that matters.",
        off_topic="It answers another question.",
        should_abstain="It answers with nothing to go on.",
        wrong_abstention="It refuses, though it could answer.",
    ),
    **_stage(
        "data",
        bad_source="A passage is wrong, stale or garbled.",
        bad_reference="The reference answer is wrong.",
    ),
    **_stage(
        "judge",
        missed_claim="It overlooked a claim.",
        negation="It misread a negation.",
        numbers_dates="It misread a number or a date.",
        spelling_abbreviation="A word's form threw it.",
        outside_knowledge="It relied on what it knows.",
        too_strict="It failed a fair paraphrase.",
    ),
}


def ranked_causes(causes: Iterable[str]) -> dict[str, int]:
    """Each with its count, the commonest first. Ties go by name, so that row order changes nothing."""
    return dict(sorted(Counter(causes).items(), key=lambda pair: (-pair[1], pair[0])))


def remedy_for(key: str, cause: Cause | None) -> str:
    """The user's own goes first. It is "" where there is none."""
    return (cause.remedy if cause else "") or _REMEDIES.get(key, "")


def all_causes(config: Config) -> dict[str, Cause]:
    """The built-in causes and the project's own, by key."""
    return BUILT_IN_CAUSES | config.causes


def judge_causes(config: Config) -> set[str]:
    """The keys of the causes that say why a judge erred."""
    return {key for key, cause in all_causes(config).items() if cause.stage == "judge"}


def causes_for(label: Label, judge_names: Iterable[Judge], config: Config) -> tuple[str, ...]:
    """The label's causes, without those that say why a judge of another name erred."""
    if label.judge_seen is None or label.judge_seen in (each.exact_name for each in judge_names):
        return label.causes
    return tuple(cause for cause in label.causes if cause not in judge_causes(config))
