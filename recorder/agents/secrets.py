"""The secrets that an event holds, also those that only its call as a whole gives away."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from recorder.agents.registry import action_of
from recorder.core import processes
from recorder.core.actions import EditFile, Other, ReadFile, Run
from recorder.core.events import Compaction, Event, LocalCommand, ToolCall
from recorder.redaction.fingerprints import is_worth_remembering
from recorder.redaction.redactor import Redactor
from recorder.redaction.values import (
    LIKELY,
    POSSIBLE,
    is_key,
    is_password,
    is_secret,
    secrecy,
)
from recorder.shell import parsing
from recorder.store.known_secrets import redactor
from recorder.text.json_text import strings

# Commands that print a secret and little else.
PRINTERS = r"""(?x)
    (?:gh|glab|heroku|fly|flyctl|turso|railway|netlify|vault|argocd)\ (?:\S+\ )*?(?:auth[:\ ]token|tokens?\ create|print\ token)
  | (?:gcloud|az|oc|kubectl)\ .*(?:print-\w+-token|get-access-token|whoami\ -t|create\ token|secrets\ versions\ access)
  | (?:aws\ .*get-login-password|aws\ .*--with-decryption|aws\ .*get-secret-value|az\ keyvault\ secret\ show)
  | security\ find-\w+-password\ .*-w | secret-tool\ lookup | keyring\ get | git\ credential\ fill
  | (?:pass|gopass)\ (?!ls|list|find|init|git) | op\ read | bw\ (?:get\ password|unlock|generate) | lpass\ show
  | (?:doppler|infisical|chamber)\ (?:secrets\ get|read) | vault\ (?:kv\ get|read)\ .*-field
  | kubectl\ .*get\ secrets?\ .*(?:json|template) | sops\ .*--extract | ansible-vault\ (?:view|decrypt)
  | openssl\ rand | pwgen | wg\ gen(?:key|psk) | rails\ secret | mix\ phx.gen.secret
  | .*(?:randomBytes|token_(?:hex|urlsafe)|/dev/u?random|SecureRandom)
"""
# Commands whose operands name what they print.
NAMERS = r"(?:printenv|echo|printf|cat|head|jq|yq|grep|rg|awk|sed|cut|terraform|tofu|python[\d.]*|node)$"
GETS = ("get", "config:get", "output", "read", "show", "getenv")
# A longer output is not one value.
MANY_LINES = r"(?:.*+\n){7}"
# What a call is given, as against what it asks for: variables, options and their values.
GIVEN = r"(?<!echo )\$\{?\w+|(?<!\S)-[\w-]+|\w+=|[\w-]+: "
# A browser's tool that types, and text that is more like a password than like a search.
TYPING = r"(?i)mcp.*(?:fill|type|input|send_?keys)"
TYPED_PASSWORD = r"(?=.*\d)(?=.*[a-z])(?!.*@.*\.)[^\s/]{8,64}"
# More of a file would take longer than reading all of it does.
WARMING_BYTES = 8_000_000


def secrets_in(events: Sequence[Event], project: str) -> set[str]:
    """Those that are safe to remove from all of a session's text."""
    finder = redactor()
    finder.harmless.clear()

    def search(part: Sequence[Event]) -> tuple[set[str], set[int]]:
        found = {value for event in part for value in _found(event, finder)}
        return found, finder.harmless

    # A fork would lose the other threads, and keep their locks.
    if len(events) < processes.SHARED_FROM or threading.active_count() > 1:
        values, _ = search(events)
    else:
        middle = len(events) // 2
        (values, _), (later, harmless) = processes.side_by_side(
            lambda: search(events[:middle]),
            lambda: search(events[middle:]),
            "the search for secrets was stopped. Check the free memory.",
        )
        values |= later
        finder.harmless |= harmless
    return {
        value
        for value in values
        if value.lower() not in project.lower() and is_worth_remembering(value)
    }


