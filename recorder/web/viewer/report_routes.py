"""The viewer's pages of reports and known fixes."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import Response

from recorder.recording.journal import open_journal
from recorder.solutions.fixes import list_fixes
from recorder.web.listing import by_day
from recorder.web.responses import page
from recorder.web.scrubbing import Scrubber
from recorder.web.viewer.choices import FreshnessOf, LinksOf, PageNumber

PAGE_SIZE = 100

router = APIRouter()


@router.get("/reports")
def reports_page(
    links: LinksOf,
    freshness: FreshnessOf,
    outcome: Literal["", "verified", "unverified", "failed", "abandoned"] = "",
    session: str = "",
    number: PageNumber = 1,
) -> Response:
    freshness.refresh()
    with open_journal() as journal:
        reports = journal.reports(
            session,
            limit=PAGE_SIZE + 1,
            offset=(number - 1) * PAGE_SIZE,
            outcome=outcome,
        )
    return page(
        "reports",
        links,
        days=by_day(reports[:PAGE_SIZE], lambda report: report.finished_at),
        outcome=outcome,
        session=session,
        number=number,
        more=len(reports) > PAGE_SIZE,
        scrub=Scrubber(),
    )


@router.get("/reports/{id}")
def report_page(id: str, links: LinksOf) -> Response:
    scrub = Scrubber()
    with open_journal() as journal:
        stored = journal.report(id)
    report = scrub.json(stored.report)
    return page("report", links, stored=stored, report=report, scrub=scrub)


@router.get("/fixes")
def fixes_page(
    links: LinksOf, freshness: FreshnessOf, number: PageNumber = 1
) -> Response:
    freshness.refresh()
    fixes = list_fixes(limit=PAGE_SIZE + 1, offset=(number - 1) * PAGE_SIZE)
    return page(
        "fixes",
        links,
        fixes=fixes[:PAGE_SIZE],
        number=number,
        more=len(fixes) > PAGE_SIZE,
        scrub=Scrubber(),
    )
