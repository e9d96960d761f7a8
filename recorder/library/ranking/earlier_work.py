"""The chance that a repository's earlier task bears on one that has just begun.

Within a repository all tasks share a vocabulary, and wording alone tells little. So the
words are weighed by how rare they are there, and the files, the branch and recency count
too. `python -m benchmarks.real.offers` fits the weights.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import hypot, log, log1p, sqrt
from typing import NamedTuple, TypeVar

from recorder.library.ranking.documents import Document, file_names, split_title
from recorder.library.ranking.ranker import HEAD, chance
from recorder.library.ranking.terms import terms
from recorder.library.ranking.weights import WEIGHTS

SITUATION = "earlier_work_in_the_repository"
# The sessions that are measured in full: the nearest in words, and the latest.
NEAREST, LATEST = 8, 3
# Imagined reports with none of the words, so that a first report's words have weight.
UNSEEN_REPORTS = 5
TRUNKS = ("", "HEAD", "main", "master", "trunk", "develop")
# The least chance for an offer. Until a few calls have shown more, it must be higher.
LIKELY = 0.3
TELLING_CALLS = 4
DOUBT_PER_MISSING_CALL = 0.1

Key = TypeVar("Key")


class Work(NamedTuple):
    """What is known of a task after its first calls."""

    request: str
    # For each call: its path, its search or its command.
    touched: Sequence[str]
    branch: str


def likely(
    candidates: Mapping[Key, Mapping[str, float]],
    calls: int,
    weights: Mapping[str, float] = WEIGHTS[SITUATION],
) -> list[Key]:
    """Those whose features earn an offer after this many calls, the likeliest first."""
    least = LIKELY + DOUBT_PER_MISSING_CALL * max(TELLING_CALLS - calls, 0)
    chances = {key: chance(weights, measured) for key, measured in candidates.items()}
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)
    return [key for key in ranked if chances[key] >= least]


class Rarity(dict[str, float]):
    """Of each word or file name, among one repository's reports."""

    def __init__(self, reports: Sequence[Iterable[str]]) -> None:
        self.unseen = log(len(reports) + UNSEEN_REPORTS)
        holders = Counter(name for report in reports for name in report)
        super().__init__((name, self.unseen - log1p(n)) for name, n in holders.items())

    def __missing__(self, name: str) -> float:
        return self.unseen

    def mass(self, names: Collection[str]) -> float:
        """About 1 for each rare one."""
        return sum(self[name] for name in sorted(names)) / self.unseen


def features(
    work: Work, documents: Mapping[int, Document], sessions: Mapping[int, str]
) -> Iterator[tuple[int, dict[str, float]]]:
    """Of the few among a repository's documents that may bear on the work.

    `sessions` gives each one's session, the latest first. The tasks of a session are much
    alike, so only its nearest is measured.
    """
    words = Rarity([document.weights for document in documents.values()])
    asked = _asked(work, words)
    cosines = {number: _cosine(asked, documents[number], words) for number in documents}
    nearest: dict[str, int] = {}
    for number in sorted(documents, key=cosines.__getitem__, reverse=True):
        nearest.setdefault(sessions[number], number)
    by_time = list(dict.fromkeys(sessions.values()))
    names = Rarity([document.files for document in documents.values()])
    files = file_names("\n".join([work.request[:HEAD], *work.touched]))
    on_branch = work.branch not in TRUNKS
    # A branch says less as more sessions have worked on it.
    sharing = {sessions[n] for n in documents if documents[n].branch == work.branch}
    for session in dict.fromkeys([*list(nearest)[:NEAREST], *by_time[:LATEST]]):
        document = documents[number := nearest[session]]
        same_branch = on_branch and work.branch == document.branch
        sizes = (names.mass(files) + 0.5) * (names.mass(document.files) + 0.5)
        title = document.title_terms
        measured = {
            "constant": 1.0,
            "cosine": sqrt(cosines[number]),
            "title_covered": words.mass(asked.keys() & title)
            / (words.mass(title) + 0.5),
            "files": names.mass(files.intersection(document.files)) / sqrt(sizes),
            "sessions_since": log1p(by_time.index(session)),
            "same_branch": 1 / sqrt(len(sharing)) if same_branch else 0.0,
            "other_branch": float(on_branch and not same_branch),
        }
        yield number, measured


def _asked(work: Work, rarity: Rarity) -> dict[str, float]:
    """The weight of each of the work's terms, with the length 1."""
    asked: dict[str, float] = {}
    title, _ = split_title(work.request)
    for text in (title, work.request[:HEAD], "\n".join(work.touched)):
        for term, count in Counter(terms(text)).items():
            asked[term] = asked.get(term, 0) + (1 + log(count)) * rarity[term]
    length = hypot(*asked.values())
    return {term: weight / length for term, weight in asked.items()}


def _cosine(asked: Mapping[str, float], document: Document, rarity: Rarity) -> float:
    own = {term: weight * rarity[term] for term, weight in document.weights.items()}
    product = sum(weight * own[term] for term, weight in asked.items() if term in own)
    return product and product / hypot(*own.values())
