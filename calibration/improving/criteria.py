"""The changes to miyar.toml that add a criterion, or reword one."""

from collections.abc import Sequence

from calibration.core.config_editing import Changes
from calibration.core.criteria import Criterion
from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import normalised
from calibration.core.names import key_of, visible
from calibration.store import labels
from calibration.store.workspace import Workspace


def labels_under(workspace: Workspace, criterion: Criterion) -> int:
    """How many labels count under its present wording."""
    with workspace.store.reading() as db:
        stored = labels.labels(db, criterion.name)
    counting = (each for each in stored if each.value and criterion.accepts_version(each.version, each.language))
    return len({(each.content_key, each.reviewer) for each in counting})


def reworded(workspace: Workspace, criterion: Criterion, asks: str, rubric: str, *, asks_the_same: bool) -> Changes:
    """If the new wording `asks_the_same`, the labels that count now go on counting."""
    typed = {"asks": normalised(asks), "rubric": normalised(rubric)}
    changed = {key: text or None for key, text in typed.items() if text != normalised(getattr(criterion, key))}
    if not changed:
        return {}
    table = workspace.config.criteria.get(criterion.name)
    earlier = table.same_as if table else ()
    same_as: object = [*earlier, criterion.version]
    if isinstance(earlier, dict):
        with workspace.store.reading() as db:
            languages = sorted({each.language for each in labels.labels(db, criterion.name)})
        same_as = {version: list(tags) for version, tags in earlier.items()} | {criterion.version: languages}
    settings = {**changed, "same_as": same_as if asks_the_same else None}
    return {("criteria", criterion.name, key): value for key, value in settings.items()}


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
