"""One way to talk to SQLite and PostgreSQL, and SQLite's side of it.

Statements are written once. `?` stands for a value and `IN [?]` for a list of them.
Migrations may say {blob} for a binary column, {serial} for a key that numbers itself,
and {clustered} after a table that is read by its key.
"""

import json
import sqlite3
from _thread import RLock
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, ClassVar

from recorder.store import database
from recorder.text.json_text import whole_text

Row = tuple[Any, ...]
LIST = "IN [?]"
# How long a server waits for its database, before it tells its caller to come back.
WAIT_SECONDS = 5
VERSIONS_TABLE = """
CREATE TABLE IF NOT EXISTS schema_versions (
    component TEXT PRIMARY KEY,
    version INTEGER NOT NULL
)"""
# Fails in a database that we have never written to.
IS_OURS = "SELECT count(*) FROM schema_versions"


def storable(value: Any) -> Any:
    """PostgreSQL refuses NUL in text, and both refuse half of a surrogate pair."""
    if isinstance(value, str):
        return whole_text(value).replace("\0", "\ufffd")
    if isinstance(value, list):
        return [storable(item) for item in value]
    return value


class Engine(ABC):
    """Safe to share among threads.

    A statement or a transaction inside a transaction is part of it, in that thread.
    """

    dialect: ClassVar[str]
    types: ClassVar[dict[str, str]]
    # What the driver raises when the database is away, busy or full.
    unavailable: ClassVar[type[Exception]]
    # The database's file, if it is one.
    path: Path | None = None

    @abstractmethod
    def reading(self) -> AbstractContextManager[object]:
        """One consistent view."""

    @abstractmethod
    def writing(self, lock: str = "") -> AbstractContextManager[object]:
        """All or nothing. Writers that name one lock take turns, across processes."""

    @abstractmethod
    def execute(self, statement: str, *values: Any) -> Any:
        """Inside a transaction. Returns the driver's cursor."""

    @abstractmethod
    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Inside a transaction, add many rows. Their values must be `storable` already."""

    @abstractmethod
    def close(self) -> None: ...

    def erase_freed(self) -> None:  # noqa: B027 (optional)
        """Clear what deleted rows left in the files, where the engine allows it."""

    def rows(self, statement: str, *values: Any) -> list[Row]:
        with self.reading():
            return list(self.execute(statement, *values).fetchall())

    def column(self, statement: str, *values: Any) -> list[Any]:
        return [value for (value,) in self.rows(statement, *values)]

    def records(self, statement: str, *values: Any) -> list[dict[str, Any]]:
        """Rows by the names of their columns."""
        with self.reading():
            cursor = self.execute(statement, *values)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def migrate(self, component: str, scripts: Sequence[str]) -> None:
        """Bring a component's tables to the version len(scripts)."""
        ask = "SELECT version FROM schema_versions WHERE component = ?"
        if self.column(ask, component) == [len(scripts)]:
            return
        with self.writing("migrations"):
            [version] = self.column(ask, component) or [0]
            database.refuse_newer(f"The database's {component} part", version, scripts)
            statements = ";".join(scripts[version:]).format(**self.types).split(";")
            for statement in filter(str.strip, statements):
                self.execute(statement)
            self.execute(
                "INSERT INTO schema_versions VALUES (?, ?) "
                "ON CONFLICT (component) DO UPDATE SET version = excluded.version",
                *(component, len(scripts)),
            )


class SqliteEngine(Engine):
    dialect = "sqlite"
    types: ClassVar = {
        "blob": "BLOB",
        "serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
        "clustered": "WITHOUT ROWID",
    }
    unavailable = sqlite3.OperationalError

    def __init__(self, path: Path, *, durable: bool = False) -> None:
        self.path = path
        self._turn = RLock()
        self._driver = database.open_database(path, [VERSIONS_TABLE])
        self._driver.row_factory = None
        # Kilobytes, taken only as needed: a bulk write then spills few pages.
        self._driver.execute("PRAGMA cache_size = -32000")
        if durable:
            self._driver.execute("PRAGMA synchronous = FULL")
            self._driver.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._turn:
            if self._driver.in_transaction:
                yield
                return
            self._driver.execute("BEGIN")
            with self._driver:
                yield

    @contextmanager
    def writing(self, lock: str = "") -> Iterator[None]:
        with self._turn, database.transaction(self._driver):
            yield

    def execute(self, statement: str, *values: Any) -> sqlite3.Cursor:
        bound = [
            json.dumps(value) if isinstance(value, list) else value
            for value in map(storable, values)
        ]
        statement = statement.replace(LIST, "IN (SELECT value FROM json_each(?))")
        return self._driver.execute(statement, bound)

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        marks = ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        self._driver.executemany(statement, rows)

    @contextmanager
    def in_a_copy(self) -> Iterator[None]:
        """For bringing a read-only file up to date. Afterwards the copy is only read."""
        self._driver = database.passing_copy(self._driver)
        yield
        self._driver.execute("PRAGMA query_only = ON")

    def erase_freed(self) -> None:
        with self._turn:
            if not self._driver.in_transaction:
                self._driver.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._turn:
            self._driver.close()
