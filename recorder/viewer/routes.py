"""The viewer's addresses, and what each one shows."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import date, timedelta
from functools import cached_property, lru_cache
from itertools import count, islice
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, PositiveInt
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from recorder.agents import registry
from recorder.community.wire import Outcome
from recorder.core.errors import RecorderError
from recorder.core.events import ToolCall
from recorder.history.session_info import Filters, SessionInfo
from recorder.history.sessions import History, open_history
from recorder.jobs import impact
from recorder.jobs.why import Question
from recorder.library.fixes import known
from recorder.live import ledger
from recorder.live.journal import Journal, StoredReport, open_journal
from recorder.pages import responses
from recorder.pages.formats import moment, start_of
from recorder.pages.links import ViewerLinks
from recorder.reports.reading import gist, is_chore, steps_of
from recorder.store.known_secrets import exit_to
from recorder.store.projects import folder_of
from recorder.text.json_text import strings
from recorder.viewer.freshness import Freshness
from recorder.viewer.listing import OUTCOMES, Period, Point, Projects, by_day, has_terms
from recorder.viewer.outline import Recorded, Task, outline_of, recorded
from recorder.viewer.session_pages import Page, SessionPages, ToolView

PAGE_SIZE = 100
MOST_HITS = 320
# Events and reports are read so many at a time, and only as far as they are needed.
BATCH = 500
# A repository's page draws on its latest reports, and shows a few of each thing.
LATEST_REPORTS = 50
FEW = 8

Row = TypeVar("Row")
View = Callable[..., Response]
ROUTES: list[Route] = []


class Choices(BaseModel):
    """The filters of the lists. Empty is "any". Both dates are local, and included."""

    project: str = ""
    source: str = Field("", pattern=f"^({'|'.join(registry.NAMES)})?$")
    since: date | Literal[""] = ""
    until: date | Literal[""] = ""
    role: Literal["", "user", "assistant", "tool"] = ""
    status: Literal["", "live", "compacted", "rewound"] = ""
    outcome: Outcome = ""
    standing: Literal["", "confirmed", "unconfirmed"] = ""
    session: str = ""


class Asked(Choices):
    """All the fields that an address may have."""

    query: str = Field("", alias="q", max_length=1000)
    page: int = Field(1, ge=1, le=1_000_000)
    limit: int = Field(20, ge=1, le=MOST_HITS)
    # 0 is all time. Without it, the last 30 days if anything happened in them.
    days: int | None = Field(None, ge=0, le=3660)
    # A session opens at this position, or at this event or call, or else at this turn.
    at: int | None = Field(None, ge=0, le=2**31)
    event: str = ""
    turn: str = ""
    images: bool = False
    path: str = Field("", max_length=4096, pattern="^[^\\x00]+$")
    line: PositiveInt | Literal[""] = ""


class Visit(ExitStack):
    """One request, with what every page needs. A database opens when it is first used."""

    def __init__(self, request: Request, waits: bool) -> None:
        super().__init__()
        self.asked = Asked.model_validate(dict(request.query_params))
        self.links: ViewerLinks = request.app.state.links
        self.freshness: Freshness = request.app.state.freshness
        if waits:
            self.freshness.refresh()
        # Asked first: the reading may end while the page is made.
        self.reading = self.freshness.running
        self.scrub = exit_to("page")

    @cached_property
    def history(self) -> History:
        return self.enter_context(open_history())

    @cached_property
    def journal(self) -> Journal:
        return self.enter_context(open_journal())

    def projects(self, others: Iterable[str] = ()) -> Projects:
        """`others` are keys of which the history may have no session."""
        counts = dict(self.history.counts("repository"))
        counts |= {key: 0 for key in others if key not in counts}
        return Projects(counts.items(), self.scrub)

    def all_projects(self) -> Projects:
        return self.projects(place.project_key for place in self.journal.places())

    def project(self, tag: str) -> tuple[Projects, str]:
        """All of them, and this one's key."""
        projects = self.all_projects()
        if (key := projects.key_of(tag)) not in projects:
            raise RecorderError("No session of this project is in the history.")
        return projects, key

    def session(self, id: str) -> SessionInfo:
        if info := self.history.get(id):
            return info
        raise RecorderError(
            "This session is not in the history. It was forgotten, "
            "or the client's file was gone before it could be kept."
        )

    def filters(self, projects: Projects) -> Filters:
        asked = self.asked
        key = projects.key_of(asked.project)
        return Filters(
            repositories=frozenset({key}) if asked.project else None,
            source=asked.source,
            since=start_of(asked.since) if asked.since else None,
            until=start_of(asked.until, later_by=1) if asked.until else None,
            role=asked.role,
            status=asked.status,
            session_id=asked.session,
        )

    def paged(self, rows: Iterable[Row]) -> tuple[list[Row], bool]:
        """The rows of the page that was asked for, and whether more follow."""
        end = self.asked.page * PAGE_SIZE
        found = list(islice(rows, end - PAGE_SIZE, end + 1))
        return found[:PAGE_SIZE], len(found) > PAGE_SIZE

    def page(self, template: str, /, **values: object) -> Response:
        common = {
            "chosen": self.asked.model_dump(include=set(Choices.model_fields)),
            "query": self.asked.query,
            "number": self.asked.page,
            "freshness": self.freshness,
            "reading": self.reading,
            "scrub": self.scrub,
        }
        return responses.page(template, self.links, **common | values)


