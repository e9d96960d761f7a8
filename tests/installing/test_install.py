"""install.sh and uninstall.sh, as a user runs them. These download the pinned packages."""

import json
import os
import shutil
import sys

import pytest
import uv

from recorder import __version__
from recorder.installing.rehearsal import awaiting_workers, fire
from recorder.reports.validation import validate_report
from tests.support import rig
from tests.support.client import (
    User,
    clone,
    eventually,
    fix_the_cart,
    run_tests,
    sent,
    with_an_offer,
)
from tests.support.hooks import log_of, reports_of
from tests.support.programs import DOWNLOAD_ENVIRONMENT, REPOSITORY
from tests.support.repositories import git

OTHER_HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}


def start(user, plugin, project, env=None):
    """What the user is told as a session starts. This waits for what the hook set off."""
    payload = {
        "hook_event_name": "SessionStart",
        "session_id": "s",
        "cwd": str(project),
    }
    environment = user.env | DOWNLOAD_ENVIRONMENT | (env or {})
    with awaiting_workers() as marker:
        output = fire(plugin, payload, environment, marker)
    return json.loads(output or "{}").get("systemMessage", "")


def give_uv(user):
    """It builds an environment many times faster than pip."""
    (user.home / ".local/bin/uv").symlink_to(uv.find_uv_bin())


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)
    return path


def test_from_install_to_offer_to_uninstall(tmp_path):
    user = User(tmp_path / "my home")
    dotfiles = user.home / "dotfiles.json"
    dotfiles.write_text(json.dumps(OTHER_HOOK))
    (user.home / ".claude").mkdir()
    (user.home / ".claude/settings.json").symlink_to(dotfiles)
    source = clone(tmp_path / "the clone é")
    shutil.copy(REPOSITORY / ".gitignore", source)
    first = user.run("bash", source / "install.sh", "--demo").stdout
    assert str(user.store) in first and "What is recorded" in first
    assert all(part in first for part in ("4 passed", "DONE", '"verified"', "`read`"))
    user.run("bash", source / "install.sh")
    user.run("bash", source / "install.sh", "--check")
    shutil.rmtree(source)

    give_uv(user)
    # An environment looks for its packages under the version of its Python.
    [packages] = user.store.glob("runtime/env-*/lib/python3.*")
    packages.rename(packages.with_name("python3.0"))
    # It lies above the kept source, and matches one of our folders.
    (user.home / ".gitignore").write_text("core\n")
    mended = user.recorder("status", "--json")
    assert "Python has changed" in mended.stderr and json.loads(mended.stdout)

    shop = user.shop()
    with rig.Client(user.home, shop) as claude:
        request = "The cart total is wrong and its unit test fails. Fix the total."
        claude.turn(request, run_tests(), *fix_the_cart(shop), rig.say("Changed it."))
        claude.turn("/compact", rig.say("<summary>Working.</summary>"))
        claude.turn("Run the tests again", run_tests(), rig.say("They pass."))
        assert "Goal:" in sent(claude) and "test_total" in sent(claude)
    assert (claude.asked, claude.model.unscripted, len(claude.model.requests)) == (
        [],
        0,
        7,
    )
    [report] = eventually(lambda: reports_of(shop))
    assert validate_report(report)["context"]["outcome"] == "verified"
    assert "test_total" in report["error_message"]
    user.recorder("sync")
    [transcript] = (user.home / ".claude/transcripts").iterdir()
    assert "They pass." in transcript.read_text()
    assert "test_total" in user.recorder("recall", "unittest", cwd=shop).stdout

    with rig.Client(user.home, shop) as claude:
        look = with_an_offer(
            user.store, rig.tool("Read", file_path=str(shop / "cart.py"))
        )
        request = "Please repair the wrong cart total; a unit test is failing"
        claude.turn(request, look, rig.say("OK"))
    assert f"id {report['context']['report_id']}" in sent(claude)
    assert user.json("status")["errors"] == []

    for library in ("fastapi", "click"):
        shutil.rmtree(next(user.store.glob(f"runtime/*/lib/*/site-packages/{library}")))
        check = user.run("sh", REPOSITORY / "install.sh", "--check", check=False)
        assert check.returncode == 1 and "Traceback" not in check.stderr

    uninstall = ("bash", REPOSITORY / "uninstall.sh")
    assert user.run(*uninstall, input="n\n", check=False).returncode == 1
    user.run(*uninstall, input="y\n")
    assert not user.has_plugin()
    assert not (user.home / ".local/bin/session-recorder").exists()
    assert (user.store / "library.db").exists() and reports_of(shop)
    assert (user.home / ".claude/settings.json").is_symlink()
    assert json.loads(dotfiles.read_text())["hooks"] == OTHER_HOOK["hooks"]

    (user.store / "mine.txt").touch()
    user.run(*uninstall, "--force", "--remove-data")
    assert [path.name for path in user.store.iterdir()] == ["mine.txt"]
    assert not (shop / ".session-recorder").exists() and not transcript.exists()


