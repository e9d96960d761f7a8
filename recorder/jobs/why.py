"""The tasks behind a line or a file, with what was asked and what the model said."""

import codecs
import os
import re
from bisect import bisect
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from recorder.core import clock
from recorder.core.errors import RecorderError
from recorder.core.events import Prompt, Reply
from recorder.history.authorship import Edit, File
from recorder.history.index.database import END
from recorder.history.index.words import squeezed
from recorder.history.session_info import short_id
from recorder.history.sessions import History
from recorder.live.journal import Journal, StoredReport
from recorder.reports.reading import gist
from recorder.store import git
from recorder.store.known_secrets import exit_to
from recorder.store.projects import work_tree
from recorder.text.prose import clip, prose_lines
from recorder.wording.own_words import own_words

LARGEST_FILE = 20_000_000
TEXT_LIMIT = 400
BRIEF_LIMIT = 160
# A commit's time is in whole seconds, and the two clocks may differ a little.
CLOCK_SLACK = 5
# "yes" and "go on" ask for nothing by themselves.
SHORTEST_REQUEST = 20
MOST_PROMPTS = 10
PLACE = r"(?s)(.+?)(?::|#L)(\d{1,9})(?:[:-]L?\d+)?:?"


class Origin(NamedTuple):
    """A task that wrote a line or changed a file. Its texts are redacted."""

    report_id: str | None
    title: str
    outcome: str | None
    session_id: str
    subagent_id: str | None
    agent: str
    # Of the edit; `position` is in the subagent's session, if there is one.
    ts: str
    position: int
    path: str
    # It did not write the line, but moved or indented it.
    only_moved: bool
    request: str
    reason: str
    result: str
    commit: str | None
    commit_subject: str | None

    @property
    def command(self) -> str:
        return f"session-recorder open {short_id(self.session_id)}"

    @property
    def address(self) -> str:
        """Of the edit, for the tool `read`."""
        return f"{short_id(self.subagent_id or self.session_id)}@{self.position}"


class Blame(NamedTuple):
    """The commit that brought a line, and the file's name then."""

    commit: str | None = None
    subject: str | None = None
    name: str = ""
    # No later edit can have written the line.
    until: str = "~"


class Question:
    """About `place`, which is a path from `folder`, and may end in `:LINE`."""

    def __init__(self, place: str, folder: Path, number: int | None = None) -> None:
        found = re.fullmatch(PLACE, place)
        if found and not os.path.lexists(folder / place):
            place, number = found[1], int(found[2])
        self.number = number
        self.path = Path(os.path.realpath(folder / os.path.expanduser(place)))
        around = Path(os.path.realpath(folder))
        if not self.path.is_relative_to(around):
            around = self.path.parent
        self.top = work_tree(self.path.parent) or around

    def origins(
        self, history: History, journal: Journal, visible: Collection[str] | None = None
    ) -> Iterator[Origin]:
        """The latest first; for a line, one at most."""
        lines = self._lines()
        file = File(history.database, self.path, self.top, lines, visible)
        if self.number is None:
            written = _by_commands(history, journal, file, {self.path.name})
            yield from _of_tasks(history, journal, file.edits(written))
        elif not 0 < self.number <= len(lines):
            raise RecorderError(
                f"{self.path} has lines 1 to {len(lines)}. Give one of them."
            )
        elif squeezed(lines[self.number - 1]):
            blame = self._blame()
            names = {self.path.name, os.path.basename(blame.name)} - {""}
            written = _by_commands(history, journal, file, names)
            if match := file.writer_of(
                self.number - 1, blame.name, blame.until, written
            ):
                origin = _origin(history, match.edit, _task(journal, match.edit))
                yield origin._replace(
                    only_moved=match.only_moved,
                    commit=blame.commit,
                    commit_subject=blame.subject,
                )

    def text(self, origin: Origin, opening: str) -> str:
        """In brief, where a file has many."""
        is_line = self.number is not None
        report = (
            f" (report {origin.report_id[:8]}, {origin.outcome})"
            if origin.report_id
            else ""
        )
        rows = {
            "Task": origin.title + report,
            "Edit": "It only moved or indented the line." * origin.only_moved,
            "Date": f"{clock.local_time(origin.ts)}, {origin.agent}",
            "Request": origin.request if is_line else clip(origin.request, BRIEF_LIMIT),
            "Reason": origin.reason * is_line,
            "Result": origin.result * is_line,
            "Commit": f"{origin.commit or ''} {origin.commit_subject or ''}".strip(),
            "Open": opening,
        }
        return "\n".join(f"{name:<8} {value}" for name, value in rows.items() if value)

    def nothing(self) -> str:
        """What to say when there is no origin."""
        if self.number is not None and not squeezed(self._lines()[self.number - 1]):
            return "This line is blank, so nothing tells who wrote it. Ask about one beside it."
        done = "changed this file" if self.number is None else "wrote this line"
        return f"No recorded session {done}."

    def _lines(self) -> list[str]:
        if self.number is None and not os.path.lexists(self.path):
            # A file that was deleted has a past too.
            return []
        if not os.path.isfile(self.path):
            raise RecorderError(f"{self.path} is no file. Give FILE or FILE:LINE.")
        if self.path.stat().st_size > LARGEST_FILE:
            raise RecorderError(
                f"{self.path} is larger than 20 MB, which is too large."
            )
        content = self.path.read_bytes()
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
        return text.removesuffix("\n").split("\n")

    def _blame(self) -> Blame:
        span = f"-L{self.number},{self.number}"
        options = ("--porcelain", "-w", "--no-textconv", span)
        answer = git.ask(self.top, "blame", *options, "--", str(self.path))
        if not answer.partition(" ")[0].strip("0"):
            return Blame()
        facts = dict(line.partition(" ")[::2] for line in answer.split("\n"))
        subject = exit_to("file").line(facts["summary"], TEXT_LIMIT)
        until = clock.timestamp(int(facts["committer-time"]) + CLOCK_SLACK)
        return Blame(answer[:8], subject, facts["filename"], until)


