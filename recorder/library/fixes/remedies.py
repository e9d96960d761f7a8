"""Which commands may be passed on as a remedy.

A remedy only looks, checks, formats, sets something up, runs a script of the project, or
runs the program that failed. Any other command is refused, as is one that speaks of harm.
"""

import re

from recorder.shell import parsing, programs
from recorder.shell.effect import Part, effect_of

LENGTH_LIMIT = 200
# Each of these two is matched at the start of a simple command, without its wrappers.
SETS_UP = (
    r"(?:mkdir|touch|cp|ln -s|chmod u?\+x|createdb|venv|cmake|protoc|enable)(?: |$)"
    r"|git (?:add(?: (?!\.+/?(?: |$))[\w.][\w./-]*)+$|init|submodule|lfs install|config (?:--\w+ )?user\.)"
    r"|(?!git|gh)\S+ (?:\S+ ){0,3}?(?:\S+[:_-])?(?:install|i|ci|add|get|sync|tidy|download|venv|init"
    r"|setup|migrate|upgrade|seed|generate|prepare|(?:re)?build|up|start|use|activate|allow)\b"
)
OWN_SCRIPT = (
    r"(?:python|node|tsx|ruby|php|bash|sh) (?:\./|\w)\S*"
    r"|(?:make|just|task|rake|rails|mix|yarn|pnpm|(?:npm|bun|mise|cargo|go) run) "
)
# In any word, also within a name such as `db:reset` or `-DskipTests`.
HARM = (
    r"(?<![a-z])(?:rmi?|rmdir|rimraf|mv|del|dd|tee|p?kill|down|(?:re)?fresh|hard|su|doas|sudo"
    r"|ssh|scp|rsync|push|pull|login|prod|production|staging|remote|fake|amend|xfail|awk|redo)(?![a-z])"
    r"|delet|drop|prune|purge|destroy|uninstall|remov|reset|flush|clean|clobber|wipe|nuke|erase"
    r"|truncat|rollback|force|unsafe|insecure|overwrite|break-|skip|ignore|exclude|deselect"
    r"|disable|bypass|deploy|publish|kubectl|terraform|helm|hookspath|passwithno|snapshot"
    r"|[:.]load\b|replant|recreat|teardown"
)
# What switches a check off, forces, or stages everything.
WAIVER = (
    r"(?i:no[-_]?(?:verify|check|gpg|lint|test|strict|audit|cov|config|error|fail|hook|sandbox))"
    r"|--(?:allow|trusted|exit-zero|max-warn|cov-fail)|(?<!CGO_ENABLED)=(?:0|false|no|off)\b"
    r"|\|\| (?:true|:|exit|echo)|^yes\b| -k ['\"]?not\b| -x test| -u$|\bcp /dev/null"
    r"|\b(?:git|cp|ln|npm|pnpm|yarn) (?:\S+ )*-[a-z]*f\b|\bgit (?:\S+ )*(?:-[a-z]*[aAnu]\w?\b|--all)"
)
LOCAL = r"(?:localhost|127\.|0\.0\.|\[::1\])"
OTHER_HOST = (
    rf"://(?!/|(?:[^/@ ]*@)?{LOCAL})|\w@[\w.-]+:|\b(?:curl|wget)\b(?!.*{LOCAL})"
    rf"|(?i:host(?:name)?[= ]| -h )(?!{LOCAL})\w|install (?:\S+ )*-i\b|-index|--registry"
    r"|^(?!go ).*[ =][\w.-]+\.(?:com|org|net|io|dev|cloud|internal)(?:[:/ ]|$)"
)
# A masked secret, a cut text, or a script or output whose effect cannot be seen.
UNSEEN = r"\[REDACTED|…|<<|`|\$\((?!pwd\))|[\x00-\x1f]|(?<![&>])&(?![&>])"


def is_safe(step: str, failed: str = "") -> bool:
    """Whether `step` may be told as the remedy of the command `failed`."""
    simple = parsing.simple_commands(step)
    # As it was typed, and without the quotes that can split a word.
    texts = (step, " | ".join(map(" ".join, simple)))
    if not 0 < len(step) <= LENGTH_LIMIT or any(
        re.search(HARM, text.lower())
        or re.search(f"{WAIVER}|{OTHER_HOST}|{UNSEEN}", text)
        for text in texts
    ):
        return False
    if any(word in (">", ">>") for words in simple for word in words):
        return False
    own = {_job(part) for part in effect_of(failed).parts}
    by_path = {parsing.program(words) for words in simple if _is_projects(words[0])}
    by_path.update(re.findall(r"python[\d.]* -m (\w+\.[\w.]+)", step))
    return all(
        not part.is_script
        and (_is_ordinary(part) or _job(part) in own or part.words[0] in by_path)
        for part in effect_of(step).parts
    )


def _is_ordinary(part: Part) -> bool:
    is_known = part.role in ("look", "check") or part.mends
    return is_known or bool(re.match(f"{SETS_UP}|{OWN_SCRIPT}", part.key))


def _is_projects(program: str) -> bool:
    return "/" in program and not program.startswith(("/", "~", "$", ".."))


def _job(part: Part) -> tuple[str, ...]:
    """The program, with its subcommand if it has such."""
    has_subcommands = part.words[0] in programs.RUNNERS | programs.HOUSEKEEPING
    return part.words[: 1 + has_subcommands]
