"""The library of solutions: the same code on one machine and on a community's server."""

import builtins
import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Self

from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.core.ids import NoMatch, is_latest, resolve
from recorder.library import index, words
from recorder.library import search as library_search
from recorder.library.matches import Match, Solution
from recorder.library.ranking.ranker import standing
from recorder.library.words import Filters
from recorder.store.engines import (
    IS_OURS,
    Connection,
    Engine,
    Row,
    SqliteEngine,
    storable,
)
from recorder.store.files import is_read_only
from recorder.text import json_text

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
    """,
    # A row without an outcome has yet to be described: see `_describe_earlier`.
    """
    ALTER TABLE solutions ADD COLUMN date TEXT NOT NULL DEFAULT '';
    ALTER TABLE solutions ADD COLUMN repository TEXT NOT NULL DEFAULT '';
    ALTER TABLE solutions ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
    CREATE INDEX solutions_by_project ON solutions (project, number);
    CREATE INDEX solutions_by_date ON solutions (date, number);
    CREATE INDEX solutions_by_author ON solutions (author, date, number);
    CREATE INDEX solutions_by_repository ON solutions (repository, date, number);
    CREATE INDEX solutions_by_outcome ON solutions (outcome, date, number)
    """,
    "ALTER TABLE solutions ADD COLUMN retired INTEGER NOT NULL DEFAULT 0",
]
OWNERS = ("author", "project", "session_id", "date")
FIELDS = ("id", "report", "upvotes", "downvotes", *OWNERS)
SELECT = f"SELECT {', '.join(FIELDS)} FROM solutions"
NUMBERED = f"SELECT number, {', '.join(FIELDS)} FROM solutions"
# The user of a local library, by command or by adopting an offer.
LOCAL_VOTER = "me"
LOCK = "library"
BATCH = 8_000
ANY = Filters()
# Of a person's search: a reader can dismiss a weak match at a glance.
LEAST_SIMILARITY = 0.1
MOST_FOUND = 500
MOST_RANKED = 30


def solution_of(row: Row) -> Solution:
    return Solution(row[0], json.loads(row[1]), *row[2:])


def numbers_of(connection: Connection, column: str, values: Iterable[str]) -> list[int]:
    if not (wanted := list(values)):
        return []
    statement = f"SELECT number FROM solutions WHERE {column} IN [?]"
    return [number for (number,) in connection.rows(statement, wanted)]


def delete(connection: Connection, numbers: list[int]) -> None:
    index.remove(connection, numbers)
    words.remove(connection, numbers)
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
        owners = storable([getattr(solution, field) for field in OWNERS])
        row = (id, storable(json_text.dumps(solution.report)), *votes, *owners)
        if old and old[1:] == row:
            continue
        if old:
            replaced.append(old[0])
        number += 1
        rows.append((number, *row, storable(solution.repository), solution.outcome))
        added[number] = Solution(id, solution.report, *votes)
    if replaced:
        delete(connection, replaced)
    connection.insert("solutions", ("number", *FIELDS, "repository", "outcome"), rows)
    index.add(connection, added)
    words.add(connection, added)


class UnknownSolution(RecorderError):
    def __init__(self, id: str) -> None:
        super().__init__(
            f'No solution has the id "{id}". '
            "`session-recorder solutions search` finds ids."
        )


class Library:
    """Callers validate and redact a report before they store it."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        engine.migrate("library", MIGRATIONS)
        engine.migrate("words", words.MIGRATIONS[engine.dialect])
        with engine.reading() as connection:
            current = index.is_current(connection)
            earlier = connection.row(
                "SELECT 1 FROM solutions WHERE outcome = '' LIMIT 1"
            )
        if not current:
            self._rebuild()
        if earlier:
            self._describe_earlier()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.close()

    def put(
        self,
        id: str,
        report: Json,
        *,
        author: str = "",
        project: str = "",
        session_id: str = "",
    ) -> str:
        """Insert or replace. A replaced report keeps its votes."""
        self.put_many([Solution(id, report, 0, 0, author, project, session_id)])
        return id

    def put_many(self, solutions: Iterable[Solution]) -> builtins.list[str]:
        """All or nothing, also when `solutions` raises. Their votes are not read."""
        remaining = iter(solutions)
        ids = []
        with self.engine.writing(LOCK) as connection:
            while batch := builtins.list(islice(remaining, BATCH)):
                store(connection, batch)
                ids += [solution.id for solution in batch]
        return ids

    def get(self, id: str) -> Solution | None:
        with self.engine.reading() as connection:
            row = connection.row(f"{SELECT} WHERE id = ?", id)
        return solution_of(row) if row else None

    def resolve(self, prefix: str) -> str:
        """The id meant by an id, a unique prefix or `latest`."""
        start = "" if is_latest(prefix) else prefix.strip()
        with self.engine.reading() as connection:
            rows = connection.rows(
                "SELECT id FROM solutions WHERE lower(substr(id, 1, ?)) = lower(?)"
                " ORDER BY number DESC",
                len(start),
                start,
            )
        try:
            known = (str(row[0]) for row in rows)
            return resolve(prefix, known, "solution", "solutions list")
        except NoMatch:
            raise UnknownSolution(prefix) from None

    def named(self, name: str) -> Solution | None:
        try:
            return self.get(self.resolve(name))
        except UnknownSolution:
            return None

    def remove(self, id: str) -> bool:
        """Whether there was such a solution."""
        return bool(self.remove_many([id]))

    def remove_many(self, ids: Iterable[str]) -> int:
        return self._remove("id", ids)

    def retire(self, ids: Iterable[str]) -> None:
        """They still open by their ids and keep their votes, but are no longer found."""
        if not (wanted := builtins.list(ids)):
            return
        with self.engine.writing(LOCK) as connection:
            if numbers := numbers_of(connection, "id", wanted):
                index.remove(connection, numbers)
                words.remove(connection, numbers)
                statement = "UPDATE solutions SET retired = 1 WHERE number IN [?]"
                connection.run(statement, numbers)

    def remove_sessions(self, ids: Iterable[str]) -> int:
        """The number of solutions that came from these sessions."""
        return self._remove("session_id", filter(None, ids))

    def vote(self, id: str, voter: str, up: bool) -> Solution:
        """A voter's later vote replaces the earlier one."""
        with self.engine.writing(LOCK) as connection:
            solution = self.get(id)
            if solution is None:
                raise UnknownSolution(id)
            connection.run(
                "INSERT INTO votes VALUES (?, ?, ?) "
                "ON CONFLICT (solution_id, voter) DO UPDATE SET up = excluded.up",
                id,
                voter,
                int(up),
            )
            [(solution.upvotes, solution.downvotes)] = connection.rows(
                "SELECT sum(up), sum(1 - up) FROM votes WHERE solution_id = ?", id
            )
            [(number,)] = connection.rows(
                "UPDATE solutions SET upvotes = ?, downvotes = ? WHERE id = ? "
                "RETURNING number",
                solution.upvotes,
                solution.downvotes,
                id,
            )
            index.update_standing(connection, number, solution)
        return solution

    def vote_of(self, id: str, voter: str) -> bool | None:
        with self.engine.reading() as connection:
            statement = "SELECT up FROM votes WHERE solution_id = ? AND voter = ?"
            row = connection.row(statement, id, voter)
        return bool(row[0]) if row else None

    def list(
        self, limit: int = 50, offset: int = 0, filters: Filters = ANY
    ) -> builtins.list[Solution]:
        """Newest first, copies included."""
        bounded = (min(max(value, 0), 2**31 - 1) for value in (limit, offset))
        with self.engine.reading() as connection:
            condition, values = filters.condition(connection)
            rows = connection.rows(
                f"{SELECT} WHERE {condition}"
                " ORDER BY date DESC, number DESC LIMIT ? OFFSET ?",
                *values,
                *bounded,
            )
        return [solution_of(row) for row in rows]

    def choices(self, column: str) -> builtins.list[str]:
        """Every author, or every repository."""
        with self.engine.reading() as connection:
            return words.choices(connection, column)

    def find(
        self,
        query: str,
        filters: Filters = ANY,
        *,
        limit: int,
        offset: int = 0,
        min_similarity: float = LEAST_SIMILARITY,
    ) -> builtins.list[Match]:
        """A person's search: what has the words or resembles the query, best first.

        Without a query it is the list. Copies are included.
        """
        if not query.strip():
            return [Match(each, 0.0) for each in self.list(limit, offset, filters)]
        with self.engine.reading() as connection:
            worded = words.search(connection, query, filters, MOST_FOUND)
            alike = {}
            # Where many have all of the words, nobody reads as far as what has only some.
            if len(worded) < MOST_RANKED:
                matches = self.search(
                    query,
                    limit=MOST_RANKED if any(filters) else min(limit, MOST_RANKED),
                    min_similarity=min(min_similarity, LEAST_SIMILARITY),
                )
                alike = {
                    match.solution.id: match.similarity
                    for match in matches
                    if filters.allow(match.solution)
                }
            ranked = []
            for number, id, *merits in connection.rows(
                "SELECT number, id, outcome, upvotes, downvotes FROM solutions"
                " WHERE number IN [?]",
                [*worded, *numbers_of(connection, "id", alike)],
            ):
                # Each kind of evidence takes its share of the doubt that is left.
                doubt = (1 - worded.get(number, 0)) * (1 - alike.get(id, 0))
                if (similarity := round(1 - doubt, 4)) >= min_similarity:
                    merit = similarity * standing(*merits)
                    ranked.append((merit, number, id, similarity))
            best = sorted(ranked, reverse=True)[:MOST_FOUND][offset : offset + limit]
            rows = connection.rows(
                f"{SELECT} WHERE id IN [?]", [id for _, _, id, _ in best]
            )
        solutions = {row[0]: solution_of(row) for row in rows}
        return [Match(solutions[id], similarity) for _, _, id, similarity in best]

    def count(self) -> int:
        with self.engine.reading() as connection:
            return int(
                connection.rows("SELECT count(*) FROM solutions WHERE retired = 0")[0][
                    0
                ]
            )

    def search(
        self,
        query: str,
        *,
        limit: int = 3,
        min_similarity: float = 0.3,
        exclude: Iterable[str] = (),
        projects: Iterable[str] | None = None,
    ) -> builtins.list[Match]:
        """The best matches, one of each set of near-copies. Any text is a valid query.

        `projects` confines it to those keys, of which "" stands for imported reports.
        """
        with self.engine.reading() as connection:
            excluded = numbers_of(connection, "id", exclude)
            among = (
                None
                if projects is None
                else set(numbers_of(connection, "project", projects))
            )
            found = library_search.search(
                connection, query, limit, min_similarity, set(excluded), among
            )
            if not found:
                return []
            rows = connection.rows(
                f"{NUMBERED} WHERE number IN [?]",
                builtins.list(found),
            )
        solutions = {row[0]: solution_of(row[1:]) for row in rows}
        return [Match(solutions[number], found[number]) for number in found]

    def _remove(self, column: str, values: Iterable[str]) -> int:
        with self.engine.writing(LOCK) as connection:
            numbers = numbers_of(connection, column, values)
            if not numbers:
                return 0
            connection.run(
                "DELETE FROM votes WHERE solution_id IN "
                "(SELECT id FROM solutions WHERE number IN [?])",
                numbers,
            )
            delete(connection, numbers)
            words.erase_removed(connection)
        self.engine.erase_freed()
        return len(numbers)

    def _rebuild(self) -> None:
        """The index is derived from the reports, so a new lexicon only costs time."""
        with self.engine.writing(LOCK) as connection:
            if index.is_current(connection):
                return
            index.reset(connection)
            last = 0
            while rows := connection.rows(
                f"{NUMBERED} WHERE number > ? AND retired = 0 ORDER BY number LIMIT ?",
                last,
                BATCH,
            ):
                solutions = {row[0]: solution_of(row[1:]) for row in rows}
                index.add(connection, solutions)
                last = rows[-1][0]

    def _describe_earlier(self) -> None:
        """Let filters and words find what an earlier version stored."""
        statement = f"{NUMBERED} WHERE outcome = '' LIMIT {BATCH}"
        with self.engine.writing(LOCK) as connection:
            while rows := connection.rows(statement):
                solutions = {row[0]: solution_of(row[1:]) for row in rows}
                words.remove(connection, builtins.list(solutions))
                words.add(connection, solutions)
                for number, each in solutions.items():
                    connection.run(
                        "UPDATE solutions SET date = ?, repository = ?, outcome = ?"
                        " WHERE number = ?",
                        *(each.date, each.repository, each.outcome, number),
                    )


