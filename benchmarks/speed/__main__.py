"""Print the tables of docs/speed.md: python -m benchmarks.speed [--folder DIR] [SECTION...]"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.speed import projects, traffic
from benchmarks.speed.processes import Cost, timed, usual

Rows = Iterator[Sequence[object]]
# Verdicts and judges.
SCALES = ((100_000, 4), (1_000_000, 4), (1_000_000, 1))


def start_rows(folder: Path) -> Rows:
    timed("miyar", "demo", folder / "demo", "--no-serve")
    yield "Command", "Time and memory"
    for name, command in (
        ("Python, doing nothing", ("python", "-c", "")),
        ("`miyar --help`", ("miyar", "--help")),
        ("`miyar status`, on the demo", ("miyar", "status", "--project", folder / "demo")),
    ):
        yield name, usual(partial(timed, *command), 9)


def import_rows(folder: Path) -> Rows:
    ratings = folder / "traffic.jsonl"

    def plainly() -> Cost:
        (folder / "plain.db").unlink(missing_ok=True)
        return timed("sqlite-utils", "insert", folder / "plain.db", "ratings", ratings, "--nl")

    def by_miyar() -> Cost:
        return timed("miyar", "import", ratings, "--project", projects.fresh_copy(None, folder / "scratch"))

    def exported() -> Cost:
        (out := folder / "exported.jsonl").unlink(missing_ok=True)
        return timed("miyar", "export", "--out", out, "--project", folder / "scratch")

    yield "100,000 rows", "Command", "Time and memory", "Against the baseline"
    for name, recurring in (("no passage twice", False), ("passages that recur", True)):
        size = traffic.write(ratings, traffic.verdicts(range(100_000), recurring=recurring)).stat().st_size
        rows, baseline = f"{size / 10**6:.0f} MB, {name}", usual(plainly)
        yield rows, "`sqlite-utils insert`", baseline, ""
        for command, run in (("`miyar import`", by_miyar), ("`miyar export`", exported)):
            own = usual(run)
            yield rows, command, own, f"{own.seconds / baseline.seconds:.1f}× the time"


def nomiracl_rows(folder: Path) -> Rows:
    if "MIYAR_PUBLIC_DATA" not in os.environ:
        raise SystemExit("Set MIYAR_PUBLIC_DATA to a folder that holds a clone of nomiracl.")
    ratings, project = folder / "nomiracl.jsonl", projects.fresh_copy(None, folder / "scratch")
    timed("python", "-m", "examples.nomiracl", Path(os.environ["MIYAR_PUBLIC_DATA"], "nomiracl"), "--out", ratings)
    timed("miyar", "import", ratings, "--project", project)
    baseline = timed("python", "-m", "benchmarks.speed.bootstrap", ratings)
    yield "NoMIRACL, 44 cells", "Time and memory", "Against the baseline"
    yield "scikit-learn's kappa in scipy's bootstrap", baseline, ""
    for name, source in (("the file", [ratings]), ("a project", ["--project", project])):
        own = usual(partial(timed, "miyar", "report", *source))
        yield f"`miyar report`, on {name}", own, f"{baseline.seconds / own.seconds:.0f}× as fast"


def _on_a_copy(project: Path, *command: str, has_columns: bool = True) -> Cost:
    copy = projects.fresh_copy(project, project.with_name("scratch"))
    if not has_columns:
        shutil.rmtree(copy / "miyar.db.columns")
    return timed("miyar", *command, "--project", copy)


def scale_rows(folder: Path) -> Rows:
    judge = ("--judge", projects.JUDGE)
    yield "Work", *(f"{size:,} verdicts of {judges} judge{'s' * (judges > 1)}" for size, judges in SCALES)
    labelled, unsampled = ([make(folder, *each) for each in SCALES] for make in (projects.labelled, projects.unsampled))
    for name, measured, run in (
        ("Baseline: pandas counts the verdicts", labelled, partial(timed, "python", "-m", "benchmarks.speed.counting")),
        ("`report`", labelled, lambda project: _on_a_copy(project, "report")),
        (
            "`report`, without the copy of the columns",
            labelled,
            lambda each: _on_a_copy(each, "report", has_columns=False),
        ),
        ("`gate`", labelled, lambda project: _on_a_copy(project, "gate", *judge, "--fail-under", "0.7")),
        ("`sample`, the first draw", unsampled, lambda project: _on_a_copy(project, "sample", *judge)),
        ("`sample`, 1,000 more", labelled, lambda project: _on_a_copy(project, "sample", *judge, "--more", "1000")),
        ("`status`", labelled, lambda project: _on_a_copy(project, "status")),
    ):
        yield name, *(usual(partial(run, project)) for project in measured)


def page_rows(folder: Path) -> Rows:
    project = projects.fresh_copy(projects.labelled(folder, *SCALES[1]), folder / "scratch")
    command = [sys.executable, "-m", "benchmarks.speed.pages", str(project)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.splitlines()
    return (line.split("\t") for line in lines if "\t" in line)


SECTIONS = {
    "start": start_rows,
    "import": import_rows,
    "nomiracl": nomiracl_rows,
    "scale": scale_rows,
    "pages": page_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description="Measure time and memory.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--folder", type=Path, help="keep the large projects here, and use them again")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)}")
    # An installed package has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.folder or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for name in arguments.sections or SECTIONS:
            print(f"\n## {name}\n")
            for number, row in enumerate(SECTIONS[name](folder)):
                print(f"| {' | '.join(map(str, row))} |", flush=True)
                if not number:
                    print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
