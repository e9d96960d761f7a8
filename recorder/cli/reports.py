"""reports, report, amend, validate and backfill."""

import sys
from pathlib import Path

import click

from recorder.cli.output import (
    OUTCOME,
    json_option,
    print_json,
    print_table,
    print_text,
    progress_bar,
)
from recorder.cli.recording import catch_up
from recorder.cli.session_options import LIMIT, period_options, source_options
from recorder.core import clock, ids
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.live import project_folder
from recorder.live.journal import Journal, StoredReport, open_journal
from recorder.store.known_secrets import exit_to
from recorder.store.projects import (
    Place,
    current_project,
    folder_of,
    name_of,
    project_key,
)

USUAL_LIMIT = 50
TITLE_LIMIT = 480


def keys_named(journal: Journal, text: str | None, everywhere: bool) -> set[str] | None:
    """Of the repositories whose folder has this text, or else of this one. None is all."""
    known = [*journal.report_places(), *journal.places()]
    if text is None:
        here = project_key(current_project())
        is_here = not everywhere and any(key == here for _, key in known)
        return {here} if is_here else None
    wanted = text.casefold().rstrip("/") or "/"
    keys = {
        key
        for folder, key in known
        if wanted in folder.casefold() or wanted in folder_of(key).casefold()
    }
    return (
        keys | {project_key(text)}
        if Path(text).is_absolute() and Path(text).is_dir()
        else keys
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
            keys=keys_named(journal, project, everywhere),
        )
    if as_json:
        places = {(each.project, each.project_key) for each in found if each.file}
        folders = {place: project_folder.prepare(Place(*place)) for place in places}
        print_json(
            [
                _listed(each, folders.get((each.project, each.project_key)))
                for each in found
            ]
        )
    elif found:
        rows = [
            (
                each.id[:8],
                clock.local_time(each.finished_at),
                each.outcome,
                name_of(each.project_key) or Path(each.project).name,
                each.title,
            )
            for each in found
        ]
        print_table([("ID", "FINISHED", "OUTCOME", "PROJECT", "TASK"), *rows])
    elif project or since or until or outcome:
        click.echo("No report matches these filters.")
    else:
        click.echo(
            "No reports yet. `session-recorder backfill` makes them from past sessions."
        )


def _listed(stored: StoredReport, folder: Path | None) -> Json:
    path = f"{folder}/{project_folder.REPORTS}/{stored.file}"
    return {
        "id": stored.id,
        "session_id": stored.session_id,
        "project": stored.project,
        "started_at": stored.started_at,
        "finished_at": stored.finished_at,
        "outcome": stored.outcome,
        "path": path if stored.file else None,
        **stored.report,
    }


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
        here = journal.reports(project=str(current_project()), limit=1)
        stored = here[0] if here and ids.is_latest(id) else journal.report(id)
    if stored.replaced_by not in ("", stored.id):
        click.echo(f"Report {stored.replaced_by[:8]} has replaced this one.", err=True)
    if as_json:
        print_json(stored.report)
    else:
        print_text(report_markdown(stored.report))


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
        here = journal.reports(project=str(current_project()), limit=1)
        stored = amend(
            journal, here[0].id if here and ids.is_latest(id) else id, amendment
        )
    outbox.flush()
    print_text(f"Amended {stored.id[:8]}: {stored.title} ({stored.outcome})")


@click.command("validate")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def validate_command(files: tuple[Path, ...]) -> None:
    """Check files of reports against schema 1.5.0.

    Example: session-recorder validate .session-recorder/reports/*.json
    """
    from recorder.reports.validation import read_reports
    from recorder.store.known_secrets import redactor

    faults = 0
    for path in files:
        try:
            count = sum(1 for _ in read_reports(path))
        except RecorderError as error:
            faults += 1
            click.echo(f"session-recorder: {redactor().redact(str(error))}", err=True)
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
    from recorder.cli.history import caught_up
    from recorder.jobs.backfill import backfill

    catch_up()
    with (
        caught_up(),
        progress_bar("Compiling reports") as progress,
    ):
        result = backfill(progress)
    if as_json:
        print_json(result._asdict())
        return
    click.echo(
        f"Backfill: {result.reports} reports from {result.sessions} past sessions."
    )
    if result.failures:
        click.echo(
            f"{result.failures} more failed; `session-recorder status` says why.",
            err=True,
        )
