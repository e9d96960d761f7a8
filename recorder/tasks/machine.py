"""The states of a session, and what may change them.

Two machines are bound to each session. One follows its task, and the other the running
turn. The log knows only IDLE, ACTIVE and DONE; the stages of DONE say how it came about.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from transitions import Machine

# How a task ends: within the conversation, or by a command or the session's end.
ENDINGS = ("landed", "closed", "cancelled", "replaced")
ENDINGS_OUTSIDE = ("declared", "left", "lost", "failed")
DONE = tuple(f"DONE_{ending}" for ending in ENDINGS + ENDINGS_OUTSIDE)
TURN_STAGES = ("placed", "undecided", "aside")
# Gets each logged step, the stage that it left, and its facts.
OnStep = Callable[..., None]


class Step(NamedTuple):
    trigger: str
    sources: tuple[str, ...]
    destination: str
    # What the log gives as the reason. A step without one is not logged.
    reason: str = ""
    # The fact that must come with the trigger. The first row that fits is taken.
    guard: str = ""


TASK_STEPS = (
    Step("request", ("IDLE",), "ACTIVE", "first request"),
    Step("landed", ("ACTIVE",), "DONE_landed", "work landed"),
    Step("closing", ("ACTIVE",), "DONE_closed", "closing words"),
    Step("cancelled", ("ACTIVE",), "DONE_cancelled", "cancelling words"),
    Step("new_task", ("ACTIVE",), "DONE_replaced", "another task began"),
    Step("done", ("ACTIVE",), "DONE_declared", "done command"),
    Step("done_failed", ("ACTIVE",), "DONE_failed", "done --failed command"),
    Step("session_end", ("ACTIVE",), "DONE_lost", "session ended", "crashed"),
    Step("session_end", ("ACTIVE",), "DONE_left", "session ended"),
    Step("request", DONE, "ACTIVE", "new request"),
    Step("follow_up", DONE, "ACTIVE", "task resumed"),
    Step("overrule", DONE[:-1], "ACTIVE", "task resumed"),
    Step("call", ("DONE_landed", "DONE_lost"), "ACTIVE", "task resumed"),
    Step("call", ("DONE_closed", "DONE_declared"), "ACTIVE", "task resumed", "works"),
    Step("reply", ("DONE_lost",), "ACTIVE", "task resumed"),
    Step("prompt", ("DONE_lost",), "DONE_left"),
)
TURN_STEPS = (
    Step("prompt", TURN_STAGES, "aside", guard="own_skill"),
    Step("prompt", TURN_STAGES, "undecided", guard="unclear"),
    Step("prompt", TURN_STAGES, "placed"),
    Step("notification", ("aside",), "placed", guard="begins_turn"),
    Step("call", ("placed",), "undecided", guard="has_no_task"),
    Step("call", ("aside",), "undecided", guard="works"),
    Step("settle", ("undecided",), "placed"),
)
EXITS = {
    (stage, step.trigger) for step in TASK_STEPS + TURN_STEPS for stage in step.sources
}


def state_of(stage: str) -> str:
    return stage.partition("_")[0]


class BoundMachine(NamedTuple):
    """One table, moving one attribute of a session."""

    session: object
    attribute: str
    steps: tuple[Step, ...]
    on_step: OnStep | None = None

    def fire(self, trigger: str, **facts: Any) -> bool:
        """Whether a step was taken. A trigger that has no row here does nothing."""
        if (getattr(self.session, self.attribute), trigger) not in EXITS:
            return False
        event = _machine(self.attribute, self.steps).events[trigger]
        return bool(event.trigger(self.session, self.on_step, **facts))


@cache
def _machine(attribute: str, steps: tuple[Step, ...]) -> "Machine":
    """Built once, since a backfill has thousands of sessions. Each is its model in turn."""
    # Most hooks change no state, and are spared this import.
    from transitions import Machine

    stages = {name for step in steps for name in (*step.sources, step.destination)}
    machine = Machine(
        model=None,
        model_attribute=attribute,
        states=sorted(stages),
        initial=steps[0].sources[0],
        auto_transitions=False,
    )
    for step in steps:
        for source in step.sources:
            machine.add_transition(
                step.trigger,
                source,
                step.destination,
                conditions=partial(_holds, step.guard),
                after=partial(_took, step, source),
            )
    return machine


def _took(step: Step, source: str, on_step: OnStep | None, **facts: Any) -> None:
    if step.reason and on_step:
        on_step(step, source, **facts)


def _holds(guard: str, _on_step: OnStep | None, **facts: Any) -> bool:
    return not guard or bool(facts.get(guard))
