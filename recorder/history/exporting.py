"""Which events an export shows, and a session as JSON: a flat list of messages."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from recorder.agents.transcript import Transcript
from recorder.core import events
from recorder.core.events import Json
from recorder.redaction.exits import Exit
from recorder.text import json_text

VERSION = 1
TITLE_LIMIT = 100
# Each kind of event as (role, kind).
KINDS = {
    events.Prompt: ("user", "prompt"),
    events.LocalCommand: ("user", "command"),
    events.Image: ("user", "image"),
    events.Reply: ("assistant", "reply"),
    events.Thinking: ("assistant", "thinking"),
    events.Compaction: ("system", "compaction"),
    events.Interrupted: ("system", "interrupted"),
    events.ApiError: ("system", "error"),
}


class Selection(NamedTuple):
    """By default: live and compacted messages with their tool calls, and no thinking."""

    branches: bool = False
    main_only: bool = False
    thinking: bool = False
    no_tools: bool = False
    compacted_only: bool = False

    def keeps(self, event: events.Event) -> bool:
        if isinstance(event, events.Thinking) and not self.thinking:
            return False
        if isinstance(event, events.ToolCall) and self.no_tools:
            return False
        if event.status == "rewound":
            return self.branches
        if event.status == "compacted":
            return not self.main_only
        return not self.compacted_only


def describe(event: events.Event) -> str:
    """All the text of an event, verbatim."""
    match event:
        case events.ToolCall():
            return f"{json_text.dumps(event.input)}\n{event.output}"
        case events.LocalCommand():
            return f"{event.command}\n{event.output}"
        case events.Compaction():
            return event.summary
    return str(getattr(event, "text", ""))


def write_json(
    file: BinaryIO, transcript: Transcript, selection: Selection, cleaner: Exit
) -> None:
    """One message a line, so that no second copy of the session is held."""
    head = {
        "v": VERSION,
        "id": transcript.id,
        "agent": transcript.agent,
        "project": cleaner.text(transcript.project),
        "title": cleaner.text(transcript.title, TITLE_LIMIT),
        "started_at": transcript.started_at,
        "ended_at": transcript.ended_at,
        "parent_id": transcript.parent_id or None,
        "messages": [],
    }
    file.write(_encoded(head).removesuffix(b"]}"))
    separator = b"\n"
    for event in filter(selection.keeps, transcript.events):
        for message in messages_of(event, cleaner):
            file.write(separator + _encoded(message))
            separator = b",\n"
    file.write(b"\n]}\n")


def _encoded(value: Json) -> bytes:
    return json_text.dumps(value).encode(errors="replace")


def messages_of(event: events.Event, cleaner: Exit) -> Iterator[Json]:
    """A tool call gives two: the call and its result."""
    shared = {"status": event.status, "ts": event.ts, "id": event.id}
    if isinstance(event, events.ToolCall):
        tool = {"tool": cleaner.text(event.name), "call_id": event.call_id}
        arguments = cleaner.json(event.input)
        text = "\n".join([tool["tool"], *map(_field, arguments.items())])
        call = {"role": "assistant", "kind": "tool_call", "text": text} | shared | tool
        yield call | {"input": arguments, "subagent": event.subagent or None}
        if event.result != "unanswered":
            text = cleaner.text(event.output)
            result = {"role": "tool", "kind": "tool_result", "text": text} | shared
            yield result | tool | {"result": event.result, "ts": event.result_ts}
    elif type(event) in KINDS:
        role, kind = KINDS[type(event)]
        if isinstance(event, events.Prompt) and event.origin == "notification":
            role, kind = "system", "notification"
        text = cleaner.text(describe(event)).strip("\n") or f"[{kind}]"
        yield {"role": role, "kind": kind, "text": text} | shared


def _field(field: tuple[str, object]) -> str:
    name, value = field
    return f"{name}: {value if isinstance(value, str) else json_text.dumps(value)}"
