"""What a shell command can show about the work."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from recorder.recording import checks_tables as tables

# A pass answers the failures of its own rank and below.
RANKS = {"look": 0, "run": 1, "lint": 2, "build": 3, "test": 4}
COMMAND_LIMIT = 4_000
TOKEN = r"""\d*>&[\d-]|&>>?|\d*>>?|&&|\|[|&]?|[;&\n()]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()>])+"""
HERE_DOCUMENT = r"""(?s)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)"""
SEPARATORS = frozenset({"&&", "||", "|", "|&", ";", "&", "\n", "(", ")"})


class Command(NamedTuple):
    # A key of RANKS: the highest among the command's parts.
    kind: str
    key: str
    edits: bool
    # The exit status is that of something after the check, as in `pytest | tail`.
    status_hidden: bool


def is_check(command: str) -> bool:
    return RANKS[read_command(command).kind] > RANKS["run"]


def command_key(command: str) -> str:
    """Equal for one command under other wrappers, filters and verbosity."""
    return read_command(command).key


def shows_failure(output: str) -> bool:
    return re.search(tables.FAILURE_OUTPUT, output) is not None


def read_command(command: str) -> Command:
    return _read(command[:COMMAND_LIMIT])


@lru_cache(maxsize=4_096)
def _read(command: str) -> Command:
    kind, keys, edits, hidden = "look", [], False, False
    for words, separator, writes in _parts(command):
        edits = edits or writes or bool(re.search(tables.EDITS, " ".join(words[:6])))
        own = "look" if separator == "&" else _kind(words)
        if RANKS[own] > RANKS[kind]:
            kind, keys, hidden = own, [], False
        if own == kind:
            keys.append(" ".join(word for word in words if not _is_verbosity(word)))
            hidden = hidden or separator in ("|", "|&", "||", ";", "\n")
    return Command(kind, " && ".join(keys), edits, hidden)


def _parts(command: str) -> Iterator[tuple[list[str], str, bool]]:
    """Each simple command, what follows it, and whether it writes text to a file."""
    if "<<" in command:
        command = re.sub(HERE_DOCUMENT, r"\2", command)
    words: list[str] = []
    writes = is_target = False
    for token in [*re.findall(TOKEN, command.replace("\\\n", " ").strip("; \n")), ""]:
        if token in SEPARATORS or not token:
            if len(words) > 2 and re.fullmatch(
                r"(\S*/)?(ba|z)?sh -l?c", " ".join(words[:2])
            ):
                yield from _parts(words[2])
            elif (
                words and not words[0].startswith("#") and (words := _unwrapped(words))
            ):
                yield words, token, writes
            words, writes = [], False
        elif is_target:
            is_source = not token.startswith(("/dev/", "/tmp/"))
            writes = is_source and words[:1] in (["cat"], ["echo"], ["printf"])
            is_target = False
        elif ">" in token[:3] and token[0] not in "\"'":
            is_target = token.endswith(">")
        else:
            is_quoted = token[0] in "\"'" and token[-1] == token[0]
            words.append(token[1:-1] if is_quoted else token)


def _unwrapped(words: list[str]) -> list[str]:
    """`FOO=1 uv run python -m pytest -x` is `pytest -x`."""
    while words:
        program = words[0].rpartition("/")[2].removesuffix(".exe")
        if program.startswith("python"):
            program = "python"
        rest = words[1:]
        subcommand = tables.WRAPPERS.get(program)
        if "=" in words[0]:
            words = rest
        elif subcommand == "":
            words = _operands(rest)
        elif subcommand and rest[:1] == [subcommand]:
            words = _operands(rest[1:])
        elif program == "python" and "-m" in rest[:3]:
            words = rest[rest.index("-m") + 1 :]
        elif program.startswith("docker") and {"exec", "run"} & set(rest[:4]):
            start = rest.index("exec" if "exec" in rest[:4] else "run")
            inner = _operands(rest[start + 1 :])[1:]
            if not inner:
                return [program, *rest]
            words = inner
        else:
            return [program, *rest]
    return words


def _operands(words: list[str]) -> list[str]:
    """The words from the first that is no option, option's value or duration."""
    place = 0
    while place < len(words) and words[place][:1] in "-0123456789":
        place += 2 if words[place] in tables.OPTIONS_WITH_VALUE else 1
    return words[place:]


def _kind(words: list[str]) -> str:
    program, arguments = words[0], words[1:]
    if program == "git":
        return "run" if tables.GIT_WORK & set(_operands(arguments)[:1]) else "look"
    if program in tables.LOOKS or not tables.IDLE_OPTIONS.isdisjoint(arguments):
        return "look"
    for argument in arguments[:2]:
        if kind := tables.OPTIONS.get((program, argument)):
            return kind
    operands = _operands(arguments)
    if program in tables.RUNNERS and (kind := _runner_kind(program, arguments)):
        return kind
    for kind, programs in tables.PROGRAMS.items():
        if program in programs:
            return kind
    if program in tables.INTERPRETERS and operands and "-c" not in arguments[:1]:
        return _kind([operands[0].rpartition("/")[2], *operands[1:]])
    if operands[:1] and operands[0] in ("list", "show", "ps", "status", "logs", "get"):
        return "look"
    # A script that is named for its job: run_tests.sh, test_cart.py.
    is_script = "." in program or "test" in program
    return (is_script and " " not in program and _named_action(program)) or "run"


def _runner_kind(program: str, arguments: list[str]) -> str:
    operands = _operands(arguments)
    if program == "node":
        return "test" if "--test" in arguments else ""
    if program in ("mvn", "mvnw", "gradle", "gradlew", "make", "sbt", "xcodebuild"):
        targets = [word for word in operands if word != "clean"]
        if program.startswith("mvn") and "install" in targets:
            return "build"
    else:
        targets = operands[:3]
    if operands[:1] == ["run"] and program in ("go", "cargo", "dotnet", "docker"):
        return "run"
    if program == "cmake":
        return "build" if "--build" in arguments else "run"
    if targets[:1] and targets[0] in tables.NOT_ACTIONS:
        return "run"
    kinds = [kind for word in targets if (kind := _named_action(word))]
    if kinds:
        return max(kinds, key=RANKS.__getitem__)
    if program == "make" and operands and "all" not in targets:
        is_chore = not targets or targets[0] in ("run", "dev", "serve", "deploy", "fmt")
        return "run" if is_chore else ""
    # `yarn jest`
    return _kind(operands) if operands and program in ("yarn", "pnpm", "bun") else ""


def _named_action(name: str) -> str:
    """The kind that `test:unit`, `:app:assembleDebug` or `run_tests.sh` names."""
    parts = {name, *(part.lower() for part in re.findall("[A-Za-z][a-z0-9]*", name))}
    if name.startswith("-") or "/" in name or parts & {"watch", "install", "seed"}:
        return ""
    return next((kind for kind, names in tables.ACTIONS.items() if parts & names), "")


def _is_verbosity(word: str) -> bool:
    return word in ("-q", "-qq", "-v", "-vv", "--quiet", "--verbose", "--silent") or (
        word.startswith(("--tb=", "--color", "--no-color"))
    )
