"""What a shell command does: it changes files, proves, ships, or only looks."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from recorder.shell import parsing
from recorder.shell import programs as tables
from recorder.text.prose import clip, unique

Role = Literal["look", "ship", "work", "check"]
# What a check can prove, the weakest first.
PROOFS = ("", "lint", "build", "test")
ROLES: tuple[Role, ...] = ("look", "ship", "work", "check")
WORDS_LIMIT = 60
SHOWN_LIMIT = 160
REDIRECTIONS = (">", ">>", "<", "<<")
FILE_NAME = r"[\w./~@-]+\.[A-Za-z]\w{0,7}"
WRITTEN_FILE = r"(?!/dev/)[\w./~@+ -]{1,200}(?<!\.log)"
# How the output was trimmed for the model is no part of the work.
TRIMMING = (
    r""" 2>&1| 2>/dev/null|(?: &&|;) echo ['"]---[^'"\n]{0,40}['"]"""
    r"|\s*\|\s*(?:head|tail)(?: -n)?(?: [-+]?\d+)?(?=\s*(?:$|[;&)]))"
)


class Part(NamedTuple):
    """One simple command, without its wrappers and redirections."""

    words: tuple[str, ...]
    role: Role
    proves: str
    # Where a `cd` of the same line has led; empty for the project's root.
    folder: str = ""
    # The line may succeed though this part fails, as in `pytest | tail`.
    status_hidden: bool = False

    @property
    def key(self) -> str:
        """Equal for one command under other wrappers, filters and verbosity."""
        return " ".join(
            word
            for word in self.words
            if word.partition("=")[0] not in tables.VERBOSITY
        )

    @property
    def is_script(self) -> bool:
        """One that is given on the command line."""
        return bool(re.match(tables.INLINE_SCRIPT, _line(self.words)))

    @property
    def mends(self) -> bool:
        """A formatter, or a checker that is told to mend what it finds."""
        return self.role in ("work", "check") and bool(
            re.search(tables.MENDS, self.key)
        )


class Effect:
    """Of a whole command line. `effect_of` gives it."""

    def __init__(self, command: str) -> None:
        simple = list(_simple_commands(command))
        parts, written = _parts(command, simple)
        self.parts = tuple(parts)
        # The files that it writes by redirection, `tee` or `sed -i`; that it removes; and
        # that it puts back as they were committed, where "." is all.
        self.paths = tuple(unique(written))
        self.removes = self._named(_removed)
        self.restores = self._named(_restored)
        # It writes or restores files, also without naming them, as `git apply` does.
        self.changes_files = bool(self.paths or self.restores) or self._has(
            tables.PATCHES
        )
        self.commits = self._has(r"git commit\b")
        # It pushes, or deals with a pull request or its CI.
        self.ships = self._has(tables.SHIPS)
        # The weightiest role and proof among the parts, and the parts that have them.
        top = max(parts, key=_weight, default=Part((), "look", ""))
        self.role, self.proves = top.role, top.proves
        self.main = tuple(part for part in parts if _weight(part) == _weight(top))
        self.key = " && ".join(part.key for part in self.main)
        has_left_running = any(ending == "&" for _, ending in simple)
        if (written and top.role == "look") or (
            has_left_running and top.role != "check"
        ):
            self.role = "work"

    @property
    def reads(self) -> tuple[str, ...]:
        """The files that it prints."""
        readers = (part for part in self.parts if part.words[0] in tables.READERS)
        words = unique(word for part in readers for word in part.words)
        return tuple(word for word in words if re.fullmatch(FILE_NAME, word[:200]))

    @property
    def is_housekeeping(self) -> bool:
        """It only looks, ships or tidies up."""
        return not self.changes_files and all(
            part.role == "look" or part.words[0] in tables.HOUSEKEEPING
            for part in self.parts
        )

    @property
    def mends(self) -> bool:
        return any(part.mends for part in self.parts)

    def may_write(self, path: str) -> bool:
        """Whether it can have written this file. A test or a linter is taken to write
        none, and what git brings is no new work."""
        named = list(self.paths)
        for part in self.parts:
            writes = part.role == "work" or part.proves == "build" or part.is_script
            if re.match(tables.WRITES_ONLY_NAMED, part.key):
                named += part.words[1:] if writes else ()
            elif (writes or part.mends) and not re.match(tables.NO_NEW_WORK, part.key):
                return True
        names = {posixpath.basename(word.rstrip("/")) for word in named}
        is_vague = any("*" in word or "$" in word for word in named)
        return bool(path) and (is_vague or not names.isdisjoint(path.split("/")[1:]))

    def _has(self, start: str) -> bool:
        return any(re.match(start, _line(part.words)) for part in self.parts)

    def _named(self, names: Callable[[Sequence[str]], list[str]]) -> tuple[str, ...]:
        placed = (_placed(part.folder, names(part.words)) for part in self.parts)
        return tuple(unique(chain.from_iterable(placed)))


effect_of = lru_cache(maxsize=4_096)(Effect)


def _simple_commands(command: str, depth: int = 0) -> Iterator[tuple[list[str], str]]:
    """As `parsing.parse`, but `bash -c` is looked into."""
    for words, ending in parsing.parse(command):
        is_inline = depth < 3 and ending != "&" and not {"-c", "-lc"}.isdisjoint(words)
        match _unwrapped(words) if is_inline else ():
            case ["sh" | "bash" | "zsh", "-c" | "-lc", script, *_]:
                inner = list(_simple_commands(script, depth + 1))
                yield from inner[:-1]
                yield from ((last, ending) for last, _ in inner[-1:])
            case _:
                yield words, ending


def _parts(
    command: str, simple: list[tuple[list[str], str]]
) -> tuple[list[Part], list[str]]:
    """Those that are waited for, and the files that any writes."""
    has_script = bool(re.search(tables.SCRIPT_CHANGES, command))
    # `a && b | c` still fails when `a` does.
    breaks = (at for at, (_, end) in enumerate(simple[:-1]) if end not in ("&&", "|"))
    last_break = max(breaks, default=-1)
    parts, written, folder = [], [], ""
    for place, (words, ending) in enumerate(simple):
        written += _placed(folder, _written(words))
        if ending != "&" and (bare := _unwrapped(_before_redirections(words))):
            is_hidden = place <= last_break or ending == "|" or simple[-1][1] == "&"
            parts.append(Part(tuple(bare), *_role(bare, has_script), folder, is_hidden))
            if has_script and parts[-1].is_script:
                written += _placed(folder, _written_by_script(command))
        if words[0] == "cd" and words[1:]:
            folder = _within(folder, words[1]).removesuffix(".")
    return parts, written


def _weight(part: Part) -> tuple[int, int]:
    return ROLES.index(part.role), PROOFS.index(part.proves)


def _within(folder: str, path: str) -> str:
    return posixpath.normpath(
        path if path[:1] in "~$" else posixpath.join(folder, path)
    )


def _placed(folder: str, paths: list[str]) -> list[str]:
    """Without those that depend on a variable, or are temporary."""
    placed = (_within(folder, path) for path in paths)
    return [path for path in placed if "$" not in path and not path.startswith("/tmp/")]


def _before_redirections(words: list[str]) -> list[str]:
    """A here-document stays, since it is the script of the program before it."""
    for place, word in enumerate(words[:WORDS_LIMIT]):
        if word in REDIRECTIONS:
            return words[: place + (word == "<<" and place > 0)]
    return words[:WORDS_LIMIT]


def _unwrapped(words: list[str]) -> list[str]:
    """`FOO=1 uv run python -m pytest -x` is `pytest -x`."""
    while words:
        program, rest = parsing.program(words).removesuffix(".exe"), words[1:]
        if program.startswith("python"):
            program = "python"
        if "=" in words[0] or _wraps(program, rest):
            words = rest
        elif program in tables.WRAPPERS:
            words = _operands(rest)
        elif rest and rest[0] == tables.WRAPPING_SUBCOMMANDS.get(program):
            has_versions = program in ("mise", "fnm") and "--" in rest
            words = _operands(rest[rest.index("--") :] if has_versions else rest[1:])
        elif program == "python" and "-m" in rest[:3]:
            words = rest[rest.index("-m") + 1 :]
        elif program.startswith("docker") and (inner := _in_container(rest)):
            words = inner
        else:
            return [program, *(_operands(rest) or rest if program == "git" else rest)]
    return words


def _in_container(words: list[str]) -> list[str]:
    """What `docker exec` or `docker run` is to run."""
    for verb in ("exec", "run"):
        if verb in words[:4]:
            after = words[words.index(verb) + 1 :]
            return _operands([word for word in after if ":/" not in word])[1:]
    return []


def _wraps(program: str, rest: list[str]) -> bool:
    """A program that we do not know, before a whole command that we do."""
    if len(rest) < 2 or rest[0] not in tables.WRAPPED or program in tables.NO_WRAPPERS:
        return False
    return not re.match(tables.LOOKS, program)


def _operands(words: list[str]) -> list[str]:
    """The words from the first that is no option, option's value or duration."""
    place = 0
    while place < len(words) and words[place][:1] in "-0123456789":
        place += 2 if words[place] in tables.OPTIONS_WITH_VALUE else 1
    return words[place:]


