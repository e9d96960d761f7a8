"""The client writes its transcript late, so hooks may know what it still lacks."""

from collections import Counter
from collections.abc import Sequence

from recorder.core.events import Event, Prompt, Reply, ToolCall


def with_pending(written: list[Event], pending: Sequence[Event]) -> list[Event]:
    """`written` with its calls answered and the missing events of `pending` added."""
    if not pending:
        return written
    events = list(written)
    calls = {
        event.call_id: place
        for place, event in enumerate(events)
        if isinstance(event, ToolCall)
    }
    turn = _turn_of(events, pending)
    # Texts repeat ("yes", "Done."), so they count only within that turn.
    said = Counter(_saying(event) for event in events[turn:])
    missing: list[Event] = []
    for event in pending:
        if isinstance(event, ToolCall) and event.call_id in calls:
            place = calls[event.call_id]
            known = events[place]
            if isinstance(known, ToolCall) and known.result == "unanswered":
                events[place] = event.replaced(
                    ts=known.ts, result_ts=event.ts, status=known.status
                )
        elif isinstance(event, ToolCall):
            missing.append(event)
        elif said[saying := _saying(event)]:
            said[saying] -= 1
        elif saying[1] and not _is_part_of_reply(event, events[turn:]):
            missing.append(event)
    return events + missing


def _turn_of(events: list[Event], pending: Sequence[Event]) -> int:
    """Where the turns of the pending events begin in the transcript."""
    turns = {event.prompt_id for event in pending} - {""}
    for place, event in enumerate(events):
        if event.prompt_id in turns:
            return place
    # Older clients give a turn no id, or none that hooks see.
    prompts = [
        place
        for place, event in enumerate(events)
        if isinstance(event, Prompt) and not event.queued
    ]
    if not prompts or (
        turns and events[prompts[-1]].prompt_id != events[prompts[-1]].id
    ):
        return len(events)
    return prompts[-1]


def _saying(event: Event) -> tuple[type, str]:
    is_text = isinstance(event, Prompt | Reply)
    return type(event), "".join(getattr(event, "text", "").split()) if is_text else ""


def _is_part_of_reply(event: Event, turn: list[Event]) -> bool:
    """A hook joins the blocks of a reply, which the transcript keeps apart."""
    replies = "".join(_saying(each)[1] for each in turn if isinstance(each, Reply))
    return isinstance(event, Reply) and _saying(event)[1] in replies
