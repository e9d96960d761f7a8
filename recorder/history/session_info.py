"""What the index tells of a session, and the filters that choose among sessions."""

import json
import os
import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from recorder.core import clock
from recorder.core.events import Json
from recorder.history.index.words import ROLES
from recorder.store.known_secrets import redactor
from recorder.text.json_text import whole_text

# Sessions done, and in all.
Progress = Callable[[int, int], None]


class Outcome:
    """What one run of indexing did."""

    def __init__(self) -> None:
        self.indexed = 0
        # Paused, excluded, forgotten or expired.
        self.left_out = 0
        # A line for each session that could not be read.
        self.failures: list[str] = []


class SessionInfo(NamedTuple):
    """`title` is redacted. `project` is the folder as the client wrote it; for a
    subagent, its parent's. `repository` is the key of that folder's repository."""

    id: str
    agent: str
    project: str
    title: str
    started_at: str
    ended_at: str
    parent_id: str
    forked_from: str
    events: int
    prompts: int
    tool_calls: int
    failures: int
    damaged_records: int
    unknown_records: int
    repository: str = ""

    def as_json(self) -> Json:
        fields = self._asdict()
        del fields["repository"]
        return fields | {
            "project": redactor().redact(self.project),
            "parent_id": self.parent_id or None,
            "forked_from": self.forked_from or None,
        }


def short_id(session_id: str) -> str:
    """Codex's ids (UUID version 7) begin with the time, and so need more."""
    if len(session_id) != 36:
        return session_id
    return session_id[:13] if session_id[14] == "7" else session_id[:8]


def select(
    database: sqlite3.Connection, clauses: str, values: Json
) -> list[SessionInfo]:
    rows = database.execute(
        f"SELECT {', '.join(SessionInfo._fields)} FROM sessions {clauses}", values
    )
    # A secret may have become known since the title was stored.
    redact = redactor().redact
    return [SessionInfo(*row)._replace(title=redact(row["title"])) for row in rows]


class Filters(NamedTuple):
    """Empty fields let everything through."""

    # Text within the project's folder, in any letter case. The top of a work tree also
    # stands for the other work trees of its repository.
    project: str | None = None
    source: str | None = None
    # Timestamps, as the clock writes them. `until` is the first moment that is left out.
    since: str | None = None
    until: str | None = None
    # These two concern messages, and so only a search.
    role: str | None = None
    status: str | None = None
    # That session and its subagents.
    session_id: str | None = None
    # The keys of repositories; here an empty set lets nothing through.
    repositories: frozenset[str] | None = None
    # A session that searches is not shown the messages that it still has.
    asker: str | None = None

    def on_sessions(self, database: sqlite3.Connection) -> tuple[str, Json]:
        """A condition on the table `sessions`, apart from time, and its values."""
        conditions = ["TRUE"]
        values: Json = {}
        if self.project:
            wanted = whole_text(self.project).casefold()
            wanted = wanted.rstrip("/") or wanted
            database.create_function(
                "in_project", 1, lambda folder: wanted in folder.casefold()
            )
            conditions.append(
                "sessions.number IN (SELECT number FROM sessions"
                " WHERE in_project(project) OR repository = :repository)"
            )
            values["repository"] = _repository_at(self.project)
        if self.repositories is not None:
            conditions.append(
                "sessions.repository IN (SELECT value FROM json_each(:repositories))"
            )
            values["repositories"] = json.dumps(sorted(self.repositories))
        if self.source:
            conditions.append("sessions.agent = :source")
            values["source"] = self.source
        if self.session_id:
            conditions.append(f"sessions.id IN ({WITH_SUBAGENTS})")
            values["session_id"] = self.session_id
        return " AND ".join(conditions), values

    def on_messages(self, database: sqlite3.Connection) -> tuple[str, Json]:
        """The whole condition, on `messages` joined with `sessions`."""
        conditions, values = self.on_sessions(database)
        if self.role:
            kinds = (f"'{kind}'" for kind, role in ROLES.items() if role == self.role)
            conditions += f" AND messages.kind IN ({', '.join(kinds)})"
        if self.status:
            conditions += " AND messages.status = :status"
            values["status"] = self.status
        if self.since:
            conditions += " AND messages.time >= :since"
            values["since"] = int(clock.seconds(self.since))
        if self.until:
            conditions += " AND messages.time < :until"
            values["until"] = clock.seconds(self.until)
        if self.asker:
            conditions += (
                " AND messages.key NOT IN (SELECT key FROM messages WHERE status = 'live'"
                " AND session = (SELECT number FROM sessions WHERE id = :asker))"
            )
            values["asker"] = self.asker
        if not self.may_miss_originals:
            conditions += " AND NOT messages.inherited"
        return conditions, values

    @property
    def may_miss_originals(self) -> bool:
        """A fork's copy of a message may pass where its original does not."""
        return bool(self.project or self.status or self.session_id)


def _repository_at(folder: str) -> str | None:
    from recorder.store.projects import project_key

    is_top = os.path.isabs(folder) and os.path.exists(f"{folder}/.git")
    return project_key(folder) if is_top else None


WITH_SUBAGENTS = """
    WITH RECURSIVE below (id) AS (
        SELECT :session_id
        UNION SELECT child.id FROM sessions child JOIN below ON child.parent_id = below.id
        WHERE below.id != ''
    ) SELECT id FROM below
"""
