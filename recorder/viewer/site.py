"""The history as static pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from recorder.core.events import Json
from recorder.core.processes import spread
from recorder.history import site_folder
from recorder.history.session_info import Progress, SessionInfo
from recorder.history.sessions import History, open_history
from recorder.live.journal import open_journal
from recorder.pages import rendering
from recorder.pages.formats import moment
from recorder.pages.links import SiteLinks
from recorder.pages.markup import words_of
from recorder.store.files import replacing
from recorder.store.known_secrets import exit_to
from recorder.viewer.listing import Projects, by_day
from recorder.viewer.outline import outline_of, recorded
from recorder.viewer.session_pages import Page, SessionPages

LINKS = SiteLinks()
NO_CHOICE = {"project": "", "source": "", "role": "", "status": ""}
ROLES = {"prompt": "user", "reply": "assistant"}


class Order(NamedTuple):
    """The pages of one session, to be written."""

    folder: Path
    info: SessionInfo
    # Those of its relatives that the site has too.
    related: dict[str, SessionInfo]
    # Its pages are those that were checked, though the session may have grown since.
    starts: list[int]


def write_site(
    history: History,
    sessions: Sequence[SessionInfo],
    folder: Path,
    progress: Progress | None,
) -> Path:
    """`sessions` are listed, and their subagents get pages too. Returns the first page."""
    counts = Counter(session.repository for session in sessions)
    projects = Projects(counts.most_common(), exit_to("page"))
    lists: dict[str, tuple[Json, list[SessionInfo]]] = {}
    for session in sessions:
        tag = projects[session.repository].tag
        for chosen in ({}, {"project": tag}, {"source": session.agent}):
            lists.setdefault(LINKS.sessions(**chosen), (chosen, []))[1].append(session)
    lists.setdefault(LINKS.home, ({}, []))
    orders = list(_orders(history, sessions, folder))
    names = [*lists, LINKS.search]
    for order in orders:
        numbers = range(1, len(order.starts) + 1)
        names += [LINKS.session(order.info.id, page=number) for number in numbers]
    site_folder.check_free(folder, names)
    # The search page takes each session's texts as that session's pages are written.
    texts = _texts(orders, projects, progress)
    search = folder / LINKS.search
    _save(search, "site_search", projects=projects, chosen=NO_CHOICE, texts=texts)
    agents = sorted({session.agent for session in sessions})
    for name, (chosen, listed) in lists.items():
        days = by_day(listed, lambda session: session.ended_at)
        values = {"projects": projects, "agents": agents, "chosen": NO_CHOICE | chosen}
        _save(folder / name, "sessions", days=days, **values)
    site_folder.remove_pages(folder, keep=names)
    return folder / LINKS.home


def _orders(
    history: History, sessions: Sequence[SessionInfo], folder: Path
) -> Iterator[Order]:
    included: dict[str, SessionInfo] = {}
    waiting = list(reversed(sessions))
    while waiting:
        if (info := waiting.pop()).id not in included:
            included[info.id] = info
            waiting += history.children(info.id)
    for info in included.values():
        pages = SessionPages(history, info, LINKS, exit_to("page"))
        related = {id: other for id, other in pages.related().items() if id in included}
        yield Order(folder, info, related, pages.starts)


def _texts(
    orders: list[Order], projects: Projects, progress: Progress | None
) -> Iterator[Json]:
    events = [order.info.events for order in orders]
    results = spread(partial(map, _write_session), orders, events)
    for done, (messages, order) in enumerate(zip(results, orders, strict=True), 1):
        info = order.info
        yield {
            "title": info.title,
            "page": LINKS.session(info.id),
            "day": moment(info.ended_at, "day"),
            "agent": info.agent,
            "project": projects[info.repository].tag,
            "name": projects[info.repository].name,
            "messages": messages,
        }
        if progress:
            progress(done, len(orders))


def _write_session(order: Order) -> list[Json]:
    """Returns its prompts and answers, as the search page holds them."""
    folder, info, related, starts = order
    scrub = exit_to("page")
    messages = []
    with open_history() as history, open_journal() as journal:
        transcript = history.load(info.id)
        pages = SessionPages(history, info, LINKS, scrub)
        pages.starts = starts
        tasks = outline_of(history, transcript, recorded(journal, info.id), scrub)
        for number in range(1, len(starts) + 1):
            name, span = LINKS.session(info.id, page=number), pages.span(number)
            events = transcript.events[span.start : span.stop]
            items = list(pages.items(enumerate(events, span.start)))
            page = Page(pages, number, items, related)
            _save(folder / name, "session", page=page, tasks=tasks)
            messages += [
                {
                    "page": name,
                    "position": item.position,
                    "role": ROLES[item.kind],
                    "status": item.status,
                    "day": moment(item.ts, "day"),
                    "text": words_of(item.html),
                }
                for item in items
                if item.kind in ROLES
                and not (item.inherited and info.forked_from in related)
            ]
    return messages


def _save(path: Path, template: str, **values: object) -> None:
    with replacing(path) as file:
        rendering.write(file, template, links=LINKS, **values)
