"""Where each turn's calls went, which decides what a community may get of a task unasked.

`follow` reads that from a call's words. What git shows is added by git_changes.py.
"""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from recorder.agents.paths import EMBEDDED, CallPaths
from recorder.core import actions
from recorder.core.entries import Answer, Call, Entry, Goal, Message, StateChange
from recorder.core.events import ToolCall
from recorder.live.journal import LiveSession
from recorder.shell.effect import effect_of
from recorder.store import git, projects
from recorder.store.pauses import OffRecord
from recorder.store.projects import project_key, work_tree

# It read, searched or built the session's repository; it changed files there.
TOUCHED, CHANGED = "touched", "changed"
# It changed something else; some of its calls were kept off the record.
STRAYED, HIDDEN = "strayed", "hidden"
# A loose temporary file, an agent's scratch folder, or its own plans and notes.
NO_PROJECTS = (
    r"(?:/private)?(?:/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/T)/(?:[^/]+$|claude[^/]*/)"
    r"|/tmp$|.*/\.[\w-]+/(?:plans|projects|memory|memories|tmp|session-state)/"
)
# With no path, these look at the folder in which they run.
LOOK_AROUND = ("git", "ls", "rg", "grep", "find", "tree")
WRITING_TOOL = (
    r"(?i)write|edit|create|move|replace|insert|delete|append|rename|format|generate"
)
SCRIPT_WORDS, SCRIPT_LIMIT = 20, 100_000
SEARCH_SECONDS = 5
# macOS asks the user's leave for a look into these.
GUARDED = ("Desktop", "Documents", "Downloads")


def follow(session: LiveSession, call: ToolCall, cwd: str) -> None:
    _enter(session, cwd)
    paths = CallPaths(call, cwd)
    is_here = _is_own(session, paths.folder)
    touches = any(_is_own(session, path) for path in paths.named)
    looks_around = False
    written = paths.written if call.result == "ok" else []
    match paths.action:
        case actions.Search(within="text" | "names"):
            looks_around = True
        case actions.Other() if re.search(WRITING_TOOL, call.name):
            written = paths.named
        case actions.Run(command=command):
            effect = effect_of(command)
            looks_around = any(part.words[0] in LOOK_AROUND for part in effect.parts)
            looks_around |= bool(effect.reads)
            touches |= is_here and bool(effect.proves)
            # One that failed may have written before it did.
            written = list(paths.written)
            changes_here = effect.commits or (effect.changes_files and not written)
            if changes_here or (effect.role != "look" and not is_here):
                written.append(paths.folder)
            if any(part.role != "look" or part.is_script for part in effect.parts):
                written += [path for path in paths.named if _is_others(session, path)]
    if touches or (looks_around and is_here and not paths.named):
        mark(session, TOUCHED)
    for path in written:
        if not _is_own(session, path):
            if not re.match(NO_PROJECTS, path):
                mark(session, STRAYED)
        elif call.result == "ok":
            mark(session, CHANGED)


def mark(session: LiveSession, what: str, turn: int | None = None) -> None:
    """By default, the running turn."""
    name = str(session.tracker.turn if turn is None else turn)
    implied = [TOUCHED] if what == CHANGED else []
    session.reach[name] = sorted({*session.reach.get(name, ()), what, *implied})


def may_write(call: Call, path: str = "") -> bool:
    """That file; with no path, files that the call does not name."""
    if call.command:
        return effect_of(call.command).may_write(path)
    return bool(re.search(WRITING_TOOL, call.tool))


def files_elsewhere(session: LiveSession, calls: list[Call]) -> Iterator[str]:
    """The user's other work that these calls' scripts may have changed: what a script
    names, and the repositories that we know, or that lie beside this one or at home.

    Raises TimeoutError if they are too many.
    """
    for call in calls:
        yield from _named_in_scripts(session, call)
    top, home = _checkout(session.project)[0] or session.project, Path.home()
    seen = projects.sightings().all
    folders = {Path(each.folder) for each in seen if each.inode}
    for parent in {Path(top).parent, home}:
        with suppress(OSError):
            folders.update(
                each for each in parent.iterdir() if each.name not in GUARDED
            )
    folders -= {Path(each.folder) for each in seen if each.key == session.project_key}
    deadline = time.monotonic() + SEARCH_SECONDS
    for folder in folders:
        # Settings and tools, which are kept under git too, change by themselves.
        is_work = "/." not in str(folder) and not home.is_relative_to(folder)
        if is_work and os.path.lexists(folder / ".git"):
            options = ("-z", "--cached", "--others", "--exclude-standard")
            for name in git.ask(folder, "ls-files", *options).split("\0")[:-1]:
                if time.monotonic() > deadline:
                    raise TimeoutError
                if not f"{folder}/{name}/".startswith(f"{top}/"):
                    yield f"{folder}/{name}"


