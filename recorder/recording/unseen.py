"""What hooks never see, taken from the transcript and recorded once, in its place.

A mismatched Edit, a denial and Esc fire no hook. The transcript can lag the hooks, so
a turn is looked at again until its end is there, or until it is too old.
"""

import os
import zlib
from pathlib import Path

from recorder.core.events import (
    ApiError,
    Done,
    Event,
    Interrupted,
    Prompt,
    Reply,
    SessionEnded,
    SkillLoaded,
    ToolCall,
)
from recorder.recording.journal import LiveSession
from recorder.sources.hook_payloads import in_hook_order

TURNS_KEPT = 3
# Marks in a turn's list: the turn is over; the transcript had all of it.
ENDED = "ended"
COMPARED = "compared"


class Reconciler:
    """For one drain of one session."""

    def __init__(self, session: LiveSession) -> None:
        self.session = session
        self._read: dict[str, tuple[list[Event], int]] = {}

    def around(self, event: Event) -> list[Event]:
        """The hook's event, after those that the hooks missed before it."""
        turns = self.session.turns
        if event.agent_id:
            return [event]
        if isinstance(event, SessionEnded | Done):
            return [*self._close_turns(), event]
        if not event.prompt_id or not isinstance(
            event, Prompt | ToolCall | Reply | ApiError
        ):
            return [event]
        missed = []
        if event.prompt_id not in turns:
            if isinstance(event, Prompt):
                missed = self._close_turns()
            turns[event.prompt_id] = []
            for old in list(turns)[:-TURNS_KEPT]:
                del turns[old]
        elif isinstance(event, Prompt):
            event.queued = ENDED not in turns[event.prompt_id]
        seen = turns[event.prompt_id]
        seen[:] = [key for key in seen if key not in (ENDED, COMPARED)]
        is_new = self._is_new(event, event.prompt_id)
        if isinstance(event, ToolCall):
            missed = self._missed(event.prompt_id, before=event.call_id)
        elif isinstance(event, Reply | ApiError):
            missed = self._close_turns()
        return [*missed, event] if is_new else missed

    def _close_turns(self) -> list[Event]:
        turns = self.session.turns
        missed = []
        for prompt_id, seen in turns.items():
            if COMPARED in seen:
                continue
            # An interruption that is found late would seem to stop a later turn.
            is_last = prompt_id == next(reversed(turns))
            missed += [
                event
                for event in self._missed(prompt_id)
                if is_last or not isinstance(event, Interrupted)
            ]
            events, offset = self._turn(prompt_id)
            if ENDED not in seen:
                seen.append(ENDED)
            if any(map(_ends_turn, events[-2:])):
                seen.append(COMPARED)
                self.session.transcript_offset = offset
        return missed

    def _missed(self, prompt_id: str, before: str | None = None) -> list[Event]:
        events, _ = self._turn(prompt_id)
        if before is not None:
            ids = [
                event.call_id if isinstance(event, ToolCall) else None
                for event in events
            ]
            events = events[: ids.index(before)] if before in ids else []
        return [
            event
            for event in events
            if _may_fire_no_hook(event) and self._is_new(event, prompt_id)
        ]

    def _is_new(self, event: Event, prompt_id: str) -> bool:
        key, seen = _key(event), self.session.turns[prompt_id]
        if key in seen:
            return False
        if key:
            seen.append(key)
        return True

    def _turn(self, prompt_id: str) -> tuple[list[Event], int]:
        if prompt_id not in self._read:
            path, offset = self.session.transcript_path, self.session.transcript_offset
            events: list[Event] = []
            if os.path.isfile(path) and os.access(path, os.R_OK):
                from recorder.sources.claude_turn import read_turn

                events, offset = read_turn(Path(path), prompt_id, offset)
            self._read[prompt_id] = (in_hook_order(events), offset)
        return self._read[prompt_id]


def _ends_turn(event: Event) -> bool:
    return (
        event.final
        if isinstance(event, Reply)
        else isinstance(event, Interrupted | ApiError)
    )


def _may_fire_no_hook(event: Event) -> bool:
    if isinstance(event, ToolCall):
        return event.result != "ok"
    if isinstance(event, Prompt):
        return event.origin == "channel" and event.queued
    return isinstance(event, Interrupted | ApiError | SkillLoaded)


def _key(event: Event) -> str:
    """Equal for a hook's and the transcript's account of one event; empty if only hooks tell."""
    match event:
        case ToolCall(result="failed" | "rejected"):
            return event.call_id
        case SkillLoaded():
            return f"skill {event.name}"
        case Prompt(origin="channel"):
            return f"channel {zlib.crc32(event.text.strip().encode())}"
        case Interrupted() | ApiError():
            return type(event).__name__
    return ""
