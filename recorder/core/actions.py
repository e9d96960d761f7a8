"""What a tool call does, in the same terms for every agent.

`agents.registry.action_of` reads an action from a call's own name, input and response,
so none is ever stored. Like events, actions hold verbatim text.
"""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq
from typing import Literal, Self

from recorder.core.struct import Struct


class Action(Struct):
    # The names of the call's inputs that the action stands for.
    covers: tuple[str, ...] = ()

    @property
    def target(self) -> str:
        """What the call acts on. It may be long, and span lines."""
        return ""


class Run(Action):
    """A shell command."""

    command: str
    description: str = ""
    # Where it ran, if the call says so. It may be relative to the session's folder.
    folder: str = ""
    # It went on running after the call returned.
    background: bool = False

    @property
    def target(self) -> str:
        return self.command


class ReadFile(Action):
    path: str
    kind: Literal["file", "folder", "notebook"] = "file"

    @property
    def target(self) -> str:
        return self.path


class Search(Action):
    """A search of files' text or names, of the web, or of the agent's own tools."""

    query: str
    within: Literal["text", "names", "web", "tools"]
    found: bool = True

    @property
    def target(self) -> str:
        return self.query


class Fetch(Action):
    url: str

    @property
    def target(self) -> str:
        return self.url


class Replacement(Struct):
    """An edit as it was asked for. Either side may be part of a line."""

    old: str
    new: str


class Hunk(Struct):
    """Each line starts with "+", "-" or a space. A start is None where it is unknown."""

    lines: tuple[str, ...]
    old_start: int | None = None
    new_start: int | None = None

    @classmethod
    def between(cls, old: str, new: str, start: int | None = None) -> Self:
        """For an edit that came without a patch. Lines at both ends may be unchanged."""
        before, after = lines_of(old), lines_of(new)
        head = in_common(before, after)
        tail = in_common(before[head:][::-1], after[head:][::-1])
        lines = (
            *(f" {line}" for line in before[:head]),
            *(f"-{line}" for line in before[head : len(before) - tail]),
            *(f"+{line}" for line in after[head : len(after) - tail]),
            *(f" {line}" for line in before[len(before) - tail :]),
        )
        return cls(lines=lines, old_start=start, new_start=start)

    @property
    def old(self) -> str:
        return "".join(f"{line[1:]}\n" for line in self.lines if line[:1] != "+")

    @property
    def new(self) -> str:
        return "".join(f"{line[1:]}\n" for line in self.lines if line[:1] != "-")


class EditFile(Action):
    """A change to one file. After a rename, `path` is the new name."""

    path: str
    change: Literal["create", "update", "delete", "rename"] = "update"
    old_path: str = ""
    # The client's own patch if it gave one, else made from the replacements.
    hunks: tuple[Hunk, ...] = ()
    replacements: tuple[Replacement, ...] = ()
    # The whole new text, if the call wrote the file whole. It is the one replacement too.
    content: str | None = None

    @property
    def target(self) -> str:
        return self.path


class Plan(Action):
    """A plan put to the user. If the call succeeded, the user approved it."""

    text: str

    @property
    def target(self) -> str:
        return self.text.lstrip("# \n").partition("\n")[0]


class Option(Struct):
    label: str
    description: str = ""


class Question(Struct):
    text: str
    options: tuple[Option, ...] = ()
    answer: str = ""


class Ask(Action):
    questions: tuple[Question, ...]

    @property
    def target(self) -> str:
        return self.questions[0].text if self.questions else ""


class Delegate(Action):
    """A task for a subagent, whose answer is the call's output."""

    prompt: str
    description: str = ""
    # The kind of subagent.
    role: str = ""

    @property
    def target(self) -> str:
        return self.description or self.prompt


class UseSkill(Action):
    name: str
    arguments: str = ""
    # Run as a slash command.
    is_command: bool = False

    @property
    def target(self) -> str:
        typed = f"/{self.name} {self.arguments}".strip()
        return typed if self.is_command else self.name


class Todo(Struct):
    """An update leaves empty what it does not change."""

    text: str
    status: str
    id: str = ""


class SetTodos(Action):
    """The model's own list of things to do."""

    items: tuple[Todo, ...]
    # The items replace the list. Otherwise each adds or updates the item of its id.
    whole: bool = True

    @property
    def target(self) -> str:
        if self.whole or not self.items:
            return ""
        return self.items[0].text or self.items[0].id


class Finding(Struct):
    summary: str
    # "path:line"
    place: str = ""
    scenario: str = ""
    severity: str = ""
    resolution: str = ""


class Review(Action):
    findings: tuple[Finding, ...]


class Other(Action):
    """Any other tool, those of MCP servers too."""

    subject: str = ""
    # The client's own housekeeping, such as a wait: no step of the work.
    bookkeeping: bool = False

    @property
    def target(self) -> str:
        return self.subject


def lines_of(text: str) -> list[str]:
    """Only "\\n" ends a line, as in a patch."""
    return text.removesuffix("\n").split("\n") if text else []


def in_common(one: Iterable[str], other: Iterable[str]) -> int:
    """How many of their first lines, or characters, are equal."""
    return sum(takewhile(bool, map(eq, one, other)))
