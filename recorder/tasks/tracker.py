"""Events in, log entries out: the one path of live hooks and of backfill."""

import re
from typing import Any

from recorder.core import entries, events
from recorder.core.entries import CONTENT_LIMIT, Call, Entry, Message, Placement
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.core.settings import Settings
from recorder.redaction.redactor import Redactor
from recorder.tasks import boundaries, channels
from recorder.tasks.machine import TASK_STEPS, TURN_STEPS, BoundMachine, Step, state_of
from recorder.tasks.state import GOAL_LIMIT, TaskState, Turn, Work
from recorder.text import prose
from recorder.wording.cues import Cues, cues_in, ends_in_question
from recorder.wording.own_words import is_from_a_program, own_words, plan_in
from recorder.wording.recurring import without_repeats

ERROR_LIMIT = 1_000
CONTEXT_LIMIT = 200
REPLY_EDGE = 1_000
# More than the length of a redaction's marker, which is never cut in two.
MARGIN = 32
UNSEEN_BY_HOOKS = (events.Thinking, events.Image, events.LocalCommand)
INTERRUPTED = "The user interrupted the turn."
OWN_SKILL = r"session-recorder(?::.*)?|recall|report|share|open|save-transcript"
# "/tmp is full" is about a path.
TYPED_SKILL = r"/([A-Za-z][\w:-]*)(?:$|\s+(?!\s|is |has |returns |gives |should |does))"


