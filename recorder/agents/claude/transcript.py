"""A whole Claude Code transcript, of any version from 1.0 on."""

from typing import Any

from recorder.agents import jsonl
from recorder.agents.claude.branches import Tree
from recorder.agents.claude.events import Conversation
from recorder.agents.claude.lines import BOOKKEEPING, Line, Message
from recorder.agents.decoding import decoded, unpack
from recorder.agents.fields import mapping, objects, text, text_of
from recorder.agents.files import Locate, SessionFiles
from recorder.agents.records import tokens_in
from recorder.agents.transcript import Transcript, Usage
from recorder.core.events import Event, Json, Prompt, Reply, ToolCall

CONVERSATION = {"user", "assistant", "attachment", "system", "progress"}
WRITTEN_AT_EXIT = "cost-state"
MOST_DOLLARS = 1e7
TITLES = {"custom-title", "ai-title", "summary"}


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
