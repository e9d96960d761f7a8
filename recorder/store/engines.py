"""One way to talk to SQLite and PostgreSQL, and SQLite's side of it.

Statements are written once. `?` stands for a value and `IN [?]` for a list of them;
rows come back as tuples. Migrations may say {blob} for a binary column, {serial} for
a key that numbers itself, and {clustered} after a table that is read by its key.
"""

import json
import sqlite3
from _thread import RLock
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, ClassVar

from recorder.store.database import (
    open_database,
    passing_copy,
    refuse_newer,
    transaction,
)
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


class Connection(ABC):
    """Statements inside one transaction."""

    dialect: ClassVar[str]

    def rows(self, statement: str, *values: Any) -> list[Row]:
        return list(self.execute(statement, *values).fetchall())

    def run(self, statement: str, *values: Any) -> int:
        """Returns the number of rows changed."""
        return int(self.execute(statement, *values).rowcount)

    @abstractmethod
    def execute(self, statement: str, *values: Any) -> Any:
        """The driver's cursor."""

    @abstractmethod
    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Add many rows at once. Their values must be `storable` already."""

    def row(self, statement: str, *values: Any) -> Row | None:
        return next(iter(self.rows(statement, *values)), None)


class Engine(ABC):
    """Safe to share among threads. A transaction opened inside another is part of it."""

    dialect: ClassVar[str]
    types: ClassVar[dict[str, str]]
    # What the driver raises when the database is away, busy or full.
    unavailable: ClassVar[tuple[type[Exception], ...]]

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view."""

    @abstractmethod
    def writing(self, lock: str = "") -> AbstractContextManager[Connection]:
        """All or nothing. Writers that name one lock take turns, across processes."""

    @abstractmethod
    def close(self) -> None: ...

    def erase_freed(self) -> None:  # noqa: B027 (optional)
        """Clear what deleted rows left in the files, where the engine allows it."""

    def migrate(self, component: str, migrations: Sequence[str]) -> None:
        """Bring a component's tables to the version len(migrations).

        Semicolons part a script's statements.
        """
        ask = "SELECT version FROM schema_versions WHERE component = ?"
        with self.reading() as connection:
            if connection.row(ask, component) == (len(migrations),):
                return
        with self.writing("migrations") as connection:
            [version] = connection.row(ask, component) or (0,)
            refuse_newer(f"The database's {component} part", version, migrations)
            scripts = ";".join(migrations[version:]).format(**self.types)
            for statement in filter(str.strip, scripts.split(";")):
                connection.run(statement)
            connection.run(
                "INSERT INTO schema_versions VALUES (?, ?) "
                "ON CONFLICT (component) DO UPDATE SET version = excluded.version",
                component,
                len(migrations),
            )


class SqliteConnection(Connection):
    dialect = "sqlite"

    def __init__(self, driver: sqlite3.Connection) -> None:
        self._driver = driver

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        marks = ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        self._driver.executemany(statement, rows)

    def execute(self, statement: str, *values: Any) -> sqlite3.Cursor:
        bound = [
            json.dumps(value) if isinstance(value, list) else value
            for value in map(storable, values)
        ]
        statement = statement.replace(LIST, "IN (SELECT value FROM json_each(?))")
        return self._driver.execute(statement, bound)


class SqliteEngine(Engine):
    dialect = SqliteConnection.dialect
    types: ClassVar = {
        "blob": "BLOB",
        "serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
        "clustered": "WITHOUT ROWID",
    }
    unavailable = (sqlite3.OperationalError,)

    def __init__(self, name: str | Path, *, durable: bool = False) -> None:
        self._driver = open_database(name, [VERSIONS_TABLE])
        self._driver.row_factory = None
        self._driver.execute("PRAGMA foreign_keys = ON")
        # Kilobytes, taken only as needed: a bulk write then spills few pages.
        self._driver.execute("PRAGMA cache_size = -32000")
        if durable:
            self._driver.execute("PRAGMA synchronous = FULL")
            self._driver.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")
        self._connection = SqliteConnection(self._driver)
        self._turn = RLock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._turn:
            if self._driver.in_transaction:
                yield self._connection
                return
            self._driver.execute("BEGIN")
            with self._driver:
                yield self._connection

    @contextmanager
    def writing(self, lock: str = "") -> Iterator[Connection]:
        with self._turn, transaction(self._driver):
            yield self._connection

    @contextmanager
    def in_a_copy(self) -> Iterator[None]:
        """For bringing a read-only file up to date. Afterwards the copy is only read."""
        self._driver = passing_copy(self._driver)
        self._connection = SqliteConnection(self._driver)
        yield
        self._driver.execute("PRAGMA query_only = ON")

    def erase_freed(self) -> None:
        with self._turn:
            if not self._driver.in_transaction:
                self._driver.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._turn:
            self._driver.close()
