"""Whether a hook's event may be recorded, or acted on."""

import re
from contextlib import suppress

from recorder.agents import paths
from recorder.agents.registry import action_of
from recorder.agents.secrets import secrets_in
from recorder.core.actions import Delegate, Other, Run
from recorder.core.events import Event, Prompt, Reply, ToolCall
from recorder.core.hooks import Hook
from recorder.core.settings import Settings
from recorder.live import project_folder, reach
from recorder.live.journal import LiveSession
from recorder.store import projects
from recorder.store.pauses import OffRecord
from recorder.store.projects import project_key, settings_for
from recorder.store.remembered import Remembered


def is_hidden(
    off_record: OffRecord, settings: Settings, project: str, hook: Hook
) -> bool:
    return (
        off_record.paused
        or hook.saves_nothing
        or off_record.covers(hook.session_id, hook.ts)
        or settings.excludes(project)
        or settings.excludes(hook.cwd)
    )


def allows(hook: Hook) -> bool:
    off_record = OffRecord()
    # An automatic answer is logged with its question, which may retell paused work.
    if hook.asking and off_record.covers(hook.session_id, "", hook.prompt_id):
        return False
    settings = settings_for(hook.project)
    if isinstance(hook.event, ToolCall) and paths.is_excluded(
        hook.event, hook.cwd or hook.project, settings
    ):
        return False
    return not is_hidden(off_record, settings, hook.project, hook)


class Screen:
    """Stands between a session's events and its tracker."""

    def __init__(self, session: LiveSession, settings: Settings) -> None:
        self._session = session
        self._settings = settings
        self.remembered = Remembered(session.id)

    def admitted(self, event: Event, cwd: str) -> Event | None:
        """None for a call on an excluded path. The answers of its turn retell it, and so
        lose their text."""
        session, cwd = self._session, cwd or self._session.project
        match event:
            case Prompt(origin="notification"):
                if session.withholding:
                    event = event.replaced(text="")
            case Prompt():
                session.withholding &= event.queued
                session.withholding |= paths.is_excluded(event, cwd, self._settings)
            case ToolCall() if paths.is_excluded(event, cwd, self._settings):
                session.withholding = True
                reach.mark(session, reach.HIDDEN)
                return None
            case ToolCall():
                _follow_clone(session, event)
                reach.follow(session, event, cwd)
                match session.withholding and action_of(event):
                    case Delegate():
                        input = event.input | {"prompt": ""}
                        event = event.replaced(input=input, output="", response={})
                    case Other(bookkeeping=True):
                        # A subagent's answer, or more of a command's output.
                        return None
            case Reply() if session.withholding:
                return event.replaced(text="")
        secrets = secrets_in([event], session.project)
        self.remembered.learn([event], secrets)
        return self.remembered.cleaned(event)


def _follow_clone(session: LiveSession, call: ToolCall) -> None:
    """A session that clones a repository into its own folder goes on as that one's."""
    action = action_of(call)
    if isinstance(action, Run) and re.search(r"\b(?:git|repo) clone ", action.command):
        seen = projects.sightings().by_key.get(session.project_key, [])
        if seen and seen[-1].kind == "plain":
            earlier = project_folder.locate(session)
            session.project_key = project_key(session.project)
            with suppress(OSError):
                earlier.rename(project_folder.locate(session))
