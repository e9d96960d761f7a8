"""A whole Claude Code transcript, of any version from 1.0 on."""

from typing import Any

from recorder.agents import jsonl
from recorder.agents.claude.events import Conversation
from recorder.agents.claude.lines import BOOKKEEPING, CompactMetadata, Line, Message
from recorder.agents.decoding import decoded, unpack
from recorder.agents.fields import mapping, objects, text, text_of, tokens_in
from recorder.agents.files import Locate, SessionFiles
from recorder.agents.transcript import Transcript, Usage
from recorder.core.events import (
    Compaction,
    Event,
    Json,
    LocalCommand,
    Prompt,
    Reply,
    Status,
    ToolCall,
)

ROOT = -1
WORST_FIRST: tuple[Status, ...] = ("rewound", "compacted", "live")

CONVERSATION = {"user", "assistant", "attachment", "system", "progress"}
WRITTEN_AT_EXIT = "cost-state"
MOST_DOLLARS = 1e7
TITLES = {"custom-title", "ai-title", "summary"}


class Tree:
    """Which events are live, compacted or rewound.

    Each event is a node, whose parent is always an earlier node, so there are no cycles. A
    record that gave no event stands for its nearest ancestor that did.
    """

    def __init__(self, events: list[Event]) -> None:
        self._events = events
        # For each node: its parent, its place in `events` and its model response.
        self._parents: list[int] = []
        self._places: list[int] = []
        self._responses: list[str] = []
        # A record's last node, and for a record without events, its ancestor.
        self.nodes: dict[str, int] = {}
        self._eventless: set[str] = set()
        # Records without events that were written before their parent, by its uuid.
        self._early: dict[str, str] = {}
        # Records of the client's own words, and whether a command has followed each.
        self._caveats: dict[str, bool] = {}
        self._leaf = ROOT
        self._placed = 0
        self._compactions: dict[int, CompactMetadata] = {}
        self._before_compaction = ROOT
        self._chained = False
        self._numbered_turns = False
        self._client_left = False
        # Prompts that began again from nothing, and the parents that they name.
        self.restarts: dict[int, int] = {}
        # Records whose parent was not read before them, and turns that count from 1.
        self.loose_ends = 0

    def add(self, record: Line[Any]) -> None:
        """Add a record, with the events that have appeared since the last one."""
        uuid = record.get("uuid", "")
        parent = self.nodes.get(record.get("parentUuid") or "")
        has_events = self._placed < len(self._events)
        if has_events and self._follows_a_spent_caveat(record):
            parent = self._leaf
        if parent is None:
            self.loose_ends += 1
            parent = self._missing_parent(record) if has_events else self._leaf
            if not has_events and (awaited := record.get("parentUuid")):
                self._early[awaited] = uuid
        else:
            self._chained = True
        if has_events:
            response = record.get("message", {}).get("id", "")
            while self._placed < len(self._events):
                parent = self._leaf = self._node(parent, self._placed, response)
                self._placed += 1
        else:
            self._eventless.add(uuid)
            if record.get("isMeta"):
                self._caveats[uuid] = False
        if uuid:
            self.nodes[uuid] = parent
            while uuid in self._early:
                uuid = self._early.pop(uuid)
                self.nodes[uuid] = parent
        if record.get("isCompactSummary"):
            self._summarised(record, parent)
        elif "turnPosition" in record:
            self._turn_numbered(record["turnPosition"].get("turnIndex"), parent)

    def repeat(self, record: Line[Any]) -> None:
        """A record written again, which may now hang elsewhere: after a boundary, say."""
        uuid = record["uuid"]
        first = self.nodes[uuid]
        parent = self.nodes.get(record.get("parentUuid") or "")
        if parent is None or parent == first:
            return
        if uuid in self._eventless:
            self.nodes[uuid] = parent
        elif parent != self._parents[first]:
            place, response = self._places[first], self._responses[first]
            self.nodes[uuid] = self._node(parent, place, response)

    def client_left(self) -> None:
        self._client_left = True

    def label(self) -> None:
        """Set the status of every event."""
        statuses: list[Status | None] = [None] * len(self._parents)
        successors = self._label_path(statuses)
        labelled = self._label_branches(statuses, successors)
        for node in self._preserved(labelled):
            labelled[node] = "live"
        placed = 0
        for place, status in zip(self._places, labelled, strict=True):
            event = self._events[place]
            if place == placed:
                event.status = status
                placed += 1
            else:
                event.status = max(event.status, status, key=WORST_FIRST.index)

    def _node(self, parent: int, place: int, response: str) -> int:
        self._parents.append(parent)
        self._places.append(place)
        self._responses.append(response)
        return len(self._parents) - 1

    def _follows_a_spent_caveat(self, record: Line[Any]) -> bool:
        """Old versions write one caveat, and hang every later command from it."""
        caveat = record.get("parentUuid") or ""
        is_command = isinstance(self._events[self._placed], LocalCommand)
        if not is_command or caveat not in self._caveats:
            return False
        was_spent, self._caveats[caveat] = self._caveats[caveat], True
        return was_spent

    def _missing_parent(self, record: Line[Any]) -> int:
        """Bridge by file order, unless the record says where it belongs."""
        event = self._events[self._placed]
        if isinstance(event, Compaction):
            metadata = record.get("compactMetadata", {})
            self._compactions[len(self._parents)] = metadata
            self._before_compaction = self._leaf
            tail = metadata.get("preservedSegment", {}).get("tailUuid", "")
            logical = record.get("logicalParentUuid") or ""
            return self.nodes.get(logical, self.nodes.get(tail, self._leaf))
        # Older clients start a second root when the first prompt is rewound.
        is_root = record.get("parentUuid", "") is None and self._chained
        return ROOT if is_root and isinstance(event, Prompt) else self._leaf

    def _summarised(self, record: Line[Any], node: int) -> None:
        """A summary "from here" names an early parent, but compacts all since."""
        self.restarts.clear()
        direction = record.get("summarizeMetadata", {}).get("direction")
        if direction == "from" and node in self._compactions and node == self._leaf:
            self._parents[node] = self._before_compaction

    def _turn_numbered(self, number: int | None, node: int) -> None:
        """A rewind to the start makes no branch, and only counts from 1 again."""
        if self._client_left:
            self._client_left = False
            # A resumed client follows the chain, and so forgets rewinds to the start.
            while self.restarts:
                restart, parent = self.restarts.popitem()
                self._parents[restart] = parent
        self.loose_ends += number == 1
        if number == 1 and self._numbered_turns:
            node = self._same_record(node).start if node != ROOT else ROOT
            if (
                node != ROOT
                and self._opens_branch(node)
                and node not in self._compactions
            ):
                self.restarts.setdefault(node, self._parents[node])
                self._parents[node] = ROOT
        self._numbered_turns = True

    def _label_path(self, statuses: list[Status | None]) -> dict[int, int]:
        """Walk from the last event to the first; return each node's successor."""
        successors = {}
        status: Status = "live"
        node = self._leaf
        while node != ROOT:
            statuses[node] = status
            if isinstance(self._events[self._places[node]], Compaction):
                status = "compacted"
            successors[self._parents[node]] = node
            node = self._parents[node]
        return successors

    def _label_branches(
        self, statuses: list[Status | None], successors: dict[int, int]
    ) -> list[Status]:
        """Off the path, only what the user took back or the client retried is rewound.

        Parallel calls and progress records branch too, and share their parent's fate.
        """
        labelled: list[Status] = []
        forks: set[int] = set()
        for node, status in enumerate(statuses):
            if status is None:
                parent = self._parents[node]
                if self._opens_branch(node) or self._retried(node, successors):
                    status = "rewound"
                    if parent in forks or parent in successors:
                        self._events[self._places[node]].opens_branch = True
                    forks.add(parent)
                else:
                    status = "live" if parent == ROOT else labelled[parent]
            labelled.append(status)
        return labelled

    def _opens_branch(self, node: int) -> bool:
        event = self._events[self._places[node]]
        if isinstance(event, LocalCommand):
            return event.command.startswith("!")
        if isinstance(event, Prompt):
            return not event.queued
        return isinstance(event, Compaction)

    def _retried(self, node: int, successors: dict[int, int]) -> bool:
        """Whether the path goes on from the same place with another response."""
        parent, response = self._parents[node], self._responses[node]
        if not response or parent == ROOT or parent not in successors:
            return False
        rival = self._responses[successors[parent]]
        return rival not in ("", response) and self._responses[parent] != response

    def _preserved(self, labelled: list[Status]) -> list[int]:
        """The nodes that the latest compaction kept word for word."""
        live = [node for node in self._compactions if labelled[node] == "live"]
        metadata = self._compactions[live[-1]] if live else {}
        uuids = set(metadata.get("preservedMessages", {}).get("uuids", ()))
        kept = [
            self.nodes[uuid] for uuid in uuids - self._eventless if uuid in self.nodes
        ]
        segment = metadata.get("preservedSegment", {})
        head, tail = segment.get("headUuid", ""), segment.get("tailUuid", "")
        if not uuids and head in self.nodes and tail in self.nodes:
            first = self.nodes[head] + (head in self._eventless)
            span = range(first, self.nodes[tail] + 1)
            kept = [node for node in span if labelled[node] == "compacted"]
        return [sibling for node in kept for sibling in self._same_record(node)]

    def _same_record(self, node: int) -> range:
        """A record's further events have its uuid and a number as their id."""
        _, colon, number = self._events[self._places[node]].id.rpartition(":")
        further = int(number) if colon and number.isdecimal() and len(number) < 6 else 0
        return range(max(node - further, 0), node + 1)


