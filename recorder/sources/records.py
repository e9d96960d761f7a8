"""The lines of a session's file, and the whole records within a damaged line."""

import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from recorder.core import json_text
from recorder.core.events import Json

BUFFER_BYTES = 1 << 18
OBJECT_START = r'\{\s*"\w+"\s*:'
# Besides "type", a record has one of these. A block within a record has none.
RECORD_KEYS = {"uuid", "sessionId", "leafUuid", "timestamp", "payload"}
# Each failed attempt can cost a pass over the line.
MOST_ATTEMPTS = 100


def lines(path: Path) -> Iterator[bytes]:
    """Stream a file, or its zstd copy, which is read as far as it is whole."""
    return chain.from_iterable(batches(path))


def batches(
    path: Path, on_damage: Callable[[], None] = lambda: None
) -> Iterator[list[bytes]]:
    """The lines, a buffer's worth at a time."""
    with open(path, "rb", buffering=BUFFER_BYTES) as file:
        if path.suffix == ".zst":
            yield from _decompressed(file, on_damage)
        else:
            yield from iter(lambda: file.readlines(BUFFER_BYTES), [])


def _decompressed(
    file: BinaryIO, on_damage: Callable[[], None]
) -> Iterator[list[bytes]]:
    """A BufferedReader would drop the sound lines that it holds when it meets damage."""
    import zstandard

    stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    unfinished: list[bytes] = []
    try:
        while chunk := stream.read1(BUFFER_BYTES):
            end = chunk.rfind(b"\n") + 1
            if end:
                yield io.BytesIO(b"".join([*unfinished, chunk[:end]])).readlines()
                unfinished.clear()
            unfinished.append(chunk[end:])
    except zstandard.ZstdError:
        on_damage()
    if any(unfinished):
        yield [b"".join(unfinished)]


def parse(line: bytes) -> tuple[list[Json], bool]:
    """The whole records on a line, and whether it is damaged. A blank line is not."""
    try:
        value = json_text.loads(line)
    except ValueError:
        text = line.decode("utf-8-sig", "replace").strip()
        return list(_salvage(text)), bool(text)
    return ([value], False) if isinstance(value, dict) else ([], True)


def _salvage(text: str) -> Iterator[Json]:
    """Find records that were written one after another, or after a cut-off one."""
    decoder = json.JSONDecoder()
    object_start = re.compile(OBJECT_START)
    position = failures = 0
    while failures < MOST_ATTEMPTS and (found := object_start.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, found.start())
            nested = text.startswith((",", "}", "]"), position)
            if not nested and "type" in value and not RECORD_KEYS.isdisjoint(value):
                yield json_text.loads(text[found.start() : position].encode())
        except (ValueError, RecursionError):
            failures += 1
            position = found.end()
