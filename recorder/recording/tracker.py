"""Events in, log entries out: the one path of live hooks and of backfill."""

from recorder.core import events, machine
from recorder.core.entries import CONTENT_LIMIT, Entry
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.core.intent import Intent
from recorder.core.redaction import Redactor
from recorder.core.settings import Settings
from recorder.recording import boundaries, channels
from recorder.recording.tracker_state import GOAL_LIMIT, Session, Subject

__all__ = ["Session", "Tracker"]

ERROR_LIMIT = 1_000
REQUEST_LIMIT = 600
REPLY_LIMIT = 1_500
CHANNEL_MEMORY = 100
INTERRUPTED = "The user interrupted the turn."


class Tracker:
    """Deterministic, with no I/O. All that it remembers is in `session`."""

    def __init__(
        self, session: Session, redactor: Redactor, settings: Settings
    ) -> None:
        self.session = session
        self.redactor = redactor
        self.settings = settings
        self._entries: list[Entry] = []
        self._ts = ""

    def apply(self, event: Event) -> list[Entry]:
        session = self.session
        self._entries, self._ts = [], event.ts
        session.started_at = session.started_at or event.ts
        match event:
            case ToolCall():
                self._tool_call(event)
            case events.SkillLoaded():
                from recorder.recording.tool_entries import skill_entry

                self._add(skill_entry(event, self.redactor))
            case _ if event.agent_id:
                # A subagent's prompt is not the user's, and its answer ends no turn.
                pass
            case Prompt():
                self._prompt(event)
            case events.Reply(final=True):
                self._reply(event.text)
            case events.Interrupted():
                self._cut_off("interrupted", INTERRUPTED)
            case events.ApiError():
                self._cut_off("api", event.text)
            case events.Note():
                self._note(event)
            case events.Done():
                self._done(event.failed)
            case events.SessionEnded() if session.state == "ACTIVE":
                self._end("session_end")
                session.presumed_dead = event.reason == "crashed"
        return self._entries

    def _prompt(self, prompt: Prompt) -> None:
        if prompt.origin == "notification":
            self.session.aside = self.session.aside and prompt.queued
            fields = self._content(prompt.text)
            detail = {"intent": "notification"}
            self._add(_entry("user_message", "notification", fields, detail), task=0)
            return
        messages = channels.inbound(prompt.text, self.settings)
        if not messages:
            self._take(
                _entry("user_message", "user", self._content(prompt.text)), prompt
            )
        for message in messages:
            if self._is_first_sight(message):
                self._take(self._channel_entry(message), prompt)

    def _take(self, said: Entry, prompt: Prompt) -> None:
        """Place the user's words in a task, and make the transitions they call for."""
        session = self.session
        session.turn += 1
        session.presumed_dead = False
        text = channels.withhold(said.fields["content"], session.channel_identities)
        intent = Intent(text)
        kind, earlier = boundaries.judge(intent, prompt, session)
        said.detail = {"intent": kind}
        session.aside = kind == "aside" and not prompt.queued

        if session.state == "ACTIVE" and (kind == "request" or earlier):
            self._leave(intent, prompt)
        if kind == "request":
            session.turn_to(Subject(session.task_count + 1, text))
            said.detail["names_fault"] = intent.complains
            self._add(said, session.task)
            self._fire("request", {"reopened": False})
            before = {
                "earlier_request": session.last_request,
                "earlier_reply": session.last_reply,
            }
            goal = _with_text(said, text)
            self._add(_entry("goal_extracted", "recorder", goal, before))
        elif kind in ("follow_up", "closing", "cancel"):
            if earlier:
                session.turn_to(earlier)
            self._follow(said, intent, text)
            if kind != "follow_up":
                self._end("closing" if kind == "closing" else "cancelled")
        else:
            self._add(said, task=0)

        if intent.skill and kind != "aside":
            fields = {"skill": intent.skill, "description": ""}
            self._add(_entry("skill_invoked", "user", fields))
        if kind in ("request", "follow_up"):
            session.ending = "cut_off"
            session.subject.add_areas(intent.areas)
            session.last_request = text[:REQUEST_LIMIT]
            session.last_active_at = prompt.ts

    def _leave(self, intent: Intent, prompt: Prompt) -> None:
        verdict = intent.parting_verdict
        cause = "new_task"
        if intent.cancels:
            cause = "cancelled"
        elif verdict == "works" or any("thanks" in c.roles for c in intent.preamble):
            cause = "closing"
        self._end(cause, verdict=verdict, queued=prompt.queued)

    def _follow(self, said: Entry, intent: Intent, text: str) -> None:
        session = self.session
        said.detail["verdict"] = intent.verdict
        self._add(said, session.task)
        if session.state == "DONE":
            self._fire("reopen", {"reopened": True})
        if said.detail["intent"] != "follow_up":
            return
        session.subject.add_prompt(text)
        overrules = intent.begins_with_no and session.ending not in (
            "question",
            "offer",
        )
        corrects = intent.corrects or (overrules and intent.wants_something)
        if intent.complains or corrects:
            source = "user_reported" if intent.complains else "user_correction"
            self._error(source, text)
        elif intent.wants_something and intent.roles & {"topic"}:
            self._add(_entry("goal_updated", "recorder", _with_text(said, text)))

    def _reply(self, text: str) -> None:
        session = self.session
        entry = _entry("ai_response", "model", self._content(text))
        entry.logged = bool(text.strip())
        self._resume()
        self._add(entry)
        if not session.aside:
            self._hear(entry.fields["content"])

    def _hear(self, reply: str) -> None:
        session = self.session
        session.ending = boundaries.ending_of(reply)
        session.last_reply = reply[:REPLY_LIMIT]
        if session.state == "ACTIVE":
            session.subject.add_reply(reply)
            session.last_active_at = self._ts

    def _tool_call(self, call: ToolCall) -> None:
        # A prompt that finds no call waiting is spared this import.
        from recorder.recording.tool_entries import entries_for

        session = self.session
        message = None
        if channel := channels.channel_of(call.name, self.settings):
            message = channels.outbound(call, channel, self.settings)
            self._remember_identities([channels.chat_of(call)])
            call = channels.anonymous(call)
        for entry in entries_for(call, session.project, self.redactor):
            is_work = entry.type == "tool_call" and not (call.agent_id or session.aside)
            if is_work:
                self._resume(edits=entry.detail["kind"] == "edit")
            self._add(entry)
            if is_work and session.state == "ACTIVE":
                self._observe(entry)
        if message:
            self._add(self._channel_entry(message))

    def _resume(self, edits: bool = False) -> None:
        """Work goes on in a session that seemed dead, or "looks good" approved a plan."""
        session = self.session
        approved = edits and session.ended_by == "closing"
        if session.state == "DONE" and (session.presumed_dead or approved):
            self._fire("reopen", {"reopened": True})

    def _observe(self, call: Entry) -> None:
        session, detail = self.session, call.detail
        session.last_active_at = self._ts
        if detail["kind"] == "edit":
            session.committed = False
            for path in detail.get("paths", ()):
                session.subject.add_edit(path)
        else:
            session.committed = session.committed or bool(detail.get("commit"))
            session.subject.add_work(str(call.fields.get("target", "")))

    def _cut_off(self, kind: str, text: str) -> None:
        self._error("runtime_error", text, {"kind": kind})
        if not self.session.aside:
            self.session.ending = "cut_off"

    def _note(self, note: events.Note) -> None:
        session = self.session
        fields = self.redactor.redact_json(note.fields)
        if isinstance(fields.get("content"), str):
            fields |= self._content(fields["content"])
        entry = _entry(note.type, note.source, fields)
        self._add(entry, session.task)
        if note.type == "goal_updated" and session.task:
            session.subject.goal = entry.fields.get("content", "")[:GOAL_LIMIT]

    def _done(self, failed: bool) -> None:
        session = self.session
        cause = "done_failed" if failed else "done"
        is_news = failed and session.ended_by != cause
        if session.state == "DONE" and is_news:
            self._fire("reopen", {"reopened": True})
        if session.state == "ACTIVE":
            self._end(cause)

    def _end(self, cause: str, **detail: object) -> None:
        self.session.ended_by = cause
        self._fire(cause, {"cause": cause, **detail})

    def _fire(self, trigger: str, detail: Json) -> None:
        session = self.session
        source = session.state
        session.presumed_dead = False
        session.state, reason = machine.fire(source, trigger)
        fields = {"from": source, "to": session.state, "content": reason}
        self._add(_entry("state_change", "recorder", fields, detail), session.task)

    def _error(self, source: str, text: str, detail: Json | None = None) -> None:
        fields = {
            "content": self.redactor.shorten(text, ERROR_LIMIT),
            "context": self.session.goal[:200],
        }
        self._add(_entry("error", source, fields, detail))

    def _is_first_sight(self, message: channels.Message) -> bool:
        session = self.session
        key = message.fingerprint()
        if key in session.channel_messages:
            return False
        if key:
            session.channel_messages = [
                *session.channel_messages[-CHANNEL_MEMORY:],
                key,
            ]
        self._remember_identities(message.identities)
        return True

    def _remember_identities(self, identities: list[str]) -> None:
        known = self.session.channel_identities
        fresh = [name for name in identities if 1 < len(name) <= channels.FIELD_LIMIT]
        older = [name for name in known if name not in fresh]
        self.session.channel_identities = [*older[-CHANNEL_MEMORY:], *fresh]

    def _channel_entry(self, message: channels.Message) -> Entry:
        fields = {
            name: self.redactor.shorten(value, channels.FIELD_LIMIT)
            for name, value in message._asdict().items()
            if name not in ("content", "sent_at")
        }
        return _entry(
            "channel_message", "channel", fields | self._content(message.content)
        )

    def _content(self, text: str) -> Json:
        # Asking for more than the limit shows whether there was more.
        content = self.redactor.shorten(text, CONTENT_LIMIT + 2)
        if len(content) <= CONTENT_LIMIT and len(text) <= 4 * CONTENT_LIMIT:
            return {"content": content}
        return {"content": content[:CONTENT_LIMIT], "content_truncated": True}

    def _add(self, entry: Entry, task: int | None = None) -> None:
        session = self.session
        if task is None:
            task = (
                session.task if session.state == "ACTIVE" and not session.aside else 0
            )
        entry.ts, entry.turn, entry.task = self._ts, session.turn, task
        if session.channel_identities and entry.type != "channel_message":
            entry.fields = channels.withhold(entry.fields, session.channel_identities)
            entry.detail = channels.withhold(entry.detail, session.channel_identities)
        self._entries.append(entry)


def _entry(type: str, source: str, fields: Json, detail: Json | None = None) -> Entry:
    return Entry(type=type, source=source, fields=fields, detail=detail or {})


def _with_text(said: Entry, text: str) -> Json:
    is_cut = said.fields.get("content_truncated") or len(text) > CONTENT_LIMIT
    mark = {"content_truncated": True} if is_cut else {}
    return {"content": text[:CONTENT_LIMIT], **mark}
