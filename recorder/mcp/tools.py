"""What `search`, `read` and `why` answer: all of one repository's memory, and no more."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, islice

from recorder import texts
from recorder.agents.discovery import running_session_id
from recorder.community import asking
from recorder.core import clock, events, ids
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.history import indexing
from recorder.history.session_info import Filters, SessionInfo, short_id
from recorder.history.sessions import History, Hit
from recorder.jobs.why import Question
from recorder.library.fixes import known
from recorder.library.matches import Solution
from recorder.library.solutions import open_library
from recorder.live import hints, ledger
from recorder.live.journal import Journal
from recorder.reports.reading import gist
from recorder.reports.rendering import report_markdown
from recorder.store.files import is_read_only
from recorder.store.known_secrets import exit_to
from recorder.store.pauses import OffRecord
from recorder.store.projects import (
    PROJECT_VARIABLE,
    current_project,
    project_key,
    settings_for,
    visible_keys,
)
from recorder.text.prose import clip
from recorder.text.terminal import inert

CATCH_UP = "from recorder.history.indexing import catch_up; catch_up()"
PATIENCE_SECONDS = 5
MOST_TASKS = 3
MOST_HITS = 30
TITLE_LIMIT = 120
RECALLED = 10_000
# Of a tool's call and of its result, where they are not what was asked for.
TOOL_LIMIT = 160
WINDOW = 50

LONGEST_ANSWER = 4_000
# A longer line is parted, and no page is left emptier than this.
LONGEST_LINE = 800


def catch_up() -> None:
    """A long backlog is read to its end in the background, and the model does not wait."""
    if not is_read_only() and indexing.is_behind():
        null = subprocess.DEVNULL
        command = [sys.executable, "-I", "-c", CATCH_UP]
        reader = subprocess.Popen(
            command, stdin=null, stdout=null, stderr=null, start_new_session=True
        )
        with suppress(subprocess.TimeoutExpired):
            reader.wait(PATIENCE_SECONDS)


def find_caller(journal: Journal, meta: Json, client_pid: int) -> str:
    """The calling session's id, or "". It also makes its folder the current project.

    The id in our environment is that of the client's start, before any /clear.
    """
    thread = str(meta.get("threadId") or "")
    named = thread or running_session_id()
    if PROJECT_VARIABLE not in os.environ and (session := journal.session(named)):
        os.environ[PROJECT_VARIABLE] = session.project
    key = project_key(current_project())
    running = [
        (each.client_pid == client_pid, each.id == named, each.last_ts, each.id)
        for each in journal.open_sessions()
        if each.project_key == key
    ]
    if thread or not running or (named and not any(max(running)[:2])):
        return named
    return max(running)[-1]


class Memory:
    def __init__(self, history: History, journal: Journal, session_id: str) -> None:
        self._history, self._journal, self._session_id = history, journal, session_id
        self._project = current_project()
        self._visible = frozenset(visible_keys(project_key(self._project)))
        self._clean = exit_to("file")

    def search(self, query: str, page: int = 1) -> str:
        found = [*self._fixes(query), *self._solutions(query), *self._messages(query)]
        if not found:
            return self._remark("mcp-nothing")
        return page_of(found, page, self._remark("mcp-found"))

    def why(self, file: str, line: int | None = None, page: int = 1) -> str:
        question = Question(file, self._project, line)
        if project_key(question.top) not in self._visible:
            raise RecorderError(
                "that file is not in this repository. Give one that is."
            )
        origins = question.origins(self._history, self._journal, self._visible)
        passages = (f"{question.text(each, each.address)}\n\n" for each in origins)
        if not (first := next(passages, "")):
            return f"{question.nothing()} {self._remark()}"
        return page_of(chain([first], passages), page, self._remark("mcp-found"))

    def read(self, id: str = "", topic: str = "", page: int = 1) -> str:
        if not id:
            return self._recalled(topic, page)
        name, _, position = id.partition("@")
        filters = Filters(repositories=self._visible)
        sessions = {
            each.id: each for each in self._history.list(filters, subagents=True)
        }
        reports = [] if position else self._report_ids()
        meant = ids.matching(name, [*reports, *sessions])
        if len(meant) > 1:
            raise RecorderError(
                f'several ids begin with "{name[:80]}". Give more of it.'
            )
        if not meant:
            return self._others_report(asking.fetch(self._project, name), name, page)
        if meant[0] not in sessions:
            return self._own_report(meant[0], page)
        if topic and (found := list(self._messages(topic, meant[0]))):
            return page_of(found, page, self._remark("mcp-found"))
        start = int(position) if position.isdecimal() and len(position) < 10 else 0
        return page_of(self._stretch(sessions[meant[0]], start), page)

    def _remark(self, *names: str) -> str:
        """The caller's own session is always a little ahead."""
        behind = ["history-unread"] * indexing.is_behind(but=self._session_id)
        return " ".join(map(texts.render, [*names, *behind]))

    def _fixes(self, query: str) -> Iterator[str]:
        """The fix of a pasted error, or else those that have most of the query's words."""
        project, visible = str(self._project), set(self._visible)
        words = set(re.findall(r"\w{3,}", query.casefold()))
        exact = hints.for_error(project, project_key(project), query)
        near = (
            hints.Hint(fix, fix.latest, project, visible)
            for fix in known.fixes({"", *visible})
            if 2 * len(words & fix.words) > len(words)
        )
        for hint in [exact] if exact else islice(near, MOST_TASKS):
            yield f"Fix, learnt {hint.origin}: {hint.error()}\n{hint.advice}\n\n"

    def _solutions(self, query: str) -> Iterator[str]:
        with open_library() as library:
            projects = {"", *self._visible}
            own = library.search(query, limit=MOST_TASKS, projects=projects)
        is_excluded = settings_for(self._project).excludes(self._project)
        is_private = is_excluded or OffRecord().paused
        shared = [] if is_private else asking.search(self._project, query, MOST_TASKS)
        matches = {match.solution.id: match for match in [*shared, *own]}
        for match in sorted(matches.values(), key=lambda match: -match.similarity):
            solution = match.solution
            report = self._clean.json(solution.report)
            title = self._clean.line(report["task_description"], TITLE_LIMIT)
            source = "Community report" if match.server else "Report"
            facts = f"{clock.local_time(solution.date)}, {solution.outcome}"
            yield f"{source} {solution.id} ({facts}): {title}\n  {gist(report)}"

    def _messages(self, query: str, within: str | None = None) -> Iterator[str]:
        filters = Filters(
            repositories=self._visible, asker=self._session_id, session_id=within
        )
        hits = self._history.search(query, filters, MOST_HITS)
        yield from map(self._hit, hits)
        if hits.more:
            yield "Further messages match. Add words to narrow the search."

    def _hit(self, hit: Hit) -> str:
        session = hit.session
        # A hook hears of a prompt, and opens its task, a moment after it is written down.
        moment = clock.timestamp(clock.seconds(hit.ts) + (hit.role == "user"))
        task = self._journal.report_at(session.parent_id or session.id, moment)
        title = self._clean.line(task.title if task else session.title, TITLE_LIMIT)
        within = f"report {task.id[:8]}, {task.outcome}" if task else "session"
        facts = [clock.local_time(hit.ts), self._clean.line(hit.tool, 60) or hit.role]
        facts += [hit.status] * (hit.status != "live")
        facts += ["this session"] * (session.id == self._session_id)
        address = f"{short_id(session.id)}@{hit.position}"
        return f"Message {address} ({', '.join(facts)}) in {within}: {title}\n  {hit.snippet}"

    def _report_ids(self) -> list[str]:
        """The latest first; then those that the user imported."""
        rows = self._journal.database.execute(
            "SELECT id, project_key FROM reports ORDER BY finished_at DESC"
        )
        own = [id for id, key in rows if key in self._visible]
        with open_library() as library:
            return [*own, *library.imported_ids()]

    def _own_report(self, id: str, page: int) -> str:
        """One that was recorded here, or else imported."""
        stored = self._journal.report_if_any(id)
        if not stored or stored.project_key not in self._visible:
            with open_library() as library:
                return self._others_report(library.get(id), id, page)
        session_id = stored.session_id
        prompts = self._history.positions(session_id, "Prompt", until=stored.started_at)
        address = f"{short_id(session_id)}@{max(prompts, default=0)}"
        date = clock.local_time(stored.finished_at)
        origin = f"Finished {date}, in session {address}."
        return page_of([origin, self._opened(id, stored.report)], page)

    def _others_report(self, solution: Solution | None, id: str, page: int) -> str:
        if not solution:
            raise RecorderError(
                f'this repository\'s memory has no "{id[:80]}". Take an id from `search`.'
            )
        votes = f"{solution.upvotes} up, {solution.downvotes} down"
        origin = self._clean.text(f"From {solution.byline}; {votes}.")
        advice = texts.render("offer-warning" if solution.failed else "offer-replay")
        text = self._opened(solution.id, solution.report)
        return page_of([origin, text], page, advice if page == 1 else "")

    def _opened(self, id: str, report: Json) -> str:
        if not is_read_only():
            ledger.mark_opened(self._journal, id, self._session_id)
        return report_markdown(self._clean.json(report))

    def _recalled(self, topic: str, page: int) -> str:
        from recorder.history.recall import recall

        session = self._history.get(self._session_id)
        if not session or session.repository not in self._visible:
            raise RecorderError(
                "this session is not on record. Give an id from `search`."
            )
        recalled = recall(self._history, session.id, topic, RECALLED, self._clean)
        return page_of([recalled], page)

    def _stretch(self, session: SessionInfo, start: int) -> Iterator[str]:
        from recorder.history.exporting import messages_of

        if start >= session.events:
            raise RecorderError(
                f"that session ends at @{session.events - 1}. Begin earlier."
            )
        yield f"Session {short_id(session.id)}, from @{start}: {session.title}"
        for first in range(start, session.events, WINDOW):
            window = self._history.window(session.id, first, first + WINDOW)
            for position, event in zip(count(first), window):
                if isinstance(event, events.Thinking):
                    continue
                is_said = isinstance(event, events.Prompt | events.Reply)
                for message in messages_of(event, self._clean):
                    facts = [message["role"], clock.local_time(event.ts)]
                    facts += [event.status] * (event.status != "live")
                    text = message["text"]
                    if position != start and not is_said:
                        text = clip(text, TOOL_LIMIT)
                    yield f"[@{position} {', '.join(facts)}] {text}"


