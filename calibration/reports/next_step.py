"""The next step: for a project, for a judge in one language, and after a command."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from calibration.agreement.phrases import JudgeRows, judges_by_criterion
from calibration.agreement.results import FAIR_CHANCE, AgreementRow
from calibration.causes.results import Causes
from calibration.certification.audits.results import AuditResult
from calibration.certification.decisions.records import DecideResult
from calibration.certification.phrases import about_queueing
from calibration.certification.results import IMPORT_A_RUN, DecisionState, JudgeStatus
from calibration.core.clock import timestamp
from calibration.core.criteria import FAITHFULNESS
from calibration.core.judges import exact_name
from calibration.core.languages import ALL, language_name
from calibration.core.shell import shell_command, shell_word
from calibration.core.wording import counted
from calibration.gating.results import EXIT_CODES, GateResult, retire_command
from calibration.importing.results import ImportResult
from calibration.judges.results import JudgeResult
from calibration.labelling.results import QueueProgress, SampleResult
from calibration.reports.results import Report, Status
from calibration.routing.results import SplitState
from calibration.store import runs, verdicts
from calibration.store.workspace import Workspace

if TYPE_CHECKING:
    from calibration.gating.ruling import Gate


_STRAY = 0.01

Action = Literal["decide", "audit", "queue", "review", "import", "bias", "setting", "improve"]


class Step(NamedTuple):
    """What to do about a judge in one language. `title` suits a button, and `more` is how many items to queue."""

    action: Action
    title: str
    why: str
    command: str | None = None
    more: int = 0


class NextCommand(NamedTuple):
    """A command to run next, and what for. The terminal prints "Next, to PURPOSE: COMMAND"."""

    command: str
    purpose: str = ""


_ONLY_TO_READ = NextCommand("miyar serve", "see where the judge and people disagree")


def to_improve(judge: str | None, criterion: str | None) -> NextCommand:
    return NextCommand("miyar improve" + flags_for(judge, criterion), "see the ways to a usable judge")


def for_language(row: AgreementRow, state: DecisionState | None) -> Step | None:
    """The next step for a judge in one language. None if there is nothing to do."""
    which = shell_command(["--judge", exact_name(row.judge, row.fingerprint), "--criterion", row.criterion])
    is_void = state is not None and state.outcome == "trusted" and state.settings_changed and not state.expired
    if is_void or (state and state.suspended):
        why = "The recorded decision is out of date, and the gate in CI still follows it."
        return Step("decide", "Record a new decision", why, f"miyar decide {which}")
    if state and row.outcome == "trusted" and row.recorded:
        return _towards_renewal(state, f"miyar audit {which}")
    if row.outcome == "trusted":
        why = "The gate in CI, and audits, follow a decision only once it is recorded."
        return Step("decide", "Record the decision", why, f"miyar decide {which}")
    if row.basis in ("audit", "expired") and row.labels_needed and row.labels_needed == row.new_questions_needed:
        return Step("import", "Import a new run", "Only newer verdicts can earn trust again.", IMPORT_A_RUN)
    return _towards_trust(row, f"miyar improve {which}")


def has_a_fair_chance(row: AgreementRow) -> bool:
    """Whether more labels have a fair chance of bringing trust. With too little to go on, they do."""
    return row.chance_of_trust is None or row.chance_of_trust >= FAIR_CHANCE


def _towards_renewal(state: DecisionState, command: str) -> Step | None:
    if state.audit == "labelled":
        return Step("audit", "Finish the audit", "Its labels are in. They will renew trust, or end it.", command)
    if state.audit == "open":
        why = f"They are first in the queue, and {state.audit_labels} of {state.audit_items} are labelled."
        return Step("review", "Label the audit's items", why, "miyar serve")
    if state.audit == "due":
        why = "This queues a few random items of the new runs. Their labels renew trust, or end it."
        return Step("audit", "Start the audit", why, command)
    if state.expires_soon:
        why = "Trust expires soon, and only an audit of a new run can renew it."
        return Step("import", "Import a new run", why, IMPORT_A_RUN)
    return None


def _towards_trust(row: AgreementRow, improve: str) -> Step:
    if row.setting:
        return Step(
            "setting", "Try the better setting", "The judge is then tested again, on the labels that you have.", improve
        )
    if "bias" in row.checks.values():
        why = "The judge cannot be trusted while it has this bias. The bias check says what to do."
        return Step("bias", "See the bias that was found", why, "miyar report --checks")
    if row.labels_needed and has_a_fair_chance(row):
        return _towards_labels(row, row.labels_needed)
    if row.outcome != "not_trusted" and not row.labels_needed and (step := _towards_what_withholds(row)):
        return step
    why = "You can try another judge, combine several, improve the prompt, or share the work with people."
    return Step("improve", "See the ways to a usable judge", why, improve)


def _towards_labels(row: AgreementRow, needed: int) -> Step:
    where = language_name(row.language)
    if row.command and (more := row.outstanding.to_queue):
        title = f"Queue {counted(more, 'more item')} in {where}"
        why = f"People then label them on the Review page.{about_queueing(row, more)}"
        return Step("queue", title, why, row.command, more)
    if (row.new_questions_needed or 0) < needed:
        return Step("review", f"Label the queued items in {where}", "They wait on the Review page.", "miyar serve")
    why = "All your questions are labelled, and asking the same ones again adds little."
    return Step("import", "Import verdicts on new questions", why, IMPORT_A_RUN)


def _towards_what_withholds(row: AgreementRow) -> Step | None:
    """Neither the judge's errors nor a lack of labels is in the way."""
    obstacles = row.outstanding.obstacles
    if "unsettled_check" in obstacles:
        why = "The policy withholds trust until a bias check is settled."
        return Step("bias", "See what the bias check needs", why, "miyar report --checks")
    if "left_items" in obstacles:
        return Step("review", "Label the items that were skipped", "They may hide the judge's errors.", "miyar serve")
    if "faulty_verdicts" in obstacles:
        return Step(
            "import", "Mend the verdicts, and import them", "The reasons say what to mend.", "miyar import FILE"
        )
    return None


