"""What a session's commands wrote, as git shows it.

A snapshot is taken between turns. A file that has changed since the last one belongs to
the command that was running as it last changed, if that command writes such files.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from recorder.agents.patches import hunks_of
from recorder.core import clock
from recorder.core.entries import CONTENT_LIMIT, Call, Written
from recorder.live import owed, reach
from recorder.live.draining import is_excluded
from recorder.live.journal import Fact, Journal, LiveSession
from recorder.live.snapshots import (
    NOT_COMPARED,
    Change,
    Snapshot,
    WorkTree,
    snapshot_folder,
    work_trees,
)
from recorder.shell.effect import effect_of
from recorder.store.git import GitFailed
from recorder.store.known_secrets import exit_to
from recorder.store.locks import locked_for
from recorder.store.pauses import OffRecord
from recorder.store.remembered import Remembered
from recorder.tasks.edits import TECHNOLOGIES

# Of what commands wrote in one turn: the files, and the characters of their lines.
MOST_WRITTEN, WRITTEN_LIMIT = 200, 200_000
# A hook is saved a moment after its command has ended.
HOOK_DELAY_SECONDS = 1
# Between a snapshot that is older than this and a prompt, the user may have edited.
STALE_SECONDS = 10
LOG_FILE = r"\.(?:log|out|pid)$"
# Languages in which programs also write out data: dumps, pages and their results.
DATA_SUFFIXES = {"sql", "html", "ipynb"}
# These hold data even where git tracks them.
ROW_SUFFIXES = {"csv", "tsv", "jsonl", "ndjson"}
# The time of the last event whose changes have been looked at.
LOOKED = Fact[str]("looked")


class Run(NamedTuple):
    """A call that may have changed files, and when it ran, in seconds."""

    began: float
    ended: float
    call: Call


class Work:
    """What one session's calls did from `since` on. Paths are absolute."""

    def __init__(self, journal: Journal, session: LiveSession, since: str) -> None:
        self.calls: list[Call] = []
        self.runs: list[Run] = []
        # The files that calls name as changed, and those that git has shown.
        self.named: dict[str, list[Call]] = {}
        self.written: set[str] = set()
        self.turn_starts: dict[int, float] = {}
        # Where nothing says when a call began, it was after the event before it.
        previous = clock.seconds(since)
        for entry in journal.entries_after(session.id, since):
            if isinstance(entry, Written):
                self.written.add(absolute(session.project, entry.path))
                continue
            began, previous = previous, clock.seconds(entry.ts)
            self.turn_starts.setdefault(entry.turn, previous)
            if not isinstance(entry, Call):
                continue
            if entry.ended > entry.ts:
                began, previous = previous, clock.seconds(entry.ended)
            elif entry.milliseconds is not None:
                took = entry.milliseconds / 1_000 + HOOK_DELAY_SECONDS
                began = max(began, previous - took)
            self.calls.append(entry)
            if _may_change(entry):
                self.runs.append(Run(began, previous, entry))
            for path in filter(None, (*entry.changed, entry.old_path)):
                self.named.setdefault(absolute(session.project, path), []).append(entry)


