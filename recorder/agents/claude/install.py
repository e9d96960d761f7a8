"""The plugin's registration, through Claude Code's own commands."""

import json
import shutil
from pathlib import Path
from typing import Any

from recorder.agents.installing import (
    HOOK,
    MEND,
    SILENT_HOOK,
    Original,
    read_settings,
    run_client,
)
from recorder.agents.protocol import Installer
from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.files import write_private

MARKETPLACE = "session-recorder"
PLUGIN = f"session-recorder@{MARKETPLACE}"


class Installation(Installer):
    program = "claude"

    def install(self, plugin: Path) -> str:
        _settings()
        Original(_settings_file(), plugin).keep()
        if _local_source() != plugin:
            if _marketplace():
                _client("marketplace", "remove", MARKETPLACE)
            _client("marketplace", "add", str(plugin))
        installed = _installed()
        _client("update" if installed else "install", PLUGIN)
        if installed and not installed.get("enabled"):
            _client("enable", PLUGIN)
        return ""

    def uninstall(self, plugin: Path) -> str:
        left_to_do = ""
        cached = places.claude_dir() / "plugins" / "cache" / MARKETPLACE
        if shutil.which(self.program):
            _settings()
            is_a_clone = _local_source() not in (None, plugin)
            if _installed():
                _client("uninstall", PLUGIN)
            if _marketplace():
                _client("marketplace", "remove", MARKETPLACE)
            Original(_settings_file(), plugin).restore()
            if is_a_clone:
                # Its hook is the user's file, so it is told to stop. See hooks/record.sh.
                write_private(sign := places.store() / "uninstalled", "")
                left_to_do = f"{sign} stops the sessions that still run from your clone. Delete it afterwards."
        elif cached.exists():
            left_to_do = (
                "Claude Code is not on PATH. "
                f"If it has the plugin, run `claude plugin uninstall {PLUGIN}`."
            )
        # A running client keeps calling a removed plugin, which would set itself up again.
        for script in cached.glob(f"*/*/{HOOK}"):
            write_private(script, SILENT_HOOK)
        return left_to_do

    def check(self, plugin: Path) -> str:
        if _settings().get("disableAllHooks"):
            raise RecorderError(f'"disableAllHooks" is set in {_settings_file()}.')
        installed = _installed()
        if not installed:
            raise RecorderError(f"it is not installed in Claude Code. {MEND}")
        if not installed.get("enabled") or installed.get("errors"):
            raise RecorderError(
                f"Claude Code has it disabled, or cannot load it. {MEND}"
            )
        return f"{PLUGIN} {installed.get('version')} is enabled"

    def own_copy(self) -> Path | None:
        installed = _installed()
        return _local_source() or Path(installed["installPath"]) if installed else None


def _settings() -> Json:
    """Read before any command, since the client replaces a file that it cannot read."""
    return read_settings(_settings_file())


def _settings_file() -> Path:
    return places.claude_dir() / "settings.json"


def _installed() -> Json | None:
    plugins: list[Json] = _listing("list")
    return next((plugin for plugin in plugins if plugin.get("id") == PLUGIN), None)


def _marketplace() -> Json | None:
    known: list[Json] = _listing("marketplace", "list")
    return next((each for each in known if each.get("name") == MARKETPLACE), None)


def _local_source() -> Path | None:
    marketplace = _marketplace()
    is_local = marketplace and marketplace.get("source") == "directory"
    return Path(marketplace["path"]) if marketplace and is_local else None


def _listing(*arguments: str) -> Any:
    try:
        return json.loads(_client(*arguments, "--json"))
    except ValueError:
        raise RecorderError(
            "`claude plugin list --json` printed no JSON. Update Claude Code."
        ) from None


def _client(*arguments: str) -> str:
    return run_client("claude", "plugin", *arguments)
