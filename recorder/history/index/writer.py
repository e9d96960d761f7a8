"""Putting sessions into the index and taking them out, within the caller's transaction."""

import json
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from recorder.agents import registry
from recorder.core.events import Json
from recorder.history.index import database as index
from recorder.history.index import rows
from recorder.history.index.database import END, STEMS, stored_events
from recorder.history.index.meanings import meaning_of
from recorder.history.index.rows import Block, Rows
from recorder.history.index.words import ROLES, TABLES, spaced, text_of
from recorder.store.database import transaction
from recorder.store.known_secrets import redactor
from recorder.store.projects import project_key
from recorder.text.prose import heading
from recorder.wording.own_words import plan_in
from recorder.wording.recurring import open_recurring

DEEPEST_SUBAGENT = 10
# A subagent may work in a worktree of its own, but belongs where its parent does.
ADOPT = """
    UPDATE sessions SET project = up.project, repository = up.repository
    FROM sessions up WHERE up.id = sessions.parent_id
    AND (up.project, up.repository) != (sessions.project, sessions.repository)
"""
# A fork may copy nothing: its beginning is then read from its origin's files.
DEPENDANTS = """
    WITH RECURSIVE below (id) AS (
        SELECT :id UNION SELECT fork.id
        FROM sessions fork JOIN below ON fork.named_origin = below.id
        WHERE fork.agent IN (SELECT value FROM json_each(:agents))
    ) SELECT id FROM below WHERE id != :id
"""
# What a session or one of its subagents shows to be secret must leave them all.
KNEW_LESS = """
    WITH family AS (SELECT id, remembered FROM sessions WHERE id = :owner OR parent_id = :owner)
    SELECT id FROM family WHERE remembered < (SELECT max(remembered) FROM family)
"""
LAST_PROMPT = """
    SELECT coalesce(max(position), 0) FROM messages
    WHERE session = ? AND position < ? AND kind = 'Prompt'
"""
RELATIVES = """
    SELECT DISTINCT other.session
    FROM messages own CROSS JOIN messages other ON other.key = own.key
    WHERE own.session = ? AND own.position >= ? AND other.session != own.session
"""
SUMS = (
    *("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"),
    *("cache_write_hour_tokens", "web_searches"),
)
SPEND = f"""
    INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET {", ".join(f"{name} = {name} + excluded.{name}" for name in SUMS)}
"""

# What is to be added to each text table: a row's id, and its text.
Texts = defaultdict[str, list[tuple[int, str]]]


