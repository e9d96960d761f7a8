"""The library's tables, and the rows that hold solutions."""

import json
from collections.abc import Iterable

from recorder.core import json_text
from recorder.solutions import library_index
from recorder.solutions.engines import Connection, Row, storable
from recorder.solutions.library_records import Solution

MIGRATIONS = [
    """
    CREATE TABLE solutions (
        number BIGINT NOT NULL UNIQUE,
        id TEXT PRIMARY KEY,
        upvotes INTEGER NOT NULL,
        downvotes INTEGER NOT NULL,
        author TEXT NOT NULL,
        project TEXT NOT NULL,
        session_id TEXT NOT NULL,
        report TEXT NOT NULL
    );
    CREATE INDEX solutions_by_session ON solutions (session_id);
    CREATE TABLE votes (
        solution_id TEXT NOT NULL,
        voter TEXT NOT NULL,
        up INTEGER NOT NULL,
        PRIMARY KEY (solution_id, voter)
    ) {clustered};
    CREATE TABLE documents (
        number INTEGER PRIMARY KEY,
        leader INTEGER NOT NULL,
        standing DOUBLE PRECISION NOT NULL,
        document TEXT NOT NULL
    );
    CREATE INDEX copies ON documents (leader, standing, number) WHERE leader <> number;
    CREATE TABLE postings (
        term TEXT NOT NULL,
        block INTEGER NOT NULL,
        entries {blob} NOT NULL,
        PRIMARY KEY (term, block)
    ) {clustered};
    CREATE TABLE index_state (analysis BIGINT NOT NULL, leaders INTEGER NOT NULL);
    INSERT INTO index_state VALUES (0, 0)
    """
]
FIELDS = ("id", "report", "upvotes", "downvotes", "author", "project", "session_id")
SELECT = f"SELECT {', '.join(FIELDS)} FROM solutions"
NUMBERED = f"SELECT number, {', '.join(FIELDS)} FROM solutions"


def solution_of(row: Row) -> Solution:
    return Solution(row[0], json.loads(row[1]), *row[2:])


def numbers_of(connection: Connection, column: str, values: Iterable[str]) -> list[int]:
    if not (wanted := list(values)):
        return []
    statement = f"SELECT number FROM solutions WHERE {column} IN [?]"
    return [number for (number,) in connection.rows(statement, wanted)]


def delete(connection: Connection, numbers: list[int]) -> None:
    library_index.remove(connection, numbers)
    connection.run("DELETE FROM solutions WHERE number IN [?]", numbers)


def store(connection: Connection, batch: list[Solution]) -> None:
    incoming = {storable(solution.id): solution for solution in batch}
    stored = {
        row[1]: row
        for row in connection.rows(
            f"{NUMBERED} WHERE id IN [?]",
            list(incoming),
        )
    }
    [(number,)] = connection.rows("SELECT coalesce(max(number), 0) FROM solutions")
    rows, replaced, added = [], [], {}
    for id, solution in incoming.items():
        old = stored.get(id)
        votes = old[3:5] if old else (0, 0)
        owners = storable([solution.author, solution.project, solution.session_id])
        row = (id, storable(json_text.dumps(solution.report)), *votes, *owners)
        if old and old[1:] == row:
            continue
        if old:
            replaced.append(old[0])
        number += 1
        rows.append((number, *row))
        added[number] = Solution(id, solution.report, *votes)
    if replaced:
        delete(connection, replaced)
    connection.insert("solutions", ("number", *FIELDS), rows)
    library_index.add(connection, added)
