"""What other tools' metrics rate, on which scale, and in which direction."""

import re
from typing import NamedTuple

from calibration.core.criteria import FAITHFULNESS, UNNAMED
from calibration.core.names import key_of
from calibration.core.scale import UNIT, Scale


class Metric(NamedTuple):
    """What another tool's metric rates, and how its numbers run.

    With no `criterion`, it rates one of its own name. A `general` grader rates whatever its prompt asks.
    """

    criterion: str | None = None
    scale: Scale = UNIT
    lower_is_better: bool = False
    general: bool = False


_NAMES = {
    Metric(FAITHFULNESS): "faithfulness faithfulness_with_hhem faithful groundedness grounded response_groundedness "
    "nv_response_groundedness context_faithfulness retrieval_groundedness",
    Metric("context_sufficiency"): "context_sufficiency context_recall contextual_recall llm_context_recall "
    "non_llm_context_recall id_based_context_recall retrieval_sufficiency",
    Metric("context_precision"): "context_precision contextual_precision context_utilization "
    "context_precision_with_reference context_precision_without_reference llm_context_precision_with_reference "
    "llm_context_precision_without_reference non_llm_context_precision_with_reference id_based_context_precision",
    Metric("answer_relevance"): "answer_relevance answer_relevancy response_relevancy relevance_to_query",
    Metric("correctness"): "correctness answer_correctness factual_correctness answer_accuracy nv_accuracy factuality "
    "model_graded_factuality",
    Metric("correctness", general=True): "model_graded_qa model_graded_fact",
    Metric("completeness"): "completeness",
    Metric(UNNAMED, general=True): "llm_rubric g_eval model_graded_closedqa",
    Metric(scale=Scale(1.0, 5.0), general=True): "domain_specific_rubrics instance_rubrics instance_specific_rubrics "
    "labelled_rubrics_score reference_free_rubrics_score rubrics_score_with_reference rubrics_score_without_reference",
    Metric(lower_is_better=True): "noise_sensitivity noise_sensitivity_relevant noise_sensitivity_irrelevant "
    "harmfulness maliciousness hallucination toxicity bias misuse",
    Metric(): "answer_similarity semantic_similarity context_entity_recall context_relevance context_relevancy "
    "agent_goal_accuracy topic_adherence tool_call_accuracy tool_call_f1 "
    "contextual_relevancy nv_context_relevance summary_score coherence conciseness bleu_score rouge_score chrf_score "
    "exact_match string_present non_llm_string_similarity",
}
_METRICS = {name.replace("_", ""): metric for metric, names in _NAMES.items() for name in names.split()}
_COSINES = frozenset(
    (
        "answer_relevance",
        "answer_relevancy",
        "response_relevancy",
        "answer_similarity",
        "semantic_similarity",
        "answer_correctness",
    )
)
# As in `factual_correctness(mode=f1)`, `Groundedness [GEval]` and `Faithfulness#2`.
_SUFFIX = re.compile(r"\(\w+=.*\)|[(\[](?:g-?eval|dag|ragas)[)\]]|#\d+", re.IGNORECASE)


def bare_name(name: str) -> str:
    return key_of(_SUFFIX.sub("", name)) or key_of(name)


def is_cosine(name: str) -> bool:
    """Whether the score is made of a similarity of embeddings, which can fall a little outside 0..1."""
    return bare_name(name).removesuffix("_score") in _COSINES


def known_metric(name: str) -> Metric | None:
    bare = bare_name(name).replace("_", "")
    return _METRICS.get(bare) or _METRICS.get(bare.removesuffix("score"))
