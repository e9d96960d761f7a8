"""`setup` and its neighbours, with the Python that runs the tests."""

import json
import sys

import click

from recorder import __version__
from recorder.cli.main import cli as commands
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


def test_the_demo_touches_nothing_of_the_users(cli, home, project):
    assert "Solution (own library" in cli("demo").stdout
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
