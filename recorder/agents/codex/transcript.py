"""A Codex thread: its rollouts, joined where a rewind or a fork began a new one."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from recorder.agents import jsonl
from recorder.agents.codex.events import COMPLETIONS, OUTPUTS, REQUESTS, Conversation
from recorder.agents.codex.lines import BOOKKEEPING, Line, Payload
from recorder.agents.codex.sessions import rollout_id
from recorder.agents.codex.tools import as_object
from recorder.agents.decoding import decoded
from recorder.agents.fields import mapping, text_of, tokens_in
from recorder.agents.files import Locate, Part, SessionFiles
from recorder.agents.transcript import Transcript, Usage
from recorder.core.events import Compaction, Event, Json, Prompt

BARE_ITEMS = {"message", "reasoning", *REQUESTS, *OUTPUTS, *COMPLETIONS}
TURN_START = b'"task_started"'


def read(files: SessionFiles, images: bool, locate: Locate | None) -> Transcript:
    transcript = Transcript(id=files.id, agent="codex")
    own = [_read_whole(part, transcript, images) for part in files.parts()]
    first = own[0]
    transcript.project = first.conversation.calls.cwd
    transcript.parent_id = first.parent()
    if not transcript.parent_id:
        transcript.forked_from = first.meta.get("forked_from_id") or ""
    names = [files.title, *(rollout.name for rollout in reversed(own))]
    transcript.title = next(filter(None, names), "")
    usage = {usage.id: usage for rollout in own for usage in rollout.usage}
    transcript.usage = list(usage.values())
    if first.is_housekeeping():
        # Only its cost counts. Without a parent whose pauses it follows, not even that.
        transcript.summarises_parent = True
        nothing = Transcript(id=files.id, agent="codex")
        return transcript if transcript.parent_id else nothing

    def origins(thread: str) -> list[Rollout]:
        found = locate(thread) if locate else None
        uncounted = Transcript(id=thread, agent="codex")
        parts = found.parts() if found else ()
        return [_read_whole(part, uncounted, images) for part in parts]

    path = _path_taken(own, origins)
    own_events = [event for rollout in own for event in rollout.events]
    _label(path, own_events)
    for rollout in own:
        rewound = (event for event in rollout.events if event.status == "rewound")
        if opening := next(rewound, None):
            opening.opens_branch = True
    inherited = [
        event for rollout, part in path if rollout not in own for event in part
    ]
    for event in inherited:
        event.inherited = True
    transcript.events = inherited + own_events
    transcript.can_go_on = True
    transcript.loose_ends = own[-1].conversation.loose_ends
    if transcript.parent_id:
        for event in own_events:
            event.agent_id = transcript.id
    return transcript


def read_turn(path: str, turn_id: str | None, offset: int) -> tuple[list[Event], int]:
    """One turn of a rollout that Codex is still writing, and its offset. For None, all."""
    start, lines = offset, list[bytes]()
    with suppress(OSError), open(path, "rb", buffering=jsonl.BUFFER_BYTES) as file:
        file.seek(offset)
        for line in file:
            if turn_id is not None and TURN_START in line:
                if lines:
                    break
                if turn_id.encode() in line:
                    start, lines = file.tell() - len(line), [line]
            elif lines or turn_id is None:
                lines.append(line)
    rollout = Rollout("", "", images=False)
    rollout.read(lines, Transcript(id="", agent="codex"))
    return rollout.events, start


def _read_whole(part: Part, transcript: Transcript, images: bool) -> "Rollout":
    rollout = Rollout(part.name, transcript.id, images=images)
    rollout.read(part.lines(), transcript)
    return rollout


class Rollout:
    """One file."""

    def __init__(self, name: str, thread: str, *, images: bool) -> None:
        self.id = rollout_id(name) or thread
        self.meta: Payload[Any] = {}
        self.name = ""
        self.usage: list[Usage] = []
        self._tier = ""
        self.conversation = Conversation(images=images)
        self.conversation.root = thread
        self.events: list[Event] = []
        # The events that no rollback took back, each with its line's ordinal.
        self.standing: list[tuple[int, Event]] = []
        self._ids: set[str] = set()
        self._model = ""
        self._totals: set[int] = set()
        self._has_usage_records = False
        self._ordinal = -1

    def read(self, lines: Iterable[bytes], transcript: Transcript) -> None:
        for line in decoded(lines, Line, transcript):
            ordinal = self._ordinal = line.get("ordinal", self._ordinal + 1)
            known = len(self.conversation.events)
            if not self._is_from_parent(ordinal) and not self._read(line):
                transcript.unknown_records += 1
            for event in self.conversation.events[known:]:
                # A fork's replay of lines that are already in this file.
                if event.id not in self._ids:
                    self._ids.add(event.id)
                    self.events.append(event)
                    self.standing.append((ordinal, event))

    def parent(self) -> str:
        subagent = as_object(as_object(self.meta.get("source")).get("subagent"))
        older = as_object(subagent.get("thread_spawn")).get("parent_thread_id")
        root = self.meta.get("session_id") if self._kind() else ""
        root = root if root != self.meta.get("id") else ""
        return self.meta.get("parent_thread_id") or text_of(older) or root or ""

    def is_housekeeping(self) -> bool:
        """Codex's own threads, such as the reviewer of approvals, retell another's work."""
        kind = self._kind()
        is_delegated = kind == "review" or "thread_spawn" in as_object(kind)
        return bool(kind) and not is_delegated

    def _kind(self) -> Any:
        source = as_object(self.meta.get("source"))
        return source.get("subagent") or source.get("internal")

    def _is_from_parent(self, ordinal: int) -> bool:
        return ordinal < (self.meta.get("subagent_history_start_ordinal") or 0)

    def _read(self, line: Line[Any]) -> bool:
        """False for a type of line that we do not know."""
        conversation = self.conversation
        conversation.set_time(line.get("timestamp", ""))
        kind, payload = line.get("type"), line.get("payload", line)
        if kind == "response_item" or kind in BARE_ITEMS:
            # The summary is written as a message, and again in `compacted`.
            if not (line.get("metadata") or {}).get("compaction_output"):
                conversation.response_item(payload)
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "session_meta" or (kind is None and "id" in line):
            self._session_meta(payload)
        elif kind == "turn_context":
            self._model = payload.get("model", self._model)
            conversation.calls.cwd = conversation.calls.cwd or payload.get("cwd", "")
        elif kind == "inter_agent_communication":
            conversation.agent_message(payload)
        elif kind == "realtime_item":
            conversation.spoken(payload)
        elif kind == "compacted":
            conversation.compacted(payload)
        elif kind == "token_usage_record":
            self._has_usage_records = True
            response = payload.get("response_id") or conversation.id_for(
                len(self.usage)
            )
            self._count(response, payload.get("usage", {}), payload.get("model"))
        else:
            return kind in BOOKKEEPING or "record_type" in line
        return True

    def _session_meta(self, meta: Payload[Any]) -> None:
        """The first is the file's own. A fork that copies lines replays its origin's."""
        conversation = self.conversation
        if not self.meta:
            self.meta = meta
            self.name = (meta.get("agent_path") or "").rpartition("/")[2]
            conversation.calls.cwd = meta.get("cwd", "")
            conversation.branch = (meta.get("git") or {}).get("branch") or ""
        if not self.events:
            conversation.root = meta.get("forked_from_id") or meta.get("id") or ""

    def _event(self, payload: Payload[Any]) -> None:
        kind = payload.get("type")
        if kind == "token_count":
            self._token_count(payload)
        elif kind == "thread_settings_applied":
            tier = as_object(payload.get("thread_settings")).get("service_tier")
            self._tier = tier if tier in ("fast", "priority", "flex") else ""
        elif kind == "thread_name_updated":
            self.name = payload.get("thread_name") or self.name
        elif kind == "thread_rolled_back":
            turns = payload.get("num_turns", 0)
            while turns > 0 and self.standing:
                event = self.standing.pop()[1]
                turns -= isinstance(event, Prompt) and event.origin == "human"
                event.opens_branch = not turns
            self.conversation.loose_ends += turns > 0
        else:
            self.conversation.event(payload)

    def _token_count(self, payload: Payload[Any]) -> None:
        """Older versions have only running totals, which repeat until the next response."""
        info = payload.get("info") or {}
        total = tokens_in(mapping(info, "total_token_usage"), "total_tokens")
        counted_elsewhere = self._has_usage_records or self.meta.get("history_base")
        if total and total not in self._totals and not counted_elsewhere:
            self._totals.add(total)
            response = self.conversation.id_for("tokens", total)
            self._count(response, mapping(info, "last_token_usage"), None)

    def _count(self, response: str, tokens: Json, model: str | None) -> None:
        cached = tokens_in(tokens, "cached_input_tokens")
        written = tokens_in(tokens, "cache_write_input_tokens")
        usage = Usage(
            id=response,
            ts=self.conversation.ts,
            model=model or self._model,
            input_tokens=max(tokens_in(tokens, "input_tokens") - cached - written, 0),
            output_tokens=tokens_in(tokens, "output_tokens"),
            cache_read_tokens=cached,
            cache_write_tokens=written,
            tier=self._tier,
        )
        if usage.input_tokens or usage.output_tokens or cached:
            self.usage.append(usage)


Stretches = list[tuple[Rollout, list[Event]]]


def _path_taken(
    own: list[Rollout], origins: Callable[[str], list[Rollout]]
) -> Stretches:
    """From the newest file back through its bases: what each adds, oldest first."""
    unvisited = {rollout.id: rollout for rollout in own[:-1]}
    rollout: Rollout | None = own[-1]
    origin = own[0].meta.get("forked_from_id")
    loaded = {None, own[0].meta.get("id")}
    path: Stretches = []
    end: float = math.inf
    while rollout:
        path.append((rollout, [event for at, event in rollout.standing if at < end]))
        base = rollout.meta.get("history_base") or {}
        end = min(end, base.get("end_ordinal_exclusive", end))
        wanted = base.get("thread_id", "")
        while wanted and wanted not in unvisited and origin and origin not in loaded:
            loaded.add(origin)
            earlier = origins(origin)
            unvisited |= {rollout.id: rollout for rollout in earlier}
            origin = earlier[0].meta.get("forked_from_id") if earlier else None
        rollout = unvisited.pop(wanted, None)
    return path[::-1]


def _label(path: Stretches, own_events: list[Event]) -> None:
    """A compaction hides all before it on the path but the prompts that it kept."""
    for event in own_events:
        event.status = "rewound"
    compacted = False
    kept: set[str] | None = None
    for rollout, events in reversed(path):
        for event in reversed(events):
            survives = isinstance(event, Prompt) and (
                kept is None or event.text in kept
            )
            event.status = "compacted" if compacted and not survives else "live"
            if isinstance(event, Compaction) and not compacted:
                compacted, kept = True, rollout.conversation.kept[event]
