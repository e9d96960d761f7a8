"""OpenCode's one database, as a log of JSON lines for each session.

It also holds the user's credentials, so it is never copied, and a connection of ours can
read only the tables that are named here. The `event` table has every change, also of what
an undo has since deleted; so a session's lines only ever grow.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recorder.agents.fields import json_object, mapping, text, time_in
from recorder.core.events import Json
from recorder.store.database import address_of

TABLES = ("session", "message", "part", "event", "event_sequence", "sqlite_master")
SESSION_FIELDS = ("directory", "parentID", "title", "revert")
BUSY_SECONDS = 2


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Its faults are those of a file, and not of our own store."""
    try:
        address = f"{address_of(path)}?mode=ro"
        with closing(
            sqlite3.connect(address, timeout=BUSY_SECONDS, uri=True)
        ) as database:
            database.set_authorizer(_authorise)
            database.text_factory = lambda raw: raw.decode("utf-8", "replace")
            yield database
    except sqlite3.Error as error:
        raise OSError(0, f"OpenCode's database cannot be read: {error}") from None


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    is_allowed = action != sqlite3.SQLITE_READ or table in TABLES
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _has_events(database: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM sqlite_master WHERE name = 'event_sequence'"
    return bool(database.execute(query).fetchone())


def sessions(path: Path) -> list[tuple[str, str, str]]:
    """Each one's id, its parent's, and a stamp that changes with it."""
    with opened(path) as database:
        changes = {}
        if _has_events(database):
            changes = dict(
                database.execute("SELECT aggregate_id, seq FROM event_sequence")
            )
        rows = database.execute("SELECT id, parent_id, time_updated FROM session")
        return [
            (id, parent or "", f"{time} {changes.get(id)}") for id, parent, time in rows
        ]


def lines(path: Path, session_id: str) -> Iterator[bytes]:
    """Each has a `timestamp`, and one of `session`, `message`, `part` and `removed`."""
    with opened(path) as database:
        database.execute("BEGIN")
        logged = list(_logged(database, session_id)) if _has_events(database) else []
        known = set(map(_id_of, logged))
        # Sessions from before the client kept events have only their rows.
        stored = _stored(database, session_id)
        unlogged = [record for record in stored if _id_of(record) not in known]
    for record in unlogged + logged:
        yield json.dumps(record, ensure_ascii=False).encode() + b"\n"


def _id_of(record: Json) -> str:
    return text(next(iter(record.values())), "id")


def _logged(database: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    query = "SELECT type, data FROM event WHERE aggregate_id = ? ORDER BY seq"
    # The client writes a thing again with each change, however slight.
    latest: dict[str, Json] = {}
    for kind, data in database.execute(query, (session_id,)):
        if not (record := _record(kind, json_object(data))):
            continue
        thing = next(iter(record.values()))
        if latest.get(_id_of(record)) != thing:
            latest[_id_of(record)] = thing
            yield record


def _record(kind: str, data: Json) -> Json | None:
    info, part = mapping(data, "info"), mapping(data, "part")
    if kind.startswith(("session.created", "session.updated")):
        return _session(info)
    if kind.startswith("message.updated"):
        return _message(info)
    if kind.startswith("message.part.updated"):
        return _part(part, time_in(data, "time"))
    if kind.startswith("message.removed"):
        return {"removed": {"messageID": data.get("messageID")}}
    return None


def _stored(database: sqlite3.Connection, session_id: str) -> Iterator[Json]:
    query = "SELECT directory, parent_id, title, revert, time_created FROM session WHERE id = ?"
    for *fields, revert, created in database.execute(query, (session_id,)):
        info = dict(zip(SESSION_FIELDS, [*fields, json_object(revert)], strict=True))
        yield _session(info | {"id": session_id, "time": {"created": created}})
    query = (
        "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    )
    for message_id, data in database.execute(query, (session_id,)).fetchall():
        yield _message(json_object(data) | {"id": message_id})
        query = (
            "SELECT id, time_updated, data FROM part WHERE message_id = ? ORDER BY id"
        )
        for id, updated, data in database.execute(query, (message_id,)):
            part = json_object(data) | {"id": id, "messageID": message_id}
            if record := _part(part, time_in({"time": updated}, "time")):
                yield record


def _session(info: Json) -> Json:
    session = {key: info.get(key) for key in ("id", *SESSION_FIELDS)}
    session["revert"] = text(mapping(info, "revert"), "messageID")
    return {"session": session, "timestamp": time_in(mapping(info, "time"), "created")}


def _message(info: Json) -> Json:
    """A prompt's `summary` is a copy of its turn's diffs; an answer's marks a compaction."""
    message = info | {"summary": info.get("summary") is True}
    return {"message": message, "timestamp": time_in(mapping(info, "time"), "created")}


def _part(part: Json, time: str) -> Json | None:
    """Not each piece of a command's output while it runs, nor the client's own marks."""
    state = mapping(part, "state")
    if state.get("status") == "running":
        part = part | {"state": {"status": "running", "input": state.get("input")}}
    is_wanted = part.get("type") in ("text", "reasoning", "tool", "file", "compaction")
    if not is_wanted or state.get("status") == "pending" or part.get("text") == "":
        return None
    return {"part": part, "timestamp": time}