def test_the_plugin_alone_sets_itself_up_and_follows_an_update(tmp_path):
    user = User(tmp_path / "user")
    give_uv(user)
    source = clone(tmp_path / "marketplace")
    user.run("claude", "plugin", "marketplace", "add", source)
    user.run("claude", "plugin", "install", "session-recorder@session-recorder")
    shop = user.shop()
    (shop / "uv.toml").write_text('required-version = "==0.1.0"')
    with rig.Client(user.home, shop, env=DOWNLOAD_ENVIRONMENT) as claude:
        claude.turn("Fix the cart total", run_tests(), rig.say("It fails."))
        assert not log_of(shop)
        eventually(lambda: log_of(shop, "ai_response"), 600)
        eventually(lambda: not (user.store / "backfill-wanted").exists())

        for name in ("recorder/__init__.py", ".claude-plugin/plugin.json"):
            path = source / name
            path.write_text(path.read_text().replace(__version__, "99.0.0"))
        search = rig.tool("mcp__plugin_session-recorder_memory__search", query="walrus")
        claude.turn("go on", search, *fix_the_cart(shop), rig.say("Changed it."))
        assert "memory matches" in json.dumps(claude.model.requests[-1])
        eventually(lambda: "99.0.0" in user.recorder("--version").stdout, 600)
        claude.turn("Run the tests again", run_tests(), rig.say("They pass."))
    user.recorder("sync")
    [report] = reports_of(shop)
    assert report["context"]["outcome"] == "verified"
    assert len(log_of(shop, "user_message")) == 3
    assert len(user.json("reports", "--all")) == 1
    user.recorder("doctor")

    python = (user.store / "runtime/python").read_text().strip()
    os.unlink(python)
    with rig.Client(user.home, shop, env=DOWNLOAD_ENVIRONMENT) as claude:
        claude.turn("Explain the cart", rig.say("It sums."))
    assert "setting itself up again" in json.dumps(claude.output)
    eventually(lambda: len(log_of(shop, "user_message")) == 4, 600)
    assert "Python has changed" not in user.recorder("doctor").stderr


@pytest.mark.parametrize("setting", ["PIP_TARGET", "PIP_PREFIX"])
def test_pips_settings_send_no_package_elsewhere(tmp_path, setting):
    user, source = User(tmp_path / "user", client=False), clone(tmp_path / "source")
    (source / "requirements.txt").write_text("six")
    (source / "pyproject.toml").unlink()
    env = {setting: str(tmp_path / "elsewhere")}
    user.run("sh", source / "install.sh", env=env, check=False)
    assert not (tmp_path / "elsewhere").exists()
    assert any(user.store.glob("runtime/env-*/lib/*/site-packages/six.py"))


def test_an_interrupted_install_says_to_run_it_again(tmp_path):
    user = User(tmp_path / "user", client=False)
    script(user.home / ".local/bin/uv", "kill -INT $PPID")
    result = user.run("sh", REPOSITORY / "install.sh", check=False)
    assert (result.returncode, result.stderr.strip()) == (
        1,
        "install.sh: interrupted. Run it again to finish.",
    )


def test_without_a_suitable_python_it_says_so_and_spaces_its_tries(tmp_path):
    user = User(tmp_path / "user", client=False)
    tries = tmp_path / "tries"
    old = script(tmp_path / "old/python3", f"echo >>'{tries}'; exit 1")
    env = {"SESSION_RECORDER_PYTHON": str(old)}
    result = user.run("bash", REPOSITORY / "install.sh", env=env, check=False)
    assert result.returncode == 1 and "Python 3.11" in result.stderr
    assert "SESSION_RECORDER_PYTHON" in result.stderr
    assert not user.store.exists()

    assert "needs Python 3.11" in start(user, REPOSITORY, user.home, env)
    tries.unlink()
    stop = {"hook_event_name": "Stop", "session_id": "s"}
    for failed_at, is_tried in ((None, False), ((0, 0), True)):
        os.utime(user.store / "install-failed", failed_at)
        with awaiting_workers() as marker:
            assert fire(REPOSITORY, stop, user.env | env, marker) == ""
        assert tries.exists() == is_tried


def test_a_python_and_uv_off_the_path_are_found_and_a_failure_is_told(tmp_path):
    user = User(tmp_path / "user", client=False)
    for name in ("python3", *(f"python3.{minor}" for minor in range(11, 15))):
        script(user.home / ".local/bin" / name, "exit 1")
    used = tmp_path / "used"
    python = f"echo >'{used}'; exec '{sys.executable}' \"$@\""
    script(user.home / ".pyenv/versions/3.12.1/bin/python3", python)
    script(user.home / ".cargo/bin/uv", "echo The network is down; exit 1")

    assert start(user, REPOSITORY, user.home) == ""
    log = user.store / "install.log"
    assert used.exists() and "The network is down" in log.read_text()
    assert str(log) in start(user, REPOSITORY, user.home)


@pytest.mark.parametrize(
    ("version", "macos", "is_taken"),
    [
        ((3, 15, 1), "14.7", False),
        ((3, 14, 1), "13.0", True),
        ((3, 15, 1), "26.0", True),
        ((3, 15, 1), "", True),
        ((3, 16, 0), "", False),
    ],
)
def test_a_python_without_wheels_is_passed_over(tmp_path, version, macos, is_taken):
    user = User(tmp_path / "user", client=False)
    posing = (
        "import ensurepip, platform, sqlite3, sys; "
        f"sys.version_info = {version}; platform.mac_ver = lambda: ['{macos}']; "
        "exec(sys.argv.pop(1))"
    )
    python = user.home / ".local/bin/python3"
    script(python, f'shift 2; exec "{sys.executable}" -c "{posing}" "$@"')
    search = '. "$0/hooks/find_python.sh"; find_python; echo "$found"'
    found = user.run("sh", "-c", search, REPOSITORY).stdout.strip()
    assert (found == str(python)) == is_taken


def test_a_clone_made_with_autocrlf_has_the_same_bytes(tmp_path):
    source, copy = clone(tmp_path / "source"), tmp_path / "copy"
    shutil.copy(REPOSITORY / ".gitattributes", source)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(source, *arguments)
    git(tmp_path, "clone", "--config", "core.autocrlf=true", str(source), str(copy))
    for path in [*copy.glob("*.sh"), *copy.glob("hooks/*"), *copy.glob("skills/*/*")]:
        assert path.read_bytes() == (source / path.relative_to(copy)).read_bytes()
