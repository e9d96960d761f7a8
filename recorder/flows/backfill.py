"""Past sessions become reports in the library. Nothing is written to a project, or sent."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from recorder.core.settings import Settings
from recorder.flows import finishing, replaying
from recorder.history.session_info import SessionInfo
from recorder.history.sessions import History, open_history
from recorder.recording.journal import Journal, StoredReport, open_journal
from recorder.solutions import fixes
from recorder.solutions.library import open_library
from recorder.sources.transcript import Transcript
from recorder.store import error_log
from recorder.store.locks import locked
from recorder.store.projects import project_key

LOCK = "backfill"
BATCH_SIZE = 2_000
MOST_WORKERS = 4
# Fewer events than this take less time than starting workers does.
PARALLEL_FROM = 20_000
# SessionStart's sources with which a session begins.
BEGINNINGS = ("startup", "clear", "fork")


class Order(NamedTuple):
    """One session to compile, up to the point from which hooks recorded it."""

    session: SessionInfo
    live_from_ts: str = "~"
    live_from_prompt: str | None = None

    @property
    def stamp(self) -> str:
        return f"{self.session.events} {self.session.ended_at}"


class Result(NamedTuple):
    sessions: int
    reports: int
    failures: int


def backfill(progress: Callable[[int, int], None] | None = None) -> Result:
    """Of the sessions that are in the history, those that are new or have grown."""
    with locked(LOCK), open_journal() as journal:
        with open_history() as history:
            orders = list(_orders(history.list(), journal))
        batch: list[tuple[Order, list[StoredReport]]] = []
        count = failures = waiting = 0
        for done, (order, reports) in enumerate(_compile_all(orders), 1):
            if reports is None:
                failures += 1
            else:
                batch.append((order, reports))
                count += len(reports)
                waiting += len(reports)
            if waiting >= BATCH_SIZE or done == len(orders):
                _store(journal, batch)
                batch, waiting = [], 0
            if progress:
                progress(done, len(orders))
    return Result(len(orders) - failures, count, failures)


def _orders(sessions: list[SessionInfo], journal: Journal) -> Iterator[Order]:
    for session in sessions:
        order = Order(session)
        if live := journal.session(session.id):
            joined_late = live.first_source == "resume" or live.first_prompt_id
            if live.first_source in BEGINNINGS or not joined_late:
                continue
            order = Order(session, live.first_ts, live.first_prompt_id or None)
        if journal.fact(session.id, "backfilled") != order.stamp:
            yield order


def _compile_all(
    orders: list[Order],
) -> Iterator[tuple[Order, list[StoredReport] | None]]:
    workers = min(os.cpu_count() or 1, MOST_WORKERS, len(orders))
    with ExitStack() as stack:
        results: Iterator[list[StoredReport] | None] = map(_compile_contained, orders)
        if (
            workers > 1
            and sum(order.session.events for order in orders) > PARALLEL_FROM
        ):
            # Not forked: a child must not share our databases, or our lock.
            context = multiprocessing.get_context("spawn")
            pool = ProcessPoolExecutor(workers, context, initializer=end_with_parent)
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(_compile_contained, orders, chunksize=4)
        yield from zip(orders, results, strict=True)


def end_with_parent() -> None:
    """A pool's worker would otherwise wait for ever after its parent was killed."""
    import signal
    import threading

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _compile_contained(order: Order) -> list[StoredReport] | None:
    with error_log.contained(f"backfilling {order.session.id}"):
        return _compile(order)
    return None


def _compile(order: Order) -> list[StoredReport]:
    session = order.session
    settings, key = _project(session.project)
    if settings.excludes(session.project):
        return []
    with open_history() as history:
        transcript = history.load(session.id)
        events = replaying.as_hooks_saw(
            transcript, _subagents(history, session.id, set())
        )
    past = takewhile(
        lambda event: (
            event.ts < order.live_from_ts and event.prompt_id != order.live_from_prompt
        ),
        events,
    )
    reports = []
    for entries in replaying.replay(transcript, past, settings):
        stored = finishing.compiled(session.id, session.project, key, entries)
        reports.append(stored)
        if any(entry.type == "error" for entry in entries):
            # Below zero, apart from the tasks that hooks may record in the same session.
            fixes.remember(session.id, -stored.task, session.project, entries)
    return reports


@cache
def _project(folder: str) -> tuple[Settings, str]:
    if not folder or "\0" in folder:
        return Settings(lenient=True), ""
    return Settings(Path(folder), lenient=True), project_key(folder)


def _subagents(
    history: History, session_id: str, seen: set[str]
) -> Iterator[Transcript]:
    seen.add(session_id)
    for child in history.children(session_id):
        if child.id not in seen:
            yield history.load(child.id)
            yield from _subagents(history, child.id, seen)


def _store(journal: Journal, batch: list[tuple[Order, list[StoredReport]]]) -> None:
    """The stamps go last, so that a killed run is repeated."""
    reports = [report for _, each in batch for report in each]
    fresh = {report.id for report in reports}
    stale = [
        old.id
        for order, _ in batch
        for old in journal.reports(order.session.id)
        if not old.file and old.id not in fresh
    ]
    with open_library() as library:
        library.remove_many(stale)
        library.put_many(map(finishing.solution_of, reports))
    with journal.transaction():
        journal.remove_reports(stale)
        journal.save_reports(reports)
        for order, _ in batch:
            journal.set_fact(order.session.id, "backfilled", order.stamp)
