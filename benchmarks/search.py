"""The library: the quality of its search, and its speed on SQLite and PostgreSQL."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.measuring import COMMAND, Figure, environment, run_process
from benchmarks.search_library import Writer
from benchmarks.search_quality import duplicate_figures, request_figures
from recorder.core.events import Json
from recorder.library.matches import Solution
from recorder.library.solutions import Library, open_library
from tests.support.postgres import running_postgres

SIZE = 10_000
QUERIES = 200
PAGE_SIZE = 30
FULL_TEXT_QUERIES = 30
# The modules before the clock starts are those that the worker has imported anyway.
COLD_SEARCH = """
import dataclasses, json, sys, time, recorder.store.database, recorder.text.json_text
started = time.process_time()
from recorder.library.solutions import open_library
with open_library() as library:
    library.search(sys.argv[1])
print(time.process_time() - started)
"""
FULL_TEXT_TABLE = [
    """CREATE TABLE full_text AS SELECT id, to_tsvector('english', concat_ws(' ',
        report::json->>'task_description', report::json->>'execution_plan',
        report::json->>'error_message')) AS words FROM solutions""",
    "CREATE INDEX ON full_text USING gin (words)",
    "ANALYZE full_text",
]
FULL_TEXT_SEARCH = """
WITH asked AS MATERIALIZED (SELECT to_tsquery('english', ?) AS query)
SELECT id FROM full_text, asked WHERE words @@ query
ORDER BY ts_rank(words, query) DESC LIMIT 3
"""


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    if scale == 1:
        yield from request_figures(scratch)
        yield from duplicate_figures(scratch)
    yield from local_figures(scratch, SIZE * scale)
    if scale == 1:
        yield from postgres_figures()


def local_figures(scratch: Path, size: int) -> Iterator[Figure]:
    writer, path = Writer(), scratch / "reports.jsonl"
    with path.open("w") as file:
        for report in writer.reports(size):
            print(json.dumps(report), file=file)
    env = environment(scratch / "home")
    added = run_process([*COMMAND, "solutions", "add", path], env)
    yield Figure(f"solutions add, {size:,} reports, CPU", added.cpu_seconds, "s")
    yield Figure(f"solutions add, {size:,} reports, memory", added.megabytes, "MB")
    with path.open() as file:
        requests = [writer.request_for(json.loads(line)) for line in islice(file, 15)]
    cold = [
        float(run_process([sys.executable, "-I", "-c", COLD_SEARCH, text], env).output)
        for text in requests
    ]
    name = f"import, open and search, {size:,} reports, CPU"
    yield Figure(name, 1000 * statistics.median(cold), "ms")


def postgres_figures() -> Iterator[Figure]:
    writer = Writer()
    with (
        running_postgres() as server,
        open_library(server.new_database()) as small,
        open_library(server.new_database()) as large,
    ):
        reports = list(writer.reports(10 * SIZE))
        _fill(small, reports[:SIZE])
        _fill(large, reports)
        with large.engine.writing():
            for statement in FULL_TEXT_TABLE:
                large.engine.execute(statement)
        requests = [writer.request_for(report) for report in reports[:QUERIES]]
        at_small, at_large = _p95([small.search, large.search], requests)
        titles = [report["task_description"] for report in reports[:QUERIES]]
        by_hand = [partial(each.find, limit=PAGE_SIZE) for each in (small, large)]
        words = [title.split()[0] for title in titles]
        by_person = {"a word": _p95(by_hand, words), "a title": _p95(by_hand, titles)}
        few = requests[:FULL_TEXT_QUERIES]
        [full_text] = _p95([lambda text: _full_text(large, text)], few)
        found = statistics.fmean(
            str(number) in [match.solution.id for match in large.search(text)]
            for number, text in enumerate(requests)
        )
    name = "PostgreSQL search p95, 100,000 reports"
    yield Figure(name, at_large, "ms", full_text, "full-text search", at_most=0.5)
    yield Figure(name, at_large, "ms", at_small, "10,000 reports", at_most=2)
    for asked, (among_few, among_many) in by_person.items():
        name = f"PostgreSQL, a person's search for {asked} p95, 100,000 reports"
        yield Figure(name, among_many, "ms", among_few, "10,000 reports", at_most=2)
    yield Figure("made-up requests offered, 100,000 reports", found, "share")


def _fill(library: Library, reports: list[Json]) -> None:
    library.put_many(Solution(str(n), report) for n, report in enumerate(reports))
    with library.engine.writing():
        library.engine.execute("ANALYZE")


def _full_text(library: Library, text: str) -> None:
    any_word = " | ".join(text.split())
    with library.engine.reading():
        library.engine.execute("SET LOCAL enable_seqscan = on")
        library.engine.rows(FULL_TEXT_SEARCH, any_word)


def _p95(searches: list[Callable[[str], object]], requests: list[str]) -> list[float]:
    """In turns, so that other load falls on each alike."""
    times: list[list[float]] = [[] for _ in searches]
    for text in requests:
        for search, own in zip(searches, times, strict=True):
            started = time.perf_counter()
            search(text)
            own.append(1000 * (time.perf_counter() - started))
    return [statistics.quantiles(own, n=20)[-1] for own in times]
