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
from recorder.pages.formats import moment
from recorder.pages.links import SiteLinks
from recorder.pages.markup import words_of
from recorder.pages.rendering import environment, render
from recorder.store.files import replacing
from recorder.store.known_secrets import exit_to
from recorder.viewer.listing import Projects, by_day
from recorder.viewer.outline import outline_of, recorded
from recorder.viewer.session_pages import SessionPages

LINKS = SiteLinks()
NO_CHOICE = {"project": "", "source": "", "role": "", "status": ""}
ROLES = {"prompt": "user", "reply": "assistant"}


class Order(NamedTuple):
    """The pages of one session, to be written."""

    folder: Path
    info: SessionInfo
    # Those of its relatives that the site has too.
    related: list[SessionInfo]
    # Its pages are those that were checked, though the session may have grown since.
    starts: list[int]


class Site:
    """`sessions` are listed, newest first. Their subagents get pages too."""

    def __init__(self, history: History, sessions: Sequence[SessionInfo]) -> None:
        self.history = history
        self.listed = sessions
        self.scrub = exit_to("page")
        counts = Counter(session.repository for session in sessions)
        self.projects = Projects(counts.most_common(), self.scrub)

    def write(self, folder: Path, progress: Progress | None) -> Path:
        """Returns the first page."""
        orders = list(self._orders(folder))
        lists = dict(self._lists())
        names = [*lists, LINKS.search]
        for order in orders:
            numbers = range(1, len(order.starts) + 1)
            names += [LINKS.session(order.info.id, page=number) for number in numbers]
        site_folder.check_free(folder, names)
        # The search page is streamed, and takes each session's texts as it is written.
        search = environment().get_template("site_search.html")
        values = {"links": LINKS, "projects": self.projects, "chosen": NO_CHOICE}
        with replacing(folder / LINKS.search) as file:
            for piece in search.generate(values, texts=self._texts(orders, progress)):
                file.write(piece.encode(errors="replace"))
        for name, (chosen, sessions) in lists.items():
            _save(folder / name, self._list_page(chosen, sessions))
        site_folder.remove_pages(folder, keep=names)
        return folder / LINKS.home

    def _orders(self, folder: Path) -> Iterator[Order]:
        included: dict[str, SessionInfo] = {}
        waiting = list(reversed(self.listed))
        while waiting:
            info = waiting.pop()
            if info.id not in included:
                included[info.id] = info
                waiting += self.history.children(info.id)
        for info in included.values():
            pages = SessionPages(self.history, info, LINKS, self.scrub)
            related = [other for other in pages.related() if other.id in included]
            yield Order(folder, info, related, pages.starts)

    def _lists(self) -> Iterator[tuple[str, tuple[Json, list[SessionInfo]]]]:
        yield LINKS.home, ({}, list(self.listed))
        groups: dict[tuple[str, str], list[SessionInfo]] = {}
        for session in self.listed:
            tag = self.projects[session.repository].tag
            for choice in (("project", tag), ("source", session.agent)):
                groups.setdefault(choice, []).append(session)
        for (name, value), sessions in groups.items():
            yield LINKS.sessions(**{name: value}), ({name: value}, sessions)

    def _list_page(self, chosen: Json, sessions: list[SessionInfo]) -> str:
        return render(
            "sessions",
            links=LINKS,
            days=by_day(sessions, lambda session: session.ended_at),
            projects=self.projects,
            agents=sorted({session.agent for session in self.listed}),
            chosen=NO_CHOICE | chosen,
        )

    def _texts(self, orders: list[Order], progress: Progress | None) -> Iterator[Json]:
        events = [order.info.events for order in orders]
        results = spread(partial(map, _write_session), orders, events)
        written = zip(results, orders, strict=True)
        for done, (messages, order) in enumerate(written, 1):
            project = self.projects[order.info.repository]
            yield {
                "title": order.info.title,
                "page": LINKS.session(order.info.id),
                "day": moment(order.info.ended_at, "day"),
                "agent": order.info.agent,
                "project": project.tag,
                "name": project.name,
                "messages": messages,
            }
            if progress:
                progress(done, len(orders))


def _write_session(order: Order) -> list[Json]:
    """Returns its prompts and answers, as the search page holds them."""
    scrub = exit_to("page")
    messages = []
    has_origin = any(other.id == order.info.forked_from for other in order.related)
    with open_history() as history, open_journal() as journal:
        transcript = history.load(order.info.id)
        pages = SessionPages(history, order.info, LINKS, scrub)
        pages.starts = order.starts
        tasks = outline_of(history, transcript, recorded(journal, order.info.id), scrub)
        for number in range(1, len(pages.starts) + 1):
            name = LINKS.session(order.info.id, page=number)
            span = pages.span(number)
            events = enumerate(transcript.events[span.start : span.stop], span.start)
            page = pages.page(number, events, order.related)
            _save(order.folder / name, page.render("session", tasks=tasks))
            messages += [
                {
                    "page": name,
                    "position": item.position,
                    "role": ROLES[item.kind],
                    "status": item.status,
                    "day": moment(item.ts, "day"),
                    "text": words_of(item.html),
                }
                for item in page.items
                if item.kind in ROLES and not (item.inherited and has_origin)
            ]
    return messages


def _save(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
