"""Says of imported labels that they were blind, as importing them again with --blind would."""

from dataclasses import replace
from typing import NamedTuple

from calibration.certification import current
from calibration.core.progress import unwatched
from calibration.core.records import Batch, Label
from calibration.importing.storing import write_batch
from calibration.store.batches import ImportContents
from calibration.store.workspace import Workspace


class Undeclared(NamedTuple):
    """The labels that no import has called blind, or not blind. If they `are_all`, no decision can be recorded."""

    labels: list[Label]
    are_all: bool


def undeclared(workspace: Workspace, criterion: str) -> Undeclared:
    with workspace.store.reading() as db:
        stored = [each for each in workspace.rated(db).labels(db, criterion) if each.value]
    silent = [each for each in stored if each.blind is None]
    doubtful = {each.content_key for each in silent}
    # A label's key is slow to work out, so most labels are spared it.
    said = {each.key for each in stored if each.blind is not None and each.content_key in doubtful}
    found = [each for each in silent if each.key not in said] if said else silent
    return Undeclared(found, not any(each.blind for each in stored))


def declare_blind(workspace: Workspace, criterion: str, author: str) -> None:
    """The statement is an import of its own, so `miyar withdraw NUMBER --labels` takes it back."""
    with workspace.store.job_lock():
        current.store_rounds(workspace, [criterion])
        if declared := [replace(each, blind=True) for each in undeclared(workspace, criterion).labels]:
            batch = Batch(labels=declared, label_keys={key for each in declared for key in (each.key, each.blind_key)})
            source = f"Said to be blind by {author}"
            held = ImportContents(files=[source], runs=[], judges=[], items=0, verdicts=0, labels=len(declared))
            write_batch(workspace.store, batch, held, lambda *_: None, unwatched)
            current.store_rounds(workspace, [criterion])
