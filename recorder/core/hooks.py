"""What an agent's hook tells us, and what we answer, in the same terms for every agent."""

from collections.abc import Sequence
from typing import Literal, Self

from recorder.core.events import Event, Prompt, SessionStarted, ToolCall
from recorder.core.struct import Struct

# "question": a call is about to ask the user. "tool": a call has succeeded, and "failure":
# it has not. At any "other" moment nothing is answered.
Moment = Literal["start", "prompt", "question", "tool", "failure", "other"]


class Hook(Struct):
    # What to record, after any `earlier` events: the other files of a patch, say.
    event: Event | None = None
    earlier: tuple[Event, ...] = ()
    # At a "question", the call that is about to be made.
    asking: ToolCall | None = None
    # The client's name for the turn, if it has one.
    prompt_id: str = ""
    # The folder in which the session started, if the client tells; else `cwd` serves.
    project: str = ""
    cwd: str = ""
    # The file that holds the session, which may not exist yet.
    transcript_path: str = ""
    # Nobody is at the keyboard, as in `claude -p`.
    scripted: bool = False
    # The user told the client to keep nothing of this session.
    saves_nothing: bool = False
    # The inbox sets these three, and the event's `ts` and `prompt_id`. An event that one
    # of our own commands posted has no agent.
    agent: str = ""
    session_id: str = ""
    ts: str = ""

    def telling(self, events: Sequence[Event], subagent: str = "") -> Self | None:
        """With these events. Without any there is nothing to record or to answer."""
        if not events:
            return None
        for event in events:
            event.agent_id = subagent
        return self.replaced(event=events[-1], earlier=tuple(events[:-1]))

    @property
    def moment(self) -> Moment:
        match self.event:
            case SessionStarted():
                return "start"
            case Prompt():
                return "prompt"
            case ToolCall(result=result):
                return "tool" if result == "ok" else "failure"
        return "question" if self.asking else "other"


class Response:
    def __init__(
        self, context: str = "", notice: str = "", *, leaves_work: bool = False
    ) -> None:
        # For the model, and not displayed.
        self.context = [context]
        # Displayed, and not for the model.
        self.notice = notice
        # At a "question": the call is not made, and the model is told this instead.
        self.refusal = ""
        self.leaves_work = leaves_work

    @property
    def for_the_model(self) -> str:
        return "\n\n".join(filter(None, self.context))
