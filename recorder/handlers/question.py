"""A call is about to be made.

While auto-execute is on, a question to the user is turned back to the model once. A
command comes here only if it may pack the project, and must find no link to follow.
"""

from pathlib import Path

from recorder import texts
from recorder.agents.registry import action_of
from recorder.behaviour.preferences import Preferences
from recorder.core.actions import Ask, Run
from recorder.core.hooks import Hook, Response
from recorder.live import auto_execute, draining, exclusion, project_folder
from recorder.live.journal import lasting_journal


def handle(hook: Hook) -> Response:
    response = Response(leaves_work=True)
    ask = action_of(hook.asking) if hook.asking else None
    if isinstance(ask, Run):
        project_folder.hide(Path(hook.project, project_folder.LINK))
        # A worker would bring it back.
        return Response()
    # What cannot be logged is not done.
    if not isinstance(ask, Ask) or not ask.questions or not exclusion.allows(hook):
        return response
    journal = lasting_journal()
    # The prompt that switches may still be waiting for the worker.
    draining.drain(journal, lambda other: other.session_id == hook.session_id)
    is_on = auto_execute.scope(journal, hook.session_id, Preferences())
    if is_on and auto_execute.turns_back(journal, hook.session_id, ask):
        response.refusal = texts.render("auto-turned-back")
    return response
