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
    "start": -1.1,
    # What the prompt names.
    "each_new_term": 0.55,
    "each_known_term": -0.4,
    "share_of_known_terms": -2.6,
    "other_area": 0.9,
    "same_area": -0.9,
    # Its form: the kind of verb in an order, or what it is instead.
    "begin": 0.9,
    "verb": 0.3,
    "adjust": -0.6,
    "chore": -1.2,
    "undo": -2.0,
    "halt": -0.6,
    "open_question": 0.1,
    "closed_question": -0.9,
    "fault_report": -0.4,
    "wish": -1.0,
    "statement": -1.0,
    # Its cues.
    "switch": 6.0,
    "next": 0.5,
    "also": -1.5,
    "pointer": -2.0,
    "degree": -0.6,
    "revision": -1.3,
    "opinion": -1.3,
    "but": -1.5,
    "reaction": -1.5,
    "correction": -3.0,
    "relapse": -3.5,
    "error_output": -1.3,
    "took_leave": 0.7,
    # The state of the session.
    "answer": -2.0,
    "queued": -3.0,
    "unfinished": -0.5,
    "closed": 0.7,
    "committed": 0.4,
    "long_pause": 0.6,
}
TERMS_COUNTED = 3
LONG_PAUSE_SECONDS = 3_600
# A pointer among the first words points out of the prompt; a later one, into it.
POINTER_REACH = 3
JOINERS = frozenset({"and", "so", "so_that", "when", "if", "because", "which", "why"})
OFFERS = (
    *("want me", "shall i", "should i", "would you like", "like me to", "ready to"),
    *("要不要", "需要我", "要我", "是否需要", "还需要", "可以开始"),
)
PLEASANTRIES = (
    *("anything else", "can i help", "can i do for", "like to work on", "what's next"),
    *("还有什么", "还有其他", "还有别的", "可以帮"),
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
    if any(phrase in last_words[-80:] for phrase in PLEASANTRIES):
        return ""
    has_choice = " or " in last_words or "还是" in last_words
    is_offer = any(phrase in last_words for phrase in OFFERS) and not has_choice
    return "offer" if is_offer else "question"


def evidence(intent: Intent, prompt: Prompt, session: Session) -> dict[str, float]:
    """What speaks for and against a new task, by the names in WEIGHTS."""
    amounts = {
        "start": 1.0,
        _form(intent): 1.0,
        **_terms(intent, session.subject),
        **_cues(intent),
        **_circumstances(intent, prompt, session),
    }
    return {name: WEIGHTS[name] * amount for name, amount in amounts.items() if amount}


def _form(intent: Intent) -> str:
    if intent.verb:
        return intent.verb
    if intent.complains:
        return "fault_report"
    if questions := [clause for clause in intent.body if clause.is_question]:
        is_open = questions[0].roles & {"question", "next"}
        return "open_question" if is_open else "closed_question"
    return "wish" if intent.wants_something else "statement"


def _terms(intent: Intent, subject: Subject) -> dict[str, float]:
    said = terms = overlap(intent.words, subject)
    if intent.pasted:
        terms = overlap(intent.words + words(intent.pasted[:300]), subject)
    shared_areas = intent.areas.intersection(subject.areas)
    return {
        "each_new_term": min(said.novel, TERMS_COUNTED),
        "each_known_term": min(terms.known, TERMS_COUNTED),
        "share_of_known_terms": terms.share,
        "other_area": bool(intent.areas) and not shared_areas,
        "same_area": len(shared_areas) / len(intent.areas) if shared_areas else 0,
    }


def _cues(intent: Intent) -> dict[str, float]:
    opening = [role for clause in intent.body[:1] for role in clause.order]
    lead_in = {role for clause in intent.preamble for role in clause.roles}
    cues = lead_in | set(opening)
    took_leave = intent.parting_verdict == "works" or intent.cancels
    took_leave = took_leave or bool(lead_in & {"thanks", "farewell", "greeting"})
    reacts = any(
        clause.roles & {"refusal", "proceed", "pointer"} or clause.verdict
        for clause in intent.preamble
    )
    return {
        "switch": "switch" in cues,
        "next": "next" in cues and not intent.complains,
        "also": _adds_on(intent),
        "pointer": _points_back(intent),
        "degree": "degree" in opening,
        "revision": "revision" in cues and not intent.cancels,
        "opinion": "opinion" in cues,
        "but": "but" in opening[:1],
        "reaction": reacts and not took_leave and "switch" not in cues,
        "correction": intent.corrects,
        "relapse": any(clause.verdict == "relapse" for clause in intent.body),
        "error_output": intent.has_error_output,
        "took_leave": took_leave and not intent.complains,
    }


def _circumstances(
    intent: Intent, prompt: Prompt, session: Session
) -> dict[str, float]:
    is_closed = session.state == "DONE" and session.ended_by != "session_end"
    last_active = clock.seconds(session.last_active_at)
    pause = clock.seconds(prompt.ts) - last_active if last_active else 0
    # An order is less often the answer to a question than a bare statement is.
    answers = 0.3 if intent.verb in ("begin", "verb") else 1
    return {
        "answer": answers * (session.ending == "question" and not is_closed),
        "queued": prompt.queued,
        "unfinished": session.ending == "cut_off" and not intent.cancels,
        "closed": is_closed and not intent.complains,
        "committed": session.committed,
        "long_pause": pause > LONG_PAUSE_SECONDS,
    }


def _without_request(intent: Intent, prompt: Prompt, session: Session) -> Kind | None:
    """The move of a prompt that only cancels, takes leave or chats."""
    is_open = session.state == "ACTIVE" or session.ended_by == "session_end"
    takes_leave = bool(intent.roles & {"thanks", "farewell"})
    if intent.roles & {"greeting", "mode"} and intent.is_small_talk and not takes_leave:
        agrees = "mode" in intent.roles and session.ending in ("question", "offer")
        return "follow_up" if agrees else "small_talk"
    if intent.cancels and all(
        clause.verb == "undo" or not clause.wants_something or not clause.has_matter
        for clause in intent.clauses
    ):
        declines = session.ending == "offer" and intent.verb != "undo"
        if "works" not in intent.verdicts or "self" in intent.roles or intent.complains:
            return ("closing" if declines else "cancel") if is_open else "small_talk"
    if intent.wants_something or intent.pasted or intent.corrects:
        return None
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
    """A pronoun that comes before anything in the prompt that it could stand for."""
    named = 0
    for clause in intent.body[:3]:
        is_joined, previous = named > 0, ""
        for text, role in clause.words:
            is_relative = text == "that" and previous in ("topic", "common")
            if role == "pointer" and not is_relative and not (named and is_joined):
                return True
            named += role in ("topic", "common")
            is_joined = is_joined or is_relative or (named > 0 and text in JOINERS)
            previous = role
            if named > POINTER_REACH:
                return False
    return False
