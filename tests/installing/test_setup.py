"""`setup` and its neighbours, with the Python that runs the tests."""

import json
import sys
import sysconfig
from pathlib import Path

import click
import pytest

from recorder import __version__
from recorder.cli.main import cli as commands
from recorder.store.pauses import OffRecord
from tests.support.client import User, clone
from tests.support.programs import REPOSITORY


def test_the_repository_is_a_valid_plugin_and_marketplace(tmp_path):
    source = clone(tmp_path / "clone")
    for target in (source, source / ".claude-plugin/plugin.json"):
        User(tmp_path / "user").run("claude", "plugin", "validate", "--strict", target)
    manifest = json.loads((REPOSITORY / ".claude-plugin/plugin.json").read_text())
    assert manifest["version"] == __version__


def test_without_the_client_it_says_what_is_left(cli, home):
    assert "session-recorder setup" in cli("setup").stdout
    assert (home / ".local/bin/session-recorder").exists()
    cli("doctor")


def test_the_demo_fits_a_screen_and_touches_nothing_of_the_users(cli, home, project):
    shown = cli("demo").stdout
    assert "earlier work of the user" in shown and "adds whole cents" in shown
    assert len(shown.splitlines()) <= 32 and max(map(len, shown.splitlines())) <= 80
    assert list(home.rglob("*")) == [project]


def test_a_broken_client_settings_file_is_named_and_kept(tmp_path):
    user = User(tmp_path / "user")
    settings = user.home / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text('{"model": "opus",}')
    result = user.run(sys.executable, "-I", "-m", "recorder", "setup", check=False)
    assert result.returncode == 1 and str(settings) in result.stderr
    assert settings.read_text() == '{"model": "opus",}'


def test_doctor_finds_a_disabled_plugin_and_setup_mends_it(tmp_path):
    user = User(tmp_path / "user").set_up()
    user.run("claude", "plugin", "disable", "session-recorder@session-recorder")
    assert "FAULT plugin" in user.recorder("doctor", check=False).stdout
    user.set_up().recorder("doctor")


@pytest.mark.parametrize(
    "name", ["runtime/plugin/skills/recall/SKILL.md", "../../bin/session-recorder"]
)
def test_doctor_names_a_missing_file_and_the_way_to_mend_it(cli, store, name):
    cli("setup", "--no-backfill")
    (store / name).unlink()
    result = cli("doctor", check=False)
    assert result.returncode == 1
    assert f"{(store / name).resolve()} is missing. Run" in result.stdout


def test_doctor_finds_a_hook_that_records_nothing(cli, store):
    cli("setup", "--no-backfill")
    (store / "runtime/plugin/hooks/record.sh").write_text("exit 0\n")
    assert "FAULT hooks" in cli("doctor", check=False).stdout


@pytest.mark.parametrize("content", ['{"model": "opus"}\r\n', ""])
def test_client_settings_with_a_byte_order_mark_are_kept(tmp_path, content):
    user = User(tmp_path / "user")
    settings = user.home / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text(content, encoding="utf-8-sig")
    assert user.set_up().has_plugin()
    assert ("opus" in settings.read_text()) == bool(content)


def test_a_failing_backfill_does_not_fail_the_install(cli, home):
    settings = home / ".claude/session-recorder.json"
    settings.parent.mkdir()
    settings.write_text('{"exclude": ["private"],}')
    said = cli("setup").stderr
    assert str(settings) in said and "The install is complete" in said


def test_hooks_work_after_pip_install_user(tmp_path):
    user = User(tmp_path / "user", client=False)
    where = user.run("python3", "-c", "import site; print(site.getusersitepackages())")
    packages = Path(where.stdout.strip())
    packages.mkdir(parents=True)
    (packages / "ours.pth").write_text(f"{REPOSITORY}\n{sysconfig.get_path('platlib')}")
    user.run("python3", "-m", "recorder", "setup", "--no-backfill")
    (user.home / "recorder.py").write_text("raise SystemExit('a project of the user')")
    user.recorder("doctor")


def test_the_command_says_so_when_its_python_is_gone(cli, home):
    """It still pauses, and for the sessions of every store."""
    cli("setup", "--no-backfill", env={"XDG_DATA_HOME": str(home / "editor")})
    command = home / ".local/bin/session-recorder"
    command.write_text(command.read_text().replace(sys.executable, "/gone/python"))
    user = User(home, client=False)
    result = user.recorder("status", check=False)
    assert result.returncode == 1 and "Install it again" in result.stderr
    assert "paused" in user.recorder("pause").stdout
    assert OffRecord().paused
    cli("resume")
    assert not OffRecord().paused


def test_the_skills_can_pause_before_we_are_set_up(home):
    """Also from an editor that has its own XDG_DATA_HOME, and so another store."""
    env = {"XDG_DATA_HOME": str(home / "editor")}
    User(home, client=False).run(REPOSITORY / "hooks/command", "pause", env=env)
    assert OffRecord().paused


def test_removing_the_data_takes_the_files_of_the_default_server(cli, store):
    cli("token", "create", "ada")
    cli("token", "revoke", "ada")
    assert list(store.glob("revoked-*"))
    cli("uninstall", "--force", "--remove-data")
    assert not list(store.glob("*"))


def test_removing_the_data_takes_the_markers_of_earlier_versions(cli, store):
    (store / "fetched").mkdir(parents=True)
    for name in ("fetched/home-ada-shop", "recompiled", "retracted", "settled"):
        (store / name).touch()
    cli("uninstall", "--force", "--remove-data")
    assert not list(store.glob("*"))


def test_another_program_with_our_name_is_left_alone(cli, home):
    other = home / ".local/bin/session-recorder"
    other.parent.mkdir(parents=True)
    other.write_text("theirs")
    cli("setup", "--no-backfill")
    cli("uninstall", "--force", "--remove-data")
    assert other.read_text() == "theirs"


def every_command(command):
    yield command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name))


def test_every_command_has_an_example():
    assert [
        each.name for each in every_command(commands) if "Example" not in each.help
    ] == []


def test_the_shell_completes_commands_and_options(tmp_path):
    user = User(tmp_path / "user", client=False).set_up()
    script = """
    eval "$(session-recorder completion bash)"
    COMP_WORDS=(session-recorder "$@") COMP_CWORD=$#
    _session_recorder_completion session-recorder
    echo "${COMPREPLY[@]}"
    """
    assert user.run("bash", "-c", script, "-", "sta").stdout.split() == [
        "status",
        "stats",
    ]
    assert user.run("bash", "-c", script, "-", "done", "--f").stdout.split() == [
        "--failed"
    ]
