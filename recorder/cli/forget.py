"""forget."""

from __future__ import annotations

import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from recorder import texts
from recorder.cli.history import caught_up
from recorder.cli.recording import catch_up
from recorder.cli.session_options import source_options
from recorder.core import ids
from recorder.core.errors import RecorderError
from recorder.history.sessions import History
from recorder.live import project_folder
from recorder.live.journal import open_journal
from recorder.store import projects
from recorder.store.projects import Place, current_project, folder_of, name_of, place_of
from recorder.text.prose import counted

if TYPE_CHECKING:
    from recorder.jobs.forgetting import Known


@click.command("forget")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--project",
    metavar="FOLDER",
    help="All sessions of a project, subfolder or worktree: its path or name.",
)
@click.option(
    "--yes", "--force", "-y", is_flag=True, help="Do not ask, even on a terminal."
)
@source_options
def forget_command(ids: tuple[str, ...], project: str | None, yes: bool) -> None:
    """Remove sessions from everything that we keep, for good.

    Example: session-recorder forget 3f2a
    """
    from recorder.jobs import forgetting

    if not ids and not project:
        raise RecorderError(
            "give a session's ID or --project. `session-recorder list` shows both."
        )
    catch_up()
    with caught_up() as history:
        known = forgetting.known_sessions()
        chosen = {_session(history, known, name) for name in ids}
    if project:
        chosen |= _project_sessions(known, project)
    count = counted(len(chosen), "session")
    if not yes and sys.stdin.isatty():
        click.confirm(f"Forget {count} for good?", abort=True)
    # A project that was renamed before the upgrade is found only by being named.
    for folder in (str(current_project()), project or "."):
        if os.path.isdir(Path(folder, project_folder.LINK)):
            project_folder.take_in(place_of(os.path.realpath(folder)))
    forgetting.forget(chosen)
    click.echo(texts.render("forgotten", count=count))


def _session(history: History, known: dict[str, Known], name: str) -> str:
    """As other commands read an ID, but also a session that only the hooks saw."""
    if ids.is_latest(name) and known:
        if history.list(limit=1):
            return history.resolve(name, str(current_project())).id
        return max(known, key=lambda each: known[each].last_ts)
    every = {each.id for each in history.list(subagents=True)}.union(known)
    with open_journal() as journal:
        return journal.session_named(name, every)


def _project_sessions(known: dict[str, Known], wanted: str) -> set[str]:
    """Unlike the filter of `list`, a part of a name is not enough."""
    if chosen := _sessions_in(known, os.path.realpath(os.path.expanduser(wanted))):
        return chosen
    places = {
        (each.project, each.project_key) for each in known.values() if each.project_key
    }
    meant = {folder_of(key) for _, key in places if name_of(key) == wanted}
    meant |= {os.path.realpath(path) for path, _ in places if Path(path).name == wanted}
    if len(meant) != 1:
        raise RecorderError(
            f'"{wanted}" names {len(meant)} projects, not one. '
            "Give its whole path, as `session-recorder list --json` shows it."
        )
    return _sessions_in(known, meant.pop())


def _sessions_in(known: dict[str, Known], path: str) -> set[str]:
    """A repository's, wherever it has been; of a subfolder or a worktree, only its own."""
    sighted = projects.checkout_around(path)
    key = sighted.key if sighted else ""
    is_whole = bool(sighted and sighted.kind == "main" and sighted.folder == path)

    @cache
    def is_inside(place: Place) -> bool:
        folders = (os.path.realpath(place.project), project_folder.moved_to(place))
        return any(Path(folder).is_relative_to(path) for folder in folders)

    located = {id: each for id, each in known.items() if each.project_key}
    own = {
        id
        for id, (project, its_key, _) in located.items()
        if its_key == key and (is_whole or is_inside(Place(project, key)))
    }
    # Else what ran in this very folder: outside git, or in a clone that is gone.
    return own or {
        id
        for id, (project, its_key, _) in located.items()
        if path in (folder_of(its_key), os.path.realpath(project))
    }
