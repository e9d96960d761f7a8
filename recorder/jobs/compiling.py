"""From a session to its stored reports, whether hooks or its transcript tell of it."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TypedDict

from recorder.agents import discovery
from recorder.agents.timeline import ended_at, in_hook_order
from recorder.agents.transcript import Transcript
from recorder.core.entries import Entry, Goal, Message, Placement, StateChange
from recorder.core.events import Event, Prompt, SessionEnded, ToolCall
from recorder.core.settings import Settings
from recorder.history.loading import read_session
from recorder.history.sessions import History
from recorder.library.fixes import learning
from recorder.library.fixes.known import Trial
from recorder.library.matches import Solution
from recorder.library.solutions import open_library
from recorder.live.journal import Fact, Journal, LiveSession, StoredReport
from recorder.redaction.redactor import REDACTED
from recorder.reports.compiler import compile_report
from recorder.reports.reading import is_chore
from recorder.reports.story.task import Origin
from recorder.store import error_log, projects
from recorder.store.known_secrets import exit_to, redactor
from recorder.tasks.state import TaskState
from recorder.tasks.tracker import Tracker
from recorder.text import json_text
from recorder.text.prose import one_line
from recorder.wording.own_words import plan_in
from recorder.wording.recurring import open_recurring

# Of a session's title, enough to find it again in a prompt.
TITLE_START = 30
# A hook's and a transcript's time of one prompt differ by less than this.
SAME_PROMPT_SECONDS = 5


class Amendment(TypedDict, total=False):
    title: str
    outcome: str


# By the time at which each task began, which stays when the cuts before it move.
AMENDMENTS = Fact[dict[str, Amendment]]("amendments")


def past_events(history: History, transcript: Transcript) -> Iterator[Event]:
    return as_hooks_saw(transcript, _subagents_of(history, transcript.id))


def _subagents_of(
    history: History, session_id: str, above: tuple[str, ...] = ()
) -> Iterator[Transcript]:
    for child in history.children(session_id):
        if child.id not in (*above, session_id):
            yield history.load(child.id)
            yield from _subagents_of(history, child.id, (*above, session_id))


def as_hooks_saw(
    transcript: Transcript, subagents: Iterable[Transcript] = ()
) -> Iterator[Event]:
    """Rewound work did happen, and stays. What a fork inherited is its origin's."""
    own = in_hook_order([event for event in transcript.events if not event.inherited])
    calls: list[Event] = []
    for subagent in subagents:
        for event in in_hook_order(subagent.events):
            if isinstance(event, ToolCall) and not event.inherited:
                event.agent_id = event.agent_id or subagent.id
                calls.append(event)
    return heapq.merge(own, sorted(calls, key=ended_at), key=ended_at)


def replay(
    transcript: Transcript, events: Iterable[Event], settings: Settings
) -> list[list[Entry]]:
    """The entries of each task of a past session."""
    state = TaskState(transcript.id, transcript.project)
    tracker = Tracker(state, redactor(), settings)
    tasks: dict[int, list[Entry]] = {0: []}
    last_ts = transcript.started_at
    for event in (*events, SessionEnded()):
        last_ts = event.ts = event.ts or last_ts
        for entry in tracker.apply(event):
            if isinstance(entry, Placement):
                tasks.setdefault(entry.task, []).extend(filter(entry.take, tasks[0]))
                tasks[0] = []
            else:
                tasks.setdefault(entry.task, []).append(entry)
    return [entries for task, entries in tasks.items() if task]


def finished_part(entries: list[Entry]) -> list[Entry]:
    """A task may have been reopened since it ended."""
    last = [entry for entry in entries if isinstance(entry, StateChange)][-1]
    return entries if last.after == "DONE" else entries[: entries.index(last)]


def compiled(
    origin: Origin,
    project_key: str,
    entries: Sequence[Entry],
    trials: Iterable[Trial] | None = None,
) -> StoredReport:
    """`entries` are one task's, and `trials` its remedies, if the caller has them."""
    first = next(entry for entry in entries if isinstance(entry, Message))
    # The id is the same each time that the task is compiled.
    name = f"{origin.session_id} {first.task} {first.ts}"
    report_id = hashlib.sha256(name.encode()).hexdigest()[:16]
    trials = learning.trials_in(entries) if trials is None else trials
    fixes = learning.for_report(trials)
    report = compile_report(_unwrapped(entries), report_id, origin, fixes)
    return StoredReport(
        id=report_id,
        session_id=origin.session_id,
        task=first.task,
        project=origin.project,
        project_key=project_key,
        started_at=first.ts,
        finished_at=report["context"].get("finished_at", ""),
        first_event_id=first.event_id,
        prompt_id=first.prompt_id,
        title=report["task_description"],
        outcome=report["context"]["outcome"],
        file="",
        text=json_text.dumps(report),
    )


