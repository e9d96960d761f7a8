"""What a request and a title say that the other does not.

The same task in other words leaves gaps that related terms bridge: "keeps growing" and
"leak". Other work on the same subject leaves gaps that nothing bridges.
"""

from math import log1p

from recorder.solutions.ranker_documents import Document
from recorder.solutions.terms_lexicon import KINDS, kind_of, related_pairs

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
