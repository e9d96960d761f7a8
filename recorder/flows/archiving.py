"""One run of indexing: decide on each session, copy it, then index it in batches.

The archive is written first, and a batch is one transaction together with the record
of what was seen, so a kill at any point only leaves work to be done again.
"""

import errno
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

from recorder.core import clock, places
from recorder.core.errors import RecorderError
from recorder.core.json_text import whole_text
from recorder.core.settings import Settings
from recorder.flows.indexing import Outcome, Progress, place_of
from recorder.history import archive, archive_reading, index, index_writer
from recorder.history.archive_filter import OnRecord
from recorder.history.index_batches import Batches
from recorder.sources import reading
from recorder.sources.discovery import SessionFiles
from recorder.sources.transcript import Transcript
from recorder.store import error_log
from recorder.store.database import transaction
from recorder.store.known_secrets import redactor
from recorder.store.off_record import OffRecord

Item = TypeVar("Item")
SEEN = "INSERT OR REPLACE INTO seen VALUES (?, ?, ?)"
# Not one session's fault: every other would fail in the same way.
STORE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)


class Run:
    """The caller holds the lock."""

    def __init__(
        self, database: sqlite3.Connection, batches: Batches, progress: Progress | None
    ) -> None:
        self._database = database
        self._progress = progress
        self._outcome = Outcome()
        self._settings = Settings(lenient=True)
        self._excludes = cache(self._is_excluded)
        self._batches = batches
        self._read_off_record()

    def reconsider(self) -> None:
        """Settings may have changed, and files of the archive may be gone."""
        archived = set(archive.session_ids())
        seen = self._database.execute("SELECT place, kept FROM seen").fetchall()
        with transaction(self._database):
            for place, kept in seen:
                session_id = place.rpartition(b" ")[0].decode(errors="replace")
                if not kept or session_id not in archived:
                    self._database.execute("DELETE FROM seen WHERE place = ?", (place,))
            index.add_chore(self._database, index.SWEEP)

    def take_in(self, changed: list[SessionFiles]) -> Outcome:
        # Codex's ids grow with time, so an origin comes before its forks.
        changed = sorted(changed, key=lambda files: files.id)
        for files in self._counted(changed):
            kept = False
            with self._contained(files.paths[0]):
                kept = self._archive(files)
                self._outcome.left_out += not kept
            self._batches.add_statement(SEEN, place_of(files), files.stamp, kept)
            self._batches.commit_if_full()
        self._batches.commit()
        if index.SWEEP in index.chores(self._database):
            self._sweep()
        if index.SCRUB in index.chores(self._database):
            index.scrub(self._database)
        index.shrink(self._database)
        return self._outcome

    def _archive(self, files: SessionFiles) -> bool:
        if {files.id, files.parent_id} & self._off_record.sessions:
            return False
        transcript = reading.read(files, locate=archive_reading.locate)
        is_new = not archive.folder_of(files.id).exists()
        # A file that names no folder yet cannot be checked against the exclusions.
        if not self._is_wanted(transcript) or not _has_content(transcript):
            return False
        on_record = self._filter(files, transcript)
        if on_record and is_new and not on_record.keeps_something():
            return False
        if on_record and not is_new and self._loses_text(transcript):
            self._batches.add_statement(index.ADD_CHORE, index.SCRUB)
        if not archive.keep(files, on_record):
            transcript = archive_reading.read(files.id)
        self._add(transcript)
        return True

    def _is_wanted(self, transcript: Transcript) -> bool:
        if transcript.parent_id in self._off_record.sessions:
            return False
        if (days := self._settings.retention_days) and transcript.ended_at:
            oldest = time.time() - days * 86_400
            if clock.seconds(transcript.ended_at) < oldest:
                return False
        return not self._excludes(transcript.project)

    def _is_excluded(self, project: str) -> bool:
        if not project or "\0" in project:
            return False
        return Settings(Path(project), lenient=True).excludes(project)

    def _filter(self, files: SessionFiles, transcript: Transcript) -> OnRecord | None:
        changed_at = max(path.stat().st_mtime for path in files.paths)
        if changed_at >= self._off_record_time:
            self._read_off_record()
        last = max(transcript.ended_at, clock.timestamp(changed_at))
        touched = self._off_record.touches(files.id, transcript.started_at, last)
        if touched or any(
            event.prompt_id in self._marked for event in transcript.events
        ):
            on_record = OnRecord(files, self._off_record)
            return on_record if on_record.is_needed() else None
        return None

    def _loses_text(self, transcript: Transcript) -> bool:
        """Whether part of a turn was indexed before the turn was paused."""
        marked = [
            event for event in transcript.events if event.prompt_id in self._marked
        ]
        return index_writer.holds_any(self._database, marked)

    def _read_off_record(self) -> None:
        # File times are coarser than the clock.
        self._off_record_time = time.time() - 2
        self._off_record = OffRecord()
        self._marked = set().union(*self._off_record.turns.values()) - {""}

    def _sweep(self) -> None:
        """Index what the clients no longer have."""
        archive.remove_unfinished()
        index.remove_damaged_copies()
        indexed = {row[0] for row in self._database.execute("SELECT id FROM sessions")}
        missing = [name for name in archive.session_ids() if name not in indexed]
        for session_id in self._counted(missing):
            if session_id in self._off_record.sessions or not archive.versions(
                session_id
            ):
                continue
            with self._contained(archive.folder_of(session_id)):
                self._add(archive_reading.read(session_id))
            self._batches.commit_if_full()
        self._batches.commit()
        index.finish_chore(self._database, index.SWEEP)

    def _add(self, transcript: Transcript) -> None:
        opened_at = archive_reading.opened_at(archive.versions(transcript.id)[-1])
        prepared = index_writer.prepare(self._database, transcript, opened_at)
        self._batches.add(prepared)
        self._outcome.indexed += 1

    def _counted(self, items: list[Item]) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            yield item
            if self._progress:
                self._progress(done, len(items))

    @contextmanager
    def _contained(self, path: Path) -> Iterator[None]:
        """One bad file costs only itself."""
        try:
            yield
        except sqlite3.Error:
            raise
        except Exception as error:
            if isinstance(error, OSError) and _is_store_fault(error):
                raise
            cause = (
                error
                if isinstance(error, RecorderError | OSError)
                else type(error).__name__
            )
            self._outcome.failures.append(
                redactor().redact(whole_text(f"{path}: {cause}"))
            )
            error_log.record_exception(f"indexing {path}", error)


def _has_content(transcript: Transcript) -> bool:
    return bool(transcript.events or transcript.project or transcript.damaged_records)


def _is_store_fault(error: OSError) -> bool:
    ours = str(error.filename).startswith(str(places.store()))
    return error.errno in STORE_FAULTS or (ours and isinstance(error, PermissionError))
