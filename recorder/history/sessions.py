"""Past sessions: listing, loading, searching, counting and forgetting them.

Every search imports this module, so what only some methods need is imported there.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Literal, NamedTuple

from recorder.core import clock, events, ids
from recorder.core.errors import RecorderError
from recorder.history import session_info
from recorder.history.index import database as index
from recorder.history.index.database import END, stored_events
from recorder.history.search.finding import Hit, Hits, search
from recorder.history.session_info import Filters, SessionInfo
from recorder.store.locks import locked
from recorder.text.json_text import whole_text

if TYPE_CHECKING:
    from recorder.agents.transcript import Transcript
    from recorder.history.stats import Totals

__all__ = ["Filters", "History", "Hit", "Hits", "SessionInfo", "open_history"]

# Within the class, `list` is a method.
Sessions = list[SessionInfo]
Events = list[events.Event]
Positions = list[int]
EVERYTHING = Filters()
TOP_LEVEL = "parent_id = ''"
NEWEST_FIRST = "ORDER BY ended_at DESC, id"


class Mark(NamedTuple):
    """An event without its text. `kind` is the name of its class."""

    position: int
    kind: str
    status: str
    failed: bool


@contextmanager
def open_history() -> Iterator[History]:
    """An index that turns out damaged is deleted, and the next catch-up rebuilds it."""
    try:
        with closing(index.open_index()) as database:
            yield History(database)
    except Exception as error:
        if index.shows_damage(error):
            with locked(index.LOCK):
                index.discard()
        raise


class History:
    """Events come back verbatim; titles and snippets come back redacted."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def list(
        self,
        filters: Filters = EVERYTHING,
        *,
        limit: int | None = None,
        offset: int = 0,
        subagents: bool = False,
    ) -> Sessions:
        """The sessions that were active in the filters' period, the latest first.

        With `subagents`, all that we keep: also sessions without a message.
        """
        conditions, values = filters.on_sessions(self.database)
        if filters.since:
            conditions += " AND ended_at >= :since"
        if filters.until:
            conditions += " AND started_at < :until"
        if not subagents:
            conditions += f" AND events AND {TOP_LEVEL}"
        return self._select(
            f"WHERE {conditions} {NEWEST_FIRST} LIMIT :limit OFFSET :offset",
            **values,
            since=filters.since,
            until=filters.until,
            limit=-1 if limit is None else min(limit, END),
            offset=min(offset, END),
        )

    def get(self, session_id: str) -> SessionInfo | None:
        found = self._select("WHERE id = :id", id=whole_text(session_id))
        return found[0] if found else None

    def resolve(self, name: str, project: str | None = None) -> SessionInfo:
        """An id, a unique prefix, or `latest`: that of the folder `project`, else of its
        repository, else of all."""
        if project and ids.is_latest(name) and (near := self.latest_in(project)):
            return near
        listed = f"events AND {TOP_LEVEL}" if ids.is_latest(name) else "TRUE"
        query = f"SELECT id FROM sessions WHERE {listed} {NEWEST_FIRST}"
        known = [row[0] for row in self.database.execute(query)]
        found = ids.resolve(whole_text(name), known, "session", "list")
        return self._select("WHERE id = :id", id=found)[0]

    def latest_in(self, folder: str) -> SessionInfo | None:
        """Of that folder, else of its repository, else of a folder around it but the home."""
        from recorder.store.projects import project_key

        found = self._select(
            f"WHERE events AND {TOP_LEVEL} AND (project = :folder OR repository = :key"
            " OR project NOT IN ('', :home) AND instr(:folder, project || '/') = 1)"
            " ORDER BY project = :folder DESC, repository = :key DESC, ended_at DESC LIMIT 1",
            folder=whole_text(folder),
            key=project_key(folder),
            home=whole_text(os.path.expanduser("~")),
        )
        return found[0] if found else None

    def children(self, session_id: str) -> Sessions:
        return self._select("WHERE parent_id = :id ORDER BY started_at", id=session_id)

    def forks(self, session_id: str) -> Sessions:
        return self._select(
            "WHERE forked_from = :id AND parent_id != :id ORDER BY ended_at",
            id=session_id,
        )

    def roots(self) -> Sessions:
        """The sessions, and those subagents whose parent we never saw."""
        return self._select(
            "WHERE events AND parent_id NOT IN (SELECT id FROM sessions)"
        )

    def counts(
        self, column: Literal["project", "repository", "agent"]
    ) -> Sequence[tuple[str, int]]:
        """How many sessions each has, the last used first."""
        rows = self.database.execute(
            f"SELECT {column}, count(*) FROM sessions WHERE events AND {TOP_LEVEL}"
            " GROUP BY 1 ORDER BY max(ended_at) DESC"
        )
        return [(name, count) for name, count in rows]

    def overview(self) -> events.Json:
        row = self.database.execute(
            f"SELECT count(*) FILTER (WHERE events AND {TOP_LEVEL}) AS sessions,"
            f" count(*) FILTER (WHERE events AND NOT {TOP_LEVEL}) AS subagents,"
            " total(damaged_records) AS damaged_records,"
            " total(unknown_records) AS unknown_records FROM sessions"
        ).fetchone()
        return {name: int(count) for name, count in dict(row).items()}

    def load(self, session_id: str, images: bool = False) -> Transcript:
        """The session, but for its tokens. Only the archive has the data of images."""
        from recorder.agents.transcript import Transcript

        with self._snapshot():
            number = self._number(session_id)
            [info] = self._select("WHERE number = :number", number=number)
            if images:
                from recorder.history.archive import reading

                transcript = reading.read(session_id, images=True)
                reading.remove_remembered(transcript)
                self._mark_inherited(number, transcript.events, 0)
            else:
                transcript = Transcript(
                    id=info.id,
                    agent=info.agent,
                    project=info.project,
                    started_at=info.started_at,
                    ended_at=info.ended_at,
                    parent_id=info.parent_id,
                    events=self.window(session_id, 0, END),
                )
        transcript.title, transcript.forked_from = info.title, info.forked_from
        return transcript

    def window(self, session_id: str, start: int, stop: int) -> Events:
        """`load(...).events[start:stop]`, at the cost of those events alone."""
        start = min(max(start, 0), END)
        with self._snapshot():
            number = self._number(session_id)
            stored = stored_events(self.database, number, start, min(stop, END))
            found = list(map(index.event_of, stored))
            self._mark_inherited(number, found, start)
        return found

    def positions(
        self,
        session_id: str,
        kind: str,
        start: int = 0,
        stop: int = END,
        until: str = "",
    ) -> Positions:
        """Of the events of one class, up to the end of the second `until`."""
        rows = self.database.execute(
            "SELECT position FROM messages JOIN sessions ON number = session"
            " WHERE sessions.id = ? AND kind = ? AND position >= ? AND position < ?"
            " AND time <= ? ORDER BY position",
            (session_id, kind, start, stop, clock.seconds(until) or END),
        )
        return [row[0] for row in rows]

    def events_at(
        self, session_id: str, positions: Iterable[int]
    ) -> Iterator[events.Event]:
        for position in positions:
            yield from self.window(session_id, position, position + 1)

    def outline(self, session_id: str) -> Sequence[Mark]:
        rows = self.database.execute(
            "SELECT position, kind, status, failed FROM messages"
            " WHERE session = ? ORDER BY position",
            (self._number(session_id),),
        )
        return [
            Mark(position, kind, status, bool(failed))
            for position, kind, status, failed in rows
        ]

    def search(
        self,
        query: str,
        filters: Filters = EVERYTHING,
        limit: int = 20,
        *,
        as_you_type: bool = False,
    ) -> Hits:
        """With `as_you_type`, the last word may be unfinished."""
        with self._snapshot():
            return search(self.database, query, filters, min(limit, END), as_you_type)

    def stats(
        self, session_id: str | None = None, filters: Filters = EVERYTHING
    ) -> Totals:
        from recorder.history import stats

        chosen = filters._replace(session_id=session_id or filters.session_id)
        return stats.total(self.database, chosen)

    def stats_by(self, by: str, filters: Filters = EVERYTHING) -> Sequence[Totals]:
        """By "session", "project", "repository", "model" or "day" (in local time)."""
        from recorder.history import stats

        return stats.grouped(self.database, by, filters)

    def forget(
        self, session_ids: Iterable[str], for_good: bool = True
    ) -> Sequence[str]:
        """Remove sessions and their subagents, and return the ids of them all.

        Unless `for_good`, a session is archived again if its client goes on with it.
        """
        from recorder.history.archiving import forget

        # A rebuild may have replaced the file that our own connection reads.
        with locked(index.LOCK), closing(index.open_index()) as database:
            return forget(database, session_ids, for_good)

    def _select(self, clauses: str, **values: object) -> Sessions:
        return session_info.select(self.database, clauses, values)

    def _number(self, session_id: str) -> int:
        row = self.database.execute(
            "SELECT number FROM sessions WHERE id = ?", (whole_text(session_id),)
        ).fetchone()
        if not row:
            raise RecorderError(
                f'there is no session "{session_id[:80]}". '
                "`session-recorder list` shows them all."
            )
        return int(row[0])

    def _mark_inherited(self, number: int, found: Events, start: int) -> None:
        rows = self.database.execute(
            "SELECT position FROM messages"
            " WHERE session = ? AND position >= ? AND position < ? AND inherited",
            (number, start, start + len(found)),
        )
        for (position,) in rows:
            found[position - start].inherited = True

    @contextmanager
    def _snapshot(self) -> Iterator[None]:
        """Several reads see one state, though another process is indexing."""
        self.database.execute("SAVEPOINT reading")
        try:
            yield
        finally:
            if self.database.in_transaction:
                self.database.execute("RELEASE reading")
