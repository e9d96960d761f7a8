"""`recall`, `export` and `save-transcript`."""

import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any, BinaryIO

import click

from recorder.agents.discovery import running_session_id, session_files
from recorder.agents.transcript import Transcript
from recorder.cli.output import print_text
from recorder.cli.session_options import homes, source_options
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.core.settings import Settings
from recorder.history import loading
from recorder.history.exporting import Selection, write_json
from recorder.redaction.exits import Exit
from recorder.store.files import replacing
from recorder.store.known_secrets import exit_to, redactor, remember_environment
from recorder.store.projects import PROJECT_VARIABLE, current_project
from recorder.store.remembered import keeps_secrets
from recorder.text import json_text

SELECTION_HELP = {
    "branches": "Include rewound messages.",
    "main_only": "Leave out compacted messages.",
    "thinking": "Include the model's thinking.",
    "no_tools": "Leave out tool calls and results.",
    "compacted_only": "Only what compaction hid.",
}
BUDGET = 12_000
PAYLOAD_LIMIT = 1_000_000
# A caller may leave stdin open and write nothing to it.
STDIN_SECONDS = 3


def selection_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives `selection`."""

    @wraps(command)
    def with_selection(**values: Any) -> Any:
        selection = Selection(*map(values.pop, Selection._fields))
        if selection.main_only and selection.compacted_only:
            raise RecorderError(
                "--main-only leaves out what --compacted-only asks for. Give one of them."
            )
        return command(selection=selection, **values)

    for name, text in reversed(SELECTION_HELP.items()):
        click.option(f"--{name.replace('_', '-')}", is_flag=True, help=text)(
            with_selection
        )
    return with_selection


template_option = click.option(
    "--template", metavar="NAME|FILE", help="default, brief, or a template of your own."
)
tools_option = click.option(
    "--tools-dir", metavar="DIR", help="A folder of templates for single tools."
)


@click.command("export")
@click.argument("name", metavar="[ID]", default="latest")
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "json"], case_sensitive=False),
    help="md, unless the output file ends in .json.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write to this file.",
)
@selection_options
@click.option("--no-redact", is_flag=True, help="Keep secrets in the text.")
@template_option
@tools_option
@source_options
def export_command(
    name: str,
    form: str | None,
    output: Path | None,
    selection: Selection,
    no_redact: bool,
    **flags: str | None,
) -> None:
    """Print a session as Markdown or JSON, with secrets removed.

    Example: session-recorder export latest --thinking -o session.md
    """
    settings = _settings(current_project(), flags)
    transcript, source = _load(name, verbatim=no_redact)
    cleaner = Exit("file", None if no_redact else redactor())
    form = form or ("json" if output and output.suffix.lower() == ".json" else "md")
    with destination(output) as file:
        if form == "json":
            write_json(file, transcript, selection, cleaner)
        else:
            from recorder.history.markdown.document import Document

            document = Document(transcript, selection, cleaner, source)
            document.write(file, settings.template, settings.tools_dir)


@click.command("save-transcript")
@click.argument("name", metavar="[ID]", required=False)
@template_option
@click.option("--output-dir", metavar="DIR", help="Save the file in this folder.")
@tools_option
@source_options
def save_transcript_command(name: str | None, **flags: str | None) -> None:
    """Save a session as Markdown, as a compaction does.

    It prints the file's path. Without an ID it reads a hook's JSON from stdin, or takes the current session.

    Example: session-recorder save-transcript latest --template brief
    """
    from recorder.history.markdown.saving import save_transcript, write_transcript

    if not name and (payload := _hook_payload()):
        remember_environment()
        source = Path(payload["transcript_path"]).expanduser().absolute()
        project = os.environ.get(PROJECT_VARIABLE) or payload.get("cwd")
        settings = _settings(Path(str(project or Path.cwd())).absolute(), flags)
        if not source.is_file():
            raise RecorderError(
                f"there is no transcript at {source}. Check transcript_path."
            )
        files = session_files(source)
        save = partial(save_transcript, files.id, source, settings, agent=files.agent)
        try:
            path = save(lenient=False)
        except RecorderError as error:
            # A hook's payload comes only once, so the transcript is saved all the same.
            path = save(lenient=True)
            raise RecorderError(f"{error} The default wrote {path}.") from None
    else:
        transcript, found = _load(name or running_session_id() or "latest")
        own = Path(transcript.project)
        project_folder = (
            own if own.is_absolute() and os.path.isdir(own) else current_project()
        )
        path = write_transcript(
            transcript, found, _settings(project_folder, flags), lenient=False
        )
    if not path:
        raise RecorderError(
            "nothing was saved: the session is empty, paused, excluded or forgotten. See `session-recorder status`."
        )
    print_text(str(path))


@click.command("recall")
@click.argument("topic", nargs=-1)
@click.option("--session", metavar="ID", help="Another session than the current one.")
@click.option(
    "--budget",
    metavar="CHARACTERS",
    type=click.IntRange(500, 1_000_000),
    default=BUDGET,
    show_default=True,
    help="Print at most so much.",
)
@source_options
def recall_command(topic: tuple[str, ...], session: str | None, budget: int) -> None:
    """Print what compaction hid from the current session.

    Example: session-recorder recall connection pool
    """
    from recorder.cli.history import caught_up, session_named
    from recorder.history.recall import recall

    name, folder = session or running_session_id(), str(current_project())
    with caught_up() as history:
        found = session_named(history, name) if name else history.latest_in(folder)
        if not found:
            raise RecorderError(
                f"no session has run in {folder}. Name one with --session."
            )
        print_text(
            recall(history, found.id, " ".join(topic), budget - 1, exit_to("file"))
        )


def _settings(project: Path, flags: dict[str, str | None]) -> Settings:
    folder = flags.get("tools_dir")
    settings = Settings(project, flags=flags)
    if folder and not settings.tools_dir.is_dir():
        raise RecorderError(f"{settings.tools_dir} is no folder. Correct --tools-dir.")
    for problem in settings.problems:
        click.echo(f"session-recorder: {redactor().redact(problem)}", err=True)
    return settings


def _load(name: str, *, verbatim: bool = False) -> tuple[Transcript, Path | None]:
    files = loading.find(name, homes())
    source = files.paths[0] if files else None
    if files and not verbatim and (transcript := loading.read_directly(files)):
        return transcript, source
    from recorder.cli.history import caught_up, session_named

    with caught_up() as history:
        # Only now, since the index must not get the secrets. The archive has them, as
        # it has the images.
        keeps_secrets.set(verbatim)
        return history.load(session_named(history, name).id, verbatim), source


def _hook_payload() -> Json | None:
    if (
        not sys.stdin
        or sys.stdin.isatty()
        or not select.select([sys.stdin], [], [], STDIN_SECONDS)[0]
    ):
        return None
    raw = sys.stdin.buffer.read(PAYLOAD_LIMIT)
    if not raw.strip():
        return None
    try:
        payload = json_text.loads(raw)
    except ValueError:
        payload = None
    if not isinstance(payload, dict) or not isinstance(
        payload.get("transcript_path"), str
    ):
        raise RecorderError(
            'stdin is not a hook\'s JSON with "transcript_path" (1 MB at most). Pass that, or give an ID.'
        )
    return payload


@contextmanager
def destination(output: Path | None) -> Iterator[BinaryIO]:
    if not output or str(output) == "-":
        yield sys.stdout.buffer
    elif output.is_relative_to("/dev") or output.is_fifo():
        # A device or a pipe is written to, not replaced.
        with output.open("wb") as stream:
            yield stream
    else:
        with replacing(output.expanduser().absolute()) as file:
            yield file
