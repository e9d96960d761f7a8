"""Claude Code's records, one by one, as events. Both Claude readers use this."""

from typing import Any

from recorder.core.events import (
    ApiError,
    Compaction,
    Event,
    Interrupted,
    LocalCommand,
    Prompt,
    Reply,
    SkillLoaded,
    Thinking,
    ToolCall,
)
from recorder.sources import claude_text, prompts, tool_results
from recorder.sources.claude_calls import CallTimeline
from recorder.sources.claude_records import Attachment, Block, Record
from recorder.sources.shapes import unpack

Content = str | list[Block[Any]]

CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")


class Conversation(CallTimeline):
    """The events of one agent: the session's own, or a subagent's."""

    def __init__(self, *, images: bool = False) -> None:
        super().__init__(images)
        self._response = ""
        self._response_is_last = False
        self._retried_error = ""
        self._queued: set[str] = set()
        self._boundary: Compaction | None = None
        self._turns: set[str] = set()

    def read(self, record: Record[Any]) -> None:
        self._first_of_record = len(self.events)
        self.set_time(record.get("timestamp", ""))
        self._uuid = record.get("uuid") or f"{self.ts}:{self._first_of_record}"
        branch = record.get("gitBranch")
        if branch and branch != self.branch:
            self.branch = branch
        kind = record.get("type")
        if kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            self._user(record)
        elif kind == "attachment":
            self._attachment(record)
        elif kind == "system":
            self._system(record)

    def _assistant(self, record: Record[Any]) -> None:
        message = record.get("message", {})
        content = message.get("content", "")
        self._retried_error = ""
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            text = tool_results.text_of(content)
            if text != claude_text.NO_RESPONSE:
                self.turn_goes_on()
                self._emit(ApiError(text=text))
            return
        response = message.get("id", "")
        if self._response_is_last and response != self._response:
            self.turn_ends()
        stop_reason = message.get("stop_reason")
        self._response = response
        self._response_is_last = stop_reason == "end_turn"
        if isinstance(content, str):
            content = [{"type": "text", "text": content}]
        for block in content:
            kind = block.get("type")
            if kind in CALL_BLOCKS:
                self._call(block)
            elif kind == "text":
                self._reply(block.get("text", ""), final=stop_reason != "tool_use")
            elif kind == "thinking":
                if text := block.get("thinking", "").strip():
                    self._emit(Thinking(text=text))
            elif "tool_use_id" in block:
                self._result(record, block, None)

    def _reply(self, text: str, *, final: bool) -> None:
        text = text.strip()
        if text and text != "(no content)":
            self.turn_goes_on()
            reply = Reply(text=text, final=final)
            self._emit(reply)
            self.may_end_turn(reply)

    def _user(self, record: Record[Any]) -> None:
        content = record.get("message", {}).get("content", "")
        results: list[Block[Any]] = []
        if not isinstance(content, str):
            results = [block for block in content if "tool_use_id" in block]
            # One structured response cannot be told apart among several results.
            response = record.get("toolUseResult") if len(results) == 1 else None
            for block in results:
                self._result(record, block, response)
            if len(results) == len(content):
                return
            content = [block for block in content if "tool_use_id" not in block]
        text = _text(content)
        if record.get("isCompactSummary"):
            self._summary(text)
        elif text.startswith(claude_text.INTERRUPTION):
            self.turn_goes_on()
            self._give_up_retrying()
            self._emit(Interrupted())
            self._prompt(record, text.partition("]")[2].strip())
        elif _is_for_the_model(record, text):
            if record.get("turnPromptId", self.turn) != self.turn:
                self._start_turn(record)
            self._expansion(text)
        elif self._uuid not in self._queued and not self._command(record, text):
            self._prompt(record, content, queued=bool(results))

    def _start_turn(self, record: Record[Any], *, is_request: bool = True) -> None:
        self._give_up_retrying()
        self.turn_ends()
        # Forks, and some versions, give many turns the same `promptId`.
        shared = record.get("promptId", self._uuid)
        own = shared if is_request and shared not in self._turns else self._uuid
        self.turn = record.get("turnPromptId") or own
        self._turns.add(self.turn)

    def _prompt(
        self, record: Record[Any], content: Content, *, queued: bool = False
    ) -> None:
        text = _text(content) or _placeholder(content)
        if not text or claude_text.is_filler(text):
            return
        if not queued:
            self._start_turn(record)
        origin = _origin(record.get("attachment", record), text)
        self._emit(Prompt(text=text, origin=origin, queued=queued))
        if not isinstance(content, str):
            self._pictures(content)

    def _command(self, record: Record[Any], text: str) -> bool:
        """Read a slash or shell command, or its output. False for any other text."""
        event: Event
        if text.startswith(claude_text.OUTPUT_STARTS):
            self._command_output(claude_text.command_output(text))
            # The model answers a shell command, in a turn that only the output names.
            self.turn = record.get("turnPromptId") or self.turn
            return True
        if text.startswith("<command-message>") and "<command-name>" in text:
            event = Prompt(text=claude_text.slash_command(text))
        elif text.startswith("<command-name>"):
            event = LocalCommand(command=claude_text.slash_command(text))
        elif text.startswith("<bash-input>"):
            event = LocalCommand(command="!" + prompts.inside("bash-input", text))
        elif text.startswith("<user-memory-input>"):
            event = LocalCommand(
                command="#" + prompts.inside("user-memory-input", text)
            )
        else:
            return False
        # A system record is a command that ran beside the turn, and does not end it.
        if record.get("type") == "user":
            self._start_turn(record, is_request=isinstance(event, Prompt))
        self._emit(event)
        content = record.get("message", {}).get("content")
        if isinstance(content, list):
            self._pictures(content)
        return True

    def _command_output(self, output: str) -> None:
        if self.events and isinstance(command := self.events[-1], LocalCommand):
            command.output = f"{command.output}\n{output}".strip()
        elif output:
            self._emit(LocalCommand(command="", output=output))

    def _expansion(self, text: str) -> None:
        """Text that the client adds for the model, of which only a skill's matters."""
        if not text.startswith(claude_text.SKILL_HEADING):
            return
        last = self.events[-1] if self.events else None
        if isinstance(last, LocalCommand) and not last.output:
            # Some versions write a skill's command as they write a local one.
            prompt = Prompt(text=last.command, id=last.id, ts=last.ts)
            prompt.prompt_id, prompt.branch = last.prompt_id, last.branch
            last = self.events[-1] = prompt
        heading, _, content = text.partition("\n")
        directory = heading.removeprefix(claude_text.SKILL_HEADING).strip()
        name = _skill_asked_for(last) or directory.rpartition("/")[2]
        self._emit(SkillLoaded(name=name, directory=directory, content=content.strip()))

    def _summary(self, text: str) -> None:
        # The earliest versions write no boundary record.
        compaction = self._boundary or Compaction()
        compaction.summary = claude_text.summary(text)
        if not self._boundary:
            self._emit(compaction)
        self._boundary = None

    def _attachment(self, record: Record[Any]) -> None:
        attachment = record.get("attachment", {})
        if attachment.get("type") != "queued_command":
            return
        content = attachment.get("prompt", "")
        source = attachment.get("source_uuid", self._uuid)
        if source in self._queued or _is_for_the_model(attachment, _text(content)):
            return
        self._queued.add(source)
        self._prompt(record, content, queued=True)

    def _system(self, record: Record[Any]) -> None:
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            trigger = record.get("compactMetadata", {}).get("trigger", "")
            self._boundary = Compaction(trigger=trigger)
            self._emit(self._boundary)
        elif subtype == "local_command":
            self._command(record, tool_results.text_of(unpack(record.get("content"))))
        elif subtype == "api_error":
            error = unpack(record.get("error"))
            self._retried_error = claude_text.request_error(error)

    def _give_up_retrying(self) -> None:
        """Failed requests are an event only if no later attempt got an answer."""
        if self._retried_error:
            self._emit(ApiError(text=self._retried_error))
            self._retried_error = ""


