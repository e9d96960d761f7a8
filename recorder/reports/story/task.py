"""One task's entries, read once for all that tell of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from posixpath import join, normpath
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeVar

from recorder.agents import registry
from recorder.core import entries as kinds
from recorder.core.entries import Answer, Call, Entry, Interaction, Message, Written
from recorder.reports.story import passages
from recorder.reports.story.changes import FileChange, is_under, telling_lines
from recorder.shell import programs
from recorder.shell.effect import Effect, Part, commit_message, effect_of, option_values
from recorder.tasks.edits import CONFLICT
from recorder.text.prose import unique
from recorder.wording.own_words import own_words, plan_in

Class = TypeVar("Class", bound=Entry)
Kind = Literal["change", "investigation", "chore"]

# What the model says to these is politeness, and no result.
FAREWELLS = ("closing", "cancel")
REQUESTS = ("request", "follow_up")
OPEN = ("in_progress", "pending")
OWN_SKILL = r"(?:session-recorder(?::.+)?|report)$"
SKILL_FOLDER = r"/\.[\w-]+/skills/"
WRITTEN_PLAN = r"# .+\n+## "
WINDOWS_PATH = r"[A-Za-z]:[\\/]"
WORKTREE = r"^(?:\.[\w-]+/|\.)worktrees/[^/]+/"
# What git prints of a new commit.
COMMITTED = r"(?m)^\[(\S+) (?:\(root-commit\) |HEAD )?([0-9a-f]{7,40})\] (.+)"
NOT_COMMITTED = r"nothing (?:added )?to commit"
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
        gone = _rewound(entries, self.origin.rewound)
        gone.update(_restored([entry for entry in entries if entry not in gone]))
        self.undone = [
            each
            for each in entries
            if each in gone and isinstance(each, Call) and each.changed
        ]
        gone.update(_automatic_answers(entries))
        self.entries = [entry for entry in entries if entry not in gone]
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
        of_channel = [
            each for each in self.of(kinds.Goal) if each.turn not in self.typed
        ]
        said = [*(goal.content for goal in of_channel[:1]), *self.typed.values()]
        return next(filter(None, said), "")

    @cached_property
    def plans(self) -> list[str]:
        """Those that the user approved, handed over or wrote."""
        plans = [entry.plan for entry in self.of(Interaction)]
        for said in self.of(Message):
            words = self.typed[said.turn]
            plans.append(
                words if re.match(WRITTEN_PLAN, words) else plan_in(said.content)
            )
        return unique(map(str.strip, plans))

    def path(self, recorded: str) -> str:
        """From the root of the repository, whichever worktree or folder it was met in."""
        top, project = self.origin.top, self.origin.project
        if re.match(WINDOWS_PATH, recorded):
            recorded, project = recorded.replace("\\", "/"), project.replace("\\", "/")
            is_inside = recorded.lower().startswith(f"{project.lower()}/")
            return recorded[len(project) + 1 :] if is_inside else f"/{recorded}"
        if top and recorded.startswith(f"{top}/"):
            recorded = recorded[len(top) + 1 :]
        elif not recorded.startswith(("/", "~")):
            recorded = normpath(join(self.origin.subfolder, recorded))
        return re.sub(WORKTREE, "", recorded)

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
            standing, key=lambda each: (each.is_outside, each.rank, -each.size)
        )

    @cached_property
    def commands(self) -> list[tuple[Call, Effect]]:
        return [(call, effect_of(call.command)) for call in self.calls if call.command]

    @property
    def files(self) -> list[str]:
        return [change.path for change in self.changes]

    @cached_property
    def setup(self) -> list[Call]:
        """The commands that changed something which the diff cannot show."""
        return [
            call
            for call, effect in self.commands
            if call.ok
            and not call.hunks
            and (call.changed or any(map(_sets_up, effect.parts)))
        ]

    @cached_property
    def commits(self) -> list[Commit]:
        found: list[Commit] = []
        weight = 0
        for call in self.calls:
            weight += sum(len(new) for _, new, _ in call.hunks) if call.changed else 0
            for branch, sha, subject, body in _commits_of(call):
                if "--amend" in call.command and found:
                    amended = found.pop()
                    subject, body = subject or amended.subject, body or amended.body
                    weight += amended.weight
                if subject:
                    found.append(Commit(sha[:12], subject, body, branch, weight))
                    weight = 0
        return found

    @cached_property
    def pull_request(self) -> PullRequest | None:
        """The last that the task opened."""
        for call in reversed(self.calls):
            if call.ok and (title := _pull_request_title(call)) is not None:
                said = [each.content for each in self.replies if each.turn == call.turn]
                told = " ".join([call.output, call.result_summary, *said])
                url = re.search(PULL_REQUEST, told)
                return PullRequest(url[0] if url else "", title)
        return None

    @cached_property
    def kind(self) -> Kind:
        merged = [
            each
            for each in self.changes
            if any(call.change == CONFLICT for call in each.calls)
        ]
        has_notes = any(entry.source == "note" for entry in self.entries)
        if len(self.changes) > len(merged) or self.undone or has_notes:
            return "change"
        if any(call.ok and effect.commits for call, effect in self.commands):
            # A subagent's edits are lost where its own file is.
            delegated = any(call.agent is not None and call.ok for call in self.calls)
            return "change" if delegated and not self._only_ships() else "chore"
        if self.setup or self._mended_a_command():
            return "change"
        if merged or self._only_ships() or not self.closing:
            return "chore"
        said = passages.statements(self.closing.content)
        if self.calls and passages.cause_in(said):
            return "investigation"
        least = LEAST_ANSWER if self.calls else LEAST_UNAIDED_ANSWER
        return "investigation" if sum(map(len, said)) >= least else "chore"

    def _only_ships(self) -> bool:
        """It did things with git, and nothing else but look at the result."""
        done = (each for _, each in self.commands if each.role in ("ship", "work"))
        keys = (part.key for effect in done for part in effect.parts)
        moves = any(re.search(programs.MOVES_HISTORY, key) for key in keys)
        studied = sum(
            call.kind == "read" or call.agent is not None for call in self.calls
        )
        return bool(self.pull_request or moves) and studied < 5

    def _mended_a_command(self) -> bool:
        """One failed, other work followed, and then it passed."""
        failed: dict[str, bool] = {}
        for call, effect in self.commands:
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
        return unique(text for text, status in self.todos.values() if status in OPEN)

    @cached_property
    def skills(self) -> list[str]:
        """Without our own, which are no part of the work. They go by short names too."""
        loaded = self.of(kinds.SkillText)
        foreign = {
            each.skill for each in loaded if re.search(SKILL_FOLDER, each.directory)
        }
        names = unique(entry.skill for entry in self.of(kinds.SkillUse))
        return [
            each for each in names if each in foreign or not re.match(OWN_SKILL, each)
        ]

    @cached_property
    def replies(self) -> list[Answer]:
        """The final replies that tell of the work."""
        said = (*self.of(Message), *self.of(kinds.ChannelMessage))
        polite = {message.turn for message in said if message.intent in FAREWELLS}
        polite -= {call.turn for call in self.calls}
        told = (reply for reply in self.of(Answer) if reply.content.strip())
        return [reply for reply in told if reply.turn not in polite]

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
            sorted(sizes, reverse=True),
            key=sizes.__getitem__,
            default=self.opening.turn,
        )

    @cached_property
    def closing(self) -> Answer | None:
        """The reply that sums up that turn's work."""
        own = [reply for reply in self.replies if reply.turn == self.main_turn]
        later = [reply for reply in self.replies if reply.turn > self.main_turn]
        fullest = sorted(own or later[:3], key=lambda reply: -len(reply.content))
        telling = (
            each for each in fullest + later if passages.statements(each.content)
        )
        return next(telling, self.replies[-1] if self.replies else None)