def route(path: str, waits: bool = True) -> Callable[[View], None]:
    """A view takes the visit and the path's fields. One that `waits` sees the latest work."""

    def add(view: View) -> None:
        def endpoint(request: Request) -> Response:
            with Visit(request, waits) as visit:
                return view(visit, **request.path_params)

        ROUTES.append(Route(path, endpoint))

    return add


@route("/heartbeat", waits=False)
def heartbeat(visit: Visit) -> Response:
    """An open page asks, so that the viewer is not idle while it is read."""
    return Response(status_code=204)


@route("/")
def sessions_page(visit: Visit) -> Response:
    projects = visit.projects()
    offset = (visit.asked.page - 1) * PAGE_SIZE
    found = visit.history.list(
        visit.filters(projects), limit=PAGE_SIZE + 1, offset=offset
    )
    return visit.page(
        "sessions",
        days=by_day(found[:PAGE_SIZE], lambda session: session.ended_at),
        more=len(found) > PAGE_SIZE,
        projects=projects,
        agents=sorted(agent for agent, _ in visit.history.counts("agent")),
    )


@route("/search", waits=False)
def search_page(visit: Visit) -> Response:
    query, limit, freshness = visit.asked.query, visit.asked.limit, visit.freshness
    projects = visit.projects()
    filters = visit.filters(projects)
    reading = visit.reading and freshness.total > 0
    hits = visit.history.search(query, filters, limit, as_you_type=True)
    if query.strip() and not any(hit.exact for hit in hits):
        reading = freshness.is_behind()
        if visit.reading and not reading:
            hits = visit.history.search(query, filters, limit, as_you_type=True)
    further = limit < MOST_HITS and min(limit * 4, MOST_HITS)
    response = visit.page(
        "search", hits=hits, further=further, projects=projects, reading=reading
    )
    # Typing never waits: the page asks once more when it has stopped.
    if not reading:
        response.background = BackgroundTask(freshness.start)
    return response


@route("/charts")
def charts_page(visit: Visit) -> Response:
    history, days, today = visit.history, visit.asked.days, date.today()
    if days is None:
        recent = Filters(since=start_of(today - timedelta(29)))
        days = 30 if history.list(recent, limit=1) else 0
    first = today - timedelta(days - 1) if days else None
    filters = Filters(since=start_of(first) if first else None)
    sessions = history.list(filters)
    activity = [(moment(each.ended_at, "iso"), each.agent, 1) for each in sessions]
    cost = _daily_cost(history, filters)
    outcomes = visit.journal.outcomes_by_day(filters.since or "")
    period = Period(first, [*activity, *cost, *outcomes])
    by_project = history.stats_by("repository", filters)
    return visit.page(
        "charts",
        days=days,
        period=period,
        activity=period.chart(activity, registry.NAMES),
        cost=period.chart(cost, ["cost"]),
        outcomes=period.chart(outcomes, OUTCOMES),
        totals=history.stats(None, filters),
        by_project=by_project,
        projects=visit.projects(row.key for row in by_project),
        by_model=history.stats_by("model", filters),
    )


