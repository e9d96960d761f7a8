"""`solutions`: search and keep the library."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from recorder.cli.output import (
    OUTCOME,
    json_option,
    print_json,
    print_table,
    print_text,
)
from recorder.cli.session_options import Command, since_option, until_option
from recorder.community import asking as community
from recorder.community import outbox
from recorder.community.client import CallFailed
from recorder.community.membership import membership_of
from recorder.core import clock
from recorder.core.events import Json
from recorder.jobs.fixes import take_imported
from recorder.jobs.syncing import sync
from recorder.library.matches import (
    LIBRARY_KEYS,
    Match,
    Solution,
    merge,
    without_library_keys,
)
from recorder.library.solutions import (
    LEAST_SIMILARITY,
    LOCAL_VOTER,
    MOST_FOUND,
    Library,
    UnknownSolution,
    open_library,
)
from recorder.library.words import Filters
from recorder.reports.rendering import report_markdown
from recorder.store.known_secrets import redactor
from recorder.store.projects import current_project

HEADING = [
    "ID",
    "AUTHOR",
    "DATE",
    "REPOSITORY",
    "COMMITS",
    "OUTCOME",
    "VOTES",
    "FROM",
    "TASK",
]
TITLE_WIDTH = 80
# Near-copies are shown as one.
ROOM_FOR_COPIES = 20
SAFE_ID = r"[A-Za-z0-9][A-Za-z0-9_-]{0,127}"


@click.group("solutions")
def solutions_command() -> None:
    """Search and keep the library of solved tasks.

    Example: session-recorder solutions search "login redirects forever"
    """


def _filter_options(command: Command) -> Command:
    """Gives the fields of `Filters`."""
    options = [
        click.option("--author", help="Only this member's."),
        click.option("--repository", help="Only this repository's, by its name."),
        click.option("--outcome", type=OUTCOME, help="Only with this outcome."),
        since_option,
        until_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _limit_option(default: int) -> Callable[[Command], Command]:
    return click.option(
        "--limit",
        type=click.IntRange(1, MOST_FOUND),
        default=default,
        show_default=True,
        help="The most solutions to print.",
    )


@solutions_command.command("list")
@_filter_options
@_limit_option(50)
@json_option
def list_solutions(limit: int, as_json: bool, **filters: str | None) -> None:
    """List the newest solutions, here and in a joined community.

    Example: session-recorder solutions list --author ada --since 7d
    """
    with _gathered("", filters, limit, 0) as (local, remote):
        # Of a report that you shared, the server's copy has its author and votes.
        shared = {match.solution.context.get("report_id") for match in remote}
        own = [match for match in local if match.solution.id not in shared]
        every = sorted(
            own + remote, key=lambda match: match.solution.date, reverse=True
        )
        if as_json:
            print_json([_listed_json(match) for match in every[:limit]])
        elif every:
            print_table([HEADING, *map(_row, every[:limit])])
    if not every and not as_json:
        filtered = any(filters.values())
        print_text(
            "No solution fits these filters." if filtered else "No solutions yet."
        )
    if len(every) >= limit or len(remote) == community.FOUND_LIMIT:
        click.echo("There may be older ones: use --until, or --limit.", err=True)


@solutions_command.command()
@click.argument("query", nargs=-1, required=True)
@_filter_options
@_limit_option(10)
@click.option(
    "--min-similarity",
    type=click.FloatRange(0, 1),
    default=LEAST_SIMILARITY,
    show_default=True,
    help="Leave out weaker matches.",
)
@json_option
def search(
    query: tuple[str, ...],
    limit: int,
    min_similarity: float,
    as_json: bool,
    **filters: str | None,
) -> None:
    """Find reports by words, a request or an error, here and in a joined community.

    Example: session-recorder solutions search "CORS error from the API"
    """
    text = " ".join(query)
    if not text.strip():
        raise click.UsageError("The query is empty. `solutions list` needs none.")
    with _gathered(text, filters, limit + ROOM_FOR_COPIES, min_similarity) as found:
        matches = merge(*found, limit)
        if as_json:
            print_json([_match_json(match) for match in matches])
        elif matches:
            rows = ([f"{match.similarity:.2f}", *_row(match)] for match in matches)
            print_table([["MATCH", *HEADING], *rows])
    if not matches and not as_json:
        print_text("No solution has these words. Try fewer, or take off a filter.")


@contextmanager
def _gathered(
    query: str, options: dict[str, str | None], limit: int, min_similarity: float
) -> Iterator[tuple[list[Match], list[Match]]]:
    """The library's and the community's. A server's failure is told after they are shown.

    It fails the command, unless the server is merely away and the library had an answer.
    """
    sync()
    filters = Filters(**{name: value or "" for name, value in options.items()})
    with open_library() as library:
        local = library.find(query, filters, limit=limit, min_similarity=min_similarity)
    try:
        remote = community.find(
            current_project(), query, filters, limit, min_similarity
        )
    except CallFailed as failure:
        yield local, []
        if failure.declined or not local:
            raise
        click.echo(f"This is from your library alone: {failure}", err=True)
    else:
        yield local, remote


@solutions_command.command()
@click.argument("id")
@json_option
def show(id: str, as_json: bool) -> None:
    """Print a solution, from the library or a joined community.

    Example: session-recorder solutions show latest
    """
    sync()
    with open_library() as library:
        solution, server = _find(library, id)
    if as_json:
        print_json(_solution_json(solution))
        return
    print_text(report_markdown(redactor().redact_json(solution.report)))
    print_text(f"Solution {solution.id}: {redactor().redact(solution.byline)}.")
    for fix_id, fix in solution.fixes.items():
        print_text(f"Fix {fix_id}: {redactor().shorten(fix['error'], TITLE_WIDTH)}")
    print_text(f"From {server or 'your library'}. Votes: {_votes(solution)}.")


@solutions_command.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@json_option
def add(files: tuple[Path, ...], as_json: bool) -> None:
    """Add reports, and print their ids. If one is not valid, none is added.

    A file holds a report, an array of them, or JSON Lines.

    Example: session-recorder solutions add team-reports.jsonl
    """
    from recorder.reports.validation import read_reports

    sync()
    with open_library() as library:
        ids = library.put_many(
            _incoming(library, report)
            for path in files
            for report in read_reports(path)
        )
    take_imported()
    if as_json:
        print_json([{"id": id} for id in ids])
    else:
        print_text("\n".join(ids))


@solutions_command.command()
@click.argument("id")
def remove(id: str) -> None:
    """Remove a solution from your library.

    Example: session-recorder solutions remove 3f9a2c
    """
    sync()
    with open_library() as library:
        found = library.resolve(id)
        library.remove(found)
    take_imported()
    print_text(f"Removed {found}.")


@solutions_command.command()
@click.argument("id")
@click.argument("direction", type=click.Choice(["up", "down"], case_sensitive=False))
def vote(id: str, direction: str) -> None:
    """Say whether a solution helped. A later vote replaces yours.

    Example: session-recorder solutions vote 3f9a2c up
    """
    sync()
    with open_library() as library:
        solution, server = _find(library, id)
        if not server:
            solution = library.vote(solution.id, LOCAL_VOTER, direction == "up")
    if server:
        outbox.queue_vote(current_project(), server, solution.id, direction == "up")
        outbox.flush(force=True)
        solution = community.fetch(current_project(), solution.id) or solution
    print_text(f"Votes for {solution.id}: {_votes(solution)}.")


def _find(library: Library, id: str) -> tuple[Solution, str]:
    """The solution, and the URL of its server if it is not in the library."""
    try:
        if solution := library.get(library.resolve(id)):
            return solution, ""
    except UnknownSolution:
        membership = membership_of(current_project())
        if membership and (solution := community.fetch(current_project(), id)):
            return solution, membership.server
    raise UnknownSolution(id)


def _incoming(library: Library, report: Json) -> Solution:
    report = redactor().redact_json(report)
    origin: Json = {}
    if report.keys() >= LIBRARY_KEYS:
        origin = {key: str(report.get(key) or "") for key in ("author", "date")}
        report = without_library_keys(report)
    id = (report.get("context") or {}).get("report_id")
    if not isinstance(id, str) or not re.fullmatch(SAFE_ID, id) or id == "latest":
        content = json.dumps(report, sort_keys=True).encode()
        return Solution(hashlib.sha256(content).hexdigest()[:16], report, **origin)
    # A recorded report stays its session's, so that `forget` still removes it.
    solution = library.get(id) or Solution(id, report, **origin)
    solution.report = report
    return solution


def _solution_json(solution: Solution) -> Json:
    return {**redactor().redact_json(solution.as_json()), "id": solution.id}


def _match_json(match: Match) -> Json:
    return match.as_json() | {"solution": _solution_json(match.solution)}


def _listed_json(match: Match) -> Json:
    solution = match.solution
    facts = {
        "author": solution.author,
        "date": solution.date,
        "repository": redactor().redact(solution.repository),
        "commits": solution.commits,
        "outcome": solution.outcome,
        "server": match.server,
    }
    return _solution_json(solution) | facts


def _votes(solution: Solution) -> str:
    return f"+{solution.upvotes} -{solution.downvotes}"


def _row(match: Match) -> list[str]:
    solution = match.solution
    return [
        solution.id,
        solution.author or ("you" if solution.session_id else "-"),
        clock.local_time(solution.date)[:10],
        redactor().shorten(solution.repository, TITLE_WIDTH) or "-",
        ",".join(solution.commits) or "-",
        solution.outcome,
        _votes(solution),
        "community" if match.server else "library",
        redactor().shorten(solution.report["task_description"], TITLE_WIDTH),
    ]
