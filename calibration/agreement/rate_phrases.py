"""The corrected score in words."""

from collections.abc import Sequence

from calibration.agreement import phrases
from calibration.agreement.phrases import JudgeRows
from calibration.agreement.results import ScoreRow

JUDGE_SAYS, TRUE_RATE = "Judge says", "Estimated true rate"
MEANING = (
    "“Judge says” is the share of answers that the judge passed, mistakes included. “Estimated true rate” is the "
    "share that people would pass, with its likely range. Quote that one, even while the judge is not trusted."
)
ASSUMED = "The run has too few labels, so this assumes that the judge errs as often as before."
NOT_CORRECTED = "cannot be estimated"


def by_run(scores: Sequence[ScoreRow], judge: JudgeRows) -> dict[str, dict[str, ScoreRow]]:
    """The judge's scores in each run and language, the newest run first."""
    runs: dict[str, dict[str, ScoreRow]] = {}
    for row in filter(judge.owns, scores):
        runs.setdefault(row.run, {})[row.language] = row
    return dict(reversed(runs.items()))


def shown(scores: dict[str, ScoreRow], judge: JudgeRows) -> list[ScoreRow]:
    """One run's rows, in the order of the languages."""
    return [scores[language] for language in phrases.languages_of([judge]) if language in scores]


def judge_rate(row: ScoreRow) -> str:
    return "-" if row.judge_pass_rate is None else f"{row.judge_pass_rate:.0%}"


def is_corrected(row: ScoreRow) -> bool:
    return row.corrected_pass_rate.estimate is not None


def is_assumed(row: ScoreRow) -> bool:
    return is_corrected(row) and row.basis == "error_rates"


def corrected_rate(row: ScoreRow, joiner: str = " to ") -> str:
    """A star points to `ASSUMED`."""
    if not is_corrected(row):
        return NOT_CORRECTED
    return phrases.share_text(row.corrected_pass_rate, joiner) + "*" * is_assumed(row)


def left_out(row: ScoreRow) -> str:
    """What neither rate counts. A system that refuses much would otherwise look good."""
    counts = {"refused": row.verdicts - row.scored - row.unscored, "unscored": row.unscored}
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def footnotes(rows: Sequence[ScoreRow]) -> list[str]:
    """What must be known of the rates that are given."""
    assumed = [f"* {ASSUMED}"] if any(map(is_assumed, rows)) else []
    return [*assumed, *dict.fromkeys(row.note for row in rows if row.note and is_corrected(row))]
