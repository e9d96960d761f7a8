"""The index's database. All of it is derived, and can be built again from the archive."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import zstandard

from recorder import __version__
from recorder.core import events, places
from recorder.store.database import BUSY_SECONDS, is_damage, open_database
from recorder.store.files import is_read_only
from recorder.store.locks import locked

NAME = "index.db"
# Held by whoever writes to the archive or the index.
LOCK = "history"
# The one that `open_database` takes.
CREATION_LOCK = f"migrate-{NAME}"
# What people and the model said is searched first; it is also a tenth of the size.
TEXT_TABLES = ("conversation", "tool_text")
STEMS = "stems"
# The index tells which release made it. Each may read sessions better, and know more
# secrets, so an earlier one's is built anew before it changes. It can still be read.
RELEASE = int("".join(f"{part:>03}" for part in re.findall(r"\d+", __version__)[:3]))

# Marks belong to their word (Hindi, Thai), but an emoji's selector to none.
_TEXT_TABLE = """
    CREATE VIRTUAL TABLE {0} USING fts5(
        text, content = '',
        tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M*' separators '\ufe0f'"
    );
    INSERT INTO {0} ({0}, rank) VALUES ('hashsize', 16000000), ('automerge', 16)
"""
MIGRATIONS = [
    f"""
    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        agent TEXT NOT NULL,
        project TEXT NOT NULL,
        title TEXT NOT NULL,
        started_at TEXT NOT NULL,
        ended_at TEXT NOT NULL,
        parent_id TEXT NOT NULL,
        forked_from TEXT NOT NULL,
        events INTEGER NOT NULL,
        prompts INTEGER NOT NULL,
        tool_calls INTEGER NOT NULL,
        failures INTEGER NOT NULL,
        damaged_records INTEGER NOT NULL,
        unknown_records INTEGER NOT NULL,
        -- The origin that the file itself names, and the time of its first record.
        named_origin TEXT NOT NULL,
        opened_at TEXT NOT NULL
    );
    CREATE INDEX sessions_by_end ON sessions (ended_at);
    CREATE INDEX sessions_by_parent ON sessions (parent_id);
    CREATE INDEX sessions_by_origin ON sessions (named_origin);

    -- A run of events as compressed JSON Lines, from position `first` on.
    CREATE TABLE blocks (
        session INTEGER NOT NULL,
        first INTEGER NOT NULL,
        checksum INTEGER NOT NULL,
        data BLOB NOT NULL
    );
    CREATE UNIQUE INDEX blocks_by_position ON blocks (session, first);

    -- One row for each event. `id` is its row in a text table; copies share a `key`.
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY,
        session INTEGER NOT NULL,
        position INTEGER NOT NULL,
        key INTEGER NOT NULL,
        kind TEXT NOT NULL,
        status TEXT NOT NULL,
        time INTEGER NOT NULL,
        failed INTEGER NOT NULL,
        inherited INTEGER NOT NULL DEFAULT 0
    );
    CREATE UNIQUE INDEX messages_by_position ON messages (session, position);
    CREATE INDEX messages_by_key ON messages (key);
    {";".join(_TEXT_TABLE.format(table) for table in TEXT_TABLES)};

    -- Every response of a session, compressed; and sums of those it did not inherit.
    CREATE TABLE responses (session INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE spending (
        session INTEGER NOT NULL,
        time INTEGER NOT NULL,
        model TEXT NOT NULL,
        context INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        cache_read_tokens INTEGER NOT NULL,
        cache_write_tokens INTEGER NOT NULL,
        cache_write_hour_tokens INTEGER NOT NULL,
        PRIMARY KEY (session, time, model, context)
    ) WITHOUT ROWID;

    -- The clients' files as last seen. `place` is a checksum of the path, which tells
    -- two copies of a session apart without naming the project.
    CREATE TABLE seen (
        id BLOB, place INTEGER, stamp TEXT NOT NULL, kept INTEGER NOT NULL,
        PRIMARY KEY (id, place)
    ) WITHOUT ROWID;
    -- Work that is owed, also after a kill.
    CREATE TABLE chores (name TEXT PRIMARY KEY) WITHOUT ROWID;
    INSERT INTO chores VALUES ('sweep')
    """,
    """
    -- The key of the repository, and the position of the prompt that gave the title.
    ALTER TABLE sessions ADD COLUMN repository TEXT NOT NULL DEFAULT '';
    ALTER TABLE sessions ADD COLUMN titled_by INTEGER;
    -- For a call that merely looked, a checksum of what it looked at.
    ALTER TABLE messages ADD COLUMN looked INTEGER NOT NULL DEFAULT 0;

    -- A line for each event, compressed: `stems` keeps no text, and needs it to delete.
    ALTER TABLE blocks ADD COLUMN stems BLOB;

    -- What a question is matched with. `id` is the message's, and its row in `stems`.
    -- `turn` is the position of its prompt.
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY,
        session INTEGER NOT NULL,
        position INTEGER NOT NULL,
        turn INTEGER NOT NULL,
        size INTEGER NOT NULL
    );
    CREATE INDEX passages_by_turn ON passages (session, turn, size);
    CREATE VIRTUAL TABLE stems USING fts5(
        text, content = '', tokenize = ascii, columnsize = 0
    );
    INSERT INTO stems (stems, rank) VALUES ('hashsize', 16000000), ('automerge', 16);
    CREATE VIRTUAL TABLE stem_places USING fts5vocab(stems, instance);

    -- A row for each hunk of an edit; see meanings.py.
    CREATE TABLE hunks (
        message INTEGER NOT NULL,
        ts TEXT NOT NULL,
        name TEXT NOT NULL,
        path TEXT NOT NULL,
        whole_lines INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX hunks_by_message ON hunks (message);
    CREATE INDEX hunks_by_name ON hunks (name);
    INSERT INTO chores SELECT 'outdated' FROM seen UNION SELECT 'outdated' FROM sessions
    """,
    """
    ALTER TABLE spending RENAME TO earlier_spending;
    CREATE TABLE spending (
        session INTEGER NOT NULL,
        time INTEGER NOT NULL,
        model TEXT NOT NULL,
        tier TEXT NOT NULL,
        region TEXT NOT NULL,
        context INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        cache_read_tokens INTEGER NOT NULL,
        cache_write_tokens INTEGER NOT NULL,
        cache_write_hour_tokens INTEGER NOT NULL,
        web_searches INTEGER NOT NULL,
        PRIMARY KEY (session, time, model, tier, region, context)
    ) WITHOUT ROWID;
    INSERT INTO spending
    SELECT session, time, model, '', '', context, input_tokens, output_tokens,
           cache_read_tokens, cache_write_tokens, cache_write_hour_tokens, 0
    FROM earlier_spending;
    DROP TABLE earlier_spending;
    ALTER TABLE sessions ADD COLUMN stated_cost_usd REAL NOT NULL DEFAULT 0;
    INSERT OR IGNORE INTO chores SELECT 'outdated' FROM sessions
    """,
    """
    -- How many secrets the session was cleaned of; -1 if the sweep must read it again.
    ALTER TABLE sessions ADD COLUMN remembered INTEGER NOT NULL DEFAULT 0;
    -- The size of its file, and a checksum by which to know that the file only grew since.
    ALTER TABLE sessions ADD COLUMN read_to INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sessions ADD COLUMN bookmark INTEGER NOT NULL DEFAULT 0;
    -- To delete a block's stems they are made again, and must be the same.
    ALTER TABLE blocks RENAME stems TO stems_checksum
    """,
]

# Index what only the archive has, and read again what would now read otherwise.
SWEEP = "sweep"
# Remove the traces of deleted text.
SCRUB = "scrub"

# An event's class name, and its fields.
Stored = tuple[str, events.Json]
END = 1 << 62


def open_index() -> sqlite3.Connection:
    path = places.store() / NAME
    if not path.exists() and not is_read_only():
        _create(path)
    return open_database(NAME, MIGRATIONS)


def _create(path: Path) -> None:
    """Only an empty file can be made one that shrinks."""
    with locked(CREATION_LOCK):
        if not path.exists():
            path.touch(mode=0o600)
            with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as database:
                database.executescript(
                    f"PRAGMA auto_vacuum = INCREMENTAL; PRAGMA application_id = {RELEASE}"
                )


def chores(database: sqlite3.Connection) -> set[str]:
    return {row[0] for row in database.execute("SELECT name FROM chores")}


def is_outdated(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA application_id").fetchone()[0] < RELEASE)


def add_chore(database: sqlite3.Connection, name: str) -> None:
    database.execute("INSERT OR IGNORE INTO chores VALUES (?)", (name,))


def finish_chore(database: sqlite3.Connection, name: str) -> None:
    database.execute("DELETE FROM chores WHERE name = ?", (name,))


def scrub(database: sqlite3.Connection) -> None:
    """Deleted words stay in the text tables until those are merged, and in the WAL."""
    for table in (*TEXT_TABLES, STEMS):
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    database.execute("VACUUM")
    remove_damaged_copies()
    busy = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if not busy:
        finish_chore(database, SCRUB)


def discard() -> None:
    """Delete the index, under the lock. The next catch-up builds it again."""
    with locked(CREATION_LOCK):
        for suffix in ("", "-wal", "-shm"):
            Path(f"{places.store() / NAME}{suffix}").unlink(missing_ok=True)
    remove_damaged_copies()


def remove_damaged_copies() -> None:
    """They hold nothing of their own, and `forget` could not reach into them."""
    for path in places.store().glob(f"{NAME}.damaged-*"):
        path.unlink(missing_ok=True)


def shows_damage(error: Exception) -> bool:
    """Our statements are fixed, so one that fails to make sense met a garbled file."""
    if isinstance(error, UnicodeDecodeError):
        return error.object.startswith(b"malformed database")
    if isinstance(error, sqlite3.OperationalError):
        return getattr(error, "sqlite_errorname", "SQLITE_ERROR") == "SQLITE_ERROR"
    return isinstance(error, sqlite3.IntegrityError) or is_damage(error)


def damage(what: str) -> sqlite3.DatabaseError:
    """Damage that SQLite cannot see, in the form of damage that it can."""
    error = sqlite3.DatabaseError(f"{NAME}: {what}")
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error


def pack(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(write_checksum=True).compress(data)


def unpack(data: bytes) -> bytes:
    try:
        return zstandard.decompress(data)
    except (zstandard.ZstdError, TypeError) as error:
        raise damage(str(error)) from None


def stored_events(
    database: sqlite3.Connection, session: int, start: int = 0, stop: int = END
) -> Iterator[Stored]:
    """A few at a time, and without the agents' readers."""
    decode: Callable[[bytes], Stored] = json.loads
    if stop == END:
        # It is quicker, but takes longer to import than a page takes to read.
        from msgspec.json import decode as decode_quickly

        decode = decode_quickly
    rows = database.execute(
        "SELECT first, data FROM blocks WHERE session = :session AND first < :stop"
        " AND first >= (SELECT max(first) FROM blocks"
        "               WHERE session = :session AND first <= :start)"
        " ORDER BY first",
        {"session": session, "start": start, "stop": stop},
    )
    for first, data in rows:
        lines = unpack(data).split(b"\n", stop - first)
        yield from map(decode, lines[max(start - first, 0) : stop - first])


def event_of(stored: Stored) -> events.Event:
    kind, fields = stored
    event: events.Event = getattr(events, kind)(**fields)
    return event
