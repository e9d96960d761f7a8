"""What part a shell command plays in a task."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from recorder.recording import shell
from recorder.recording.checks import is_check
from recorder.recording.prose import clip, unique

Role = Literal["look", "publish", "check", "work"]

# Matched against the start of a simple command.
LOOKS = r"""(?x)
    (?: \[+ | ag | awk | basename | bat | cat | cd | cmp | column | cut | date | df | diff
      | dirname | du | echo | exit | false | fd | file | for | grep | head | hexdump | id
      | jq | less | ls | lsof | man | netstat | nl | od | pgrep | popd | printenv | printf
      | ps | pushd | pwd | readlink | realpath | rg | sed(?!.*\ (?:-\w*i|--in-place)) | seq
      | set | sleep | sort | ss | stat | tail | test | tr | tree | true | type | uname
      | uniq | wait | wc | which | whoami | xxd | command\ -v | source | \.
      | find(?!.*\ -(?:delete|exec\ (?!grep|cat|wc|ls|head)))
      | xargs\ (?:-\S+\ )*(?:grep|cat|wc|ls|head)
      | curl(?!.*\ (?:-[XdoOFT]|--data|--output))
      | git\ (?: status | diff | log | show | blame | grep | ls-\S+ | rev-\S+ | describe
          | reflog | check-ignore | remote(?:\ -v)?$ | (?:stash|worktree)\ list
          | branch(?:\ -[avr]+|\ --(?:show-current|list).*)*$ | config\ --(?:get|list) )
      | gh\ \w+\ (?:view|list|status|diff|checks)
      | (?:pip3?|uv\ pip|npm|pnpm|yarn|brew|gem)\ (?:list|ls|show|freeze|view|info|why)
      | (?:docker|kubectl)\ (?:compose\ )?(?:ps|logs|images|inspect|get|describe)
      | (?!git|npm|make)\S+\ (?:show|list|status|info|search)
      | .*\ --(?:version|help)$
    )(?:\ |$)
"""
PUBLISHES = r"git (?:add|commit|push|tag)\b|gh (?:pr|release) (?:create|edit|merge)\b"
GIT_OPTIONS = r"^git(?: -[Cc] \S+| --no-pager)+"
# A script given on the command line is an experiment, unless it changes something.
INLINE_SCRIPT = r"(?:(?:uv|poetry) run )?(?:python[\d.]*|node|ruby|php) (?:-[cer]? |<<)"
CHANGES = (
    r"write_text|write_bytes|writeFile|unlink|mkdir|makedirs|rename|os\.remove|shutil"
    r"""|subprocess|system\(|execute|execSync|(?<![.\w])open\([^\n]{0,200}['"][wa]b?['"]"""
)
READERS = ("cat", "head", "nl", "sed", "tail")
FILE_NAME = r"[\w./~@-]+\.[A-Za-z]\w{0,7}"
SHOWN_LIMIT = 160
# How the output was trimmed for the model is no part of the work.
TRIMMING = (
    r""" 2>&1| 2>/dev/null|(?: &&|;) echo ['"]---[^'"\n]{0,40}['"]"""
    r"|\s*\|\s*(?:head|tail)(?: -n)?(?: [-+]?\d+)?(?=\s*(?:$|[;&)]))"
)


class Command(NamedTuple):
    role: Role
    # The files that it writes by redirection, `tee` or `sed -i`.
    paths: tuple[str, ...]
    commits: bool
    # The files that it prints.
    reads: tuple[str, ...]


@lru_cache(maxsize=1024)
def read_command(command: str) -> Command:
    parts = shell.simple_commands(command)
    paths = tuple(unique(path for words in parts for path in _written(words)))
    lines = [
        re.sub(GIT_OPTIONS, "git", " ".join([shell.program(words), *words[1:12]])[:300])
        for words in parts
    ]
    doing = [line for line in lines if not re.match(LOOKS, line)]
    if not re.search(CHANGES, command):
        doing = [line for line in doing if not re.match(INLINE_SCRIPT, line)]
    commits = any(line.startswith("git commit") for line in doing)
    role: Role = "work"
    if is_check(command):
        role = "check"
    elif not doing and not paths:
        role = "look"
    elif doing and all(re.match(PUBLISHES, line) for line in doing):
        role = "publish"
    printed = (word for words in parts if words[0] in READERS for word in words)
    reads = unique(word for word in printed if re.fullmatch(FILE_NAME, word[:200]))
    return Command(role, paths, commits, tuple(reads))


def commit_subject(command: str) -> str:
    script, bodies = shell.split_heredocs(command)
    if re.search(r"commit\b[^\n]*<<", script) and bodies:
        return bodies[-1].strip().partition("\n")[0]
    for words in shell.simple_commands(command):
        if "commit" in words[:4]:
            for option, value in zip(words, words[1:], strict=False):  # noqa: RUF007
                if re.fullmatch(r"-[a-z]*m|--message", option):
                    return value.strip().partition("\n")[0]
    return ""


@lru_cache(maxsize=1024)
def shown(command: str, limit: int = SHOWN_LIMIT) -> str:
    """One line that can be typed again, in backticks; a commit keeps only its subject."""
    script, _ = shell.split_heredocs(command)
    if "commit" in script and (subject := commit_subject(command)):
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
    lines = [line.strip() for line in script.splitlines()]
    script = "; ".join(line for line in lines if line and not line.startswith("#"))
    return f"`{clip(script.replace('`', chr(39)), limit)}`"


def _written(words: list[str]) -> list[str]:
    targets = [
        words[index + 1] for index, word in enumerate(words[:-1]) if word in (">", ">>")
    ]
    name = shell.program(words)
    if name == "tee":
        targets += [word for word in words[1:2] if word != "-a"] or words[2:3]
    elif name in ("sed", "perl") and any(re.match(r"-\w*i", word) for word in words):
        targets.append(words[-1])
    return [
        target
        for target in targets
        if re.fullmatch(r"(?!/dev/|/tmp/)[\w./~@+ -]{1,200}(?<!\.log)", target)
    ]
