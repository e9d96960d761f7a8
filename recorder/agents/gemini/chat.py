"""A chat's file is a log to replay: a repeated id replaces its message, and `$` lines edit.

Compression has no marker. The client appends a summary, a fixed reply and copies of the
messages that it keeps, under new ids, and then a `$patch` that removes the old ones.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from recorder.agents.fields import mapping, objects, text, text_of
from recorder.core.events import Json, Status

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
REFERENCED_FILES = "--- Content from referenced files ---"
CONTEXT_START, CONTEXT_END = "<hook_context>", "</hook_context>"
# The type of a message of paused work, of which only the id is kept.
OFF_RECORD = "off_record"


class Message:
    def __init__(self, record: Json) -> None:
        self.record = record
        self.status: Status = "live"
        self.is_summary = False
        self.opens_branch = False

    @property
    def likeness(self) -> tuple[str, str]:
        return text(self.record, "type"), words_of(self.record)


class Chat:
    def __init__(self, records: Iterable[Json]) -> None:
        self.about: Json = {}
        self.messages: list[Message] = []
        # The ids of what the client wrote anew from its memory: summaries and copies.
        self.rewritten: set[str] = set()
        self._by_id: dict[str, Message] = {}
        # The new messages since the last other line. Real ones are each followed by a `$set`.
        self._run: list[Message] = []
        for record in records:
            if "id" in record:
                self._message(record)
                continue
            if "$rewindTo" in record:
                self._rewind(text(record, "$rewindTo"))
            elif "$patch" in record:
                self._patch(mapping(record, "$patch").get("removeIds"))
            else:
                self.about |= mapping(record, "$set") or record
                whole = objects(self.about.pop("messages", None), None)
                for message in [] if self.messages else whole:
                    self._message(message)
            self._run = []

    def _message(self, record: Json) -> None:
        if words_of(record).startswith("<session_context>"):
            return
        if known := self._by_id.get(text(record, "id")):
            if record.get("type") != OFF_RECORD:
                known.record = record
            return
        message = self._by_id[text(record, "id")] = Message(record)
        self.messages.append(message)
        self._run.append(message)

    def _rewind(self, id: str) -> None:
        first = self._by_id.get(id)
        if first and first in self.messages:
            first.opens_branch = True
            for message in self.messages[self.messages.index(first) :]:
                if message.status == "live" and not message.is_summary:
                    message.status = "rewound"

    def _patch(self, removed: object) -> None:
        """A copy's id comes to stand for its original, which stays in its place."""
        run = self._run
        if not run or not isinstance(removed, list):
            return
        del self.messages[-len(run) :]
        self.rewritten.update(text(message.record, "id") for message in run)
        earlier = [message for message in self.messages if message.status == "live"]
        is_compression = len(run) > 1 and words_of(run[1].record) == ACKNOWLEDGEMENT
        if is_compression:
            for message in earlier:
                message.status = "compacted"
            run[0].is_summary = True
            self.messages.append(run[0])
        for copy in reversed(run[2:] if is_compression else run):
            likeness = copy.likeness
            for position in reversed(range(len(earlier))):
                if earlier[position].likeness == likeness:
                    self._by_id[text(copy.record, "id")] = earlier[position]
                    earlier[position].status = "live"
                    del earlier[position:]
                    break


def project_record(path: Path) -> Json:
    """A first record for a chat. The client keeps the project's path beside the folder of
    chats, in which a subagent's lies deeper."""
    for folder in path.parents[1:3]:
        with suppress(OSError):
            project = (folder / ".project_root").read_text("utf-8", "replace")
            return {"$set": {"project": project.strip()}}
    return {}


def words_of(record: Json) -> str:
    """A message's text, without thoughts."""
    content = record.get("content")
    if not isinstance(content, list):
        return text_of(content)
    return text_of([part for part in objects(content, None) if not part.get("thought")])


def as_typed(prompt: str) -> str:
    """Without what hooks told the model, and without the files that `@` named."""
    if prompt.startswith(CONTEXT_START):
        prompt = prompt.partition(CONTEXT_END)[2]
    if prompt.rstrip().endswith(CONTEXT_END):
        prompt = prompt.rpartition(CONTEXT_START)[0]
    return prompt.partition(REFERENCED_FILES)[0].strip()


def prompt_of(record: Json) -> str:
    """Empty for the user-role messages that carry results or context."""
    said = as_typed(words_of(record)) if record.get("type") == "user" else ""
    parts = objects(record.get("content"))
    is_result = any("functionResponse" in part for part in parts)
    return "" if is_result or said.startswith("<session_context>") else said