def _daily_cost(history: History, filters: Filters) -> list[Point]:
    days = history.stats_by("day", filters)
    return [(day.key, "cost", day.known_cost_usd) for day in days]


@route("/sessions/{id}")
def session_page(visit: Visit, id: str) -> Response:
    history, asked = visit.history, visit.asked
    if not history.get(id) and visit.freshness.is_behind():
        return visit.page("reading", reading=True)
    info = visit.session(id)
    for where in (info, *history.children(id)) if asked.event or asked.turn else ():
        if (position := _position_of(history, where, asked)) is not None:
            return RedirectResponse(visit.links.session(where.id, at=position), 303)
    pages = SessionPages(history, info, visit.links, visit.scrub)
    number = min(asked.page, len(pages.starts))
    number = number if asked.at is None else pages.number_of(asked.at)
    span = pages.span(number)
    if asked.images:
        events = history.load(id, images=True).events[span.start : span.stop]
    else:
        events = history.window(id, span.start, span.stop)
    items = list(pages.items(enumerate(events, span.start)))
    page = Page(pages, number, items, pages.related(), asked.at)
    # What was told between two pages opens the later one.
    before = history.window(id, span.start - 1, span.start)
    since = before[0].ts if before else ""
    until = events[-1].ts if span.stop < info.events else "~"
    for told in ledger.of_session(visit.journal, id):
        if since <= told.told_at < until:
            page.place(told)
    reports = [report.id for report in visit.journal.reports(id)]
    return visit.page(
        "session", page=page, reports=reports, projects=visit.projects(), query=""
    )


def _position_of(history: History, info: SessionInfo, asked: Asked) -> int | None:
    start_of_turn = None
    for start in range(0, info.events, BATCH):
        events = history.window(info.id, start, start + BATCH)
        for position, event in enumerate(events, start):
            if asked.event and asked.event in (event.id, getattr(event, "call_id", "")):
                return position
            if asked.turn and event.prompt_id == asked.turn and start_of_turn is None:
                start_of_turn = position
    return start_of_turn


@route("/sessions/{id}/outline", waits=False)
def outline(visit: Visit, id: str) -> Response:
    info = visit.session(id)
    pages = SessionPages(visit.history, info, visit.links, visit.scrub)
    with _outline_lock(id):
        tasks = _tasks(info, recorded(visit.journal, id))
    number = min(visit.asked.page, len(pages.starts))
    return visit.page("outline", session=pages, number=number, tasks=tasks)


@lru_cache(maxsize=32)
def _outline_lock(id: str) -> threading.Lock:
    """A reader may turn several pages before a long session's outline is ready."""
    return threading.Lock()


@lru_cache(maxsize=32)
def _tasks(info: SessionInfo, stored: Recorded) -> list[Task]:
    """`info` changes whenever its session does."""
    with open_history() as history:
        return outline_of(history, history.load(info.id), stored, exit_to("page"))


@route("/sessions/{id}/calls/{position:int}", waits=False)
def call(visit: Visit, id: str, position: int) -> Response:
    info = visit.session(id)
    events = visit.history.window(id, position, position + 1)
    if not events or not isinstance(events[0], ToolCall):
        raise RecorderError("The session has changed. Reload its page.")
    tool = ToolView(events[0], visit.scrub, "")
    return visit.page("call", tool=tool, repository=info.repository)


@route("/reports")
def reports_page(visit: Visit) -> Response:
    projects, asked = visit.all_projects(), visit.asked
    found = _reports(visit.journal, visit.filters(projects), asked.outcome, asked.query)
    reports, more = visit.paged(found)
    days = by_day(reports, lambda report: report.finished_at)
    return visit.page("reports", days=days, more=more, projects=projects, gist=gist)


