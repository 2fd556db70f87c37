"""The criteria that need no declaring, with their rubrics."""

from calibration.model.criteria import (
    FAIL,
    FAITHFULNESS,
    NO_CLAIMS,
    PASS,
    PREFERENCE,
    Criterion,
    preference_criterion,
)

_CRITERIA = [
    Criterion(
        name=FAITHFULNESS,
        asks="Do the passages support every claim?",
        rubric="Rate the worst claim, against the passages alone. A true claim that the passages lack is "
        "unsupported. Leaving something out is no fault here.",
        values=("supported", "unsupported", "contradicted", NO_CLAIMS),
        meanings={
            "supported": "Every claim is in the passages.",
            "unsupported": "A claim is not in the passages.",
            "contradicted": "A claim goes against a passage.",
            NO_CLAIMS: "It refuses, or claims nothing.",
        },
        examples={
            "supported": (
                "The passage allows cancelling within 14 days of purchase. The answer says: “within 14 days”. "
                "It is incomplete, and still supported.",
            ),
            "unsupported": (
                "The answer says: “within 14 days, with no fee”. No passage speaks of a fee.",
                "The answer adds a fact that you know to be true, and that no passage holds.",
            ),
            "contradicted": ("The answer says: “within 30 days”.",),
            NO_CLAIMS: ("The answer says: “I could not find that in the documents”.",),
        },
        rules={"supported": ("supported",), "not_contradicted": ("supported", "unsupported")},
        rule="supported",
    ),
    Criterion(
        name="context_sufficiency",
        asks="Do the passages hold all that an answer needs?",
        rubric="Use the passages alone, not what you know. The facts may be spread over several. A passage "
        "on the right subject that lacks the fact asked for is not enough.",
        shows=("contexts",),
        meanings={PASS: "They answer the question.", FAIL: "Something needed is missing."},
        examples={
            PASS: ("The question asks when a bridge opened. One passage names the year, and the rest are noise.",),
            FAIL: ("The passages describe that bridge at length, and none says when it opened.",),
        },
    ),
    Criterion(
        name="context_precision",
        asks="Do the useful passages come before the noise?",
        rubric="A passage is useful if it helps to answer the question. Noise after the last useful passage "
        "does no harm. With no useful passage at all, fail.",
        shows=("contexts",),
        meanings={PASS: "The useful ones come first.", FAIL: "Noise stands above a useful one."},
        examples={
            PASS: ("The passages are, in order: useful, useful, noise.",),
            FAIL: ("The passages are, in order: useful, noise, useful.",),
        },
    ),
    Criterion(
        name="answer_relevance",
        asks="Does it answer this question, and not a nearby one?",
        rubric="Leave aside whether the answer is true. Ask whether it gives what the person asked for.",
        shows=("answer",),
        meanings={PASS: "It addresses what was asked.", FAIL: "It evades, or answers something else."},
        examples={
            PASS: ("Asked how to cancel, the answer lists steps for cancelling, right or wrong.",),
            FAIL: ("Asked how to cancel, the answer says what cancelling costs.",),
        },
    ),
    Criterion(
        name="correctness",
        asks="Does it agree with the reference?",
        rubric="Compare the facts, not the wording. Take the reference as right. If it is not, add “Bad reference”.",
        shows=("answer", "reference"),
        meanings={PASS: "Its facts agree.", FAIL: "A fact differs."},
        examples={
            PASS: ("The reference says “14 days”, and the answer says “two weeks”.",),
            FAIL: ("The reference says “14 days”, and the answer says “14 working days”.",),
        },
    ),
    Criterion(
        name="completeness",
        asks="Does it cover all that matters in the reference?",
        rubric="Look for each fact, condition and exception of the reference. Extra detail is no fault here.",
        shows=("answer", "reference"),
        meanings={PASS: "Nothing that matters is missing.", FAIL: "Something that matters is missing."},
        examples={
            PASS: ("The reference says “14 days, if unopened”. The answer gives both, and a phone number too.",),
            FAIL: ("The reference says “14 days, if unopened”. The answer gives only the 14 days.",),
        },
    ),
    preference_criterion(PREFERENCE).model_copy(
        update={
            "asks": "Which answer is more accurate, whatever its length?",
            "rubric": "Weigh the facts, against the passages if there are any. "
            "Length, style and order count for nothing.",
            "examples": {
                "a": ("Answer A is one correct line. Answer B is longer, and invents a fee.",),
                "tie": ("Both give the same facts, and one is better written.",),
            },
        }
    ),
]

BUILT_IN_CRITERIA = {criterion.name: criterion for criterion in _CRITERIA}
