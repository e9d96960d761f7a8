"""The library of solutions: the same code on one machine and on a community's server."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Self

from recorder.core import ids, places
from recorder.core.errors import RecorderError
from recorder.library import index, words
from recorder.library.matches import Match, Solution, standing
from recorder.library.ranking.documents import analysis
from recorder.library.words import Filters
from recorder.store.database import address_of, is_damage
from recorder.store.engines import IS_OURS, Engine, SqliteEngine, storable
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
    # A row without an outcome has yet to be described: see `_rebuild`.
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
SELECT = f"SELECT number, {', '.join(FIELDS)} FROM solutions"
# The user of a local library, by command or by adopting an offer.
LOCAL_VOTER = "me"
LOCK = "library"
BATCH = 8_000
ANY = Filters()
# Of a person's search: a reader can dismiss a weak match at a glance.
LEAST_SIMILARITY = 0.1
MOST_FOUND = 500
MOST_RANKED = 30


class Library:
    """Callers validate and redact a report before they store it."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        engine.migrate("library", MIGRATIONS)
        engine.migrate("words", [words.MIGRATIONS[engine.dialect]])
        if not self._is_current():
            self._rebuild()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.close()

    def where(self, condition: str, *values: object) -> dict[int, Solution]:
        """By number, which rises with each report that is stored."""
        rows = self.engine.rows(f"{SELECT} WHERE {condition}", *values)
        return {
            number: Solution(id, json.loads(report), *others)
            for number, id, report, *others in rows
        }

    def numbers(self, column: str, values: Iterable[str]) -> list[int]:
        wanted = list(values)
        statement = f"SELECT number FROM solutions WHERE {column} IN [?]"
        return self.engine.column(statement, wanted) if wanted else []

    def get(self, id: str) -> Solution | None:
        return next(iter(self.where("id = ?", id).values()), None)

    def named(self, name: str) -> Solution | None:
        """By an id, a unique prefix or `latest`."""
        start = "" if ids.is_latest(name) else name.strip()
        known = self.engine.column(
            "SELECT id FROM solutions WHERE lower(substr(id, 1, ?)) = lower(?)"
            " ORDER BY number DESC",
            *(len(start), start),
        )
        try:
            return self.get(ids.resolve(name, known, "solution", "solutions list"))
        except ids.NoMatch:
            return None

    def imported_ids(self) -> list[str]:
        return self.engine.column("SELECT id FROM solutions WHERE project = ''")

    def imported_with_fixes(self) -> Iterable[Solution]:
        return self.where("project = '' AND report LIKE ?", "%known_fixes%").values()

    def count(self) -> int:
        [count] = self.engine.column("SELECT count(*) FROM solutions WHERE retired = 0")
        return int(count)

    def newest(
        self, limit: int, offset: int = 0, filters: Filters = ANY
    ) -> list[Solution]:
        tests = filters.tests(self.engine)
        condition = " AND ".join(["retired = 0", *tests])
        order = "ORDER BY date DESC, number DESC LIMIT ? OFFSET ?"
        found = self.where(f"{condition} {order}", *tests.values(), limit, offset)
        return list(found.values())

    def search(
        self,
        query: str,
        *,
        limit: int = 3,
        min_similarity: float = 0.3,
        exclude: Iterable[str] = (),
        projects: Iterable[str] | None = None,
    ) -> list[Match]:
        """The best matches, one of each set of near-copies. Any text is a valid query.

        `projects` confines it to those keys, of which "" stands for imported reports.
        """
        with self.engine.reading():
            excluded = set(self.numbers("id", exclude))
            among = None if projects is None else set(self.numbers("project", projects))
            found = index.search(
                self.engine, query, limit, min_similarity, excluded, among
            )
            return self._matches(found)

    def find(
        self,
        query: str,
        filters: Filters = ANY,
        *,
        limit: int,
        offset: int = 0,
        min_similarity: float = LEAST_SIMILARITY,
    ) -> list[Match]:
        """A person's search: what has the words or resembles the query, best first.

        Without a query it is the list. Copies are included.
        """
        if not query.strip():
            return [Match(each, 0.0) for each in self.newest(limit, offset, filters)]
        with self.engine.reading():
            tests = filters.tests(self.engine)
            found = words.search(self.engine, query, tests, MOST_FOUND)
            # Where many have all of the words, nobody reads as far as what has only some.
            if len(found) < MOST_RANKED:
                most = MOST_RANKED if tests else min(limit, MOST_RANKED)
                least = min(min_similarity, LEAST_SIMILARITY)
                alike = index.search(self.engine, query, most, least)
                for number, similarity in alike.items():
                    # Each kind of evidence takes its share of the doubt that is left.
                    doubt = (1 - found.get(number, 0)) * (1 - similarity)
                    found[number] = round(1 - doubt, 4)
            rows = self.engine.rows(
                "SELECT number, outcome, upvotes, downvotes FROM solutions"
                f" WHERE {' AND '.join(['number IN [?]', *tests])}",
                [number for number in found if found[number] >= min_similarity],
                *tests.values(),
            )
            ranked = [(found[row[0]] * standing(*row[1:]), row[0]) for row in rows]
            best = sorted(ranked, reverse=True)[:MOST_FOUND][offset : offset + limit]
            return self._matches({number: found[number] for _, number in best})

    def put_many(self, solutions: Iterable[Solution]) -> list[str]:
        """Insert or replace: all or nothing, also when `solutions` raises.

        Their votes are not read. A replaced report keeps those that it had.
        """
        remaining, stored = iter(solutions), []
        with self.engine.writing(LOCK):
            while batch := list(islice(remaining, BATCH)):
                self._store({storable(solution.id): solution for solution in batch})
                stored += [solution.id for solution in batch]
        return stored

    def retire(self, ids: Collection[str]) -> None:
        """They still open by their ids and keep their votes, but are no longer found."""
        with self.engine.writing(LOCK):
            if numbers := self.numbers("id", ids):
                self._unlist(numbers, "UPDATE solutions SET retired = 1")

    def remove(self, *ids: str) -> None:
        """With their votes, and so that nothing of them stays in the files."""
        with self.engine.writing(LOCK):
            if numbers := self.numbers("id", ids):
                self.engine.execute(
                    "DELETE FROM votes WHERE solution_id IN [?]", [*ids]
                )
                self._unlist(numbers, "DELETE FROM solutions")
                words.erase_removed(self.engine)
        self.engine.erase_freed()

    def erase_removed(self) -> None:
        """Clear the files of the words that replaced reports had."""
        with self.engine.writing(LOCK):
            words.erase_removed(self.engine)
        self.engine.erase_freed()

    def remove_sessions(self, ids: Iterable[str]) -> None:
        statement = "SELECT id FROM solutions WHERE session_id IN [?]"
        self.remove(*self.engine.column(statement, list(filter(None, ids))))

    def vote(self, id: str, voter: str, up: bool) -> None:
        """A voter's later vote replaces the earlier one. One for nothing is dropped."""
        engine = self.engine
        with engine.writing(LOCK):
            for number, solution in self.where("id = ?", id).items():
                engine.execute(
                    "INSERT INTO votes VALUES (?, ?, ?) "
                    "ON CONFLICT (solution_id, voter) DO UPDATE SET up = excluded.up",
                    *(id, voter, int(up)),
                )
                [(solution.upvotes, solution.downvotes)] = engine.rows(
                    "UPDATE solutions SET (upvotes, downvotes) = (SELECT sum(up),"
                    " sum(1 - up) FROM votes WHERE solution_id = id) WHERE number = ?"
                    " RETURNING upvotes, downvotes",
                    number,
                )
                statement = "UPDATE documents SET standing = ? WHERE number = ?"
                engine.execute(statement, index.stored_standing(solution), number)

    def vote_of(self, id: str, voter: str) -> bool | None:
        statement = "SELECT up FROM votes WHERE solution_id = ? AND voter = ?"
        return next(map(bool, self.engine.column(statement, id, voter)), None)

    def _matches(self, similarities: dict[int, float]) -> list[Match]:
        solutions = self.where("number IN [?]", list(similarities))
        return [
            Match(solutions[n], similarity) for n, similarity in similarities.items()
        ]

    def _store(self, incoming: dict[str, Solution]) -> None:
        earlier = self.engine.rows(f"{SELECT} WHERE id IN [?]", list(incoming))
        stored = {row[1]: row for row in earlier}
        [number] = self.engine.column("SELECT coalesce(max(number), 0) FROM solutions")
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
            self._unlist(replaced, "DELETE FROM solutions")
        self.engine.insert(
            "solutions", ("number", *FIELDS, "repository", "outcome"), rows
        )
        index.add(self.engine, added)
        words.add(self.engine, added)

    def _unlist(self, numbers: list[int], change: str) -> None:
        """Take them out of both indexes, and apply the `change` to their rows."""
        index.remove(self.engine, numbers)
        self.engine.execute("DELETE FROM words WHERE rowid IN [?]", numbers)
        self.engine.execute(f"{change} WHERE number IN [?]", numbers)

    def _is_current(self) -> bool:
        return self.engine.column("SELECT analysis FROM index_state") == [analysis()]

    def _rebuild(self) -> None:
        """All that is derived from the reports, so a new lexicon only costs time."""
        engine, last = self.engine, 0
        with engine.writing(LOCK):
            if self._is_current():
                return
            for table in ("postings", "documents", "words"):
                engine.execute(f"DELETE FROM {table}")
            engine.execute(
                "UPDATE index_state SET analysis = ?, leaders = 0", analysis()
            )
            later = f"number > ? AND retired = 0 ORDER BY number LIMIT {BATCH}"
            while solutions := self.where(later, last):
                index.add(engine, solutions)
                words.add(engine, solutions)
                for last, each in solutions.items():
                    engine.execute(
                        "UPDATE solutions SET date = ?, repository = ?, outcome = ?"
                        " WHERE number = ? AND outcome = ''",
                        *(each.date, each.repository, each.outcome, last),
                    )


