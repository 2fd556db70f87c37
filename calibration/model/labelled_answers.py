"""People's labels as the decisions file holds them: by the hash of what was labelled, with no text."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import ConfigDict, Field

from calibration.model.results import Record

Hashes = Annotated[str, Field(pattern="^[0-9a-f ]*$")]


def as_hashes(numbers: Iterable[int]) -> str:
    return " ".join(f"{number:x}" for number in sorted(numbers))


def from_hashes(hashes: str) -> set[int]:
    return {int(each, 16) for each in hashes.split()}


class _Filed(Record):
    model_config = ConfigDict(extra="forbid")


class FiledSample(_Filed):
    """The labelled answers that were `drawn` at random from one stratum, and those that they stand for."""

    id: str
    drawn: Hashes
    unlabelled: Hashes


class LabelledAnswers(_Filed):
    """Of one criterion in one language. `sets` has the questions of each fixed set that the labels were made on."""

    criterion: str
    language: str
    rubric: str
    rule: str
    passing: list[str]
    passed: Hashes
    failed: Hashes
    no_claims: Hashes
    samples: list[FiledSample]
    sets: list[Hashes]
