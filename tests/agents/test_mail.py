"""The mailbox, with each real client."""

import pytest

from recorder.agents import registry
from tests.support.client import with_an_offer
from tests.support.clients import client
from tests.support.hooks import HookedSession, faults, log_of
from tests.support.repositories import repository
from tests.support.rig import say, tool


@pytest.mark.parametrize("name", registry.NAMES)
def test_an_offer_reaches_the_model_once_and_its_opening_is_noted(name, home, store):
    shop = repository(home / "store-front", files={"cart.py": "sum(prices)\n"})
    settings = home / ".claude/session-recorder.json"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"tell_scripted_runs": true}')
    HookedSession(shop).solve("Fix the rounding error in the cart total")
    with client(name, home, shop) as agent:
        agent.set_up()
        [report] = agent.json("reports")
        steps = [with_an_offer(store, agent.shell("cat cart.py"))]
        options = {}
        if name == "gemini":
            # The client adds this argument to every tool.
            options = {"wait_for_previous": True}
            # Neither an error nor a subagent's call would bring it to the model.
            steps = [
                with_an_offer(store, agent.edit("cart.py", "absent", "present")),
                *agent.delegate("Look", agent.shell("cat cart.py"), tool("replace")),
            ]
        agent.turn(
            "The cart total has a rounding error, please fix it",
            *steps,
            agent.ask_memory("read", id=report["id"], **options),
            say("I see."),
        )
        offer = f"tool, id {report['id']}"
        counts = [agent.sent(at).count(offer) for at in range(len(steps) + 2)]
        assert counts == [0] * len(steps) + [1, 1]
        [told] = agent.json("impact")["told"]
    assert told["opened"] and not told["followed"] and not faults()
    if name == "gemini":
        # The subagent's call with no arguments fired no hook.
        results = [(line["tool"], line["ok"]) for line in log_of(shop, "tool_call")]
        assert results[-4:-2] == [("run_shell_command", True), ("replace", False)]
