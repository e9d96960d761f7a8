"""Codex's hooks. They have no exit codes and miss failed patches, so calls are taken
from the rollout, which Codex writes before it runs a hook."""

import mmap
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from recorder.agents import jsonl
from recorder.agents.codex.prompts import reply_text, request
from recorder.agents.fields import mapping, number, text, text_of
from recorder.agents.prompts import prompt_origin
from recorder.agents.protocol import LiveAgent, call_in
from recorder.core import events
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.core.hooks import Hook, Moment

# A rollout names its source before its long instructions.
HEAD_BYTES = 8_192


class Hooks(LiveAgent):
    hook_names: Mapping[Moment, str] = {
        "start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "tool": "PostToolUse",
        "failure": "PostToolUse",
    }
    subagent_file = "../../../*/*/*/rollout-*-{id}.jsonl"
    calls_from_transcript = True
    # A subagent has turns of its own, but its work belongs to its parent's.
    names_turns = False

    def hook(self, payload: Json, environment: Mapping[str, str]) -> Hook | None:
        path, subagent = text(payload, "transcript_path"), text(payload, "agent_id")
        if subagent and payload.get("hook_event_name") != "PostToolUse":
            return None
        hook = Hook(
            prompt_id="" if subagent else text(payload, "turn_id"),
            cwd=text(payload, "cwd"),
            transcript_path="" if subagent else path,
            scripted=_is_scripted(path),
            # `codex exec --ephemeral`
            saves_nothing=not path,
        )
        return hook.telling(self.events(payload), subagent)

    def events(self, payload: Json) -> Sequence[Event]:
        match payload.get("hook_event_name"):
            case "UserPromptSubmit":
                said = request(text(payload, "prompt"))
                return [Prompt(text=said, origin=prompt_origin(said))]
            case "PostToolUse":
                return [_call(payload)]
            case "Stop":
                said = reply_text(text(payload, "last_assistant_message"))
                return [events.Reply(text=said)]
            case "Interrupt":
                return [events.Interrupted()]
        return super().events(payload)

    def read_turn(
        self, path: str, prompt_id: str | None, offset: int
    ) -> tuple[list[Event], int]:
        from recorder.agents.codex.transcript import read_turn

        return read_turn(path, prompt_id, offset)

    def may_fire_no_hook(self, event: Event) -> bool:
        if isinstance(event, Prompt):
            return event.origin == "notification"
        return isinstance(event, ToolCall | events.ApiError | events.SkillLoaded)


def _call(payload: Json) -> ToolCall:
    """Enough to answer a command that failed."""
    from recorder.agents.tools import settle_command

    call = call_in(payload).replaced(output=text_of(payload.get("tool_response")))
    if call.name == "Bash":
        item = _completed_item(text(payload, "transcript_path"), call.call_id)
        # Of a command that was polled, the hook has only the last piece.
        output = text(item, "aggregated_output") or call.output
        settle_command(call, output, number(item, "exit_code") or 0)
    return call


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
