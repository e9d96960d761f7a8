"""Putting sessions into the index. The caller holds the lock."""

import sqlite3
import zlib
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from threading import Thread

import msgspec

from recorder.agents import registry
from recorder.agents.transcript import Transcript
from recorder.core import clock
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.history.index import database as index
from recorder.history.index import forks, titles, usage, words
from recorder.history.index.database import compressor
from recorder.history.index.meanings import Meaning, meaning_of
from recorder.history.index.removal import (
    remove_blocks,
    remove_dependants,
)
from recorder.history.index.words import ROLES, TABLES, text_of
from recorder.store.projects import project_key

# A hit or a page costs one block to read; a larger one compresses better.
BLOCK_BYTES = 256_000
# With its id, this much of an event's text tells a copy from a namesake.
KEY_CHARACTERS = 200
BATCH_BYTES = 12_000_000
DEEPEST_SUBAGENT = 10
# A subagent may work in a worktree of its own, but belongs where its parent does.
ADOPT = """
    UPDATE sessions SET project = up.project, repository = up.repository
    FROM sessions up WHERE up.id = sessions.parent_id
    AND (up.project, up.repository) != (sessions.project, sessions.repository)
"""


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
    # For the events of those blocks that have data, by position.
    meanings: dict[int, Meaning]
    size: int
    is_new: bool


def prepare(
    database: sqlite3.Connection, transcript: Transcript, opened_at: str
) -> Prepared:
    present = _checksums(database, transcript.id)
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
    responses = usage.packed(transcript.usage)
    meanings = {
        position: meaning_of(transcript.events[position], transcript.project)
        for block in blocks
        if block.data is not None
        for position in range(block.first, block.stop)
    }
    return Prepared(transcript, row, blocks, responses, meanings, size, not present)


def changes_to(
    database: sqlite3.Connection, session_id: str
) -> Callable[[list[Event]], Iterator[int]] | None:
    """Gives the positions of the events that the index does not have as they are.

    None if it has none of the session's.
    """
    present = _checksums(database, session_id)

    def changed(events: list[Event]) -> Iterator[int]:
        first = 0
        for lines in _runs(events):
            if present.get(first) != zlib.crc32(b"\n".join(lines)):
                yield from range(first, first + len(lines))
            first += len(lines)

    return changed if present else None


def _checksums(database: sqlite3.Connection, session_id: str) -> dict[int, int]:
    """Of each block, by its first event's position."""
    rows = database.execute(
        "SELECT first, checksum FROM blocks JOIN sessions ON number = session"
        " WHERE id = ?",
        (session_id,),
    )
    return dict(map(tuple, rows))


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
    return {
        "id": transcript.id,
        "agent": transcript.agent,
        "project": transcript.project,
        "repository": project_key(transcript.project, transcript.started_at),
        "title": titles.shortened(transcript.title),
        "titled_by": titles.origin(transcript),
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
        "stated_cost_usd": transcript.stated_cost_usd,
    }


def write(database: sqlite3.Connection, batch: list[Prepared]) -> None:
    """Within a transaction, before `words.flush`. Unchanged blocks are left alone."""
    arrivals = [
        prepared.transcript.id
        for prepared in batch
        if prepared.is_new
        and registry.agent(prepared.transcript.agent).forks_share_files
    ]
    remove_dependants(database, arrivals)
    additions = words.Additions(database)
    related: set[int] = set()
    for prepared in batch:
        session = _put_session(database, prepared)
        former = forks.relatives(database, session)
        unchanged = {block.first for block in prepared.blocks if block.data is None}
        remove_blocks(database, session, but=unchanged)
        rows = _Rows(database, additions, session, prepared)
        for block in prepared.blocks:
            if block.data is not None:
                rows.put_block(block)
        if former or forks.relatives(database, session):
            related |= former | {session}
    forks.link(database, related)
    titles.settle(database, [prepared.transcript for prepared in batch])
    for _ in range(DEEPEST_SUBAGENT if batch else 0):
        if not database.execute(ADOPT).rowcount:
            break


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
    usage.set_spending(database, session, prepared.transcript.usage)
    return int(session)