def _named_in_scripts(session: LiveSession, call: Call) -> Iterator[str]:
    def placed(path: str) -> str:
        path = os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", path))
        return os.path.normpath(os.path.join(session.project, path))

    for script in map(placed, call.command.split()[:SCRIPT_WORDS]):
        # A binary file is no script.
        with suppress(OSError, ValueError):
            if os.path.isfile(script) and os.path.getsize(script) < SCRIPT_LIMIT:
                named = map(placed, re.findall(EMBEDDED, Path(script).read_text()))
                there = filter(os.path.exists, named)
                yield from (path for path in there if _is_others(session, path))


def may_search(session: LiveSession, entries: Sequence[Entry]) -> bool:
    """Whether a task's request may be sent to the repository's community."""
    marks = _marks(session, entries)
    return TOUCHED in marks and marks.isdisjoint((STRAYED, HIDDEN))


def may_submit(session: LiveSession, entries: Sequence[Entry]) -> bool:
    """Whether a task is a solution of its repository, and nothing else."""
    marks = _marks(session, entries)
    is_solution = CHANGED in marks or _repairs_a_command(entries)
    return is_solution and marks.isdisjoint((STRAYED, HIDDEN))


def without_asides(session: LiveSession, entries: Sequence[Entry]) -> list[Entry]:
    """A task may hold a turn about anything. Only what it says of the outcome is kept of
    a turn that neither touched the repository nor ran a program that works there."""
    own = {int(turn) for turn, marks in session.reach.items() if TOUCHED in marks}
    own |= {
        call.turn
        for call in entries
        if isinstance(call, Call)
        and (_working_programs(call) or _edits_inside(call))
        and STRAYED not in session.reach.get(str(call.turn), ())
    }
    kept: list[Entry] = []
    for entry in entries:
        if isinstance(entry, Goal) and entry.turn - 1 not in own:
            entry = entry.replaced(earlier_reply="")
        is_neutral = entry.source == "note" or isinstance(entry, StateChange)
        if entry.turn in own or is_neutral:
            kept.append(entry)
        elif isinstance(entry, Message | Goal):
            # By its ids, the client's title for it would be found.
            kept.append(entry.replaced(content="", event_id="", prompt_id=""))
        elif isinstance(entry, Answer):
            kept.append(entry.replaced(content=""))
    return kept


def _marks(session: LiveSession, entries: Sequence[Entry]) -> set[str]:
    turns = {str(entry.turn) for entry in entries if isinstance(entry, Message | Call)}
    marks = {mark for turn in turns for mark in session.reach.get(turn, ())}
    paused = OffRecord().turns.get(session.id, ())
    if any(isinstance(each, Message) and each.prompt_id in paused for each in entries):
        marks.add(HIDDEN)
    return marks


def _repairs_a_command(entries: Sequence[Entry]) -> bool:
    """One that does work failed, and its program then succeeded."""
    failed: set[str] = set()
    for call in entries:
        if isinstance(call, Call) and call.result != "rejected":
            if not call.ok:
                failed |= _working_programs(call)
            elif failed & _working_programs(call):
                return True
    return False


def _edits_inside(call: Call) -> bool:
    """A turn that version 2 recorded has no marks, and only this shows its work."""
    inside = (path for path in call.changed if not path.startswith(("/", "~", "../")))
    return call.kind == "edit" and any(inside)


def _working_programs(call: Call) -> set[str]:
    parts = effect_of(call.command).parts
    return {part.words[0] for part in parts if part.role != "look"}


def _enter(session: LiveSession, cwd: str) -> None:
    """Note a worktree of the session's repository that it works in."""
    if cwd and cwd != session.project and "\0" not in cwd:
        top, key = _checkout(cwd)
        known = (_checkout(session.project)[0], *session.work_trees)
        if key == session.project_key and top not in known:
            session.work_trees.append(top)


def _is_own(session: LiveSession, path: str) -> bool:
    top, key = _checkout(_folder_at(path))
    if top:
        return key == session.project_key
    folders = (session.project, *session.work_trees)
    return any(f"{path}/".startswith(folder.rstrip("/") + "/") for folder in folders)


def _is_others(session: LiveSession, path: str) -> bool:
    """Other work of the user's: a repository or a document, and no tool or cache."""
    if _is_own(session, path) or "/." in path or "/bin/" in path:
        return False
    is_document = path.startswith(os.path.expanduser("~/"))
    return is_document or bool(_checkout(_folder_at(path))[0])


def _folder_at(path: str) -> str:
    return path if os.path.isdir(path) else os.path.dirname(path)


@lru_cache(maxsize=1_024)
def _checkout(folder: str) -> tuple[str, str]:
    """The top of the work tree and its key, for as long as one worker runs."""
    top = work_tree(folder)
    return (str(top), project_key(top)) if top else ("", "")
