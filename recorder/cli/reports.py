"""reports, report, digest, amend, validate and backfill."""

import sys
from collections.abc import Collection, Iterator
from pathlib import Path

import click

from recorder.cli import output
from recorder.cli.output import OUTCOME, json_option, print_json, print_text
from recorder.cli.recording import catch_up
from recorder.cli.session_options import LIMIT, period_options, source_options
from recorder.core import clock, ids
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.live import project_folder
from recorder.live.journal import Journal, StoredReport, open_journal
from recorder.store import git, projects
from recorder.store.known_secrets import exit_to

USUAL_LIMIT = 50
PAGE_SIZE = 500
TITLE_LIMIT = 480
NO_REPORTS = (
    "No reports yet. `session-recorder backfill` makes them from past sessions."
)


@click.command("reports")
@click.option(
    "--all", "everywhere", is_flag=True, help="Of every project, not just this one."
)
@period_options
@click.option("--outcome", type=OUTCOME, help="Only tasks that ended so.")
@click.option(
    "--limit", "-n", type=LIMIT, metavar="N", help="At most N; 50 for the table."
)
@json_option
def reports_command(
    everywhere: bool,
    project: str | None,
    since: str | None,
    until: str | None,
    outcome: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """List reports, the newest first.

    Outside a recorded project, it lists those of all projects.

    Example: session-recorder reports --all --since 7d --outcome failed
    """
    catch_up()
    with open_journal() as journal:
        found = journal.reports(
            limit=limit or (None if as_json else USUAL_LIMIT),
            outcome=outcome,
            since=since or "",
            until=until or "",
            keys=_keys_named(journal, project, everywhere),
        )
    rows = (
        (
            each.id[:8],
            clock.local_time(each.finished_at),
            each.outcome,
            _repository_of(each),
            each.title,
        )
        for each in found
    )
    is_filtered = project or since or until or outcome
    output.print_listing(
        as_json,
        as_json and list(_listed(found)),
        ("ID", "FINISHED", "OUTCOME", "PROJECT", "TASK"),
        rows,
        "No report matches these filters." if is_filtered else NO_REPORTS,
    )


def _keys_named(
    journal: Journal, text: str | None, everywhere: bool
) -> set[str] | None:
    """Of the repositories whose folder has this text, or else of this one. None is all."""
    known = [*journal.report_places(), *journal.places()]
    if text is None:
        here = projects.project_key(projects.current_project())
        is_here = not everywhere and any(key == here for _, key in known)
        return {here} if is_here else None
    wanted = text.casefold().rstrip("/") or "/"
    keys = {
        key
        for folder, key in known
        if wanted in folder.casefold() or wanted in projects.folder_of(key).casefold()
    }
    if Path(text).is_absolute() and Path(text).is_dir():
        keys.add(projects.project_key(text))
    return keys


def _repository_of(stored: StoredReport) -> str:
    return projects.name_of(stored.project_key) or Path(stored.project).name


def _listed(reports: list[StoredReport]) -> Iterator[Json]:
    places = {(each.project, each.project_key): each for each in reports if each.file}
    folders = {place: project_folder.prepare(each) for place, each in places.items()}
    for stored in reports:
        folder = folders.get((stored.project, stored.project_key))
        path = f"{folder}/{project_folder.REPORTS}/{stored.file}"
        yield {
            "id": stored.id,
            "session_id": stored.session_id,
            "project": stored.project,
            "started_at": stored.started_at,
            "finished_at": stored.finished_at,
            "outcome": stored.outcome,
            "path": path if stored.file else None,
            **stored.report,
        }


def _named(journal: Journal, name: str) -> StoredReport:
    """`latest` is this project's, if it has any."""
    if not ids.is_latest(name):
        return journal.report(name)
    here = journal.reports(project=str(projects.current_project()), limit=1)
    if found := here or journal.reports(limit=1):
        return found[0]
    raise RecorderError(NO_REPORTS)


@click.command("report")
@click.argument("id", default="latest")
@json_option
def report_command(id: str, as_json: bool) -> None:
    """Print one report; by default this project's latest.

    Example: session-recorder report 3f2a --json
    """
    from recorder.reports.rendering import report_markdown

    catch_up()
    with open_journal() as journal:
        stored = _named(journal, id)
    if stored.replaced_by not in ("", stored.id):
        click.echo(f"Report {stored.replaced_by[:8]} has replaced this one.", err=True)
    if as_json:
        print_json(stored.report)
    else:
        print_text(report_markdown(stored.report))


@click.command("digest")
@period_options
@click.option(
    "--branch",
    is_flag=False,
    flag_value="",
    help="Tell one branch's story, for a pull request. Without a name, the current one.",
)
@json_option
def digest_command(
    project: str | None,
    since: str | None,
    until: str | None,
    branch: str | None,
    as_json: bool,
) -> None:
    """Print what was done, as Markdown to paste.

    By default it covers the last day, in all projects.

    Example: session-recorder digest --since 7d
    """
    from recorder.reports import digests

    if branch == "" and not (branch := git.branch(projects.current_project())):
        raise RecorderError("no branch is checked out here. Name one after --branch.")
    if not (since or until or branch):
        since = clock.days_ago(1)
    catch_up()
    found = {}
    with open_journal() as journal:
        keys = _keys_named(journal, project, everywhere=not branch)
        for stored in _tasks(journal, keys, since or "", until or "~"):
            report, outcome = stored.report, stored.outcome or digests.RUNNING
            its_branch = report["context"].get("branch")
            if branch and not its_branch and not stored.outcome:
                its_branch = git.branch(stored.project)
            if not as_json:
                # They are most of a report, and no part of a digest.
                report |= {"artifacts": [], "skills": [], "error_message": ""}
            if not branch or its_branch == branch:
                place, when = _repository_of(stored), stored.finished_at
                found[stored.id] = digests.Item(stored.id, place, when, outcome, report)
    items = sorted(found.values(), key=lambda item: item.finished_at)
    exit = exit_to("file")
    if as_json:
        listed = [
            {"id": item.id, "outcome": item.outcome, **item.report}
            for item in items
            if item.is_news
        ]
        print_json(exit.json(listed))
    elif text := digests.branch_story(items) if branch else digests.stand_up(items):
        print_text(exit.text(text))
    elif branch:
        print_text(f"No work is recorded on the branch {branch}.")
    else:
        click.echo("No work is recorded in that time. --since 7d looks further back.")


def _tasks(
    journal: Journal, keys: Collection[str] | None, since: str, until: str
) -> Iterator[StoredReport]:
    """Those that have finished, and then those that are running, without an outcome."""
    period: Json = {"since": since, "until": until, "keys": keys, "limit": PAGE_SIZE}
    offset = 0
    while page := journal.reports(offset=offset, **period):
        yield from page
        offset += PAGE_SIZE
    for session in journal.open_sessions():
        key = session.project_key
        if session.tracker.state == "ACTIVE" and (keys is None or key in keys):
            # Most runs find none, and are spared the compiler's imports.
            from recorder.jobs.compiling import compiled, live_origin

            entries = journal.entries(session.id, session.task)
            stored = compiled(live_origin(session), key, entries)
            if since <= stored.finished_at < until:
                yield stored._replace(outcome="")


@click.command("amend")
@click.argument("id")
@click.option("--title", help="The title that it should have.")
@click.option("--outcome", type=OUTCOME, help="How the task really ended.")
def amend_command(id: str, title: str | None, outcome: str | None) -> None:
    """Correct a report's title or outcome, for good.

    The library follows, and so does a community that has the report.

    Example: session-recorder amend 3f2a --outcome failed
    """
    from recorder.community import outbox
    from recorder.jobs.compiling import Amendment
    from recorder.jobs.finishing import amend

    amendment = Amendment(outcome=outcome) if outcome else Amendment()
    if title is not None:
        if not 0 < len(title.strip()) <= TITLE_LIMIT:
            raise click.UsageError(f"A title has 1 to {TITLE_LIMIT} characters.")
        amendment["title"] = exit_to("record").line(title, TITLE_LIMIT)
    if not amendment:
        raise click.UsageError("Give --title, --outcome or both.")
    catch_up()
    with open_journal() as journal:
        stored = amend(journal, _named(journal, id).id, amendment)
    outbox.flush()
    print_text(f"Amended {stored.id[:8]}: {stored.title} ({stored.outcome})")


@click.command("validate")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def validate_command(files: tuple[Path, ...]) -> None:
    """Check files of reports against schema 1.5.0.

    Example: session-recorder validate .session-recorder/reports/*.json
    """
    from recorder.reports.validation import read_reports

    faults = 0
    for path in files:
        try:
            count = sum(1 for _ in read_reports(path))
        except RecorderError as error:
            faults += 1
            told = exit_to("file").text(str(error))
            click.echo(f"session-recorder: {told}", err=True)
        else:
            print_text(f"{path}: valid" + (f" ({count} reports)" if count > 1 else ""))
    sys.exit(1 if faults else 0)


@click.command("backfill")
@source_options
@json_option
def backfill_command(as_json: bool) -> None:
    """Turn past sessions into reports.

    It can be repeated, writes into no project, and submits nothing.

    Example: session-recorder backfill
    """
    from recorder.cli.history import ask_history
    from recorder.jobs.backfill import Result, backfill

    def compile_all(_history: object) -> Result:
        with output.progress_bar("Compiling reports") as progress:
            return backfill(progress)

    catch_up()
    done = ask_history(compile_all)
    if as_json:
        print_json(done._asdict())
        return
    click.echo(f"Backfill: {done.reports} reports from {done.sessions} past sessions.")
    if done.failures:
        advice = "`session-recorder status` says why"
        click.echo(f"{done.failures} more failed; {advice}.", err=True)
