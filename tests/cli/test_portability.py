"""What differs on Windows, or under a locale that is not UTF-8."""

import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from calibration import Project
from calibration.cli import suggesting
from tests.helpers import label, verdict, write_jsonl


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("plain.csv", "plain.csv"),
        (r"runs\week 1.csv", r'"runs\week 1.csv"'),
        ("Q&A's", '"Q&A\'s"'),
        ("'a'", "\"'a'\""),
        ('דו"ח', '"דו""ח"'),
    ],
)
def test_the_next_command_is_quoted_for_windows_there(word, typed):
    command = shlex.join(["miyar", "import", word, "--run", word])
    assert suggesting.in_double_quotes(command) == f"miyar import {typed} --run {typed}"


def test_a_project_s_folder_is_quoted_for_windows_there(miyar, monkeypatch):
    monkeypatch.setattr(suggesting, "sys", SimpleNamespace(platform="win32"))
    assert miyar("init", "--project", "my project").stdout.endswith('--project "my project"\n')


@pytest.mark.parametrize("flag", ["--run", "--model", "--judge-column"])
def test_a_flag_that_the_locale_could_not_decode_is_refused(miyar, project, jsonl, flag):
    said = miyar("import", jsonl([verdict(1, 1)]), flag, "\udcf8", "--project", project.folder, exits=1).stderr
    assert f"'{flag}' is not valid text" in said
    assert project.imports().imports == []


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")
def test_hebrew_names_in_an_ascii_locale_with_a_western_terminal(project):
    write_jsonl(project.folder / "שאלות.jsonl", [verdict(1, 1, judge="שופט"), label(1, "supported")])
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-c", "from calibration.cli.main import main; main()", "import", "שאלות.jsonl"]
    done = subprocess.run(command, cwd=project.folder, env=os.environ | locale, capture_output=True, check=True)
    assert "שופט" in done.stdout.decode("unicode-escape")
    assert project.imports().imports[0].files == ["שאלות.jsonl"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a folder's name is always Unicode")
def test_a_project_in_a_folder_whose_name_the_locale_cannot_decode(tmp_path, jsonl):
    project = Project.init(tmp_path / "caf\udce9")
    project.import_(jsonl([verdict(1, 1), label(1, "supported")]))
    assert (project.sample().size, project.report().agreement[0].n) == (1, 1)
