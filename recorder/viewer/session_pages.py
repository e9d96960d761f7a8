"""A session's events as pages, blocks and items, for the viewer, the site and `share`."""

import json
import re
import shlex
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from markupsafe import Markup

from recorder.agents import registry
from recorder.agents.registry import action_of
from recorder.core import actions, events
from recorder.core.entries import Call
from recorder.core.events import Event, Json, ToolCall
from recorder.core.settings import Settings
from recorder.core.struct import Struct
from recorder.history.session_info import SessionInfo
from recorder.history.sessions import History
from recorder.history.stats import Totals
from recorder.live.ledger import Told
from recorder.pages.links import Links
from recorder.pages.markup import markdown
from recorder.pages.story import Diff
from recorder.redaction.exits import PAGE_LIMIT, Exit, relative_paths
from recorder.redaction.redactor import REDACTED
from recorder.shell.failures import read_failure
from recorder.shell.verdicts import passed
from recorder.tasks.calls import is_users_refusal, refusal_words
from recorder.tasks.channels import inbound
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

# A page ends before the first prompt after PAGE_EVENTS, and at the latest at the limit.
PAGE_EVENTS = 100
MOST_EVENTS = 200
# Beside a short rewound branch, this much of the path taken is shown.
TAKEN_ITEMS = 6
# So many calls on either side of a subagent's start may be the one that started it.
CALLS_AROUND = 100
# SVG is left out: it is a document, which can hold text that nobody has scrubbed.
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+")

# Each event's kind of item, and its fields that give the item's label and its text.
KINDS: dict[type[Event], tuple[str, str, str]] = {
    events.Prompt: ("prompt", "origin", "text"),
    events.Reply: ("reply", "", "text"),
    events.Thinking: ("thinking", "", "text"),
    events.ToolCall: ("tool", "", ""),
    events.LocalCommand: ("local", "command", "output"),
    events.SkillLoaded: ("skill", "name", "content"),
    events.Compaction: ("compaction", "trigger", "summary"),
    events.Image: ("image", "media_type", ""),
    events.Interrupted: ("interrupted", "", ""),
    events.ApiError: ("api_error", "", "text"),
}


class ToolView:
    """A call as a page shows it, scrubbed. `project` is the session's scrubbed folder."""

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


class Item:
    """One event, scrubbed. `position` is its index in the session, and its anchor."""

    def __init__(self, position: int, event: Event, scrub: Exit, project: str) -> None:
        self.position, self.ts, self.status = position, event.ts, event.status
        self.inherited, self.opens_branch = event.inherited, event.opens_branch
        self.by_subagent = bool(event.agent_id)
        self.kind, *fields = KINDS[type(event)]
        label, text = (getattr(event, name, "") for name in fields)
        origin = label if self.kind == "prompt" else ""
        if origin == "channel" and (messages := inbound(text, Settings(lenient=True))):
            # Without the tag that names the chat and the sender.
            label = messages[0].channel
            text = "\n\n".join(message.content for message in messages)
        self.label, self.text = label and scrub.text(label), text and scrub.text(text)
        if isinstance(event, ToolCall):
            self.tool = ToolView(event, scrub, project)
        elif isinstance(event, events.Image):
            address = f"data:{event.media_type};base64,{event.data}"
            self.text = address if PICTURE.fullmatch(address) else ""
        elif origin == "notification":
            self.kind = origin
            self.label = self.text.partition("<summary>")[2].partition("</summary>")[0]

    @cached_property
    def html(self) -> Markup:
        """A prompt stays as it was typed."""
        convert = Markup.escape if self.kind == "prompt" else markdown
        return convert(self.text)


class Stretch(NamedTuple):
    """Live or compacted items from `start` on. They are made only as they are shown."""

    status: str
    start: int
    items: Iterator[Item]


class Fork(NamedTuple):
    """A branch for each of some rewinds in a row, and what happened in their place."""

    branches: list[list[Item]]
    taken: list[Item]
    status: str = "rewound"


def blocks_of(items: Iterable[Item]) -> Iterator[Stretch | Fork]:
    branches: list[list[Item]] = []
    for status, group in groupby(items, key=_standing):
        run = iter(group)
        if status == "rewound":
            for item in run:
                if item.opens_branch or not branches:
                    branches.append([])
                branches[-1].append(item)
            continue
        room = max(sum(map(len, branches)), TAKEN_ITEMS) if branches else 0
        # One more, to see whether the run goes on.
        head = list(islice(run, room + 1))
        length = min(_first_turn(head), room)
        if branches:
            yield Fork(branches, head[:length])
            branches = []
        if rest := head[length:]:
            yield Stretch(status, rest[0].position, chain(rest, run))
    if branches:
        yield Fork(branches, [])


