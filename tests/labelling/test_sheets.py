"""People who label in a spreadsheet do not get each other's rows."""

from collections import Counter

import pytest

from tests.helpers import read_jsonl
from tests.labelling.sessions import queue_up


@pytest.fixture
def sheet(project, tmp_path):
    def export(name):
        result = project.export(tmp_path / f"{name}.jsonl", todo=True, reviewer=name)
        return [row["item"] for row in read_jsonl(tmp_path / f"{name}.jsonl")], result.warnings

    return export


def test_the_team_s_sheets_cover_the_queue_with_the_planned_overlap(project, jsonl, sheet):
    queue_up(project, jsonl, 20, overlap=0.2, languages=("he", "ar"))
    for name, languages in {"dana": "he", "noa": "he", "sami": "he,ar"}.items():
        project.team(name, languages=[languages])
    project.team("lead", role="lead")
    sheets = {name: sheet(name)[0] for name in ("dana", "noa", "sami")}
    assert [len(rows) for rows in sheets.values()] == [8, 8, 28]
    assert Counter(Counter(item for rows in sheets.values() for item in rows).values()) == {1: 36, 2: 4}
    assert sheet("noa")[0] == sheets["noa"]


def test_someone_who_finds_every_row_taken_is_told_how_to_get_a_share(project, jsonl, sheet, days_pass):
    queue_up(project, jsonl, 10)
    assert [len(part) for part in sheet("dana")] == [10, 0]
    rows, [warning] = sheet("noa")
    assert (rows, "leaves 10 open items" in warning, "miyar team NAME" in warning) == ([], True, True)
    for name in ("dana", "noa"):
        project.team(name)
    first, second = sheet("dana")[0], sheet("noa")[0]
    assert (len(first), len({*first, *second})) == (5, 10)
    days_pass(8)
    assert sheet("noa")[0] == first
