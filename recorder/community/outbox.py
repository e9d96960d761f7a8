"""The durable outbox: what waits to be sent to a community, and its delivery.

An item is `held` for the user, `waiting` to be sent, `sent`, `refused` by the server, or
`dropped` unsent. It leaves the queue only after the server's answer, and the server
stores a repeated one once. So a kill at any point loses and doubles nothing.
"""

import hashlib
import random
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from recorder.community.client import (
    UNLESS_WITHDRAWN,
    CallFailed,
    Client,
    community_exit,
    safe_id,
)
from recorder.community.membership import (
    DROP,
    LOCK,
    UNSENT,
    community_database,
    covering,
    current_pause,
    ever_joined,
    membership_of,
)
from recorder.core import clock
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.database import transaction
from recorder.store.locks import locked
from recorder.store.projects import folder_of, project_key
from recorder.text import json_text

SHOWN_STATES = ("held", "waiting", "refused", "sent")
SHOWN = "id, kind, state, title, server, remote_id, attempts, retry_at, reason"

BACKGROUND_LOCK_WAIT = 2
CALL_SECONDS = 10
SLOW_LINK_BYTES_A_SECOND = 50_000
FIRST_BACKOFF = 30
LONGEST_BACKOFF = 3600
# One report that crashes the server must not hold up those behind it.
FAULTS_A_ROUND = 3
# The time over which a server counts requests.
RATE_SECONDS = 60

ROW = "id = :id AND kind = :kind AND server = :server"
# An item may be replaced or withdrawn while it is on its way.
UNCHANGED_ROW = f"{ROW} AND digest = :digest AND state = 'waiting'"
# A clock that jumps back must not stretch the backoff.
DUE = "state = 'waiting' AND (:force OR :now NOT BETWEEN failed_at AND retry_at)"
# It takes the place of an earlier version, and keeps that one's id on the server.
PUT = """
INSERT INTO outbox (server, kind, id, project, title, body, digest, state, reason, named)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    project = excluded.project, title = excluded.title, body = excluded.body,
    digest = excluded.digest, state = excluded.state, reason = excluded.reason,
    named = excluded.named, attempts = 0, retry_at = 0, status = 0
"""

# A use is a vote on a fix.
Kind = Literal["report", "vote", "use", "withdrawal"]


class Item(NamedTuple):
    server: str
    kind: Kind
    id: str
    # The key of the project whose consent it needs.
    project: str
    title: str
    # Exactly what is sent.
    body: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.body.encode()).hexdigest()


def report_item(server: str, project: Path | str, report: Json) -> Item:
    leaving = community_exit(project).json(report)
    id, title = report["context"]["report_id"], leaving["task_description"]
    body = json_text.dumps(leaving)
    return Item(server, "report", id, project_key(project), title, body)


def queue_report(
    project: Path | str, report: Json, finished_at: str = "", doubt: str = ""
) -> None:
    """Queue a report that finished after joining, or a new version of a shared one.

    With a `doubt` it is held for that reason. Without `finished_at` it is a mere
    correction, which changes nothing about why a report is held.
    """
    if not (membership := membership_of(project)):
        return
    item = report_item(membership.server, project, report)
    with community_database() as database, transaction(database):
        membership = covering(database, item.project)
        if not membership or membership.server != item.server:
            return
        row = _row(database, item)
        is_settled = database.execute(
            "SELECT 1 FROM outbox WHERE id = :id"
            f" AND (kind = 'withdrawal' OR ({ROW} AND digest = :digest))",
            item._asdict() | {"digest": item.digest},
        ).fetchone()
        is_shared = row and row["state"] != "dropped"
        is_earlier = clock.seconds(finished_at) < clock.seconds(membership.joined_at)
        # After the clock has jumped back, only the user can tell before from after.
        is_unclear = is_earlier and clock.now() < membership.joined_at
        if is_settled or (is_earlier and not is_shared and not is_unclear):
            return
        stays_held = not finished_at and is_shared and row["state"] == "held"
        doubt = row["reason"] if stays_held else doubt
        is_held = doubt or stays_held or is_unclear or membership.review
        state = "held" if is_held else "waiting"
        database.execute(PUT, (*item, item.digest, state, doubt, False))


def queue_vote(
    project: Path | str, server: str, id: str, up: bool, kind: Kind = "vote"
) -> None:
    """Only if the project is still a member of that server."""
    membership = membership_of(project)
    if membership and membership.server == server:
        vote = "upvote" if up else "downvote"
        body = json_text.dumps({"type": vote})
        with community_database() as database:
            _put(database, Item(server, kind, id, project_key(project), vote, body))


