"""The lines of a session's file, and the whole records within a damaged line."""

import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from recorder.core import json_text
from recorder.core.events import Json

BUFFER_BYTES = 1 << 18
OBJECT_START = r'\{\s*"\w+"\s*:'
# Besides "type", a record has one of these. A block within a record has none.
RECORD_KEYS = {"uuid", "sessionId", "leafUuid", "timestamp", "payload"}
# Each failed attempt can cost a pass over the line.
MOST_ATTEMPTS = 100


def lines(path: Path, on_damage: Callable[[], None] = lambda: None) -> Iterator[bytes]:
    """Stream a file, or its zstd copy, which is read as far as it is whole."""
    with open(path, "rb", buffering=BUFFER_BYTES) as file:
        if path.suffix != ".zst":
            yield from file
            return
        import zstandard

        stream = zstandard.ZstdDecompressor().stream_reader(
            file, read_across_frames=True
        )
        try:
            yield from io.BufferedReader(stream, BUFFER_BYTES)  # type: ignore[type-var]
        except zstandard.ZstdError:
            on_damage()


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
