"""A session's files, of any agent, as one Transcript; or only its last turns."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from recorder.agents import jsonl, registry
from recorder.agents.files import Locate, SessionFiles
from recorder.agents.transcript import Transcript
from recorder.core.actions import Delegate, Run
from recorder.core.events import (
    Compaction,
    Event,
    LocalCommand,
    Prompt,
    Reply,
    ToolCall,
)
from recorder.wording.own_words import own_words

GREETING_LIMIT = 40
# How many turns are read again, in each attempt. One is too few: Esc takes back the last
# prompt, and the next one then hangs from the turn before.
TURNS_READ_AGAIN = (2, 3, 5, 8, 13, 21)
# A smaller file is read whole in no time.
SMALLEST_CONTINUED = 1_000_000


class Growth(NamedTuple):
    """A session's last turns, read alone: without the bytes `added`, and with them."""

    before: Transcript
    after: Transcript
    added: bytes


def read(
    files: SessionFiles, *, images: bool = False, locate: Locate | None = None
) -> Transcript:
    """Raises OSError for a file that cannot be opened, and nothing for what is in one.

    A fork may only point at its origin. Given `locate`, which finds a session by its
    id, such a fork starts with the origin's events, marked as inherited.
    """
    reader = registry.module(files.agent, "transcript")
    transcript: Transcript = reader.read(files, images, locate)
    for event in transcript.events:
        if isinstance(event, ToolCall):
            event.agent = files.agent
    transcript.title = transcript.title or _opening_words(transcript.events)
    times = [
        event.ts for event in transcript.events if event.ts and not event.inherited
    ]
    if times:
        transcript.started_at, transcript.ended_at = min(times), max(times)
    return transcript


def growths(files: SessionFiles, known: int) -> Iterator[Growth]:
    """Of a session whose last file had `known` bytes, and has only grown since: ever more
    of its last turns, but only where what is new does not reach back beyond them."""
    path = files.paths[-1]
    size = path.stat().st_size
    if path.suffix != ".jsonl" or not known < size < 2 * known:
        return

    def read_alone(content: bytes) -> Transcript:
        return read(replace(files, export=lambda: io.BytesIO(content)))

    with open(path, "rb") as file:
        first_line = file.readline()
        # It may describe the whole file.
        header = b"" if read_alone(first_line).events else first_line
        for start in _starts_of_last_turns(files, known):
            file.seek(start)
            turns, added = header + file.read(known - start), file.read(size - known)
            before, after = read_alone(turns), read_alone(turns + added)
            if _compactions(before) != _compactions(after) or not after.can_go_on:
                return
            if before.events and after.events and _reach(before) == _reach(after):
                yield Growth(before, after, added)


def _starts_of_last_turns(files: SessionFiles, known: int) -> Iterator[int]:
    """In the file's second half: from before that, a whole reading is as quick."""
    rules = registry.agent(files.agent).pause_rules(lambda: iter(()))
    turns: set[str | int] = set()
    start = 0
    for offset, record in jsonl.placed_backwards(str(files.paths[-1]), known):
        if offset < known // 2 or len(turns) > TURNS_READ_AGAIN[-1]:
            return
        if (turn := rules.turn_opened_by(record)) is not None:
            # Several records may bear their turn's id, and in old files none does.
            if (turn or offset) not in turns and len(turns) in TURNS_READ_AGAIN:
                yield start
            turns.add(turn or offset)
            start = offset


def _compactions(turns: Transcript) -> int:
    return sum(isinstance(event, Compaction) for event in turns.events)


def _reach(turns: Transcript) -> tuple[object, ...]:
    """What stays the same as long as nothing before these turns changes. A rewind beyond
    them takes back their first event too."""
    return turns.events[0].status, turns.loose_ends, turns.forked_from


def _opening_words(events: list[Event]) -> str:
    """The first real prompt, whole: only the redactor can cut it without splitting a secret."""
    fallback = ""
    for event in events:
        if isinstance(event, Prompt) and event.origin != "notification":
            text = event.text
            if event.origin == "channel":
                text = text.partition(">")[2].rpartition("</channel>")[0]
            text = own_words(text)
            is_own = event.status != "rewound" and not event.inherited
            if is_own and text.strip() and not _is_greeting(text):
                return text.strip()
            fallback = fallback or text.strip()
    return fallback or next(filter(None, map(_other_words, events)), "")


def _is_greeting(text: str) -> bool:
    if len(text) > GREETING_LIMIT:
        return False
    from recorder.wording.cues import is_small_talk

    return is_small_talk(text)


def _other_words(event: Event) -> str:
    """For a file that has lost its prompts, or never had any."""
    if isinstance(event, Reply):
        return event.text
    if isinstance(event, ToolCall):
        action = registry.action_of(event)
        return (
            action.description or action.target
            if isinstance(action, Run | Delegate)
            else ""
        )
    return event.command if isinstance(event, LocalCommand) else ""
