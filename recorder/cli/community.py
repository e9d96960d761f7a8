"""`community`: join a server, and see and decide what is sent to it."""

import json
import select
import sqlite3
import sys
from collections.abc import Sequence
from http import HTTPStatus

import click

from recorder import texts
from recorder.cli import output
from recorder.cli.output import json_option, print_json, print_table, print_text
from recorder.cli.session_options import Moment
from recorder.community import asking, membership, outbox
from recorder.community.client import CallFailed, Client, server_address
from recorder.community.membership import ALL_PROJECTS, memberships
from recorder.core import clock
from recorder.core.errors import RecorderError
from recorder.jobs.syncing import sync
from recorder.library.matches import Solution
from recorder.store.projects import current_project, folder_of, project_key
from recorder.text.prose import cut

SENT_ROWS_SHOWN = 10
TITLE_WIDTH, NARROW_TITLE_WIDTH = 80, 50
PIPED_ANSWER_SECONDS = 0.2
CHECK_SECONDS = 3
TOKEN_LIMIT = 1_000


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
    doubt = _check_token(server, token)
    # Tasks that are already over must be reported under the old terms.
    sync()
    project = current_project()
    dropped = membership.join(
        project, server, token, all_projects=all_projects, review=review
    )
    scope = _scope(ALL_PROJECTS if all_projects else project_key(project))
    timing = (
        "waits for your `community submit`" if review else "leaves in the background"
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
    ended, dropped = membership.leave(current_project(), all_projects=all_projects)
    for each in ended:
        print_text(f"Left {each.server} for {_scope(each.project)}.")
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
    overview, key = outbox.overview(current_project()), project_key(current_project())
    others = [
        {"project": folder_of(each.project), "server": each.server}
        for each in memberships()
        if each.project not in (key, ALL_PROJECTS)
    ]
    if as_json:
        print_json({**overview, "other_memberships": others})
        return
    if overview["joined"]:
        scope = _scope(ALL_PROJECTS if overview["all_projects"] else key)
        print_text(f"Joined {overview['server']} for {scope}.")
        if overview["review"]:
            print_text("Reports are held until `session-recorder community submit`.")
        if pause := overview["paused"]:
            print_text("No search until {until}: the server {reason}.".format(**pause))
        counts = (f"{overview[state]} {state}" for state in outbox.SHOWN_STATES)
        print_text(f"Outbox: {', '.join(counts)}.")
    else:
        print_text("This project has not joined a community: nothing leaves it.")
    for other in others:
        print_text(f"{other['project']} shares with {other['server']}.")
    sent = [item for item in overview["outbox"] if item["state"] == "sent"]
    unsent = [item for item in overview["outbox"] if item["state"] != "sent"]
    rows = [("ID", "KIND", "STATE", "TITLE", "REASON")]
    for item in sent[-SENT_ROWS_SHOWN:] + unsent:
        title = cut(item["title"], NARROW_TITLE_WIDTH)
        rows.append(
            (item["id"][:12], item["kind"], item["state"], title, item["reason"])
        )
    if overview["outbox"]:
        click.echo()
        print_table(rows)


@community_command.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="This repository's history.")
@click.option(
    "--since", type=Moment(end=False), help="With --all: a date or age (30d)."
)
@click.option("--dry-run", is_flag=True, help="Show it, and send nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def submit(
    ids: Sequence[str], everything: bool, since: str | None, dry_run: bool, yes: bool
) -> None:
    """Show what would leave, ask, and send it.

    Without an ID: this project's solutions that are held or waiting. --all shows a line
    for each report, and with --dry-run all their text. In a script, --all needs --yes.

    Example: session-recorder community submit --all --since 90d
    """
    from recorder.jobs import submitting, upkeep

    if (everything and ids) or (since and not everything):
        raise click.UsageError("--since needs --all, and --all takes no ID.")
    sync()
    # An earlier version's reports do not tell where their tasks went.
    upkeep.recompile()
    project, is_safe = current_project(), not everything
    nothing = "No report is waiting. To send earlier ones, give an ID or --all."
    if everything:
        items = submitting.past_reports(project, since or "")
        nothing = "No report to send. `session-recorder backfill` makes them of past sessions."
    elif ids:
        named = dict(submitting.named_report(project, id) for id in ids)
        items, is_safe = list(named), all(named.values())
    else:
        items, others = submitting.unsent_reports(project)
        if others:
            advice = "`session-recorder community status` lists them."
            click.echo(f"Held, and sent only by ID: {others}. {advice}", err=True)
    if not items:
        print_text(nothing)
        return
    _preview(items, whole=dry_run or not everything)
    if dry_run or not _agreed(yes, is_safe):
        click.echo("Nothing was sent.", err=True)
        return
    rows = outbox.submit(items, named=bool(ids))
    for row in rows:
        if row["state"] == "sent":
            click.echo(f"Sent {row['id']} as {row['remote_id']}.", err=True)
        elif everything and row["status"] == HTTPStatus.GONE:
            click.echo(f"Left out {row['id']}: it was withdrawn.", err=True)
    for row in rows:
        if ids or row["status"] != HTTPStatus.GONE:
            _require_sent(row)


