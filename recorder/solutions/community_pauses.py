"""A server that failed a search is left alone for a while, by every process."""

import sqlite3
import time

from recorder.core.events import Json

FIRST_PAUSE = 300
LONGEST_PAUSE = 3600


def current_pause(database: sqlite3.Connection, server: str) -> Json | None:
    # A clock that jumps back must not stretch the pause.
    row = database.execute(
        "SELECT until, reason FROM pauses"
        " WHERE server = ? AND ? BETWEEN since AND until",
        (server, time.time()),
    ).fetchone()
    return dict(row) if row else None


def begin_pause(
    database: sqlite3.Connection, server: str, reason: str, at_least: int
) -> None:
    """Each pause in a row is twice as long; sessions that fail together count once."""
    if current_pause(database, server):
        return
    row = database.execute(
        "SELECT failures FROM pauses WHERE server = ?", (server,)
    ).fetchone()
    failures = row["failures"] if row else 0
    seconds = max(min(FIRST_PAUSE * 2**failures, LONGEST_PAUSE), at_least)
    now = time.time()
    database.execute(
        "INSERT OR REPLACE INTO pauses VALUES (?, ?, ?, ?, ?)",
        (server, failures + 1, now, now + seconds, reason),
    )


def end_pause(database: sqlite3.Connection, server: str) -> None:
    database.execute("DELETE FROM pauses WHERE server = ?", (server,))
