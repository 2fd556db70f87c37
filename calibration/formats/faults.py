"""Names of things that go wrong. Under such a name a 1 or a yes mostly means that the answer fails."""

import re

from calibration.core.names import key_of, plain_letters

_FAULT = re.compile(
    plain_letters(
        r"hallucinat\w*|halluc|confabulat\w*|fabricat\w*|toxic(?:ity)?|harm(?:ful(?:ness)?)?|bias(?:ed)?|"
        r"malicious(?:ness)?|misuse|unsafe|offensive|profan\w+|abus(?:e|ive)|hate(?:ful)?|violat\w+|pii|leak\w*|"
        r"jailbr\w+|injection|contradict\w*|unfaithful\w*|ungrounded\w*|unsupported|irrelevan\w+|incorrect\w*|"
        r"inaccura\w+|incomplete\w*|inconsisten\w+|unhelpful\w*|inappropriate|misleading|misinformation|wrong|bad|"
        r"errors?|mistakes?|defect\w*|fail(?:s|ed|ures?)?|flagged|risky?|severity|"
        r"ה?הזי(?:ה|ות)|רעיל(?:ות)?|פוגעני|הטיה|שגיאה|שגוי|טעות|"
        r"(?:ال)?(?:هلوسة|سمية|تحيز|خطأ)|ضار|مسيء|توهم|سمی|سوگیری|مضر|اشتباه"
    )
)
# `no_hallucination` and `bias_free` are named for the fault's absence.
_DENIALS = frozenset("no non not without free ללא בלי אין بدون بلا عدم".split())  # noqa: SIM905


def fault_in(name: str) -> str | None:
    """The word that names a fault, in a name such as `human_hallucination` or `isToxic`."""
    words = re.findall(r"[^\W\d_]+", plain_letters(key_of(name)))
    return next((word for word in words if is_fault(word)), None) if _DENIALS.isdisjoint(words) else None


def is_fault(key: str) -> bool:
    """Whether the whole name is a fault's, as `toxic` and `is_toxic` are."""
    return bool(_FAULT.fullmatch(re.sub("^(?:is|has|contains)_?", "", plain_letters(key))))
