"""Copilot CLI's hooks, in its own dialect: that keeps the tools' names, and names no event."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from itertools import takewhile

from recorder.agents import jsonl
from recorder.agents.copilot import tools
from recorder.agents.fields import mapping, text, time_in
from recorder.agents.prompts import prompt_origin
from recorder.agents.protocol import LiveAgent
from recorder.core import clock, events
from recorder.core.events import Event, Json, Prompt, ToolCall
from recorder.core.hooks import Hook, Moment, Response

# The client writes its file in batches, after the hooks have run.
LONGEST_LAG_SECONDS = 3
# It introduces our words with `Tool "bash" succeeded`.
FAILED = "This call failed, whatever the line above says.\n"


class Hooks(LiveAgent):
    names_turns = False
    starts_after_compaction = False
    compaction_mark = b'"session.compaction_complete"'

    def session_of(self, payload: Json) -> str:
        return text(payload, "parentAgentId", "sessionId")

    def hook(self, payload: Json, environment: Mapping[str, str]) -> Hook | None:
        home = environment.get("home") or os.path.expanduser("~/.copilot")
        path = f"{home}/session-state/{self.session_of(payload)}/events.jsonl"
        hook = Hook(
            project=environment.get("project", ""),
            cwd=text(payload, "cwd"),
            transcript_path=path,
            scripted="scripted" in environment,
        )
        if "toolName" in payload:
            calls = tools.by_file(_call(payload, path), hook.cwd)
            return hook.telling(calls, text(payload, "agentId"))
        if "agentId" in payload:
            return None
        sent_at = time_in(payload, "timestamp")
        hook.prompt_id = sent_at if "prompt" in payload else ""
        return hook.telling(_events(payload, path, sent_at))

    def reply(self, moment: Moment, response: Response) -> str:
        lines = []
        if response.notice:
            lines.append({"type": "progress", "message": response.notice})
        if context := response.for_the_model:
            prefix = FAILED if moment == "failure" else ""
            lines.append({"additionalContext": prefix + context})
        return "\n".join(map(json.dumps, lines))

    def read_turn(
        self, path: str, prompt_id: str | None, offset: int
    ) -> tuple[list[Event], int]:
        from recorder.agents.copilot.transcript import Conversation

        # A little earlier, since the record of the hook and its payload have two clocks.
        since = clock.timestamp(max(clock.seconds(prompt_id or "") - 1, 0))
        newer = takewhile(
            lambda record: not "" < text(record, "timestamp") < since,
            jsonl.backwards(path),
        )
        read = Conversation(reversed(list(newer)))
        wanted = prompt_id or read.turn
        return [event for event in read.events if event.prompt_id == wanted], 0

    def may_fire_no_hook(self, event: Event) -> bool:
        """A refusal, Esc, and a prompt that steers the running turn fire none."""
        if isinstance(event, ToolCall):
            return event.result == "rejected"
        if isinstance(event, Prompt):
            return event.queued and event.origin == "human"
        return super().may_fire_no_hook(event)


def _events(payload: Json, path: str, sent_at: str) -> Sequence[Event]:
    if "prompt" in payload:
        said = text(payload, "prompt")
        return [Prompt(text=said, origin=prompt_origin(said))]
    if "source" in payload:
        source = "resume" if payload["source"] == "resume" else "startup"
        return [events.SessionStarted(source=source)]
    _await_record(path, sent_at)
    if "stopReason" in payload:
        return [events.Reply(text=_answer(path, sent_at))]
    if "trigger" in payload:
        return [events.Compaction(trigger=text(payload, "trigger"))]
    if "reason" in payload:
        return [events.SessionEnded(reason=text(payload, "reason") or "other")]
    return []


def _call(payload: Json, path: str) -> ToolCall:
    def command_in(shell: str) -> str | None:
        from recorder.agents.copilot.transcript import Conversation

        earlier = reversed(list(jsonl.backwards(path)))
        return Conversation(earlier).shells.get(shell)

    call = tools.call_of(text(payload, "toolName"), payload.get("toolArgs"))
    result = mapping(payload, "toolResult")
    if result.get("resultType") == "success":
        tools.answer(call, text(result, "textResultForLlm"), command_in)
    else:
        refused = result.get("resultType") in ("denied", "rejected")
        error = text(payload, "error") or text(result, "textResultForLlm")
        tools.fail(call, error, refused=refused)
    return call


def _await_record(path: str, sent_at: str) -> None:
    """Until the file has caught up with this hook. Only the worker gets here in time to wait."""
    deadline = min(clock.seconds(sent_at), time.time()) + LONGEST_LAG_SECONDS
    while time.time() < deadline:
        if text(next(jsonl.backwards(path), {}), "timestamp") >= sent_at:
            return
        time.sleep(0.05)


def _answer(path: str, sent_at: str) -> str:
    """No hook has the answer. It is the last message before the turn's end."""
    for record in jsonl.backwards(path):
        if text(record, "timestamp") > sent_at or "agentId" in record:
            continue
        data = mapping(record, "data")
        if record.get("type") == "assistant.message" and not data.get("toolRequests"):
            return text(data, "content")
        if record.get("type") in ("assistant.message", "user.message"):
            break
    return ""
