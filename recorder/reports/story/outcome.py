"""How a task ended, from evidence. What the model claims proves nothing."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from recorder.core.entries import Answer, Call, Entry, Message, StateChange
from recorder.reports.story.changes import is_document, is_test, is_under, telling_lines
from recorder.reports.story.task import Story
from recorder.shell.effect import effect_of
from recorder.shell.failures import failing_tests
from recorder.shell.verdicts import (
    baseline_calls,
    covers,
    is_not_set_up,
    summary_in,
    verdict_of,
)

Outcome = Literal["verified", "unverified", "failed", "abandoned"]

MOST_OPEN = 20
FILE_STEM = (
    r"([\w-]+)(?:\.(?:test|spec))?\.[a-z]{1,5}\b(?:[:(]\d|::|\", line|\n|:\n| >|')"
)
COMMENT = r"#(?![!\w\[])|//|/\*|\*+(?:[\s/]|$)|--\s|<!--"
# These can only keep a red check from being called a failure. They never verify.
BLAMES_OTHERS = r"(?i)pre-?existing|no new (?:\w+ )?(?:fail|error)|unrelated|already (?:fail|red|broken)|not (?:related|caused)|既存|無関係|无关"
PUTS_OFF = r"(?i)\b(?:tomorrow|later|for (?:now|today|tonight)|next (?:week|time)|wip)\b|明日|明天"
ASKS_FOR_GREEN = r"(?i)\b(?:tests?|suite|build|ci|lint\w*)\b.{0,40}\b(?:fail|red|broke|pass|green)|\b(?:fix|failing|broken)\b.{0,20}\b(?:tests?|suite|build|ci)\b"


@dataclass(eq=False)
class Red:
    """A command whose last run failed."""

    call: Call
    proves: str
    # What failed: its tests, or else its error.
    names: frozenset[str]
    # The task's work was proven when it failed.
    proofs: list[Call]
    # It had failed before the task changed anything, or before the last change.
    is_from_the_start: bool
    is_repeated: bool = False
    edited_since: bool = False
    worked_since: bool = False
    committed_since: bool = False


class Evidence:
    """What the checks and the user said of a task's work."""

    def __init__(self, story: Story) -> None:
        self.story = story
        # The checks that passed after the last edit, and the user's own confirmation.
        self.proofs: list[Call] = []
        self.confirmed = False
        self.reds: list[Red] = []
        self._red_without_the_work: set[str] = set()
        self._red_when_stashed: set[str] = set()
        self._green: set[str] = set()
        self._edited = self._uncommitted = False
        self._complaint = ""
        self._is_denied = False
        self._mid_turn = self._turn_edited = self._was_answered = False
        self._cause = ""
        self._paths = {change.path for change in story.changes}
        self._only_documents = bool(self._paths) and all(map(is_document, self._paths))
        self._baseline = baseline_calls(story.calls)
        for entry in story.entries:
            self._take(entry)

    @cached_property
    def outcome(self) -> Outcome:
        has_landed = bool(self.story.commits)
        if self._cause == "done_failed":
            return "failed"
        if self._cause == "cancelled" and (self._uncommitted or not has_landed):
            return "abandoned"
        if self._is_denied:
            return "failed"
        is_cut_off = self._mid_turn and (self._turn_edited or not self._was_answered)
        if is_cut_off and not has_landed and self._cause not in ("", "done"):
            return "abandoned"
        if self.story.undone and not self._paths and not self.story.setup:
            return "abandoned"
        if any(map(self._is_hard, self.open_reds)):
            return "failed"
        is_doubted = any(red.proves == "test" for red in self.open_reds)
        is_proven = self.confirmed or (self.proofs and not is_doubted)
        return "verified" if is_proven else "unverified"

    @cached_property
    def open_reds(self) -> list[Red]:
        """Without those that the task found so, and was not about."""
        return [red for red in self.reds if not self._was_already_red(red)]

    def _was_already_red(self, red: Red) -> bool:
        if not red.names <= self._red_without_the_work:
            return False
        request = self.story.request[:4_000]
        is_named = any(name.rpartition("::")[2] in request for name in red.names)
        is_asked = is_named or re.search(ASKS_FOR_GREEN, request[:400])
        was_compared = red.names <= self._red_when_stashed
        return not is_asked and (was_compared or self._concerns_the_work(red) is False)

    def _concerns_the_work(self, red: Red) -> bool | None:
        """Whether its output names a file that the task changed; None if it names none."""
        named = set(map(_subject, re.findall(FILE_STEM, f"{red.call.output}\n")))
        stems = (path.rpartition("/")[2].partition(".")[0] for path in self._paths)
        return not named.isdisjoint(map(_subject, stems)) if named else None

    def _is_hard(self, red: Red) -> bool:
        """The task's own check is red at its end."""
        story = self.story
        only_tests = self._paths and all(map(is_test, self._paths))
        if red.edited_since or only_tests or not (self._paths or story.setup):
            return False
        last_words = "".join([*story.typed.values()][1:][-1:])
        if story.open_items or re.search(PUTS_OFF, last_words[:500]):
            return False
        concerns = self._concerns_the_work(red)
        is_tests = red.proves == "test"
        if not is_tests and (self.proofs or red.committed_since):
            return False
        if not red.proves:
            return bool(red.is_repeated or concerns)
        if self._only_documents and not concerns:
            return False
        if (concerns and is_tests) or effect_of(red.call.command).key in self._green:
            return True
        later = (each.content for each in story.replies if each.turn >= red.call.turn)
        if red.committed_since or re.search(BLAMES_OTHERS, "\n".join(later)):
            return False
        is_elsewhere = concerns is False and self._paths
        return not is_elsewhere or (is_tests and not self.proofs)

    def _take(self, entry: Entry) -> None:
        match entry:
            case Call():
                self._mid_turn = self._mid_turn or not entry.subagent
                self._call(entry)
            case Answer():
                self._mid_turn = self._turn_edited = False
                self._was_answered = True
            case StateChange():
                self._cause = entry.cause
                self._mid_turn = self._mid_turn and not entry.queued
                self._heard(entry.verdict, "")
            case Message() if entry.intent:
                # Only the user's last word counts against the work.
                self._is_denied = self._is_denied and entry.intent != "follow_up"
                self._heard(entry.verdict, entry.content)
                self._mid_turn |= entry.intent in ("request", "follow_up")
                if entry.intent == "request":
                    self._complaint = entry.content[:2_000]

    def _heard(self, verdict: str, words: str) -> None:
        if verdict == "works":
            self.confirmed, self.reds = True, []
            self._is_denied = self._mid_turn = False
        elif verdict == "broken":
            self.confirmed, self.proofs = False, []
            self._is_denied = self.story.kind == "change"
            self._complaint = words[:2_000]

    def _call(self, call: Call) -> None:
        effect = effect_of(call.command)
        patches = call.result == "ok" and effect.changes_files and not effect.paths
        if patches or call.changed or self._takes_code_away(call):
            self._edit(call)
        if effect.commits and call.result == "ok":
            self._uncommitted = self._is_denied = False
            for red in self.reds:
                red.committed_since = True
        if not call.command or effect.role == "look":
            return
        proves, passed = verdict_of(call)
        is_check = proves or not effect.is_housekeeping
        counts = call not in self._baseline
        if passed is False and is_check and not is_not_set_up(call):
            if counts and proves != "test" and summary_in(call.output):
                # The tests passed, and what came after them did not.
                self._pass(call, "test")
            self._fail(call, proves)
        elif passed and counts:
            does_work = any(part.role == "work" for part in effect.parts)
            if does_work and not self._is_rerun(call):
                self._is_denied = False
                for red in self.reds:
                    red.worked_since = True
            if is_check:
                self._pass(call, proves)

    def _takes_code_away(self, call: Call) -> bool:
        """It removes or renames a file of the project's, as against tidying up."""
        effect, story = effect_of(call.command), self.story
        moves = (part.words for part in effect.parts if part.words[:2] == ("git", "mv"))
        gone = [word for words in moves for word in words[2:-1] if "." in word[1:]]
        if named := list(map(story.path, effect.removes)):
            standing = (change.path for change in story.changes if not change.created)
            gone += [path for path in standing if is_under(path, named)]
        return call.result == "ok" and not all(map(is_document, gone))

    def _is_rerun(self, call: Call) -> bool:
        key = effect_of(call.command).key
        return any(
            red.call.command == call.command
            or (not red.proves and effect_of(red.call.command).key == key)
            for red in self.reds
        )

    def _edit(self, call: Call) -> None:
        paths = [self.story.path(path) for path in call.changed]
        files = [self.story.touched.get(path) for path in paths]
        if files and all(file and file.created and file.is_void for file in files):
            # A scratch file, made and removed again.
            return
        self._uncommitted = self._turn_edited = True
        self._is_denied = False
        is_prose = bool(paths) and all(map(is_document, paths))
        is_wording = is_prose or (self._edited and _only_comments(call))
        if is_wording and not self._only_documents:
            return
        self.confirmed = False
        # A document that has passed its linter keeps that through later touches.
        if not (is_prose and self._edited):
            self.proofs = []
        self._edited = True
        for red in self.reds:
            red.edited_since = red.worked_since = True

    def _fail(self, call: Call, proves: str) -> None:
        names = frozenset(failing_tests(call.output) or [call.error])
        if not self._edited or call in self._baseline:
            self._red_without_the_work |= names
        if call in self._baseline:
            self._red_when_stashed |= names
            return
        new = Red(call, proves, names, self.proofs, is_from_the_start=not self._edited)
        for red in [red for red in self.reds if red.proves == proves]:
            if covers(call, red.call):
                self.reds.remove(red)
                new.proofs = new.proofs or red.proofs
                new.is_from_the_start |= red.is_from_the_start
                new.is_repeated |= red.edited_since
                # The failures that were there before are all that is left.
                if red.edited_since and names < red.names:
                    self.proofs = [*self.proofs, call]
        self.reds = [*self.reds[-MOST_OPEN:], new]

    def _pass(self, call: Call, proves: str) -> None:
        # Tests do not pass on code that fails to build.
        implied = ("lint", "build") if proves == "test" else ()
        cleared = [
            red
            for red in self.reds
            if (red.proves in implied and red.edited_since) or covers(call, red.call)
        ]
        self.reds = [red for red in self.reds if red not in cleared]
        key = effect_of(call.command).key
        self._green.add(key)
        mended = [red for red in cleared if red.worked_since or _supplies(call, red)]
        if (cleared and not mended) or self._is_denied:
            return
        if proves in ("test", "build"):
            # A pass says nothing of an answer, or of edits that are still to come.
            is_idle = self._paths or self.story.kind == "investigation"
            is_proof = bool(mended) or self._edited or not is_idle
        elif proves == "lint":
            self.proofs = self.proofs or next((red.proofs for red in mended), [])
            was_the_task = any(red.is_from_the_start for red in mended)
            is_proof = was_the_task or (self._only_documents and self._edited)
        else:
            was_reported = self._edited and " " in key and key in self._complaint
            was_mended = any(red.edited_since or not self._paths for red in mended)
            is_proof = was_reported or was_mended
        if is_proof:
            self.proofs = [*self.proofs[-MOST_OPEN:], call]


def _supplies(call: Call, red: Red) -> bool:
    """Whether it sets a variable that the failed run lacked, and complained of."""
    names = re.findall(r"\b([A-Z][A-Z\d_]{2,})=", call.command[:2_000])
    return any(
        name in red.call.output and name not in red.call.command for name in names
    )


def _subject(stem: str) -> str:
    """What a file and its test have in common."""
    return re.sub(r"^test_|[_-](?:test|spec)s?$|tests?$", "", stem.lower())


def _only_comments(call: Call) -> bool:
    lines = (
        []
        if call.created
        else [*telling_lines(call), *telling_lines(call, undone=True)]
    )
    return bool(lines) and all(re.match(COMMENT, line) for line in lines)