def after_report(
    report: Report, status: Callable[[], Status], *, judge: str | None = None, criterion: str | None = None
) -> NextCommand:
    """A command, and what it is for. It keeps to the `judge` and `criterion` that the report was asked for."""
    best = [judges[0] for judges in judges_by_criterion(report.agreement).values()]
    if any(row.setting for each in best for row in each.rows.values()):
        return to_improve(judge, criterion)
    if not best:
        return NextCommand(status().next)
    # Those with labels come first, so one is seen through to its decision before another is begun.
    status = cache(status)
    steps = (_for_criterion(report, each, status, judge, criterion) for each in best)
    return next(filter(None, steps), _ONLY_TO_READ)


def for_lead(status: Status, report: Report) -> str | None:
    """The project's one next command. None when all that is left is to watch the runs."""
    if status.next != "miyar report":
        return status.next
    step = after_report(report, lambda: status)
    return None if step == _ONLY_TO_READ else step.command


def wants_an_audit(states: Sequence[DecisionState]) -> bool:
    return any(each.audit in ("due", "labelled") for each in states)


def is_left_to_audits(states: Sequence[DecisionState]) -> bool:
    """New runs of a trusted judge take only an audit's sample."""
    return bool(states) and all(each.outcome == "trusted" and not each.settings_changed for each in states)


def _for_criterion(
    report: Report, best: JudgeRows, status: Callable[[], Status], judge: str | None, criterion: str | None
) -> NextCommand | None:
    every, name = [row for row in best.rows.values() if row.language != ALL], best.first.criterion
    # A few stray items in another language block no gate, so they must not decide the next step.
    least, required = _STRAY * sum(row.verdicts for row in every), report.policy.languages
    rows = [row for row in every if row.verdicts > least or row.language in required] or every
    states = [each for each in report.decisions if each.criterion == name]
    if suspended := next((each for each in states if each.suspended), None):
        return NextCommand("miyar decide" + flags_for(suspended.judge, criterion), "record that it has lost its trust")
    if wanting := [row for row in rows if row.labels_needed and has_a_fair_chance(row)]:
        now = status()
        if any(each.criterion == name and each.open > each.skipped for each in now.queue):
            return NextCommand("miyar serve")
        if wants_an_audit(states):
            return NextCommand("miyar audit" + flags_for(judge, criterion))
        others = {*now.unsampled, *(each.criterion for each in now.queue), *(row.criterion for row in report.agreement)}
        sample = "miyar sample" + flags_for(judge, name if criterion or others != {name} else None)
        if name in now.unsampled and not is_left_to_audits(states):
            return NextCommand(sample)
        if commands := [row.command for row in wanting if row.command]:
            # A row names its judge only where the criterion has several.
            asked = "" if "--judge" in commands[0].split() else flags_for(judge, None)
            return NextCommand(
                f"{sample} --next" if len(commands) > 2 else commands[0] + asked, "queue more items to label"
            )
        return NextCommand("miyar import FILE", "add verdicts on new questions")
    if any(row.outcome == "trusted" and not row.recorded for row in rows):
        has_others = any(row.judge == best.first.judge and row.criterion != name for row in report.agreement)
        return NextCommand(
            "miyar decide" + flags_for(best.first.judge, name if has_others else criterion), "record the outcome"
        )
    has_split = {each.language for each in report.splits if each.criterion == name and each.state == "holds"}
    if any(row.n and row.outcome != "trusted" and row.language not in has_split for row in rows):
        return to_improve(judge, criterion)
    return None