def read(files: SessionFiles, images: bool, locate: Locate | None) -> Transcript:
    reader = Reader(files, images)
    for part in files.parts():
        if part.name.endswith(".meta.json"):
            for meta in jsonl.parse(b"".join(part.chunks()))[0]:
                reader.transcript.title = text_of(meta.get("description"))
        else:
            for record in decoded(part.lines(), Line, reader.transcript):
                reader.read(record)
    return reader.finish()


class Reader:
    def __init__(self, files: SessionFiles, images: bool) -> None:
        self.transcript = Transcript(
            id=files.id, agent="claude", parent_id=files.parent_id
        )
        self._is_subagent = files.id.startswith("agent-")
        self._main = Conversation(images=images)
        self._tree = Tree(self._main.events)
        self._sidechains = Sidechains(self._main, images)
        self._usage: dict[str, Usage] = {}
        self._titles: list[Line[Any]] = []
        self._session = ""
        self._other_session = ""

    def read(self, record: Line[Any]) -> None:
        kind = record.get("type")
        if kind not in CONVERSATION:
            if kind in TITLES:
                self._titles.append(record)
                self._main.titled(record)
            elif kind == WRITTEN_AT_EXIT:
                self._tree.client_left()
                self._note_cost(record)
            elif kind not in BOOKKEEPING:
                self.transcript.unknown_records += 1
            # Whatever it is, the chain of parents may run through it.
            if "uuid" in record and record["uuid"] not in self._tree.nodes:
                self._tree.add(record)
            return
        self._note_origin(record)
        if record.get("isSidechain") and not self._is_subagent:
            self._sidechains.read(record)
        elif record.get("uuid") in self._tree.nodes:
            self._tree.repeat(record)
        else:
            self._main.read(record)
            self._tree.add(record)
        if kind == "assistant":
            self._count_tokens(record.get("message", {}), record.get("uuid", ""))
        elif kind == "progress":
            self._link_running_subagent(record)

    def finish(self) -> Transcript:
        transcript = self.transcript
        self._tree.label()
        transcript.events = self._sidechains.merged()
        transcript.usage = list(self._usage.values())
        transcript.title = self._title() or transcript.title
        # Resuming undoes a restart, however long ago it was.
        transcript.can_go_on = not self._tree.restarts and not self._sidechains.agents
        transcript.loose_ends = self._main.loose_ends + self._tree.loose_ends
        if self._is_subagent:
            transcript.summarises_parent = transcript.id.startswith("agent-acompact")
            transcript.parent_id = transcript.parent_id or self._other_session
            for event in transcript.events:
                event.agent_id = transcript.id.removeprefix("agent-")
        elif self._session == transcript.id:
            transcript.forked_from = transcript.forked_from or self._other_session
        return transcript

    def _note_origin(self, record: Line[Any]) -> None:
        transcript = self.transcript
        transcript.project = transcript.project or record.get("cwd", "")
        if (cwd := record.get("cwd", "")) not in ("", transcript.project):
            transcript.folders[record.get("uuid", "")] = cwd
        # Older clients resume by copying a session's records, with its id, to a new file.
        self._session = record.get("sessionId", self._session)
        if self._session not in ("", transcript.id):
            self._other_session = self._session
        if "forkedFrom" in record:
            transcript.forked_from = record["forkedFrom"].get("sessionId", "")
        elif record.get("requestSessionId", self._session) != self._session:
            self._other_session = record["requestSessionId"]

    def _note_cost(self, record: Line[Any]) -> None:
        """For a model that it does not know, the client guesses."""
        cost = record.get("totalCostUSD")
        is_sound = isinstance(cost, int | float) and 0 <= cost < MOST_DOLLARS
        if cost and is_sound and not record.get("hasUnknownModelCost"):
            self.transcript.stated_cost_usd = cost

    def _count_tokens(self, message: Message[Any], uuid: str) -> None:
        """Each line of a response repeats its usage, and the output count grows."""
        tokens = message.get("usage")
        response = message.get("id") or uuid
        if not tokens or message.get("model") == "<synthetic>":
            return
        known = self._usage.get(response)
        if known and known.output_tokens >= tokens_in(tokens, "output_tokens"):
            return
        region = "us" if tokens.get("inference_geo") == "us" else ""
        model = message.get("model", "")
        self._count(response, model, region, tokens)
        # The advisor is another model, whose tokens the response's own counts leave out.
        for position, step in enumerate(objects(tokens.get("iterations"))):
            if step.get("type") == "advisor_message":
                advisor = text(step, "model") or model
                self._count(f"{response}:{position}", advisor, region, step)

    def _count(self, id: str, model: str, region: str, tokens: Json) -> None:
        by_lifetime = mapping(tokens, "cache_creation")
        tools = mapping(tokens, "server_tool_use")
        self._usage[id] = Usage(
            id=id,
            ts=self._main.ts,
            model=model,
            input_tokens=tokens_in(tokens, "input_tokens"),
            output_tokens=tokens_in(tokens, "output_tokens"),
            cache_read_tokens=tokens_in(tokens, "cache_read_input_tokens"),
            cache_write_tokens=tokens_in(tokens, "cache_creation_input_tokens"),
            cache_write_hour_tokens=tokens_in(by_lifetime, "ephemeral_1h_input_tokens"),
            web_searches=tokens_in(tools, "web_search_requests"),
            tier="fast" if tokens.get("speed") == "fast" else "",
            region=region,
        )

    def _link_running_subagent(self, record: Line[Any]) -> None:
        """A call that is interrupted never gets the result that names its subagent."""
        call = self._main.open_calls.get(record.get("parentToolUseID", ""))
        if call and not call.subagent and call.name in ("Agent", "Task"):
            data = unpack(record.get("data"))
            if isinstance(data, dict) and (agent := text_of(data.get("agentId"))):
                call.subagent = f"agent-{agent}"

    def _title(self) -> str:
        custom = generated = summary = ""
        for record in self._titles:
            custom = record.get("customTitle") or custom
            generated = record.get("aiTitle") or generated
            # A file also collects the summaries of other sessions.
            if "leafUuid" not in record or record["leafUuid"] in self._tree.nodes:
                summary = record.get("summary") or summary
            else:
                self._main.loose_ends += 1
        return custom or generated or summary


