"""What we add to a first request in the other agents, and what the user waits for in their
hooks, on their real clients' payloads."""

import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measuring import BARE_PYTHON, Figure, run_process
from recorder.agents import registry
from recorder.installing.rehearsal import awaiting_workers
from tests.support.clients import client
from tests.support.clients.driving import Driver
from tests.support.programs import need
from tests.support.rig import say

ROUNDS = 15
# The command's error has no known fix, so it does not wait for Python.
LIMITS = {"prompt": 1, "tool call": 0.5, "end of a turn": 1, "failed command": 0.5}
EVENTS = {
    "codex": ("UserPromptSubmit", "PostToolUse", "Stop"),
    "copilot": ("userPromptSubmitted", "postToolUse", "agentStop"),
    "gemini": ("BeforeAgent", "AfterTool", "AfterAgent"),
}
# Stands in for our script while the client runs.
KEEPER = 'cat >>"$HOME/payloads"; echo >>"$HOME/payloads"\n'
# Calls one hook of the plugin as OpenCode does, and prints how long that took.
OPENCODE = """
const [plugin, moment, payload] = process.argv.slice(1)
const hooks = await (await import(plugin)).SessionRecorder({ directory: process.cwd() })
const { session_id: sessionID, parts, part } = JSON.parse(payload)
const typed = parts ?? [{ id: "p", type: "text", text: "Go on" }]
const prompt = () => hooks["chat.message"]({ sessionID }, { message: { id: `m${Date.now()}` }, parts: typed })
const event = (type, properties) => hooks.event({ event: { type, properties } })
const tool = () => hooks["tool.execute.after"]({ ...part, sessionID, args: part.state.input }, part.state)
await event("session.created", { info: { id: sessionID } })
await prompt()
await new Promise((resolve) => setTimeout(resolve, 700))
const started = performance.now()
await (part ? tool() : moment === "prompt" ? prompt() : event("session.idle", { sessionID }))
console.log(performance.now() - started)
"""

# Fires the hook of a moment with a payload, and returns the milliseconds waited.
Fire = Callable[[str, str], float]


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    for name in registry.NAMES[1:]:
        home = scratch / name
        project = home / "shop"
        project.mkdir(parents=True)
        (project / "errors.py").write_text("raise ValueError('not found')\n" * 300)
        with client(name, home, project) as agent:
            bare = _first_request(agent)
            agent.set_up()
            added = _first_request(agent) - bare
            fire = _plugin(agent) if name == "opencode" else _commands(agent)
            payloads = _payloads(agent)
        title = registry.agent(name).title
        yield Figure(
            f"{title}, added to a first request", added, "chars", at_most=1_500
        )
        times: dict[str, list[float]] = {moment: [] for moment in (*LIMITS, "unit")}
        for _ in range(ROUNDS):
            times["unit"].append(run_process(BARE_PYTHON, agent.env).seconds * 1000)
            for moment, payload in payloads.items():
                times[moment].append(fire(moment, payload))
        unit = statistics.median(times["unit"])
        for moment, limit in LIMITS.items():
            waited = statistics.median(times[moment])
            yield Figure(f"{title}, {moment}", waited, "ms", unit, "bare hook", limit)


def _first_request(agent: Driver) -> int:
    """Its characters, as JSON."""
    agent.turn("Hello", say("Hello."), resume=False)
    return len(agent.sent())


def _payloads(agent: Driver) -> dict[str, str]:
    script = agent.home / ".local/share/session-recorder/runtime/plugin/hooks/record.sh"
    ours = script.read_text()
    script.write_text(KEEPER)
    steps = agent.read("errors.py"), agent.shell("python3 errors.py"), say("Done.")
    agent.turn("Read the errors", *steps, resume=False)
    script.write_text(ours)
    lines = filter(None, (agent.home / "payloads").read_text().splitlines())
    # Copilot CLI runs its first two hooks side by side.
    prompt, call, failure, stop, *_ = (
        line for line in lines if '"source":' not in line
    )
    return {
        "prompt": prompt,
        "tool call": call,
        "failed command": failure,
        "end of a turn": stop,
    }


def _commands(agent: Driver) -> Fire:
    shell = "/bin/bash"
    if agent.name == "codex":
        shell, listed = "/bin/sh", agent.hooks()["hooks"]
        commands = {hook["command"].split()[-1]: hook["command"] for hook in listed}
    elif agent.name == "copilot":
        path = agent.home / ".copilot/hooks/session-recorder.json"
        listed = json.loads(path.read_bytes())["hooks"]
        commands = {event: listed[event][0]["bash"] for event in listed}
    else:
        path = agent.home / ".gemini/extensions/session-recorder/hooks/hooks.json"
        listed = json.loads(path.read_bytes())["hooks"]
        commands = {event: listed[event][0]["hooks"][0]["command"] for event in listed}
    prompt, call, stop = EVENTS[agent.name]
    events = dict(zip(LIMITS, (prompt, call, stop, call), strict=True))

    def fire(moment: str, payload: str) -> float:
        command = [shell, "-c", commands[events[moment]]]
        with awaiting_workers() as marker:
            done = run_process(
                command, agent.env, stdin=payload.encode(), pass_fds=[marker]
            )
        return done.seconds * 1000

    return fire


def _plugin(agent: Driver) -> Fire:
    """In Node, since OpenCode's own runtime cannot be timed from outside."""
    installed = agent.home / ".config/opencode/plugins/session-recorder.js"
    module = agent.home / "plugin.mjs"
    module.write_bytes(installed.read_bytes())
    node = [need("node"), "--input-type=module", "-e", OPENCODE, module]

    def fire(moment: str, payload: str) -> float:
        return float(
            run_process([*node, moment, payload], agent.env, cwd=agent.project).output
        )

    return fire
