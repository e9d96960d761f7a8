"""One turn of a live transcript, for what no hook is told."""

import os
from pathlib import Path

from recorder.agents import jsonl
from recorder.agents.claude.events import Conversation
from recorder.agents.claude.lines import Line
from recorder.agents.decoding import conform
from recorder.core.events import Event

REQUEST_COPY = b'{"type":"api-request'


def read_turn(
    path: Path | str, prompt_id: str | None, offset: int
) -> tuple[list[Event], int]:
    """The events of a turn so far, and the offset at which the turn starts.

    With an empty `prompt_id`, the last turn; with None, all of a subagent's file. A turn
    that is not written yet, or a missing file, gives no events and the same offset.
    """
    conversation, mark = Conversation(), (prompt_id or "").encode()
    seen: set[str] = set()
    found = ""
    try:
        with open(path, "rb", buffering=jsonl.BUFFER_BYTES) as file:
            start = file.seek(
                offset if offset <= os.fstat(file.fileno()).st_size else 0
            )
            for line in file:
                if line.startswith(REQUEST_COPY) or not (found or mark in line):
                    continue
                for record in (conform(each, Line) for each in jsonl.parse(line)[0]):
                    is_aside = record.get("isSidechain") and prompt_id is not None
                    if not is_aside and record.get("uuid") not in seen:
                        seen.add(record.get("uuid", ""))
                        conversation.read(record)
                if conversation.turn != found:
                    if prompt_id in ("", conversation.turn):
                        found, start = conversation.turn, file.tell() - len(line)
                    elif found:
                        break
    except OSError:
        return [], offset
    if prompt_id is None:
        return conversation.events, start
    events = conversation.events if found else []
    return [event for event in events if event.prompt_id == found], start
