"""The fields of a record, or of a tool's input or response, which may be filled with anything."""

from typing import Any

from recorder.core import clock
from recorder.core.events import Json
from recorder.text import json_text

MOST_ITEMS = 100
# Deeper values would overflow the stack of whoever walks them next.
DEEPEST = 32
LATEST_MILLISECOND = 1e14
# A database must be able to hold a number of tokens, and to add them up.
MOST_TOKENS = 1 << 40


def text(fields: Json, *names: str) -> str:
    """The first of these fields that holds text."""
    for name in names:
        if (value := fields.get(name)) and isinstance(value, str):
            return value
    return ""


def number(fields: Json, name: str) -> int | None:
    value = fields.get(name)
    return value if isinstance(value, int) else None


def mapping(fields: Json, name: str) -> Json:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def objects(value: Any, limit: int | None = MOST_ITEMS) -> list[Json]:
    """The objects in what should be a list of them."""
    items = value[:limit] if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict)]


def json_object(value: Any) -> Json:
    """An object, also one that is written as JSON text. Anything else is empty."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json_text.loads(value.encode())
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def text_of(value: Any) -> str:
    """The text in a string, a content block, or a list of either."""
    if isinstance(value, str):
        return value
    return _text_within(bounded(value))


def bounded(value: Any, depth: int = DEEPEST) -> Any:
    """`value`, with "…" for whatever is nested deeper than `depth`."""
    if isinstance(value, dict):
        if depth == 0:
            return "…"
        return {key: bounded(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [bounded(item, depth - 1) for item in value] if depth else "…"
    return value


def _text_within(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text_within, value)))
    if not isinstance(value, dict):
        return ""
    if "url" in value and "title" in value:
        return f"{value['title']} {value['url']}"
    for field in ("text", "content", "resource", "tool_name"):
        if field in value:
            return _text_within(value[field])
    return ""


def time_in(fields: Json, name: str) -> str:
    """A field in milliseconds since 1970, as a timestamp; else empty."""
    value = number(fields, name) or 0
    return clock.timestamp(value / 1_000) if 0 < value < LATEST_MILLISECOND else ""


def tokens_in(fields: Json, *names: str) -> int:
    total = 0
    for name in names:
        if isinstance(count := fields.get(name), int) and 0 < count < MOST_TOKENS:
            total += count
    return total
