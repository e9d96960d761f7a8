"""Each session's Markdown summary with its changes, and its line in the project's index."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import TypedDict

from recorder import texts
from recorder.core import clock, places
from recorder.core.entries import Call
from recorder.history.archive import folders as archive
from recorder.live import owed, project_folder
from recorder.live.draining import settings_of
from recorder.live.git_changes import Snapshots
from recorder.live.journal import Fact, Journal, LiveSession
from recorder.reports.story.digest import bullets, yaml_text
from recorder.shell.effect import effect_of
from recorder.store.files import file_name, replacing
from recorder.store.git import GitFailed
from recorder.store.known_secrets import redactor
from recorder.store.pauses import OffRecord
from recorder.store.projects import project_key, work_tree
from recorder.store.remembered import Remembered
from recorder.text import json_text
from recorder.text.escaping import fenced

DIFF_LIMIT = 200_000
FILES_SHOWN = 500
SESSION_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\bses_\w{26}"
IDS_CHECKED = 200


class Run(TypedDict):
    """What changed between one start of the session and its end."""

    files: dict[str, str]
    diff: str


RUNS = Fact[dict[str, Run]]("changes")


def snapshot_folder(session_id: str) -> Path:
    return places.store() / "baselines" / file_name(session_id)


def take_baseline(journal: Journal, session: LiveSession, _task: int) -> None:
    # A session that was resumed at once still owes the changes of its last run.
    if not session.ended and journal.owes(session.id, owed.WRAP_UP):
        _add_changes(journal, session)
    # Without git's account, the files that the session's tools edited are listed.
    with suppress(GitFailed):
        snapshots = None if session.ended else _snapshots(session, session.project)
        if snapshots and not snapshots.baseline.exists():
            snapshots.take_baseline()


def wrap_up(journal: Journal, session: LiveSession, _task: int) -> None:
    if session.ended:
        _add_changes(journal, session)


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


class Authorship:
    """Which changes of a work tree are one session's, when others worked there too."""

    def __init__(self, journal: Journal, session: LiveSession, since: str) -> None:
        self._since = since
        calls = [call for call in _calls(journal, session) if call.ts >= since]
        self.own = _edited(session, calls)
        self.others: set[str] = set()
        # When each call that may have changed files ended, and whether it was ours.
        self._commands = [(call.ts, True) for call in calls if _may_change(call)]
        self._only_read_or_edited = bool(calls) and not self._commands
        recent = journal.sessions(session.project_key)
        for other in takewhile(lambda each: each.last_ts >= since, recent):
            if other.id != session.id:
                theirs = [call for call in _calls(journal, other) if call.ts >= since]
                self.others |= _edited(other, theirs)
                if other.project == session.project:
                    changing = filter(_may_change, theirs)
                    self._commands += [(call.ts, False) for call in changing]
        self._commands.sort()

    def is_own(self, path: str) -> bool:
        if path in self.own:
            return True
        if path in self.others or self._only_read_or_edited:
            return False
        # Of a deleted file, the folder tells when it went.
        there = next(filter(os.path.lexists, (Path(path), *Path(path).parents)))
        changed_at = clock.timestamp(there.lstat().st_ctime)
        later = (is_ours for ts, is_ours in self._commands if ts >= changed_at)
        return changed_at >= self._since and next(later, True)


def _calls(journal: Journal, session: LiveSession) -> Iterator[Call]:
    for task in range(session.tracker.task_count + 1):
        entries = journal.entries(session.id, task)
        yield from (entry for entry in entries if isinstance(entry, Call))


def _edited(session: LiveSession, calls: list[Call]) -> set[str]:
    paths = [path for call in calls for path in (*call.changed, call.old_path) if path]
    return {_absolute(session.project, path) for path in paths}


def _absolute(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, os.path.expanduser(path)))


def _may_change(call: Call) -> bool:
    if call.kind == "command":
        return effect_of(call.command).role != "look"
    return call.kind == "other" and not call.bookkeeping


def _snapshots(session: LiveSession, folder: str) -> Snapshots | None:
    if not work_tree(folder) or project_key(folder) != session.project_key:
        return None
    settings = settings_of(session)
    ours = (places.store(), places.pause_store(), settings.output_dir)
    real_ours = tuple(f"{os.path.realpath(each)}/" for each in ours)
    real = os.path.realpath(folder)
    # The user may have transcripts saved straight into the project.
    real_ours = tuple(each for each in real_ours if not f"{real}/".startswith(each))

    def leaves_out(name: str) -> bool:
        path = f"{real}/{name}"
        is_ours = f"{path}/".startswith(real_ours)
        return (
            is_ours or project_folder.LINK in name.split("/") or settings.excludes(path)
        )

    own = "" if folder == session.project else file_name(folder)
    return Snapshots(folder, snapshot_folder(session.id) / own, leaves_out)


