"""Putting sessions into the index and taking them out. The caller holds the lock."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b

import msgspec

from recorder.core import clock
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.history import index, index_forks, index_usage
from recorder.history.index_blocks import END, compressor, stored_events
from recorder.history.search_text import ROLES, TABLES, spaced, text_of
from recorder.sources.transcript import Transcript
from recorder.store.known_secrets import redactor

# A hit or a page costs one block to read; a larger one compresses better.
BLOCK_BYTES = 256_000
TITLE_LIMIT = 120
# With its id, this much of an event's text tells a copy from a namesake.
KEY_CHARACTERS = 200


@dataclass
class Block:
    first: int
    stop: int
    checksum: int
    # None where the index already has this very block.
    data: bytes | None


@dataclass
class Prepared:
    """All that can fail for one session is done before anything is written."""

    transcript: Transcript
    row: Json
    blocks: list[Block]
    responses: bytes
    size: int


def prepare(
    database: sqlite3.Connection, transcript: Transcript, opened_at: str
) -> Prepared:
    rows = database.execute(
        "SELECT first, checksum FROM blocks JOIN sessions ON number = session"
        " WHERE id = ?",
        (transcript.id,),
    )
    present = dict(map(tuple, rows))
    compress = compressor().compress
    blocks = []
    first = size = 0
    for lines in _runs(transcript.events):
        raw = b"\n".join(lines)
        checksum = zlib.crc32(raw)
        data = None if present.get(first) == checksum else compress(raw)
        blocks.append(Block(first, first + len(lines), checksum, data))
        first += len(lines)
        size += len(raw)
    row = _row(transcript) | {"opened_at": opened_at or transcript.started_at}
    return Prepared(transcript, row, blocks, index_usage.packed(transcript.usage), size)


def _runs(events: list[Event]) -> Iterator[list[bytes]]:
    encode = msgspec.json.Encoder().encode
    lines: list[bytes] = []
    size = 0
    for event in events:
        line = encode((type(event).__name__, vars(event)))
        if lines and size + len(line) > BLOCK_BYTES:
            yield lines
            lines, size = [], 0
        lines.append(line)
        size += len(line)
    if lines:
        yield lines


def _row(transcript: Transcript) -> Json:
    calls = [event for event in transcript.events if isinstance(event, ToolCall)]
    prompts = [event for event in transcript.events if isinstance(event, Prompt)]
    title = redactor().shorten(transcript.title, TITLE_LIMIT)
    return {
        "id": transcript.id,
        "agent": transcript.agent,
        "project": transcript.project,
        "title": " ".join(title.split()),
        "started_at": transcript.started_at,
        "ended_at": transcript.ended_at,
        "parent_id": transcript.parent_id,
        "forked_from": transcript.forked_from,
        "named_origin": transcript.forked_from,
        "events": len(transcript.events),
        "prompts": sum(prompt.origin != "notification" for prompt in prompts),
        "tool_calls": len(calls),
        "failures": sum(call.result == "failed" for call in calls),
        "damaged_records": transcript.damaged_records,
        "unknown_records": transcript.unknown_records,
    }


def write(database: sqlite3.Connection, batch: list[Prepared]) -> None:
    """Within a transaction. Only blocks that changed are indexed again."""
    related: set[int] = set()
    numbers = []
    for prepared in batch:
        session = _put_session(database, prepared)
        numbers.append(session)
        related |= index_forks.relatives(database, session)
        unchanged = {block.first for block in prepared.blocks if block.data is None}
        _remove_blocks(database, session, unchanged)
    # Nothing else is written in between, so the text tables get one new segment.
    messages: list[tuple[object, ...]] = []
    [(last_id,)] = database.execute("SELECT coalesce(max(id), 0) FROM messages")
    for session, prepared in zip(numbers, batch, strict=True):
        for position in _new_positions(prepared):
            event = prepared.transcript.events[position]
            kind, text = type(event).__name__, text_of(vars(event))
            last_id += 1
            if kind in ROLES:
                database.execute(
                    f"INSERT INTO {TABLES[ROLES[kind]]} (rowid, text) VALUES (?, ?)",
                    (last_id, spaced(text)),
                )
            name = event.id or f"{prepared.transcript.id} {position}"
            failed = isinstance(event, ToolCall) and event.result == "failed"
            time = int(clock.seconds(event.ts or prepared.transcript.started_at))
            place = (last_id, session, position, _key(name, text))
            messages.append((*place, kind, event.status, time, failed))
    database.executemany(
        "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, FALSE)", messages
    )
    for session, prepared in zip(numbers, batch, strict=True):
        _put_blocks(database, session, prepared.blocks)
        if index_forks.relatives(database, session) or session in related:
            related.add(session)
    index_forks.link(database, related)


def _put_session(database: sqlite3.Connection, prepared: Prepared) -> int:
    columns = ", ".join(prepared.row)
    values = ", ".join(f":{column}" for column in prepared.row)
    [(session,)] = database.execute(
        f"INSERT INTO sessions ({columns}) VALUES ({values})"
        f" ON CONFLICT (id) DO UPDATE SET ({columns}) = ({values}) RETURNING number",
        prepared.row,
    )
    database.execute(
        "INSERT OR REPLACE INTO responses VALUES (?, ?)", (session, prepared.responses)
    )
    index_usage.set_spending(database, session, prepared.transcript.usage)
    return int(session)


def _new_positions(prepared: Prepared) -> Iterator[int]:
    for block in prepared.blocks:
        if block.data is not None:
            yield from range(block.first, block.stop)


def _key(name: str, text: str) -> int:
    digest = blake2b(f"{name} {text[:KEY_CHARACTERS]}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def holds_any(database: sqlite3.Connection, events: Iterable[Event]) -> bool:
    keys = (_key(event.id, text_of(vars(event))) for event in events)
    query = "SELECT 1 FROM messages WHERE key = ?"
    return any(database.execute(query, (key,)).fetchone() for key in keys)


def _put_blocks(
    database: sqlite3.Connection, session: int, blocks: list[Block]
) -> None:
    database.executemany(
        "INSERT INTO blocks VALUES (?, ?, ?, ?)",
        (
            (session, block.first, block.checksum, block.data)
            for block in blocks
            if block.data is not None
        ),
    )


def _remove_blocks(database: sqlite3.Connection, session: int, but: set[int]) -> None:
    rows = database.execute("SELECT first FROM blocks WHERE session = ?", (session,))
    firsts = sorted(row[0] for row in rows)
    for first, stop in zip(firsts, [*firsts[1:], END], strict=False):
        if first in but:
            continue
        within = "WHERE session = ? AND position >= ? AND position < ?"
        place = (session, first, stop)
        ids = database.execute(
            f"SELECT id FROM messages {within} ORDER BY position", place
        ).fetchall()
        events = list(stored_events(database, session, first, stop))
        if len(ids) != len(events):
            raise index.damage("a block and its messages disagree")
        for (row_id,), (kind, fields) in zip(ids, events, strict=True):
            if kind in ROLES:
                table = TABLES[ROLES[kind]]
                database.execute(
                    f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)",
                    (row_id, spaced(text_of(fields))),
                )
        database.execute(f"DELETE FROM messages {within}", place)
        database.execute(
            "DELETE FROM blocks WHERE session = ? AND first = ?", place[:2]
        )


def remove(database: sqlite3.Connection, session_ids: Iterable[str]) -> None:
    """Within a transaction. What they shared passes to their relatives."""
    numbers = {
        row[0]
        for session_id in session_ids
        for row in database.execute(
            "SELECT number FROM sessions WHERE id = ?", (session_id,)
        )
    }
    related: set[int] = set()
    for session in numbers:
        related |= index_forks.relatives(database, session)
        _remove_blocks(database, session, set())
        database.execute("DELETE FROM responses WHERE session = ?", (session,))
        database.execute("DELETE FROM spending WHERE session = ?", (session,))
        database.execute("DELETE FROM sessions WHERE number = ?", (session,))
    index_forks.link(database, related - numbers)


def remove_dependants(database: sqlite3.Connection, session_ids: Iterable[str]) -> None:
    """A Codex fork copies nothing: its beginning is read from its origin's files. When
    those come or go, the sweep reads the fork again."""
    origins = list(session_ids)
    dependants: list[str] = []
    for origin in origins:
        rows = database.execute(
            "SELECT id FROM sessions WHERE named_origin = ? AND agent = 'codex'",
            (origin,),
        )
        forks = [row[0] for row in rows if row[0] not in dependants]
        dependants += forks
        origins += forks
    if dependants:
        remove(database, dependants)
        index.add_chore(database, index.SWEEP)
