"""Gemini CLI's hooks: their payloads as events, and our answers."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from recorder.agents import jsonl
from recorder.agents.fields import mapping, objects, text, text_of
from recorder.agents.gemini import chat, tools
from recorder.agents.protocol import LiveAgent
from recorder.core import events
from recorder.core.events import Event, Json, ToolCall
from recorder.core.hooks import Hook, Moment

SILENCE = "[no response text]"


class Hooks(LiveAgent):
    hook_names: Mapping[Moment, str] = {
        "start": "SessionStart",
        "prompt": "BeforeAgent",
        "tool": "AfterTool",
        "failure": "AfterTool",
    }
    subagent_file = "{session}/{id}.jsonl"
    names_turns = False
    starts_after_compaction = False
    compaction_mark = chat.ACKNOWLEDGEMENT.encode()

    def hook(self, payload: Json, environment: Mapping[str, str]) -> Hook | None:
        hook = Hook(
            project=environment.get("project", ""),
            cwd=text(payload, "cwd"),
            transcript_path=text(payload, "transcript_path"),
            scripted="scripted" in environment,
        )
        match payload.get("hook_event_name"):
            case "SessionStart" if payload.get("source") == "resume":
                # It names a stub that the client then deletes.
                hook.transcript_path = ""
            case "BeforeAgent":
                hook.prompt_id = text(payload, "timestamp")
            case "AfterTool":
                call = _call(payload, hook.project or hook.cwd)
                return hook.telling([call], _subagent_behind(payload))
        return hook.telling(self.events(payload))

    def events(self, payload: Json) -> Sequence[Event]:
        match payload.get("hook_event_name"):
            case "BeforeAgent":
                return [events.Prompt(text=chat.as_typed(text(payload, "prompt")))]
            case "AfterAgent":
                return [events.Reply(text=_answer(payload))]
            # "auto" comes before every request, with nothing compressed.
            case "PreCompress" if payload.get("trigger") == "manual":
                return [events.Compaction(trigger="manual")]
        return super().events(payload)

    def read_turn(
        self, path: str, prompt_id: str | None, offset: int
    ) -> tuple[list[Event], int]:
        """The turn of the first prompt after `prompt_id`, which is the time of its hook."""
        from recorder.agents.gemini.transcript import Conversation

        def is_newer(record: Json) -> bool:
            is_prompt = bool(prompt_id and chat.prompt_of(record))
            return not is_prompt or text(record, "timestamp") >= str(prompt_id)

        newer = list(takewhile(is_newer, jsonl.backwards(path)))
        read = Conversation([chat.project_record(Path(path)), *reversed(newer)])
        found = read.events
        if prompt_id is None:
            # A subagent's answer becomes the summary of its chat.
            return [*found, events.Reply(text=read.title, final=bool(read.title))], 0
        turns = [event.id for event in found if isinstance(event, events.Prompt)]
        wanted = turns[:1] if prompt_id else turns[-1:]
        turn = [event for event in found if event.prompt_id in wanted]
        return [event.replaced(prompt_id=prompt_id) for event in turn], 0

    def may_fire_no_hook(self, event: Event) -> bool:
        """A refusal, wrong arguments and an unknown tool fire none; a command that ran does."""
        if isinstance(event, ToolCall):
            return event.result != "ok" and not event.output.startswith("Exit code ")
        return super().may_fire_no_hook(event)


def _call(payload: Json, project: str) -> ToolCall:
    name, response = text(payload, "tool_name"), mapping(payload, "tool_response")
    call = tools.call_of(name, mapping(payload, "tool_input"), project)
    error = text(mapping(response, "error"), "message")
    output = text_of(response.get("llmContent"))
    tools.answer(call, output, error, response.get("returnDisplay"))
    return call


def _subagent_behind(payload: Json) -> str:
    """No field tells who made a call. It is whoever's last message asked for it."""
    path = Path(text(payload, "transcript_path"))
    children = list((path.parent / text(payload, "session_id")).glob("*.jsonl"))
    parents = _latest(path, payload) if children else {}
    asked = (call.get("name") for call in objects(parents.get("toolCalls")))
    if "invoke_agent" not in asked:
        return ""

    def likeness(message: Json) -> tuple[bool, bool, str]:
        calls = objects(message.get("toolCalls"))
        named = [call for call in calls if call.get("name") == payload.get("tool_name")]
        is_exact = any(call.get("args") == payload.get("tool_input") for call in named)
        return is_exact, bool(named), text(message, "timestamp")

    # Those that ended before the parent's last message are out of the question.
    running = {
        child.stem: message
        for child in children
        if text(message := _latest(child, payload), "timestamp") >= parents["timestamp"]
    }
    messages = {"": parents} | running
    return max(messages, key=lambda id: likeness(messages[id]))


def _latest(path: Path, payload: Json) -> Json:
    """A chat's last message as of this hook."""
    sent_at = text(payload, "timestamp")
    for record in jsonl.backwards(str(path)):
        if "id" in record and "" < text(record, "timestamp") <= sent_at:
            return record
    return {}


def _answer(payload: Json) -> str:
    """The payload has all that the model said in the turn. The chat tells where the last began."""
    whole = text(payload, "prompt_response")
    latest = _latest(Path(text(payload, "transcript_path")), payload)
    last = chat.words_of(latest)
    if latest.get("type") == "gemini" and whole.rstrip().endswith(last.strip()):
        return last
    return "" if whole == SILENCE else whole
