"""What a pause and an exclusion promise, wherever in a turn they meet it."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from unittest import mock

from recorder.core import clock
from recorder.core.entries import Call
from recorder.live.journal import open_journal
from recorder.store import pauses
from tests.support.history import traces
from tests.support.hooks import HookedSession, bytes_under, log_of, reports_of
from tests.support.repositories import repository, worktree
from tests.support.transcripts import ClaudeSession

REQUEST = "Fix the rounding error in the cart total"


def write_settings(folder, text):
    (folder / ".claude").mkdir(exist_ok=True)
    (folder / ".claude/session-recorder.json").write_text(text)


def test_a_turn_that_began_in_a_pause_stays_hidden_to_its_end(project, home, cli):
    session = HookedSession(project)
    cli("pause")
    session.prompt("Look at the zebrafish contract")
    cli("resume")
    session.run("cat zebrafish.txt", "zebrafish")
    session.stop("The zebrafish contract is void.")
    session.solve(REQUEST)
    assert b"zebrafish" not in bytes_under(home)
    assert len(reports_of(project)) == 1


def test_a_pause_within_a_turn_hides_its_calls_and_the_reply(project, home, cli):
    session = HookedSession(project)
    session.prompt(REQUEST)
    session.edit("cart.py")
    cli("pause")
    session.run("cat zebrafish.txt", "zebrafish")
    cli("resume")
    session.run("pytest", "1 passed")
    session.stop("Fixed, as the zebrafish contract says.")
    session.end()
    assert b"zebrafish" not in bytes_under(home)
    assert reports_of(project)[0]["context"]["outcome"] == "verified"


def test_a_turn_that_ends_in_a_pause_was_not_cut_off(project, home, cli):
    session = HookedSession(project)
    session.prompt(REQUEST)
    session.edit("cart.py")
    cli("pause")
    session.stop("Fixed, as the zebrafish contract says.")
    session.end()
    assert b"zebrafish" not in bytes_under(home)
    assert reports_of(project)[0]["context"]["outcome"] == "unverified"


def test_a_pause_that_a_wrong_clock_ended_is_over(project):
    pauses.pause()
    with mock.patch("recorder.core.clock.now", lambda: "2999-01-01T00:00:00.000Z"):
        pauses.resume()
    HookedSession(project).prompt(REQUEST)
    assert log_of(project, "user_message")


def test_a_pause_outlasts_damage_to_its_database(project, store, cli):
    cli("pause")
    (store / "off-record.db").write_bytes(b"rubbish!" * 9_000)
    HookedSession(project).prompt("Look at the zebrafish contract")
    assert not log_of(project)
    cli("resume")
    HookedSession(project).prompt(REQUEST)
    assert len(log_of(project, "user_message")) == 1


def test_paused_work_stays_out_when_the_record_of_pauses_is_lost(
    project, home, store, cli
):
    cli("pause")
    paused = ClaudeSession("paused", project)
    paused.prompt("Look at the zebrafish contract", timestamp=clock.now())
    paused.save(home / ".claude")
    cli("resume")
    (store / "off-record.db").write_bytes(b"rubbish!" * 9_000)
    later = HookedSession(project)
    later.prompt(REQUEST)
    assert len(log_of(project, "user_message")) == 1
    cli("forget", later.id, "--yes")
    assert json.loads(cli("search", "zebrafish", "--json").stdout) == []


def test_a_repository_that_excludes_itself_does_so_from_a_subfolder(project, home):
    subprocess.run(["git", "init", "-q", project], check=True)
    write_settings(project, '{"exclude": ["."]}')
    (project / "sub").mkdir()
    session = HookedSession(project / "sub")
    assert session.start() == {}
    session.solve("Fix the zebrafish contract")
    assert b"zebrafish" not in bytes_under(home)


def test_a_session_whose_folder_is_excluded_midway_still_ends(project, home, cli):
    session = HookedSession(project)
    session.prompt(REQUEST)
    write_settings(home, json.dumps({"exclude": [str(project)]}))
    assert "excluded" in cli("note", "Keep cents", check=False).stderr
    session.end()
    with open_journal() as journal:
        assert not journal.open_sessions()
    assert not reports_of(project)


def test_one_repositorys_broken_settings_stop_no_command_elsewhere(project, home, cli):
    clone = home / "clone"
    clone.mkdir()
    write_settings(clone, '{"exclude": ')
    HookedSession(clone).prompt("Write a Dockerfile for the search service")
    HookedSession(project).prompt(REQUEST)
    for command in ("pause", "resume", "done", "reports"):
        cli(command)
    assert str(clone) in cli("status").stdout
    assert str(clone) in cli("sync", check=False).stderr


def test_a_pause_holds_whatever_data_folder_an_editor_sets(project, home, cli):
    editor = {"XDG_DATA_HOME": str(home / "snap/code")}
    for paused_in, works_in in (({}, editor), (editor, {})):
        with mock.patch.dict(os.environ, paused_in):
            cli("pause")
        with mock.patch.dict(os.environ, works_in):
            HookedSession(project).solve("Look at the zebrafish contract")
            cli("resume")
        assert not pauses.OffRecord().paused
    assert b"zebrafish" not in bytes_under(home)


def test_a_pause_that_the_disks_clock_too_ended_late_hides_no_later_work(
    project, store, home, cli
):
    cli("pause")
    cli("resume")
    with closing(sqlite3.connect(store / "off-record.db")) as database, database:
        database.execute("UPDATE pauses SET until = '2999-01-01T00:00:00.000Z'")
    HookedSession(project).prompt(REQUEST)
    later = ClaudeSession("later", project, datetime.now(UTC))
    later.turn("Water the birch", "Watered.")
    later.save(home / ".claude")
    assert log_of(project, "user_message") and cli("search", "birch", "--json").json()


def test_a_run_that_saves_nothing_leaves_nothing(project, home):
    session = HookedSession(project, env={"CLAUDE_CODE_STARTER_SAVES_NOTHING": "1"})
    assert session.start() == {}
    session.solve("Fix the zebrafish contract")
    assert b"zebrafish" not in bytes_under(home)
    assert session.id.encode() not in bytes_under(home)


CALLS_ON_LEGAL = [
    ("Read", {"file_path": "HOME/legal/terms.txt"}, "zebrafish"),
    ("Write", {"file_path": "HOME/legal/new.txt", "content": "zebrafish"}, ""),
    ("Grep", {"pattern": "zebrafish", "path": "../legal"}, "1 file"),
    ("Grep", {"pattern": "terms", "path": "HOME"}, "HOME/legal/terms.txt:zebrafish"),
    ("Bash", {"command": 'cat "$HOME/legal/terms.txt"'}, "zebrafish"),
    ("Bash", {"command": "cd .. && cd legal && cat terms.txt"}, "zebrafish"),
    (
        "Bash",
        {"command": "python -c \"print(open('../legal/a').read())\""},
        "zebrafish",
    ),
    ("mcp__files__read", {"paths": ["HOME/legal/terms.txt"]}, "zebrafish"),
    ("Read", {"file_path": "HOME/shy/terms.txt"}, "zebrafish"),
]


def test_calls_on_excluded_paths_are_not_recorded_wherever_the_session_is(
    project, home, store, cli
):
    (home / "legal").mkdir()
    write_settings(home, '{"exclude": ["~/legal"]}')
    write_settings(repository(home / "shy"), '{"exclude": ["."]}')
    written = ClaudeSession("elsewhere", project)
    session = HookedSession(project, written.id)
    for case in CALLS_ON_LEGAL:
        name, arguments, output = json.loads(
            re.sub(r"(?<!\$)HOME", str(home), json.dumps(case))
        )
        session.prompt(REQUEST)
        session.tool(name, {"stdout": output, "content": output}, **arguments)
        session.stop("It says zebrafish.")
        written.prompt(REQUEST)
        written.tool(name, arguments, output)
        written.reply("It says zebrafish.")
    session.prompt("Is a discount legal here?")
    session.run("git commit -m legal", "1 file changed")
    session.stop("It is.")
    session.end()
    written.turn("Water the birch", "Watered.")
    written.save(home / ".claude")
    assert [call["target"] for call in log_of(project, "tool_call")] == [
        "git commit -m legal"
    ]
    assert log_of(project, "ai_response")[-1]["content"] == "It is."
    exported = cli("export", written.id).stdout
    assert "birch" in exported and REQUEST in exported and "zebrafish" not in exported
    assert cli("search", "birch", "--json").json() and not traces("zebrafish")


def test_an_excluded_repository_stays_so_in_a_worktree_and_renamed(project, home):
    legal = repository(home / "legal")
    write_settings(home, '{"exclude": ["~/legal"]}')
    HookedSession(project).solve(REQUEST)
    linked = worktree(legal, home / "draft")
    HookedSession(linked).solve("Fix the zebrafish contract")
    HookedSession(legal.rename(home / "archive")).solve("Fix the zebrafish contract")
    assert b"zebrafish" not in bytes_under(home)


def test_a_session_is_told_in_one_line_when_its_settings_stop_us(project, home):
    for text in ('{"exclude": ["~/legal"],}', '{"template": "brief",}'):
        write_settings(home, text)
        notice = HookedSession(project).start()["systemMessage"]
        assert "session-recorder.json" in notice and "\n" not in notice
        assert ("not recording" in notice) == ("exclude" in text)


def test_a_session_is_told_in_one_line_when_python_has_lost_us(project, home, store):
    # With no Python to build a new environment with, nothing is downloaded.
    os.environ["SESSION_RECORDER_PYTHON"] = str(home / "missing")
    session = HookedSession(project)
    bare = home / "python"
    bare.write_text(f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
    bare.chmod(0o700)
    (store / "runtime/python").write_text(f"{bare}\n")
    assert "Python" in session.start()["systemMessage"]


def test_a_subagents_task_after_an_excluded_call_repeats_nothing_private(project, home):
    write_settings(home, '{"exclude": ["~/legal"]}')
    session = HookedSession(project)
    session.prompt("Fix the invoice of <private>Zebrafish Byron</private>")
    session.tool("Read", file_path=str(home / "legal/nda.txt"))
    session.tool("Agent", description="Look up Zebrafish Byron", prompt="Look.")
    session.stop()
    [call] = log_of(project, "tool_call")
    assert "Look up" in call["target"] and "Zebrafish" not in call["target"]


def test_what_passes_between_agents_after_an_excluded_call_is_not_logged(project, home):
    write_settings(home, '{"exclude": ["~/legal"]}')
    session = HookedSession(project)
    session.prompt(REQUEST)
    session.tool("Read", file_path=str(home / "legal/nda.txt"))
    session.tool("Agent", prompt="Look up the zebrafish")
    session.tool("TaskOutput", {"task": {"output": "A zebrafish"}}, task_id="1")
    session.stop()
    assert log_of(project, "tool_call") and b"zebrafish" not in bytes_under(home)


def test_the_answer_about_an_excluded_file_in_the_prompt_is_not_logged(project, home):
    write_settings(home, '{"exclude": ["~/legal"]}')
    session = HookedSession(project)
    session.prompt("Explain @../legal/nda.txt")
    session.stop("It says zebrafish.")
    assert log_of(project, "user_message") and b"zebrafish" not in bytes_under(home)


def test_only_the_notifications_of_recorded_work_are_logged(project, home, cli):
    def notify(call_id, result):
        named = call_id and f"<tool-use-id>{call_id}</tool-use-id>"
        session.prompt(f"<task-notification>{named} {result}</task-notification>")
        session.stop(f"It found a {result}.")

    session = HookedSession(project)
    cli("pause")
    session.prompt("Start a helper")
    session.stop()
    cli("resume")
    notify("", "zebrafish")
    session.prompt(REQUEST)
    session.run("make &")
    session.stop()
    with open_journal() as journal:
        entries = journal.entries_since(session.id, 0)
    [call] = (entry for entry in entries if isinstance(entry, Call))
    notify("toolu_paused", "zebrafish")
    assert b"zebrafish" not in bytes_under(home)
    session.prompt("Go on")
    session.stop()
    for call_id, bird in ((call.call_id, "heron"), ("", "wren")):
        notify(call_id, bird)
        assert log_of(project, "ai_response")[-1]["content"] == f"It found a {bird}."
