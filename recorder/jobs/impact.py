"""What the memory has told models, and what came of it. It counts only what happened."""

from collections.abc import Sequence

from recorder.core.events import Json
from recorder.live import ledger
from recorder.live.journal import Journal
from recorder.live.ledger import Told
from recorder.text.prose import counted

KINDS = ("offer", "hint", "warning")
# A failure that this many warned sessions have not met has stopped.
QUIET_SESSIONS = 3
LISTED = ("kind", "session_id", "task", "title", "server", "text", "told_at", "result")


def impact(
    journal: Journal, project_key: str | None, since: str = "", until: str = ""
) -> Json:
    """In one repository, or with None in all."""
    ever = [
        told
        for told in ledger.of_project(journal, project_key)
        if told.kind in KINDS and (not until or told.told_at < until)
    ]
    recent = [told for told in ever if told.told_at >= since]
    failures = [each for each in _failures(ever) if each["last_told_at"] >= since]
    totals: Json = {f"{kind}s": _counts(recent, kind) for kind in KINDS}
    totals["failures_stopped"] = sum(each["stopped"] for each in failures)
    return {
        "totals": totals,
        "told": [_listed(told) for told in recent],
        "failures": failures,
    }


def summary(totals: Json) -> str:
    """The totals in one line."""
    parts = []
    for kind in KINDS:
        counts = totals[f"{kind}s"]
        if given := counts["given"]:
            steps = ("opened", "followed") if kind == "offer" else ("followed",)
            then = ", ".join(f"{counts[step]} {step}" for step in steps)
            parts.append(f"{counted(given, kind)} ({then})")
    if stopped := totals["failures_stopped"]:
        parts.append(f"{counted(stopped, 'failure')} stopped coming back")
    return "; ".join(parts) or "no offer, hint or warning"


def _counts(all_told: Sequence[Told], kind: str) -> dict[str, int]:
    own = [told for told in all_told if told.kind == kind]
    return {
        "given": len(own),
        "opened": sum(bool(told.opened_at) for told in own),
        "followed": sum(bool(told.followed_at) for told in own),
        "worked": sum(told.result == "worked" for told in own),
    }


def _listed(told: Told) -> Json:
    return {
        "id": told.subject,
        **{field: getattr(told, field) for field in LISTED},
        "opened": bool(told.opened_at),
        "followed": bool(told.followed_at),
    }


def _failures(all_told: Sequence[Told]) -> list[Json]:
    """A hint shows that a failure came back. It has stopped if later sessions were
    warned and did not meet it: one that used the remedy, or several."""
    by_fix: dict[str, list[Told]] = {}
    for told in all_told:
        if told.kind != "offer":
            by_fix.setdefault(told.subject, []).append(told)
    failures = []
    for id, history in by_fix.items():
        hints = [told for told in history if told.kind == "hint"]
        met_in = {hint.session_id for hint in hints}
        last_met = hints[-1].told_at if hints else ""
        clear = [
            told
            for told in history
            if told.told_at > last_met and told.session_id not in met_in
        ]
        quiet = len({told.session_id for told in clear})
        is_followed = any(told.followed_at for told in clear)
        failures.append(
            {
                "id": id,
                "title": history[-1].title,
                "came_back_in": len(met_in),
                "last_met_at": last_met or None,
                "last_told_at": history[-1].told_at,
                "sessions_since": quiet,
                "stopped": is_followed or quiet >= QUIET_SESSIONS,
            }
        )
    return failures