def write(database: sqlite3.Connection, batch: list[Rows]) -> None:
    """The batch must hold no session twice."""
    texts: Texts = defaultdict(list)
    related: set[int] = set()
    for each in batch:
        session = _put_session(database, each.id, each.session)
        former = _relatives(database, session, each.start)
        _remove_blocks(database, session, each.start, each.kept)
        for block in each.blocks:
            _put_block(database, session, block, texts)
        database.execute(
            "INSERT OR REPLACE INTO responses VALUES (?, ?)", (session, each.responses)
        )
        _spend(database, session, each.spending, anew=not each.start)
        if former or _relatives(database, session, each.start):
            related |= former | {session}
    _link(database, related)
    _settle_titles(database, batch)
    for _ in range(DEEPEST_SUBAGENT if batch else 0):
        if not database.execute(ADOPT).rowcount:
            break
    # Last, since any other statement may make a text table write out a small segment.
    for table, added in texts.items():
        database.executemany(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", added)


def remove(database: sqlite3.Connection, session_ids: Collection[str]) -> None:
    """What they shared passes to their relatives. Forks that drew on them are swept anew."""
    dependants = [fork for name in session_ids for fork in _dependants(database, name)]
    if dependants:
        index.add_chore(database, index.SWEEP)
    numbers = {_number(database, name) for name in (*session_ids, *dependants)} - {0}
    related: set[int] = set()
    for session in numbers:
        related |= _relatives(database, session)
        _remove_blocks(database, session, 0, ())
        database.execute("DELETE FROM responses WHERE session = ?", (session,))
        database.execute("DELETE FROM spending WHERE session = ?", (session,))
        database.execute("DELETE FROM sessions WHERE number = ?", (session,))
    _link(database, related - numbers)


def _number(database: sqlite3.Connection, session_id: str) -> int:
    query = "SELECT coalesce(max(number), 0) FROM sessions WHERE id = ?"
    return int(database.execute(query, (session_id,)).fetchone()[0])


def _dependants(database: sqlite3.Connection, session_id: str) -> list[str]:
    agents = [name for name in registry.NAMES if registry.agent(name).forks_share_files]
    values = {"id": session_id, "agents": json.dumps(agents)}
    return [fork for (fork,) in database.execute(DEPENDANTS, values)]


def _put_session(database: sqlite3.Connection, session_id: str, row: Json) -> int:
    """Also marks the sessions that would now read otherwise, for the sweep."""
    if "project" in row:
        row = row | {"repository": project_key(row["project"], row["started_at"])}
    columns, places = ", ".join(row), ", ".join(f":{column}" for column in row)
    stale = []
    if number := _number(database, session_id):
        assignment = f"({columns}) = ({places})"
        database.execute(
            f"UPDATE sessions SET {assignment} WHERE number = {number}", row
        )
    else:
        database.execute(f"INSERT INTO sessions ({columns}) VALUES ({places})", row)
        stale = _dependants(database, session_id)
    owner = row.get("parent_id") or session_id
    stale += [name for (name,) in database.execute(KNEW_LESS, {"owner": owner})]
    for name in stale:
        database.execute("UPDATE sessions SET remembered = -1 WHERE id = ?", (name,))
        index.add_chore(database, index.SWEEP)
    return _number(database, session_id)


def _put_block(
    database: sqlite3.Connection, session: int, block: Block, texts: Texts
) -> None:
    [(first_id,)] = database.execute("SELECT coalesce(max(id), 0) + 1 FROM messages")
    [(turn,)] = database.execute(LAST_PROMPT, (session, block.first))
    messages, passages = [], []
    for place, message in enumerate(block.messages):
        row_id, position, kind = first_id + place, block.first + place, message[1]
        messages.append((row_id, session, position, *message))
        if kind == "Prompt":
            turn = position
        if kind in ROLES:
            texts[TABLES[ROLES[kind]]].append((row_id, block.words[place]))
        if stems := block.stems[place]:
            texts[STEMS].append((row_id, stems))
            passages.append((row_id, session, position, turn, stems.count(" ") + 1))
    hunks = [(first_id + place, *hunk) for place, *hunk in block.hunks]
    database.execute(
        "INSERT INTO blocks VALUES (?, ?, ?, ?, ?)",
        (session, block.first, block.checksum, block.data, _checksum(block.stems)),
    )
    database.executemany(
        "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, FALSE, ?)", messages
    )
    database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", passages)
    database.executemany("INSERT INTO hunks VALUES (?, ?, ?, ?, ?, ?)", hunks)


def _remove_blocks(
    database: sqlite3.Connection, session: int, start: int, kept: Collection[int]
) -> None:
    """Those from the position `start` on, but for the `kept`."""
    query = "SELECT first FROM blocks WHERE session = ? AND first >= ? ORDER BY first"
    firsts = [first for (first,) in database.execute(query, (session, start))]
    deletions: Texts = defaultdict(list)
    for first, stop in zip(firsts, [*firsts[1:], END], strict=False):
        if first in kept:
            continue
        events = list(stored_events(database, session, first, stop))
        [(checksum,)] = database.execute(
            "DELETE FROM blocks WHERE session = ? AND first = ? RETURNING stems_checksum",
            (session, first),
        )
        all_stems = [meaning_of(index.event_of(each), "").stems for each in events]
        deleted = database.execute(
            "DELETE FROM messages WHERE session = ? AND position >= ? AND position < ?"
            " RETURNING id",
            (session, first, stop),
        )
        ids = sorted(row_id for (row_id,) in deleted)
        if len(ids) != len(events) or _checksum(all_stems) != checksum:
            raise index.damage("a block and its messages disagree")
        for row_id, (kind, fields), stems in zip(ids, events, all_stems, strict=True):
            if kind in ROLES:
                deletions[TABLES[ROLES[kind]]].append((row_id, spaced(text_of(fields))))
            if stems:
                deletions[STEMS].append((row_id, stems))
        database.executemany("DELETE FROM hunks WHERE message = ?", zip(ids))
        database.executemany("DELETE FROM passages WHERE id = ?", zip(ids))
    # A text table keeps no text, so it must be given a row's again to delete it.
    for table, removed in deletions.items():
        database.executemany(
            f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)",
            removed,
        )