def _standing(item: Item) -> str:
    """A summary stands between two compacted stretches, though the later one holds it."""
    is_summary = item.kind == "compaction" and item.status == "compacted"
    return "live" if is_summary else item.status


def _first_turn(items: list[Item]) -> int:
    ends = ("prompt", "compaction")
    later = (index for index, item in enumerate(items) if index and item.kind in ends)
    return next(later, len(items))


def page_starts(marks: Iterable[tuple[bool, str]]) -> list[int]:
    """The position of each page's first event. A mark is (is a prompt, status)."""
    starts = [0]
    previous = "live"
    for position, (is_prompt, status) in enumerate(marks):
        # A rewound branch stays on one page with the path that replaced it.
        may_break = is_prompt and previous != "rewound"
        if position - starts[-1] >= (PAGE_EVENTS if may_break else MOST_EVENTS):
            starts.append(position)
        previous = status
    return starts


class SessionPages:
    """Pages count from 1."""

    def __init__(
        self, history: History, info: SessionInfo, links: Links, scrub: Exit
    ) -> None:
        self.history, self.info, self.links, self.scrub = history, info, links, scrub
        self.id = info.id
        self.title, self.project = scrub.text(info.title), scrub.text(info.project)
        marks = history.outline(info.id)
        self.starts = page_starts(
            (mark.kind == "Prompt", mark.status) for mark in marks
        )
        self.compactions = [
            mark.position
            for mark in marks
            if mark.kind == "Compaction" and mark.status != "rewound"
        ]

    def number_of(self, position: int) -> int:
        return max(bisect_right(self.starts, position), 1)

    def span(self, number: int) -> range:
        ends = [*self.starts[1:], self.info.events]
        return range(self.starts[number - 1], ends[number - 1])

    def address(self, position: int, from_number: int) -> str:
        number = self.number_of(position)
        page = "" if number == from_number else self.links.session(self.id, page=number)
        return f"{page}#m{position}"

    def items(self, shown: Iterable[tuple[int, Event]]) -> Iterator[Item]:
        for position, event in shown:
            if type(event) in KINDS:
                yield Item(position, event, self.scrub, self.project)

    @property
    def totals(self) -> Totals:
        return self.history.stats(self.id)

    @property
    def resume_command(self) -> str:
        agent = registry.agent(self.info.agent)
        command = agent.resume_command.format(id=shlex.quote(self.id))
        if self.project:
            command = f"cd {shlex.quote(self.project)} && {command}"
        return command

    def starting_call(self) -> str:
        """The address of the call that started this subagent, or else of its parent."""
        history, parent = self.history, self.history.resolve(self.info.parent_id)
        calls = history.positions(parent.id, "ToolCall")
        earlier = history.positions(parent.id, "ToolCall", until=self.info.started_at)
        near = [*earlier[::-1][:CALLS_AROUND], *calls[len(earlier) :][:CALLS_AROUND]]
        for position in near:
            for call in history.window(parent.id, position, position + 1):
                if isinstance(call, ToolCall) and call.subagent == self.id:
                    pages = SessionPages(history, parent, self.links, self.scrub)
                    return pages.address(position, from_number=0)
        return self.links.session(parent.id)

    def related(self) -> dict[str, SessionInfo]:
        """Its parent, origin, subagents and forks."""
        named = filter(None, (self.info.parent_id, self.info.forked_from))
        above = filter(None, map(self.history.get, named))
        below = [*self.history.children(self.id), *self.history.forks(self.id)]
        return {other.id: other for other in (*above, *below)}


@dataclass
class Page:
    session: SessionPages
    number: int
    items: Iterable[Item]
    # The sessions that it may link to.
    related: dict[str, SessionInfo] = field(default_factory=dict)
    sought: int | None = None
    # What we told the model, by the position of the next item. After the last, None.
    told: dict[int | None, list[Told]] = field(default_factory=dict)

    def place(self, told: Told) -> None:
        later = (item.position for item in self.items if item.ts > told.told_at)
        title, text = map(self.session.scrub.text, (told.title, told.text))
        clean = told._replace(title=title, text=text)
        self.told.setdefault(next(later, None), []).append(clean)

    def blocks(self) -> Iterator[Stretch | Fork]:
        return blocks_of(self.items)

    def lanes(self, items: Iterable[Item]) -> Iterator[Item | Sequence[Item]]:
        """Each item, but a subagent's as one list: old clients mix those in."""
        own = bool(self.session.info.parent_id)
        for inline, run in groupby(items, lambda item: item.by_subagent and not own):
            if inline:
                yield list(run)
            else:
                yield from run

    def summary_after(self, position: int) -> str:
        compactions = self.session.compactions
        later = compactions[bisect_right(compactions, position) :]
        return self.session.address(later[0], self.number) if later else ""
