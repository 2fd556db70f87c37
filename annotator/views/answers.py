"""A lead's main answer, in the interface's language: where a judge can be relied on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotator.speaking import Words
from calibration import Report
from calibration.agreement.phrases import JudgeRows
from calibration.core.languages import ALL
from calibration.core.wording import percent

_BEST_FIRST = ("trusted", "split", "insufficient_evidence", "not_trusted")


class Answer(NamedTuple):
    """`kind` is an outcome, or `split`."""

    kind: str
    sentence: str


def sentence_on(words: Words, kind: str, judge: str, languages: Sequence[str], share: str = "") -> str:
    t, values = words.t, {"judge": f"“{judge}”", "languages": words.languages(languages), "share": share}
    return {
        "trusted": t("You can rely on {judge} in {languages}.", **values),
        "split": t("In {languages}, {judge} can settle about {share} of answers, and people check the rest.", **values),
        "insufficient_evidence": t("It is too early to rely on {judge} in {languages}.", **values),
        "not_trusted": t("Do not rely on {judge} in {languages}.", **values),
    }[kind]


def answers(words: Words, report: Report, judges: Sequence[JudgeRows]) -> list[Answer]:
    """In each language, any judge that can be used there, or else the one that is nearest to trust."""
    current = [each for each in judges if not each.is_replaced]
    grouped: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for language in sorted({tag for each in current for tag in each.rows} - {ALL}):
        own = [_standing(report, each, language) for each in current if language in each.rows]
        usable = (each for kind in _BEST_FIRST[:2] for each in own if each[0] == kind)
        grouped[next(usable, own[0])].append(language)
    return [
        Answer(kind, sentence_on(words, kind, judge, grouped[kind, judge, share], share))
        for kind, judge, share in sorted(grouped, key=lambda each: _BEST_FIRST.index(each[0]))
    ]


def _standing(report: Report, judge: JudgeRows, language: str) -> tuple[str, str, str]:
    outcome = judge.rows[language].outcome
    splits = (each for each in report.splits if judge.owns(each) and each.language == language)
    split = next((each for each in splits if each.state == "holds"), None)
    return (
        ("split", judge.title, percent(split.settled)) if split and outcome != "trusted" else (outcome, judge.title, "")
    )
