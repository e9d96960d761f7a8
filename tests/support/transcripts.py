"""Builders of small Claude Code transcripts and Codex rollouts.

session = ClaudeSession(cwd=project)
session.prompt("Fix the cart")
session.bash("pytest", "1 failed", exit_code=1)
session.reply("Fixed.")
path = session.save(home / ".claude")
"""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

START = datetime(2026, 12, 1, 9, tzinfo=UTC)
SUMMARY_PREAMBLE = "This session is being continued from a previous conversation.\n\n"


def write_lines(path, records):
    """Write JSON Lines; a record given as bytes is written as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (
        record if isinstance(record, bytes) else json.dumps(record).encode() + b"\n"
        for record in records
    )
    path.write_bytes(b"".join(lines))
    return path


class Clock:
    """A second passes with each record."""

    def __init__(self, start):
        self.time = start

    def tick(self):
        self.time += timedelta(seconds=1)
        return self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class ClaudeSession(Clock):
    """Each method appends to `records` and returns the last one; keywords go into it."""

    def __init__(self, id=None, cwd="/home/user/shop", start=START, agent_id=None):
        super().__init__(start)
        self.id = id or str(uuid4())
        self.cwd = str(cwd)
        self.agent_id = agent_id
        self.branch = "main"
        self.model = "claude-sonnet-4-5-20250929"
        self.records = []
        self.leaf = None
        self.prompt_id = ""

    def add(self, type, **fields):
        record = {
            "parentUuid": self.leaf,
            "isSidechain": bool(self.agent_id),
            "type": type,
            "uuid": str(uuid4()),
            "timestamp": self.tick(),
            "cwd": self.cwd,
            "sessionId": self.id,
            "gitBranch": self.branch,
            **({"agentId": self.agent_id} if self.agent_id else {}),
            **fields,
        }
        self.records.append(record)
        self.leaf = record["uuid"]
        return record

    def user(self, content, **fields):
        message = {"role": "user", "content": content}
        return self.add("user", promptId=self.prompt_id, message=message, **fields)

    def prompt(self, text, prompt_id=None, **fields):
        self.prompt_id = prompt_id or str(uuid4())
        return self.user(text, **fields)

    def queued(self, text):
        attachment = {"type": "queued_command", "prompt": text}
        return self.add("attachment", attachment=attachment)

    def assistant(self, block, stop_reason, message_id=None, usage=None, **fields):
        message = {
            "id": message_id or f"msg_{uuid4().hex}",
            "role": "assistant",
            "model": self.model,
            "content": [block],
            "stop_reason": stop_reason,
            "usage": usage or {"input_tokens": 100, "output_tokens": 10},
        }
        return self.add("assistant", message=message, **fields)

    def reply(self, text, stop_reason="end_turn", **fields):
        return self.assistant({"type": "text", "text": text}, stop_reason, **fields)

    def think(self, text, **fields):
        return self.assistant({"type": "thinking", "thinking": text}, None, **fields)

    def call(self, name, input, call_id=None, **fields):
        call_id = call_id or f"toolu_{uuid4().hex}"
        block = {"type": "tool_use", "id": call_id, "name": name, "input": input}
        return self.assistant(block, "tool_use", **fields)

    def result(self, call, output="", response=None, error=False, **fields):
        block = {
            "type": "tool_result",
            "tool_use_id": call["message"]["content"][0]["id"],
            "content": output,
            "is_error": error,
        }
        if response is not None:
            fields["toolUseResult"] = response
        return self.user([block], parentUuid=call["uuid"], **fields)

    def tool(self, name, input, output="", response=None, error=False, call_id=None):
        return self.result(self.call(name, input, call_id), output, response, error)

    def bash(self, command, output="", exit_code=0, call_id=None):
        input = {"command": command}
        if exit_code:
            output = f"Exit code {exit_code}\n{output}"
            return self.tool("Bash", input, output, f"Error: {output}", True, call_id)
        response = {"stdout": output, "stderr": ""}
        return self.tool("Bash", input, output, response, call_id=call_id)

    def edit(self, path, old, new):
        lines = [f"-{line}" for line in old.splitlines()]
        lines += [f"+{line}" for line in new.splitlines()]
        hunk = {"oldStart": 1, "oldLines": len(old.splitlines()), "newStart": 1}
        hunk |= {"newLines": len(new.splitlines()), "lines": lines}
        input = {"file_path": str(path), "old_string": old, "new_string": new}
        response = {"filePath": str(path), "structuredPatch": [hunk]}
        return self.tool("Edit", input, "The file has been updated.", response)

    def turn(self, prompt, reply):
        self.prompt(prompt)
        return self.reply(reply)

    def interrupt(self):
        return self.user([{"type": "text", "text": "[Request interrupted by user]"}])

    def rewind(self, to):
        """Take back the prompt `to` and all that followed it."""
        self.leaf = to["parentUuid"]

    def compact(self, summary, keep=(), **fields):
        metadata = {"trigger": "auto"}
        if keep:
            metadata["preservedMessages"] = {"uuids": [kept["uuid"] for kept in keep]}
        fields = {"logicalParentUuid": self.leaf, "compactMetadata": metadata} | fields
        self.add("system", subtype="compact_boundary", parentUuid=None, **fields)
        return self.user(SUMMARY_PREAMBLE + summary, isCompactSummary=True)

    def title(self, text):
        self.records.append({"type": "custom-title", "customTitle": text})

    def fork(self, id=None):
        """A copy with the same uuids, which names no origin."""
        fork = ClaudeSession(id, self.cwd, self.time + timedelta(minutes=1))
        fork.records = [record | {"sessionId": fork.id} for record in self.records]
        fork.leaf = self.leaf
        return fork

    def subagent(self, prompt, answer, agent_id=None):
        """Add an Agent call, and return the subagent's own session, to be saved too."""
        child = ClaudeSession(
            self.id, self.cwd, self.time, agent_id or uuid4().hex[:17]
        )
        child.turn(prompt, answer)
        content = [{"type": "text", "text": answer}]
        response = {
            "status": "completed",
            "agentId": child.agent_id,
            "content": content,
        }
        self.tool("Agent", {"description": "Look", "prompt": prompt}, content, response)
        return child

    def save(self, claude_dir):
        folder = Path(claude_dir, "projects", re.sub(r"\W", "-", self.cwd))
        name = (
            f"{self.id}/subagents/agent-{self.agent_id}" if self.agent_id else self.id
        )
        return write_lines(folder / f"{name}.jsonl", self.records)


