"""The server's database, the members' tokens in it, and what must outlast its restore."""

import hashlib
import json
import logging
import secrets
import time
from typing import NamedTuple
from unicodedata import normalize

from recorder.core import clock, ids, places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.library.solutions import Library, open_library
from recorder.store.engines import Engine, Row
from recorder.store.files import write_private

MIGRATIONS = [
    """
    CREATE TABLE tokens (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        hash TEXT NOT NULL UNIQUE,
        created_at TEXT NOT NULL,
        revoked_at TEXT
    );
    CREATE TABLE rates (
        token_id TEXT NOT NULL,
        kind TEXT NOT NULL,
        started BIGINT NOT NULL,
        requests INTEGER NOT NULL,
        PRIMARY KEY (token_id, kind)
    ) {clustered}
    """,
    """
    ALTER TABLE tokens ADD COLUMN admin INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX tokens_by_name ON tokens (name)
    """,
]
PREFIX = "srt_"
NAME_LIMIT = 100
WINDOW_SECONDS = 60
DEFAULT_RATE = 600
# Either way, so that neither a replica whose clock differs nor a jump locks anyone out.
WINDOW_OVER = f"abs(excluded.started - rates.started) >= {WINDOW_SECONDS}"
COUNT_REQUEST = f"""
INSERT INTO rates VALUES (?, ?, ?, 1) ON CONFLICT (token_id, kind) DO UPDATE SET
    requests = CASE WHEN {WINDOW_OVER} THEN 1 ELSE rates.requests + 1 END,
    started = CASE WHEN {WINDOW_OVER} THEN excluded.started ELSE rates.started END
RETURNING started, requests
"""
REVOKE = "UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL"


def open_server_library(url: str | None, *, create: bool = True) -> Library:
    """By default server.db in the store: never the operator's own library."""
    default = f"sqlite:///{places.store() / 'server.db'}"
    return open_library(url or default, create=create or not url)


def lost_in_a_restore(engine: Engine, name: str, statement: str) -> list[Row]:
    """Copy the statement's rows to a file, and return those that only the file has.

    A backup must not undo a revocation or a withdrawal, so they are also kept outside
    the database. The first token tells one community's file from another's.
    """
    first = engine.column("SELECT id FROM tokens ORDER BY created_at, id LIMIT 1")
    folder = engine.path.parent if engine.path else places.store()
    path, rows = folder / f"{name}-{''.join(first)}.json", engine.rows(statement)
    kept: list[Row] = []
    try:
        kept += map(tuple, json.loads(path.read_bytes()) if path.exists() else [])
        if new := set(rows).difference(kept):
            write_private(path, json.dumps([*kept, *sorted(new)]))
    except (OSError, ValueError) as error:
        logging.error("%s cannot be kept up, so a restore may undo it: %s", path, error)
    return sorted(set(kept).difference(rows))


class Member(NamedTuple):
    """Reports and votes belong to the `name`. Only the rate counts by the token's `id`."""

    id: str
    name: str
    # One of the name's tokens says so.
    admin: bool

    def may_withdraw(self, author: str) -> bool:
        return self.admin or author == self.name


class Tokens:
    """Nothing is cached, so a revocation holds on every replica at once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        engine.migrate("server", MIGRATIONS)
        self.keep_revocations()

    def create(self, name: str, *, admin: bool = False) -> str:
        if not name.isprintable() or not 0 < len(name) <= NAME_LIMIT:
            raise RecorderError(
                f"A token's name must be 1 to {NAME_LIMIT} printable characters. "
                "Use its owner's name."
            )
        token = PREFIX + secrets.token_hex(24)
        row = (secrets.token_hex(6), name, _hash(token), clock.now(), int(admin))
        with self._engine.writing():
            self._engine.execute(
                "INSERT INTO tokens VALUES (?, ?, ?, ?, NULL, ?)", *row
            )
        return token

    def known_as(self, name: str) -> str | None:
        """The spelling of the member whom `name` means, in any case."""
        names = [token["name"] for token in self.listing()]
        alike = (known for known in names if _folded(known) == _folded(name))
        return name if name in names else next(alike, None)

    def member(self, token: str) -> Member | None:
        rows = self._engine.rows(
            "SELECT id, name, (SELECT max(admin) FROM tokens"
            " WHERE name = own.name AND revoked_at IS NULL)"
            " FROM tokens AS own WHERE hash = ? AND revoked_at IS NULL",
            _hash(token),
        )
        return next((Member(id, name, bool(admin)) for id, name, admin in rows), None)

    def listing(self) -> list[Json]:
        columns = "id, name, created_at, revoked_at, admin"
        rows = self._engine.records(
            f"SELECT {columns} FROM tokens ORDER BY created_at, id"
        )
        return [row | {"admin": bool(row["admin"])} for row in rows]

    def revoke(self, which: str) -> list[Json]:
        """Revoke a token by itself, its id or a prefix of that; or all of one name."""
        tokens, member = self.listing(), self.member(which)
        which = member.id if member else self.known_as(which) or which
        meant = ids.matching(which, [token["id"] for token in reversed(tokens)])
        found = [token for token in tokens if token["name"] == which]
        found = found or [token for token in tokens if [token["id"]] == meant]
        if not found:
            raise RecorderError(
                "That names no single token in this database. "
                "`session-recorder token list` shows their ids and names."
            )
        with self._engine.writing("tokens"):
            for token in found:
                self._engine.execute(REVOKE, clock.now(), token["id"])
            self.keep_revocations()
        return found

    def keep_revocations(self) -> None:
        revoked = "SELECT revoked_at, id FROM tokens WHERE revoked_at IS NOT NULL"
        with self._engine.writing("tokens"):
            for row in lost_in_a_restore(self._engine, "revoked", revoked):
                self._engine.execute(REVOKE, *row)

    def count_request(self, member: Member, kind: str, rate: int) -> int:
        """0 if the request is within `rate` a minute; else the seconds to wait."""
        now = int(time.time())
        with self._engine.writing():
            [(started, count)] = self._engine.rows(COUNT_REQUEST, member.id, kind, now)
        return 0 if count <= rate else int(started) + WINDOW_SECONDS - now


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold()


def _hash(token: str) -> str:
    # A token is 192 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
