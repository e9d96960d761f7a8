"""Copilot CLI's events.jsonl, as events."""

import posixpath
from collections.abc import Iterable, Sequence

from recorder.agents.copilot import tools
from recorder.agents.fields import mapping, objects, text, time_in, tokens_in
from recorder.agents.files import Locate, SessionFiles
from recorder.agents.prompts import prompt_origin
from recorder.agents.replay import Replay
from recorder.agents.timeline import AnyEvent
from recorder.agents.transcript import Transcript
from recorder.core import events
from recorder.core.events import Event, Json, Prompt, Reply, ToolCall

REFUSALS = ("denied", "rejected", "cancelled", "aborted")


def read(files: SessionFiles, images: bool, locate: Locate | None) -> Transcript:
    """Until a model or the user names it, a session's name is its first prompt, perhaps
    cut within a secret."""
    transcript = Conversation.read(files, images, locate)
    start = "".join(files.title.rstrip(".…").split())[:20]
    prompts = (event.text for event in transcript.events if isinstance(event, Prompt))
    if not "".join(next(prompts, files.title).split()).startswith(start):
        transcript.title = files.title
    return transcript


class Conversation(Replay):
    """A subagent's records stand among its parent's, and keep that place."""

    def replay(self, records: Iterable[Json]) -> None:
        # The command that was left running in each shell.
        self.shells: dict[str, str] = {}
        self._open: dict[str, ToolCall | events.LocalCommand] = {}
        # A turn is named by the time of its prompt's hook, as the hooks name it.
        self._hooked_at = ""
        for record in records:
            self.set_time(text(record, "timestamp"))
            data = mapping(record, "data")
            self._id = text(record, "id") or str(len(self.events))
            self._agent = text(record, "agentId") or text(data, "parentToolCallId")
            self._read(text(record, "type"), data)
        self.events = [part for event in self.events for part in self._parts(event)]
        self.mark_compacted()

    def _parts(self, event: Event) -> Sequence[Event]:
        return (
            tools.by_file(event, self.project)
            if isinstance(event, ToolCall)
            else [event]
        )

    def _add(self, event: AnyEvent, suffix: str = "") -> AnyEvent:
        event.agent_id = self._agent
        return self.add(event, self._id + suffix)

    def _read(self, kind: str, data: Json) -> None:
        match kind:
            case "session.start" | "session.resume" | "session.context_changed":
                context = mapping(data, "context") or data
                self.project = self.project or text(context, "cwd")
                self.branch = text(context, "branch")
            case "hook.start" if data.get("hookType") == "userPromptSubmitted":
                if "agentId" not in (payload := mapping(data, "input")):
                    self._hooked_at = time_in(payload, "timestamp")
            case "user.message" if not self._agent:
                self._prompt(data)
            case "assistant.message":
                self._message(data)
            case "tool.user_requested":
                command = text(mapping(data, "arguments"), "command")
                typed = events.LocalCommand(command=f"!{command}")
                self._open[text(data, "toolCallId")] = self._add(typed)
            case "tool.execution_complete":
                self._result(data)
            case "skill.invoked":
                folder = posixpath.dirname(text(data, "path"))
                name, content = text(data, "name"), text(data, "content")
                self._add(
                    events.SkillLoaded(name=name, directory=folder, content=content)
                )
            case "session.usage_record":
                self._count(mapping(data, "usage"))
            case "session.compaction_complete" if data.get("success"):
                self._count(mapping(data, "compactionTokensUsed"))
                if not self._agent:
                    summary, trigger = (
                        text(data, "summaryContent"),
                        text(data, "trigger"),
                    )
                    self._add(events.Compaction(summary=summary, trigger=trigger))
            case "abort" if not self._agent:
                self._abort()
            case "session.error" if not self._agent:
                self._add(events.ApiError(text=text(data, "message")))

    def _prompt(self, data: Json) -> None:
        said, source = text(data, "content"), text(data, "source")
        if source.startswith("skill"):
            return
        prompt = Prompt(text=said, origin=prompt_origin(said))
        is_automatic = source.startswith(("system", "agent"))
        if is_automatic or data.get("isAutopilotContinuation"):
            prompt.origin = "notification"
        prompt.queued = data.get("delivery") == "steering"
        if not prompt.queued:
            self.turn = self._hooked_at or self.ts
            self.turn_ends()
        self._hooked_at = ""
        self._add(prompt)
        for position, file in enumerate(objects(data.get("attachments"))):
            self.attached(
                text(file, "mimeType"), text(file, "data"), f"{self._id}:{position}"
            )

    def _message(self, data: Json) -> None:
        requests = objects(data.get("toolRequests"), None)
        if not self._agent:
            self.turn_goes_on()
        if thought := text(data, "reasoningText"):
            self._add(events.Thinking(text=thought), ":thinking")
        if (said := text(data, "content")).strip():
            reply = self._add(Reply(text=said, final=not requests and not self._agent))
            if reply.final:
                self.may_end_turn(reply)
        for position, request in enumerate(requests):
            call = tools.call_of(text(request, "name"), request.get("arguments"))
            self._open[text(request, "toolCallId")] = self._add(call, f":{position}")

    def _result(self, data: Json) -> None:
        call = self._open.pop(text(data, "toolCallId"), None)
        output, error = text(mapping(data, "result"), "content"), mapping(data, "error")
        if isinstance(call, events.LocalCommand):
            call.output = output
        elif call:
            call.result_ts = self.ts
            if data.get("success"):
                tools.answer(call, output, self.shells.get)
            else:
                refused = error.get("code") in REFUSALS
                tools.fail(call, text(error, "message"), refused=refused)
            if shell := text(call.response, "shellId"):
                self.shells[shell] = text(call.input, "command")

    def _abort(self) -> None:
        for call in self._open.values():
            if isinstance(call, ToolCall) and call.prompt_id == self.turn:
                call.result, call.result_ts = "rejected", self.ts
                call.output = "Stopped by the user."
        self._open.clear()
        self._add(events.Interrupted())

    def _count(self, tokens: Json) -> None:
        read = tokens_in(tokens, "cacheReadTokens")
        written = tokens_in(tokens, "cacheWriteTokens")
        self.count(
            text(tokens, "apiCallId") or self._id,
            text(tokens, "model", "modelDisplayName"),
            fresh=tokens_in(tokens, "inputTokens") - read - written,
            output=tokens_in(tokens, "outputTokens"),
            read=read,
            written=written,
        )
