"""The gate's rule: whether one judge's verdicts in one language of a run may pass, and why."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from calibration.analysis.scores import Score, Tally
from calibration.model.config import Bounds, Config
from calibration.model.decisions import Decision
from calibration.model.gates import EXIT_CODES, GateRow, Ruling
from calibration.model.languages import ALL, UNKNOWN, split_slice
from calibration.model.results import JudgeStatus
from calibration.model.wording import listed, percent_apart_from

# Even with no bound set, a system that mostly refuses does not pass on the little that it answers.
_MOST_REFUSALS = 0.5
# The share of a run that languages which nobody requires may make up together, and block nothing.
_EXCUSED = 0.05


class Fault(NamedTuple):
    ruling: Ruling
    reason: str


class Shares(NamedTuple):
    refusals: float
    unscored: float
    unjudged: float


def first_of(rulings: Sequence[Ruling]) -> Ruling:
    return next((ruling for ruling in EXIT_CODES if ruling in rulings), "passed")


def bounds_in(config: Config, criterion: str, language: str) -> Bounds:
    """The narrowest table that sets a bound gives it. Those of he cover he/en."""
    gate, of_criterion = config.gate, config.gate.criteria.get(criterion)
    tags = (split_slice(language)[0], language)
    tables = [gate, of_criterion, *(each.languages.get(tag) for each in (gate, of_criterion) if each for tag in tags)]
    most = config.policy.max_unscored
    bounds = {"max_refusals": _MOST_REFUSALS, "max_unscored": most, "max_unjudged": most}
    for table in filter(None, tables):
        bounds |= table.model_dump(include=set(Bounds.model_fields), exclude_none=True)
    return Bounds(**bounds)


def bounded_languages(config: Config, criterion: str) -> list[str]:
    of_criterion = config.gate.criteria.get(criterion)
    return [*config.gate.languages, *(of_criterion.languages if of_criterion else ())]


def with_blocks(rows: Sequence[GateRow], config: Config) -> list[GateRow]:
    """Marks the rows that fail the run. The versions of one judge share the part of a run that is excused."""
    failing = {(row.judge, row.criterion, row.language): row.share for row in rows if row.ruling != "passed"}
    blocked = set()
    for own in {key[:2] for key in failing}:
        shares = {key[2]: share for key, share in failing.items() if key[:2] == own}
        blocked |= {(*own, tag) for tag in shares.keys() - _excused(config, own[1], shares)}
    marked: list[GateRow] = []
    for row in rows:
        if row.language == ALL:
            version = (row.judge, row.criterion, row.fingerprint)
            parts = [each for each in marked if (each.judge, each.criterion, each.fingerprint) == version]
            marked.append(row.model_copy(update={"ruling": first_of([e.ruling for e in parts if e.blocks])}))
        else:
            blocks = row.ruling != "passed" and (row.judge, row.criterion, row.language) in blocked
            marked.append(row.model_copy(update={"blocks": blocks}))
    return marked


def _excused(config: Config, criterion: str, failing: Mapping[str, float]) -> set[str]:
    """Those of the failing languages, given with their shares of the run, that do not block."""
    required = {*config.policy.languages, *bounded_languages(config, criterion)}
    others = {language: share for language, share in failing.items() if language not in required}
    return set(others) if round(sum(others.values()), 9) <= _EXCUSED else set()


def status_faults(status: JudgeStatus | None) -> Iterator[Fault]:
    """A status that is not recorded yet can close the gate, and cannot open it."""
    if status is None or (status.recorded and status.outcome == "trusted"):
        return
    said = " ".join([*status.reasons, *([] if status.recorded else ["That is not recorded yet."])])
    if status.outcome == "not_trusted":
        yield Fault("not_trusted", f"The judge is not trusted. {said}")
    elif status.outcome == "trusted":
        void = "Its last decision is void. " if status.decision and status.decision.settings_changed else ""
        yield Fault(
            "no_evidence", f"{void}The judge has earned trust, but that is not recorded yet. Run `miyar decide`."
        )
    else:
        yield Fault("no_evidence", f"The judge is not trusted yet. {said}")


def trust_faults(decision: Decision | None, language: str, changed: Sequence[str], now: str) -> Iterator[Fault]:
    if decision is None and language == UNKNOWN:
        yield Fault("no_evidence", "No judge is trusted in an unknown language. Add a language column, or --language.")
    elif decision is None:
        yield Fault("no_evidence", "There is no decision on this judge in this language.")
    elif decision.outcome == "not_trusted":
        yield Fault("not_trusted", f"The judge is not trusted. {' '.join(decision.reasons)}")
    elif decision.outcome != "trusted":
        yield Fault("no_evidence", f"The judge is not trusted yet. {' '.join(decision.reasons)}")
    elif decision.expires_at <= now:
        yield Fault("no_evidence", f"Trust expired on {decision.expires_at[:10]}.")
    elif changed:
        yield Fault("no_evidence", f"Changed since the decision: {listed(changed)}. Restore that, or decide again.")


def shares_of(tally: Tally, items: int, judged: int) -> Shares:
    """Of the language's `items`, `judged` have a verdict under this judge's name."""
    verdicts = max(tally.verdicts, 1)
    return Shares(tally.refusals / verdicts, tally.unscored / verdicts, 1 - judged / items)


def share_faults(tally: Tally, shares: Shares, bounds: Bounds, decision: Decision | None) -> Iterator[Fault]:
    # Labels may have shown that some of what this judge leaves unscored are refusals that their words do not give away.
    known = decision.unscored_refusals if decision else 0
    unseen = min(max(known - tally.unscored_refusals / max(tally.verdicts, 1), 0), shares.unscored)
    limits: list[tuple[Ruling, str, float, float | None, str]] = [
        ("no_evidence", "The judge has no verdict on {} of items", shares.unjudged, bounds.max_unjudged, "unjudged"),
        (
            "no_evidence",
            "The judge left {} of items unscored",
            shares.unscored - unseen,
            bounds.max_unscored,
            "unscored",
        ),
        (
            "under_bound",
            "The system refused {} of questions",
            shares.refusals + unseen,
            bounds.max_refusals,
            "refusals",
        ),
    ]
    for ruling, said, share, bound, key in limits:
        if bound is not None and round(share - bound, 9) > 0:
            yield Fault(ruling, f"{said.format(percent_apart_from(share, bound))}; max_{key} allows {bound:.0%}.")


def score_faults(score: Score, fail_under: float | None) -> Iterator[Fault]:
    point = score.estimate.estimate
    if fail_under is not None and point is None:
        yield Fault("no_evidence", f"There is no corrected pass rate to hold to the bound. {score.note}")
    elif fail_under is not None and point is not None and point < fail_under:
        shown = percent_apart_from(point, fail_under)
        yield Fault("under_bound", f"The corrected pass rate is {shown}, under the bound of {fail_under * 100:g}%.")


def is_within_noise(score: Score, fail_under: float | None) -> bool:
    low, high = score.estimate.low, score.estimate.high
    return fail_under is not None and low is not None and high is not None and low < fail_under <= high
