"""From a table of miyar.toml to a judge that can be called."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.clock import timestamp
from calibration.core.config import CONFIG_FILE
from calibration.core.criteria import FAITHFULNESS, Criterion
from calibration.core.development import Fit, widest
from calibration.core.errors import MiyarError, quoted
from calibration.core.judge_table import JudgeTable
from calibration.core.judges import Judge, canonical_config, judge_key
from calibration.core.names import key_of, toml_key, visible
from calibration.core.records import Scoring
from calibration.core.score_mapping import score_mapping
from calibration.judges import calls
from calibration.judges.function import FunctionRater, JudgeFunction
from calibration.judges.rater import Rater
from calibration.store.workspace import Workspace

_OF_ADDRESS = ("api_key_env", "headers_env", "proxy_env")
TUNED_ON = ".tuned-on"
_CHAT_ONLY = ("base_url", *_OF_ADDRESS, "prompt", "prompt_language", "output", "parameters", "timeout")


@dataclass(frozen=True)
class RunnableJudge:
    """A judge of miyar.toml that is ready to be called."""

    table: JudgeTable
    criterion: Criterion
    rater: Rater
    # What is stored with its first verdict.
    scoring: Scoring

    @property
    def judge(self) -> Judge:
        return self.scoring.judge


def runnable_named(workspace: Workspace, folder: Path, wanted: str) -> RunnableJudge:
    name = _table_name(workspace, wanted)
    table, own = workspace.config.judge(name), workspace.config.own_table(name)
    # NAME/metric inherits from NAME, but a key, a header or a proxy stays with the address that it was given for.
    if own.base_url:
        table = table.model_copy(update={key: getattr(own, key) for key in _OF_ADDRESS})
    runnable = runnable_table(workspace, folder, name, table)
    judge = runnable.judge
    if not judge.is_called(wanted):
        raise MiyarError(
            f"{CONFIG_FILE} no longer has the settings of {wanted}: it now describes {judge.exact_name}. Restore the "
            f"old settings, or run `miyar judge {name}`."
        )
    return runnable


def runnable_function(
    workspace: Workspace, function: JudgeFunction, name: str | None, version: str | None, criterion: str | None
) -> RunnableJudge:
    """Its version is its model, so verdicts that are imported with `--model VERSION` are the same judge's."""
    if not visible(name or "") or not visible(str(version or "")):
        raise MiyarError(
            "A function that judges needs a name and a version, as in project.judge(my_judge, name='mine', "
            "version='1'). Give it a new version whenever it changes, since trust belongs to one version."
        )
    name, rated = visible(name or ""), list(workspace.criteria())
    table = workspace.config.judge(name)
    usual = rated[0] if len(rated) == 1 else FAITHFULNESS
    chosen = _criterion(workspace, key_of(criterion) if criterion else table.criterion or usual)
    rater = FunctionRater(function, chosen, table.scale or chosen.scale)
    judge = Judge(name, visible(str(version)), canonical_config(table.averaging))
    return RunnableJudge(table, chosen, rater, _scoring(workspace, judge, table, chosen, rater))


def runnable_table(workspace: Workspace, folder: Path, name: str, table: JudgeTable) -> RunnableJudge:
    try:
        criterion = _criterion(workspace, table.criterion or FAITHFULNESS)
        rater = _rater(table, criterion, folder)
    except MiyarError as error:
        raise MiyarError(f"{CONFIG_FILE}: [judges.{toml_key(name)}]: {str(error).rstrip('.')}.") from None
    judge = Judge(name, table.model, canonical_config(rater.settings | table.averaging))
    scoring = _scoring(workspace, judge, table, criterion, rater)
    scoring.fit = widest(scoring.fit, _fit_beside(folder, table.prompt))
    return RunnableJudge(table, criterion, rater, scoring)


