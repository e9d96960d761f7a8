"""What changed in a session's work trees, as git sees it, and which call changed it.

A snapshot is a tree, written through an index and an object folder of our own, so the
user's index, refs and objects stay as they are. One is taken at the session's start, and
one between turns. A changed file belongs to the command that ran as it last changed.
"""

import json
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple, TypedDict

from recorder.core import clock, places
from recorder.core.actions import Hunk, lines_of
from recorder.core.entries import CONTENT_LIMIT, Call, Written
from recorder.live import owed, project_folder, reach
from recorder.live.draining import settings_of
from recorder.live.journal import Fact, Journal, LiveSession
from recorder.shell.effect import effect_of
from recorder.store import git
from recorder.store.files import file_name, private_folder, write_private
from recorder.store.known_secrets import exit_to
from recorder.store.locks import locked_for
from recorder.store.pauses import OffRecord
from recorder.store.projects import project_key, work_tree
from recorder.store.remembered import Remembered
from recorder.tasks.edits import SECRET_FILE

FILE_SIZE_LIMIT = 2_000_000
TOTAL_SIZE_LIMIT = 20_000_000
# Of uncommitted files beyond this number, a snapshot has only the size and the time.
COPIED_LIMIT = 500
LISTED_LIMIT = 2_000
COMPARED_LIMIT = 500
# Of what commands wrote in one turn: the files, and the characters of their lines.
MOST_WRITTEN, WRITTEN_LIMIT = 200, 200_000
TIMEOUT_SECONDS = 60
# A hook is saved a moment after its command has ended.
HOOK_DELAY_SECONDS = 1
STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}
NOT_COMPARED = "changed, not compared"
SESSION_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\bses_\w{26}"
IDS_CHECKED = 200
# The time of the last event whose changes have been looked at.
LOOKED = Fact[str]("looked")


