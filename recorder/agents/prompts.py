"""What the user said, apart from what the client wraps around it."""

from typing import Literal

Origin = Literal["human", "channel", "notification"]

NOTIFICATIONS = (
    "<task-notification>",
    "<bash-notification>",
    "<agent-notification>",
    "<teammate-message",
    "<subagent_notification>",
)
NAMES_ITS_CALL = "<tool-use-id>"
INJECTED_TAGS = (
    "system-reminder",
    "local-command-caveat",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
    "session-start-hook",
    "post-tool-use-hook",
)


def prompt_origin(text: str) -> Origin:
    """Who sent a user-role message. A tag quoted further on means nothing."""
    text = text.lstrip()
    if text.startswith("<channel ") and "</channel>" in text:
        return "channel"
    return "notification" if text.startswith(NOTIFICATIONS) else "human"


def without_injections(text: str) -> str:
    """Drop the client's own blocks from both ends. One in mid-text was quoted, and stays."""
    if "<" not in text:
        return text
    start, end = 0, len(text)
    while (after := _past_leading_block(text, start)) > start:
        start = after
    while (before := _before_trailing_block(text, start, end)) < end:
        end = before
    return text if (start, end) == (0, len(text)) else text[start:end].strip()


def inside(tag: str, text: str) -> str:
    """The content of the first `<tag>` in `text`."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _past_leading_block(text: str, start: int) -> int:
    opening = start
    while text[opening : opening + 1].isspace():
        opening += 1
    for tag in INJECTED_TAGS:
        if text.startswith(f"<{tag}>", opening):
            closing = text.find(f"</{tag}>", opening)
            return start if closing < 0 else closing + len(f"</{tag}>")
    return start


def _before_trailing_block(text: str, start: int, end: int) -> int:
    closing = end
    while closing > start and text[closing - 1].isspace():
        closing -= 1
    for tag in INJECTED_TAGS:
        if text.endswith(f"</{tag}>", start, closing):
            opening = text.rfind(f"\n<{tag}>", start, closing)
            return end if opening < 0 else opening
    return end
