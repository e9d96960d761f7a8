"""How similar a report is to a request, and how much it is trusted."""

from recorder.solutions.ranker_documents import Document
from recorder.solutions.ranker_features import Query

OUTCOMES = {"verified": 1.0, "unverified": 0.95, "failed": 0.7, "abandoned": 0.65}
VOTE_REACH = 0.3
# Imagined votes, half up and half down, so that a few real ones move little.
NEUTRAL_VOTES = 3


def standing(outcome: str, upvotes: int, downvotes: int) -> float:
    """The factor on similarity that decides the order. It never decides an offer."""
    balance = (upvotes - downvotes) / (upvotes + downvotes + NEUTRAL_VOTES)
    return OUTCOMES[outcome] * (1 + VOTE_REACH * balance)


class Scorer:
    def __init__(self, query: Query, neighbours: list[Document]) -> None:
        self._query = query

    def similarity(self, document: Document) -> float:
        return round(min(1.0, self._query.cosine(document)), 4)
