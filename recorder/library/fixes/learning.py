"""What the commands after a failure show: that a remedy worked, or that it did not.

A remedy is the failed command in a changed form, or a command that prepares for it.
Those that worked travel in their report's `context.known_fixes`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import islice, takewhile

from recorder.core.entries import Call, Entry
from recorder.core.events import Json
from recorder.library.fixes.known import Trial
from recorder.library.fixes.remedies import is_safe
from recorder.shell import parsing, programs
from recorder.shell.effect import effect_of, shown
from recorder.shell.failures import MOST_LINES, Symptom, symptoms
from recorder.shell.verdicts import passed, verdict_of
from recorder.text.prose import clip

# A remedy comes within this many commands and edits, and has at most so many steps.
MOST_CALLS = 8
MOST_STEPS = 3
COMMAND_LIMIT = 2_000
# Of a report's fixes.
MOST_FIXES = 30
TEXT_LIMIT = 300
# A step that only sets the scene for those after it.
SETTING = r"(?:cd|export|source|\.|unset|nvm use) "
# An error about how a command was written, and not about the code that it ran.
MISUSE = (
    r"(?i)unknown|unrecogni|unexpected arg|illegal|invalid (?:option|choice|arg|flag)"
    r"|not found|no such|missing script|no matches|no rule to|no module named|not a \w+ command"
)
# The word by which a checker is told to mend what it finds, or only to look.
MENDING = r"(?:--?|:)(?:fix|write|w|apply)\b"
CHECKING = r"(?:--?|:)(?:check|verify)\b"
FILE = r"/|\.\w{1,5}['\"]?$"


def trials_in(entries: Sequence[Entry]) -> Iterator[Trial]:
    """Each remedy that was tried after a failure, in time order."""
    calls = [
        entry
        for entry in entries
        if isinstance(entry, Call) and (entry.command or entry.kind == "edit")
    ]
    for position, call in enumerate(calls):
        if call.command and call.result == "failed" and not call.background:
            later = calls[position + 1 : position + 1 + MOST_CALLS]
            same_agent = [each for each in later if each.subagent == call.subagent]
            yield from Failure(call, same_agent).trials()


def steps_of(command: str) -> list[str]:
    """The pipelines of a command line as typed, without what only trims or titles output."""
    script = shown(command, COMMAND_LIMIT).strip("`")
    if re.search("['\"]", re.sub(parsing.QUOTED, "", script)):
        # A quotation was cut or changed, and its inside would be read as commands.
        return []
    steps = ["cd ."] if re.match(r"cd \./? *&&", command) else []
    ends = [
        token.span()
        for token in re.finditer(parsing.TOKEN, script)
        if token[0] in (";", "&", "&&")
    ]
    start = 0
    for end, after in [*ends, (len(script), 0)]:
        steps.append(script[start:end].strip())
        start = after
    return [step for step in steps if step and not re.fullmatch(r"echo [^|>]*", step)]


def for_report(trials: Iterable[Trial]) -> list[Json]:
    last = {trial.fix_id: trial for trial in trials}
    return [
        {
            "id": trial.fix_id,
            "error": trial.error,
            "command": f"`{trial.command}`",
            "fix": trial.advice,
            "remedy": trial.remedy,
            "prepares": trial.prepares,
            "lines": trial.signatures,
        }
        for trial in last.values()
        if trial.worked
    ][-MOST_FIXES:]


def from_report(
    fixes: Iterable[Json], report_id: str, date: str, author: str
) -> Iterator[Trial]:
    """A stranger wrote these, so each remedy is judged again."""
    for fix in fixes:
        error, told, command = (
            clip(str(fix.get(key)), TEXT_LIMIT) for key in ("error", "fix", "command")
        )
        # Version 2.0.0 had only the sentence, in which an edit may be a step.
        steps = [
            re.fullmatch("run (it as )?`([^`]+)`", step) for step in told.split("; ")
        ]
        remedy = _texts(fix.get("remedy")) or [
            step[2] if step else "" for step in steps
        ]
        lines = _texts(fix.get("lines")) or [
            each.signature for each in symptoms("", error)
        ]
        given_id = re.fullmatch("[0-9a-f]{16}", str(fix.get("id")))
        if lines and _may_be_told(remedy, command := command.replace("`", "")):
            yield Trial(
                fix_id=given_id[0] if given_id else _id(" && ".join(remedy)),
                call_id="",
                ts=date,
                worked=True,
                command=command,
                error=error,
                signatures=[line[:TEXT_LIMIT] for line in lines[:MOST_LINES]],
                remedy=remedy,
                prepares=bool(fix.get("prepares", "run it as" not in told)),
                session_id=report_id,
                author=author,
            )


def _texts(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []


def _may_be_told(remedy: list[str], failed: str) -> bool:
    return len(remedy) <= MOST_STEPS and all(is_safe(step, failed) for step in remedy)


def _id(key: str) -> str:
    return sha256(key.encode()).hexdigest()[:16]


def _symptoms(call: Call) -> list[Symptom]:
    return symptoms("\n".join(call.troubles) or call.output, call.cause)


def _keys(command: str) -> set[str]:
    """What it runs, however verbosely; of a command that only looks, all its parts."""
    effect = effect_of(shown(command, COMMAND_LIMIT).strip("`"))
    return {
        part.key
        for part in effect.parts
        if part.role != "look" or effect.role == "look"
    }


def _words(step: str) -> list[str]:
    tokens = islice(re.finditer(parsing.TOKEN, step), 100)
    return [token[0] for token in tokens if token.lastgroup == "word"]


def _general(step: str) -> str:
    """Equal for one command on other files."""
    first, *rest = _words(step) or [""]
    kept = [word for word in rest if not re.search(FILE, word)]
    return " ".join([first, *(kept or rest)])


class Failure:
    """A failed command, and the calls that followed it."""

    def __init__(self, call: Call, later: list[Call]) -> None:
        self.call = call
        self.later = later
        self.symptoms = _symptoms(call)
        self.steps = steps_of(call.command) if self.symptoms else []
        self.work = [step for step in self.steps if not re.match(SETTING, step)]
        # Of several steps, one that only looked or staged is not the one that failed.
        checks = [step for step in self.work if effect_of(step).proves]
        self.keys = _keys(" && ".join(checks or self.work[-1:]))

    def trials(self) -> Iterator[Trial]:
        prepared: list[str] = []
        edited = False
        for call in self.later if self.work else ():
            if call.kind == "edit":
                edited = edited or call.ok
                continue
            if call.result == "rejected":
                return
            steps = steps_of(call.command)
            edited = edited or effect_of(call.command).changes_files
            if change := self._changed(steps, edited):
                before, after, difference = change
                key = f"{self.symptoms[0].signature} {difference}"
                yield from self._trial(call, key, [after], instead_of=before)
                if not self._persists(call):
                    return
            elif not edited and (mender := self._mender(steps)):
                yield from self._trial(call, _general(mender), [mender])
                return
            elif self._is_run_again(call):
                ahead = takewhile(lambda step: not _keys(step) & self.keys, steps)
                added = (step for step in ahead if step not in self.steps)
                prepared += filter(_prepares, added)
                if prepared and not edited:
                    key = " && ".join(map(_general, prepared))
                    yield from self._trial(call, key, prepared)
                if not self._persists(call):
                    return
                prepared = []
            elif passed(call):
                prepared += [
                    step
                    for step in steps
                    if _prepares(step) and not step.startswith("cd ")
                ]

    def _trial(
        self, call: Call, key: str, remedy: list[str], instead_of: str = ""
    ) -> Iterator[Trial]:
        """Nothing if `call` ends in another error, which shows neither."""
        persists = self._persists(call)
        if not persists and not passed(call) and not self._got_to_its_tests(call):
            return
        command = instead_of or " && ".join(self.work)
        if _may_be_told(remedy, command):
            yield Trial(
                fix_id=_id(key),
                call_id=self.call.call_id,
                ts=self.call.ts,
                worked=not persists,
                command=command,
                error=self.symptoms[0].line,
                signatures=[symptom.signature for symptom in self.symptoms],
                remedy=remedy,
                prepares=not instead_of,
            )

    def _got_to_its_tests(self, call: Call) -> bool:
        """The error is gone, and all that is left is a test's plain assertion."""
        return verdict_of(call) == ("test", False) and not _symptoms(call)

    def _persists(self, call: Call) -> bool:
        again = _symptoms(call)
        return self.symptoms[0].signature in (symptom.signature for symptom in again)

    def _is_run_again(self, call: Call) -> bool:
        return bool(self.keys) and self.keys <= _keys(call.command)

    def _mender(self, steps: list[str]) -> str:
        """`npm run lint:fix` after `npm run lint`: it checks as it mends."""
        checkers = {_general(re.sub(CHECKING, "", step)) for step in self.work}
        for step in steps:
            as_checker = _general(re.sub(MENDING, "", step))
            if re.search(MENDING, step) and as_checker in checkers:
                return step
        return ""

    def _changed(self, steps: list[str], edited: bool) -> tuple[str, str, str] | None:
        """A failed step, its new form, and the words that made the difference."""
        for before in self.work:
            for after in steps:
                if before in steps or after in self.steps or re.match(SETTING, after):
                    continue
                words = self._corrected(before, after)
                if not words and not edited:
                    words = self._extended(before, after) or _swapped(before, after)
                if words:
                    return before, after, " ".join(words)
        return None

    def _corrected(self, before: str, after: str) -> list[str]:
        """The words that the error complained of, and that are gone."""
        old, new = _words(before), _words(after)
        dropped = [word for word in old if word not in new]
        complaint = " ".join(
            symptom.line for symptom in self.symptoms if re.search(MISUSE, symptom.line)
        )
        if not complaint or not dropped or not new:
            return []
        if old[1:] == new and _names(complaint, old[0], old[1]):
            return old[:1]
        faulty = [word for word in dropped if _names(complaint, word)]
        kept = len(old) - len(dropped)
        if 2 * kept < max(len(old), len(new)) and (kept or len(old) + len(new) > 2):
            return []
        was, now = effect_of(before), effect_of(after)
        if was.proves and now.proves != was.proves:
            return []
        if old[0] == new[0] and was.role != "look" and now.role == "look":
            return []
        is_other_file = any(re.search(FILE, word) for word in faulty)
        if is_other_file and (was.role == "look" or len(new) < len(old)):
            return []
        # Another subcommand does another job, unless the old one was the fault.
        lost_job = set(old[:2]) & set(dropped) - set(faulty)
        return (
            [] if lost_job and len(old) > 2 and not old[1].startswith("-") else faulty
        )

    def _extended(self, before: str, after: str) -> list[str]:
        """What was added: a variable, a wrapper, or an option that narrows no check."""
        old, new = _words(before), _words(after)
        if not old or not set(old) < set(new) or re.search(MENDING, after):
            return []
        added = [word for word in new if word not in old]
        trailing = [word for word in new[new.index(old[0]) :] if word in added]
        if after.count("|") > before.count("|") and not after.endswith(before):
            return []
        if trailing and not trailing[0].startswith("-"):
            return []
        is_asked_for = _names(self.call.output, *trailing[:1])
        if trailing and effect_of(before).role in ("check", "look"):
            return added if is_asked_for else []
        return [word.partition("=")[0] for word in added]


