"""Writing sessions to the index in batches, each one transaction.

Splitting text into words is a third of all the work, and SQLite does it without the
interpreter's lock. So a thread finishes one batch while the next is being read.
"""

import sqlite3
from threading import Thread

from recorder.history import index, index_text, index_writer
from recorder.history.index_writer import Prepared

BATCH_BYTES = 12_000_000


class Batches:
    """Close it, also after a failure: that rolls back what was not committed."""

    def __init__(self) -> None:
        self._database = index.open_index(threads=True)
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
        index_writer.write(self._database, self._sessions)
        for statement, values in self._statements:
            self._database.execute(statement, values)
        self._sessions, self._size, self._statements = [], 0, []

    def _finish(self) -> None:
        try:
            index_text.flush(self._database)
            self._database.execute("COMMIT")
        except sqlite3.Error as error:
            self._failure = error

    def _wait(self) -> None:
        if self._thread:
            self._thread.join()
        if self._failure:
            raise self._failure
