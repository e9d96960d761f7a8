"""The entries of one event, each stamped with its time, turn and task."""

from recorder.core import machine
from recorder.core.entries import CONTENT_LIMIT, Entry
from recorder.core.events import Json
from recorder.core.redaction import ELLIPSIS, Redactor
from recorder.recording import channels
from recorder.recording.tracker_state import Session

ERROR_LIMIT = 1_000
CONTEXT_LIMIT = 200
# More than the length of a redaction's marker, which is never cut in two.
MARGIN = 32


class Entries:
    def __init__(self, session: Session, redactor: Redactor) -> None:
        self.session = session
        self.redactor = redactor
        self.ts = ""
        self.made: list[Entry] = []

    def add(self, entry: Entry, task: int | None = None) -> None:
        """By default an entry belongs to the task that is running, if one is."""
        session = self.session
        if task is None:
            task = session.task if session.is_working else 0
        entry.ts = entry.ts or self.ts
        entry.turn, entry.task = session.turn, task
        if session.channel_identities and entry.type != "channel_message":
            channels.anonymise(entry, session.channel_identities)
        if session.undecided:
            session.undecided.hold(entry)
        self.made.append(entry)

    def fire(self, trigger: str, detail: Json) -> None:
        session = self.session
        source = session.state
        session.state, reason = machine.fire(source, trigger)
        session.presumed_dead = False
        fields = {"from": source, "to": session.state, "content": reason}
        self.add(new_entry("state_change", "recorder", fields, detail), session.task)

    def end_task(self, cause: str, **detail: object) -> None:
        self.session.ended_by = cause
        self.fire(cause, {"cause": cause, **detail})

    def reopen_task(self) -> None:
        self.fire("reopen", {"reopened": True})

    def error(self, source: str, text: str, detail: Json | None = None) -> None:
        fields = {
            "content": self.redactor.shorten(text, ERROR_LIMIT),
            "context": self.session.goal[:CONTEXT_LIMIT],
        }
        self.add(new_entry("error", source, fields, detail))

    def content(self, text: str) -> Json:
        """The `content` of a line: redacted, then cut and marked so."""
        return cut(self.redactor.shorten(text, CONTENT_LIMIT + MARGIN))


def cut(content: str) -> Json:
    if len(content) <= CONTENT_LIMIT:
        return {"content": content}
    kept = content[: CONTENT_LIMIT - 1] + ELLIPSIS
    return {"content": kept, "content_truncated": True}


def new_entry(
    type: str, source: str, fields: Json, detail: Json | None = None
) -> Entry:
    return Entry(type=type, source=source, fields=fields, detail=detail or {})
