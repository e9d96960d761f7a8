"""community.db in the private store: memberships, pauses and the outbox."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from recorder.core import places
from recorder.store.database import open_database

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
    """
]


def ever_joined() -> bool:
    return (places.store() / NAME).exists()


@contextmanager
def community_database() -> Iterator[sqlite3.Connection]:
    with closing(open_database(NAME, MIGRATIONS)) as database:
        yield database
