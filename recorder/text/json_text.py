"""JSON as clients write it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

# json would hold a second copy of such a text, at up to four bytes a character.
LARGE = 2_000_000
DEEPEST = 100
TEXT_OR_BRACKET = rb'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])'


class TooDeep(ValueError):
    pass


def loads(raw: bytes) -> Any:
    """Parse, with U+FFFD for broken UTF-8 and lone surrogates, which nothing can store.

    Raises ValueError, also for nesting past the interpreter's limit.
    """
    if len(raw) > LARGE:
        from msgspec import DecodeError
        from msgspec.json import decode

        with suppress(DecodeError, ValueError, RecursionError):
            return decode(raw)
    try:
        value = json.loads(raw.decode("utf-8-sig", "replace"))
        has_surrogates = b"\\ud" in raw or b"\\uD" in raw
        return map_texts(value, whole_text) if has_surrogates else value
    except RecursionError:
        raise TooDeep("nested too deeply") from None


def loads_record(raw: bytes) -> Any:
    """As `loads`, but what is too deep costs only itself, and becomes "…"."""
    with suppress(TooDeep):
        return loads(raw)
    pieces, position, depth = [], 0, 0
    for found in re.finditer(TEXT_OR_BRACKET, raw):
        opens, closes = found.groups()
        depth += bool(opens) - bool(closes)
        if opens and depth == DEEPEST + 1:
            pieces += [raw[position : found.start()], '"…"'.encode()]
            position = len(raw)
        elif closes and depth == DEEPEST:
            position = found.end()
    return loads(b"".join([*pieces, raw[position:]]))


def whole_text(text: str) -> str:
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with every text changed, keys too."""
    if isinstance(value, dict):
        return {change(key): map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def strings(values: Iterable[Any]) -> Iterator[str]:
    """All the text in these JSON values, without the keys."""
    for value in values:
        if isinstance(value, str):
            if value:
                yield value
        elif isinstance(value, dict):
            yield from strings(value.values())
        elif isinstance(value, list):
            yield from strings(value)
