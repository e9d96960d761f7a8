"""Text to terms: stems, with synonyms in English and Chinese brought to one name."""

import re
from functools import cache, lru_cache
from unicodedata import normalize

from recorder.solutions.terms_lexicon import lexicon
from recorder.solutions.terms_stems import stem

WORD_LIMIT = 40
LONGEST_CHINESE_ENTRY = 6
# Scripts written without spaces. Large ranges in a pattern are slow to compile.
FIRST_UNSPACED = "\u2e80"
CACHED_WORDS = 1 << 16


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    words = r"[A-Za-z0-9]+(?:'[a-z]{1,2}\b|\+\+|#(?!\w))?|[^\W\x00-\x7f]+"
    parts = r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
    return re.compile(words), re.compile(parts)


def terms(text: str) -> list[str]:
    """The terms of a text in their order, with repeats."""
    if not text.isascii():
        text = _plain(text)
    words = [_word(word) for word in _patterns()[0].findall(text)]
    found: list[str] = []
    resume = 0
    for position, (own, _, opening) in enumerate(words):
        if position < resume:
            continue
        if opening:
            roots = [word[1] for word in words[position + 1 : position + 3]]
            own, length = _phrase(opening, *roots) or (own, 1)
            resume = position + length
        found += own
    return found


def _plain(text: str) -> str:
    """Full-width letters become ASCII, and Latin letters lose their accents."""
    decomposed = normalize("NFKD", text.replace("’", "'"))
    return normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


@lru_cache(CACHED_WORDS)
def _phrase(*roots: str) -> tuple[tuple[str, ...], int] | None:
    for length in range(len(roots), 1, -1):
        meaning = lexicon().by_stem("_".join(roots[:length]))
        if meaning is not None:
            return meaning, length
    return None


@lru_cache(CACHED_WORDS)
def _word(word: str) -> tuple[tuple[str, ...], str, str]:
    """Its terms, its stem, and its stem again if a phrase may begin with it."""
    if not word.isascii():
        if max(word) >= FIRST_UNSPACED:
            return _unspaced(word), word, ""
        return (word.casefold()[:WORD_LIMIT],), word, ""
    if len(word) > WORD_LIMIT:
        return (), "", ""
    lower = word.lower()
    if "'" in lower:
        lower = "not" if lower.endswith("n't") else lower.partition("'")[0]
    root = stem(lower)
    starts = any(map(lexicon().starts_phrase, {lower, root, root + "e"}))
    return _english(word, lower, root), root, root if starts else ""


def _english(word: str, lower: str, root: str) -> tuple[str, ...]:
    known = lexicon().meanings.get(lower)
    if known is None:
        known = lexicon().by_stem(root)
    if known is not None:
        return known
    parts = _patterns()[1].findall(word)
    if len(parts) < 2 or "'" in word:
        return (root,) if len(root) > 1 or root.isdigit() else ()
    # A hash or an id says nothing through its pieces.
    if sum(map(str.isdigit, parts)) > 1:
        return (lower,)
    return (root, *terms(" ".join(part for part in parts if len(part) > 1)))


def _unspaced(run: str) -> tuple[str, ...]:
    """The longest known words, and for the rest each character and each pair."""
    meanings = lexicon().meanings
    found: list[str] = []
    previous = ""
    position = 0
    while position < len(run):
        length = _entry_length(run, position)
        if length:
            found += meanings[run[position : position + length]]
            previous = ""
        else:
            character = run[position]
            found += (character, previous + character) if previous else (character,)
            previous = character
        position += length or 1
    return tuple(found)


def _entry_length(run: str, position: int) -> int:
    meanings = lexicon().meanings
    for length in range(min(LONGEST_CHINESE_ENTRY, len(run) - position), 0, -1):
        if run[position : position + length] in meanings:
            return length
    return 0
