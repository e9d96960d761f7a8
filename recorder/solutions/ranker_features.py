"""A query, and the measures of how well a document answers it."""

from math import hypot, log

from recorder.solutions.ranker_documents import (
    FULL_WEIGHT,
    Document,
    count_terms,
    split_title,
)
from recorder.solutions.terms import terms
from recorder.solutions.terms_lexicon import SHARES, kind_of

# Of a long text we read the start and the end, where a traceback names its error.
HEAD, TAIL = 3_000, 1_000
TERM_LIMIT = 96
# The lexicon's guess at how common a term is counts as much as this many reports.
PRIOR_REPORTS = 100


class Query:
    def __init__(self, text: str) -> None:
        if len(text) > HEAD + TAIL:
            text = f"{text[:HEAD]}\n{text[-TAIL:]}"
        self.title, rest = split_title(text)
        title_terms = terms(self.title)
        self.title_terms = list(dict.fromkeys(title_terms))
        self.counts = count_terms(title_terms, terms(rest))
        self.frequencies: dict[str, int] = {}
        self.size = 0
        self.rarity: dict[str, float] = {}
        self.factors: dict[str, float] = {}

    def weigh(self, frequencies: dict[str, int], size: int) -> None:
        self.frequencies, self.size = frequencies, size
        for term in self.counts:
            expected = PRIOR_REPORTS * SHARES[kind_of(term)]
            seen = frequencies.get(term, 0)
            self.rarity[term] = log((size + PRIOR_REPORTS) / (seen + expected))
        weights = {t: count * self.rarity[t] for t, count in self.counts.items()}
        length = hypot(*weights.values()) * FULL_WEIGHT
        self.factors = {term: weight / length for term, weight in weights.items()}

    def cosine(self, document: Document) -> float:
        weights = document.weights
        return sum(f * weights[t] for t, f in self.factors.items() if t in weights)
