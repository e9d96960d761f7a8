"""The checks of `doctor`. Each says what it found, or raises its fault."""

import os
import platform
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from recorder import __version__
from recorder.agents import registry
from recorder.agents.installing import HOOK, MEND
from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.settings import Settings
from recorder.installing import environment, registration
from recorder.installing.rehearsal import rehearse
from recorder.jobs import syncing
from recorder.reports.validation import validate_report
from recorder.store.files import store_folder, write_private
from recorder.store.pauses import OffRecord
from recorder.store.projects import current_project

NO_AGENT = "no agent is on PATH; once one is, run `session-recorder setup`"


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str


def findings() -> list[Finding]:
    # The last of these is the plugin whose hooks are fired.
    plugins = [registration.plugin_folder()]
    agents = registration.present()
    return [
        _run("settings", _settings),
        _run("program", _program),
        _run("store", _store),
        *(_run("plugin", _agent, name, plugins) for name in agents),
        *([] if agents else [Finding("plugin", True, NO_AGENT)]),
        _run("hooks", _hooks, plugins[-1]),
    ]


def _run(name: str, check: Callable[..., str], *arguments: object) -> Finding:
    try:
        return Finding(name, True, check(*arguments))
    except Exception as error:
        return Finding(name, False, str(error))


def _settings() -> str:
    return " ".join(Settings(current_project()).problems) or "valid"


def _program() -> str:
    try:
        environment.import_everything()
    except ImportError as error:
        raise RecorderError(f"{error}. Install session-recorder again.") from None
    if not registration.command_path().exists():
        raise RecorderError(f"{registration.command_path()} is missing. {MEND}")
    return f"{__version__}, on Python {platform.python_version()}"


def _store() -> str:
    probe = store_folder("inbox") / ".probe"
    write_private(probe, "probe")
    probe.unlink()
    syncing.sync()
    paused = "; recording is paused" if OffRecord().paused else ""
    return f"{places.store()} is writable{paused}"


def _agent(name: str, plugins: list[Path]) -> str:
    """Adds to `plugins` the copy that the client fetched for itself, if it did."""
    title, installer = registry.agent(name).title, registry.installer(name, plugins[0])
    try:
        found = installer.check()
    except RecorderError as fault:
        if name in registration.chosen():
            raise RecorderError(f"{title}: {fault}") from None
        found = f"not set up. To record it: session-recorder setup --agent {name}"
    plugins += filter(None, [installer.own_copy()])
    return f"{title}: {found}"


def _hooks(plugin: Path) -> str:
    # A marketplace's plugin may be newer than this code; our own copy may not differ.
    source, is_ours = places.plugin(), plugin == registration.plugin_folder()
    for name in environment.files(source, environment.PLUGIN) if is_ours else [HOOK]:
        if not (path := plugin / name).is_file():
            raise RecorderError(f"{path} is missing. {MEND}")
        if is_ours and path.read_bytes() != (source / name).read_bytes():
            raise RecorderError(f"{path} is changed or out of date. {MEND}")
    pointers = [plugin / "hooks/python", environment.runtime() / "python"]
    if not any(map(_leads_to_python, pointers)):
        raise RecorderError(f"they cannot find their Python. {MEND}")
    report = validate_report(rehearse(plugin).report)
    if report["context"]["outcome"] != "verified" or not report["error_message"]:
        raise RecorderError(f"they missed part of a test session. {MEND}")
    return "a test session was recorded, reported and offered again"


def _leads_to_python(pointer: Path) -> bool:
    return pointer.is_file() and os.access(pointer.read_bytes().rstrip(b"\n"), os.X_OK)
