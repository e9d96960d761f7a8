"""An interactive session in the clients that Claude Code's and Codex's tests leave out."""

import json
import time

import pytest

from recorder.agents import registry
from recorder.agents.jsonl import chunks
from tests.support.client import eventually
from tests.support.clients import client
from tests.support.history import search
from tests.support.hooks import HookedSession, faults, log_of, reports_of
from tests.support.rig import say

REQUEST = "Fix the rounding error in the cart total"
RECOVERY = "work so far"
# The command that takes back the last prompt, and the keys that confirm it and clear the input.
REWIND = {
    "copilot": ("/rewind", "Enter", "Enter", "C-u"),
    "gemini": ("/rewind", "Up", "Enter", "Enter", "C-c"),
    "opencode": ("/undo", "C-u"),
}
COMPACT = {"copilot": "/compact", "gemini": "/compress", "opencode": "/compact"}


@pytest.mark.parametrize("name", REWIND)
def test_an_offer_is_seen_and_a_rewind_and_a_compaction_lose_nothing(
    name, home, store, project
):
    HookedSession(project).solve(REQUEST)
    report_id = reports_of(project)[0]["context"]["report_id"]
    with client(name, home, project) as agent:
        agent.set_up()

        def once_mailed(text):
            """A call that can carry this text, if the model has not got it yet."""

            def reply(request):
                eventually(
                    lambda: (
                        text in json.dumps(request)
                        or any(
                            text in each.read_text()
                            for each in store.glob("mail/*.tool")
                        )
                    ),
                    30,
                )
                return agent.shell("ls")

            return reply

        def turn(prompt, *steps, answer):
            screen.type(prompt, *steps, say(answer))
            eventually(lambda: answer in json.dumps(log_of(project)), 60)

        with agent.terminal() as screen:
            screen.type(
                REQUEST, agent.shell("ls"), once_mailed(report_id), say("apple")
            )
            screen.wait_for("session-recorder recalled", 60)
            eventually(lambda: "apple" in json.dumps(log_of(project)), 60)
            assert report_id in agent.sent()
            turn("Rewrite it in Rust", answer="birch")
            if registry.agent(name).rewind_deletes:
                eventually(lambda: b"birch" in archived(store), 60)
            command, *keys = REWIND[name]
            screen.type(command)
            for key in keys:
                time.sleep(0.7)
                screen.press(key)
            turn("Keep it in Python", answer="cedar")
            # Only Copilot sends its tools with the request for a summary.
            screen.type(COMPACT[name], *[say("OK")] * (name == "copilot"))
            eventually(lambda: search("apple")[0].status == "compacted", 60)
            turn("Anything left", once_mailed(RECOVERY), answer="daisy")
            assert RECOVERY in agent.sent()
            prompts = len(log_of(project, "user_message"))
            if name == "opencode":
                # The client tells of no end when the user turns to another session.
                known = len(log_of(project))
                screen.type("/new")
                screen.wait_for(agent.ready)
                turn("Another thing", answer="elder")
                assert "session ended" in json.dumps(log_of(project)[known:])

    statuses = [
        {hit.status for hit in search(word)} for word in ("apple", "birch", "daisy")
    ]
    assert statuses == [{"compacted"}, {"rewound"}, {"live"}]
    assert prompts == 5
    assert faults() == ""


def archived(store):
    return b"".join(b"".join(chunks(path)) for path in store.glob("archive/*/*/*.zst"))
