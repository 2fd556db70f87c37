"""Real processes on a disk that fails them. Each must say why, and leave what was stored whole."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import pytest

from tests.helpers import label, verdict

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these mishaps are staged with Linux's tools")
MIYAR = shutil.which("miyar", path=sysconfig.get_path("scripts"))


@pytest.fixture
def stored(project, jsonl, exported):
    project.import_(jsonl([verdict(1, 1), verdict(2, 0), label(1, "supported")]), model="m", blind=True)
    return exported(project)


@pytest.fixture
def large(jsonl):
    return jsonl([verdict(n, 1, contexts=[f"Passage {n}. " * 40], judge_model="m") for n in range(3, 6000)])


def run(project, *arguments, under=()):
    return subprocess.run([*under, MIYAR, *arguments], cwd=project.folder, capture_output=True, text=True, check=False)


def assert_refused(done, *words):
    assert done.returncode == 1, done.stderr
    assert "Traceback" not in done.stderr
    assert all(each in done.stderr for each in words), done.stderr


def test_a_disk_that_fills(project, stored, large, exported):
    little_room = ["prlimit", f"--fsize={(project.folder / 'miyar.db').stat().st_size + 2**20}"]
    assert_refused(run(project, "import", large, under=little_room), "miyar.db", "room")
    assert exported(project) == stored
    assert project.import_(large).new_verdicts == 5997

    (earlier := project.folder / "ratings.jsonl").touch()
    for command in (["export", "--out", earlier.name], ["backup"]):
        assert_refused(run(project, *command, under=little_room), "cannot be written", "room")
    assert earlier.read_bytes() == b""
    assert not [*project.folder.glob(".ratings*"), *project.folder.glob("miyar-backups/*/")]


def test_a_read_only_folder(project, stored, jsonl, exported):
    # Root may write anywhere until it gives that up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    more = jsonl([verdict(3, 1)])
    for path in [*project.folder.iterdir(), project.folder]:
        path.chmod(0o555)
    try:
        for command in (["import", more], ["sample"], ["decide", "--judge", "j"], ["backup"]):
            assert_refused(run(project, *command, under=unprivileged), "writable")
        assert run(project, "report", under=unprivileged).returncode == 0
    finally:
        project.folder.chmod(0o755)
    assert exported(project) == stored


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:4096] + data[:4095:-1]])
def test_a_damaged_database_is_not_written_to(project, stored, jsonl, damage):
    database = project.folder / "miyar.db"
    database.write_bytes(damaged := damage(database.read_bytes()))
    for command in (["status"], ["import", jsonl([verdict(3, 1)])], ["backup"]):
        assert_refused(run(project, *command), "miyar.db", "backup")
    assert database.read_bytes() == damaged


def test_ctrl_c_while_an_import_is_being_stored(project, stored, large, exported):
    # The journal appears with the first row. The database itself may not grow until the commit, which is too late.
    journal = project.folder / "miyar.db-journal"
    # A shell has its background jobs ignore Ctrl-C, and their children too.
    command = ["env", "--default-signal=INT", MIYAR, "import", large]
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.PIPE, text=True) as process:
        while not journal.exists() and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, said) == (1, "Error: Interrupted. Nothing is half stored. Run it again to finish.\n")
    assert exported(project) == stored
    assert not journal.exists()
