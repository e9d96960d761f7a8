"""Whether a prompt stays in its task, ends it, or begins another."""

from typing import Literal, NamedTuple

from recorder.core import clock
from recorder.core.events import Prompt
from recorder.core.intent import Intent
from recorder.core.intent_words import words
from recorder.recording.boundaries_overlap import overlap
from recorder.recording.tracker_state import Session, Subject

Kind = Literal["aside", "small_talk", "request", "follow_up", "closing", "cancel"]

# Evidence for a new task is positive. The task changes when the sum is.
WEIGHTS = {
    "start": -1.0,
    "each_new_term": 0.8,
    "share_of_known_terms": -3.6,
    "switch": 5.0,
    "next": 0.5,
    "begin": 0.9,
    "adjust": -1.0,
    "chore": -1.5,
    "undo": -2.0,
    "also": -1.3,
    "pointer": -2.0,
    "degree": -0.6,
    "revision": -1.5,
    "but": -1.5,
    "reaction": -1.5,
    "correction": -3.0,
    "relapse": -3.5,
    "error_output": -1.5,
    "fragment": -1.2,
    "answer": -2.0,
    "queued": -3.0,
    "took_leave": 0.8,
    "closed": 0.8,
    "committed": 0.6,
    "long_pause": 0.7,
}
NEW_TERMS_COUNTED = 3.5
LONG_PAUSE_SECONDS = 3_600
# A pointer among the first words points out of the prompt; a later one, into it.
POINTER_REACH = 2
OFFERS = (
    *(
        "want me",
        "shall i",
        "should i",
        "would you like",
        "like me to",
        "anything else",
    ),
    *("要不要", "需要我", "要我", "是否需要", "还需要", "还有什么", "还有其他"),
)
REQUESTS_FOR_INPUT = (
    *("let me know which", "please confirm", "please provide", "please paste"),
    *("tell me which", "i need to know", "请告诉我", "请确认", "请提供", "请选择"),
)


class Move(NamedTuple):
    kind: Kind
    # For a follow-up to an earlier task than the last.
    earlier: Subject | None = None


def judge(intent: Intent, prompt: Prompt, session: Session) -> Move:
    if intent.is_own_skill:
        return Move("aside")
    if not session.task:
        agrees = session.ending == "offer" and "assent" in intent.roles
        is_idle = intent.is_small_talk or (intent.cancels and not intent.body)
        return Move("small_talk" if is_idle and not agrees else "request")
    if not intent.skill and (kind := _without_request(intent, prompt, session)):
        return Move(kind)
    if earlier := _earlier_task(intent, session):
        return Move("follow_up", earlier)
    score = sum(evidence(intent, prompt, session).values())
    return Move("request" if score > 0 else "follow_up")


def ending_of(reply: str) -> str:
    """ "question" when the model waits for an answer, "offer" when it would do more."""
    last_words = reply[-300:].lower().rstrip()
    if any(phrase in last_words for phrase in REQUESTS_FOR_INPUT):
        return "question"
    if "?" not in last_words and "？" not in last_words:
        return ""
    has_choice = " or " in last_words or "还是" in last_words
    is_offer = any(phrase in last_words for phrase in OFFERS) and not has_choice
    return "offer" if is_offer else "question"


def evidence(intent: Intent, prompt: Prompt, session: Session) -> dict[str, float]:
    """What speaks for and against a new task, by the names in WEIGHTS."""
    terms = overlap(intent.words + words(intent.pasted[:300]), session.subject)
    new_terms = overlap(intent.words, session.subject).novel if intent.pasted else None
    opening = [role for clause in intent.body[:1] for role in clause.order]
    lead_in = {role for clause in intent.preamble for role in clause.roles}
    cues = lead_in | set(opening)
    took_leave = intent.parting_verdict == "works" or intent.cancels
    took_leave = took_leave or bool(lead_in & {"thanks", "farewell", "greeting"})
    is_statement = not intent.wants_something
    pause = clock.seconds(prompt.ts) - clock.seconds(session.last_active_at)
    amounts: dict[str, float] = {
        "start": 1,
        "each_new_term": min(
            terms.novel if new_terms is None else new_terms, NEW_TERMS_COUNTED
        ),
        "share_of_known_terms": terms.share,
        "switch": "switch" in cues,
        "next": "next" in cues and not intent.complains,
        "also": _adds_on(intent),
        "pointer": _points_back(intent),
        "degree": "degree" in opening,
        "revision": "revision" in cues and not intent.cancels,
        "but": "but" in opening[:1],
        "reaction": _reacts(intent) and not took_leave,
        "correction": intent.corrects,
        "relapse": "relapse" in intent.verdicts and not intent.cancels,
        "error_output": intent.has_error_output,
        "fragment": is_statement and not intent.complains,
        "answer": session.ending == "question" and intent.verb != "begin",
        "queued": prompt.queued,
        "took_leave": took_leave,
        "closed": session.state == "DONE" and session.ended_by != "session_end",
        "committed": session.committed,
        "long_pause": bool(session.last_active_at) and pause > LONG_PAUSE_SECONDS,
    }
    if intent.verb in WEIGHTS:
        amounts[intent.verb] = 1
    return {name: WEIGHTS[name] * amount for name, amount in amounts.items() if amount}


