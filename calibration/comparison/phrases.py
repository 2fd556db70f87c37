"""What changed between two runs, in words, for the terminal and the app alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from calibration.agreement.phrases import distinct_languages, judge_title
from calibration.causes.phrases import MEASURES
from calibration.comparison.results import Change, Flip, MeasureChange, PassChange, RunComparison, Setting, Trend
from calibration.core.judges import exact_name
from calibration.core.languages import ALL, language_name
from calibration.core.results import Outcome
from calibration.core.wording import listed

Row = TypeVar("Row", bound=Change)
TRENDS: dict[Trend, str] = {"better": "better", "worse": "worse", "no_clear_change": "no clear change"}
POINTS = (
    "A point is one case in 100. Brackets hold the range in which the true change very likely lies (95%). A change "
    "is clear only if that range leaves out zero. Among many rows, one can do so by chance."
)
NO_SETTINGS = (
    "No recorded setting differs. To record one, give it a column with one value for the whole run, or a line under "
    "[runs.NAME] in miyar.toml."
)
_ABSTENTION = {
    "on_unanswerable": (
        "Declines unanswerable questions",
        "The share of questions with no answer that it declines. More is better.",
    ),
    "on_answerable": ("Declines other questions", "The share of the other questions that it declines. Less is better."),
}
_HARMS = {
    "recall": "finds fewer of the right passages",
    "ndcg": "ranks the right passages lower",
    "on_unanswerable": "answers more of the questions that have no answer",
    "on_answerable": "declines more questions that it should answer",
}
_BEST_FIRST: tuple[Outcome | None, ...] = ("trusted", "insufficient_evidence", None, "not_trusted")


def points(change: float | None) -> str:
    return "-" if change is None else f"{number:+d}" if (number := round(100 * change)) else "0"


def change_range(row: Change) -> str:
    """A bound that is just clear of zero must not read as zero."""
    ends = (row.change.low or 0, row.change.high or 0)
    return " to ".join(f"{100 * end:+.1g}" if 0 < abs(end) <= 0.005 else points(end) for end in ends)


def change_words(row: Change) -> str:
    return "-" if row.change.estimate is None else f"{points(row.change.estimate)} ({change_range(row)})"


def setting_words(setting: Setting) -> tuple[str, str]:
    return ("not recorded" if setting.a is None else setting.a), ("not recorded" if setting.b is None else setting.b)


def measure_words(row: MeasureChange) -> tuple[str, str]:
    """A measure's title, and a line that explains it."""
    title, meaning = ({**MEASURES} | _ABSTENTION)[row.measure]
    return title, meaning.format(k=row.k)


def shown_rows(rows: Sequence[Row]) -> list[Row]:
    by_language = {row.language: row for row in rows}
    return [by_language[each] for each in distinct_languages(by_language)]


def by_measure(result: RunComparison) -> dict[str, list[MeasureChange]]:
    grouped: dict[str, list[MeasureChange]] = {}
    for row in (*result.retrieval, *result.abstention):
        grouped.setdefault(row.measure, []).append(row)
    return grouped


@dataclass(frozen=True)
class JudgeChanges:
    """One judge's rows on one criterion. The last is of all languages."""

    title: str
    rows: list[PassChange]

    @property
    def whole(self) -> PassChange:
        return self.rows[-1]

    @property
    def exact_name(self) -> str:
        return exact_name(self.whole.judge, self.whole.fingerprint)

    def flips(self, result: RunComparison) -> list[Flip]:
        own = (self.whole.criterion, self.whole.judge, self.whole.fingerprint)
        return [each for each in result.flipped if (each.criterion, each.judge, each.fingerprint) == own]

    def headline(self, result: RunComparison) -> str:
        whole, criterion = self.whole, self.whole.criterion.replace("_", " ")
        if whole.change.estimate is None:
            return f"No case has a usable verdict on {criterion} in both runs."
        if whole.finding == "no_clear_change":
            sentence = f"No clear change in {criterion} from {result.a} to {result.b}"
        else:
            sentence = f"{result.b} scores {whole.finding} than {result.a} on {criterion}"
        sentence += f": {change_words(whole)} points."
        for trend in ("worse", "better"):
            names = [language_name(row.language) for row in self.rows[:-1] if row.finding == trend != whole.finding]
            sentence += f" It scores {trend} in {listed(names)}." if names else ""
        return sentence

    @property
    def caveat(self) -> str | None:
        """How far the judge can be believed."""
        refused = [language_name(row.language) for row in self.rows[:-1] if row.decision == "not_trusted"]
        unproven = [
            language_name(row.language) for row in self.rows[:-1] if row.decision not in ("trusted", "not_trusted")
        ]
        parts = [f"is not trusted in {listed(refused)}"] * bool(refused)
        parts += [f"has no current decision that trusts it in {listed(unproven)}"] * bool(unproven)
        if not parts:
            return None
        return (
            f"{self.title} {', and '.join(parts)}. Its errors can hide a change or make one up, so read the cases "
            "that flipped before you act."
        )


def judges_by_criterion(result: RunComparison) -> dict[str, list[JudgeChanges]]:
    """Each criterion's judges: the most trusted first, and then those that scored most cases."""
    grouped: dict[tuple[str, str, str], list[PassChange]] = {}
    for row in result.changes:
        grouped.setdefault((row.criterion, row.judge, row.fingerprint), []).append(row)
    found: dict[str, list[JudgeChanges]] = {}
    for (criterion, judge, fingerprint), rows in grouped.items():
        title = judge_title(judge, fingerprint, (key[1:] for key in grouped if key[0] == criterion))
        found.setdefault(criterion, []).append(JudgeChanges(title, rows))
    return {criterion: sorted(judges, key=_rank) for criterion, judges in found.items()}


def _rank(judge: JudgeChanges) -> tuple[int, int, int]:
    trusted = sum(row.decision == "trusted" for row in judge.rows)
    return -trusted, _BEST_FIRST.index(judge.whole.decision), -judge.whole.n


def harms(result: RunComparison) -> list[str]:
    """What got worse that a pass rate hides: a system can score higher by declining the hard questions."""
    found = []
    for measure, rows in by_measure(result).items():
        worse = [row.language for row in rows if row.finding == "worse"]
        if worse and measure in _HARMS:
            where = "" if ALL in worse else f" in {listed([language_name(each) for each in worse])}"
            found.append(f"{result.b} {_HARMS[measure]}{where}.")
    return found


def no_judge(result: RunComparison) -> str:
    return f"No judge has scored both {result.a} and {result.b}, so their answers are not compared."
