"""Registering with Copilot CLI: a file of hooks, and one entry among the MCP servers.

Its plugins cannot be removed without a trace, so we install none.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from recorder.agents.installing import (
    BASH_HOOK,
    HOOK_SECONDS,
    MEND,
    NAME,
    Installer,
    SettingsFile,
)
from recorder.core.errors import RecorderError
from recorder.core.events import Json

HOOKS = {
    "sessionStart": {"mode": "answer"},
    "userPromptSubmitted": {"mode": "work", "moment": "prompt"},
    "postToolUse": {"mode": "save", "moment": "tool", "signs": "with?exit?code?[1-9]"},
    "postToolUseFailure": {"mode": "save", "moment": "tool"},
    "agentStop": {"mode": "work"},
    "preCompact": {"mode": "work"},
    "sessionEnd": {"mode": "work"},
}
# Our other tools only read, so the client never asks about them. The command looks at the
# tool's name too, or a version that knows no matchers would be told to allow everything.
ALLOW_NOTE = {
    "matcher": f"{NAME}/note",
    "bash": (
        f"""payload=$(cat); case ${{payload#*'"toolName":'}} in '"{NAME}/note"'*)"""
        """ echo '{"behavior":"allow"}' ;; esac"""
    ),
}
SERVERS = "mcpServers"


class Installation(Installer):
    hooks: Mapping[str, Mapping[str, str]] = {
        name: how | {"session_key": "sessionId"} for name, how in HOOKS.items()
    }
    entry = BASH_HOOK

    @property
    def _settings(self) -> SettingsFile:
        return SettingsFile(self.home / "mcp-config.json", self.plugin)

    def files(self) -> dict[Path, str]:
        commands = {name: {"bash": self.bash_command(name)} for name in HOOKS}
        hooks = {
            name: [{"type": "command", "timeoutSec": HOOK_SECONDS} | hook]
            for name, hook in (commands | {"permissionRequest": ALLOW_NOTE}).items()
        }
        content = json.dumps({"version": 1, "hooks": hooks}, indent=2)
        return {self.home / "hooks" / f"{NAME}.json": content} | super().files()

    def install(self) -> str:
        self._settings.keep()
        server = {"type": "local", "tools": ["*"], **self.server}
        self._save(self._servers() | {NAME: server})
        return super().install()

    def uninstall(self) -> str:
        # A file that we never changed need not be valid.
        path = self._settings.path
        if path.exists() and NAME.encode() in path.read_bytes():
            if (servers := self._servers()).pop(NAME, None):
                self._save(servers)
            self._settings.restore()
        return super().uninstall()

    def check(self) -> str:
        found = super().check()
        if NAME not in self._servers():
            raise RecorderError(f"{self._settings.path} lacks our MCP server. {MEND}")
        return found

    def _servers(self) -> Json:
        servers = self._settings.read().get(SERVERS, {})
        if not isinstance(servers, dict):
            raise RecorderError(
                f'"{SERVERS}" in {self._settings.path} must be an object. Correct it.'
            )
        return servers

    def _save(self, servers: Json) -> None:
        values = self._settings.read() | {SERVERS: servers}
        content = json.dumps(values, indent=2, ensure_ascii=False) + "\n"
        self._settings.write(content.encode())
