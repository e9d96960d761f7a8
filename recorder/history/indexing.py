"""Bringing the archive and the index up to date with the clients' files.

Every search comes through here, so the readers are imported only when there is work.
"""

import os
import sqlite3
from contextlib import closing

from recorder.agents import discovery, registry
from recorder.agents.files import SessionFiles
from recorder.history.index import database as index
from recorder.history.session_info import Outcome, Progress
from recorder.store.files import is_read_only
from recorder.store.locks import locked


def catch_up(
    homes: discovery.Homes | None = None,
    progress: Progress | None = None,
    *,
    thorough: bool = False,
    rebuild: bool = False,
) -> Outcome:
    """Take in what has changed.

    A `thorough` run also reconsiders the sessions that were left out or failed, and
    compares the archive with the index. `rebuild` begins with an empty index.
    """
    if is_read_only() and not (thorough or rebuild):
        return Outcome()
    return _take_in(discovery.discover(homes), progress, thorough, rebuild)


def is_behind(homes: discovery.Homes | None = None, but: str | None = None) -> bool:
    """Whether some session is not yet read to its end, `but` one and its subagents."""
    sessions = discovery.discover(homes)
    others = [
        files for files in sessions if not but or but not in (files.id, files.parent_id)
    ]
    with closing(index.open_index()) as database:
        owed = index.is_outdated(database) or index.SWEEP in index.chores(database)
        return owed or bool(_changed(database, others))


def archive_session(session: SessionFiles) -> Outcome:
    """One session with its subagents, at a compaction or at its end."""
    sessions = [session, *registry.agent(session.agent).subagents(session)]
    return _take_in([files for files in sessions if files.paths[0].is_file()])


def _take_in(
    sessions: list[SessionFiles],
    progress: Progress | None = None,
    thorough: bool = False,
    rebuild: bool = False,
) -> Outcome:
    """An index that turns out damaged is built anew."""
    try:
        if not (thorough or rebuild or _has_work(sessions)):
            return Outcome()
        from recorder.history.archiving import Run

        with locked(index.LOCK):
            if rebuild or _is_outdated():
                index.discard()
            with closing(index.open_index()) as database:
                run = Run(database, progress)
                if thorough:
                    run.reconsider()
                return run.take_in(_changed(database, sessions))
    except Exception as error:
        if rebuild or not index.shows_damage(error):
            raise
    return _take_in(sessions, progress, thorough, rebuild=True)


def _is_outdated() -> bool:
    with closing(index.open_index()) as database:
        return index.is_outdated(database)


def _has_work(sessions: list[SessionFiles]) -> bool:
    with closing(index.open_index()) as database:
        owed = index.is_outdated(database) or index.chores(database)
        return bool(owed or _changed(database, sessions))


def _changed(
    database: sqlite3.Connection, sessions: list[SessionFiles]
) -> list[SessionFiles]:
    rows = database.execute("SELECT id, stamp FROM seen")
    seen = {(os.fsdecode(session_id), stamp) for session_id, stamp in rows}
    return [files for files in sessions if (files.id, files.stamp) not in seen]
