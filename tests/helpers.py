"""Builds ratings, and reads results."""

import csv
import json
from pathlib import Path

CASES = Path(__file__).parent / "cases"
EXPORTS = Path(__file__).parent / "exports"
WORDS = {
    "he": ("מה המחיר של חבילה {}?", "חבילה {} עולה 39 ש״ח, כולל eSIM.", "המחיר של חבילה {} הוא 39 ש״ח."),
    "ar": ("ما سعر الباقة {}؟", "سعر الباقة {} هو ٣٩ ريالًا.", "الباقة {} بسعر ٣٩ ريالًا."),
    "fa": ("قیمت بستهٔ {} چقدر است؟", "بستهٔ {} را ۳۹ هزار تومان می‌فروشیم.", "بستهٔ {} ۳۹ هزار تومان است."),
    "en": ("What does plan {} cost?", "Plan {} costs £39.", "It is £39 for plan {}."),
}


def item(number, language="he", **more):
    question, passage, answer = (text.format(number) for text in WORDS[language])
    return {"question": question, "contexts": [passage], "answer": answer, "language": language, **more}


def verdict(number, value, language="he", judge="j", **more):
    return item(number, language, **{"criterion": "faithfulness", "judge": judge, "value": value, **more})


def label(number, value, language="he", reviewer="r1", **more):
    return item(number, language, **{"criterion": "faithfulness", "reviewer": reviewer, "value": value, **more})


def table_rows(table, language="he", start=0):
    """A labelled item with no text for each count of [[both pass, false alarms], [missed, both fail]]."""
    classes = ("pass", "fail")
    pairs = [(classes[i], classes[j]) for i in (0, 1) for j in (0, 1) for _ in range(table[i][j])]
    rows = []
    for number, (person, judge) in enumerate(pairs, start):
        shared = {"item": f"{language}{number}", "language": language}
        rows += [shared | {"judge": "j", "value": judge}, shared | {"reviewer": "r1", "value": person}]
    return rows


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(key for row in rows for key in row)), **dialect)
        writer.writeheader()
        for row in rows:
            writer.writerow(
                {k: json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for k, v in row.items()}
            )
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def cell(report, language="he", judge=None):
    [row] = [row for row in report.agreement if row.language == language and judge in (None, row.judge)]
    return row


def number_of(row):
    """The number that `item` put in a row's question."""
    return int("".join(letter for letter in row["question"] if letter.isascii() and letter.isdigit()))


def configure(project, text):
    (project.folder / "miyar.toml").write_text(text, encoding="utf-8")


def without_rounds(rows):
    """An export's rounds name the project that wrote it."""
    return [
        row | {"design": {key: each for key, each in row.get("design", {}).items() if key != "rounds"}} for row in rows
    ]