class Sidechains:
    """Subagents that 1.0 wrote into their parent's file, between a call and its result."""

    def __init__(self, main: Conversation, images: bool) -> None:
        self._main = main
        self._images = images
        self.agents: dict[str, tuple[str, Conversation]] = {}
        # The events that come after so many of the parent's.
        self._after: dict[int, list[Event]] = {}

    def read(self, record: Line[Any]) -> None:
        uuid = record.get("uuid", "")
        if uuid and uuid in self.agents:
            return
        agent, conversation = self.agents[uuid] = self._agent_of(record)
        known = len(conversation.events)
        conversation.read(record)
        for event in conversation.events[known:]:
            if not self._repeats_its_call(event):
                event.agent_id, event.prompt_id = agent, self._main.turn
                self._after.setdefault(len(self._main.events), []).append(event)

    def merged(self) -> list[Event]:
        if not self._after:
            return self._main.events
        events = self._after.get(0, [])
        for number, own in enumerate(self._main.events, 1):
            events.append(own)
            for event in self._after.get(number, ()):
                event.status = own.status
                if isinstance(event, Reply):
                    event.final = False
                events.append(event)
        return events

    def _agent_of(self, record: Line[Any]) -> tuple[str, Conversation]:
        parent = record.get("parentUuid")
        if parent and self.agents:
            return self.agents.get(parent) or next(reversed(self.agents.values()))
        name = record.get("agentId") or record.get("uuid") or "sidechain"
        return name, Conversation(images=self._images)

    def _repeats_its_call(self, event: Event) -> bool:
        return isinstance(event, Prompt) and any(
            isinstance(call, ToolCall) and call.input.get("prompt") == event.text
            for call in self._main.events[-32:]
        )