def _by_commands(
    history: History, journal: Journal, file: File, names: set[str]
) -> list[Edit]:
    """What git saw commands write, which no transcript has."""
    edits = []
    for id, entry in (
        each for name in names for each in journal.written(file.keys, name)
    ):
        if session := history.get(id):
            path = os.path.join(session.project, os.path.expanduser(entry.path))
            position = max(history.positions(id, "ToolCall", until=entry.ts), default=0)
            place = (id, "", session.agent, session.project, session.repository)
            for old, new, _ in entry.hunks or [("", "", None)]:
                text = _marked(old, new)
                edits.append(Edit(path, True, text, *place, position, entry.ts, False))
    return edits


def _marked(old: str, new: str) -> str:
    """A hunk as the index keeps those of edits."""
    untouched = set(old.split("\n"))
    moved = set(map(squeezed, untouched))
    is_wrapped = squeezed(old) == squeezed(new)
    marked = []
    for line in new.split("\n"):
        if bare := squeezed(line):
            mark = "~" if is_wrapped or bare in moved else "+"
            marked.append((" " if line in untouched else mark) + bare)
    return "\n".join(marked)


def _task(journal: Journal, edit: Edit) -> StoredReport | None:
    return journal.report_at(edit.parent_id or edit.session_id, edit.ts)


def _of_tasks(
    history: History, journal: Journal, edits: list[Edit]
) -> Iterator[Origin]:
    """Each task by its last edit. Without a report, a session counts as one task."""
    seen = set()
    for edit in edits:
        task = _task(journal, edit)
        if (name := task.id if task else edit.parent_id or edit.session_id) not in seen:
            seen.add(name)
            yield _origin(history, edit, task)


def _origin(history: History, edit: Edit, task: StoredReport | None) -> Origin:
    session = history.get(edit.parent_id) or history.resolve(edit.session_id)
    clean = exit_to("file")
    before, answer = (
        clip(" ".join(prose_lines(clean.text(text))), TEXT_LIMIT)
        for text in _words_around(history, edit)
    )
    report = task.report if task else {}
    commit = ((report.get("context") or {}).get("commits") or [{}])[-1]
    return Origin(
        report_id=task.id if task else None,
        title=clean.line(task.title if task else session.title, TEXT_LIMIT),
        outcome=task.outcome if task else None,
        session_id=session.id,
        subagent_id=edit.session_id if edit.session_id != session.id else None,
        agent=edit.agent,
        ts=edit.ts,
        position=edit.position,
        path=clean.text(edit.path),
        only_moved=False,
        request=clean.line(_request(history, session.id, edit, task), TEXT_LIMIT),
        reason=before or answer,
        result=(before and answer) or clean.line(task and gist(report), TEXT_LIMIT),
        commit=commit.get("sha") or None,
        commit_subject=clean.line(commit.get("subject"), TEXT_LIMIT) or None,
    )


def _request(
    history: History, session_id: str, edit: Edit, task: StoredReport | None
) -> str:
    """The last prompt before the edit that says enough, from within its task."""
    stop = edit.position if session_id == edit.session_id else END
    prompts = history.positions(session_id, "Prompt", stop=stop, until=edit.ts)
    longest = ""
    for prompt in history.events_at(session_id, prompts[::-1][:MOST_PROMPTS]):
        if (
            isinstance(prompt, Prompt)
            and prompt.origin != "notification"
            and prompt.ts <= edit.ts
        ):
            longest = max(longest, own_words(prompt.text), key=len)
            if len(longest) >= SHORTEST_REQUEST or (
                task and prompt.ts <= task.started_at
            ):
                break
    return longest


def _words_around(history: History, edit: Edit) -> tuple[str, str]:
    """What the model said last before the edit, and as it ended that turn."""
    session_id, position = edit.session_id, edit.position
    prompts = [0, *history.positions(session_id, "Prompt"), END]
    turn = bisect(prompts, position)
    start, stop = prompts[turn - 1 : turn + 1]
    before = history.positions(session_id, "Reply", start, position)[-1:]
    after = history.positions(session_id, "Reply", position, stop)[-1:]

    def text(positions: list[int]) -> str:
        replies = history.events_at(session_id, positions)
        return "".join(reply.text for reply in replies if isinstance(reply, Reply))

    return text(before), text(after)
