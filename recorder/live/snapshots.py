"""Snapshots of a work tree, and what changed between two of them.

A snapshot is a tree, written through an index and an object folder of our own, so the
user's index, refs and objects stay as they are.
"""

import glob
import json
import os
import re
import shutil
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import filterfalse, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from recorder.core import clock, places
from recorder.live import project_folder
from recorder.live.draining import settings_of
from recorder.live.journal import LiveSession
from recorder.store import git
from recorder.store.files import file_name, private_folder, write_private
from recorder.store.pauses import OffRecord
from recorder.store.projects import project_key, work_tree
from recorder.tasks.edits import SECRET_FILE

FILE_SIZE_LIMIT = 2_000_000
TOTAL_SIZE_LIMIT = 20_000_000
# Of uncommitted files beyond this number, a snapshot has only the size and the time.
COPIED_LIMIT = 500
LISTED_LIMIT = 2_000
COMPARED_LIMIT = 500
SINGLY_COMPARED_LIMIT = 50
TIMEOUT_SECONDS = 60
STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}
NOT_COMPARED = "changed, not compared"
SESSION_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\bses_\w{26}"
IDS_CHECKED = 200


class Snapshot(NamedTuple):
    ts: str
    tree: str
    # The uncommitted files that the tree has, and the size and time of the others.
    copied: Sequence[str] = ()
    large: Mapping[str, list[int]] = {}
    # Files, and folders with their slash, that the next snapshot need not look at.
    skipped: Sequence[str] = ()
    v: int = 1

    def without_large(self) -> "Snapshot":
        """To follow turn by turn, at a cost that a flood of files does not raise."""
        counts = Counter(name.rpartition("/")[0] for name in self.large)
        crowded = []
        for depth in range(max(map(_depth, counts), default=0), -1, -1):
            for folder in [name for name in counts if name and _depth(name) == depth]:
                if counts[folder] >= COPIED_LIMIT:
                    crowded.append(f"{folder}/")
                else:
                    counts[folder.rpartition("/")[0]] += counts[folder]
        is_skipped = _matcher(crowded)
        single = (name for name in self.large if not is_skipped(name))
        return self._replace(large={}, skipped=[*self.skipped, *crowded, *single])


class Change(NamedTuple):
    status: str
    old_path: str = ""
    # Verbatim. Empty where the lines must not be kept, or cannot be had.
    patch: str = ""


def snapshot_folder(session_id: str) -> Path:
    return places.store() / "baselines" / file_name(session_id)


def work_trees(session: LiveSession) -> Iterator["WorkTree"]:
    """The session's folder, and the repository's other work trees that it has entered."""
    for folder in (session.project, *session.work_trees):
        is_there = os.path.isdir(folder) and work_tree(folder)
        if is_there and project_key(folder) == session.project_key:
            yield WorkTree(session, folder)


