"""How similar a report is to a request, and how much it is trusted.

Similarity is a logistic score of the features, in which 0.3 and 0.5 stand for set rates
of false offers. What is enough depends on the situation: two shared rare words settle
it for a short request and a small library, and are chance among thousands of reports.
So each situation has its weights, and those between two are blended.
"""

from math import exp, log

from recorder.solutions.ranker_documents import Document
from recorder.solutions.ranker_features import Neighbours, Query, features
from recorder.solutions.ranker_quotations import quotation
from recorder.solutions.ranker_weights import WEIGHTS

OUTCOMES = {"verified": 1.0, "unverified": 0.95, "failed": 0.7, "abandoned": 0.65}
VOTE_REACH = 0.3
# Imagined votes, half up and half down, so that a few real ones move little.
NEUTRAL_VOTES = 3
SMALL_LIBRARY, LARGE_LIBRARY = 60, 3_000
SHORT_REQUEST, LONG_REQUEST = 13, 26
# A request must say about this much, in rare words, to be offered anything.
SPECIFIC_ENOUGH = 0.9
VAGUE_CEILING = 0.29


def standing(outcome: str, upvotes: int, downvotes: int) -> float:
    """The factor on similarity that decides the order. It never decides an offer."""
    balance = (upvotes - downvotes) / (upvotes + downvotes + NEUTRAL_VOTES)
    return OUTCOMES[outcome] * (1 + VOTE_REACH * balance)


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
