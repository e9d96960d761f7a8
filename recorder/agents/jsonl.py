"""The lines of a session's file, and the whole records within a damaged line."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from recorder.core.events import Json
from recorder.text import json_text

BUFFER_BYTES = 1 << 18
# Stands for what could not be read, or may not be kept of a damaged line.
DAMAGED = b"(damaged)\n"
OBJECT_START = r'\{\s*"\w+"\s*:'
# Besides "type", a record has one of these. A block within a record has none.
RECORD_KEYS = {"uuid", "sessionId", "leafUuid", "timestamp", "payload"}
# Each failed attempt can cost a pass over the line.
MOST_ATTEMPTS = 100


def chunks(path: Path) -> Iterator[bytes]:
    """The content of a file, or of its zstd copy as far as that is whole."""
    with open(path, "rb", buffering=0) as file:
        if path.suffix != ".zst":
            yield from iter(partial(file.read, BUFFER_BYTES), b"")
            return
        import zstandard

        stream = zstandard.ZstdDecompressor().stream_reader(
            file, read_across_frames=True
        )
        try:
            # `read` would drop the sound lines that it holds when it meets damage.
            yield from iter(partial(stream.read1, BUFFER_BYTES), b"")
        except zstandard.ZstdError:
            yield DAMAGED


def lines(path: Path) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in chunks(path):
        for piece in io.BytesIO(chunk):
            unfinished.append(piece)
            if piece.endswith(b"\n"):
                yield b"".join(unfinished)
                unfinished.clear()
    if unfinished:
        yield b"".join(unfinished)


def parse(line: bytes) -> tuple[list[Json], bool]:
    """The whole records on a line, and whether it is damaged. A blank line is not."""
    try:
        value = json_text.loads_record(line)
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
