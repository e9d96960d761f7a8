"""What is remembered of a session between events. Its size is bounded."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recorder.core.events import Json
from recorder.core.struct import Struct
from recorder.tasks.machine import state_of

VERSION = 2
GOAL_LIMIT = 2_000
MOST_PATHS = 40
MOST_TERMS = 300
EARLIER_TASKS = 8
OPENING_CALLS = 8
# A prompt has a subject of its own when enough of its terms are new. The less else
# speaks for another task, the more it takes.
FEW_TERMS, SOME_TERMS, MANY_TERMS = 2, 3, 5
# Leaving a session says nothing of its task, which a resumed one goes on with.
OPEN_STAGES = ("ACTIVE", "DONE_left")
# Version 1 kept the trigger that ended a task, in place of the stage.
OLD_ENDINGS = {
    "closing": "closed",
    "cancelled": "cancelled",
    "done": "declared",
    "done_failed": "failed",
    "session_end": "left",
}


class Work(Struct):
    """What a task or a turn was asked, and what it touched."""

    # A task's number, and the turn that began it.
    task: int = 0
    turn: int = 0
    # The user's own words, redacted.
    goal: str = ""
    terms: Sequence[str] = ()
    changed: Sequence[str] = ()
    read: Sequence[str] = ()
    calls: int = 0
    # Its changes were committed or its plan finished, and nothing has changed since.
    landed: bool = False

    def absorb(self, later: "Work") -> None:
        self.terms = latest(self.terms, later.terms, MOST_TERMS)
        self.changed = latest(self.changed, later.changed)
        self.read = latest(self.read, later.read)
        self.calls += later.calls
        self.landed = later.landed or (self.landed and not later.changed)


class Turn(Work):
    """The running turn, with the prompts typed while it ran."""

    # Of its first prompt.
    event_id: str = ""
    prompt_id: str = ""
    is_cut: bool = False
    # It is more than small talk.
    asks: bool = False
    # How many of its terms neither the task nor the last reply had.
    new_terms: int = 0
    # Its first words refer to the turn before.
    leans: bool = False
    # What its words say of the work before it.
    complains: bool = False
    confirms: bool = False
    cancels: bool = False
    takes_leave: bool = False
    # It took leave of the last task before it asked.
    moves_on: bool = False
    after_pause: bool = False
    # It answers what came of the work: a review, a lint, CI or an error.
    is_feedback: bool = False
    # It committed, pushed or saw to a pull request.
    ships: bool = False
    # It ran a command for its effect, or a check.
    ran: bool = False
    has_plan: bool = False
    # As the evidence stands, it begins a task.
    seems_new: bool = False


class Opening(NamedTuple):
    """A task at its start. `task` is the number that it has, or would get."""

    task: int
    turn: int
    request: str
    calls: int


class TaskState:
    def __init__(self, id: str, project: str) -> None:
        self.id = id
        self.project = project
        # Only the machines change these two.
        self.stage = "IDLE"
        self.turn_stage = "placed"
        self.turn = 0
        self.started_at = ""
        self.task_count = 0
        self.subject = Work()
        self.earlier: list[Work] = []
        self.running = Turn()
        self.last_active_at = ""
        # What a request such as "do it" refers to. A turn that was cut off has no reply.
        self.last_reply = ""
        self.is_answered = True
        # Digests of the last prompt's outer lines.
        self.last_lines: list[str] = []
        # The items of the model's task list that are not done.
        self.open_todos: list[str] = []
        # The user stopped the last call; the client then also reports an interruption.
        self.call_stopped = False
        self.channel_messages: list[str] = []
        self.channel_identities: list[str] = []

    @property
    def state(self) -> str:
        return state_of(self.stage)

    @property
    def task(self) -> int:
        """The number of the current or last task; 0 before any."""
        return self.subject.task

    @property
    def goal(self) -> str:
        return self.subject.goal

    @property
    def is_working(self) -> bool:
        """What happens now belongs to the current task."""
        return self.stage == "ACTIVE" and self.turn_stage == "placed"

    @property
    def is_closed(self) -> bool:
        """The user has ended the last task."""
        return self.running.moves_on or self.stage not in (*OPEN_STAGES, "DONE_landed")

    @property
    def is_over(self) -> bool:
        return self.is_closed or self.subject.landed

    @property
    def opening(self) -> Opening | None:
        """The task that the running turn seems to begin, or one that has hardly begun."""
        turn, subject = self.running, self.subject
        if self.turn_stage == "undecided" and turn.seems_new:
            return Opening(self.task_count + 1, turn.turn, turn.goal, turn.calls)
        calls = subject.calls + turn.calls
        is_running = turn.turn and self.stage == "ACTIVE" and self.turn_stage != "aside"
        # A task may begin with a look at a pull request.
        has_shipped = subject.landed or (turn.ships and turn.turn != subject.turn)
        if is_running and calls <= OPENING_CALLS and not has_shipped:
            return Opening(self.task, subject.turn, self.goal, calls)
        return None

    @property
    def may_open(self) -> bool:
        """A task is at its start, or the turn's next calls may show that one is."""
        turn = self.running
        is_idle = not (turn.changed or turn.ships or turn.is_feedback)
        may_differ = not self.task or self.is_over or turn.new_terms >= FEW_TERMS
        return bool(self.opening) or (
            self.turn_stage == "undecided" and is_idle and may_differ
        )

    @property
    def running_task(self) -> int:
        """The task that is being worked on, as far as can be told; else 0."""
        if opening := self.opening:
            return opening.task
        goes_on = self.stage == "ACTIVE" or self.turn_stage == "undecided"
        return self.task if goes_on else 0

    def turn_to(self, subject: Work) -> None:
        others = [other for other in self.earlier if other is not subject]
        if self.task:
            # It takes little to know the task again.
            left = self.subject
            left.goal, left.terms = left.goal[:300], left.terms[:30]
            left.changed, left.read = left.changed[-8:], ()
            others.append(left)
        self.earlier = others[-EARLIER_TASKS:]
        self.subject = subject
        self.task_count = max(self.task_count, subject.task)

    def as_json(self) -> Json:
        return vars(self) | {
            "v": VERSION,
            "subject": dict(vars(self.subject)),
            "running": dict(vars(self.running)),
            "earlier": [dict(vars(subject)) for subject in self.earlier],
        }

    @classmethod
    def from_json(cls, value: Json) -> "TaskState":
        if value["v"] == 1:
            value = _upgraded(value)
        session = cls(value["id"], value["project"])
        vars(session).update({key: value[key] for key in vars(session) if key in value})
        session.subject = Work(**value["subject"])
        running = value["running"].items()
        session.running = Turn(
            **{key: item for key, item in running if hasattr(Turn, key)}
        )
        session.earlier = [Work(**item) for item in value["earlier"]]
        return session


