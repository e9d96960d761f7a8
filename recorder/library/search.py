"""A search: a short list from the index, which the ranker then scores in full."""

from collections.abc import Set
from functools import partial
from heapq import nlargest

from recorder.library import index
from recorder.library.ranking import ranker
from recorder.library.ranking.documents import Document, are_copies
from recorder.library.ranking.features import NEIGHBOURS, Neighbours, Query
from recorder.store.engines import Engine

# These bound a search, whatever the size of the library.
POSTINGS_READ = 8_000
SCORED = 12
COPIES_READ = 4
RESULT_LIMIT = 500

SELECT = f"SELECT {', '.join(index.COLUMNS)} FROM documents"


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
    return Query(text, size, partial(index.frequencies, engine))


def short_list(
    engine: Engine, query: Query, length: int, among: Set[int] | None = None
) -> list[Candidate]:
    """The documents nearest to the query, nearest first."""
    sums = index.accumulate(engine, query.factors, _shares(query))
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
