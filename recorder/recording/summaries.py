"""A task's digest, as the rolling summary, as recovery after a compaction, and as a brief."""

import json
from collections.abc import Sequence

from recorder.core import places
from recorder.recording.digest import Digest
from recorder.recording.tracker import Session

BRIEF_LIMIT = 800


def summary(digest: Digest, state: Session, session_id: str) -> str:
    text = places.text(
        "summary",
        state=state.state,
        started_at=yaml_text(state.started_at),
        last_turn=state.turn,
        goal=yaml_text(digest.goal),
        session_id=yaml_text(session_id),
        progress="\n".join(digest.steps) or "None.",
        skills=bullets(digest.skills),
        decisions=bullets(digest.decisions),
        errors=bullets(digest.errors),
    )
    return text + "\n"


def recovery(digest: Digest, state: str) -> str:
    """At most about 7,000 characters: past 10,000 the client shows the model a preview."""
    return places.text(
        "recovery",
        state=state,
        goal=_cut(digest.goal, 400),
        progress="\n".join(_cut(step, 300) for step in digest.steps[-10:]) or "None.",
        decisions=bullets(digest.decisions[-8:], 200),
        errors=bullets(digest.open_errors[-4:], 250),
        items=bullets(digest.open_items[:8], 100),
    )


def brief(digest: Digest, outcome: str, ts: str) -> str:
    text = places.text(
        "brief",
        when=f"{ts[:10]} {ts[11:16]} UTC",
        goal=_cut(digest.goal, 200),
        outcome=outcome,
        open=_cut("; ".join(digest.open_errors[-2:] + digest.open_items), 220)
        or "nothing known",
        files=_cut(", ".join(digest.files), 90) or "none",
        closing=_cut(digest.closing, 250) or "none",
    )
    return text if len(text) <= BRIEF_LIMIT else text[: BRIEF_LIMIT - 1] + "…"


def bullets(items: Sequence[str], limit: int = 1_000) -> str:
    return "\n".join(f"- {_cut(item, limit)}" for item in items) or "None."


def _cut(text: str, limit: int) -> str:
    """One line. A digest is already redacted."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def yaml_text(text: str) -> str:
    # A JSON string is a YAML one, as long as its characters are printable.
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return json.dumps(printable, ensure_ascii=False)
