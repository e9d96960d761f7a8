"""Each session's Markdown summary with its changes, and its line in the project's index."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from recorder import texts
from recorder.core import clock
from recorder.core.entries import Call, Entry, Written
from recorder.live import git_changes, owed, project_folder
from recorder.live.draining import is_excluded
from recorder.live.git_changes import Activity, absolute
from recorder.live.journal import Fact, Journal, LiveSession
from recorder.live.snapshots import Snapshot, WorkTree, snapshot_folder, work_trees
from recorder.reports.story.digest import bullets, yaml_text
from recorder.store import git
from recorder.store.files import file_name, replacing, write_private
from recorder.store.known_secrets import redactor
from recorder.store.locks import locked_for
from recorder.store.pauses import OffRecord
from recorder.store.remembered import Remembered
from recorder.text import json_text
from recorder.text.escaping import fenced

DIFF_LIMIT = 200_000
FILES_SHOWN = 500


class Run(TypedDict):
    """What changed between one start of the session and its end."""

    files: dict[str, str]
    diff: str


RUNS = Fact[dict[str, Run]]("changes")


def take_baseline(journal: Journal, session: LiveSession, _task: int) -> None:
    if session.ended:
        return
    # A session that was resumed at once still owes the changes of its last run.
    if journal.owes(session.id, owed.WRAP_UP):
        _add_changes(journal, session)
    # Without git's account, the files that the session's tools edited are listed.
    with locked_for("snapshots", session.id), suppress(git.GitFailed):
        for tree in work_trees(session):
            if not tree.is_entered and not tree.has("baseline"):
                tree.take_baseline()


def wrap_up(journal: Journal, session: LiveSession, _task: int) -> None:
    if session.ended:
        _add_changes(journal, session)


def scrub(_journal: Journal, session: LiveSession, _task: int) -> None:
    """What an earlier end of the session wrote loses the secrets that were learnt since."""
    folder, remembered = project_folder.locate(session), Remembered(session.id)
    path, index = folder / _path_of(session), folder / project_folder.INDEX
    if not path.is_file() or not index.is_file():
        return
    write_private(path, remembered.without(path.read_text("utf-8", "replace")))
    lines = _by_session(index.read_bytes().splitlines(keepends=True))
    if line := lines.get(_key(session.id)):
        clean = json_text.dumps(remembered.without_in(json_text.loads(line)))
        _rewrite_index(folder, {session.id: clean.encode() + b"\n"})


def forget(
    folder: Path, session_ids: Collection[str], report_files: Collection[str]
) -> None:
    """From one project's folder in the store, but for its log."""
    summary = folder / project_folder.SUMMARY
    if summary.exists():
        front_matter = summary.read_text(errors="replace").partition("\n---")[0]
        if any(f"session_id: {yaml_text(id)}" in front_matter for id in session_ids):
            summary.unlink()
    endings = {f"{file_name(id)}.md" for id in session_ids}
    for path in (folder / project_folder.SESSIONS).glob("*.md"):
        if path.name[len("2000-01-01-") :] in endings:
            path.unlink()
    for path in (folder / project_folder.REPORTS).glob("*.json"):
        if path.name in report_files:
            path.unlink()
    _rewrite_index(folder, dict.fromkeys(session_ids, b""))


def _add_changes(journal: Journal, session: LiveSession) -> None:
    """A resumed session adds the changes of each of its runs."""
    session = git_changes.settled(journal, session)
    with locked_for("snapshots", session.id):
        if session.task and not is_excluded(session):
            last: dict[str, Run] = {}
            with suppress(git.GitFailed):
                last = _runs(journal, session)
            runs = (journal.fact(session.id, RUNS) or {}) | last
            journal.set_fact(session.id, RUNS, runs)
            files = dict.fromkeys(_uncompared(journal, session, last), "edited")
            _write(journal, session, files, runs)
        shutil.rmtree(snapshot_folder(session.id), ignore_errors=True)


def _runs(journal: Journal, session: LiveSession) -> dict[str, Run]:
    """The last run's, in each work tree."""
    # A diff cannot tell paused work from the rest, up to the moment it is taken.
    until = max(session.last_ts, clock.now())
    if OffRecord().touches(session.id, session.first_ts, until):
        return {}
    trees = list(work_trees(session))
    if not trees or not trees[0].has("baseline"):
        return {}
    baseline = trees[0].kept("baseline")
    since = baseline.ts
    activity = Activity(journal, session, max(since, session.first_ts))
    runs = {since: _run(session, trees[0], baseline, activity)}
    for tree in trees[1:]:
        before = tree.committed_at(since)
        runs[f"{since} {tree.folder}"] = _run(session, tree, before, activity)
    return runs


