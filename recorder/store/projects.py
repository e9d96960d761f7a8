"""Repositories: which folders are one, what they are called, and who may see their memory.

A checkout is one `.git`, with its subfolders and linked worktrees. We recognise it by a
mark that a rename keeps and that neither a clone nor a copy has, and write nothing into
it. Outside git, a folder stands for itself.

repositories.jsonl says which checkout has been seen in which folder, and since when. Its
key is the folder in which we first saw it, with a number if another had that folder
before. So what was stored under a folder's path belongs to its first checkout.
"""

import json
import os
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from recorder.core import clock, places
from recorder.core.errors import RecorderError
from recorder.core.settings import Folders, Settings
from recorder.store import git
from recorder.store.files import append_private, write_private
from recorder.store.locks import locked
from recorder.text.json_text import whole_text

NAME = "repositories.jsonl"
# Claude Code's name for the session's folder. We heed it whichever agent runs us.
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"

Kind = Literal["main", "linked", "plain", "missing"]


class Sighting(NamedTuple):
    folder: str
    since: str
    key: str
    kind: Kind
    # Of its `.git`: the inode, and the nanoseconds within the second in which git made it.
    # Either is 0 where it is not known.
    inode: int = 0
    birth: int = 0
    # The first commit, which tells checkouts apart where that mark alone does not.
    root: str = ""


class Sightings:
    """Each list is in the order of seeing."""

    def __init__(self, lines: list[bytes]) -> None:
        self.all: list[Sighting] = []
        self.by_folder: dict[str, list[Sighting]] = {}
        self.by_key: dict[str, list[Sighting]] = {}
        for line in lines:
            with suppress(ValueError, TypeError):
                sighting = Sighting(*json.loads(line))
                self.all.append(sighting)
                self.by_folder.setdefault(sighting.folder, []).append(sighting)
                self.by_key.setdefault(sighting.key, []).append(sighting)

    def homes(self, key: str) -> list[str]:
        """Where the checkout's main work tree has been."""
        seen = self.by_key.get(key, [])
        return [each.folder for each in seen if each.kind != "linked"]


