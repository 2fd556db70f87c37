"""Runs tests on the oldest SQLite that miyar supports. `.ci/run` shows how to get that library.

LD_LIBRARY_PATH=FOLDER/lib python -m tests.oldest_sqlite [PYTEST'S ARGUMENTS]
"""

import importlib
import os
import sys

OLDEST = (3, 34)

# Python's module names functions that this SQLite lacks. miyar calls none of them, so they can stay unresolved.
usual = sys.getdlopenflags()
sys.setdlopenflags(os.RTLD_LAZY)
sqlite3 = importlib.import_module("sqlite3")
sys.setdlopenflags(usual)
if sqlite3.sqlite_version_info[:2] != OLDEST:
    sys.exit(f"Python loaded SQLite {sqlite3.sqlite_version}. Name the folder of 3.34's library in LD_LIBRARY_PATH.")
# A process that a test starts could not load it.
del os.environ["LD_LIBRARY_PATH"]
sys.exit(importlib.import_module("pytest").main(sys.argv[1:]))
