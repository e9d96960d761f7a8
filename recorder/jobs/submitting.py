"""Which reports may leave for a community, and how much of each.

A task may hold a turn of talk about anything, such as a letter. So its report is compiled
again without the turns that did not work on the repository.
"""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from recorder.agents import paths
from recorder.community import asking, outbox
from recorder.community.client import safe_id
from recorder.community.membership import membership_of, required_membership
from recorder.community.outbox import Item, report_item
from recorder.core import ids
from recorder.core.entries import Call, Entry, Message, StateChange
from recorder.core.errors import RecorderError
from recorder.core.events import Json, ToolCall
from recorder.history.sessions import open_history
from recorder.jobs import compiling
from recorder.library.solutions import open_library
from recorder.live import reach
from recorder.live.journal import Journal, LiveSession, StoredReport, open_journal
from recorder.reports.reading import is_chore
from recorder.reports.story.task import Origin
from recorder.store.projects import folder_now, folder_of, project_key, settings_for

DOUBT = "It may be no solution of this repository. Only `community submit ID` sends it."


class Task(NamedTuple):
    """What a report was compiled from. `session` knows where each turn's calls went."""

    session: LiveSession
    entries: Sequence[Entry]
    origin: Origin

    def is_solution(self) -> bool:
        return reach.may_submit(self.session, self.entries)

    def is_own_work(self) -> bool:
        """A solution, or an investigation of the repository that went nowhere else."""
        return self.is_solution() or reach.may_search(self.session, self.entries)


def queue_finished(
    journal: Journal,
    session: LiveSession,
    stored: StoredReport,
    entries: Sequence[Entry],
    origin: Origin,
) -> None:
    project = folder_now(session.project, session.project_key)
    if is_chore(stored.report) or stored.replaced_by or not membership_of(project):
        return
    task = Task(session, entries, origin)
    changes = (entry for entry in entries if isinstance(entry, StateChange))
    # Work from before joining stays home, also when its task is reopened.
    first_end = next(change.ts for change in changes if change.after == "DONE")
    report = _leaving(journal, stored, task)
    outbox.queue_report(project, report, first_end, "" if task.is_solution() else DOUBT)


def queue_corrected(journal: Journal, stored: StoredReport) -> None:
    """In place of a version that was sent or waits. Any other report stays home."""
    project = folder_now(stored.project, stored.project_key)
    if membership_of(project):
        stored = _current(journal, stored)
        outbox.queue_report(project, _leaving(journal, stored, _task(journal, stored)))


def unsent_reports(project: Path) -> tuple[list[Item], int]:
    """Those that wait only for review or for the server, and how many others are held."""
    server, key = required_membership(project).server, project_key(project)
    items: dict[str, Item] = {}
    rows = [
        row
        for row in outbox.rows_of("report")
        if (row["project"], row["server"]) == (key, server)
        and row["state"] in ("held", "waiting")
    ]
    with open_journal() as journal:
        for row in rows:
            is_doubtful = row["state"] == "held" and row["reason"]
            report = _checked(journal, row) if is_doubtful else json.loads(row["body"])
            if report:
                # Redacted anew: a secret may have become known while the report waited.
                item = report_item(server, project, report)
                items[item.id] = item
    return list(items.values()), len(rows) - len(items)


def past_reports(project: Path, since: str) -> list[Item]:
    """The repository's own work, oldest first, without chores and what you withdrew."""
    server = required_membership(project).server
    withdrawn = {row["id"] for row in outbox.rows_of("withdrawal")}
    items = []
    with open_journal() as journal:
        for stored in reversed(journal.reports(project=str(project), since=since)):
            task = None if is_chore(stored.report) else _task(journal, stored)
            if task and task.is_own_work():
                report = _leaving(journal, stored, task)
                items.append(report_item(server, project, report))
    return [item for item in items if item.id not in withdrawn]


def named_report(project: Path, name: str) -> tuple[Item, bool]:
    """It leaves under the consent of the project that it came from.

    Also whether it is surely meant: `latest` may be any task, such as a letter.
    """
    with open_journal() as journal:
        try:
            stored = _current(journal, _stored(journal, project, name))
        except ids.NoMatch:
            if item := _added(project, name):
                return item, True
            raise
        origin = folder_now(stored.project, stored.project_key)
        server, task = required_membership(origin).server, _task(journal, stored)
        item = report_item(server, origin, _leaving(journal, stored, task))
    return item, not ids.is_latest(name) or bool(task and task.is_own_work())


