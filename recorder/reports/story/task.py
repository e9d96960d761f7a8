"""One task's entries, read once for all that tell of it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeVar

from recorder.agents import registry
from recorder.core.entries import (
    Answer,
    Call,
    ChannelMessage,
    Entry,
    Goal,
    Interaction,
    Message,
    SkillText,
    SkillUse,
    Text,
    Written,
)
from recorder.reports.story import passages
from recorder.reports.story.changes import FileChange, is_under, telling_lines
from recorder.shell import programs
from recorder.shell.effect import commit_message, effect_of, option_values
from recorder.tasks.edits import CONFLICT
from recorder.text.prose import unique
from recorder.wording.own_words import own_words, plan_in

Class = TypeVar("Class", bound=Entry)
Kind = Literal["change", "investigation", "chore"]

# What the model says to these is politeness, and no result.
FAREWELLS = ("closing", "cancel")
OWN_SKILL = r"session-recorder(?::.+)?|report"
WINDOWS_PATH = r"[A-Za-z]:[\\/]"
WORKTREE = r"^(?:\.[\w-]+/|\.)worktrees/[^/]+/"
# What git prints of a new commit.
COMMITTED = r"(?m)^\[(\S+) (?:\(root-commit\) |HEAD )?([0-9a-f]{7,40})\] (.+)"
LOGGED = r"(?m)^([0-9a-f]{7,40}) (?:\(HEAD.*?\) )?"
PULL_REQUEST = r"https://[\w.-]+/[\w./-]+/(?:pull|merge_requests)/\d+"
OPENS_PULL_REQUEST = r"(?i)create_?(?:pull|merge)_?request"
# In characters of statements. An answer that took no looking has to say more.
LEAST_ANSWER = 80
LEAST_UNAIDED_ANSWER = 400


class Origin(NamedTuple):
    """What a report needs to know beyond its task's entries."""

    session_id: str = ""
    agent: str = registry.NAMES[0]
    # The folder in which the session ran.
    project: str = ""
    # The root of its work tree as entries write it, and the way from there to `project`.
    top: str = ""
    subfolder: str = ""
    # For people, and as every clone of it is known in a community.
    repository: str = ""
    repository_id: str = ""
    # The rest is told only by the client's own file, and not by hooks.
    # What the client or the user named the session in each prompt's turn, by its id.
    titles: Mapping[str, str] = MappingProxyType({})
    # The branch of each prompt and call, by its id.
    branches: Mapping[str, str] = MappingProxyType({})
    # The ids of the prompts and calls that the user took back.
    rewound: frozenset[str] = frozenset()


class Commit(NamedTuple):
    sha: str
    subject: str
    body: str
    branch: str
    # How much of the task's editing came just before it.
    weight: int


class PullRequest(NamedTuple):
    url: str
    title: str


