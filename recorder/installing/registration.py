"""What `setup` puts in place: the command, our copy of the plugin, and each agent's hooks."""

import os
import shlex
import shutil
import site
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from recorder import texts
from recorder.agents import registry
from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.installing.environment import PLUGIN, copy_files, runtime, source_of
from recorder.store.files import replacing, write_private

MARKER = b"# Written by session-recorder setup."


def command_path() -> Path:
    return Path.home() / ".local/bin/session-recorder"


def install_command(python: str) -> bool:
    """False if another program has the command's name: it is left as it is."""
    if os.path.lexists(command_path()) and not command_is_ours():
        return False
    values = {
        "python": python,
        "interpreter": os.path.realpath(sys.executable),
        "package": places.PACKAGE,
        "installer": source_of(Path(sys.prefix)) / "install.sh",
        "store": places.store(),
    }
    assigned = [f"{name}={shlex.quote(str(value))}" for name, value in values.items()]
    _write_script(command_path(), *assigned, texts.render("launcher"))
    return True


def command_is_ours() -> bool:
    path = command_path()
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return MARKER in file.read(200)


def point_at_this_python(folder: Path) -> str:
    """Returns the program that `folder`/python names. Its first argument is always -I."""
    python = sys.executable
    if site.getusersitepackages() in sys.path:
        python = str(folder / "python-with-user-site")
        # -I hides what `pip install --user` installed; -E -P is the rest of -I.
        _write_script(
            Path(python),
            f"shift\nexport PYTHONUSERBASE={shlex.quote(site.getuserbase())}",
            f'exec {shlex.quote(sys.executable)} -E -P "$@"',
        )
    with replacing(folder / "python") as file:
        file.write(os.fsencode(python) + b"\n")
    return python


def _write_script(path: Path, *lines: str) -> None:
    with replacing(path) as file:
        file.write(b"\n".join([b"#!/bin/sh", MARKER, *map(os.fsencode, lines), b""]))
        os.fchmod(file.fileno(), 0o700)


def plugin_folder() -> Path:
    """The client runs a local plugin from its source, so that must outlive the clone."""
    return runtime() / "plugin"


def copy_plugin(target: Path) -> None:
    wanted = {target / "hooks/python", Path(point_at_this_python(target / "hooks"))}
    wanted.update(copy_files(places.plugin(), PLUGIN, target))
    for path in list(target.rglob("*")):
        if path.is_file() and path not in wanted:
            path.unlink()


def present() -> list[str]:
    return list(filter(shutil.which, registry.NAMES))


def chosen(unless_asked: Sequence[str] = ("claude",)) -> Sequence[str]:
    """The agents that `setup` was asked for. A marketplace installs for Claude Code."""
    path = runtime() / "agents"
    return path.read_text().split() if path.exists() else unless_asked


def choose(names: Sequence[str]) -> list[str]:
    """These agents, or all that are installed."""
    for name in set(names) - set(present()):
        raise RecorderError(
            f"`{name}` is not on PATH. "
            f"Install {registry.agent(name).title}, then run this again."
        )
    wanted = list(dict.fromkeys(names)) or present()
    write_private(runtime() / "agents", " ".join(sorted({*chosen(()), *wanted})))
    return wanted


def warnings() -> Iterator[str]:
    """Why hooks that `setup` installed do not run."""
    for name in chosen():
        try:
            warning = registry.installer(name, plugin_folder()).warning()
        except (RecorderError, OSError) as fault:
            warning = str(fault)
        if warning:
            yield f"{registry.agent(name).title}: {warning}"
