"""What there is to say of one task, finished or not."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from recorder.core.entries import Entry
from recorder.recording.description import describe
from recorder.recording.messages import answer_gist, told_message
from recorder.recording.plan import decision_line, plan_lines
from recorder.recording.plan_phases import is_looking
from recorder.recording.prose import clip, unique
from recorder.recording.task_story import Story

MOST_ERRORS = 100
ERROR_LIMIT = 500
CLOSING_LIMIT = 600


class Digest(NamedTuple):
    goal: str
    steps: list[str]
    skills: list[str]
    decisions: list[str]
    errors: list[str]
    open_errors: list[str]
    open_items: list[str]
    files: list[str]
    closing: str


def digest(entries: Sequence[Entry]) -> Digest:
    story = Story(entries)
    last_reply = story.replies[-1].fields["content"] if story.replies else ""
    return Digest(
        goal=describe(story) if entries else "",
        steps=plan_lines(story),
        skills=story.skills,
        decisions=unique(map(decision_line, entries)),
        errors=error_lines(story),
        open_errors=_open_errors(story),
        open_items=story.todos.having("in_progress", "pending"),
        files=story.files,
        closing=answer_gist(last_reply, CLOSING_LIMIT),
    )


def error_lines(story: Story) -> list[str]:
    """`[Turn N] source: description`. Past the limit, the first and the last are kept."""
    counts = Counter(_error_line(error, story) for error in story.of("error"))
    lines = [
        line if count == 1 else f"{line} ({count} times)"
        for line, count in counts.items()
    ]
    if len(lines) > MOST_ERRORS:
        half = MOST_ERRORS // 2
        lines[half - 1] += f" (and {len(lines) - MOST_ERRORS} more errors after it)"
        del lines[half:-half]
    return lines


def _error_line(error: Entry, story: Story) -> str:
    text = error.fields["content"]
    if error.source == "tool_failure" and error.fields.get("context"):
        text = f"{error.fields['context']}: {text}"
    elif len(text) > ERROR_LIMIT or "\n" in text:
        if error.source.startswith("user_"):
            # The line holds the start of a paste, and the cause is often at its end.
            text = story.typed.get(error.turn, text)
        text = told_message(text, ERROR_LIMIT - 200) or text
    return f"[Turn {error.turn}] {error.source}: {clip(text, ERROR_LIMIT)}"


def _open_errors(story: Story) -> list[str]:
    """Commands that have not passed since they failed, and complaints not yet worked on."""
    failing = {
        chain[-1].failure.detail["call_id"]
        for chain in story.repairs.open.values()
        if not is_looking(chain[-1].failure)
    }
    last_work = max((call.turn for call in story.calls if call.fields["ok"]), default=0)
    return unique(
        _error_line(error, story)
        for error in story.of("error")
        if error.detail.get("call_id") in failing
        or (error.source.startswith("user_") and error.turn >= last_work)
    )
