"""Events in, log entries out: the one path of live hooks and of backfill."""

from recorder.core import events
from recorder.core.entries import Entry
from recorder.core.events import Event, Prompt, ToolCall
from recorder.core.redaction import Redactor
from recorder.core.settings import Settings
from recorder.recording import boundaries, channels
from recorder.recording.boundaries_evidence import file_evidence
from recorder.recording.tracker_entries import Entries, new_entry
from recorder.recording.tracker_prompts import settle, take
from recorder.recording.tracker_state import GOAL_LIMIT, Session

__all__ = ["Session", "Tracker"]

REPLY_LIMIT = 1_500
INTERRUPTED = "The user interrupted the turn."


class Tracker:
    """Deterministic, with no I/O. All that it remembers is in `session`."""

    def __init__(
        self, session: Session, redactor: Redactor, settings: Settings
    ) -> None:
        self.session = session
        self.redactor = redactor
        self.settings = settings
        self._entries = Entries(session, redactor)

    def apply(self, event: Event) -> list[Entry]:
        session, entries = self.session, self._entries
        entries.made, entries.ts = [], event.ts
        session.started_at = session.started_at or event.ts
        if isinstance(event, ToolCall):
            self._tool_call(event)
        elif isinstance(event, events.SkillLoaded):
            from recorder.recording.tool_entries import skill_entry

            entries.add(skill_entry(event, self.redactor))
        elif _steers(event):
            settle(entries)
            self._steer(event)
            session.call_stopped = False
        if session.undecided and session.undecided.is_full:
            settle(entries)
        return entries.made

    def _steer(self, event: Event) -> None:
        match event:
            case Prompt(origin="notification"):
                self._notification(event)
            case Prompt():
                self._prompt(event)
            case events.Reply():
                self._reply(event.text)
            case events.Interrupted():
                self._cut_off("interrupted", INTERRUPTED)
            case events.ApiError():
                self._cut_off("api", event.text)
            case events.Note():
                self._note(event)
            case events.Done():
                self._done(event.failed)
            case events.SessionEnded() if self.session.state == "ACTIVE":
                self._entries.end_task("session_end")
                self.session.presumed_dead = event.reason == "crashed"

    def _notification(self, prompt: Prompt) -> None:
        self.session.aside = self.session.aside and prompt.queued
        fields = self._entries.content(prompt.text)
        detail = {"intent": "notification"}
        self._entries.add(new_entry("user_message", "notification", fields, detail), 0)

    def _prompt(self, prompt: Prompt) -> None:
        entries = self._entries
        messages = channels.inbound(prompt.text, self.settings)
        if not messages:
            said = new_entry("user_message", "user", entries.content(prompt.text))
            take(entries, said, prompt)
        for message in messages:
            if self.session.first_sees(message.fingerprint()):
                settle(entries)
                self.session.remember_identities(message.identities)
                take(entries, self._channel_entry(message), prompt)

    def _reply(self, text: str) -> None:
        session = self.session
        entry = new_entry("ai_response", "model", self._entries.content(text))
        entry.logged = bool(text.strip())
        self._resume()
        self._entries.add(entry)
        if session.aside:
            return
        reply = entry.fields["content"]
        session.ending = boundaries.ending_of(reply)
        session.last_reply = reply[:REPLY_LIMIT]
        if session.state == "ACTIVE":
            session.subject.add_reply(reply)
            session.last_active_at = entry.ts

    def _tool_call(self, call: ToolCall) -> None:
        # A prompt that finds no call waiting is spared this import.
        from recorder.recording.dialogue import is_users_refusal
        from recorder.recording.tool_entries import entries_for

        session, entries = self.session, self._entries
        message = None
        if not call.agent_id:
            session.call_stopped = call.result == "rejected" and is_users_refusal(
                call.output
            )
        if channel := channels.channel_of(call.name, self.settings):
            message = channels.outbound(call, channel, self.settings)
            session.remember_identities([channels.chat_of(call)])
            call = channels.anonymous(call)
        made = entries_for(call, session.project, self.redactor)
        if not made:
            # The model read one of our offers, which needs a task to belong to.
            settle(entries)
        for entry in made:
            if entry.type == "tool_call":
                self._work(entry)
            else:
                entries.add(entry)
        if message:
            entries.add(self._channel_entry(message))

    def _work(self, call: Entry) -> None:
        session = self.session
        is_own = not call.detail.get("subagent")
        edits = call.detail["kind"] == "edit"
        if is_own and session.undecided and call.detail.get("paths"):
            paths = call.detail["paths"]
            session.undecided.take(file_evidence(paths[0], edits, session), edits)
            if edits:
                settle(self._entries)
        if is_own and not session.aside:
            self._resume(edits)
        self._entries.add(call)
        session.observe(call)

    def _resume(self, edits: bool = False) -> None:
        """Work goes on in a session that seemed dead, or "looks good" approved a plan."""
        session = self.session
        approved = edits and session.ended_by == "closing"
        if session.state == "DONE" and (session.presumed_dead or approved):
            self._entries.reopen_task()

    def _cut_off(self, kind: str, text: str) -> None:
        if not (kind == "interrupted" and self.session.call_stopped):
            self._entries.error("runtime_error", text, {"kind": kind})
        if not self.session.aside:
            self.session.ending = "cut_off"

    def _note(self, note: events.Note) -> None:
        session = self.session
        fields = self.redactor.redact_json(note.fields)
        if isinstance(fields.get("content"), str):
            fields |= self._entries.content(fields["content"])
        entry = new_entry(note.type, note.source, fields)
        self._entries.add(entry, session.task)
        if note.type == "goal_updated" and session.task:
            summary = entry.fields.get("content") or session.goal
            session.subject.goal = str(summary)[:GOAL_LIMIT]

    def _done(self, failed: bool) -> None:
        session = self.session
        cause = "done_failed" if failed else "done"
        if session.state == "DONE" and failed and session.ended_by != cause:
            self._entries.reopen_task()
        if session.state == "ACTIVE":
            self._entries.end_task(cause)

    def _channel_entry(self, message: channels.Message) -> Entry:
        fields = {
            name: self.redactor.shorten(value, channels.FIELD_LIMIT)
            for name, value in message._asdict().items()
            if name not in ("content", "sent_at")
        }
        fields |= self._entries.content(message.content)
        return new_entry("channel_message", "channel", fields)


def _steers(event: Event) -> bool:
    """Hooks and transcripts must agree, so what only a transcript tells decides nothing.

    Nor does a subagent: its prompt is not the user's, and its answer ends no turn.
    """
    if event.agent_id:
        return False
    if isinstance(event, events.Reply):
        return event.final
    return not isinstance(event, events.Thinking | events.Image | events.LocalCommand)
