"""Uninstalling while Claude Code runs."""

import sys

import pytest

from recorder.agents.claude.install import PLUGIN
from tests.support import rig
from tests.support.client import User, clone, eventually, run_tests
from tests.support.git_server import serving_repository
from tests.support.hooks import log_of


def uninstall_in_mid_session(user, shop):
    """Returns the files that are in the store after one more turn."""
    with rig.Client(user.home, shop) as claude:
        claude.turn("Fix the cart total", rig.say("I will."))
        eventually(lambda: log_of(shop, "ai_response"))
        user.run(
            sys.executable,
            "-I",
            "-m",
            "recorder",
            "uninstall",
            "--force",
            "--remove-data",
        )
        claude.turn("go on", run_tests(), rig.say("It fails."))
        claude.turn("/compact", rig.say("<summary>Working.</summary>"))
    hooks = [line for line in claude.output if line.get("subtype") == "hook_response"]
    assert {(hook["outcome"], hook["stderr"]) for hook in hooks} == {("success", "")}
    assert not (shop / ".session-recorder").exists()
    return [path.name for path in user.store.rglob("*") if path.is_file()]


def test_a_running_session_shows_no_errors_and_records_no_more(home):
    user = User(home).set_up()
    assert uninstall_in_mid_session(user, user.shop()) == ["record.sh"]
    user.set_up().recorder("doctor")


@pytest.mark.parametrize("is_local", [False, True])
def test_a_marketplace_plugin_does_not_come_back_until_it_is_installed_again(
    home, is_local
):
    user = User(home)
    shop = user.shop()

    def install(url):
        user.run("claude", "plugin", "marketplace", "add", url)
        user.run("claude", "plugin", "install", PLUGIN)
        user.run(sys.executable, "-I", "-m", "recorder", "setup", "--command-only")

    source = clone(home.parent / "plugin.git")
    with serving_repository(source) as url:
        install(source if is_local else url)
        assert uninstall_in_mid_session(user, shop) == ["uninstalled"] * is_local
        install(source if is_local else url)
    user.recorder("doctor")
    if is_local:
        with rig.Client(user.home, shop, "--continue") as claude:
            claude.turn("Explain the cart", rig.say("It sums."))
        eventually(lambda: log_of(shop, "ai_response"))
        assert not (user.store / "uninstalled").exists()
