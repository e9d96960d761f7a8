"""`community`: join a server, and see and decide what is sent to it."""

import json
import select
import sqlite3
import sys
from collections.abc import Sequence
from http import HTTPStatus

import click

from recorder import texts
from recorder.cli.output import (
    json_option,
    print_json,
    print_listing,
    print_table,
    print_text,
)
from recorder.cli.session_options import Moment
from recorder.community import asking, joining, outbox
from recorder.community.client import server_address
from recorder.community.membership import ALL_PROJECTS, memberships
from recorder.core import clock
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.jobs import submitting
from recorder.jobs.syncing import sync
from recorder.library.matches import Solution
from recorder.store.projects import current_project, folder_of, project_key

SENT_ROWS_SHOWN = 10
TITLE_WIDTH = 80
PIPED_ANSWER_SECONDS = 0.2


@click.group("community")
def community_command() -> None:
    """Share reports with a team's server.

    Nothing leaves this machine until a project joins.

    Example: session-recorder community status
    """


@community_command.command()
@click.argument("url")
@click.option("--token", help="Your token, or - to read it from standard input.")
@click.option("--all-projects", is_flag=True, help="Share from every project.")
@click.option("--review", is_flag=True, help="Hold reports for `community submit`.")
def join(url: str, token: str | None, all_projects: bool, review: bool) -> None:
    """Share this project's reports with a server, and search it.

    Example: session-recorder community join https://solutions.example.com --review
    """
    server = server_address(url)
    token = _token(server, token).strip()
    doubt = joining.check_token(server, token)
    # Tasks that are already over must be reported under the old terms.
    sync()
    project = current_project()
    dropped = joining.join(
        project, server, token, all_projects=all_projects, review=review
    )
    scope = _scope(ALL_PROJECTS if all_projects else project_key(project))
    timing = (
        "It waits for your `community submit`;"
        if review
        else "It leaves in the background;"
    )
    print_text(
        texts.render("community_joined", server=server, scope=scope, timing=timing)
    )
    _tell_dropped(dropped)
    if doubt:
        click.echo(f"\nThe token is unchecked: the server {doubt}.", err=True)


@community_command.command()
@click.option("--all-projects", is_flag=True, help="End every project's membership.")
def leave(all_projects: bool) -> None:
    """Stop sending and searching, and drop what was not yet sent.

    This also ends a membership for all projects. What the server already has stays
    there: withdraw it first.

    Example: session-recorder community leave
    """
    ended, dropped = joining.leave(current_project(), all_projects=all_projects)
    for membership in ended:
        print_text(f"Left {membership.server} for {_scope(membership.project)}.")
    if not ended:
        print_text("This project has not joined a community.")
    _tell_dropped(dropped)
    if count := outbox.overview(current_project())["waiting"]:
        print_text(f"Withdrawals that wait until you join again: {count}.")


@community_command.command()
@json_option
def status(as_json: bool) -> None:
    """Show this project's membership and its outbox.

    Example: session-recorder community status --json
    """
    sync()
    overview = outbox.overview(current_project())
    others = [
        {"project": folder_of(membership.project), "server": membership.server}
        for membership in memberships()
        if membership.project not in (project_key(current_project()), ALL_PROJECTS)
    ]
    if as_json:
        print_json({**overview, "other_memberships": others})
        return
    _print_membership(overview)
    for other in others:
        print_text(f"{other['project']} shares with {other['server']}.")
    _print_outbox(overview["outbox"])


@community_command.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="This repository's history.")
@click.option(
    "--since", type=Moment(end=False), help="With --all: a date or age (30d)."
)
@click.option("--dry-run", is_flag=True, help="Show it, and send nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even at a terminal.")
def submit(
    ids: Sequence[str], everything: bool, since: str | None, dry_run: bool, yes: bool
) -> None:
    """Show what would leave, and send it.

    Without an ID: this project's reports that are held or waiting. At a terminal it
    asks first. --all shows a line for each report, and with --dry-run all their text.

    Example: session-recorder community submit --all --since 90d
    """
    if (everything and ids) or (since and not everything):
        raise click.UsageError("--since needs --all, and --all takes no ID.")
    sync()
    project = current_project()
    if everything:
        items = submitting.past_reports(project, since or "")
        nothing = "No report to send. `session-recorder backfill` makes them of past sessions."
    else:
        items = [submitting.named_report(project, id) for id in ids]
        items = items or submitting.unsent_reports(project)
        nothing = "No report is waiting. To send earlier ones, give an ID or --all."
    if not items:
        print_text(nothing)
        return
    _preview(items, whole=dry_run or not everything)
    if dry_run or not (yes or _agreed()):
        click.echo("Nothing was sent.", err=True)
        return
    rows = submitting.submit(items, named=bool(ids))
    for row in rows:
        if row["state"] == "sent":
            click.echo(f"Sent {row['id']} as {row['remote_id']}.", err=True)
        elif everything and row["status"] == HTTPStatus.GONE:
            click.echo(f"Left out {row['id']}: it was withdrawn.", err=True)
    _require_sent([row for row in rows if ids or row["status"] != HTTPStatus.GONE])