def _origin(source: Record[Any] | Attachment[Any], text: str) -> prompts.Origin:
    sender = source.get("origin", {}).get("kind", "human")
    if sender == "human":
        return prompts.prompt_origin(text)
    return "channel" if sender == "channel" else "notification"


def _is_for_the_model(source: Record[Any] | Attachment[Any], text: str) -> bool:
    """Channel messages are marked `isMeta` too, though a person wrote them."""
    if not source.get("isMeta") or prompts.prompt_origin(text) != "human":
        return False
    return _origin(source, text) != "channel"


def _text(content: Content) -> str:
    if isinstance(content, str):
        return prompts.without_injections(content)
    parts = (prompts.without_injections(block.get("text", "")) for block in content)
    return "\n".join(filter(str.strip, parts))


def _placeholder(content: Content) -> str:
    """The words for a prompt that has only a picture or a document."""
    kinds = [] if isinstance(content, str) else [block.get("type") for block in content]
    return " ".join(f"[{kind}]" for kind in kinds if kind in ("image", "document"))


def _skill_asked_for(event: Event | None) -> str:
    if isinstance(event, ToolCall) and event.name == "Skill":
        return tool_results.text_of(event.input.get("skill"))
    if isinstance(event, Prompt) and event.text.startswith("/"):
        return event.text.split()[0].removeprefix("/")
    return ""
