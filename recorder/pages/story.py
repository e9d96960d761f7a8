"""A report's texts, taken apart to be laid out. They may be of any version, and anyone's."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from recorder.core.actions import Hunk, lines_of
from recorder.pages.markup import highlighted_lines, language_of

NUMBER = re.compile(r"\s*\d+\. ")
PHASE = re.compile(r"([^:`]{1,60}): ")
NOTE = re.compile(r" [—|] (skills|decisions|outcome|errors): ")
NOTE_NAMES = {
    "skills": "With the skill",
    "decisions": "Decided",
    "outcome": "Result",
    "errors": "Error",
}
ERROR = re.compile(r"\[Turn \d+\] (\w+): ")
FILE_HEADING = re.compile(r"(?m)^--- (?:a/)?(.+)\n\+\+\+ (?:b/)?(.+)\n?")
HUNK_HEADING = re.compile(r"(?m)^@@(?: -(\d{1,9})\S* \+(\d{1,9}))?.*\n?")
NO_FILE = "/dev/null"
KINDS = {"+": "added", "-": "removed"}


class Step(NamedTuple):
    phase: str
    detail: str
    # Each with its name.
    notes: list[tuple[str, str]]


class Line(NamedTuple):
    # "same", "added" or "removed".
    kind: str
    number: int | None
    html: Markup


class Diff(NamedTuple):
    """Of one file, in a report or an edit."""

    path: str
    hunks: list[Hunk]
    # Such as "deleted"; empty for a plain edit.
    change: str = ""

    def changed(self, mark: str) -> int:
        return sum(row[:1] == mark for hunk in self.hunks for row in hunk.lines)

    def lines(self, hunk: Hunk) -> Iterator[Line]:
        """Each side is coloured as the code that it is. Of the old, only what went shows."""
        language = language_of(self.path)
        removes = any(row.startswith("-") for row in hunk.lines)
        old = highlighted_lines(hunk.old, language if removes else "")
        new = highlighted_lines(hunk.new, language)
        old_index = new_index = 0
        for row in hunk.lines:
            kind = KINDS.get(row[:1], "same")
            if kind == "removed":
                start, index, html = hunk.old_start, old_index, old[old_index]
            else:
                start, index, html = hunk.new_start, new_index, new[new_index]
            yield Line(kind, None if start is None else start + index, html)
            old_index += kind != "added"
            new_index += kind != "removed"


def chapters(plan: str) -> list[tuple[str, list[Step]]]:
    """Each run of steps of one phase."""
    steps = (_step(line) for line in plan.splitlines() if line.strip())
    return [
        (phase, list(run)) for phase, run in groupby(steps, lambda step: step.phase)
    ]


def _step(line: str) -> Step:
    number = NUMBER.match(line)
    detail, *rest = NOTE.split(line[number.end() :] if number else line)
    notes = list(zip(map(NOTE_NAMES.__getitem__, rest[::2]), rest[1::2], strict=True))
    if phase := PHASE.match(detail):
        return Step(phase[1], detail[phase.end() :], notes)
    return Step("", detail, notes)


def errors(message: str) -> list[tuple[bool, str]]:
    """Each line without its label, and whether it was the user who reported it."""
    lines = [(ERROR.match(line), line) for line in message.splitlines() if line.strip()]
    return [
        (label[1].startswith("user"), line[label.end() :]) if label else (False, line)
        for label, line in lines
    ]


def diff_files(diff: str) -> list[Diff]:
    before, *parts = FILE_HEADING.split(diff)
    files = [Diff("", list(_hunks(before)))] if before.strip() else []
    for old, new, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        change = "" if old == new else f"renamed from {old}"
        change = {new: "deleted", old: "new"}.get(NO_FILE, change)
        files.append(Diff(old if new == NO_FILE else new, list(_hunks(body)), change))
    return files


def _hunks(body: str) -> Iterator[Hunk]:
    parts = [None, None, *HUNK_HEADING.split(body)]
    for old, new, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if text:
            rows = (row if row[:1] in "+- " else f" {row}" for row in lines_of(text))
            old_start, new_start = (int(old), int(new)) if old and new else (None, None)
            yield Hunk(lines=tuple(rows), old_start=old_start, new_start=new_start)
