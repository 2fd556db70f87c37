"""The cases that flipped between two runs, each with both answers and both verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from calibration.comparison.results import Flip, FlipDetail, JudgedItem, ShownFlip
from calibration.core.errors import MiyarError
from calibration.core.identity import Content
from calibration.core.score_mapping import score_mapping
from calibration.labelling import reveals
from calibration.labelling.team import teammate
from calibration.ratings.labels import disputed_labels
from calibration.ratings.showing import item_text, shown_verdict
from calibration.ratings.verdicts import VerdictRule, daily_verdict
from calibration.store import items
from calibration.store.verdicts import verdicts
from calibration.store.workspace import Workspace

_CHANGED = "The project has changed since these runs were compared. Compare them again."


def flip_detail(
    workspace: Workspace, runs: tuple[str, str], flips: Sequence[Flip], limit: int, viewer: str | None
) -> FlipDetail:
    """One page of a judge's flipped cases. Disputed ones are left out, and a nameless `viewer` gets none."""
    criterion, wanted = workspace.criterion(flips[0].criterion), (flips[0].judge, flips[0].fingerprint)
    scorings = {(each.judge.name, each.judge.fingerprint): each for each in workspace.scorings(criterion.name)}
    if wanted not in scorings:
        raise MiyarError(_CHANGED)
    scoring, disputed = scorings[wanted], disputed_labels(workspace, criterion)
    with workspace.store.reading() as db:
        found = items.items(db, (item for each in flips for item in (each.item_a, each.item_b)))
    content_keys = {item.id: item.content_key(criterion.shows) for item in found.values()}
    undisputed = [
        each for each in flips if disputed.keys().isdisjoint((content_keys[each.item_a], content_keys[each.item_b]))
    ]
    page = undisputed[: limit if viewer else 0]
    shown = {content_keys[item] for each in page for item in (each.item_a, each.item_b)}
    with workspace.store.reading() as db:
        calls = verdicts(db, scoring, shown)
    if viewer and page:
        name = teammate(workspace, viewer).name
        with workspace.store.writing() as db:
            reveals.record(db, criterion.name, shown, name)
    verdict_rule = VerdictRule(
        scoring.judge, criterion, score_mapping(scoring, criterion, workspace.config), workspace.config.seed
    )

    def judged(flip: Flip, run: str, item_id: str) -> JudgedItem:
        item, alike = found[item_id], [call for call in calls if call.content_key == content_keys[item_id]]
        if not alike:
            raise MiyarError(_CHANGED)
        own = [call for call in alike if (call.run, call.item) == (run, item_id)] or alike
        if item.content is None:
            item = replace(item, content=Content(question=f"{flip.case} (no text was imported)"))
        text = item_text(item, criterion)
        return JudgedItem(
            item=text, said=shown_verdict(*daily_verdict(own, item.language, verdict_rule), text, None, criterion)
        )

    return FlipDetail(
        flips=[
            ShownFlip(
                a=judged(each, runs[0], each.item_a), b=judged(each, runs[1], each.item_b), same_text=each.same_text
            )
            for each in page
        ],
        total=len(undisputed),
        disputed=len(flips) - len(undisputed),
    )
