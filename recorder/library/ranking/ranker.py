"""How similar a report is to a request.

Similarity is a logistic score of the features, in which 0.3 and 0.5 stand for set rates
of false offers. What is enough depends on the situation: two shared rare words settle
it for a short request and a small library, and are chance among thousands of reports.
So each situation has its weights, and those between two are blended.
"""

from collections.abc import Iterable, Mapping
from math import exp, log

from recorder.library.ranking.documents import Document
from recorder.library.ranking.features import Neighbours, Query, features
from recorder.library.ranking.terms import is_keywords, meaning_of
from recorder.library.ranking.weights import WEIGHTS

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