def submit(items: Sequence[Item], *, named: bool = False) -> list[sqlite3.Row]:
    """Send exactly these versions now. Returns their rows.

    Only a report that the user has `named` comes back after its withdrawal.
    """
    with community_database() as database:
        with transaction(database):
            for item in items:
                _check_consent(database, item)
                withdrawal = item._replace(kind="withdrawal")._asdict()
                database.execute(f"DELETE FROM outbox WHERE {ROW}", withdrawal)
                _put(database, item, named)
        unsent = len(items)
        while True:
            flush(force=True)
            rows = [_row(database, item) for item in items]
            waiting = [row for row in rows if row["state"] == "waiting"]
            # A long history passes the server's rate. Go on while that makes headway.
            slowed = waiting and waiting[0]["status"] == HTTPStatus.TOO_MANY_REQUESTS
            if not slowed or len(waiting) == unsent:
                return rows
            unsent = len(waiting)
            time.sleep(RATE_SECONDS)


def withdraw(report: sqlite3.Row) -> sqlite3.Row:
    """Take back the report of this row, sent or not. Returns the withdrawal's row."""
    fields = {field: report[field] for field in Item._fields}
    item = Item(**fields)._replace(kind="withdrawal", body="")
    with community_database() as database:
        with transaction(database):
            database.execute(f"{DROP} WHERE {ROW}", fields)
            _put(database, item)
            _update(database, ROW, item._asdict(), remote_id=report["remote_id"])
        _check_consent(database, item)
        flush(force=True)
        return _row(database, item)


def rows_of(kind: Kind) -> list[sqlite3.Row]:
    """The oldest first."""
    if not ever_joined():
        return []
    with community_database() as database:
        statement = "SELECT * FROM outbox WHERE kind = ? ORDER BY rowid"
        return database.execute(statement, (kind,)).fetchall()


def forget(report_ids: Iterable[str]) -> None:
    """Erase these reports, unsent. The ids stay, so that `withdraw` still works."""
    if not ever_joined():
        return
    ids = [(report_id,) for report_id in report_ids]
    with community_database() as database, transaction(database):
        statement = f"{DROP} WHERE id = ? AND kind = 'report' AND {UNSENT}"
        database.executemany(statement, ids)
        database.executemany("UPDATE outbox SET title = '' WHERE id = ?", ids)


def overview(project: Path | str) -> Json:
    """The project's membership and outbox. It holds no token."""
    key, membership, pause, rows = "", None, None, []
    if ever_joined():
        key = project_key(project)
        with community_database() as database:
            membership = covering(database, key)
            pause = membership and current_pause(database, membership.server)
            rows = database.execute(
                f"SELECT {SHOWN} FROM outbox WHERE project = ? AND state != 'dropped'"
                " ORDER BY rowid",
                (key,),
            ).fetchall()
    counts = Counter(
        row["state"]
        for row in rows
        if row["state"] != "sent" or row["kind"] == "report"
    )
    return {
        "project": folder_of(key) if key else str(project),
        "joined": bool(membership),
        "server": membership and membership.server,
        "all_projects": bool(membership and membership.project != key),
        "review": bool(membership and membership.review),
        "joined_at": membership and membership.joined_at,
        "paused": pause and {**pause, "until": _moment(pause["until"])},
        **{state: counts[state] for state in SHOWN_STATES},
        "outbox": [{**row, "retry_at": _moment(row["retry_at"])} for row in rows],
    }


def flush(*, force: bool = False) -> None:
    """Try once each item that is due, or with `force` each that waits.

    Failures show in `overview`. A server that keeps failing is left out of the round.
    """
    if not ever_joined():
        return
    with community_database() as database:
        waiting = database.execute("SELECT 1 FROM outbox WHERE state = 'waiting'")
        if not waiting.fetchall():
            return
        with locked(LOCK, wait=None if force else BACKGROUND_LOCK_WAIT) as held:
            faults: Counter[str] = Counter()
            for key in _due(database, force) if held else ():
                server = key["server"]
                is_paused = not force and current_pause(database, server)
                if is_paused or faults[server] >= FAULTS_A_ROUND:
                    continue
                try:
                    _deliver(database, key)
                except CallFailed as failure:
                    for_all = failure.status in (0, 429) or failure.retry_after
                    faults[server] += FAULTS_A_ROUND if for_all else 1
                    _back_off(database, key, failure, faults[server] >= FAULTS_A_ROUND)