class Activity(Work):
    """A session's work, and what is known of the sessions beside it."""

    def __init__(self, journal: Journal, session: LiveSession, since: str) -> None:
        super().__init__(journal, session, since)
        self.others: set[str] = set()
        self._all_runs = list(self.runs)
        for other in takewhile(lambda each: each.last_ts >= since, journal.sessions()):
            if other.id != session.id:
                theirs = Work(journal, other, since)
                self.others.update(theirs.named, theirs.written)
                self._all_runs += (
                    theirs.runs if other.project == session.project else ()
                )

    def is_own(self, path: str) -> bool:
        """For the list of a session's changes, which has those of any command."""
        if path in self.named or path in self.written or path in self.others:
            return path in self.named or path in self.written
        is_deleted = not os.path.lexists(path)
        for each in self._all_runs if is_deleted else ():
            if _reaches(effect_of(each.call.command).removes, path):
                return each in self.runs
        if run := self._running_as_changed(path):
            return run in self.runs
        # Nothing tells whose it is: a deleted file's folder may have changed again since.
        is_alone = not self.others and self._all_runs == self.runs
        return is_alone and (not self.calls or (is_deleted and bool(self.runs)))

    def writers(self, path: str, status: str) -> list[Call]:
        """Our calls that changed a file, if a command that writes such files is among them."""
        named, last = self.named.get(path, []), self._running_as_changed(path)
        # A later edit or rebase hides when a command changed the file.
        is_generated = (named and status == "added" and not named[0].created) or (
            last and re.search(r"\bgit (?:rebase|pull)\b", last.call.command)
        )
        found = []
        for run in self.runs:
            effect = effect_of(run.call.command)
            if _reaches(effect.restores, path):
                return []
            is_move = status == "renamed" and "mv" in run.call.command.split()
            may_be_it = run == last or is_generated or is_move
            if (
                (may_be_it and reach.may_write(run.call, path))
                or (status == "deleted" and _reaches(effect.removes, path))
                or (named and (effect.mends or run.call in named))
            ):
                found.append(run.call)
        return [call for call in self.calls if found and call in (*found, *named)]

    def _running_as_changed(self, path: str) -> Run | None:
        """Of several, the first to end."""
        running = _running_at(changed_at(path), self._all_runs)
        return min(running, key=lambda run: run.ended, default=None)


def look(journal: Journal, session: LiveSession, _task: int = 0) -> None:
    """Between turns: note what commands wrote since the last look, and whether elsewhere."""
    with locked_for("snapshots", session.id):
        looked = journal.fact(session.id, LOOKED) or ""
        if session.last_ts <= looked or is_excluded(session):
            return
        since = looked or session.first_ts
        activity = Activity(journal, session, since)
        strayed = set(_strayed_turns(session, activity))
        written: list[Written] = []
        # What is changed between two turns is the user's, so each turn begins with a look.
        is_resting = session.tracker.is_answered or session.ended
        is_wrapped_up = session.ended and not snapshot_folder(session.id).exists()
        with suppress(GitFailed):
            if (
                activity.runs or activity.named or not is_resting
            ) and not is_wrapped_up:
                for tree in work_trees(session):
                    written += _look_at(tree, session, activity, since)
        with locked_for("session", session.id), journal.transaction():
            journal.set_fact(session.id, LOOKED, session.last_ts)
            if (written or strayed) and (current := journal.session(session.id)):
                # A turn may have been given its task meanwhile.
                calls = Work(journal, current, since).calls
                tasks = {call.call_id: call.task for call in calls}
                for entry in written:
                    entry.task = tasks[entry.calls[-1]]
                    reach.mark(current, reach.CHANGED, entry.turn)
                for turn in strayed:
                    reach.mark(current, reach.STRAYED, turn)
                journal.add_entries(current, written)
                journal.save(current)


def settled(journal: Journal, session: LiveSession) -> LiveSession:
    """After any look that is owed: another worker may not have come to it yet."""
    if journal.owes(session.id, owed.LOOK):
        look(journal, session)
    return journal.session(session.id) or session


def absolute(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, os.path.expanduser(path)))


def changed_at(path: str) -> float:
    """To the millisecond, as events are. Of a deleted file, its folder tells."""
    try:
        return os.lstat(path).st_ctime_ns // 1_000_000 / 1_000
    except OSError:
        return changed_at(os.path.dirname(path))


def _running_at(moment: float, runs: list[Run]) -> Iterator[Run]:
    return (run for run in runs if run.began <= moment <= run.ended)


def _may_change(call: Call) -> bool:
    if call.result == "rejected":
        return False
    if call.kind == "command":
        effect = effect_of(call.command)
        return effect.role != "look" or any(part.is_script for part in effect.parts)
    return call.kind == "other" and not call.bookkeeping


def _reaches(names: Iterable[str], path: str) -> bool:
    return any(name == "." or f"/{name}/" in f"{path}/" for name in names)


def _strayed_turns(session: LiveSession, activity: Activity) -> Iterator[int]:
    """Those in which another project changed as a script of ours ran."""
    if not (scripts := [run for run in activity.runs if reach.may_write(run.call)]):
        return
    from recorder.community.membership import membership_of

    if not membership_of(session.project):
        return
    try:
        for path in reach.files_elsewhere(session, [run.call for run in scripts]):
            if path not in activity.others:
                running = _running_at(changed_at(path), scripts)
                yield from (run.call.turn for run in running)
    except TimeoutError:
        yield from (run.call.turn for run in scripts)


