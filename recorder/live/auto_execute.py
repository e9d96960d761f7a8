"""What the user's own words set for a session: auto-execute, and their level in a domain.

Auto-execute never answers for the user. It turns a question back to the model, once.
"""

from typing import NotRequired, TypedDict

from recorder import texts
from recorder.behaviour import preferences
from recorder.behaviour.preferences import Preferences
from recorder.core.actions import Ask
from recorder.core.entries import Message
from recorder.live import inbox, mailbox
from recorder.live.journal import Fact, Journal, LiveSession
from recorder.store.projects import settings_for
from recorder.tasks.state import TaskState

QUESTIONS_KEPT = 20
NOTICES = {
    "task": 'Auto-execute is on for this task. Say "manual mode" to switch it off.',
    "session": 'Auto-execute is on for this session. Say "manual mode" to switch it off.',
    "off": "Auto-execute is off for this session.",
}


class Switch(TypedDict):
    # For the session.
    on: bool
    # That of the preferences when it was said.
    generation: int
    # The turn in which it was switched on for a task.
    task_turn: NotRequired[int]


class TurnedBack(TypedDict):
    # The terms of each question.
    questions: list[list[str]]
    # The turn and its number of calls at the last one, until the model asks again.
    place: list[int]


SWITCH = Fact[Switch]("auto")
TURNED_BACK = Fact[TurnedBack]("turned back")
# The user's level in each domain, as the model has last heard it.
LEVELS_TOLD = Fact[dict[str, str]]("told")


def heed(journal: Journal, session: LiveSession, message: Message) -> None:
    """Take what a prompt sets, and mail what the model and the user should know of it."""
    from recorder.wording.own_words import own_words, plan_in

    if message.source != "user" or plan_in(message.content):
        return
    words = own_words(message.content)
    stored = Preferences()
    _switch(journal, session, stored, words, message.turn)
    if levels := _levels(journal, session, stored, words):
        mailbox.post(journal, session.id, "notice", "\n".join(levels))


def scope(journal: Journal, session_id: str, stored: Preferences) -> str:
    """For how long it is on: "task" or "session". Empty if it is off."""
    said = _said(journal, session_id, stored)
    if said["on"]:
        return "session"
    session = journal.session(session_id) if "task_turn" in said else None
    return "task" if session and _is_task_of(said["task_turn"], session.tracker) else ""


def turns_back(journal: Journal, session_id: str, ask: Ask) -> bool:
    """False for a question that is asked again, in the same words or in others."""
    from recorder.store.known_secrets import redactor
    from recorder.wording.terms import terms

    asked = redactor().shorten(" ".join(each.text for each in ask.questions), 1_000)
    named = set(terms(asked)) or {asked}
    session = journal.session(session_id)
    place = [session.tracker.turn, session.tracker.running.calls] if session else [0, 0]
    with journal.transaction():
        before = journal.fact(session_id, TURNED_BACK) or {"questions": [], "place": []}
        earlier = before["questions"]
        is_again = before["place"] == place or any(
            2 * len(named.intersection(other)) >= min(len(named), len(other))
            for other in earlier
        )
        kept = earlier if is_again else [*earlier, sorted(named)][-QUESTIONS_KEPT:]
        after = TurnedBack(questions=kept, place=[] if is_again else place)
        journal.set_fact(session_id, TURNED_BACK, after)
    if not is_again:
        reason = "Auto-execute turned the question back once, and chose no answer."
        _log(session_id, f"Left to the model: {asked}", reason)
    return not is_again


def log_adoption(session_id: str, name: str, similarity: float) -> None:
    reason = texts.render("auto-adopted", similarity=similarity)
    _log(session_id, f"Adopt solution {name}", reason, solution=name)


def _said(journal: Journal, session_id: str, stored: Preferences) -> Switch:
    said = journal.fact(session_id, SWITCH)
    if said and said["generation"] == stored.auto_generation:
        return said
    return Switch(on=stored.auto, generation=stored.auto_generation)


def _is_task_of(turn: int, state: TaskState) -> bool:
    """In doubt the task is taken to be over, so that a question reaches the user."""
    running = state.running
    if state.turn_stage == "undecided" and running.turn > turn and state.task:
        names_more = running.new_terms > 1 and not running.leans
        if names_more or running.seems_new:
            return False
    # Said before any task, it holds for the first.
    return state.subject.turn <= turn or state.task_count == 1


def _switch(
    journal: Journal, session: LiveSession, stored: Preferences, words: str, turn: int
) -> None:
    from recorder.wording.switches import switch_in

    if not (wanted := switch_in(words)):
        return
    before = scope(journal, session.id, stored) or "off"
    if (before, wanted) == ("session", "task"):
        return
    said = Switch(on=wanted == "session", generation=stored.auto_generation)
    if wanted == "task":
        said["task_turn"] = turn
    journal.set_fact(session.id, SWITCH, said)
    if wanted == before:
        return
    name = "auto-off" if wanted == "off" else "auto-on"
    told = texts.render(name, scope=f"for this {wanted}")
    # What is said of one task must not arrive in the next.
    task = session.tracker.running_task if wanted == "task" else 0
    mailbox.post(journal, session.id, "notice", told, notice=NOTICES[wanted], task=task)


def _levels(
    journal: Journal, session: LiveSession, stored: Preferences, words: str
) -> list[str]:
    from recorder.behaviour import expertise

    if not settings_for(session.project).adapt_to_expertise:
        return []
    if stated := expertise.stated_levels(words, session.tracker.goal):
        with preferences.changing() as changed:
            changed.expertise |= stated
    if not (levels := expertise.levels_for(words, stored.expertise) | stated):
        return []
    told = journal.fact(session.id, LEVELS_TOLD) or {}
    journal.set_fact(session.id, LEVELS_TOLD, told | levels)
    return [
        texts.render("expertise", domain=domain, level=level)
        for domain, level in levels.items()
        if told.get(domain) != level
    ]


def _log(session_id: str, content: str, reason: str, **more: str) -> None:
    fields = {"content": content, "reason": reason, "alternatives": [], **more}
    inbox.post(
        session_id, "Note", type="decision", fields=fields, source="auto_execute"
    )
