"""For each term, the documents that have it.

A row holds one term's entries for a block of document numbers, packed and heaviest
first. So a write touches a bounded row, and a search can read just the head of a list.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping

from recorder.solutions.engines import Connection

BLOCK_BITS = 14
OFFSETS = (1 << BLOCK_BITS) - 1
ENTRY_BYTES = 4


def _pack(entries: list[int]) -> bytes:
    return struct.pack(f"<{len(entries)}I", *sorted(entries, reverse=True))


def _unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // ENTRY_BYTES}I", packed)


class Changes:
    """Additions and removals, gathered so that each row is written once."""

    def __init__(self) -> None:
        self._added: dict[int, dict[str, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._removed: dict[int, set[int]] = defaultdict(set)

    def add(self, number: int, weights: Mapping[str, int]) -> None:
        lists, offset = self._added[number >> BLOCK_BITS], number & OFFSETS
        for term, weight in weights.items():
            lists[term].append(weight << BLOCK_BITS | offset)

    def remove(self, number: int, terms: Iterable[str]) -> None:
        lists = self._added[number >> BLOCK_BITS]
        self._removed[number >> BLOCK_BITS].add(number & OFFSETS)
        for term in terms:
            lists.setdefault(term, [])

    def write(self, connection: Connection) -> None:
        for block, lists in self._added.items():
            terms, gone = sorted(lists), self._removed[block]
            for term, packed in connection.rows(
                "DELETE FROM postings WHERE term IN [?] AND block = ? "
                "RETURNING term, entries",
                terms,
                block,
            ):
                entries: Iterable[int] = _unpack(packed)
                if gone:
                    entries = (item for item in entries if item & OFFSETS not in gone)
                lists[term] += entries
            rows = ((term, block, _pack(lists[term])) for term in terms if lists[term])
            connection.insert("postings", ("term", "block", "entries"), rows)


def frequencies(connection: Connection, terms: Iterable[str]) -> dict[str, int]:
    """How many documents have each term; terms that none has are left out."""
    rows = connection.rows(
        "SELECT term, sum(length(entries)) FROM postings WHERE term IN [?] "
        "GROUP BY term",
        list(terms),
    )
    return {term: size // ENTRY_BYTES for term, size in rows}


def holders(connection: Connection, terms: Iterable[str]) -> dict[str, list[int]]:
    """The numbers of the documents that have each term, in rising order."""
    found: dict[str, list[int]] = defaultdict(list)
    for term, block, packed in connection.rows(
        "SELECT term, block, entries FROM postings WHERE term IN [?]", list(terms)
    ):
        found[term] += (block << BLOCK_BITS | e & OFFSETS for e in _unpack(packed))
    for numbers in found.values():
        numbers.sort()
    return found


def accumulate(
    connection: Connection, factors: Mapping[str, float], shares: Mapping[str, float]
) -> dict[int, float]:
    """Sum factor × weight for each document, over the given share of each term's list."""
    rows = connection.rows(
        "SELECT term, block, entries FROM postings WHERE term IN [?]", list(shares)
    )
    sums: dict[int, float] = {}
    so_far = sums.get
    # In one order, so that every database gives the same sums to the last bit.
    for term, block, packed in sorted(rows):
        factor, base = factors[term], block << BLOCK_BITS
        count = int(len(packed) // ENTRY_BYTES * shares[term]) + 1
        for entry in _unpack(packed[: count * ENTRY_BYTES]):
            number = base | entry & OFFSETS
            sums[number] = so_far(number, 0.0) + factor * (entry >> BLOCK_BITS)
    return sums
