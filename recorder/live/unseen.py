"""What hooks never see, taken from the transcript and recorded once, in its place.

In Claude Code a mismatched Edit, a denial and Esc fire no hook, in a subagent no more than
in its parent. A file can lag the hooks, so a turn is looked at again until its end is there
or it is too old, and a subagent until its answer is there.
"""

import glob
import heapq
import os
import zlib
from collections.abc import Callable
from functools import cached_property

from recorder.agents import registry
from recorder.agents.timeline import ended_at, in_hook_order
from recorder.core.actions import Run
from recorder.core.events import (
    ApiError,
    Done,
    Event,
    Interrupted,
    Prompt,
    Reply,
    SessionEnded,
    ToolCall,
)
from recorder.core.hooks import Hook
from recorder.live.journal import LiveSession, Turn
from recorder.store.pauses import OffRecord

TURNS_KEPT = 3

# Given an event's place among its turn's, and the event.
IsDue = Callable[[int, Event], bool]


class Written:
    """A turn as its file has it; or with no `prompt_id`, all of a subagent's work."""

    def __init__(
        self, agent: str, path: str, prompt_id: str | None, start: int
    ) -> None:
        live = registry.live(agent)
        found, self.offset = live.read_turn(path, prompt_id, start) if path else ([], 0)
        events = in_hook_order(found)
        self.started_at = events[0].ts if events else ""
        self.has_ended = any(map(_ends_turn, events[-2:]))
        # Each call's place, by its id.
        self.places: dict[str, int] = {}
        self.subagents: list[str] = []
        # The events that may have fired no hook and were not yet looked at, by their place.
        self.waiting: dict[int, Event] = {}
        for place, event in enumerate(events):
            if isinstance(event, ToolCall):
                event.agent, self.places[event.call_id] = agent, place
                self.subagents += [event.subagent] if event.subagent else []
            elif prompt_id is None:
                continue
            if live.may_fire_no_hook(event):
                self.waiting[place] = event

    def missed(self, turn: Turn, is_due: IsDue = lambda *_: True) -> list[Event]:
        """Those that are due and that nothing has told of yet. `turn` remembers them."""
        missed = []
        for place in [at for at, event in self.waiting.items() if is_due(at, event)]:
            event = self.waiting.pop(place)
            key = _key(event) or f"{type(event).__name__} {event.id}"
            if key not in turn["from_hooks"] and key not in turn["from_transcript"]:
                turn["from_transcript"].append(key)
                missed.append(event)
        return missed


