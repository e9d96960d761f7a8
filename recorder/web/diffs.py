"""An edit as the lines of a diff."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from markupsafe import Markup

from recorder.core.events import ToolCall
from recorder.recording.edits import replacements
from recorder.web.markup import highlighted_lines, language_of
from recorder.web.scrubbing import Scrubber

# Matching lines takes quadratic time. A larger hunk shows as all removed, all added.
MATCHING_LIMIT = 2_000


@dataclass
class Line:
    kind: str
    number: int | None
    html: Markup


@dataclass
class Hunk:
    """Both sides are whole, redacted texts: a secret may span several lines."""

    old: str
    new: str
    old_start: int | None = None
    new_start: int | None = None

    @cached_property
    def steps(self) -> list[tuple[str, int]]:
        """Each line's kind, and its index in its own side."""
        old, new = _split(self.old), _split(self.new)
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
        old = highlighted_lines(self.old, language_of(path))
        new = highlighted_lines(self.new, language_of(path))
        for kind, index in self.steps:
            removed = kind == "removed"
            start = self.old_start if removed else self.new_start
            number = None if start is None else start + index
            yield Line(kind, number, (old if removed else new)[index])


def count(hunks: list[Hunk], kind: str) -> int:
    return sum(each == kind for hunk in hunks for each, _ in hunk.steps)


def hunks_of_patch(patch: Any, scrub: Scrubber) -> list[Hunk]:
    """From a `structuredPatch`, whose lines start with "+", "-" or a space."""
    hunks = []
    for hunk in records(patch):
        listed = hunk.get("lines")
        lines = list(map(str, listed)) if isinstance(listed, list) else []
        old, new = (
            "".join(f"{line[1:]}\n" for line in lines if line[:1] in ("", " ", sign))
            for sign in "-+"
        )
        starts = (hunk.get(key) for key in ("oldStart", "newStart"))
        numbers = (start if isinstance(start, int) else None for start in starts)
        hunks.append(Hunk(scrub.text(old), scrub.text(new), *numbers))
    return hunks


def hunks_of_input(call: ToolCall) -> list[Hunk]:
    """From the redacted input of an edit whose result has no patch."""
    start = 1 if call.name == "Write" else None
    return [
        Hunk(old, new, start, start) for old, new, _ in replacements(call) if old or new
    ]


def records(value: Any) -> list[dict[str, Any]]:
    """The objects in what should be a list of them. A model can send anything."""
    items = value if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict)]


def _split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
