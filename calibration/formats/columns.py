"""The columns of the ratings file, in the order that an export writes them."""

TEXT = ("question", "contexts", "answer", "answer_b", "reference")
GENERATORS = ("generator", "generator_family", "generator_b", "generator_b_family")
PASSAGE_IDS = ("context_ids", "gold_ids")
JUDGE_ONLY = ("judge_model", "judge_family", "judge_config", "error", "repeat", "reversed")
REVIEWER_ONLY = ("causes", "claims", "blind")

# Read as the column beside them, in a row that lacks it.
OTHER_NAMES = {
    **dict.fromkeys(("query", "user_input"), "question"),
    **dict.fromkeys(("passages", "retrieved_contexts", "retrieval_context"), "contexts"),
    **dict.fromkeys(("response", "actual_output"), "answer"),
    **dict.fromkeys(("reference_answer", "expected_output"), "reference"),
}

COLUMNS = (
    *("item", "id", "run", "case", "language", "context_language"),
    *TEXT,
    *("criterion", "judge", "reviewer", "value", "reason", "value_scale", "threshold", "created_at"),
    *REVIEWER_ONLY,
    *JUDGE_ONLY,
    *GENERATORS,
    *PASSAGE_IDS,
    *("design", "data_notice"),
)
