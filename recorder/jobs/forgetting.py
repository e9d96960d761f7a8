"""Remove sessions from everything that we keep: on request for good, or by age."""

import shutil
import time
from collections.abc import Collection
from contextlib import ExitStack
from typing import NamedTuple

from recorder.community import outbox
from recorder.community.membership import memberships
from recorder.core import clock, places
from recorder.core.clock import DAY_SECONDS
from recorder.core.settings import Settings
from recorder.history.markdown import saved
from recorder.history.sessions import open_history
from recorder.jobs import session_files
from recorder.jobs.fixes import forget_fetched
from recorder.library.fixes import known as fixes
from recorder.library.solutions import open_library
from recorder.live import draining, log, mailbox, project_folder
from recorder.live.journal import Fact, Journal, open_journal
from recorder.live.snapshots import snapshot_folder
from recorder.store import pauses, projects, remembered
from recorder.store.files import file_name, remove_unfinished
from recorder.store.locks import locked
from recorder.store.projects import Place
from recorder.wording.recurring import open_recurring

# Every job that writes what we are about to remove runs under one of these.
LOCKS = ("backfill", "baselines", "reports", "transcripts")
# The time that is believed, and when the clock leapt ahead of it.
CLOCK = Fact[tuple[float, float | None]]("clock")
LEAP_SECONDS = 4 * DAY_SECONDS


class Known(NamedTuple):
    project: str
    project_key: str
    last_ts: str


def known_sessions() -> dict[str, Known]:
    """Whoever knows of them."""
    with open_history() as history:
        known = {
            each.id: Known(each.project, each.repository, each.ended_at)
            for each in history.roots()
        }
    with open_journal() as journal:
        for session_id, project, key, last_ts in journal.activity():
            if session_id in known:
                last_ts = max(last_ts, known[session_id].last_ts)
            known[session_id] = Known(project, key, last_ts)
    return known


def _believed_time() -> float:
    """A clock that leapt ahead may be wrong, and is believed once it has stood for a day."""
    now = time.time()
    with open_journal() as journal, journal.transaction():
        believed, leapt_to = journal.fact("", CLOCK) or (now, None)
        has_stood = leapt_to and now - leapt_to >= DAY_SECONDS
        if now - believed < LEAP_SECONDS or has_stood:
            believed, leapt_to = now, None
        else:
            leapt_to = min(leapt_to or now, now)
        journal.set_fact("", CLOCK, (believed, leapt_to))
    return believed


def expire() -> None:
    if days := Settings(lenient=True).retention_days:
        oldest = clock.timestamp(max(_believed_time() - days * DAY_SECONDS, 0))
        old = {
            name
            for name, each in known_sessions().items()
            if "" < each.last_ts < oldest
        }
        if old:
            forget(old, for_good=False)


def forget(session_ids: Collection[str], *, for_good: bool = True) -> None:
    """The journal goes last: after a kill, it still says what there is to remove."""
    session_ids = set(session_ids)
    known = known_sessions()
    with ExitStack() as stack:
        journal = stack.enter_context(open_journal())
        if for_good:
            pauses.mark_sessions(*session_ids)
            # This drops their waiting events, and waits for a drain that is under way.
            draining.drain(journal, lambda delivery: delivery.session_id in session_ids)
        for name in LOCKS:
            stack.enter_context(locked(name))
        report_ids = [each for name in session_ids for each in journal.report_ids(name)]
        _remove_project_files(journal, session_ids, set(report_ids))
        with open_library() as library:
            library.remove_sessions(session_ids)
        outbox.forget(report_ids)
        fixes.forget(session_ids)
        saved.forget(session_ids)
        with open_recurring() as recurring:
            recurring.forget(session_ids)
        remembered.forget(session_ids)
        for session_id in session_ids:
            shutil.rmtree(snapshot_folder(session_id), ignore_errors=True)
            shutil.rmtree(
                places.store() / "set-aside" / file_name(session_id), ignore_errors=True
            )
        with open_history() as history:
            history.forget(session_ids, for_good)
        journal.forget(session_ids)
        mailbox.sweep(journal)
        _drop_unused_repositories([known[id] for id in session_ids & known.keys()])
    if for_good:
        for damaged_copy in places.store().glob("*.db.damaged-*"):
            # That one holds no text, and keeps paused work out.
            if not damaged_copy.name.startswith(pauses.NAME):
                damaged_copy.unlink()


def _remove_project_files(
    journal: Journal, session_ids: set[str], report_ids: set[str]
) -> None:
    """From every project's folder, since an old one may hold a copy of any report."""
    for place in journal.places():
        project_folder.take_in(place)
    reports = filter(None, map(journal.report_if_any, report_ids))
    files = {stored.file for stored in reports}
    for folder in project_folder.all_folders():
        log.forget(folder, session_ids)
        session_files.forget(folder, session_ids, files)
        remove_unfinished(folder)
    sessions = list(filter(None, map(journal.session, session_ids)))
    for place in {Place(each.project, each.project_key) for each in sessions}:
        project_folder.show(place)
    # A diff that is still to be taken could no longer tell their edits from its own.
    for other in journal.open_sessions():
        if any(
            each.project_key == other.project_key and each.last_ts >= other.first_ts
            for each in sessions
        ):
            shutil.rmtree(snapshot_folder(other.id), ignore_errors=True)


def _drop_unused_repositories(forgotten: list[Known]) -> None:
    """Not even the name stays of one that has no session, membership or exclusion."""
    used = {each.project_key for each in known_sessions().values()}
    used |= {membership.project for membership in memberships()}
    excludes = Settings(lenient=True).excludes
    unused = {
        each
        for each in forgotten
        if each.project_key not in used
        and not any(map(excludes, projects.sightings().homes(each.project_key)))
    }
    for place in {Place(each.project, each.project_key) for each in unused}:
        project_folder.remove(place)
        forget_fetched(place.project_key)
        shutil.rmtree(project_folder.locate(place), ignore_errors=True)
    if unused:
        projects.forget({each.project_key for each in unused})
