"""`solutions`: search and keep the library."""

import hashlib
import json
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
from recorder.community import asking, outbox
from recorder.community.client import CallFailed, safe_id
from recorder.community.membership import membership_of
from recorder.core import clock
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.jobs.fixes import take_imported
from recorder.jobs.syncing import sync
from recorder.library import matches, solutions
from recorder.library.matches import Match, Solution
from recorder.library.solutions import Library, open_library
from recorder.library.words import Filters
from recorder.reports.rendering import report_markdown
from recorder.store.known_secrets import redactor
from recorder.store.projects import current_project

HEADING = "ID AUTHOR DATE REPOSITORY COMMITS OUTCOME VOTES FROM TASK".split()  # noqa: SIM905
TITLE_WIDTH = 80
# Near-copies are shown as one.
ROOM_FOR_COPIES = 20


@click.group("solutions")
def solutions_command() -> None:
    """Search and keep the library of solved tasks.

    Example: session-recorder solutions search "login redirects forever"
    """


def _listing_options(limit: int) -> Callable[[Command], Command]:
    """The fields of `Filters`, --limit with this default, and --json."""
    options = [
        click.option("--author", help="Only this member's."),
        click.option("--repository", help="Only this repository's, by its name."),
        click.option("--outcome", type=OUTCOME, help="Only with this outcome."),
        since_option,
        until_option,
        click.option(
            "--limit",
            type=click.IntRange(1, solutions.MOST_FOUND),
            default=limit,
            show_default=True,
            help="The most solutions to print.",
        ),
        json_option,
    ]

    def with_options(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return with_options


@solutions_command.command("list")
@_listing_options(limit=50)
def list_solutions(limit: int, as_json: bool, **filters: str | None) -> None:
    """List the newest solutions, here and in a joined community.

    Example: session-recorder solutions list --author ada --since 7d
    """
    with _gathered("", filters, limit, 0) as (local, remote):
        # Of a report that you shared, the server's copy has its author and votes.
        shared = {match.solution.context.get("report_id") for match in remote}
        own = [match for match in local if match.solution.id not in shared]
        every = sorted(own + remote, key=lambda each: each.solution.date, reverse=True)
        if as_json:
            print_json([_listed_json(match) for match in every[:limit]])
        elif every:
            print_table([HEADING, *map(_row, every[:limit])])
    if not every and not as_json:
        nothing = (
            "solution fits these filters" if any(filters.values()) else "solutions yet"
        )
        print_text(f"No {nothing}.")
    if len(every) >= limit or len(remote) == asking.FOUND_LIMIT:
        click.echo("There may be older ones: use --until, or --limit.", err=True)


@solutions_command.command()
@click.argument("query", nargs=-1, required=True)
@_listing_options(limit=10)
@click.option(
    "--min-similarity",
    type=click.FloatRange(0, 1),
    default=solutions.LEAST_SIMILARITY,
    show_default=True,
    help="Leave out weaker matches.",
)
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
        best = matches.merge(*found, limit)
        if as_json:
            print_json([_match_json(match) for match in best])
        elif best:
            rows = ([f"{match.similarity:.2f}", *_row(match)] for match in best)
            print_table([["MATCH", *HEADING], *rows])
    if not best and not as_json:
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
        remote = asking.find(current_project(), query, filters, limit, min_similarity)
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
    solution, server = _find(id)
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
        reports = (report for path in files for report in read_reports(path))
        clean = map(redactor().redact_json, reports)
        ids = library.put_many(_incoming(library, report) for report in clean)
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
    solution, _ = _find(id, in_community=False)
    with open_library() as library:
        library.remove(solution.id)
    take_imported()
    print_text(f"Removed {solution.id}.")


@solutions_command.command()
@click.argument("id")
@click.argument("direction", type=click.Choice(["up", "down"], case_sensitive=False))
def vote(id: str, direction: str) -> None:
    """Say whether a solution helped. A later vote replaces yours.

    Example: session-recorder solutions vote 3f9a2c up
    """
    (solution, server), is_up = _find(id), direction == "up"
    if server:
        outbox.queue_vote(current_project(), server, solution.id, is_up)
        outbox.flush(force=True)
    else:
        with open_library() as library:
            library.vote(solution.id, solutions.LOCAL_VOTER, is_up)
    print_text(f"Votes for {solution.id}: {_votes(_find(solution.id)[0])}.")


def _find(id: str, in_community: bool = True) -> tuple[Solution, str]:
    """The solution, and the URL of its server if it is not in the library."""
    sync()
    with open_library() as library:
        if solution := library.named(id):
            return solution, ""
    membership = in_community and membership_of(current_project())
    if membership and (solution := asking.fetch(current_project(), id)):
        return solution, membership.server
    raise RecorderError(
        f'No solution has the id "{id}". `session-recorder solutions search` finds ids.'
    )


def _incoming(library: Library, report: Json) -> Solution:
    origin: Json = {}
    if report.keys() >= matches.LIBRARY_KEYS:
        origin = {key: str(report.get(key) or "") for key in ("author", "date")}
        report = matches.without_library_keys(report)
    id = safe_id(report.get("context", {}).get("report_id"))
    if id in ("", "latest"):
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
        key: getattr(solution, key) for key in ("author", "date", "commits", "outcome")
    }
    repository = redactor().redact(solution.repository)
    return (
        _solution_json(solution)
        | facts
        | {"repository": repository, "server": match.server}
    )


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
