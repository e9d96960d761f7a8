"""One session for reading, without paused, excluded or forgotten work.

The client's own file is read where it tells the whole story, which spares indexing it.
"""

from contextlib import suppress

from recorder.agents import discovery, reading, registry
from recorder.agents.files import SessionFiles
from recorder.agents.secrets import warming_up
from recorder.agents.transcript import Transcript
from recorder.core import ids
from recorder.history.archive import folders as archive
from recorder.history.archive.admission import Admission
from recorder.history.archive.filtering import marked_turns
from recorder.history.archive.reading import add_long_outputs, remove_remembered
from recorder.history.sessions import open_history
from recorder.store.files import is_read_only
from recorder.store.pauses import OffRecord
from recorder.store.projects import settings_for


def find(name: str, homes: discovery.Homes) -> SessionFiles | None:
    """The files of the one session whose id begins with `name`; else None."""
    found = discovery.discover(homes)
    known = {files.id for files in found}.union(archive.session_ids())
    matching = [] if ids.is_latest(name) else ids.matching(name, known)
    return next((files for files in found if [files.id] == matching), None)


def read_directly(files: SessionFiles) -> Transcript | None:
    """None where only the archive can tell: it filters pauses, and keeps what was lost."""
    agent = registry.agent(files.agent)
    is_partial = agent.forks_share_files or agent.rewind_deletes or files.parent_id
    if is_partial or not files.paths[0].is_file():
        return None
    with warming_up(files.paths[0]):
        transcript = reading.read(files)
    off_record = OffRecord()
    marked = marked_turns(off_record)
    if (
        transcript.parent_id in off_record.sessions
        or off_record.touches(files.id, transcript.started_at, transcript.ended_at)
        or any(event.prompt_id in marked for event in transcript.events)
        or is_excluded(transcript.project)
        or (not transcript.project and settings_for("").has_exclusions)
        or Admission().excluded(files, transcript)
        or _archive_has_more(transcript)
    ):
        return None
    # A subagent may have seen a secret for what it is, and told only its value.
    for subagent in agent.subagents(files):
        with suppress(OSError):
            remove_remembered(reading.read(subagent))
    add_long_outputs(transcript, agent.outputs_folder(files))
    remove_remembered(transcript)
    return transcript


def read_session(session_id: str, files: SessionFiles | None) -> Transcript | None:
    """`files` may be gone. None if nothing of the session is on record."""
    # Once a session is in the history, only what it gained has to be read.
    is_taken_in = archive.folder_of(session_id).exists() and not is_read_only()
    if files and not is_taken_in and (transcript := read_directly(files)):
        return transcript
    if files and files.paths[0].is_file():
        from recorder.history.indexing import archive_session

        archive_session(files)
        session_id = files.id
    if not archive.versions(session_id):
        return None
    with open_history() as history:
        return history.load(session_id) if history.get(session_id) else None


def is_excluded(project: str) -> bool:
    return settings_for(project).excludes(project)


def _archive_has_more(transcript: Transcript) -> bool:
    versions = archive.versions(transcript.id)
    if len(versions) != 1:
        return bool(versions)
    with open_history() as history:
        stored = history.get(transcript.id)
    return bool(stored and stored.events > len(transcript.events))
