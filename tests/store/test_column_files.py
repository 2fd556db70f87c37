import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pandas as pd
import pyarrow as pa
import pytest

from calibration import Project
from calibration.store import column_files, rating_frames
from calibration.store.gitignore import IGNORED
from tests.helpers import cell, label, verdict


@pytest.fixture
def columns(project, jsonl, monkeypatch):
    """The folder of a project that counts as large, and has been reported on."""
    monkeypatch.setattr(column_files, "LEAST_ROWS", 30)
    rows = [verdict(n, None if n == 7 else n % 2, kind="ab"[n % 2]) for n in range(40)]
    project.import_(jsonl([*rows, *(label(n, "supported") for n in range(10))]))
    project.sample()
    project.report()
    return project.folder / column_files.COLUMNS_FOLDER


def frames_of(project):
    workspace = Project(project.folder).workspace
    [scoring] = workspace.scorings()
    with workspace.store.reading() as db:
        rated = workspace.rated(db)
        return [rated.items(db), rated.verdicts(db, scoring), rated.members(db, "faithfulness")]


def test_a_small_project_has_none(project, jsonl):
    project.import_(jsonl([verdict(n, 1) for n in range(40)]))
    project.report()
    assert not (project.folder / column_files.COLUMNS_FOLDER).exists()


def test_the_files_hold_what_the_database_does_and_spare_reading_it(project, columns, monkeypatch):
    assert columns.match(IGNORED)
    with monkeypatch.context() as patch:
        patch.delattr(rating_frames, "read_columns")
        from_files = frames_of(project)
    shutil.rmtree(columns)
    monkeypatch.setattr(column_files, "LEAST_ROWS", 1000)
    for kept, read in zip(from_files, frames_of(project), strict=True):
        pd.testing.assert_frame_equal(kept, read)


def test_a_draw_or_an_import_replaces_what_it_outdates(project, columns, jsonl):
    first = set(columns.iterdir())
    project.sample(more=3)
    drawn = set(columns.iterdir())
    assert len(first - drawn) > 0 < len(first & drawn)
    project.import_(jsonl([verdict(99, 1)]))
    assert cell(Project(project.folder).report()).verdicts == 41
    assert drawn.isdisjoint(columns.iterdir())


@pytest.mark.parametrize("length", [0, 100, -1])
def test_a_file_that_was_cut_short_is_made_again(project, columns, length):
    expected, whole = Project(project.folder).report(), {path: path.read_bytes() for path in columns.iterdir()}
    for path, content in whole.items():
        # A new file, since the old one is mapped into this process.
        path.unlink()
        path.write_bytes(content[:length])
    assert Project(project.folder).report() == expected
    assert any(path.read_bytes() == content for path, content in whole.items())


def test_a_report_does_without_them_where_they_cannot_be_written(project, columns):
    expected = project.report()
    shutil.rmtree(columns)
    columns.write_text("in the way")
    assert Project(project.folder).report() == expected


def test_two_threads_that_write_one_file_each_get_it_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(column_files, "LEAST_ROWS", 1)
    frame, writing, new_file = pd.DataFrame({"n": range(50_000)}), Barrier(2, timeout=20), pa.ipc.new_file
    drafts = []

    def when_both_have_begun(stream, schema):
        drafts.append(stream.name)
        writing.wait()
        return new_file(stream, schema)

    monkeypatch.setattr(pa.ipc, "new_file", when_both_have_begun)
    with ThreadPoolExecutor(2) as threads:
        found = list(threads.map(lambda _: column_files.ColumnFiles(tmp_path, 1).frame("f", lambda: frame), range(2)))
    assert len(set(drafts)) == 2
    assert [each.equals(frame) for each in found] == [True, True]