@community_command.command()
@click.argument("id")
def withdraw(id: str) -> None:
    """Take a report or a fix back from the server: as an admin, anyone's.

    Your own report is not sent again unless you name it. ID is your report's, or the
    whole id of a solution or a fix on the server.

    Example: session-recorder community withdraw latest
    """
    from recorder.jobs import submitting

    sync()
    if row := submitting.withdraw(current_project(), id):
        _require_sent(row)
    print_text(f"Withdrew {row['id'] if row else id}.")


@community_command.command()
@json_option
def withdrawals(as_json: bool) -> None:
    """List who withdrew what from the server, and when.

    Example: session-recorder community withdrawals --json
    """
    log = asking.withdrawals(membership.required_membership(current_project()))
    fields = ("id", "kind", "author", "withdrawn_by")
    rows = (
        [*(item[field] for field in fields), clock.local_time(item["withdrawn_at"])]
        for item in log
    )
    heading = ("ID", "KIND", "AUTHOR", "WITHDRAWN BY", "WHEN")
    output.print_listing(as_json, log, heading, rows, "Nothing has been withdrawn.")


def _token(server: str, given: str | None) -> str:
    if given == "-":
        return sys.stdin.readline().removeprefix("\ufeff")
    if given is not None:
        return given
    if known := [each.token for each in memberships() if each.server == server]:
        return known[0]
    if sys.stdin and sys.stdin.isatty():
        return str(click.prompt("Token", hide_input=True, err=True))
    raise RecorderError(
        f"{server} needs a token. Ask its operator for one, and give it with --token."
    )


def _check_token(server: str, token: str) -> str:
    """Raises RecorderError for a bad token. Returns why the server could not tell."""
    is_usable = token.isascii() and token.isprintable() and " " not in token
    if not is_usable or not 0 < len(token) <= TOKEN_LIMIT:
        raise RecorderError(
            "That is no token. Give --token exactly what `token create` printed."
        )
    try:
        Client(server, token, CHECK_SECONDS).call("GET", "/api/me")
    except CallFailed as failure:
        if failure.status != HTTPStatus.UNAUTHORIZED:
            return failure.reason
        raise RecorderError(
            f"{server} does not accept this token. Ask its operator for one from "
            "`session-recorder token create NAME`."
        ) from None
    return ""


def _preview(items: Sequence[outbox.Item], whole: bool) -> None:
    if whole:
        for item in items:
            click.echo(f"Report {item.id}, for {item.server}:", err=True)
            print_json(json.loads(item.body))
        return
    rows = [("ID", "DATE", "OUTCOME", "TASK")]
    for item in items:
        solution = Solution(item.id, json.loads(item.body))
        day = clock.local_time(solution.date)[:10]
        rows.append((item.id, day, solution.outcome, cut(item.title, TITLE_WIDTH)))
    print_table(rows)
    server = items[0].server
    print_text(f"Reports for {server}: {len(items)}. --dry-run shows their text.")


def _agreed(yes: bool, is_safe: bool) -> bool:
    """A script needs no yes for what `is_safe`. A model can give none."""
    from recorder.agents.discovery import is_run_by_model

    if is_run_by_model():
        raise RecorderError(
            "Nothing was sent: only the user may send reports. "
            "Run this command in a terminal of your own."
        )
    if yes:
        return True
    if sys.stdin and sys.stdin.isatty():
        return click.confirm("Send?", err=True)
    has_answer = (
        sys.stdin and select.select([sys.stdin], [], [], PIPED_ANSWER_SECONDS)[0]
    )
    answer = sys.stdin.readline().strip().lower() if has_answer else ""
    if not is_safe and answer not in ("y", "yes", "n", "no"):
        raise RecorderError(
            "Nothing was sent: there is no terminal to ask at. "
            "Read the above, and add --yes."
        )
    return answer not in ("n", "no")


def _scope(key: str) -> str:
    return "all projects" if key == ALL_PROJECTS else f"the project {folder_of(key)}"


def _tell_dropped(count: int) -> None:
    if count:
        print_text(f"Unsent items dropped from the outbox: {count}.")


def _require_sent(row: sqlite3.Row) -> None:
    if row["state"] != "sent":
        is_refused = row["state"] == "refused"
        fate = "is set aside" if is_refused else "stays queued, and is tried again"
        raise RecorderError(
            f"{row['id']} {fate}. {row['reason']} "
            "See `session-recorder community status`."
        )
