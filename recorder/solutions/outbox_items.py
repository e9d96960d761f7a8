"""The rows of the outbox.

A report, vote or withdrawal is `held` for review, `waiting` to be sent, `sent`,
`refused` by the server, or `dropped` unsent.
"""

import hashlib
import sqlite3
from pathlib import Path
from typing import Literal, NamedTuple

from recorder.core import json_text
from recorder.core.events import Json
from recorder.solutions.community_privacy import fit_to_leave
from recorder.store.projects import project_key

UNSENT = "state IN ('held', 'waiting', 'refused')"
DROP = "UPDATE outbox SET state = 'dropped', body = NULL, digest = '', reason = ''"


class Item(NamedTuple):
    server: str
    kind: Literal["report", "vote", "withdrawal"]
    id: str
    # The key of the project whose consent it needs.
    project: str
    title: str
    # Exactly what is sent.
    body: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.body.encode()).hexdigest()


def report_item(server: str, project: Path | str, report: Json) -> Item:
    leaving = fit_to_leave(report, project)
    return Item(
        server,
        "report",
        report["context"]["report_id"],
        project_key(project),
        leaving["task_description"],
        json_text.dumps(leaving),
    )


def put(
    database: sqlite3.Connection, item: Item, state: Literal["held", "waiting"]
) -> None:
    """Queue `item` in place of an earlier version of it."""
    database.execute(
        "INSERT INTO outbox (server, kind, id, project, title, body, digest, state)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " project = excluded.project, title = excluded.title, body = excluded.body,"
        " digest = excluded.digest, state = excluded.state,"
        " attempts = 0, retry_at = 0, status = 0, reason = ''",
        (*item, item.digest, state),
    )


def is_settled(database: sqlite3.Connection, item: Item) -> bool:
    """Whether this version is already queued or sent, or the report was withdrawn."""
    row = database.execute(
        "SELECT 1 FROM outbox WHERE id = ?"
        " AND (kind = 'withdrawal' OR (kind = ? AND server = ? AND digest = ?))",
        (item.id, item.kind, item.server, item.digest),
    ).fetchone()
    return row is not None
