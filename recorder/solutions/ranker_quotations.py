"""Queries that quote a report: its title, one of its errors, or words picked from it.

Each rule gives the least similarity that such a query gets, in a library of any size.
"""

from recorder.solutions.ranker_documents import Document
from recorder.solutions.ranker_features import Query
from recorder.solutions.terms import is_keywords
from recorder.solutions.terms_lexicon import KINDS, kind_of


def quotation(query: Query, document: Document) -> float:
    return max(
        _title(query, document),
        _words(query, document),
        *(_error(query, error) for error in document.errors),
    )


def _title(query: Query, document: Document) -> float:
    title = document.title_terms
    agreement = min(_covered(query, title), query.mass(title) / query.whole_mass)
    return _rising(agreement, 0.7, 0.9) * (_meaning(title) >= 1.3)


def _error(query: Query, error: list[str]) -> float:
    """The query may hold the error among other output, or be a part of it."""
    agreement = max(_covered(query, error), query.mass(error) / query.whole_mass)
    shared = _meaning([term for term in error if term in query.counts])
    return _rising(agreement * min(1, shared / 2), 0.7, 0.65)


def _words(query: Query, document: Document) -> float:
    """Someone who types only keywords is searching, not being vague."""
    if not query.counts.keys() <= document.weights.keys():
        return 0.0
    meaning = _meaning(list(query.counts))
    enough = meaning >= 2.5 or (meaning >= 0.5 and is_keywords(query.text))
    return 0.35 * enough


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
