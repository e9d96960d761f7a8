"""Text to terms: stems, with synonyms in English and Chinese brought to one name.

The files in lexicon/ are what the ranker knows of words before it has seen a library. They
hold one meaning a line: words and phrases (joined by `_`) that developers use for the same
thing. The first names the term. A word on several lines stands for all of them. A line
`[kind]` sets the kind of those below it; under a kind that ends in `words`, each word is a
meaning of its own.

related.txt pairs a term with others that point to it without meaning it: a symptom and
its remedy, a technique and its tool. No index depends on it.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from zlib import crc32

from recorder.wording.terms import stem

FOLDER = Path(__file__).with_name("lexicon")
WORDS = r"[A-Za-z0-9]{1,200}(?:'[a-z]{1,2}\b|\+\+|#(?!\w))?|[^\W\x00-\x7f]+"
PARTS = r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
WORD_LIMIT = 60
KEYWORD_LIMIT = 4
LONGEST_CHINESE_ENTRY = 6
# Scripts written without spaces. Large ranges in a pattern are slow to compile.
FIRST_UNSPACED = "\u2e80"
# In Japanese it is mostly grammar, and parts the words.
HIRAGANA = "[\u3041-\u309f]+"

Terms = tuple[str, ...]
# Its terms, its stem, and the stems that may follow it in a phrase.
Word = tuple[Terms, str, Terms]


class Kind(NamedTuple):
    # The share of all reports that is expected to have such a term.
    share: float
    # How much such a term says about what a task is.
    meaning: float


KINDS = {
    "generic": Kind(0.30, 0.05),
    "common": Kind(0.06, 0.35),
    "technology": Kind(0.04, 0.5),
    "subject": Kind(0.03, 0.6),
    "topic": Kind(0.012, 1.0),
    # The kinds of what the lexicon lacks.
    "number": Kind(0.08, 0.2),
    "character": Kind(0.15, 0.1),
    "pair": Kind(0.03, 0.5),
    "rare": Kind(0.02, 0.8),
}


class Lexicon:
    def __init__(self, text: str) -> None:
        self.checksum = crc32(text.encode())
        # An ignored word stands for no term.
        self.meanings: dict[str, tuple[str, ...]] = {}
        self.kinds: dict[str, str] = {}
        for section in text.split("\n[")[1:]:
            heading, _, body = section.partition("]")
            self._read(heading, body)
        # Of two entries with one stem, the shorter wins.
        self.by_stem: dict[str, tuple[str, ...]] = {}
        # The stems that come second in the phrases that begin with each stem.
        self.followers: dict[str, tuple[str, ...]] = {}
        for entry in sorted(filter(str.isascii, self.meanings), key=len):
            first, *others = map(stem, entry.split("_"))
            self.by_stem.setdefault("_".join([first, *others]), self.meanings[entry])
            if others:
                self.followers[first] = (*self.followers.get(first, ()), others[0])

    def _read(self, heading: str, body: str) -> None:
        kind, meanings = heading.split()[0], self.meanings
        if kind == "ignored":
            meanings.update(dict.fromkeys(body.split(), ()))
            return
        for line in body.split() if heading.endswith("words") else body.splitlines():
            if words := line.split():
                self.kinds[words[0]] = kind
                own = (words[0],)
                for word in words:
                    if meanings.setdefault(word, own) is not own:
                        meanings[word] += own


@cache
def lexicon() -> Lexicon:
    names = ("ignored", "general", "technologies", "subjects", "topics")
    tables = ((FOLDER / f"{name}.txt").read_text("utf-8") for name in names)
    return Lexicon("\n" + "\n".join(tables))


@cache
def relations() -> dict[str, str]:
    """Each line is split only when a search needs it."""
    lines = (FOLDER / "related.txt").read_text("utf-8").splitlines()
    return dict(line.split(":") for line in lines)


def related_pairs(one: list[str], other: list[str]) -> list[tuple[str, str]]:
    """A term of each list, where either points to the other."""
    links = {term: relations().get(term, "").split() for term in (*one, *other)}
    return [(a, b) for a in one for b in other if b in links[a] or a in links[b]]


@lru_cache(1 << 16)
def kind_of(term: str) -> str:
    if kind := lexicon().kinds.get(term):
        return kind
    if term[0].isdigit():
        return "number"
    if len(term) == 1:
        return "character"
    return "pair" if len(term) == 2 and not term.isascii() else "rare"


def meaning_of(term: str) -> float:
    return KINDS[kind_of(term)].meaning


def terms(text: str) -> list[str]:
    """The terms of a text in their order, with repeats."""
    if text.isascii():
        words = list(map(_word, re.findall(WORDS, text)))
    else:
        words = list(map(_any_word, re.findall(WORDS, _plain(text))))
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
        meaning = lexicon().by_stem.get("_".join(root for _, root, _ in parts))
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
        runs = map(_unspaced, re.split(HIRAGANA, word))
        return tuple(chain.from_iterable(runs)), word, ()
    return (word.casefold()[:WORD_LIMIT],), word, ()


@lru_cache(1 << 16)
def _word(word: str) -> Word:
    if len(word) > WORD_LIMIT:
        return (), "", ()
    lower = word.lower()
    if "'" in lower:
        lower = "not" if lower.endswith("n't") else lower.partition("'")[0]
    root = stem(lower)
    return _english(word, lower, root), root, lexicon().followers.get(root, ())


def _english(word: str, lower: str, root: str) -> Terms:
    known = lexicon().meanings.get(lower, lexicon().by_stem.get(root))
    if known is not None:
        return known
    parts = re.findall(PARTS, word)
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
