"""How hooks and shells find our Python: a pointer file, and the command."""

import os
import shlex
import sys
from pathlib import Path

from recorder.installing.environment import runtime
from recorder.store.files import replacing

MARKER = b"# Written by session-recorder setup."


def command_path() -> Path:
    return Path.home() / ".local/bin/session-recorder"


def point_at_this_python(pointer: Path) -> None:
    with replacing(pointer) as file:
        file.write(os.fsencode(sys.executable) + b"\n")


def is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return MARKER in file.read(200)


def install() -> bool:
    """False if another program has the command's name: it is left as it is."""
    point_at_this_python(runtime() / "python")
    path = command_path()
    if os.path.lexists(path) and not is_ours(path):
        return False
    start = os.fsencode(f'exec {shlex.quote(sys.executable)} -I -m recorder "$@"')
    with replacing(path) as file:
        file.write(b"\n".join([b"#!/bin/sh", MARKER, start, b""]))
        os.fchmod(file.fileno(), 0o700)
    return True


def remove() -> None:
    if is_ours(command_path()):
        command_path().unlink()
