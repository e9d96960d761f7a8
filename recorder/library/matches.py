"""What the library hands out, and the order in which it does."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from recorder.core import clock
from recorder.core.events import Json
from recorder.library.ranking.documents import Document, are_copies, describe

LIBRARY_KEYS = {"id", "upvotes", "downvotes"}
NAME_LIMIT = 200
MOST_COMMITS = 5
FIX_ID = "[0-9a-f]{16}"
OUTCOMES = {"verified": 1.0, "unverified": 0.95, "failed": 0.7, "abandoned": 0.65}
VOTE_REACH = 0.3
# Imagined votes, half up and half down, so that a few real ones move little.
NEUTRAL_VOTES = 3


def standing(outcome: str, upvotes: int, downvotes: int) -> float:
    """The factor on similarity that decides the order. It never decides an offer."""
    balance = (upvotes - downvotes) / (upvotes + downvotes + NEUTRAL_VOTES)
    return OUTCOMES[outcome] * (1 + VOTE_REACH * balance)


class Solution:
    def __init__(
        self,
        id: str,
        report: Json,
        upvotes: int = 0,
        downvotes: int = 0,
        author: str = "",
        project: str = "",
        session_id: str = "",
        date: str = "",
    ) -> None:
        self.id = id
        self.report = report
        self.upvotes = upvotes
        self.downvotes = downvotes
        self.author = author
        self.project = project
        self.session_id = session_id
        # When the task finished, or else when it was shared; "" if neither is known.
        self.date = _timestamp(date) or _timestamp(self.context.get("finished_at"))

    @property
    def context(self) -> Json:
        return self.report.get("context") or {}

    @property
    def repository(self) -> str:
        name = self.context.get("repository")
        return name[:NAME_LIMIT] if isinstance(name, str) else ""

    @property
    def commits(self) -> list[str]:
        """Their short hashes."""
        commits = self.context.get("commits")
        listed = commits[:MOST_COMMITS] if isinstance(commits, list) else []
        hashes = (
            each.get("sha") if isinstance(each, dict) else each for each in listed
        )
        return [sha[:7] for sha in hashes if sha and isinstance(sha, str)]

    @property
    def fixes(self) -> dict[str, Json]:
        """By id. Those of early reports have none, and are left out."""
        fixes = self.context.get("known_fixes") or []
        named = (fix for fix in fixes if isinstance(fix.get("id"), str))
        return {fix["id"]: fix for fix in named if re.fullmatch(FIX_ID, fix["id"])}

    @property
    def byline(self) -> str:
        """One line, of what is known. It may be a stranger's text."""
        parts = [
            self.author and f"by {self.author}",
            self.date and f"on {self.date[:10]}",
            self.repository and f"in {self.repository}",
            self.commits and f"at {', '.join(self.commits)}",
        ]
        known = " ".join(part for part in parts if part)
        return f"{known}, {self.outcome}" if known else self.outcome

    @property
    def outcome(self) -> str:
        stated = self.context.get("outcome")
        if self.failed:
            return "abandoned" if stated == "abandoned" else "failed"
        return "verified" if stated == "verified" else "unverified"

    @property
    def failed(self) -> bool:
        return not self.report["is_successful"]

    @property
    def standing(self) -> float:
        return standing(self.outcome, self.upvotes, self.downvotes)

    def as_json(self) -> Json:
        own = {"id": self.id, "upvotes": self.upvotes, "downvotes": self.downvotes}
        if self.author:
            own |= {"author": self.author, "date": self.date}
        return {"id": self.id, **self.report, **own}


def _timestamp(value: object) -> str:
    seconds = clock.seconds(value) if isinstance(value, str) else 0
    return clock.timestamp(seconds) if 0 < seconds < clock.LAST_SECOND else ""


class Match(NamedTuple):
    solution: Solution
    similarity: float
    # The URL of the community that a remote match came from.
    server: str = ""

    def as_json(self) -> Json:
        found = {"solution": self.solution.as_json(), "similarity": self.similarity}
        return found | {"server": self.server} if self.server else found


def without_library_keys(solution: Json) -> Json:
    """The report inside what `Solution.as_json` gave."""
    added = LIBRARY_KEYS | {"author", "date"}
    return {key: value for key, value in solution.items() if key not in added}


def merge(local: Iterable[Match], remote: Iterable[Match], limit: int) -> list[Match]:
    """One order for both. Of copies one stays: a success if any, else the local one."""
    kept: dict[Match, Document] = {}
    for match in sorted([*local, *remote], key=lambda match: match.solution.failed):
        document = describe(match.solution.report)
        if not any(are_copies(document, other) for other in kept.values()):
            kept[match] = document
    best = sorted(kept, key=lambda match: -match.similarity * match.solution.standing)
    return best[:limit]
