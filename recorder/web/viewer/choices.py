"""What a route gets from its request: links, and the filters that the reader chose."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from pydantic import BaseModel

from recorder.core import clock
from recorder.history.session_info import Filters
from recorder.web.links import ViewerLinks
from recorder.web.listing import Project
from recorder.web.viewer.freshness import Freshness

# A date field reports each key of a year that is being typed: 0002, 0020, 0202.
FIRST_DAY, LAST_DAY = date(1971, 1, 1), date(9000, 1, 1)


async def _links(request: Request) -> ViewerLinks:
    links: ViewerLinks = request.app.state.links
    return links


async def _freshness(request: Request) -> Freshness:
    freshness: Freshness = request.app.state.freshness
    return freshness


LinksOf = Annotated[ViewerLinks, Depends(_links)]
FreshnessOf = Annotated[Freshness, Depends(_freshness)]
PageNumber = Annotated[int, Query(alias="page", ge=1, le=1_000_000)]


class Choices(BaseModel):
    """Empty is "any". Both dates are local, and included."""

    project: str = ""
    source: Literal["", "claude", "codex"] = ""
    since: date | Literal[""] = ""
    until: date | Literal[""] = ""
    role: Literal["", "user", "assistant", "tool"] = ""
    status: Literal["", "live", "compacted", "rewound"] = ""

    def filters(self, projects: dict[str, Project]) -> Filters:
        named = (key for key, each in projects.items() if each.tag == self.project)
        return Filters(
            # A tag that no project has is no project's folder either.
            folder=next(named, self.project or None),
            source=self.source,
            since=start_of(self.since) if self.since else None,
            until=start_of(self.until, later_by=1) if self.until else None,
            role=self.role,
            status=self.status,
        )


ChoicesOf = Annotated[Choices, Depends()]


def start_of(day: date, later_by: int = 0) -> str:
    day = min(max(day, FIRST_DAY), LAST_DAY) + timedelta(later_by)
    return clock.timestamp(datetime.combine(day, time()).timestamp())
