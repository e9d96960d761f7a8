"""A session's events as pages, blocks and items, for the viewer, the site and `share`."""

import re
import shlex
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, islice
from typing import NamedTuple

from markupsafe import Markup

from recorder.agents import registry
from recorder.core import events
from recorder.core.events import Event, ToolCall
from recorder.core.settings import Settings
from recorder.history.session_info import SessionInfo
from recorder.history.sessions import History
from recorder.history.stats import Totals
from recorder.live.ledger import Told
from recorder.pages.links import Links
from recorder.pages.markup import markdown
from recorder.redaction.exits import Exit
from recorder.tasks.channels import inbound
from recorder.viewer.tool_calls import ToolView

# A page ends before the first prompt after PAGE_EVENTS, and at the latest at the limit.
PAGE_EVENTS = 100
PAGE_LIMIT = 200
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
        if position - starts[-1] >= (PAGE_EVENTS if may_break else PAGE_LIMIT):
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