def _due(database: sqlite3.Connection, force: bool) -> Iterator[Json]:
    """Also what is queued meanwhile, whose own sender gives up on the lock."""
    statement = f"SELECT id, kind, server, digest FROM outbox WHERE {DUE}"
    seen: set[sqlite3.Row] = set()
    while True:
        moment = {"force": force, "now": time.time()}
        rows = database.execute(f"{statement} ORDER BY attempts, rowid", moment)
        if not (new := [row for row in rows if row not in seen]):
            return
        seen.update(new)
        yield from map(dict, new)


def _deliver(database: sqlite3.Connection, key: Json) -> None:
    row = database.execute(
        f"SELECT * FROM outbox WHERE {UNCHANGED_ROW}", key
    ).fetchone()
    membership = row and covering(database, row["project"])
    if not membership or membership.server != row["server"]:
        return
    seconds = CALL_SECONDS + len(row["body"].encode()) / SLOW_LINK_BYTES_A_SECOND
    try:
        remote_id = _send(Client(membership.server, membership.token, seconds), row)
    except CallFailed as failure:
        if not failure.lasting:
            raise
        _update(database, UNCHANGED_ROW, key, state="refused", **_failed(failure))
        return
    with transaction(database):
        _update(database, ROW, key, remote_id=remote_id)
        cleared = {"body": None, "retry_at": 0, "status": 0, "reason": ""}
        _update(database, UNCHANGED_ROW, key, state="sent", **cleared)


def _send(client: Client, row: sqlite3.Row) -> str:
    """Returns the server's id of the solution."""
    if row["kind"] == "report":
        flags = [] if row["named"] else [UNLESS_WITHDRAWN]
        data = client.call("POST", "/api/solutions", row["body"], *flags)
        if not isinstance(data, dict) or not (id := safe_id(data.get("id"))):
            raise CallFailed(client.server, "answered without the report's id", 200)
        return id
    target = str(row["remote_id"] or row["id"])
    folder = "fixes" if row["kind"] == "use" else "solutions"
    path = f"/api/{folder}/{quote(target, safe='')}"
    if row["kind"] == "withdrawal":
        client.unless_missing("DELETE", path)
    else:
        client.unless_missing("POST", f"{path}/feedback", row["body"])
    return target


def _back_off(
    database: sqlite3.Connection, key: Json, failure: CallFailed, everything: bool
) -> None:
    """Put off one item, or `everything` that waits for its server."""
    with transaction(database):
        counted = database.execute(
            f"UPDATE outbox SET attempts = attempts + 1 WHERE {ROW} RETURNING attempts",
            key,
        ).fetchall()
        attempts = counted[0]["attempts"] if counted else 1
        backoff = min(FIRST_BACKOFF * 2 ** (attempts - 1), LONGEST_BACKOFF)
        # Spread out, so that a team does not return to a restarted server at once.
        delay = max(backoff * random.uniform(0.8, 1), failure.retry_after)
        which = f"state = 'waiting' AND {'server = :server' if everything else ROW}"
        _update(database, which, key, **_failed(failure, delay))


def _failed(failure: CallFailed, delay: float = 0) -> Json:
    """The columns that tell of it. Without a `delay`, there is no next try."""
    return {
        "status": failure.status,
        "reason": f"The server {failure.reason}.",
        "failed_at": time.time(),
        "retry_at": delay and time.time() + delay,
    }


def _check_consent(database: sqlite3.Connection, item: Item) -> None:
    membership = covering(database, item.project)
    if not membership or membership.server != item.server:
        raise RecorderError(
            f"{folder_of(item.project)} has left {item.server}, so nothing is sent. "
            f"Run `session-recorder community join {item.server} --token TOKEN` there."
        )


def _put(database: sqlite3.Connection, item: Item, named: bool = False) -> None:
    database.execute(PUT, (*item, item.digest, "waiting", "", named))


def _row(database: sqlite3.Connection, item: Item) -> sqlite3.Row:
    found = database.execute(f"SELECT * FROM outbox WHERE {ROW}", item._asdict())
    row: sqlite3.Row = found.fetchone()
    return row


def _update(
    database: sqlite3.Connection, condition: str, key: Json, **values: object
) -> None:
    changes = ", ".join(f"{column} = :{column}" for column in values)
    database.execute(f"UPDATE outbox SET {changes} WHERE {condition}", key | values)


def _moment(seconds: float) -> str | None:
    return clock.timestamp(seconds) if seconds else None
