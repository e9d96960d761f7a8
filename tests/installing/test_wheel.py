"""The built wheel, with the source out of reach. This downloads the pinned packages."""

import shutil

from tests.support import rig
from tests.support.client import User, clone, fix_the_cart, run_tests
from tests.support.git_server import serving_repository
from tests.support.hooks import reports_of
from tests.support.programs import REPOSITORY


def test_the_wheel_alone_demonstrates_records_and_uninstalls(tmp_path):
    user = User(tmp_path / "user")
    source, programs = clone(tmp_path / "source"), tmp_path / "environment/bin"
    user.run("python3", "-m", "venv", programs.parent)
    # Installing from a git URL is building this wheel, and installing it.
    with serving_repository(source) as url:
        build = ("wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{url}")
        user.run(programs / "pip", *build, env={"no_proxy": "127.0.0.1"})
    shutil.rmtree(source)
    [wheel] = tmp_path.glob("*.whl")
    user.run(programs / "pip", "install", "-c", REPOSITORY / "requirements.txt", wheel)

    assert "`read`" in user.run(programs / "session-recorder", "demo").stdout
    user.run(programs / "session-recorder", "setup")
    user.recorder("doctor")
    shop = user.shop()
    with rig.Client(user.home, shop) as claude:
        steps = run_tests(), *fix_the_cart(shop), run_tests()
        claude.turn("Fix the cart total", *steps, rig.say("It now sums."))
        search = rig.tool("mcp__plugin_session-recorder_memory__search", query="cart")
        claude.turn("What do you remember?", search, rig.say("The cart."))
    answers = [line["message"] for line in claude.output if line["type"] == "user"]
    [result] = answers[-1]["content"]
    assert result["tool_use_id"] == search[0]["id"] and not result.get("is_error")
    user.recorder("sync")
    assert [report["context"]["outcome"] for report in reports_of(shop)] == ["verified"]
    # These need the templates and styles that are not Python files.
    assert "It now sums." in user.recorder("export", "latest").stdout
    assert "<style" in user.recorder("share", "latest", "-o", "-").stdout
    user.recorder("site")
    assert user.json("stats")["cost_usd"] > 0
    [package] = programs.parent.glob("lib/*/site-packages/recorder")
    assert (package / "agents/opencode/plugin.js").exists()

    said = user.recorder("uninstall", "--force", "--remove-data").stdout
    assert "pip uninstall session-recorder" in said
    assert not user.store.exists()
    assert not user.has_plugin()
