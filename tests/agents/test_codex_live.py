"""Codex, recorded by its hooks, with the real client."""

import json
import time

from tests.support.client import CART, CART_TEST, eventually
from tests.support.clients import client
from tests.support.clients.codex import call
from tests.support.hooks import HookedSession, faults, log_of, reports_of
from tests.support.rig import say

REQUEST = "Fix the rounding error in the cart total"
TEST = "python3 -B -m unittest"


def calls(project):
    return [(line["target"], line["ok"]) for line in log_of(project, "tool_call")]


def said(project, text):
    return eventually(lambda: text in json.dumps(log_of(project)), 30)


def test_calls_are_recorded_as_the_rollout_has_them(home, project):
    (project / "cart.py").write_text("# Prices are cents.\n" * 20 + CART)
    (project / "test_cart.py").write_text(CART_TEST)
    for name in ("old.txt", "unused.txt"):
        (project / name).write_text("one\n")
    tidying = (
        "*** Begin Patch\n*** Update File: old.txt\n*** Move to: new.txt\n@@\n-one\n+two\n"
        "*** Delete File: unused.txt\n*** End Patch\n"
    )
    with client("codex", home, project) as codex:
        codex.set_up()
        codex.turn(
            REQUEST,
            codex.shell("exit 3"),
            codex.shell("grep absent cart.py"),
            codex.edit("cart.py", "absent", "present"),
            codex.edit("cart.py", "    return max(prices)", "    return sum(prices)"),
            call("apply_patch", tidying),
            *codex.delegate(
                "Check", codex.edit("new.txt", "one", "two"), codex.shell(TEST)
            ),
            say("It sums them now."),
        )
        said(project, "session ended")
        recorded = calls(project)
        assert recorded[:4] == [
            ("exit 3", False),
            ("grep absent cart.py", True),
            ("cart.py", False),
            ("cart.py", True),
        ]
        assert set(recorded[4:6]) == {("new.txt", True), ("unused.txt", True)}
        assert recorded[6:9] == [("helper", True), ("new.txt", False), (TEST, True)]
        sources = [line["source"] for line in log_of(project, "user_message")]
        assert sources == ["user", "notification"]
        markdown = codex.recorder("export", "latest").stdout
        assert "unused.txt` (deleted)" in markdown
        assert f"new.txt` (renamed from `{project}/old.txt`)" in markdown

        codex.model.script.append(say("Hello, quince."))
        codex.run("codex", "exec", "--skip-git-repo-check", "--ephemeral", "Add quince")
        codex.recorder("sync")
        assert "quince" not in json.dumps(log_of(project))
    assert faults() == ""


def test_a_fix_follows_only_a_real_failure_and_the_tools_need_no_approval(
    home, project
):
    error = "ModuleNotFoundError: No module named 'yaml'"
    earlier = HookedSession(project)
    earlier.prompt("Get the export script running")
    earlier.fail("sh export.sh", error)
    earlier.run("pip install pyyaml")
    earlier.run("sh export.sh", "exported")
    earlier.end()
    (project / "export.sh").write_text(f'echo "{error}"; exit 1\n')
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/session-recorder.json").write_text('{"tell_scripted_runs": true}')
    with client("codex", home, project) as codex:
        codex.set_up()
        steps = map(codex.shell, ("cat export.sh", "sh export.sh"))
        search = call("mcp__session_recorder__search", {"query": "export script"})
        codex.turn("Look around", *steps, search, say("It fails."))
        report_id = reports_of(project)[0]["context"]["report_id"]
        assert report_id[:8] in json.dumps(codex.model.requests[3]["input"][-1])
        counts = [codex.sent(step).count("`pip install pyyaml`") for step in range(3)]
    assert counts[0] == counts[1] == counts[2] - 1


def test_an_interactive_session_from_the_review_of_our_hooks_on(home, project):
    HookedSession(project).solve(REQUEST)
    with client("codex", home, project) as codex:
        codex.recorder("setup", "--no-backfill")

        def slowly(_):
            time.sleep(1)
            return codex.shell("ls")

        with codex.terminal(ready="Hooks need review") as screen:
            assert "Trust all and continue" in screen.screen()
            screen.press("Down", "Enter")
            screen.wait_for(codex.ready)
            screen.type(REQUEST, *[slowly] * 3, say("Rounded, apple."))
            screen.wait_for("session-recorder recalled earlier work")
            said(project, "apple")
            screen.type("Run the slow job", codex.shell("echo started; sleep 60"))
            screen.wait_for("sleep 60")
            screen.press("Escape")
            said(project, "interrupted")
            screen.type("/compact", say("A summary."))
            eventually(lambda: list(home.glob(".claude/transcripts/*.md")), 30)
            screen.wait_for("ompacted")
            screen.type("Anything left", say("Nothing, daisy."))
            said(project, "daisy")
            assert "Hook failed" not in screen.screen()
        [session] = codex.json("list", "--source", "codex")
        assert session["title"] == "Scripted title"
        codex.recorder("doctor")
        assert reports_of(project)[0]["context"]["report_id"][:8] in codex.sent(3)
        [saved] = home.glob(".claude/transcripts/*.md")
        assert saved.read_text().count("```bash\nls") == 3
    assert faults() == ""
