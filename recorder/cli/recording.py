"""status, sync, pause, resume, note, done and brief."""

from itertools import islice

import click

from recorder import texts
from recorder.cli.output import json_option, print_json, print_text
from recorder.core import clock, ids
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.core.settings import Settings
from recorder.jobs import syncing
from recorder.live import briefing, draining, inbox
from recorder.live.journal import LiveSession, open_journal
from recorder.store import error_log, pauses
from recorder.store.projects import current_project, project_key

RECENT_BRIEFS = 10
JOINED = "{server}: {sent} sent, {waiting} waiting, {held} held for review, {refused} refused"
NO_HOOKS = "Hooks       none has fired yet. If you have used Claude Code since installing, run `session-recorder doctor`."
# Each kind of note: the type of its log line, and the key that takes the text.
NOTE_KINDS = {
    "decision": ("decision", "content"),
    "step": ("execution_step", "detail"),
    "finding": ("review_finding", "finding"),
    "summary": ("goal_updated", "content"),
}

session_option = click.option(
    "--session",
    metavar="ID",
    help="The session; by default the current or latest one here.",
)


def catch_up() -> None:
    """What each command of this kind does first. A broken settings file stops it."""
    Settings(current_project())
    syncing.sync()


@click.command("status")
@json_option
def status_command(as_json: bool) -> None:
    """Show what is being recorded here, and any recent faults.

    Example: session-recorder status --json
    """
    from recorder.installing import registration
    from recorder.jobs.impact import summary
    from recorder.jobs.status import status

    found = status(current_project())
    found["warnings"] = list(registration.warnings())
    if as_json:
        print_json(found)
        return
    session, community = found["session"], found["community"]
    print_text(
        texts.render(
            "status",
            **found,
            files=f"{found['folder']}\n{'':12}{found['folder_note']}".strip(),
            task=f"{session['state']}  {session['goal']}" if session else "none yet",
            told=summary(found["impact"]),
            auto="on" if found["auto_execute"] else "off",
            membership=JOINED.format(**community)
            if community["joined"]
            else "not joined; nothing leaves this machine",
        )
    )
    if found["recording"] == "on" and not found["hooks_have_fired"]:
        print_text(NO_HOOKS)
    for warning in found["warnings"]:
        print_text(f"Hooks       {warning}")
    for problem in found["problems"]:
        print_text(f"Setting     {problem}")
    for error in found["errors"]:
        print_text(f"Error       {error['ts']} {error['error']}")


@click.command("sync")
def sync_command() -> None:
    """Record what waits, send the outbox, and return when done.

    Example: session-recorder sync
    """
    from recorder.jobs import upkeep

    Settings(current_project())
    upkeep.in_foreground()


@click.command("pause")
def pause_command() -> None:
    """Stop recording, in all projects, until `resume`.

    Example: session-recorder pause
    """
    _drain()
    pauses.pause()
    click.echo(
        "Recording is paused in all projects, and this work will never be archived. `session-recorder resume` ends the pause."
    )


def _drain() -> None:
    """Neither a fault nor a slow job may keep the user from pausing or resuming."""
    with error_log.contained("catching up"), open_journal() as journal:
        draining.drain(journal)


@click.command("resume")
def resume_command() -> None:
    """Record again, after `pause`.

    Example: session-recorder resume
    """
    _drain()
    pauses.resume()
    click.echo("Recording is on.")