class Snapshot(TypedDict):
    v: int
    ts: str
    tree: str
    # The uncommitted files that the tree has, and the size and time of the others.
    copied: list[str]
    large: dict[str, list[int]]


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
        index, objects = self._text(
            "rev-parse", "--git-path", "index", "--git-path", "objects"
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

    def kept(self, name: str) -> Snapshot | None:
        path = self._private / f"{name}.json"
        # Version 2.0.0 did not list what it copied.
        return {"copied": []} | json.loads(path.read_bytes()) if path.exists() else None

    def keep(self, name: str, snapshot: Snapshot) -> None:
        write_private(self._private / f"{name}.json", json.dumps(snapshot))

    def take_baseline(self) -> None:
        baseline = self.snapshot(None)
        self.keep("last", baseline | {"large": {}})
        self.keep("baseline", baseline)

    def committed_at(self, ts: str) -> Snapshot:
        """In place of a baseline, for a work tree that we did not see in time."""
        # Git counts whole seconds, and a commit in that very second may be the session's.
        then = f"HEAD@{{{int(clock.seconds(ts)) - 1}}}"
        commit = git.ask(self.folder, "rev-parse", "-q", then) or "HEAD"
        return Snapshot(v=1, ts=ts, tree=commit, copied=[], large={})

    def snapshot(self, baseline: Snapshot | None, *, quickly: bool = False) -> Snapshot:
        """`quickly` passes over what the baseline had no room for, and most of a flood."""
        (self._private / "index.lock").unlink(missing_ok=True)
        (self._private / "index").unlink(missing_ok=True)
        if self._users_index.exists():
            # With its time, by which git knows which of its entries to doubt.
            shutil.copy2(self._users_index, self._private / "index")
        first = set(baseline["copied"] if baseline else ())
        uncopied = set(baseline["large"] if baseline else ())
        options = ("-z", "-t", "--modified", "--others", "--exclude-standard")
        listed = os.fsdecode(self._git("ls-files", *options)).split("\0")[:-1]
        is_new = {line[2:]: line[0] == "?" for line in listed}
        dirty = sorted(
            (name for name in is_new if not (quickly and name in uncopied)),
            key=lambda name: (name not in first, is_new[name], _depth(name)),
        )[: LISTED_LIMIT if quickly else None]
        uncopied |= self._filtered(dirty)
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
            if is_large or name in uncopied or len(copied) >= COPIED_LIMIT + len(first):
                large[name] = [size, changed_at]
            elif not self._leaves_out(name):
                copied.append(name)
                total += size
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        self._git(*update, given=copied)
        return Snapshot(
            v=1, ts=clock.now(), tree=self._tree(), copied=copied, large=large
        )

    def turn_back(self, now: Snapshot, paths: list[str], before: Snapshot) -> None:
        """Have the snapshot that was just taken hold these files as they were before."""
        self._git("reset", "-q", before["tree"], *_pathspecs(paths))
        now["tree"] = self._tree()

    def changed(self, before: Snapshot, now: Snapshot) -> dict[str, Change]:
        """Without their lines."""
        files = self._compared(before, now, "--no-renames")
        for path in {*before["large"], *now["large"]}:
            if before["large"].get(path) != now["large"].get(path):
                files[os.fsencode(path).decode(errors="replace")] = Change(NOT_COMPARED)
        listed = sorted(files, key=_depth)[:LISTED_LIMIT]
        return {path: files[path] for path in listed if not self._leaves_out(path)}

    def detailed(
        self, before: Snapshot, now: Snapshot, files: dict[str, Change]
    ) -> dict[str, Change]:
        """Some of the `changed` files, with their renames and lines."""
        paths = [path for path in files if files[path].status != NOT_COMPARED]
        compared, patch = {}, ""
        # A partial clone may lack the content.
        with suppress(git.GitFailed):
            if paths:
                compared = self._compared(before, now, "-M", *_pathspecs(paths))
                options = ("-M", "-p", "--no-ext-diff", "--no-textconv")
                patch = self._diff(before, now, *options, *_pathspecs(paths))
        sections = re.split(r"(?m)^(?=diff --git )", patch)
        by_heading = {section.partition("\n")[0]: section for section in sections}
        forgotten = OffRecord().sessions
        files = files | compared
        for path, change in compared.items():
            files.pop(change.old_path, None)
            old = change.old_path or path
            section = by_heading.get(f"diff --git a/{old} b/{path}", "")
            is_secret = re.search(SECRET_FILE, path) or re.search(SECRET_FILE, old)
            if not is_secret and not _holds_a_session(section, forgotten):
                files[path] = change._replace(patch=section)
        return files

    def brought_in(self, since: str) -> set[str]:
        """The files that a pull, a merge or a change of branch has changed."""
        options = ("--walk-reflogs", "-100", "--date=unix", "--format=%gd %H %gs")
        log = git.ask(self.folder, "log", *options)
        moves = re.findall(r"(?m)^\S*\{(\d+)\} (\w+) (.*)", log)
        names: set[str] = set()
        for (seconds, new, how), (_, old, _) in pairwise(moves):
            is_own_commit = re.match(r"commit(?! \(merge)", how)
            if int(seconds) >= int(clock.seconds(since)) and not is_own_commit:
                listing = ("-r", "--relative", "--name-only", "-z", old, new)
                names.update(self._text("diff-tree", *listing).split("\0"))
        return names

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
        if before["tree"] == now["tree"]:
            return ""
        trees = before["tree"], now["tree"]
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


class Run(NamedTuple):
    """A call that may have changed files, and when it ran, in seconds."""

    ended: float
    began: float
    call: Call
    is_ours: bool


class Activity:
    """What a session's calls did from `since` on, and those of the sessions beside it.

    Paths are absolute.
    """

    def __init__(self, journal: Journal, session: LiveSession, since: str) -> None:
        self.calls: list[Call] = []
        # The files that calls name as changed: ours with those calls, and the others'.
        self.named: dict[str, list[Call]] = {}
        self.others: set[str] = set()
        self.runs: list[Run] = []
        recent = takewhile(lambda each: each.last_ts >= since, journal.sessions())
        for each in (session, *(other for other in recent if other.id != session.id)):
            self._take(journal, each, since, session)
        self.runs.sort(key=lambda run: run.ended)

    def _take(
        self, journal: Journal, session: LiveSession, since: str, ours: LiveSession
    ) -> None:
        previous = clock.seconds(since)
        for entry in journal.entries_after(session.id, since):
            if isinstance(entry, Written):
                if session is not ours:
                    self.others.add(absolute(session.project, entry.path))
                continue
            began, previous = previous, clock.seconds(entry.ts)
            if not isinstance(entry, Call):
                continue
            if entry.ended > entry.ts:
                began, previous = previous, clock.seconds(entry.ended)
            elif entry.milliseconds is not None:
                took = entry.milliseconds / 1_000 + HOOK_DELAY_SECONDS
                began = max(began, previous - took)
            if _may_change(entry) and session.project_key == ours.project_key:
                self.runs.append(Run(previous, began, entry, session is ours))
            for path in filter(None, (*entry.changed, entry.old_path)):
                path = absolute(session.project, path)
                if session is ours:
                    self.named.setdefault(path, []).append(entry)
                else:
                    self.others.add(path)
            if session is ours:
                self.calls.append(entry)

    def running_as_changed(self, path: str) -> Run | None:
        """Of several, the first to end."""
        moment = changed_at(path)
        return next(
            (run for run in self.runs if run.began <= moment <= run.ended), None
        )

    def is_own(self, path: str) -> bool:
        """For the list of a session's changes, which has those of any command."""
        if path in self.named or path in self.others:
            return path in self.named
        run = self.running_as_changed(path)
        if run:
            return run.is_ours
        # The folder of a deleted file may have changed again since.
        is_gone = not os.path.lexists(path)
        return not self.calls or (is_gone and any(run.is_ours for run in self.runs))

    def writers(self, path: str, status: str) -> list[Call]:
        """Our calls that changed a file, if a command that writes such files is among them."""
        named, run = self.named.get(path, []), self.running_as_changed(path)
        commands = [each.call for each in self.runs if each.is_ours]
        if any(_reaches(effect_of(call.command).restores, path) for call in commands):
            return []
        if run and run.is_ours and reach.may_write(run.call, path):
            found = [run.call]
        elif status == "deleted":
            found = [
                call
                for call in commands
                if _reaches(effect_of(call.command).removes, path)
            ]
        elif named:
            # A later edit hides when the command changed it.
            is_generated = status == "added" and not named[0].created
            found = [
                call
                for call in commands
                if call in named
                or effect_of(call.command).mends
                or (is_generated and reach.may_write(call, path))
            ]
        else:
            found = []
        return [call for call in self.calls if found and call in (*found, *named)]


def absolute(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, os.path.expanduser(path)))