def open_library(url: str | None = None, *, create: bool = True) -> Library:
    """library.db in the store, or the database at a sqlite:// or postgresql:// URL."""
    engine = open_engine(url, create=create)
    try:
        if isinstance(engine, SqliteEngine) and url is None and is_read_only():
            with engine.in_a_copy():
                return Library(engine)
        return Library(engine)
    except BaseException:
        engine.close()
        raise


def open_engine(url: str | None, *, create: bool = True) -> Engine:
    """sqlite:////a/b.db is absolute, and sqlite:///b.db is not."""
    if url is None:
        return SqliteEngine(places.store() / "library.db")
    scheme, _, rest = url.strip().partition("://")
    if scheme.lower() in ("postgresql", "postgres"):
        from recorder.store.postgres import PostgresEngine

        return PostgresEngine(f"postgresql://{rest}", create=create)
    if scheme.lower() != "sqlite" or not rest.startswith("/") or not rest.strip("/"):
        raise RecorderError(
            "The database URL is not understood. Write sqlite:///FILE or "
            "postgresql://USER@HOST/NAME."
        )
    path = Path(os.path.expanduser(rest[1:])).absolute()
    _check_file(path, create)
    try:
        return SqliteEngine(path, durable=True)
    except sqlite3.OperationalError as error:
        raise RecorderError(
            f"{path} cannot be opened: {error}. Name a file that you may write."
        ) from None


def _check_file(path: Path, create: bool) -> None:
    """Opening would set a damaged file aside, and a server would start out empty."""
    try:
        with closing(sqlite3.connect(f"{address_of(path)}?mode=rw", uri=True)) as file:
            file.execute(IS_OURS)
    except sqlite3.Error as error:
        if not create:
            raise RecorderError(
                f"No community is stored in {path}. Check the database URL: "
                "an absolute path needs four slashes."
            ) from None
        if is_damage(error):
            raise RecorderError(
                f"{path} is damaged, or is no database. Restore a backup, or name another file."
            ) from None
