"""DeepEval and Ragas score whole conversations, with a scripted metric."""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import cycle
from pathlib import Path

from script import CONVERSATIONS, OUT, PASSAGE

os.chdir(tempfile.mkdtemp())
os.environ.update(DEEPEVAL_TELEMETRY_OPT_OUT="1", RAGAS_DO_NOT_TRACK="true", DEEPEVAL_RESULTS_FOLDER="results")
PASSES = {turns[0]: passes for turns, passes in CONVERSATIONS}


def with_deepeval() -> None:
    from deepeval import evaluate
    from deepeval.evaluate import AsyncConfig
    from deepeval.metrics import BaseConversationalMetric
    from deepeval.test_case import ConversationalTestCase, Turn

    class Scripted(BaseConversationalMetric):
        threshold, evaluation_model, __name__ = 0.5, "grader-1", "Turn Relevancy"

        def measure(self, test_case, *_, **__) -> float:
            self.score = float(PASSES[test_case.turns[0].content])
            self.success, self.reason = self.score >= self.threshold, "Scripted."
            return self.score

        async def a_measure(self, test_case, *_, **__) -> float:
            return self.measure(test_case)

        def is_successful(self) -> bool:
            return self.success

    tests = [
        ConversationalTestCase(
            turns=[
                Turn(role=role, content=text, retrieval_context=[PASSAGE] if "$2" in text else None)
                for role, text in zip(cycle(("user", "assistant")), turns)
            ],
            expected_outcome="The visitor is helped.",
        )
        for turns, _ in CONVERSATIONS
    ]
    result = evaluate(tests, [Scripted()], async_config=AsyncConfig(run_async=False))
    stem = f"deepeval-{version('deepeval')}_conversations"
    shutil.copy(next(Path("results").glob("*.json")), OUT / f"{stem}_results-folder.json")
    (OUT / f"{stem}_model_dump_json.json").write_text(result.model_dump_json())


def with_ragas() -> None:
    from ragas import EvaluationDataset, MultiTurnSample, evaluate
    from ragas.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
    from ragas.metrics.base import MetricType, MultiTurnMetric

    @dataclass
    class Scripted(MultiTurnMetric):
        name: str = "agent_goal_accuracy"
        _required_columns: dict = field(default_factory=lambda: {MetricType.MULTI_TURN: {"user_input"}})

        def init(self, run_config) -> None:
            pass

        async def _multi_turn_ascore(self, sample, callbacks) -> float:
            return float(PASSES[sample.user_input[0].content])

    samples = []
    for turns, _ in CONVERSATIONS:
        messages = [kind(content=text) for kind, text in zip(cycle((HumanMessage, AIMessage)), turns)]
        if "$2" in turns[1]:
            call = AIMessage(content="", tool_calls=[ToolCall(name="search", args={"about": "card"})])
            messages[1:1] = [call, ToolMessage(content=PASSAGE)]
        samples.append(MultiTurnSample(user_input=messages, reference="The visitor is helped."))
    table = evaluate(EvaluationDataset(samples), [Scripted()]).to_pandas()
    stem = f"ragas-{version('ragas')}_conversations"
    table.to_csv(OUT / f"{stem}.csv", index=False)
    table.to_json(OUT / f"{stem}.jsonl", orient="records", lines=True, force_ascii=False)


with_deepeval()
with_ragas()
