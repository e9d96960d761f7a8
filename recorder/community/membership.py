"""Consent: which project shares with which server, from joining to leaving."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from recorder.core import clock, places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.database import open_database, transaction
from recorder.store.locks import locked
from recorder.store.projects import project_key

# In the private store: memberships, pauses and the outbox.
NAME = "community.db"
MIGRATIONS = [
    """
    CREATE TABLE memberships (
        project TEXT PRIMARY KEY,
        server TEXT NOT NULL,
        token TEXT NOT NULL,
        review INTEGER NOT NULL,
        joined_at TEXT NOT NULL
    );
    CREATE TABLE pauses (
        server TEXT PRIMARY KEY,
        failures INTEGER NOT NULL,
        since REAL NOT NULL,
        until REAL NOT NULL,
        reason TEXT NOT NULL
    );
    CREATE TABLE outbox (
        server TEXT NOT NULL,
        kind TEXT NOT NULL,
        id TEXT NOT NULL,
        project TEXT NOT NULL,
        state TEXT NOT NULL,
        title TEXT NOT NULL,
        digest TEXT NOT NULL,
        remote_id TEXT NOT NULL DEFAULT '',
        attempts INTEGER NOT NULL DEFAULT 0,
        failed_at REAL NOT NULL DEFAULT 0,
        retry_at REAL NOT NULL DEFAULT 0,
        status INTEGER NOT NULL DEFAULT 0,
        reason TEXT NOT NULL DEFAULT '',
        body TEXT,
        PRIMARY KEY (id, kind, server)
    );
    CREATE INDEX outbox_by_state ON outbox (state, attempts)
    """,
    "ALTER TABLE outbox ADD COLUMN named INTEGER NOT NULL DEFAULT 0",
    # Earlier versions queued any task's report, whole.
    """
    UPDATE outbox SET state = 'held', retry_at = 0, status = 0,
        reason = 'An earlier version queued it. `community submit` checks it.'
    WHERE kind = 'report' AND state IN ('held', 'waiting', 'refused') AND NOT named
    """,
]
UNSENT = "state IN ('held', 'waiting', 'refused')"
DROP = "UPDATE outbox SET state = 'dropped', body = NULL, digest = '', reason = ''"
# Held while a request of the outbox is on its way.
LOCK = "outbox"
ALL_PROJECTS = "*"
FIRST_PAUSE = 300
LONGEST_PAUSE = 3600


class Membership(NamedTuple):
    # A project's key, or ALL_PROJECTS.
    project: str
    server: str
    token: str
    review: bool
    joined_at: str


def ever_joined() -> bool:
    return (places.store() / NAME).exists()


def community_database() -> closing[sqlite3.Connection]:
    return closing(open_database(NAME, MIGRATIONS))


def membership_of(project: Path | str) -> Membership | None:
    if not project or not ever_joined():
        return None
    with community_database() as database:
        return covering(database, project_key(project))


def required_membership(project: Path | str) -> Membership:
    if membership := membership_of(project):
        return membership
    raise RecorderError(
        f"{project or 'Its repository'} has not joined a community. "
        "Run `session-recorder community join URL --token TOKEN` there."
    )


def covering(database: sqlite3.Connection, key: str) -> Membership | None:
    """The project's own membership, or else the one for all projects."""
    row = database.execute(
        "SELECT * FROM memberships WHERE project IN (:key, :all) ORDER BY project = :all",
        {"key": key, "all": ALL_PROJECTS},
    ).fetchone()
    return Membership(*row) if row else None


def memberships() -> list[Membership]:
    if not ever_joined():
        return []
    with community_database() as database:
        rows = database.execute("SELECT * FROM memberships ORDER BY project")
        return [Membership(*row) for row in rows]


def join(
    project: Path, server: str, token: str, *, all_projects: bool, review: bool
) -> int:
    """Replaces the project's membership. Returns how many unsent items were dropped."""
    key = project_key(project)
    scope = ALL_PROJECTS if all_projects else key
    with _changing_terms() as database:
        earlier = covering(database, scope)
        joined_at = clock.now()
        if earlier and earlier.server == server:
            joined_at = earlier.joined_at
        statement = "DELETE FROM memberships WHERE project = ? AND server = ?"
        database.execute(statement, (key, server))
        database.execute(
            "INSERT OR REPLACE INTO memberships VALUES (?, ?, ?, ?, ?)",
            Membership(scope, server, token, review, joined_at),
        )
        end_pause(database, server)
        return _apply_terms(database, scope)


def leave(project: Path, *, all_projects: bool) -> tuple[list[Membership], int]:
    """End each membership that covers the project, or with `all_projects` every one.

    Returns them, and how many unsent items were dropped.
    """
    if not ever_joined():
        return [], 0
    with _changing_terms() as database:
        ended = database.execute(
            "DELETE FROM memberships WHERE ? OR project IN (?, ?) RETURNING *",
            (all_projects, project_key(project), ALL_PROJECTS),
        ).fetchall()
        return [Membership(*row) for row in ended], _apply_terms(database)


@contextmanager
def _changing_terms() -> Iterator[sqlite3.Connection]:
    """Afterwards no request is on its way under the old ones."""
    with community_database() as database, transaction(database):
        yield database
    with locked(LOCK):
        pass


def _apply_terms(database: sqlite3.Connection, renewed: str = "") -> int:
    """Drop what lacks consent now, and count it. A withdrawal waits for the next joining.

    What the `renewed` membership covers is tried again, also if its token was refused.
    """
    dropped = 0
    unsent = database.execute(f"SELECT DISTINCT project FROM outbox WHERE {UNSENT}")
    for (key,) in unsent.fetchall():
        membership = covering(database, key)
        dropped += database.execute(
            f"{DROP} WHERE {UNSENT} AND kind != 'withdrawal'"
            " AND project = ? AND server != ?",
            (key, membership.server if membership else ""),
        ).rowcount
        if membership and membership.project == renewed:
            database.execute(
                "UPDATE outbox SET state = iif(? AND kind = 'report', 'held', 'waiting'),"
                " status = 0, retry_at = 0, reason = '' WHERE project = ? AND server = ?"
                " AND (state = 'waiting' OR (state = 'refused' AND status = 401))",
                (membership.review, key, membership.server),
            )
    return dropped


def current_pause(database: sqlite3.Connection, server: str) -> Json | None:
    """A server that failed a search is left alone for a while, by every process."""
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
    statement = "SELECT coalesce(max(failures), 0) FROM pauses WHERE server = ?"
    [(failures,)] = database.execute(statement, (server,))
    seconds = max(min(FIRST_PAUSE * 2**failures, LONGEST_PAUSE), at_least)
    database.execute(
        "INSERT OR REPLACE INTO pauses VALUES (?, ?, ?, ?, ?)",
        (server, failures + 1, time.time(), time.time() + seconds, reason),
    )


def end_pause(database: sqlite3.Connection, server: str) -> None:
    database.execute("DELETE FROM pauses WHERE server = ?", (server,))
