"""Files: ours are private, and written whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from recorder.core import places

# What `replacing` leaves when it is killed.
UNFINISHED = ".????????????.tmp"


def is_read_only() -> bool:
    """Whether the store is, as from within a client's sandbox."""
    store = places.store()
    there = next(each for each in (store, *store.parents) if os.path.exists(each))
    return not os.access(there, os.W_OK)


def read_within(root: str, path: str, limit: int) -> str:
    """The start of a regular file that really lies under a stranger's `root`; else empty."""
    with suppress(OSError, ValueError):
        real = os.path.realpath(os.path.join(root, path))
        if os.path.isfile(real) and Path(real).is_relative_to(os.path.realpath(root)):
            with open(real, encoding="utf-8-sig", errors="replace") as file:
                return file.read(limit)
    return ""


def private_folder(path: Path) -> Path:
    """Create `path` and its missing parents, all 0700."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def store_folder(*parts: str) -> Path:
    return private_folder(places.store().joinpath(*parts))


def private_opener(path: str, flags: int) -> int:
    """For `open`: 0600, and never through a symlink."""
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)


@contextmanager
def replacing(path: Path, aside: Path | None = None) -> Iterator[BinaryIO]:
    """Build a file aside, then rename it over `path`; a symlink there is replaced."""
    folder = private_folder(path.parent)
    aside = aside or folder / f".{os.urandom(6).hex()}.tmp"
    try:
        with open(aside, "xb", opener=private_opener) as file:
            yield file
        os.replace(aside, path)
    finally:
        aside.unlink(missing_ok=True)


def remove_unfinished(folder: Path, *, deep: bool = True) -> None:
    """It may hold the text of any session. A writer that is still at work would fail."""
    for path in list(folder.glob(f"**/{UNFINISHED}" if deep else UNFINISHED)):
        path.unlink(missing_ok=True)


def write_private(path: Path, content: str) -> None:
    with replacing(path) as file:
        file.write(content.encode())


def append_private(path: Path, content: str) -> None:
    with open(path, "a", opener=private_opener) as file:
        file.write(content)


def file_name(identifier: str) -> str:
    """A safe and distinct file name for any id or path; a UUID stays as it is."""
    kept = "".join(
        letter if letter.isascii() and letter.isalnum() else "-"
        for letter in identifier
    )
    if kept == identifier and 0 < len(kept) <= 80:
        return kept
    from hashlib import sha256

    return f"{kept[-40:].strip('-')}-{sha256(os.fsencode(identifier)).hexdigest()[:12]}"
