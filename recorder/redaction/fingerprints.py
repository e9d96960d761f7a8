"""Known secret values and `<private>` words, recognised without being kept."""

import binascii
import json
import re

# hashlib would load OpenSSL, which takes half a hook's time.
from _blake2 import blake2b
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from recorder.redaction import words as vocabulary
from recorder.redaction.values import (
    LIKELY,
    POSSIBLE,
    SURE,
    is_key,
    is_last_word,
    is_mixed,
    is_password,
    is_path,
    is_stand_in,
    secrecy,
)
from recorder.text.patterns import bytewise

SHORTEST = 6
LONGEST = 8192
ANCHOR = 3
# Roughly from the most to the least frequent in code, logs and prose. Others are rarer.
FREQUENT = b" etasrionlcdpu_m\n.fh/g-012b3456789yv"
UNRESERVED = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-~"

# Three bytes of the value in hex, their offset, the value's length, and its digest.
Fingerprint = tuple[str, int, int, str]

# An escaped line break, one Chinese character, or a word.
WORD = r"\\[nrt]|[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+"
MOST_WORDS = 5_000
# So many words in a row are a quotation.
QUOTATION = 4
# In a text this short, every word but the small ones is the point.
SHORT_TEXT = 12


def secret_values(environment: Mapping[str, str]) -> Iterator[bytes]:
    for name, text in environment.items():
        value = text.strip().encode("utf-8", "replace")
        if len(value) < SHORTEST:
            continue
        if b"://" in value and b"@" in value:
            account = value.partition(b"://")[2].rpartition(b"@")[0]
            password = account.partition(b":")[2]
            if not password.isalpha() and _is_telling(password, SURE):
                yield password
        elif _is_telling(value, secrecy(name)):
            yield value[:LONGEST]
            if b"\n" in value:
                yield from filter(is_key, value[:LONGEST].split())


def is_worth_remembering(text: str) -> bool:
    """For a secret found in a session. A test's fixture, or a word, is too often harmless."""
    value = text.encode("utf-8", "replace")
    if len(value) > LONGEST or not _is_telling(value, SURE):
        return False
    if re.search(
        r"\s|\\n|[$<{][A-Z_]{3}|^\d{4}-\d\d-|=\?|(?:-\w+){3}-(?:\w+-|\w{32})", text
    ):
        # Prose, a reference, or the name of a session or a cache.
        return is_key(value) and is_mixed(value) and " " not in text
    if not is_key(value) and re.search(vocabulary.FIXTURE_PATTERN, text):
        return False
    if value.isalpha() and not is_key(value):
        is_name = not value.islower() and (len(value) < 12 or secrecy(text) > 0)
        return is_last_word(value) and not is_name
    return is_password(value) or bool(re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}", text))


def _is_telling(value: bytes, level: int) -> bool:
    """Whether it is safe to remove the value from any text at all."""
    if level < LIKELY:
        return level == POSSIBLE and is_key(value)
    return not (
        len(value) < (8 if value.isdigit() or value.isalpha() else SHORTEST)
        or value.lower().decode("latin-1") in vocabulary.COMMON_VALUES
        or is_stand_in(value)
        or is_path(value)
    )


