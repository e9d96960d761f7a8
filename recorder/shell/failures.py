"""What a failure's output says, and the lines by which the same error is known again."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from recorder.text.patterns import pattern
from recorder.text.prose import clip, listing, unique
from recorder.text.terminal import plain

# Of a longer output, the start and the end are read.
WINDOW, TROUBLE_WINDOW = 30_000, 10_000
# So much wider that a secret which this cuts in two lies far outside of what is read.
REDACTED_WINDOW = 10 * WINDOW
CAUSE_LIMIT = 500
ENDING_LINES = 12
MOST_MATCHES = 200
# Of those that tell of trouble.
MOST_LINES, LINE_LIMIT = 12, 200
EXIT_CODE = r"(?:Error: )?(Exit code:? -?\d+)\n?"
CHAINED = "another exception occurred:|direct cause of the following exception:"
SILENT = "failed without naming a cause"
EXCEPTION = r"(?:[\w$]+(?:\.|::|\\))*[A-Z]\w*"
SUFFIX = (
    r"(?:Error|Exception|Exit|Interrupt|Fault|Denied|NotFound|DoesNotExist|Configured)"
)


class Last(str):
    """A pattern whose last match counts: a traceback ends with its cause."""


# The lines that say why a command failed, each made of its pattern's groups. These are
# RE2's, applied line by line. The most telling come first: a build tool's own verdict
# comes after what it ran.
CAUSES = (
    # Linkers, loaders and missing headers, which compilers and installers wrap.
    r"(fatal error: '?[\w./+-]+'?:? (?:No such file or directory|file not found))",
    r"(undefined reference to .+|cannot find -l[\w+.-]+|ld: library .*not found.*"
    r"|error while loading shared libraries: .+)",
    # pydantic names the field and its fault on the next two lines.
    r"(\d+ validation errors? for \S+)\n(?:E +)?(\S+)\n(?:E)? +([^\[\n]*[^\s\[])",
    # pytest, Python
    rf"^E +({EXCEPTION}{SUFFIX}\b.*|fixture '.+' not found)",
    r"^E +(assert .+|[\w.]*[A-Z]\w+: .+)",
    Last(
        rf"^ *File \".+\", line \d+.*\n(?: .*\n){{0,30}} *({EXCEPTION}: .+|{EXCEPTION}{SUFFIX}|Stop\w+)$"
    ),
    Last(r"^ +File \".+\", line \d+.*\n(?: .*\n){0,30}(\w+(?:\.\w+)+(?:: .+)?)$"),
    # The JVM
    Last(rf"^\s*Caused by: ({EXCEPTION}{SUFFIX}\b.*)"),
    r"^(.*(?:error:|ERROR\].*) cannot find symbol)\n(?:.*\n){0,2}?.*(symbol: +.+)",
    r"^\* What went wrong:\n(?:Execution failed.*\n)?(?:> )?(.+)(?:\n *> (.+))?",
    # Rust, Go
    r"^(error\[E\d+\]: .+)",
    r"^thread '.*'.* panicked at .*:\d+:\n(.+)",
    r"^(panic: .+|\S+\.go:\d+:\d+: .+)",
    # Node and its package managers
    r"^npm (?:ERR!|error) (ERESOLVE .+)\n(?:.*\n)*?npm (?:ERR!|error) (peer .+)",
    r"^\s*(Cannot find module .+|Module not found: .+|ERR_PNPM_\w+ .+)",
    # Elixir
    rf"\*\* (\({EXCEPTION}\) .+)|^ +((?:Assertion with \S+|match \(=\)) failed)",
    # Any language's exception
    rf"(?:^\s*|Uncaught |[Uu]nhandled exception[.:] |in thread \".*\" | - )"
    rf"((?:{EXCEPTION}{SUFFIX}|Exception)(?: \[\w+\])?[:)] .+)",
    rf"^\S+\.rb:\d+:in .+?': (.+ \({EXCEPTION}\))",
    # Compilers and type checkers: file:line: error
    r"^\s*(\S+(?::\d+|\(\d+,\d+\))(?::| -) (?:fatal )?error\b.+)",
    r"^\s*(e: \S+ .+|\[ERROR\] \S+:\[\d+,\d+\] .+|error (?:TS|CS|NU|MSB)\d+: .+)",
    # Linters
    r"^(\S+:\d+:\d+:? (?:[A-Z]{1,5}\d{3,4}|lint/\S+)\b[^━\n]*)",
    r"^([A-Z]{1,5}\d{3,4} .+)\n *--> (\S+)",
    r"^ +\d+:\d+ +(error +.+)",
    # The shell, git and the operating system
    r"^(?:.*: )?(\S+: (?:command )?not found|command not found: \S+)$",
    r"^(CONFLICT \(.+)",
    r"^ (! \[(?:remote )?rejected\] .+)",
    r"^(CMake Error.*):\n +(.+)",
    # Jest, Vitest
    r"^\s*(expect\(.+)\n+\s*(Expected.+)\n\s*(Received.+)",
    # Whatever calls itself an error
    r"^\s*((?:\S+:? ){0,2}?\[?(?i:fatal error|error|fatal|critical|panic)"
    r"(?: ?[\[(][\w -]+[\])])*(?: \d+ \(\w+\).*?| response from daemon)?[:\]] +\S.+"
    r"|E: .+|[×✖✘✗] .+)",
    r"^npm (?:ERR!|error) (?:code \w+\n(?:npm \S+ (?:syscall|path|errno) .*\n)*npm \S+ )?(.+)",
    r"^(?:FAILED|ERROR) \S+ - (.+)",
    r"^\s+(\S+_test\.go:\d+: .+)",
)
# Words of trouble. Far from the output's end, they are as likely a passing remark.
HINTS = (
    r"^(.*(?i:no such |not found|permission denied|not permitted|cannot |can't "
    r"|could not|couldn't|unable to|refused|timed out|already in use|is not "
    r"|does not |no module|missing|unknown |unrecognized|invalid|undefined"
    r"|no rule to|no matches|are ignored|segmentation fault|out of memory|错误|找不到|无法|不存在).*)",
    r"^(.*(?:(?i:\berror|\bfail|exception)|失败).*)",
)

# What Docker, Compose, monorepo runners and CI logs put before each line. Python's `re`.
LINE_PREFIX = (
    r"(?m)^(?:#\d+ [\d.]+ |\d+\.\d{3} |\d{2,}\.\d{1,2} |[\w-]{1,40}[-_]\d+ +\| |[@\w/-]{1,40}:(?:build|test|lint): "
    r"|\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]? )"
)

# Lines that only pass on the news of a failure further up.
ECHO = (
    r"(?i)make(\[\d+\])?: \*\*\* \[|subprocess-exited-with-error|failed to push some refs"
    r"|could not compile|aborting due to|test failed, to rerun|command failed"
    r"|lifecycle|a complete log|ld returned|linker command failed|exit (code|status):? \d+\W*$"
    r"|did not run successfully|\b(0|no) (errors?|failed|failures)\b|^\s*(warning|hint|note)\b"
    r"|^\s*> |^traceback|^\s*at \S|\bpassed\s*(\[.*\])?$|^\s*[✓✔└]"
)

FAILING_TESTS = (
    r"^(?:FAILED|ERROR) (\S+::\S+|\S+\.py|test\w+)|^(\S+::\S+) FAILED"
    r"|^_{3,} (?:ERROR (?:collecting|at \w+ of) )?(\S+) _{3,}$",
    r"^(?:FAIL|ERROR): (\w+) \(|^\s*--- FAIL: (\S+)|^test (\S+) \.\.\. FAILED",
    r"^\s*● (.+ › .+)|^\s*FAIL +(\S+ > .+)|^\s*not ok \d+ -? ?(.+)|^rspec \S+ # (.+)"
    r"|^(\S+ > .+) FAILED$|^\s*Failed (\S+) \[|^\[ERROR\] +(\S+).*<<< (?:FAILURE|ERROR)!$",
    r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$|^ +\d+\) (test .+)",
    r"^\s*✕ (.+?)(?: \(\d+ ms\))?$|^\s*FAIL +(\S+\.\w+)",
)

# A line that tells of trouble.
TROUBLE = (
    r"^\W*[×✖✘✗]|error|fatal|panic|exception|\bwarn\] \w+ \w|illegal|invalid|unknown|unrecogni"
    r"|unexpected|missing|required|denied|refused|no such|no module|no matches|ignored"
    r"|not (?:found|set|permitted|installed|running|supported|defined)|cannot|can't"
    r"|could not|couldn't|unable to|already in use|错误|找不到|无法|不存在"
)
# Quoted source code, a warning, a call that never ran, or a wrapper's echo of a failure.
NO_SYMPTOM = (
    r"^[\s>]*(?:\d+[ \t]+)*[│|]|^\s*\$ |exit(?:ed)? (?:with )?(?:code|status)"
    r"|\b\d+ (?:errors?|problems?|warnings?|failed)\b|\b(?:errors|warnings) were\b|(?i:\bwarning:)"
    r"|(?i:\bcancell?ed\b|\binterrupted\b|tool call errored)"
)
# What differs between two sightings of one error, and what stands in for it.
PARTICULARS = (
    (r"^(?:\[?(?i:fatal error|error|fatal|uncaught)[:\]]|[×✖✘✗]|[Ee]:) +", ""),
    (r"^\S+?(?::\d+|\(\d+,\d+\)|:\[\d+,\d+\])+(?::| -)? (?:(?:fatal )?error:? )?", ""),
    (r"^\S*python[\d.]*: (No module named)", r"ModuleNotFoundError: \1"),
    (r" \[\S+proj\]$| \(imported by .*", ""),
    (r"(cannot import name .+) \((?:[/~.]|[A-Z]:\\).*", r"\1"),
    (r"\S*/(?:node_modules|(?:site|dist)-packages)/((?:@[\w.-]+/)?[\w-]+)[^\s'\")]*", r"\1"),
    (r"\b(?:from|in|at) ['\"]?(?:(?:file://|~|\.{1,2})?/\S+|[\w./-]+\.(?:[cm]?[jt]sx?|py|rb|php)\b\S*)", ""),
    (r"\((?:/[^)]*|unknown location)\)|\S+\.\w{1,5}:\d+(?::\d+)?\b", ""),
    (r"(^|[\s'\"`(=])(?:file://|~|\.{1,2}|[A-Z]:)?[/\\](?:[^\s'\"`/\\]+[/\\])*", r"\1"),
    (r"(^|[\s'\"`(=])(?:[\w-]+/)+(?=[\w.-]+\.(?!h\b|hpp)\w{1,5}\b)", r"\1"),
    (r"(?i)\b(?:on |at )?(?:line|column|col|position|pid)[ :=]*\d+", ""),
    (r"\d{4}-\d\d-\d\d(?:[T ][\d:.,]+Z?)?|\b\d\d?:\d\d:\d\d[\d.,]*", ""),
    (r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+|\b[0-9a-f]{7,}\b", ""),
    (r"(?i)\b(?:request|trace|job|run|session|build)[ _-]?id\W+[\w-]+|\btmp\w{6,}", ""),
    (r"(?i)\b(status(?: code)?|http|errno|error:?) (\d{1,4})\b", r"\1_\2"),
    (r"[.?]? (?:Did you mean|Perhaps you meant)\b.*", ""),
    (r"^CONFLICT \(.*", ""),
    (r"^command not found: (\S+)|^(\S+): not found$", r"\1\2: command not found"),
)  # fmt: skip

# An assertion tells of one test's expectation, unless it is a library's whole sentence.
PLAIN_ASSERTION = (
    r"(?i)^assert|^expect|^fail(ed)?:? +\S*(test|spec)|^not ok|^\S*test\S* failed|^\S*(assertion|comparison|expectation)\w*(fail|error)"
    r"|\bexpected\b.*\b(got|received|but was|actual|to (be|equal|have))\b"
    r"|\b(got\b.*\bwant|want\b.*\bgot)\b"
)
LIBRARY_ASSERTION = r"^AssertionError: [A-Z][a-z]+(?: [A-Za-z]+){4,}\.?$"
COMPARISON = r"(?i)\b(expected|should|must|differ|equal|match|got|true|false)"

# An error made of these words alone could have any cause.
GENERIC_WORDS = frozenset(
    """
    a aborted all an and are argument arguments at attributeerror be block bounds build
    by call callable called check checks closed code command compilation compile core
    depth dereference did directory division dumped end error errors exceeded exception
    exit exited expected fail failed failing failure failures fatal fault file files
    for found function has have in indent indentationerror indented index indexerror input
    int internal invalid is iterable java keyboardinterrupt killed lang length lint
    list m make maximum memory address mismatched e0308 ms never nil no non none
    nonetype not null nullpointerexception object occurred of ok on one or out panic
    passed pointer problem problems process range recursion recursionerror result
    returned run runtime runtimeerror s script seconds see segmentation signal skipped
    some something status str string subscriptable such suite suites syntax syntaxerror
    task terminated test tests the timed timeout timeouterror to token total tuple
    typeerror types undefined unexpected unknown value valueerror was warning warnings
    went were with wrong zero zerodivisionerror above after more npm err deselected details
    错误 失败 测试失败 构建失败 命令失败
    """.split()  # noqa: SIM905
)


class Failure(NamedTuple):
    # One line: the failing tests and the cause.
    headline: str
    # The cause alone; empty where the output names none.
    cause: str


def plain_ends(output: str) -> str:
    """All that is worth redacting of a tool's output, since its middle is never read."""
    return plain(ends(output, REDACTED_WINDOW))