class Tracker:
    """Deterministic, with no I/O. All that it remembers is in `session`.

    The entries of an undecided turn are made outside any task. A Placement follows.
    """

    def __init__(
        self, session: TaskState, redactor: Redactor, settings: Settings
    ) -> None:
        self.session = session
        self.redactor = redactor
        self.settings = settings
        self._task = BoundMachine(session, "stage", TASK_STEPS, self._log_step)
        self._turn = BoundMachine(session, "turn_stage", TURN_STEPS)
        self._ts = ""
        self._made: list[Entry] = []

    def apply(self, event: Event) -> list[Entry]:
        """Hooks and transcripts must agree, so what only a transcript tells decides
        nothing. Nor does a subagent: its prompt is not the user's, and its answer ends
        no turn."""
        session = self.session
        self._made, self._ts = [], event.ts
        session.started_at = session.started_at or event.ts
        if isinstance(event, ToolCall):
            self._tool_call(event)
        elif isinstance(event, events.SkillLoaded):
            self._skill(event)
        elif event.agent_id or isinstance(event, UNSEEN_BY_HOOKS):
            return []
        elif not isinstance(event, events.Reply) or event.final:
            self._steer(event)
            session.call_stopped = False
        if self._made and session.turn_stage == "undecided":
            session.running.seems_new = boundaries.begins_task(session)
        return self._made

    def _steer(self, event: Event) -> None:
        match event:
            case Prompt():
                self._prompt(event)
            case events.Reply():
                self._reply(event.text)
            case events.Interrupted() if not self.session.call_stopped:
                self._error("runtime_error", INTERRUPTED, "interrupted")
            case events.ApiError():
                self._error("runtime_error", event.text, "api")
            case events.Note():
                self._note(event)
            case events.Compaction() | events.SessionStarted():
                # The recovery needs the turn's work.
                self._settle()
            case events.Done():
                self._end_turn()
                if event.failed:
                    self._task.fire("overrule")
                self._task.fire("done_failed" if event.failed else "done")
            case events.SessionEnded():
                self._end_turn()
                self._task.fire("session_end", crashed=event.reason == "crashed")

    def _prompt(self, prompt: Prompt) -> None:
        if prompt.origin == "notification" or is_from_a_program(prompt.text):
            self._turn.fire("notification", begins_turn=not prompt.queued)
            fields = self._content(prompt.text)
            self._add(
                Message(source="notification", intent="notification", **fields), 0
            )
        elif messages := channels.inbound(prompt.text, self.settings):
            for message in messages:
                if channels.is_news(self.session, message):
                    self._hear(self._channel_entry(message), prompt)
        else:
            self._hear(Message(**self._content(prompt.text)), prompt)

    def _hear(self, said: Message, prompt: Prompt) -> None:
        session = self.session
        said.event_id, said.prompt_id = prompt.id, prompt.prompt_id
        text = channels.withhold(said.content, session.channel_identities)
        words, session.last_lines = without_repeats(own_words(text), session.last_lines)
        cues = cues_in(words, session.last_reply if session.is_answered else "")
        typed = re.match(TYPED_SKILL, words)
        is_ours = typed and re.fullmatch(OWN_SKILL, typed[1])
        joins = not is_ours and self._joins_running_turn(cues, prompt.queued)
        if not joins and not (is_ours and prompt.queued):
            self._end_turn()
        session.turn += 1
        self._task.fire("prompt")
        if is_ours:
            if not prompt.queued:
                self._turn.fire("prompt", own_skill=True)
            said.intent = "aside"
            self._add(said, 0)
            return
        said.intent, said.verdict = "follow_up", cues.verdict
        turn = boundaries.begin_turn(words, cues, said, self._ts, session)
        turn.has_plan = bool(plan_in(text))
        if joins:
            session.running.absorb(turn)
            self._add(said)
            self._log_objection(words, cues)
        else:
            session.running = turn
            self._place(said, words, cues, prompt.queued)
        if typed:
            self._add(entries.SkillUse(source="user", skill=typed[1]))
        session.last_active_at, session.is_answered = self._ts, False

    def _joins_running_turn(self, cues: Cues, queued: bool) -> bool:
        """It was typed while the turn ran, or says again what was stopped at its start."""
        session = self.session
        if cues.cancels or cues.announces_task or session.is_answered:
            return False
        if session.turn_stage != "undecided":
            return queued and session.is_working
        return queued or not (session.running.changed or cues.takes_leave)

    def _place(self, said: Message, words: str, cues: Cues, queued: bool) -> None:
        session = self.session
        move = boundaries.move_for(cues, queued, session)
        self._turn.fire("prompt", unclear=move == "undecided")
        said.intent = "follow_up" if move == "undecided" else move
        if move in ("undecided", "small_talk"):
            self._add(said, 0)
        elif move == "request":
            said.verdict = ""
            self._open(said, words, queued)
        else:
            self._add(said, session.task)
            self._task.fire("follow_up")
            if move == "follow_up":
                self._log_objection(words, cues)
            else:
                self._task.fire("closing" if move == "closing" else "cancelled")

    def _settle(self) -> None:
        """Judge the undecided turn by what it has touched."""
        session, turn = self.session, self.session.running
        if not self._turn.fire("settle"):
            return
        if boundaries.begins_task(session):
            placement = Placement(first_turn=turn.turn, opens=True)
            self._open(placement, turn.goal)
        elif session.task and (turn.asks or turn.calls):
            if earlier := boundaries.earlier_task(session):
                self._leave()
                session.turn_to(earlier)
                earlier.turn = turn.turn
            self._add(Placement(first_turn=turn.turn), session.task)
            self._task.fire("follow_up")
            goes_on = turn.calls or turn.moves_on or session.subject.landed
            if turn.complains:
                self._error("user_reported", turn.goal)
            elif turn.changed and turn.new_terms:
                self._add(entries.GoalUpdate(content=turn.goal))
            elif turn.cancels and not goes_on:
                # Its other words only gave a reason.
                self._task.fire("cancelled")

    def _end_turn(self) -> None:
        session = self.session
        self._settle()
        if session.is_working:
            session.subject.absorb(session.running)
        session.running = Turn()

    def _leave(self, queued: bool = False) -> None:
        """End the last task, by what the prompt of the next one says of it."""
        turn = self.session.running
        if turn.confirms:
            self._task.fire("follow_up")
        cause = "cancelled" if turn.cancels else "new_task"
        cause = "closing" if turn.takes_leave else cause
        self._task.fire(cause, verdict="works" if turn.confirms else "", queued=queued)

    def _open(self, first: Entry, words: str, queued: bool = False) -> None:
        session, turn = self.session, self.session.running
        self._leave(queued)
        session.turn_to(
            Work(task=session.task_count + 1, turn=turn.turn, goal=turn.goal)
        )
        self._add(first, session.task)
        self._task.fire("request")
        goal = entries.Goal(
            content=words,
            content_truncated=turn.is_cut or len(words) == GOAL_LIMIT,
            event_id=turn.event_id,
            prompt_id=turn.prompt_id,
            earlier_reply=session.last_reply,
        )
        self._add(goal)

    def _log_objection(self, words: str, cues: Cues) -> None:
        if cues.verdict == "broken":
            self._error("user_reported", words)
        elif cues.corrects:
            self._error("user_correction", words)

    def _reply(self, text: str) -> None:
        session = self.session
        entry = entries.Answer(**self._content(text), logged=bool(text.strip()))
        self._task.fire("reply")
        if session.turn_stage == "aside":
            self._add(entry)
            return
        turn = session.running
        # A reply that asks has not finished its plan.
        if turn.changed and turn.has_plan and not session.open_todos:
            turn.landed = turn.landed or not ends_in_question(entry.content)
        self._end_turn()
        self._add(entry)
        reply = entry.content
        session.last_reply = reply[:REPLY_EDGE] + reply[REPLY_EDGE:][-REPLY_EDGE:]
        session.last_active_at, session.is_answered = self._ts, True
        if session.subject.landed:
            self._task.fire("landed")

    def _tool_call(self, call: ToolCall) -> None:
        # A drain that finds no call waiting is spared this import.
        from recorder.tasks.calls import entries_for, is_users_refusal

        session = self.session
        if not call.agent_id:
            is_rejected = call.result == "rejected"
            session.call_stopped = is_rejected and is_users_refusal(call.output)
        call, message = channels.outbound(session, call, self.settings)
        for entry in entries_for(call, session.project, self.redactor):
            if isinstance(entry, Call):
                self._work(entry)
            else:
                self._add(entry)
            if isinstance(entry, entries.Interaction) and entry.plan:
                session.running.has_plan = True
        if message:
            self._add(self._channel_entry(message))

    def _skill(self, loaded: events.SkillLoaded) -> None:
        shorten = self.redactor.shorten
        skill, folder = shorten(loaded.name, 500), shorten(loaded.directory, 4_000)
        content = shorten(loaded.content, CONTENT_LIMIT)
        self._add(entries.SkillText(skill=skill, directory=folder, content=content))

    def _work(self, call: Call) -> None:
        session, works = self.session, bool(call.changed or call.commit)
        if session.turn_stage == "placed":
            self._task.fire("call", works=works)
        is_first = self._turn.fire("call", has_no_task=not session.task, works=works)
        if is_first and not session.running.turn:
            # Nobody asked for it, and every task begins with a prompt.
            session.running.turn = session.turn
            self._add(Message(intent="follow_up", logged=False))
        self._add(call)
        if session.turn_stage != "aside":
            boundaries.observe(session, call)
            session.last_active_at = max(session.last_active_at, call.ts)

    def _note(self, note: events.Note) -> None:
        session = self.session
        fields = self.redactor.redact_json(note.fields)
        if isinstance(fields.get("content"), str):
            fields |= self._content(fields["content"])
        stored = {"type": note.type, "source": note.source, "fields": fields}
        entry = entries.entry_from_json(stored)
        if session.turn_stage == "undecided":
            self._add(entry)
            return
        self._add(entry, session.task)
        if isinstance(entry, entries.GoalUpdate) and session.task:
            session.subject.goal = (entry.content or session.goal)[:GOAL_LIMIT]

    def _add(self, entry: Entry, task: int | None = None) -> None:
        """By default an entry belongs to the task that is running, if one is."""
        session = self.session
        if task is None:
            task = session.task if session.is_working else 0
        entry.ts = entry.ts or self._ts
        entry.turn, entry.task = session.turn, task
        if session.channel_identities and not isinstance(entry, entries.ChannelMessage):
            vars(entry).update(
                channels.withhold(vars(entry), session.channel_identities)
            )
        self._made.append(entry)

    def _log_step(
        self, step: Step, source: str, verdict: str = "", queued: bool = False, **_: Any
    ) -> None:
        after = state_of(step.destination)
        change = entries.StateChange(
            before=state_of(source), after=after, content=step.reason
        )
        if after == "DONE":
            change.cause, change.verdict, change.queued = step.trigger, verdict, queued
        self._add(change, self.session.task)

    def _error(self, source: str, text: str, kind: str = "") -> None:
        content = self.redactor.shorten(text, ERROR_LIMIT)
        context = self.session.goal[:CONTEXT_LIMIT]
        self._add(
            entries.Error(source=source, content=content, context=context, kind=kind)
        )

    def _content(self, text: str) -> Json:
        """The `content` of a line: redacted, then cut and marked so."""
        content = self.redactor.shorten(text, CONTENT_LIMIT + MARGIN)
        return {
            "content": prose.cut(content, CONTENT_LIMIT),
            "content_truncated": len(content) > CONTENT_LIMIT,
        }

    def _channel_entry(self, message: channels.Message) -> entries.ChannelMessage:
        fields: Json = {
            name: self.redactor.shorten(value, channels.FIELD_LIMIT)
            for name, value in message._asdict().items()
            if name not in ("content", "sent_at")
        }
        return entries.ChannelMessage(**fields, **self._content(message.content))