def _line(words: Sequence[str]) -> str:
    """What the tables' patterns are matched against."""
    return " ".join(words[:12])[:300]


def _role(words: list[str], has_script: bool) -> tuple[Role, str]:
    line = _line(words)
    is_experiment = not has_script and re.match(tables.INLINE_SCRIPT, line)
    is_idle = words[0] != "git" and not tables.IDLE_OPTIONS.isdisjoint(words)
    if is_experiment or is_idle or re.match(tables.LOOKS, line):
        return "look", ""
    if re.match(tables.PUBLISHES, line):
        return "ship", ""
    proves = _proves(words)
    return "check" if proves else "work", proves


def _proves(words: list[str]) -> str:
    program, arguments = words[0], words[1:]
    for argument in arguments[:2]:
        if (pair := f"{program} {argument}") in tables.KIND_OF_PAIR:
            return tables.KIND_OF_PAIR[pair]
    given = _operands(arguments)
    if (kind := _runner_proves(program, given)) is not None:
        return kind
    for kind, programs in tables.PROGRAMS.items():
        if program in programs:
            return kind
    if program == "node" and "--run" in arguments[:1]:
        return _named_action("".join(given[:1]))
    if program in tables.INTERPRETERS and given and "-c" not in arguments[:1]:
        return _proves([given[0].rpartition("/")[2], *given[1:]])
    # A script that is named for its job: run_tests.sh, test_cart.py.
    kind = _named_action(program) if " " not in program else ""
    is_whole_name = _named_action(program.partition(".")[0].rpartition("_")[2]) == kind
    is_script = "." in program or program.startswith(("test", "run"))
    is_named = (kind == "test" and is_script) or (is_whole_name and "-" not in program)
    return kind if is_named else ""