class Story:
    """`entries` and `calls` hold the work that stands; `undone` has the rest."""

    def __init__(self, entries: Sequence[Entry], origin: Origin | None = None) -> None:
        self.origin = origin or Origin()
        self.every_entry = entries
        rewound = _rewound(entries, self.origin.rewound)
        standing = [
            entry
            for entry in _without_automatic_answers(entries)
            if entry not in rewound
        ]
        restored = set(self._restored_edits(standing))
        self.entries = [entry for entry in standing if entry not in restored]
        self.undone = [
            entry
            for entry in entries
            if isinstance(entry, Call)
            and entry.changed
            and (entry in rewound or entry in restored)
        ]
        self._by_class: defaultdict[type, list[Any]] = defaultdict(list)
        for entry in self.entries:
            self._by_class[type(entry)].append(entry)
        self.calls = self.of(Call)

    def of(self, kind: type[Class]) -> list[Class]:
        """Of exactly this class."""
        return self._by_class[kind]

    @property
    def opening(self) -> Message:
        return next(entry for entry in self.every_entry if isinstance(entry, Message))

    @cached_property
    def typed(self) -> dict[int, str]:
        """The user's own words in each turn. A channel's chat is not ours to quote."""
        return {said.turn: own_words(said.content) for said in self.of(Message)}

    @cached_property
    def request(self) -> str:
        goal = next(iter(self.of(Goal)), None)
        if goal and goal.turn not in self.typed:
            return goal.content
        return next(filter(None, self.typed.values()), "")

    @cached_property
    def plans(self) -> list[str]:
        """Those that the user approved, or handed over."""
        handed = (
            plan_in(said.content)
            or (
                self.typed[said.turn]
                if re.match(r"# .+\n+## ", self.typed[said.turn])
                else ""
            )
            for said in self.of(Message)
        )
        approved = (entry.plan for entry in self.of(Interaction))
        return unique(plan.strip() for plan in (*approved, *handed))

    def path(self, recorded: str) -> str:
        """From the root of the repository, whichever worktree or folder it was met in."""
        if re.match(WINDOWS_PATH, recorded):
            recorded, project = (
                each.replace("\\", "/") for each in (recorded, self.origin.project)
            )
            is_inside = recorded.lower().startswith(f"{project.lower()}/")
            return recorded[len(project) + 1 :] if is_inside else f"/{recorded}"
        if recorded.startswith(f"{self.origin.top}/") and self.origin.top:
            recorded = recorded[len(self.origin.top) + 1 :]
        elif not recorded.startswith(("/", "~")):
            recorded = posixpath.normpath(
                posixpath.join(self.origin.subfolder, recorded)
            )
        return re.sub(WORKTREE, "", recorded)

    def _restored_edits(self, entries: Sequence[Entry]) -> Iterator[Call]:
        """Those that git took back before they were committed."""
        uncommitted: list[Call] = []
        for call in entries:
            if not isinstance(call, Call) or call.result != "ok":
                continue
            named = effect_of(call.command).restores if call.command else ()
            if call.commit:
                uncommitted = []
            elif named:
                # git leaves alone a file that it has never seen.
                untracked = {edit.changed[0] for edit in uncommitted if edit.created}
                taken = [
                    edit
                    for edit in uncommitted
                    if edit.changed[0] not in untracked
                    and is_under(edit.changed[0], named)
                ]
                uncommitted = [edit for edit in uncommitted if edit not in taken]
                yield from taken
            elif call.changed:
                uncommitted.append(call)

    @cached_property
    def touched(self) -> dict[str, FileChange]:
        """Every file that was changed, also if it ends as it began."""
        files: dict[str, FileChange] = {}
        seen_by_git: defaultdict[str, dict[str, Written]] = defaultdict(dict)
        for entry in self.of(Written):
            for call_id in entry.calls:
                seen_by_git[call_id][self.path(entry.path)] = entry
        for call in self.calls:
            named = dict.fromkeys(map(self.path, call.changed))
            for path, written in (named | seen_by_git[call.call_id]).items():
                old_path = (written or call).old_path
                if old_path and (moved := files.pop(self.path(old_path), None)):
                    files[path], moved.path = moved, path
                files.setdefault(path, FileChange(path)).take(call, written)
            if call.command and call.result == "ok":
                self._remove(files, call)
        return files

    def _remove(self, files: dict[str, FileChange], call: Call) -> None:
        """A file that we never saw counts only if git removed it: `rm` also tidies up."""
        named = list(map(self.path, effect_of(call.command).removes))
        for path in named if "git rm" in call.command else ():
            files.setdefault(path, FileChange(path))
        for change in files.values() if named else ():
            change.deleted = change.deleted or is_under(change.path, named)

    @cached_property
    def changes(self) -> list[FileChange]:
        """The net changes, the weightiest first."""
        standing = [change for change in self.touched.values() if not change.is_void]
        return sorted(
            standing, key=lambda change: (change.is_outside, change.rank, -change.size)
        )

    @property
    def files(self) -> list[str]:
        return [change.path for change in self.changes]

    @cached_property
    def setup(self) -> list[Call]:
        """The commands that changed something which the diff cannot show."""
        return [
            call
            for call in self.calls
            if call.command
            and call.ok
            and not call.hunks
            and (call.changed or _sets_up(call.command))
        ]

    @cached_property
    def commits(self) -> list[Commit]:
        found: list[Commit] = []
        weight = 0
        for call in self.calls:
            weight += sum(len(new) for _, new, _ in call.hunks) if call.changed else 0
            if not call.command or not effect_of(call.command).commits:
                continue
            message = commit_message(call.command)
            printed = re.findall(COMMITTED, call.output)
            if (
                call.ok
                and not printed
                and not re.search("nothing (?:added )?to commit", call.output)
            ):
                # A quiet commit prints nothing, but `git log --oneline` may follow it.
                subject = message.partition("\n")[0]
                logged = re.search(LOGGED + re.escape(subject) + "$", call.output)
                printed = [("", logged[1] if logged else "", subject)]
            for branch, sha, subject in printed:
                body = (
                    passages.commit_body(message) if message.startswith(subject) else ""
                )
                if "--amend" in call.command and found:
                    amended = found.pop()
                    subject, body = subject or amended.subject, body or amended.body
                    weight += amended.weight
                if subject:
                    found.append(
                        Commit(sha[:12], subject.strip(), body, branch, weight)
                    )
                    weight = 0
        return found

    @cached_property
    def pull_request(self) -> PullRequest | None:
        """The last that the task opened."""
        for call in reversed(self.calls):
            titles = _pull_request_titles(call) if call.ok else None
            if titles is not None:
                said = (
                    reply.content for reply in self.replies if reply.turn == call.turn
                )
                url = re.search(
                    PULL_REQUEST, " ".join([call.output, call.result_summary, *said])
                )
                return PullRequest(url[0] if url else "", "".join(titles[:1]))
        return None

    @cached_property
    def kind(self) -> Kind:
        delegated = any(call.agent is not None and call.ok for call in self.calls)
        merged = self.changes and all(
            any(call.change == CONFLICT for call in change.calls)
            for change in self.changes
        )
        if (self.changes and not merged) or self.undone or self._has_notes:
            return "change"
        commands = [
            effect_of(call.command) for call in self.calls if call.command and call.ok
        ]
        if any(effect.commits for effect in commands):
            # A subagent's edits are lost where its own file is.
            return "change" if delegated and not self._only_ships else "chore"
        if self.setup or self._mended_a_command:
            return "change"
        if merged or self._only_ships or not self.closing:
            return "chore"
        least = LEAST_ANSWER if self.calls else LEAST_UNAIDED_ANSWER
        said = passages.statements(self.closing.content)
        is_told = sum(map(len, said)) >= least or (
            self.calls and passages.cause_in(said)
        )
        return "investigation" if is_told else "chore"

    @property
    def _has_notes(self) -> bool:
        return any(entry.source == "note" for entry in self.entries)

    @property
    def _only_ships(self) -> bool:
        """It did things with git, and nothing else but look at the result."""
        done = [
            effect
            for call in self.calls
            if call.command
            and (effect := effect_of(call.command)).role in ("ship", "work")
        ]
        moves = any(
            re.search(programs.MOVES_HISTORY, part.key)
            for effect in done
            for part in effect.parts
        )
        studied = sum(
            call.kind == "read" or call.agent is not None for call in self.calls
        )
        return bool(self.pull_request or moves) and studied < 5

    @property
    def _mended_a_command(self) -> bool:
        """One failed, other work followed, and then it passed."""
        failed: dict[str, bool] = {}
        for call in self.calls:
            effect = effect_of(call.command)
            if effect.is_housekeeping:
                continue
            if call.ok and failed.get(effect.key):
                return True
            if call.error:
                failed[effect.key] = False
            elif effect.role == "work":
                failed = dict.fromkeys(failed, True)
        return False

    @cached_property
    def todos(self) -> dict[str, tuple[str, str]]:
        """The text and status of each item of the model's task list, as it stands."""
        items: dict[str, tuple[str, str]] = {}
        for call in self.calls:
            if call.todos is None or call.subagent:
                continue
            if call.whole_list:
                items = {}
            for item in call.todos:
                key = item["id"] or item["text"]
                text, status = items.get(key, ("", "pending"))
                items[key] = (item["text"] or text, item["status"] or status)
        return items

    @property
    def open_items(self) -> list[str]:
        items = self.todos.values()
        return unique(
            text for text, status in items if status in ("in_progress", "pending")
        )

    @cached_property
    def skills(self) -> list[str]:
        """Without our own, which are no part of the work. They go by short names too."""
        names = unique(entry.skill for entry in self.of(SkillUse))
        foreign = {
            entry.skill
            for entry in self.of(SkillText)
            if re.search(r"/\.[\w-]+/skills/", entry.directory)
        }
        return [
            name
            for name in names
            if name in foreign or not re.fullmatch(OWN_SKILL, name)
        ]

    @cached_property
    def replies(self) -> list[Answer]:
        """The final replies that tell of the work."""
        polite = {
            message.turn
            for message in [*self.of(Message), *self.of(ChannelMessage)]
            if message.intent in FAREWELLS
        }
        polite -= {call.turn for call in self.calls}
        return [
            reply
            for reply in self.of(Answer)
            if reply.turn not in polite and reply.content.strip()
        ]

    @cached_property
    def main_turn(self) -> int:
        """The one that wrote most of what stands, or else that has the fullest reply."""
        written: defaultdict[int, float] = defaultdict(float)
        for change in self.changes:
            kept = set(map(str.strip, change.added))
            for call in change.calls:
                lines = sum(line in kept for line in telling_lines(call))
                written[call.turn] += (lines + 1) / (1 + 6 * change.rank)
        sizes = written or {reply.turn: len(reply.content) for reply in self.replies}
        return max(
            sizes, key=lambda turn: (sizes[turn], turn), default=self.opening.turn
        )

    @cached_property
    def closing(self) -> Answer | None:
        """The reply that sums up that turn's work."""
        own = [reply for reply in self.replies if reply.turn == self.main_turn]
        later = [reply for reply in self.replies if reply.turn > self.main_turn]
        fullest = sorted(own or later[:3], key=lambda reply: -len(reply.content))
        telling = (
            reply for reply in [*fullest, *later] if passages.statements(reply.content)
        )
        return next(telling, self.replies[-1] if self.replies else None)


