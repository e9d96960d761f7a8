"""Claude Code's hooks: their payloads as events."""

from collections.abc import Mapping, Sequence

from recorder.agents.claude.results import answer, fail
from recorder.agents.fields import number, text
from recorder.agents.prompts import prompt_origin, without_injections
from recorder.agents.protocol import LiveAgent, call_in
from recorder.core import events
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.core.hooks import Hook, Moment

# Fields of Codex, Copilot CLI, Gemini CLI, Cursor and VS Code that Claude Code never sends.
FOREIGN_FIELDS = frozenset(
    ("turn_id", "timestamp", "tool_result", "conversation_id", "cursor_version")
)
# What `claude -p` calls itself. An app built on the SDK may have a person behind it.
PRINT_MODE = "sdk-cli"


class Hooks(LiveAgent):
    hook_names: Mapping[Moment, str] = {
        "start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "question": "PreToolUse",
        "tool": "PostToolUse",
        "failure": "PostToolUseFailure",
    }
    # Inside a JSON string its quotes would be escaped, so only a real record matches.
    compaction_mark = b'"compact_boundary"'
    transcript_lags = True
    subagent_file = "{session}/subagents/**/{id}.jsonl"

    def hook(self, payload: Json, environment: Mapping[str, str]) -> Hook | None:
        if _is_anothers(payload):
            return None
        hook = Hook(
            prompt_id=text(payload, "prompt_id"),
            project=environment.get("CLAUDE_PROJECT_DIR", ""),
            cwd=text(payload, "cwd"),
            transcript_path=text(payload, "transcript_path"),
            scripted=environment.get("CLAUDE_CODE_ENTRYPOINT") == PRINT_MODE,
            saves_nothing=environment.get("CLAUDE_CODE_STARTER_SAVES_NOTHING") == "1",
        )
        if payload.get("hook_event_name") == "PreToolUse":
            return hook.replaced(asking=_call(payload))
        subagent = text(payload, "agent_id")
        return hook.telling(self.events(payload), subagent and f"agent-{subagent}")

    def events(self, payload: Json) -> Sequence[Event]:
        match payload.get("hook_event_name"):
            case "UserPromptSubmit":
                said = without_injections(text(payload, "prompt"))
                return [Prompt(text=said, origin=prompt_origin(said))]
            case "PostToolUse":
                call = _call(payload)
                answer(call, payload.get("tool_response"))
                return [call]
            case "PostToolUseFailure":
                call = _call(payload)
                fail(call, text(payload, "error"))
                if payload.get("is_interrupt"):
                    call.result = "rejected"
                return [call]
            case "Stop":
                return [events.Reply(text=text(payload, "last_assistant_message"))]
            case "StopFailure":
                said = text(payload, "last_assistant_message", "error")
                return [events.ApiError(text=said)]
        return super().events(payload)

    def read_turn(
        self, path: str, prompt_id: str | None, offset: int
    ) -> tuple[list[Event], int]:
        from recorder.agents.claude.events import read_turn

        return read_turn(path, prompt_id, offset)

    def may_fire_no_hook(self, event: Event) -> bool:
        """A mismatched Edit, a denial and Esc fire none."""
        if isinstance(event, ToolCall):
            return event.result != "ok"
        if isinstance(event, Prompt):
            return event.origin == "channel" and event.queued
        return super().may_fire_no_hook(event)


def _is_anothers(payload: Json) -> bool:
    """Other agents load Claude Code's plugins, and send payloads that look like its own."""
    name = text(payload, "transcript_path").rpartition("/")[2]
    return name.startswith("rollout-") or not FOREIGN_FIELDS.isdisjoint(payload)


def _call(payload: Json) -> ToolCall:
    return call_in(payload).replaced(milliseconds=number(payload, "duration_ms"))