def shapes(value: bytes) -> set[bytes]:
    """The value as URLs, JSON, shells, hex and base64 would write it."""
    text = value.decode("utf-8", "replace")
    escaped = json.dumps(text)[1:-1].encode()
    quoted = b"".join(
        b"%c" % byte if byte in UNRESERVED else b"%%%02X" % byte for byte in value
    )
    found = {
        value,
        value.hex().encode(),
        value.replace(b"'", b"'\\''"),
        escaped,
        escaped.replace(b"/", b"\\/"),
        json.dumps(text, ensure_ascii=False)[1:-1].encode(),
        quoted,
        quoted.replace(b"%20", b"+"),
        quoted.replace(b"%2F", b"/"),
    }
    for shift in range(3):
        # Inside longer data, the characters at both ends also depend on the neighbours.
        encoded = binascii.b2a_base64(bytes(shift) + value, newline=False)
        inner = encoded[(shift * 4 + 2) // 3 : (shift + len(value)) * 4 // 3]
        found |= {inner, inner.replace(b"+", b"-").replace(b"/", b"_")}
    found.add(binascii.b2a_base64(value, newline=False))
    return found


def digest(value: bytes, salt: bytes) -> str:
    return blake2b(value, key=salt, digest_size=8).hexdigest()


def fingerprints(value: bytes, salt: bytes) -> list[Fingerprint]:
    return [_fingerprint(shape, salt) for shape in sorted(shapes(value))]


def _fingerprint(shape: bytes, salt: bytes) -> Fingerprint:
    """The anchor is the stretch near the end that ordinary text is least likely to have."""
    rarity = [FREQUENT.find(byte) % (2 * len(FREQUENT)) for byte in shape[-20:]]
    sums = [sum(rarity[at : at + ANCHOR]) for at in range(len(rarity) - ANCHOR + 1)]
    offset = len(shape) - len(rarity) + sums.index(max(sums))
    return (
        shape[offset : offset + ANCHOR].hex(),
        offset,
        len(shape),
        digest(shape, salt),
    )


class KnownValues:
    def __init__(self, known: Iterable[Fingerprint], salt: bytes) -> None:
        self._salt = salt
        # Many values may share an anchor, but few differ in its offset or in length.
        self._by_anchor: dict[bytes, set[tuple[int, int]]] = {}
        self._digests = set()
        for anchor, offset, length, expected in known:
            self._by_anchor.setdefault(bytes.fromhex(anchor), set()).add(
                (offset, length)
            )
            self._digests.add(expected)
        # In order, so that RE2 joins those that begin alike.
        self.anchors = "|".join(
            "\\x" + anchor.hex(" ").replace(" ", "\\x")
            for anchor in sorted(self._by_anchor)
        )

    def __bool__(self) -> bool:
        return bool(self._by_anchor)

    def places(self, data: bytes) -> list[tuple[int, int]]:
        found = []
        position = 0
        while self and (match := bytewise(self.anchors).search(data, position)):
            position = match.start() + 1
            for offset, length in self._by_anchor[match[0]]:
                start = match.start() - offset
                value = data[max(start, 0) : start + length]
                if len(value) == length and digest(value, self._salt) in self._digests:
                    found.append((start, start + length))
        return sorted(found)


def telling_phrases(private: str, public: str) -> Iterator[list[str]]:
    """Names, numbers, long words and quotations, but no word that was also said openly."""
    written = re.findall(WORD, private)[:MOST_WORDS]
    words = [word.casefold() for word in written]
    harmless = vocabulary.SMALL_WORDS.union(re.findall(WORD, public.casefold()))
    shortest = 4 if len(words) <= SHORT_TEXT else 8
    for word, as_written in zip(words, written, strict=True):
        is_name = not as_written.islower() or not word.isalpha()
        if word not in harmless and len(word) >= (3 if is_name else shortest):
            yield from ([word], [f"{word}s"])
    length = min(QUOTATION, len(words))
    for start in range(len(words)):
        # A Chinese name has two or three characters.
        size = 2 if "\u3400" <= words[start] <= "\u9fff" else length
        run = words[start : start + size]
        if len(run) == size > 1 and not harmless.issuperset(run):
            yield run


class KnownPhrases:
    """Whole words, in any case and with anything between them."""

    def __init__(self, known: dict[str, list[list[int | str]]], salt: bytes) -> None:
        # For the digest of each first word, the lengths and digests of its phrases.
        self.known = known
        self._digest = cache(
            lambda text: digest(text.casefold().encode("utf-8", "replace"), salt)
        )

    def add(self, words: list[str]) -> None:
        known = self.known.setdefault(self._digest(words[0]), [])
        phrase: list[int | str] = [len(words), self._digest(" ".join(words))]
        if phrase not in known:
            known.append(phrase)

    def may_be_in(self, text: str) -> bool:
        """Quicker than `places`, which needs to know where each word stands."""
        words = set(re.findall(WORD, text)) if self.known else ()
        return not self.known.keys().isdisjoint(map(self._digest, words))

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        found = list(re.finditer(WORD, text)) if self.may_be_in(text) else []
        words = [word[0] for word in found]
        for start, word in enumerate(words):
            for length, expected in self.known.get(self._digest(word), ()):
                end = start + int(length)
                if self._digest(" ".join(words[start:end])) == expected:
                    yield found[start].start(), found[end - 1].end()
