"""Keeps the database, which holds users' text, out of git."""

from contextlib import suppress
from pathlib import Path

from calibration.store.database import DATABASE_FILE

IGNORE_FILE = ".gitignore"
# The journal and the lock files are named after the database.
IGNORED = f"{DATABASE_FILE}*"


def ignore_database(folder: Path) -> None:
    """A file that is there already is the user's own. A project that cannot be written to still opens."""
    with suppress(OSError), (folder / IGNORE_FILE).open("xb") as stream:
        stream.write(f"# The database holds your items' text.\n{IGNORED}\n".encode())


def mentions_database(folder: Path) -> bool:
    with suppress(OSError):
        return DATABASE_FILE.encode() in (folder / IGNORE_FILE).read_bytes()
    return False