@click.command("note")
@click.argument("words", nargs=-1, metavar="[KIND] TEXT")
@click.option(
    "--type",
    "--kind",
    "kind",
    type=click.Choice(list(NOTE_KINDS), case_sensitive=False),
    help="The same as KIND.",
)
@click.option("--reason", help="Why a decision was taken.")
@click.option(
    "--rejected", multiple=True, metavar="OPTION=REASON", help="An alternative to it."
)
@click.option("--phase", help="A step's name.")
@click.option("--outcome", help="What came of a step.")
@click.option("--severity", help="How grave a finding is, such as high or low.")
@click.option("--resolution", help="What was done about it.")
@session_option
def note_command(
    words: tuple[str, ...],
    kind: str | None,
    rejected: tuple[str, ...],
    session: str | None,
    **options: str | None,
) -> None:
    """Add a decision, step, finding or summary to the task.

    KIND is decision (the default), step, finding, or summary, which replaces the
    report's task description.

    Example: session-recorder note decision "Keep prices in cents" --reason "floats drift"
    """
    from recorder.reports.notes import note_fields
    from recorder.text.json_text import whole_text

    if not kind and words and words[0].lower() in NOTE_KINDS:
        kind, words = words[0].lower(), words[1:]
    if not kind and len(words) > 1:
        _refuse_misspelt_kind(words[0])
    if not "".join(words).strip():
        raise RecorderError("the note is empty. Give its text; see `note --help`.")
    line_type, text_key = NOTE_KINDS[kind or "decision"]
    fields: Json = {name: whole_text(value) for name, value in options.items() if value}
    fields[text_key] = whole_text(" ".join(words))
    if kind == "step":
        fields.setdefault("phase", "Step")
    if rejected:
        pairs = (whole_text(each).partition("=") for each in rejected)
        fields["alternatives"] = [
            {"option": option, "rejected_reason": reason} for option, _, reason in pairs
        ]
    fields = note_fields(line_type, fields)
    live = _session_with_task(session)
    if pauses.OffRecord().paused:
        raise RecorderError("recording is paused. Run `session-recorder resume` first.")
    inbox.post(live.id, "Note", type=line_type, fields=fields, source="note")
    syncing.sync()
    click.echo("Noted.")


def _refuse_misspelt_kind(word: str) -> None:
    from difflib import get_close_matches

    if meant := get_close_matches(word.lower(), NOTE_KINDS, n=1, cutoff=0.75):
        raise RecorderError(
            f'"{word}" is no kind of note. Write "{meant[0]}", or quote the whole text.'
        )


@click.command("done")
@click.option("--failed", is_flag=True, help="The task did not succeed.")
@session_option
def done_command(failed: bool, session: str | None) -> None:
    """End the task, and compile its report.

    Example: session-recorder done --failed
    """
    from recorder.community import outbox

    live = _session_with_task(session)
    inbox.post(live.id, "Done", failed=failed)
    syncing.sync()
    with open_journal() as journal:
        reports = journal.reports(live.id, limit=1)
    if not reports:
        raise RecorderError("no report came of it. `session-recorder status` says why.")
    print_text(f"Report {reports[0].id} ({reports[0].outcome}): {reports[0].title}")
    outbox.flush()


def _session_with_task(wanted: str | None) -> LiveSession:
    catch_up()
    with open_journal() as journal:
        if wanted and not ids.is_latest(wanted):
            known = (each.id for each in journal.sessions())
            session = journal.session(journal.session_named(wanted, known))
        else:
            session = journal.session(syncing.current_session_id())
    if not session or not session.task:
        raise RecorderError(
            f"no task has been recorded in {current_project()}. Run this in a session's project."
        )
    if draining.is_excluded(session):
        raise RecorderError(
            f'{session.project} is excluded from recording. See "exclude" in your settings.'
        )
    return session


@click.command("brief")
@click.option("--recent", is_flag=True, help="The last ten sessions.")
@json_option
def brief_command(recent: bool, as_json: bool) -> None:
    """Print what a new session here is told of the last one.

    Example: session-recorder brief --recent
    """
    catch_up()
    with open_journal() as journal:
        project = current_project()
        key = project_key(project)
        sessions = (
            islice(briefing.briefed_sessions(journal, key), RECENT_BRIEFS)
            if recent
            else filter(None, [briefing.session_to_brief(journal, key, str(project))])
        )
        found = [(each, briefing.brief(journal, each)) for each in list(sessions)]
    if as_json:
        print_json(
            [{"session_id": session.id, "brief": text} for session, text in found]
        )
    elif found and recent:
        # The first line of a brief addresses the model.
        listed = (
            texts.render(
                "brief-listed",
                id=session.id[:8],
                when=clock.local_time(session.last_ts),
                rest=text.partition("\n")[2],
            )
            for session, text in found
        )
        print_text("\n\n".join(listed))
    elif found:
        print_text(found[0][1])
    else:
        click.echo("No session has been recorded in this project yet.")
