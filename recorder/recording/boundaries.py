"""Whether a prompt stays in its task, ends it, or begins another."""

from typing import Literal, NamedTuple

from recorder.core.events import Prompt
from recorder.core.intent import Intent
from recorder.recording.boundaries_evidence import evidence, weigh
from recorder.recording.boundaries_overlap import overlap
from recorder.recording.tracker_state import Session, Subject

Kind = Literal[
    "aside", "small_talk", "request", "follow_up", "undecided", "closing", "cancel"
]

# Between these log odds, the files that the turn touches have the last word.
SURELY_STAYS, SURELY_NEW = -1.5, 2.2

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
    score: float = 0


def judge(intent: Intent, prompt: Prompt, session: Session) -> Move:
    if intent.is_own_skill:
        return Move("aside")
    if not session.task:
        agrees = session.ending == "offer" and "assent" in intent.roles
        is_idle = intent.is_small_talk or (intent.cancels and not intent.body)
        return Move("small_talk" if is_idle and not agrees else "request")
    if not intent.skill and (kind := _without_request(intent, prompt, session)):
        return Move(kind)
    if session.state == "ACTIVE" and _calls_off(intent, session.subject):
        return Move("cancel")
    if earlier := _earlier_task(intent, session):
        return Move("follow_up", earlier)
    score = weigh(evidence(intent, prompt, session))
    if SURELY_STAYS < score < SURELY_NEW and not prompt.queued:
        return Move("undecided", score=score)
    return Move("request" if score > 0 else "follow_up")


def ending_of(reply: str) -> str:
    """A "question" when the model waits for an answer, an "offer" to do more, or ""."""
    last_words = reply[-300:].lower().rstrip()
    if any(phrase in last_words for phrase in REQUESTS_FOR_INPUT):
        return "question"
    if "?" not in last_words and "？" not in last_words:
        return ""
    if any(phrase in last_words[-80:] for phrase in PLEASANTRIES):
        return ""
    has_choice = " or " in last_words or "还是" in last_words
    question = last_words[max(map(last_words[:-1].rfind, (". ", "。", "\n"))) + 1 :]
    is_open = question.lstrip(" *").startswith(("wh", "how"))
    is_offer = any(phrase in last_words for phrase in OFFERS)
    is_offer = is_offer and not has_choice and not is_open
    return "offer" if is_offer else "question"


def _without_request(intent: Intent, prompt: Prompt, session: Session) -> Kind | None:
    """The move of a prompt that only cancels, takes leave or chats."""
    is_open = session.state == "ACTIVE" or session.ended_by == "session_end"
    takes_leave = bool(intent.roles & {"thanks", "farewell"})
    if intent.roles & {"greeting", "mode"} and intent.is_small_talk and not takes_leave:
        agrees = "mode" in intent.roles and session.ending in ("question", "offer")
        return "follow_up" if agrees else "small_talk"
    if (
        intent.cancels
        and not intent.pasted
        and all(
            clause.verb == "undo" or not clause.wants_something or not clause.has_matter
            for clause in intent.clauses
        )
    ):
        insists = intent.verb == "undo" or "halt" in intent.roles
        declines = session.ending == "offer" and not insists
        # "Never mind, it works now" confirms.
        confirms = any(
            c.verdict == "works" and "topic" not in c.roles for c in intent.clauses
        )
        if not confirms or "self" in intent.roles or intent.complains:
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
    if takes_leave or intent.verdict == "works":
        return "closing" if is_open and not prompt.queued else "small_talk"
    if intent.body:
        return None
    if "decline" in intent.roles and is_open and session.ending != "question":
        return "closing" if session.ending == "offer" else "cancel"
    return "follow_up" if session.state == "ACTIVE" else "small_talk"


def _calls_off(intent: Intent, subject: Subject) -> bool:
    """As in "cancel the migration", when that is the goal; but not "stop the server"."""
    orders = [clause for clause in intent.body if clause.wants_something]
    if len(orders) != 1 or intent.complains:
        return False
    verb = next((word.text for word in orders[0].words if word.role == "halt"), "")
    if verb not in ("cancel", "abort", "取消") or verb in subject.goal.lower():
        return False
    terms = overlap(orders[0].words, Subject(goal=subject.goal))
    is_named = terms.known > 0 or "works" in orders[0].roles
    return orders[0].verb == "halt" and is_named and not terms.novel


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
