"""Make the demo's ratings from the texts beside this file: python data/make_demo.py

The texts are model-written. The runs, the verdicts and the labels are simulated here, from one seed.
"""

import json
import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from calibration.core.identity import Content

SEED = 2
FOLDER = Path(__file__).parent
OUTPUT = FOLDER.parent / "calibration" / "demo"
NOTICE = "Demo: the text is model-written, and the verdicts and labels that came with it are simulated."

Row = dict[str, Any]


class Market(NamedTuple):
    """A language's traffic, how much of it is labelled, and how the daily judge errs there."""

    questions: int
    labelled: int
    misses: float
    false_alarms: float
    audited: int = 0
    # How far the budget judge's grades stray.
    noise: float = 1


# Persian is a small share of the traffic, so the pooled figure hides that the judge fails there.
MARKETS = {
    "he": Market(questions=120, labelled=84, misses=0.04, false_alarms=0.01, audited=30),
    "ar": Market(questions=100, labelled=46, misses=0.14, false_alarms=0.05),
    "fa": Market(questions=64, labelled=56, misses=0.65, false_alarms=0.12, noise=0.5),
    "en": Market(questions=120, labelled=84, misses=0.03, false_alarms=0.01, audited=30),
}
# A split takes some 30 labelled failures, so the first runs had more Persian questions than the later ones.
MORE_PERSIAN = MARKETS["fa"]._replace(questions=56, labelled=56)
FAMILIES = {"daily": "cedar", "lenient": "olive", "budget": "palm"}
GENERATORS = ("palm", "fig")


class Run(NamedTuple):
    """How often the retriever misses, and how readily the generator invents, against the usual."""

    misses: float
    invents: float
    settings: Row


RUNS = {
    "baseline": Run(0.22, 1, {"reranker": "none", "prompt_style": "plain", "chunk_size": 512}),
    "with-reranker": Run(0.12, 1, {"reranker": "cross-encoder", "prompt_style": "plain", "chunk_size": 512}),
    "strict-prompt": Run(0.12, 0.35, {"reranker": "cross-encoder", "prompt_style": "strict", "chunk_size": 512}),
    "small-chunks": Run(0.3, 0.35, {"reranker": "cross-encoder", "prompt_style": "strict", "chunk_size": 128}),
}
FIRST_RUNS = list(RUNS)[:2]


@dataclass(frozen=True)
class Answered:
    """An item, and the truth about it."""

    content: Content
    context_ids: tuple[str, ...]
    gold_id: str
    value: str = "supported"
    causes: tuple[str, ...] = ()
    faulty_sentence: str = ""


def answer(rng: random.Random, texts: Row, topic: Row, question: Row, run: Run) -> Answered:
    others = [other["passage"] for other in texts["topics"] if other is not topic]
    passages = [topic["nearby"], *rng.sample(others, 2)]
    missed = rng.random() < run.misses
    rank = rng.choices(range(4), weights=(12, 4, 2, 1))[0]
    if not missed:
        passages.insert(rank, topic["passage"])
    good, refusal = question["answer"], rng.choice(texts["refusals"])
    if missed:
        outcomes: list[tuple[float, str, str, tuple[str, ...], str]] = [
            (4, refusal, "no_claims", ("retrieval_miss",), ""),
            (4, good, "unsupported", ("retrieval_miss", "should_abstain"), good),
            (2, topic["nearby_answer"], "supported", ("retrieval_miss", "off_topic"), ""),
        ]
    else:
        outcomes = [
            (68, good, "supported", ("ranked_low",) if rank == 3 else (), ""),
            (
                16 * run.invents,
                f"{good} {question['invented']}",
                "unsupported",
                ("ungrounded_claim",),
                question["invented"],
            ),
            (14 * run.invents, question["wrong"], "contradicted", ("contradiction",), question["wrong"]),
            (2, refusal, "no_claims", ("wrong_abstention",), ""),
        ]
    _, text, value, causes, faulty = rng.choices(outcomes, weights=[outcome[0] for outcome in outcomes])[0]
    ids = {each["passage"]: each["key"] for each in texts["topics"]} | {topic["nearby"]: f"{topic['key']}-nearby"}
    content = Content(question["question"], tuple(passages), text, reference=good)
    return Answered(content, tuple(ids[each] for each in passages), topic["key"], value, causes, faulty)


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


def budget_judge(rng: random.Random, item: Answered, generator: str, noise: float) -> Row:
    """Grades from 1 to 5 with much noise, is easy on its own family, and sometimes runs out of tokens."""
    if rng.random() < 0.03:
        return {"value": None, "error": "the reply was cut off"}
    centre = {"unsupported": 3.4, "contradicted": 2.9}.get(item.value, 4.4)
    centre += noise * (0.8 if generator == FAMILIES["budget"] else -0.8)
    return {"value": min(5, max(1, round(rng.gauss(centre, noise)))), "value_scale": "1..5", "threshold": 4}


def budget_checks(rng: random.Random, item: Answered, first: Row) -> Iterator[Row]:
    """Asked again, it seldom wavers. With the passages reversed, it often overlooks the one that came first."""
    if first["value"] is not None:
        overlooks = item.context_ids[0] == item.gold_id and rng.random() < 0.6
        yield first | {"repeat": 2, "value": max(1, first["value"] - (rng.random() < 0.1))}
        yield first | {"reversed": True, "value": 2 if overlooks else first["value"]}


