"""One memory for every agent, with the real clients."""

import json
import re
from itertools import pairwise

import pytest

from recorder.agents import registry
from recorder.installing.registration import plugin_folder
from tests.support.client import eventually
from tests.support.clients import client
from tests.support.hooks import HookedSession, faults, log_of, reports_of
from tests.support.repositories import repository
from tests.support.rig import say

EARLIER = "Fix the rounding error in the cart total"
GOODS = ("ledger", "tariff", "invoice", "voucher", "parcel")


def attempt(goods):
    return f"python3 -B export_{goods}.py"


def remedy(goods):
    return f"cp {goods}_settings.example {goods}_settings.py"


def test_a_fix_that_each_agent_learns_is_met_in_another(home):
    files = {}
    for goods in GOODS:
        files[f"export_{goods}.py"] = f"import {goods}_settings\n"
        files[f"{goods}_settings.example"] = ""
    shop = repository(home / "store-front", files=files)
    settings = home / ".claude/session-recorder.json"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"tell_scripted_runs": true}')
    HookedSession(shop).solve(EARLIER)

    names = [*registry.NAMES, registry.NAMES[0]]
    lessons = pairwise([None, *GOODS[: len(registry.NAMES)], None])
    for number, (name, (known, new)) in enumerate(zip(names, lessons, strict=True)):
        with client(name, home, shop) as agent:
            agent.set_up()
            steps = []
            if known:
                (shop / f"{known}_settings.py").unlink()
                steps += [
                    agent.shell(attempt(known)),
                    agent.ask_memory("search", query=known),
                ]
                steps.append(
                    agent.ask_memory("note", text=f"Noted by {name}", kind="decision")
                )
            if new:
                steps += map(agent.shell, (attempt(new), remedy(new), attempt(new)))
            agent.turn(
                f"Get the {new or known} export running",
                *steps,
                say(f"Done, {number}."),
            )
            eventually(lambda n=number: len(reports_of(shop)) > n + 1, 30)
            agent.recorder("sync")
            if known:
                assert EARLIER in agent.sent(0), f"{name} got no brief"
                hint = f"`{remedy(known)}`"
                assert agent.sent(1).count(hint) == agent.sent(0).count(hint) + 1, name
                assert agent.sent(2).count(known) > agent.sent(1).count(known) + 1, name
                assert f"Noted by {name}" in json.dumps(log_of(shop, "decision"))
    assert faults() == ""


@pytest.mark.parametrize("name", ["copilot", "gemini", "opencode"])
def test_no_failure_of_ours_disturbs_a_session(name, home, project, store):
    """Our files break between one tool call and the next."""
    with client(name, home, project) as agent:
        agent.set_up()
        hooks = plugin_folder() / "hooks"
        broken = home / "broken"
        broken.write_text(
            "#!/bin/sh\necho '{ no JSON'; echo 'our fault' >&2; exit 127\n"
        )
        broken.chmod(0o700)

        def after(damage, command):
            def reply(_):
                damage()
                return agent.shell(command)

            return reply

        result = agent.turn(
            "Print some words",
            after(
                lambda: (hooks / "python").write_text(f"{broken}\n"),
                "expr 7 + 100; exit 4",
            ),
            after(lambda: (hooks / "record.sh").write_text("if (\n"), "expr 7 + 200"),
            after(lambda: hooks.rename(home / "gone"), "expr 7 + 300"),
            say("All printed."),
        )
    assert all(number in agent.sent() for number in ("107", "207", "307"))
    assert "All printed." in result.stdout
    assert not re.search(
        "our fault|record.sh|client.bash", agent.sent() + result.stderr
    )
