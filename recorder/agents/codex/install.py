"""A small plugin of Codex's own, which only points at our copy of the hooks.

Codex runs a plugin's hooks once the user has trusted them, and any change to its files
ends that trust. So those files are the same in every version of ours, and what a hook
does is in a script outside them. We never grant the trust ourselves.
"""

import json
import os
import re
import shlex
import shutil
from functools import reduce
from pathlib import Path

from recorder.agents.fields import mapping
from recorder.agents.installing import (
    HOOK_SECONDS,
    MEND,
    NAME,
    Installer,
    SettingsFile,
    remove_empty,
    run_client,
)
from recorder.core.errors import RecorderError
from recorder.core.events import Json

MARKETPLACE = "session-recorder-local"
PLUGIN = f"{NAME}@{MARKETPLACE}"
VERSION = "1.0.0"
# The payload has no exit code, and Python is too slow to ask after every command.
HAS_FAILED = r"""
rollout=${payload#*\"transcript_path\":\"} call=${payload##*\"tool_use_id\":\"}
tail -n 40 "${rollout%%\"*}" | LC_ALL=C grep "\"id\":\"${call%%\"*}\".*,\"exit_code\":[-1-9]"
"""
# A new name here ends the user's trust.
HOOKS = {
    "SessionStart": {"mode": "answer", "starting": "yes"},
    "UserPromptSubmit": {"mode": "work", "moment": "prompt"},
    "PostToolUse": {
        "mode": "save",
        "moment": "tool",
        "signs": '"tool_name":"Bash"',
        "proof": HAS_FAILED,
    },
    "PreCompact": {"mode": "work"},
    "Stop": {"mode": "work"},
    "Interrupt": {"mode": "work"},
    "SessionEnd": {"mode": "work"},
}
# Codex warns of a longer one at SessionEnd and Interrupt.
SHORT_TIMEOUT = {"SessionEnd": 3, "Interrupt": 3}
# Codex gives an MCP server only the variables that are named.
VARIABLES = (
    "SESSION_RECORDER_HOME",
    "XDG_DATA_HOME",
    "XDG_CONFIG_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
)
REVIEW = 'Start `codex`, and at "Hooks need review" choose "Trust all and continue".'


class Installation(Installer):
    hooks = HOOKS

    def __init__(self, agent: str, home: Path, plugin: Path) -> None:
        super().__init__(agent, home, plugin)
        self._config = SettingsFile(home / "config.toml", plugin)
        self._source = self.script.parent
        self._cache = home / "plugins/cache" / MARKETPLACE

    def files(self) -> dict[Path, str]:
        listing = {
            "name": MARKETPLACE,
            "plugins": [{"name": NAME, "source": f"./{NAME}"}],
        }
        files = super().files() | self._plugin_in(self._source / NAME)
        files[self._source / ".agents/plugins/marketplace.json"] = json.dumps(listing)
        return files

    def install(self) -> str:
        self._config.keep()
        super().install()
        if not self._is_current():
            # The trust would not hold for other files.
            self._remove_tables(f'"{PLUGIN}:')
        known = self._table("marketplaces", MARKETPLACE)
        if known.get("source") != str(self._source.resolve()):
            self._remove_tables(f"marketplaces.{MARKETPLACE}")
            run_client("codex", "plugin", "marketplace", "add", str(self._source))
        if not self._is_current() or not self._table("plugins", PLUGIN).get("enabled"):
            run_client("codex", "plugin", "add", PLUGIN)
        if self._is_trusted():
            return ""
        return f"It is recorded once you trust our hooks. {REVIEW}"

    def uninstall(self) -> str:
        """`codex plugin remove` would leave the trust behind."""
        self._remove_tables(MARKETPLACE)
        self._config.restore()
        if self._cache.exists():
            shutil.rmtree(self._cache)
            remove_empty(self._cache.parent)
        return super().uninstall()

    def check(self) -> str:
        if not self._table("plugins", PLUGIN).get("enabled"):
            raise RecorderError(f"the plugin is not installed, or is disabled. {MEND}")
        if not self._is_current():
            raise RecorderError(f"the plugin is changed or out of date. {MEND}")
        super().check()
        return f"{PLUGIN} is enabled, and its hooks are trusted"

    def warning(self) -> str:
        if not self.script.exists() or not self._table("plugins", PLUGIN):
            return ""
        if self._table("features").get("hooks") is False:
            return (
                f"nothing is recorded: hooks are switched off in {self._config.path}."
            )
        if any(state.get("enabled") is False for state in self._hook_states()):
            return (
                "some of our hooks are disabled. Enable them under /hooks in `codex`."
            )
        if not self._is_trusted():
            return f"nothing is recorded: our hooks are untrusted. {REVIEW}"
        return ""

    def _plugin_in(self, folder: Path) -> dict[Path, str]:
        # The user's own shell reads the command, and may be fish. Exit 2 would block.
        run = 'exec 2>/dev/null; trap "cat >/dev/null; exit 0" 0; . "$0"'
        hooks = {}
        for name in HOOKS:
            command = shlex.join(["exec", "/bin/sh", "-c", run, str(self.script), name])
            timeout = SHORT_TIMEOUT.get(name, HOOK_SECONDS)
            hook = {"type": "command", "command": command, "timeout": timeout}
            hooks[name] = [{"hooks": [hook]}]
        server = {
            **self.server,
            "env_vars": VARIABLES,
            "default_tools_approval_mode": "approve",
        }
        manifest = {
            "name": NAME,
            "version": VERSION,
            "description": "Records each session, and offers earlier work back.",
        }
        files: Json = {
            ".codex-plugin/plugin.json": manifest,
            "hooks/hooks.json": {"hooks": hooks},
            ".mcp.json": {"mcpServers": {NAME: server}},
        }
        return {folder / name: json.dumps(files[name], indent=2) for name in files}

    def _is_current(self) -> bool:
        """Of the copy from which Codex runs the plugin."""
        folder = self._cache / NAME / VERSION
        paths = filter(Path.is_file, folder.rglob("*"))
        found = {path: path.read_text(errors="replace") for path in paths}
        return found == self._plugin_in(folder)

    def _table(self, *names: str) -> Json:
        return reduce(mapping, names, self._config.read())

    def _hook_states(self) -> list[Json]:
        states = self._table("hooks", "state")
        return [mapping(states, key) for key in states if key.startswith(f"{PLUGIN}:")]

    def _is_trusted(self) -> bool:
        return sum("trusted_hash" in state for state in self._hook_states()) >= len(
            HOOKS
        )

    def _remove_tables(self, mark: str) -> None:
        """Those with `mark` in their heading. Every other byte stays, comments too."""
        if not self._config.path.exists():
            return
        before = os.fsdecode(self._config.path.read_bytes())
        table = rf"(?m)^(?:\r?\n)?\[.*{re.escape(mark)}.*\][ \t]*\r?\n(?:\w+ *=.*\n?)*"
        if (after := re.sub(table, "", before)) != before:
            self._config.write(os.fsencode(after))