def ends(text: str, size: int) -> str:
    return f"{text[:size]}\n{text[-size:]}" if len(text) > 2 * size else text


def read_failure(output: str) -> Failure:
    """`output` is plain and redacted."""
    exit_code = re.match(EXIT_CODE, output)
    text = _window(output[exit_code.end() :] if exit_code else output)
    lines = [
        line
        for line in text.splitlines()[-4 * ENDING_LINES :]
        if re.search(r"[^\W\d]", line) and not line.startswith("hint:")
    ][-ENDING_LINES:]
    if text.strip(" \n:.!").lower() in ("error", "failed"):
        return Failure(f"{exit_code[1]}: {SILENT}" if exit_code else SILENT, "")
    cause = _last_cause(text) or _cause(HINTS, "\n".join(lines))
    if tests := failing_tests(text):
        named = f"{clip(listing(tests, 3), 240)} failed"
        if not cause or tests[0] in cause:
            return Failure(named, "")
        return Failure(f"{named}: {cause}", cause)
    if cause:
        return Failure(cause, cause)
    said = clip(" / ".join(lines[-2:]), CAUSE_LIMIT)
    parts = [exit_code[1] if exit_code else "", said]
    # A few words are a script's own complaint; the end of a long output may be anything.
    is_complaint = len(lines) <= 2 and len(said.split()) >= 4
    is_complaint = is_complaint and not pattern(ECHO).search(said)
    return Failure(": ".join(filter(None, parts)), said if is_complaint else "")


