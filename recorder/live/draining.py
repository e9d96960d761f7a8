"""Apply the inbox to the journal and the log: in order, and each event exactly once.

A batch is one transaction, which also names its inbox files. They are removed after
the commit, so a kill at any point leaves the batch either undone or recognisable.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from recorder.agents.prompts import NAMES_ITS_CALL
from recorder.core import events
from recorder.core.entries import Call, Entry, Message
from recorder.core.events import Event, Json
from recorder.core.hooks import Hook
from recorder.core.settings import Settings
from recorder.library.fixes import known
from recorder.live import auto_execute, exclusion, inbox, log, owed, reach
from recorder.live.journal import Fact, Journal, LiveSession
from recorder.live.unseen import Reconciler
from recorder.store import error_log, pauses
from recorder.store.database import PASSING_FAULTS
from recorder.store.files import file_name, store_folder
from recorder.store.known_secrets import redactor
from recorder.store.locks import locked_for
from recorder.store.processes import Space, is_running
from recorder.store.projects import may_be_told, project_key, settings_for
from recorder.store.remembered import Remembered
from recorder.tasks.tracker import Tracker
from recorder.wording.recurring import open_recurring

Work = events.Prompt | events.ToolCall | events.Reply
BATCH_SIZE = 250
RECENT = Fact[list[Json]]("recent")
RECENT_COUNT = 8
RECENT_SIZE_LIMIT = 200_000
SCRUBBED = Fact[int]("scrubbed")


def drain(
    journal: Journal, wanted: Callable[[inbox.Delivery], bool] = lambda _: True
) -> None:
    """Drain each session that has a wanted file. One session's fault spares the others."""
    sessions: dict[str, list[inbox.Delivery]] = {}
    for delivery in inbox.waiting():
        sessions.setdefault(delivery.session_id, []).append(delivery)
    fault = None
    for session_id, deliveries in sessions.items():
        if not any(map(wanted, deliveries)):
            continue
        try:
            with locked_for("session", session_id):
                reconciler = None
                for start in range(0, len(deliveries), BATCH_SIZE):
                    batch = Batch(journal, session_id, reconciler)
                    reconciler = batch.run(deliveries[start : start + BATCH_SIZE])
        except PASSING_FAULTS as error:
            fault = error
        except Exception as error:
            error_log.record_exception("recording a session", error)
    inbox.tidy()
    if fault:
        raise fault


def owe_scrub(journal: Journal, session_id: str, remembered: Remembered) -> None:
    """If more is known to be secret than last time. The index may have learnt it first."""
    if len(remembered) > (journal.fact(session_id, SCRUBBED) or 0):
        journal.owe(session_id, owed.SCRUB)
        journal.set_fact(session_id, SCRUBBED, len(remembered))


def settings_of(session: LiveSession) -> Settings:
    return settings_for(session.project, session.environment)


def is_excluded(session: LiveSession) -> bool:
    return settings_of(session).excludes(session.project)


def write_log(journal: Journal, session: LiveSession) -> None:
    """The caller holds the session's lock."""
    if session.logged_seq < session.seq:
        log.append(session, journal.unlogged_lines(session), session.log_size)
        session.logged_seq = session.seq
        journal.save(session)


