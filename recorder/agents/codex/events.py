"""The conversation in one Codex rollout, item by item, as events."""

from collections import Counter
from hashlib import blake2b
from typing import Any

from recorder.agents import prompts
from recorder.agents.codex.calls import Calls
from recorder.agents.codex.lines import Item, Part, Payload
from recorder.agents.codex.prompts import (
    agent_message,
    injected_event,
    is_injected,
    reply_text,
    request,
    summary_text,
)
from recorder.agents.codex.tools import as_blocks, as_object
from recorder.agents.decoding import unpack
from recorder.agents.fields import text_of
from recorder.agents.timeline import Timeline
from recorder.core.events import (
    ApiError,
    Compaction,
    Event,
    Image,
    Interrupted,
    LocalCommand,
    Prompt,
    Reply,
    Thinking,
    ToolCall,
)

# What an item, or the older event that stood for it, completes.
COMPLETIONS = {
    "CommandExecution": Calls.command_ended,
    "exec_command_end": Calls.command_ended,
    "FileChange": Calls.files_changed,
    "patch_apply_end": Calls.files_changed,
    "McpToolCall": Calls.mcp_ended,
    "mcp_tool_call_end": Calls.mcp_ended,
    "WebSearch": Calls.searched,
    "web_search_end": Calls.searched,
    "web_search_call": Calls.searched,
    "image_generation_call": Calls.drew,
    "SubAgentActivity": Calls.agent_started,
    "sub_agent_activity": Calls.agent_started,
    "collab_agent_spawn_end": Calls.agent_started,
}
REQUESTS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output", "tool_search_output")
UUID_LENGTH = 36


def digest(*parts: object) -> str:
    return blake2b("\0".join(map(str, parts)).encode(), digest_size=12).hexdigest()


