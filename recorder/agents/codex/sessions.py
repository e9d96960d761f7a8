"""Where Codex keeps its rollouts, and what of one may be kept after a pause."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from recorder.agents import jsonl
from recorder.agents.fields import mapping, text
from recorder.agents.files import (
    ENDINGS,
    SessionFiles,
    entries_of,
    is_home,
    stamp_of,
    stem_of,
)
from recorder.agents.jsonl import Records
from recorder.agents.protocol import Agent, PauseRules
from recorder.core import places
from recorder.core.events import Json
from recorder.text.json_text import strings

FOLDERS = ("sessions", "archived_sessions")
ROLLOUT_TIME = "rollout-2027-01-02T16-40-24-"
UUID_LENGTH = 36
KEPT = ("event_msg", "response_item", "turn_context", "token_usage_record")
SHORTEST_SUMMARY = 12


class Pauses(PauseRules):
    forks_change_times = True

    def turn_opened_by(self, record: Json) -> str | None:
        payload = mapping(record, "payload")
        if (
            payload.get("type") == "task_started"
            or record.get("type") == "turn_context"
        ):
            return str(payload["turn_id"]) if "turn_id" in payload else None
        return "" if payload.get("type") == "user_message" else None

    def continues_another(self, name: str) -> bool:
        return bool(rollout_id(name))

    def kept(self, record: Json, hidden: bool, after_pause: bool) -> Json | None:
        kind = record.get("type")
        if kind == "session_meta":
            return record
        if kind == "compacted":
            blank = {"message": "", "replacement_history": []}
            return record | {"payload": blank} if after_pause else record
        if hidden or (after_pause and self._repeats_a_summary(record)):
            return None
        # The oldest rollouts have bare items, with no payload.
        return record if kind in KEPT or "payload" not in record else None

    def _repeats_a_summary(self, record: Json) -> bool:
        """Codex writes a summary as an answer first, and only new versions mark that."""
        return bool(mapping(record, "metadata").get("compaction_output")) or any(
            summary.endswith(said.strip())
            for said in strings([record.get("payload")])
            if len(said.strip()) >= SHORTEST_SUMMARY
            for summary in self._summaries
        )

    @cached_property
    def _summaries(self) -> list[str]:
        return [
            str(mapping(record, "payload").get("message")).strip()
            for record in self._records()
            if record.get("type") == "compacted"
        ]


class Sessions(Agent):
    title = speaker = "Codex"
    resume_command = "codex resume {id}"
    pause_rules = Pauses
    has_template_names = True
    session_variable = "CODEX_THREAD_ID"
    forks_share_files = True

    def home(self) -> Path:
        return places.from_environment("CODEX_HOME", Path.home() / ".codex")

    def discover(self, home: Path) -> list[SessionFiles]:
        folders = [home / name for name in FOLDERS]
        if not any(folder.is_dir() for folder in folders) and not is_home(home):
            folders = [home]
        rollouts: dict[str, tuple[Path, str]] = {}
        for folder in folders:
            for path, stamp in _rollouts(folder):
                # A plain file wins over its compressed sibling.
                if stem_of(path.name) not in rollouts or path.name.endswith(".jsonl"):
                    rollouts[stem_of(path.name)] = path, stamp
        titles = _titles(home) if rollouts else {}
        sessions: dict[str, SessionFiles] = {}
        # Rollout ids grow with time. The time in the name is local, and can go back.
        for stem in sorted(rollouts, key=rollout_id):
            path, stamp = rollouts[stem]
            thread = _thread_id(path)
            if thread not in sessions:
                title, renamed_at = titles.get(thread, ("", ""))
                sessions[thread] = SessionFiles(
                    thread, "codex", (), "", renamed_at, title
                )
            sessions[thread].paths += (path,)
            sessions[thread].stamp += f" {stamp}"
        return list(sessions.values())

    def session_at(self, path: Path, session_id: str) -> SessionFiles:
        thread = _thread_id(path)
        folders = (folder for folder in path.parents[:4] if folder.name in FOLDERS)
        home = next((folder.parent for folder in folders), None)
        for session in self.discover(home) if home else ():
            if session.id == thread:
                return session
        return SessionFiles(thread, "codex", (path,), stamp=stamp_of(path))

    def wrote(self, path: Path) -> bool:
        return path.name.startswith("rollout-")

    def file_order(self, name: str) -> str:
        return rollout_id(name)


def rollout_id(name: str) -> str:
    """The id that a rewind gave its file. A thread's first file goes by the thread's."""
    return name.partition(".")[0].partition("_")[2]


def _thread_id(path: Path) -> str:
    stem = stem_of(path.name)
    thread = stem[len(ROLLOUT_TIME) :].partition("_")[0]
    if len(thread) == UUID_LENGTH:
        return thread
    # A file that someone renamed.
    with suppress(OSError):
        for header in jsonl.parse(next(jsonl.lines(path), b""))[0]:
            own = text(mapping(header, "payload") or header, "id")
            if own.replace("-", "").isalnum():
                return own
    return stem


def _rollouts(folder: Path, depth: int = 0) -> Iterator[tuple[Path, str]]:
    for entry in entries_of(folder):
        name = entry.name
        if name.startswith("rollout-") and name.endswith(ENDINGS) and entry.is_file():
            yield folder / name, stamp_of(entry)
        elif depth < 4 and entry.is_dir():
            yield from _rollouts(folder / name, depth + 1)


def _titles(home: Path) -> dict[str, tuple[str, str]]:
    """Each thread's latest title, and which renaming that was."""
    titles: dict[str, tuple[str, str]] = {}
    with suppress(OSError):
        renamings = Records(jsonl.lines(home / "session_index.jsonl"))
        for number, record in enumerate(renamings):
            titles[text(record, "id")] = text(record, "thread_name"), str(number)
    return titles
