"""A session as the index keeps it. This is plain data, so that other processes can make it."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec

from recorder.agents.transcript import Transcript, Usage
from recorder.core import clock
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.history.index import database as index
from recorder.history.index.meanings import meaning_of
from recorder.history.index.words import ROLES, spaced, text_of
from recorder.history.prices import CONTEXT_STEPS
from recorder.store.known_secrets import redactor
from recorder.text.prose import one_line
from recorder.wording.own_words import own_words

# A hit or a page costs one block to read; a larger one compresses better.
BLOCK_BYTES = 400_000
# With its id, this much of an event's text tells a copy from a namesake.
KEY_CHARACTERS = 200
TITLE_LIMIT = 120
# Every time zone's day begins on a quarter of an hour.
SLOT_SECONDS = 900

# Of each block that the index has of a session, by its first event's position.
Checksums = Mapping[int, int]
# Rows of the table `spending`, without their session.
Spending = list[tuple[object, ...]]


class Block(NamedTuple):
    first: int
    checksum: int
    data: bytes
    # For each event: its row of `messages`, from `key` on; its words; and its stems.
    # Plain tuples and lists pass between processes many times faster than named ones.
    messages: list[tuple[Any, ...]]
    words: list[str]
    stems: list[str]
    # Rows of `hunks`, which begin with their event's place in the block.
    hunks: list[tuple[Any, ...]]


class Rows(NamedTuple):
    """All that can fail for one session is done before anything is written."""

    id: str
    # The session's columns that are to be set.
    session: Json
    # Nothing changes before this position. If it is not 0, `spending` is to be added.
    start: int
    blocks: list[Block]
    # The first positions of those from `start` on that stay as they are.
    kept: set[int]
    responses: bytes
    spending: Spending
    # The text of the first prompt, in a session that a user began.
    opening: str = ""


def checksums(database: sqlite3.Connection, session_id: str) -> Checksums:
    rows = database.execute(
        "SELECT first, checksum FROM blocks JOIN sessions ON number = session"
        " WHERE id = ?",
        (session_id,),
    )
    return dict(map(tuple, rows))


def whole(transcript: Transcript, present: Checksums) -> Rows:
    events = transcript.events
    prompts = {at: each for at, each in enumerate(events) if isinstance(each, Prompt)}
    title = transcript.title
    titling = (at for at, prompt in prompts.items() if own_words(prompt.text) == title)
    session = _counts(transcript) | {
        "id": transcript.id,
        "agent": transcript.agent,
        "project": transcript.project,
        "title": shortened(title),
        "titled_by": next(titling, None),
        "started_at": transcript.started_at,
        "ended_at": transcript.ended_at,
        "parent_id": transcript.parent_id,
        "forked_from": transcript.forked_from,
        "named_origin": transcript.forked_from,
    }
    first = next(iter(prompts.values()), None)
    return Rows(
        transcript.id,
        session,
        0,
        *_blocks(transcript, events, 0, present),
        _packed(transcript.usage),
        spending(transcript.usage),
        first.text
        if first and not first.inherited and not transcript.parent_id
        else "",
    )


def continued(
    database: sqlite3.Connection,
    row: sqlite3.Row,
    before: Transcript,
    after: Transcript,
) -> Rows | None:
    """`before` and `after` are a session's last turns, without and with what was added.

    None unless the index ends as `before` does, which shows that those turns read alone
    as they do within the whole session.
    """
    present = checksums(database, row["id"])
    position = row["events"] - len(before.events)
    start = max((first for first in present if first <= position), default=0)
    stored = index.stored_events(database, row["number"], start)
    events = list(map(index.event_of, stored))
    earlier, last = events[: position - start], events[position - start :]
    responses = responses_of(database, row["number"])
    # Read alone, the turns may begin with a repeat of the response before them.
    replaced, added = before.usage[1:], after.usage[1:]
    staying = len(responses) - len(replaced)
    known = {event.id for event in before.events}
    if (
        not start
        or list(map(line_of, last)) != list(map(line_of, before.events))
        or not replaced
        or after.usage[0] != before.usage[0]
        or responses[staying:] != replaced
        or (after.title != before.title and shortened(after.title) != row["title"])
        or holds_any(database, (each for each in after.events if each.id not in known))
    ):
        return None
    old, new = _counts(before), _counts(after)
    session = {name: row[name] - old[name] + new[name] for name in new}
    session["stated_cost_usd"] = after.stated_cost_usd or row["stated_cost_usd"]
    session["started_at"] = min(row["started_at"], after.started_at)
    session["ended_at"] = max(row["ended_at"], after.ended_at)
    return Rows(
        row["id"],
        session,
        start,
        *_blocks(after, earlier + after.events, start, present),
        _packed(responses[:staying] + added),
        spending(added) + spending(replaced, sign=-1),
    )


def changed(events: list[Event], present: Checksums) -> Iterator[int]:
    """The positions of the events that the index does not have as they are."""
    for first, lines in _runs(events, 0):
        if present.get(first) != zlib.crc32(b"\n".join(lines)):
            yield from range(first, first + len(lines))


def holds_any(database: sqlite3.Connection, events: Iterable[Event]) -> bool:
    keys = (_key(event.id, text_of(vars(event))) for event in events)
    query = "SELECT 1 FROM messages WHERE key = ?"
    return any(database.execute(query, (key,)).fetchone() for key in keys)


def line_of(event: Event) -> bytes:
    return msgspec.json.encode((type(event).__name__, vars(event)))


def shortened(title: str) -> str:
    return one_line(redactor().shorten(title, TITLE_LIMIT))


def _counts(transcript: Transcript) -> Json:
    calls = [event for event in transcript.events if isinstance(event, ToolCall)]
    prompts = [event for event in transcript.events if isinstance(event, Prompt)]
    return {
        "events": len(transcript.events),
        "prompts": sum(prompt.origin != "notification" for prompt in prompts),
        "tool_calls": len(calls),
        "failures": sum(call.result == "failed" for call in calls),
        "damaged_records": transcript.damaged_records,
        "unknown_records": transcript.unknown_records,
        "stated_cost_usd": transcript.stated_cost_usd,
    }


def _blocks(
    transcript: Transcript, events: list[Event], start: int, present: Checksums
) -> tuple[list[Block], set[int]]:
    """Of the events from the position `start` on: the new blocks, and those that stay."""
    blocks, kept = [], set()
    for first, lines in _runs(events, start):
        data = b"\n".join(lines)
        checksum = zlib.crc32(data)
        if present.get(first) == checksum:
            kept.add(first)
        else:
            blocks.append(Block(first, checksum, index.pack(data), [], [], [], []))
            _describe(
                blocks[-1],
                events[first - start : first - start + len(lines)],
                transcript,
            )
    return blocks, kept


def _runs(events: list[Event], first: int) -> Iterator[tuple[int, list[bytes]]]:
    lines: list[bytes] = []
    size = 0
    for line in map(line_of, events):
        if lines and size + len(line) > BLOCK_BYTES:
            yield first, lines
            first, lines, size = first + len(lines), [], 0
        lines.append(line)
        size += len(line)
    if lines:
        yield first, lines


def _describe(block: Block, events: list[Event], transcript: Transcript) -> None:
    for place, event in enumerate(events):
        kind, text = type(event).__name__, text_of(vars(event))
        stems, looked, hunks = meaning_of(event, transcript.project)
        key = _key(event.id or f"{transcript.id} {block.first + place}", text)
        ts = event.ts or transcript.started_at
        failed = isinstance(event, ToolCall) and event.result == "failed"
        time = int(clock.seconds(ts))
        block.messages.append((key, kind, event.status, time, failed, looked))
        block.words.append(spaced(text) if kind in ROLES else "")
        block.stems.append(stems)
        block.hunks.extend((place, ts, *hunk) for hunk in hunks)


def _key(name: str, text: str) -> int:
    digest = blake2b(f"{name} {text[:KEY_CHARACTERS]}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _packed(responses: list[Usage]) -> bytes:
    return index.pack(msgspec.json.encode(responses))


def responses_of(database: sqlite3.Connection, session: int) -> list[Usage]:
    query = "SELECT data FROM responses WHERE session = ?"
    [(data,)] = database.execute(query, (session,))
    return msgspec.json.decode(index.unpack(data), type=list[Usage])


def spending(responses: Iterable[Usage], sign: int = 1) -> Spending:
    """The sums of tokens for each stretch of time and each price."""
    groups: dict[tuple[object, ...], list[Sequence[int]]] = {}
    for usage in responses:
        context = (
            usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        )
        step = next((step for step in CONTEXT_STEPS if context > step), 0)
        slot = int(clock.seconds(usage.ts)) // SLOT_SECONDS * SLOT_SECONDS
        tokens = (
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
            usage.cache_write_hour_tokens,
            usage.web_searches,
        )
        terms = (slot, usage.model, usage.tier, usage.region, step)
        groups.setdefault(terms, []).append(tokens)
    return [
        (*terms, *(sign * sum(column) for column in zip(*tokens, strict=True)))
        for terms, tokens in groups.items()
    ]
