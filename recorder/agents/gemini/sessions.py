"""Where Gemini CLI keeps its chats, and what of one may be kept after a pause."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from recorder.agents import jsonl
from recorder.agents.discovery import longest_copies
from recorder.agents.fields import mapping, objects, text
from recorder.agents.files import SessionFiles, entries_of, stamp_of
from recorder.agents.gemini import chat
from recorder.agents.protocol import Agent, PauseRules
from recorder.core import places
from recorder.core.events import Json

HEAD_BYTES = 512
ABOUT = ("sessionId", "projectHash", "startTime", "lastUpdated", "kind", "project")
MESSAGE_TYPES = ("user", "gemini", "info", "error")


class Pauses(PauseRules):
    @cached_property
    def _rewritten(self) -> set[str]:
        return chat.Chat(self._records()).rewritten

    def times_of(self, record: Json) -> list[str]:
        """A message is written again with each result, under its first time."""
        timed = [record, *objects(record.get("toolCalls"), None)]
        times = [text(each, "timestamp") for each in timed]
        return [max(times)] if text(record, "id") in self._rewritten else times

    def turn_opened_by(self, record: Json) -> str | None:
        id = text(record, "id")
        return id if chat.prompt_of(record) and id not in self._rewritten else None

    def kept(self, record: Json, hidden: bool, after_pause: bool) -> Json | None:
        if "$rewindTo" in record:
            return {"$rewindTo": record["$rewindTo"]}
        if "$patch" in record:
            return {"$patch": {"removeIds": mapping(record, "$patch").get("removeIds")}}
        if "id" not in record:
            about = mapping(record, "$set") or record
            return {"$set": {key: about[key] for key in ABOUT if key in about}}
        said = chat.words_of(record)
        if said.startswith("<session_context>"):
            return None
        if said == chat.ACKNOWLEDGEMENT:
            return {"id": record["id"], "type": "gemini", "content": said}
        retells = after_pause and text(record, "id") in self._rewritten
        if hidden or retells or record.get("type") not in MESSAGE_TYPES:
            return {"id": record["id"], "type": chat.OFF_RECORD}
        return record


class Sessions(Agent):
    title = "Gemini CLI"
    speaker = "Gemini"
    resume_command = "gemini --resume {id}"
    pause_rules = Pauses
    shell_variable = "GEMINI_CLI"

    def home(self) -> Path:
        return places.from_environment("GEMINI_CLI_HOME", Path.home()) / ".gemini"

    def discover(self, home: Path) -> list[SessionFiles]:
        """A resume also leaves an empty file of its session for a while."""
        folders = (Path(each.path, "chats") for each in entries_of(home / "tmp"))
        return longest_copies(chain.from_iterable(map(_sessions_in, folders)))

    def session_at(self, path: Path, session_id: str) -> SessionFiles:
        name = session_id or _id_in(path)
        copies = (files for files in _sessions_in(path.parent) if files.id == name)
        return next(iter(longest_copies(copies)), _session(path, name))

    def subagents(self, files: SessionFiles) -> list[SessionFiles]:
        return list(_sessions_in(files.paths[0].with_name(files.id), files.id))

    def wrote(self, path: Path) -> bool:
        return path.name.startswith("session-") and path.parent.name == "chats"


def _sessions_in(folder: Path, parent: str = "") -> Iterator[SessionFiles]:
    """Subagents are in a folder that has their parent's id for its name."""
    entries = entries_of(folder)
    names = {entry.name for entry in entries}
    for entry in entries:
        path = folder / entry.name
        if entry.is_dir() and not parent:
            yield from _sessions_in(path, entry.name)
        elif path.suffix in (".json", ".jsonl") and f"{entry.name}l" not in names:
            files = _session(path, _id_in(path), parent)
            if files.id and files.stamp:
                yield files


def _id_in(path: Path) -> str:
    """A file's name has only the first eight characters."""
    with suppress(OSError), open(path, "rb") as file:
        if found := re.search(rb'"sessionId": ?"([\w-]+)"', file.read(HEAD_BYTES)):
            return found[1].decode()
    return ""


def _session(path: Path, name: str, parent: str = "") -> SessionFiles:
    export = partial(_lines, path)
    return SessionFiles(name, "gemini", (path,), parent, stamp_of(path), export=export)


def _lines(path: Path) -> Iterator[bytes]:
    """The project's path, which the client keeps apart, and then the chat."""
    if first := chat.project_record(path):
        yield _line(first)
    if path.suffix == ".jsonl":
        yield from jsonl.lines(path)
        return
    # Earlier versions wrote one document.
    for whole in jsonl.parse(path.read_bytes())[0]:
        messages = objects(whole.pop("messages", None), None)
        yield from map(_line, [whole, *messages])


def _line(record: Json) -> bytes:
    return json.dumps(record).encode() + b"\n"
