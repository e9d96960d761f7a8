"""PostToolUseFailure: give the model the known fix for this error, once."""

from recorder.core.events import Json, ToolCall
from recorder.flows import consent
from recorder.hooks.response import Response
from recorder.recording.inbox import Delivery
from recorder.recording.journal import lasting_journal
from recorder.solutions import fixes
from recorder.sources.hook_payloads import event_of, text_of
from recorder.store.known_secrets import redactor


def handle(delivery: Delivery, payload: Json) -> Response:
    response = Response()
    call = event_of(payload, delivery.ts)
    if not isinstance(call, ToolCall) or call.result != "failed":
        return response
    fix = fixes.lookup(text_of(call.input, "command"), call.output, redactor())
    if not fix or not consent.allows(delivery, payload):
        return response
    journal = lasting_journal()
    with journal.transaction():
        given = journal.fact(delivery.session_id, "fixes given") or []
        if fix.id not in given:
            journal.set_fact(delivery.session_id, "fixes given", [*given, fix.id])
            response.context.append(fix.message)
    return response
