"""A Gemini CLI chat, as events."""

import os
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from recorder.agents.fields import mapping, objects, text, tokens_in
from recorder.agents.gemini import tools
from recorder.agents.gemini.chat import Chat, Message, prompt_of, words_of
from recorder.agents.replay import Replay
from recorder.core import events
from recorder.core.events import Json, Reply
from recorder.store.projects import sightings
from recorder.text.json_text import strings

TYPED_COMMAND = (
    r"(?s)I ran the following shell command:\n```sh\n(.*?)\n```\n\n"
    r"This produced the following result:\n```\n(.*)\n```"
)
# What the client itself says in the model's name, and in the user's.
PLACEHOLDER = "[The previous response was interrupted"
NUDGE = "System: Please continue."
CANCELLED = ("Request cancelled.", "User cancelled the request.")


def _hashed_project(chat: Chat) -> str:
    """Earlier versions kept only a hash of the path."""
    wanted = chat.about.get("projectHash")
    for folder in _likely_projects(chat) if wanted else ():
        if sha256(os.fsencode(folder)).hexdigest() == wanted:
            return str(folder)
    return ""


def _likely_projects(chat: Chat) -> Iterator[Path | str]:
    """The folders above each path in the chat, and those that other sessions ran in."""
    for said in strings([message.record for message in chat.messages]):
        for path in re.findall(r"(?m)(?:^|(?<=\s))/[^\n\"']{1,300}", said[:2_000]):
            yield from (path, *Path(path).parents)
    yield from sightings().by_folder


class Conversation(Replay):
    def replay(self, records: Iterable[Json]) -> None:
        chat = Chat(records)
        self.project = text(chat.about, "project") or _hashed_project(chat)
        self.title = text(chat.about, "summary")
        for message in chat.messages:
            known = len(self.events)
            self.set_time(text(message.record, "timestamp"))
            self._read(message, text(message.record, "id"))
            for event in self.events[known:]:
                event.status = message.status
            for first in self.events[known : known + 1]:
                first.opens_branch = message.opens_branch

    def _read(self, message: Message, id: str) -> None:
        record, said = message.record, words_of(message.record)
        match record.get("type"):
            case _ if message.is_summary:
                self.add(events.Compaction(summary=said), id)
            case "user":
                self._prompt(record, id)
            case "gemini" if not said.startswith(PLACEHOLDER):
                self._response(record, said, id)
            case "info" if said in CANCELLED:
                self.add(events.Interrupted(), id)
            case "error" if "API Error" in said:
                self.add(events.ApiError(text=said), id)

    def _prompt(self, record: Json, id: str) -> None:
        said = prompt_of(record)
        if typed := re.fullmatch(TYPED_COMMAND, said):
            self.add(events.LocalCommand(command=f"!{typed[1]}", output=typed[2]), id)
        elif said and said != NUDGE:
            self.turn = id
            self.turn_ends()
            self.add(events.Prompt(text=said), id)
            for position, part in enumerate(objects(record.get("content"))):
                file = mapping(part, "inlineData")
                self.attached(
                    text(file, "mimeType"), text(file, "data"), f"{id}:{position}"
                )

    def _response(self, record: Json, said: str, id: str) -> None:
        self.turn_goes_on()
        calls = objects(record.get("toolCalls"), None)
        thoughts = [
            text(thought, name)
            for thought in objects(record.get("thoughts"), None)
            for name in ("subject", "description")
        ]
        if thinking := "\n\n".join(filter(None, thoughts)):
            self.add(events.Thinking(text=thinking), f"{id}:thinking")
        if said.strip():
            self.may_end_turn(self.add(Reply(text=said, final=not calls), id))
        for position, stored in enumerate(calls):
            self._call(stored, f"{id}:{position}")
        tokens = mapping(record, "tokens")
        self.count(
            id,
            text(record, "model"),
            fresh=tokens_in(tokens, "input", "tool") - tokens_in(tokens, "cached"),
            output=tokens_in(tokens, "output", "thoughts"),
            read=tokens_in(tokens, "cached"),
        )

    def _call(self, stored: Json, id: str) -> None:
        call = tools.call_of(
            text(stored, "name"), mapping(stored, "args"), self.project
        )
        self.add(call, id)
        if stored.get("status") not in ("success", "error", "cancelled"):
            return
        first = next(iter(objects(stored.get("result"))), {})
        response = mapping(mapping(first, "functionResponse"), "response")
        error = text(response, "error")
        if stored["status"] != "success":
            error = error or text(response, "output") or stored["status"]
        tools.answer(call, text(response, "output"), error, stored.get("resultDisplay"))
        call.result_ts, call.subagent = (
            text(stored, "timestamp"),
            text(stored, "agentId"),
        )
        if stored["status"] == "cancelled":
            call.result = "rejected"


read = Conversation.read
