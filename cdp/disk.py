"""Telling when a failure comes from a full or read-only disk, and writing a file whole or not at all."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile, mkstemp
from typing import IO, NamedTuple

# More than one small transaction needs.
PROBE_BYTES = 64 * 1024


class Trouble(NamedTuple):
    name: str
    advice: str


FULL = Trouble("full", "The disk is full. Free some space on it.")
READ_ONLY = Trouble("read-only", "The disk is read-only, or CDP may not write to it. Make it writable.")

_BY_ERRNO = {errno.ENOSPC: FULL, errno.EDQUOT: FULL, errno.EROFS: READ_ONLY}
_BY_SQLITE_CODE = {sqlite3.SQLITE_FULL: FULL, sqlite3.SQLITE_READONLY: READ_ONLY}
_BY_POSTGRES_STATE = {"53100": FULL, "25006": READ_ONLY}


def trouble_with(folder: Path) -> Trouble | None:
    """What is wrong with the folder's disk, found by trying a small write there."""
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(PROBE_BYTES))
    except PermissionError:
        return READ_ONLY
    except OSError as error:
        return trouble_behind(error)
    return None


def trouble_behind(error: BaseException | None, database_folder: Path | None = None) -> Trouble | None:
    """The disk trouble that caused this error, however it has been wrapped since."""
    if error is None:
        return None
    return _trouble_in(error, database_folder) or trouble_behind(error.__context__, database_folder)


def _trouble_in(error: BaseException, database_folder: Path | None) -> Trouble | None:
    if isinstance(error, OSError):
        return _BY_ERRNO.get(error.errno or 0)
    if not isinstance(error, sqlite3.OperationalError):
        return _BY_POSTGRES_STATE.get(getattr(error, "sqlstate", ""))

    # The low byte is the kind of error.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    # SQLite often says only "disk I/O error" or "unable to open database file".
    if database_folder and code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        return trouble_with(database_folder)
    return _BY_SQLITE_CODE.get(code)


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Writes a file that only its owner can read, and that appears whole or not at all."""
    descriptor, draft = mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
