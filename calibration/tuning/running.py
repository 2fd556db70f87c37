"""`miyar tune`: finds or tries a prompt, makes it a judge in miyar.toml, and records what it may have learnt from."""

import difflib
import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from calibration.agreement.loading import load_study
from calibration.agreement.study import Study
from calibration.certification.decisions.history import decision_history, recorded_splits
from calibration.core.config import CONFIG_FILE
from calibration.core.config_editing import Edit
from calibration.core.development import Fit, widest
from calibration.core.errors import MiyarError, unwritable
from calibration.core.files import replacing
from calibration.core.identity import digest, normalised
from calibration.core.judges import judge_key, new_judge_name
from calibration.core.progress import OnProgress
from calibration.core.shell import shell_word
from calibration.core.wording import counted
from calibration.judges import calls
from calibration.judges.declared import TUNED_ON, RunnableJudge, runnable_named
from calibration.judges.run import check_priced
from calibration.store.rows import insert, to_json
from calibration.store.workspace import Workspace
from calibration.tuning.examples import Example, development_examples
from calibration.tuning.optimiser import Search, require_gepa
from calibration.tuning.results import ChangedVerdict, TuneResult
from calibration.tuning.trials import Outcome, Stopped, Trials

PROMPTS_FOLDER = "prompts"
_LEAST_EXAMPLES = 10
# By default, enough to run about eight prompts on all the examples.
_TRIALS_AN_EXAMPLE = 10


@dataclass(frozen=True)
class TuneRequest:
    """The options of `miyar tune`."""

    name: str
    judge: str
    prompt: Path | None
    writer: str | None
    budget: float | None
    max_calls: int | None
    concurrency: int

    def __post_init__(self) -> None:
        if self.budget is not None and not 0 < self.budget < math.inf:
            raise MiyarError("--budget must be an amount above 0.")
        if (self.max_calls is not None and self.max_calls < 1) or not 1 <= self.concurrency <= 256:
            raise MiyarError("--max-calls must be 1 or more, and --concurrency from 1 to 256.")


def tune(workspace: Workspace, folder: Path, request: TuneRequest, on_progress: OnProgress) -> TuneResult:
    name = new_judge_name(request.name)
    source = _chat_judge(workspace, folder, request.judge, request.budget)
    writer = _chat_judge(workspace, folder, request.writer, request.budget) if request.writer else source
    edited = _edited_prompt(request.prompt)
    _check_free(workspace, folder, name, source, request.prompt)
    if edited is None:
        require_gepa()
    study = load_study(workspace, workspace.criterion(source.criterion.name))
    since, fit = _learnt_by(source, study)
    examples = development_examples(workspace, study, since, fit)
    _check_enough(examples, study, source)
    with tempfile.TemporaryDirectory() as scratch, workspace.store.job_lock(digest("tune-lock/1", name)[:8]):
        trials = Trials(workspace, source, writer, Path(scratch), request.budget, request.concurrency, on_progress)
        tried, best, is_stopped = _tried(trials, examples, edited, request, workspace.config.seed)
        path = None
        if best != trials.first_prompt:
            fit = fit.having_seen(each.question for each in examples)
            if edited is None:
                _record_prompt(workspace, trials.with_prompt(best), since, fit)
            path = _declare(workspace, folder, name, source, best, request.prompt, fit)
    before, after = (tried.get(each, []) for each in (trials.first_prompt, best))
    return TuneResult(
        judge=name,
        source=source.judge.name,
        criterion=source.criterion.name,
        prompt_file=str(path) if path else None,
        diff=_diff(trials.first_prompt, best, source.judge.name, name),
        labels=len(examples),
        errors_before=sum(each.verdict != example.said for each, example in zip(before, examples, strict=False)),
        errors_after=sum(each.verdict != example.said for each, example in zip(after, examples, strict=False)),
        changes=sorted(_changes(examples, before, after), key=lambda each: each.change),
        prompts_tried=max(len(tried) - 1, 0),
        calls=trials.calls,
        cost=trials.cost,
        stopped="budget" if is_stopped else None,
        warnings=[*workspace.notes(), *(_remarks(study, since, edited, trials, request) if path else ())],
    )


def _chat_judge(workspace: Workspace, folder: Path, name: str, budget: float | None) -> RunnableJudge:
    table = workspace.config.judge(name.rpartition("@")[0] or name)
    if table.kind != "chat" or not table.can_run:
        raise MiyarError(
            f"miyar cannot call {name} with another prompt, since {CONFIG_FILE} gives it no model and base_url. Add "
            f"them under [judges.NAME], or read its errors with `miyar errors --judge {shell_word(name)}` and change "
            "the prompt in your own tool."
        )
    runnable = runnable_named(workspace, folder, name)
    check_priced(runnable, budget)
    return runnable


def _edited_prompt(path: Path | None) -> str | None:
    try:
        text = normalised(path.read_text(encoding="utf-8-sig")) if path else None
    except OSError as error:
        raise MiyarError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise MiyarError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if text == "":
        raise MiyarError(f"{path} is empty. Write the judge's instructions in it.")
    return text


def _prompt_path(name: str) -> str:
    return f"{PROMPTS_FOLDER}/{name}.txt"


