"""The plugin's registration, through Claude Code's own commands."""

import json
import shutil
from pathlib import Path

from recorder.agents.installing import (
    HOOK,
    MEND,
    NAME,
    SILENT_HOOK,
    Installer,
    SettingsFile,
    run_client,
)
from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.files import write_private

MARKETPLACE = NAME
PLUGIN = f"{NAME}@{MARKETPLACE}"


class Installation(Installer):
    @property
    def _settings(self) -> SettingsFile:
        return SettingsFile(self.home / "settings.json", self.plugin)

    def install(self) -> str:
        self._settings.keep()
        if _local_source(marketplace := _marketplace()) != self.plugin:
            if marketplace:
                _client("marketplace", "remove", MARKETPLACE)
            _client("marketplace", "add", str(self.plugin))
        installed = _installed()
        _client("update" if installed else "install", PLUGIN)
        if installed and not installed.get("enabled"):
            _client("enable", PLUGIN)
        return ""

    def uninstall(self) -> str:
        left_to_do = ""
        cached = self.home / "plugins/cache" / MARKETPLACE
        if shutil.which("claude"):
            # Before any command, since the client replaces a file that it cannot read.
            self._settings.read()
            marketplace = _marketplace()
            if _installed():
                _client("uninstall", PLUGIN)
            if marketplace:
                _client("marketplace", "remove", MARKETPLACE)
            self._settings.restore()
            if _local_source(marketplace) not in (None, self.plugin):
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

    def check(self) -> str:
        if self._settings.read().get("disableAllHooks"):
            raise RecorderError(f'"disableAllHooks" is set in {self._settings.path}.')
        installed = _installed()
        if not installed:
            raise RecorderError(f"it is not installed in Claude Code. {MEND}")
        if not installed.get("enabled") or installed.get("errors"):
            raise RecorderError(
                f"Claude Code has it disabled, or cannot load it. {MEND}"
            )
        return f"{PLUGIN} {installed.get('version')} is enabled"

    def own_copy(self) -> Path | None:
        if not (installed := _installed()):
            return None
        return _local_source(_marketplace()) or Path(installed["installPath"])


def _installed() -> Json:
    return _listed("id", PLUGIN)


def _marketplace() -> Json:
    return _listed("name", MARKETPLACE, "marketplace")


def _local_source(marketplace: Json) -> Path | None:
    is_local = marketplace.get("source") == "directory"
    return Path(marketplace["path"]) if is_local else None


def _listed(key: str, value: str, *kind: str) -> Json:
    """Our entry in one of the client's lists; empty if it has none."""
    try:
        entries: list[Json] = json.loads(_client(*kind, "list", "--json"))
    except ValueError:
        raise RecorderError(
            "`claude plugin list --json` printed no JSON. Update Claude Code."
        ) from None
    return next((entry for entry in entries if entry.get(key) == value), {})


def _client(*arguments: str) -> str:
    return run_client("claude", "plugin", *arguments)
