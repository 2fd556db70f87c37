"""A simulated team with a real project: its files, its database, and the calls that the commands make."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.replay import Flags
from calibration import Project
from calibration.certification.results import JudgeStatus

Value = str | int | float

_MOST_SITTINGS = 10


def words(passes: Flags) -> list[Value]:
    return list(np.where(passes, "pass", "fail").tolist())


class Team:
    """`truth` has what people would say of each answer, and `labelled` the answers that they have seen."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.project, self.seed, self._file = Project.init(folder), seed, folder / "rows.jsonl"
        self.truth: list[Value] = []
        self.labelled: set[int] = set()
        self._questions: dict[int, int] = {}

    def ask(self, said_by_people: Sequence[Value], questions: Sequence[int] = ()) -> range:
        """The numbers of these new answers. Each is to a new question, unless `questions` are given."""
        self._questions |= dict(enumerate(questions, len(self.truth)))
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

    def gate_file(self, verdicts: Sequence[Value], bound: float) -> int:
        """The exit code on that many new answers, which nobody will label."""
        self._write(
            self._item(number) | {"judge": "j", "value": value}
            for number, value in zip(self.ask(verdicts), verdicts, strict=True)
        )
        return self.project.gate(self._file, judge="j", model="j", fail_under=bound).exit_code

    def follow_the_gate(self, bound: float) -> tuple[int, int]:
        """Label what it asks for until it answers. Gives its last exit code, and the sittings that it took."""
        for sittings in range(_MOST_SITTINGS):
            result = self.project.gate(judge="j", fail_under=bound)
            if "decide" in (result.next or ""):
                self.project.decide("j")
                result = self.project.gate(judge="j", fail_under=bound)
            if "--for-gate" not in (result.next or ""):
                return result.exit_code, sittings
            self.project.sample(for_gate=True, fail_under=bound)
            self.label_the_queue()
        return result.exit_code, _MOST_SITTINGS

    def _write(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self._file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")

    def _item(self, number: int) -> dict[str, Any]:
        question = f"Question {self._questions.get(number, number)} of team {self.seed}?"
        return {"question": question, "answer": str(number), "language": "en", "criterion": "quality"}

    def _label(self, number: int) -> dict[str, Any]:
        self.labelled.add(number)
        return {"reviewer": "r1", "value": self.truth[number]}

    def _import(self, rows: Iterable[Mapping[str, Any]], **options: Any) -> int | None:
        self._write(rows)
        return self.project.import_(self._file, as_is=True, **options).id


@contextmanager
def new_team(seed: int) -> Iterator[Team]:
    with TemporaryDirectory() as folder:
        yield Team(Path(folder), seed)
