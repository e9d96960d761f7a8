"""A command has failed: give the model the known fix for its error, once."""

from recorder.agents.registry import action_of
from recorder.core.actions import Run
from recorder.core.events import ToolCall
from recorder.core.hooks import Hook, Response
from recorder.library.fixes import known
from recorder.live import exclusion, hints, ledger
from recorder.live.journal import lasting_journal
from recorder.store.projects import may_be_told, project_key


def handle(hook: Hook) -> Response:
    call = hook.event
    if not isinstance(call, ToolCall) or call.result != "failed" or not known.exists():
        return Response()
    action = action_of(call)
    if not isinstance(action, Run) or not may_be_told(hook.scripted):
        return Response()
    key = project_key(hook.project)
    hint = hints.for_error(hook.project, key, call.output, action.command)
    if not hint or not exclusion.allows(hook):
        return Response()
    journal = lasting_journal()
    with journal.transaction():
        if not hints.is_news(journal, hook.session_id, hint):
            return Response()
        ledger.record(journal, hook.session_id, "hint", hint.text, **hint.about)
    return Response(hint.text, hint.about["notice"])
