"""Where Claude Code keeps its sessions, and what of one may be kept after a pause."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from recorder.agents.discovery import longest_copies
from recorder.agents.fields import mapping, objects
from recorder.agents.files import (
    ENDINGS,
    SessionFiles,
    entries_of,
    is_home,
    stamp_of,
    stem_of,
)
from recorder.agents.protocol import Agent, PauseRules, SkillFile
from recorder.core import places
from recorder.core.events import Json, ToolCall

OUTPUTS = "tool-results"
# The names of other agents' transcripts, which may lie in the same folder of copies.
NOT_OURS = ("rollout-", "session-20", "events.jsonl", "opencode", ".")
# What holds a transcript's tree together, and has no text.
STRUCTURE = ("uuid", "parentUuid", "isSidechain", "sessionId", "agentId", "cwd")


class Pauses(PauseRules):
    def turn_opened_by(self, record: Json) -> str | None:
        if record.get("type") != "user" or record.get("isCompactSummary"):
            return None
        blocks = objects(mapping(record, "message").get("content"), None)
        if any("tool_use_id" in block for block in blocks):
            return None
        turn = record.get("turnPromptId") or record.get("promptId")
        if not turn and (record.get("isMeta") or record.get("isSidechain")):
            return None
        return str(turn or "")

    def kept(self, record: Json, hidden: bool, after_pause: bool) -> Json | None:
        if record.get("subtype") == "compact_boundary":
            mapping(record, "summarizeMetadata").pop("userContext", None)
            return record
        is_queued = mapping(record, "attachment").get("type") == "queued_command"
        wanted = record.get("type") in ("user", "assistant") or is_queued
        if (
            wanted
            and not hidden
            and not (after_pause and record.get("isCompactSummary"))
        ):
            return record
        if "uuid" not in record:
            return None
        structure = {key: record[key] for key in STRUCTURE if key in record}
        if direction := mapping(record, "summarizeMetadata").get("direction"):
            # It tells which side of the boundary was compacted.
            blank = {
                "type": "user",
                "isCompactSummary": True,
                "message": {"content": ""},
            }
            return {**blank, "summarizeMetadata": {"direction": direction}, **structure}
        return {"type": "system", "subtype": "off_record", **structure}


class Sessions(Agent):
    title = "Claude Code"
    speaker = "Claude"
    resume_command = "claude --resume {id}"
    pause_rules = Pauses
    has_template_names = True
    session_variable = "CLAUDE_CODE_SESSION_ID"

    def home(self) -> Path:
        return places.from_environment("CLAUDE_CONFIG_DIR", Path.home() / ".claude")

    def discover(self, home: Path) -> list[SessionFiles]:
        """A moved project leaves two copies of a session."""
        projects = home / "projects"
        root = projects if projects.is_dir() or is_home(home) else home
        return longest_copies(_sessions_in(root))

    def session_at(self, path: Path, session_id: str) -> SessionFiles:
        return _session(path, stamp_of(path))

    def wrote(self, path: Path) -> bool:
        return not path.name.startswith(NOT_OURS)

    def subagents(self, files: SessionFiles) -> list[SessionFiles]:
        folder = files.paths[0].with_name(files.id) / "subagents"
        return list(_sessions_in(folder, "agent-"))

    def skill_file(self, name: str, directory: str, project: str) -> SkillFile:
        from recorder.agents.claude.skills import skill_file

        return skill_file(name, directory, project, str(self.home()))

    def outputs_folder(self, files: SessionFiles) -> Path:
        return files.paths[0].with_name(files.id) / OUTPUTS

    def output_file(self, call: ToolCall) -> str:
        pointer = str(call.response.get("persistedOutputPath", ""))
        if call.output.startswith("<persisted-output>"):
            pointer = call.output[:1_000]
        found = re.search(r"/tool-results/([\w-]{1,100}\.txt)", pointer)
        return found[1] if found else ""


def _sessions_in(
    folder: Path, prefix: str = "", depth: int = 0
) -> Iterator[SessionFiles]:
    for entry in entries_of(folder):
        name = entry.name
        if name.endswith(ENDINGS) and entry.is_file():
            wanted = name.startswith(prefix) and not name.startswith(NOT_OURS)
            if wanted and (stamp := stamp_of(entry)):
                yield _session(folder / name, stamp)
        # project/session/subagents/workflows/run is the deepest that the client goes.
        elif depth < 5 and name not in (OUTPUTS, "memory") and entry.is_dir():
            below = "agent-" if name == "subagents" else prefix
            yield from _sessions_in(folder / name, below, depth + 1)


def _session(path: Path, stamp: str) -> SessionFiles:
    stem = stem_of(path.name)
    session = SessionFiles(stem, "claude", (path,), stamp=stamp)
    if stem.startswith("agent-"):
        session.parent_id = os.path.basename(str(path).rpartition("/subagents/")[0])
        metas = (path.with_name(f"{stem}.meta.json{end}") for end in ("", ".zst"))
        session.paths += tuple(filter(Path.exists, metas))[:1]
    return session
