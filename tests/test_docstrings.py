"""The examples in docstrings run, and everything that `calibration` exports is described."""

import contextlib
import doctest
import inspect
import pkgutil
import shutil
from importlib import import_module

import pytest

import calibration
from calibration import Project

MODULES = [import_module(each.name) for each in pkgutil.walk_packages(calibration.__path__, "calibration.")]
EXAMPLES = {test.name: test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples}
# These need an endpoint, a server or ten seconds, and have tests of their own.
WITH_NO_EXAMPLE = {"demo", "tune", "serve"}


def run(example):
    said = []
    failed, _ = doctest.DocTestRunner().run(example, out=said.append, clear_globs=False)
    assert not failed, "".join(said)
    return example.globs


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """The folder and the names that the example of `Project` leaves."""
    with contextlib.chdir(folder := tmp_path_factory.mktemp("start")):
        return folder, run(EXAMPLES["calibration.project.Project"])


@pytest.mark.parametrize("name", sorted(EXAMPLES.keys() - {"calibration.project.Project"}))
def test_an_example_gives_what_it_shows(name, start, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(start[0], tmp_path / "copy"))
    EXAMPLES[name].globs |= {"answers": start[1]["answers"], "project": Project("my-project")}
    run(EXAMPLES[name])


def test_every_public_name_has_a_docstring_and_every_method_an_example():
    methods = {name: each for name, each in inspect.getmembers(Project, inspect.isroutine) if name[0] != "_"}
    exported = {name: getattr(calibration, name) for name in calibration.__all__}
    assert [name for name, each in (methods | exported).items() if not each.__doc__] == []
    assert {name for name, each in methods.items() if ">>>" not in each.__doc__} == WITH_NO_EXAMPLE
