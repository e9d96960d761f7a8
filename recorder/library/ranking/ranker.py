"""How similar a report is to a request.

Similarity is a logistic score of the features, in which 0.3 and 0.5 stand for set rates
of false offers. What is enough depends on the situation: two shared rare words settle
it for a short request and a small library, and are chance among thousands of reports.
So each situation has its weights, and those between two are blended.
"""

from math import exp, log

from recorder.library.ranking.documents import Document
from recorder.library.ranking.features import Neighbours, Query, features
from recorder.library.ranking.terms import KINDS, is_keywords, kind_of
from recorder.library.ranking.weights import WEIGHTS

# Queries that quote a report: its title, one of its errors, or words picked from it.
#
# Each rule gives the least similarity that such a query gets, in a library of any size.

# How much a quotation must say, where a word for a technique such as "deadlock" is 1.
TITLE_MEANING = 1.1
PART_MEANING = 1.4
ERROR_MEANING = 1.6
KEYWORD_MEANING = 0.5
SENTENCE_MEANING = 2.4


def quotation(query: Query, document: Document) -> float:
    return max(
        _title(query, document),
        _part_of_title(query, document),
        _words(query, document),
        *(_error(query, error) for error in document.errors),
    )


def _title(query: Query, document: Document) -> float:
    title = document.title_terms
    agreement = min(_covered(query, title), query.mass(title) / query.whole_mass)
    return _rising(agreement, 0.7, 0.9) * (_meaning(title) >= TITLE_MEANING)


def _part_of_title(query: Query, document: Document) -> float:
    """The request says nothing that the title does not, and enough of what it does."""
    title = document.title_terms
    shared = [term for term in title if term in query.counts]
    if _meaning(shared) < PART_MEANING or _covered(query, title) < 0.3:
        return 0.0
    return _rising(query.mass(title) / query.whole_mass, 0.85, 0.4)


def _error(query: Query, error: list[str]) -> float:
    """The query may hold the error among other output, or be a part of it."""
    agreement = max(_covered(query, error), query.mass(error) / query.whole_mass)
    shared = _meaning([term for term in error if term in query.counts])
    return _rising(agreement * min(1, shared / ERROR_MEANING), 0.7, 0.65)


def _words(query: Query, document: Document) -> float:
    """Someone who types only keywords is searching, not being vague."""
    if not query.counts.keys() <= document.weights.keys():
        return 0.0
    meaning = _meaning(list(query.counts))
    least = KEYWORD_MEANING if is_keywords(query.text) else SENTENCE_MEANING
    return 0.35 if meaning >= least else 0.0


def _meaning(terms: list[str]) -> float:
    return sum(KINDS[kind_of(term)].meaning for term in terms)


def _covered(query: Query, terms: list[str]) -> float:
    shared = [term for term in terms if term in query.counts]
    return _meaning(shared) / (_meaning(terms) or 1)


def _rising(agreement: float, offered_from: float, highest: float) -> float:
    """0.3 at `offered_from`, and `highest` at full agreement."""
    if agreement < offered_from:
        return 0.0
    return 0.31 + (highest - 0.31) * (agreement - offered_from) / (1 - offered_from)


SMALL_LIBRARY, LARGE_LIBRARY = 60, 3_000
SHORT_REQUEST, LONG_REQUEST = 13, 26
# A request must say about this much, in rare words, to be offered anything.
SPECIFIC_ENOUGH = 0.9
VAGUE_CEILING = 0.29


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
    weights = _blended_weights(query)
    measured = features(query, document, neighbours, weights)
    odds = sum(weight * measured[name] for name, weight in weights.items())
    score = 1 / (1 + exp(-odds))
    if query.whole_mass < SPECIFIC_ENOUGH:
        score *= VAGUE_CEILING
    # Among quotations of equal worth, the score still decides the order.
    return max(score, quotation(query, document) * (0.98 + 0.02 * score))


def _blended_weights(query: Query) -> dict[str, float]:
    blended: dict[str, float] = {}
    for situation, share in situations(query).items():
        if share:
            for name, weight in WEIGHTS[situation].items():
                blended[name] = blended.get(name, 0.0) + share * weight
    return blended


def _between(value: int, low: int, high: int) -> float:
    return min(1.0, log(max(value, low) / low) / log(high / low))
