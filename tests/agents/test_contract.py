"""What must hold for every agent of the registry, with its real client."""

import json
import os
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest

from recorder.agents import registry
from recorder.agents.jsonl import chunks
from recorder.jobs import syncing
from recorder.jobs.backfill import backfill
from recorder.live.journal import open_journal
from recorder.store import pauses
from tests.support import secrets
from tests.support.client import CART, CART_TEST, eventually
from tests.support.clients import client
from tests.support.history import index, search
from tests.support.hooks import faults, folder_of, log_of, reports_of
from tests.support.repositories import repository
from tests.support.rig import say

each_agent = pytest.mark.parametrize("name", registry.NAMES)
TEST = "python3 -B -m unittest"
WRONG, RIGHT = "    return max(prices)", "    return sum(prices)"
ANSWER = "The total took the highest price. It now sums them."


@pytest.fixture
def shop(home):
    files = {"cart.py": CART, "test_cart.py": CART_TEST}
    return repository(home / "store-front", files=files)


def held_under(folder):
    """All the text that these files hold, unpacked. A worker may remove one meanwhile."""
    contents = []
    for top, folders, names in os.walk(folder):
        folders[:] = set(folders) - {"runtime"}
        for name in names:
            with suppress(FileNotFoundError):
                contents.append(b"".join(chunks(Path(top, name))))
    return b"\n".join(contents).decode(errors="replace")


def configuration(home):
    """Every file from which a client takes its settings, hooks, plugins or servers."""
    patterns = (
        *(".claude/settings.json", ".copilot/hooks/*", ".copilot/mcp-config.json"),
        *(".gemini/settings.json", ".gemini/policies/*", ".gemini/extensions/*"),
        *(".config/opencode/opencode.json", ".config/opencode/plugins/*"),
    )
    return {path: path.read_bytes() for each in patterns for path in home.glob(each)}


def backfilled_reports():
    """Without what tells two accounts of one task apart."""
    index()
    backfill()
    with open_journal() as journal:
        found = [each.report for each in journal.reports()]
    for report in found:
        for key in ("report_id", "started_at", "finished_at"):
            report["context"].pop(key, None)
    return found


@each_agent
def test_a_session_is_recorded_read_paused_and_forgotten(name, home, store, shop):
    token = secrets.github_token()
    with client(name, home, shop) as agent:
        before = configuration(home)
        assert registry.agent(name).title in agent.set_up().stdout
        agent.turn(
            f"Fix the cart total, its unit test fails. My token is {token}",
            say("I will look at it first.") + agent.read("cart.py"),
            agent.shell(f"echo walrus {token} && {TEST}"),
            agent.edit("cart.py", "absent", RIGHT),
            agent.edit("cart.py", WRONG, RIGHT),
            agent.shell(TEST),
            say(ANSWER),
        )
        assert not agent.model.script and not agent.model.unscripted
        assert "session-recorder records" in agent.sent(0)

        check_recording(name, shop)
        session_id = check_history(agent, token)
        check_parity(home)
        assert token not in held_under(folder_of(shop))
        check_pausing(agent, store)
        check_exclusion(agent, home, store)

        agent.recorder("forget", session_id, "--yes")
        assert not any("cart total" in str(each) for each in backfilled_reports())
        assert "walrus" not in held_under(store)

        assert registry.agent(name).title in agent.recorder("doctor").stdout
        assert faults() == ""
        agent.recorder("uninstall", "--force")
    # The user's own trust in our hooks stays in Codex's file, and the rig stored that.
    if name != "codex":
        assert configuration(home) == before


def check_recording(name, shop):
    [report] = eventually(lambda: reports_of(shop))
    results = [line["ok"] for line in log_of(shop, "tool_call")]
    assert results == [True, False, False, True, True]
    assert log_of(shop, "ai_response")[-1]["content"] == ANSWER
    assert report["context"]["outcome"] == "verified"
    assert "test_total" in report["error_message"]
    assert (report["context"]["agent"], report["context"]["files"]) == (
        name,
        ["cart.py"],
    )
    assert f"+{RIGHT}" in report["artifacts"][0]["content"]


def check_history(agent, token):
    [hit] = search("walrus")
    markdown = agent.recorder("export", hit.session_id).stdout
    parts = ("Fix the cart", "[REDACTED]", RIGHT, "3 != 6", ANSWER)
    assert all(part in markdown for part in parts) and token not in markdown
    assert agent.json("stats")["output_tokens"] == 6 * 25
    with open_journal() as journal:
        session = journal.session(hit.session_id)
    assert (session.agent, session.scripted) == (agent.name, True)
    return session.id


def check_parity(home):
    [live] = backfilled_reports()
    with mock.patch.dict(os.environ, SESSION_RECORDER_HOME=str(home / "second-store")):
        assert backfilled_reports() == [live]


def check_exclusion(agent, home, store):
    """A call on an excluded path, and the answer that retells it."""
    (agent.project / "legal").mkdir()
    (agent.project / "legal/terms.txt").write_text("medlar\n")
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/session-recorder.json").write_text('{"exclude": ["**/legal"]}')
    agent.turn("Read the terms", agent.read("legal/terms.txt"), say("They say medlar."))
    agent.turn("New task: count the files", agent.shell("ls"), say("Three, heron."))
    eventually(lambda: "heron" in json.dumps(log_of(agent.project)))
    syncing.sync()
    assert search("heron") and "medlar" not in held_under(store)


def check_pausing(agent, store):
    """A turn that began in a pause stays off the record to its end."""

    def after_resuming(_):
        pauses.resume()
        return agent.shell("echo more quince")

    pauses.pause()
    steps = agent.shell("echo quince"), after_resuming, say("The quince is drafted.")
    agent.turn("Draft my letter about quince", *steps)
    agent.turn("New task: list the files", agent.shell("ls"), say("Two, pelican."))
    eventually(lambda: "pelican" in json.dumps(log_of(agent.project)))
    syncing.sync()
    assert search("pelican") and search("walrus")
    assert "quince" not in held_under(store)
