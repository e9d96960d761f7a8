"""Work that an event leaves for later. It is owed in the event's own transaction, and
cleared only when done, so each job must be safe to repeat."""

from collections.abc import Iterator, Sequence

from recorder.core import events
from recorder.core.entries import Call, Entry, Placement, StateChange
from recorder.tasks.state import TaskState

SCRUB = "scrub"
SCRUB_CHANGES = "scrub-changes"
WATCH = "watch"
MAIL = "mail"
BASELINE = "baseline"
LOOK = "look"
REPORT = "report"
FIXES = "fixes"
SUMMARY = "summary"
TRANSCRIPT = "transcript"
ARCHIVE = "archive"
WRAP_UP = "wrap-up"


def owed_for(
    event: events.Event, entries: Sequence[Entry], state: TaskState
) -> Iterator[tuple[str, int]]:
    """Each job's kind and task."""
    yield MAIL, 0
    yield WATCH, 0
    # A prompt that is not yet placed in a task adds nothing to its summary.
    is_unplaced = isinstance(event, events.Prompt) and state.turn_stage == "undecided"
    if not is_unplaced or any(entry.task for entry in entries):
        yield SUMMARY, 0
    for entry in entries:
        if isinstance(entry, StateChange) and entry.after == "DONE":
            yield REPORT, entry.task
        elif (entry.task and isinstance(entry, Call) and entry.command) or isinstance(
            entry, Placement
        ):
            yield FIXES, entry.task
    if not isinstance(event, events.ToolCall | events.SessionStarted):
        yield LOOK, 0
    match event:
        case events.Note() if state.state == "DONE":
            yield REPORT, state.task
        case events.Compaction() | events.SessionStarted(source="compact"):
            yield TRANSCRIPT, 0
            yield ARCHIVE, 0
        case events.SessionStarted():
            yield BASELINE, 0
        case events.SessionEnded():
            yield WRAP_UP, 0
            yield ARCHIVE, 0
