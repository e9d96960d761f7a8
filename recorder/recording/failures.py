"""What a failure's output says, and what makes it the same error elsewhere."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from recorder.core.patterns import pattern
from recorder.recording import failure_patterns as patterns
from recorder.recording.prose import clip, listing, unique

# Of a longer output, the start and the end are read.
WINDOW = 30_000
CAUSE_LIMIT = 300
MOST_MATCHES = 200
TERMINAL_CODES = r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)"
WRAPPING = r"\A(?:Error: )?(Exit code -?\d+)\n?|</?tool_use_error>"


class Failure(NamedTuple):
    # One line: the failing tests and the cause.
    headline: str
    # The cause alone; empty where the output names none.
    cause: str


def plain(output: str) -> str:
    """The text as a terminal shows it. Colours can split a secret, so this comes first."""
    if "\x1b" in output:
        output = re.sub(TERMINAL_CODES, "", output)
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    return output


def read_failure(output: str) -> Failure:
    """`output` is plain and redacted."""
    if len(output) > 2 * WINDOW:
        output = f"{output[:WINDOW]}\n{output[-WINDOW:]}"
    exit_code = re.match(WRAPPING, output)
    text = re.sub(WRAPPING, "", output).strip("\n")
    cause = clip(_cause(text), CAUSE_LIMIT)
    if tests := _failing_tests(text):
        named = f"{clip(listing(tests, 2), 200)} failed"
        if not cause or tests[0] in cause:
            return Failure(named, "")
        return Failure(f"{named}: {cause}", cause)
    if cause:
        return Failure(cause, cause)
    lines = [line for line in text.splitlines() if re.search(r"[^\W\d]", line)]
    said = clip(" / ".join(lines[-2:]), CAUSE_LIMIT)
    parts = [exit_code[1] if exit_code else "", said]
    # A few words are a script's own complaint; the end of a long output may be anything.
    own_complaint = len(lines) <= 2 and len(said.split()) >= 4
    return Failure(": ".join(filter(None, parts)), said if own_complaint else "")


@lru_cache(maxsize=256)
def signature(cause: str) -> str:
    """The cause without paths, lines, ids and times; empty if anything could cause it."""
    for particular, replacement in patterns.PARTICULARS:
        cause = re.sub(particular, replacement, cause).strip()
    if _is_plain_assertion(cause):
        return ""
    words = [
        word
        for word in re.findall(r"\w+(?:[.+#-]+\w+)*\+*", cause.lower())
        if not re.fullmatch(r"v?[\d.-]+[a-z]{0,2}|\w+[-_.]\d{5,}[\w.]*", word)
    ]
    parts = {part for word in words for part in word.split(".")}
    return "" if parts <= patterns.GENERIC_WORDS or len(words) < 2 else " ".join(words)


def _is_plain_assertion(cause: str) -> bool:
    if not re.search(patterns.PLAIN_ASSERTION, cause):
        return False
    is_sentence = re.match(patterns.LIBRARY_ASSERTION, cause)
    return not is_sentence or bool(re.search(patterns.COMPARISON, cause))


def _cause(text: str) -> str:
    for rule in patterns.CAUSES:
        found = ""
        for line in _matches(rule.pattern, text):
            if not pattern(patterns.ECHO).search(line):
                found = line
                if not rule.last:
                    break
        if found:
            return found
    return ""


def _failing_tests(text: str) -> list[str]:
    for source in patterns.FAILING_TESTS:
        if names := unique(_matches(source, text)):
            # pytest names a test twice: bare above its traceback, in full at the end.
            return [name for name in names if "::" in name] or names
    return []


def _matches(source: str, text: str) -> Iterator[str]:
    for match in islice(pattern(f"(?m){source}").finditer(text), MOST_MATCHES):
        yield " ".join(filter(None, match.groups()))