def _runner_proves(program: str, given: list[str]) -> str | None:
    """None if the subcommand, script or targets do not tell."""
    if program not in tables.RUNNERS:
        return None
    if (program, *given[:1]) == ("docker", "compose"):
        given = _operands(given[1:])
    if tables.NOT_ACTIONS.intersection(given[:1]) and program not in tables.BUILDERS:
        return ""
    targets = given if program in tables.BUILDERS else given[:3]
    if kinds := [kind for word in targets if (kind := _named_action(word))]:
        return max(kinds, key=PROOFS.index)
    if program == "make" and targets and tables.CHORES.issuperset(targets):
        return ""
    # `yarn jest`
    return _proves(given) if given and program in ("yarn", "pnpm", "bun") else None


def _named_action(name: str) -> str:
    """The kind that `test:unit`, `:app:assembleDebug` or `run_tests.sh` names."""
    parts = {name, *(part.lower() for part in re.findall("[A-Za-z][a-z0-9]*", name))}
    if re.search("^-|[/=]", name) or parts & tables.NO_CHECKS:
        return ""
    return next((kind for kind, names in tables.ACTIONS.items() if parts & names), "")


def _written(words: list[str]) -> list[str]:
    targets = [after for word, after in pairwise(words) if word in (">", ">>")]
    name = parsing.program(words)
    if name == "tee":
        targets += [word for word in words[1:2] if word != "-a"] or words[2:3]
    elif name in ("sed", "perl") and any(re.match(r"-\w*i", word) for word in words):
        targets.append(words[-1])
    return [target for target in targets if re.fullmatch(WRITTEN_FILE, target)]


