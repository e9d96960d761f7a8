"""What the user waits for in each hook, with 10,000 reports and a 100 MB log."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import BARE_PYTHON, Figure, run_process
from benchmarks.workload import User

ROUNDS = 15
LIMITS = {
    "PostToolUse": 0.25,
    "Stop": 0.35,
    "PreCompact": 0.35,
    "SessionEnd": 0.35,
    "SessionStart, with a brief": 3.5,
    "SessionStart, after a compaction": 3.5,
    "UserPromptSubmit, with search and an offer": 4.5,
    "UserPromptSubmit, a follow-up": 4.5,
    "PostToolUseFailure, with a known fix": 4.5,
}


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    user = User(scratch / "home")
    user.fill(10_000 * scale, 100_000_000 * scale)
    _teach_a_fix(user)
    yield from _each_hook(user)
    yield _whole_session(user)
    yield from _memory(user)


def _teach_a_fix(user: User) -> None:
    user.start()
    user.prompt("Get the export script running")
    user.failure()
    for command in ("pip install pyyaml", "python export.py"):
        user.hook("PostToolUse", tool_name="Bash", tool_input={"command": command})
    user.stop()


def _each_hook(user: User) -> Iterator[Figure]:
    """The unit is timed between the hooks, so that both meet the same machine."""
    times = defaultdict(list)
    for task in user.tasks[:ROUNDS]:
        runs = {
            "SessionStart, with a brief": user.start(),
            "UserPromptSubmit, with search and an offer": user.prompt(task["task"]),
            "PostToolUse": user.tool(),
            "PostToolUseFailure, with a known fix": user.failure(),
            "Stop": user.stop(),
            "unit": run_process(BARE_PYTHON, user.env),
            "UserPromptSubmit, a follow-up": user.prompt("Also add a test for it"),
            "PreCompact": user.hook("PreCompact", trigger="auto"),
            "SessionStart, after a compaction": user.hook(
                "SessionStart", source="compact"
            ),
            "SessionEnd": user.hook("SessionEnd", reason="other"),
        }
        assert "offers/" in runs["UserPromptSubmit, with search and an offer"].output
        assert "pyyaml" in runs["PostToolUseFailure, with a known fix"].output
        for name, each in runs.items():
            times[name].append(each.seconds * 1000)
    unit = statistics.median(times["unit"])
    for name, limit in LIMITS.items():
        yield Figure(
            name, statistics.median(times[name]), "ms", unit, "bare hook", limit
        )


def _whole_session(user: User) -> Figure:
    """Five tasks of four prompts; one call in fifty fails."""
    runs, units = [user.start()], []
    for number in range(20):
        request = user.tasks[ROUNDS + number]["task"]
        runs.append(
            user.prompt(
                "Also add a test for it" if number % 4 else f"New task: {request}"
            )
        )
        runs += [user.tool() for _ in range(9)]
        runs += [user.tool() if number % 5 else user.failure(), user.stop()]
        units.append(run_process(BARE_PYTHON, user.env).seconds)
    runs.append(user.hook("SessionEnd", reason="other"))
    waited = sum(each.seconds for each in runs)
    name = "A session of 20 prompts and 200 tool calls"
    return Figure(name, waited, "s", statistics.median(units), "bare hook", 120)


def _memory(user: User) -> Iterator[Figure]:
    # One emoji makes Python hold a text at four bytes a character.
    line = "a line of output, with DB_PASSWORD=tiger" + "4417 in it\n"
    text = "🙂 " + line * 400_000
    user.start()
    peaks = {
        "UserPromptSubmit": user.prompt(text),
        "PostToolUseFailure": user.failure(text),
    }
    user.tool(text)
    user.tool(text)
    peaks["the drain"] = user.command("sync")
    for name, peak in peaks.items():
        yield Figure(
            f"Memory on 20 MB payloads: {name}", peak.megabytes, "MB", at_most=200
        )
