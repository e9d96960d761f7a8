"""The rolling summary, and what a starting session is told of earlier work.

The worker keeps a handover for each session, so that a start only has to word it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypedDict

from recorder import texts
from recorder.core.entries import Answer, Call, Entry, Goal, Interaction, Message
from recorder.live.journal import Fact, Journal, LiveSession, StoredReport
from recorder.store import git
from recorder.store.known_secrets import redactor
from recorder.store.projects import visible_keys
from recorder.tasks.state import TaskState
from recorder.text.prose import clip, listing, sentences, unique

BRIEF_LIMIT = 700
# Past 10,000 characters the client shows the model only a preview.
RECOVERY_LIMIT = 7_000
SESSIONS_WEIGHED = 10
# Of the tasks that changed files, and of the others.
TASKS_KEPT = 4
CONSTRAINTS_KEPT = 12
UNFINISHED = "not finished"
TURN_LABEL = r"^\[Turn \d+\] (?:tool_failure: )?"


class TaskNote(TypedDict):
    task: int
    title: str
    request: str
    # Its outcome, or that it is not finished.
    ending: str
    # It changed files or looked into something, and did more than ship.
    is_work: bool
    files: list[str]
    open: list[str]
    decisions: list[str]
    steps: list[str]
    closing: str


class Handover(TypedDict):
    """As things stood when the session had `seq` entries. Lists have the latest last."""

    seq: int
    branch: str
    tasks: list[TaskNote]
    constraints: list[str]


HANDOVER = Fact[Handover]("handover")


def summarise(journal: Journal, session: LiveSession, _task: int) -> None:
    """Write the summary, and bring the handover up to date."""
    from recorder.live import project_folder
    from recorder.reports.story.digest import digest, summary

    if not session.task:
        folder = project_folder.locate(session)
        if folder.exists():
            project_folder.show(session, anew=True)
        # A session with no task yet does not wipe out the summary of one that has.
        if not session.seq or (folder / project_folder.SUMMARY).exists():
            return
    _handover(journal, session)
    task = digest(journal.entries(session.id, session.task))
    project_folder.write(
        session, project_folder.SUMMARY, summary(task, session.tracker, session.id)
    )


def recovery(journal: Journal, session: LiveSession) -> str:
    """What the model may have lost. The routine steps come last, and are cut first."""
    handover = _handover(journal, session)
    if not handover["tasks"]:
        return ""
    main, *others = _by_weight(handover["tasks"])
    everyone = [main, *others]
    sections = {
        "Goal": [f"{main['title']} ({main['ending']})"],
        "Asked": [main["request"]] if main["request"] != main["title"] else [],
        "The user's constraints": handover["constraints"],
        "Still open": [item for note in everyone for item in note["open"]][:14],
        "Changed": [listing(main["files"], 12)],
        "Decisions": [item for note in everyone for item in note["decisions"]][:8],
        "Other tasks": [_in_a_line(note) for note in others],
        "Progress": main["steps"],
        "Last answer": [main["closing"]],
    }
    lines = []
    for name, items in sections.items():
        if len(items := unique(items)) == 1:
            lines.append(f"{name}: {items[0]}")
        elif items:
            lines += [f"{name}:", *(f"- {item}" for item in items)]
    return texts.render("recovery", sections=_fitted(lines, RECOVERY_LIMIT))


def brief(journal: Journal, session: LiveSession) -> str:
    handover = _handover(journal, session)
    main, *others = _by_weight(handover["tasks"])
    still_open = [item for note in (main, *others) for item in note["open"]]
    also = [_in_a_line(note) for note in others if note["is_work"]]
    rows = (
        ("Goal", main["title"], 140),
        ("Outcome", main["ending"], 20),
        ("The user said", " / ".join(reversed(handover["constraints"])), 200),
        ("Open", "; ".join(still_open), 170),
        ("Its edits", listing(main["files"], 3), 90),
        ("Also", "; ".join(also), 120),
        ("Last answer", main["closing"], 140),
    )
    lines = [f"{name}: {clip(text, limit)}" for name, text, limit in rows if text]
    when = f"{session.last_ts[:10]} {session.last_ts[11:16]} UTC"
    if handover["branch"]:
        when += f", on {clip(handover['branch'], 40)}"
    return texts.render("brief", when=when, lines=_fitted(lines, BRIEF_LIMIT))


def briefed_sessions(journal: Journal, project_key: str) -> Iterator[LiveSession]:
    """The repository's sessions that had a task and a person, the latest first."""
    for session in journal.sessions(project_key):
        if session.task and not session.scripted:
            yield session


def session_to_brief(
    journal: Journal, project_key: str, folder: str
) -> LiveSession | None:
    """The latest with real work, on the branch that `folder` has if there is one.

    A repository that shares its memory stands in while this one has no session.
    """
    recent = list(islice(briefed_sessions(journal, project_key), SESSIONS_WEIGHED))
    if not recent:
        shared = (
            next(briefed_sessions(journal, key), None)
            for key in visible_keys(project_key)
        )
        return max(filter(None, shared), key=lambda other: other.last_ts, default=None)
    # What an earlier version recorded has no handover, and a start cannot wait for ten.
    ready = recent[:2] + [
        other for other in recent[2:] if journal.fact(other.id, HANDOVER)
    ]
    pairs = [(session, _handover(journal, session)) for session in ready]
    working = [
        pair for pair in pairs if any(note["is_work"] for note in pair[1]["tasks"])
    ]
    pairs = working or pairs
    if len({handover["branch"] for _, handover in pairs}) > 1:
        branch = _branch_of(folder)
        pairs.sort(key=lambda pair: pair[1]["branch"] != branch)
    return pairs[0][0]


