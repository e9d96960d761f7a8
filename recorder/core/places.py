"""Where things are kept. Each call reads the environment anew."""

import os
from collections.abc import Mapping
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
PROJECT_FOLDER = ".session-recorder"


def from_environment(
    name: str, default: Path, environment: Mapping[str, str] = os.environ
) -> Path:
    value = environment.get(name)
    return Path(value).expanduser().absolute() if value else default


def store() -> Path:
    """The private store. hooks/record.sh finds it by the same rule."""
    data = from_environment("XDG_DATA_HOME", Path.home() / ".local/share")
    return from_environment("SESSION_RECORDER_HOME", data / "session-recorder")


def pause_store() -> Path:
    """Where a pause is kept. An editor may set its own XDG_DATA_HOME, so that is not read."""
    default = Path.home() / ".local/share/session-recorder"
    return from_environment("SESSION_RECORDER_HOME", default)


def spare_inboxes() -> list[Path]:
    """Where hooks/record.sh saves payloads while the store is full or read-only.

    Only the user's own, since anyone can make a folder of that name.
    """
    parents = ["/var/tmp", "/tmp", *map(os.getenv, ("TMPDIR", "XDG_RUNTIME_DIR"))]
    spares = {
        Path(os.path.realpath(parent), f"session-recorder-{os.getuid()}")
        for parent in filter(None, parents)
    }
    return [
        spare.joinpath(*store().parts[1:])
        for spare in sorted(spares)
        if os.path.isdir(spare) and spare.lstat().st_uid == os.getuid()
    ]


def settings_folder(environment: Mapping[str, str] = os.environ) -> Path:
    """Of our settings and saved Markdown, whichever agent is used."""
    return from_environment("CLAUDE_CONFIG_DIR", Path.home() / ".claude", environment)


def plugin() -> Path:
    """The folder with hooks/, skills/ and references/: in the wheel, or the checkout."""
    packaged = PACKAGE / "plugin"
    return packaged if packaged.is_dir() else PACKAGE.parent
