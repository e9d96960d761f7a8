"""A query, and the measures of how well a document answers it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise
from math import hypot, log, log1p, sqrt

from recorder.library.ranking.documents import (
    ERROR_LIMIT,
    FULL_WEIGHT,
    TITLE_WEIGHT,
    Document,
    split_title,
    title_overlap,
    weigh_terms,
)
from recorder.library.ranking.terms import (
    KINDS,
    has_unspaced,
    kind_of,
    related_pairs,
    terms,
)

# What a request and a title say that the other does not.
#
# The same task in other words leaves gaps that related terms bridge: "keeps growing" and
# "leak". Other work on the same subject leaves gaps that nothing bridges.

GAP_FEATURES = (
    "title_related",
    "request_related",
    "topics_lacking",
    "subjects_lacking",
    "topics_unanswered",
    "subjects_unanswered",
)


def gaps(asked: dict[str, float], document: Document) -> dict[str, float]:
    """`asked` holds the terms of the request's title, each with how much it says."""
    title = document.title_terms
    pairs = related_pairs(list(asked), title)
    asked_bridged = {term for term, _ in pairs if term not in title}
    title_bridged = {term for _, term in pairs if term not in asked}
    restated = {
        theirs for ours, theirs in pairs if ours not in title and theirs not in asked
    }
    lacking = [
        kind_of(term)
        for term in title
        if term not in asked and term not in title_bridged
    ]
    unanswered = [
        kind_of(term)
        for term in asked
        if term not in document.weights and term not in asked_bridged
    ]
    meanings = {term: KINDS[kind_of(term)].meaning for term in title}
    return {
        "title_related": _share(meanings, restated),
        "request_related": _share(asked, asked_bridged),
        "topics_lacking": log1p(lacking.count("topic")),
        "subjects_lacking": log1p(lacking.count("subject")),
        "topics_unanswered": log1p(unanswered.count("topic")),
        "subjects_unanswered": log1p(
            unanswered.count("subject") + unanswered.count("technology")
        ),
    }


def _share(weights: dict[str, float], part: set[str]) -> float:
    """Added in the order of the text, so that every process gets the same sum."""
    chosen = sum(weight for term, weight in weights.items() if term in part)
    return chosen / (sum(weights.values()) + 0.1)


# Of a long text we read the start and the end, where a traceback names its error.
HEAD, TAIL = 3_000, 1_000
# The lexicon's guess at how common a term is counts as much as this many reports.
PRIOR_REPORTS = 100
# A task that was done many times must not make its own words worthless.
LEAST_RARITY = 0.6
ERROR_MARKS = ("rror:", "xception:", "ERROR", "ERR!", "fatal:", "panic:")
# A neighbour with such a title is the same task again, and so no rival.
SAME_TASK = 0.6
NEIGHBOURS = 20
RIVAL_CAP = 0.5
FADING = 0.8


def head_and_tail(text: str) -> str:
    return text if len(text) <= HEAD + TAIL else f"{text[:HEAD]}\n{text[-TAIL:]}"


class Query:
    def __init__(self, text: str) -> None:
        self.text = text = head_and_tail(text)
        self.title, rest = split_title(text)
        self.title_terms = terms(self.title)
        self.counts = weigh_terms(self.title_terms + terms(_error(rest)), terms(rest))
        self.is_chinese = has_unspaced(self.title)
        self.frequencies: dict[str, int] = {}
        self.library_size = 0
        # About 1 for a word that few reports have, and near 0 for one that most have.
        self.rarity: dict[str, float] = {}
        self.factors: dict[str, float] = {}

    def weigh(self, frequencies: dict[str, int], library_size: int) -> None:
        self.frequencies, self.library_size = frequencies, library_size
        reports = library_size + PRIOR_REPORTS
        rarest = log(reports / (PRIOR_REPORTS * KINDS["topic"].share))
        for term in self.counts:
            share = KINDS[kind_of(term)].share
            holders = frequencies.get(term, 0) + PRIOR_REPORTS * share
            expected = log(share) / log(KINDS["topic"].share)
            seen = log(reports / holders) / rarest
            self.rarity[term] = max(seen, LEAST_RARITY * expected)
        weights = {term: self.counts[term] * self.rarity[term] for term in self.counts}
        length = hypot(*weights.values()) * FULL_WEIGHT
        self.factors = {term: weight / length for term, weight in weights.items()}

    def cosine(self, document: Document) -> float:
        weights = document.weights
        return sum(
            factor * weights[term]
            for term, factor in self.factors.items()
            if term in weights
        )

    def mass(self, among: list[str]) -> float:
        """How much the query says with these terms: about 1 for each rare word."""
        return sum(self.rarity[term] ** 2 for term in among if term in self.rarity)

    @cached_property
    def whole_mass(self) -> float:
        return sum(rarity**2 for rarity in self.rarity.values())

    @cached_property
    def asked(self) -> dict[str, float]:
        """The mass of each term of the title."""
        return {term: self.rarity[term] ** 2 for term in self.title_terms}

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        return sorted(_pairs(self.title_terms))

    @cached_property
    def grams(self) -> set[str]:
        return _grams(self.title)