class Case(NamedTuple):
    """A question, and the family of the generator that its traffic is routed to."""

    name: str
    language: str
    texts: Row
    topic: Row
    question: Row
    generator: str
    is_answerable: bool = True

    def answered(self, rng: random.Random, run: str) -> Answered:
        system = RUNS[run] if self.is_answerable else RUNS[run]._replace(misses=1)
        return answer(rng, self.texts, self.topic, self.question, system)

    def key(self, item: Answered, run: str) -> Row:
        return {"item": item.content.item_id, "run": run, "criterion": "faithfulness"}

    def first_row(self, item: Answered, run: str, daily: Row) -> Row:
        text = {name: getattr(item.content, name) for name in ("question", "contexts", "answer", "reference")}
        origin = {"language": self.language, "case": self.name, "topic": self.topic["key"]}
        origin |= {"generator_family": self.generator, "context_ids": item.context_ids, **RUNS[run].settings}
        origin |= {"gold_ids": [item.gold_id]} if self.is_answerable else {"category": "unanswerable"}
        return self.key(item, run) | text | origin | _judge("daily") | daily | {"data_notice": NOTICE}

    def label_row(self, item: Answered, run: str, daily: Row) -> Row:
        causes = [cause for cause in item.causes if self.is_answerable or cause != "retrieval_miss"]
        causes += [self.question["trap"]] if item.value == "contradicted" and daily["value"] == 1 else []
        label = {"reviewer": f"simulated-{self.language}", "value": item.value, "causes": causes, "blind": True}
        return self.key(item, run) | label


def first_runs(
    rng: random.Random, aside: random.Random, language: str, market: Market, asked: Sequence[Case] = ()
) -> tuple[list[Case], list[Row]]:
    """Two runs that three judges have rated, on questions not yet `asked`. `aside` draws what bears on no answer."""
    cases, rows, taken = [], [], [case.question for case in asked]
    texts = tomllib.loads((FOLDER / "texts" / f"{language}.toml").read_text(encoding="utf-8"))
    questions = [(topic, number) for topic in texts["topics"] for number in range(len(topic["questions"]))]
    questions = [(topic, number) for topic, number in questions if topic["questions"][number] not in taken]
    for index, (topic, number) in enumerate(rng.sample(questions, market.questions)):
        labelled_run = rng.choice(FIRST_RUNS) if index < market.labelled else None
        name = f"{language}-{topic['key']}-{number + 1}"
        case = Case(name, language, texts, topic, topic["questions"][number], aside.choice(GENERATORS))
        rated = {}
        for run in FIRST_RUNS:
            item = case.answered(rng, run)
            verdicts = (
                daily_judge(rng, item, market),
                lenient_judge(rng, item),
                budget_judge(rng, item, case.generator, market.noise),
            )
            rated[run] = item, *verdicts
        # A passage that no retriever finds is taken to be missing from the corpus.
        case = case._replace(is_answerable=any(item.gold_id in item.context_ids for item, *_ in rated.values()))
        cases.append(case)
        for run, (item, daily, lenient, budget) in rated.items():
            key = case.key(item, run)
            rows += [
                case.first_row(item, run, daily),
                key | _judge("lenient") | lenient,
                key | _judge("budget") | budget,
            ]
            rows += [
                key | _judge("budget") | each for each in budget_checks(aside, item, budget) if run == FIRST_RUNS[0]
            ]
            rows += [case.label_row(item, run, daily)] if run == labelled_run else []
    return cases, rows


def later_run(rng: random.Random, cases: Sequence[Case], run: str, labelled: int = 0) -> Iterator[Row]:
    """Only the daily judge goes on, but in Persian, where the team is looking for a better one."""
    chosen = {case.name for case in rng.sample(cases, labelled)}
    for case in cases:
        item = case.answered(rng, run)
        daily = daily_judge(rng, item, MARKETS[case.language])
        yield case.first_row(item, run, daily)
        if case.language == "fa":
            own, key = random.Random(f"{run} {case.name}"), case.key(item, run)
            yield key | _judge("lenient") | lenient_judge(own, item)
            yield key | _judge("budget") | budget_judge(own, item, case.generator, MARKETS["fa"].noise)
        if case.name in chosen:
            yield case.label_row(item, run, daily)


def second_opinions(rng: random.Random, rows: Sequence[Row]) -> Iterator[Row]:
    """Another reviewer takes every third labelled item, and now and then overlooks an added claim."""
    for row in [each for each in rows if "reviewer" in each][::3]:
        overlooks = row["value"] == "unsupported" and rng.random() < 0.2
        yield row | {"reviewer": f"{row['reviewer']}-2"} | ({"value": "supported", "causes": []} if overlooks else {})


def _judge(name: str) -> Row:
    return {"judge": name, "judge_model": f"simulated-{name}", "judge_family": FAMILIES[name]}


def demo_files(seed: int = SEED) -> dict[str, str]:
    rng, aside = random.Random(seed), random.Random(seed + 1)
    files: dict[str, list[Row]] = {"demo.jsonl": [], "demo-audited.jsonl": [], "demo-newest.jsonl": []}
    for language, market in MARKETS.items():
        cases, rows = first_runs(rng, aside, language, market)
        if language == "fa":
            own = random.Random(f"{seed} 3")
            rows += first_runs(own, own, language, MORE_PERSIAN, cases)[1]
        files["demo.jsonl"] += [*rows, *second_opinions(random.Random(f"{seed} {language}"), rows)]
        files["demo-audited.jsonl"] += later_run(aside, cases, "strict-prompt", market.audited)
        files["demo-newest.jsonl"] += later_run(aside, cases, "small-chunks")
    return {name: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows) for name, rows in files.items()}


if __name__ == "__main__":
    for file_name, lines in demo_files().items():
        (OUTPUT / file_name).write_bytes(lines.encode())