def _written_by_script(command: str) -> list[str]:
    """Models edit by a few lines of Python too. The first file that those name is taken."""
    if not re.search(tables.SCRIPT_WRITES, command):
        return []
    quoted_name = rf"""['"]({FILE_NAME})\\?['"]"""
    return re.findall(quoted_name, command[: parsing.PARSE_LIMIT])[:1]


def _removed(words: Sequence[str]) -> list[str]:
    match words:
        case ["rm", *names] | ["git", "rm", *names] if "--cached" not in names:
            return [name for name in names if not name.startswith("-")]
    return []


def _restored(words: Sequence[str]) -> list[str]:
    match words:
        case ["git", "reset", *rest] if "--hard" in rest:
            return ["."]
        case ["git", "restore", *rest] if (
            "--staged" not in rest or "--worktree" in rest
        ):
            return [name for name in rest if not name.startswith("-")]
        case ["git", "checkout", *rest] if "--" in rest:
            return rest[rest.index("--") + 1 :]
        case ["git", "checkout", *rest] if not any(word[:1] == "-" for word in rest):
            return [
                name for name in rest if name == "." or re.fullmatch(FILE_NAME, name)
            ]
    return []


def commit_message(command: str) -> str:
    """That of the line's first commit, if the line holds it."""
    script, bodies = parsing.split_heredocs(command)
    if bodies and (opening := re.search(r"commit\b[^\n]*?<<", script)):
        place = len(re.findall(parsing.HEREDOC, script[: opening.start()]))
        return bodies[min(place, len(bodies) - 1)].strip()
    for part in effect_of(command).parts:
        if part.words[:2] == ("git", "commit"):
            return "\n\n".join(option_values(part, r"-[a-z]*m|--message")).strip()
    return ""


def option_values(part: Part, name: str) -> list[str]:
    """What follows each option that matches `name`, or its `=`."""
    values = []
    for word, following in pairwise([*part.words, ""]):
        option, equals, value = word.partition("=")
        if re.fullmatch(name, option):
            values.append(value if equals else following)
    return values


@lru_cache(maxsize=1_024)
def shown(command: str, limit: int = SHOWN_LIMIT) -> str:
    """One line that can be typed again, in backticks; a commit keeps only its subject."""
    script, _ = parsing.split_heredocs(command)
    if "commit" in script and (subject := commit_message(command).partition("\n")[0]):
        message = r"""(-[a-z]*m|--message)\s+(?:"(?:[^"\\]|\\.)*+"?|'[^']*+'?)"""
        script = re.sub(
            message, lambda match: f'{match[1]} "{subject}"', script, count=1
        )
    script = re.sub(TRIMMING, "", script.replace("\\\n", " "))
    script = re.sub(
        r"""\$\(cat <<\S+\s*\)|(?<= -[ce] ")\n(?:[^"\\]|\\.)*+""", "…", script
    )
    script = re.sub(r"(?s)^\(([^()]+)\)$", r"\1", script.strip())
    script = re.sub(r"^cd \./? *(?:&&|;) *", "", script.strip())
    script = re.sub(r"\bPATH=\S{60,}", "PATH=…", script)
    lines = [line.strip() for line in script.splitlines()]
    script = "; ".join(line for line in lines if line and not line.startswith("#"))
    return f"`{clip(script.replace('`', chr(39)), limit)}`"