class Conversation(Timeline):
    """Copied lines get new times and old ones have no ids, so ids come from content."""

    def __init__(self, *, images: bool) -> None:
        super().__init__()
        self.calls = Calls(self, self._call)
        # The first session of a line of forks.
        self.root = ""
        # The prompts that each compaction kept; None where it does not say.
        self.kept: dict[Event, set[str] | None] = {}
        self._images = images
        self._goal = ""
        self._turns = {"", None}
        self._in_turn = False
        self._turn_has_prompt = False
        self._repeats: Counter[str] = Counter()
        # The last message, and whether an event or a response item told of it.
        self._unpaired: tuple[Prompt | Reply, bool] | None = None

    def id_for(self, *content: object) -> str:
        scope = self.turn if len(self.turn) == UUID_LENGTH else self.root + self.turn
        return digest(scope, *content)

    def response_item(self, item: Item[Any]) -> None:
        kind, call_id = item.get("type", ""), item.get("call_id") or ""
        if kind == "message" and item.get("role") == "user":
            self._user_item(item)
        elif kind == "message" and item.get("role") == "assistant":
            self._reply(text_of(item.get("content")), item, from_event=False)
        elif kind == "reasoning":
            parts = item.get("summary") or item.get("content")
            if text := text_of(parts).strip():
                self._emit(Thinking(text=text), text)
        elif kind == "agent_message":
            self.agent_message(item)
        elif kind in REQUESTS:
            argument = item.get("arguments") or item.get("input") or item.get("action")
            self.calls.request(call_id, _tool_name(item), argument)
        elif kind in OUTPUTS:
            output = as_blocks(item.get("output"))
            self.calls.output(call_id, output)
            self._pictures(output)
        elif kind in COMPLETIONS:
            COMPLETIONS[kind](self.calls, item)

    def event(self, payload: Payload[Any]) -> None:
        item = payload.get("item", payload)
        kind = item.get("type", "")
        text = payload.get("message") or text_of(item.get("content"))
        if payload.get("type") == "item_started":
            return
        if kind in ("UserMessage", "user_message"):
            self._prompt(text, from_event=True)
        elif kind in ("AgentMessage", "agent_message"):
            self._reply(text, item, from_event=True)
        elif kind in ("task_started", "turn_started"):
            self._start_turn(payload.get("turn_id") or self.id_for("turn"))
            self._in_turn = True
        elif kind in ("task_complete", "turn_complete", "error"):
            self._error(text or text_of(as_object(item.get("error")).get("message")))
            self._in_turn = self._in_turn and kind == "error"
        elif kind == "turn_aborted":
            self._in_turn = False
            self.turn_goes_on()
            self._emit(Interrupted(), "")
        elif kind in ("EnteredReviewMode", "entered_review_mode"):
            self._command(f"/review {item.get('user_facing_hint') or ''}")
        elif kind == "thread_goal_updated":
            goal = text_of(as_object(item.get("goal")).get("objective"))
            if goal != self._goal:
                self.loose_ends += not self._goal
                self._command(f"/goal {goal}")
            self._goal = goal
        elif kind == "Extension" and "query" in item:
            self.calls.searched(item)
        elif kind in COMPLETIONS and item.get("source") != "user_shell":
            # A command can end long after its own turn.
            self.loose_ends += payload.get("turn_id") not in self._turns
            COMPLETIONS[kind](self.calls, item)

    def compacted(self, payload: Payload[Any]) -> None:
        summary = summary_text(payload.get("message", ""))
        by_user = self._in_turn and not self._turn_has_prompt
        event = Compaction(summary=summary, trigger="manual" if by_user else "auto")
        if len(self.turn) != UUID_LENGTH:
            event.trigger = ""
        self._emit(event, summary)
        history = payload.get("replacement_history")
        self.kept[event] = None if history is None else set(map(_typed_text, history))

    def spoken(self, item: Item[Any]) -> None:
        """A piece of a conversation by voice."""
        if text := item.get("text", "").strip():
            if item.get("role") == "user":
                self._new_prompt(text)
            else:
                self._emit(Reply(text=text, final=False), text)

    def _command(self, typed: str) -> None:
        self._emit(LocalCommand(command=typed.strip()), typed)

    def _emit(self, event: Event, content: str) -> None:
        id = self.id_for(type(event).__name__, content)
        earlier = self._repeats[id]
        self._repeats[id] += 1
        self.add(event, f"{id}:{earlier}" if earlier else id)
        if not isinstance(event, Image):
            self._unpaired = None

    def _call(self, call: ToolCall) -> None:
        # A command that outlives its turn does not make the last reply less final.
        if self._in_turn or len(self.turn) != UUID_LENGTH:
            self.turn_goes_on()
        self._emit(call, call.call_id)

    def _start_turn(self, turn: str) -> None:
        self.turn_ends()
        self.turn = turn
        self._turns.add(turn)
        self._turn_has_prompt = False
        self._unpaired = None
        self._repeats.clear()

    def _twin(self, kind: type, from_event: bool) -> Prompt | Reply | None:
        """A message is written twice in a row: as a response item and as an event."""
        unpaired, self._unpaired = self._unpaired, None
        if unpaired and isinstance(unpaired[0], kind) and unpaired[1] != from_event:
            return unpaired[0]
        return None

    def _user_item(self, item: Item[Any]) -> None:
        whole = text_of(item.get("content"))
        if not self.calls.cwd:
            self.calls.cwd = prompts.inside("cwd", whole)
        if event := injected_event(whole):
            self._emit(event, whole)
        elif (text := _typed_text(item)) or _has_picture(item.get("content")):
            self._prompt(text or "[image]", from_event=False)
            self._pictures(item.get("content"))

    def _prompt(self, text: str, *, from_event: bool) -> None:
        text = request(text)
        if twin := self._twin(Prompt, from_event):
            if from_event and text:
                twin.text = text
        elif text.strip():
            self._unpaired = self._new_prompt(text), from_event

    def _new_prompt(self, text: str) -> Prompt:
        origin = prompts.prompt_origin(text)
        queued = self._in_turn and self._turn_has_prompt
        if not self._in_turn:
            # In 0.98 and before, turns have neither a start nor an id.
            self._start_turn(self.id_for(text))
        self._turn_has_prompt = True
        prompt = Prompt(text=text, origin=origin, queued=queued)
        self._emit(prompt, text)
        return prompt

    def agent_message(self, item: Item[Any]) -> None:
        content = item.get("content")
        parts = [item, *content] if isinstance(content, list) else [item]
        # Ciphertext has no spaces. A provider that does not encrypt leaves the words.
        sealed = (part.get("encrypted_content") or "" for part in parts)
        readable = "".join(text for text in sealed if " " in text)
        if text := text_of(content) + readable:
            self._new_prompt(agent_message(text))

    def _reply(self, text: str, item: Item[Any], *, from_event: bool) -> None:
        text = reply_text(text)
        if twin := self._twin(Reply, from_event):
            # Only the response item has a proposed plan.
            twin.text = max(twin.text, text, key=len)
        elif text:
            self.turn_goes_on()
            reply = Reply(text=text, final=item.get("phase") != "commentary")
            self._emit(reply, text)
            self._unpaired = reply, from_event
            if item.get("phase") != "final_answer":
                self.may_end_turn(reply)

    def _error(self, message: str) -> None:
        text = text_of(as_object(as_object(message).get("error")).get("message"))
        last = self.events[-1] if self.events else None
        reported = isinstance(last, ApiError) and last.prompt_id == self.turn
        if message and not reported:
            self.turn_goes_on()
            self._emit(ApiError(text=text or message), message)

    def _pictures(self, content: Any) -> None:
        for part in content if isinstance(content, list) else ():
            if isinstance(part, dict) and part.get("type") == "input_image":
                heading, _, data = text_of(unpack(part.get("image_url"))).partition(",")
                is_inline = heading.startswith("data:")
                media_type = heading[len("data:") :].partition(";")[0]
                image = Image(media_type=media_type if is_inline else "")
                image.data = data if is_inline and self._images else ""
                self._emit(image, "")


def _tool_name(item: Item[Any]) -> str:
    name = item.get("name") or item.get("type", "").removesuffix("_call")
    namespace = item.get("namespace") or ""
    if namespace.startswith("mcp__"):
        return f"{namespace.removesuffix('__')}__{name}"
    return name


def _has_picture(content: str | list[Part[Any]] | None) -> bool:
    parts = content if isinstance(content, list) else []
    return any(part.get("type") == "input_image" for part in parts)


def _typed_text(item: Item[Any]) -> str:
    """The user's own words in a user-role message."""
    content = item.get("content") or []
    parts: list[Part[Any]] = (
        [{"text": content}] if isinstance(content, str) else content
    )
    texts = [part.get("text", "") for part in parts]
    metadata = item.get("internal_chat_message_metadata_passthrough", {})
    kinds = metadata.get("content_item_kinds", [])
    if len(kinds) == len(texts):
        labelled = zip(texts, kinds, strict=True)
        typed = [text for text, kind in labelled if kind == "user.text"]
    else:
        typed = [text for text in texts if not is_injected(text)]
    return request("\n".join(filter(None, typed)))
