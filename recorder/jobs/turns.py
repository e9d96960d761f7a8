"""What the worker does as a session goes on: its mail, its log, and saving what a
compaction hides, as Markdown and in the archive."""

import os
from pathlib import Path

from recorder.agents import registry
from recorder.core import events
from recorder.live import briefing, draining, ledger, mailbox, owed
from recorder.live.draining import RECENT, owe_scrub, settings_of
from recorder.live.journal import Fact, Journal, LiveSession
from recorder.store import error_log
from recorder.store.locks import locked_for
from recorder.store.pauses import OffRecord
from recorder.store.projects import may_be_told
from recorder.store.remembered import Remembered

# An offer rides on the call after those by which it was chosen.
OFFERED_WITHIN_CALLS = 8

CHUNK_SIZE = 1 << 22
WATCHED = Fact[int]("watched")
COMPACTED = Fact[bool]("compacted")


def watch(journal: Journal, session: LiveSession, _task: int) -> None:
    """Finish the log, if a kill or a full disk cut it short, and look for a compaction."""
    if session.logged_seq < session.seq:
        with locked_for("session", session.id):
            draining.write_log(journal, journal.session(session.id) or session)
    _notice_compaction(journal, session)


def leave_mail(journal: Journal, session: LiveSession, _task: int) -> None:
    state = session.tracker
    mailbox.settle(journal, session, state.running_task)
    opening = state.opening
    calls = opening.calls if opening else state.running.calls
    if opening and _wants_offer(journal, session, calls):
        with error_log.contained("offering earlier work"):
            from recorder.live import offering

            offering.offer(journal, session, opening)
        mailbox.settle(journal, session, state.running_task)
    mailbox.listen(session.id, _wants_offer(journal, session, calls + 1))


def _wants_offer(journal: Journal, session: LiveSession, calls: int) -> bool:
    """Whether the running turn, after this many calls, may begin a task with no offer."""
    state = session.tracker
    if session.ended or not state.may_open or calls >= OFFERED_WITHIN_CALLS:
        return False
    if state.opening and ledger.has_offer(journal, session.id, state.opening.task):
        return False
    is_off_record = draining.is_excluded(session) or OffRecord().paused
    return may_be_told(session.scripted) and not is_off_record


def _notice_compaction(journal: Journal, session: LiveSession) -> None:
    """Notice a compaction that no hook told us of; and at the end, update the Markdown."""
    if not os.path.isfile(session.transcript_path):
        return
    mark = registry.live(session.agent).compaction_mark
    offset = journal.fact(session.id, WATCHED) or 0
    found = False
    with open(session.transcript_path, "rb") as file:
        file.seek(offset if offset <= os.fstat(file.fileno()).st_size else 0)
        while mark and not found and (chunk := file.read(CHUNK_SIZE) + file.readline()):
            found = mark in chunk
        end = file.seek(0, os.SEEK_END)
    with journal.transaction():
        journal.set_fact(session.id, WATCHED, max(end - len(mark) + 1, 0))
        if registry.agent(session.agent).rewind_deletes:
            journal.owe(session.id, owed.ARCHIVE)
        if found or (session.ended and journal.fact(session.id, COMPACTED)):
            journal.owe(session.id, owed.TRANSCRIPT)
            journal.owe(session.id, owed.ARCHIVE)
    is_untold = found and not registry.live(session.agent).starts_after_compaction
    if (
        is_untold
        and not session.ended
        and (text := briefing.recovery(journal, session))
    ):
        mailbox.post(journal, session.id, "recovery", text)


def save_markdown(journal: Journal, session: LiveSession, _task: int) -> None:
    from recorder.history.markdown.saving import save_transcript

    pending = [
        getattr(events, event.pop("kind"))(**event)
        for event in journal.fact(session.id, RECENT) or []
    ]
    if not registry.live(session.agent).transcript_lags:
        pending = []
    path = Path(session.transcript_path)
    save_transcript(
        session.id,
        path,
        settings_of(session),
        pending,
        agent=session.agent,
        lenient=True,
    )
    journal.set_fact(session.id, COMPACTED, True)


def archive(journal: Journal, session: LiveSession, _task: int) -> None:
    if os.path.isfile(session.transcript_path):
        from recorder.agents.discovery import session_files
        from recorder.history.indexing import archive_session

        path = Path(session.transcript_path)
        archive_session(session_files(path, session.agent, session.id))
        owe_scrub(journal, session.id, Remembered(session.id))
    if session.ended and not journal.owes(session.id, owed.TRANSCRIPT):
        journal.set_fact(session.id, RECENT, None)
