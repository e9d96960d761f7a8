"""The lines of an OpenCode session, as events."""

from collections.abc import Iterable

from recorder.agents.fields import mapping, text, time_in, tokens_in
from recorder.agents.opencode import tools
from recorder.agents.replay import Replay
from recorder.core import events
from recorder.core.events import Json, Reply

TYPED_COMMAND = "The following tool was executed by the user"
UNNAMED = ("New session - ", "Child session - ")


class Conversation(Replay):
    """A thing's last line is the one that counts."""

    def replay(self, records: Iterable[Json]) -> None:
        self._is_typed_command = False
        session: Json = {}
        messages: dict[str, Json] = {}
        parts: dict[str, dict[str, Json]] = {}
        removed, undone_from = set(), set()
        created = ""
        for record in records:
            if message := mapping(record, "message"):
                messages[text(message, "id")] = message
            elif part := mapping(record, "part"):
                parts.setdefault(text(part, "messageID"), {})[text(part, "id")] = part
            elif "session" in record:
                session, created = mapping(record, "session"), text(record, "timestamp")
                undone_from.add(text(session, "revert"))
            else:
                removed.add(text(mapping(record, "removed"), "messageID"))
        self.project, self.parent_id = (
            text(session, "directory"),
            text(session, "parentID"),
        )
        if not text(session, "title").startswith(UNNAMED):
            self.title = text(session, "title")
        # An undo deletes nothing until the next prompt.
        is_undone = False
        for id, message in messages.items():
            known = len(self.events)
            self._time(message, "created")
            # A fork's copies keep their times.
            is_inherited = self.ts < created
            self._read(message, list(parts.get(id, {}).values()), is_inherited)
            is_undone |= id == session.get("revert")
            for event in self.events[known:]:
                event.inherited = is_inherited
                if is_undone or id in removed:
                    event.status = "rewound"
                    event.opens_branch = id in undone_from and event.id == id
        self.mark_compacted()

    def _time(self, thing: Json, name: str) -> None:
        self.set_time(time_in(mapping(thing, "time"), name))

    def _read(self, message: Json, parts: list[Json], is_inherited: bool) -> None:
        id = text(message, "id")
        if message.get("role") == "user":
            self._prompt(parts, id)
            return
        if not is_inherited:
            self._count(message)
        if message.get("summary"):
            self.add(events.Compaction(summary=tools.prompt_of(parts)), id)
            return
        self.turn_goes_on()
        for part in parts:
            self._part(part, text(part, "id"))
        if error := mapping(message, "error"):
            self.turn_goes_on()
            self._time(message, "completed")
            self.add(tools.failure_of(error), id)

    def _prompt(self, parts: list[Json], id: str) -> None:
        self._is_typed_command = any(
            part.get("text") == TYPED_COMMAND for part in parts
        )
        self.turn_ends()
        if not (said := tools.prompt_of(parts)):
            return
        self.turn = id
        self.add(events.Prompt(text=said), id)
        for part in parts:
            data = text(part, "url").partition(";base64,")[2]
            self.attached(text(part, "mime"), data, text(part, "id"))

    def _part(self, part: Json, id: str) -> None:
        said, state = text(part, "text"), mapping(part, "state")
        self._time(state or part, "start")
        match part.get("type"):
            case "text" if said.strip():
                self.turn_goes_on()
                self.may_end_turn(self.add(Reply(text=said), id))
            case "reasoning" if said.strip():
                self.add(events.Thinking(text=said), id)
            case "tool" if self._is_typed_command:
                command = "!" + text(mapping(state, "input"), "command")
                output = text(state, "output")
                self.add(events.LocalCommand(command=command, output=output), id)
            case "tool":
                self.turn_goes_on()
                calls = tools.calls_of(part, self.project)
                for position, call in enumerate(calls):
                    call.result_ts = time_in(mapping(state, "time"), "end")
                    self.add(call, f"{id}:{position}" if position else id)

    def _count(self, message: Json) -> None:
        tokens = mapping(message, "tokens")
        self.count(
            text(message, "id"),
            text(message, "modelID"),
            fresh=tokens_in(tokens, "input"),
            output=tokens_in(tokens, "output", "reasoning"),
            read=tokens_in(mapping(tokens, "cache"), "read"),
            written=tokens_in(mapping(tokens, "cache"), "write"),
        )


read = Conversation.read
