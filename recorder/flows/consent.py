"""Whether a hook's event may be recorded, or acted on."""

import os
from pathlib import Path

from recorder.core.events import Json
from recorder.core.settings import Settings
from recorder.recording.inbox import Delivery
from recorder.sources.hook_payloads import text_of
from recorder.store.off_record import OffRecord


def project_of(delivery: Delivery, payload: Json) -> str:
    project = delivery.environment["CLAUDE_PROJECT_DIR"] or text_of(payload, "cwd")
    return os.path.normpath(project or "unknown")


def is_hidden(
    off_record: OffRecord,
    settings: Settings,
    project: str,
    delivery: Delivery,
    payload: Json,
) -> bool:
    return (
        off_record.paused
        or off_record.covers(delivery.session_id, delivery.ts)
        or settings.excludes(project)
        or settings.excludes(text_of(payload, "cwd"))
    )


def allows(delivery: Delivery, payload: Json) -> bool:
    project = project_of(delivery, payload)
    settings = Settings(Path(project), lenient=True)
    return not is_hidden(OffRecord(), settings, project, delivery, payload)