def page_of(passages: Iterable[str], number: int, remark: str = "") -> str:
    """An answer of any length, as pages of quoted data.

    The passages are redacted, and read only as far as needed. `remark` is our own.
    """
    # The content cannot guess the mark, nor begin a line of its own.
    frame = {"remark": remark, "mark": os.urandom(4).hex()}
    more = texts.render("mcp-more", page=number + 1)
    longest = texts.render("mcp-more", page=10**9)
    room = LONGEST_ANSWER - len(
        texts.render("mcp-answer", **frame, page="", more=longest)
    )
    pages = list(islice(_pages(passages, room), number - 1, number + 1))
    if not pages:
        raise RecorderError(
            f"this answer has no page {number}. Ask for an earlier one."
        )
    return texts.render(
        "mcp-answer", **frame, page=pages[0], more=more * (len(pages) > 1)
    )


def _pages(passages: Iterable[str], room: int) -> Iterator[str]:
    page = ""
    for piece in (piece for passage in passages for piece in _pieces(passage)):
        # JavaScript, in which most clients are written, counts an emoji twice.
        if len(f"{page}{piece}".encode("utf-16-le")) > 2 * room:
            yield page.removesuffix("\n")
            page = ""
        page += piece
    if page:
        yield page.removesuffix("\n")


def _pieces(passage: str) -> list[str]:
    """A short passage stays on one page."""
    lines = [
        f"> {line[start : start + LONGEST_LINE]}".rstrip() + "\n"
        for line in map(inert, passage.splitlines())
        for start in range(0, len(line) or 1, LONGEST_LINE)
    ]
    return ["".join(lines)] if sum(map(len, lines)) <= LONGEST_LINE else lines
