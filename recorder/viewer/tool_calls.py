"""A tool call as a page shows it."""

import json
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, partial
from typing import Any

from recorder.agents.registry import action_of
from recorder.core import actions
from recorder.core.entries import Call
from recorder.core.events import Json, ToolCall
from recorder.core.struct import Struct
from recorder.pages.story import Diff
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
# An edit is shown as its hunks, which are scrubbed in their own way.
UNSHOWN = ("covers", "content", "replacements", "hunks")
LAYOUTS: dict[type[actions.Action], str] = {
    actions.Run: "command",
    actions.ReadFile: "file",
    actions.EditFile: "edit",
    actions.Delegate: "agent",
    actions.SetTodos: "todos",
    actions.Ask: "questions",
    actions.Plan: "plan",
}


class ToolView:
    """All its text is scrubbed. `project` is the scrubbed folder of the session."""

    def __init__(self, call: ToolCall, scrub: Exit, project: str) -> None:
        action = action_of(call)
        # A layout shows the inputs that the action covers. The rest are listed.
        self.layout = LAYOUTS.get(type(action), "plain") if action.covers else "plain"
        rest = {key: call.input[key] for key in call.input if key not in action.covers}
        self.input: Json = scrub.json(rest)
        self.action: actions.Action = _scrubbed(action, scrub)
        self.name = scrub.text(call.name.removeprefix("mcp__").replace("__", " · "))
        self.output = scrub.text(call.output).strip("\n")
        self.result, self.result_ts = call.result, call.result_ts
        self.subagent = call.subagent
        self.diff = None
        if isinstance(action, actions.EditFile):
            hunks = [_scrubbed_hunk(hunk, scrub) for hunk in action.hunks]
            self.diff = Diff(self.action.target, hunks)
            if action.change in ("delete", "rename"):
                self.name = action.change.capitalize()
        if self.layout == "command" and self._fails_behind_a_pipe():
            self.result = "failed"
        start = self._target()[: 4 * TARGET_LIMIT]
        self.target = clip(relative_paths(start, project), TARGET_LIMIT)

    def _fails_behind_a_pipe(self) -> bool:
        """`pytest | tail` exits with 0 whatever the tests do."""
        command, output = self.action.target[:CHECK_LIMIT], self.output[-CHECK_LIMIT:]
        call = Call(tool="", command=command, output=output)
        return self.result == "ok" and passed(call) is False

    def _target(self) -> str:
        match self.action:
            case actions.SetTodos(items=todos) if self.layout == "todos":
                active = (todo.text for todo in todos if todo.status == "in_progress")
                return next(active, "")
            case actions.EditFile(change="rename", old_path=old, path=new):
                return f"{old} → {new}"
        texts = [self.action.target, *self.input.values()]
        return next((each for each in texts if each and isinstance(each, str)), "")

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
        return clip(self.output, TARGET_LIMIT)

    @property
    def heavy(self) -> bool:
        return self.layout in ("edit", "file") or len(self.output) > INLINE_LIMIT

    @property
    def other_input(self) -> str:
        as_json = partial(json.dumps, ensure_ascii=False, indent=2)
        text = "\n".join(
            f"{key}: {value if isinstance(value, str) else as_json(value)}"
            for key, value in self.input.items()
        )
        return cut(text, PAGE_LIMIT)


def _scrubbed(value: Any, scrub: Exit) -> Any:
    """A copy of an action, or of any part of one, without its `UNSHOWN` fields."""
    if isinstance(value, Struct):
        shown = (
            (name, part) for name, part in vars(value).items() if name not in UNSHOWN
        )
        return type(value)(**{name: _scrubbed(part, scrub) for name, part in shown})
    if isinstance(value, tuple):
        return tuple(_scrubbed(each, scrub) for each in value)
    return scrub.text(value) if value and isinstance(value, str) else value


class Side:
    """A hunk's text before or after. It is redacted whole: a secret may span lines."""

    def __init__(self, text: str, start: int | None, scrub: Exit) -> None:
        self.shown, self.start = actions.lines_of(scrub.text(text)), start
        # Lines are matched by these, since two secrets look alike once they are removed.
        self.keys = actions.lines_of(text)
        if len(self.shown) != len(self.keys):
            kept = set(self.shown)
            hidden = str(hash(tuple(line for line in self.keys if line not in kept)))
            self.keys = [line + hidden * (REDACTED in line) for line in self.shown]
            self.start = None


def _scrubbed_hunk(hunk: actions.Hunk, scrub: Exit) -> actions.Hunk:
    old, new = (
        Side(hunk.old, hunk.old_start, scrub),
        Side(hunk.new, hunk.new_start, scrub),
    )
    changes: Sequence[tuple[str, int, int, int, int]]
    if max(len(old.keys), len(new.keys)) > MATCHING_LIMIT:
        changes = [("replace", 0, len(old.keys), 0, len(new.keys))]
    else:
        changes = SequenceMatcher(None, old.keys, new.keys).get_opcodes()
    rows = []
    for change, old_first, old_end, new_first, new_end in changes:
        if change != "equal":
            rows += [f"-{line}" for line in old.shown[old_first:old_end]]
        mark = " " if change == "equal" else "+"
        rows += [mark + line for line in new.shown[new_first:new_end]]
    return actions.Hunk(lines=tuple(rows), old_start=old.start, new_start=new.start)
