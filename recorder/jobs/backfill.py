"""Past sessions become reports in the library, and nothing is sent.

An upgrade takes the same way, for the sessions that have an earlier version's reports.
"""

import heapq
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from recorder.agents.timeline import ended_at
from recorder.core import clock
from recorder.core.entries import Call, Message, StateChange
from recorder.core.events import Done, Event, Note
from recorder.core.processes import spread
from recorder.history.index.database import shows_damage
from recorder.history.session_info import SessionInfo
from recorder.history.sessions import History, open_history
from recorder.jobs import compiling
from recorder.library.fixes import known, learning
from recorder.library.solutions import LOCAL_VOTER, open_library
from recorder.live import owed
from recorder.live.journal import Fact, Journal, LiveSession, StoredReport, open_journal
from recorder.store import error_log
from recorder.store.locks import locked
from recorder.store.projects import project_key, settings_for

LOCK = "backfill"
BATCH_SIZE = 500
# Raise it when past sessions would give better reports.
COMPILER = "3"
BACKFILLED = Fact[str]("backfilled")
# The time and the prompt up to which reports of hooks were replaced by the transcript's.
RECOMPILED_UNTIL = Fact[list[str]]("recompiled until")
# SessionStart's sources with which a session begins.
BEGINNINGS = ("startup", "clear", "fork")


_settings = cache(settings_for)


class Order(NamedTuple):
    """One session to compile, up to the point from which hooks recorded it."""

    session: SessionInfo
    live_from_ts: str = "~"
    live_from_prompt: str = ""
    # Its reports replace those of hooks, and have files as those had.
    recompiles: bool = False
    # What was noted in it, which no transcript holds.
    notes: Sequence[Event] = ()

    @property
    def stamp(self) -> str:
        return f"{COMPILER} {self.session.events} {self.session.ended_at}"

    def is_past(self, event: Event) -> bool:
        is_live = self.live_from_prompt and event.prompt_id == self.live_from_prompt
        return event.ts < self.live_from_ts and not is_live


class Result(NamedTuple):
    sessions: int
    reports: int
    failures: int


def backfill(
    progress: Callable[[int, int], None] | None = None,
    only: Collection[str] | None = None,
) -> Result:
    """Of the sessions that are in the history, those that are new or have grown."""
    with locked(LOCK), open_journal() as journal:
        with open_history() as history:
            chosen = [each for each in history.list() if not only or each.id in only]
        orders = list(_orders(chosen, journal))
        batch: list[tuple[Order, list[StoredReport]]] = []
        count = stored = failures = 0
        events = [order.session.events for order in orders]
        results = spread(_compile_each, orders, events)
        for done, (order, reports) in enumerate(zip(orders, results, strict=True), 1):
            if reports is None:
                failures += 1
            else:
                batch.append((order, reports))
                count += len(reports)
            if count - stored >= BATCH_SIZE or done == len(orders):
                _store(journal, batch)
                batch, stored = [], count
            if progress:
                progress(done, len(orders))
    return Result(len(orders) - failures, count, failures)


def _orders(sessions: list[SessionInfo], journal: Journal) -> Iterator[Order]:
    outdated = journal.outdated_sessions()
    for session in sessions:
        order = Order(session)
        if live := journal.session(session.id):
            until = journal.fact(session.id, RECOMPILED_UNTIL)
            if not until and session.id in outdated:
                until = _end_of_outdated(journal, live, session)
                journal.set_fact(session.id, RECOMPILED_UNTIL, until)
            joined_late = live.first_source == "resume" or live.first_prompt_id
            if until:
                notes = list(_notes(journal, session.id, until[0]))
                order = Order(session, until[0], until[1], recompiles=True, notes=notes)
            elif joined_late and live.first_source not in BEGINNINGS:
                order = Order(session, live.first_ts, live.first_prompt_id)
            else:
                continue
        if journal.fact(session.id, BACKFILLED) != order.stamp:
            yield order


def _end_of_outdated(
    journal: Journal, live: LiveSession, session: SessionInfo
) -> list[str] | None:
    """Where the first task begins that is still running, or that has a report of today's.

    None if the transcript lacks calls that hooks saw: it would give poorer reports.
    """
    reports = [stored for stored in journal.reports(live.id) if stored.file]
    old = list(filter(compiling.is_outdated, reports))
    seen = (entry for each in old for entry in journal.entries(live.id, each.task))
    calls = sum(isinstance(entry, Call) and not entry.subagent for entry in seen)
    if session.tool_calls < calls:
        return None
    starts = [[each.started_at, each.prompt_id] for each in reports if each not in old]
    if not live.ended and live.tracker.state == "ACTIVE":
        running = journal.entries(live.id, live.task)
        starts += [
            [said.ts, said.prompt_id] for said in running if isinstance(said, Message)
        ]
    return min(starts, default=[f"{live.last_ts}~", ""])


