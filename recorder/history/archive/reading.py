"""A session as the archive has it, with whatever the client has since dropped."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from recorder.agents import jsonl, reading, registry
from recorder.agents.files import SessionFiles
from recorder.agents.secrets import secrets_in
from recorder.agents.transcript import Transcript, Usage
from recorder.core.errors import RecorderError
from recorder.core.events import Event, ToolCall
from recorder.history.archive import folders as archive
from recorder.history.index.words import text_of
from recorder.store.remembered import Remembered

Item = TypeVar("Item")
# Given a session's events without the secrets known so far, the positions of those that
# were not yet searched for more.
Unsearched = Callable[[list[Event]], Iterable[int]]
OPENING_BYTES = 1 << 16
LONGEST_OUTPUT = 10_000_000


def locate(session_id: str) -> SessionFiles | None:
    return next(iter(archive.versions(session_id)), None)


def read(session_id: str, *, images: bool = False) -> Transcript:
    """Verbatim, with all of its secrets."""
    versions = archive.versions(session_id)
    if not versions:
        raise RecorderError(
            f"{archive.folder_of(session_id)} holds no transcript. "
            "Run `session-recorder index` to copy it again."
        )
    transcript = reading.read(versions[0], images=images, locate=locate)
    for files in versions[1:]:
        _restore(transcript, reading.read(files, images=images, locate=locate))
    add_long_outputs(transcript)
    return transcript


def remove_remembered(
    transcript: Transcript, unsearched: Unsearched | None = None
) -> int:
    """What is secret or `<private>` once is so wherever the session repeats it.

    Returns how much of that is known.
    """
    remembered = Remembered(transcript.parent_id or transcript.id)
    remembered.learn(transcript.events)
    events, cleaned = transcript.events, []
    if unsearched:
        cleaned = list(map(remembered.cleaned, events))
        events = [events[position] for position in unsearched(cleaned)]
    if remembered.learn((), secrets_in(events, transcript.project)) or not cleaned:
        cleaned = list(map(remembered.cleaned, transcript.events))
    transcript.events = cleaned
    transcript.title = remembered.without(transcript.title)
    return len(remembered)


def add_long_outputs(
    transcript: Transcript, clients_folder: Path | None = None
) -> None:
    """A client may put only the beginning of a long output in the transcript."""
    owner = archive.folder_of(transcript.parent_id or transcript.id)
    folder = clients_folder or owner / archive.TOOL_RESULTS
    if not folder.is_dir():
        return
    agent = registry.agent(transcript.agent)
    for call in transcript.events:
        if isinstance(call, ToolCall) and call.result == "ok":
            name = agent.output_file(call)
            path = folder / (name if clients_folder else f"{name}.zst")
            if name and path.is_file() and not path.is_symlink():
                call.output = _long_output(path) or call.output


def _long_output(path: Path) -> str:
    whole = bytearray()
    for chunk in jsonl.chunks(path):
        whole += chunk
        if len(whole) > LONGEST_OUTPUT:
            return ""
    return whole.decode(errors="replace")


def opened_at(files: SessionFiles) -> str:
    """The first time in the file. In a fork it can be later than the copied messages."""
    head = next(iter(files.parts()[0].chunks()), b"")[:OPENING_BYTES]
    found = re.search(rb'"timestamp": ?"([\dTZ:.+-]+)"', head)
    return found[1].decode() if found else ""


def _restore(transcript: Transcript, earlier: Transcript) -> None:
    transcript.events = _union(transcript.events, earlier.events, _event_identity)
    if registry.agent(transcript.agent).rewind_deletes:
        present = set(transcript.events)
        lost = [event for event in earlier.events if event in present]
        for event in lost:
            event.status = "rewound"
            event.opens_branch |= event is lost[0]
    transcript.usage = _union(transcript.usage, earlier.usage, _usage_identity)
    transcript.project = earlier.project or transcript.project
    transcript.title = transcript.title or earlier.title
    if earlier.started_at and not "" < transcript.started_at <= earlier.started_at:
        transcript.started_at = earlier.started_at
    transcript.ended_at = max(transcript.ended_at, earlier.ended_at)


def _event_identity(event: Event) -> Hashable:
    """Not its id, which Codex changes when it migrates a rollout."""
    if isinstance(event, ToolCall):
        return event.call_id
    return type(event).__name__, text_of(vars(event))


def _usage_identity(usage: Usage) -> Hashable:
    return usage.ts, usage.input_tokens, usage.cache_read_tokens


def _union(
    current: Sequence[Item],
    earlier: Sequence[Item],
    identity: Callable[[Item], Hashable],
) -> list[Item]:
    """Each item that only `earlier` has goes after the one that it followed there."""
    places: dict[Hashable, list[int]] = {}
    for place, item in enumerate(current):
        places.setdefault(identity(item), []).append(place)
    met: Counter[Hashable] = Counter()
    lost: dict[int, list[Item]] = {}
    after = -1
    for item in earlier:
        name = identity(item)
        if met[name] < len(places.get(name, ())):
            after = max(after, places[name][met[name]])
            met[name] += 1
        else:
            lost.setdefault(after, []).append(item)
    union = lost.get(-1, [])
    for place, item in enumerate(current):
        union += [item, *lost.get(place, ())]
    return union
