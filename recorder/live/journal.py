"""recording.db: each session's state and entries, the reports, and the work still owed.

All that is written into a project is derived from it.
"""

import json
import sqlite3
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cache
from itertools import takewhile
from typing import Generic, NamedTuple, TypedDict, TypeVar

from recorder.core import ids
from recorder.core.entries import Entry, Placement, Written, entry_from_json
from recorder.core.events import Json
from recorder.store import error_log
from recorder.store.database import open_database, transaction
from recorder.store.projects import Place, project_key
from recorder.tasks.state import TaskState
from recorder.text import json_text

ATTEMPTS = 5

Value = TypeVar("Value")

NAME = "recording.db"
SESSION_TABLES = ("entries", "facts", "jobs", "reports", "told")
CURRENT = "replaced_by = ''"
IS_WRITTEN = """substr(entry, 1, 23) = '{"type": "file_written"'"""
MIGRATIONS = [
    """
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, project TEXT NOT NULL, project_key TEXT NOT NULL,
        first_ts TEXT NOT NULL, last_ts TEXT NOT NULL, ended INTEGER NOT NULL,
        task INTEGER NOT NULL, state TEXT NOT NULL
    );
    CREATE INDEX sessions_by_project ON sessions (project_key, last_ts);
    CREATE INDEX sessions_open ON sessions (id) WHERE NOT ended;
    CREATE TABLE entries (
        session_id TEXT, seq INTEGER, task INTEGER NOT NULL, entry TEXT NOT NULL,
        PRIMARY KEY (session_id, seq)
    );
    CREATE INDEX entries_by_task ON entries (session_id, task, seq);
    CREATE TABLE facts (
        session_id TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (session_id, name)
    );
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL,
        kind TEXT NOT NULL, task INTEGER NOT NULL, failures INTEGER NOT NULL DEFAULT 0,
        UNIQUE (session_id, kind, task)
    );
    CREATE TABLE reports (
        id TEXT PRIMARY KEY, session_id TEXT NOT NULL, task INTEGER NOT NULL,
        project TEXT NOT NULL, project_key TEXT NOT NULL, started_at TEXT NOT NULL,
        finished_at TEXT NOT NULL, first_event_id TEXT NOT NULL, prompt_id TEXT NOT NULL,
        title TEXT NOT NULL, outcome TEXT NOT NULL, file TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE INDEX reports_by_session ON reports (session_id);
    CREATE INDEX reports_by_project ON reports (project_key, finished_at, task);
    CREATE INDEX reports_by_file ON reports (file) WHERE file != '';
    CREATE INDEX reports_by_time ON reports (finished_at, task, outcome)
    """,
    """
    CREATE TABLE told (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL,
        task INTEGER NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
        title TEXT NOT NULL, origin_session TEXT NOT NULL, server TEXT NOT NULL,
        text TEXT NOT NULL, notice TEXT NOT NULL, told_at TEXT NOT NULL,
        opened_at TEXT NOT NULL, followed_at TEXT NOT NULL, result TEXT NOT NULL
    );
    CREATE INDEX told_by_session ON told (session_id);
    CREATE INDEX told_by_origin ON told (origin_session) WHERE origin_session != '';
    CREATE INDEX told_by_subject ON told (subject)
    """,
    # Known fixes are learnt again, from commands alone.
    """
    INSERT OR IGNORE INTO jobs (session_id, kind, task)
    SELECT session_id, 'fixes', task FROM entries
    WHERE task > 0 AND entry LIKE '%"signature"%'
    """,
    "ALTER TABLE reports ADD COLUMN replaced_by TEXT NOT NULL DEFAULT ''",
    f"CREATE INDEX entries_written ON entries (session_id) WHERE {IS_WRITTEN}",
]


class Job(NamedTuple):
    id: int
    session_id: str
    kind: str
    task: int
    failures: int


class StoredReport(NamedTuple):
    """`file` is the name under the project's reports/; a backfilled report has none.

    `task` is 0 where an upgrade made it of the transcript, in place of hooks' reports.
    """

    id: str
    session_id: str
    task: int
    project: str
    project_key: str
    started_at: str
    finished_at: str
    first_event_id: str
    prompt_id: str
    title: str
    outcome: str
    file: str
    text: str
    # The report that took its place when its session was compiled again.
    replaced_by: str = ""

    @property
    def report(self) -> Json:
        report: Json = json.loads(self.text)
        return report


class Fact(Generic[Value]):
    """The name and type of a JSON value that is kept for each session."""

    def __init__(self, name: str) -> None:
        self.name = name


class Turn(TypedDict):
    """How far a turn was compared with the transcript."""

    from_hooks: list[str]
    from_transcript: list[str]
    ended: bool
    compared: bool
    size_read: int


