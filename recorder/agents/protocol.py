"""What the rest of the program needs of a coding agent.

An agent is a package beside this file, named in `registry.NAMES`. Each of its five
modules is imported only when it is needed, so that a hook loads no reader of history:

    sessions.py   `class Sessions(Agent)`
    transcript.py `def read(files, images, locate) -> Transcript`
    hooks.py      `class Hooks(LiveAgent)`
    install.py    `class Installation(installing.Installer)`
    tools.py      `READERS = tools.Readers(...)`

A method that is not abstract does what suits most agents.
"""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from recorder.agents.fields import bounded, mapping, text
from recorder.core import events
from recorder.core.events import Event, Json, ToolCall
from recorder.core.hooks import Hook, Moment, Response

if TYPE_CHECKING:
    from recorder.agents.files import SessionFiles


class SkillFile(NamedTuple):
    """What is on disk of a skill. `text` is verbatim, with its front matter."""

    text: str = ""
    source: str = ""
    install_command: str = ""
    # It is a repository's link to a file elsewhere, which no report may carry off.
    is_linked_outside: bool = False


class Agent(ABC):
    """An agent's past sessions. Every search imports this, so it holds no reader."""

    # "Claude Code", and "Claude" above its messages.
    title: str
    speaker: str
    # With `{id}`, which is quoted for the shell.
    resume_command: str
    # Holds the session's id in the commands that the model runs.
    session_variable: str = ""
    # Is set in those commands, for an agent that does not tell the id.
    shell_variable: str = ""
    pause_rules: type[PauseRules]
    # A fork copies nothing: its beginning is read from its origin's files.
    forks_share_files: bool = False
    # Its calls have the names and inputs that Markdown's templates expect: Claude Code's.
    has_template_names: bool = False
    # A rewind removes lines. So each turn is archived, and what goes counts as rewound.
    rewind_deletes: bool = False

    @abstractmethod
    def home(self) -> Path:
        """Where the client keeps its sessions, unless `--NAME-dir` names another folder."""

    @abstractmethod
    def discover(self, home: Path) -> list[SessionFiles]:
        """Every session, once and quickly. A missing folder has none."""

    @abstractmethod
    def session_at(self, path: Path, session_id: str) -> SessionFiles:
        """The session of a hook's `transcript_path`, which may not be written yet."""

    def wrote(self, path: Path) -> bool:
        """Whether a file that a user names is one of this agent's transcripts."""
        return False

    def subagents(self, files: SessionFiles) -> list[SessionFiles]:
        """Those to archive together with their session."""
        return []

    def skill_file(self, name: str, directory: str, project: str) -> SkillFile:
        """`directory` is where the client said that it lies, if it did."""
        return SkillFile()

    def file_order(self, name: str) -> str:
        """Sorts the archived parts of a session as `read` wants them."""
        return name

    def outputs_folder(self, files: SessionFiles) -> Path | None:
        """Where the client keeps the outputs that are too long for the transcript."""
        return None

    def output_file(self, call: ToolCall) -> str:
        """The name of a call's file in that folder."""
        return ""


class PauseRules(ABC):
    """Which records may be archived of a session that has paused work.

    Clients repeat a conversation in many kinds of record, and add new kinds. So `kept`
    must let through only the kinds that it knows.
    """

    # A fork copies a turn with new times but the same id.
    forks_change_times: bool = False

    def __init__(self, records: Callable[[], Iterator[Json]]) -> None:
        """`records` gives all of one session's, for rules that must look ahead."""
        self._records = records

    def times_of(self, record: Json) -> list[str]:
        """Any of them can make it paused work. Those of a call's first record must include
        the `ts` of its event, by which an excluded call is found."""
        return [text(record, "timestamp")]

    @abstractmethod
    def turn_opened_by(self, record: Json) -> str | None:
        """The turn's id; "" where the client gives none; None if no turn begins."""

    @abstractmethod
    def kept(self, record: Json, hidden: bool, after_pause: bool) -> Json | None:
        """`hidden`: it is paused work. `after_pause`: a summary in it may retell some."""

    def continues_another(self, name: str) -> bool:
        """Whether this part may summarise an earlier part of its session."""
        return False


class LiveAgent(ABC):
    """An agent's hooks. Users wait for these imports. The defaults are in the form that
    Claude Code set, and that others follow."""

    # The hook that answers at each moment, for `reply`.
    hook_names: Mapping[Moment, str] = {}
    # Bytes that only the record of a compaction holds, if one can happen without a hook.
    compaction_mark: bytes = b""
    # If no "start" follows a compaction, what the model has lost comes by mail.
    starts_after_compaction: bool = True
    # The transcript may lack the last events, which hooks told under the same ids.
    transcript_lags: bool = False
    # If not, a hook without a `prompt_id` is of the latest turn, whose id must sort last.
    names_turns: bool = True
    # A call's hook tells too little. It is only the sign to take calls from `read_turn`.
    calls_from_transcript: bool = False
    # A pattern for the file of the subagent `{id}`, from the folder of the `{session}`'s.
    subagent_file: str = ""

    def session_of(self, payload: Json) -> object:
        """The session's id; for a subagent's hook, that of its parent."""
        return payload.get("session_id")

    @abstractmethod
    def hook(self, payload: Json, environment: Mapping[str, str]) -> Hook | None:
        """None if there is nothing to record or to answer, or another agent sent it.

        `environment` has what hooks/record.sh saved. This may run long after the hook.
        """

    def events(self, payload: Json) -> Sequence[Event]:
        """For `hook`. These three have one name and form in most clients."""
        match payload.get("hook_event_name"):
            case "SessionStart":
                source = text(payload, "source") or "startup"
                return [events.SessionStarted(source=source)]
            case "PreCompact":
                return [events.Compaction(trigger=text(payload, "trigger"))]
            case "SessionEnd":
                return [events.SessionEnded(reason=text(payload, "reason") or "other")]
        return []

    def reply(self, moment: Moment, response: Response) -> str:
        """What a hook prints; empty for nothing to say."""
        specific: Json = {}
        if response.refusal:
            specific["permissionDecision"] = "deny"
            specific["permissionDecisionReason"] = response.refusal
        if response.for_the_model:
            specific["additionalContext"] = response.for_the_model
        output: Json = {"systemMessage": response.notice} if response.notice else {}
        if specific and moment in self.hook_names:
            named = {"hookEventName": self.hook_names[moment]}
            output["hookSpecificOutput"] = named | specific
        return json.dumps(output) if output else ""

    def read_turn(
        self, path: str, prompt_id: str | None, offset: int
    ) -> tuple[list[Event], int]:
        """A turn so far, and where it starts: the `offset` from which to find later ones.

        For "", the last turn; for None, all of the file. One that is not written yet has
        no events.
        """
        return [], offset

    def may_fire_no_hook(self, event: Event) -> bool:
        """Whether such an event is taken from `read_turn`, unless a hook told of it."""
        return isinstance(
            event, events.Interrupted | events.ApiError | events.SkillLoaded
        )


def call_in(payload: Json) -> ToolCall:
    """Without its result, from a payload in Claude Code's form."""
    return ToolCall(
        call_id=text(payload, "tool_use_id"),
        name=text(payload, "tool_name") or "unknown",
        input=bounded(mapping(payload, "tool_input")),
    )
