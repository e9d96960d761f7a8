"""fixes.db: each time that a remedy was tried, and the standing that follows from it."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from recorder.core import places
from recorder.store.database import open_database, transaction
from recorder.store.files import write_private

NAME = "fixes.db"
MIGRATIONS = [
    """
    CREATE TABLE fixes (
        id TEXT PRIMARY KEY, session_id TEXT NOT NULL, task INTEGER NOT NULL,
        call_id TEXT NOT NULL, project TEXT NOT NULL, ts TEXT NOT NULL,
        signature TEXT NOT NULL, error TEXT NOT NULL, command TEXT NOT NULL,
        work TEXT NOT NULL, message TEXT NOT NULL
    );
    CREATE INDEX fixes_by_signature ON fixes (signature, ts);
    CREATE INDEX fixes_by_session ON fixes (session_id)
    """,
    # The journal and the archive hold all that the first table was derived from.
    """
    DROP TABLE fixes;
    CREATE TABLE trials (
        fix_id TEXT NOT NULL, call_id TEXT NOT NULL, ts TEXT NOT NULL,
        worked INTEGER NOT NULL, command TEXT NOT NULL, error TEXT NOT NULL,
        signatures TEXT NOT NULL, remedy TEXT NOT NULL, prepares INTEGER NOT NULL,
        session_id TEXT NOT NULL, repository TEXT NOT NULL, source TEXT NOT NULL,
        author TEXT NOT NULL, PRIMARY KEY (session_id, call_id, fix_id, repository)
    );
    CREATE INDEX trials_by_fix ON trials (fix_id);
    CREATE INDEX trials_by_repository ON trials (repository, source);
    CREATE TABLE signatures (
        signature TEXT NOT NULL, fix_id TEXT NOT NULL, PRIMARY KEY (signature, fix_id)
    ) WITHOUT ROWID;
    CREATE TABLE removed (fix_id TEXT PRIMARY KEY)
    """,
    "DROP TABLE signatures",
]
IMPORTED = "imported"
WORDS = "fix-words"
# The fields that are stored as JSON.
LISTS = ("signatures", "remedy")
# What a signature may say although the output did not.
PUT_IN = ("modulenotfounderror", "command", "redacted")
# However often it worked, a fix is gone after failing in so many sessions in a row.
BEST_STANDING = 3


class Trial(NamedTuple):
    """One use of a remedy. All its text is redacted."""

    # Equal for equal remedies.
    fix_id: str
    # The call that failed.
    call_id: str
    ts: str
    worked: bool
    command: str
    error: str
    signatures: list[str]
    remedy: list[str]
    # The remedy is run before the command, and not in its place.
    prepares: bool
    # Of somebody else's fix, the id of its report.
    session_id: str = ""
    # The project's key. An imported fix has none, and is seen everywhere.
    repository: str = ""
    # Empty for the user's own; else IMPORTED, or the address of a community.
    source: str = ""
    author: str = ""

    @property
    def advice(self) -> str:
        """What to do, with each command in backticks."""
        steps = ", then ".join(f"`{step}`" for step in self.remedy)
        return f"run {steps} first" if self.prepares else f"run {steps} instead"


class Fix:
    """A remedy, with its trials in time order. At least one of them worked."""

    def __init__(self, trials: list[Trial]) -> None:
        self.successes = [trial for trial in trials if trial.worked]
        own = [trial for trial in self.successes if not trial.source]
        self.latest = (own or self.successes)[-1]
        self.id = self.latest.fix_id
        self.sessions = len({trial.session_id for trial in self.successes})
        self.is_confirmed = bool(own) and self.sessions > 1
        causes = {trial.signatures[0] for trial in self.successes}
        # A session's last word counts, and no failure against another error.
        verdicts = {
            trial.session_id: trial.worked
            for trial in trials
            if trial.signatures[0] in causes
        }
        self.standing = 0
        for worked in verdicts.values():
            step = 1 if worked else -1
            self.standing = max(0, min(BEST_STANDING, self.standing + step))

    @property
    def words(self) -> set[str]:
        trial = self.latest
        text = " ".join([trial.error, trial.command, *trial.remedy])
        return set(re.findall(r"\w+", text.casefold()))


def save(session_id: str, repository: str, trials: Collection[Trial]) -> None:
    """Each is kept once, however often it is saved."""
    if trials:
        with _changing() as database:
            _insert(database, trials, session_id=session_id, repository=repository)


def replace_shared(source: str, repository: str, trials: Collection[Trial]) -> None:
    """What the source no longer has is gone from here too."""
    if trials or exists():
        with _changing() as database:
            query = "DELETE FROM trials WHERE source = ? AND repository = ?"
            database.execute(query, (source, repository))
            _insert(database, trials, source=source, repository=repository)


def shared_sources() -> list[tuple[str, str]]:
    """Each source of others' fixes, and the repository that they are for."""
    query = "SELECT DISTINCT source, repository FROM trials WHERE source != ''"
    return [(row[0], row[1]) for row in _rows(query)]


