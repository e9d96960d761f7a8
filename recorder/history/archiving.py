"""Changing the history: a run that takes sessions in, and forgetting. The caller holds the lock.

The archive is written first, and a batch is one transaction together with the record
of what was seen, so a kill at any point only leaves work to be done again.
"""

import errno
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Literal, NamedTuple

from recorder.agents import reading
from recorder.agents.files import SessionFiles, stamp_of
from recorder.agents.secrets import secrets_in
from recorder.agents.transcript import Transcript
from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.processes import spread
from recorder.history import site_folder
from recorder.history.archive import folders as archive
from recorder.history.archive import reading as archived
from recorder.history.archive.admission import Admission
from recorder.history.archive.reading import locate
from recorder.history.index import database as index
from recorder.history.index import rows, writer
from recorder.history.index.rows import Rows
from recorder.history.markdown import saved
from recorder.history.session_info import WITH_SUBAGENTS, Outcome, Progress
from recorder.store import error_log, pauses
from recorder.store.database import transaction
from recorder.store.files import remove_unfinished
from recorder.store.known_secrets import redactor
from recorder.store.remembered import Remembered
from recorder.text.json_text import whole_text

# Not one session's fault: every other would fail in the same way.
STORE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)
# An edit anywhere in a file moves these last bytes, unless it keeps the length.
BOOKMARK_BYTES = 4_096

# The "first" puts off the sessions that turn out to have an origin or a parent. Those are
# then taken "in order", and subagents in "any" order. "archived" reads our own copies.
Round = Literal["first", "in order", "any", "archived"]

BATCH_EVENTS = 5_000
# To guess how many events there are to read: in a file, in a compressed one, and in
# rows of a database.
EVENT_BYTES = 5_000
COMPRESSION = 6
USUAL_EVENTS = 40


class Taken(NamedTuple):
    """Without `rows` or a `failure`, the session was left out."""

    rows: Rows | None = None
    failure: str = ""
    is_put_off: bool = False
    # A turn was indexed, and then paused.
    hides_indexed_work: bool = False


def take(
    kind: Round, sessions: Sequence[SessionFiles], may_put_off: bool
) -> Iterator[Taken]:
    """One bad file costs only itself."""
    with closing(index.open_index()) as database:
        intake = Intake(database, puts_off=may_put_off and kind == "first")
        for files in sessions:
            try:
                taken = (
                    intake.of_copy(files) if kind == "archived" else intake.of(files)
                )
            except Exception as error:
                if _is_store_fault(error):
                    raise
                path = whole_text(str(files.paths[0]))
                error_log.record_exception(f"indexing {path}", error)
                line = whole_text(f"{path}: {_cause(error)}")
                taken = Taken(failure=redactor().redact(line))
            yield taken


