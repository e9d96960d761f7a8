"""Which files make up which session. No transcript is opened: every search asks."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from recorder.agents import registry
from recorder.agents.files import SessionFiles
from recorder.core.errors import RecorderError

# The folders to read in place of some agents' own, by their names.
Homes = Mapping[str, Path]


def discover(homes: Homes | None = None) -> list[SessionFiles]:
    """Every session of every agent, once."""
    found = []
    for name in registry.NAMES:
        agent = registry.agent(name)
        found += agent.discover((homes or {}).get(name) or agent.home())
    return found


def longest_copies(found: Iterable[SessionFiles]) -> list[SessionFiles]:
    """Of the files that claim one session, the longest. Each has `stamp_of` as its stamp."""
    longest: dict[str, SessionFiles] = {}
    for files in found:
        longest[files.id] = max(longest.get(files.id, files), files, key=_size)
    return list(longest.values())


def _size(files: SessionFiles) -> int:
    return int(files.stamp.partition(":")[0])


def session_files(path: Path, agent: str = "", session_id: str = "") -> SessionFiles:
    """The session that a file belongs to, whether or not the file exists yet."""
    return registry.agent(agent or _writer_of(path)).session_at(path, session_id)


def _writer_of(path: Path) -> str:
    for name in registry.NAMES:
        if registry.agent(name).wrote(path):
            return name
    raise RecorderError(
        f"{path} is not named as any agent that we know names a session."
    )


def running_session_id() -> str:
    """The session whose model ran this command, if its agent tells."""
    variables = (registry.agent(name).session_variable for name in registry.NAMES)
    return next(filter(None, map(os.environ.get, variables)), "")


def is_run_by_model() -> bool:
    variables = (registry.agent(name).shell_variable for name in registry.NAMES)
    return bool(running_session_id()) or any(map(os.environ.get, variables))