class Reconciler:
    """For one drain of one session. A client that names no turns has the one turn ""."""

    def __init__(self, session: LiveSession) -> None:
        self.session = session
        self._agent = registry.live(session.agent)
        self._read: dict[str, Written] = {}
        self._delegated: dict[str, Written] = {}

    def carried_to(self, session: LiveSession) -> "Reconciler":
        """For the drain's next batch, so that a long turn is read only once."""
        if not self._read or session.transcript_path != self.session.transcript_path:
            return Reconciler(session)
        self.session = session
        return self

    @cached_property
    def _size(self) -> int:
        """Taken before any turn is read, so that what is added meanwhile is read later."""
        path = self.session.transcript_path
        return os.path.getsize(path) if os.path.isfile(path) else 0

    def name_turn(self, hook: Hook, off_record: OffRecord) -> None:
        """Where only prompts name their turn, any other hook is of the latest one."""
        if hook.agent and not hook.prompt_id and not self._agent.names_turns:
            hidden = off_record.turns.get(hook.session_id, ())
            hook.prompt_id = max([*self.session.turns, *hidden], default="")
            for event in filter(None, (*hook.earlier, hook.event)):
                event.prompt_id = hook.prompt_id

    def around(self, event: Event, earlier: tuple[Event, ...] = ()) -> list[Event]:
        """A hook's events, after those that the hooks missed before them."""
        own = [each for told in (*earlier, event) for each in self._with_missed(told)]
        return list(heapq.merge(self._of_subagents(event), own, key=ended_at))

    def _with_missed(self, event: Event) -> list[Event]:
        if isinstance(event, SessionEnded | Done):
            return [*self._close_turns(), event]
        if event.agent_id:
            return self._with_subagents_call(event)
        if not isinstance(event, Prompt | ToolCall | Reply | ApiError | Interrupted):
            return [event]
        turns, missed = self.session.turns, []
        if isinstance(event, Prompt):
            running = turns.get(event.prompt_id) if event.prompt_id else None
            event.queued = running is not None and not running["ended"]
            missed = [] if event.queued else self._close_turns()
        turn = _reopened(turns, event.prompt_id)
        for old in list(turns)[:-TURNS_KEPT]:
            del turns[old]
            self._read.pop(old, None)
        if isinstance(event, ToolCall) and self._agent.calls_from_transcript:
            return self._ended_before(event) if self._size else [event]
        told = _if_new(event, turn)
        if isinstance(event, ToolCall):
            written = self._written(event.prompt_id)
            own = written.places.get(event.call_id, 0)
            missed = written.missed(turn, lambda place, _: place < own)
        elif not isinstance(event, Prompt):
            missed = self._close_turns()
        return missed + told

    def _with_subagents_call(self, call: Event) -> list[Event]:
        missed = (
            self._ended_before(call) if call.prompt_id in self.session.turns else []
        )
        if not self._follow(call.agent_id, call.prompt_id):
            return [*missed, call]
        if self._agent.calls_from_transcript:
            return missed
        return missed + _if_new(call, self.session.subagents[call.agent_id])

    def _close_turns(self) -> list[Event]:
        missed, turns = [], self.session.turns
        for prompt_id, turn in turns.items():
            turn["ended"] = True
            if turn["compared"] or turn["size_read"] == self._size:
                continue
            turn["size_read"] = self._size
            written = self._written(prompt_id)
            # An interruption that is found late would seem to stop a later turn.
            is_last = prompt_id == next(reversed(turns))
            missed += [
                event
                for event in written.missed(turn)
                if is_last or not isinstance(event, Interrupted)
            ]
            if written.has_ended:
                turn["compared"] = True
                self.session.transcript_offset = written.offset
        return missed

    def _ended_before(self, hooked: Event) -> list[Event]:
        """A call whose time does not fit the hooks' waits for the end of its turn."""

        def is_due(place: int, event: Event) -> bool:
            in_time = self.session.first_ts <= ended_at(event) <= hooked.ts
            return in_time and isinstance(event, ToolCall) and not _still_runs(event)

        turn = self.session.turns[hooked.prompt_id]
        return self._written(hooked.prompt_id).missed(turn, is_due)

    def _written(self, prompt_id: str) -> Written:
        if prompt_id not in self._read:
            session = self.session
            path = session.transcript_path if self._size else ""
            written = Written(session.agent, path, prompt_id, session.transcript_offset)
            self._read[prompt_id] = written
            for subagent in written.subagents:
                self._follow(subagent, prompt_id)
        return self._read[prompt_id]

    def _follow(self, subagent: str, prompt_id: str) -> bool:
        """Watch a subagent's file, if it has one. What it did unwatched before this turn is
        left out: that was paused work, or is a copy of its parent's."""
        if not (written := self._work_of(subagent)):
            return False
        started_at = self._written(prompt_id).started_at
        known = self.session.subagents.get(subagent)
        record = _reopened(self.session.subagents, subagent)
        if not known or known["compared"]:
            written.missed(record, lambda _, call: ended_at(call) < started_at)
        return True

    def _work_of(self, subagent: str) -> Written | None:
        session, pattern = self.session, self._agent.subagent_file
        if pattern and self._size and subagent not in self._delegated:
            folder = os.path.dirname(session.transcript_path)
            name = pattern.format(
                session=glob.escape(session.id), id=glob.escape(subagent)
            )
            for path in glob.glob(f"{glob.escape(folder)}/{name}", recursive=True)[:1]:
                self._delegated[subagent] = Written(session.agent, path, None, 0)
        return self._delegated.get(subagent)

    def _of_subagents(self, hooked: Event) -> list[Event]:
        """A subagent may outlive its turn, so its calls are placed by their time alone."""

        def is_due(place: int, call: Event) -> bool:
            has_ended = ended_at(call) <= hooked.ts and not _still_runs(call)
            return has_ended or isinstance(hooked, SessionEnded)

        missed = []
        for subagent, record in self.session.subagents.items():
            if not record["compared"] and (written := self._work_of(subagent)):
                for call in written.missed(record, is_due):
                    call.agent_id, call.prompt_id = subagent, hooked.prompt_id
                    missed.append(call)
                record["compared"] = written.has_ended and not written.waiting
        return sorted(missed, key=ended_at)


def _reopened(turns: dict[str, Turn], name: str) -> Turn:
    known = turns.get(name)
    turns[name] = Turn(
        from_hooks=known["from_hooks"] if known else [],
        from_transcript=known["from_transcript"] if known else [],
        ended=False,
        compared=False,
        size_read=0,
    )
    return turns[name]


def _if_new(hooked: Event, turn: Turn) -> list[Event]:
    """A hook's event, unless the transcript has told of it."""
    if key := _key(hooked):
        turn["from_hooks"].append(key)
    return [] if key in turn["from_transcript"] else [hooked]


def _ends_turn(event: Event) -> bool:
    if isinstance(event, Reply):
        return event.final
    return isinstance(event, Interrupted | ApiError)


def _still_runs(event: Event) -> bool:
    action = registry.action_of(event) if isinstance(event, ToolCall) else None
    return isinstance(action, Run) and action.background


def _key(event: Event) -> str:
    """Equal for a hook's and the transcript's account of one event, if both may tell."""
    match event:
        case ToolCall(result="failed" | "rejected"):
            return f"call {event.call_id}"
        case Prompt(origin="channel"):
            return f"channel {zlib.crc32(event.text.strip().encode())}"
        case ApiError():
            return "API error"
    return ""
