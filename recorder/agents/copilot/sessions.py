"""Where Copilot CLI keeps its sessions, and what of one may be kept after a pause."""

import re
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from recorder.agents.fields import mapping, text
from recorder.agents.files import SessionFiles, entries_of, stamp_of, stem_of
from recorder.agents.protocol import Agent, PauseRules
from recorder.core import places
from recorder.core.events import Json, Prompt

FOLDER = "session-state"
FILE = "events.jsonl"
SETTING = ("session.start", "session.resume", "session.context_changed")
CONVERSATION = (
    *("user.message", "assistant.message", "skill.invoked", "abort", "session.error"),
    *("tool.user_requested", "tool.execution_complete", "session.usage_record"),
)
COMPACTION = "session.compaction_complete"


class Pauses(PauseRules):
    def turn_opened_by(self, record: Json) -> str | None:
        return self._turns.get(text(record, "id"))

    @cached_property
    def _turns(self) -> dict[str, str]:
        from recorder.agents.copilot.transcript import Conversation

        return {
            event.id: event.prompt_id
            for event in Conversation(self._records()).events
            if isinstance(event, Prompt) and not event.queued
        }

    def kept(self, record: Json, hidden: bool, after_pause: bool) -> Json | None:
        kind, data = record.get("type"), mapping(record, "data")
        if kind == COMPACTION and after_pause:
            return record | {"data": {"success": data.get("success")}}
        if kind in SETTING:
            return record
        return record if kind in (*CONVERSATION, COMPACTION) and not hidden else None


class Sessions(Agent):
    title = "Copilot CLI"
    speaker = "Copilot"
    resume_command = "copilot --resume={id}"
    pause_rules = Pauses
    session_variable = "COPILOT_AGENT_SESSION_ID"
    rewind_deletes = True

    def home(self) -> Path:
        return places.from_environment("COPILOT_HOME", Path.home() / ".copilot")

    def discover(self, home: Path) -> list[SessionFiles]:
        """Early versions kept ID.jsonl where later ones keep ID/events.jsonl."""
        paths = (
            Path(entry.path, FILE) if entry.is_dir() else Path(entry.path)
            for entry in entries_of(home / FOLDER)
        )
        found = (self.session_at(path, "") for path in paths if path.suffix == ".jsonl")
        return list({files.id: files for files in found if files.stamp}.values())

    def session_at(self, path: Path, session_id: str) -> SessionFiles:
        name = path.parent.name if path.name == FILE else stem_of(path.name)
        files = SessionFiles(name, "copilot", (path,), stamp=stamp_of(path))
        if files.stamp:
            files.title = _name_in(path.with_name("workspace.yaml"))
            files.stamp += f" {zlib.crc32(files.title.encode())}"
        return files

    def wrote(self, path: Path) -> bool:
        return path.name == FILE or path.parent.name == FOLDER


def _name_in(workspace: Path) -> str:
    with suppress(OSError):
        content = workspace.read_text("utf-8", "replace")
        if found := re.search(r"(?m)^(?:name|summary): ([^|>\n].*)", content):
            return found[1].strip().strip("'\"")
    return ""
