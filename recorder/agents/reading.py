"""A session's files, of any agent, as one Transcript."""

from recorder.agents import registry
from recorder.agents.files import Locate, SessionFiles
from recorder.agents.transcript import Transcript
from recorder.core.actions import Delegate, Run
from recorder.core.events import Event, LocalCommand, Prompt, Reply, ToolCall
from recorder.wording.own_words import own_words

GREETING_LIMIT = 40


def read(
    files: SessionFiles, *, images: bool = False, locate: Locate | None = None
) -> Transcript:
    """Raises OSError for a file that cannot be opened, and nothing for what is in one.

    A fork may only point at its origin. Given `locate`, which finds a session by its
    id, such a fork starts with the origin's events, marked as inherited.
    """
    reader = registry.module(files.agent, "transcript")
    transcript: Transcript = reader.read(files, images, locate)
    for event in transcript.events:
        if isinstance(event, ToolCall):
            event.agent = files.agent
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
            text = own_words(text)
            is_own = event.status != "rewound" and not event.inherited
            if is_own and text.strip() and not _is_greeting(text):
                return text.strip()
            fallback = fallback or text.strip()
    return fallback or next(filter(None, map(_other_words, events)), "")


def _is_greeting(text: str) -> bool:
    if len(text) > GREETING_LIMIT:
        return False
    from recorder.wording.cues import is_small_talk

    return is_small_talk(text)


def _other_words(event: Event) -> str:
    """For a file that has lost its prompts, or never had any."""
    if isinstance(event, Reply):
        return event.text
    if isinstance(event, ToolCall):
        action = registry.action_of(event)
        return (
            action.description or action.target
            if isinstance(action, Run | Delegate)
            else ""
        )
    return event.command if isinstance(event, LocalCommand) else ""
