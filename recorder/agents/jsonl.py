"""A session's file as lines and as whole records, from its start or back from its end."""

import io
import json
import mmap
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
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


class Records:
    """The records on these lines. Iterating counts the damaged ones."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._lines = lines
        self.damaged = 0

    def __iter__(self) -> Iterator[Json]:
        for line in self._lines:
            whole, is_damaged = parse(line)
            # A last line without its end may still be being written.
            self.damaged += is_damaged and line.endswith(b"\n")
            yield from whole


def backwards(path: str) -> Iterator[Json]:
    """Newest first. A file that is missing or empty has none."""
    return (record for _, record in placed_backwards(path))


def placed_backwards(path: str, stop: int | None = None) -> Iterator[tuple[int, Json]]:
    """Those before the offset `stop`, each after the offset of its line."""
    with (
        suppress(OSError, ValueError),
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        end = stop or len(content)
        while end > 0:
            start = content.rfind(b"\n", 0, end - 1) + 1
            for record in reversed(parse(content[start:end])[0]):
                yield start, record
            end = start
