"""`init` keeps users' text out of git, and leaves their own .gitignore alone."""

from fnmatch import fnmatch
from pathlib import Path

from tests.helpers import verdict, write_jsonl


def test_the_database_and_its_locks_are_ignored(miyar):
    assert miyar("init").stderr == ""
    miyar("import", write_jsonl(Path("v.jsonl"), [verdict(1, 1)]), "--model", "m")
    miyar("decide", "--judge", "j")
    patterns = Path(".gitignore").read_text(encoding="utf-8").splitlines()
    kept = {path.name for path in Path().iterdir() if not any(fnmatch(path.name, each) for each in patterns)}
    assert kept == {".gitignore", "miyar.toml", "miyar-decisions.json", "v.jsonl"}


def test_a_file_of_the_user_s_own_is_not_changed(miyar):
    Path(".gitignore").write_bytes(b"caf\xe9\n")
    assert "Add this line to .gitignore: miyar.db*" in miyar("init").stderr
    assert Path(".gitignore").read_bytes() == b"caf\xe9\n"
    Path(".gitignore").write_bytes(b"miyar.db*\n")
    assert miyar("init").stderr == ""