def _add_changes(journal: Journal, session: LiveSession) -> None:
    """A resumed session adds the changes of each of its runs."""
    if session.task and not settings_of(session).excludes(session.project):
        runs = journal.fact(session.id, RUNS) or {}
        last: dict[str, Run] = {}
        with suppress(GitFailed):
            last = _runs(journal, session)
        journal.set_fact(session.id, RUNS, runs | last)
        files = dict.fromkeys(_uncompared(journal, session, last), "edited")
        _write(journal, session, files, runs | last)
    shutil.rmtree(snapshot_folder(session.id), ignore_errors=True)


def _runs(journal: Journal, session: LiveSession) -> dict[str, Run]:
    """The last run's, in each work tree."""
    # A diff cannot tell paused work from the rest, up to the moment it is taken.
    until = max(session.last_ts, clock.now())
    if OffRecord().touches(session.id, session.first_ts, until):
        return {}
    first = _snapshots(session, session.project)
    if not first or not first.baseline.exists():
        return {}
    since = first.since()
    authorship = Authorship(journal, session, max(since, session.first_ts))
    runs = {since: _run(session, session.project, first, authorship)}
    for folder in session.work_trees:
        if os.path.isdir(folder) and (entered := _snapshots(session, folder)):
            entered.take_baseline_at(since)
            runs[f"{since} {folder}"] = _run(session, folder, entered, authorship)
    return runs


def _run(
    session: LiveSession, folder: str, snapshots: Snapshots, authorship: Authorship
) -> Run:
    files = snapshots.changes(lambda path: authorship.is_own(_absolute(folder, path)))
    unshared = {
        path: word
        for path, word in files.items()
        if _absolute(folder, path) not in authorship.others
    }
    sections = re.split(r"(?m)^(?=diff --git )", snapshots.diff(unshared))
    forgotten = OffRecord().sessions
    diff = "".join(each for each in sections if not _holds_a_session(each, forgotten))
    diff = Remembered(session.id).without(diff)
    return {"files": files, "diff": redactor().shorten(diff, DIFF_LIMIT)}


def _holds_a_session(section: str, forgotten: set[str]) -> bool:
    """An export, a shared page or a transcript, which `forget` could not reach here."""
    named = dict.fromkeys(re.findall(SESSION_ID, section))
    return any(
        id in forgotten or archive.folder_of(id).exists()
        for id in islice(named, IDS_CHECKED)
    ) or bool(re.match(rf".*session-(?:{SESSION_ID})", section))


def _uncompared(
    journal: Journal, session: LiveSession, runs: dict[str, Run]
) -> Iterator[str]:
    """The files that tools edited where, or before, git could compare them."""
    last = max(runs, default="~").partition(" ")[0]
    tops = {top: f"{last} {top}" for top in session.work_trees}
    tops[os.path.realpath(session.project)] = last
    for call in _calls(journal, session):
        for path in call.changed if call.kind == "edit" else ():
            whole = Path(_absolute(session.project, path))
            top = next((top for top in tops if whole.is_relative_to(top)), None)
            if not top:
                yield path
            elif tops[top] not in runs or call.ts < last:
                yield str(whole.relative_to(top))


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
    name = f"{session.first_ts[:10]}-{file_name(session.id)}.md"
    project_folder.write(session, f"{project_folder.SESSIONS}/{name}", text + "\n")
    line = {
        "v": 1,
        "session_id": session.id,
        "started_at": session.first_ts,
        "ended_at": session.last_ts,
        "goal": reports[-1].title if reports else "",
        "outcome": reports[-1].outcome if reports else "",
        "tasks": len(reports),
        "files_changed": count,
        "summary": name,
    }
    encoded = json_text.dumps(line).encode() + b"\n"
    _rewrite_index(project_folder.locate(session), {session.id: encoded})


def _rewrite_index(folder: Path, lines: dict[str, bytes]) -> None:
    """Replace or add these sessions' lines. An empty one removes its session's."""
    path = folder / project_folder.INDEX
    old = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    by_session = {
        line.partition(b'"session_id": ')[2].partition(b', "started_at"')[0]: line
        for line in old
        if line.endswith(b"\n")
    }
    by_session |= {json_text.dumps(id).encode(): line for id, line in lines.items()}
    new = list(filter(None, by_session.values()))
    if new != old:
        with replacing(path) as file:
            file.writelines(new)
