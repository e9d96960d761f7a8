"""A tool call as a page shows it."""

import json
from functools import cached_property
from typing import Any

from recorder.core.events import Json, ToolCall
from recorder.core.redaction import relative_paths
from recorder.recording import checks
from recorder.recording.failures import read_failure
from recorder.recording.prose import clip
from recorder.recording.tool_summaries import FILE, OTHER, SUMMARIES
from recorder.web import diffs
from recorder.web.scrubbing import TEXT_LIMIT, Scrubber

TARGET_LIMIT = 240
# The viewer fetches a longer output when its call is opened.
INLINE_LIMIT = 8_000
CHECK_LIMIT = 4_000
EDITED_TEXT = ("old_string", "new_string", "content", "edits", "new_source")
# A tool's layout, and the inputs that the layout shows. The rest are listed.
LAYOUTS = {
    "Bash": ("command", ("command", "description", "timeout")),
    "PowerShell": ("command", ("command", "description", "timeout")),
    "Read": ("file", ("file_path", "offset", "limit")),
    "Agent": ("agent", ("prompt", "description")),
    "Task": ("agent", ("prompt", "description")),
    "TodoWrite": ("todos", ("todos",)),
    "AskUserQuestion": ("questions", ("questions",)),
    "ExitPlanMode": ("plan", ("plan", "planFilePath")),
}
EDIT_LAYOUT = ("edit", (*FILE, *EDITED_TEXT, "replace_all"))


class ToolView:
    """All its text is scrubbed. `project` is the scrubbed folder of the session."""

    def __init__(self, call: ToolCall, scrub: Scrubber, project: str) -> None:
        self._project = project
        self._summary = SUMMARIES.get(call.name, OTHER)
        is_edit = self._summary.kind == "edit"
        self.layout, self._shown = LAYOUTS.get(
            call.name, EDIT_LAYOUT if is_edit else ("plain", ())
        )
        self.name = scrub.text(call.name.removeprefix("mcp__").replace("__", " · "))
        self.result = call.result
        self.result_ts = call.result_ts
        self.subagent = call.subagent
        self.output = scrub.text(call.output).strip("\n")
        self.hunks = diffs.hunks_of_patch(call.response.get("structuredPatch"), scrub)
        patched = EDITED_TEXT if self.hunks else ()
        self.input: Json = scrub.json(_without(call.input, patched))
        if is_edit and not self.hunks:
            self.hunks = diffs.hunks_of_input(call.replaced(input=self.input))
        if self.layout == "command" and self._fails_behind_a_pipe():
            self.result = "failed"
        asked = call.response.get("answers") if self.layout == "questions" else None
        self._answers: Json = scrub.json(asked) if isinstance(asked, dict) else {}

    def _fails_behind_a_pipe(self) -> bool:
        """`pytest | tail` exits with 0 whatever the tests do."""
        command, output = self.text("command")[:CHECK_LIMIT], self.output[-CHECK_LIMIT:]
        detail = {"result": self.result, "command": command, "output": output}
        return checks.passed(detail) is False

    def text(self, key: str) -> str:
        return str(self.input.get(key) or "")

    @cached_property
    def target(self) -> str:
        if self.layout == "todos":
            active = (todo for todo in self.todos if todo[1] == "in_progress")
            target = next(active, ("", ""))[0]
        elif self.layout == "plan":
            target = self.text("plan").lstrip("# \n").partition("\n")[0]
        elif self.layout == "questions":
            target = self.questions[0]["question"] if self.questions else ""
        else:
            values = [*map(self.input.get, self._summary.target), *self.input.values()]
            target = next(
                (each for each in values if each and isinstance(each, str)), ""
            )
        start = target[: 4 * TARGET_LIMIT]
        return clip(relative_paths(start, self._project, ""), TARGET_LIMIT)

    @property
    def path(self) -> str:
        return next(filter(None, map(self.text, FILE)), "")

    @property
    def complaint(self) -> str:
        """The one line of a failure that shows while the call is collapsed."""
        if self.result == "failed" and self.layout == "command":
            return read_failure(self.output).headline
        return clip(self.output[: 4 * TARGET_LIMIT], TARGET_LIMIT)

    @property
    def heavy(self) -> bool:
        highlighted = self.layout in ("edit", "file")
        return highlighted or len(self.output) > INLINE_LIMIT

    @property
    def other_input(self) -> str:
        text = "\n".join(
            f"{key}: {value if isinstance(value, str) else _as_json(value)}"
            for key, value in _without(self.input, self._shown).items()
        )
        return text if len(text) <= TEXT_LIMIT else text[:TEXT_LIMIT] + "…"

    def changed(self, kind: str) -> int:
        return diffs.count(self.hunks, kind)

    @property
    def todos(self) -> list[tuple[str, str]]:
        return [
            (str(todo.get("content", "")), str(todo.get("status", "")))
            for todo in diffs.records(self.input.get("todos"))
        ]

    @property
    def questions(self) -> list[dict[str, Any]]:
        return [
            {
                "question": (question := str(asked.get("question", ""))),
                "options": diffs.records(asked.get("options")),
                "answer": str(self._answers.get(question, "")),
            }
            for asked in diffs.records(self.input.get("questions"))
        ]


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _without(fields: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in fields.items() if key not in keys}
