"""Run real models through miyar's commands: python -m benchmarks.real_judges {nli,smollm2,tune} FOLDER

FOLDER keeps the project, so a stopped run resumes. docs/benchmarks.md says what each needs.
"""

import argparse
import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.llama_server import serving
from benchmarks.make_gguf import convert
from calibration.judges.nli.classifier import RECOMMENDED_MODEL
from examples import llmbar

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEMO = Path(__file__).parent.parent / "calibration" / "demo" / "demo.jsonl"
DEMO_RUNS = ("baseline", "with-reranker")
# The model often repeats itself until its limit, and a small processor is slow.
SMOLLM2_LIMITS = ("parameters = { temperature = 0, max_tokens = 200 }", "timeout = 600")
_ABOUT_AN_ITEM = ("question", "contexts", "answer", "reference", "language", "data_notice")

Row = dict[str, Any]
Table = Iterator[Sequence[object]]


def miyar(folder: Path, command: str) -> bytes:
    print(f"$ miyar {command}", file=sys.stderr)
    program = Path(sysconfig.get_path("scripts")) / "miyar"
    done = subprocess.run([program, *command.split()], cwd=folder, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(done.returncode)
    return done.stdout


def make_project(folder: Path, ratings: Sequence[Row]) -> None:
    (folder / "ratings.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ratings), "utf-8")
    miyar(folder, "init")
    miyar(folder, "import ratings.jsonl")


def declare(folder: Path, name: str, *more: str, **settings: str) -> None:
    """Put the judge last in miyar.toml, in place of an earlier run's, whose port is gone."""
    path, header = folder / "miyar.toml", f"\n[judges.{name}]\n"
    lines = "\n".join([*(f"{key} = {json.dumps(value)}" for key, value in settings.items()), *more, ""])
    path.write_text(path.read_text("utf-8").partition(header)[0] + header + lines, "utf-8")


def demo_labels() -> list[Row]:
    """The labels of the demo's two randomly labelled runs, with their text, and no simulated judge."""
    rows = [json.loads(line) for line in DEMO.read_bytes().splitlines()]
    about = {row["item"]: {name: row.get(name) for name in _ABOUT_AN_ITEM} for row in rows if "question" in row}
    return [
        about[row["item"]] | row
        for row in rows
        if "reviewer" in row and row["run"] in DEMO_RUNS and row["criterion"] == "faithfulness"
    ]


def nli(folder: Path) -> Table:
    make_project(folder, demo_labels())
    declare(folder, "nli", kind="nli", criterion="faithfulness", model=RECOMMENDED_MODEL)
    run = json.loads(miyar(folder, "judge nli --labelled --concurrency 1 --json"))
    seconds = {row["language"]: row["seconds"] for row in run["usage"]}
    yield "Language", "Labels", "Kappa", "Missed failures", "False alarms", "Outcome", "Median seconds"
    for row in json.loads(miyar(folder, "report --json"))["agreement"]:
        errors = (_interval(row[name], ".0%") for name in ("missed_failures", "false_alarms"))
        kappa, took = _interval(row["kappa"]), f"{seconds[row['language']]:.1f}"
        yield row["language"], row["n"], kappa, *errors, f"`{row['outcome']}`", took


def smollm2(folder: Path) -> Table:
    if "MIYAR_PUBLIC_DATA" not in os.environ:
        raise SystemExit("Set MIYAR_PUBLIC_DATA to a folder that holds a clone of LLMBar, as llmbar.")
    make_project(folder, list(llmbar.ratings(Path(os.environ["MIYAR_PUBLIC_DATA"]) / "llmbar", "Natural", ["Vanilla"])))
    with serving(_smollm2_weights(folder), folder / "llama-server.log") as base_url:
        declare(folder, "smollm2", *SMOLLM2_LIMITS, criterion="preference", model=SMOLLM2, base_url=base_url)
        run = json.loads(miyar(folder, "judge smollm2 --swap --fraction 0.4 --concurrency 1 --json"))
    report = json.loads(miyar(folder, "report --judge smollm2 --json"))
    agreement, position, usage = (
        next(row for row in rows if row["language"] == "en")
        for rows in (report["agreement"], report["position"], run["usage"])
    )
    yield "Measure", "Result"
    yield "Labels", agreement["n"]
    yield "Unscored", agreement["unscored"]
    yield "Kappa", _interval(agreement["kappa"])
    yield "Outcome", f"`{agreement['outcome']}`"
    yield "Pairs scored in both orders", position["pairs"]
    yield "Consistent", position["consistent"]
    yield "First slot wins twice", position["first_both"]
    yield "Second slot wins twice", position["second_both"]
    yield "Position effect", _interval(position["effect"])
    yield "Position finding", f"`{position['finding']}`"
    yield "Median seconds a call", f"{usage['seconds']:.1f}"


def _smollm2_weights(folder: Path) -> Path:
    if not (weights := folder / "smollm2.gguf").exists():
        convert(SMOLLM2, draft := weights.with_suffix(".part"))
        draft.rename(weights)
    return weights


def tune(folder: Path) -> Table:
    """The model both judges and rewrites its prompt, on the demo's English labels."""
    make_project(folder, [row for row in demo_labels() if row["language"] == "en"])
    with serving(_smollm2_weights(folder), folder / "llama-server.log") as base_url:
        declare(folder, "smollm2", *SMOLLM2_LIMITS, criterion="faithfulness", model=SMOLLM2, base_url=base_url)
        result = json.loads(miyar(folder, "tune tuned --judge smollm2 --max-calls 80 --concurrency 1 --json"))
    yield "Measure", "Result"
    for name in ("labels", "errors_before", "errors_after", "prompts_tried", "calls", "prompt_file"):
        yield f"`{name}`", result[name]


def _interval(estimate: Row, form: str = ".2f") -> str:
    if None in estimate.values():
        return "undefined"
    return f"{estimate['estimate']:{form}} ({estimate['low']:{form}} to {estimate['high']:{form}})"


def main() -> None:
    judges = {"nli": nli, "smollm2": smollm2, "tune": tune}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_judges", description="Run a real model.")
    parser.add_argument("judge", choices=judges)
    parser.add_argument("folder", type=Path, help="for this judge's project; made if it is missing")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    header, *rows = judges[arguments.judge](arguments.folder)
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    if arguments.judge != "smollm2":
        print("\nThe demo's text is model-written, and its labels are simulated.")


if __name__ == "__main__":
    main()
