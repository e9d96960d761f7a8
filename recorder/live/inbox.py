"""The inbox: one private file for each hook payload, until a drain has applied it.

A file is a header of NUL-ended fields, then the payload. The fields are the version, the
client's process id, any number of NAME=value, and an empty one. `.order` lists the names
as they arrived, since file times are coarse and clocks jump. hooks/record.sh writes both,
in a spare folder while the store cannot be written.
"""

import heapq
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from recorder.agents import registry
from recorder.agents.fields import text
from recorder.core import clock, places
from recorder.core.events import Done, Event, Json, Note, SessionEnded, ToolCall
from recorder.core.hooks import Hook
from recorder.store import error_log
from recorder.store.files import append_private, replacing, store_folder
from recorder.store.processes import is_running
from recorder.text import json_text

VERSION = b"2"
# A client updates the hooks before the program is updated, and version 1's reader
# deletes what it cannot read. It does not look into a folder with a leading dot.
SUBFOLDER = ".v2"
# Version 1 has these values, with no names and no empty field, and only Claude Code's.
VERSION_1_VARIABLES = (
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_CONFIG_DIR",
    "TRANSCRIPT_TEMPLATE",
    "TRANSCRIPT_OUTPUT_DIR",
    "TRANSCRIPT_TOOLS_DIR",
)
ORDER = ".order"
# Of a larger payload, each long text keeps only its start, so that memory is bounded.
SIZE_LIMIT = 64_000_000
TEXT_LIMIT = 1_000_000
JSON_TEXT = rb'"(?:[^"\\]++|\\.)*+"'
# To the last space or line end: no escape, letter or secret is cut in two.
WHOLE_WORDS = rb"(?s).*(?: |(?<!\\)\\n)"
# Most clients write the id first, which spares us parsing others' payloads.
LEADING_ID = rb'{"session_id" *: *"([A-Za-z0-9-]{1,200})"'
HEAD_SIZE = 32_768
LONGEST_WRITE_SECONDS = 600


class Delivery:
    """One inbox file. Raises ValueError if it is not, or not yet, whole."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self.path = path
        self.client_pid, self.environment, start = _header(file.read(HEAD_SIZE))
        self.agent = self.environment.pop("agent", "claude")
        if self.agent not in registry.NAMES:
            raise ValueError("it comes from an agent that we do not know")
        self._offset = file.tell() - len(start)
        leading = re.match(LEADING_ID, start)
        self.session_id = leading[1].decode() if leading else ""
        if not self.session_id:
            self.read(file)

    def read(self, file: BinaryIO) -> Json:
        """The payload. Also sets `size`, `ts` and `mark`, which are final only now."""
        file.seek(self._offset)
        is_huge = os.fstat(file.fileno()).st_size > SIZE_LIMIT
        payload = json_text.loads_record(_shortened(file) if is_huge else file.read())
        if not isinstance(payload, dict):
            raise ValueError("it is no JSON object")
        named = registry.live(self.agent).session_of(payload)
        if not isinstance(named, str) or not 0 < len(named) <= 200:
            raise ValueError("it names no session")
        self.session_id = self.session_id or named
        status = os.fstat(file.fileno())
        self.size = status.st_size
        self.ts = clock.timestamp(status.st_mtime)
        self.mark = f"{self.path.name}:{status.st_mtime_ns}"
        return payload

    def payload(self) -> Json | None:
        """None if the file is gone, still being written, or refused."""
        try:
            with self.path.open("rb") as file:
                return self.read(file)
        except FileNotFoundError:
            return None
        except ValueError as error:
            _refuse(self.path, error)
            return None

    def hook(self, payload: Json) -> Hook | None:
        """What the payload tells. Nothing but its agent looks into one."""
        hook = None if self.client_pid else _own_hook(payload)
        if not hook:
            if not (hook := registry.live(self.agent).hook(payload, self.environment)):
                return None
            hook.agent = self.agent
        hook.session_id, hook.ts = self.session_id, self.ts
        project = json_text.whole_text(hook.project or hook.cwd).replace("\0", "")
        hook.project = os.path.normpath(project or "unknown")
        for event in filter(None, (*hook.earlier, hook.event, hook.asking)):
            event.ts, event.prompt_id = hook.ts, hook.prompt_id
            if isinstance(event, ToolCall):
                event.agent = hook.agent
        return hook


def _header(head: bytes) -> tuple[int, dict[str, str], bytes]:
    """The client's process id, the variables, and the start of the payload."""
    version, _, rest = head.partition(b"\0")
    process, _, rest = rest.partition(b"\0")
    if version == VERSION and b"\0\0" in rest:
        fields, _, start = rest.partition(b"\0\0")
        pairs = (os.fsdecode(field).partition("=") for field in fields.split(b"\0"))
        variables = {name: value for name, _, value in pairs if value}
    elif version == b"1" and rest.count(b"\0") >= len(VERSION_1_VARIABLES):
        *values, start = rest.split(b"\0", len(VERSION_1_VARIABLES))
        named = zip(VERSION_1_VARIABLES, map(os.fsdecode, values), strict=True)
        variables = dict(named)
    else:
        raise ValueError("it has no header")
    return int(process or 0), variables, start


