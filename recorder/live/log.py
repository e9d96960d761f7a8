"""session-log.jsonl: shared by a project's sessions, each line appended once."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from recorder.core.events import Json
from recorder.live import project_folder
from recorder.store.files import private_opener, replacing
from recorder.text import json_text

TAIL_SIZE = 1_000_000


def size(place: project_folder.Placed) -> int:
    with suppress(OSError):
        return (project_folder.locate(place) / project_folder.LOG).stat().st_size
    return 0


def append(place: project_folder.Placed, lines: Sequence[Json], since: int) -> None:
    """Add one session's `lines`, but not those that a killed run wrote after `since`."""
    if not lines:
        return
    path = project_folder.prepare(place) / project_folder.LOG
    with (
        project_folder.lock(path.parent),
        open(path, "a+b", opener=private_opener) as file,
    ):
        end = file.seek(0, os.SEEK_END)
        file.seek(since if since <= end else 0)
        own = json_text.dumps(lines[0]["session_id"]).encode()
        written = {line for line in file if own in line}
        encoded = (json_text.dumps(line).encode() + b"\n" for line in lines)
        content = b"".join(line for line in encoded if line not in written)
        # A killed run may have left half of a line: ours to finish, or another's to end.
        file.seek(max(end - 1, 0))
        if content and file.read(1).strip(b"\n"):
            file.seek(max(end - TAIL_SIZE, 0))
            torn = file.read().rpartition(b"\n")[2]
            is_ours = content.startswith(torn)
            content = content.removeprefix(torn) if is_ours else b"\n" + content
        try:
            while content:
                content = content[os.write(file.fileno(), content) :]
        except OSError:
            os.ftruncate(file.fileno(), end)
            raise
    project_folder.hide_if_unsafe(place)


def forget(folder: Path, session_ids: Collection[str]) -> None:
    _change(folder, session_ids, lambda _: b"")


def rewrite(folder: Path, session_id: str, change: Callable[[str], str]) -> None:
    def changed(line: bytes) -> bytes:
        is_whole = line.endswith(b"}\n")
        return f"{change(line[:-1].decode())}\n".encode() if is_whole else line

    _change(folder, [session_id], changed)


def _change(
    folder: Path, session_ids: Collection[str], change: Callable[[bytes], bytes]
) -> None:
    """The one exception to append-only."""
    path = folder / project_folder.LOG
    if not path.exists():
        return
    owners = {json_text.dumps(session_id).encode() for session_id in session_ids}
    with project_folder.lock(folder), path.open("rb") as old:
        if any(_owner(line) in owners for line in old):
            old.seek(0)
            with replacing(path) as new:
                new.writelines(
                    change(line) if _owner(line) in owners else line for line in old
                )


def _owner(line: bytes) -> bytes:
    """Ours is the last such key of a line, whatever its text quotes."""
    return line.rpartition(b'"session_id": ')[2].partition(b', "seq"')[0]
