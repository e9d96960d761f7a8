"""Whole JSON records of a session, from its start or back from its end."""

import mmap
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from recorder.agents import jsonl
from recorder.agents.fields import number
from recorder.core import clock
from recorder.core.events import Json

LATEST_MILLISECOND = 1e14
# A database must be able to hold a number of tokens, and to add them up.
MOST_TOKENS = 1 << 40


class Records:
    """The records on these lines. Iterating counts the damaged ones."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._lines = lines
        self.damaged = 0

    def __iter__(self) -> Iterator[Json]:
        for line in self._lines:
            whole, is_damaged = jsonl.parse(line)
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
            for record in reversed(jsonl.parse(content[start:end])[0]):
                yield start, record
            end = start


def time_in(fields: Json, name: str) -> str:
    """A field in milliseconds since 1970, as a timestamp; else empty."""
    value = number(fields, name) or 0
    return clock.timestamp(value / 1_000) if 0 < value < LATEST_MILLISECOND else ""


def tokens_in(fields: Json, *names: str) -> int:
    total = 0
    for name in names:
        if isinstance(count := fields.get(name), int) and 0 < count < MOST_TOKENS:
            total += count
    return total


def call_id(name: str, input: Json, process: str = "") -> str:
    """For clients whose hooks name no call: the same in a hook and in the transcript."""
    content = ascii([name, sorted(input.items()), process])
    return f"{name[:40]}-{zlib.crc32(content.encode()):08x}"
