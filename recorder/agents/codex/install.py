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
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from recorder.agents import registry
from recorder.agents.fields import mapping
from recorder.agents.installing import (
    MEND,
    Original,
    hook_command,
    run_client,
    write_settings,
)
from recorder.agents.protocol import Installer
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.files import write_private

NAME = "session-recorder"
MARKETPLACE = "session-recorder-local"
PLUGIN = f"{NAME}@{MARKETPLACE}"
VERSION = "1.0.0"
# Each hook's mode and moment in hooks/record.sh. A new name here ends the user's trust.
HOOKS = {
    "SessionStart": ("answer", "start"),
    "UserPromptSubmit": ("work", "prompt"),
    "PostToolUse": ("save", "tool"),
    "PreCompact": ("work", ""),
    "Stop": ("work", ""),
    "Interrupt": ("work", ""),
    "SessionEnd": ("work", ""),
}
COMMAND_SIGN = '"tool_name":"Bash"'
# The payload has no exit code, and Python is too slow to ask after every command.
HAS_FAILED = r"""
rollout=${payload#*\"transcript_path\":\"} call=${payload##*\"tool_use_id\":\"}
tail -n 40 "${rollout%%\"*}" | LC_ALL=C grep "\"id\":\"${call%%\"*}\".*,\"exit_code\":[-1-9]"
"""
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
    program = "codex"

    def install(self, plugin: Path) -> str:
        _config()
        Original(_config_file(), plugin, _read).keep()
        write_private(_script(plugin), _dispatch(plugin))
        if not _is_current(plugin):
            # It would not hold for other files.
            _remove_tables(lambda heading: f'"{PLUGIN}:' in heading)
        source = plugin.with_name("codex")
        for name, content in _plugin_files(plugin).items():
            write_private(source / NAME / name, content)
        entry = {"name": NAME, "source": f"./{NAME}"}
        listing = {"name": MARKETPLACE, "plugins": [entry]}
        write_private(source / ".agents/plugins/marketplace.json", json.dumps(listing))
        known = mapping(mapping(_config(), "marketplaces"), MARKETPLACE)
        if known.get("source") != str(source.resolve()):
            _remove_tables(lambda heading: f"marketplaces.{MARKETPLACE}" in heading)
            run_client("codex", "plugin", "marketplace", "add", str(source))
        if not _is_current(plugin) or not _entry().get("enabled"):
            run_client("codex", "plugin", "add", PLUGIN)
        return (
            f"It is recorded once you trust our hooks. {REVIEW}" if _untrusted() else ""
        )

    def uninstall(self, plugin: Path) -> str:
        """`codex plugin remove` would leave the trust behind."""
        _remove_tables(lambda heading: MARKETPLACE in heading)
        Original(_config_file(), plugin, _read).restore()
        shutil.rmtree(_cache().parent.parent, ignore_errors=True)
        for folder in (_cache().parents[2], _cache().parents[3]):
            with suppress(OSError):
                folder.rmdir()
        return ""

    def check(self, plugin: Path) -> str:
        if not _entry().get("enabled"):
            raise RecorderError(f"the plugin is not installed, or is disabled. {MEND}")
        script = _script(plugin)
        is_whole = script.is_file() and script.read_text() == _dispatch(plugin)
        if not is_whole or not _is_current(plugin):
            raise RecorderError(f"the plugin is changed or out of date. {MEND}")
        if warning := self.warning(plugin):
            raise RecorderError(warning)
        return f"{PLUGIN} is enabled, and its hooks are trusted"

    def warning(self, plugin: Path) -> str:
        if not _script(plugin).exists() or not _entry():
            return ""
        if mapping(_config(), "features").get("hooks") is False:
            return f"nothing is recorded: hooks are switched off in {_config_file()}."
        if any(state.get("enabled") is False for state in _hook_states()):
            return (
                "some of our hooks are disabled. Enable them under /hooks in `codex`."
            )
        if _untrusted():
            return f"nothing is recorded: our hooks are untrusted. {REVIEW}"
        return ""


def _script(plugin: Path) -> Path:
    return plugin.with_name("codex") / "hook.sh"


def _dispatch(plugin: Path) -> str:
    lines = ["case $1 in"]
    for name, (mode, moment) in HOOKS.items():
        signs = COMMAND_SIGN if moment == "tool" else ""
        command = hook_command(
            plugin, "codex", mode, moment, signs=signs, proof=signs and HAS_FAILED
        )
        lines.append(f"  {name}) {command} ;;")
    return "\n".join([*lines, "esac", ""])


def _plugin_files(plugin: Path) -> dict[str, str]:
    # The user's own shell reads the command, and may be fish. Exit 2 would block.
    run = 'exec 2>/dev/null; trap "cat >/dev/null; exit 0" 0; . "$0"'
    hooks = {}
    for name in HOOKS:
        command = shlex.join(["exec", "/bin/sh", "-c", run, str(_script(plugin)), name])
        timeout = SHORT_TIMEOUT.get(name, 10)
        hook = {"type": "command", "command": command, "timeout": timeout}
        hooks[name] = [{"hooks": [hook]}]
    server = {
        "command": str(plugin / "hooks/command"),
        "args": ["mcp"],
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
    return {name: json.dumps(content, indent=2) for name, content in files.items()}


def _cache() -> Path:
    """Where Codex runs the plugin from."""
    home = registry.agent("codex").home()
    return home / "plugins/cache" / MARKETPLACE / NAME / VERSION


def _is_current(plugin: Path) -> bool:
    found = {
        str(path.relative_to(_cache())): path.read_text(errors="replace")
        for path in _cache().rglob("*")
        if path.is_file()
    }
    return found == _plugin_files(plugin)


def _config_file() -> Path:
    return registry.agent("codex").home() / "config.toml"


def _config() -> Json:
    return _read(_config_file())


def _read(path: Path) -> Json:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise RecorderError(
            f"{path} is not valid TOML: {error}. Correct it, then run this again."
        ) from None


def _entry() -> Json:
    return mapping(mapping(_config(), "plugins"), PLUGIN)


def _hook_states() -> list[Json]:
    states = mapping(mapping(_config(), "hooks"), "state")
    return [mapping(states, key) for key in states if key.startswith(f"{PLUGIN}:")]


def _untrusted() -> bool:
    return sum("trusted_hash" in state for state in _hook_states()) < len(HOOKS)


def _remove_tables(is_ours: Callable[[str], bool]) -> None:
    """Tables that Codex wrote for us. Every other byte stays, comments too."""
    if not _config_file().exists():
        return
    before = os.fsdecode(_config_file().read_bytes())
    table = r"(?m)^(?:\r?\n)?(\[.+\])[ \t]*\r?\n(?:\w+ *=.*\n?)*"
    after = re.sub(table, lambda found: "" if is_ours(found[1]) else found[0], before)
    if after != before:
        write_settings(_config_file(), os.fsencode(after))
