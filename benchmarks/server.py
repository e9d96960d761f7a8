"""A real server over HTTP: submitting, each kind of search, the pages, and a bad day."""

import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import requests

from benchmarks.measuring import Figure, environment, run_process
from benchmarks.search_data import a_report, tasks
from recorder.community import membership
from recorder.core.events import Json
from recorder.library.matches import Solution
from recorder.library.solutions import open_library
from recorder.server.pages import COOKIE
from tests.support import scripted_server
from tests.support.postgres import running_postgres
from tests.support.server import running_server

REPORTS = 10_000
CALLS = 100
AUTHORS = 20
OPENING_SEARCH = """
import sys, time
from recorder.community import asking as community
from recorder.library import solutions
started = time.perf_counter()
found = community.search(sys.argv[1], sys.argv[2])
print(time.perf_counter() - started, len(found))
"""


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    size = REPORTS * scale
    yield from _over_http(scratch / "a", "SQLite", f"sqlite:///{scratch}/a.db", size)
    with running_postgres() as postgres:
        yield from _over_http(
            scratch / "b", "PostgreSQL", postgres.new_database(), size
        )
    yield from _opening_search(scratch / "c")


def made_up_reports() -> Iterator[Json]:
    """Halves of two labelled tasks make one, so that few reports are near-copies."""
    known = tasks("fit-english")
    chance = random.Random(7)
    for number in count():
        first, second, *others = chance.sample(known, 8)
        words = first["task"].split()[:4] + second["task"].split()[-4:]
        title = f"{' '.join(words)} in service{chance.randrange(2000)}"
        plan = "\n".join(chance.choice(task["plan"].split(" | ")) for task in others)
        report = a_report(title, plan, first.get("error", ""), first["stack"])
        report["context"]["report_id"] = f"r{number}"
        yield report


def _over_http(folder: Path, name: str, database: str, size: int) -> Iterator[Figure]:
    reports = made_up_reports()
    with open_library(database) as library:
        library.put_many(
            Solution(str(number), report, author=f"member{number % AUTHORS}")
            for number, report in enumerate(islice(reports, size))
        )
        # A database that grew over months has its statistics.
        with library.engine.writing():
            library.engine.execute("ANALYZE")
    new = list(islice(reports, CALLS))
    titles = [report["task_description"] for report in new]
    words = [title.split()[number % 3] for number, title in enumerate(titles)]
    with (
        running_server(folder, database, "--rate", 1_000_000) as server,
        requests.Session() as session,
    ):
        token = server.token()
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {token}"
        session.cookies[COOKIE] = token

        def post(path: str, body: Json) -> requests.Response:
            return session.post(f"{server.url}/api/solutions{path}", json=body)

        def page(**fields: str) -> requests.Response:
            return session.get(server.url, params=fields)

        cases: dict[str, tuple[Callable[[Any], requests.Response], list[Any]]] = {
            "an offer's search": (
                lambda text: post("/search", {"query": text}),
                titles,
            ),
            "page: the list": (lambda _: page(), words),
            "page: a word": (lambda word: page(q=word), words),
            "page: a word and an author": (
                lambda word: page(q=word, author="member3"),
                words,
            ),
            "page: a title": (lambda title: page(q=title), titles),
            "submit": (lambda report: post("", report), new),
        }
        for case, (call, inputs) in cases.items():
            cuts = statistics.quantiles([_time(call, each) for each in inputs], n=100)
            for rank in (50, 95):
                label = f"{case}, {name}, {size:,} reports, p{rank}"
                yield Figure(label, cuts[rank - 1], "ms")


def _time(call: Callable[[Any], requests.Response], value: object) -> float:
    started = time.perf_counter()
    call(value).raise_for_status()
    return (time.perf_counter() - started) * 1000


def _opening_search(folder: Path) -> Iterator[Figure]:
    """Each figure is the first search of a new process, as in the worker."""
    report = a_report("Fix the flaky login test")
    command = [sys.executable, "-I", "-c", OPENING_SEARCH, folder, "flaky login test"]

    def figure(case: str, matches: int) -> Figure:
        seconds, found = run_process(command, environment(Path.home())).output.split()
        assert int(found) == matches, case
        return Figure(f"a worker's search, {case}", float(seconds), "s", at_most=1)

    yield figure("not joined", 0)
    with running_server(folder) as server:
        token = server.token()
        server.submit(token, report)
        membership.join(folder, server.url, token, all_projects=False, review=False)
        yield figure("a healthy server with a match", 1)
    for case, answer in (
        ("hangs", scripted_server.hang),
        ("drips", scripted_server.drip),
    ):
        with scripted_server.scripted_server() as scripted:
            scripted.answer = answer
            scripted.join(folder)
            yield figure(f"a server that {case}", 0)
            yield figure(f"a server that {case}, the next time", 0)