def flags_for(judge: str | None, criterion: str | None) -> str:
    given = {"--judge": judge, "--criterion": criterion}
    return "".join(f" {flag} {shell_word(value)}" for flag, value in given.items() if value)


def for_empty_project(workspace: Workspace, item_count: int) -> str:
    runnable = [name for name, table in workspace.config.judges.items() if table.can_run]
    return f"miyar judge {shell_word(runnable[0])}" if item_count and runnable else "miyar import FILE"


def for_unjudged_run(workspace: Workspace) -> str | None:
    """If no judge has rated the newest run, and one that miyar runs has rated earlier ones."""
    runnable = [each.judge.name for each in workspace.scorings() if workspace.config.judge(each.judge.name).can_run]
    with workspace.store.reading() as db:
        run = runs.newest(db) if runnable else None
        if run is None or verdicts.has_any_in(db, run):
            return None
    return shell_command(["miyar", "judge", runnable[-1], "--run", run])


def for_project(
    progress: list[QueueProgress],
    unsampled: dict[str, int],
    criteria: int,
    judged: set[str],
    trust: list[JudgeStatus],
    splits: Sequence[SplitState],
    to_route: Sequence[SplitState],
) -> str:
    states = [each.decision for each in trust if each.decision]
    if suspended := next((each for each in states if each.suspended), None):
        return shell_command(["miyar", "decide", "--judge", suspended.judge])
    if any(each.open > each.skipped for each in progress):
        return "miyar serve"
    if wants_an_audit(states) or any(each.audit_due for each in splits):
        return "miyar audit"
    for split in to_route[:1]:
        # Where a judge is trusted, a split would only give people needless work.
        has_trust = any(each.outcome == "trusted" and each.criterion == split.criterion for each in trust)
        flags = f" --language {split.language}" * has_trust + flags_for(None, split.criterion) * (criteria > 1)
        return split.command + flags
    # What a split has settled is left to audits.
    with_split = {each.criterion for each in splits if each.state == "holds"}
    unsampled = {name: count for name, count in unsampled.items() if name not in with_split}
    begun = {each.criterion for each in progress} | (judged - unsampled.keys())
    if under_way := begun - {each.criterion for each in states if each.outcome != "insufficient_evidence"}:
        # Its report says what it still needs, and when to begin another.
        unsampled = {name: n for name, n in unsampled.items() if name in under_way}
    if is_left_to_audits(states):
        unsampled = {name: n for name, n in unsampled.items() if all(each.criterion != name for each in states)}
    if unsampled:
        criterion = FAITHFULNESS if FAITHFULNESS in unsampled else next(iter(unsampled))
        return "miyar sample" + (f" --criterion {shell_word(criterion)}" if criteria > 1 else "")
    return "miyar report"


def after_gate(result: GateResult, gate: "Gate") -> str | None:
    """The command that would help a run that did not pass. None where only the run itself can be fixed."""
    command = _for_blocked_run(result, gate)
    return "miyar import LABELS --blind" if command and gate.needs_undeclared_labels else command


def _for_blocked_run(result: GateResult, gate: "Gate") -> str | None:
    blocking, evidence = [each for each in result.rows if each.blocks], gate.context
    row = next((each for each in blocking if EXIT_CODES[each.ruling] == result.exit_code), None)
    if row is None:
        return None
    ruling = row.ruling
    if ruling == "under_bound":
        return "miyar causes"
    if "model_not_named" in row.reason_codes and not gate.run.is_stored:
        # Its reason names the flag. Importing the file as it is would make a new judge.
        return None
    key, judge = (row.judge, row.criterion, row.fingerprint, row.language), shell_word(row.judge)
    status = evidence.statuses.get(key)
    if status and status.outcome == "trusted" and not status.recorded:
        return f"miyar decide --judge {judge}"
    labelling = _to_label_for(gate) if any(each.labels_needed for each in blocking) else []
    if steps := [*_to_retire_for(gate), *labelling]:
        return " && ".join([*_to_import_for(gate), *steps])
    if (
        row.trusted_until
        or row.fail_under is not None
        or row.worse is not None
        or "split_needs_bound" in row.reason_codes
    ):
        # What is wrong is the run itself, and its reason says how.
        return None
    if not evidence.decisions and ruling != "not_trusted":
        return f"miyar decide --judge {judge}"
    decision = evidence.decisions.get(key)
    has_lapsed = decision and decision.last_grant and decision.last_grant.until <= timestamp()
    command = "improve" if ruling == "not_trusted" else "audit" if has_lapsed else "report"
    return f"miyar {command} --judge {judge}"


