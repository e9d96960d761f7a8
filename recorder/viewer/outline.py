"""A session's tasks, each with the title and the outcome of its report."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from recorder.agents.transcript import Transcript
from recorder.core import clock
from recorder.core.entries import Message
from recorder.core.events import Event, Prompt, Reply, ToolCall
from recorder.core.settings import Settings
from recorder.history.sessions import History
from recorder.jobs import compiling
from recorder.live.journal import Journal, StoredReport
from recorder.redaction.exits import Exit
from recorder.wording.own_words import own_words

GOAL_LIMIT = 110


class Task(NamedTuple):
    position: int
    goal: str
    # Or "open", while it goes on.
    outcome: str
    # Empty until its report is stored.
    report_id: str
    # "rewound", or "partly rewound" if it went on from a rewound start.
    mark: str = ""


class Recorded(NamedTuple):
    """What the journal has of a session. Its reports come without their texts."""

    reports: tuple[StoredReport, ...]
    has_open_task: bool


def recorded(journal: Journal, session_id: str) -> Recorded:
    live = journal.session(session_id)
    return Recorded(
        tuple(report._replace(text="") for report in journal.reports(session_id)),
        bool(live and not live.ended and live.tracker.state == "ACTIVE"),
    )


def outline_of(
    history: History,
    transcript: Transcript,
    known: Recorded,
    scrub: Exit,
    hidden: Collection[str] = (),
) -> list[Task]:
    """No goal draws on a message with a `hidden` status."""
    events = transcript.events
    shown = [event for event in events if event.status not in hidden]
    drafts = _drafts(history, replace(transcript, events=shown), known.reports)
    tasks = {
        at: Task(at, report.title, report.outcome, report.id)
        for at, report in _starts(events, chain(drafts, known.reports)).items()
    }
    outline = [
        task._replace(goal=scrub.text(task.goal, GOAL_LIMIT))
        for start, stop in pairwise([*sorted(tasks), len(events)])
        if (task := _as_shown(tasks[start], events[start:stop], hidden))
    ]
    if known.has_open_task and outline and not outline[-1].report_id:
        outline[-1] = outline[-1]._replace(outcome="open")
    return outline


def _drafts(
    history: History, transcript: Transcript, stored: Sequence[StoredReport]
) -> Iterator[StoredReport]:
    """The reports that the other tasks would get, without their ids."""
    prompts = [
        event
        for event in transcript.events
        if isinstance(event, Prompt) and not event.inherited
    ]
    # Reports are missing only from a session's start or its end.
    if all(_is_reported(stored, prompt.ts) for prompt in prompts[:1] + prompts[-1:]):
        return
    events = compiling.past_events(history, transcript)
    origin = compiling.origin_of(transcript, "")
    for entries in compiling.replay(transcript, events, Settings(lenient=True)):
        first = next(entry for entry in entries if isinstance(entry, Message))
        if not _is_reported(stored, first.ts):
            yield compiling.compiled(origin, "", entries)._replace(id="")


def _is_reported(reports: Sequence[StoredReport], ts: str) -> bool:
    return any(
        each.started_at == ts or each.started_at < ts < each.finished_at
        for each in reports
    )


def _starts(
    events: Sequence[Event], reports: Iterable[StoredReport]
) -> dict[int, StoredReport]:
    """Each by where its task starts: known by its first event, its turn or its time."""
    prompts = [(at, each) for at, each in enumerate(events) if isinstance(each, Prompt)]
    by_name = {
        name: at for at, each in reversed(prompts) for name in (each.id, each.prompt_id)
    }
    starts = {}
    for report in reports:
        names = filter(None, (report.first_event_id, report.prompt_id))
        start = clock.seconds(report.started_at)
        named = (by_name[name] for name in names if name in by_name)
        near = (
            at
            for at, prompt in prompts
            if abs(clock.seconds(prompt.ts) - start) < compiling.SAME_PROMPT_SECONDS
        )
        if (position := next(chain(named, near), None)) is not None:
            starts[position] = report
    return starts


def _as_shown(
    task: Task, events: Sequence[Event], hidden: Collection[str]
) -> Task | None:
    """`events` run up to the next task. Its title may not fit what is shown of them."""
    mark = _mark(events)
    if mark != "rewound" and not any(event.status in hidden for event in events):
        return task._replace(mark=mark)
    for at, event in enumerate(events if mark not in hidden else (), task.position):
        if isinstance(event, Prompt) and event.status not in hidden:
            mark = mark if event.status == "rewound" else ""
            return task._replace(position=at, goal=own_words(event.text), mark=mark)
    return None


def _mark(events: Sequence[Event]) -> str:
    if events[0].status != "rewound":
        return ""
    calls = {event.status for event in events if isinstance(event, ToolCall)}
    work = calls or {event.status for event in events if isinstance(event, Reply)}
    return "rewound" if work <= {"rewound"} else "partly rewound"
