"""Running git in a folder that may be a stranger's, and never letting it reach a remote."""

import os
from collections.abc import Mapping
from pathlib import Path

TIMEOUT_SECONDS = 10
SETTINGS = {
    # A work tree's own programs must not run on our account.
    "core.fsmonitor": "false",
    "core.hooksPath": "/dev/null",
    "log.showSignature": "false",
    "safe.bareRepository": "explicit",
    "core.quotePath": "false",
    "core.splitIndex": "false",
    "core.safecrlf": "false",
    "diff.suppressBlankEmpty": "false",
}
VARIABLES = {
    # A partial clone would fetch what it lacks. An older git knows only the second.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


class GitFailed(Exception):
    """Git is missing, refused, or took too long."""


def run(
    folder: Path | str,
    *arguments: str,
    given: bytes = b"",
    variables: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
) -> bytes:
    import subprocess

    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("GIT_")
    }
    options = [f"{name}={value}" for name, value in SETTINGS.items()]
    flags = [word for option in options for word in ("-c", option)]
    try:
        return subprocess.run(
            ["git", *flags, "-C", folder, *arguments],
            env=environment | VARIABLES | dict(variables or {}),
            input=given,
            capture_output=True,
            check=True,
            timeout=timeout,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise GitFailed(str(error)) from None


def ask(folder: Path | str, *arguments: str) -> str:
    """Git's answer without its last line break, or "" if it has none."""
    try:
        return os.fsdecode(run(folder, *arguments)).removesuffix("\n")
    except GitFailed:
        return ""


def branch(folder: Path | str) -> str:
    return ask(folder, "branch", "--show-current")
