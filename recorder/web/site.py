"""The history as static pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from recorder.core.events import Json, Prompt, Reply
from recorder.flows.indexing import Progress
from recorder.history import site_folder
from recorder.history.session_info import SessionInfo
from recorder.history.sessions import History
from recorder.store.files import replacing
from recorder.web.formats import moment
from recorder.web.links import SiteLinks
from recorder.web.listing import by_day, projects_of
from recorder.web.rendering import environment, render
from recorder.web.scrubbing import Scrubber
from recorder.web.session_pages import SessionPages, outline_of

NO_CHOICE = {"project": "", "source": "", "role": "", "status": ""}
ROLES = {Prompt: "user", Reply: "assistant"}


class Site:
    """`sessions` are listed, newest first. Their subagents get pages too."""

    def __init__(self, history: History, sessions: Sequence[SessionInfo]) -> None:
        self.history = history
        self.listed = sessions
        self.links = SiteLinks()
        self.scrub = Scrubber()
        self.sessions = {each.id: each for each in self._with_subagents(sessions)}
        counts = Counter(session.project for session in sessions)
        self.projects = projects_of(counts.most_common(), self.scrub)

    def write(self, folder: Path, progress: Progress | None) -> Path:
        """Returns the first page."""
        lists = dict(self._lists())
        names = [*lists, self.links.search]
        for info in self.sessions.values():
            numbers = range(1, len(self._pages(info).starts) + 1)
            names += [self.links.session(info.id, page=number) for number in numbers]
        site_folder.check_free(folder, names)
        # The search page is streamed: each session's pages are written as its turn comes.
        texts = self._write_sessions(folder, progress)
        search = environment().get_template("site_search.html")
        values = {"links": self.links, "projects": self.projects, "chosen": NO_CHOICE}
        with replacing(folder / self.links.search) as file:
            for piece in search.generate(values, texts=texts):
                file.write(piece.encode(errors="replace"))
        for name, (chosen, sessions) in lists.items():
            _save(folder / name, self._list_page(chosen, sessions))
        site_folder.remove_pages(folder, keep=names)
        return folder / self.links.home

    def _with_subagents(self, sessions: Sequence[SessionInfo]) -> Iterator[SessionInfo]:
        waiting = list(reversed(sessions))
        seen = set()
        while waiting:
            session = waiting.pop()
            if session.id not in seen:
                seen.add(session.id)
                yield session
                waiting += self.history.children(session.id)

    def _pages(self, info: SessionInfo) -> SessionPages:
        return SessionPages(self.history, info, self.links, self.scrub)

    def _lists(self) -> Iterator[tuple[str, tuple[Json, list[SessionInfo]]]]:
        yield self.links.home, ({}, list(self.listed))
        groups: dict[tuple[str, str], list[SessionInfo]] = {}
        for session in self.listed:
            tag = self.projects[session.project].tag
            for choice in (("project", tag), ("source", session.agent)):
                groups.setdefault(choice, []).append(session)
        for (name, value), sessions in groups.items():
            yield self.links.sessions(**{name: value}), ({name: value}, sessions)

    def _list_page(self, chosen: Json, sessions: list[SessionInfo]) -> str:
        return render(
            "sessions",
            links=self.links,
            days=by_day(sessions, lambda session: session.ended_at),
            projects=self.projects,
            agents=sorted({session.agent for session in self.listed}),
            chosen=NO_CHOICE | chosen,
        )

    def _write_sessions(
        self, folder: Path, progress: Progress | None
    ) -> Iterator[Json]:
        for done, info in enumerate(self.sessions.values(), 1):
            yield self._write_session(folder, info)
            if progress:
                progress(done, len(self.sessions))

    def _write_session(self, folder: Path, info: SessionInfo) -> Json:
        """Returns what the search page needs of it."""
        transcript = self.history.load(info.id)
        pages = self._pages(info)
        tasks = outline_of(transcript, self.scrub)
        related = [other for other in pages.related() if other.id in self.sessions]
        messages = []
        for number in range(1, len(pages.starts) + 1):
            name = self.links.session(info.id, page=number)
            span = pages.span(number)
            events = list(
                enumerate(transcript.events[span.start : span.stop], span.start)
            )
            text = pages.render("session", number, events, related=related, tasks=tasks)
            _save(folder / name, text)
            messages += [
                {
                    "page": name,
                    "position": position,
                    "role": ROLES[type(event)],
                    "status": event.status,
                    "day": moment(event.ts, "day"),
                    "text": self.scrub.text(event.text),
                }
                for position, event in events
                if isinstance(event, Prompt | Reply)
                and not (event.inherited and info.forked_from in self.sessions)
            ]
        project = self.projects.get(info.project)
        return {
            "title": pages.title,
            "agent": info.agent,
            "project": project.tag if project else "",
            "name": project.name if project else "",
            "messages": messages,
        }


def _save(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
