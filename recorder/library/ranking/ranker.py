"""How similar a report is to a request.

Similarity is a logistic score of measures (`features`), in which 0.3 and 0.5 stand for set rates
of false offers. What is enough depends on the situation: two shared rare words settle
it for a short request and a small library, and are chance among thousands of reports.
So each situation has its weights, and those between two are blended.
"""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from itertools import pairwise
from math import exp, hypot, log, log1p, sqrt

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
    is_keywords,
    kind_of,
    meaning_of,
    related_pairs,
    terms,
)
from recorder.library.ranking.weights import WEIGHTS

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
GAP_FEATURES = (
    "title_related",
    "request_related",
    "topics_lacking",
    "subjects_lacking",
    "topics_unanswered",
    "subjects_unanswered",
)

Neighbours = list[tuple[float, Document]]

SMALL_LIBRARY, LARGE_LIBRARY = 60, 3_000
SHORT_REQUEST, LONG_REQUEST = 13, 26
# A request must say about this much, in rare words, to be offered anything.
SPECIFIC_ENOUGH = 0.9
VAGUE_CEILING = 0.29
# How much a quotation must say, where a word for a technique such as "deadlock" is 1.
TITLE_MEANING = 1.1
PART_MEANING = 1.4
ERROR_MEANING = 1.6
KEYWORD_MEANING = 0.5
SENTENCE_MEANING = 2.4


def head_and_tail(text: str) -> str:
    return text if len(text) <= HEAD + TAIL else f"{text[:HEAD]}\n{text[-TAIL:]}"


class Query:
    def __init__(
        self, text: str, library_size: int, count: Callable[[list[str]], dict[str, int]]
    ) -> None:
        """`count` gives the number of reports that have each term, if any has it."""
        self.text = head_and_tail(text)
        title, rest = split_title(self.text)
        title_terms = terms(title)
        self.counts = weigh_terms(title_terms + terms(_error(rest)), terms(rest))
        self.is_chinese = has_unspaced(title)
        self.pairs, self.grams = sorted(_pairs(title_terms)), _grams(title)
        self.library_size, self.frequencies = library_size, count(list(self.counts))
        self.rarity = {term: self._rarity(term) for term in self.counts}
        self.whole_mass = self.mass(self.counts)
        # The mass of each term of the title.
        self.asked = {term: self.rarity[term] ** 2 for term in title_terms}
        weights = {term: self.counts[term] * self.rarity[term] for term in self.counts}
        length = hypot(*weights.values()) * FULL_WEIGHT
        self.factors = {term: weight / length for term, weight in weights.items()}

    def _rarity(self, term: str) -> float:
        """About 1 for a word that few reports have, and near 0 for one that most have."""
        reports = self.library_size + PRIOR_REPORTS
        share, least_share = KINDS[kind_of(term)].share, KINDS["topic"].share
        holders = self.frequencies.get(term, 0) + PRIOR_REPORTS * share
        seen = log(reports / holders) / log(reports / (PRIOR_REPORTS * least_share))
        return max(seen, LEAST_RARITY * (log(share) / log(least_share)))

    def cosine(self, document: Document) -> float:
        own, factors = document.weights, self.factors.items()
        return sum(factor * own[term] for term, factor in factors if term in own)

    def mass(self, among: Iterable[str]) -> float:
        """How much the query says with these terms: about 1 for each rare word."""
        return sum(self.rarity[term] ** 2 for term in among if term in self.rarity)


def _error(output: str) -> str:
    """In pasted output, the last line that names an error counts like a title."""
    for line in reversed(output.splitlines()):
        if any(mark in line for mark in ERROR_MARKS):
            return line[:ERROR_LIMIT]
    return ""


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
        measured |= zip(GAP_FEATURES, _gaps(query.asked, document), strict=True)
    return measured