def stated_cause(text: str) -> str:
    """The error in a text that may hold none."""
    return _last_cause(_window(text))


def _window(text: str) -> str:
    return re.sub(LINE_PREFIX, "", ends(text, WINDOW))


def _last_cause(text: str) -> str:
    """Of exceptions that were raised while others were handled, the one that got out."""
    ending = re.split(CHAINED, text)[-1] if " exception" in text else text
    return _cause(CAUSES, ending) or (
        _cause(CAUSES, text) if ending is not text else ""
    )


def _cause(rules: Iterable[str], text: str) -> str:
    for rule in rules:
        found = ""
        for line in _matches(rule, text):
            if not pattern(ECHO).search(line):
                found = line
                if not isinstance(rule, Last):
                    break
        if found.endswith(":"):
            found += " " + text.partition(found)[2].strip().partition("\n")[0]
        if found:
            return clip(found, CAUSE_LIMIT)
    return ""


def failing_tests(text: str) -> list[str]:
    for source in FAILING_TESTS:
        if names := unique(_matches(source, text)):
            # pytest names a test twice: bare above its traceback, in full at the end.
            return [name for name in names if "::" in name] or names
    return []


def _matches(source: str, text: str) -> Iterator[str]:
    for match in islice(pattern(f"(?m){source}").finditer(text), MOST_MATCHES):
        yield " ".join(filter(None, match.groups()))


