"""The ranker's index: each report's document, and for each term the documents that have it.

A row of postings holds one term's entries for a block of document numbers, packed and
heaviest first. So a write touches a bounded row, and a search can read just its head.

The first of a set of near-copies is its leader. A later one is listed only under the
terms that its leader lacks, so copies make no word look common and fill no short list,
and each can still be found by what is its own.

A search takes a short list from the postings, which the ranker then scores in full.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from functools import partial
from heapq import nlargest

from recorder.library.matches import Solution
from recorder.library.ranking import ranker
from recorder.library.ranking.documents import (
    Document,
    are_copies,
    describe,
    fingerprints,
)
from recorder.library.ranking.ranker import NEIGHBOURS, Neighbours, Query
from recorder.store.engines import Engine

BLOCK_BITS = 14
OFFSETS = (1 << BLOCK_BITS) - 1
ENTRY_BYTES = 4
# Bounds on the work for one report, however many others resemble it.
RECENT_HOLDERS = 8
LEADERS_TRIED = 3
COLUMNS = ("number", "leader", "standing", "document")
POSTINGS = "SELECT term, block, entries FROM postings WHERE term IN [?]"

# For each block and term, the entries.
Lists = defaultdict[int, defaultdict[str, list[int]]]

# These bound a search, whatever the size of the library.
POSTINGS_READ = 8_000
SCORED = 12
COPIES_READ = 4
RESULT_LIMIT = 500

SELECT = f"SELECT {', '.join(COLUMNS)} FROM documents"


def frequencies(engine: Engine, terms: Iterable[str]) -> dict[str, int]:
    """How many documents have each term; terms that none has are left out."""
    statement = "SELECT term, sum(length(entries)) FROM postings WHERE term IN [?]"
    rows = engine.rows(f"{statement} GROUP BY term", list(terms))
    return {term: size // ENTRY_BYTES for term, size in rows}


def accumulate(
    engine: Engine, factors: Mapping[str, float], shares: Mapping[str, float]
) -> dict[int, float]:
    """Sum factor × weight for each document, over the given share of each term's list."""
    sums: dict[int, float] = {}
    so_far = sums.get
    # In one order, so that every database gives the same sums to the last bit.
    for term, block, packed in sorted(engine.rows(POSTINGS, list(shares))):
        factor, base = factors[term], block << BLOCK_BITS
        count = int(len(packed) // ENTRY_BYTES * shares[term]) + 1
        for entry in _unpack(packed[: count * ENTRY_BYTES]):
            number = base | entry & OFFSETS
            sums[number] = so_far(number, 0.0) + factor * (entry >> BLOCK_BITS)
    return sums


def documents(engine: Engine, numbers: list[int]) -> dict[int, Document]:
    statement = "SELECT number, document FROM documents WHERE number IN [?]"
    return {n: Document.decode(text) for n, text in engine.rows(statement, numbers)}


def stored_standing(solution: Solution) -> float:
    """Negative for a failed attempt, so that any success sorts before it."""
    return -1 / solution.standing if solution.failed else solution.standing


def add(engine: Engine, solutions: Mapping[int, Solution]) -> None:
    entries = [
        (number, stored_standing(solution), describe(solution.report))
        for number, solution in solutions.items()
    ]
    _add(engine, entries)


def remove(engine: Engine, numbers: list[int]) -> None:
    """The copies of a removed leader are added again, and find a new one."""
    rows = []
    for condition in ("number IN [?]", "leader IN [?] AND leader <> number"):
        statement = (
            f"DELETE FROM documents WHERE {condition} RETURNING {', '.join(COLUMNS)}"
        )
        rows += engine.rows(statement, numbers)
    gone = {number: Document.decode(text) for number, _, _, text in rows}
    lists: Lists = defaultdict(lambda: defaultdict(list))
    for number, document in gone.items():
        for term in (*document.weights, *fingerprints(document)):
            lists[number >> BLOCK_BITS][term] = []
    _write(engine, lists, gone, -sum(row[0] == row[1] for row in rows))
    orphans = gone.keys() - numbers
    _add(engine, [(row[0], row[2], gone[row[0]]) for row in rows if row[0] in orphans])


def _add(engine: Engine, entries: list[tuple[int, float, Document]]) -> None:
    """Each entry is a document with its number and standing."""
    if not entries:
        return
    marks = {number: fingerprints(document) for number, _, document in entries}
    holders = _holders(engine, {mark for own in marks.values() for mark in own})
    leaders: dict[int, Document] = {}
    lists: Lists = defaultdict(lambda: defaultdict(list))
    rows = []
    for number, standing, document in sorted(entries):
        near = [n for mark in marks[number] for n in holders[mark][-RECENT_HOLDERS:]]
        tried = [n for n, _ in Counter(near).most_common(LEADERS_TRIED)] if near else []
        if unread := [other for other in tried if other not in leaders]:
            leaders |= documents(engine, unread)
        leader = next((n for n in tried if are_copies(document, leaders[n])), number)
        if leader == number:
            leaders[number] = document
            weights = document.weights | dict.fromkeys(marks[number], 0)
            for mark in marks[number]:
                holders[mark].append(number)
        else:
            own = document.weights.keys() - leaders[leader].weights.keys()
            weights = {term: document.weights[term] for term in own}
        block, offset = lists[number >> BLOCK_BITS], number & OFFSETS
        for term, weight in weights.items():
            block[term].append(weight << BLOCK_BITS | offset)
        rows.append((number, leader, standing, document.encode()))
    engine.insert("documents", COLUMNS, rows)
    _write(engine, lists, (), sum(row[0] == row[1] for row in rows))


def _holders(engine: Engine, marks: set[str]) -> dict[str, list[int]]:
    """The leaders that have each fingerprint, in rising order."""
    found: dict[str, list[int]] = defaultdict(list)
    for mark, block, packed in sorted(engine.rows(POSTINGS, sorted(marks))):
        # A fingerprint has no weight, so its entries are just offsets, the highest first.
        found[mark] += (block << BLOCK_BITS | at for at in reversed(_unpack(packed)))
    return found


def _write(engine: Engine, lists: Lists, gone: Collection[int], leaders: int) -> None:
    """Join new entries with the stored ones, so that each row is written once."""
    statement = (
        "DELETE FROM postings WHERE term IN [?] AND block = ? RETURNING term, entries"
    )
    for block, entries in lists.items():
        terms, base = sorted(entries), block << BLOCK_BITS
        for term, packed in engine.rows(statement, terms, block):
            stored: Iterable[int] = _unpack(packed)
            if gone:
                stored = (each for each in stored if base | each & OFFSETS not in gone)
            entries[term] += stored
        rows = ((term, block, _pack(entries[term])) for term in terms if entries[term])
        engine.insert("postings", ("term", "block", "entries"), rows)
    engine.execute("UPDATE index_state SET leaders = leaders + ?", leaders)


def _pack(entries: list[int]) -> bytes:
    return struct.pack(f"<{len(entries)}I", *sorted(entries, reverse=True))


def _unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // ENTRY_BYTES}I", packed)


class Candidate:
    def __init__(self, number: int, leader: int, standing: float, text: str) -> None:
        self.number = number
        self.leader = leader
        self.failed = standing < 0
        self.standing = -1 / standing if self.failed else standing
        self.document = Document.decode(text)
        self.cosine = 0.0
        self.similarity = 0.0

    def merit(self) -> tuple[float, float, int]:
        return self.similarity * self.standing, self.standing, self.number


def search(
    engine: Engine,
    text: str,
    limit: int,
    min_similarity: float,
    excluded: Set[int] = frozenset(),
    among: Set[int] | None = None,
) -> dict[int, float]:
    """The similarity of each of the best documents by its number, best first."""
    limit = min(limit, RESULT_LIMIT)
    query = weigh(engine, text)
    if limit < 1 or not query.frequencies:
        return {}
    wanted = max(SCORED, 2 * limit) + len(excluded)
    candidates = short_list(engine, query, wanted + NEIGHBOURS, among)
    near = neighbours(candidates)
    groups: dict[int, list[Candidate]] = {}
    for candidate in candidates[:wanted]:
        candidate.similarity = ranker.similarity(query, candidate.document, near)
        if candidate.similarity >= min_similarity:
            groups.setdefault(candidate.leader, []).append(candidate)
    for copy in _other_copies(engine, groups):
        if among is None or copy.number in among:
            copy.similarity = ranker.similarity(query, copy.document, near)
            groups[copy.leader].append(copy)
    chosen = [
        _best_copy(allowed)
        for group in groups.values()
        if (allowed := [member for member in group if member.number not in excluded])
    ]
    offered = [member for member in chosen if member.similarity >= min_similarity]
    return {best.number: round(best.similarity, 4) for best in _best(offered, limit)}


def weigh(engine: Engine, text: str) -> Query:
    [size] = engine.column("SELECT leaders FROM index_state")
    return Query(text, size, partial(frequencies, engine))


def short_list(
    engine: Engine, query: Query, length: int, among: Set[int] | None = None
) -> list[Candidate]:
    """The documents nearest to the query, nearest first."""
    sums = accumulate(engine, query.factors, _shares(query))
    if among is not None:
        # A copy whose leader is not among them takes the sum of the terms that they share.
        every, sums = sums, {n: value for n, value in sums.items() if n in among}
        copies = "SELECT number, leader FROM documents WHERE leader <> number"
        for number, leader in engine.rows(copies):
            if number in among and leader in every and leader not in among:
                sums[number] = sums.get(number, 0) + every[leader]
    best = nlargest(length, zip(sums.values(), sums, strict=True))
    rows = engine.rows(f"{SELECT} WHERE number IN [?]", [number for _, number in best])
    candidates = [Candidate(*row) for row in rows]
    for candidate in candidates:
        candidate.cosine = query.cosine(candidate.document)
    return sorted(candidates, key=lambda found: (-found.cosine, -found.number))


def neighbours(candidates: list[Candidate]) -> Neighbours:
    """The nearest of each set of copies."""
    nearest: dict[int, tuple[float, Document]] = {}
    for candidate in candidates:
        nearest.setdefault(candidate.leader, (candidate.cosine, candidate.document))
    return list(nearest.values())


def _shares(query: Query) -> dict[str, float]:
    """How much of each list to read: the rarest whole, the others from their heads."""
    rarest = sorted(query.frequencies.items(), key=lambda item: (item[1], item[0]))
    left, shares = POSTINGS_READ, {}
    for position, (term, frequency) in enumerate(rarest):
        allowance = left if position == len(rarest) - 1 else left // 2
        if allowance < frequency / 10 and position > 2:
            break
        shares[term] = min(1.0, allowance / frequency)
        left -= min(allowance, frequency)
    return shares


def _other_copies(
    engine: Engine, groups: dict[int, list[Candidate]]
) -> list[Candidate]:
    """The leaders and the copies in best standing that the short list lacks."""
    known = {member.number for group in groups.values() for member in group}
    rows = []
    # PostgreSQL goes by the index for a subquery that gives one value, not for a join.
    for leader in engine.column(
        "SELECT number FROM documents AS first WHERE number IN [?] AND (SELECT 1 FROM "
        "documents WHERE leader = first.number AND leader <> number LIMIT 1) = 1",
        list(groups),
    ):
        best = f"ORDER BY standing DESC, number DESC LIMIT {COPIES_READ}"
        rows += engine.rows(
            f"{SELECT} WHERE leader = ? AND leader <> number {best}", leader
        )
    if leaders := list(groups.keys() - known):
        rows += engine.rows(f"{SELECT} WHERE number IN [?]", leaders)
    return [Candidate(*row) for row in rows if row[0] not in known]


def _best_copy(copies: list[Candidate]) -> Candidate:
    """The best success among copies, which matches as well as any of them does."""
    best = max(copies, key=lambda member: (not member.failed, member.merit()))
    best.similarity = max(member.similarity for member in copies)
    return best


def _best(candidates: list[Candidate], limit: int) -> list[Candidate]:
    """Copies that shared no fingerprint when they were added are merged here."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=Candidate.merit, reverse=True):
        for position, other in enumerate(kept):
            if are_copies(candidate.document, other.document):
                kept[position] = _best_copy([other, candidate])
                break
        else:
            if len(kept) < limit:
                kept.append(candidate)
    return sorted(kept, key=Candidate.merit, reverse=True)