def successes_against(signatures: list[str]) -> list[Trial]:
    """Of every repository. Errors are the same if either's first line is in the other."""
    condition = (
        "worked AND (instr(signatures, ?)"
        " OR json_extract(signatures, '$[0]') IN (SELECT value FROM json_each(?)))"
    )
    values = [json.dumps(each) for each in (*signatures[:1], signatures)]
    return list(_trials(condition, *values)) if signatures else []


def fixes(
    repositories: Collection[str] | None = None, ids: Collection[str] | None = None
) -> list[Fix]:
    """Those in good standing, the last to work first."""
    conditions = {"repository": repositories, "fix_id": ids}
    given = {name: values for name, values in conditions.items() if values is not None}
    where = [f"{name} IN (SELECT value FROM json_each(?))" for name in given]
    lists = [json.dumps(list(values)) for values in given.values()]
    by_fix: dict[str, list[Trial]] = defaultdict(list)
    for trial in _trials(" AND ".join(where) or "1", *lists):
        by_fix[trial.fix_id].append(trial)
    worked = (each for each in by_fix.values() if any(trial.worked for trial in each))
    standing = [fix for fix in map(Fix, worked) if fix.standing]
    return sorted(standing, key=lambda fix: fix.latest.ts, reverse=True)


def remove(fix_id: str) -> None:
    """For good: it is not learnt or fetched again."""
    with _opened() as database:
        database.execute("INSERT OR IGNORE INTO removed VALUES (?)", (fix_id,))


def forget(session_ids: Iterable[str]) -> None:
    if exists():
        with _changing() as database:
            query = "DELETE FROM trials WHERE session_id = ?"
            database.executemany(query, zip(session_ids))
        _rows("PRAGMA wal_checkpoint(TRUNCATE)")


def _insert(
    database: sqlite3.Connection, trials: Iterable[Trial], **origin: str
) -> None:
    columns = ", ".join(f":{name}" for name in Trial._fields)
    for trial in trials:
        lists = {name: json.dumps(getattr(trial, name)) for name in LISTS}
        row = trial._asdict() | lists | origin
        database.execute(f"INSERT OR REPLACE INTO trials VALUES ({columns})", row)


def may_know(text: str) -> bool:
    """Whether it has all the words of a known error. Far quicker than a real look."""
    try:
        lines = (places.store() / WORDS).read_text().splitlines()
    except FileNotFoundError:
        return exists()
    lowered = text.lower()
    return any(all(word in lowered for word in line.split()) for line in lines)


@contextmanager
def _changing() -> Iterator[sqlite3.Connection]:
    """The file WORDS has a line for each error. hooks/record.sh reads it as `may_know` does."""
    with _opened() as database, transaction(database):
        yield database
        query = "SELECT DISTINCT value FROM trials, json_each(signatures)"
        lines = []
        for (signature,) in database.execute(query):
            words = re.findall("[a-z0-9]{3,}", signature)
            lines.append(" ".join(word for word in words if word not in PUT_IN) + "\n")
        write_private(places.store() / WORDS, "".join(lines))


def _trials(condition: str, *values: str) -> Iterator[Trial]:
    query = (
        f"SELECT * FROM trials WHERE {condition} AND fix_id NOT IN removed ORDER BY ts"
    )
    for row in _rows(query, *values):
        lists = {name: json.loads(row[name]) for name in LISTS}
        yield Trial(*row)._replace(**lists)


def _rows(query: str, *values: str) -> list[sqlite3.Row]:
    if not exists():
        return []
    with _opened() as database:
        return database.execute(query, values).fetchall()


def exists() -> bool:
    return (places.store() / NAME).exists()


def _opened() -> closing[sqlite3.Connection]:
    return closing(open_database(NAME, MIGRATIONS))
