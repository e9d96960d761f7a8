"""Uninstalling. It needs only the standard library, so that it can remove a broken install."""

import argparse
import shutil
import sqlite3
import sys
from contextlib import suppress

from recorder.agents import registry
from recorder.agents.installing import HOOK, SILENT_HOOK
from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.history.markdown import saved
from recorder.installing.environment import runtime
from recorder.installing.registration import (
    command_is_ours,
    command_path,
    plugin_folder,
)
from recorder.live import project_folder
from recorder.live.journal import NAME, open_journal
from recorder.store.files import UNFINISHED, write_private
from recorder.store.locks import locked
from recorder.store.processes import is_running
from recorder.store.projects import Place

WORKER_SECONDS = 60
# The question, and the closing words.
KEEPING = (
    "Remove the session-recorder plugin, command and environment? Your records stay.",
    "session-recorder is removed; restart any running agent. Your records are still in {store} and in your projects.",
)
DELETING = (
    "Remove session-recorder, and DELETE all its records, in {store} and in your projects?",
    "session-recorder and its records are removed; restart any running agent. Your settings files are left.",
)

# All that the private store may hold, also from earlier versions. Its folder may be one
# that the user shares with us.
FOLDERS = (
    "archive",
    "baselines",
    "done",
    "fetched",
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
    "recompiled",
    "repositories.jsonl",
    "retracted",
    "revoked-*.json",
    "settled",
    "withdrawn-*.json",
    UNFINISHED,
)


def uninstall(*, force: bool, remove_data: bool) -> None:
    store, hook = places.store(), plugin_folder() / HOOK
    question, closing = DELETING if remove_data else KEEPING
    if not force and not _agrees(question.format(store=store)):
        raise RecorderError("nothing was removed. Answer y, or give --force.")
    for name in registry.NAMES:
        if left_to_do := registry.installer(name, plugin_folder()).uninstall():
            print(left_to_do)
    # A running client keeps calling a removed plugin, which would set itself up again.
    if has_hook := hook.exists():
        write_private(hook, SILENT_HOOK)
    # A worker that is still at work would write again what we remove.
    for lock in sorted(store.glob("locks/*")):
        with locked(lock.name, wait=WORKER_SECONDS):
            pass
    clients, folders = _clients_and_places()
    if command_is_ours():
        command_path().unlink()
    if remove_data:
        _remove_data(folders)
    shutil.rmtree(runtime(), ignore_errors=True)
    print(closing.format(store=store))
    is_packaged = places.plugin().is_relative_to(places.PACKAGE)
    if is_packaged and not places.PACKAGE.resolve().is_relative_to(runtime().resolve()):
        print(
            f"The Python package itself stays, in {sys.prefix}. Remove it as you "
            "installed it, such as with `pip uninstall session-recorder`."
        )
    if has_hook and any(map(is_running, clients)):
        write_private(hook, SILENT_HOOK)
        print(
            "So that the running session shows no hook errors, an empty hook stays in "
            f"{runtime()}. Delete that folder afterwards."
        )
    with suppress(OSError):
        store.rmdir()


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


def _clients_and_places() -> tuple[list[int], list[Place]]:
    """The process ids of open sessions, and all projects, if the journal can tell."""
    if (places.store() / NAME).exists():
        with suppress(sqlite3.Error, RecorderError), open_journal() as journal:
            clients = (session.client_pid for session in journal.open_sessions())
            return list(filter(None, clients)), journal.places()
    return [], []


def _remove_data(folders: list[Place]) -> None:
    with suppress(sqlite3.Error, RecorderError):
        for place in folders:
            project_folder.remove(place)
    with suppress(sqlite3.Error, RecorderError):
        saved.forget_all()
    _empty_store()


def main() -> None:
    parser = argparse.ArgumentParser("uninstall.sh")
    parser.add_argument("--force", action="store_true", help="do not ask")
    parser.add_argument("--remove-data", action="store_true", help="delete all records")
    try:
        uninstall(**vars(parser.parse_args()))
    except (RecorderError, OSError) as error:
        sys.exit(f"uninstall.sh: {error}")


def _empty_store() -> None:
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
