"""What a recorded command showed, by its exit status and by what it printed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from recorder.core.entries import Call
from recorder.shell import programs as tables
from recorder.shell.effect import Effect, Part, effect_of, option_values
from recorder.shell.failures import failing_tests
from recorder.text.patterns import pattern

# How test runners sum up, whatever started them. All patterns are RE2's.
TESTS_PASSED = (
    r"(?m)\b[1-9]\d* (?:(?:tests?|specs?|checks?) )?(?:passed|passing|pass)\b|^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?:\s+coverage.*)?$"
    r"|\b[1-9]\d* (?:tests?|examples?|runs?|specs?), (?:\d+ assertions, )?0 fail"
    r"|^Ran [1-9]\d* tests? in \S+\s+OK|^OK \([1-9]\d* test|^[#ℹ] pass [1-9]|^\s*--- PASS: "
    r"|Tests run: [1-9]\d*, Failures: 0, Errors: 0|Passed: +[1-9]|(?i:\b(?:all|100%) (?:\d+ )?tests passed)"
)
TESTS_FAILED = (
    r"(?m)\b[1-9]\d* (?:tests? )?(?:failed|failing|fail|failures?)\b|^\s*(?:--- )?FAIL\b|^FAILED\b"
    r"|(?:Failures|Failed): +[1-9]|^[#ℹ] fail [1-9]|^=+ FAILURES =|^\(fail\) |^not ok \d"
)
# For output whose exit status a pipe has hidden. `head` cuts off the summary, and some
# compilers print none.
CHECK_FAILED = TESTS_FAILED + (
    r"|\b[1-9]\d* (?:errors?|issues?:)|\bFAILED\b|BUILD FAIL|Build failed|Failed to compile"
    r"|npm (?:ERR!|error)|\berror TS\d|: error|^error(?:\[\w+\])?:|^ERROR\b|\*\*\* .*Error"
    r"|Errors: +[1-9]|^Traceback|command not found|No module named|^=+ ERRORS =|^E {3}"
    r"|fatal error: |undefined reference to|^\S+\.go:\d+:\d+: |^Node\.js v\d|^panic: "
    r"|^\[ERROR\] (?:COMPILATION|Failed to|\S+:\[)|^ +\d+:\d+ +error |^\S+:\d+:\d+: [A-Z]{1,5}\d{3,4} "
    r"|ERROR task failed|^\*\* \(\w"
)
CRASHED = (
    r"(?m)^Traceback \(|^npm (?:ERR!|error)|command not found|^fatal: |^panic: "
    r"|^[\w.]+(?:Error|Exception): |^Exception in thread |^Node\.js v\d"
)
# What `echo "exit=$?"` prints.
ECHOED_STATUS = r"(?im)^\W*(?:exit|rc|status)[a-z_ ]*[=: ]+(\d+)\W*$|\A(\d+)\s*\z"
NOTHING_RAN = (
    r"(?i)Ran 0 tests|no tests? (?:ran|found|to run|files)|\b0 (?:passing|passed|tests|examples)\b"
    r"|\d+ (?:skipped|deselected) in "
)
# The check could not start here, so it has checked nothing.
NOT_SET_UP = (
    r"(?m)command not found|^\S*sh: \d+: \S+: not found$|Missing script|Script not found"
    r"|python[\d.]*: No module named|No rule to make target|ERR_PNPM_|listen EPERM"
    r"|unknown (?:flag|option|command)|unrecognized (?:arguments|option|subcommand)|flag provided but not"
    r"|Cannot connect to the Docker daemon|file or directory not found|no required module"
    r"|directory not found|did not match any test files|Command timed out|^Exit code (?:124|130|137|143)$"
)
SUMMARY = r"(?m)^.*(?: passed in |\b0 fail)(?s:.*)"
COMMIT_LINE = r"(?m)^(?:\[\S+ .*|[0-9a-f]{7,} .*)"
SUMMARY_LINES = 6


class Verdict(NamedTuple):
    # What the command proves or disproves: lint, build, test, or "" for any other run.
    proves: str
    # None if it was refused, ran no test, or was not seen to end.
    passed: bool | None


def verdict_of(call: Call) -> Verdict:
    if call.result not in ("ok", "failed") or call.background:
        return Verdict(effect_of(call.command).proves, None)
    return _verdict(call.command, call.result == "ok", call.output)


def passed(call: Call) -> bool | None:
    return verdict_of(call).passed


@lru_cache(maxsize=1_024)
def _verdict(command: str, succeeded: bool, output: str) -> Verdict:
    effect = effect_of(command)
    if (
        effect.commits
        and succeeded
        and _has(TESTS_PASSED, re.sub(COMMIT_LINE, "", output))
    ):
        # A hook has run the tests.
        return Verdict("test", not _has(TESTS_FAILED, _summed_up(output)) or None)
    if effect.role == "look":
        return Verdict("", succeeded)
    if effect.is_housekeeping:
        return Verdict(
            "", succeeded and not (_is_hidden(effect) and _has(CRASHED, output))
        )
    if not succeeded:
        return _failure(effect, output)
    green, said = _has(TESTS_PASSED, output), _summed_up(output)
    proves = "test" if green else effect.proves
    ending = "\n".join(said.rstrip().splitlines()[-SUMMARY_LINES:])
    if green and _has(TESTS_FAILED, ending):
        return Verdict(proves, False)
    if (
        proves == "test"
        and not green
        and _has(NOTHING_RAN, ending)
        and not _has(TESTS_FAILED, said)
    ):
        return Verdict(proves, None)
    if not _is_hidden(effect):
        return Verdict(proves, True)
    echoes = "$?" in command and "|" not in command
    if echoes and (status := pattern(ECHOED_STATUS).search(output)):
        return Verdict(proves, (status[1] or status[2]) == "0")
    if _has(CHECK_FAILED if proves else CRASHED, said) or failing_tests(said):
        return _failure(effect, output)
    # Compilers and linters pass in silence. Tests say so.
    is_silenced = proves == "test" or (proves and "|| " in command)
    shows_its_end = (
        effect.parts[-1].words[0] == "tail"
        and effect.parts[-2:-1] == effect.main[-1:]
        and "2>&1" in command
    )
    is_silenced = is_silenced and not shows_its_end and "BUILD SUCCESS" not in ending
    return Verdict(proves, True if green or not is_silenced else None)


def _summed_up(output: str) -> str:
    """A summary near the end outranks what the tests themselves printed."""
    ending = "\n".join(output.rstrip().splitlines()[-2 * SUMMARY_LINES :])
    summary = pattern(SUMMARY).search(ending)
    return summary[0] if summary else output


def _failure(effect: Effect, output: str) -> Verdict:
    """Of which kind: a line may run several checks, and other things after them."""
    green, said = _has(TESTS_PASSED, output), _summed_up(output)
    is_test_run = effect.proves or green or failing_tests(output)
    if is_test_run and _has(TESTS_FAILED, said):
        return Verdict("test", False)
    later = (
        effect.parts[effect.parts.index(effect.main[-1]) + 1 :] if effect.main else ()
    )
    goes_on = any(
        green or (part.role != "look" and effect.proves != "test") for part in later
    )
    if goes_on and not _has(CHECK_FAILED, said):
        return Verdict("", False)
    lesser = (part.proves for part in effect.parts if part.proves in ("lint", "build"))
    return Verdict(next(lesser, effect.proves), False)


def _is_hidden(effect: Effect) -> bool:
    return any(part.status_hidden for part in effect.main)


def _has(signs: str, output: str) -> bool:
    return bool(output and pattern(signs).search(output))


def is_not_set_up(call: Call) -> bool:
    return _has(NOT_SET_UP, call.output) and not failing_tests(call.output)


def summary_in(output: str) -> str:
    """The last line in which a runner says that tests passed."""
    if not _has(TESTS_PASSED, output):
        return ""
    # unittest gives its count and its verdict on separate lines.
    lines = reversed(re.sub(r"(?m)^(Ran \d.*)\s+OK", r"\1 OK", output).splitlines())
    return next((line for line in lines if _has(TESTS_PASSED, line)), "").strip("=- ")


def covers(later: Call, failed: Call) -> bool:
    """Whether the run `later` must have repeated what went wrong in `failed`."""
    kind = verdict_of(failed).proves
    if kind and later.commit and not effect_of(later.command).proves:
        # A commit's hook runs the project's own choice of checks.
        return verdict_of(later).proves == "test"
    before = effect_of(failed.command)
    wanted = [
        part for part in before.parts if kind and part.proves == kind
    ] or before.main
    return any(
        _covers(part, old, failed)
        for part in effect_of(later.command).parts
        for old in wanted
    )


def _covers(part: Part, old: Part, failed: Call) -> bool:
    if part.folder and old.folder and part.folder != old.folder:
        return False
    if part.key == old.key:
        return True
    languages = {tables.LANGUAGES.get(each.words[0]) for each in (part, old)} - {None}
    if not part.proves or len(languages) > 1:
        return False
    if verdict_of(failed).proves != "test":
        return part.proves == old.proves
    if part.proves != "test" or re.search(tables.SKIPS_TESTS, part.key):
        return False
    names = failing_tests(failed.output)
    if chosen := " ".join(option_values(part, tables.CHOOSES_TESTS)):
        words = set(re.findall(r"\w+", chosen.lower())) - {"or", "and"}
        named = names or option_values(old, tables.CHOOSES_TESTS) or [""]
        if not all(any(word in name.lower() for word in words) for name in named):
            return False
    if suite := _suite(old):
        return _suite(part) == suite or _suite(part).endswith((":ci", ":all"))
    files = [name for name in names if "::" in name] or _targets(old) or [old.folder]
    targets = _targets(part) or [""]
    return not _suite(part).endswith(("e2e", "smoke")) and all(
        any(file.startswith(target) or f"/{target}" in file for target in targets)
        for file in files
    )


def _suite(part: Part) -> str:
    """A script that runs tests of its own, such as `test:integration`."""
    suites = (
        word
        for word in part.words[1:4]
        if re.fullmatch(r"test[:-](?!unit)[\w:-]+", word)
    )
    return next(suites, "")


def _targets(part: Part) -> list[str]:
    """The files and folders to which a run is confined."""
    paths = (
        word
        for word in part.words[1:]
        if word[:1] != "-" and re.search(r"/|\.\w", word)
    )
    return [path.removeprefix("./").removesuffix("...").rstrip("/") for path in paths]


def baseline_calls(calls: Iterable[Call]) -> set[Call]:
    """The calls from `git stash` to its `pop`, if they run a check.

    That check saw the code without the work, so it says nothing of the work.
    """
    found: set[Call] = set()
    span: list[Call] = []
    checked = False
    for call in calls:
        if call.kind == "edit":
            span = []
        if not call.command or not (span or "stash" in call.command):
            continue
        if span:
            span.append(call)
        for part in effect_of(call.command).parts:
            match part.words:
                case ["git", "stash", "pop" | "apply", *_]:
                    found.update(span if checked else ())
                    span = []
                case ["git", "stash", *_] if (
                    part.role != "look" and "drop" not in part.words
                ):
                    span, checked = [call], False
                case _:
                    checked = checked or bool(part.proves)
    return found
