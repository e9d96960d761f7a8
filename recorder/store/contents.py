"""All that the private store may hold. Its folder may be one that the user shares with us."""

import shutil
from contextlib import suppress

from recorder.core import places
from recorder.store.files import UNFINISHED

FOLDERS = (
    "archive",
    "baselines",
    "done",
    "inbox",
    "locks",
    "mail",
    "projects",
    "remembered",
    "set-aside",
    "shared",
    "site",
)
DATABASES = (
    "community",
    "fixes",
    "index",
    "library",
    "off-record",
    "recording",
    "recurring",
    "server",
    "transcripts",
)
FILES = (
    "backfill-wanted",
    "errors.jsonl",
    "errors.old.jsonl",
    "expired",
    "fix-words",
    "install-failed",
    "install.log",
    "known-secrets.json",
    "library.restored",
    "list-prices.json",
    "paused",
    "preferences.json",
    "repositories.jsonl",
    UNFINISHED,
)


def remove_data() -> None:
    store = places.store()
    for name in FOLDERS:
        shutil.rmtree(store / name, ignore_errors=True)
    for spare in places.spare_inboxes():
        shutil.rmtree(spare, ignore_errors=True)
    endings = ("", "-wal", "-shm", "-journal", ".damaged-*")
    for pattern in (
        *FILES,
        *(f"{name}.db{ending}" for name in DATABASES for ending in endings),
    ):
        for path in store.glob(pattern):
            path.unlink()
    # Unless it is a store in its own right, which has locks.
    if not (places.pause_store() / "locks").exists():
        for pattern in ("paused", "off-record.db*"):
            for path in places.pause_store().glob(pattern):
                path.unlink()
        with suppress(OSError):
            places.pause_store().rmdir()