@community_command.command()
@click.argument("id")
def withdraw(id: str) -> None:
    """Take a report or a fix back from the server: as an admin, anyone's.

    Your own report is not sent again unless you name it. ID is your report's, or the
    whole id of a solution or a fix on the server.

    Example: session-recorder community withdraw latest
    """
    sync()
    if row := submitting.withdraw(current_project(), id):
        _require_sent([row])
        id = row["id"]
    print_text(f"Withdrew {id}.")


@community_command.command()
@json_option
def withdrawals(as_json: bool) -> None:
    """List who withdrew what from the server, and when.

    Example: session-recorder community withdrawals --json
    """
    log = asking.withdrawals(submitting.required_membership(current_project()))
    fields = ("id", "kind", "author", "withdrawn_by")
    rows = [
        [*(item[field] for field in fields), clock.local_time(item["withdrawn_at"])]
        for item in log
    ]
    heading = ("ID", "KIND", "AUTHOR", "WITHDRAWN BY", "WHEN")
    print_listing(as_json, log, heading, rows, "Nothing has been withdrawn.")


def _preview(items: Sequence[outbox.Item], whole: bool) -> None:
    if whole:
        for item in items:
            click.echo(f"Report {item.id}, for {item.server}:", err=True)
            print_json(json.loads(item.body))
        return
    rows = []
    for item in items:
        solution = Solution(item.id, json.loads(item.body))
        day = clock.local_time(solution.date)[:10]
        rows.append([item.id, day, solution.outcome, item.title[:TITLE_WIDTH]])
    print_table([["ID", "DATE", "OUTCOME", "TASK"], *rows])
    print_text(
        f"Reports for {items[0].server}: {len(items)}. --dry-run shows their text."
    )


def _token(server: str, given: str | None) -> str:
    if given == "-":
        return sys.stdin.readline().removeprefix("\ufeff")
    if given is not None:
        return given
    known = (each.token for each in memberships() if each.server == server)
    if token := next(known, None):
        return token
    if sys.stdin and sys.stdin.isatty():
        return str(click.prompt("Token", hide_input=True, err=True))
    raise RecorderError(
        f"{server} needs a token. Ask its operator for one, and give it with --token."
    )


def _agreed() -> bool:
    """Without a terminal the command itself is the consent, unless a no is piped in."""
    if sys.stdin is None:
        return True
    if sys.stdin.isatty():
        return click.confirm("Send?", err=True)
    ready, _, _ = select.select([sys.stdin], [], [], PIPED_ANSWER_SECONDS)
    return not (ready and sys.stdin.readline().strip().lower() in ("n", "no"))


def _scope(project: str) -> str:
    return (
        "all projects"
        if project == ALL_PROJECTS
        else f"the project {folder_of(project)}"
    )


def _tell_dropped(count: int) -> None:
    if count:
        print_text(f"Unsent items dropped from the outbox: {count}.")


def _require_sent(rows: Sequence[sqlite3.Row]) -> None:
    failed = [row for row in rows if row["state"] != "sent"]
    if failed:
        refused = failed[0]["state"] == "refused"
        fate = "is set aside" if refused else "stays queued, and is tried again"
        raise RecorderError(
            f"{failed[0]['id']} {fate}. {failed[0]['reason']} "
            "See `session-recorder community status`."
        )


def _print_membership(overview: Json) -> None:
    if not overview["joined"]:
        print_text("This project has not joined a community: nothing leaves it.")
        return
    scope = (
        ALL_PROJECTS if overview["all_projects"] else project_key(overview["project"])
    )
    print_text(f"Joined {overview['server']} for {_scope(scope)}.")
    if overview["review"]:
        print_text("Reports are held until `session-recorder community submit`.")
    if pause := overview["paused"]:
        print_text(f"No search until {pause['until']}: the server {pause['reason']}.")
    counts = (f"{overview[state]} {state}" for state in outbox.SHOWN_STATES)
    print_text(f"Outbox: {', '.join(counts)}.")


def _print_outbox(items: Sequence[Json]) -> None:
    sent = [item for item in items if item["state"] == "sent"]
    unsent = [item for item in items if item["state"] != "sent"]
    rows = [
        [
            item["id"][:12],
            item["kind"],
            item["state"],
            item["title"][:50],
            item["reason"],
        ]
        for item in sent[-SENT_ROWS_SHOWN:] + unsent
    ]
    if rows:
        click.echo()
        print_table([["ID", "KIND", "STATE", "TITLE", "REASON"], *rows])