def _unwrapped(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Without the lines that an app puts around prompt after prompt."""
    said = (entry for entry in entries if isinstance(entry, Message | Goal))
    long = [each for each in said if "\n" in each.content and not plan_in(each.content)]
    if not long:
        return entries
    with open_recurring() as recurring:
        bare: dict[Entry, Entry] = {
            each: each.replaced(content=recurring.own_words(each.content))
            for each in long
        }
    return [bare.get(entry, entry) for entry in entries]


def live_origin(session: LiveSession) -> Origin:
    transcript = Transcript(id=session.id, agent=session.agent)
    if session.transcript_path:
        with error_log.contained("reading a session for its report"):
            path = Path(session.transcript_path)
            files = discovery.session_files(path, session.agent, session.id)
            transcript = read_session(session.id, files) or transcript
    transcript.id, transcript.project = session.id, session.project
    return origin_of(transcript, session.project_key)


def origin_of(transcript: Transcript, project_key: str) -> Origin:
    """A session whose file is gone has a transcript without events."""
    named: list[tuple[str, Event]] = []
    for event in transcript.events:
        if isinstance(event, ToolCall):
            named.append((event.call_id, event))
        elif isinstance(event, Prompt):
            named += [(event.id, event), (event.prompt_id, event)]
    standing = {id for id, event in named if event.status != "rewound"}
    return _repository(transcript.project, project_key)._replace(
        session_id=transcript.id,
        agent=transcript.agent,
        titles=_titles(transcript),
        branches={id: event.branch for id, event in named if id},
        rewound=frozenset(id for id, _ in named if id and id not in standing),
    )


@cache
def _repository(project: str, key: str) -> Origin:
    origin = Origin(project=project, repository=key and projects.name_of(key))
    # Another repository may have taken the folder of a past session.
    if not key or projects.project_key(project) != key:
        return origin
    origin = origin._replace(repository_id=projects.community_name(project))
    top, folder = projects.work_tree(project), Path(project).resolve()
    if top and top in folder.parents:
        written = exit_to("record", project).text(str(top))
        return origin._replace(top=written, subfolder=str(folder.relative_to(top)))
    return origin


def _titles(transcript: Transcript) -> dict[str, str]:
    """A title of the whole session names its first task, unless it is only its first words."""
    own = (event for event in transcript.events if not event.inherited)
    prompts = [event for event in own if isinstance(event, Prompt)]
    # Clients repeat a title in later turns.
    first = {prompt.title: prompt for prompt in reversed(prompts) if prompt.title}
    if prompts and not first and not transcript.forked_from:
        start = one_line(transcript.title[:200])[:TITLE_START].partition(REDACTED)[0]
        if not any(start in one_line(each.text[:20_000]) for each in prompts[:20]):
            first = {transcript.title: prompts[0]}
    return {
        id: exit_to("record", transcript.project).line(title, 200)
        for title, prompt in first.items()
        for id in filter(None, (prompt.id, prompt.prompt_id))
    }


def amended(journal: Journal, stored: StoredReport) -> StoredReport:
    """With the user's corrections, which outlast every later compiling of its task."""
    known = journal.fact(stored.session_id, AMENDMENTS) or {}
    if not (amendment := known.get(stored.started_at)):
        return stored
    title = amendment.get("title", stored.title)
    outcome = amendment.get("outcome", stored.outcome)
    report = stored.report
    report["task_description"] = title
    report["is_successful"] = outcome in ("verified", "unverified")
    report["context"] |= {"outcome": outcome, "amended": True}
    return stored._replace(title=title, outcome=outcome, text=json_text.dumps(report))


def is_outdated(stored: StoredReport) -> bool:
    """Version 2.0.0 compiled it."""
    return "kind" not in stored.report["context"]


def shelve(reports: Iterable[StoredReport]) -> None:
    """Bring the library in line with them. It offers no chore, and nothing replaced."""
    offered, retired = [], []
    for stored in reports:
        solution = solution_of(stored)
        if stored.replaced_by or is_chore(solution.report):
            retired.append(stored.id)
        else:
            offered.append(solution)
    with open_library() as library:
        library.put_many(offered)
        library.retire(retired)


def solution_of(stored: StoredReport) -> Solution:
    return Solution(
        stored.id,
        stored.report,
        project=stored.project_key,
        session_id=stored.session_id,
        date=stored.finished_at,
    )
