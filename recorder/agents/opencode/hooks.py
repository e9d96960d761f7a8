"""What plugin.js sends from inside OpenCode, and our answers to it."""

import json
from collections.abc import Mapping, Sequence

from recorder.agents.fields import mapping, objects, text
from recorder.agents.opencode import tools
from recorder.agents.protocol import LiveAgent
from recorder.core import events
from recorder.core.events import Event, Json
from recorder.core.hooks import Hook, Moment, Response


class Hooks(LiveAgent):
    def hook(self, payload: Json, environment: Mapping[str, str]) -> Hook | None:
        hook = Hook(
            prompt_id=text(payload, "prompt_id"),
            cwd=text(payload, "cwd"),
            transcript_path=text(payload, "database"),
            scripted=payload.get("scripted") is True,
        )
        return hook.telling(self.events(payload), text(payload, "agent_id"))

    def events(self, payload: Json) -> Sequence[Event]:
        match payload.get("event"):
            case "prompt" if said := tools.prompt_of(objects(payload.get("parts"))):
                return [events.Prompt(text=said)]
            case "tool":
                return tools.calls_of(mapping(payload, "part"), text(payload, "cwd"))
            case "idle" if error := mapping(payload, "error"):
                return [tools.failure_of(error)]
            case "idle":
                return [events.Reply(text=text(payload, "answer"))]
            case "start":
                return [
                    events.SessionStarted(source=text(payload, "source") or "startup")
                ]
            case "compacting":
                return [events.Compaction()]
            case "end":
                return [events.SessionEnded()]
        return []

    def reply(self, moment: Moment, response: Response) -> str:
        output = {"context": response.for_the_model, "systemMessage": response.notice}
        return json.dumps(output) if any(output.values()) else ""
