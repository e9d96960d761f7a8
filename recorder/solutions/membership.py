"""Consent: which project shares with which server."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from recorder.solutions.community_database import community_database, ever_joined
from recorder.store.projects import project_key

ALL_PROJECTS = "*"


class Membership(NamedTuple):
    # A project's key, or ALL_PROJECTS.
    project: str
    server: str
    token: str
    review: bool
    joined_at: str


def membership_of(project: Path | str) -> Membership | None:
    if not project or not ever_joined():
        return None
    with community_database() as database:
        return covering(database, project_key(project))


def covering(database: sqlite3.Connection, key: str) -> Membership | None:
    """The project's own membership, or else the one for all projects."""
    row = database.execute(
        "SELECT project, server, token, review, joined_at FROM memberships"
        " WHERE project IN (:key, :all) ORDER BY project = :all",
        {"key": key, "all": ALL_PROJECTS},
    ).fetchone()
    return Membership(*row) if row else None


def memberships() -> list[Membership]:
    if not ever_joined():
        return []
    with community_database() as database:
        rows = database.execute(
            "SELECT project, server, token, review, joined_at FROM memberships"
            " ORDER BY project"
        )
        return [Membership(*row) for row in rows]
