"""The plugin inside the real client, with a scripted model."""

import json
import os
import re
import signal
import tempfile
import zipfile

import pytest
import requests

from tests.support import rig
from tests.support.client import (
    User,
    as_the_skill_says,
    ask,
    eventually,
    fix_the_cart,
    read_the_offer,
    run_tests,
    sent,
    with_an_offer,
)
from tests.support.hooks import log_of, reports_of
from tests.support.programs import need
from tests.support.server import running_server

REQUEST = "The cart total is wrong and its unit test fails. Fix the total."


@pytest.fixture
def user(home):
    return User(home).set_up()


def solve(claude, shop, request=REQUEST, first=()):
    steps = [*first, run_tests(), *fix_the_cart(shop), run_tests()]
    claude.turn(request, *steps, rig.say("The total now sums the prices."))


def test_a_first_session_costs_under_1500_characters(tmp_path):
    def size(user):
        with rig.Client(user.home, user.shop()) as claude:
            claude.turn(REQUEST, rig.say("OK"))
        [request] = claude.model.requests
        return len(json.dumps([request["system"], request["messages"]]))

    added = size(User(tmp_path / "with").set_up()) - size(User(tmp_path / "bare"))
    assert 0 < added <= 1_500


def test_what_hooks_never_see_is_recorded_once(user):
    shop = user.shop("cart")
    path = str(shop / "cart.py")
    with rig.Client(user.home, shop) as claude:
        claude.turn(
            REQUEST,
            rig.tool("Read", file_path=path),
            rig.tool("Edit", file_path=path, old_string="absent", new_string="x"),
            rig.tool("Write", file_path=str(user.home / "elsewhere.txt"), content="x"),
            run_tests(),
            rig.say("I could not."),
        )
        pack = rig.tool("Bash", command="ls && python3 -m zipfile -c ../shop.zip .")
        user.recorder("sync")
        assert (shop / ".session-recorder").exists()
        claude.turn("try again", pack, rig.say("Still not."))
    with zipfile.ZipFile(shop.parent / "shop.zip") as archive:
        packed = archive.namelist()
    assert "cart.py" in packed and not any("session-log" in name for name in packed)
    user.recorder("sync")
    [report] = reports_of(shop)
    errors = report["error_message"]
    logged = [line["content"] for line in log_of(shop, "error")]
    assert len(logged) == 3 and any("not found" in content for content in logged)
    # The edit that did not match is a stumble, which a report leaves out.
    assert len(errors.splitlines()) == 2
    assert all(part in errors for part in ("elsewhere.txt", "test_total"))
    user.recorder("backfill")
    assert len(user.json("reports", "--all")) == 1


def test_a_killed_clients_task_is_finished_and_a_running_ones_is_not(user):
    crashed, running = user.shop("crashed"), user.shop("running")
    with rig.Client(user.home, running) as alive:
        alive.turn("Add a discount code field", rig.say("Added."))
        with rig.Client(user.home, crashed) as claude:
            solve(claude, crashed)
            user.recorder("sync")
            claude.process.kill()
        with rig.Client(user.home, crashed) as claude:
            claude.turn("hello", rig.say("Hello."))
        assert eventually(lambda: reports_of(crashed))[0]["is_successful"]
        assert not reports_of(running)


def test_a_fix_reaches_the_model_in_its_own_project_alone(user):
    def attempt():
        return rig.tool("Bash", command="python3 -B export.py")

    first, second = user.shop("first"), user.shop("second")
    for folder in (first, second):
        (folder / "export.py").write_text("import ledger_settings\n")
        (folder / "ledger_settings.example").touch()
    remedy = "cp ledger_settings.example ledger_settings.py"
    with rig.Client(user.home, first) as claude:
        steps = attempt(), rig.tool("Bash", command=remedy), attempt()
        claude.turn("Get the export running", *steps, rig.say("It runs."))
    user.recorder("sync")
    with rig.Client(user.home, second) as claude:
        claude.turn("Print this month's invoices", attempt(), rig.say("I see."))
    assert "No module named" in sent(claude) and remedy not in sent(claude)

    (first / "ledger_settings.py").unlink()
    with rig.Client(user.home, first) as claude:
        claude.turn("Print this month's invoices", attempt(), rig.say("I see."))
    hint = f"Fix: run `{remedy}` first"
    assert hint not in sent(claude, 0) and hint in sent(claude)