class _Rows:
    """Writes the rows of one session."""

    def __init__(
        self,
        database: sqlite3.Connection,
        additions: words.Additions,
        session: int,
        prepared: Prepared,
    ) -> None:
        self._database = database
        self._additions = additions
        self._session = session
        self._prepared = prepared
        events = enumerate(prepared.transcript.events)
        self._turns = [0, *(at for at, event in events if isinstance(event, Prompt))]

    def put_block(self, block: Block) -> None:
        database, transcript = self._database, self._prepared.transcript
        meanings = self._prepared.meanings
        stems = "\n".join(meanings[at].stems for at in range(block.first, block.stop))
        database.execute(
            "INSERT INTO blocks VALUES (?, ?, ?, ?, ?)",
            (
                self._session,
                block.first,
                block.checksum,
                block.data,
                compressor().compress(stems.encode()),
            ),
        )
        [(row_id,)] = database.execute("SELECT coalesce(max(id), 0) FROM messages")
        messages = []
        hunks = []
        for position in range(block.first, block.stop):
            event = transcript.events[position]
            meaning = meanings[position]
            kind, text = type(event).__name__, text_of(vars(event))
            row_id += 1
            if kind in ROLES:
                self._additions.add(TABLES[ROLES[kind]], row_id, words.spaced(text))
            self._put_passage(row_id, position, meaning.stems)
            ts = event.ts or transcript.started_at
            hunks += [(row_id, ts, *hunk) for hunk in meaning.hunks]
            key = _key(event.id or f"{transcript.id} {position}", text)
            failed = isinstance(event, ToolCall) and event.result == "failed"
            time = int(clock.seconds(ts))
            place = (row_id, self._session, position)
            messages.append(
                (*place, key, kind, event.status, time, failed, meaning.looked)
            )
        database.executemany(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, FALSE, ?)", messages
        )
        database.executemany("INSERT INTO hunks VALUES (?, ?, ?, ?, ?, ?)", hunks)

    def _put_passage(self, row_id: int, position: int, stems: str) -> None:
        if stems:
            turn = self._turns[bisect(self._turns, position) - 1]
            self._database.execute(
                "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
                (row_id, self._session, position, turn, stems.count(" ") + 1),
            )
            self._additions.add(index.STEMS, row_id, stems)


def _key(name: str, text: str) -> int:
    digest = blake2b(f"{name} {text[:KEY_CHARACTERS]}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def holds_any(database: sqlite3.Connection, events: Iterable[Event]) -> bool:
    keys = (_key(event.id, text_of(vars(event))) for event in events)
    query = "SELECT 1 FROM messages WHERE key = ?"
    return any(database.execute(query, (key,)).fetchone() for key in keys)


class Batches:
    """Writes sessions in batches, each one transaction. Close it, also after a failure:
    that rolls back what was not committed.

    Splitting text into words is a third of all the work, and SQLite does it without the
    interpreter's lock. So a thread finishes one batch while the next is being read.
    """

    def __init__(self) -> None:
        self._database = index.open_index()
        self._database.executescript(
            "PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY"
        )
        self._thread: Thread | None = None
        self._failure: sqlite3.Error | None = None
        self._sessions: list[Prepared] = []
        self._size = 0
        self._statements: list[tuple[str, tuple[object, ...]]] = []

    def add(self, prepared: Prepared) -> None:
        self._sessions.append(prepared)
        self._size += prepared.size

    def add_statement(self, statement: str, *values: object) -> None:
        """It takes effect together with the sessions that were added before it."""
        self._statements.append((statement, values))

    def commit_if_full(self) -> None:
        if self._size > BATCH_BYTES:
            self._write()
            self._thread = Thread(target=self._finish)
            self._thread.start()

    def commit(self) -> None:
        self._write()
        self._finish()
        self._wait()

    def close(self) -> None:
        if self._thread:
            self._thread.join()
        self._database.close()

    def _write(self) -> None:
        self._wait()
        self._database.execute("BEGIN IMMEDIATE")
        write(self._database, self._sessions)
        for statement, values in self._statements:
            self._database.execute(statement, values)
        self._sessions, self._size, self._statements = [], 0, []

    def _finish(self) -> None:
        try:
            words.flush(self._database)
            self._database.execute("COMMIT")
        except sqlite3.Error as error:
            self._failure = error

    def _wait(self) -> None:
        if self._thread:
            self._thread.join()
        if self._failure:
            raise self._failure
