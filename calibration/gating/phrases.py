"""The gate's result in words, for the terminal, the summary and the JUnit file alike."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from calibration.agreement.rate_phrases import JUDGE_SAYS, TRUE_RATE
from calibration.core.criteria import NO_CLAIMS
from calibration.core.judges import exact_name
from calibration.core.languages import ALL, language_name
from calibration.core.wording import counted, listed
from calibration.gating.results import EXIT_CODES, Flipped, GateResult, GateRow, RestsOn, Ruling

HEADERS = ["Answers", "Labelled", JUDGE_SAYS, TRUE_RATE, "Bound", "Result"]
_IN_A_ROW: dict[Ruling, str] = {
    "passed": "passes",
    "not_trusted": "not trusted",
    "no_evidence": "cannot tell",
    "under_bound": "misses",
}
_OVERALL: dict[Ruling, str] = {
    "passed": "The run passes.",
    "not_trusted": "The run fails: its judge is not trusted.",
    "no_evidence": "The run fails: the gate cannot tell that it is good enough.",
    "under_bound": "The run fails: it misses a limit that you set.",
}
_RESTS_ON: dict[RestsOn, str] = {
    "labels": "The result rests on people's labels of all its answers.",
    "some_labels": "The result rests on people's labels, and holds whatever the unlabelled answers are.",
    "sample": "The result rests on people's labels, with a random sample of the other answers.",
    "split": "The result rests on the answers that the judge settled alone, allowing for its errors, and on people's "
    "labels of the rest.",
    "judge": "The result rests on the trusted judge, allowing for its known errors, and on any labels.",
}


def headline(result: GateResult) -> str:
    blocking = [row for row in result.rows if row.blocks]
    if blocking and all(row.labels_needed for row in blocking) and not reasons_of_no_row(result):
        labels = counted(sum(row.labels_needed for row in blocking), "label")
        return f"The run does not pass yet: the gate needs {labels} to tell."
    return next(_OVERALL[ruling] for ruling, code in EXIT_CODES.items() if code == result.exit_code)


def reasons_of_no_row(result: GateResult) -> list[str]:
    return result.reasons[: len(result.reasons) - sum(row.blocks for row in result.rows)]


def by_judge(result: GateResult) -> Iterator[tuple[str, list[GateRow]]]:
    for title, rows in groupby(
        result.rows, key=lambda row: f"{exact_name(row.judge, row.fingerprint)} on {row.criterion}"
    ):
        yield title, list(rows)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def cells(row: GateRow) -> list[str]:
    rate = row.corrected_pass_rate
    span = (
        ""
        if rate.low is None or rate.high is None or rate.low == rate.high
        else f"{rate.low * 100:.0f}-{rate.high * 100:.0f}"
    )
    shown = f"{span}%" if span and rate.estimate is None else _percent(rate.estimate) + (f" ({span})" if span else "")
    is_excused = row.ruling != "passed" and not row.blocks and row.language != ALL
    result = "excused" if is_excused else _IN_A_ROW[row.ruling]
    return [
        f"{row.items:,}",
        f"{row.labelled:,}",
        _percent(row.judge_pass_rate),
        shown,
        _percent(row.fail_under),
        result,
    ]


def remarks(row: GateRow) -> str:
    said = [*row.reasons, *([_RESTS_ON[row.rests_on]] if row.rests_on else [])]
    if row.worse is not None and not any("baseline" in each for each in row.reasons):
        said.append(f"Against the baseline, {counted(row.worse, 'case')} got worse and {row.better} got better.")
    if row.within_noise and row.rests_on:
        said.append("The true rate could be a little to either side of the bound.")
    shares = {"refusals": row.refusal_share, "unscored": row.unscored_share}
    if apart := [f"{share:.0%} are {name}" for name, share in shares.items() if share >= 0.005]:
        said.append(f"Of the answers, {listed(apart)}.")
    return " ".join(said)


def remarks_by_language(rows: Sequence[GateRow]) -> Iterator[tuple[str, str]]:
    languages: dict[str, list[str]] = {}
    for row in (each for each in rows if each.language != ALL and remarks(each)):
        languages.setdefault(remarks(row), []).append(language_name(row.language))
    return ((listed(names), said) for said, names in languages.items())


def flip(each: Flipped) -> str:
    return f"{each.before} to {each.after}".replace(NO_CLAIMS, "refusal")


def purpose_of(command: str) -> str:
    """Retiring lowers what the gate asks of a run, so nobody should do it unawares."""
    return "give up the missing questions, if you dropped them on purpose" if "--retire" in command.split() else ""
