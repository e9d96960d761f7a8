"""Locks that die with their process."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from recorder.store.files import private_opener, store_folder


@contextmanager
def locked(name: str, *, wait: float | None = None) -> Iterator[bool]:
    """Hold the named lock. Yields False if it is still taken after `wait` seconds."""
    with open(store_folder("locks") / name, "ab", opener=private_opener) as file:
        if wait is None:
            fcntl.flock(file, fcntl.LOCK_EX)
        yield wait is None or _acquire(file, time.monotonic() + wait)


def _acquire(file: IO[bytes], deadline: float) -> bool:
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.003)
