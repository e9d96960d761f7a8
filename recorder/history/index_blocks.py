"""Reading events from the index, a few at a time and without the clients' readers."""

import json
import sqlite3
from collections.abc import Iterator

import zstandard

from recorder.core.events import Json
from recorder.history import index

# An event's class name, and its fields.
Stored = tuple[str, Json]
END = 1 << 62


def compressor() -> zstandard.ZstdCompressor:
    return zstandard.ZstdCompressor(level=2, write_checksum=True)


def unpack(data: bytes) -> bytes:
    try:
        return zstandard.decompress(data)
    except (zstandard.ZstdError, TypeError) as error:
        raise index.damage(str(error)) from None


def stored_events(
    database: sqlite3.Connection, session: int, start: int = 0, stop: int = END
) -> Iterator[Stored]:
    rows = database.execute(
        "SELECT first, data FROM blocks WHERE session = :session AND first < :stop"
        " AND first >= (SELECT max(first) FROM blocks"
        "               WHERE session = :session AND first <= :start)"
        " ORDER BY first",
        {"session": session, "start": start, "stop": stop},
    )
    for first, data in rows:
        lines = unpack(data).split(b"\n")
        for line in lines[max(start - first, 0) : stop - first]:
            yield json.loads(line)