def _error(output: str) -> str:
    """In pasted output, the last line that names an error counts like a title."""
    for line in reversed(output.splitlines()):
        if any(mark in line for mark in ERROR_MARKS):
            return line[:ERROR_LIMIT]
    return ""


Neighbours = list[tuple[float, Document]]


def features(
    query: Query, document: Document, neighbours: Neighbours, wanted: Collection[str]
) -> dict[str, float]:
    """At least the wanted ones. `neighbours` come with their cosines, nearest first."""
    answered = [term for term in query.asked if term in document.weights]
    measured = {
        "constant": 1.0,
        "cosine": sqrt(query.cosine(document)),
        "evidence": log1p(_evidence(query, document)),
        "specificity": min(query.whole_mass, 2.5),
        "request_covered": query.mass(answered) / (sum(query.asked.values()) or 1),
        "title_covered": _title_covered(query, document),
        "shared_names": log1p(_shared_names(query, document)),
        "asks_for_more": float("add" in query.counts),
        "chinese": float(query.is_chinese),
    }
    rivals = _rivals(document, neighbours)
    measured["rival"] = next(rivals, 0.0)
    if "crowd" in wanted:
        measured["crowd"] = sum(rivals) / (NEIGHBOURS - 1)
    if "spelling" in wanted:
        measured["spelling"] = _spelling(query, document)
    if any(name in wanted for name in GAP_FEATURES):
        measured |= gaps(query.asked, document)
    return measured


def _rivals(document: Document, neighbours: Neighbours) -> Iterator[float]:
    for cosine, other in neighbours[:NEIGHBOURS]:
        if other is not document and title_overlap(document, other) < SAME_TASK:
            yield min(cosine, RIVAL_CAP)


def _spelling(query: Query, document: Document) -> float:
    grams = _grams(document.title)
    return 2 * len(grams & query.grams) / (len(grams) + len(query.grams) or 1)


def _evidence(query: Query, document: Document) -> float:
    """The rare words that are shared, each as far as it matters on both sides."""
    prominent = 0.75 * max(document.weights.values(), default=0)
    return sum(
        query.rarity[term] ** 2
        * (count / TITLE_WEIGHT)
        * min(1, document.weights[term] / prominent)
        for term, count in query.counts.items()
        if term in document.weights
    )


def _title_covered(query: Query, document: Document) -> float:
    """A title begins with what was done, and ends with where and how."""
    whole = covered = 0.0
    for position, term in enumerate(document.title_terms):
        meaning = KINDS[kind_of(term)].meaning * FADING**position
        whole += meaning
        covered += meaning * (term in query.counts)
    return covered / (whole + 0.1)


def _shared_names(query: Query, document: Document) -> float:
    """Two words side by side, as in "activity feed", are one thing in common, not two.

    Other work on the same thing shares just such a name.
    """
    pairs = _pairs(document.title_terms)
    return sum(
        min(query.rarity[first], query.rarity[second])
        for first, second in query.pairs
        if (first, second) in pairs
    )


def _pairs(sequence: list[str]) -> set[tuple[str, str]]:
    return {(min(pair), max(pair)) for pair in pairwise(dict.fromkeys(sequence))}


def _grams(title: str) -> set[str]:
    text = f" {' '.join(title.lower().split())} "
    length = 3 if text.isascii() else 2
    return {text[start : start + length] for start in range(len(text) - length + 1)}
