"""The `session-recorder` command: its table of commands, and its error boundary."""

import atexit
import gc
import os
import sqlite3
import sys
from importlib import import_module

import click

from recorder import __version__
from recorder.core.errors import RecorderError

# Area, then module, then commands. A module is imported only when one of them runs.
AREAS = {
    "Recording": {
        "installation": ["setup", "doctor", "demo", "uninstall", "completion"],
        "recording": ["status", "sync", "pause", "resume", "note", "done", "brief"],
    },
    "Reports": {
        "reports": ["reports", "report", "amend", "validate", "backfill", "digest"],
    },
    "Solutions": {"solutions": ["solutions"], "fixes": ["fixes"], "impact": ["impact"]},
    "Community": {"community": ["community"], "server": ["serve", "token"]},
    "Behaviour": {"behaviour": ["auto", "prefs"]},
    "History": {
        "history": ["index", "list", "search", "stats"],
        "why": ["why"],
        "mcp": ["mcp"],
        "forget": ["forget"],
        "markdown": ["recall", "export", "save-transcript"],
        "pages": ["share", "open", "site"],
    },
}
MODULES = {
    name: module
    for modules in AREAS.values()
    for module, names in modules.items()
    for name in names
}
PROPER_NAMES = ("Claude", "Codex", "Python")


class Commands(click.Group):
    """The command `save-transcript` is `save_transcript_command` in its module."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        module = import_module(f"recorder.cli.{MODULES[cmd_name]}")
        command: click.Command = getattr(
            module, f"{cmd_name.replace('-', '_')}_command"
        )
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # Click suggests only commands that are loaded.
        if args[0] not in MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if meant := get_close_matches(args[0], MODULES, n=2):
                names = " or ".join(map(repr, meant))
                ctx.fail(f"No such command {args[0]!r}. Did you mean {names}?")
        return super().resolve_command(ctx, args)

    def format_commands(
        self, ctx: click.Context, formatter: click.HelpFormatter
    ) -> None:
        for area, modules in AREAS.items():
            rows = [
                (name.ljust(15), command.get_short_help_str(60))
                for names in modules.values()
                for name in names
                if (command := self.get_command(ctx, name))
            ]
            with formatter.section(area):
                formatter.write_dl(rows)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="session-recorder")
def cli() -> None:
    """The flight recorder and shared memory of your coding agent.

    Example: session-recorder demo
    """


def main() -> None:
    os.umask(0o077)
    # We make few cycles. Looking for them, above all on exit, is a sixth of a search.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        cli(prog_name="session-recorder")
    except Exception as error:
        click.echo(f"session-recorder: {_explain(error)}", err=True)
        sys.exit(1)


def _explain(error: Exception) -> str:
    from recorder.core import places
    from recorder.store import database, error_log
    from recorder.store.known_secrets import redactor

    if isinstance(error, RecorderError):
        message = str(error)
        first_word = message.partition(" ")[0]
        is_word = first_word.isalpha() and first_word.istitle()
        if is_word and first_word not in PROPER_NAMES:
            message = message[0].lower() + message[1:]
    elif isinstance(error, UnicodeEncodeError):
        message = (
            f"{error.object[:80]!a} is not valid {error.encoding}. Retype or rename it."
        )
    elif isinstance(error, OSError):
        message = f"{error.filename or places.store()}: {error.strerror or error}."
    elif database.is_damage(error):
        database.set_aside_damaged()
        message = "a database was damaged, and is now set aside. Run the command again."
    elif isinstance(error, sqlite3.OperationalError):
        message = f"{places.store()}: {error}. Check its free space and permissions."
    else:
        error_log.record_exception("command", error)
        message = (
            f"unexpected {type(error).__name__}. Details are in {error_log.path()}."
        )
    return redactor().redact(" ".join(message.splitlines()))