def latest(
    kept: Iterable[str], more: Iterable[str], most: int = MOST_PATHS
) -> list[str]:
    return list(dict.fromkeys([*kept, *more]))[-most:]


def _upgraded(old: Json) -> Json:
    """A session in progress, as version 1 stored it."""
    from recorder.wording.terms import terms

    def work(task: Json) -> Json:
        return {
            "task": task["task"],
            "goal": task["goal"],
            "terms": latest((), terms(f"{task['goal']} {task['asked']}"), MOST_TERMS),
            "changed": task["edited"],
            "calls": OPENING_CALLS + 1,
        }

    subject = work(old["subject"]) | {"landed": old["committed"]}
    stage, turn_stage, running = old["state"], "placed", Turn(turn=old["turn"])
    if stage == "DONE":
        ending = OLD_ENDINGS.get(old["ended_by"], "replaced")
        stage = "DONE_lost" if old["presumed_dead"] else f"DONE_{ending}"
    if old["undecided"]:
        turn_stage, running.asks = "undecided", True
        running.goal = old["undecided"]["entries"][0]["fields"]["content"][:GOAL_LIMIT]
        running.terms = latest((), terms(running.goal), MOST_TERMS)
        running.new_terms = len(set(running.terms).difference(subject["terms"]))
    return old | {
        "stage": stage,
        "turn_stage": "aside" if old["aside"] else turn_stage,
        "subject": subject,
        "earlier": list(map(work, old["earlier"])),
        "running": vars(running),
        "is_answered": old["ending"] != "cut_off",
    }
