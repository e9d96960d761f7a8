"""The archive: a folder for each session, with a zstd copy of each of its files.

A copy only grows. When the client rewrites a file, the copy moves to `earlier/N/` and a
new one begins. The caller of whatever writes here holds the index's lock.
"""

import io
import json
import os
import shutil
from collections.abc import Iterable
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import BinaryIO, Literal

import zstandard

from recorder.agents import jsonl, registry
from recorder.agents.files import Content, Part, SessionFiles, part_of
from recorder.core import places
from recorder.history.archive.filtering import OnRecord
from recorder.store.files import private_folder, replacing, write_private

FORMAT = "v1"
# What the files' places told that the files and their names do not.
ABOUT = "about.json"
TOOL_RESULTS = "tool-results"
EARLIER = "earlier"
LEVEL = 3
# An empty skippable frame. Reading a copy that was cut off raises nothing, so this tells.
END_MARK = b"\x50\x2a\x4d\x18\0\0\0\0"

# Of a file to its copy, once that is up to date.
Relation = Literal["same", "shrunk", "rewritten"]


def write(copy: Path, content: Iterable[bytes]) -> None:
    with replacing(copy) as file:
        _add_frame(file, content)


def update(copy: Path, content: Content) -> Relation:
    """Add to the copy what the content has gained, and tell how the two compare."""
    if copy.exists():
        with open(copy, "rb") as file:
            file.seek(max(copy.stat().st_size - len(END_MARK), 0))
            is_whole = file.read() == END_MARK
            file.seek(0)
            unpacking = zstandard.ZstdDecompressor().stream_reader
            kept = io.BufferedReader(unpacking(file, read_across_frames=True))
            rest = iter(content())
            try:
                for chunk in rest:
                    known = kept.read(len(chunk))
                    if not chunk.startswith(known):
                        return "rewritten"
                    if is_whole and len(known) < len(chunk):
                        append(copy, chain([chunk[len(known) :]], rest))
                        return "same"
                if kept.read(1):
                    return "shrunk"
            except zstandard.ZstdError:
                return "rewritten"
        if is_whole:
            return "same"
    # A kill may have cut the copy off, but the content holds all of it.
    write(copy, content())
    return "same"


def append(copy: Path, content: Iterable[bytes]) -> None:
    with open(copy, "ab") as file:
        _add_frame(file, content)


def _add_frame(file: BinaryIO, content: Iterable[bytes]) -> None:
    frame = zstandard.ZstdCompressor(level=LEVEL, write_checksum=True).compressobj()
    for chunk in content:
        file.write(frame.compress(chunk))
    file.write(frame.flush() + END_MARK)


def root() -> Path:
    return places.store() / "archive" / FORMAT


def folder_of(session_id: str) -> Path:
    """Ids are the names of the clients' files; anything else gets a place that is empty."""
    harmless = session_id.replace("/", "_").replace("\0", "_").lstrip(".")
    return root() / (harmless or "_")


def copy_of(session_id: str, name: str) -> Path:
    return folder_of(session_id) / f"{name}.zst"


def session_ids() -> list[str]:
    return sorted(os.listdir(root())) if root().is_dir() else []


def keep(files: SessionFiles, on_record: OnRecord | None) -> bool:
    """Bring a session's copy up to date. True if it holds just what the client has."""
    folder = folder_of(files.id)
    parts = files.parts()
    told = {"parent_id": files.parent_id, "title": files.title}
    if files.agent != _agent_by_name(parts[0].name):
        told["agent"] = files.agent
    about = _about(folder) | {key: value for key, value in told.items() if value}
    if on_record:
        about |= {"title": "", "filtered": "paused work"}
        _filter_again(folder, on_record)
    # First, so that no copy is ever taken for another agent's.
    if about != _about(folder):
        write_private(folder / ABOUT, json.dumps(about))
    exact = not on_record
    for part in parts:
        content = part.chunks
        if on_record and part.is_transcript:
            content = partial(on_record.lines, part)
        exact &= _keep_part(folder, part, content)
    keep_outputs(files, on_record)
    kept = set(os.listdir(folder)) - {ABOUT, TOOL_RESULTS}
    return exact and kept == {f"{part.name}.zst" for part in parts}


def _keep_part(folder: Path, part: Part, content: Content) -> bool:
    copy = folder / f"{part.name}.zst"
    relation = update(copy, content)
    if relation == "rewritten":
        if part.is_transcript:
            _retire(folder)
        write(copy, content())
    return relation != "shrunk"


def _retire(folder: Path) -> None:
    """Keep the session as it is now, with its other transcripts, by hard links."""
    earlier = folder / EARLIER
    aside = earlier / ".new"
    shutil.rmtree(aside, ignore_errors=True)
    private_folder(aside)
    for path in folder.glob("*.jsonl.zst"):
        os.link(path, aside / path.name)
    aside.rename(earlier / f"{len(os.listdir(earlier)):06}")


def keep_outputs(files: SessionFiles, on_record: OnRecord | None) -> None:
    if not (source := registry.agent(files.agent).outputs_folder(files)):
        return
    found = [
        path for path in source.rglob("*") if path.is_file() and not path.is_symlink()
    ]
    for path in filter(on_record.keeps_output, found) if on_record else found:
        copy = copy_of(files.id, f"{TOOL_RESULTS}/{path.relative_to(source)}")
        if not copy.exists() or copy.stat().st_mtime <= path.stat().st_mtime:
            content = partial(jsonl.chunks, path)
            if update(copy, content) == "rewritten":
                write(copy, content())


def _filter_again(folder: Path, on_record: OnRecord) -> None:
    """Part of a turn may have been archived before the turn was paused."""
    for copy in list(folder.rglob("*.jsonl.zst")):
        part = part_of(copy)
        pairs = zip_longest(part.lines(), on_record.lines(part))
        if any(line != filtered for line, filtered in pairs):
            write(copy, on_record.lines(part))
    for copy in list((folder / TOOL_RESULTS).rglob("*.zst")):
        if not on_record.keeps_output(copy.with_suffix("")):
            copy.unlink()


def versions(session_id: str) -> list[SessionFiles]:
    """The session as archived: its current files, then earlier ones, newest first."""
    folder = folder_of(session_id)
    earlier = sorted((folder / EARLIER).glob("[0-9]*"), reverse=True)
    about = _about(folder)
    found = []
    for place in [folder, *earlier]:
        if paths := list(place.glob("*.jsonl.zst")):
            agent = about.get("agent") or _agent_by_name(paths[0].name)
            paths.sort(key=lambda path: registry.agent(agent).file_order(path.name))
            paths += (
                path for path in folder.glob("*.zst") if ".jsonl" not in path.name
            )
            files = SessionFiles(session_id, agent, tuple(paths))
            files.parent_id = about.get("parent_id", "")
            files.title = about.get("title", "")
            found.append(files)
    return found


def _agent_by_name(name: str) -> str:
    """The first two agents. Most sessions thus need no `ABOUT`, and no page of disk for it."""
    return "codex" if name.startswith("rollout-") else "claude"


def is_filtered(session_id: str) -> bool:
    return "filtered" in _about(folder_of(session_id))


def _about(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / ABOUT).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def subagent_ids(parent_ids: set[str]) -> list[str]:
    return [
        name
        for name in session_ids()
        if _about(root() / name).get("parent_id") in parent_ids
    ]


def remove(session_id: str) -> None:
    if folder_of(session_id).exists():
        shutil.rmtree(folder_of(session_id))
