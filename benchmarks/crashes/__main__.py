"""Kill processes at random, and check that nothing is lost: python -m benchmarks.crashes [SECTION...]"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.crashes import imports, migration, rounds

SECTIONS = {"imports": imports.stress, "rounds": rounds.stress, "migration": migration.stress}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crashes", description="Kill processes at random.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--seconds", type=float, default=90, help="how long each section kills; default: 90")
    arguments, faults = parser.parse_args(), 0
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)}")
    for name in arguments.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            found = SECTIONS[name](Path(folder), arguments.seconds)
        print(f"{name}: killed {dict(found.kills)}. Labels: {found.labels:,}. {found.remark}")
        print("\n".join(found.faults) or "Every label is there once, and the database is sound.", flush=True)
        faults += len(found.faults)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
