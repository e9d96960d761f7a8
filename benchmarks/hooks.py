"""What the user waits for in each hook, with 10,000 reports and a 100 MB log."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import BARE_PYTHON, Figure, Run, run_process
from benchmarks.workload import User
from tests.support.scripted_server import data, hang, scripted_server

ROUNDS = 15
LIMITS = {
    "PostToolUse": 0.25,
    "PostToolUse, with mail": 0.25,
    "PostToolUse, which starts the worker": 0.25,
    "Stop": 0.35,
    "PreCompact": 0.35,
    "SessionEnd": 0.35,
    "SessionStart, with a brief": 3,
    "SessionStart, after a compaction": 3,
    "UserPromptSubmit, opening a task": 0.35,
    "UserPromptSubmit, a follow-up": 0.35,
    "PostToolUseFailure, with no known fix": 0.5,
    "PostToolUseFailure, with a known fix": 4.5,
}


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    user = User(scratch / "home")
    user.fill(10_000 * scale, 100_000_000 * scale)
    _teach_a_fix(user)
    yield from _each_hook(user)
    yield from _whole_session(user)
    yield from _memory(user)
    yield _hanging_community(user)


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
            "UserPromptSubmit, opening a task": user.prompt(task["task"]),
            "PostToolUse, with mail": user.tool(),
            "PostToolUse": user.tool(),
            "PostToolUseFailure, with no known fix": user.failure("OSError: no route"),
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
        user.start()
        user.prompt("Why does the zorbquux frobnicate?")
        runs["PostToolUse, which starts the worker"] = user.tool()
        assert "`read` tool" in runs["PostToolUse, with mail"].output
        assert "pyyaml" in runs["PostToolUseFailure, with a known fix"].output
        for name, each in runs.items():
            times[name].append(each.seconds * 1000)
    unit = statistics.median(times["unit"])
    for name, limit in LIMITS.items():
        yield Figure(
            name, statistics.median(times[name]), "ms", unit, "bare hook", limit
        )


def _whole_session(user: User) -> Iterator[Figure]:
    runs, unit = _session(user, ROUNDS)
    name = "A session of 20 prompts and 200 tool calls"
    yield Figure(name, sum(each.seconds for each in runs), "s", unit, "bare hook", 50)
    user.counts_workers = True
    with_workers, _ = _session(user, ROUNDS + 20)
    user.counts_workers = False
    hooks, both = (
        sum(each.cpu_seconds for each in part) for part in (runs, with_workers)
    )
    yield Figure("The workers' CPU time in it", both - hooks, "s", unit, "bare hook")


def _session(user: User, first_task: int) -> tuple[list[Run], float]:
    """Five tasks of four prompts; one call in fifty fails. Also returns the unit."""
    runs, units = [user.start()], []
    for number in range(20):
        request = user.tasks[(first_task + number) % len(user.tasks)]["task"]
        runs.append(
            user.prompt(
                "Also add a test for it" if number % 4 else f"New task: {request}"
            )
        )
        runs += [user.tool(), user.edit(f"part_{number // 4}.py")]
        runs += [user.tool() for _ in range(7)]
        runs += [user.tool() if number % 5 else user.failure(), user.stop()]
        units.append(run_process(BARE_PYTHON, user.env).seconds)
    runs.append(user.hook("SessionEnd", reason="other"))
    return runs, statistics.median(units)


def _hanging_community(user: User) -> Figure:
    times, units = [], []
    with scripted_server() as server:
        server.answer = data([])
        user.command("community", "join", server.url, "--token", "any", "--review")
        server.answer = hang
        for _ in range(5):
            user.start()
            times.append(
                user.prompt("Why does the zorbquux frobnicate?").seconds * 1000
            )
            user.edit("zorbquux.py")
            units.append(run_process(BARE_PYTHON, user.env).seconds * 1000)
    name = "UserPromptSubmit, while a community hangs"
    waited, unit = statistics.median(times), statistics.median(units)
    return Figure(name, waited, "ms", unit, "bare hook", 0.35)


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
