"""A simulated team with a real project: its files, its database, and the calls that the commands make."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from calibration import Project
from calibration.model.results import JudgeStatus

Value = str | int | float


class Team:
    """`truth` has what people would say of each question's answer, and `labelled` the questions that they have seen."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.project, self.seed, self._file = Project.init(folder), seed, folder / "rows.jsonl"
        self.truth: list[Value] = []
        self.labelled: set[int] = set()

    def ask(self, said_by_people: Sequence[Value]) -> range:
        """The numbers of these new questions."""
        self.truth += said_by_people
        return range(len(self.truth) - len(said_by_people), len(self.truth))

    def import_verdicts(self, judge: str, verdicts: Mapping[int, Value], **options: Any) -> int | None:
        rows = (self._item(number) | {"judge": judge, "value": value} for number, value in verdicts.items())
        return self._import(rows, model=judge, **options)

    def import_labels(self, numbers: Sequence[int], **options: Any) -> None:
        self._import((self._item(number) | self._label(number) for number in numbers), blind=True, **options)

    def label_the_queue(self, **options: Any) -> None:
        self.project.export(self._file, todo=True, force=True)
        todo = [json.loads(line) for line in self._file.read_bytes().splitlines()]
        self._import((row | self._label(int(row["answer"])) for row in todo), **options)

    def trust_in(self, judge: str) -> JudgeStatus | None:
        """Its status, if `miyar decide` then records that it is trusted."""
        trusted = [each for each in self.project.status().trust if (each.judge, each.outcome) == (judge, "trusted")]
        return trusted[0] if trusted and self.project.decide(judge).decisions[0].outcome == "trusted" else None

    def _item(self, number: int) -> dict[str, Any]:
        question = f"Question {number} of team {self.seed}?"
        return {"question": question, "answer": str(number), "language": "en", "criterion": "quality"}

    def _label(self, number: int) -> dict[str, Any]:
        self.labelled.add(number)
        return {"reviewer": "r1", "value": self.truth[number]}

    def _import(self, rows: Iterable[Mapping[str, Any]], **options: Any) -> int | None:
        self._file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return self.project.import_(self._file, as_is=True, **options).id


@contextmanager
def new_team(seed: int) -> Iterator[Team]:
    with TemporaryDirectory() as folder:
        yield Team(Path(folder), seed)
