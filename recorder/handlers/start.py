"""A session starts: the standing note, and what the model should know of earlier work."""

from collections.abc import Iterator
from contextlib import contextmanager

from recorder import texts
from recorder.behaviour.preferences import Preferences
from recorder.core.events import SessionStarted
from recorder.core.hooks import Hook, Response
from recorder.live import auto_execute, briefing, exclusion, hints, inbox, ledger
from recorder.live.journal import Journal, lasting_journal
from recorder.store import error_log
from recorder.store.database import PASSING_FAULTS, is_damage
from recorder.store.known_secrets import exit_to
from recorder.store.projects import may_be_told, project_key, settings_for

LEVELS_AT_START = 6
CAUSE_LIMIT = 400
LASTING_NOTICE = (
    'Auto-execute is on. Say "manual mode" to switch it off for this session,'
    " or run `session-recorder auto off`."
)


def handle(hook: Hook) -> Response:
    response = Response(leaves_work=True)
    with _telling_of_faults(response):
        if exclusion.allows(hook):
            _welcome(hook, response)
    return response


@contextmanager
def _telling_of_faults(response: Response) -> Iterator[None]:
    """What ails the machine or the settings stops the worker too, which can tell nobody."""
    try:
        yield
    except Exception as error:
        error_log.record_exception("starting a session", error)
        # The worker sets a damaged database aside.
        if isinstance(error, PASSING_FAULTS) and not is_damage(error):
            response.notice = _one_line("is not recording", error)


def _one_line(trouble: str, cause: object) -> str:
    return (
        f"session-recorder {trouble}: {exit_to('file').line(str(cause), CAUSE_LIMIT)}"
    )


def _welcome(hook: Hook, response: Response) -> None:
    settings = settings_for(hook.project)
    source = hook.event.source if isinstance(hook.event, SessionStarted) else ""
    if settings.broken_files and source != "compact":
        response.notice = _one_line("ignores a settings file", settings.broken_files[0])
    response.context.append(texts.render("standing-note"))
    if settings.adapt_to_expertise:
        response.context.append(texts.render("standing-expertise"))
        with error_log.contained("reading the preferences"):
            response.context.append(_stated_levels())
    journal = lasting_journal()
    with _telling_of_faults(response):
        _catch_up(journal, hook)
    with error_log.contained("telling of earlier work"):
        response.context.append(_earlier_work(journal, hook, source))
    # A fork and a resumed session still have what they were told.
    if source not in ("fork", "resume") and may_be_told(hook.scripted):
        with error_log.contained("warning of known errors"):
            key = project_key(hook.project)
            response.context.append(
                hints.warnings(journal, hook.session_id, key, hook.project)
            )
    with error_log.contained("reading the preferences"):
        if scope := auto_execute.scope(journal, hook.session_id, Preferences()):
            response.context.append(texts.render("auto-on", scope=f"for this {scope}"))
            if source != "compact":
                response.notice = response.notice or LASTING_NOTICE


def _stated_levels() -> str:
    """Mail would come too late for an answer that needs no tool."""
    latest = list(Preferences().expertise.items())[-LEVELS_AT_START:]
    levels = "; ".join(f"{domain}: {level}" for domain, level in latest)
    return levels and texts.render("standing-levels", levels=levels)


def _catch_up(journal: Journal, hook: Hook) -> None:
    """Mostly the worker has left nothing but this very start, which can wait."""

    def bears_on_us(other: inbox.Delivery) -> bool:
        return (
            other.session_id == hook.session_id
            or hook.project in other.environment.values()
        )

    session = journal.session(hook.session_id)
    # The start settles a turn that is undecided, whose work the recovery needs.
    is_undecided = session and session.tracker.turn_stage == "undecided"
    waiting = [other.session_id for other in inbox.waiting() if bears_on_us(other)]
    if is_undecided or waiting not in ([], [hook.session_id]):
        from recorder.live import draining

        draining.drain(journal, bears_on_us)


def _earlier_work(journal: Journal, hook: Hook, source: str) -> str:
    session = journal.session(hook.session_id)
    # Copilot CLI runs this hook beside that of the first prompt, which may be ahead.
    if session and session.task and source != "startup":
        # The model may have lost what it was told before.
        journal.set_fact(session.id, auto_execute.LEVELS_TOLD, {})
        text = briefing.recovery(journal, session)
        ledger.record(journal, session.id, "recovery", text)
        return text
    if source == "fork" or not may_be_told(hook.scripted):
        return ""
    earlier = briefing.session_to_brief(
        journal, project_key(hook.project), hook.project
    )
    if not earlier or earlier.id == hook.session_id:
        return ""
    text = briefing.brief(journal, earlier)
    ledger.record(journal, hook.session_id, "brief", text, origin_session=earlier.id)
    return text