def _shortened(file: BinaryIO) -> bytes:
    import mmap

    pieces, position = [], file.tell()
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        for found in re.compile(JSON_TEXT).finditer(whole, position):
            start, end = found.span()
            if end - start > TEXT_LIMIT:
                kept = re.match(WHOLE_WORDS, whole[start : start + TEXT_LIMIT])
                pieces += [whole[position:start], kept[0] if kept else b'"', b'[cut]"']
                position = end
        return b"".join([*pieces, whole[position:]])


def _own_hook(payload: Json) -> Hook | None:
    """What `post` wrote."""
    event: Event
    match payload.get("hook_event_name"):
        case "Note":
            event = Note(
                type=payload["type"], fields=payload["fields"], source=payload["source"]
            )
        case "Done":
            event = Done(failed=bool(payload.get("failed")))
        case "SessionEnd":
            event = SessionEnded(reason=text(payload, "reason") or "other")
        case _:
            return None
    return Hook(event=event, cwd=text(payload, "cwd"))


def _refuse(path: Path, reason: ValueError) -> None:
    """Unless its writer is still at work, or has finished since we read it."""
    writer = path.name.split("-")[0]
    with suppress(FileNotFoundError):
        is_young = abs(time.time() - path.stat().st_mtime) < LONGEST_WRITE_SECONDS
        if is_young and writer.isdigit() and is_running(int(writer)):
            return
        with path.open("rb") as file, suppress(ValueError):
            Delivery(file, path).read(file)
            return
        path.unlink()
        error_log.record(f"A hook payload was refused: {reason}.")


def folder() -> Path:
    return places.store() / "inbox" / SUBFOLDER


def _folders() -> list[Path]:
    bases = (folder().parent, *places.spare_inboxes())
    return [each for base in bases for each in (base, base / SUBFOLDER)]


def _names(folder: Path) -> list[str]:
    with suppress(FileNotFoundError):
        return [name for name in os.listdir(folder) if not name.startswith(".")]
    return []


def names() -> list[str]:
    return [name for each in _folders() for name in _names(each)]


def still_held(marks: list[str]) -> list[str]:
    """Those whose file, or a later one of its name, still waits."""
    folders = _folders()
    return [
        mark
        for mark in marks
        if any(os.path.exists(f"{each}/{mark.partition(':')[0]}") for each in folders)
    ]


def _in_order(folder: Path) -> list[Path]:
    # A name is listed before its file exists, so the folder is read before the list.
    present = _names(folder)
    if not present:
        return []
    listed: list[str] = []
    with suppress(FileNotFoundError):
        listed = (folder / ORDER).read_text(encoding="latin-1").split()
    position = {name: number for number, name in enumerate(listed)}
    # Names that `tidy` dropped from the list are older than all that are on it.
    dropped = [folder / name for name in present if name not in position]
    # Reading a folder can miss a file that is older than one it finds; the list cannot.
    last = max(position.get(name, -1) for name in present)
    known = [
        folder / name
        for name in sorted(position, key=position.__getitem__)
        if position[name] <= last and name.isprintable()
    ]
    return sorted(dropped, key=_age) + known


def waiting() -> Iterator[Delivery]:
    """Every file, oldest first."""
    for path in heapq.merge(*filter(None, map(_in_order, _folders())), key=_age):
        try:
            with path.open("rb") as file:
                delivery = Delivery(file, path)
        except FileNotFoundError:
            continue
        except ValueError as error:
            _refuse(path, error)
            continue
        yield delivery


def _age(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime_ns
    return 0


def tidy() -> None:
    for each in _folders():
        if not _names(each):
            (each / ORDER).unlink(missing_ok=True)


def post(session_id: str, event_name: str, **fields: object) -> None:
    """Add an event of our own, behind those that hooks have saved."""
    payload = {"session_id": session_id, "hook_event_name": event_name, **fields}
    content = json_text.whole_text(json_text.dumps(payload)).encode()
    name = f"own-{os.urandom(6).hex()}"
    append_private(store_folder("inbox", SUBFOLDER) / ORDER, name + "\n")
    with replacing(folder() / name) as file:
        file.write(VERSION + b"\0" * 4 + content)
