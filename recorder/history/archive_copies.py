"""Compressed copies of files that grow. A copy is replaced whole or not at all."""

import io
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal

import zstandard

from recorder.store.files import replacing

CHUNK_BYTES = 1 << 20
LEVEL = 3
# An empty skippable frame. Reading a copy that was cut off raises nothing, so this tells.
END_MARK = b"\x50\x2a\x4d\x18\0\0\0\0"

# Gives a file's content anew each time.
Content = Callable[[], Iterable[bytes]]
Relation = Literal["same", "grown", "shrunk", "rewritten"]


def chunks(path: Path, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    """The content of a file or of its copy, as far as that is whole."""
    with open(path, "rb") as file:
        if path.suffix != ".zst":
            yield from iter(partial(file.read, size), b"")
            return
        try:
            yield from iter(partial(_unpacking(file).read, size), b"")
        except zstandard.ZstdError:
            return


def write(copy: Path, content: Iterable[bytes]) -> None:
    with replacing(copy) as file:
        _add_frame(file, content)


def update(copy: Path, content: Content) -> Relation:
    """Add to the copy what the content has gained, and tell how the two compare."""
    if not copy.exists():
        write(copy, content())
        return "grown"
    rest = iter(content())
    with open(copy, "rb") as file:
        file.seek(max(copy.stat().st_size - len(END_MARK), 0))
        if file.read() != END_MARK:
            return "rewritten"
        file.seek(0)
        kept = io.BufferedReader(_unpacking(file))
        try:
            for chunk in rest:
                known = kept.read(len(chunk))
                if not chunk.startswith(known):
                    return "rewritten"
                if len(known) < len(chunk):
                    _append(copy, chain([chunk[len(known) :]], rest))
                    return "grown"
            return "shrunk" if kept.read(1) else "same"
        except zstandard.ZstdError:
            return "rewritten"


def _append(copy: Path, content: Iterable[bytes]) -> None:
    with replacing(copy) as file, open(copy, "rb") as earlier:
        shutil.copyfileobj(earlier, file)
        _add_frame(file, content)
        # A power cut must not cost what was safe before.
        file.flush()
        os.fsync(file.fileno())


def _unpacking(file: BinaryIO) -> zstandard.ZstdDecompressionReader:
    return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)


def _add_frame(file: BinaryIO, content: Iterable[bytes]) -> None:
    frame = zstandard.ZstdCompressor(level=LEVEL, write_checksum=True).compressobj()
    for chunk in content:
        file.write(frame.compress(chunk))
    file.write(frame.flush() + END_MARK)