def withdraw(project: Path, name: str) -> sqlite3.Row | None:
    """Returns the withdrawal's row; None if the report was not sent from this store."""
    rows = outbox.rows_of("report")[::-1]
    if ids.is_latest(name):
        rows = [row for row in rows if row["project"] == project_key(project)]
    named = {id: row for row in rows for id in (row["id"], row["remote_id"])}
    meant = {named[id]["id"] for id in ids.matching(name, named)}
    if len(meant) > 1:
        raise RecorderError(
            f'more than one report matches "{name}". '
            "`session-recorder community status` lists them."
        )
    if rows := [row for row in rows if row["id"] in meant]:
        joined = membership_of(folder_of(rows[0]["project"]))
        here = [row for row in rows if joined and row["server"] == joined.server]
        # The server may have moved since it got the report.
        if joined and not here and asking.withdraw(joined, rows[0]["id"]):
            return None
        return outbox.withdraw((here or rows)[0])
    membership, id = required_membership(project), safe_id(name.strip().lower())
    if id and asking.withdraw(membership, id):
        return None
    raise RecorderError(
        f'no shared report or fix matches "{name}". '
        "`session-recorder solutions list` has the whole ids."
    )


def _stored(journal: Journal, project: Path, name: str) -> StoredReport:
    if not ids.is_latest(name):
        return journal.report(name)
    if newest := journal.reports(project=str(project), limit=1):
        return newest[0]
    raise RecorderError(f"{project} has no report yet. Finish a task first.")


def _added(project: Path, name: str) -> Item | None:
    """A report from `solutions add`, which belongs to no project."""
    with open_library() as library:
        added = library.named(name)
    if not added:
        return None
    origin = added.project or project
    report = added.report | {"context": {"report_id": added.id, **added.context}}
    return report_item(required_membership(origin).server, origin, report)


def _checked(journal: Journal, row: sqlite3.Row) -> Json | None:
    """Today's version of a held report, if its task proves to be a solution."""
    if stored := journal.report_if_any(row["id"]):
        stored = _current(journal, stored)
        if (task := _task(journal, stored)) and task.is_solution():
            return _leaving(journal, stored, task)
    return None


def _current(journal: Journal, stored: StoredReport) -> StoredReport:
    """The report that took its place when its session was compiled again, if any."""
    return journal.report_if_any(stored.replaced_by) or stored


def _leaving(journal: Journal, stored: StoredReport, task: Task | None) -> Json:
    """Whole only if no turn is known to have worked on the repository: then it was named."""
    report = stored.report
    own = reach.without_asides(task.session, task.entries) if task else []
    has_work = any(isinstance(entry, Call) for entry in own)
    if task and has_work and list(map(vars, own)) != list(map(vars, task.entries)):
        bare = compiling.compiled(task.origin, stored.project_key, own)
        report = compiling.amended(journal, bare).report
    # An early report does not hold its own date.
    context = {"finished_at": stored.finished_at, **(report.get("context") or {})}
    return report | {"context": context | {"report_id": _shared_id(journal, stored)}}


def _shared_id(journal: Journal, stored: StoredReport) -> str:
    """The server may know the task by the id of a report that this one has replaced."""
    earlier = journal.reports(stored.session_id, replaced=True)
    if replaced := {old.id for old in earlier if old.replaced_by == stored.id}:
        rows = [*outbox.rows_of("withdrawal"), *outbox.rows_of("report")]
        known = (row["id"] for row in rows if row["id"] in {stored.id, *replaced})
        return next(known, stored.id)
    return stored.id


def _task(journal: Journal, stored: StoredReport) -> Task | None:
    """As today's hooks saw it, or else as its transcript tells. None if neither does."""
    session = journal.session(stored.session_id)
    entries = journal.entries(stored.session_id, stored.task)
    if session and _is_source(entries, stored) and not compiling.is_outdated(stored):
        finished = compiling.finished_part(entries)
        return Task(session, finished, compiling.live_origin(session))
    for task in _replayed(stored.session_id, stored.project, stored.project_key):
        if _is_source(task.entries, stored):
            # The session may have gone on under our hooks, in a task of their own.
            then = [
                entry
                for entry in task.entries
                if entry.ts <= stored.finished_at or isinstance(entry, StateChange)
            ]
            return task._replace(entries=then)
    return None


def _is_source(entries: Sequence[Entry], stored: StoredReport) -> bool:
    messages = (entry.ts for entry in entries if isinstance(entry, Message))
    return next(messages, None) == stored.started_at


@lru_cache(maxsize=8)
def _replayed(session_id: str, project: str, key: str) -> list[Task]:
    """The tasks of a past session, with its calls followed as hooks would have."""
    with open_history() as history, suppress(RecorderError):
        transcript = history.load(session_id)
        events = list(compiling.past_events(history, transcript))
        settings = settings_for(project)
        tasks = compiling.replay(transcript, events, settings)
        calls = {call.call_id: call for call in events if isinstance(call, ToolCall)}
        session = LiveSession(session_id, project, key, "")
        for entry in (entry for entries in tasks for entry in entries):
            if isinstance(entry, Call) and (call := calls.get(entry.call_id)):
                session.tracker.turn = entry.turn
                if paths.is_excluded(call, project, settings):
                    reach.mark(session, reach.HIDDEN)
                else:
                    reach.follow(session, call, project)
        origin = compiling.origin_of(transcript, key)
        return [Task(session, entries, origin) for entries in tasks]
    return []