class Intake:
    """Takes in one session: decides on it, copies it, and makes its rows for the index.

    It only reads the index, so several processes can do this at once.
    """

    def __init__(self, database: sqlite3.Connection, puts_off: bool) -> None:
        self._database = database
        self._puts_off = puts_off
        self._admission = Admission()

    def of(self, files: SessionFiles) -> Taken:
        if self._admission.is_forgotten(files.id, files.parent_id):
            return Taken()
        if files.id != whole_text(files.id):
            raise RecorderError("its name is not UTF-8")
        if grown := self._grown(files):
            return Taken(grown)
        size = files.paths[-1].stat().st_size
        transcript = reading.read(files, locate=archived.locate)
        if self._puts_off and (transcript.parent_id or transcript.forked_from):
            return Taken(is_put_off=True)
        # A file that names no folder yet cannot be checked against the exclusions.
        if not transcript.events and not transcript.project:
            if transcript.damaged_records:
                raise RecorderError("it holds no whole message")
            return Taken()
        if not self._admission.admits(transcript):
            return Taken()
        on_record = self._admission.filter_for(files, transcript)
        is_new = not archive.folder_of(files.id).exists()
        if on_record and is_new and not on_record.keeps_something():
            return Taken()
        marked = self._admission.marked_turns if on_record and not is_new else ()
        paused = (event for event in transcript.events if event.prompt_id in marked)
        hides = rows.holds_any(self._database, paused)
        if not archive.keep(files, on_record):
            del transcript, paused
            return self.of_copy(files)._replace(hides_indexed_work=hides)
        is_marked = transcript.can_go_on and size >= reading.SMALLEST_CONTINUED
        # Both the reading and the copy must end at the bookmark.
        is_marked = is_marked and size == files.paths[-1].stat().st_size
        archived.add_long_outputs(transcript)
        made = self._rows(transcript, files)
        return Taken(_bookmarked(made, files, size) if is_marked else made)

    def of_copy(self, files: SessionFiles) -> Taken:
        if self._admission.is_forgotten(files.id):
            return Taken()
        oldest = archive.versions(files.id)[-1]
        return Taken(self._rows(archived.read(files.id), oldest))

    def _rows(self, transcript: Transcript, oldest: SessionFiles) -> Rows:
        present = rows.checksums(self._database, transcript.id)
        unsearched = partial(rows.changed, present=present) if present else None
        remembered = archived.remove_remembered(transcript, unsearched)
        query = "SELECT 1 FROM sessions WHERE id = ? AND remembered = ?"
        is_news = not self._database.execute(
            query, (transcript.id, remembered)
        ).fetchone()
        if remembered and is_news and saved.files_of(transcript.id):
            saved.scrub(
                transcript.id, Remembered(transcript.parent_id or transcript.id)
            )
        made = rows.whole(transcript, present)
        opened_at = archived.opened_at(oldest) or transcript.started_at
        made.session.update(opened_at=opened_at, remembered=remembered, read_to=0)
        return made

    def _grown(self, files: SessionFiles) -> Rows | None:
        """Reads only the last turns and what was added. None wherever that could give
        anything else than reading the whole session would."""
        query = "SELECT * FROM sessions WHERE id = ? AND read_to AND parent_id = ''"
        row = self._database.execute(query, (files.id,)).fetchone()
        if not row or row["bookmark"] != _bookmark(files, row["read_to"]):
            return None
        remembered, admission = Remembered(files.id), self._admission
        if len(remembered) != row["remembered"]:
            return None
        for before, after, added in reading.growths(files, row["read_to"]):
            after.project, after.forked_from = row["project"], row["named_origin"]
            if not admission.admits(after) or admission.filter_for(files, after):
                return None
            if admission.needs_earlier_turns(after, row["started_at"]):
                return None
            archive.keep_outputs(files, None)
            for turns in (before, after):
                archived.add_long_outputs(turns)
            if remembered.learn(after.events, secrets_in(after.events, after.project)):
                return None
            for turns in (before, after):
                turns.events = list(map(remembered.cleaned, turns.events))
            if made := rows.continued(self._database, row, before, after):
                archive.append(archive.copy_of(files.id, files.paths[-1].name), [added])
                return _bookmarked(made, files, row["read_to"] + len(added))
        return None


def _bookmarked(made: Rows, files: SessionFiles, size: int) -> Rows:
    made.session.update(read_to=size, bookmark=_bookmark(files, size))
    return made


def _bookmark(files: SessionFiles, size: int) -> int:
    """Stays the same while the last file only grows beyond `size`, and its copy does not."""
    *others, path = files.paths
    with open(path, "rb") as file:
        file.seek(max(size - BOOKMARK_BYTES, 0))
        end = file.read(size - file.tell())
    stamps = list(map(stamp_of, [*others, archive.copy_of(files.id, path.name)]))
    return zlib.crc32(end + ascii([path.stat().st_ino, stamps, files.title]).encode())


def _cause(error: Exception) -> str:
    if isinstance(error, RecorderError):
        return str(error).removesuffix(".")
    return getattr(error, "strerror", None) or f"unexpected {type(error).__name__}"


def _is_store_fault(error: Exception) -> bool:
    if not isinstance(error, OSError):
        return isinstance(error, sqlite3.Error)
    ours = str(error.filename).startswith(str(places.store()))
    return error.errno in STORE_FAULTS or (ours and isinstance(error, PermissionError))


