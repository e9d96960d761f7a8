"""Saving a session as Markdown: one file for each, brought up to date."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from recorder.agents.discovery import session_files
from recorder.agents.transcript import Transcript
from recorder.core import clock, places
from recorder.core.errors import RecorderError
from recorder.core.events import Event, Prompt, Reply, ToolCall
from recorder.core.settings import Settings
from recorder.history.exporting import Selection
from recorder.history.loading import is_excluded, read_session
from recorder.history.markdown import saved
from recorder.history.markdown.document import Document
from recorder.store import error_log
from recorder.store.files import file_name
from recorder.store.known_secrets import exit_to, redactor
from recorder.store.locks import locked
from recorder.store.pauses import OffRecord
from recorder.store.remembered import Remembered

PROJECT_NAME_LIMIT = 40


def save_transcript(
    session_id: str,
    transcript_path: Path,
    settings: Settings,
    pending: Sequence[Event] = (),
    *,
    agent: str,
    lenient: bool,
) -> Path | None:
    """`pending` are the last events that hooks saw, which the transcript may still lack.

    None if nothing is on record. With `lenient`, a fault in the settings or a template
    is logged, and the default serves.
    """
    source = None
    if transcript_path.name:
        source = session_files(transcript_path, agent, session_id)
    transcript = read_session(session_id, source)
    is_lost = not transcript or not transcript.events
    if is_lost and (earlier := [*filter(Path.is_file, saved.files_of(session_id))]):
        # One turn must not replace the whole session.
        return earlier[0]
    transcript = transcript or Transcript(id=session_id, agent=agent)
    transcript.project = transcript.project or str(settings.project or "")
    off_record, remembered = OffRecord(), Remembered(session_id)
    on_record = [
        remembered.cleaned(event)
        for event in pending
        if not off_record.covers(session_id, event.ts, event.prompt_id)
    ]
    transcript.events = _with_pending(transcript.events, on_record)
    return write_transcript(transcript, transcript_path, settings, lenient=lenient)


def write_transcript(
    transcript: Transcript, source: Path | None, settings: Settings, *, lenient: bool
) -> Path | None:
    folders = (transcript.project, str(settings.project or ""))
    if not transcript.events or any(map(is_excluded, folders)):
        return None
    transcript.started_at = transcript.started_at or transcript.events[0].ts
    document = Document(transcript, Selection(thinking=True), exit_to("file"), source)
    # Each attempt gives up one more of the user's choices.
    default_folder = places.settings_folder() / "transcripts"
    attempts = [
        (settings.output_dir, settings.template, settings.tools_dir),
        (settings.output_dir, "default", None),
        (default_folder, "default", None),
    ]
    *fallible, last = dict.fromkeys(attempts if lenient else attempts[:1])
    with locked(saved.LOCK):
        if transcript.id in OffRecord().sessions:
            return None
        for attempt in fallible:
            try:
                return _write(document, settings, *attempt)
            except (RecorderError, OSError) as error:
                error_log.record(
                    f"saving the transcript: {error} The default was used."
                )
        return _write(document, settings, *last)


def _write(
    document: Document,
    settings: Settings,
    folder: Path,
    template: str,
    tools_dir: Path | None,
) -> Path:
    _refuse_link_out_of_project(folder, settings.project)
    transcript = document.transcript
    earlier = (path for path in saved.files_of(transcript.id) if path.parent == folder)
    path = next(earlier, folder / _name(transcript))
    with saved.writing(transcript.id, path) as file:
        document.write(file, template, tools_dir)
    return path


def _refuse_link_out_of_project(folder: Path, project: Path | None) -> None:
    """`./transcripts` in the user's settings may be a cloned repository's symlink."""
    if not project or places.settings_folder().is_relative_to(project):
        return
    written_inside = Path(os.path.abspath(folder)).is_relative_to(project)
    real = Path(os.path.realpath(folder))
    if written_inside and not real.is_relative_to(os.path.realpath(project)):
        raise RecorderError(
            f"{folder} is a link that leads out of the project. "
            "Remove the link, or set output_dir to the real folder."
        )


def _name(transcript: Transcript) -> str:
    day = clock.timestamp(clock.seconds(transcript.started_at))[:10]
    project = redactor().redact(Path(transcript.project).name)[:PROJECT_NAME_LIMIT]
    label = "".join(letter if letter.isalnum() else "-" for letter in project)
    parts = (
        day if transcript.started_at else "",
        label.strip("-"),
        file_name(transcript.id),
    )
    return "-".join(filter(None, parts)) + ".md"


def _with_pending(written: list[Event], pending: Sequence[Event]) -> list[Event]:
    """The client writes its transcript late, so hooks may know calls and texts that it lacks."""
    if not pending:
        return written
    events = list(written)
    calls = {
        event.call_id: place
        for place, event in enumerate(events)
        if isinstance(event, ToolCall)
    }
    turn = _turn_of(events, pending)
    # Texts repeat ("yes", "Done."), so they count only within that turn.
    said = Counter(_saying(event) for event in events[turn:])
    missing: list[Event] = []
    for event in pending:
        if isinstance(event, ToolCall) and event.call_id in calls:
            place = calls[event.call_id]
            known = events[place]
            if isinstance(known, ToolCall) and known.result == "unanswered":
                events[place] = event.replaced(
                    ts=known.ts, result_ts=event.ts, status=known.status
                )
        elif isinstance(event, ToolCall):
            missing.append(event)
        elif said[saying := _saying(event)]:
            said[saying] -= 1
        elif saying[1] and not _is_part_of_reply(event, events[turn:]):
            missing.append(event)
    return events + missing


def _turn_of(events: list[Event], pending: Sequence[Event]) -> int:
    """Where the turns of the pending events begin in the transcript."""
    turns = {event.prompt_id for event in pending} - {""}
    for place, event in enumerate(events):
        if event.prompt_id in turns:
            return place
    # Older clients give a turn no id, or none that hooks see.
    prompts = [
        place
        for place, event in enumerate(events)
        if isinstance(event, Prompt) and not event.queued
    ]
    if not prompts or (
        turns and events[prompts[-1]].prompt_id != events[prompts[-1]].id
    ):
        return len(events)
    return prompts[-1]


def _saying(event: Event) -> tuple[type, str]:
    is_text = isinstance(event, Prompt | Reply)
    return type(event), "".join(getattr(event, "text", "").split()) if is_text else ""


def _is_part_of_reply(event: Event, turn: list[Event]) -> bool:
    """A hook joins the blocks of a reply, which the transcript keeps apart."""
    replies = "".join(_saying(each)[1] for each in turn if isinstance(each, Reply))
    return isinstance(event, Reply) and _saying(event)[1] in replies