def _check_free(workspace: Workspace, folder: Path, name: str, source: RunnableJudge, edited: Path | None) -> None:
    """A judge that this command made may be made again, until something rests on it or a person edits its prompt."""
    recorded = {each.judge for each in (*decision_history(workspace),)} | {e.judge for e in recorded_splits(workspace)}
    path, table = folder / _prompt_path(name), workspace.config.own_table(name)
    is_declared = judge_key(name) in map(judge_key, workspace.config.judges)
    is_taken = is_declared or path.exists() or any(each.judge.name == name for each in workspace.scorings())
    if edited and not is_declared and path.exists() and edited.samefile(path):
        is_taken = any(each.judge.name == name for each in workspace.scorings())
    if is_declared and table.prompt == _prompt_path(name) and name not in {*recorded, source.judge.name}:
        is_taken = path.exists() and not edited and not _is_tuned(workspace, runnable_named(workspace, folder, name))
    if is_taken:
        raise MiyarError(f"{name} is already a judge, or has a prompt in {PROMPTS_FOLDER}/. Choose a new name.")


def _is_tuned(workspace: Workspace, runnable: RunnableJudge) -> bool:
    with workspace.store.reading() as db:
        return bool(calls.tuned_prompt(db, runnable.criterion.name, str(runnable.judge.settings["prompt"])))


def _learnt_by(source: RunnableJudge, study: Study) -> tuple[str, Fit]:
    """What the tuned judge may know: all that its source could, and the development labels."""
    judged = next((each for each in study.judges if each.judge == source.judge), None)
    fit = Fit.now({label.question for label in study.people.counted.values()})
    since = judged.fixed_since if judged else source.scoring.prompt_since or ""
    return since, widest(fit, source.scoring.fit) or fit


def _check_enough(examples: Sequence[Example], study: Study, source: RunnableJudge) -> None:
    if len(examples) < _LEAST_EXAMPLES or len({each.said for each in examples}) < 2:
        raise MiyarError(
            f"There are too few labels to tune on. Of {len(study.people.counted):,}, most are kept to test the "
            f"result, which leaves {len(examples)}. It takes {_LEAST_EXAMPLES} with text, and both passes and "
            "failures among them. Queue more with `miyar sample --more 50 --judge "
            f"{shell_word(source.judge.name)}`."
        )


def _tried(
    trials: Trials, examples: Sequence[Example], edited: str | None, request: TuneRequest, seed: int
) -> tuple[dict[str, list[Outcome]], str, bool]:
    """Each prompt's outcomes on all the examples, the prompt to keep, and whether the budget ran out."""
    search, first = (
        Search(trials, examples, request.max_calls or _TRIALS_AN_EXAMPLE * len(examples)),
        trials.first_prompt,
    )
    if edited is not None:
        trials.with_prompt(edited)
    try:
        if edited is None:
            search.run(seed)
        for prompt in () if edited is None else (first, edited):
            search.tried[prompt] = trials.outcomes(prompt, examples)
    except Stopped as stop:
        if stop.error:
            raise MiyarError(f"{stop.error} The replies so far are stored, and the same command resumes.") from None
        return search.tried, search.best if search.tried and edited is None else first, True
    return search.tried, search.best if edited is None else edited, False


def _record_prompt(workspace: Workspace, tuned: RunnableJudge, since: str, fit: Fit) -> None:
    row = {"criterion": tuned.criterion.name, "prompt": tuned.judge.settings["prompt"], "prompt_since": since}
    with workspace.store.writing() as db:
        insert(db, "tuned_prompts", [row | {"fit": to_json(fit)}])


def _declare(
    workspace: Workspace, folder: Path, name: str, source: RunnableJudge, prompt: str, edited: Path | None, fit: Fit
) -> Path:
    """Write the prompt, the questions that it was tried on, and a table like the source's that names it."""
    path, table = folder / _prompt_path(name), source.table
    settings = table.model_dump(mode="json", include=table.model_fields_set, exclude_none=True)
    settings |= {"criterion": source.criterion.name, "prompt": _prompt_path(name)}
    settings |= {"scale": str(table.scale)} if table.scale else {}
    stale = workspace.config.own_table(name).model_fields_set - settings.keys()
    edit = Edit(folder, {("judges", name, key): settings.get(key) for key in (*settings, *stale)})
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise unwritable(path, error.strerror) from None
    if not (edited and path.exists() and edited.samefile(path)):
        with replacing(path) as stream:
            stream.write(prompt.encode() + b"\n")
    with replacing(path.with_suffix(TUNED_ON)) as stream:
        stream.write(fit.questions.replace(" ", "\n").encode() + b"\n")
    edit.save()
    return path


def _diff(before: str, after: str, old: str, new: str) -> str:
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), old, new, n=1, lineterm=""))


def _changes(
    examples: Sequence[Example], before: Sequence[Outcome], after: Sequence[Outcome]
) -> Iterator[ChangedVerdict]:
    for example, old, new in zip(examples, before, after, strict=False):
        if (old.verdict == example.said) != (new.verdict == example.said):
            yield ChangedVerdict(
                change="mended" if new.verdict == example.said else "made",
                item=example.item,
                language=example.language,
                question=example.content.question or example.content.opening,
                label=example.value,
                before=old.verdict,
                after=new.verdict,
            )


def _remarks(study: Study, since: str, edited: str | None, trials: Trials, request: TuneRequest) -> Iterator[str]:
    if edited is not None:
        yield (
            "Only new labels can earn this judge trust, since a person wrote its prompt and may have seen the old ones."
        )
    elif known := sum((label.stored_at or "") < since for label in study.people.counted.values()):
        yield (
            f"The new judge needs new labels to earn trust: {counted(known, 'label')} are older than the prompt "
            f"of {request.judge}, which may have been tuned to them."
        )
    if edited is None:
        yield "The new prompt was written from your items, and may quote them. Read it before you commit it."
    if request.budget and trials.cost is None:
        yield "The endpoint counted no tokens, so no budget can be kept. Leave it out, and use --max-calls."
