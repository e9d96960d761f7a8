"""Put the user's words into a task, and make the transitions that they call for."""

from recorder.core.entries import Entry
from recorder.core.events import Prompt
from recorder.core.intent import Intent
from recorder.recording import boundaries, channels
from recorder.recording.boundaries import Move
from recorder.recording.tracker_entries import Entries, cut, new_entry
from recorder.recording.tracker_state import Subject, Undecided

REQUEST_LIMIT = 600


def take(entries: Entries, said: Entry, prompt: Prompt) -> None:
    """`said` is the prompt's line: a user_message or a channel_message."""
    session = entries.session
    session.turn += 1
    session.presumed_dead = False
    text = _text(entries, said)
    intent = boundaries.read(text, session)
    move = boundaries.judge(intent, prompt, session)
    session.aside = move.kind == "aside" and not prompt.queued
    said.detail = {"event_id": prompt.id, "prompt_id": prompt.prompt_id}
    if move.kind != "undecided":
        _place(entries, said, intent, move, prompt.queued)
        return
    if move.score > 0:
        # Offers cannot wait for the decision.
        entries.add(_unlogged(new_entry("goal_candidate", "recorder", cut(text))), 0)
    session.undecided = Undecided(move.score)
    entries.add(said)


def settle(entries: Entries) -> None:
    """Decide on a prompt that waited for evidence.

    Its turn is in the log already, outside any task. The task gets unlogged copies.
    """
    session = entries.session
    if not (undecided := session.undecided):
        return
    session.undecided = None
    said, *work = (_unlogged(Entry(**held)) for held in undecided.entries)
    move = Move("request" if undecided.score > 0 else "follow_up")
    _place(
        entries,
        said,
        boundaries.read(_text(entries, said), session),
        move,
        queued=False,
    )
    for entry in work:
        entries.add(entry)
        if entry.type == "tool_call":
            session.observe(entry)


def _place(
    entries: Entries, said: Entry, intent: Intent, move: Move, queued: bool
) -> None:
    session = entries.session
    text = _text(entries, said)
    said.detail = said.detail | {"intent": move.kind}
    if session.state == "ACTIVE" and (move.kind == "request" or move.earlier):
        _leave(entries, intent, queued)
    if move.earlier:
        session.turn_to(move.earlier)
    match move.kind:
        case "request":
            _open(entries, said, intent, text)
        case "follow_up":
            if session.state == "DONE" and session.ended_by == "closing":
                intent.take_as_comeback()
            _join(entries, said, intent)
            _follow_up(entries, said, intent, text)
        case "closing" | "cancel":
            _join(entries, said, intent)
            entries.end_task("closing" if move.kind == "closing" else "cancelled")
        case _:
            entries.add(said, task=0)
    if intent.skill and move.kind != "aside":
        fields = {"skill": intent.skill, "description": ""}
        entries.add(new_entry("skill_invoked", "user", fields))
    if move.kind in ("request", "follow_up"):
        session.subject.add_areas(intent.areas)
        session.ending = "cut_off"
        session.last_request = text[:REQUEST_LIMIT]
        session.last_active_at = said.ts


def _leave(entries: Entries, intent: Intent, queued: bool) -> None:
    verdict = intent.parting_verdict
    thanks = any("thanks" in clause.roles for clause in intent.preamble)
    cause = "closing" if thanks or verdict == "works" else "new_task"
    if intent.cancels and verdict != "works":
        cause = "cancelled"
    entries.end_task(cause, verdict=verdict, queued=queued)


def _open(entries: Entries, said: Entry, intent: Intent, text: str) -> None:
    session = entries.session
    session.turn_to(Subject(session.task_count + 1, text))
    said.detail["names_fault"] = intent.complains
    entries.add(said, session.task)
    entries.fire("request", {"reopened": False})
    goal = _goal("goal_extracted", said, text)
    goal.detail = {
        "event_id": said.detail["event_id"],
        "prompt_id": said.detail["prompt_id"],
        "earlier_request": session.last_request,
        "earlier_reply": session.last_reply,
    }
    entries.add(goal)


def _join(entries: Entries, said: Entry, intent: Intent) -> None:
    said.detail["verdict"] = intent.verdict
    entries.add(said, entries.session.task)
    if entries.session.state == "DONE":
        entries.reopen_task()


def _follow_up(entries: Entries, said: Entry, intent: Intent, text: str) -> None:
    session = entries.session
    session.subject.add_prompt(text)
    was_asked = session.ending in ("question", "offer")
    overrules = intent.begins_with_no and bool(intent.body) and not was_asked
    if intent.complains:
        entries.error("user_reported", text)
    elif intent.corrects or overrules:
        entries.error("user_correction", text)
    elif intent.verb and "topic" in intent.roles:
        entries.add(_goal("goal_updated", said, text))


def _goal(type: str, said: Entry, text: str) -> Entry:
    fields = cut(text)
    if said.fields.get("content_truncated"):
        fields["content_truncated"] = True
    return new_entry(type, "recorder", fields)


def _text(entries: Entries, said: Entry) -> str:
    identities = entries.session.channel_identities
    return channels.withhold(said.fields["content"], identities)


def _unlogged(entry: Entry) -> Entry:
    entry.logged = False
    return entry