def _reports(
    journal: Journal, filters: Filters, outcome: str, query: str
) -> Iterator[StoredReport]:
    """The newest first."""
    # What is in a report's texts is in its JSON, where most can be ruled out unparsed.
    words = re.findall(r"\w+", query.casefold())
    for offset in count(0, BATCH):
        batch = journal.reports(
            filters.session_id,
            limit=BATCH,
            offset=offset,
            outcome=outcome,
            since=filters.since or "",
            until=filters.until or "",
            keys=filters.repositories,
        )
        for stored in batch:
            if (
                (not words or all(map(stored.text.casefold().__contains__, words)))
                and (not query or has_terms(query, strings([stored.report])))
                and (not filters.source or _agent_of(stored) == filters.source)
            ):
                yield stored
        if len(batch) < BATCH:
            return


def _agent_of(stored: StoredReport) -> str:
    return str(stored.report["context"].get("agent", "claude"))


@route("/reports/{id}", waits=False)
def report_page(visit: Visit, id: str) -> Response:
    stored = visit.journal.report(id)
    report, projects = visit.scrub.json(stored.report), visit.all_projects()
    return visit.page("report", stored=stored, report=report, projects=projects)


@route("/fixes")
def fixes_page(visit: Visit) -> Response:
    projects, asked = visit.all_projects(), visit.asked
    fixes, more = visit.paged(
        fix
        for fix in known.fixes(visit.filters(projects).repositories)
        if asked.standing in ("", "confirmed" if fix.is_confirmed else "unconfirmed")
        and any(
            has_terms(asked.query, [trial.error, trial.command, *trial.remedy])
            for trial in fix.successes
        )
    )
    return visit.page("fixes", fixes=fixes, more=more, projects=projects)


@route("/projects")
def projects_page(visit: Visit) -> Response:
    costs = {row.key: row for row in visit.history.stats_by("repository")}
    return visit.page("projects", projects=visit.all_projects(), costs=costs)


@route("/projects/{tag}")
def project_page(visit: Visit, tag: str) -> Response:
    history, journal = visit.history, visit.journal
    projects, key = visit.project(tag)
    own = Filters(repositories=frozenset({key}))
    latest = journal.reports(keys=[key], limit=LATEST_REPORTS)
    work = [(each, report) for each in latest if not is_chore(report := each.report)]
    unfinished = [
        (each, "; ".join(steps_of(report, "Open")))
        for each, report in work
        if each.outcome in ("failed", "abandoned") or steps_of(report, "Open")
    ]
    running = [
        each
        for each in journal.open_sessions()
        if each.project_key == key and each.tracker.state == "ACTIVE"
    ]
    files = (path for _, report in work for path in report["context"].get("files", ()))
    effect = impact.impact(journal, key)
    told = [(moment(row["told_at"], "iso"), row["kind"], 1) for row in effect["told"]]
    cost = _daily_cost(history, own)
    period = Period(None, [*told, *cost])
    return visit.page(
        "project",
        key=key,
        projects=projects,
        sessions=history.list(own, limit=FEW),
        reports=journal.count_reports(key),
        work=[each for each, _ in work[:FEW]],
        running=running,
        unfinished=unfinished[:FEW],
        files=Counter(files).most_common(FEW),
        fixes=[fix for fix in known.fixes([key]) if fix.is_confirmed],
        totals=history.stats(None, own),
        impact=effect["totals"],
        period=period,
        told=period.chart(told, impact.KINDS),
        cost=period.chart(cost, ["cost"]),
        gist=gist,
    )


@route("/projects/{tag}/file")
def file_page(visit: Visit, tag: str) -> Response:
    """It shows nothing of the file itself."""
    projects, key = visit.project(tag)
    path, line = visit.asked.path, visit.asked.line
    question = Question(path.strip(), Path(folder_of(key)), line or None)
    try:
        origins, more = visit.paged(question.origins(visit.history, visit.journal))
        nothing = "" if origins else question.nothing()
    except (RecorderError, OSError) as error:
        origins, more, nothing = [], False, str(error)
    return visit.page(
        "file",
        key=key,
        projects=projects,
        path=path,
        line=line,
        origins=origins,
        nothing=nothing,
        more=more,
    )
