"""Claude Code's tool calls, each joined with its result, and the pictures in results."""

from typing import Any

from recorder.core.events import Event, Image, ToolCall
from recorder.sources import claude_text, prompts, tool_results
from recorder.sources.claude_records import Block, Record
from recorder.sources.shapes import unpack
from recorder.sources.timeline import Timeline


class CallTimeline(Timeline):
    """The part of a Conversation that pairs by `tool_use_id`, whatever the file's order."""

    def __init__(self, images: bool) -> None:
        super().__init__()
        self.open_calls: dict[str, ToolCall] = {}
        self._early_results: dict[str, tuple[ToolCall, Block[Any], Any]] = {}
        self._images = images
        # The record being read, and the place of its first event.
        self._uuid = ""
        self._first_of_record = 0

    def _emit(self, event: Event) -> None:
        number = len(self.events) - self._first_of_record
        self.add(event, f"{self._uuid}:{number}" if number else self._uuid)

    def _call(self, block: Block[Any]) -> None:
        self.turn_goes_on()
        call_id, name = block.get("id", ""), block.get("name", "")
        input = tool_results.bounded(block.get("input", {}))
        if call_id in self._early_results:
            call, result, response = self._early_results.pop(call_id)
            call.name, call.input = name, input
            if call.result == "ok":
                _succeed(call, result, response)
            return
        if call_id in self.open_calls and self.open_calls[call_id].input == input:
            return
        call = ToolCall(call_id=call_id, name=name, input=input, result="unanswered")
        self.open_calls[call_id] = call
        self._emit(call)

    def _result(self, record: Record[Any], block: Block[Any], response: Any) -> None:
        call = self.open_calls.pop(block["tool_use_id"], None)
        if call is None:
            # A quick tool's result can be written before its call, or the call be lost.
            call = ToolCall(call_id=block["tool_use_id"], name=_tool_behind(response))
            self._early_results[call.call_id] = call, block, response
            self._emit(call)
        call.result_ts = self.ts
        if block.get("is_error"):
            shown = tool_results.text_of(unpack(block.get("content")))
            tool_results.fail(call, prompts.without_injections(shown))
            if "toolDenialKind" in record:
                call.result = "rejected"
        elif isinstance(content := _succeed(call, block, response), list):
            self._pictures(content)

    def _pictures(self, blocks: list[Any]) -> None:
        for block in blocks:
            if isinstance(block, dict) and block.get("type") == "image":
                source = unpack(block.get("source"))
                source = source if isinstance(source, dict) else {}
                data = tool_results.text_of(source.get("data")) if self._images else ""
                media_type = tool_results.text_of(source.get("media_type"))
                self._emit(Image(media_type=media_type, data=data))


def _succeed(call: ToolCall, result: Block[Any], response: Any) -> Any:
    """Complete a call. Returns what the model was shown, if that had to be decoded."""
    told = tool_results.answer(call, response)
    if told and isinstance(response, dict) and not response.get("isImage"):
        return None
    content = unpack(result.get("content"))
    if not told:
        call.output = claude_text.tool_output(call.name, tool_results.text_of(content))
    return content


def _tool_behind(response: Any) -> str:
    fields = response if isinstance(response, dict) else {}
    if "stdout" in fields:
        return "Bash"
    return "Read" if "file" in fields else "Unknown"
