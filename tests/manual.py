"""Plays a page of the manual as its reader would, block by block.

| Block | Is |
|---|---|
| `console` | Run. What it shows must be in the real output, in order, and `...` stands for anything. |
| `python` | Run, and so is any test that it defines. |
| One that names a file, as `csv labels.csv` | Added to that file. |

A command must exit 0, unless `echo $?` follows it. `miyar serve` stands for a sitting in which a simulated reviewer
labels the whole queue, and the same reviewer fills in a sheet that `--todo` wrote.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import openpyxl
from click.testing import CliRunner

from calibration import Project
from calibration.cli.main import cli
from calibration.labelling.session import ReviewSession
from tests.labelling.sessions import work_through

ROOT = Path(__file__).parent.parent
_BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[-\d]*")


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return [text for kind, _, text in _BLOCK.findall(page(name)) if kind == language]


def has_examples(name):
    return any(file or kind in ("console", "python") for kind, file, _ in _BLOCK.findall(page(name)))


class Reader:
    """`rate` gives the reviewer's value for an item's id and question. Every judge's address becomes `endpoint`."""

    def __init__(self, rate, endpoint):
        self._rate, self._endpoint = rate, endpoint
        self._files, self._names = {}, {}

    def follow(self, name):
        for language, file, text in _BLOCK.findall(page(name)):
            if file:
                self._add_to(Path(file).absolute(), text)
            elif language == "console":
                self._type(text)
            elif language == "python":
                self._execute(text)

    def _add_to(self, path, text):
        text = re.sub(r'base_url = ".*"', f'base_url = "{self._endpoint}"', text)
        self._files[path] = self._files.get(path, "") + text
        path.parent.mkdir(exist_ok=True)
        path.write_text(self._files[path], encoding="utf-8")

    def _execute(self, code):
        exec(code, self._names)
        for test in re.findall(r"^def (test_\w+)", code, re.MULTILINE):
            self._names[test]()

    def _type(self, session):
        for command, shown, code in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d)\n)?", session, re.M):
            exit_code, printed = self.run(command)
            assert exit_code == int(code or 0), f"$ {command}\n{printed}"
            rest = _comparable(printed)
            for part in filter(None, map(_comparable, shown.split("..."))):
                assert part in rest, f"$ {command}\ndoes not print: {part}\n\n{printed}"
                rest = rest.partition(part)[2]

    def run(self, command):
        match shlex.split(command, comments=True):
            case ["miyar", "serve"]:
                session = ReviewSession(Project().workspace, "r1")
                work_through(session, lambda each: self._rate(each.id, each.question))
            case ["miyar", *arguments]:
                assert arguments[0] not in ("serve", "demo"), "This would start a server: put it in an `sh` block."
                result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
                if "--todo" in arguments:
                    self._fill_in(arguments[arguments.index("--out") + 1])
                return result.exit_code, result.output
            case ["python", script, *arguments]:
                subprocess.run([sys.executable, ROOT / script, *arguments], check=True)
            case ["mkdir", folder]:
                Path(folder).mkdir()
            case ["cd", folder]:
                os.chdir(folder)
            case _:
                raise AssertionError(f"A test cannot run this, so put it in an `sh` block: {command}")
        return 0, ""

    def _fill_in(self, path):
        book = openpyxl.load_workbook(path)
        header, *rows = book["Items"].rows
        for row in rows:
            cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
            cells["value"].value = self._rate(cells["item"].value, cells["question"].value)
        book.save(path)


def _comparable(text):
    """Lines break where the terminal ends, and dates move."""
    return _MOMENT.sub("DATE", " ".join(text.split()))
