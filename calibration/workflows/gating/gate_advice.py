"""What the reader of a gate's log should know, and do next."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence

from calibration.analysis.gate import bounded_languages, bounds_in
from calibration.model import records
from calibration.model.audits import audit_period
from calibration.model.config import CONFIG_FILE, Config
from calibration.model.decisions import Decision, DecisionKey
from calibration.model.gates import GateRow, Ruling
from calibration.model.judges import exact_name
from calibration.model.languages import ALL, language_name
from calibration.model.records import timestamp
from calibration.model.results import JudgeStatus
from calibration.model.wording import listed

_FEW_EMPTY = 0.05


def next_step(
    ruling: Ruling,
    blocking: Sequence[GateRow],
    decisions: Mapping[DecisionKey, Decision],
    known: Mapping[DecisionKey, JudgeStatus],
) -> str | None:
    row = next((each for each in blocking if each.ruling == ruling), None)
    if row is None:
        return None
    if ruling == "under_bound":
        return "miyar causes"
    status = known.get((row.judge, row.criterion, row.fingerprint, row.language))
    if not decisions or (status and status.outcome == "trusted" and not status.recorded):
        return f"miyar decide --judge {shlex.quote(row.judge)}"
    decision = decisions.get((row.judge, row.criterion, row.fingerprint, row.language))
    has_lapsed = decision and decision.last_grant and decision.last_grant.until <= timestamp()
    return f"miyar {'audit' if has_lapsed and ruling == 'no_evidence' else 'report'} --judge {shlex.quote(row.judge)}"


def warnings(rows: Sequence[GateRow], runs: Sequence[str], config: Config, pairs: Collection[str]) -> Iterator[str]:
    """`pairs` names the criteria that are preferences."""
    own = [row for row in rows if row.language != ALL]
    if len(runs) > 1:
        yield f"These runs are checked as one, so a good one can hide a bad one: {listed(runs)}. --run chooses."
    if pairs:
        yield f"A preference has no pass rate, so only trust is checked on {listed(sorted(pairs))}."
    scored = [row for row in own if row.criterion not in pairs]
    if scored and all(row.fail_under is None for row in scored):
        yield f"No bound is set, so any score passes. Give --fail-under, or fail_under under [gate] in {CONFIG_FILE}."
    if loosened := _names([row for row in scored if _is_loosened(row, config)]):
        yield f"--fail-under overrules a higher bound in {CONFIG_FILE}, for {loosened}."
    if absent := _absent(config.policy.languages, own):
        yield f"The policy requires {absent}, and this run has no item there."
    bounded = [tag for row in own for tag in bounded_languages(config, row.criterion)]
    if absent := _absent([tag for tag in bounded if tag not in config.policy.languages], own):
        yield f"{CONFIG_FILE} bounds {absent}, and this run has no item there."
    if excused := _names([row for row in own if row.ruling != "passed" and not row.blocks]):
        yield (
            f"The run does not pass in {excused}, which is too small a part of it to block. "
            f"A language that policy.languages in {CONFIG_FILE} names always blocks."
        )
    for row in (each for each in own if each.blocks):
        versions = {exact_name(each.judge, each.fingerprint) for each in own if _of_judge(each) == _of_judge(row)}
        if len(versions) > 1:
            yield f"Every version of {row.judge} must pass. --judge can name one: {', '.join(sorted(versions))}."
    soon = timestamp(records.now() + audit_period(config.policy))
    if expiring := [row for row in own if row.trusted_until and row.trusted_until <= soon]:
        first = min(row.trusted_until or "" for row in expiring)[:10]
        yield f"Trust expires on {first} in {_names(expiring)}. `miyar audit` can renew it."


def about_the_run(empty_share: float) -> Iterator[str]:
    if empty_share > _FEW_EMPTY:
        yield (
            f"{empty_share:.0%} of the answers are empty. They count as refusals, which a faithfulness rate leaves "
            "out. max_refusals bounds them."
        )


def _of_judge(row: GateRow) -> tuple[str, str]:
    return row.judge, row.criterion


def _absent(tags: Sequence[str], rows: Sequence[GateRow]) -> str:
    present = {row.language for row in rows}
    return listed([language_name(tag) for tag in dict.fromkeys(tags) if present and tag not in present])


def _is_loosened(row: GateRow, config: Config) -> bool:
    return (row.fail_under or 0) < (bounds_in(config, row.criterion, row.language).fail_under or 0)


def _names(rows: Sequence[GateRow]) -> str:
    return listed(sorted({language_name(row.language) for row in rows}))
