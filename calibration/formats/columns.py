"""The columns of the ratings file, in the order that an export writes them, and the other names that they go by."""

from calibration.core.names import key_of

TEXT = ("history", "question", "contexts", "answer", "answer_b", "reference")
GENERATORS = ("generator", "generator_family", "generator_b", "generator_b_family")
PASSAGE_IDS = ("context_ids", "gold_ids")
JUDGE_ONLY = ("judge_model", "judge_family", "judge_config", "lower_is_better", "error", "repeat", "reversed")
REVIEWER_ONLY = ("causes", "claims", "blind")
# What says which item a row is about, and where that came from.
OF_ITEM = ("item", "id", "run", "case", "language", "context_language", *TEXT, *GENERATORS, *PASSAGE_IDS)

COLUMNS = (
    *("item", "id", "run", "case", "language", "context_language", "language_detected"),
    *TEXT,
    *("criterion", "judge", "reviewer", "value", "reason", "value_scale", "threshold", "created_at"),
    *REVIEWER_ONLY,
    *JUDGE_ONLY,
    *GENERATORS,
    *PASSAGE_IDS,
    *("design", "data_notice"),
)

# Metadata that the items of one test case share, where its metrics were shown different texts.
SAME_TEST = "test_case_hash"

# Of several in one file, the first listed is taken.
_OTHER_NAMES = {
    "id": "item_id sample_id example_id context.span_id מזהה معرف المعرف شناسه",
    "case": "case_id question_id query_id qid",
    "run": "run_name",
    "language": "lang locale language_code question_language שפה لغة اللغة زبان",
    "history": "chat_history conversation_history messages conversation conversations dialogue turns",
    "question": "user_input query user_query user_question questions input prompt שאלה سؤال السؤال سوال پرسش",
    "contexts": "retrieved_contexts retrieval_context retrieved_context passages context passage retrieved_passages "
    "documents retrieved_documents chunks retrieved_chunks הקשר קטעים سياق السياق المقاطع زمینه",
    "answer": "response actual_output answer_a response_a output generated_answer model_answer model_output "
    "completion prediction תשובה إجابة الإجابة جواب الجواب پاسخ",
    "answer_b": "response_b",
    "reference": "reference_answer expected_output ground_truth ground_truths expected_answer gold_answer "
    "golden_answer תשובה_נכונה الإجابة_المرجعية پاسخ_مرجع",
    "context_ids": "retrieved_context_ids retrieved_ids",
    "gold_ids": "reference_context_ids relevant_ids",
    "generator": "generator_model",
    "criterion": "metric metric_name קריטריון معيار المعيار",
    "judge": "judge_name grader שופט الحكم داور",
    "reviewer": "annotator rater labeler labeller reviewer_name annotator_id rater_id בודק מתייג المراجع بازبین",
    "reason": "explanation rationale reasoning comment comments note notes הערה הערות ملاحظات توضیح توضیحات",
    "causes": "cause failure_cause failure_causes",
}
# These hold the value only in a file that says who gave it.
VALUE_NAMES = frozenset("score label rating verdict grade ציון דירוג درجة الدرجة تقييم التقييم امتیاز نمره".split())  # noqa: SIM905


def squeezed(header: str) -> str:
    """A header in one spelling. Case, separators and the keyboard's yeh, kaf and alef make no difference."""
    return key_of(header).translate(_ONE_SPELLING)


_ONE_SPELLING = str.maketrans("يكأإ", "یکاا", "_\u200c")
NAMES = {column: tuple(map(squeezed, (column, *_OTHER_NAMES.get(column, "").split()))) for column in COLUMNS}
COLUMN_OF = {name: column for column, names in NAMES.items() for name in names}