class LiveSession:
    """A session that hooks have told us of. The attributes after `ended` are its `state`."""

    def __init__(self, id: str, project: str, project_key: str, ts: str) -> None:
        self.id = id
        self.project = project
        self.project_key = project_key
        self.first_ts = ts
        self.last_ts = ts
        self.ended = False
        self.task = 0
        # Sessions that were stored without an agent are all Claude Code's.
        self.agent = "claude"
        self.tracker = TaskState(id, project)
        # How we first heard of it: SessionStart's source, and the first turn's id.
        self.first_source = ""
        self.first_prompt_id = ""
        self.environment: dict[str, str] = {}
        # Nobody was at the keyboard.
        self.scripted = False
        # The repository's other work trees in which it has worked.
        self.work_trees: list[str] = []
        # What each turn's calls did, and where: see reach.py.
        self.reach: dict[str, list[str]] = {}
        # A call of this turn met an excluded folder, which the model may retell.
        self.withholding = False
        self.transcript_path = ""
        self.transcript_offset = 0
        # The client's process, once two hooks have agreed on it.
        self.client_pid = 0
        self.last_parent_pid = 0
        # The fields of the `Space` in which that parent was seen running.
        self.client_space: list[str] = []
        # The last turns, by their prompts' ids.
        self.turns: dict[str, Turn] = {}
        # The same for each subagent that has a file of its own.
        self.subagents: dict[str, Turn] = {}
        # The inbox files of the last commit, in case we die before removing them.
        self.applied: list[str] = []
        self.seq = 0
        self.logged_seq = 0
        self.log_size = 0


