"""Locks that die with their process."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO

from recorder.store.files import private_opener, store_folder

STRIPES = 128


@contextmanager
def locked(name: str, *, wait: float | None = None) -> Iterator[bool]:
    """Hold the named lock. Yields False if it is still taken after `wait` seconds."""
    with open(store_folder("locks") / name, "ab", opener=private_opener) as file:
        if wait is None:
            fcntl.flock(file, fcntl.LOCK_EX)
        yield wait is None or _acquire(file, time.monotonic() + wait)


def locked_for(kind: str, key: str) -> AbstractContextManager[bool]:
    """Hold the lock of one session or project, and never two of a kind: keys share a
    fixed number of files, so that none is left behind or names what was forgotten."""
    return locked(f"{kind}-{sum(map(ord, key)) % STRIPES}")


def _acquire(file: IO[bytes], deadline: float) -> bool:
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.003)
