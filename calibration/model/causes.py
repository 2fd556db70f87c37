"""Why an answer failed. The keys are stored with labels, and never change."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Stage = Literal["retrieval", "generation", "data", "judge"]


class Cause(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    stage: Stage
    description: str = ""


def _stage(stage: Stage, **descriptions: str) -> dict[str, Cause]:
    return {key: Cause(stage=stage, description=text) for key, text in descriptions.items()}


BUILT_IN_CAUSES: dict[str, Cause] = {
    **_stage(
        "retrieval",
        retrieval_miss="The passage that answers the question was not retrieved.",
        ranked_low="The right passage is there, under less useful ones.",
        noisy_context="Passages that have nothing to do with the question got in the way.",
    ),
    **_stage(
        "generation",
        ungrounded_claim="The answer states something that no passage does.",
        contradiction="The answer goes against a passage.",
        incomplete="The answer leaves out something that matters.",
        off_topic="The answer is to another question.",
        should_abstain="The passages hold no answer, yet one was given.",
        wrong_abstention="The passages hold the answer, yet it was refused.",
    ),
    **_stage(
        "data",
        bad_source="A passage is itself wrong, stale or garbled.",
        bad_reference="The reference answer is wrong.",
    ),
    **_stage(
        "judge",
        missed_claim="The judge overlooked a claim.",
        negation="The judge misread a negation.",
        numbers_dates="The judge misread a number or a date.",
        spelling_abbreviation="A spelling or an abbreviation threw the judge.",
        outside_knowledge="The judge relied on what it knows, not on the passages.",
        too_strict="The judge failed a fair paraphrase or inference.",
    ),
}


def cause_title(key: str) -> str:
    return key.replace("_", " ").capitalize()