def _swapped(before: str, after: str) -> list[str]:
    """Another program of the same language, given the same work: `pnpm` for `npm`."""
    old, new = (
        [word for word in _words(step) if word != "run"] for step in (before, after)
    )
    if len(old) < 2 or old[1:] != new[1:] or old == new:
        return []
    was, now = (effect_of(step).main for step in (before, after))
    kinds = {
        (programs.LANGUAGES.get(part.words[0], part.words[0]), part.role, part.proves)
        for part in (*was, *now)
    }
    return new[:1] if len(kinds) == 1 and effect_of(before).role != "look" else []


def _names(text: str, *words: str) -> bool:
    """`-A` is also named as `-- A`, and `--jobs=2` as `--jobs`."""
    names = (re.escape(word.strip("'\"").partition("=")[0]) for word in words)
    spellings = (re.sub(r"^\\-(?=\w$)", "(?:-|-- '?)", name) for name in names if name)
    return any(re.search(rf"(?<![\w-]){name}(?![\w-])", text) for name in spellings)


def _prepares(step: str) -> bool:
    """A build or a formatter leaves something behind; other checks and looks do not."""
    effect = effect_of(step)
    is_work = effect.role == "work" or effect.proves == "build" or effect.mends
    return is_work or bool(re.match(SETTING, step))