def _without_request(intent: Intent, prompt: Prompt, session: Session) -> Kind | None:
    """The move of a prompt that only cancels, takes leave or chats."""
    is_open = session.state == "ACTIVE" or session.ended_by == "session_end"
    if intent.cancels and all(
        clause.verb == "undo" or not clause.wants_something or not clause.has_matter
        for clause in intent.clauses
    ):
        declines = session.ending == "offer" and intent.verb != "undo"
        if "works" not in intent.verdicts or "self" in intent.roles or intent.complains:
            return ("closing" if declines else "cancel") if is_open else "small_talk"
    if intent.roles & {"greeting", "mode"} and intent.is_small_talk:
        return "small_talk"
    if intent.wants_something or intent.pasted or intent.corrects:
        return None
    takes_leave = bool(intent.roles & {"thanks", "farewell"})
    if intent.complains or "proceed" in intent.roles or "but" in intent.roles:
        return None
    agrees = bool(intent.roles & {"assent", "praise", "approval"})
    declines = "decline" in intent.roles or intent.begins_with_no
    if session.ending in ("question", "offer") and not declines:
        says_yes = "assent" in intent.roles and "works" not in intent.verdicts
        if (says_yes or (agrees and not takes_leave)) and "works" not in intent.roles:
            return "follow_up" if is_open or not takes_leave else "small_talk"
        if session.ending == "question" and intent.body and "works" not in intent.roles:
            return None
    if takes_leave or (intent.verdict == "works" and not intent.body):
        return "closing" if is_open and not prompt.queued else "small_talk"
    if intent.body:
        return None
    if "decline" in intent.roles and is_open and session.ending != "question":
        return "closing" if session.ending == "offer" else "cancel"
    return "follow_up" if session.state == "ACTIVE" else "small_talk"


def _earlier_task(intent: Intent, session: Session) -> Subject | None:
    """The task that "back to the parser" or "the export still fails" is about."""
    goes_back = "back" in intent.roles
    if not session.earlier or not (goes_back or "relapse" in intent.verdicts):
        return None
    present = overlap(intent.words, session.subject).known
    best = max(
        reversed(session.earlier), key=lambda task: overlap(intent.words, task).known
    )
    known = overlap(intent.words, best).known
    return best if known >= 0.7 and known > present else None


def _adds_on(intent: Intent) -> bool:
    """As in "also sort them" or "the footer too"; an inner "and" joins nothing."""
    if any("also" in clause.roles for clause in intent.preamble[-1:]):
        return True
    return any(
        word.role == "also" and (word.text not in ("and", "then", "only") or place < 2)
        for clause in intent.body[:1]
        for place, word in enumerate(clause.words)
    )


def _points_back(intent: Intent) -> bool:
    named = 0
    for word in intent.words:
        if word.role == "pointer" and not (
            named and word.text in ("that", "it", "its")
        ):
            return True
        named += word.role == "topic" or word.text in ("script", "function")
        if named > POINTER_REACH:
            break
    return False


def _reacts(intent: Intent) -> bool:
    """The prompt begins with a word on the last turn: "no", "it fails", "go on"."""
    return any(
        clause.roles & {"refusal", "proceed", "pointer"} or clause.verdict
        for clause in intent.preamble
    )
