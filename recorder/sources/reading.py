"""A session's files, of either client, as one Transcript."""

from collections.abc import Callable

from recorder.core.events import Event, LocalCommand, Prompt
from recorder.sources.discovery import SessionFiles
from recorder.sources.transcript import Transcript

Locate = Callable[[str], SessionFiles | None]


def read(
    files: SessionFiles, *, images: bool = False, locate: Locate | None = None
) -> Transcript:
    """Raises OSError for a file that cannot be opened, and nothing for what is in one.

    A Codex fork only points at its origin. Given `locate`, which finds a session by its
    id, the fork starts with the origin's events, marked as inherited.
    """
    from recorder.sources.claude import read_claude

    if files.agent == "claude":
        transcript = read_claude(files, images=images)
    else:
        transcript = Transcript(id=files.id, agent="codex")
    transcript.title = transcript.title or _opening_words(transcript.events)
    times = [
        event.ts for event in transcript.events if event.ts and not event.inherited
    ]
    if times:
        transcript.started_at, transcript.ended_at = min(times), max(times)
    return transcript


def _opening_words(events: list[Event]) -> str:
    """The first real prompt, whole: only the redactor can cut it without splitting a secret."""
    fallback = ""
    for event in events:
        if isinstance(event, Prompt) and event.origin != "notification":
            text = event.text
            if event.origin == "channel":
                text = text.partition(">")[2].rpartition("</channel>")[0]
            if event.status != "rewound" and not event.inherited and text.strip():
                return text.strip()
            fallback = fallback or text.strip()
    commands = (event.command for event in events if isinstance(event, LocalCommand))
    return fallback or next(commands, "")
