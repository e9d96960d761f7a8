"""The real Gemini CLI against a scripted Gemini API."""

import json

from tests.support.clients.driving import Api, Driver, write_new
from tests.support.programs import need, pinned
from tests.support.rig import tool

VERSION = "0.72.0"
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    # A fixed model, so that no request goes to choosing one.
    "model": {"name": "gemini-2.5-pro"},
    "tools": {"useRipgrep": False},
}
POLICY = """\
[[rule]]
toolName = ["run_shell_command", "replace", "write_file", "write_todos"]
decision = "allow"
priority = 100
"""


def _part(block):
    if block["type"] == "tool_use":
        return {"functionCall": {"name": block["name"], "args": block["input"]}}
    if block["type"] == "thinking":
        return {"text": block["thinking"], "thought": True}
    return {"text": block["text"]}


class _Gemini(Api):
    def do_POST(self):
        request = self.read()
        tokens = len(json.dumps(request)) // 4
        if ":countTokens" in self.path:
            return self.send(json.dumps({"totalTokens": tokens}), "application/json")
        parts = [_part(block) for block in self.server.reply(request)]
        content = {"role": "model", "parts": parts}
        response = {
            "candidates": [{"content": content, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": tokens,
                "candidatesTokenCount": 25,
                "totalTokenCount": tokens + 25,
            },
        }
        if ":streamGenerateContent" in self.path:
            return self.send(f"data: {json.dumps(response)}\n\n")
        return self.send(json.dumps(response), "application/json")


class Client(Driver):
    name = "gemini"
    ready = "Type your message"
    memory_prefix = "mcp_session-recorder_"
    quit = "/quit"

    def __init__(self, home, project):
        node = need("node")
        pattern = "@google/gemini-cli/bundle/gemini.js"
        program = pinned("@google/gemini-cli", VERSION, pattern)
        super().__init__(home, project, program, _Gemini)
        self.put_on_path("node", node)
        self.env |= {
            "GEMINI_API_KEY": "scripted-model",
            "GOOGLE_GEMINI_BASE_URL": self.network.url,
            # One process instead of two.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        self.config = home / ".gemini/settings.json"
        write_new(self.config, SETTINGS)
        write_new(home / ".gemini/policies/rig.toml", POLICY)
        write_new(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})

    def headless(self, prompt, *, resume):
        return ["--prompt", prompt, *(["--resume", "latest"] if resume else [])]

    def shell(self, command):
        return tool("run_shell_command", command=command)

    def read(self, name):
        return tool("read_file", file_path=name)

    def edit(self, name, old, new):
        change = {"old_string": old, "new_string": new}
        return tool("replace", file_path=name, instruction="Change it.", **change)

    def delegate(self, prompt, *steps):
        """The model's replies that have a subagent take these steps."""
        start = tool("invoke_agent", agent_name="generalist", prompt=prompt)
        return [start, *steps, tool("complete_task", result={"response": "Done."})]
