"""The one redactor. It finds secrets in linear time.

One pass over the text looks for the cues of all rules at once. Only the rules that it
names are compiled and run.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from heapq import merge
from itertools import islice, pairwise
from typing import Any

from recorder.redaction import layouts, rules
from recorder.redaction.assignments import named_value
from recorder.redaction.fingerprints import Fingerprint, KnownValues
from recorder.redaction.rules import Rule
from recorder.redaction.values import MARKER, NAME_LIMIT, PLAIN, is_secret, secrecy
from recorder.text.patterns import bytewise, bytewise_set
from recorder.text.prose import ELLIPSIS
from recorder.text.terminal import plain

# Start, end and kind. Each finder yields its spans in the order of their starts.
Span = tuple[int, int, str]
Finder = Callable[[bytes], Iterable[Span]]

REDACTED = MARKER.decode()
# How far past a cut `shorten` reads, so that a secret across the cut is seen whole.
LOOKAHEAD = 10_000
# Removing a secret can bring the context of another together.
PASSES = 4
# Of one text. Each costs a dozen fingerprints, and a table of accounts has millions.
MOST_FOUND = 10_000
# Kinds that need no context, and so are not worth remembering.
FOUND_ANYWHERE = {
    *("private", "private key", "environment", "random string"),
    *(rule.kind for rule in rules.TOKENS),
}


class Redactor:
    """Replaces each secret with [REDACTED]. `known` adds values by their fingerprints."""

    def __init__(self, known: Iterable[Fingerprint] = (), salt: bytes = b"") -> None:
        laid_out = list(layouts.FINDERS)
        if values := KnownValues(known, salt):
            laid_out.append(("environment", values.anchors, values.places))
        cued: list[tuple[str, Finder]] = [
            (rules.TOKEN_CUE, _tokens),
            *((rule.cue, partial(_placed, rule)) for rule in rules.PLACED),
            *((rule.cue, partial(_named, rule)) for rule in rules.NAMED),
            *((cue, partial(_laid_out, kind, find)) for kind, cue, find in laid_out),
        ]
        self._finders = [finder for _, finder in cued]
        # The first pass alone: the positions in `_finders` of those that have work.
        self.cued = bytewise_set(cue for cue, _ in cued)
        self._redact_key = lru_cache(maxsize=1024)(self.redact)
        # Hashes of the texts in which `found_in` found nothing. An export redacts them next.
        self.harmless: set[int] = set()

    def spans(self, data: bytes) -> Iterable[Span]:
        """All secrets by their starts. They may overlap. Falsy if there is no cue."""
        cued = self.cued(data)
        return merge(*[self._finders[index](data) for index in cued]) if cued else ()

    def redact(self, text: str, kinds: Counter[str] | None = None) -> str:
        """`kinds` counts what goes."""
        if not text or (self.harmless and hash(text) in self.harmless):
            return text
        data = original = encoded(text)
        for _ in range(PASSES):
            spans = self.spans(data)
            if not spans or not (clean := replaced(spans, data, kinds)):
                break
            data = clean
        return text if data is original else data.decode("utf-8", "replace")

    def shorten(self, text: str, limit: int) -> str:
        """Redact, then cut to at most `limit` characters. Reads only what it needs."""
        needed = limit + LOOKAHEAD
        size = needed + LOOKAHEAD
        clean = self.redact(text[:size])
        while size < len(text) and len(clean) < needed:
            size *= 4
            clean = self.redact(text[:size])
        return cut_redacted(clean, limit)

    def redact_json(self, value: Any, level: int = PLAIN) -> Any:
        """A copy with every string redacted, and the values of secret-named keys gone."""
        is_scalar = isinstance(value, str) or type(value) is int
        if level and is_scalar and is_secret(level, encoded(str(value))):
            return REDACTED
        if isinstance(value, str):
            return self.redact(value)
        if not isinstance(value, dict | list | tuple):
            return value
        items = [self.redact_json(*item) for item in _with_secrecy(value, level)]
        if not isinstance(value, dict):
            return items
        keys = (self._redact_key(key) if type(key) is str else key for key in value)
        return dict(zip(keys, items, strict=True))

    def found_in(self, value: Any, level: int = PLAIN) -> list[str]:
        """The secrets that `redact_json` would remove, and that only their context shows."""
        if isinstance(value, dict | list):
            items = _with_secrecy(value, level)
            return [secret for item in items for secret in self.found_in(*item)]
        if not isinstance(value, str):
            return []
        text = plain(value)
        found = [text] if level and is_secret(level, encoded(text)) else []
        if hash(text) in self.harmless:
            return found
        data = encoded(text)
        if not (spans := list(islice(self.spans(data), MOST_FOUND))):
            self.harmless.add(hash(text))
            return found
        return found + [
            data[start:end].decode("utf-8", "replace")
            for start, end, kind in spans
            if kind not in FOUND_ANYWHERE
        ]


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def replaced(
    spans: Iterable[Span], data: bytes, kinds: Counter[str] | None = None
) -> bytes:
    """Empty if there is nothing to replace."""
    clean = bytearray()
    position = 0
    for start, end, kind in spans:
        if start >= position:
            clean += data[position:start]
            clean += MARKER
            if kinds is not None:
                kinds[kind] += 1
        position = max(position, end)
    if clean:
        clean += memoryview(data)[position:]
    return bytes(clean)


def split_private(text: str) -> list[str]:
    """The open and the private parts by turns, the latter with their tags."""
    data = encoded(text)
    cuts = [cut for place in layouts.private_parts(data) for cut in place]
    return [
        data[start:end].decode("utf-8", "surrogatepass")
        for start, end in pairwise([0, *cuts, len(data)])
    ]


def cut_redacted(clean: str, limit: int) -> str:
    """At most `limit` characters, and never a part of a marker."""
    if len(clean) <= limit:
        return clean
    if limit < 1:
        return ""
    end = limit - 1
    split = clean.find(
        REDACTED, max(end - len(REDACTED) + 1, 0), end + len(REDACTED) - 1
    )
    return clean[: end if split < 0 else split] + ELLIPSIS


@cache
def _cued_tokens() -> Callable[[bytes], list[int] | None]:
    return bytewise_set(rule.cue for rule in rules.TOKENS)


def _tokens(data: bytes) -> Iterable[Span]:
    cued = _cued_tokens()(data) or ()
    return merge(*(_placed(rules.TOKENS[index], data) for index in cued))


def _placed(rule: Rule, data: bytes) -> Iterator[Span]:
    pattern = bytewise(rule.pattern)
    for match in pattern.finditer(data):
        groups = map(match.span, (*range(1, pattern.groups + 1), 0))
        start, end = next(span for span in groups if span[0] >= 0)
        if rule.check and rule.check(data[start:end]):
            yield start, end, rule.kind


def _named(rule: Rule, data: bytes) -> Iterator[Span]:
    covered = 0
    for match in bytewise(rule.pattern).finditer(data):
        if match.end() >= covered:
            head, tail = match.span(1)
            start, covered = named_value(data, head, tail, match.end())
            if covered > start:
                yield start, covered, rule.kind


def _laid_out(
    kind: str, find: Callable[[bytes], Iterable[layouts.Place]], data: bytes
) -> Iterator[Span]:
    return ((start, end, kind) for start, end in find(data))


def _with_secrecy(container: Any, outer: int) -> list[tuple[Any, int]]:
    """The items of an object or a list, each with what its name says of it.

    `outer` is the secrecy of the container's own name.
    """
    if not isinstance(container, dict):
        # In ["--password", …], the name is before the value.
        flags = map(_flag_secrecy, [None, *container])
        return [
            (item, outer or flag) for item, flag in zip(container, flags, strict=False)
        ]
    items = []
    for key, item in container.items():
        level, is_holder = _key_secrecy(str(key)[-NAME_LIMIT:])
        if is_holder:
            # In {"name": "DB_PASSWORD", "value": …}, it is beside the value, or above.
            level = max(level, outer, *map(_sibling_secrecy, container.items()))
        items.append((item, level))
    return items


@lru_cache(maxsize=1024)
def _key_secrecy(key: str) -> tuple[int, bool]:
    return secrecy(key), key.lower().endswith(layouts.HOLDING_FIELDS)


def _sibling_secrecy(field: tuple[Any, Any]) -> int:
    key, name = field
    is_name = isinstance(name, str) and str(key).lower().endswith(layouts.NAMING_FIELDS)
    return layouts.field_secrecy(name) if is_name else PLAIN


def _flag_secrecy(item: Any) -> int:
    is_flag = isinstance(item, str) and item.startswith("--") and "=" not in item
    return secrecy(item) if is_flag and len(item) < NAME_LIMIT else PLAIN
