"""What differs on Windows, or under a locale that is not UTF-8."""

import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from calibration import MiyarError, Project
from calibration.cli import app_commands
from calibration.core import files, shell
from tests.helpers import label, verdict, write_jsonl


class SysOnWindows:
    platform = "win32"

    def __getattr__(self, name):
        return getattr(sys, name)

    def __setattr__(self, name, value):
        setattr(sys, name, value)


@pytest.fixture
def windows(monkeypatch):
    for module in (app_commands, files, shell):
        monkeypatch.setattr(module, "sys", SysOnWindows())


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("plain.csv", "plain.csv"),
        (r"runs\week 1.csv", r'"runs\week 1.csv"'),
        ("runs\\", r'"runs\\"'),
        ("a,b", '"a,b"'),
        ("", '""'),
        ("Q&A's", '"Q&A\'s"'),
        ("'a'", "\"'a'\""),
        ('דו"ח', '"דו""ח"'),
    ],
)
def test_a_command_is_quoted_for_windows_there(windows, word, typed):
    assert shell.shell_command(["miyar", "import", word, "--run", word]) == f"miyar import {typed} --run {typed}"


def test_the_next_command_and_one_inside_a_sentence_are_both_quoted_for_windows(windows, miyar, project):
    assert miyar("init", "--project", "my project").stdout.endswith('--project "my project"\n')
    with pytest.raises(MiyarError, match='`miyar errors --judge "my judge"`'):
        project.tune("better", "my judge")


@pytest.mark.parametrize(("open_for", "text"), [(0.3, "new"), (60, "old")])
def test_a_file_is_replaced_on_windows_once_its_reader_lets_go(windows, tmp_path, monkeypatch, open_for, text):
    path, pauses, replace = tmp_path / "miyar-decisions.json", [], Path.replace

    def replace_unless_open(draft, target):
        if sum(pauses) < open_for:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    path.write_text("old")
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=pauses.append))
    outcome = nullcontext() if text == "new" else pytest.raises(MiyarError, match="Access is denied")
    with outcome, files.replacing(path) as stream:
        stream.write(b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == [text]


def test_on_windows_the_server_is_the_command_s_own_process(windows, miyar, project, monkeypatch):
    served = []
    monkeypatch.setattr(sys, "argv", ["miyar"])
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    monkeypatch.setattr("annotator.server.serve", lambda access, host, port, page: served.append(host))
    miyar("serve", "--project", project.folder)
    assert served == ["127.0.0.1"]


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
