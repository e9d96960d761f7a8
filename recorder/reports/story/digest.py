"""What there is to say of one task, finished or not."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from recorder import texts
from recorder.core.entries import Call, Entry, Error
from recorder.reports.story import passages
from recorder.reports.story.outcome import Evidence
from recorder.reports.story.plan import decisions_of, plan_lines
from recorder.reports.story.task import Story
from recorder.reports.story.title import title_of
from recorder.shell.effect import effect_of
from recorder.tasks.state import TaskState
from recorder.text.prose import clip, cut, one_line, unique

MOST_ERRORS = 100
ERROR_LIMIT = 500
CLOSING_LIMIT = 600
BULLET_LIMIT = 1_000
# They exit with 1 to say no.
SEARCHES = ("grep", "rg", "diff", "which", "command", "test", "[", "pgrep", "lsof")


class Digest(NamedTuple):
    goal: str
    outcome: str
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
    evidence = Evidence(story)
    last_reply = story.replies[-1].content if story.replies else ""
    return Digest(
        goal=title_of(story) if entries else "",
        outcome=evidence.outcome,
        steps=plan_lines(story, evidence) if entries else [],
        skills=story.skills,
        decisions=decisions_of(story),
        errors=error_lines(story),
        open_errors=_open_errors(story, evidence),
        open_items=story.open_items,
        files=story.files,
        closing=passages.joined(passages.statements(last_reply), CLOSING_LIMIT),
    )


def error_lines(story: Story) -> list[str]:
    """`[Turn N] source: description`. Past the limit, the first and the last are kept."""
    stumbles = {call.call_id for call in story.calls if _is_stumble(call)} - {""}
    errors = (error for error in story.of(Error) if error.call_id not in stumbles)
    counts = Counter(_error_line(error, story) for error in errors)
    lines = [line + f" ({count} times)" * (count > 1) for line, count in counts.items()]
    if len(lines) > MOST_ERRORS:
        half = MOST_ERRORS // 2
        lines[half - 1] += f" (and {len(lines) - MOST_ERRORS} more errors after it)"
        del lines[half:-half]
    return lines


def _is_stumble(call: Call) -> bool:
    """An edit that did not match, a file that was not there, a search that found nothing."""
    if call.result == "rejected":
        return False
    if not call.command:
        return call.kind != "other" or call.bookkeeping
    effect = effect_of(call.command)
    searches = any(part.words[0] in SEARCHES for part in effect.parts[-1:])
    return searches and effect.role == "look"


def _error_line(error: Error, story: Story) -> str:
    text = error.content
    if error.source == "tool_failure" and error.context:
        text = f"{error.context}: {text}"
    elif len(text) > ERROR_LIMIT or "\n" in text:
        if error.source.startswith("user_"):
            # The line holds the start of a paste, and the cause is often at its end.
            text = story.typed.get(error.turn, text)
        text = passages.told_message(text, ERROR_LIMIT - 200) or text
    return f"[Turn {error.turn}] {error.source}: {clip(text, ERROR_LIMIT)}"


def _open_errors(story: Story, evidence: Evidence) -> list[str]:
    """Commands that have not passed since they failed, and complaints not yet worked on."""
    failing = {red.call.call_id for red in evidence.reds}
    last_work = max((call.turn for call in story.calls if call.ok), default=0)
    return unique(
        _error_line(error, story)
        for error in story.of(Error)
        if error.call_id in failing
        or (error.source.startswith("user_") and error.turn >= last_work)
    )


def summary(digest: Digest, state: TaskState, session_id: str) -> str:
    text = texts.render(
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


def bullets(items: Sequence[str]) -> str:
    return (
        "\n".join(f"- {cut(one_line(item), BULLET_LIMIT)}" for item in items) or "None."
    )


def yaml_text(text: str) -> str:
    # A JSON string is a YAML one, as long as its characters are printable.
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return json.dumps(printable, ensure_ascii=False)
