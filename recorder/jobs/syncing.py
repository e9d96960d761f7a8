"""Catch up: drain the inbox, then do the jobs that its events left."""

import time
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from recorder.core import clock, places
from recorder.core.errors import RecorderError
from recorder.live import draining, inbox, mailbox, owed
from recorder.live.journal import NAME, Job, Journal, LiveSession, open_journal
from recorder.store import error_log
from recorder.store.database import PASSING_FAULTS
from recorder.store.files import is_read_only
from recorder.store.locks import locked
from recorder.store.processes import Space, is_running
from recorder.store.projects import current_project, project_key, work_tree

# A session is over after this much silence: when we cannot see its client, and when
# a process has its client's id, which may have been given out again.
UNKNOWN_CLIENT_SECONDS = 6 * 3600
RUNNING_CLIENT_SECONDS = 14 * 24 * 3600


class Work(NamedTuple):
    """Jobs of one lock run one at a time, so that a slow one holds up no quick one.

    The function takes the journal, the session and the task's number. It is named, not
    imported: most runs need few of them.
    """

    kind: str
    lock: str
    function: str
    is_slow: bool = False


MAIL = Work(owed.MAIL, mailbox.LOCK, "jobs.turns:leave_mail")
JOBS = (
    Work(owed.SCRUB, "reports", "jobs.scrubbing:scrub"),
    MAIL,
    Work(owed.WATCH, "reports", "jobs.turns:watch"),
    # A compaction may have been found, and the recovery posted.
    MAIL,
    Work(owed.SCRUB_CHANGES, "baselines", "jobs.session_files:scrub"),
    Work(owed.BASELINE, "baselines", "jobs.session_files:take_baseline"),
    Work(owed.LOOK, "baselines", "live.git_changes:look"),
    Work(owed.SUMMARY, "reports", "live.briefing:summarise"),
    Work(owed.FIXES, "reports", "jobs.fixes:learn"),
    Work(owed.REPORT, "reports", "jobs.finishing:finish"),
    Work(owed.WRAP_UP, "baselines", "jobs.session_files:wrap_up", is_slow=True),
    Work(owed.TRANSCRIPT, "transcripts", "jobs.turns:save_markdown", is_slow=True),
    Work(owed.ARCHIVE, "transcripts", "jobs.turns:archive", is_slow=True),
)


def sync(slow_jobs: bool = False) -> None:
    """Bring logs, summaries and reports up to date; with `slow_jobs`, all the rest too.

    Raises the first fault that left work undone, after doing all that could be done.
    But without `slow_jobs` a broken settings file, which may be any project's, is only logged.
    """
    if is_read_only() and not slow_jobs:
        return
    if not inbox.names() and not (places.store() / NAME).exists() and not slow_jobs:
        return
    faults: list[Exception] = []
    with open_journal() as journal:
        _drain(journal, faults)
        if end_crashed_sessions(journal):
            _drain(journal, faults)
        faults += _run(journal, MAIL)
        # A call that came before the worker began to listen started no worker.
        if not faults and inbox.names():
            _drain(journal, faults)
        due = [work for work in JOBS if slow_jobs or not work.is_slow]
        faults += (fault for work in due for fault in _run(journal, work))
        # The archive may have shown a secret that no hook saw.
        if not faults and journal.jobs(owed.SCRUB):
            faults += (fault for work in due for fault in _run(journal, work))
    for fault in faults:
        if slow_jobs or not isinstance(fault, RecorderError):
            raise fault
    if faults:
        error_log.record_exception("catching up", faults[0])


def do_all() -> None:
    sync(slow_jobs=True)


def answer() -> None:
    """Only what a running task waits for: the drain, and its mail."""
    with open_journal() as journal:
        draining.drain(journal)
        for fault in _run(journal, MAIL):
            raise fault


def _drain(journal: Journal, faults: list[Exception]) -> None:
    try:
        draining.drain(journal)
    except PASSING_FAULTS as error:
        faults.append(error)


def end_crashed_sessions(journal: Journal) -> bool:
    """Post the SessionEnd that a killed client never sent. Whether there was one."""
    gone = [session.id for session in journal.open_sessions() if _is_gone(session)]
    if not gone:
        return False
    # Looked at after the clients, since one may have ended properly just now.
    waiting = {delivery.session_id for delivery in inbox.waiting()}
    for session_id in set(gone) - waiting:
        session = journal.session(session_id)
        if session and not session.ended and _is_gone(session):
            inbox.post(session_id, "SessionEnd", reason="crashed")
    return True


def _is_gone(session: LiveSession) -> bool:
    space = session.client_space
    is_known = session.client_pid and (not space or Space(*space).is_visible())
    if is_known and not is_running(session.client_pid):
        return True
    limit = RUNNING_CLIENT_SECONDS if is_known else UNKNOWN_CLIENT_SECONDS
    return time.time() - clock.seconds(session.last_ts) > limit


def _run(journal: Journal, work: Work) -> list[Exception]:
    if not journal.jobs(work.kind):
        return []
    with locked(work.lock):
        faults = [_attempt(journal, job, work) for job in journal.jobs(work.kind)]
    return [fault for fault in faults if fault]


def _attempt(journal: Journal, job: Job, work: Work) -> Exception | None:
    try:
        if session := journal.session(job.session_id):
            resolve_name(f"recorder.{work.function}")(journal, session, job.task)
    except PASSING_FAULTS as error:
        return error
    except Exception as error:
        error_log.record_exception(f"the {job.kind} job", error)
        journal.count_failure(job)
        return None
    journal.clear(job)
    return None


def current_session_id() -> str:
    """The session that ran this command; else the project's latest, if it has any."""
    from recorder.agents.discovery import running_session_id

    if session_id := running_session_id():
        return session_id
    folders = [current_project()]
    if not work_tree(folders[0]):
        # A session in the home folder, or above a repository, is not this project's.
        home = Path.home()
        folders += [up for up in folders[0].parents if not home.is_relative_to(up)]
    with open_journal() as journal:
        found = (journal.latest_session_id(project_key(each)) for each in folders)
        return next(filter(None, found), "")
