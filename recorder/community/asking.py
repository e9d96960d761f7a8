"""Asking a server for solutions and fixes, and checking what comes back: it is a stranger's.

All but `search` raise CallFailed, which gives the reason.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from recorder.community.client import (
    CallFailed,
    Client,
    community_exit,
    harmless,
    safe_id,
)
from recorder.community.membership import (
    Membership,
    begin_pause,
    community_database,
    current_pause,
    end_pause,
    membership_of,
)
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.library.matches import Match, Solution, without_library_keys
from recorder.library.ranking.ranker import head_and_tail
from recorder.library.words import Filters
from recorder.store import error_log
from recorder.store.known_secrets import redactor
from recorder.text import json_text

# The rest of a second goes to noting the pause.
SEARCH_SECONDS = 0.85
FETCH_SECONDS = 5
REQUEST_LIMIT = 200_000
MATCH_LIMIT = 20
FOUND_LIMIT = 100
VOTE_LIMIT = 1_000_000
NAME_LIMIT = 100
NONSENSE = "answered with something other than solutions"


class SharedFix(NamedTuple):
    id: str
    author: str
    # The server's id of the solution that has it.
    report_id: str
    date: str
    # An item of that report's context.known_fixes.
    fix: Json


def search(project: Path | str, query: str, limit: int = 3) -> list[Match]:
    """For an offer: the server's matches, best first. A server that fails gets a pause."""
    with error_log.contained("community search"):
        if not query.strip() or not (membership := membership_of(project)):
            return []
        client = Client(membership.server, membership.token, SEARCH_SECONDS)
        with community_database() as database:
            if current_pause(database, client.server):
                return []
            try:
                matches = _search(client, project, query, min(limit, MATCH_LIMIT), 0.3)
            except CallFailed as failure:
                begin_pause(
                    database, client.server, failure.reason, failure.retry_after
                )
            else:
                end_pause(database, client.server)
                return matches
    return []


def find(
    project: Path | str, query: str, filters: Filters, limit: int, min_similarity: float
) -> list[Match]:
    """A person's search, or without a query the list. It ignores a pause."""
    if not (membership := membership_of(project)):
        return []
    client, wanted = _client(membership), min(limit, FOUND_LIMIT)
    options = {"by_words": True, **filters._asdict()}
    matches = _search(client, project, query, wanted, min_similarity, **options)
    # An earlier server knows no filters.
    return [match for match in matches if filters.allow(match.solution)]


def fetch(project: Path | str, id: str) -> Solution | None:
    """None if the project has not joined, or its server has no such solution."""
    membership = membership_of(project)
    if not membership or not safe_id(id):
        return None
    data = _client(membership).unless_missing("GET", f"/api/solutions/{id}")
    solution = _solution(data)
    if data is not None and not solution:
        raise CallFailed(membership.server, NONSENSE)
    return solution


def fixes(project: Path | str, repository: str) -> list[SharedFix]:
    """All that the project's community has for a repository now."""
    if not (membership := membership_of(project)):
        return []
    path = f"/api/fixes?{urlencode({'repository': repository})}"
    return [
        SharedFix(
            item["id"],
            _name(item["author"]),
            safe_id(item["report_id"]),
            _name(item["date"]),
            redactor().redact_json(item["fix"]),
        )
        for item in _listed(membership, path, "SharedFix")
    ]


def withdrawals(membership: Membership) -> list[Json]:
    """Who withdrew what and when, newest first."""
    return _listed(membership, "/api/withdrawals", "Withdrawal")


def withdraw(membership: Membership, id: str) -> bool:
    """Whether the server had a solution or a fix with this id."""
    paths = (f"/api/solutions/{id}", f"/api/fixes/{id}")
    return any(_client(membership).unless_missing("DELETE", path) for path in paths)


def _client(membership: Membership) -> Client:
    return Client(membership.server, membership.token, FETCH_SECONDS)


def _listed(membership: Membership, path: str, model: str) -> list[Json]:
    """The items that fit a model of `wire`. A server too early to know the path has none."""
    from recorder.community import wire

    data = _client(membership).unless_missing("GET", path)
    if not isinstance(data, list | None):
        raise CallFailed(membership.server, NONSENSE)
    items = []
    for item in data or []:
        with suppress(ValueError):
            items.append(getattr(wire, model).model_validate(item).model_dump())
    return items


def _search(
    client: Client,
    project: Path | str,
    query: str,
    limit: int,
    least: float,
    **options: object,
) -> list[Match]:
    """One bad match hides no good one; a reply with none but bad ones is a failure."""
    # No more of the request leaves than the ranker reads.
    leaving = head_and_tail(community_exit(project).text(query, REQUEST_LIMIT))
    body = {"query": leaving, "limit": limit, "min_similarity": least, **options}
    data = client.call("POST", "/api/solutions/search", json_text.dumps(body))
    matches: dict[str, Match] = {}
    for item in data[: max(limit, MATCH_LIMIT)] if isinstance(data, list) else ():
        similarity = item.get("similarity") if isinstance(item, dict) else None
        is_wanted = len(matches) < limit and _is_within(similarity, 1, int, float)
        if is_wanted and (solution := _solution(item.get("solution"))):
            match = Match(solution, float(item["similarity"]), client.server)
            matches.setdefault(solution.id, match)
    if data != [] and not matches:
        raise CallFailed(client.server, NONSENSE)
    return [match for match in matches.values() if match.similarity >= least]


def _solution(data: Any) -> Solution | None:
    """None unless it is a valid report, with a plain id and sane counts of votes."""
    # Costly to import, and most searches find nothing.
    from recorder.reports.validation import validate_report

    if not isinstance(data, dict) or not (id := safe_id(data.get("id"))):
        return None
    upvotes, downvotes = data.get("upvotes", 0), data.get("downvotes", 0)
    if not all(_is_within(count, VOTE_LIMIT, int) for count in (upvotes, downvotes)):
        return None
    try:
        report = redactor().redact_json(validate_report(without_library_keys(data)))
    except RecorderError:
        return None
    author, date = _name(data.get("author")), _name(data.get("date"))
    return Solution(id, report, upvotes, downvotes, author, date=date)


def _is_within(number: Any, most: int, *kinds: type) -> bool:
    return type(number) in kinds and 0 <= number <= most


def _name(value: object) -> str:
    return harmless(value, NAME_LIMIT) if isinstance(value, str) else ""