class Run:
    def __init__(self, database: sqlite3.Connection, progress: Progress | None) -> None:
        self._database = database
        self._progress = progress
        self._outcome = Outcome()
        self._done = self._total = 0
        database.executescript("PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY")

    def reconsider(self) -> None:
        """Settings may have changed, and files of the archive may be gone."""
        archived = set(archive.session_ids())
        seen = self._database.execute("SELECT id, kept FROM seen").fetchall()
        with transaction(self._database):
            for name, kept in seen:
                if not kept or os.fsdecode(name) not in archived:
                    self._database.execute("DELETE FROM seen WHERE id = ?", (name,))
            index.add_chore(self._database, index.SWEEP)

    def take_in(self, changed: list[SessionFiles]) -> Outcome:
        """What may be kept of a fork or a subagent depends on its origin or its parent."""
        # As Codex's ids grow with time, this puts an origin before its forks.
        changed = sorted(changed, key=lambda files: files.id)
        self._total = len(changed)
        sessions = [files for files in changed if not files.parent_id]
        subagents = [files for files in changed if files.parent_id]
        self._round(self._round(sessions, "first"), "in order")
        self._round(subagents, "any")
        if index.SWEEP in index.chores(self._database):
            self._sweep()
        if index.SCRUB in index.chores(self._database):
            index.scrub(self._database)
        # Merging the text tables frees pages.
        self._database.executescript("PRAGMA incremental_vacuum")
        return self._outcome

    def _sweep(self) -> None:
        remove_unfinished(archive.root())
        index.remove_damaged_copies()
        query = "SELECT id FROM sessions WHERE remembered >= 0"
        indexed = {name for (name,) in self._database.execute(query)}
        missing = (name for name in archive.session_ids() if name not in indexed)
        archived = list(filter(None, map(locate, missing)))
        self._total += len(archived)
        self._round([files for files in archived if not files.parent_id], "archived")
        self._round([files for files in archived if files.parent_id], "archived")
        index.finish_chore(self._database, index.SWEEP)

    def _round(self, sessions: list[SessionFiles], kind: Round) -> list[SessionFiles]:
        """Other processes read them, if there is much to read. Returns those put off."""
        sizes = list(map(self._unread_events, sessions))
        work = partial(take, kind, may_put_off=len(sessions) > 1)
        results = (
            work(sessions) if kind == "in order" else spread(work, sessions, sizes)
        )
        put_off = []
        batch: list[tuple[SessionFiles, Taken]] = []
        waiting = 0
        for files, size, taken in zip(sessions, sizes, results, strict=True):
            if taken.is_put_off:
                put_off.append(files)
                continue
            batch.append((files, taken))
            if (waiting := waiting + size) > BATCH_EVENTS:
                self._commit(batch)
                batch, waiting = [], 0
            self._count(taken)
        if batch:
            self._commit(batch)
        return put_off

    def _unread_events(self, files: SessionFiles) -> int:
        with suppress(OSError):
            if not files.export:
                query = "SELECT total(read_to) FROM sessions WHERE id = CAST(? AS TEXT)"
                [(read,)] = self._database.execute(query, (os.fsencode(files.id),))
                size = sum(
                    path.stat().st_size * (COMPRESSION if path.suffix == ".zst" else 1)
                    for path in files.paths
                )
                return abs(size - int(read)) // EVENT_BYTES + 1
        return USUAL_EVENTS

    def _count(self, taken: Taken) -> None:
        if taken.failure:
            self._outcome.failures.append(taken.failure)
        elif taken.rows:
            self._outcome.indexed += 1
        else:
            self._outcome.left_out += 1
        self._done += 1
        if self._progress:
            self._progress(self._done, self._total)

    def _commit(self, batch: list[tuple[SessionFiles, Taken]]) -> None:
        with transaction(self._database):
            for files, taken in batch:
                # An archived copy has no stamp.
                if files.stamp:
                    place = zlib.crc32(bytes(files.paths[0]))
                    self._database.execute(
                        "INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)",
                        (os.fsencode(files.id), place, files.stamp, bool(taken.rows)),
                    )
                if taken.hides_indexed_work:
                    index.add_chore(self._database, index.SCRUB)
            latest = {taken.rows.id: taken.rows for _, taken in batch if taken.rows}
            writer.write(self._database, list(latest.values()))


def forget(
    database: sqlite3.Connection, session_ids: Iterable[str], for_good: bool
) -> list[str]:
    """The index goes last: after a kill, the session is still there to be forgotten."""
    named = set(session_ids)
    removed = sorted(
        {
            row[0]
            for session_id in [*named, *archive.subagent_ids(named)]
            for row in database.execute(WITH_SUBAGENTS, {"session_id": session_id})
        }
    )
    if not removed:
        return []
    if for_good:
        pauses.mark_sessions(*removed)
    for session_id in removed:
        archive.remove(session_id)
    site_folder.forget(removed)
    try:
        if not index.is_outdated(database):
            with transaction(database):
                writer.remove(database, removed)
                index.add_chore(database, index.SCRUB)
            index.scrub(database)
            return removed
    except sqlite3.Error as error:
        if not index.shows_damage(error):
            raise
    # The next command builds it anew from what is left.
    index.discard()
    return removed
