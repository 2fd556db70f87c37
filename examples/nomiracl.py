"""Turn a clone of NoMIRACL into a ratings file.

    python examples/nomiracl.py path/to/nomiracl --out nomiracl.jsonl

NoMIRACL (github.com/project-miracl/nomiracl, Apache-2.0) asks whether ten retrieved passages answer a
question. The MIRACL annotators labelled it (Thakur et al.), and it holds the replies of eleven models.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

LABELS = {"relevant": "pass", "non_relevant": "fail"}
PROMPT = re.compile(r"QUESTION:\n(?P<question>.*?)\n\nCONTEXTS:\n(?P<contexts>.*)\n\nOUTPUT:\s*", re.DOTALL)

Row = dict[str, Any]


def verdict_of(reply: str) -> str | None:
    """A model's reply, read as the NoMIRACL authors read it. None is unscored."""
    reply = reply.lower().replace("\n", " ").replace("\t", " ")
    if "i don't know" in reply:
        return None if "yes, answer is present" in reply else "fail"
    if "answer is present" in reply:
        return "pass"
    if "answer is not present" in reply:
        return "fail"
    return "pass" if len(reply) < 10 and re.search(r"\[\d+\]", reply) else None


def text_of(prompt: str) -> Row:
    match = PROMPT.search(prompt)
    if match is None:
        raise ValueError("a prompt has no QUESTION and CONTEXTS")
    passages: list[str] = []
    rest = match["contexts"].removeprefix("[1] ")
    # Splitting on the next number alone keeps a footnote mark inside a passage from starting a new one.
    while rest:
        passage, _, rest = rest.partition(f"\n\n[{len(passages) + 2}] ")
        passages.append(passage)
    return {"question": match["question"], "contexts": passages}


def ratings(clone: Path, languages: Sequence[str], judges: Sequence[str], with_labels: bool) -> Iterator[Row]:
    for language in languages:
        records = [
            (label, json.loads(line))
            for subset, label in LABELS.items()
            for line in (clone / "results/baselines" / subset / f"{language}.test.vanilla_prompt.jsonl")
            .read_bytes()
            .splitlines()
        ]
        prompts = Counter(record["prompt"] for _, record in records)
        for label, record in records:
            own_id = f"{language}-{record['query_id']}"
            item: Row = {"language": language, "criterion": "context_sufficiency"}
            # Some prompts are missing and two are the same. The published counts include them all, so they
            # go in by id: they count in reports, and cannot be queued.
            if record["prompt"] is None or prompts[record["prompt"]] > 1:
                item["item"] = own_id
            else:
                item |= {"case": own_id, **text_of(record["prompt"]), "context_ids": record["docids"]}
            for judge in judges or record["results"]:
                reply = record["results"][judge]
                yield item | {
                    "judge": judge,
                    "judge_model": judge,
                    "value": verdict_of(reply),
                    "reason": reply.strip(),
                }
            if with_labels:
                yield item | {"reviewer": "MIRACL annotators", "value": label, "blind": True}


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn a clone of NoMIRACL into a miyar ratings file.")
    parser.add_argument("clone", type=Path, help="the folder that holds results/baselines")
    parser.add_argument("--out", type=Path, default=Path("nomiracl.jsonl"), help="default: nomiracl.jsonl")
    parser.add_argument("--language", action="append", help="repeatable; default: ar, fa and en")
    parser.add_argument("--judge", action="append", default=[], help="repeatable; default: all eleven")
    parser.add_argument("--no-labels", action="store_true", help="leave out people's labels, to make your own")
    arguments = parser.parse_args()
    try:
        rows = list(
            ratings(
                arguments.clone,
                arguments.language or ["ar", "fa", "en"],
                arguments.judge,
                not arguments.no_labels,
            )
        )
        with arguments.out.open("w", encoding="utf-8") as out:
            out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    except OSError as error:
        sys.exit(f"Error: {error}. Check the paths: the first must be a clone of NoMIRACL.")
    except (KeyError, ValueError) as error:
        sys.exit(f"Error: the clone's results cannot be read ({error!r}). Check --judge, and the clone's version.")
    print(f"Wrote {len(rows):,} ratings to {arguments.out}.\nNext: miyar report {arguments.out}")


if __name__ == "__main__":
    main()
