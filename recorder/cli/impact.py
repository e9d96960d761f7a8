"""impact."""

from pathlib import Path

import click

from recorder.cli.output import json_option, print_json, print_table, print_text
from recorder.cli.session_options import FOLDER, since_option, until_option
from recorder.core import clock
from recorder.core.events import Json
from recorder.jobs import syncing
from recorder.jobs.impact import impact, summary
from recorder.live.journal import open_journal
from recorder.store.projects import current_project, name_of, project_key
from recorder.text.prose import clip, counted

TITLE_WIDTH = 70


@click.command("impact")
@since_option
@until_option
@click.option("--project", type=FOLDER, help="The repository; by default this one.")
@click.option("--all", "everywhere", is_flag=True, help="In all repositories.")
@json_option
def impact_command(
    since: str | None,
    until: str | None,
    project: Path | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Show what the memory has told the model, and what came of it.

    An offer points to earlier work, a hint gives the known fix for an error, and a
    warning tells such a fix as a session starts. --json has the exact words of each.

    Example: session-recorder impact --since 7d
    """
    syncing.sync()
    key = None if everywhere else project_key(project or current_project())
    with open_journal() as journal:
        found = impact(journal, key, since or "", until or "")
    if as_json:
        print_json(found)
        return
    place = "all repositories" if key is None else name_of(key)
    print_text(f"In {place}: {summary(found['totals'])}.")
    if found["told"]:
        click.echo()
        heading = ("When", "Session", "Told", "Then", "About")
        print_table([heading, *map(_told_row, found["told"])])
    if found["failures"]:
        click.echo()
        heading = ("Fix", "Came back in", "Last", "Since then", "Failure")
        print_table([heading, *map(_failure_row, found["failures"])])


def _told_row(told: Json) -> tuple[str, ...]:
    then = [name for name in ("opened", "followed") if told[name]]
    return (
        clock.local_time(told["told_at"]),
        told["session_id"][:8],
        f"{told['kind']} {told['id'][:8]}",
        ", ".join(filter(None, [*then, told["result"]])) or "-",
        clip(told["title"], TITLE_WIDTH),
    )


def _failure_row(failure: Json) -> tuple[str, ...]:
    since = f"warned in {failure['sessions_since']}"
    return (
        failure["id"][:8],
        counted(failure["came_back_in"], "session"),
        clock.local_time(failure["last_met_at"] or ""),
        f"{since}, stopped" if failure["stopped"] else since,
        clip(failure["title"], TITLE_WIDTH),
    )