def changed_at(path: str) -> float:
    """To the millisecond, as events are. Of a deleted file, its folder tells."""
    try:
        return os.lstat(path).st_ctime_ns // 1_000_000 / 1_000
    except OSError:
        return changed_at(os.path.dirname(path))


def _may_change(call: Call) -> bool:
    if call.result == "rejected":
        return False
    if call.kind == "command":
        effect = effect_of(call.command)
        return effect.role != "look" or any(part.is_script for part in effect.parts)
    return call.kind == "other" and not call.bookkeeping


def _reaches(names: Iterable[str], path: str) -> bool:
    return any(name == "." or f"/{name}/" in f"{path}/" for name in names)


def look(journal: Journal, session: LiveSession, _task: int = 0) -> None:
    """Between turns: note what commands wrote since the last look, and whether elsewhere."""
    with locked_for("snapshots", session.id):
        looked = journal.fact(session.id, LOOKED) or ""
        since, until = looked or session.first_ts, session.last_ts
        if until <= looked or settings_of(session).excludes(session.project):
            return
        activity = Activity(journal, session, since)
        commands = [run.call for run in activity.runs if run.is_ours]
        marks = [
            (turn, reach.STRAYED) for turn in _strayed(session, activity, commands)
        ]
        written: list[Written] = []
        # What is changed between two turns is the user's, so each turn begins with a look.
        is_resting = session.tracker.is_answered
        with suppress(git.GitFailed):
            if commands or activity.named or not (is_resting or session.ended):
                for tree in work_trees(session):
                    written += _compare(session, tree, activity, since)
        marks += [(entry.turn, reach.CHANGED) for entry in written]
        with locked_for("session", session.id), journal.transaction():
            journal.set_fact(session.id, LOOKED, until)
            if marks and (current := journal.session(session.id)):
                # A turn may have been given its task meanwhile.
                entries = journal.entries_after(session.id, since)
                tasks = {
                    each.call_id: each.task for each in entries if type(each) is Call
                }
                for entry in written:
                    entry.task = tasks.get(entry.calls[-1], entry.task)
                journal.add_entries(current, written)
                for turn, mark in marks:
                    reach.mark(current, mark, turn=turn)
                journal.save(current)


