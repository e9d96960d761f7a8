"""The files that make up a session, and what helps to find them without opening any."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from recorder.agents import jsonl

ENDINGS = (".jsonl", ".jsonl.zst")
SIGNS_OF_A_HOME = ("plugins", "skills", "settings.json", "config.toml", "history.jsonl")

# Gives a part's content anew each time.
Content = Callable[[], Iterable[bytes]]


class Part(NamedTuple):
    """One file of a session, as the archive keeps it. Only JSONL can be filtered for
    paused work, so no other part may hold any of the conversation."""

    name: str
    chunks: Content
    lines: Content

    @property
    def is_transcript(self) -> bool:
        return self.name.endswith(".jsonl")


@dataclass(eq=False)
class SessionFiles:
    """One session or subagent."""

    id: str
    agent: str
    # The transcripts, oldest first, then any other file. A copy must keep its file's
    # name, to which it may add ".zst".
    paths: tuple[Path, ...]
    # Only where the file's place tells. Transcript.parent_id always does.
    parent_id: str = ""
    # Changes whenever a file or the title does.
    stamp: str = ""
    # A title that the client keeps apart from the transcript.
    title: str = ""
    # For a session that is no JSONL file, such as rows of a database: its records, a
    # line at a time. They are archived in place of `paths`.
    export: Content | None = None

    def parts(self) -> list[Part]:
        if self.export:
            return [Part("export.jsonl", self.export, self.export)]
        return list(map(part_of, self.paths))


# Finds a session by its id.
Locate = Callable[[str], SessionFiles | None]


def part_of(path: Path) -> Part:
    name = path.name.removesuffix(".zst")
    return Part(name, partial(jsonl.chunks, path), partial(jsonl.lines, path))


def stem_of(name: str) -> str:
    return name.removesuffix(".zst").removesuffix(".jsonl")


def entries_of(folder: Path | str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def stamp_of(file: Path | os.DirEntry[str]) -> str:
    """Size and time; empty for a file that is gone."""
    try:
        status = file.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def is_home(folder: Path) -> bool:
    """A client's own folder before its first session, and not a folder of loose files."""
    return any((folder / name).exists() for name in SIGNS_OF_A_HOME)