def _checksum(stems: list[str]) -> int:
    return zlib.crc32("\n".join(stems).encode())


def _spend(
    database: sqlite3.Connection, session: int, spending: rows.Spending, *, anew: bool
) -> None:
    database.execute("DELETE FROM spending WHERE session = ? AND ?", (session, anew))
    database.executemany(SPEND, ((session, *row) for row in spending))
    database.execute(
        f"DELETE FROM spending WHERE session = ? AND NOT ({' OR '.join(SUMS)})",
        (session,),
    )


def _settle_titles(database: sqlite3.Connection, batch: list[Rows]) -> None:
    """Text that opens session after session is an app's, and leaves earlier titles too."""
    affected = {each.id for each in batch if not each.start}
    query = "SELECT number, titled_by FROM sessions WHERE id = ? AND titled_by >= 0"
    with open_recurring() as recurring, transaction(recurring.database):
        for each in batch:
            affected |= recurring.learn(each.id, each.opening)
        for session_id in affected:
            for number, at in database.execute(query, (session_id,)).fetchall():
                [(_, prompt)] = stored_events(database, number, at, at + 1)
                plan = redactor().redact(plan_in(prompt["text"]))
                title = heading(plan) or recurring.own_words(prompt["text"])
                database.execute(
                    "UPDATE sessions SET title = ? WHERE number = ?",
                    (rows.shortened(title), number),
                )


def _relatives(database: sqlite3.Connection, session: int, start: int = 0) -> set[int]:
    """The sessions that share a message of this one, from the position `start` on."""
    return {other for (other,) in database.execute(RELATIVES, (session, start))}


def _link(database: sqlite3.Connection, sessions: Iterable[int]) -> None:
    """Of sessions that share messages, tell the origin and what the others inherited.

    A family is worked out anew from all its members, so the order of indexing is of no
    account.
    """
    waiting = set(sessions)
    while waiting:
        family = [waiting.pop()]
        for member in family:
            family += _relatives(database, member).difference(family)
        waiting.difference_update(family)
        _settle_family(database, family)


def _settle_family(database: sqlite3.Connection, family: list[int]) -> None:
    holders: dict[int, list[str]] = {}
    counted: set[str] = set()
    for member in _oldest_first(database, family):
        session = member["number"]
        shared: Counter[str] = Counter()
        changes = []
        messages = _messages(database, session)
        for row in messages:
            shared.update(holders.get(row["key"], ()))
            if row["inherited"] != (row["key"] in holders):
                changes.append((row["id"],))
        for key in {row["key"] for row in messages}:
            holders.setdefault(key, []).append(member["id"])
        database.executemany(
            "UPDATE messages SET inherited = NOT inherited WHERE id = ?", changes
        )
        closest = max(shared, key=shared.__getitem__, default="")
        database.execute(
            "UPDATE sessions SET forked_from = ? WHERE number = ?",
            (member["named_origin"] or closest, session),
        )
        responses = rows.responses_of(database, session)
        own = [usage for usage in responses if usage.id not in counted]
        _spend(database, session, rows.spending(own), anew=True)
        counted.update(usage.id for usage in own if usage.id)


def _messages(database: sqlite3.Connection, session: int) -> list[sqlite3.Row]:
    return database.execute(
        "SELECT id, key, time, inherited FROM messages"
        " WHERE session = ? ORDER BY position",
        (session,),
    ).fetchall()


def _oldest_first(database: sqlite3.Connection, family: list[int]) -> list[sqlite3.Row]:
    """Copies keep their origin's times, so several clues are tried in turn."""
    members = {
        row["id"]: row
        for number in family
        for row in database.execute(
            "SELECT * FROM sessions WHERE number = ?", (number,)
        )
    }

    def named_ancestors(member: sqlite3.Row) -> int:
        for count in range(len(members)):
            above = member["named_origin"] or member["parent_id"]
            if above not in members:
                return count
            member = members[above]
        return len(members)

    def age(member: sqlite3.Row) -> tuple[object, ...]:
        # After the shared part: who stopped there, or else who went on first.
        times = [row["time"] for row in _messages(database, member["number"])]
        return named_ancestors(member), member["opened_at"], times, member["id"]

    return sorted(members.values(), key=age)
