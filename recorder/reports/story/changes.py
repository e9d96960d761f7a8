"""The net change of a task: its edits, composed, without what was undone.

We never see a whole file, only the passages around each edit. Passages that overlap are
merged, so an attempt that a later edit takes back leaves nothing.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import unified_diff
from functools import cached_property, lru_cache

from recorder.core.actions import lines_of
from recorder.core.entries import Call, Written
from recorder.tasks.edits import only_in

DOCUMENT = (
    r"(?i)\.(?:md|mdx|markdown|rst|adoc)$|(?:^|/)docs?/.*\.(?:txt|png|svg)$"
    r"|(?:^|/)(?:readme|changelog|changes|news|license|authors|notes|todo|\.gitignore)(?:\.txt)?$"
)
TEST = r"(?i)(?:^|/)(?:tests?|specs?|__tests__|e2e|testdata|fixtures)/|(?:^|/)test_|[._-](?:test|spec)s?\.\w+$"
LOCK_FILE = r"(?:[.-]lock(?:\.json|\.yaml|b)?|go\.sum)$"
HUNK_HEADING = r"@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@"
# A line that can tell one place in a file from another.
TELLING_LINE = r"\w{2}.*\w"
MOST_PASSAGES = 300


@dataclass(eq=False)
class Passage:
    """Lines of a file before the task and now. `start` is where they are now."""

    old: list[str]
    new: list[str]
    start: int | None

    def offset_in(self, lines: list[str], start: int | None) -> int | None:
        """Where `new` begins, counted from the first of `lines`; None if they do not meet."""
        ours, theirs = list(map(str.strip, self.new)), list(map(str.strip, lines))
        if self.start is not None and start is not None:
            if _overlap(ours, theirs, self.start - start):
                return self.start - start
            # A formatter may have moved it, but not far.
            if not -len(theirs) - 200 < start - self.start < len(ours) + 200:
                return None
        shared = set(ours).intersection(theirs).difference(map(str.strip, self.old))
        for line in sorted(shared, key=lambda line: (-len(line), line))[:3]:
            offsets = (
                theirs.index(line) - place
                for place, own in enumerate(ours)
                if own == line and re.search(TELLING_LINE, line)
            )
            for offset in offsets:
                if _overlap(ours, theirs, offset):
                    return offset
        return None


def _overlap(ours: list[str], theirs: list[str], offset: int) -> bool:
    first, end = max(offset, 0), min(offset + len(ours), len(theirs))
    return first < end and theirs[first:end] == ours[first - offset : end - offset]


@dataclass(eq=False)
class FileChange:
    path: str
    old_path: str = ""
    created: bool = False
    deleted: bool = False
    # It was also changed in ways whose lines we did not see.
    is_partly_unseen: bool = False
    passages: list[Passage] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    def take(self, call: Call, written: Written | None = None) -> None:
        """Git's account, `written`, stands in for those of all the calls that it sums up."""
        if not (written and self.calls and self.calls[-1].call_id in written.calls):
            self._compose(written or call)
        self.calls.append(call)

    def _compose(self, edit: Call | Written) -> None:
        if edit.created:
            self.created = self.created or not self.calls
            self.passages, self.deleted = [], False
        self.deleted = self.deleted or edit.deleted
        self.old_path = self.old_path or edit.old_path
        self.is_partly_unseen |= not edit.hunks and not edit.old_path
        for old, new, start in edit.hunks:
            if start is not None or not self._replace_within_lines(old, new):
                self._apply(lines_of(old), lines_of(new), start)

    def _replace_within_lines(self, old: str, new: str) -> bool:
        """An edit without a patch may name only part of a line."""
        old, new = old.removesuffix("\n"), new.removesuffix("\n")
        for passage in self.passages:
            text = "\n".join(passage.new)
            if (old and old in text) or (self.created and not old):
                text = text.replace(old, new, 1) if old else f"{text}\n{new}"
                passage.new = lines_of(text)
                return True
        return False

    def _apply(self, before: list[str], after: list[str], start: int | None) -> None:
        met = {
            passage: offset
            for passage in self.passages[-MOST_PASSAGES:]
            if (offset := passage.offset_in(before, start)) is not None
        }
        old: list[str] = []
        head: list[str] = []
        tail: list[str] = []
        reached = 0
        for passage, offset in sorted(met.items(), key=lambda pair: pair[1]):
            if old and offset < reached:
                continue
            self.passages.remove(passage)
            head = head or passage.new[: max(-offset, 0)]
            tail = passage.new[len(before) - offset :]
            old += before[reached : max(offset, 0)] + passage.old
            reached = offset + len(passage.new)
        if start is not None:
            for other in self.passages:
                if other.start is not None and other.start > start:
                    other.start += len(after) - len(before)
            start -= len(head)
        old += before[reached:]
        self.passages.append(Passage(old, head + after + tail, start))

    @cached_property
    def hunks(self) -> list[str]:
        """The lines of its unified diff, without the two that name the file."""
        lines, shift = [], 0
        for passage in sorted(self.passages, key=lambda each: each.start or 0):
            for line in list(unified_diff(passage.old, passage.new, lineterm=""))[2:]:
                if heading := line[0] == "@" and re.match(HUNK_HEADING, line):
                    line = _renumbered(heading, passage.start, shift)
                lines.append(line)
            shift += len(passage.new) - len(passage.old)
        return lines

    @cached_property
    def added(self) -> list[str]:
        return [line[1:] for line in self.hunks if line.startswith("+")]

    @cached_property
    def removed(self) -> list[str]:
        return [line[1:] for line in self.hunks if line.startswith("-")]

    @property
    def size(self) -> int:
        return len(self.added) + len(self.removed)

    @property
    def is_void(self) -> bool:
        """The file ends as it began."""
        if self.deleted:
            return self.created
        return not (self.hunks or self.is_partly_unseen or self.old_path)

    @property
    def is_outside(self) -> bool:
        return self.path.startswith(("/", "~", "../"))

    @property
    def rank(self) -> int:
        """Source comes first, then tests, then documents and lock files."""
        if is_document(self.path) or re.search(LOCK_FILE, self.path):
            return 2
        return int(is_test(self.path))

    def diff(self) -> str:
        old = "/dev/null" if self.created else f"a/{self.old_path or self.path}"
        new = "/dev/null" if self.deleted else f"b/{self.path}"
        lines = [f"--- {old}", f"+++ {new}", *([] if self.deleted else self.hunks)]
        return "\n".join(lines) + "\n"


def _renumbered(heading: re.Match[str], start: int | None, shift: int) -> str:
    if start is None:
        return "@@"
    old = max(int(heading[1]) + start - 1 - shift, 0)
    new = max(int(heading[3]) + start - 1, 0)
    return f"@@ -{old}{heading[2] or ''} +{new}{heading[4] or ''} @@"


@lru_cache(maxsize=1_024)
def is_document(path: str) -> bool:
    return bool(re.search(DOCUMENT, path))


@lru_cache(maxsize=1_024)
def is_test(path: str) -> bool:
    return bool(re.search(TEST, path))


def is_under(path: str, named: Iterable[str]) -> bool:
    """Whether a command that names these files and folders reaches `path`."""
    return any(
        name in (".", path) or path.startswith(f"{name}/") or path.endswith(f"/{name}")
        for name in named
    )


def telling_lines(call: Call, undone: bool = False) -> Iterator[str]:
    """Those that an edit brought in, or else those that it took out."""
    for old, new, _ in call.hunks:
        before, after = (new, old) if undone else (old, new)
        yield from filter(re.compile(r"\w").search, only_in(after, before))
