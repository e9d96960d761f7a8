"""What the user asks of the outbox by name: to submit a report, or to take it back."""

import json
import sqlite3
import time
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

from recorder.community import asking, outbox
from recorder.community.client import safe_id
from recorder.community.membership import (
    Membership,
    community_database,
    covering,
    ever_joined,
    membership_of,
)
from recorder.community.outbox import (
    DROP,
    ROW,
    Item,
    put,
    report_item,
)
from recorder.core import ids
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.library.solutions import open_library
from recorder.live import reach
from recorder.live.journal import Journal, StoredReport, open_journal
from recorder.reports.reading import is_chore
from recorder.store.database import transaction
from recorder.store.projects import folder_now, folder_of, project_key

# The time over which a server counts requests.
RATE_SECONDS = 60


def required_membership(project: Path | str) -> Membership:
    membership = membership_of(project)
    if membership is None:
        raise RecorderError(
            f"{project or 'Its repository'} has not joined a community. "
            "Run `session-recorder community join URL --token TOKEN` there."
        )
    return membership


def unsent_reports(project: Path) -> list[Item]:
    server = required_membership(project).server
    with community_database() as database:
        rows = database.execute(
            "SELECT body FROM outbox WHERE state IN ('held', 'waiting')"
            " AND kind = 'report' AND project = ? AND server = ? ORDER BY rowid",
            (project_key(project), server),
        ).fetchall()
    # Redacted anew: a secret may have become known while the report waited.
    return [report_item(server, project, json.loads(row["body"])) for row in rows]


def past_reports(project: Path, since: str) -> list[Item]:
    """The repository's history, oldest first, without chores and what you withdrew."""
    server = required_membership(project).server
    with community_database() as database:
        rows = database.execute("SELECT id FROM outbox WHERE kind = 'withdrawal'")
        withdrawn = {row["id"] for row in rows}
    with open_journal() as journal:
        history = [
            stored
            for stored in journal.reports(project=str(project))
            if stored.finished_at >= since and _is_own_work(journal, stored)
        ]
    items = []
    for stored in reversed(history):
        report = stored.report
        if stored.id in withdrawn or is_chore(report):
            continue
        # An early report does not hold its own date.
        known = {"report_id": stored.id, "finished_at": stored.finished_at}
        report["context"] = (report.get("context") or {}) | known
        items.append(report_item(server, project, report))
    return items


def _is_own_work(journal: Journal, stored: StoredReport) -> bool:
    """Not if the task is known to have gone elsewhere, or partly off the record."""
    session = journal.session(stored.session_id)
    if not (session and session.reach and stored.task):
        # No hook saw it, so only its report tells.
        return not (stored.report.get("context") or {}).get("outside_files")
    return reach.may_search(session, journal.entries(session.id, stored.task))


def named_report(project: Path, name: str) -> Item:
    """It leaves under the consent of the project that it came from."""
    origin, id, report = _find(project, name)
    context = {"report_id": id, **(report.get("context") or {})}
    server = required_membership(origin).server
    return report_item(server, origin, {**report, "context": context})


def _find(project: Path, name: str) -> tuple[Path | str, str, Json]:
    with open_journal() as journal:
        if ids.is_latest(name):
            newest = journal.reports(project=str(project), limit=1)
            if not newest:
                raise RecorderError(
                    f"{project} has no report yet. Finish a task first."
                )
            name = newest[0].id
        try:
            stored = journal.report(name)
            origin = folder_now(stored.project, stored.project_key)
            return origin, stored.id, stored.report
        except RecorderError as unknown:
            with open_library() as library:
                try:
                    added = library.get(library.resolve(name))
                except RecorderError:
                    added = None
            if added is None:
                raise unknown from None
    # A report from `solutions add` belongs to no project.
    return added.project or project, added.id, added.report


def submit(items: Sequence[Item], *, named: bool = False) -> list[sqlite3.Row]:
    """Send exactly these versions. Returns their rows in the outbox.

    Only a report that the user has `named` comes back after its withdrawal.
    """
    with community_database() as database:
        with transaction(database):
            for item in items:
                _check_consent(database, item)
                database.execute(
                    "DELETE FROM outbox"
                    " WHERE id = ? AND kind = 'withdrawal' AND server = ?",
                    (item.id, item.server),
                )
                put(database, item, "waiting", named=named)
        unsent = len(items)
        while True:
            outbox.flush(force=True)
            rows = [_row(database, item) for item in items]
            waiting = [row for row in rows if row["state"] == "waiting"]
            # A long history passes the server's rate. Go on while that makes headway.
            slowed = waiting and waiting[0]["status"] == HTTPStatus.TOO_MANY_REQUESTS
            if not slowed or len(waiting) == unsent:
                return rows
            unsent = len(waiting)
            time.sleep(RATE_SECONDS)


def withdraw(project: Path, name: str) -> sqlite3.Row | None:
    """Returns the withdrawal's row; None if the report was not sent from this store."""
    report = _queued_report(project, name)
    if report is None:
        membership = required_membership(project)
        if safe_id(name.strip()) and asking.withdraw(membership, name.strip().lower()):
            return None
        raise RecorderError(
            f'no shared report or fix matches "{name}". '
            "`session-recorder solutions list` has the whole ids."
        )
    item = Item(
        report["server"],
        "withdrawal",
        report["id"],
        report["project"],
        report["title"],
        body="",
    )
    with community_database() as database:
        with transaction(database):
            database.execute(f"{DROP} WHERE {ROW}", dict(report))
            put(database, item, "waiting")
            database.execute(
                f"UPDATE outbox SET remote_id = :remote_id WHERE {ROW}",
                {**report, "kind": item.kind},
            )
        _check_consent(database, item)
        outbox.flush(force=True)
        return _row(database, item)


def _queued_report(project: Path, name: str) -> sqlite3.Row | None:
    if not ever_joined():
        return None
    with community_database() as database:
        rows: list[sqlite3.Row] = database.execute(
            "SELECT id, kind, server, project, title, remote_id FROM outbox"
            " WHERE kind = 'report' ORDER BY rowid DESC"
        ).fetchall()
    if ids.is_latest(name):
        key = project_key(project)
        rows = [row for row in rows if row["project"] == key]
    own_ids = {
        each: row["id"] for row in rows for each in (row["id"], row["remote_id"])
    }
    meant = {own_ids[each] for each in ids.matching(name, own_ids)}
    if len(meant) > 1:
        raise RecorderError(
            f'more than one report matches "{name}". '
            "`session-recorder community status` lists them."
        )
    return next((row for row in rows if row["id"] in meant), None)


def _check_consent(database: sqlite3.Connection, item: Item) -> None:
    membership = covering(database, item.project)
    if not membership or membership.server != item.server:
        raise RecorderError(
            f"{folder_of(item.project)} has left {item.server}, so nothing is sent. "
            f"Run `session-recorder community join {item.server} --token TOKEN` there."
        )


def _row(database: sqlite3.Connection, item: Item) -> sqlite3.Row:
    row: sqlite3.Row = database.execute(
        f"SELECT id, state, remote_id, status, reason FROM outbox WHERE {ROW}",
        item._asdict(),
    ).fetchone()
    return row
