"""Our own failures, which `status` shows."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recorder.core import clock, places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.files import append_private, store_folder

SIZE_LIMIT = 1_000_000
MESSAGE_LIMIT = 1_000


def path() -> Path:
    return places.store() / "errors.jsonl"


def record(message: str, where: str = "") -> None:
    """Never raises: a full disk must not turn one failure into two."""
    from recorder.store.known_secrets import redactor

    with suppress(OSError):
        store_folder()
        if path().exists() and path().stat().st_size > SIZE_LIMIT:
            os.replace(path(), path().with_suffix(".old.jsonl"))
        text = redactor().shorten(message, MESSAGE_LIMIT)
        line = json.dumps({"v": 1, "ts": clock.now(), "error": text, "where": where})
        append_private(path(), line + "\n")


def record_exception(doing: str, error: BaseException) -> None:
    if isinstance(error, RecorderError):
        record(f"{doing}: {error}")
        return
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-6:]
    where = " > ".join(
        f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames
    )
    record(f"{doing}: {type(error).__name__}: {error}", where)


@contextmanager
def contained(doing: str) -> Iterator[None]:
    """Log a failure of one step, so that the steps after it still run."""
    try:
        yield
    except Exception as error:
        record_exception(doing, error)


def recent(count: int) -> list[Json]:
    found = []
    with suppress(FileNotFoundError):
        for line in path().read_bytes().splitlines()[-count:]:
            with suppress(ValueError):
                found.append(json.loads(line))
    return found
