"""Codex's hooks. They have no exit codes and miss failed patches, so calls are taken
from the rollout, which Codex writes before it runs a hook."""

import mmap
import re
from collections.abc import Mapping
from contextlib import suppress

from recorder.agents import jsonl
from recorder.agents.codex.prompts import reply_text, request
from recorder.agents.fields import bounded, mapping, number, text, text_of
from recorder.agents.prompts import prompt_origin
from recorder.agents.protocol import LiveAgent
from recorder.agents.tools import settle_command
from recorder.core.events import (
    ApiError,
    Compaction,
    Event,
    Interrupted,
    Json,
    Prompt,
    Reply,
    SessionEnded,
    SessionStarted,
    SkillLoaded,
    ToolCall,
)
from recorder.core.hooks import Hook, Moment

HOOK_NAMES: dict[Moment, str] = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "failure": "PostToolUse",
    "tool": "PostToolUse",
}
MOMENTS = {name: moment for moment, name in HOOK_NAMES.items()}
# A rollout names its source before its long instructions.
HEAD_BYTES = 8_192


class Hooks(LiveAgent):
    hook_names = HOOK_NAMES
    calls_from_transcript = True
    # A subagent has turns of its own, but its work belongs to its parent's.
    names_turns = False

    def hook(self, payload: Json, environment: Mapping[str, str]) -> Hook | None:
        if not (events := _events(payload)):
            return None
        path, subagent = text(payload, "transcript_path"), text(payload, "agent_id")
        hook = Hook(
            moment=MOMENTS.get(text(payload, "hook_event_name"), "other"),
            event=events[-1],
            earlier=tuple(events[:-1]),
            prompt_id="" if subagent else text(payload, "turn_id"),
            cwd=text(payload, "cwd"),
            transcript_path="" if subagent else path,
            scripted=_is_scripted(path),
            # `codex exec --ephemeral`
            saves_nothing=not path,
        )
        if isinstance(hook.event, ToolCall) and hook.event.result == "failed":
            hook.moment = "failure"
        for event in events:
            event.agent_id = subagent
        return hook if not subagent or isinstance(hook.event, ToolCall) else None

    def read_turn(
        self, path: str, prompt_id: str, offset: int
    ) -> tuple[list[Event], int]:
        from recorder.agents.codex.transcript import read_turn

        return read_turn(path, prompt_id, offset)

    def may_fire_no_hook(self, event: Event) -> bool:
        if isinstance(event, Prompt):
            return event.origin == "notification"
        return isinstance(event, ToolCall | ApiError | SkillLoaded)


def _events(payload: Json) -> list[Event]:
    match payload.get("hook_event_name"):
        case "SessionStart":
            return [SessionStarted(source=text(payload, "source") or "startup")]
        case "UserPromptSubmit":
            said = request(text(payload, "prompt"))
            return [Prompt(text=said, origin=prompt_origin(said))]
        case "PostToolUse":
            return list(_calls(payload))
        case "Stop":
            return [Reply(text=reply_text(text(payload, "last_assistant_message")))]
        case "Interrupt":
            return [Interrupted()]
        case "PreCompact":
            return [Compaction(trigger=text(payload, "trigger"))]
        case "SessionEnd":
            return [SessionEnded(reason=text(payload, "reason") or "other")]
    return []


def _calls(payload: Json) -> list[ToolCall]:
    """Enough to answer a failure, and to record a subagent's work."""
    name, call_id = (
        text(payload, "tool_name") or "unknown",
        text(payload, "tool_use_id"),
    )
    given = bounded(mapping(payload, "tool_input"))
    output = text_of(payload.get("tool_response"))
    if name == "Bash":
        call = ToolCall(call_id=call_id, name=name, input=given)
        item = _completed_item(text(payload, "transcript_path"), call_id)
        # Of a command that was polled, the hook has only the last piece.
        output = text(item, "aggregated_output") or output
        settle_command(call, output, number(item, "exit_code") or 0)
        return [call]
    from recorder.agents.codex import tools

    argument = text(given, "command") if name == "apply_patch" else given
    calls = tools.translate(name, argument, text(payload, "cwd"))
    for place, call in enumerate(calls):
        call.call_id = f"{call_id}:{place}"
        tools.settle(call, tools.Outcome(output))
    return calls


def _completed_item(path: str, item_id: str) -> Json:
    with (
        suppress(OSError, ValueError),
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rollout,
    ):
        end = len(rollout)
        while item_id and (found := rollout.rfind(f'"{item_id}"'.encode(), 0, end)) > 0:
            end = rollout.rfind(b"\n", 0, found) + 1
            rollout.seek(end)
            for line in jsonl.parse(rollout.readline())[0]:
                if "exit_code" in (item := mapping(mapping(line, "payload"), "item")):
                    return item
    return {}


def _is_scripted(path: str) -> bool:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return bool(re.search(rb'"source": ?"exec"', file.readline(HEAD_BYTES)))
    return False