def sightings() -> Sightings:
    path = places.store() / NAME
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return Sightings([])
    return _read(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _read(path: Path, *stamp: int) -> Sightings:
    return Sightings(path.read_bytes().splitlines())


def work_tree(folder: Path | str) -> Path | None:
    """The top of the work tree around `folder`. A home folder under git is no project's."""
    home = os.path.realpath(Path.home())
    real = Path(os.path.realpath(folder))
    for candidate in (real, *real.parents):
        if str(candidate) == home and candidate != real:
            return None
        # As for git, an empty folder of that name makes no repository.
        if os.path.isfile(candidate / ".git") or os.path.lexists(
            candidate / ".git/HEAD"
        ):
            return candidate
    return None


def _root_commit(folder: Path | str) -> str:
    """The first commit of the default branch, or else of the current one."""
    first = ("rev-list", "--max-parents=0", "--first-parent")
    roots = (git.ask(folder, *first, name, "--") for name in ("origin/HEAD", "HEAD"))
    return next(filter(None, roots), "")


def sighting_of(folder: Path | str, at: str = "") -> Sighting:
    """What is in `folder` now, or what was there at the time `at`."""
    real = Path(os.path.realpath(folder))
    top = work_tree(real)
    seen = [] if os.path.isdir(real) else _last_seen_around(real, top)
    if not seen:
        now = _look(top or real)
        seen = sightings().by_folder.get(now.folder, [])
        seen = seen if seen[-1:] == [now] else [*seen, now]
    earlier = [each for each in seen if not at or each.since <= at]
    return earlier[-1] if earlier else seen[0]


def checkout_around(path: str) -> Sighting | None:
    """Unlike `sighting_of`, this takes a file too, and notes nothing outside git."""
    top = work_tree(path)
    if not os.path.lexists(path) and (seen := _last_seen_around(Path(path), top)):
        return seen[-1] if seen[-1].inode else None
    return _look(top) if top else None


def _checkouts_around(path: str) -> Iterator[Sighting]:
    """The nearest first: a submodule lies in another."""
    while checkout := checkout_around(path):
        yield checkout
        path = os.path.dirname(checkout.folder)
        if path in (checkout.folder, os.path.realpath(Path.home())):
            break


def forget(keys: Collection[str]) -> None:
    with locked(NAME):
        kept = [each for each in sightings().all if each.key not in keys]
        write_private(places.store() / NAME, "".join(map(_line, kept)))


class Place(NamedTuple):
    """A folder in which sessions start, and the key of its repository."""

    project: str
    project_key: str


def place_of(folder: Path | str) -> Place:
    return Place(str(folder), project_key(folder))


def project_key(folder: Path | str, at: str = "") -> str:
    """The key of the user's own checkout around `folder`. It is no path, and stays private.

    It outlasts a rename and a removed worktree. Another clone has another key, also at the
    same path; so for a past session, give the time of its start as `at`.
    """
    if not folder or "\0" in str(folder):
        return ""
    if at and not os.path.isabs(folder):
        # Such as a Windows path: it is another machine's, and not below our own folder.
        return str(folder)
    return sighting_of(folder, at).key


def folder_of(key: str) -> str:
    """Where the repository's main work tree was last seen."""
    homes = sightings().homes(key)
    return whole_text(homes[-1]) if homes else key


def folder_now(project: str, key: str) -> str:
    """A folder that stands for the repository today; "" if another has taken its place."""
    return next(
        (each for each in (project, folder_of(key)) if project_key(each) == key), ""
    )


def name_of(key: str) -> str:
    return Path(folder_of(key)).name.removesuffix(".git") or folder_of(key)


def community_name(folder: Path | str) -> str:
    """The same for each teammate's clone. It grants nothing, since anyone can copy it.

    It asks git, which can take a second in a very long history.
    """
    from hashlib import sha256

    known_by = _root_commit(folder) if work_tree(folder) else ""
    known_by = known_by or name_of(project_key(folder))
    return sha256(known_by.encode()).hexdigest()[:16]


def visible_keys(key: str) -> set[str]:
    """The repositories whose memory a session in this one may be told."""
    shared = Settings(lenient=True).share_memory
    if not shared.patterns or not shared.match([folder_of(key)]):
        return {key}
    known = sightings().by_key
    return {key, *(other for other in known if shared.match([folder_of(other)]))}


def may_be_told(scripted: bool) -> bool:
    """Whether a session gets briefs, offers and fixes."""
    return not scripted or Settings(lenient=True).tell_scripted_runs


class ProjectSettings(Settings):
    """Its exclusions follow repositories: into their worktrees, and through a rename."""

    def __init__(self, project: Path, environment: Mapping[str, str]) -> None:
        super().__init__(project, environment=environment, lenient=True)
        self._environment = environment
        self._judged: dict[str, bool] = {}
        self._own_exclusions = cache(self._read_exclusions)
        # Now, so that a fault in the file at the project's root is raised as its own are.
        for checkout in _checkouts_around(os.path.realpath(project)):
            self.exclusions += self._own_exclusions(checkout)

    def excludes(self, folder: Path | str) -> bool:
        path = str(folder)
        if path not in self._judged:
            self._judged[path] = (
                bool(path) and "\0" not in path and self._excludes(path)
            )
        return self._judged[path]

    def _excludes(self, path: str) -> bool:
        real = os.path.realpath(path)
        names, exclusions = {real, os.path.abspath(path)}, self.exclusions
        for checkout in _checkouts_around(real):
            inside = real.removeprefix(checkout.folder)
            names |= {home + inside for home in sightings().homes(checkout.key)}
            try:
                exclusions = [*exclusions, *self._own_exclusions(checkout)]
            except RecorderError:
                # Its broken file may be meant to exclude this.
                return True
        return any(each.match(names) for each in exclusions)

    def _read_exclusions(self, checkout: Sighting) -> list[Folders]:
        """A worktree heeds its own file, and the main one's, which git may not track."""
        folders = {Path(checkout.folder), Path(folder_of(checkout.key))} - {
            self.project
        }
        return [
            exclusions
            for folder in folders
            for exclusions in Settings(
                folder, environment=self._environment, lenient=True
            ).exclusions[1:]
        ]


def settings_for(
    project: Path | str, environment: Mapping[str, str] = os.environ
) -> Settings:
    """A transcript may name no folder that can exist. Then only the user's own count."""
    if not project or "\0" in str(project):
        return Settings(environment=environment, lenient=True)
    return ProjectSettings(Path(project), environment)


def current_project() -> Path:
    """The folder that a command was run for."""
    return Path(whole_text(os.environ.get(PROJECT_VARIABLE) or os.getcwd()))


def _last_seen_around(missing: Path, top: Path | None) -> list[Sighting]:
    """A removed worktree, or a part of a checkout that has been moved or deleted."""
    by_folder = sightings().by_folder
    for folder in (missing, *missing.parents):
        if folder == top or folder == Path.home():
            break
        seen = by_folder.get(str(folder), [])
        if seen and (folder == missing or seen[-1].kind in ("main", "linked")):
            return seen
    return []


def _look(folder: Path) -> Sighting:
    """Only the first look at a checkout in a folder asks git."""
    if known := _unchanged(folder):
        return known
    main = _main_work_tree(folder)
    # Before the lock, which the main work tree's own sighting takes.
    shared_key = _look(main).key if main else ""
    try:
        with locked(NAME):
            if not (new := _unchanged(folder)):
                new = _identify(folder, shared_key)
                append_private(places.store() / NAME, _line(new))
            return new
    except OSError:
        # The store is full or read-only.
        return _identify(folder, shared_key)


def _line(sighting: Sighting) -> str:
    # The break comes first, so that a torn line spoils no later one.
    return "\n" + json.dumps(sighting)


def _mark(folder: Path | str) -> tuple[int, int]:
    """The `inode` and `birth` of a `.git`, which is a folder, or a file that names one."""
    try:
        return os.lstat(f"{folder}/.git").st_ino or 1, _born(folder) % 1_000_000_000
    except OSError:
        return 0, 0


def _born(folder: Path | str) -> int:
    # Git writes this file once, as it makes a repository.
    name = ".git/description" if _has_own_git(folder) else ".git"
    with suppress(OSError):
        return os.lstat(f"{folder}/{name}").st_mtime_ns
    return 0


def _has_own_git(folder: Path | str) -> bool:
    return os.path.isdir(f"{folder}/.git") and not os.path.islink(f"{folder}/.git")


def _unchanged(folder: Path) -> Sighting | None:
    for last in sightings().by_folder.get(str(folder), [])[-1:]:
        # An inode is given out again, so alone it proves nothing.
        if (last.inode, last.birth) == _mark(folder) and (
            last.birth or _has_root(folder, last)
        ):
            return last
    return None


def _has_root(folder: Path, sighting: Sighting) -> bool:
    return not sighting.root or bool(git.ask(folder, "cat-file", "-t", sighting.root))


def _main_work_tree(folder: Path) -> Path | None:
    """Of a linked worktree. Any folder can name a repository; this one must name it too."""
    if _has_own_git(folder) or not os.path.lexists(folder / ".git"):
        return None
    listed = [
        Path(os.path.realpath(line.removeprefix("worktree ")))
        for line in git.ask(folder, "worktree", "list", "--porcelain").splitlines()
        if line.startswith("worktree ")
    ]
    if folder not in listed[1:]:
        return None
    # For a submodule, git lists its own folder, and a setting there leads on.
    setting = git.ask(folder, "config", "core.worktree")
    named = Path(os.path.realpath(listed[0] / setting))
    agrees = git.ask(named, "rev-parse", "--absolute-git-dir") == str(listed[0])
    return named if agrees else listed[0]


def _identify(folder: Path, shared_key: str) -> Sighting:
    known, mark, is_there = sightings(), _mark(folder), os.path.isdir(folder)
    # Moving a folder into place, or making it, sets this time.
    since = clock.timestamp(folder.stat().st_ctime if is_there else time.time())
    if shared_key:
        return Sighting(str(folder), since, shared_key, "linked", *mark)
    key, number = whole_text(str(folder)), 1
    while key in known.by_key:
        number += 1
        key = f"{whole_text(str(folder))}#{number}"
    if not any(mark):
        return Sighting(str(folder), since, key, "plain" if is_there else "missing")
    new = Sighting(str(folder), since, key, "main", *mark, _root_commit(folder))
    for earlier in reversed(known.all):
        if _is_same(earlier, new):
            return new._replace(key=earlier.key, kind=earlier.kind)
    for last in known.by_folder.get(new.folder, [])[-1:]:
        born = clock.timestamp(_born(folder) / 1e9)
        if last.since < born:
            # Most likely it was made here, and the folder has changed since.
            new = new._replace(since=min(born, since))
        # `git init` carries a folder's past on. A clone does not, unless it was there
        # all along, on a disk that was not mounted.
        was_there = last.kind == "missing" and born < last.since
        if not last.inode and (was_there or not _is_clone(folder)):
            return new._replace(key=last.key)
    return new


def _is_same(earlier: Sighting, new: Sighting) -> bool:
    folder = Path(new.folder)
    if not earlier.inode or earlier.birth != new.birth:
        return False
    if earlier.inode == new.inode:
        return bool(new.birth) or (bool(earlier.root) and _has_root(folder, earlier))
    # Restored from a backup or moved to another disk, unless the original is still there.
    is_copy = any(
        each.folder != new.folder and _mark(each.folder) == (each.inode, each.birth)
        for each in sightings().by_key[earlier.key]
        if each.inode and each.kind == earlier.kind
    )
    return bool(new.birth) and not is_copy and _has_root(folder, earlier)


def _is_clone(folder: Path) -> bool:
    moves = git.ask(folder, "log", "--walk-reflogs", "--format=%gs")
    return moves.rpartition("\n")[2].startswith("clone")
