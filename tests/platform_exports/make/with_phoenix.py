"""Phoenix's server on loopback, its client, and its library of evaluators."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from importlib.metadata import version

import httpx
import pandas as pd
from script import CASES, OUT, word

os.environ.update(
    PHOENIX_HOST="127.0.0.1",
    PHOENIX_WORKING_DIR=tempfile.mkdtemp(),
    PHOENIX_DISABLE_AGENT_ASSISTANT="true",
    **{f"PHOENIX_{name}": "false" for name in ("TELEMETRY_ENABLED", "ALLOW_EXTERNAL_RESOURCES", "ENABLE_MCP_SERVER")},
)
STEM = f"phoenix-{version('arize-phoenix')}"
BY_QUESTION = {case.question: case for case in CASES}


def serve() -> None:
    from phoenix.server import app, main

    # The gRPC collector would listen on every interface, and nothing here needs it.
    app.GrpcServer = lambda *_, **__: nullcontext()
    main.main()


def verdict(question: str) -> dict:
    passes = BY_QUESTION[question].judge
    if passes is None:
        raise TimeoutError("The judge timed out.")
    return {"label": "faithful" if passes else "unfaithful", "score": float(passes), "explanation": "Scripted."}


def spans_and_annotations(client) -> None:
    for number, case in enumerate(CASES, 1):
        root, times = f"{number:016x}", {"start_time": "2026-03-01T10:00:00Z", "end_time": "2026-03-01T10:00:02Z"}
        asked = {"input.value": case.question}
        spans = [
            ("CHAIN", root, None, asked | {"output.value": case.answer}),
            (
                "RETRIEVER",
                f"{number + 256:016x}",
                root,
                asked | {"retrieval.documents.0.document.content": case.passage},
            ),
        ]
        logged = [
            {"name": kind.lower(), "span_kind": kind, "context": {"trace_id": f"{number:032x}", "span_id": span}}
            | {"parent_id": parent, "status_code": "OK", "attributes": attributes, **times}
            for kind, span, parent, attributes in spans
        ]
        client.spans.log_spans(project_identifier="library", spans=logged)
    time.sleep(5)
    for number, case in enumerate(CASES, 1):
        about = {"span_id": f"{number:016x}", "annotation_name": "faithfulness", "sync": True}
        if case.judge is not None:
            client.spans.add_span_annotation(**about, annotator_kind="LLM", **verdict(case.question))
        for name, passes in (("dana", case.dana), ("omar", case.omar)):
            if passes is not None:
                note = None if passes else "Not in the passage."
                client.spans.add_span_annotation(
                    **about, annotator_kind="HUMAN", identifier=name, label=word(passes), explanation=note
                )
    spans = client.spans.get_spans_dataframe(project_identifier="library")
    annotations = client.spans.get_span_annotations_dataframe(spans_dataframe=spans, project_identifier="library")
    spans.to_csv(OUT / f"{STEM}_spans.csv")
    annotations.to_csv(OUT / f"{STEM}_annotations.csv")
    spans.join(annotations).to_json(OUT / f"{STEM}_spans-join-annotations.jsonl", orient="records", lines=True)


def experiment(client, address: str) -> None:
    inputs = [{"question": case.question, "context": case.passage} for case in CASES]
    dataset = client.datasets.create_dataset(name="library", inputs=inputs)
    ran = client.experiments.run_experiment(
        dataset=dataset,
        task=lambda input: BY_QUESTION[input["question"]].answer,
        evaluators={"faithfulness": lambda input: verdict(input["question"])},
        retries=0,
    )
    for ending in ("json", "csv"):
        reply = httpx.get(f"{address}/v1/experiments/{ran['experiment_id']}/{ending}").raise_for_status()
        (OUT / f"{STEM}_experiment.{ending}").write_text(reply.text.replace(sys.prefix, "").replace(str(OUT), ""))


def evaluated() -> None:
    from phoenix.evals import create_evaluator, evaluate_dataframe

    judge = create_evaluator("faithfulness", kind="llm")(lambda input: verdict(question=input))
    rows = pd.DataFrame({"input": case.question, "context": case.passage, "output": case.answer} for case in CASES)
    scored = evaluate_dataframe(rows, [judge], exit_on_error=False, max_retries=0)
    scored.to_csv(OUT / f"{STEM}_evaluate_dataframe.csv", index=False)


def main() -> None:
    from phoenix.client import Client

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    address = f"http://127.0.0.1:{port}"
    server = subprocess.Popen([sys.executable, __file__, "serve"], env=os.environ | {"PHOENIX_PORT": port})
    try:
        while server.poll() is None:
            with suppress(httpx.TransportError):
                httpx.get(f"{address}/healthz")
                break
            time.sleep(1)
        os.environ["PHOENIX_COLLECTOR_ENDPOINT"] = address
        spans_and_annotations(Client(base_url=address))
        experiment(Client(base_url=address), address)
    finally:
        server.terminate()
    evaluated()


serve() if sys.argv[1:] == ["serve"] else main()
