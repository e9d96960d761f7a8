"""Which reports are near-copies of one another."""

from bisect import bisect
from collections.abc import Collection
from zlib import crc32

from recorder.solutions.ranker_documents import FULL_WEIGHT, Document

TITLE_OVERLAP = 0.7
COSINE = 0.82
# MinHash on a circle: a set's sample at a point is its first hash after that point.
BANDS = [
    [(step * 0x9E3779B1) % 2**32 for step in range(first, first + 4)]
    for first in (1, 5, 9)
]


def title_overlap(one: Document, other: Document) -> float:
    size = len(one.title_terms) + len(other.title_terms)
    shared = set(one.title_terms).intersection(other.title_terms)
    return 2 * len(shared) / size if size else 1.0


def are_copies(one: Document, other: Document) -> bool:
    """The same task done the same way: both the titles and the whole texts agree."""
    if title_overlap(one, other) < TITLE_OVERLAP:
        return False
    shared = one.weights.keys() & other.weights.keys()
    product = sum(one.weights[term] * other.weights[term] for term in shared)
    return product >= COSINE * FULL_WEIGHT**2


def fingerprints(document: Document) -> list[str]:
    """Keys of which near-copies very likely share one, and other documents seldom."""
    return sorted({*_keys(document.title_terms), *_keys(document.weights)})


def _keys(terms: Collection[str]) -> list[str]:
    # Copies often differ in just a number: of a line, a version or an attempt.
    hashes = sorted(crc32(term.encode()) for term in terms if not term[0].isdigit())
    if not hashes:
        return []
    keys = []
    for band in BANDS:
        key = 0
        for point in band:
            key = key * 31 + hashes[bisect(hashes, point) % len(hashes)]
        keys.append(f"#{key:x}")
    return keys
