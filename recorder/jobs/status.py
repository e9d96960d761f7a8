"""How things stand, for one project."""

from pathlib import Path

from recorder import __version__
from recorder.behaviour.preferences import Preferences
from recorder.community import outbox
from recorder.core import places
from recorder.core.events import Json
from recorder.core.settings import Settings
from recorder.jobs import syncing
from recorder.jobs.impact import impact
from recorder.library.solutions import open_library
from recorder.live import auto_execute, inbox, project_folder
from recorder.live.journal import open_journal
from recorder.store import error_log
from recorder.store.pauses import OffRecord
from recorder.store.projects import place_of, project_key, settings_for

ERRORS_SHOWN = 5


def status(project: Path) -> Json:
    settings = Settings(project)
    preferences = Preferences()
    with error_log.contained("catching up"):
        syncing.sync()
    recording = "paused" if OffRecord().paused else "on"
    if settings_for(project).excludes(project):
        recording = "excluded"
    with open_journal() as journal, open_library() as library:
        live = journal.session(syncing.current_session_id())
        state = live.tracker if live else None
        folder, folder_note = project_folder.described(live or place_of(project))
        return {
            "version": __version__,
            "recording": recording,
            "hooks_have_fired": journal.has_sessions(),
            "project": str(project),
            "folder": folder,
            "folder_note": folder_note,
            "store": str(places.store()),
            "session": state
            and {
                "id": state.id,
                "state": state.state,
                "turn": state.turn,
                "goal": state.goal,
            },
            "reports": journal.count_reports(project_key(project)),
            "library": library.count(),
            "impact": impact(journal, project_key(project))["totals"],
            "waiting": len(inbox.names()),
            "auto_execute": bool(
                auto_execute.scope(journal, live.id if live else "", preferences)
            ),
            "community": outbox.overview(project),
            "problems": settings.problems,
            "errors": error_log.recent(ERRORS_SHOWN),
        }