def _fit_beside(folder: Path, prompt: str | None) -> Fit | None:
    """The questions that `miyar tune` listed beside a prompt's file, which a clone knows of in no other way."""
    # A prompt that is no file has none, and its text may be too long to be a name.
    with suppress(OSError, ValueError):
        listed = (folder / (prompt or "")).with_suffix(TUNED_ON).read_text(encoding="ascii") if prompt else ""
        return Fit("", 0, " ".join(listed.split())) if listed else None
    return None


def _table_name(workspace: Workspace, wanted: str) -> str:
    """`NAME@fingerprint` names the table of NAME."""
    config = workspace.config
    names = {judge_key(name): name for name in config.judges}
    name = names.get(judge_key(wanted)) or names.get(judge_key(wanted.rpartition("@")[0]))
    if name is not None and config.judge(name).can_run:
        return name
    others = [each for each in config.judges if config.judge(each).can_run]
    choices = f" These can be run: {', '.join(others)}." if others else ""
    raise MiyarError(
        f"{CONFIG_FILE} does not say how to run {quoted(wanted)}. Give it a table [judges.NAME] with a criterion, a "
        f'model, and either a base_url or kind = "nli".{choices}'
    )


def _criterion(workspace: Workspace, name: str) -> Criterion:
    rated = workspace.criteria()
    if criterion := rated.get(name) or workspace.config.criterion(name):
        return criterion
    known = ", ".join(dict.fromkeys([*BUILT_IN_CRITERIA, *workspace.config.criteria, *rated]))
    raise MiyarError(f"there is no criterion {name}. Declare [criteria.{toml_key(name)}], or choose one of: {known}")


def _rater(table: JudgeTable, criterion: Criterion, folder: Path) -> Rater:
    """Each kind loads large libraries, so only the one in use is imported."""
    if table.kind == "chat":
        from calibration.judges.chat.rater import ChatRater

        return ChatRater(table, criterion, folder)
    if criterion.name != FAITHFULNESS:
        raise MiyarError(f"an NLI model can judge only {FAITHFULNESS}")
    if unused := [key for key in (*_CHAT_ONLY, "scale", "lower_is_better") if key in table.model_fields_set]:
        raise MiyarError(f"an NLI model takes no {unused[0]}. Remove it")
    from calibration.judges.nli.rater import OfflineRater

    return OfflineRater(str(table.model), folder)


def _scoring(workspace: Workspace, judge: Judge, table: JudgeTable, criterion: Criterion, rater: Rater) -> Scoring:
    family = table.known_family
    scoring = Scoring(judge, criterion.name, rater.scale, lower_is_better=bool(table.lower_is_better), family=family)
    # A threshold that was tuned for this name's last judge is no fresh choice for the next.
    inherited = (
        each.first_threshold
        for each in (*workspace.scorings(criterion.name), *workspace.withdrawn_scorings(criterion.name))
        if (each.judge.name, each.scale, each.lower_is_better) == (judge.name, scoring.scale, scoring.lower_is_better)
        and each.first_threshold is not None
    )
    scoring.first_threshold = next(inherited, score_mapping(scoring, criterion, workspace.config).threshold)
    scoring.prompt_since, scoring.fit = _prompt_history(workspace, judge, criterion) if rater.own_prompt else ("", None)
    return scoring


def _prompt_history(workspace: Workspace, judge: Judge, criterion: Criterion) -> tuple[str, Fit | None]:
    """Since when the prompt has been as it is, and the labels that `miyar tune` fitted it to, if it did.

    Another model with a prompt that has been run before has learnt nothing from the labels since.
    """
    if (prompt := judge.settings.get("prompt")) is None:
        return timestamp(), None
    stored = (*workspace.scorings(criterion.name), *workspace.withdrawn_scorings(criterion.name))
    known = [(each.prompt_since, each.fit) for each in stored if each.judge.settings.get("prompt") == prompt]
    with workspace.store.reading() as db:
        known += calls.tuned_prompt(db, criterion.name, str(prompt))
    dated = [(since, fit) for since, fit in known if since is not None]
    return min((since for since, _ in dated), default=timestamp()), widest(*(fit for _, fit in dated))
