"""A tool call as a page shows it."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from recorder.agents.registry import action_of
from recorder.core import actions
from recorder.core.entries import Call
from recorder.core.events import Json, ToolCall
from recorder.pages.markup import Line, highlighted_lines, language_of
from recorder.redaction.exits import PAGE_LIMIT, Exit, relative_paths
from recorder.redaction.redactor import REDACTED
from recorder.shell.failures import read_failure
from recorder.shell.verdicts import passed
from recorder.tasks.calls import is_users_refusal, refusal_words
from recorder.text.prose import clip, cut

# Matching lines takes quadratic time. A larger hunk shows as all removed, all added.
MATCHING_LIMIT = 2_000
TARGET_LIMIT = 240
# The viewer fetches a longer output when its call is opened.
INLINE_LIMIT = 8_000
CHECK_LIMIT = 4_000
SHOWN_TEXTS = ("command", "description", "path", "old_path", "prompt", "text")
LAYOUTS: dict[type[actions.Action], str] = {
    actions.Run: "command",
    actions.ReadFile: "file",
    actions.EditFile: "edit",
    actions.Delegate: "agent",
    actions.SetTodos: "todos",
    actions.Ask: "questions",
    actions.Plan: "plan",
}


class Side:
    """A hunk's text before or after. It is redacted whole: a secret may span lines."""

    def __init__(self, text: str, start: int | None, scrub: Exit) -> None:
        self.text = scrub.text(text)
        self.start = start
        # Lines are matched by these, since two secrets look alike once they are removed.
        self.keys = actions.lines_of(text)
        shown = actions.lines_of(self.text)
        if len(shown) != len(self.keys):
            kept = set(shown)
            hidden = str(hash(tuple(line for line in self.keys if line not in kept)))
            self.keys = [line + hidden * (REDACTED in line) for line in shown]
            self.start = None


class Hunk:
    def __init__(self, hunk: actions.Hunk, scrub: Exit) -> None:
        self.old = Side(hunk.old, hunk.old_start, scrub)
        self.new = Side(hunk.new, hunk.new_start, scrub)

    @cached_property
    def steps(self) -> list[tuple[str, int]]:
        """Each line's kind, and its index in its own side."""
        old, new = self.old.keys, self.new.keys
        changes: list[tuple[str, int, int, int, int]]
        if max(len(old), len(new)) > MATCHING_LIMIT:
            changes = [("replace", 0, len(old), 0, len(new))]
        else:
            changes = list(SequenceMatcher(None, old, new).get_opcodes())
        steps = []
        for change, old_first, old_end, new_first, new_end in changes:
            if change != "equal":
                steps += [("removed", index) for index in range(old_first, old_end)]
            kind = "same" if change == "equal" else "added"
            steps += [(kind, index) for index in range(new_first, new_end)]
        return steps

    def lines(self, path: str) -> Iterator[Line]:
        old = highlighted_lines(self.old.text, language_of(path))
        new = highlighted_lines(self.new.text, language_of(path))
        for kind, index in self.steps:
            removed = kind == "removed"
            start = self.old.start if removed else self.new.start
            number = None if start is None else start + index
            yield Line(kind, number, (old if removed else new)[index])


class ToolView:
    """All its text is scrubbed. `project` is the scrubbed folder of the session."""

    def __init__(self, call: ToolCall, scrub: Exit, project: str) -> None:
        self._project, self._scrub = project, scrub
        self._action = action = action_of(call)
        # A layout shows the inputs that the action covers. The rest are listed.
        self.layout = LAYOUTS.get(type(action), "plain") if action.covers else "plain"
        self.name = scrub.text(call.name.removeprefix("mcp__").replace("__", " · "))
        self.result = call.result
        self.result_ts = call.result_ts
        self.subagent = call.subagent
        self.output = scrub.text(call.output).strip("\n")
        self.hunks: list[Hunk] = []
        self.change = ""
        if isinstance(action, actions.EditFile):
            self.hunks = [Hunk(hunk, scrub) for hunk in action.hunks]
            self.change = action.change
            if action.change in ("delete", "rename"):
                self.name = action.change.capitalize()
        self.input: Json = scrub.json(_without(call.input, action.covers))
        self._texts = {
            name: scrub.text(value)
            for name, value in vars(action).items()
            if name in SHOWN_TEXTS and value
        }
        if self.layout == "command" and self._fails_behind_a_pipe():
            self.result = "failed"

    def _fails_behind_a_pipe(self) -> bool:
        """`pytest | tail` exits with 0 whatever the tests do."""
        command, output = self.text("command")[:CHECK_LIMIT], self.output[-CHECK_LIMIT:]
        call = Call(tool="", command=command, output=output)
        return self.result == "ok" and passed(call) is False

    def text(self, field: str) -> str:
        """One of the action's `SHOWN_TEXTS`."""
        return self._texts.get(field, "")

    @cached_property
    def target(self) -> str:
        if self.layout == "todos":
            active = (todo for todo in self.todos if todo[1] == "in_progress")
            target = next(active, ("", ""))[0]
        elif self.layout == "questions":
            target = self.questions[0]["question"] if self.questions else ""
        elif self.layout == "plan":
            target = actions.Plan(text=self.text("text")).target
        elif self.change == "rename":
            target = f"{self.text('old_path')} → {self.path}"
        else:
            values = [*self._texts.values(), *self.input.values()]
            named = [self.text("description")] if self.layout == "agent" else []
            if self.layout == "plain":
                named = [self._scrub.text(self._action.target)]
            texts = (
                each for each in [*named, *values] if each and isinstance(each, str)
            )
            target = next(texts, "")
        start = target[: 4 * TARGET_LIMIT]
        return clip(relative_paths(start, self._project), TARGET_LIMIT)

    @property
    def path(self) -> str:
        return self.text("path")

    @cached_property
    def complaint(self) -> str:
        """The one line of a failure that shows while the call is collapsed."""
        if self.result not in ("failed", "rejected"):
            return ""
        if is_users_refusal(self.output):
            said = clip(refusal_words(self.output), TARGET_LIMIT)
            return said and f"The user said: {said}"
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
            for key, value in self.input.items()
        )
        return cut(text, PAGE_LIMIT)

    @property
    def lines(self) -> list[Iterator[Line]]:
        return [hunk.lines(self.path) for hunk in self.hunks]

    def changed(self, kind: str) -> int:
        return sum(each == kind for hunk in self.hunks for each, _ in hunk.steps)

    @cached_property
    def todos(self) -> list[tuple[str, str]]:
        items = self._action.items if isinstance(self._action, actions.SetTodos) else ()
        return [
            (self._scrub.text(item.text), self._scrub.text(item.status))
            for item in items
        ]

    @cached_property
    def questions(self) -> list[dict[str, Any]]:
        asked = self._action.questions if isinstance(self._action, actions.Ask) else ()
        return [
            {
                "question": self._scrub.text(question.text),
                "options": self._scrub.json(
                    [vars(option) for option in question.options]
                ),
                "answer": self._scrub.text(question.answer),
            }
            for question in asked
        ]


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _without(fields: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in fields.items() if key not in keys}
