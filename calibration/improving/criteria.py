"""The changes to miyar.toml that add a criterion, or reword one."""

from collections import Counter
from collections.abc import Sequence

from calibration.core.built_in_criteria import BUILT_IN_CRITERIA
from calibration.core.config_editing import Changes
from calibration.core.criteria import FAITHFULNESS, Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import normalised
from calibration.core.names import key_of, visible
from calibration.store import labels
from calibration.store.workspace import Workspace


def criterion_names(workspace: Workspace) -> list[str]:
    """Those in use come first, and then the usual one."""
    return list(dict.fromkeys([*workspace.criteria(), *workspace.config.criteria, FAITHFULNESS, *BUILT_IN_CRITERIA]))


def labels_by_wording(workspace: Workspace, criterion: Criterion) -> tuple[int, Counter[str]]:
    """How many labels count under its present wording, and how many do not, by the version of theirs."""
    with workspace.store.reading() as db:
        stored = labels.labels(db, criterion.name)
    last = {(each.content_key, each.reviewer): each for each in stored if each.value}
    left_out = Counter(e.version for e in last.values() if not criterion.accepts_version(e.version, e.language))
    return len(last) - left_out.total(), left_out


def counting_again(workspace: Workspace, criterion: Criterion, version: str) -> Changes:
    """Say that the wording of that version asks the same as the present one."""
    table = workspace.config.criteria.get(criterion.name)
    earlier = table.same_as if table else ()
    same_as: object = [*earlier, version]
    if isinstance(earlier, dict):
        with workspace.store.reading() as db:
            languages = sorted({each.language for each in labels.labels(db, criterion.name)})
        same_as = {each: list(tags) for each, tags in earlier.items()} | {version: languages}
    return {("criteria", criterion.name, "same_as"): same_as}


def reworded(workspace: Workspace, criterion: Criterion, asks: str, rubric: str, *, asks_the_same: bool) -> Changes:
    """If the new wording `asks_the_same`, the labels that count now go on counting."""
    typed = {"asks": normalised(asks), "rubric": normalised(rubric)}
    changed = {key: text or None for key, text in typed.items() if text != normalised(getattr(criterion, key))}
    if not changed:
        return {}
    settings: Changes = {("criteria", criterion.name, key): new for key, new in {**changed, "same_as": None}.items()}
    return {**settings, **(counting_again(workspace, criterion, criterion.version) if asks_the_same else {})}


def new_criterion(
    workspace: Workspace,
    title: str,
    asks: str,
    rubric: str,
    shows: Sequence[str],
    passing: Sequence[str],
    failing: Sequence[str],
) -> Changes:
    """`passing` and `failing` are the choices that reviewers get."""
    name = key_of(title)
    good, bad = ([key_of(each) for each in choices if visible(each)] for choices in (passing, failing))
    if not (name and visible(asks) and good and bad):
        raise MiyarError(
            "A criterion needs a name, a question, a choice that passes and one that fails. Fill those in."
        )
    if name in workspace.criteria() or workspace.config.criterion(name):
        raise MiyarError(f"There is already a criterion {quoted(name)}. Edit its rubric, or choose another name.")
    settings = {"asks": normalised(asks), "rubric": normalised(rubric) or None, "shows": list(shows)}
    settings |= {"values": good + bad, "passing": good}
    return {("criteria", name, key): value for key, value in settings.items()}
