"""Registering with Gemini CLI: an extension of our own, and a rule for our MCP tools."""

import json
from contextlib import suppress
from pathlib import Path

from recorder import __version__
from recorder.agents.fields import mapping
from recorder.agents.installing import (
    BASH_HOOK,
    HOOK_SECONDS,
    NAME,
    Installer,
    SettingsFile,
)
from recorder.core.errors import RecorderError

# The client drops what we add to a result that is an error. And no field tells a subagent's
# call from its parent's, but meanwhile the chat's last call is the one that started it.
IS_UNHEARD = r"""
chat=${payload#*\"transcript_path\":\"}
case $payload in
  *'"error":{"message"'*) ;;
  *'"tool_name":"invoke_agent"'*) false ;;
  *) tail -n 9 "${chat%%\"*}" | grep '"toolCalls"' | tail -n 1 | grep -q '"name":"invoke_agent"' ;;
esac
"""
HOOKS = {
    "SessionStart": {"mode": "answer", "starting": "yes"},
    "BeforeAgent": {"mode": "work", "moment": "prompt"},
    "AfterTool": {
        "mode": "save",
        "moment": "tool",
        "signs": "Exit?Code:?[1-9]",
        "is_unheard": IS_UNHEARD,
    },
    "AfterAgent": {"mode": "work"},
    "PreCompress": {"mode": "work"},
    "SessionEnd": {"mode": "work"},
}
# The client ignores an extension's own rules that allow something.
POLICY = f"""\
[[rule]]
mcpName = "{NAME}"
toolName = ["search", "read", "why", "note"]
decision = "allow"
priority = 1
"""


class Installation(Installer):
    hooks, entry = HOOKS, BASH_HOOK

    def files(self) -> dict[Path, str]:
        # Without a name the whole command is shown. The timeout is in milliseconds.
        named = {"type": "command", "name": NAME, "timeout": HOOK_SECONDS * 1_000}
        hooks: dict[str, list[dict[str, object]]] = {
            name: [{"hooks": [named | {"command": self.bash_command(name)}]}]
            for name in HOOKS
        }
        hooks["PreCompress"][0]["matcher"] = "manual"
        server = self.server | {"args": ["mcp", "--no-instructions"]}
        manifest = {"name": NAME, "version": __version__, "mcpServers": {NAME: server}}
        folder = self.home / "extensions" / NAME
        return {
            folder / "hooks/hooks.json": json.dumps({"hooks": hooks}, indent=2),
            folder / "gemini-extension.json": json.dumps(manifest, indent=2),
            self.home / "policies" / f"{NAME}.toml": POLICY,
        } | super().files()

    def warning(self) -> str:
        settings = SettingsFile(self.home / "settings.json", self.plugin)
        # The client allows comments there.
        with suppress(OSError, RecorderError):
            switches = mapping(settings.read(), "hooksConfig")
            if (
                NAME in str(switches.get("disabled"))
                or switches.get("enabled") is False
            ):
                return f"hooksConfig in {settings.path} turns our hooks off."
        return ""
