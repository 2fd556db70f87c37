"""The least that a report in plain pandas would do: read every verdict from SQLite, and count them by language."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd

if __name__ == "__main__":
    with closing(sqlite3.connect(Path(sys.argv[1], "miyar.db"))) as db:
        sql = "SELECT judge, content_key, run, language, score FROM verdicts JOIN items ON items.id = item"
        verdicts = pd.read_sql(sql, db)
    print(verdicts.groupby(["judge", "run", "language"])["score"].agg(["size", "mean"]))