class Batch:
    """Some of one session's files, applied under its lock."""

    def __init__(
        self, journal: Journal, session_id: str, earlier: Reconciler | None
    ) -> None:
        self.journal = journal
        self.earlier = earlier
        self.session_id = session_id
        self.off_record = pauses.OffRecord()
        self.entries: list[Entry] = []
        self.jobs: dict[tuple[str, int], None] = {}
        self.recent: list[Json] = []
        self.taken: list[inbox.Delivery] = []
        self.is_open = False
        self.recorded = False

    def run(self, deliveries: list[inbox.Delivery]) -> Reconciler | None:
        """Returns what the next batch needs, so that a long turn is read only once."""
        for delivery in deliveries:
            self._take(delivery)
        if self.recorded:
            self._commit()
        for delivery in self.taken:
            delivery.path.unlink(missing_ok=True)
        if self.recorded:
            write_log(self.journal, self.session)
        return self.reconciler if self.recorded else None

    def _take(self, delivery: inbox.Delivery) -> None:
        """One payload is in memory at a time."""
        if not (payload := delivery.payload()):
            return
        self.taken.append(delivery)
        hook = None
        with self._setting_aside(delivery):
            hook = delivery.hook(payload)
        if not hook:
            return
        if not self.is_open:
            self._open(delivery, hook)
        if delivery.mark not in self.session.applied:
            with self._setting_aside(delivery):
                self._apply(delivery, hook)

    def _open(self, delivery: inbox.Delivery, hook: Hook) -> None:
        self.is_open = True
        session = self.journal.session(self.session_id)
        self.is_known = session is not None
        if not session:
            project = hook.project
            session = LiveSession(
                self.session_id, project, project_key(project, delivery.ts), delivery.ts
            )
        if delivery.client_pid:
            session.agent, session.environment = hook.agent, delivery.environment
        self.session = session
        self.settings = settings_of(session)
        self.screen = exclusion.Screen(session, self.settings)
        self.tracker = Tracker(session.tracker, redactor(), self.settings)
        earlier = self.earlier
        self.reconciler = (
            earlier.carried_to(session) if earlier else Reconciler(session)
        )

    @contextmanager
    def _setting_aside(self, delivery: inbox.Delivery) -> Iterator[None]:
        try:
            yield
        except PASSING_FAULTS:
            raise
        except Exception as error:
            # Our own bug. The payload is kept, and must not hold up those behind it.
            error_log.record_exception("recording an event", error)
            folder = store_folder("set-aside", file_name(self.session_id))
            delivery.path.replace(folder / delivery.mark)

    def _apply(self, delivery: inbox.Delivery, hook: Hook) -> None:
        self.reconciler.name_turn(hook, self.off_record)
        event = hook.event
        if not event or not self._is_on_record(event, hook):
            return
        self.recorded = True
        self._follow_client(delivery, hook, event)
        for each in self.reconciler.around(event, hook.earlier):
            if each is not event and self.off_record.covers(
                self.session_id, each.ts, each.prompt_id
            ):
                continue
            if isinstance(each, events.Prompt) and each.origin == "notification":
                self.session.withholding |= self._may_retell_hidden_work(each)
            if admitted := self.screen.admitted(each, hook.cwd):
                self._track(admitted)
                if each is event:
                    self._keep_recent(admitted, delivery.size)

    def _may_retell_hidden_work(self, notification: events.Prompt) -> bool:
        """Not if we logged its call, or else the last, and nothing was hidden since."""
        session, off_record, now = self.session, self.off_record, notification.ts
        hidden = [
            int(turn) for turn, did in session.reach.items() if reach.HIDDEN in did
        ]
        if not hidden and not off_record.touches(session.id, session.first_ts, now):
            return False
        entries = (*self.journal.entries_since(session.id, 0), *self.entries)
        calls = [entry for entry in entries if isinstance(entry, Call)]
        named = [call for call in calls if call.call_id in notification.text]
        return not any(
            call.turn > max(hidden, default=-1)
            and not off_record.paused_between(call.ts, now)
            for call in (named if NAMES_ITS_CALL in notification.text else calls[-1:])
        )

    def _is_on_record(self, event: Event, hook: Hook) -> bool:
        """A turn that began off the record stays so to its end. One that only met a
        pause goes on after it, but its reply, which retells it, loses its text."""
        if self.session_id in self.off_record.sessions or hook.saves_nothing:
            return False
        session = self.session
        is_hidden = exclusion.is_hidden(
            self.off_record, self.settings, session.project, hook
        )
        if is_hidden:
            self._mark_turn(event)
        is_marked = self.off_record.covers(self.session_id, "", event.prompt_id)
        if not is_hidden and not is_marked:
            return True
        is_excluded = self.settings.excludes(session.project)
        turn = session.turns.get(event.prompt_id)
        match event:
            case events.SessionEnded() if is_excluded and self.is_known:
                # Or it would be found dead, and ended anew, for ever.
                session.ended = self.recorded = True
                self.jobs[owed.WRAP_UP, 0] = None
            case events.SessionEnded() | events.Done() if is_hidden:
                # They hold no text, and end what was recorded before the pause.
                return not is_excluded and (self.recorded or self.is_known)
            case events.Reply():
                event.text = ""
                return not is_excluded and turn is not None and not turn["ended"]
            case events.ToolCall() | events.ApiError():
                return not is_hidden and turn is not None
        return not is_hidden

    def _mark_turn(self, event: Event) -> None:
        marked = self.off_record.turns.setdefault(self.session_id, set())
        if isinstance(event, Work) and event.prompt_id not in marked:
            pauses.mark_turn(self.session_id, event.prompt_id)
            marked.add(event.prompt_id)

    def _follow_client(
        self, delivery: inbox.Delivery, hook: Hook, event: Event
    ) -> None:
        session = self.session
        has_ended = isinstance(event, events.SessionEnded)
        if not delivery.client_pid:
            session.ended |= has_ended
            return
        session.ended = has_ended
        session.last_ts, session.scripted = delivery.ts, hook.scripted
        if isinstance(event, events.SessionStarted) and not session.seq:
            session.first_source = session.first_source or event.source
        session.first_prompt_id = session.first_prompt_id or event.prompt_id
        # A parent that only one hook had may be a passing shell, not the client.
        is_steady = delivery.client_pid == session.last_parent_pid
        session.client_pid = delivery.client_pid if is_steady else 0
        if not is_steady or not session.client_space:
            is_seen = is_running(delivery.client_pid)
            session.client_space = list(Space.here()) if is_seen else []
        session.last_parent_pid = delivery.client_pid
        path = hook.transcript_path
        if path and path != session.transcript_path:
            session.transcript_path, session.transcript_offset = path, 0

    def _track(self, event: Event) -> None:
        entries = self.tracker.apply(event)
        self.entries += entries
        self.jobs |= dict.fromkeys(owed.owed_for(event, entries, self.session.tracker))

    def _keep_recent(self, event: Event, size: int) -> None:
        """The last events, for a Markdown transcript whose source lags the hooks."""
        if isinstance(event, Work) and size <= RECENT_SIZE_LIMIT and not event.agent_id:
            self.recent.append({"kind": type(event).__name__, **vars(event)})
            del self.recent[:-RECENT_COUNT]

    def _commit(self) -> None:
        journal, session = self.journal, self.session
        if session.logged_seq == session.seq:
            session.log_size = log.size(session)
        session.task = session.tracker.task
        left = inbox.still_held(session.applied)
        session.applied = left + [delivery.mark for delivery in self.taken]
        with journal.transaction():
            journal.add_entries(session, self.entries)
            journal.save(session)
            if self.recent:
                starts_turn = any(event["kind"] == "Prompt" for event in self.recent)
                earlier = None if starts_turn else journal.fact(session.id, RECENT)
                recent = [*(earlier or []), *self.recent][-RECENT_COUNT:]
                journal.set_fact(session.id, RECENT, recent)
            owe_scrub(journal, session.id, self.screen.remembered)
            for kind, task in self.jobs:
                journal.owe(session.id, kind, task)
            for entry in self.entries:
                if isinstance(entry, Message):
                    self._heed(entry)
                    if entry.turn == 1 and entry.source == "user":
                        self._learn_wrapper(entry)

    def _learn_wrapper(self, first: Message) -> None:
        """Earlier reports that a wrapper may have named are compiled again."""
        with open_recurring() as recurring:
            changed = recurring.learn(self.session_id, first.content)
        for other in filter(self.journal.session, changed):
            for report in self.journal.reports(other):
                if report.file:
                    self.journal.owe(other, owed.REPORT, report.task)

    def _heed(self, message: Message) -> None:
        """With the prompt's own commit, so that a switch holds by the first question."""
        journal, session = self.journal, self.session
        with error_log.contained("heeding preferences"):
            auto_execute.heed(journal, session, message)
        is_typed = message.source == "user" and may_be_told(session.scripted)
        if is_typed and known.may_know(message.content):
            with error_log.contained("looking for a pasted error's fix"):
                from recorder.live import hints

                hints.answer_paste(journal, session, message.content)