def open_engine(url: str | None, *, create: bool = True) -> Engine:
    """None is library.db in the store. sqlite:////a/b.db is absolute, sqlite:///b.db not."""
    if url is None:
        return SqliteEngine("library.db")
    scheme, _, rest = url.strip().partition("://")
    if scheme.lower() in ("postgresql", "postgres"):
        from recorder.store.postgres import PostgresEngine

        return PostgresEngine(f"postgresql://{rest}", create=create)
    if scheme.lower() == "sqlite" and rest.startswith("/") and rest.strip("/"):
        path = Path(os.path.expanduser(rest[1:])).absolute()
        if not create and not _is_ours(path):
            raise RecorderError(
                f"No community is stored in {path}. Check the database URL: "
                "an absolute path needs four slashes."
            )
        try:
            return SqliteEngine(path, durable=True)
        except sqlite3.OperationalError as error:
            raise RecorderError(
                f"{path} cannot be opened: {error}. Name a file that you may write."
            ) from None
    raise RecorderError(
        "The database URL is not understood. Write sqlite:///FILE or "
        "postgresql://USER@HOST/NAME."
    )


def _is_ours(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as file:
            return bool(file.execute(IS_OURS).fetchone())
    except sqlite3.Error:
        return False


def open_library(url: str | None = None, *, create: bool = True) -> Library:
    """library.db in the store, or the database at a sqlite:// or postgresql:// URL.

    An index made with another lexicon is rebuilt.
    """
    engine = open_engine(url, create=create)
    try:
        if isinstance(engine, SqliteEngine) and url is None and is_read_only():
            with engine.in_a_copy():
                return Library(engine)
        return Library(engine)
    except BaseException:
        engine.close()
        raise
