"""The viewer's pages over all sessions: the list, the search and the charts."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response
from starlette.background import BackgroundTask

from recorder.history.session_info import Filters
from recorder.history.sessions import open_history
from recorder.recording.journal import open_journal
from recorder.web import charts
from recorder.web.listing import by_day, projects_of
from recorder.web.responses import page
from recorder.web.scrubbing import Scrubber
from recorder.web.viewer.choices import (
    ChoicesOf,
    FreshnessOf,
    LinksOf,
    PageNumber,
    start_of,
)

PAGE_SIZE = 100
FIRST_HITS = 20
MOST_HITS = 320

router = APIRouter()


@router.get("/")
def sessions_page(
    links: LinksOf, freshness: FreshnessOf, chosen: ChoicesOf, number: PageNumber = 1
) -> Response:
    freshness.refresh()
    with open_history() as history:
        projects = projects_of(history.projects(), Scrubber())
        agents = sorted(agent for agent, _ in history.counts("agent"))
        sessions = history.list(
            chosen.filters(projects),
            limit=PAGE_SIZE + 1,
            offset=(number - 1) * PAGE_SIZE,
        )
    return page(
        "sessions",
        links,
        days=by_day(sessions[:PAGE_SIZE], lambda session: session.ended_at),
        projects=projects,
        agents=agents,
        chosen=chosen.model_dump(),
        number=number,
        more=len(sessions) > PAGE_SIZE,
        indexing=freshness,
    )


@router.get("/search")
def search_page(
    links: LinksOf,
    freshness: FreshnessOf,
    chosen: ChoicesOf,
    q: Annotated[str, Query(max_length=1000)] = "",
    limit: Annotated[int, Query(ge=1, le=MOST_HITS)] = FIRST_HITS,
) -> Response:
    scrub = Scrubber()
    with open_history() as history:
        projects = projects_of(history.projects(), scrub)
        hits = history.search(
            q, chosen.filters(projects), limit=limit, as_you_type=True
        )
    response = page(
        "search",
        links,
        query=q,
        hits=hits,
        more=len(hits) == limit < MOST_HITS and min(limit * 4, MOST_HITS),
        projects=projects,
        chosen=chosen.model_dump(),
        scrub=scrub,
    )
    # Typing never waits: new work is there for a later key.
    response.background = BackgroundTask(freshness.start)
    return response


@router.get("/charts")
def charts_page(
    links: LinksOf,
    freshness: FreshnessOf,
    days: Annotated[int | None, Query(ge=0, le=3660)] = None,
) -> Response:
    """`days` 0 is all time. Without it, the last 30 days if anything happened in them."""
    freshness.refresh()
    today = date.today()
    with open_history() as history, open_journal() as journal:
        if days is None:
            recent = Filters(since=start_of(today - timedelta(29)))
            days = 30 if history.list(recent, limit=1) else 0
        first = today - timedelta(days - 1) if days else None
        filters = Filters(since=start_of(first) if first else None)
        overview = charts.overview(
            sessions=history.list(filters, limit=None),
            spending=history.stats_by("day", filters),
            outcomes=journal.outcomes_by_day(filters.since or ""),
            first=first,
        )
        scrub = Scrubber()
        by_project = history.stats_by("project", filters)
        return page(
            "charts",
            links,
            days=days,
            overview=overview,
            totals=history.stats(None, filters),
            by_project=by_project,
            projects=projects_of(((row.key, 0) for row in by_project), scrub),
            by_model=history.stats_by("model", filters),
            indexing=freshness,
            scrub=scrub,
        )