@contextmanager
def warming_up(session: Path) -> Iterator[None]:
    """While the block reads a large session, another core prepares the search of it.

    RE2 builds its states as a text needs them, which is most of what a search costs, and
    does not hold Python's lock meanwhile.
    """
    finder = redactor()

    def warm() -> None:
        with suppress(OSError), session.open("rb") as file:
            finder.cued(file.read(min(session.stat().st_size // 3, WARMING_BYTES)))

    thread = threading.Thread(target=warm)
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _found(event: Event, finder: Redactor) -> list[str]:
    match event:
        case ToolCall():
            found = finder.found_in(event.input) + finder.found_in(event.output)
            return [*found, *_typed_blindly(event), *_single_values(event)]
        case LocalCommand():
            found = finder.found_in([event.command, event.output])
            return [*found, *_printed(event.command, event.output)]
        case Compaction():
            return finder.found_in(event.summary)
    return finder.found_in(getattr(event, "text", None))


def _is_short(output: str) -> bool:
    return bool(output) and not re.match(MANY_LINES, output)


def _single_values(call: ToolCall) -> Iterator[str]:
    """What a call prints, reads or writes, where that is little else than one value."""
    if re.match(MANY_LINES, call.output):
        return
    match action_of(call):
        case EditFile(path=path, content=str(content)) if _is_short(content):
            yield from _named_lines(_file_secrecy(path), content)
        case Run(command=command):
            yield from _printed(command, call.output)
        case ReadFile(path=path) if call.result == "ok":
            lines = re.sub(r"(?m)^ *\d+[\t→]", "", call.output)
            yield from _named_lines(_file_secrecy(path), lines)
        case Other():
            request = " ".join([call.name, *strings([call.input])])
            yield from _answer(request, call.output)


def _typed_blindly(call: ToolCall) -> Iterator[str]:
    """A tool may know a field only by a number, so that any could be the password's."""
    given = call.input
    typed = given.get("text"), given.get("value")
    if not any(typed) or "element" in given or "selector" in given:
        return
    if re.match(TYPING, f"{call.name} {given.get('action')}"):
        for text in typed:
            if isinstance(text, str) and re.fullmatch(TYPED_PASSWORD, text):
                yield text


def _answer(request: str, output: str) -> Iterator[str]:
    """One word, in answer to whatever call names a secret."""
    word = output.strip()
    if len(word.split()) == 1 and is_password(word.encode("utf-8", "replace")):
        names = re.findall(r"\w+", re.sub(GIVEN, " ", request[:400]))
        yield from _named_lines(max(map(secrecy, names), default=0), word)


def _printed(command: str, output: str) -> Iterator[str]:
    if _is_short(output):
        levels = map(_output_secrecy, parsing.simple_commands(command))
        yield from _named_lines(max(levels, default=0), output)
        yield from _answer(command, output)


def _named_lines(level: int, output: str) -> Iterator[str]:
    """The last word of each line that is a value: alone, or after a word or a label.

    Also any key in quotes or brackets.
    """
    for line in output.splitlines() if level else ():
        if level >= LIKELY:
            enclosed = re.findall(r'["\[]([\w+/=-]+)["\]]', line)
            yield from (each for each in enclosed if is_key(each.encode()))
        found = re.fullmatch(
            r"\s*(?:[\w .-]{1,40}(?::|\bis) +|(\S+) +)?[\"']?(\S+?)[\"']?\s*", line
        )
        if not found or re.match(r"[A-Za-z_]\w*=[^=]|[\w/.-]+\.[a-z]{1,4}$", found[2]):
            continue
        value = found[2].encode("utf-8", "replace")
        if found[1] and not is_password(value):
            continue
        if is_key(value) or (level >= LIKELY and is_secret(level, value)):
            yield found[2]


def _output_secrecy(words: list[str]) -> int:
    program, operands = parsing.program(words), words[1:12]
    if re.match(PRINTERS, " ".join([program, *operands])[:400]):
        return secrecy("password")
    if program in ("cat", "head"):
        return max(map(_file_secrecy, operands), default=0)
    text = " ".join(operands)[:400]
    if program in ("echo", "printf") or "echo $" in text:
        names = re.findall(r"\$\{?(?:env:)?(\w+)(?![\w:]*\+)", text)
    elif program in ("printenv", "jq", "yq") or set(GETS) & set(operands):
        names = re.findall(r"[\w.:/-]+", text)
    elif re.match(NAMERS, program) or "printenv" in operands:
        names = re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b", text)
    else:
        return 0
    return max(map(secrecy, names), default=0)


def _file_secrecy(path: str) -> int:
    """Of a file that is named for the one value in it, such as secrets/db_password."""
    name = path.rpartition("/")[2].removesuffix(".txt")[-80:]
    level = secrecy(name) if "." not in name.lstrip(".") or name.endswith(".key") else 0
    return level or (POSSIBLE if "secrets/" in path else 0)
