"""Every command that no other benchmark times, with 1,000 sessions and 10,000 reports."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.make_history import write_corpus
from benchmarks.measuring import Figure, bare_python_seconds, median_seconds
from benchmarks.workload import User

REPEATED = [
    "--help",
    "status",
    "sync",
    "pause",
    "resume",
    "note Kept",
    "done",
    "brief --recent",
    "reports --all",
    "report",
    "solutions search redirect loop",
    "solutions show latest",
    "solutions vote latest up",
    "community status",
    "token list",
    "auto off",
    "prefs",
    "index",
    "list",
    "stats",
    "stats --by day",
    "export latest",
    "recall --session latest",
    "save-transcript latest",
    "share latest",
]
ONCE = ["demo", "solutions remove latest", "forget latest"]


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    user = User(scratch / "home")
    added = user.fill(10_000 * scale, 100_000_000 * scale)
    yield Figure("solutions add, the whole library", added.seconds, "s")
    yield Figure(
        "validate, the same file",
        user.command("validate", scratch / "home/reports.jsonl").seconds,
        "s",
    )
    write_corpus(scratch / "home/.claude", scale=scale)
    user.command("backfill")
    user.start()
    user.prompt("Fix the rounding error in the cart total")
    user.tool()
    user.stop()
    for line in REPEATED + ONCE:
        repeats = 5 if line in REPEATED else 1
        seconds = median_seconds(lambda line=line: user.command(*line.split()), repeats)
        unit = bare_python_seconds(user.env)
        yield Figure(line, seconds * 1000, "ms", unit * 1000, "bare hook")