def _gaps(asked: dict[str, float], document: Document) -> list[float]:
    """What a request's title and a report's say that the other does not.

    The same task in other words leaves gaps that related terms bridge: "keeps growing" and
    "leak". Other work on the same subject leaves gaps that nothing bridges.
    """
    title = document.title_terms
    pairs = related_pairs(list(asked), title)
    asked_bridged = {ours for ours, _ in pairs if ours not in title}
    title_bridged = {theirs for _, theirs in pairs if theirs not in asked}
    restated = {theirs for ours, theirs in pairs if ours not in title} - asked.keys()
    lacking = Counter(map(kind_of, set(title) - asked.keys() - title_bridged))
    open_terms = asked.keys() - document.weights.keys() - asked_bridged
    unanswered = Counter(map(kind_of, open_terms))
    return [
        _share({term: meaning_of(term) for term in title}, restated),
        _share(asked, asked_bridged),
        log1p(lacking["topic"]),
        log1p(lacking["subject"]),
        log1p(unanswered["topic"]),
        log1p(unanswered["subject"] + unanswered["technology"]),
    ]


def _share(weights: dict[str, float], part: Container[str]) -> float:
    """Added in the order of the text, so that every process gets the same sum."""
    chosen = sum(weight for term, weight in weights.items() if term in part)
    return chosen / (sum(weights.values()) + 0.1)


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
    title = enumerate(document.title_terms)
    return _share(
        {term: meaning_of(term) * FADING**at for at, term in title}, query.counts
    )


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


def chance(weights: Mapping[str, float], measured: Mapping[str, float]) -> float:
    odds = sum(weight * measured[name] for name, weight in weights.items())
    return 1 / (1 + exp(-odds))


def situations(query: Query) -> dict[str, float]:
    """How far each situation applies; the shares add up to 1."""
    large = _between(query.library_size, SMALL_LIBRARY, LARGE_LIBRARY)
    long = _between(len(query.counts), SHORT_REQUEST, LONG_REQUEST)
    return {
        "short_request_small_library": (1 - long) * (1 - large),
        "long_request_small_library": long * (1 - large),
        "short_request_large_library": (1 - long) * large,
        "long_request_large_library": long * large,
    }


def similarity(query: Query, document: Document, neighbours: Neighbours) -> float:
    weights: dict[str, float] = {}
    for situation, share in situations(query).items():
        for name, weight in WEIGHTS[situation].items() if share else ():
            weights[name] = weights.get(name, 0.0) + share * weight
    score = chance(weights, features(query, document, neighbours, weights))
    if query.whole_mass < SPECIFIC_ENOUGH:
        score *= VAGUE_CEILING
    # Among quotations of equal worth, the score still decides the order.
    return max(score, _quotation(query, document) * (0.98 + 0.02 * score))


def _between(value: int, low: int, high: int) -> float:
    return min(1.0, log(max(value, low) / low) / log(high / low))


def _quotation(query: Query, document: Document) -> float:
    """The least similarity of a query that quotes the report, in a library of any size."""
    floors = [0.0]
    shared, covered, explained = _overlap(query, document.title_terms)
    if _meaning(document.title_terms) >= TITLE_MEANING:
        floors.append(_rising(min(covered, explained), 0.7, 0.9))
    # The request says nothing that the title does not, and enough of what it does.
    if shared >= PART_MEANING and covered >= 0.3:
        floors.append(_rising(explained, 0.85, 0.4))
    # The query may hold an error among other output, or be a part of it.
    for error in document.errors:
        shared, covered, explained = _overlap(query, error)
        agreement = max(covered, explained) * min(1, shared / ERROR_MEANING)
        floors.append(_rising(agreement, 0.7, 0.65))
    # Someone who types only keywords is searching, not being vague.
    if query.counts.keys() <= document.weights.keys():
        least = KEYWORD_MEANING if is_keywords(query.text) else SENTENCE_MEANING
        floors.append(0.35 * (_meaning(query.counts) >= least))
    return max(floors)


def _overlap(query: Query, terms: list[str]) -> tuple[float, float, float]:
    """The meaning of the shared terms, their share of `terms`, and of the query."""
    shared = _meaning(term for term in terms if term in query.counts)
    return shared, shared / (_meaning(terms) or 1), query.mass(terms) / query.whole_mass


def _meaning(terms: Iterable[str]) -> float:
    return sum(map(meaning_of, terms))


def _rising(agreement: float, offered_from: float, highest: float) -> float:
    """0.3 at `offered_from`, and `highest` at full agreement."""
    if agreement < offered_from:
        return 0.0
    return 0.31 + (highest - 0.31) * (agreement - offered_from) / (1 - offered_from)