def _notes(journal: Journal, session_id: str, until: str) -> Iterator[Event]:
    entries = journal.entries_since(session_id, 0)
    earlier = {entry.task for entry in entries if entry.task and entry.ts < until}
    for entry in (each for each in entries if each.task in earlier):
        if entry.source in ("note", "auto_execute"):
            fields = entry.line_fields()
            yield Note(ts=entry.ts, type=entry.type, source=entry.source, fields=fields)
        elif isinstance(entry, StateChange) and entry.cause in ("done", "done_failed"):
            yield Done(ts=entry.ts, failed=entry.cause == "done_failed")


def _compile_each(orders: Sequence[Order]) -> Iterator[list[StoredReport] | None]:
    """None after a session's own fault, which is logged. A damaged index ends the run."""
    with open_history() as history:
        for order in orders:
            reports = None
            try:
                reports = _compile(history, order)
            except Exception as error:
                if shows_damage(error):
                    raise
                error_log.record_exception(f"backfilling {order.session.id}", error)
            yield reports


def _compile(history: History, order: Order) -> list[StoredReport]:
    session = order.session
    settings = _settings(session.project)
    if settings.excludes(session.project):
        return []
    transcript = history.load(session.id)
    events = takewhile(order.is_past, compiling.past_events(history, transcript))
    past = heapq.merge(events, order.notes, key=ended_at)
    key = project_key(session.project, session.started_at)
    origin = compiling.origin_of(transcript, key)
    reports, tried = [], []
    for entries in compiling.replay(transcript, past, settings):
        trials = list(learning.trials_in(entries))
        reports.append(compiling.compiled(origin, key, entries, trials))
        tried += trials
    known.save(session.id, key, tried)
    return reports


def _store(journal: Journal, batch: list[tuple[Order, list[StoredReport]]]) -> None:
    """The stamps go last, so that a killed run is repeated."""
    changed = [each for pair in batch for each in _changed(journal, *pair)]
    compiling.shelve(changed)
    _hand_on_votes({stored.id: stored for stored in changed})
    with journal.transaction():
        journal.save_reports(changed)
        for order, _ in batch:
            journal.set_fact(order.session.id, BACKFILLED, order.stamp)
            if order.recompiles:
                journal.owe(order.session.id, owed.REPORT)


def _changed(
    journal: Journal, order: Order, reports: list[StoredReport]
) -> list[StoredReport]:
    """The session's new reports, and those that they replace."""
    # Task 0 says that the journal has no entries of it.
    fresh = {
        each.id: each._replace(task=0) if order.recompiles else each for each in reports
    }
    replaced = []
    for old in journal.reports(order.session.id, replaced=True):
        of_hooks = old.file and old.task and not compiling.is_outdated(old)
        if old.replaced_by or of_hooks:
            fresh.pop(old.id, None)
        elif old.id in fresh:
            fresh[old.id] = fresh[old.id]._replace(file=old.file)
        elif old.started_at < order.live_from_ts:
            new = _successor(old, reports)
            if new.id in fresh and not fresh[new.id].file and _begin_together(new, old):
                # A path that the user holds stays good.
                fresh[new.id] = fresh[new.id]._replace(file=old.file)
                old = old._replace(file="")
            replaced.append(old._replace(replaced_by=new.id))
    return [*(compiling.amended(journal, each) for each in fresh.values()), *replaced]


def _successor(old: StoredReport, reports: list[StoredReport]) -> StoredReport:
    """The report that holds its first prompt; itself, if the session now gives none."""
    together = (each for each in reports if _begin_together(each, old))
    begun = [each for each in reports if each.started_at <= old.started_at]
    return next(together, (begun[-1:] or reports or [old])[0])


def _begin_together(one: StoredReport, other: StoredReport) -> bool:
    if one.prompt_id and other.prompt_id:
        return one.prompt_id == other.prompt_id
    gap = clock.seconds(one.started_at) - clock.seconds(other.started_at)
    return abs(gap) < compiling.SAME_PROMPT_SECONDS


def _hand_on_votes(changed: dict[str, StoredReport]) -> None:
    with open_library() as library:
        for old in changed.values():
            new = changed.get(old.replaced_by)
            if new and _begin_together(new, old) and library.get(new.id):
                up = library.vote_of(old.id, LOCAL_VOTER)
                if up is not None:
                    library.vote(new.id, LOCAL_VOTER, up)