class Symptom(NamedTuple):
    # As it was printed, and without what differs between two sightings.
    line: str
    signature: str


def symptoms(output: str, cause: str = "") -> list[Symptom]:
    """The most telling first. Empty for an error that anything could have caused."""
    found: dict[str, Symptom] = {}
    for line in [cause, *trouble_lines(output)]:
        if _is_telling(line) and (key := signature(line)):
            found.setdefault(key, Symptom(line, key))
    return list(found.values())[:MOST_LINES]


def trouble_lines(output: str) -> list[str]:
    """The first lines that tell of a fault, whichever of them is its cause."""
    text = ends(output, TROUBLE_WINDOW)
    lines = unique(line.strip()[:LINE_LIMIT] for line in text.splitlines())
    troubles = (line for line in lines if re.search(TROUBLE, line.lower()))
    return list(islice(filter(_is_telling, troubles), MOST_LINES))


def _is_telling(line: str) -> bool:
    return not re.search(NO_SYMPTOM, line) and not re.search(ECHO, line)


@lru_cache(maxsize=256)
def signature(cause: str) -> str:
    """The cause without paths, lines, ids and times; empty if anything could cause it."""
    if not cause:
        return ""
    for particular, replacement in PARTICULARS:
        cause = re.sub(particular, replacement, cause).strip()
    if _is_plain_assertion(cause):
        return ""
    words = [
        word
        for word in re.findall(r"\w+(?:[.+#-]+\w+)*\+*", cause.lower())
        if not re.fullmatch(r"v?[\d.-]+[a-z]{0,2}|\w+[-_.]\d{5,}[\w.]*", word)
    ]
    parts = {part for word in words for part in word.split(".")}
    return "" if parts <= GENERIC_WORDS or len(words) < 2 else " ".join(words)


def _is_plain_assertion(cause: str) -> bool:
    if not re.search(PLAIN_ASSERTION, cause):
        return False
    is_sentence = re.match(LIBRARY_ASSERTION, cause)
    return not is_sentence or bool(re.search(COMPARISON, cause))