def settled(journal: Journal, session: LiveSession) -> LiveSession:
    """After any look that is owed: another worker may not have come to it yet."""
    if journal.owes(session.id, owed.LOOK):
        look(journal, session)
    return journal.session(session.id) or session


def _strayed(session: LiveSession, activity: Activity, calls: list[Call]) -> set[int]:
    """The turns in which another project changed as a script of ours ran."""
    scripts = [call for call in calls if reach.may_write(call)]
    if not scripts:
        return set()
    from recorder.community.membership import membership_of

    if not membership_of(session.project):
        return set()
    turns = set()
    try:
        for path in reach.files_elsewhere(session, scripts):
            run = activity.running_as_changed(path)
            if run and run.call in scripts and path not in activity.others:
                turns.add(run.call.turn)
    except TimeoutError:
        return {call.turn for call in scripts}
    return turns


def _compare(
    session: LiveSession, tree: WorkTree, activity: Activity, since: str
) -> list[Written]:
    """Take the next snapshot, and give what our commands wrote since the last."""
    baseline, before = tree.kept("baseline"), tree.kept("last")
    if tree.is_entered and not before:
        before = tree.committed_at(since)
    elif not tree.is_entered and not baseline:
        tree.take_baseline()
        return []
    now = tree.snapshot(baseline, quickly=True)
    before = before or now
    files = tree.changed(before, now)
    whole = {path: absolute(tree.folder, path) for path in files}
    # A command that has not ended yet is judged at the next look.
    until = clock.seconds(session.last_ts)
    if late := [path for path in files if changed_at(whole[path]) > until]:
        tree.turn_back(now, late, before)
    writers = {
        path: calls
        for path in files
        if path not in late
        and not (baseline and path in baseline["large"])
        and (calls := activity.writers(whole[path], files[path].status))
    }
    written = []
    if writers and not OffRecord().paused_between(since, clock.now()):
        foreign = tree.brought_in(since)
        own = [path for path in writers if path not in foreign][:MOST_WRITTEN]
        changes = tree.detailed(before, now, {path: files[path] for path in own})
        room = WRITTEN_LIMIT
        for path in sorted(changes, key=lambda path: len(changes[path].patch)):
            change, calls = changes[path], writers[path]
            room -= len(change.patch)
            is_long = room < 0 or len(change.patch) > CONTENT_LIMIT
            is_mixed = whole[path] in activity.others or calls[0].turn != calls[-1].turn
            is_hidden = reach.HIDDEN in session.reach.get(str(calls[-1].turn), ())
            if is_long or is_mixed or is_hidden:
                change = change._replace(patch="")
            if not change.patch:
                # What the calls themselves tell of its lines stands.
                named = activity.named.get(whole[path], ())
                calls = [call for call in calls if call not in named]
            if calls:
                written.append(_entry(session, tree.folder, path, change, calls))
    tree.keep("last", now)
    return written


def _entry(
    session: LiveSession, folder: str, path: str, change: Change, calls: list[Call]
) -> Written:
    exit, remembered = exit_to("record", session.project), Remembered(session.id)

    def cleaned(text: str) -> str:
        return exit.start(remembered.without(text), CONTENT_LIMIT)

    # Each heading gives the line at which the hunk now starts.
    parts = re.split(r"(?m)^@@ -\S+ \+(\d+).*\n", change.patch)
    hunks = []
    for start, body in zip(parts[1::2], parts[2::2], strict=True):
        lines = (line for line in lines_of(body) if not line.startswith("\\"))
        hunk = Hunk(lines=tuple(lines))
        hunks.append((cleaned(hunk.old), cleaned(hunk.new), int(start) or 1))
    return Written(
        ts=calls[-1].ts,
        turn=calls[-1].turn,
        task=calls[-1].task,
        path=cleaned(f"{folder}/{path}"),
        calls=[call.call_id for call in calls],
        created=change.status == "added",
        deleted=change.status == "deleted",
        old_path=change.old_path and cleaned(f"{folder}/{change.old_path}"),
        hunks=hunks,
    )
