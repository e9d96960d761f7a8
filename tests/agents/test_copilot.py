"""Copilot CLI's files and payloads, where the real client's tests do not reach."""

import json
import subprocess

from recorder.agents import reading, registry
from recorder.agents.copilot.install import ALLOW_NOTE
from recorder.agents.registry import action_of
from recorder.core.events import Interrupted, Prompt, ToolCall
from tests.support.transcripts import START, Clock, write_lines

ID = "5e551011-0000-4000-8000-000000000001"
PATCH = """*** Begin Patch
*** Add File: notes.md
+# Notes
*** Update File: cart.py
*** Move to: basket.py
@@ def total
-    return 0
+    return 1
*** Delete File: old.py
*** End Patch"""


class Session(Clock):
    def __init__(self, home):
        super().__init__(START)
        self.path = home / ".copilot/session-state" / ID / "events.jsonl"
        self.records = []
        self.add("session.start", context={"cwd": "/shop", "branch": "main"})

    def add(self, kind, **data):
        id = str(len(self.records))
        self.records.append(
            {"type": kind, "data": data, "id": id, "timestamp": self.tick()}
        )
        write_lines(self.path, self.records)

    def call(self, name, arguments, content=None, **outcome):
        id = f"call-{len(self.records)}"
        request = {"toolCallId": id, "name": name, "arguments": arguments}
        self.add("assistant.message", content="", toolRequests=[request])
        if content is not None:
            outcome = {"success": True, "result": {"content": content}}
        if outcome:
            self.add("tool.execution_complete", toolCallId=id, **outcome)

    def read(self):
        [files] = registry.agent("copilot").discover(self.path.parents[2])
        return reading.read(files)

    def hook(self, **fields):
        payload = {
            "sessionId": ID,
            "cwd": "/shop",
            "timestamp": self.time.timestamp() * 1000,
        }
        payload["timestamp"] = int(payload["timestamp"])
        return registry.live("copilot").hook(payload | fields, {})

    def calls(self):
        return [event for event in self.read().events if isinstance(event, ToolCall)]


def test_a_slow_command_fails_in_the_call_that_waits_for_it(home):
    session = Session(home)
    running = "<command with shellId: 7 is still running after 30 seconds.>"
    session.call("bash", {"command": "make test"}, f"compiling\n{running}")
    ended = "2 failed\n<shellId: 7 completed with exit code 2>"
    result = {"resultType": "success", "textResultForLlm": ended}
    hook = session.hook(
        toolName="read_bash", toolArgs='{"shellId": "7"}', toolResult=result
    )
    guidance = 'Tool "read_bash" succeeded. Additional guidance from postToolUse hooks:'
    session.call("read_bash", {"shellId": "7"}, f"{ended}\n\n{guidance}\nA fix")
    started, waited = session.calls()
    assert action_of(started).background
    assert action_of(waited).command == "make test"
    assert (waited.result, waited.output) == ("failed", "Exit code 2\n2 failed")
    assert hook.moment == "failure"
    assert (hook.event.call_id, hook.event.output) == (waited.call_id, waited.output)


def test_a_patch_is_a_call_for_each_file(home):
    session = Session(home)
    session.call("apply_patch", PATCH, "Done")
    edits = [action_of(call) for call in session.calls()]
    assert [(edit.change, edit.path) for edit in edits] == [
        ("create", "/shop/notes.md"),
        ("rename", "/shop/basket.py"),
        ("delete", "/shop/old.py"),
    ]
    added = [line for line in edits[1].hunks[0].lines if line[0] == "+"]
    assert (edits[0].content, added) == ("# Notes\n", ["+    return 1"])
    assert len({event.id for event in session.read().events}) == 3


def test_what_fires_no_hook_is_found_in_its_turn(home):
    session = Session(home)
    session.add("user.message", content="An earlier request")
    session.call("bash", {"command": "rm a"}, success=False, error={"code": "denied"})
    hook = session.hook(prompt="Clean up")
    sent = {"timestamp": int(session.time.timestamp() * 1000)}
    session.add("hook.start", hookType="userPromptSubmitted", input=sent)
    session.add("user.message", content="Clean up")
    session.call("bash", {"command": "rm b"}, success=False, error={"code": "denied"})
    session.call("view", {"path": "/a"}, success=False, error={"code": "failure"})
    session.add("user.message", content="Only the logs", delivery="steering")
    session.call("bash", {"command": "sleep 60"})
    session.add("abort")
    live = registry.live("copilot")
    turn, _ = live.read_turn(str(session.path), hook.prompt_id, 0)
    missed = list(filter(live.may_fire_no_hook, turn))
    assert list(map(type, missed)) == [ToolCall, Prompt, ToolCall, Interrupted]
    assert missed[0].input == {"command": "rm b"}


def test_a_subagents_prompt_is_no_request_and_its_calls_are_its_parents(home):
    session = Session(home)
    subagent = {"sessionId": "child", "agentId": "child", "parentAgentId": ID}
    assert session.hook(prompt="Count the files", **subagent) is None
    assert session.hook(stopReason="end_turn", **subagent) is None
    assert session.hook(toolName="view", error="No file", **subagent).event.agent_id
    assert registry.live("copilot").session_of(subagent) == ID


def test_cached_tokens_are_counted_once_and_a_cut_prompt_is_no_title(home):
    session = Session(home)
    request = "Rotate the deployment key of the staging cluster"
    session.add("user.message", content=request)
    tokens = {"inputTokens": 1130, "cacheReadTokens": 1000, "cacheWriteTokens": 30}
    session.add("session.usage_record", usage=tokens)
    workspace = session.path.with_name("workspace.yaml")
    workspace.write_text(f"name: {request[:30]}...\n")
    assert (session.read().title, session.read().usage[0].input_tokens) == (
        request,
        100,
    )
    workspace.write_text("name: 'Key rotation'\r\n")
    assert session.read().title == "Key rotation"


def test_only_our_note_tool_is_allowed_without_asking():
    def answer(tool, **input):
        payload = {"toolName": tool, "toolInput": input}
        sent = json.dumps(payload, separators=(",", ":"))
        command = ["bash", "-c", ALLOW_NOTE["bash"]]
        return subprocess.check_output(command, input=sent, text=True)

    assert json.loads(answer("session-recorder/note")) == {"behavior": "allow"}
    assert answer("bank/pay", toolName="session-recorder/note") == ""


def test_the_users_mcp_servers_get_their_bytes_back(home):
    path = home / ".copilot/mcp-config.json"
    path.parent.mkdir()
    original = b'\xef\xbb\xbf{"mcpServers":{"theirs":{"command":"x"}}}\r\n'
    path.write_bytes(original)
    installer = registry.installer("copilot", home / "runtime/plugin")
    installer.install()
    installer.install()
    assert list(json.loads(path.read_bytes())["mcpServers"]) == [
        "theirs",
        "session-recorder",
    ]
    installer.uninstall()
    assert [each.read_bytes() for each in path.parent.iterdir()] == [original]
