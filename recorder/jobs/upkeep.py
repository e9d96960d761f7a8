"""All that nobody waits for: what the worker does, and `sync` does in the foreground."""

import math
import os
import time
from contextlib import suppress
from pkgutil import resolve_name
from typing import NamedTuple

from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.settings import Settings
from recorder.live import ledger, mailbox, project_folder
from recorder.live.journal import open_journal
from recorder.store import database, error_log
from recorder.store.files import write_private
from recorder.store.locks import locked
from recorder.store.projects import folder_of, project_key

ONCE = math.inf
COMMUNITY = "community.db"
DAMAGED = "library.db.damaged-*"
# install.sh leaves it when a hook has set us up.
WANTED = "backfill-wanted"


class Chore(NamedTuple):
    """Work that belongs to no session. It is named, not imported: most runs need little."""

    function: str
    # It is left out unless the store has such a file.
    needs: str = ""
    # The seconds that it rests once it is done, unless one of these files changes.
    rest: float = 0
    follows: tuple[str, ...] = ()


SEND = Chore("community.outbox:flush", COMMUNITY)
CHORES = {
    "recording": Chore("jobs.syncing:do_all"),
    "meeting excluded repositories": Chore("jobs.upkeep:meet_excluded"),
    "taking over from version 2": Chore("jobs.upkeep:take_over", rest=ONCE),
    "sending the outbox": SEND,
    "fetching withdrawals": Chore("jobs.upkeep:retract_withdrawn", COMMUNITY, 600),
    "fetching known fixes": Chore(
        "jobs.fixes:fetch", COMMUNITY, 120, (COMMUNITY, "repositories.jsonl")
    ),
    "reading imported fixes": Chore("jobs.fixes:take_imported", "library.db", ONCE),
    "applying retention": Chore("jobs.forgetting:expire", rest=24 * 3600),
    "restoring the library": Chore("jobs.finishing:restore_library", DAMAGED),
    "the first backfill": Chore("jobs.upkeep:first_backfill", WANTED, ONCE, (WANTED,)),
    "compiling past sessions again": Chore("jobs.upkeep:recompile", rest=ONCE),
}


def in_background() -> None:
    for doing, chore in CHORES.items():
        with error_log.contained(doing):
            _do(chore, at_once=False)


def in_foreground() -> None:
    """Also what rests, or has failed too often."""
    from recorder.community import outbox

    _run(Chore("jobs.upkeep:retry"))
    for chore in CHORES.values():
        if chore is SEND:
            outbox.flush(force=True)
        else:
            _do(chore, at_once=True)


def _do(chore: Chore, at_once: bool) -> None:
    """The time of a file in `done/` says when it last was."""
    if chore.needs and not any(places.store().glob(chore.needs)):
        return
    name = chore.function.partition(":")[2]

    def is_due() -> bool:
        done = _changed_at(f"done/{name}")
        if not done or any(_changed_at(other) > done for other in chore.follows):
            return True
        # A clock may also have gone back.
        return (at_once and chore.rest != ONCE) or abs(time.time() - done) >= chore.rest

    if not chore.rest:
        _run(chore)
    elif is_due():
        with locked(name, wait=None if at_once else 0) as held:
            if held and is_due():
                _run(chore)
                write_private(places.store() / "done" / name, "")


def _changed_at(name: str) -> float:
    with suppress(FileNotFoundError):
        return (places.store() / name).stat().st_mtime
    return 0


def _run(chore: Chore) -> None:
    function = resolve_name(f"recorder.{chore.function}")
    try:
        function()
    except Exception as error:
        if not database.is_damage(error):
            raise
        database.set_aside_damaged()
        function()


def retry() -> None:
    with open_journal() as journal:
        journal.retry_failed_jobs()


def meet_excluded() -> None:
    """We can follow a checkout through a rename only if we saw it before."""
    for pattern in Settings(lenient=True).exclusions[0].patterns:
        if os.path.lexists(f"{pattern.folder}/.git"):
            project_key(pattern.folder)


def take_over() -> None:
    """Version 2 stored by path. What is at each path today is what it meant."""
    from recorder.community.membership import memberships

    with open_journal() as journal:
        known = journal.places()
    folders = [place.project for place in known]
    folders += [folder_of(membership.project) for membership in memberships()]
    for folder in filter(os.path.isabs, folders):
        project_key(folder)
    for place in known:
        if os.path.isdir(os.path.join(place.project, project_folder.LINK)):
            project_folder.take_in(place)
            project_folder.show(place)


def first_backfill() -> None:
    _backfill(None)
    (places.store() / WANTED).unlink()


def recompile() -> None:
    with open_journal() as journal:
        outdated = journal.outdated_sessions()
    if outdated:
        _backfill(outdated)


def _backfill(only: set[str] | None) -> None:
    from recorder.history.indexing import catch_up
    from recorder.jobs.backfill import backfill

    os.nice(10)
    catch_up()
    backfill(only=only)


def retract_withdrawn() -> None:
    """What was withdrawn from a community also leaves the machines that were told of it.

    A server that fails is asked next time.
    """
    from recorder.community import asking
    from recorder.community.membership import memberships

    joined = {membership.server: membership for membership in memberships()}
    with open_journal() as journal:
        for server in joined.keys() & ledger.servers(journal):
            try:
                log = asking.withdrawals(joined[server])
            except RecorderError as failure:
                error_log.record(f"Withdrawals could not be fetched: {failure}")
                continue
            gone = {item["id"] for item in log if item["gone"]}
            ledger.retract(journal, server, list(gone))
            mailbox.sweep(journal)
