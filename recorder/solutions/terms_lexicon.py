"""What the ranker knows of words before it has seen a library.

The files in lexicon/ hold one meaning a line: words and phrases (joined by `_`) that
developers use for the same thing, in English and Chinese. The first names the term. A
word on several lines stands for all of them. A line `[kind]` sets the kind of those
below it; under a kind that ends in `words`, each word is a meaning of its own.

related.txt pairs a term with others that point to it without meaning it: a symptom and
its remedy, a technique and its tool. No index depends on it.
"""

import os
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from zlib import crc32

from recorder.solutions.terms_stems import stem

FOLDER = os.path.join(os.path.dirname(__file__), "lexicon")


class Kind:
    def __init__(self, share: float, meaning: float) -> None:
        # The share of all reports that is expected to have such a term.
        self.share = share
        # How much such a term says about what a task is.
        self.meaning = meaning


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
        self._shelves: dict[str, Shelf] = {}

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

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(filter(str.isascii, self.meanings))

    def by_stem(self, root: str) -> tuple[str, ...] | None:
        """The terms of a word or phrase whose words have been stemmed."""
        return self._shelf(root.partition("_")[0]).meanings.get(root)

    def followers(self, root: str) -> tuple[str, ...]:
        """The stems that come second in the phrases that begin with this one."""
        return self._shelf(root).followers.get(root, ())

    def _shelf(self, root: str) -> "Shelf":
        """Stemming the whole lexicon would take longer than a search does."""
        # A stem begins as its word does, but for a final y that was "ies" or "ied".
        start = root[:2] if root[2:] == "y" else root[:3]
        if start not in self._shelves:
            first = bisect_left(self._sorted, start)
            # Only phrases share the stem of a word of one or two letters.
            end = "\x7f" if len(root) > 2 else "`"
            last = bisect_left(self._sorted, start + end)
            self._shelves[start] = Shelf(self._sorted[first:last], self.meanings)
        return self._shelves[start]


class Shelf:
    """The entries that begin alike, by their stems. Of two, the shorter word wins."""

    def __init__(
        self, entries: list[str], meanings: dict[str, tuple[str, ...]]
    ) -> None:
        self.meanings: dict[str, tuple[str, ...]] = {}
        self.followers: dict[str, tuple[str, ...]] = {}
        for entry in sorted(entries, key=len):
            first, *others = map(stem, entry.split("_"))
            self.meanings.setdefault("_".join([first, *others]), meanings[entry])
            if others:
                self.followers[first] = (*self.followers.get(first, ()), others[0])


def _table(name: str) -> str:
    with open(os.path.join(FOLDER, f"{name}.txt"), encoding="utf-8") as file:
        return file.read()


@cache
def lexicon() -> Lexicon:
    names = ("ignored", "general", "technologies", "subjects", "topics")
    return Lexicon("\n" + "\n".join(map(_table, names)))


@cache
def relations() -> dict[str, str]:
    """Each line is split only when a search needs it."""
    return dict(line.split(":") for line in _table("related").splitlines())


def related_pairs(one: list[str], other: list[str]) -> list[tuple[str, str]]:
    """A term of each list, where either points to the other."""
    return [*_pointed_to(one, other), *((a, b) for b, a in _pointed_to(other, one))]


def _pointed_to(heads: list[str], others: list[str]) -> Iterator[tuple[str, str]]:
    for head in heads:
        for term in relations().get(head, "").split():
            if term in others:
                yield head, term


@lru_cache(1 << 16)
def kind_of(term: str) -> str:
    if kind := lexicon().kinds.get(term):
        return kind
    if term[0].isdigit():
        return "number"
    if len(term) == 1:
        return "character"
    return "pair" if len(term) == 2 and not term.isascii() else "rare"