def _look_at(
    tree: WorkTree, session: LiveSession, activity: Activity, since: str
) -> list[Written]:
    if tree.has("last"):
        before = tree.kept("last")
    elif tree.is_entered:
        before = tree.committed_at(since)
    else:
        if not tree.has("baseline"):
            tree.take_baseline()
        return []
    now = tree.snapshot(before)
    changed = tree.changed(before, now)
    late, writers = [], {}
    for path, change in changed.items():
        # A file's time stays as it was when its folder is moved.
        names = [name for name in (path, change.old_path) if name]
        places = [absolute(tree.folder, name) for name in names]
        found = (activity.writers(whole, change.status) for whole in places)
        if max(map(changed_at, places)) > clock.seconds(session.last_ts):
            late += names
        elif calls := next(filter(None, found), None):
            writers[path] = calls
    if late:
        # A command that has not ended yet is judged at the next look.
        now, tracked = tree.turned_back(now, late, before), tree.tracked(late)
        if not all(_may_be_data(path, [], path in tracked) for path in late):
            # What the user wrote into such a file since then cannot be told apart.
            now = now._replace(ts=before.ts)
    written = []
    if writers and not OffRecord().paused_between(since, clock.now()):
        foreign = tree.brought_in(since)
        own = [path for path in writers if path not in foreign][:MOST_WRITTEN]
        changes = tree.detailed(before, now, {path: changed[path] for path in own})
        written = list(_entries(session, activity, tree, before, changes, writers))
    tree.keep("last", now.without_large())
    return written


def _entries(
    session: LiveSession,
    activity: Activity,
    tree: WorkTree,
    before: Snapshot,
    changes: dict[str, Change],
    writers: dict[str, list[Call]],
) -> Iterator[Written]:
    """Without the lines where those may be data or somebody else's, or are too many."""
    exit, remembered = exit_to("record", session.project), Remembered(session.id)

    def cleaned(text: str) -> str:
        return exit.start(remembered.without(text), CONTENT_LIMIT)

    room, tracked = WRITTEN_LIMIT, tree.tracked(changes)
    for path, change in sorted(changes.items(), key=lambda pair: len(pair[1].patch)):
        # Running a program leaves logs, caches and databases, which are not its work.
        is_binary = "\nBinary files " in change.patch
        if is_binary or change.status == NOT_COMPARED or re.search(LOG_FILE, path):
            continue
        calls, whole = writers[path], absolute(tree.folder, path)
        turn, is_new = calls[-1].turn, change.status == "added"
        room -= len(change.patch)
        is_shown = (
            room >= 0
            and len(change.patch) <= CONTENT_LIMIT
            and not _may_be_data(path, calls, path in tracked and not is_new)
            and whole not in activity.others
            and calls[0].turn == turn
            and activity.turn_starts[turn] < clock.seconds(before.ts) + STALE_SECONDS
            and reach.HIDDEN not in session.reach.get(str(turn), ())
        )
        if not (patch := change.patch if is_shown else ""):
            # What the calls themselves tell of its lines stands.
            calls = [
                call for call in calls if call not in activity.named.get(whole, ())
            ]
        if calls:
            yield Written(
                ts=calls[-1].ts,
                turn=calls[-1].turn,
                path=cleaned(f"{tree.folder}/{path}"),
                calls=[call.call_id for call in calls],
                created=is_new,
                deleted=change.status == "deleted",
                old_path=change.old_path
                and cleaned(f"{tree.folder}/{change.old_path}"),
                hunks=[
                    (cleaned(hunk.old), cleaned(hunk.new), hunk.new_start or 1)
                    for hunk in hunks_of(patch)
                ],
            )


def _may_be_data(path: str, writers: list[Call], was_tracked: bool) -> bool:
    """A program's output, such as an export of customers, must not leave as a diff."""
    if any(call.kind == "edit" for call in writers):
        return False
    suffix = path.rpartition(".")[2].lower()
    if was_tracked:
        return suffix in ROW_SUFFIXES
    return suffix not in TECHNOLOGIES.keys() - DATA_SUFFIXES
