"""What we keep of an event. All the text of an entry is already redacted.

An entry's first fields make its line of session-log.jsonl. The others are for the report
compiler, and stay in the private store.
"""

import re
from collections.abc import Sequence
from typing import Literal, TypedDict

from recorder.core.events import Json
from recorder.core.struct import Struct

LOG_VERSION = 1
CONTENT_LIMIT = 50_000
# Outside the project: a temporary file, or what an agent keeps in its folder for itself.
SCRATCH_FILE = (
    r"/(?:private/)?(?:tmp|var/folders)/"
    r"|[~/](?:.*/)?\.[\w-]+/(?:plans|projects|memory|memories|tmp|session-state)/"
)
# A line has these only when they are set.
OPTIONAL_KEYS = ("content_truncated", "solution")
# Keys that Python does not take as names.
RENAMED = {"from": "before", "to": "after"}
# By their `type`.
CLASSES: dict[str, type["Entry"]] = {}


class Entry(Struct):
    """What every entry has."""

    # The keys that its type adds to the line.
    KEYS = ""

    type: str = ""
    source: str = "recorder"
    ts: str = ""
    turn: int = 0
    # Tasks count from 1 in each session; 0 is outside any task.
    task: int = 0
    # False keeps the entry out of session-log.jsonl.
    logged: bool = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        CLASSES[cls.type] = cls

    def line(self, session_id: str, seq: int) -> Json:
        head = {"type": self.type, "ts": self.ts, "turn": self.turn}
        tail = {"session_id": session_id, "seq": seq, "v": LOG_VERSION}
        return head | {"source": self.source} | self.line_fields() | tail

    def line_fields(self) -> Json:
        return {
            key: value
            for key in self.KEYS.split()
            if (value := vars(self)[RENAMED.get(key, key)]) or key not in OPTIONAL_KEYS
        }

    def as_json(self) -> Json:
        """As it is stored. `detail` leaves out what has its default."""
        values, fields = vars(self), self.line_fields()
        shared = {name: values[name] for name in Entry._defaults}
        told = {*shared, *fields, *RENAMED.values()}
        detail = {
            name: value
            for name, value in values.items()
            if value != self._defaults[name] and name not in told
        }
        return shared | {"fields": fields, "detail": detail}


class Text(Entry):
    KEYS = "content content_truncated"
    content: str = ""
    content_truncated: bool = False


class Message(Text):
    """A prompt. The model's notifications have the source `notification`."""

    type: str = "user_message"
    source: str = "user"
    event_id: str = ""
    prompt_id: str = ""
    # Its place in the task: request, follow_up, closing, cancel and so on.
    intent: str = ""
    # What it says of the work so far: works, broken or nothing.
    verdict: str = ""


class ChannelMessage(Message):
    """A message from or to a chat. One that went out has no `intent`."""

    KEYS = f"channel direction chat_id message_id sender_id sender_name {Text.KEYS}"
    type: str = "channel_message"
    source: str = "channel"
    channel: str = ""
    direction: str = ""
    chat_id: str = ""
    message_id: str = ""
    sender_id: str = ""
    sender_name: str = ""


class Answer(Text):
    """The reply that ended a turn."""

    type: str = "ai_response"
    source: str = "model"


class Goal(Text):
    """The request that opened a task, and the reply before it."""

    type: str = "goal_extracted"
    event_id: str = ""
    prompt_id: str = ""
    earlier_reply: str = ""


class GoalUpdate(Text):
    """A later request of the task. With the source `note`, its new title."""

    type: str = "goal_updated"


class StateChange(Text):
    """A transition of the machine, and its reason."""

    KEYS = "from to content"
    type: str = "state_change"
    before: str
    after: str
    # Why the task ended: a trigger of the machine.
    cause: str = ""
    # Of the prompt that ended the task by opening another.
    verdict: str = ""
    queued: bool = False


class Placement(Entry):
    """Gives its task the entries of a turn that waited outside any. It is not stored."""

    type: str = "placement"
    logged: bool = False
    first_turn: int
    # The turn opens the task.
    opens: bool = False

    def take(self, entry: Entry) -> bool:
        """Move `entry` into the task, if it is one of the turn's."""
        if entry.task or entry.turn < self.first_turn or entry.source == "notification":
            return False
        if isinstance(entry, Message):
            if entry.intent == "aside":
                return False
            if self.opens and entry.intent and entry.turn == self.first_turn:
                entry.intent, entry.verdict = "request", ""
        entry.task = self.task
        return True


class Todo(TypedDict):
    id: str
    text: str
    status: str


