"""What the reader of a gate's log should know beside its result."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import pandas as pd

from calibration.certification.audits.schedule import audit_period
from calibration.core import clock
from calibration.core.clock import timestamp
from calibration.core.config import CONFIG_FILE, DECISIONS_FILE, Config
from calibration.core.criteria import Criterion
from calibration.core.judges import exact_name
from calibration.core.languages import ALL, language_name
from calibration.core.wording import counted, listed
from calibration.gating.answers import NONE
from calibration.gating.bounds import bounds_in
from calibration.gating.evidence import GateContext
from calibration.gating.results import GateRow


def about_labels(evidence: GateContext, criterion: Criterion, answers: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    known, everything = evidence.labels(criterion), pd.concat(answers.values())
    content_keys = everything["content_key"]
    if undeclared := content_keys[content_keys.isin(known.undeclared)].nunique():
        yield f"Not used, since they were not imported with --blind: {counted(undeclared, 'label')}."
    filed, used = (
        evidence.filed_labels(criterion).classes,
        content_keys[content_keys.isin(known.seen) & everything["has_text"]].unique().tolist(),
    )
    if evidence.has_project and (
        unfiled := sum(filed.get(each, NONE) != known.classes.get(each, NONE) for each in used)
    ):
        yield (
            f"{DECISIONS_FILE} lacks the latest on {counted(unfiled, 'label')} of this run, so the gate in CI may "
            "give another result. Run `miyar decide`, and commit the file."
        )


def warnings(rows: Sequence[GateRow], config: Config, pairs: Collection[str], evidence: GateContext) -> Iterator[str]:
    """The warnings on the gate's rows. `pairs` names the criteria that are preferences."""
    own = [row for row in rows if row.language != ALL]
    if not evidence.decisions and not evidence.splits and not evidence.has_project:
        yield f"There is no {DECISIONS_FILE} here. Commit the one that `miyar decide` writes."
    if pairs:
        yield (
            f"Only the judge's trust is checked on {listed(sorted(pairs))}, since comparing two answers gives no "
            "pass rate."
        )
    scored = [row for row in own if row.criterion not in pairs]
    if scored and all(row.fail_under is None and row.worse is None for row in scored):
        yield (
            "Only the judge's trust is checked, since no lowest pass rate is set. To check the pass rate too, "
            f"give --fail-under, or fail_under under [gate] in {CONFIG_FILE}. The gate can then go by people's "
            "labels alone."
        )
    if loosened := _names([row for row in scored if _is_loosened(row, config)]):
        yield f"--fail-under overrules a higher bound in {CONFIG_FILE}, for {loosened}."
    failing = [row for row in own if row.ruling != "passed" and not row.blocks]
    if reporting := _names([row for row in failing if not bounds_in(config, row.criterion, row.language).blocks]):
        yield f"The run does not pass in {reporting}, but {CONFIG_FILE} says that this does not fail the gate."
    if excused := _names([row for row in failing if bounds_in(config, row.criterion, row.language).blocks]):
        yield (
            f"The run does not pass in {excused}, but that is too small a part of it to fail the gate. To make a "
            f"language always count, name it under policy.languages in {CONFIG_FILE}."
        )
    for row in (each for each in own if each.blocks):
        versions = {exact_name(each.judge, each.fingerprint) for each in own if _of_judge(each) == _of_judge(row)}
        if len(versions) > 1:
            yield f"Every version of {row.judge} must pass. --judge can name one: {', '.join(sorted(versions))}."
    soon = timestamp(clock.now() + audit_period(config.policy))
    if expiring := [row for row in own if row.rests_on == "judge" and row.trusted_until and row.trusted_until <= soon]:
        first = min(row.trusted_until or "" for row in expiring)[:10]
        yield f"Trust expires on {first} in {_names(expiring)}. `miyar audit` can renew it."


def _of_judge(row: GateRow) -> tuple[str, str]:
    return row.judge, row.criterion


def _is_loosened(row: GateRow, config: Config) -> bool:
    return (row.fail_under or 0) < (bounds_in(config, row.criterion, row.language).fail_under or 0)


def _names(rows: Sequence[GateRow]) -> str:
    return listed(sorted({language_name(row.language) for row in rows}))
