"""The plugin: our own copy of it, and its registration through the client's commands."""

import codecs
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.installing.environment import runtime
from recorder.installing.launcher import point_at_this_python
from recorder.store.files import replacing, write_private

MARKETPLACE = "session-recorder"
PLUGIN = f"session-recorder@{MARKETPLACE}"
PARTS = (".claude-plugin", "hooks", "references", "skills")
HOOK = "hooks/record.sh"
SILENT_HOOK = "cat >/dev/null\n"
TIMEOUT_SECONDS = 120


def folder() -> Path:
    """The client runs a local plugin from its source, so that must outlive the clone."""
    return runtime() / "plugin"


def files() -> list[Path]:
    """Those of the plugin that came with this code, relative to its folder."""
    source = places.plugin()
    paths = (path for part in PARTS for path in (source / part).rglob("*"))
    return sorted(path.relative_to(source) for path in paths if path.is_file())


def copy(target: Path) -> None:
    """File by file, since a running session may be using it."""
    pointer = target / "hooks" / "python"
    wanted = {pointer, Path(point_at_this_python(pointer))}
    for name in files():
        wanted.add(target / name)
        with replacing(target / name) as file:
            file.write((places.plugin() / name).read_bytes())
            os.fchmod(file.fileno(), 0o700 if name.name == "command" else 0o600)
    for path in list(target.rglob("*")):
        if path.is_file() and path not in wanted:
            path.unlink()


def silence() -> None:
    """A running client keeps calling a removed plugin, which would set itself up again."""
    cached = places.claude_dir() / "plugins" / "cache" / MARKETPLACE
    for script in [*cached.glob(f"*/*/{HOOK}"), *folder().glob(HOOK)]:
        write_private(script, SILENT_HOOK)


def has_client() -> bool:
    return shutil.which("claude") is not None


def client_settings() -> Json:
    """Checked first, since the client replaces a settings file that it cannot read."""
    path = places.claude_dir() / "settings.json"
    if not path.exists():
        return {}
    try:
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        settings = json.loads(content if content.strip() else b"{}")
    except ValueError as error:
        raise RecorderError(
            f"{path} is not valid JSON: {error}. Correct it, then run this again."
        ) from None
    if not isinstance(settings, dict):
        raise RecorderError(f"{path} must hold one JSON object. Correct it.")
    return settings


def register() -> None:
    client_settings()
    if _local_source() != folder():
        if _marketplace():
            _client("marketplace", "remove", MARKETPLACE)
        _client("marketplace", "add", str(folder()))
    plugin = installed()
    _client("update" if plugin else "install", PLUGIN)
    if plugin and not plugin.get("enabled"):
        _client("enable", PLUGIN)


def unregister() -> None:
    client_settings()
    if installed():
        _client("uninstall", PLUGIN)
    if _marketplace():
        _client("marketplace", "remove", MARKETPLACE)


def installed() -> Json | None:
    plugins: list[Json] = _listing("list")
    return next((plugin for plugin in plugins if plugin.get("id") == PLUGIN), None)


def running_folder(plugin: Json) -> Path:
    return _local_source() or Path(plugin["installPath"])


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
    doing = f"`claude plugin {' '.join(arguments)}`"
    try:
        result = subprocess.run(
            ["claude", "plugin", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd=Path.home(),
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise RecorderError(f"{doing} did not answer. Run it by hand.") from None
    if result.returncode:
        said = " ".join((result.stderr or result.stdout).split())[:300]
        raise RecorderError(f"{doing} failed: {said}")
    return result.stdout
