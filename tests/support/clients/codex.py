"""The real Codex CLI against a scripted Responses API."""

import json
import subprocess
import uuid
from contextlib import contextmanager

from tests.support.clients.driving import Api, Driver, write_new
from tests.support.programs import pinned
from tests.support.rig import Model, say, tool

VERSION = "0.177.4"
CONFIG = """\
model_provider = "scripted"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
daemon_auto_start = false
daemon_updates = false

[model_providers.scripted]
name = "scripted"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
base_url = "{url}"

[projects."{project}"]
trust_level = "trusted"
"""


def script(javascript):
    """The default model has one tool, `exec`, which runs JavaScript that calls the others."""
    return tool("exec", input=javascript)


def call(name, arguments):
    return script(f"text(await tools.{name}({json.dumps(arguments)}));")


def _item(block):
    key = uuid.uuid4().hex[:24]
    if block["type"] == "text":
        content = [{"type": "output_text", "text": block["text"]}]
        message = {"type": "message", "role": "assistant", "content": content}
        return message | {"id": f"msg_{key}"}
    if block["type"] == "thinking":
        summary = [{"type": "summary_text", "text": block["thinking"]}]
        return {"type": "reasoning", "id": f"rs_{key}", "summary": summary}
    named = {"call_id": f"call_{key}", "name": block["name"]}
    if block["name"].endswith("_agent"):
        named["namespace"] = "collaboration"
    if block["name"] in ("exec", "apply_patch"):
        return {"type": "custom_tool_call", "input": block["input"]["input"], **named}
    return {"type": "function_call", "arguments": json.dumps(block["input"]), **named}


class _Responses(Api):
    def do_POST(self):
        request = self.read()
        tokens = len(json.dumps(request)) // 4
        usage = {
            "input_tokens": tokens,
            "output_tokens": 25,
            "total_tokens": tokens + 25,
        }
        response = {"id": f"resp_{uuid.uuid4().hex[:24]}", "usage": usage}
        events = [{"type": "response.created", "response": response}]
        for block in self.server.reply(request):
            events.append({"type": "response.output_item.done", "item": _item(block)})
        events.append({"type": "response.completed", "response": response})
        lines = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.send("".join(lines))


class _Model(Model):
    def reply(self, request):
        asks_for_a_title = request.get("text", {}).get("format")
        if asks_for_a_title:
            return say(json.dumps({"title": "Scripted title"}))
        # The default model gets its tools as an item of `input`.
        items = request["input"]
        listed = [item for item in items if item.get("type") == "additional_tools"]
        return super().reply(request | {"tools": request.get("tools") or listed})


class Client(Driver):
    name = "codex"
    ready = "Ask Codex"
    memory_prefix = "mcp__session_recorder__"
    quit = "/quit"

    def __init__(self, home, project):
        program = pinned("@openai/codex", VERSION, "@openai/codex-*/vendor/*/bin/codex")
        super().__init__(home, project, program, _Responses, _Model)
        self.env["SCRIPTED_KEY"] = "scripted-model"
        self.config = home / ".codex/config.toml"
        write_new(self.config, CONFIG.format(url=self.network.url, project=project))

    def headless(self, prompt, *, resume):
        resuming = ["resume", "--last"] if resume else []
        return ["exec", "--skip-git-repo-check", *resuming, prompt]

    def set_up(self):
        result = super().set_up()
        self.trust_hooks()
        return result

    def hooks(self):
        """Every hook with its `trustStatus`, and the client's warnings about them."""
        with self.app_server() as ask:
            return ask("hooks/list", {"cwds": [str(self.project)]})["data"][0]

    def trust_hooks(self):
        """Store what the review screen stores when the user trusts them all."""
        state = {
            hook["key"]: {"trusted_hash": hook["currentHash"]}
            for hook in self.hooks()["hooks"]
        }
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
        with self.app_server() as ask:
            ask("config/batchWrite", {"edits": [edit]})

    @contextmanager
    def app_server(self):
        """JSON-RPC on stdio. `codex app-server generate-json-schema` lists the methods."""
        with subprocess.Popen(
            [*self.network.enter, "codex", "app-server"],
            cwd=self.project,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:

            def ask(method, params):
                line = {"id": method, "method": method, "params": params}
                print(json.dumps(line), file=server.stdin, flush=True)
                lines = map(json.loads, server.stdout)
                answer = next(line for line in lines if line.get("id") == method)
                assert "error" not in answer, answer
                return answer["result"]

            try:
                ask("initialize", {"clientInfo": {"name": "rig", "version": "1"}})
                yield ask
            finally:
                server.terminate()

    def shell(self, command):
        return call("exec_command", {"cmd": command})

    def read(self, name):
        return self.shell(f"cat {name}")

    def edit(self, name, old, new):
        change = f"*** Update File: {name}\n@@\n-{old}\n+{new}\n"
        return call("apply_patch", f"*** Begin Patch\n{change}*** End Patch\n")

    def delegate(self, prompt, *steps):
        """The subagent runs beside its parent, so each request is asked whose it is."""
        waiting = [*steps, say("Done.")]

        def reply(request):
            is_the_subagents = any(
                item.get("type") == "agent_message" and "NEW_TASK" in json.dumps(item)
                for item in request["input"]
            )
            return waiting.pop(0) if is_the_subagents else tool("wait_agent")

        spawn = tool("spawn_agent", task_name="helper", message=prompt)
        return [spawn, *[reply] * (len(waiting) + 1)]

    def ask_memory(self, name, **arguments):
        return call(self.memory_prefix + name, arguments)
