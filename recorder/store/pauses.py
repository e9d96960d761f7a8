"""Work that must stay out of all that we keep: paused, excluded or forgotten."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from recorder.core import clock, places
from recorder.store.database import open_database, transaction
from recorder.store.files import write_private

NAME = "off-record.db"
# With it a pause outlasts a database that is set aside as damaged, and `sh` can see it.
FILE = "paused"
CLOCKS_APART_SECONDS = 5
MIGRATIONS = [
    """
    CREATE TABLE pauses (since TEXT NOT NULL, until TEXT);
    CREATE TABLE turns (
        session_id TEXT, prompt_id TEXT, PRIMARY KEY (session_id, prompt_id)
    ) WITHOUT ROWID;
    CREATE TABLE sessions (id TEXT PRIMARY KEY) WITHOUT ROWID
    """
]


class OffRecord:
    """A snapshot. Hooks mark the turns that they drop, since clocks can jump."""

    def __init__(self) -> None:
        self.pauses: list[tuple[str, str | None]] = []
        # The prompt ids of each session's dropped turns; "" where a hook gave none.
        self.turns: dict[str, set[str]] = {}
        # Sessions of which nothing may be kept.
        self.sessions: set[str] = set()
        # The times of calls on excluded paths, which whoever reads a session adds.
        self.moments: dict[str, set[str]] = {}
        for store in _stores():
            if (store / NAME).exists():
                self._read(store)
            # What it said is lost, so anything before its last change may have been paused.
            for damaged in store.glob(f"{NAME}.damaged-*"):
                self.pauses.append(("", _time_of(damaged)))
        if not self.paused and (since := _paused_since()):
            self.pauses.append((since, None))

    def _read(self, store: Path) -> None:
        with closing(open_database(store / NAME, MIGRATIONS)) as database:
            now = clock.now()
            for since, until in database.execute("SELECT * FROM pauses").fetchall():
                if until and since <= now < until:
                    until = _end_of_overrun(database, since, now)
                self.pauses.append((since, until))
            for session_id, prompt_id in database.execute("SELECT * FROM turns"):
                self.turns.setdefault(session_id, set()).add(prompt_id)
            self.sessions.update(
                row[0] for row in database.execute("SELECT * FROM sessions")
            )

    @property
    def paused(self) -> bool:
        return any(until is None for _, until in self.pauses)

    def covers(self, session_id: str, ts: str, prompt_id: str = "") -> bool:
        """Whether one record or event is off the record."""
        if session_id in self.sessions:
            return True
        if prompt_id and prompt_id in self.turns.get(session_id, ()):
            return True
        if ts in self.moments.get(session_id, ()):
            return True
        return bool(ts) and self.paused_between(ts, ts)

    def touches(self, session_id: str, first_ts: str, last_ts: str) -> bool:
        """Whether any record of a session may be off the record."""
        marks = (self.sessions, self.turns, self.moments)
        marked = any(session_id in each for each in marks)
        return marked or self.paused_between(first_ts, last_ts)

    def paused_between(self, first: str, last: str) -> bool:
        return any(
            since <= last and (until is None or first < until)
            for since, until in self.pauses
        )


def _stores() -> list[Path]:
    """Version 2 kept a pause in the store, wherever that was."""
    return list(dict.fromkeys((places.pause_store(), places.store())))


def _write(store: Path, statement: str, *rows: tuple[str, ...]) -> None:
    with (
        closing(open_database(store / NAME, MIGRATIONS)) as database,
        transaction(database),
    ):
        database.executemany(statement, rows)


def _end_of_overrun(database: sqlite3.Connection, since: str, now: str) -> str:
    """A clock that was ahead ended the pause. `resume` drained the inbox, so all that
    waits there came later."""
    times = [now]
    for top, _, names in os.walk(places.store() / "inbox"):
        times += filter(None, (_time_of(Path(top, name)) for name in names))
    until = max(min(times), since)
    with suppress(sqlite3.OperationalError):
        database.execute("UPDATE pauses SET until = ? WHERE since = ?", (until, since))
    return until


def _time_of(path: Path) -> str:
    with suppress(FileNotFoundError, NotADirectoryError):
        return clock.timestamp(path.stat().st_mtime)
    return ""


def _paused_since() -> str:
    times = (_time_of(store / FILE) for store in _stores())
    return min(filter(None, times), default="")


def _open_pause(store: Path, since: str) -> None:
    _write(
        store,
        "INSERT INTO pauses SELECT ?, NULL"
        " WHERE NOT EXISTS (SELECT 1 FROM pauses WHERE until IS NULL)",
        (since,),
    )


def pause() -> None:
    store, since = places.pause_store(), _paused_since() or clock.now()
    if not _time_of(store / FILE):
        write_private(store / FILE, "")
    # A full disk still takes the empty file, and `resume` adds the row.
    with suppress(OSError, sqlite3.OperationalError):
        _open_pause(store, since)


def resume() -> None:
    for store in _stores():
        until = clock.now()
        if since := _time_of(store / FILE):
            _open_pause(store, since)
            # The hooks' events get their times from the disk's clock, so it has a say.
            write_private(store / FILE, "")
            by_disk = _time_of(store / FILE)
            if clock.seconds(until) > clock.seconds(by_disk) + CLOCKS_APART_SECONDS:
                until = by_disk
        if (store / NAME).exists():
            _write(store, "UPDATE pauses SET until = ? WHERE until IS NULL", (until,))
        (store / FILE).unlink(missing_ok=True)


def mark_turn(session_id: str, prompt_id: str) -> None:
    statement = "INSERT OR IGNORE INTO turns VALUES (?, ?)"
    _write(places.store(), statement, (session_id, prompt_id))


def mark_sessions(*session_ids: str) -> None:
    statement = "INSERT OR IGNORE INTO sessions VALUES (?)"
    _write(places.store(), statement, *zip(session_ids))
