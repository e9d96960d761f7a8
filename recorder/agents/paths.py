"""The files and folders that a tool call names, whichever agent made it."""

import os
import re
from collections.abc import Iterator
from glob import iglob
from itertools import islice, pairwise

from recorder.agents.registry import action_of
from recorder.core import actions
from recorder.core.events import Event, LocalCommand, Prompt, ToolCall
from recorder.core.settings import Settings
from recorder.shell import parsing
from recorder.text.json_text import strings

MOST_PATHS = 300
MOST_FOLDERS = 3_000
PATH_LIMIT = 1_000
OUTPUT_READ = 200_000
# Programs that write to their last argument, and those that write to each.
WRITES_LAST = ("cp", "install", "ln", "rsync")
WRITES_EACH = ("mv", "rm", "tee", "touch")
# In a script, or in a quoted command.
EMBEDDED = r"(?<![\w:/.])(?:~|\$HOME|\$\{HOME\}|\.\.|)/[^\s'\"`;:|&()<>,]+"
# A file in a list, or one whose lines follow, as grep, git and Gemini CLI print it.
QUOTED_FILE = r"(?m)^(?:diff --git a/(\S+)|(?:File: )?([^\s:/]*/[^:\n]{1,300})(?::|$))"
# A file that the client attaches to the prompt.
MENTION = r'(?<!\S)@(?:"([^"\n]+)"|(\S*[\w/]))'


class CallPaths:
    """All are absolute. They are read from the call's words, so a script may touch more."""

    def __init__(self, call: ToolCall, cwd: str) -> None:
        self.action = action_of(call)
        self.named: list[str] = []
        self.written: list[str] = []
        # Where a command ran, after its last `cd`.
        self.folder = cwd
        match self.action:
            case actions.Run(command=command, folder=folder):
                if folder:
                    self._enter(folder)
                self._read_command(command)
            case actions.EditFile(path=path, old_path=old_path):
                paths = filter(None, (path, old_path))
                self.written = list(map(self._absolute, paths))
                self.named = [*self.written, *call.response.get("otherPaths", ())]
            case actions.ReadFile(path=path):
                self.named = [self._absolute(path)]
            case actions.Search(within="text" | "names") | actions.Other():
                for text in islice(strings([call.input]), MOST_PATHS):
                    self._add(text)
                self.folder = self._absolute(str(call.input.get("dir_path") or ""))

    def quoted_in(self, output: str) -> Iterator[str]:
        """Of a long list of files, the later ones go by their folders."""
        if isinstance(self.action, actions.Run | actions.Search):
            names = list(dict.fromkeys(map("".join, re.findall(QUOTED_FILE, output))))
            folders = dict.fromkeys(map(os.path.dirname, names[MOST_PATHS:]))
            some = (*names[:MOST_PATHS], *islice(folders, MOST_FOLDERS))
            yield from map(self._absolute, some)

    def _read_command(self, command: str) -> None:
        for words in islice(parsing.simple_commands(command), MOST_PATHS):
            program = parsing.program(words)
            operands = [word for word in words[1:] if not word.startswith("-")]
            if program in ("cd", "pushd") or words[:2] == ["git", "-C"]:
                self._enter(operands[0] if operands else "~")
            for word in words[1:MOST_PATHS]:
                self._add(word.partition("=")[2] if word.startswith("-") else word)
                if program == "git":
                    self._add(word.partition(":")[2])
            self.written += map(self._absolute, _written(program, words, operands))
        for path in islice(re.findall(EMBEDDED, command[:OUTPUT_READ]), MOST_PATHS):
            self._add(path)

    def _enter(self, folder: str) -> None:
        self.folder = self._absolute(folder)
        self.named.append(self.folder)

    def _add(self, word: str) -> None:
        """A word with no slash is a path only if there is such a file."""
        if word and len(word) < PATH_LIMIT and "\n" not in word and "://" not in word:
            path = self._absolute(word)
            if ("/" in word and " " not in word) or os.path.lexists(path):
                self.named.append(path)
            if "*" in os.path.dirname(word):
                self.named += islice(iglob(path), MOST_PATHS)

    def _absolute(self, path: str) -> str:
        path = re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", path.replace("\0", ""))
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(path)))


def is_excluded(event: Event, cwd: str, settings: Settings) -> bool:
    """Whether it read, wrote or printed something of an excluded folder."""
    call = _as_call(event)
    if not call or (not settings.has_exclusions and not _leaves(call, cwd)):
        return False
    paths = CallPaths(call, cwd)
    met = dict.fromkeys((*paths.named, *paths.written, *paths.quoted_in(call.output)))
    return any(map(settings.excludes, met))


def _as_call(event: Event) -> ToolCall | None:
    """The user shows files to the model too, with `!cat FILE` or `@FILE`."""
    match event:
        case LocalCommand(command=command, output=output) if command.startswith("!"):
            input = {"command": command[1:]}
            return ToolCall(call_id="", name="Bash", input=input, output=output)
        case Prompt(text=text) if "@" in text:
            files = map("".join, re.findall(MENTION, text))
            return ToolCall(call_id="", name="@", input={file: file for file in files})
    return event if isinstance(event, ToolCall) else None


def _leaves(call: ToolCall, cwd: str) -> bool:
    """Quickly: whether it may lead to another repository, which may exclude itself."""
    own = rf"{re.escape(cwd)}(?![\w.-])"
    signs = ("../", "cd ..", "~/", "$HOME", "${HOME}", os.path.dirname(cwd)[:6])
    for name, text in call.input.items():
        # Any other long text is a file's content.
        if isinstance(text, str) and (len(text) < PATH_LIMIT or name == "command"):
            rest = re.sub(own, "", text)
            if any(sign in rest for sign in signs):
                return True
    return False


def _written(program: str, words: list[str], operands: list[str]) -> list[str]:
    """Without what a variable or a stream stands for."""
    targets = [after for word, after in pairwise(words) if word in (">", ">>")]
    operands = [word for word in operands if word[:1] not in "<>"]
    is_in_place = program in ("sed", "perl") and any(
        re.match(r"-[a-zE]*i|--in-place", word) for word in words
    )
    if program in WRITES_EACH and "<<" not in words:
        targets += operands
    elif program in WRITES_EACH:
        targets += operands[:1]
    elif program in WRITES_LAST or is_in_place:
        targets += operands[-1:]
    return [each for each in targets if not re.match(r"\$(?!\{?HOME)|/dev/", each)]
