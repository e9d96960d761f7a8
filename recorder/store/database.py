"""The SQLite databases of the private store.

A file's version is the number of its migration scripts that have run.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.store import error_log
from recorder.store.files import is_read_only, private_folder
from recorder.store.locks import locked

BUSY_SECONDS = 30
MOUNTS = Path("/proc/self/mounts")
LOCAL_FILE_SYSTEMS = (
    *("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "jfs"),
    *("overlay", "tmpfs", "ramfs", "ecryptfs", "vfat", "exfat", "ntfs3", "fuseblk"),
)
# The major device number of every disk on macOS. Other mounts get made-up ones.
MAC_DISK = 1
DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Faults of the machine or the settings. Work waits until they are mended.
PASSING_FAULTS = (OSError, sqlite3.Error, MemoryError, RecorderError)


def open_database(name: str | Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Open `name` in the store, in autocommit mode, at the version len(migrations).

    A file that is no database is set aside, not deleted.
    """
    path = places.store() / name
    if path.parent == places.store() and is_read_only():
        return _open_for_reading(path, migrations)
    try:
        return _open(path, migrations)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    _set_aside_if_damaged(path)
    return _open(path, migrations)


def address_of(path: Path) -> str:
    """From Python 3.14, `Path.as_uri` imports HTTP and TLS, too slow for a hook."""
    return f"file://{quote(bytes(path.absolute()))}"


def _connect(address: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        address,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )
    connection.row_factory = sqlite3.Row
    return connection


def _open(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    if not path.exists():
        # Closing a descriptor drops this process's SQLite locks, so only touch a new file.
        private_folder(path.parent)
        path.touch(mode=0o600)
    connection = _connect(address_of(path))
    try:
        _choose_journal(connection, path)
        connection.execute("PRAGMA secure_delete = ON")
        if _version(connection) != len(migrations):
            with locked(f"migrate-{path.name}"):
                _migrate(connection, path, migrations)
    except BaseException:
        connection.close()
        raise
    return connection


def _open_for_reading(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """A file that is missing, or of an earlier version, is brought up to date in a copy."""
    # Reading by a write-ahead log would make one. Without it, the file is all there is.
    is_in_use = any(os.path.exists(f"{path}{end}") for end in ("-wal", "-journal"))
    address = f"{address_of(path)}?{'mode=ro' if is_in_use else 'immutable=1'}"
    connection = _connect(address if path.exists() else "")
    if _version(connection) != len(migrations):
        connection = passing_copy(connection)
        _migrate(connection, path, migrations)
    # What is written to a copy would be lost without a word.
    connection.execute("PRAGMA query_only = ON")
    return connection


def passing_copy(connection: sqlite3.Connection) -> sqlite3.Connection:
    """It takes the connection's place, and is gone once it is closed."""
    copy = _connect("")
    copy.row_factory = connection.row_factory
    with closing(connection):
        connection.backup(copy)
    return copy


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(
    connection: sqlite3.Connection, path: Path, scripts: Sequence[str]
) -> None:
    version = _version(connection)
    refuse_newer(str(path), version, scripts)
    for number, script in enumerate(scripts[version:], version + 1):
        connection.executescript(
            f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT"
        )


def refuse_newer(name: str, version: int, scripts: Sequence[str]) -> None:
    if version > len(scripts):
        raise RecorderError(
            f"{name} was written by a newer session-recorder. Install that version."
        )


def _choose_journal(connection: sqlite3.Connection, path: Path) -> None:
    """A write-ahead log needs shared memory, which two machines do not have."""
    is_local = is_on_local_disk(path.parent)
    connection.execute(f"PRAGMA synchronous = {'NORMAL' if is_local else 'FULL'}")
    has_log = connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal"
    if has_log != is_local:
        # It cannot change while another process has it open; a later opening will do it.
        with locked(f"migrate-{path.name}"), suppress(sqlite3.OperationalError):
            connection.execute(
                f"PRAGMA journal_mode = {'WAL' if is_local else 'DELETE'}"
            ).fetchall()


@cache
def is_on_local_disk(folder: Path) -> bool:
    """False for any file system that is not known to be local."""
    if sys.platform == "darwin":
        return os.major(folder.stat().st_dev) == MAC_DISK
    real, kind, longest = Path(os.path.realpath(folder)), "", -1
    with suppress(OSError):
        for line in MOUNTS.read_text(errors="replace").splitlines():
            point, its_kind = line.split(" ")[1:3]
            point = point.replace("\\040", " ")
            if len(point) >= longest and f"{real}/".startswith(point.rstrip("/") + "/"):
                kind, longest = its_kind, len(point)
    return kind in LOCAL_FILE_SYSTEMS


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """One write transaction; inside another, part of that one."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in DAMAGE_CODES


def set_aside_damaged() -> None:
    """After an error that does not say which database it came from."""
    for path in places.store().glob("*.db"):
        _set_aside_if_damaged(path)


def _set_aside_if_damaged(path: Path) -> None:
    """Rename a database that fails SQLite's own check, so that the next open is fresh."""
    with locked(f"migrate-{path.name}"):
        if not path.exists() or _is_sound(path):
            return
        kept = f"{path}.damaged-{time.time_ns()}"
        for suffix in ("-wal", "-shm", ""):
            if os.path.exists(f"{path}{suffix}"):
                os.replace(f"{path}{suffix}", f"{kept}{suffix}")
    error_log.record(f"{path.name} was damaged. It is kept as {kept}.")


def _is_sound(path: Path) -> bool:
    try:
        with closing(_connect(address_of(path))) as connection:
            return "ok" in connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise
