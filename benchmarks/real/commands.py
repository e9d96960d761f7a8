"""Each command that reads the history, on all real sessions in one store.

At `--scale 10` the store has ten copies of each session, a year apart and with ids of
their own, and the longest session is ten times as long.
"""

import json
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Figure
from benchmarks.real import corpus

# What differs between copies: a UUID's version, the start of another id, and the year.
VARIES = re.compile(
    rb'(-[47](?=[0-9a-f]{3}-[89ab][0-9a-f]{3}-)|"(?:msg|req|toolu|call)_|"timestamp":"\d{4})'
)
LONG = "longest"
BUILDING = ["index", "backfill"]
REPEATED = [
    "index",
    "backfill",
    "status",
    "list",
    "stats",
    "stats --by day",
    "search deadlock",
    "search the",
    "search why did the build fail after the upgrade",
    "reports --all",
    "digest --since 2000-01-01",
    "solutions list",
    "solutions search fix the failing lint step in the pipeline",
    "fixes list",
    "impact --all",
    f"export {LONG}",
    f"save-transcript {LONG}",
    f"recall --session {LONG} test",
    f"share {LONG}",
]
ONCE = ["site --since 2026-02-01 --until 2026-02-07", f"forget --yes {LONG}"]


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    home = scratch / "home"
    longest = _lay_out(home, scale)
    for line in BUILDING:
        yield from _timed(home, line, 1, "from nothing")
    for line in REPEATED:
        yield from _timed(home, line, 3)
    last = longest.read_bytes().splitlines(keepends=True)[-1]
    with longest.open("ab") as file:
        file.write(_copies(last, scale + 1)[-1])
    yield from _timed(home, "index", 1, "after the longest grew")
    for line in ONCE:
        yield from _timed(home, line, 1)


def _timed(home: Path, line: str, repeats: int, when: str = "") -> Iterator[Figure]:
    runs = [corpus.command(home, *line.split()) for _ in range(repeats)]
    name = f"{line[:40]} {when}".strip()
    seconds = statistics.median(run.seconds for run in runs)
    cpu_seconds = statistics.median(run.cpu_seconds for run in runs)
    yield Figure(name, seconds, "s", cpu_seconds, "CPU")
    yield Figure("  its memory", max(run.megabytes for run in runs), "MB")


def _lay_out(home: Path, scale: int) -> Path:
    """Put the sessions where their agents keep them. Gives the longest one's file."""
    sessions = [
        (path, home / f".{agent.name}" / path.parent.relative_to(agent))
        for repository in corpus.repositories()
        for agent in repository.iterdir()
        for path in agent.rglob("*.jsonl")
    ]
    for path, folder in sessions:
        folder.mkdir(parents=True, exist_ok=True)
        names = _copies(path.name.encode(), scale)
        for name, copy in zip(names, _copies(path.read_bytes(), scale), strict=True):
            (folder / name.decode()).write_bytes(copy)
    path, folder = max(sessions, key=lambda session: session[0].stat().st_size)
    longest = folder / f"{LONG}.jsonl"
    longest.write_bytes(_chained(path, scale))
    return longest


def _copies(text: bytes, count: int) -> list[bytes]:
    pieces = VARIES.split(text)
    return [
        b"".join(
            _varied(piece, number) if place % 2 else piece
            for place, piece in enumerate(pieces)
        )
        for number in range(count)
    ]


def _varied(piece: bytes, number: int) -> bytes:
    if piece.startswith(b"-"):
        return b"-%x" % (number % 16)
    if piece.endswith(b"_"):
        return piece + b"%d" % number
    return piece[:-4] + b"%d" % (int(piece[-4:]) - number)


def _chained(path: Path, count: int) -> bytes:
    """One session that does the work of `path` `count` times, each after the last."""
    text = path.read_bytes().replace(path.stem.encode(), LONG.encode())
    parent = b"null"
    parts = []
    for copy in reversed(_copies(text, count)):
        # Ids of its own, or it would be taken for a fork of the copies.
        copy = re.sub(rb'("(?:uuid|\w+U(?:uid|UID))":"|"msg_)', rb"\1z", copy)
        parts.append(copy.replace(b'"parentUuid":null', b'"parentUuid":' + parent, 1))
        records = map(json.loads, reversed(copy.splitlines()))
        last = next(record["uuid"] for record in records if "uuid" in record)
        parent = json.dumps(last).encode()
    return b"".join(parts)
