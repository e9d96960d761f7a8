"""`index`, `list`, `search` and `stats`, as a user runs them."""

import os
import pty
import subprocess
import sys

import pytest

from recorder.history.index.words import ROLES, text_of
from recorder.history.indexing import catch_up
from recorder.history.sessions import Filters, open_history
from tests.support.clients.samples import CLAUDE_CASES, labels, sample
from tests.support.history import save
from tests.support.repositories import git, repository, worktree
from tests.support.transcripts import ClaudeSession, CodexSession


@pytest.fixture
def session():
    session = ClaudeSession()
    session.prompt("Fix the cart")
    session.bash("rm -rf build --no-preserve-root", "walrus \x1b]0;title\x07 gone")
    session.reply("Fixed")
    save(session)
    return session


def on_a_terminal(code):
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-c", code], stdout=theirs, stderr=theirs, check=True
    )
    output = os.read(ours, 65_536).decode()
    os.close(ours)
    os.close(theirs)
    return output


def test_json_has_the_documented_keys(cli, session):
    [listed] = cli("list", "--json").json()
    expected = {
        "id": session.id,
        "agent": "claude",
        "project": "/home/user/shop",
        "title": "Fix the cart",
        "started_at": "2026-12-01T09:00:01.000Z",
    }
    assert listed.items() >= expected.items()
    [hit] = cli("search", "cart", "--json").json()
    assert (
        hit.items()
        >= {
            "session_id": session.id,
            "status": "live",
            "snippet": "Fix the cart",
        }.items()
    )
    expected = {
        "input_tokens": 200,
        "output_tokens": 20,
        "cache_read_tokens": 0,
        "cache_write_tokens": 0,
        "cost_usd": 0.0009,
    }
    assert cli("stats", "latest", "--json").json().items() >= expected.items()
    assert cli("stats", "--by", "day", "--json").json()[0]["day"] == "2026-12-01"


@pytest.mark.parametrize(
    ("query", "count"), [("-rf", 1), ("--no-preserve-root", 1), ("", 0), ('"(*', 0)]
)
def test_a_query_may_look_like_anything(cli, session, query, count):
    assert len(cli("search", query, "--json").json()) == count


def test_until_includes_its_day_and_a_bad_date_is_explained(cli, session):
    assert cli(
        "list", "--since", "2026-12-01", "--until", "2026-12-01", "--json"
    ).json()
    assert not cli("search", "cart", "--until", "2026-11-30", "--json").json()
    assert "an age (12h, 7d, 2w)" in cli("list", "--since", "soon", check=False).stderr


def test_other_folders_can_be_named(cli, tmp_path):
    claude, codex = ClaudeSession(), CodexSession()
    for session, name in ((claude, "one"), (codex, "two")):
        session.turn("Plant the apple", "Planted")
        session.save(tmp_path / name)
    folders = ["--claude-dir", tmp_path / "one", "--codex-dir", tmp_path / "two"]
    assert cli("index", *folders, "--json").json()["sessions"] == 2
    assert [row["id"] for row in cli("list", "--source", "Codex", "--json").json()] == [
        codex.id
    ]


def test_damage_and_unknown_prices_are_shown(cli, session):
    session.model = "next-model"
    session.reply("More")
    session.records.append(b"{broken\n")
    save(session)
    assert "1 damaged" in cli("index").stdout
    assert "damaged records: 1" in cli("list").stdout
    assert "No price is known for next-model" in cli("stats").stdout


def test_an_empty_history_says_what_to_do(cli):
    assert "--claude-dir" in cli("list").stdout
    assert "no session yet" in cli("stats", "latest", check=False).stderr


def test_a_terminal_gets_progress_and_highlights_but_no_recorded_control_codes(session):
    output = on_a_terminal(
        "from recorder.cli import history, output; output.QUIET_SECONDS = 0\n"
        "history.search_command(['walrus'])"
    )
    assert "Indexing" in output and "1/1" in output
    assert "\x1b[1mwalrus\x1b[0m" in output
    assert "\x1b]" not in output and "\x07" not in output


def test_a_search_with_nothing_to_catch_up_on_imports_no_reader(cli, session):
    cli("index")
    command = [sys.executable, "-X", "importtime", "-m", "recorder", "search", "cart"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "recorder.history.search" in imports
    assert "msgspec" not in imports and "recorder.agents.reading" not in imports


@pytest.mark.parametrize("case", CLAUDE_CASES)
def test_every_labelled_marker_is_found_with_its_status(case):
    catch_up({"claude": sample(case)})
    with open_history() as history:
        for session_id, markers in labels(case).items():
            for marker, status in markers.items():
                hits = history.search(f'"{marker}"', Filters(session_id=session_id))
                assert status in {hit.status for hit in hits}, marker


@pytest.mark.parametrize("case", ["work", "codex"])
def test_every_sample_has_a_title_and_its_prompts_are_found(case):
    assert catch_up(dict.fromkeys(("claude", "codex"), sample(case))).failures == []
    with open_history() as history:
        sessions = history.list(subagents=True)
        assert sessions
        for info in sessions:
            assert info.title and info.started_at, info
            events = history.load(info.id).events
            for event in [event for event in events if type(event).__name__ in ROLES][
                :3
            ]:
                query = " ".join(text_of(vars(event)).split()[:8])
                assert not query or history.search(
                    query, Filters(session_id=info.id)
                ), (
                    info.id,
                    query,
                )


def test_this_project_has_the_sessions_of_its_removed_work_trees(cli, home, project):
    session = ClaudeSession(cwd=worktree(repository(project), home / "elsewhere"))
    session.turn("Feed the walrus", "Fed")
    save(session)
    cli("index")
    git(project, "worktree", "remove", session.cwd)
    assert len(cli("search", "walrus", "--project", ".", "--json").json()) == 1
