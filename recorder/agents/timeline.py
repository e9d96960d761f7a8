"""A growing list of events, with what every reader must keep track of."""

from typing import TypeVar

from recorder.core import clock
from recorder.core.events import Event, Reply, ToolCall

AnyEvent = TypeVar("AnyEvent", bound=Event)


class Timeline:
    """Stamps each event with the time, turn and branch of the record being read."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.ts = ""
        self.turn = ""
        self.branch = ""
        # See Transcript.loose_ends.
        self.loose_ends = 0
        # A reply that ends its turn unless the model goes on.
        self._last_word: Reply | None = None

    def set_time(self, stamp: str) -> None:
        """A record without a usable time keeps that of the one before."""
        self.ts = clock.uniform(stamp) or self.ts

    def add(self, event: AnyEvent, id: str) -> AnyEvent:
        event.id = id
        event.ts = self.ts
        event.prompt_id = self.turn
        event.branch = self.branch
        self.events.append(event)
        return event

    def may_end_turn(self, reply: Reply) -> None:
        self._last_word = reply

    def turn_goes_on(self) -> None:
        if self._last_word:
            self._last_word.final = False
            self._last_word = None

    def turn_ends(self) -> None:
        self._last_word = None


def in_hook_order(events: list[Event]) -> list[Event]:
    """A transcript lists parallel calls as they were made; hooks, as they ended."""
    ordered: list[Event] = []
    calls: list[ToolCall] = []
    for event in [*events, None]:
        if isinstance(event, ToolCall):
            if event.result != "unanswered":
                calls.append(event)
            continue
        ordered += sorted(calls, key=ended_at)
        calls = []
        if event:
            ordered.append(event)
    return ordered


def ended_at(event: Event) -> str:
    return (isinstance(event, ToolCall) and event.result_ts) or event.ts
