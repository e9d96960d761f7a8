"""Offers to real sessions, replayed in time order, against the labelled earlier sessions.

Each repository is judged with weights that were fitted on the others. To fit the weights
that we ship on all of them, run `python -m benchmarks.real.offers CORPUS`.
"""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from benchmarks.measuring import Figure, environment
from benchmarks.real import corpus
from benchmarks.search_fitting import regression, write_weights
from recorder.core.entries import Call
from recorder.core.events import Event, Prompt, ToolCall
from recorder.core.settings import Settings
from recorder.history.sessions import History, open_history
from recorder.jobs.compiling import as_hooks_saw
from recorder.jobs.turns import OFFERED_WITHIN_CALLS
from recorder.library import offers
from recorder.library.matches import Solution
from recorder.library.ranking import earlier_work
from recorder.library.ranking.weights import WEIGHTS
from recorder.library.solutions import Library, open_library
from recorder.live.offering import work_of
from recorder.store.known_secrets import redactor
from recorder.tasks.state import TaskState
from recorder.tasks.tracker import Tracker

USEFUL, RELATED = 2, 1
PROJECT = "replayed"
RIDGE = 0.5


@dataclass
class Moment:
    """Before a passing call, which can carry an offer."""

    calls: int
    candidates: dict[Solution, dict[str, float]]
    same_task: Solution | None


@dataclass
class Case:
    repository: str
    session_id: str
    grades: dict[str, int]
    request: str = ""
    moments: list[Moment] = field(default_factory=list)

    def offered(self, weights: dict[str, float]) -> Solution | None:
        for moment in self.moments:
            ranked = earlier_work.likely(moment.candidates, moment.calls, weights)
            if solution := next(iter(ranked), moment.same_task):
                return solution
        return None


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    yield from figures(replay(scratch))


def replay(scratch: Path) -> list[Case]:
    cases: list[Case] = []
    for repository in corpus.repositories():
        rows = corpus.labels("offers", repository)
        if grades := {row["session"]: row["candidates"] for row in rows}:
            home = scratch / repository.name
            corpus.command(home, "backfill", repository=repository)
            os.environ.update(environment(home))
            cases += _cases(repository.name, grades)
    return cases


def _cases(repository: str, grades: dict[str, dict[str, int]]) -> Iterator[Case]:
    """Each session meets the reports of those that began before it."""
    with open_library() as whole:
        solutions = whole.newest(whole.count())
    with (
        tempfile.TemporaryDirectory() as folder,
        open_library(f"sqlite:///{folder}/library.db") as library,
        open_history() as history,
    ):
        for session in sorted(history.list(), key=lambda each: each.started_at):
            if session.id in grades:
                case = Case(repository, session.id, grades.pop(session.id))
                _begin(case, history, library)
                yield case
            own = [each for each in solutions if each.session_id == session.id]
            for solution in own:
                solution.project = PROJECT
            library.put_many(own)
    yield from (Case(repository, *unread) for unread in grades.items())


def _begin(case: Case, history: History, library: Library) -> None:
    transcript = history.load(case.session_id)
    # The labels are for a file's first prompt, also where a fork has copied it.
    for event in transcript.events:
        event.inherited = False
    state = TaskState(transcript.id, transcript.project)
    tracker = Tracker(state, redactor(), Settings(lenient=True))
    prompt, *later = _first_turn(list(as_hooks_saw(transcript)))
    tracker.apply(prompt)
    calls: list[Call] = []
    for event in later[:OFFERED_WITHIN_CALLS]:
        is_carrier = isinstance(event, ToolCall) and event.result == "ok"
        request = state.opening.request if state.opening else None
        if is_carrier and request is not None:
            case.request = request
            if work := work_of(request, calls, prompt.branch):
                case.moments.append(_moment(library, work, case.session_id))
        calls += [entry for entry in tracker.apply(event) if isinstance(entry, Call)]


def _moment(library: Library, work: earlier_work.Work, session_id: str) -> Moment:
    own = offers.OwnReports(library, [PROJECT], session_id)
    candidates = {
        solution: features
        for id, features in own.candidates(work).items()
        if (solution := library.get(id))
    }
    return Moment(len(work.touched), candidates, own.same_task(work))


def _first_turn(events: list[Event]) -> list[Event]:
    """The prompt, and the calls that fire a hook."""
    start = next(at for at, event in enumerate(events) if isinstance(event, Prompt))
    turn = takewhile(lambda event: not isinstance(event, Prompt), events[start + 1 :])
    calls = [
        event
        for event in turn
        if isinstance(event, ToolCall) and event.result in ("ok", "failed")
    ]
    return [events[start], *calls]


def fit(cases: list[Case]) -> dict[str, float]:
    """Of each case's moments, the first, the middle one and the last count alike."""
    rows, names = [], list(WEIGHTS[earlier_work.SITUATION])
    for case in filter(lambda case: case.moments, cases):
        for at in (0, len(case.moments) // 2, -1):
            for solution, features in case.moments[at].candidates.items():
                is_useful = case.grades.get(solution.session_id) == USEFUL
                rows.append(([features[name] for name in names], is_useful))
    weights = regression(rows, RIDGE)
    return {name: round(weight, 3) for name, weight in zip(names, weights, strict=True)}


def figures(cases: list[Case]) -> Iterator[Figure]:
    counts: Counter[str] = Counter()
    for repository in sorted({case.repository for case in cases}):
        weights = fit([case for case in cases if case.repository != repository])
        for case in cases:
            if case.repository == repository:
                _judge(case, case.offered(weights), counts)

    def share(name: str, part: str, whole: str, least: float | None = None) -> Figure:
        value = 100 * counts[part] / max(counts[whole], 1)
        return Figure(f"{name}, of {counts[whole]}", value, "%", at_least=least)

    yield share("First prompts that get an offer", "offered", "asked")
    yield share("Offers useful", "useful", "offered", 70)
    yield share("Offers at least related", "related", "offered", 90)
    yield share("Offer recall", "useful", "wanted", 50)
    yield share("Wanted, but with no call to carry an offer", "unreachable", "wanted")


def _judge(case: Case, offered: Solution | None, counts: Counter[str]) -> None:
    grade = case.grades.get(offered.session_id) if offered else None
    is_wanted = USEFUL in case.grades.values()
    counts.update(
        asked=1,
        wanted=is_wanted,
        unreachable=is_wanted and not case.moments,
        offered=bool(offered),
        useful=grade == USEFUL,
        related=grade in (USEFUL, RELATED),
    )
    place = f"{case.repository} {case.session_id[:8]} {case.request[:90]!r}"
    if offered and grade != USEFUL:
        title = offered.report["task_description"][:90]
        corpus.wrong(f"{place}: offered {title!r}, graded {grade}")
    elif is_wanted and not offered and case.moments:
        corpus.wrong(f"{place}: nothing offered")


if __name__ == "__main__":
    corpus.chosen = corpus.Choices(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as temporary:
        os.environ.clear()
        write_weights({earlier_work.SITUATION: fit(replay(Path(temporary)))})
