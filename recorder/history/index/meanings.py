"""What an event means to a question or to `why`: what it said, looked at or wrote."""

import posixpath
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from recorder.agents.registry import action_of
from recorder.core import actions
from recorder.core.events import Event, Prompt, Reply, ToolCall, own_tool
from recorder.history.index.stems import stems_of
from recorder.history.index.words import squeezed, text_of
from recorder.shell.effect import effect_of
from recorder.wording.own_words import own_words

# A command that puts into words what was done or decided.
TELLING = r"\b(?:git commit|gh (?:pr|issue) create|glab mr create)\b|\bnote decision "
# A failure's cause stands at its start or at its end.
ERROR_CHARACTERS = 200
# It is not worth parsing a command that begins otherwise to see whether it only looks.
MAY_LOOK = r"\s*(?:cd|cat|sed|head|tail|nl|grep|rg|ls|find|git (?:show|diff|grep))\b"
# The file and its nearest folders say what was edited.
PATH_PARTS = 3
HERE_DOCUMENT = r"(?s)<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n(.*?)\n\s*\1\b"


class HunkRow(NamedTuple):
    """`text` has the squeezed lines as they were afterwards. Each begins with "+" if it
    is new, "~" if it was only moved or indented, and a space if it was not touched."""

    name: str
    path: str
    # An edit that came without a patch may begin and end in the middle of a line.
    whole_lines: bool
    text: str


class Meaning(NamedTuple):
    stems: str = ""
    # For a call that merely looked, a checksum of what it looked at.
    looked: int = 0
    hunks: tuple[HunkRow, ...] = ()


def meaning_of(event: Event, project: str) -> Meaning:
    if isinstance(event, Prompt) and event.origin != "notification":
        return Meaning(stems_of(f"{event.title} {own_words(event.text)}"))
    if isinstance(event, Reply):
        return Meaning(stems_of(event.text))
    return _of_call(event, project) if isinstance(event, ToolCall) else Meaning()


def _of_call(call: ToolCall, project: str) -> Meaning:
    match action := action_of(call):
        case actions.ReadFile() | actions.Search() | actions.Fetch():
            return _looking_at(action.target)
        case actions.EditFile() if call.result == "ok":
            stems = stems_of(" ".join(re.split(r"[/\\]", action.path)[-PATH_PARTS:]))
            return Meaning(stems, hunks=tuple(_rows(action, project)))
        case actions.Plan():
            return Meaning(stems_of(action.text))
        case actions.Ask():
            return Meaning(stems_of(text_of(vars(call))))
        case actions.Run():
            return _of_command(action.command, call, project)
    is_note = own_tool(call.name) == "note"
    return Meaning(stems_of(text_of(vars(call))) if is_note else "")


def _of_command(command: str, call: ToolCall, project: str) -> Meaning:
    if call.result == "failed":
        rest = call.output[ERROR_CHARACTERS:][-ERROR_CHARACTERS:]
        return Meaning(stems_of(f"{call.output[:ERROR_CHARACTERS]} {rest}"))
    if re.search(TELLING, command):
        return Meaning(stems_of(command))
    if call.result != "ok" or not (">" in command or re.match(MAY_LOOK, command)):
        return Meaning()
    effect = effect_of(command)
    if effect.role == "look":
        return _looking_at(effect.reads[0] if effect.reads else command)
    documents = [found[2] for found in re.finditer(HERE_DOCUMENT, command)]
    if len(documents) != len(effect.paths):
        documents = [""] * len(effect.paths)
    edits = (
        actions.EditFile(path=path, hunks=(actions.Hunk.between("", document, 1),))
        for path, document in zip(effect.paths, documents, strict=True)
    )
    return Meaning(hunks=tuple(row for edit in edits for row in _rows(edit, project)))


def _looking_at(target: str) -> Meaning:
    return Meaning(looked=zlib.crc32(target.encode(errors="replace")) + 1)


def _rows(edit: actions.EditFile, project: str) -> Iterator[HunkRow]:
    """At least one, so that a deletion or a rename is known too."""
    path = edit.path.replace("\\", "/")
    if not re.match("/|[A-Za-z]:/", path):
        path = posixpath.join(project.replace("\\", "/"), path)
    path = posixpath.normpath(path)
    lines = [line for hunk in edit.hunks for line in hunk.lines]
    removed = Counter("".join(line[1:].split()) for line in lines if line[:1] == "-")
    for hunk in edit.hunks or (actions.Hunk(lines=()),):
        kept = []
        for line in hunk.lines:
            mark, bare = line[:1], "".join(line[1:].split())
            if mark == "+" and removed and removed[bare]:
                removed[bare] -= 1
                mark = "~"
            if mark != "-" and (bare := squeezed(bare)):
                kept.append(mark + bare)
        whole_lines = hunk.new_start is not None
        yield HunkRow(posixpath.basename(path), path, whole_lines, "\n".join(kept))