def _run(
    session: LiveSession, tree: WorkTree, before: Snapshot, activity: Activity
) -> Run:
    now = tree.snapshot(before)
    own = {
        path: change
        for path, change in tree.changed(before, now).items()
        if activity.is_own(absolute(tree.folder, path))
        or (change.old_path and activity.is_own(absolute(tree.folder, change.old_path)))
    }
    files, diff = {}, ""
    for path, change in sorted(tree.detailed(before, now, own).items()):
        files[path] = (
            f"renamed from {old}" if (old := change.old_path) else change.status
        )
        if absolute(tree.folder, path) not in activity.others:
            diff += change.patch
    diff = Remembered(session.id).without(diff)
    return {"files": files, "diff": redactor().shorten(diff, DIFF_LIMIT)}


def _uncompared(
    journal: Journal, session: LiveSession, runs: dict[str, Run]
) -> Iterator[str]:
    """The files that calls changed where, or before, git could compare them."""
    last = max(runs, default="~").partition(" ")[0]
    tops = {top: f"{last} {top}" for top in session.work_trees}
    tops[os.path.realpath(session.project)] = last
    # Git shows no edit of a file that it ignores, or that is in a submodule.
    watched = {top: set(git.ask(top, "ls-files", "-vz").split("\0")) for top in tops}
    for entry in journal.entries_since(session.id, 0):
        for path in _changed_by(entry):
            whole = Path(absolute(session.project, path))
            top = next((top for top in tops if whole.is_relative_to(top)), None)
            if not top:
                yield path
                continue
            name = str(whole.relative_to(top))
            is_unseen = f"H {name}" not in watched[top] and os.path.isfile(whole)
            if is_unseen or tops[top] not in runs or entry.ts < last:
                yield name


def _changed_by(entry: Entry) -> Iterable[str]:
    if isinstance(entry, Written):
        return [entry.path]
    return entry.changed if type(entry) is Call and entry.kind == "edit" else ()


def _write(
    journal: Journal, session: LiveSession, files: dict[str, str], runs: dict[str, Run]
) -> None:
    compared = {
        path: word for run in runs.values() for path, word in run["files"].items()
    }
    remembered = Remembered(session.id)
    listed = [
        redactor().redact(remembered.without(f"`{path}`: {word}"))
        for path, word in sorted((files | compared).items())
    ]
    count = len(listed)
    if count > FILES_SHOWN:
        listed[FILES_SHOWN:] = [f"and {count - FILES_SHOWN} more"]
    reports = journal.reports(session.id)[::-1]
    diff = "".join(run["diff"] for run in runs.values())
    text = texts.render(
        "session",
        id=session.id,
        started_at=session.first_ts,
        ended_at=session.last_ts,
        tasks=bullets([f"{report.title} ({report.outcome})" for report in reports]),
        changes=bullets(listed),
        diff=f"## Diff\n\n{fenced(diff, 'diff')}" if diff else "",
    )
    project_folder.write(session, _path_of(session), text + "\n")
    line = {
        "v": 1,
        "session_id": session.id,
        "started_at": session.first_ts,
        "ended_at": session.last_ts,
        "goal": reports[-1].title if reports else "",
        "outcome": reports[-1].outcome if reports else "",
        "tasks": len(reports),
        "files_changed": count,
        "summary": os.path.basename(_path_of(session)),
    }
    encoded = json_text.dumps(line).encode() + b"\n"
    _rewrite_index(project_folder.locate(session), {session.id: encoded})


def _path_of(session: LiveSession) -> str:
    name = f"{session.first_ts[:10]}-{file_name(session.id)}.md"
    return f"{project_folder.SESSIONS}/{name}"


def _key(session_id: str) -> bytes:
    return json_text.dumps(session_id).encode()


def _by_session(lines: list[bytes]) -> dict[bytes, bytes]:
    return {
        line.partition(b'"session_id": ')[2].partition(b', "started_at"')[0]: line
        for line in lines
        if line.endswith(b"\n")
    }


def _rewrite_index(folder: Path, lines: dict[str, bytes]) -> None:
    """Replace or add these sessions' lines. An empty one removes its session's."""
    path = folder / project_folder.INDEX
    old = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    by_session = _by_session(old) | {_key(id): line for id, line in lines.items()}
    new = list(filter(None, by_session.values()))
    if new != old:
        with replacing(path) as file:
            file.writelines(new)
