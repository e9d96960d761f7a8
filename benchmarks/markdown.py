"""A 50 MB session to redacted Markdown, as a whole process."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.make_history import write_big
from benchmarks.measuring import (
    COMMAND,
    Figure,
    environment,
    json_pass_seconds,
    run_process,
)

REPEATS = 7


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    path = write_big(scratch / "claude", scale=scale)
    env = environment(scratch / "home", CLAUDE_CONFIG_DIR=scratch / "claude")
    payload = json.dumps({"session_id": path.stem, "transcript_path": str(path)})
    jobs = {
        "save-transcript": (["save-transcript"], payload.encode()),
        "export": (["export", path.stem[:8], "-o", scratch / "session.md"], b""),
    }
    for name, (arguments, stdin) in jobs.items():
        runs, passes = [], []
        for _ in range(REPEATS if scale == 1 else 1):
            passes.append(json_pass_seconds([path]))
            runs.append(run_process([*COMMAND, *arguments], env, stdin=stdin))
        label = f"{50 * scale} MB session to Markdown, {name}"
        seconds = statistics.median(each.seconds for each in runs)
        yield Figure(
            label,
            seconds,
            "s",
            statistics.median(passes),
            "json.loads pass",
            at_most=2.75,
        )
        peak = max(each.megabytes for each in runs)
        yield Figure(f"{label}, memory", peak, "MB", at_most=100 * scale)
