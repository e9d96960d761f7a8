"""What the worker does first, after any event of a session."""

from recorder.jobs import compactions
from recorder.live import draining, ledger, mailbox
from recorder.live.journal import Journal, LiveSession
from recorder.store import error_log
from recorder.store.locks import locked_for
from recorder.store.pauses import OffRecord
from recorder.store.projects import may_be_told

# An offer rides on the call after those by which it was chosen.
OFFERED_WITHIN_CALLS = 8


def watch(journal: Journal, session: LiveSession, _task: int) -> None:
    """Finish the log, if a kill or a full disk cut it short, and look for a compaction."""
    if session.logged_seq < session.seq:
        with locked_for("session", session.id):
            draining.write_log(journal, journal.session(session.id) or session)
    compactions.watch(journal, session)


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
    is_excluded = draining.settings_of(session).excludes(session.project)
    is_off_record = is_excluded or OffRecord().paused
    return may_be_told(session.scripted) and not is_off_record
