"""Backfill beside the cold index, on the same history."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.make_history import write_corpus
from benchmarks.measuring import COMMAND, Figure, environment, run_process


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    write_corpus(scratch / "claude", scale=scale)
    indexed, cold = (
        environment(scratch / name, CLAUDE_CONFIG_DIR=scratch / "claude")
        for name in ("indexed", "cold")
    )
    index = run_process([*COMMAND, "index"], indexed).seconds
    runs = {
        "Backfill of an indexed history": run_process([*COMMAND, "backfill"], indexed),
        "Backfill from nothing, the index included": run_process(
            [*COMMAND, "backfill"], cold
        ),
    }
    for name, each in runs.items():
        yield Figure(name, each.seconds, "s", index, "cold index", at_most=2)
        yield Figure(f"{name}: memory", each.megabytes, "MB")
    yield Figure(
        "Backfill again", run_process([*COMMAND, "backfill"], cold).seconds, "s"
    )