def _sets_up(part: Part) -> bool:
    is_temporary = part.folder.startswith("/tmp") or "/tmp/" in part.key
    return (
        part.role == "work"
        and not is_temporary
        and bool(re.match(programs.SETS_UP, part.key))
    )


def _commits_of(call: Call) -> Iterator[tuple[str, str, str, str]]:
    """The branch, hash, subject and body of each that it made, as far as they show."""
    if not call.command or not effect_of(call.command).commits:
        return
    message = commit_message(call.command)
    printed = re.findall(COMMITTED, call.output)
    if call.ok and not printed and not re.search(NOT_COMMITTED, call.output):
        # A quiet commit prints nothing, but `git log --oneline` may follow it.
        subject = message.partition("\n")[0]
        logged = re.search(LOGGED + re.escape(subject) + "$", call.output)
        printed = [("", logged[1] if logged else "", subject)]
    for branch, sha, subject in printed:
        body = passages.commit_body(message) if message.startswith(subject) else ""
        yield branch, sha, subject.strip(), body


def _pull_request_title(call: Call) -> str | None:
    """None unless the call opens one."""
    for part in effect_of(call.command).parts:
        if part.words[:3] in (("gh", "pr", "create"), ("glab", "mr", "create")):
            return "".join(option_values(part, "-t|--title")[:1])
    return call.target if re.search(OPENS_PULL_REQUEST, call.tool) else None


def _rewound(entries: Sequence[Entry], ids: frozenset[str]) -> set[Entry]:
    """What was said and done in the turns that the user took back.

    If all were, the prompts stay, since nothing else says what the task was.
    """
    said = [entry for entry in entries if isinstance(entry, Message)]
    turns = {each.turn for each in said if {each.event_id, each.prompt_id} & ids}
    is_whole = all(each.turn in turns for each in said if each.intent in REQUESTS)
    kept = (kinds.StateChange, Message, kinds.Goal) if is_whole else kinds.StateChange
    return {
        entry
        for entry in (entries if ids else ())
        if (
            entry.turn in turns
            and not isinstance(entry, kept)
            and entry.source != "note"
        )
        or (isinstance(entry, Call) and entry.call_id in ids)
    }


def _restored(entries: Sequence[Entry]) -> Iterator[Call]:
    """The edits that git took back before they were committed."""
    edits: list[Call] = []
    for call in entries:
        if not isinstance(call, Call) or call.result != "ok":
            continue
        if call.commit:
            edits = []
        elif named := call.command and effect_of(call.command).restores:
            # git leaves alone a file that it has never seen.
            untracked = {edit.changed[0] for edit in edits if edit.created}
            tracked = (edit for edit in edits if edit.changed[0] not in untracked)
            taken = [edit for edit in tracked if is_under(edit.changed[0], named)]
            edits = [edit for edit in edits if edit not in taken]
            yield from taken
        elif call.changed:
            edits.append(call)


def _automatic_answers(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Version 2.0.0 answered questions for the user, and logged that as a decision."""
    chosen = {each.content for each in entries if isinstance(each, kinds.Decision)}
    for each in entries if chosen else ():
        if (
            isinstance(each, Interaction)
            and f"{each.question} → {each.answer}" in chosen
        ):
            yield each
