"""Text to terms: stems, with synonyms in English and Chinese brought to one name."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from unicodedata import normalize

from recorder.solutions.terms_lexicon import kind_of, lexicon
from recorder.solutions.terms_stems import stem

WORD_LIMIT = 60
KEYWORD_LIMIT = 4
LONGEST_CHINESE_ENTRY = 6
# Scripts written without spaces. Large ranges in a pattern are slow to compile.
FIRST_UNSPACED = "\u2e80"
CACHED_WORDS = 1 << 16

Terms = tuple[str, ...]
# Its terms, its stem, and the stems that may follow it in a phrase.
Word = tuple[Terms, str, Terms]


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    words = r"[A-Za-z0-9]{1,200}(?:'[a-z]{1,2}\b|\+\+|#(?!\w))?|[^\W\x00-\x7f]+"
    parts = r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
    return re.compile(words), re.compile(parts)


def terms(text: str) -> list[str]:
    """The terms of a text in their order, with repeats."""
    pattern = _patterns()[0]
    if text.isascii():
        words = list(map(_word, pattern.findall(text)))
    else:
        words = list(map(_any_word, pattern.findall(_plain(text))))
    meanings = [word[0] for word in words]
    resume = 0
    for start in [at for at, word in enumerate(words[:-1]) if word[2]]:
        if start < resume or words[start + 1][1] not in words[start][2]:
            continue
        if phrase := _phrase(words[start : start + 3]):
            own, length = phrase
            resume = start + length
            meanings[start:resume] = [own, *[()] * (length - 1)]
    return list(chain.from_iterable(meanings))


def has_unspaced(text: str) -> bool:
    return any(letter >= FIRST_UNSPACED and letter.isalpha() for letter in text)


def is_keywords(text: str) -> bool:
    """Whether the text is a few words that each name something, with no sentence around."""
    words = text.split()
    return len(words) <= KEYWORD_LIMIT and all(map(_is_keyword, words))


def _is_keyword(word: str) -> bool:
    if not word.isascii() and word not in lexicon().meanings and len(word) > 2:
        return False
    return any(kind_of(term) != "generic" for term in terms(word))


def _plain(text: str) -> str:
    """Full-width letters become ASCII, and Latin letters lose their accents."""
    decomposed = normalize("NFKD", text.replace("’", "'"))
    return normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def _phrase(words: list[Word]) -> tuple[Terms, int] | None:
    """The terms of the phrase that the words begin with, and its number of words."""
    for length in range(len(words), 1, -1):
        parts = words[:length]
        meaning = lexicon().by_stem("_".join(root for _, root, _ in parts))
        if meaning is None:
            continue
        # "API key" is still about an API, but "log in" is not about a log.
        if meaning and all(own for own, _, _ in parts):
            meaning += tuple(term for own, _, _ in parts for term in own)
        return tuple(dict.fromkeys(meaning)), length
    return None


def _any_word(word: str) -> Word:
    if word.isascii():
        return _word(word)
    if has_unspaced(word):
        return _unspaced(word), word, ()
    return (word.casefold()[:WORD_LIMIT],), word, ()


@lru_cache(CACHED_WORDS)
def _word(word: str) -> Word:
    if len(word) > WORD_LIMIT:
        return (), "", ()
    lower = word.lower()
    if "'" in lower:
        lower = "not" if lower.endswith("n't") else lower.partition("'")[0]
    root = stem(lower)
    return _english(word, lower, root), root, lexicon().followers(root)


def _english(word: str, lower: str, root: str) -> Terms:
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


def _unspaced(run: str) -> Terms:
    """The known words, and for the rest each character and each pair."""
    meanings = lexicon().meanings
    found: list[str] = []
    previous = ""
    for piece in _pieces(run):
        if piece in meanings:
            found += meanings[piece]
            previous = ""
        else:
            found += (piece, previous + piece) if previous else (piece,)
            previous = piece
    return tuple(found)


def _pieces(run: str) -> Iterator[str]:
    """The split with the fewest pieces and unknown characters: 并/发布, not 并发/布."""
    meanings = lexicon().meanings
    costs = [0] * (len(run) + 1)
    ends = list(range(1, len(run) + 1))
    for start in reversed(range(len(run))):
        costs[start] = costs[start + 1] + (2 if run[start] in meanings else 3)
        for end in range(start + 2, min(start + LONGEST_CHINESE_ENTRY, len(run)) + 1):
            if run[start:end] in meanings and costs[end] + 2 <= costs[start]:
                costs[start], ends[start] = costs[end] + 2, end
    start = 0
    while start < len(run):
        yield run[start : ends[start]]
        start = ends[start]