class CodexSession(Clock):
    """A rollout in the paginated format. Keywords go into its `session_meta`."""

    def __init__(self, id=None, cwd="/home/user/shop", start=START, rollout="", **meta):
        super().__init__(start)
        self.id = id or str(uuid4())
        self.cwd = str(cwd)
        self.rollout = rollout
        self.name = f"rollout-{start:%Y-%m-%dT%H-%M-%S}-{self.id}"
        self.name += f"_{rollout}.jsonl" if rollout else ".jsonl"
        self.records = []
        self.ordinal = meta.get("history_base", {}).get("end_ordinal_exclusive", 0)
        self.turn_id = ""
        meta = {"id": self.id, "cwd": self.cwd, "history_mode": "paginated"} | meta
        self.add("session_meta", meta)

    def add(self, type, payload):
        record = {"timestamp": self.tick(), "ordinal": self.ordinal, "type": type}
        self.records.append(record | {"payload": payload})
        self.ordinal += 1
        return self.records[-1]

    def event(self, type, **fields):
        return self.add("event_msg", {"type": type, "turn_id": self.turn_id} | fields)

    def item(self, type, **fields):
        item = {"type": type, "id": str(uuid4())} | fields
        return self.event("item_completed", item=item)

    def response_item(self, type, **fields):
        return self.add("response_item", {"type": type} | fields)

    def prompt(self, text):
        """Start a turn, and return its first record."""
        self.turn_id = str(uuid4())
        started = self.event("task_started")
        self.add("turn_context", {"turn_id": self.turn_id, "model": "gpt-5.5"})
        content = [{"type": "input_text", "text": text}]
        self.response_item("message", role="user", content=content)
        self.item("UserMessage", content=[{"type": "text", "text": text}])
        return started

    def bash(self, command, output="", exit_code=0):
        return self.item(
            "CommandExecution",
            command=["/bin/bash", "-lc", command],
            status="failed" if exit_code else "completed",
            exit_code=exit_code,
            aggregated_output=output,
        )

    def reply(self, text):
        """Answer, and end the turn."""
        id = f"msg_{uuid4().hex}"
        self.item("AgentMessage", id=id, content=[{"type": "Text", "text": text}])
        content = [{"type": "output_text", "text": text}]
        self.response_item("message", id=id, role="assistant", content=content)
        usage = {"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 10}
        self.add("token_usage_record", {"response_id": f"resp_{id}", "usage": usage})
        return self.event("task_complete", last_agent_message=text)

    def turn(self, prompt, reply):
        """A whole turn; returns its first record."""
        started = self.prompt(prompt)
        self.reply(reply)
        return started

    def compact(self, summary):
        return self.add("compacted", {"message": summary, "replacement_history": []})

    def rewind(self, to):
        """The file that goes on from before the turn `to`, to be saved too."""
        rollout = f"{int(self.time.timestamp()):08x}-0000-7000-8000-{uuid4().hex[:12]}"
        base = self._base(to["ordinal"])
        return CodexSession(self.id, self.cwd, self.time, rollout, history_base=base)

    def fork(self):
        meta = {"forked_from_id": self.id, "history_base": self._base(self.ordinal)}
        return CodexSession(None, self.cwd, self.time, **meta)

    def save(self, codex_dir):
        folder = Path(codex_dir, "sessions", f"{self.time:%Y/%m/%d}")
        return write_lines(folder / self.name, self.records)

    def _base(self, ordinal):
        return {"thread_id": self.rollout or self.id, "end_ordinal_exclusive": ordinal}
