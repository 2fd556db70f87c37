"""Argilla's client writes records that are built here, since its server needs Elasticsearch."""

import os
from importlib.metadata import version
from uuid import UUID

from script import CASES, GIVEN_UP, OUT, word

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")


def main() -> None:
    import argilla as rg
    import pandas as pd
    from argilla.records._io import GenericIO, JsonIO
    from datasets import Dataset

    dana, omar = UUID(int=0xDA), UUID(int=0x03)
    records = []
    for number, case in enumerate(CASES):
        responses = [rg.Response("faithfulness", word(case.dana), dana, "submitted")]
        if not case.dana:
            responses.append(rg.Response("why", "Not in the passage.", dana, "submitted"))
        if case.omar is not None or number == GIVEN_UP:
            status = "discarded" if number == GIVEN_UP else "submitted"
            responses.append(rg.Response("faithfulness", word(case.omar is not False), omar, status))
        suggestion = rg.Suggestion("faithfulness", word(bool(case.judge)), score=0.9, agent="grader-1")
        records.append(
            rg.Record(
                id=f"case-{number}",
                fields={"question": case.question, "context": case.passage, "answer": case.answer},
                metadata={"branch": "north"},
                responses=responses,
                suggestions=[] if case.judge is None else [suggestion],
            )
        )
    stem = f"argilla-{version('argilla')}"
    (OUT / f"{stem}_to_json.json").unlink(missing_ok=True)
    JsonIO.to_json(records, OUT / f"{stem}_to_json.json")
    Dataset.from_dict(GenericIO.to_dict(records, flatten=True)).to_parquet(OUT / f"{stem}_to_datasets.parquet")
    flat = pd.DataFrame(GenericIO.to_list(records, flatten=True))
    flat.to_csv(OUT / f"{stem}_to_list_flatten.csv", index=False)
    flat.to_json(OUT / f"{stem}_to_list_flatten.jsonl", orient="records", lines=True, force_ascii=False)


main()
