"""Seeded traffic of any size, from the demo's model-written text."""

import json
import random
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]
_DEMO = Path(__file__).parents[2] / "calibration" / "demo" / "demo.jsonl"
_CHANNELS = ("web", "app", "phone")


@cache
def _texts() -> list[Row]:
    rows = map(json.loads, _DEMO.read_bytes().splitlines())
    return [row for row in rows if "question" in row and row["value"] is not None]


def is_good(number: int) -> bool:
    return number % 5 > 0


def number_of(row: Row) -> int:
    return int(row["question"].rpartition("#")[2])


def verdicts(numbers: Iterable[int], judges: int = 1, passages: int = 4, *, recurring: bool = True) -> Iterator[Row]:
    """Every question and answer is different, and so is every passage unless they are `recurring`.

    Each judge is wrong a little more often than the one before.
    """
    for number in numbers:
        text, chance = _texts()[number % len(_texts())], random.Random(number).random
        item = {
            "question": f"{text['question']} #{number}",
            "contexts": [each if recurring else f"{each} [{number}]" for each in text["contexts"][:passages]],
            "answer": f"{text['answer']} [{number}]",
            "language": text["language"],
            "channel": _CHANNELS[int(chance() * len(_CHANNELS))],
            "criterion": "faithfulness",
        }
        for judge in range(judges):
            passes = is_good(number) != (chance() < 0.02 * (judge + 1))
            value, reason = (1, "Every claim is supported.") if passes else (round(chance() * 0.8, 2), "One is not.")
            yield item | {"judge": f"judge-{judge + 1}", "judge_model": "made-up", "value": value, "reason": reason}


def write(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path