class WorkTree:
    """Raises GitFailed where git cannot read `folder`. Paths are relative to it."""

    def __init__(self, session: LiveSession, folder: str) -> None:
        self.folder = folder
        self.is_entered = folder != session.project
        name = file_name(folder) if self.is_entered else ""
        self._private = snapshot_folder(session.id) / name
        self._settings = settings_of(session)
        self._real = os.path.realpath(folder)
        ours = (places.store(), places.pause_store(), self._settings.output_dir)
        real_ours = (f"{os.path.realpath(each)}/" for each in ours)
        # The user may have transcripts saved straight into the project.
        self._ours = tuple(
            each for each in real_ours if not f"{self._real}/".startswith(each)
        )
        self._variables: dict[str, str] = {}
        self._prefix, index, objects = self._text(
            "rev-parse", "--show-prefix", "--git-path", "index", "--git-path", "objects"
        ).splitlines()
        self._users_index = Path(folder, index)
        self._variables = {
            "GIT_INDEX_FILE": str(self._private / "index"),
            "GIT_OBJECT_DIRECTORY": str(private_folder(self._private / "objects")),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": json.dumps(
                str(Path(folder, objects)), ensure_ascii=False
            ),
        }
        self._filters = self._switch_off_filters()

    def has(self, name: str) -> bool:
        return (self._private / f"{name}.json").exists()

    def kept(self, name: str) -> Snapshot:
        return Snapshot(**json.loads((self._private / f"{name}.json").read_bytes()))

    def keep(self, name: str, snapshot: Snapshot) -> None:
        write_private(self._private / f"{name}.json", json.dumps(snapshot._asdict()))

    def take_baseline(self) -> None:
        baseline = self.snapshot(Snapshot("", ""))
        self.keep("last", baseline.without_large())
        self.keep("baseline", baseline)

    def committed_at(self, ts: str) -> Snapshot:
        """In place of a baseline, for a work tree that we did not see in time."""
        # Git counts whole seconds, and a commit in that very second may be the session's.
        then = f"HEAD@{{{int(clock.seconds(ts)) - 1}}}"
        return Snapshot(ts, git.ask(self.folder, "rev-parse", "-q", then) or "HEAD")

    def snapshot(self, before: Snapshot) -> Snapshot:
        for leftover in ("index", "index.lock"):
            (self._private / leftover).unlink(missing_ok=True)
        if self._users_index.exists():
            # With its time, by which git knows which of its entries to doubt.
            shutil.copy2(self._users_index, self._private / "index")
        # No tree can hold a conflict, so one side stands for it.
        if sides := os.fsdecode(self._git("ls-files", "-z", "--unmerged")):
            settled = re.sub(r" [123]\t", " 0\t", sides).split("\0")[:-1]
            self._git("update-index", "-z", "--index-info", given=settled)
        dirty = self._dirty(before)
        uncopied = self._filtered(dirty).union(before.large)
        room = min(COPIED_LIMIT + len(before.copied), LISTED_LIMIT)
        leaves_out_folder = cache(self._leaves_out)
        copied: list[str] = []
        large, total = {}, 0
        for name in dirty:
            size, changed_at = 0, 0
            with suppress(FileNotFoundError, NotADirectoryError):
                status = os.lstat(f"{self.folder}/{name}")
                size, changed_at = status.st_size, status.st_mtime_ns
                if stat.S_ISDIR(status.st_mode):
                    continue
            if leaves_out_folder(name.rpartition("/")[0]):
                continue
            is_large = size > FILE_SIZE_LIMIT or total + size > TOTAL_SIZE_LIMIT
            if is_large or name in uncopied or len(copied) >= room:
                large[name] = [size, changed_at]
            elif not self._leaves_out(name):
                copied.append(name)
                total += size
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        self._git(*update, given=copied)
        return Snapshot(clock.now(), self._tree(), copied, large, before.skipped)

    def turned_back(
        self, now: Snapshot, paths: list[str], before: Snapshot
    ) -> Snapshot:
        """The snapshot that was just taken, with these files as they were before."""
        self._git("reset", "-q", before.tree, *_pathspecs(paths))
        return now._replace(tree=self._tree())

    def changed(self, before: Snapshot, now: Snapshot) -> dict[str, Change]:
        """Without their lines, and with only those renames that changed none."""
        files = self._compared(before, now, "--no-renames")
        if gone := [path for path in files if files[path].status == "deleted"]:
            moves = self._compared(before, now, "-M100%", "--diff-filter=R")
            for path, move in moves.items():
                if not any(map(self._leaves_out, (path, move.old_path))):
                    files[path] = move
                    files.pop(move.old_path, None)
            # One that git has come to ignore is still there.
            ignored = ("-z", "--others", "--ignored", "--exclude-standard")
            for path in self._text("ls-files", *ignored, *_pathspecs(gone)).split("\0"):
                files.pop(path, None)
        for path in {*before.large, *now.large}:
            if before.large.get(path) != now.large.get(path):
                files[os.fsencode(path).decode(errors="replace")] = Change(NOT_COMPARED)
        listed = sorted(filterfalse(_matcher(before.skipped), files), key=_depth)
        return {
            path: files[path]
            for path in listed[:LISTED_LIMIT]
            if not self._leaves_out(path)
        }

    def detailed(
        self, before: Snapshot, now: Snapshot, files: dict[str, Change]
    ) -> dict[str, Change]:
        """Some of the `changed` files, with their renames and lines."""
        settled = (NOT_COMPARED, "renamed")
        paths = [path for path in files if files[path].status not in settled]
        compared: dict[str, Change] = {}
        patch, groups = "", [paths]
        for group in filter(None, groups):
            try:
                compared |= self._compared(before, now, "-M", *_pathspecs(group))
                options = ("-M", "-p", "--no-ext-diff", "--no-textconv")
                patch += self._diff(before, now, *options, *_pathspecs(group))
            except git.GitFailed:
                # A partial clone may lack one file's content, and have the others'.
                if group is paths:
                    known = compared or {path: files[path] for path in paths}
                    for path, change in islice(known.items(), SINGLY_COMPARED_LIMIT):
                        groups.append([path, change.old_path or path])
        sections = re.split(r"(?m)^(?=diff --git )", patch)
        by_heading = {section.partition("\n")[0]: section for section in sections}
        forgotten = OffRecord().sessions
        files = dict(files)
        for path in compared.keys() & files.keys():
            change = compared[path]
            files.pop(change.old_path, None)
            old = change.old_path or path
            heading = f"diff --git {_quoted('a', old)} {_quoted('b', path)}"
            section = by_heading.get(heading, "")
            is_secret = re.search(SECRET_FILE, path) or re.search(SECRET_FILE, old)
            if not is_secret and not _holds_a_session(section, forgotten):
                change = change._replace(patch=section)
            files[path] = change
        return files

    def tracked(self, paths: Iterable[str]) -> set[str]:
        """Those of them that are in the user's own index."""
        listed = git.ask(self.folder, "ls-files", "-z", *_pathspecs(paths))
        return set(listed.split("\0"))

    def brought_in(self, since: str) -> set[str]:
        """The files that a pull, a merge or a change of branch has changed."""
        options = ("--walk-reflogs", "-100", "--date=unix", "--format=%gd %H %gs")
        log = git.ask(self.folder, "log", *options)
        moves = re.findall(r"(?m)^\S*\{(\d+)\} (\w+) (.*)", log)
        # Git keeps there the result of a merge that is not committed.
        merged, start = self._users_index.with_name("AUTO_MERGE"), clock.seconds(since)
        is_merging = merged.exists() and merged.stat().st_mtime >= start
        # `git stash` resets so. Its `pop` is a merge too, but of the turn's own work.
        stashes = (int(at) for at, _, how in moves if how == "reset: moving to HEAD")
        is_merging = is_merging and max(stashes, default=0) < int(start)
        spans = [("HEAD", merged.name if is_merging else "HEAD")]
        for (seconds, new, how), (_, old, _) in pairwise(moves):
            is_own_commit = re.match(r"commit(?! \(merge)", how)
            if int(seconds) >= int(start) and not is_own_commit:
                # Moves in a row count as one: a rebase takes our commits away and back.
                # Any other move of the first second may be from before `since`.
                is_sure = int(seconds) > int(start) or re.match(r"[^:]*\):", how)
                is_joined = is_sure and spans[-1][0] == new
                spans.append((old, spans.pop()[1] if is_joined else new))
        listing = ("diff-tree", "-r", "--relative", "--name-only", "-z")
        names = "".join(git.ask(self.folder, *listing, *span, "--") for span in spans)
        return set(names.split("\0"))

    def _dirty(self, before: Snapshot) -> list[str]:
        """Those that most deserve a copy come first: as before, and then the tracked."""
        folders = (self._prefix + name for name in before.skipped if name[-1] == "/")
        unwalked = (f"--exclude=/{glob.escape(folder)}" for folder in folders)
        options = ("-z", "-t", "--modified", "--others", "--exclude-standard")
        listed = os.fsdecode(self._git("ls-files", *options, *unwalked)).split("\0")
        is_new = {line[2:]: line[0] == "?" for line in listed[:-1]}
        first = set(before.copied)
        return sorted(
            filterfalse(_matcher(before.skipped), is_new),
            key=lambda name: (name not in first, is_new[name], _depth(name)),
        )

    def _leaves_out(self, name: str) -> bool:
        path = f"{self._real}/{name}"
        return (
            f"{path}/".startswith(self._ours)
            or project_folder.LINK in name.split("/")
            or self._settings.excludes(path)
        )

    def _compared(
        self, before: Snapshot, now: Snapshot, *options: str
    ) -> dict[str, Change]:
        listing = self._diff(before, now, "--name-status", "-z", *options)
        fields = iter(listing.split("\0")[:-1])
        files = {}
        for letters in fields:
            status = STATUSES.get(letters[0], "modified")
            old_path = next(fields) if status == "renamed" else ""
            files[next(fields)] = Change(status, old_path)
        return files

    def _diff(self, before: Snapshot, now: Snapshot, *options: str) -> str:
        if before.tree == now.tree:
            return ""
        trees = before.tree, now.tree
        return self._text("diff-tree", "-r", "--relative", *trees, *options)

    def _tree(self) -> str:
        return self._text("write-tree", "--missing-ok").strip()

    def _switch_off_filters(self) -> set[str]:
        """Their names. A filter is a program, and some write into the user's `.git`."""
        keys = os.fsdecode(self._git("config", "--list", "--name-only"))
        names = set(re.findall(r"(?m)^filter\.(.*)\.\w+$", keys))
        settings = {
            f"filter.{name}.{key}": ""
            for name in names
            for key in ("clean", "process", "required")
        }
        settings["core.bigFileThreshold"] = str(FILE_SIZE_LIMIT)
        self._variables["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, (key, value) in enumerate(settings.items()):
            self._variables[f"GIT_CONFIG_KEY_{number}"] = key
            self._variables[f"GIT_CONFIG_VALUE_{number}"] = value
        return names

    def _filtered(self, names: list[str]) -> set[str]:
        """Such a file may be encrypted in the repository, and plain in the work tree."""
        if not self._filters:
            return set()
        answer = self._git("check-attr", "-z", "--stdin", "filter", given=names)
        fields = os.fsdecode(answer).split("\0")
        pairs = zip(fields[::3], fields[2::3], strict=False)
        return {name for name, value in pairs if value in self._filters}

    def _text(self, *arguments: str) -> str:
        return self._git(*arguments).decode(errors="replace")

    def _git(self, *arguments: str, given: Iterable[str] = ()) -> bytes:
        return git.run(
            self.folder,
            *arguments,
            given=b"".join(os.fsencode(name) + b"\0" for name in given),
            variables=self._variables,
            timeout=TIMEOUT_SECONDS,
        )


def _pathspecs(paths: Iterable[str]) -> list[str]:
    return ["--", *(f":(literal){path}" for path in islice(paths, COMPARED_LIMIT))]


def _quoted(side: str, path: str) -> str:
    """As in the heading of a diff."""
    quoted = json.dumps(f"{side}/{path}", ensure_ascii=False)
    return quoted if "\\" in quoted else quoted[1:-1]


def _matcher(names: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path is one of these files, or in one of these folders."""
    files, folders = set(names), tuple(name for name in names if name[-1] == "/")
    return lambda path: path in files or path.startswith(folders)


def _depth(path: str) -> int:
    """A person's files lie nearer the top than data and what a build leaves."""
    return path.count("/")


def _holds_a_session(section: str, forgotten: set[str]) -> bool:
    """An export, a shared page or a transcript, which `forget` could not reach here."""
    from recorder.history.archive import folders as archive

    named = dict.fromkeys(re.findall(SESSION_ID, section))
    return any(
        id in forgotten or archive.folder_of(id).exists()
        for id in islice(named, IDS_CHECKED)
    ) or bool(re.match(rf".*session-(?:{SESSION_ID})", section))
