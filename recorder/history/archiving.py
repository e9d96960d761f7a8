"""Changing the history: a run that takes sessions in, and forgetting. The caller holds the lock.

The archive is written first, and a batch is one transaction together with the record
of what was seen, so a kill at any point only leaves work to be done again.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from recorder.agents.files import SessionFiles
from recorder.core.processes import spread
from recorder.history import intake, site_folder
from recorder.history.archive import folders as archive
from recorder.history.archive.reading import locate
from recorder.history.index import database as index
from recorder.history.index import writer
from recorder.history.intake import Taken
from recorder.history.session_info import WITH_SUBAGENTS, Outcome, Progress
from recorder.store import pauses
from recorder.store.database import transaction
from recorder.store.files import remove_unfinished

BATCH_EVENTS = 5_000
# To guess how many events there are to read: in a file, in a compressed one, and in
# rows of a database.
EVENT_BYTES = 5_000
COMPRESSION = 6
USUAL_EVENTS = 40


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

    def _round(
        self, sessions: list[SessionFiles], kind: intake.Round
    ) -> list[SessionFiles]:
        """Other processes read them, if there is much to read. Returns those put off."""
        sizes = list(map(self._unread_events, sessions))
        work = partial(intake.take, kind, may_put_off=len(sessions) > 1)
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
