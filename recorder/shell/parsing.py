"""Just enough of the shell's grammar to tell what a command line does."""

import re
from itertools import pairwise

PARSE_LIMIT = 20_000
HEREDOC = r"""(?<!<)<<-?[ \t]*(['"]?)(\w+)\1"""
TOKEN = r"""(?sx)
    (?P<skip> \\\n | \#[^\n]*+ | \d?[<>]&[\d-] | [\d&]?>>?\s*+/dev/null | 2>>?\s*+\S++ )
  | (?P<redirect> [\d&]?>>? | <++ )
  | (?P<word> (?: [^\s;&|()<>'"\\]++ | \\. | '[^']*+' | "(?:[^"\\]++|\\.)*+" )++ )
  | (?P<separator> \|\| | && | \|&? | [;&()\n] )
"""
QUOTED = r"""(?s)'([^']*+)'|"((?:[^"\\]++|\\.)*+)"|\\(.)"""
# Words that run the command after them, or that only shape the script.
PREFIX = (
    r"(?s)\w+=.*|sudo|env|time|timeout|nice|nohup|exec|do|then|else|if|while|until"
    r"|done|fi|[!{}$]"
)
PREFIX_ARGUMENT = r"-.*|\d+[smh]?"
FILTERS = frozenset(("cat", "cut", "grep", "head", "jq", "less", "sort", "tail", "wc"))


def simple_commands(command: str) -> list[list[str]]:
    """The unquoted words of each simple command; `>` and its target are words too."""
    return [words for words, _ in parse(command)]


def program(words: list[str]) -> str:
    return words[0].rpartition("/")[2]


def is_own(command: str) -> bool:
    """Whether a command line runs session-recorder and does nothing else."""
    if "session-recorder" not in command and "hooks/command" not in command:
        return False
    script, _ = split_heredocs(command)
    if len(script) > PARSE_LIMIT or re.search(r"\$\((?!cat\s*<<)", script):
        return False
    work = [
        words[1:] if words[0] in ("sh", "bash") and len(words) > 1 else words
        for (_, joint), (words, _) in pairwise([([], ""), *parse(command)])
        if words[0] != "cd" and not (joint == "|" and words[0] in FILTERS)
    ]
    return bool(work) and all(
        program(words) == "session-recorder" or words[0].endswith("/hooks/command")
        for words in work
    )


def split_heredocs(command: str) -> tuple[str, list[str]]:
    """The script without its here-documents, and their texts."""
    if "<<" not in command:
        return command, []
    script = []
    bodies = []
    lines = iter(command.split("\n"))
    for line in lines:
        script.append(line)
        for _, delimiter in re.findall(HEREDOC, line):
            body = []
            for inner in lines:
                if inner.strip() == delimiter:
                    break
                body.append(inner)
            bodies.append("\n".join(body))
    return "\n".join(script), bodies


def parse(command: str) -> list[tuple[list[str], str]]:
    """Each simple command, with what ends it: `&&`, `|`, `&`, `;` and so on."""
    script, _ = split_heredocs(command)
    commands: list[tuple[list[str], str]] = []
    words: list[str] = []
    prefix = PREFIX
    for token in re.finditer(TOKEN, script[:PARSE_LIMIT] + "\n"):
        text = token[0]
        if token.lastgroup == "separator":
            # What follows a subshell ends its last command.
            if not words and commands and commands[-1][1] == ")":
                words, _ = commands.pop()
            if words:
                commands.append((words, "|" if text == "|&" else text))
            words, prefix = [], PREFIX
        elif token.lastgroup == "redirect":
            words.append(text.lstrip("1&"))
        elif token.lastgroup == "word":
            if words or not re.fullmatch(prefix, text):
                words.append(re.sub(QUOTED, r"\1\2\3", text))
            prefix = f"{PREFIX}|{PREFIX_ARGUMENT}"
    return commands
