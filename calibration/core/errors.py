"""The errors that miyar raises on purpose."""

import sys


class MiyarError(Exception):
    """Something the user can mend. The message says where, why and how."""


class NoRowsError(MiyarError):
    """A file with nothing in it."""


class CellError(ValueError):
    """A value that cannot be read. Whoever knows the file and row turns it into a `MiyarError`."""


def quoted(value: object, limit: int = 60) -> str:
    """A user's value as it stands in a message: quoted, and cut if long."""
    text = str(value)
    return repr(text if len(text) <= limit else text[:limit] + "...")


def unwritable(path: object, why: str | None) -> MiyarError:
    # Windows replaces no file that is open, as a sheet in Excel often is.
    close = " Close any program that has it open." if sys.platform == "win32" else ""
    return MiyarError(f"{path} cannot be written: {why}. It needs a writable folder with room for it.{close}")
