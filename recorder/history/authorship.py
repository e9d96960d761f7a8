"""Which recorded edit wrote a line, or changed a file.

Lines are compared without their white space, as one run of characters, so that moving,
indenting and wrapping them changes nothing. The evidence for an edit is the length of the
run that its hunk and the file have in common around the line.
"""

import json
import os
import posixpath
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from recorder.core.actions import in_common
from recorder.history.index.words import squeezed
from recorder.store import projects

# The evidence that an edit needs: of this file; of this path in a folder that may be
# another repository; of another file.
IN_THIS_FILE, IN_A_LOST_FOLDER, IN_ANOTHER_FILE = 24, 32, 60
# A line that the file has only once needs no neighbours, if it is this long.
SHORTEST_UNIQUE = 8
# No more evidence is counted on either side of a line.
REACH = 150
# A file was renamed from one that is gone if it has this share of that one's new lines.
RENAMED_SHARE = 0.4

HUNKS = """
    SELECT path, whole_lines, text, sessions.id, parent_id, agent, project, repository,
           position, ts, status = 'rewound'
    FROM hunks
    CROSS JOIN messages ON messages.id = message
    CROSS JOIN sessions ON number = session
    WHERE ({condition}) AND NOT inherited
    AND (repository IN (SELECT value FROM json_each(:keys)) OR path = :anywhere)
"""


class Edit(NamedTuple):
    """One hunk of a call. `text` is as meanings.py writes it."""

    path: str
    whole_lines: bool
    text: str
    session_id: str
    parent_id: str
    agent: str
    project: str
    repository: str
    position: int
    ts: str
    rewound: bool


class Match(NamedTuple):
    edit: Edit
    evidence: int
    # The edit did not write the line, but moved or indented it.
    only_moved: bool
    # Where in the hunk the line is.
    span: tuple[int, int]


