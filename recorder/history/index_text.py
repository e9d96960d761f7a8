"""Adding words to the text tables and taking them out.

New text waits in memory until `flush`, which needs one statement for each table.
"""

import sqlite3

from recorder.history.index import TEXT_TABLES
from recorder.history.search_text import ROLES, TABLES, spaced

# The rest of a very long session is flushed as it comes.
MOST_WAITING = 24_000_000
STAGE = "CREATE TEMP TABLE IF NOT EXISTS waiting (id INTEGER PRIMARY KEY, target, text)"


class Additions:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._waiting = 0
        database.execute(STAGE)

    def add(self, row_id: int, kind: str, text: str) -> None:
        if kind in ROLES:
            self._database.execute(
                "INSERT INTO waiting VALUES (?, ?, ?)",
                (row_id, TABLES[ROLES[kind]], spaced(text)),
            )
            self._waiting += len(text)
        if self._waiting > MOST_WAITING:
            flush(self._database)
            self._waiting = 0


def flush(database: sqlite3.Connection) -> None:
    for table in TEXT_TABLES:
        database.execute(
            f"INSERT INTO {table} (rowid, text)"
            " SELECT id, text FROM waiting WHERE target = ? ORDER BY id",
            (table,),
        )
    database.execute("DELETE FROM waiting")


def remove(database: sqlite3.Connection, row_id: int, kind: str, text: str) -> None:
    """`text` must be what was added."""
    if kind in ROLES:
        table = TABLES[ROLES[kind]]
        database.execute(
            f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)",
            (row_id, spaced(text)),
        )
