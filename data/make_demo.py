"""Make demo.jsonl from the texts beside this file: python data/make_demo.py

The texts are model-written. The runs, the verdicts and the labels are simulated here, from one seed.
"""

import json
import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from calibration.model.identity import Content

SEED = 2
FOLDER = Path(__file__).parent
NOTICE = "Demo: the text is model-written, and the verdicts and labels that came with it are simulated."

Row = dict[str, Any]


class Market(NamedTuple):
    """A language's traffic, how much of it is labelled, and how the daily judge errs there."""

    questions: int
    labelled: int
    misses: float
    false_alarms: float


# Persian is a small share of the traffic, so the pooled figure hides that the judge fails there.
MARKETS = {
    "he": Market(questions=120, labelled=84, misses=0.04, false_alarms=0.01),
    "ar": Market(questions=100, labelled=46, misses=0.14, false_alarms=0.05),
    "fa": Market(questions=64, labelled=56, misses=0.65, false_alarms=0.12),
    "en": Market(questions=120, labelled=84, misses=0.03, false_alarms=0.01),
}
# Each run, with how often its retriever misses.
RUNS = {"baseline": 0.22, "with-reranker": 0.12}


@dataclass(frozen=True)
class Answered:
    """An item, and the truth about it."""

    content: Content
    value: str = "supported"
    causes: tuple[str, ...] = ()
    faulty_sentence: str = ""


def answer(rng: random.Random, texts: Row, topic: Row, question: Row, miss_rate: float) -> Answered:
    others = [other["passage"] for other in texts["topics"] if other is not topic]
    passages = [topic["nearby"], *rng.sample(others, 2)]
    missed = rng.random() < miss_rate
    rank = rng.choices(range(4), weights=(12, 4, 2, 1))[0]
    if not missed:
        passages.insert(rank, topic["passage"])
    good, refusal = question["answer"], rng.choice(texts["refusals"])
    if missed:
        outcomes = [
            (4, refusal, "no_claims", ("retrieval_miss",), ""),
            (4, good, "unsupported", ("retrieval_miss", "should_abstain"), good),
            (2, topic["nearby_answer"], "supported", ("retrieval_miss", "off_topic"), ""),
        ]
    else:
        outcomes = [
            (68, good, "supported", ("ranked_low",) if rank == 3 else (), ""),
            (16, f"{good} {question['invented']}", "unsupported", ("ungrounded_claim",), question["invented"]),
            (14, question["wrong"], "contradicted", ("contradiction",), question["wrong"]),
            (2, refusal, "no_claims", ("wrong_abstention",), ""),
        ]
    _, text, value, causes, faulty = rng.choices(outcomes, weights=[outcome[0] for outcome in outcomes])[0]
    return Answered(Content(question["question"], tuple(passages), text, reference=good), value, causes, faulty)


def daily_judge(rng: random.Random, item: Answered, market: Market) -> Row:
    """Scores the share of supported claims, and gives no score where there are none."""
    if item.value == "no_claims":
        return {"value": None, "reason": "The answer makes no claim."}
    is_faulty = item.value != "supported"
    if is_faulty == (rng.random() < (market.misses if is_faulty else market.false_alarms)):
        return {"value": 1, "reason": "Every claim is supported by the passages."}
    fault = "goes against the passages" if item.value == "contradicted" else "is not in the passages"
    score = 0 if item.faulty_sentence == item.content.answer else 0.5
    return {"value": score, "reason": f"A claim {fault}.", "claims": [item.faulty_sentence or item.content.answer]}


def lenient_judge(rng: random.Random, item: Answered) -> Row:
    """Looks only for contradictions, so it answers another question than the one that people are asked."""
    if rng.random() < (0.9 if item.value == "contradicted" else 0.01):
        return {"value": 0, "reason": "A claim contradicts the passages."}
    return {"value": 1, "reason": "Nothing contradicts the passages."}


def budget_judge(rng: random.Random, item: Answered) -> Row:
    """Grades from 1 to 5 with much noise, and sometimes runs out of tokens."""
    if rng.random() < 0.03:
        return {"value": None, "error": "the reply was cut off"}
    centre = {"unsupported": 3.4, "contradicted": 2.9}.get(item.value, 4.4)
    return {"value": min(5, max(1, round(rng.gauss(centre, 1)))), "value_scale": "1..5", "threshold": 4}


def rows_of_language(rng: random.Random, language: str, market: Market) -> Iterator[Row]:
    texts = tomllib.loads((FOLDER / "texts" / f"{language}.toml").read_text(encoding="utf-8"))
    questions = [(topic, number) for topic in texts["topics"] for number in range(len(topic["questions"]))]
    for index, (topic, number) in enumerate(rng.sample(questions, market.questions)):
        labelled_run = rng.choice(list(RUNS)) if index < market.labelled else None
        question = topic["questions"][number]
        for run, miss_rate in RUNS.items():
            item = answer(rng, texts, topic, question, miss_rate)
            about = {"item": item.content.item_id, "run": run, "criterion": "faithfulness"}
            text = {name: getattr(item.content, name) for name in ("question", "contexts", "answer", "reference")}
            origin = {"language": language, "case": f"{language}-{topic['key']}-{number + 1}", "topic": topic["key"]}
            daily = daily_judge(rng, item, market)
            yield about | origin | text | _judge("daily") | daily | {"data_notice": NOTICE}
            yield about | _judge("lenient") | lenient_judge(rng, item)
            yield about | _judge("budget") | budget_judge(rng, item)
            if run == labelled_run:
                if item.value == "contradicted" and daily["value"] == 1:
                    item = replace(item, causes=(*item.causes, question["trap"]))
                label = {"value": item.value, "causes": item.causes, "blind": True}
                yield about | {"reviewer": f"simulated-{language}"} | label


def _judge(name: str) -> Row:
    return {"judge": name, "judge_model": f"simulated-{name}"}


def demo_lines(seed: int = SEED) -> str:
    rng = random.Random(seed)
    rows = (row for language, market in MARKETS.items() for row in rows_of_language(rng, language, market))
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


if __name__ == "__main__":
    (FOLDER / "demo.jsonl").write_bytes(demo_lines().encode())