class Text:
    """Lines as one run of characters."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.run = "".join(lines)
        self.starts = [0, *accumulate(map(len, lines))]


class File:
    """A file of a checkout, as it is now.

    Without `visible` keys, which confine a model, the user's other clones and the
    folders that are gone count too.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        path: Path,
        top: Path,
        lines: list[str],
        visible: Collection[str] | None,
    ) -> None:
        self._database = database
        self._path, self._top = path, top
        self._text = Text([squeezed(line) for line in lines])
        self._distinct = set(self._text.lines)
        own = projects.sighting_of(top)
        seen = projects.sightings().all
        roots = {each.root for each in seen if each.key == own.key} - {""}
        self._own = {own.key, *(each.key for each in seen if each.root in roots)}
        lost = {each.key for each in seen if each.kind == "missing"}
        self.keys = sorted(self._own | lost if visible is None else visible)
        self._anywhere = str(path) if visible is None else ""
        self.name = path.relative_to(top).as_posix()

    def writer_of(
        self, number: int, former_name: str, until: str, by_commands: list[Edit]
    ) -> Match | None:
        """Of the line with this index. No edit after `until` can have written it.

        A formatter rewrites what others wrote, so what commands did comes second.
        """
        line = self._text.lines[number]
        edits = self._edits(
            "name IN (:name, :former) OR :distinct AND instr(text, :line)",
            name=self._path.name,
            former=posixpath.basename(former_name),
            distinct=len(line) >= SHORTEST_UNIQUE,
            line=line,
        )
        return self._best(edits, number, former_name, until) or self._best(
            by_commands, number, former_name, until
        )

    def _best(
        self, edits: Iterable[Edit], number: int, former_name: str, until: str
    ) -> Match | None:
        found = [
            match
            for edit in edits
            if edit.ts <= until
            for match in self._matches(edit, number)
            if self._convinces(match, self._text.lines[number], former_name)
        ]
        found.sort(key=lambda match: (match.evidence, match.edit.ts), reverse=True)
        best = next(filter(self._fits_nowhere_better, found), None)
        if best and (best.only_moved or best.edit.rewound):
            writers = (
                each for each in found if not (each.only_moved or each.edit.rewound)
            )
            return next(filter(self._fits_nowhere_better, writers), best)
        return best

    def edits(self, by_commands: list[Edit]) -> list[Edit]:
        """All that changed it, also under an earlier name; the latest first."""
        groups: dict[tuple[str, str], list[Edit]] = defaultdict(list)
        for edit in (*self._edits("TRUE"), *by_commands):
            groups[edit.path, edit.repository].append(edit)
        found = [
            edit for group in groups.values() if self._are_its(group) for edit in group
        ]
        return sorted(found, key=lambda edit: (edit.ts, edit.position), reverse=True)

    def _edits(self, condition: str, **values: object) -> Iterator[Edit]:
        values |= {"keys": json.dumps(self.keys), "anywhere": self._anywhere}
        rows = self._database.execute(HUNKS.format(condition=condition), values)
        return (Edit(*row) for row in rows)

    def _matches(self, edit: Edit, number: int) -> Iterator[Match]:
        """Each way to lay one of the hunk's new lines over the line."""
        file = self._text
        line, (start, stop) = file.lines[number], file.starts[number : number + 2]
        marked = edit.text.split("\n")
        hunk = None
        for at, new in enumerate(marked):
            mark, new = new[:1], new[1:]
            if mark not in ("+", "~") or not (line in new or new in line):
                continue
            hunk = hunk or Text([each[1:] for each in marked])
            span = hunk.starts[at], hunk.starts[at + 1]
            within = -new.find(line) if line in new else line.find(new)
            shift = start + within - span[0]
            first, last = self._common_run(hunk, shift, span)
            # The rest of the line may be unknown, but must not differ.
            is_open = not edit.whole_lines
            if (
                last > first
                and (first + shift <= start or (is_open and first == 0))
                and (last + shift >= stop or (is_open and last == len(hunk.run)))
            ):
                yield Match(edit, last - first, mark == "~", span)

    def _common_run(
        self, hunk: Text, shift: int, span: tuple[int, int]
    ) -> tuple[int, int]:
        """Within the hunk. Empty unless the file has all of `span`."""
        (first, last), file = span, self._text.run
        if first + shift < 0 or not file.startswith(
            hunk.run[first:last], first + shift
        ):
            return 0, 0
        ends = ((hunk.run, first, last), (file, first + shift, last + shift))
        before = [text[max(start - REACH, 0) : start] for text, start, _ in ends]
        after = [text[stop : stop + REACH] for text, _, stop in ends]
        return first - in_common(*map(reversed, before)), last + in_common(*after)

    def _convinces(self, match: Match, line: str, former_name: str) -> bool:
        edit, evidence = match.edit, match.evidence
        if not (self._is_at(edit, self.name) or self._is_at(edit, former_name)):
            # Where the text still is, ours is a copy, or the same by chance.
            return evidence >= IN_ANOTHER_FILE and line not in self._text_now(edit)
        if edit.repository not in self._own and edit.path != str(self._path):
            return evidence >= IN_A_LOST_FOLDER
        is_unique = self._text.lines.count(line) == 1 and evidence >= SHORTEST_UNIQUE
        return is_unique or evidence >= min(IN_THIS_FILE, len(self._text.run))

    def _fits_nowhere_better(self, match: Match) -> bool:
        """The edit may have written this line's twin."""
        hunk = Text([each[1:] for each in match.edit.text.split("\n")])
        new, place = hunk.run[slice(*match.span)], -1
        while (place := self._text.run.find(new, place + 1)) >= 0:
            first, last = self._common_run(hunk, place - match.span[0], match.span)
            if last - first > match.evidence:
                return False
        return True

    def _are_its(self, edits: list[Edit]) -> bool:
        """Of one path in one repository."""
        edit = edits[0]
        has_path = self._is_at(edit, self.name)
        if has_path and (edit.repository in self._own or edit.path == str(self._path)):
            return True
        lines = {line for each in edits for line in each.text.split("\n")}
        new = [
            line[1:] for line in lines if line[:1] == "+" and len(line) > IN_THIS_FILE
        ]
        kept = sum(map(len, self._distinct.intersection(new)))
        if has_path:
            return kept >= IN_A_LOST_FOLDER
        needed = max(IN_ANOTHER_FILE, RENAMED_SHARE * sum(map(len, new)))
        return kept >= needed and not self._place_now(edit)

    def _is_at(self, edit: Edit, name: str) -> bool:
        """Whether it had this path within its own work tree, which may be gone."""
        if not name or not edit.path.endswith(f"/{name}"):
            return False
        folder = edit.path.removesuffix(f"/{name}")
        if os.path.isdir(folder):
            return folder == str(self._top) or os.path.lexists(f"{folder}/.git")
        if os.path.exists(self._top / posixpath.basename(folder) / name):
            return False
        below = folder.removeprefix(edit.project.replace("\\", "/") + "/")
        return below == folder or "worktree" in below.lower()

    def _place_now(self, edit: Edit) -> Path | None:
        """The file of our checkout that the edit changed, if there still is one."""
        parts = edit.path.split("/")
        for name in ("/".join(parts[first:]) for first in range(1, len(parts))):
            if os.path.isfile(self._top / name) and self._is_at(edit, name):
                return self._top / name
        return None

    def _text_now(self, edit: Edit) -> str:
        place = self._place_now(edit)
        return squeezed(place.read_text("utf-8", "replace")) if place else ""