COLUMNS = ("id", "project", "project_key", "first_ts", "last_ts", "ended", "task")


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self.database)

    def _column(self, query: str, *values: str) -> list[str]:
        return [row[0] for row in self.database.execute(query, values)]

    def session(self, session_id: str) -> LiveSession | None:
        return next(self._sessions("id = ?", session_id), None)

    def session_named(self, name: str, known: Iterable[str]) -> str:
        """The one of these sessions that is meant. A report's id stands for its session."""
        try:
            return ids.resolve(name, known, "session", "list")
        except ids.NoMatch:
            with suppress(ids.NoMatch):
                return self.report(name).session_id
            raise

    def has_sessions(self) -> bool:
        return bool(self._column("SELECT id FROM sessions LIMIT 1"))

    def latest_session_id(self, project_key: str) -> str:
        """A running one comes first."""
        query = (
            "SELECT id FROM sessions WHERE project_key = ? ORDER BY ended, last_ts DESC"
        )
        return next(iter(self._column(query, project_key)), "")

    def open_sessions(self) -> list[LiveSession]:
        return list(self._sessions("NOT ended"))

    def sessions(self, project_key: str | None = None) -> Iterator[LiveSession]:
        """The most recently active first."""
        if project_key is None:
            return self._sessions("1 ORDER BY last_ts DESC")
        return self._sessions("project_key = ? ORDER BY last_ts DESC", project_key)

    def places(self) -> list[Place]:
        query = "SELECT DISTINCT project, project_key FROM sessions"
        return [Place(*row) for row in self.database.execute(query)]

    def activity(self) -> Iterator[tuple[str, str, str, str]]:
        """A session's id, project, key and time, for each session and for each report."""
        return self.database.execute(
            "SELECT id, project, project_key, last_ts FROM sessions"
            " UNION ALL SELECT session_id, project, project_key, finished_at FROM reports"
        )

    def _sessions(self, condition: str, *values: str) -> Iterator[LiveSession]:
        query = f"SELECT * FROM sessions WHERE {condition}"
        for row in self.database.execute(query, values):
            session = LiveSession("", "", "", "")
            vars(session).update({column: row[column] for column in COLUMNS})
            try:
                state = json.loads(row["state"])
                state["tracker"] = TaskState.from_json(state["tracker"])
                vars(session).update(state)
            except (ValueError, TypeError, KeyError):
                self._start_afresh(session)
            yield session

    def _start_afresh(self, session: LiveSession) -> None:
        """SQLite does not notice a garbled text. New lines and tasks follow the old."""
        query = "SELECT max(seq), max(task) FROM entries WHERE session_id = ?"
        seq, task_count = self.database.execute(query, (session.id,)).fetchone()
        session.tracker = TaskState(session.id, session.project)
        session.tracker.task_count = task_count or 0
        session.task = 0
        session.seq = session.logged_seq = seq or 0
        self.save(session)
        error_log.record(
            f"The state of session {session.id} was damaged, and is reset."
        )

    def save(self, session: LiveSession) -> None:
        state = vars(session) | {"tracker": session.tracker.as_json()}
        values = [state.pop(column) for column in COLUMNS]
        self.database.execute(
            "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*values, json.dumps(state)),
        )

    def add_entries(self, session: LiveSession, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if isinstance(entry, Placement):
                self._place(session.id, entry)
                continue
            session.seq += 1
            self.database.execute(
                "INSERT INTO entries VALUES (?, ?, ?, ?)",
                (session.id, session.seq, entry.task, json_text.dumps(entry.as_json())),
            )

    def _place(self, session_id: str, placement: Placement) -> None:
        for seq, entry in list(self._entries("AND task = 0", session_id)):
            if placement.take(entry):
                self.database.execute(
                    "UPDATE entries SET task = ?, entry = ? WHERE session_id = ? AND seq = ?",
                    (entry.task, json_text.dumps(entry.as_json()), session_id, seq),
                )

    def _entries(self, condition: str, *values: object) -> Iterator[tuple[int, Entry]]:
        """Each with its number. The first of the values is the session's id."""
        query = f"SELECT seq, entry FROM entries WHERE session_id = ? {condition}"
        with closing(self.database.execute(query, values)) as rows:
            for seq, text in rows:
                yield seq, entry_from_json(json.loads(text))

    def _entries_with(self, condition: str, *values: object) -> list[Entry]:
        found = self._entries(f"AND {condition} ORDER BY seq", *values)
        return [entry for _, entry in found]

    def entries(self, session_id: str, task: int) -> list[Entry]:
        return self._entries_with("task = ?", session_id, task)

    def entries_since(self, session_id: str, seq: int) -> list[Entry]:
        return self._entries_with("seq > ?", session_id, seq)

    def entries_after(self, session_id: str, ts: str) -> list[Entry]:
        """From that moment on."""
        return self._entries_with("json_extract(entry, '$.ts') >= ?", session_id, ts)

    def written(self, keys: Collection[str], name: str) -> list[tuple[str, Written]]:
        """What commands did to files of this name in these projects, with each session."""
        rows = self.database.execute(
            f"SELECT session_id, entry FROM entries WHERE {IS_WRITTEN}"
            " AND instr(json_extract(entry, '$.fields.path'), ?) AND session_id IN"
            " (SELECT sessions.id FROM sessions, json_each(?) WHERE project_key = value)",
            (name, json.dumps(list(keys))),
        )
        found = ((id, entry_from_json(json.loads(text))) for id, text in rows)
        return [(id, entry) for id, entry in found if isinstance(entry, Written)]

    def entries_since_turn(self, session_id: str, turn: int) -> list[Entry]:
        """Whatever their task: a turn gets its task only when it ends."""
        latest = (entry for _, entry in self._entries("ORDER BY seq DESC", session_id))
        # Git's account of a turn may be added after the next has begun.
        in_order = (entry for entry in latest if not isinstance(entry, Written))
        return list(takewhile(lambda entry: entry.turn >= turn, in_order))[::-1]

    def unlogged_lines(self, session: LiveSession) -> list[Json]:
        new = self._entries("AND seq > ? ORDER BY seq", session.id, session.logged_seq)
        return [entry.line(session.id, seq) for seq, entry in new if entry.logged]

    def fact(self, session_id: str, fact: Fact[Value]) -> Value | None:
        query = "SELECT value FROM facts WHERE session_id = ? AND name = ?"
        row = self.database.execute(query, (session_id, fact.name)).fetchone()
        return json.loads(row[0]) if row else None

    def set_fact(self, session_id: str, fact: Fact[Value], value: Value | None) -> None:
        self.database.execute(
            "INSERT OR REPLACE INTO facts VALUES (?, ?, ?)",
            (session_id, fact.name, json_text.dumps(value)),
        )

    def owe(self, session_id: str, kind: str, task: int = 0) -> None:
        """Owing a job again gives it a new id, so that a run under way does not clear it."""
        self.database.execute(
            "INSERT OR REPLACE INTO jobs (session_id, kind, task) VALUES (?, ?, ?)",
            (session_id, kind, task),
        )

    def owes(self, session_id: str, kind: str) -> bool:
        query = "SELECT 1 FROM jobs WHERE session_id = ? AND kind = ?"
        return bool(self.database.execute(query, (session_id, kind)).fetchone())

    def jobs(self, kind: str) -> list[Job]:
        """Without those that keep failing; they wait for `retry_failed_jobs`."""
        query = "SELECT * FROM jobs WHERE kind = ? AND failures < ? ORDER BY id"
        return [Job(*row) for row in self.database.execute(query, (kind, ATTEMPTS))]

    def retry_failed_jobs(self) -> None:
        self.database.execute("UPDATE jobs SET failures = 0 WHERE failures")

    def clear(self, job: Job) -> None:
        self.database.execute("DELETE FROM jobs WHERE id = ?", (job.id,))

    def count_failure(self, job: Job) -> None:
        query = "UPDATE jobs SET failures = failures + 1 WHERE id = ?"
        self.database.execute(query, (job.id,))

    def save_reports(self, reports: Sequence[StoredReport]) -> None:
        marks = ", ".join("?" * len(StoredReport._fields))
        with transaction(self.database):
            self.database.executemany(
                f"INSERT OR REPLACE INTO reports VALUES ({marks})", reports
            )

    def reports(
        self,
        session_id: str | None = None,
        project: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        outcome: str | None = None,
        *,
        since: str = "",
        until: str = "",
        keys: Collection[str] | None = None,
        replaced: bool = False,
    ) -> list[StoredReport]:
        """The newest first. `project` is any folder of the project, and `keys` are projects'."""
        filters = {
            "session_id = ?": session_id,
            "project_key = ?": project and project_key(project),
            "project_key IN (SELECT value FROM json_each(?))": keys is not None
            and json.dumps(list(keys)),
            "outcome = ?": outcome,
            "finished_at >= ?": since,
            "finished_at < ?": until,
        }
        given = {name: value for name, value in filters.items() if value}
        condition = " AND ".join(["1" if replaced else CURRENT, *given])
        order = "ORDER BY finished_at DESC, task DESC LIMIT ? OFFSET ?"
        most = min(limit or -1, sys.maxsize)
        return self._reports(f"{condition} {order}", *given.values(), most, offset)

    def _reports(self, condition: str, *values: object) -> list[StoredReport]:
        rows = self.database.execute(f"SELECT * FROM reports WHERE {condition}", values)
        return [StoredReport(*row) for row in rows]

    def report_at(self, session_id: str, ts: str) -> StoredReport | None:
        """Of the finished task within which this moment falls."""
        within = (
            f"session_id = ? AND {CURRENT} AND ? BETWEEN started_at AND finished_at"
        )
        found = self._reports(within, session_id, ts)
        return max(found, key=lambda stored: stored.started_at, default=None)

    def report_places(self) -> list[Place]:
        query = "SELECT DISTINCT project, project_key FROM reports"
        return [Place(*row) for row in self.database.execute(query)]

    def outdated_sessions(self) -> set[str]:
        """Those with a report of version 2.0.0 that nothing has replaced."""
        rows = self.database.execute(
            f"SELECT DISTINCT session_id FROM reports WHERE {CURRENT}"
            " AND json_extract(text, '$.context.kind') IS NULL"
        )
        return {row[0] for row in rows}

    def outcomes_by_day(self, since: str = "") -> list[tuple[str, str, int]]:
        """Local days, each outcome with its count."""
        rows = self.database.execute(
            "SELECT date(finished_at, 'localtime') AS day, outcome, count(*) FROM reports"
            f" WHERE finished_at >= ? AND {CURRENT} AND day IS NOT NULL GROUP BY 1, 2 ORDER BY 1",
            (since,),
        )
        return [(day, outcome, count) for day, outcome, count in rows]

    def count_reports(self, project_key: str) -> int:
        query = f"SELECT count(*) FROM reports WHERE project_key = ? AND {CURRENT}"
        return int(self.database.execute(query, (project_key,)).fetchone()[0])

    def report_ids(self, session_id: str) -> list[str]:
        return self._column("SELECT id FROM reports WHERE session_id = ?", session_id)

    def report_if_any(self, report_id: str) -> StoredReport | None:
        return next(iter(self._reports("id = ?", report_id)), None)

    def has_report_file(self, name: str) -> bool:
        return bool(self._reports("file = ? AND file != ''", name))

    def report(self, name: str) -> StoredReport:
        """Raises RecorderError unless exactly one report is meant."""
        if exact := self.report_if_any(name):
            return exact
        known = self._column(
            f"SELECT id FROM reports ORDER BY {CURRENT} DESC, finished_at DESC, task DESC"
        )
        return self._reports("id = ?", ids.resolve(name, known, "report", "reports"))[0]

    def forget(self, session_ids: Collection[str]) -> None:
        with self.transaction():
            for rows in (
                "sessions WHERE id = ?",
                "told WHERE origin_session = ? AND origin_session != ''",
                *(f"{table} WHERE session_id = ?" for table in SESSION_TABLES),
            ):
                self.database.executemany(f"DELETE FROM {rows}", zip(session_ids))
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def open_journal() -> Iterator[Journal]:
    with closing(open_database(NAME, MIGRATIONS)) as database:
        yield Journal(database)


@cache
def lasting_journal() -> Journal:
    """For a hook, which exits without closing it: a close waits for the disk."""
    return Journal(open_database(NAME, MIGRATIONS))
