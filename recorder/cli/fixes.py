"""`fixes`: see and remove known fixes."""

import click

from recorder.cli.output import json_option, print_listing
from recorder.core import ids
from recorder.core.events import Json
from recorder.jobs.syncing import sync
from recorder.library.fixes import known
from recorder.store.known_secrets import exit_to
from recorder.store.projects import name_of, project_key
from recorder.text.prose import clip

ERROR_WIDTH = 60


@click.group("fixes")
def fixes_command() -> None:
    """See and remove the commands that ended an error.

    Example: session-recorder fixes list
    """


@fixes_command.command("list")
@click.option("--project", type=click.Path(), help="Only this repository's.")
@json_option
def list_command(project: str | None, as_json: bool) -> None:
    """List the known fixes, the last to work first.

    Example: session-recorder fixes list --project .
    """
    sync()
    fixes = known.fixes([project_key(project)] if project else None)
    rows = exit_to("file").json([_described(fix) for fix in fixes])
    heading = ("ID", "WORKED", "SESSIONS", "FROM", "ERROR", "FIX")
    cells = (
        (
            row["id"][:8],
            row["last_worked_at"][:10],
            row["sessions"],
            row["from"],
            clip(row["error"], ERROR_WIDTH),
            row["fix"],
        )
        for row in rows
    )
    empty = "No known fixes yet. One is learnt when a command ends an error."
    print_listing(as_json, rows, heading, cells, empty)


@fixes_command.command("remove")
@click.argument("id")
def remove_command(id: str) -> None:
    """Remove a fix for good: it is never told or learnt again.

    Example: session-recorder fixes remove 3f9a2c
    """
    sync()
    fix_id = ids.resolve(id, (fix.id for fix in known.fixes()), "fix", "fixes list")
    known.remove(fix_id)
    click.echo(f"Removed the fix {fix_id}.")


def _described(fix: known.Fix) -> Json:
    trial = fix.latest
    return {
        "id": fix.id,
        "error": trial.error,
        "command": trial.command,
        "fix": trial.advice,
        "remedy": trial.remedy,
        "from": trial.author or trial.source or name_of(trial.repository),
        "session_id": None if trial.source else trial.session_id,
        "last_worked_at": trial.ts,
        "sessions": fix.sessions,
        "confirmed": fix.is_confirmed,
    }