def _handover(journal: Journal, session: LiveSession) -> Handover:
    """Only what has happened since it was last stored is read."""
    handover = journal.fact(session.id, HANDOVER) or Handover(
        seq=0, branch="", tasks=[], constraints=[]
    )
    if handover["seq"] == session.seq:
        return handover
    news = journal.entries_since(session.id, handover["seq"])
    notes = {note["task"]: note for note in handover["tasks"]}
    touched = {entry.task for entry in news if entry.task}
    for task in sorted(touched, key=lambda task: (task == session.task, task)):
        notes.pop(task, None)
        notes[task] = _note(journal, session, task)
    changing = [task for task, note in notes.items() if note["files"]]
    kept = {*changing[-TASKS_KEPT:], *list(notes)[-TASKS_KEPT:]}
    constraints = unique([*handover["constraints"], *_constraints(news)])
    has_worked = any(isinstance(entry, Call | Answer) for entry in news)
    handover = Handover(
        seq=session.seq,
        branch=_branch_of(session.project) if has_worked else handover["branch"],
        tasks=[note for task, note in notes.items() if task in kept],
        constraints=constraints[-CONSTRAINTS_KEPT:],
    )
    journal.set_fact(session.id, HANDOVER, handover)
    return handover


def correct(journal: Journal, stored: StoredReport) -> None:
    """Tell later sessions the title and the outcome that a task's report has."""
    with journal.transaction():
        if stored.file and (handover := journal.fact(stored.session_id, HANDOVER)):
            for note in handover["tasks"]:
                if note["task"] == stored.task:
                    note["title"] = clip(stored.title, 240)
                    note["ending"] = stored.outcome
            journal.set_fact(stored.session_id, HANDOVER, handover)


def _note(journal: Journal, session: LiveSession, task: int) -> TaskNote:
    from recorder.reports.story.digest import digest
    from recorder.shell.effect import effect_of

    entries = journal.entries(session.id, task)
    told = digest(entries)
    is_running = task == session.task and session.tracker.state == "ACTIVE"
    ending = UNFINISHED if is_running else told.outcome
    calls = [entry for entry in entries if isinstance(entry, Call)]
    looks = any(
        call.paths or effect_of(call.command).role in ("check", "work")
        for call in calls
    )
    request = next((entry.content for entry in entries if isinstance(entry, Goal)), "")
    # A task that was left for another with no word against it has nothing failing.
    is_sound = ending == "verified" or (ending == "unverified" and task != session.task)
    failing = [] if is_sound else told.open_errors[-3:]
    errors = [re.sub(TURN_LABEL, "", line) for line in failing]
    asked = _waiting_question(session.tracker) if task == session.task else []
    return TaskNote(
        task=task,
        title=clip(told.goal, 240),
        request=clip(request, 600),
        ending=ending,
        is_work=bool(told.files) or looks,
        files=told.files[:30],
        open=_clipped([*errors, *told.open_items[:8], *asked], 160),
        decisions=_clipped(told.decisions[-6:], 200),
        steps=_clipped(told.steps[-10:], 300),
        closing=clip(told.closing, 400),
    )


def _waiting_question(state: TaskState) -> list[str]:
    from recorder.wording.cues import ends_in_question

    if not state.is_answered or not ends_in_question(state.last_reply):
        return []
    last_line = state.last_reply.strip().rpartition("\n")[2]
    return [f"the user was asked: {sentences(last_line)[-1]}"]


def _constraints(entries: Iterable[Entry]) -> Iterator[str]:
    """Only from the keyboard: a channel's chat may be anyone's, and a plan is the model's."""
    from recorder.wording.cues import constraints_in
    from recorder.wording.own_words import plan_in
    from recorder.wording.recurring import open_recurring

    typed = [
        entry.content
        for entry in entries
        if (
            isinstance(entry, Message)
            and entry.source == "user"
            and not plan_in(entry.content)
        )
        or (
            isinstance(entry, Interaction)
            and entry.action not in ("question", "plan_approved")
        )
    ]
    if typed:
        with open_recurring() as recurring:
            for prompt in typed:
                yield from _clipped(constraints_in(recurring.own_words(prompt)), 200)


def _by_weight(notes: list[TaskNote]) -> list[TaskNote]:
    """Changes come before questions, and those before chores; the latest first."""
    return sorted(notes, key=lambda note: (bool(note["files"]), note["is_work"]))[::-1]


def _in_a_line(note: TaskNote) -> str:
    return f"{clip(note['title'], 100)} ({note['ending']})"


def _clipped(items: Sequence[str], limit: int) -> list[str]:
    return [clip(item, limit) for item in items]


def _fitted(lines: list[str], limit: int) -> str:
    """The first lines, as many as fit."""
    while sum(len(line) + 1 for line in lines) > limit:
        lines = lines[:-1]
    return "\n".join(lines)


def _branch_of(folder: str) -> str:
    return redactor().redact(git.branch(folder))
