"""What happens in a session, whichever source tells of it. Events hold verbatim text."""

from typing import Any, Literal

from recorder.core.struct import Struct

Json = dict[str, Any]
Status = Literal["live", "compacted", "rewound"]

# The tools of our MCP server, and the names that agents give that server.
OWN_TOOLS = ("search", "read", "why", "note")
OWN_SERVERS = ("session_recorder", "session_recorder_memory")


class Event(Struct):
    """What every event has. A source leaves empty what it does not know."""

    ts: str = ""
    # Stable across forks and copies of a transcript, and unique within one.
    id: str = ""
    # The client's name for the turn.
    prompt_id: str = ""
    # Set on the work of a subagent.
    agent_id: str = ""
    branch: str = ""
    status: Status = "live"
    # A fork's copy of an event of its origin.
    inherited: bool = False
    # It starts a rewound branch, which may directly follow another.
    opens_branch: bool = False


class SessionStarted(Event):
    """`source` is startup, resume, compact, clear or fork."""

    source: str = "startup"


class SessionEnded(Event):
    """The client left, or was found gone."""

    reason: str = "other"


class Prompt(Event):
    """A user-role message, as UserPromptSubmit gives it: `/skill args` as typed, and
    channel messages and task notifications inside their tags."""

    text: str
    origin: Literal["human", "channel", "notification"] = "human"
    # Typed while a turn was running.
    queued: bool = False
    # The client's own title for the session, if it gave one during this turn.
    title: str = ""


class LocalCommand(Event):
    """`!ls` or `/cost`: run by the client, unseen by hooks, and never a request."""

    command: str
    output: str = ""


class Reply(Event):
    """The model's text. Hooks see only the `final` one, which ends its turn."""

    text: str
    final: bool = True


class Thinking(Event):
    """The model's reasoning, where the client kept it."""

    text: str


class Image(Event):
    """A pasted or returned picture. `data` (base64) is read only on request."""

    media_type: str = ""
    data: str = ""


class ToolCall(Event):
    """A call with its result. `agents.registry.action_of` tells what it does."""

    # Whose tool it is. Calls stored without this all have Claude's names and inputs.
    agent: str = "claude"
    call_id: str
    name: str
    input: Json = {}
    # The result as text; for a failure, the error.
    output: str = ""
    # The structured result, without copies of whole files.
    response: Json = {}
    # "rejected": refused by a rule or by the user, or stopped with Esc.
    result: Literal["ok", "failed", "rejected", "unanswered"] = "ok"
    result_ts: str = ""
    # How long it ran, where a hook says so.
    milliseconds: int | None = None
    # The session of the subagent that this call started.
    subagent: str = ""


class SkillLoaded(Event):
    """The client gave the model the text of the skill in `directory`."""

    name: str
    directory: str = ""
    content: str = ""


class Interrupted(Event):
    """The user stopped the turn."""


class ApiError(Event):
    """The turn ended because the model could not be reached."""

    text: str


class Compaction(Event):
    """`summary` replaced the compacted events before it."""

    summary: str = ""
    trigger: str = ""


class Note(Event):
    """A log line added on request: `type` and `fields` are those of the line."""

    type: str
    fields: Json
    source: str = "note"


class Done(Event):
    """The `done` command."""

    failed: bool = False


def own_tool(name: str) -> str:
    """Which of our tools an agent's name for a call means; "" for any other."""
    if "recorder" not in name:
        return ""
    server, _, tool = name.replace("-", "_").rpartition("_")
    return (
        tool if tool in OWN_TOOLS and server.rstrip("_").endswith(OWN_SERVERS) else ""
    )
