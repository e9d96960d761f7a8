"""All that nobody waits for: what the worker does, and `sync` does in the foreground."""

import math
import os
import time
from contextlib import suppress
from pkgutil import resolve_name
from typing import NamedTuple

from recorder.core import places
from recorder.core.settings import Settings
from recorder.live import project_folder
from recorder.live.journal import open_journal
from recorder.store import database, error_log
from recorder.store.files import write_private
from recorder.store.locks import locked
from recorder.store.projects import folder_of, project_key

ONCE = math.inf
COMMUNITY = "community.db"


class Chore(NamedTuple):
    """Work that belongs to no session. It is named, not imported: most runs need little."""

    function: str
    # It is left out unless the store has such a file.
    needs: str = ""
    # The file whose time says when it was last done, and the seconds that it then rests.
    stamp: str = ""
    rest: float = 0
    # A change of one of these files ends the rest.
    follows: tuple[str, ...] = ()


SEND = Chore("community.outbox:flush", COMMUNITY)
CHORES = {
    "recording": Chore("jobs.syncing:do_all"),
    "meeting excluded repositories": Chore("jobs.upkeep:meet_excluded"),
    "taking over from version 2": Chore(
        "jobs.upkeep:take_over", stamp="settled", rest=ONCE
    ),
    "sending the outbox": SEND,
    "fetching withdrawals": Chore(
        "jobs.retracting:retract_withdrawn", COMMUNITY, "retracted", 600
    ),
    "fetching known fixes": Chore(
        "jobs.fixes:fetch",
        COMMUNITY,
        "fixes-fetched",
        120,
        follows=(COMMUNITY, "repositories.jsonl"),
    ),
    "reading imported fixes": Chore(
        "jobs.fixes:take_imported", "library.db", "fixes-imported", ONCE
    ),
    "applying retention": Chore(
        "jobs.forgetting:expire", stamp="expired", rest=24 * 3600
    ),
    "restoring the library": Chore(
        "jobs.finishing:restore_library", "library.db.damaged-*"
    ),
    # install.sh asks for it when a hook set us up.
    "the first backfill": Chore(
        "jobs.upkeep:first_backfill",
        "backfill-wanted",
        "backfilled",
        ONCE,
        follows=("backfill-wanted",),
    ),
    "compiling past sessions again": Chore(
        "jobs.upkeep:recompile", stamp="recompiled", rest=ONCE
    ),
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
    if chore.needs and not any(places.store().glob(chore.needs)):
        return
    if not chore.stamp:
        _run(chore)
    elif _is_due(chore, at_once):
        with locked(chore.stamp, wait=None if at_once else 0) as held:
            if held and _is_due(chore, at_once):
                _run(chore)
                write_private(places.store() / chore.stamp, "")


def _is_due(chore: Chore, at_once: bool) -> bool:
    done = _changed_at(chore.stamp)
    if not done or any(_changed_at(name) > done for name in chore.follows):
        return True
    # A clock may also have gone back.
    return (at_once and chore.rest != ONCE) or abs(time.time() - done) >= chore.rest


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
    (places.store() / "backfill-wanted").unlink()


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