def _to_import_for(gate: "Gate") -> list[str]:
    """FILES and BASELINE stand for the gate's files, with their reading flags."""
    steps = []
    for word, each in reversed(list(zip(("FILES", "BASELINE"), gate.context.runs, strict=False))):
        # A file's own `run` column wins over the flag.
        name = next((new for old, new in zip(each.names, each.stored_names, strict=True) if old != new), each.names[0])
        steps += [] if each.is_stored else [f"miyar import {word} --run {shell_word(name)}"]
    return steps


def _to_retire_for(gate: "Gate") -> list[str]:
    """Retiring goes by the last import, so it cannot help an older run."""
    run, lacking = gate.run, [each.row for _, each in gate.checked if each.row.blocks and each.lacks_questions]
    if lacking and run.is_stored:
        with run.workspace.store.reading() as db:
            lacking = lacking if runs.newest(db) in run.names else []
    return [retire_command(row.judge) for row in lacking[:1]]


def _to_label_for(gate: "Gate") -> list[str]:
    flags, fail_under, (run, *earlier) = gate.flags, gate.fail_under, gate.context.runs
    steps = []
    for name in run.stored_names:
        given = {
            "--judge": flags.judge,
            "--criterion": flags.criterion,
            "--run": name,
            "--fail-under": None if fail_under is None else f"{fail_under:g}",
            "--baseline": next((each.stored_names[-1] for each in earlier), None),
        }
        words = (f"{flag} {shell_word(value)}" for flag, value in given.items() if value)
        steps.append(" ".join(["miyar sample --for-gate", *words]))
    return steps


def after_import(result: ImportResult, status: Callable[[], Status]) -> NextCommand:
    return NextCommand("miyar report" if result.labels else status().next)


def after_sample(result: SampleResult, *, for_gate: bool) -> NextCommand:
    if not for_gate:
        return NextCommand("miyar serve" if result.open else "miyar report")
    if result.open:
        return NextCommand("miyar serve", "label them before you run `miyar decide` and the gate")
    return NextCommand("miyar decide" + flags_for(result.judge, None), "record the labels for CI")


def after_judging(result: JudgeResult, flags: str, status: Callable[[], Status]) -> NextCommand | None:
    """The next command after a judge's run. `flags` are those to run it again with.

    If every call failed there is none, and the run's warnings say what to fix.
    """
    if result.remaining:
        return NextCommand(f"miyar judge {shell_word(result.judge)} {flags}".strip(), "make the rest")
    if result.unscored and not result.scored:
        return None
    now = status()
    return NextCommand(
        "miyar report" + flags_for(exact_name(result.judge, result.fingerprint), None) if now.labels else now.next
    )


def after_decide(result: DecideResult, judge: str) -> NextCommand:
    if all(each.outcome == "trusted" for each in result.decisions):
        return NextCommand(f"git add {shell_word(result.path)}")
    if not result.commands:
        return to_improve(judge, None)
    command = result.commands[0]
    return NextCommand(command, "add a new run" if command == IMPORT_A_RUN else "queue more items to label")


def after_audit(result: AuditResult) -> NextCommand:
    if result.has_recorded:
        return NextCommand(f"git add {shell_word(result.path)}")
    if void := next((each for each in result.audits if "decide_first" in each.reason_codes), None):
        return NextCommand("miyar decide" + flags_for(void.judge, None))
    if any(each.to_label for each in result.audits):
        return NextCommand("miyar serve", "label them before you audit again")
    return NextCommand(IMPORT_A_RUN if result.audits else "miyar status")


def after_causes(result: Causes, status: Callable[[], Status]) -> NextCommand:
    return (
        NextCommand("miyar golden", "keep these cases as a test set") if result.causes else NextCommand(status().next)
    )
