"""Langfuse's client writes the API's records. The tables are laid out as the source of its server's export does."""

import csv
import json
from importlib.metadata import version

from langfuse.api import GetScoresV3Response, ObservationsV2Response
from langfuse.api.core import parse_obj_as
from script import CASES, OUT, word

NOW = "2026-03-01T10:00:00.000Z"
traces, observations, table, listed = [], [], [], []
for number, case in enumerate(CASES):
    trace, span = f"trace-{number}", f"span-{number}"
    text = {"input": json.dumps({"question": case.question, "context": [case.passage]}), "output": case.answer}
    given = [("EVAL", None, case.judge), ("ANNOTATION", "dana", case.dana), ("ANNOTATION", "omar", case.omar)]
    given = [each for each in given if each[2] is not None]
    of_trace = {"userId": "visitor", "sessionId": None, "release": None, "environment": "default", "tags": []}
    mixed = {"faithfulness": [word(passes) for *_, passes in given]}
    traces.append({"id": trace, "timestamp": NOW, "name": "app", **of_trace, "bookmarked": False, **text, **mixed})
    observations.append({"id": span, "traceId": trace, "startTime": NOW, "projectId": "p", "type": "SPAN", **text})
    for source, author, passes in given:
        note = "Scripted." if source == "EVAL" else None if passes else "Not in the passage."
        score = {"id": f"score-{len(table)}", "timestamp": NOW, "source": source, "name": "faithfulness"}
        score |= {"dataType": "CATEGORICAL", "comment": note, "environment": "default", "authorUserId": author}
        about = {"traceId": trace, "sessionId": None, "observationId": None, "userId": "visitor"}
        table.append(score | about | {"value": 0, "stringValue": word(passes), "metadata": {}})
        subject = {"kind": "observation", "id": span, "traceId": trace}
        listed.append(score | {"projectId": "p", "createdAt": NOW, "updatedAt": NOW, "value": word(passes)})
        listed[-1]["subject"] = subject

stem = f"langfuse-{version('langfuse')}"
scores = parse_obj_as(GetScoresV3Response, {"data": listed, "meta": {"limit": 100}})
(OUT / f"{stem}_api-scores.json").write_text(scores.json())
spans = parse_obj_as(ObservationsV2Response, {"data": observations, "meta": {}})
(OUT / f"{stem}_api-observations.jsonl").write_text("".join(f"{each.model_dump_json()}\n" for each in spans.data))
(OUT / "langfuse-source_traces.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in traces))
with (OUT / "langfuse-source_scores.csv").open("w", encoding="utf-8", newline="") as stream:
    writer = csv.DictWriter(stream, list(table[0]), quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(table)
