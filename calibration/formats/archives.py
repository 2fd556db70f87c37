"""Zip archives, such as workbooks and Inspect's logs, opened with a bound on what they unpack to."""

import io
import struct
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from calibration.core.errors import MiyarError, quoted

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

ZipFile = zipfile.ZipFile

# The list of members is held whole, at ten times its size. This is room for half a million of Inspect's samples.
LARGEST_DIRECTORY = 50_000_000

# Some versions of zipfile unpack all the Zstandard that they read at once, so it is read in sips.
_CHUNK_BY_METHOD = {zipfile.ZIP_STORED: 2**18, zipfile.ZIP_DEFLATED: 2**18, zipfile.ZIP_ZSTANDARD: 2**12}
_ENCRYPTED = 0b1
_DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, struct.error)
_DAMAGED_HEADER = (EOFError, OSError, OverflowError, RuntimeError, ValueError)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size:,} bytes"


def damaged(source: str) -> MiyarError:
    return MiyarError(f"{source} is damaged or cut off. Copy it again, or save it again from the program that made it.")


class _ShortReads(io.RawIOBase):
    """zipfile takes the list of members in one read, and has no limit of its own on that."""

    def __init__(self, stream: IO[bytes], source: str) -> None:
        self._stream, self._source = stream, source

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        if size > LARGEST_DIRECTORY:
            raise MiyarError(
                f"{self._source}: its list of files is over {megabytes(LARGEST_DIRECTORY)}, "
                "the most that miyar reads. Split it into smaller files."
            )
        return self._stream.read(size)


@contextmanager
def open_archive(stream: IO[bytes], source: str, *, most_unpacked: int) -> Iterator[ZipFile]:
    """The stated sizes can be relied on: no member is unpacked past its own, and one that holds more is damaged."""
    try:
        archive = ZipFile(_ShortReads(stream, source))
    except (*_DAMAGE, *_DAMAGED_HEADER):
        stream.seek(0)
        if stream.read(2) == b"PK":
            raise damaged(source) from None
        raise MiyarError(
            f"{source} is not a zip archive, as .xlsx and .eval files are. Give it its own ending, such as .csv."
        ) from None
    with archive:
        _check_size(sum(member.file_size for member in archive.infolist()), most_unpacked, source)
        yield archive


def member_bytes(archive: ZipFile, name: str, source: str, *, most: int) -> bytes:
    whole = io.BytesIO()
    whole.writelines(member_chunks(archive, name, source, most=most))
    return whole.getvalue()


def member_chunks(archive: ZipFile, name: str, source: str, *, most: int) -> Iterator[bytes]:
    """A member piece by piece. Damage may show only at its end, where the checksum is compared."""
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise MiyarError(f"{source} lacks its part {quoted(name)}. Save it again.") from None
    _check_size(member.file_size, most, f"{source}: its part {quoted(name)}")
    if member.flag_bits & _ENCRYPTED:
        raise MiyarError(f"{source} is locked with a password. Save a copy without one.")
    if member.compress_type not in _CHUNK_BY_METHOD:
        raise MiyarError(f"{source} is packed in a way that miyar does not read. Give the file as it was first saved.")
    try:
        with archive.open(member) as unpacked:
            while chunk := unpacked.read(_CHUNK_BY_METHOD[member.compress_type]):
                yield chunk
    except (*_DAMAGE, *_DAMAGED_HEADER):
        raise damaged(source) from None


def _check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise MiyarError(
            f"{what} unpacks to {megabytes(size)}, and miyar reads at most {megabytes(most)}. "
            "Split it into smaller files."
        )