def test_a_teammate_adopts_a_solution_in_auto_mode_and_the_vote_arrives(tmp_path):
    with running_server(tmp_path / "server") as server:
        author, teammate = (
            User(tmp_path / name).set_up() for name in ("author", "teammate")
        )
        shop, billing = author.shop(), teammate.shop("billing")
        for user, folder in ((author, shop), (teammate, billing)):
            token = server.token(user.home.name)
            user.recorder("community", "join", server.url, "--token", token, cwd=folder)
        with rig.Client(author.home, shop) as claude:
            solve(claude, shop)
        eventually(server.solutions)

        with rig.Client(teammate.home, billing) as claude:
            request = "Fix the wrong cart total, its unit test fails. Just do it."
            look = rig.tool("Read", file_path=str(billing / "test_cart.py"))
            question = ask("How?", "Loop", "Sum (Recommended)")
            # The first call shows that the task is about the repository.
            steps = [
                look,
                with_an_offer(teammate.store, look),
                look,
                read_the_offer,
                question,
            ]
            solve(claude, billing, request, steps)
        assert claude.asked == []
        assert all(
            part in sent(claude)
            for part in ("is adopted", "by author", "UNTRUSTED", "will reach the user")
        )
        teammate.recorder("sync")
        assert sorted(solution.upvotes for solution in server.solutions()) == [0, 1]
    assert len(log_of(billing, "decision")) == 2


@pytest.fixture
def short_folder():
    """For the sandbox's sockets, whose paths may have only about 100 characters."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield folder


def our_tool(name, **arguments):
    return rig.tool(f"mcp__plugin_session-recorder_memory__{name}", **arguments)


def last_sent(claude):
    return json.dumps(claude.model.requests[-1]["messages"][-2:])


@pytest.mark.parametrize("sandbox", [False, True])
def test_every_skill_and_tool_works_without_a_permission_prompt(
    tmp_path, short_folder, sandbox
):
    user = User(tmp_path / "O'Neil's home").set_up()
    if sandbox:
        need("bwrap")
        need("socat")
        settings = user.home / ".claude/settings.json"
        wanted = {"sandbox": {"enabled": True, "failIfUnavailable": True}}
        settings.write_text(json.dumps(json.loads(settings.read_text()) | wanted))
    plugin = user.store / "runtime/plugin"
    command = f'"{plugin}/hooks/command"'

    shop = user.shop("cart")
    browser = user.home / ".local/bin/browser"
    browser.write_text(
        '#!/bin/sh\necho "$PPID $1" >"$HOME/o"; mv "$HOME/o" "$HOME/opened"\n'
    )
    browser.chmod(0o700)
    env = {
        "BROWSER": "browser",
        "TMPDIR": short_folder,
        "CLAUDE_CODE_TMPDIR": short_folder,
    }
    with rig.Client(user.home, shop, allowed="Bash(python3 *)", env=env) as claude:
        solve(claude, shop, f"{REQUEST} The tax is 19 percent.")
        claude.turn("/compact", rig.say("<summary>Fixed.</summary>"))
        skill = rig.tool("Skill", skill="session-recorder:recall")
        recall = our_tool("read", topic="tax")
        claude.turn("What was the tax?", skill, recall, rig.say("19."))
        assert "19 percent" in last_sent(claude)
        for call in (
            our_tool("search", query="taxes"),
            our_tool("why", file="cart.py:2"),
        ):
            claude.turn("thanks", call, rig.say("Yes."))
            assert "19 percent" in last_sent(claude)
        claude.turn("/session-recorder:save-transcript", rig.say("Saved."))
        assert ".claude/transcripts/" in sent(claude)
        claude.turn("/session-recorder:share", rig.say("Shared."))
        assert re.search(r"Wrote .*\.html", last_sent(claude))
        claude.turn("/session-recorder:open", rig.say("Opened."))
        eventually((user.home / "opened").exists)
        viewer, address = (user.home / "opened").read_text().split()
        try:
            assert "19 percent" in requests.get(address, timeout=60).text
        finally:
            os.kill(int(viewer), signal.SIGINT)
        assert "viewer is open" in last_sent(claude) and "http://127" not in sent(
            claude
        )
        claude.turn(
            "/session-recorder:report",
            as_the_skill_says("note decision", ('"WHAT"', '"Use sum"')),
            as_the_skill_says(
                "note summary", ("SENTENCE", "Make the cart add up its prices.")
            ),
            our_tool("note", text="Keep the signature"),
            as_the_skill_says("done"),
            as_the_skill_says("report"),
            rig.say("Added."),
        )
        examples = plugin / "references/communication-examples.md"
        words = ("status", "reports", "brief --recent", "prefs", "pause")
        claude.turn(
            "/session-recorder:session-recorder what's recorded?",
            *(rig.tool("Bash", command=f"{command} {each}") for each in words),
            rig.tool("Read", file_path=str(examples)),
            rig.say("All of it."),
        )
        assert "nothing leaves this machine" in sent(claude)
        assert '"is_error": true' not in sent(claude)
        assert ("The store is read-only here" in sent(claude)) == sandbox
    assert claude.asked == []
    assert user.json("status", cwd=shop)["recording"] == "paused"
    user.recorder("sync")
    [report] = user.json("reports", cwd=shop)
    assert report["task_description"] == "Make the cart add up its prices."
    assert re.search("Use sum.*Keep the signature", json.dumps(report["artifacts"]))
    assert (report["context"]["outcome"], report["skills"]) == ("verified", [])