class Call(Entry):
    """A tool call and its result."""

    KEYS = "tool target result_summary ok"
    type: str = "tool_call"
    source: str = "tool"
    tool: str
    target: str = ""
    result_summary: str = ""
    ok: bool = True
    call_id: str = ""
    kind: Literal["read", "edit", "command", "other"] = "other"
    result: Literal["ok", "failed", "rejected", "unanswered"] = "ok"
    # It is the client's housekeeping or talk with the user, and no step of the work.
    bookkeeping: bool = False
    # It was made by a subagent.
    subagent: bool = False
    # The files that it read or wrote; relative, if they are in the project.
    paths: Sequence[str] = ()
    # A failure in one line, its cause alone, and all its lines that tell of trouble.
    error: str = ""
    cause: str = ""
    troubles: Sequence[str] = ()
    # A shell command, and the end of what it printed.
    command: str = ""
    background: bool = False
    output: str = ""
    commit: bool = False
    # When it ran: a hook's `ts` is its end, and a transcript's is its start.
    milliseconds: int | None = None
    ended: str = ""
    # An edit's gist.
    change: str = ""
    created: bool = False
    deleted: bool = False
    old_path: str = ""
    # The lines before and after, and where they now start, if that is known.
    hunks: Sequence[tuple[str, str, int | None]] = ()
    # The text of a document that was there, and was written anew.
    document: str = ""
    # The kind of subagent that it started, and what that answered.
    agent: str | None = None
    answer: str = ""
    # The items of the model's task list that it set.
    todos: Sequence[Todo] | None = None
    # They replace the list.
    whole_list: bool | None = None

    @property
    def changed(self) -> list[str]:
        """The files that it wrote, without the agent's own notes and temporary files."""
        if self.result != "ok" or self.kind == "read":
            return []
        return [path for path in self.paths if not re.match(SCRATCH_FILE, path)]


class Written(Entry):
    """A file that a command changed, with git's account of all that the turn did to it."""

    KEYS = "path"
    type: str = "file_written"
    source: str = "tool"
    logged: bool = False
    path: str
    # The ids of the calls that it sums up, in their order. Edits may be among them.
    calls: Sequence[str]
    created: bool = False
    deleted: bool = False
    old_path: str = ""
    hunks: Sequence[tuple[str, str, int | None]] = ()


class Error(Text):
    """`source` is tool_failure, runtime_error, user_reported or user_correction."""

    KEYS = "content context"
    type: str = "error"
    context: str = ""
    # The call that failed, and its result.
    call_id: str = ""
    result: str = ""
    # Of a runtime error: interrupted or api.
    kind: str = ""


class SkillUse(Entry):
    """The user or the model called a skill."""

    KEYS = "skill description"
    type: str = "skill_invoked"
    skill: str
    description: str = ""


class SkillText(Entry):
    """What the client gave the model of a skill."""

    KEYS = "skill"
    type: str = "skill_loaded"
    source: str = "tool"
    logged: bool = False
    skill: str
    directory: str = ""
    content: str = ""


class Interaction(Text):
    """A question with its answer, a plan that was approved, or why a call was refused."""

    KEYS = "action content"
    type: str = "user_interaction"
    source: str = "tool"
    action: Literal["question", "plan_approved", "refusal"]
    question: str = ""
    # Each option's label and description.
    options: Sequence[Sequence[str]] = ()
    answer: str = ""
    plan: str = ""


class Finding(Entry):
    """What a review found."""

    KEYS = "severity finding resolution"
    type: str = "review_finding"
    severity: str = ""
    finding: str = ""
    resolution: str = ""


class Alternative(TypedDict):
    option: str
    rejected_reason: str


class Decision(Text):
    """One that was noted, or that auto-execute took."""

    KEYS = "content reason alternatives solution content_truncated"
    type: str = "decision"
    reason: str = ""
    alternatives: Sequence[Alternative] = ()
    # The offer that auto-execute adopted.
    solution: str = ""


class Step(Entry):
    """A step of the work, as it was noted."""

    KEYS = "phase detail tools_used skills_used key_decisions outcome errors"
    type: str = "execution_step"
    phase: str = ""
    detail: str = ""
    tools_used: Sequence[str] = ()
    skills_used: Sequence[str] = ()
    key_decisions: Sequence[str] = ()
    outcome: str = ""
    errors: Sequence[str] = ()


class Remark(Text):
    """Any other note."""

    type: str = "ai_action"


def entry_from_json(stored: Json) -> Entry:
    """The reverse of `as_json`. What an earlier version kept beyond ours is dropped."""
    # Version 2.0.0 also had an unlogged `goal_candidate`.
    kind = CLASSES.get(stored["type"], Text)
    values = {name: stored[name] for name in Entry._defaults if name in stored}
    for key, value in (stored.get("detail", {}) | stored["fields"]).items():
        if (name := RENAMED.get(key, key)) in kind._defaults:
            values[name] = value
    entry = kind(**values)
    if isinstance(entry, Call):
        _upgrade(entry, stored.get("detail", {}))
    return entry


def _upgrade(call: Call, detail: Json) -> None:
    """Version 2.0.0 kept the text only of documents, and gave a whole list no ids."""
    if "replacements" in detail:
        call.hunks = [(old, new, None) for old, new, _ in detail["replacements"]]
    if call.todos is not None and call.whole_list is None:
        call.whole_list = not any(item["id"] for item in call.todos)