def _sets_up(command: str) -> bool:
    parts = effect_of(command).parts
    return any(
        part.role == "work"
        and not part.folder.startswith("/tmp")
        and re.match(programs.SETS_UP, part.key)
        and "/tmp/" not in part.key
        for part in parts
    )


def _pull_request_titles(call: Call) -> list[str] | None:
    """None unless the call opens one."""
    for part in effect_of(call.command).parts:
        if part.words[:3] in (("gh", "pr", "create"), ("glab", "mr", "create")):
            return option_values(part, "-t|--title")
    return [call.target] if re.search(OPENS_PULL_REQUEST, call.tool) else None


def _rewound(entries: Sequence[Entry], ids: frozenset[str]) -> set[Entry]:
    """What was said and done in the turns that the user took back."""
    turns = {
        entry.turn
        for entry in entries
        if isinstance(entry, Message)
        and not ids.isdisjoint((entry.event_id, entry.prompt_id))
    }
    return {
        entry
        for entry in entries
        if (
            entry.turn in turns
            and entry.type != "state_change"
            and entry.source != "note"
        )
        or (isinstance(entry, Call) and entry.call_id in ids)
    }


def _without_automatic_answers(entries: Sequence[Entry]) -> list[Entry]:
    """What auto-execute chose is a decision of its own, and was no answer of the user's."""
    chosen = {
        entry.content
        for entry in entries
        if isinstance(entry, Text) and entry.source == "auto_execute"
    }
    return [
        entry
        for entry in entries
        if not isinstance(entry, Interaction)
        or f"{entry.question} → {entry.answer}" not in chosen
    ]
