"""Where OpenCode keeps its sessions, and what of one may be kept after a pause."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path

from recorder.agents.fields import mapping, text, time_in
from recorder.agents.files import SessionFiles, entries_of
from recorder.agents.opencode import database
from recorder.agents.opencode.tools import prompt_of
from recorder.agents.protocol import Agent, PauseRules
from recorder.core import places
from recorder.core.events import Json
from recorder.store import error_log


class Pauses(PauseRules):
    def __init__(self, records: Callable[[], Iterator[Json]]) -> None:
        super().__init__(records)
        # When it prunes old outputs, the client writes their parts again, much later.
        self._hidden_parts: set[str] = set()

    @cached_property
    def _messages(self) -> dict[str, Json]:
        found = (mapping(record, "message") for record in self._records())
        return {text(message, "id"): message for message in found if message}

    @cached_property
    def _prompts(self) -> set[str]:
        """The client adds user-role messages of its own, which open no turn."""
        parts = (mapping(record, "part") for record in self._records())
        typed = (text(part, "messageID") for part in parts if prompt_of([part]))
        return {id for id in typed if self._messages.get(id, {}).get("role") == "user"}

    @cached_property
    def _starts(self) -> dict[tuple[str, str], str]:
        """When each part began, by its id and the time of its first line."""
        firsts: dict[str, str] = {}
        starts = {}
        for record in self._records():
            part = mapping(record, "part")
            first = firsts.setdefault(id := text(part, "id"), text(record, "timestamp"))
            times = mapping(mapping(part, "state") or part, "time")
            starts[id, first] = time_in(times, "start")
        return starts

    def times_of(self, record: Json) -> list[str]:
        time = "" if "session" in record else text(record, "timestamp")
        return [time, self._starts.get((text(mapping(record, "part"), "id"), time), "")]

    def turn_opened_by(self, record: Json) -> str | None:
        id = text(mapping(record, "message"), "id")
        return id if id in self._prompts else None

    def kept(self, record: Json, hidden: bool, after_pause: bool) -> Json | None:
        if session := mapping(record, "session"):
            return record | {"session": session | {"title": ""}}
        if not (part := mapping(record, "part")):
            return record if "removed" in record or not hidden else None
        is_summary = self._messages.get(text(part, "messageID"), {}).get("summary")
        if hidden or (after_pause and is_summary):
            self._hidden_parts.add(text(part, "id"))
        return None if text(part, "id") in self._hidden_parts else record


class Sessions(Agent):
    title = speaker = "OpenCode"
    resume_command = "opencode --session {id}"
    pause_rules = Pauses
    # Our plugin sets it.
    session_variable = "OPENCODE_SESSION_ID"

    def home(self) -> Path:
        data = places.from_environment("XDG_DATA_HOME", Path.home() / ".local/share")
        return data / "opencode"

    def discover(self, home: Path) -> list[SessionFiles]:
        """Each release channel has a database of its own."""
        paths = sorted(Path(entry.path) for entry in entries_of(home))
        found = (
            files for path in filter(self.wrote, paths) for files in _sessions(path)
        )
        return list({files.id: files for files in found}.values())

    def session_at(self, path: Path, session_id: str) -> SessionFiles:
        found = (
            files for files in self.discover(path.parent) if files.id == session_id
        )
        return next(found, _session(path, session_id, "", ""))

    def subagents(self, files: SessionFiles) -> list[SessionFiles]:
        return [
            each for each in _sessions(files.paths[0]) if each.parent_id == files.id
        ]

    def wrote(self, path: Path) -> bool:
        return path.name.startswith("opencode") and path.suffix == ".db"


def _sessions(path: Path) -> list[SessionFiles]:
    """A database that cannot be read must not cost the other agents' history."""
    with error_log.contained(f"reading {path}"):
        return [_session(path, *row) for row in database.sessions(path)]
    return []


def _session(path: Path, id: str, parent_id: str, stamp: str) -> SessionFiles:
    export = partial(database.lines, path, id)
    return SessionFiles(id, "opencode", (path,), parent_id, stamp, export=export)
