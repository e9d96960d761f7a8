"""The one redactor."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from recorder.core.secret_fingerprints import Fingerprint
from recorder.core.secret_names import NAME_LIMIT, PLAIN, secrecy
from recorder.core.secret_search import SecretSearch, Span
from recorder.core.secret_values import MARKER, is_secret

REDACTED = MARKER.decode()
ELLIPSIS = "…"
# How far past a cut `shorten` reads, so that a secret across the cut is seen whole.
LOOKAHEAD = 10_000
# Removing a secret can bring the context of another together.
PASSES = 4


class Redactor:
    """Replaces each secret with [REDACTED]. `known` adds values by their fingerprints."""

    def __init__(self, known: Iterable[Fingerprint] = (), salt: bytes = b"") -> None:
        self._search = SecretSearch(known, salt)
        self._redact_key = lru_cache(maxsize=1024)(self.redact)

    def redact(self, text: str) -> str:
        data = _encoded(text)
        spans = self._search.spans(data)
        return self._without(spans, text, data, Counter()) if spans else text

    def redact_counting(self, text: str) -> tuple[str, Counter[str]]:
        kinds: Counter[str] = Counter()
        data = _encoded(text)
        return self._without(self._search.spans(data), text, data, kinds), kinds

    def shorten(self, text: str, limit: int) -> str:
        """Redact, then cut to at most `limit` characters. Reads only what it needs."""
        needed = limit + LOOKAHEAD
        size = needed + LOOKAHEAD
        clean = self.redact(text[:size])
        while size < len(text) and len(clean) < needed:
            size *= 4
            clean = self.redact(text[:size])
        if len(clean) <= limit:
            return clean
        if limit < 1:
            return ""
        cut = limit - 1
        split = clean.find(
            REDACTED, max(cut - len(REDACTED) + 1, 0), cut + len(REDACTED) - 1
        )
        return clean[: cut if split < 0 else split] + ELLIPSIS

    def redact_json(self, value: Any) -> Any:
        """A copy with every string redacted, and the values of secret-named keys gone."""
        return self._redact_json(value, PLAIN)

    def _redact_json(self, value: Any, level: int) -> Any:
        if isinstance(value, dict):
            return {
                self._redact_key(key)
                if isinstance(key, str)
                else key: self._redact_json(item, _secrecy_in(value, key))
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [
                self._redact_json(item, level or _secrecy_of_flag(previous))
                for previous, item in zip([None, *value], value, strict=False)
            ]
        is_scalar = isinstance(value, str) or type(value) is int
        if level and is_scalar and is_secret(level, _encoded(str(value))):
            return REDACTED
        return self.redact(value) if isinstance(value, str) else value

    def _without(
        self, spans: Iterable[Span], text: str, data: bytes, kinds: Counter[str]
    ) -> str:
        changed = False
        for _ in range(PASSES):
            clean = bytearray()
            position = 0
            for start, end, kind in spans:
                if start >= position:
                    clean += data[position:start]
                    clean += MARKER
                    kinds[kind] += 1
                position = max(position, end)
            if not clean:
                break
            clean += memoryview(data)[position:]
            data, changed = bytes(clean), True
            spans = self._search.spans(data)
        return data.decode("utf-8", "replace") if changed else text


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _secrecy_in(mapping: dict[Any, Any], key: Any) -> int:
    """In {"name": "DB_PASSWORD", "value": ...}, the name is beside the value."""
    if key in ("value", "Value"):
        names = (mapping.get(label) for label in ("name", "Name", "key", "Key"))
        key = next(filter(None, names), key)
    return secrecy(key[-NAME_LIMIT:]) if isinstance(key, str) else PLAIN


def _secrecy_of_flag(item: Any) -> int:
    """In ["--password", ...], the name is before the value."""
    is_flag = isinstance(item, str) and item.startswith("--") and "=" not in item
    return secrecy(item) if is_flag and len(item) < NAME_LIMIT else PLAIN


def relative_paths(text: str, project: str, home: str) -> str:
    """Paths in the project become relative, and the home folder `~`."""
    project, home = project.rstrip("/"), home.rstrip("/")
    if project and project in text:
        text = re.sub(_folder(project) + r"/(?=[\w.@\[(])", "", text)
        text = re.sub(_folder(project), ".", text)
    if home and home in text:
        text = re.sub(_folder(home), "~", text)
    return text


def _folder(path: str) -> str:
    """The folder itself: not the end of a longer path, nor the start of a longer name."""
    literal = re.escape(path)
    start = rf"(?:(?<![\w.~-]{literal})|(?<=\\[nt]{literal})|(?<=-[A-Z]{literal}))"
    return rf"{literal}{start}(?![\w-]|\.\w)"
