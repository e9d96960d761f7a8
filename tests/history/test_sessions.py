"""Listing, naming, loading and forgetting sessions."""

from datetime import timedelta

import pytest

from recorder.agents import discovery, reading
from recorder.core.errors import RecorderError
from recorder.history.index import rows
from recorder.history.sessions import open_history
from tests.support.history import ask, index, save, search, traces
from tests.support.secrets import github_token
from tests.support.transcripts import START, ClaudeSession


def session_of(prompt, id=None, days=0, **options):
    session = ClaudeSession(id, start=START + timedelta(days=days), **options)
    session.turn(prompt, "Done")
    save(session)
    return session


def test_the_latest_come_first_and_subagents_only_on_request():
    old, new = session_of("Old"), session_of("New", days=1)
    save(old.subagent("Count", "Seven"), old)
    assert [info.id for info in ask("list")] == [new.id, old.id]
    assert [info.id for info in ask("list", limit=1, offset=1)] == [old.id]
    assert len(ask("list", subagents=True)) == 3
    assert ask("counts", "project") == [("/home/user/shop", 2)]


def test_a_title_is_redacted_before_it_is_cut():
    token = github_token()
    session_of("x" * 100 + f"\n{token} and more words")
    [info] = ask("list")
    assert info.title.startswith("x" * 100 + " [REDACTED]")


def test_an_id_may_be_a_unique_prefix_or_latest():
    session_of("One", "abc", cwd="/one")
    session_of("Two", "abcd-1", days=2)
    session_of("Three", "abce-2", days=1)
    names = ["abc", "ABCE", "latest"]
    assert [ask("resolve", name).id for name in names] == ["abc", "abce-2", "abcd-1"]
    assert ask("resolve", "latest", project="/one").id == "abc"
    with pytest.raises(RecorderError, match="more than one session"):
        ask("resolve", "ab")
    for name in ("", "%", "a_c", "\udc80"):
        with pytest.raises(RecorderError, match="no session"):
            ask("resolve", name)


def test_the_index_gives_the_readers_events_whole_or_in_any_window(monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 900)
    session = ClaudeSession()
    for number in range(8):
        session.prompt(f"Step {number}\u2028\udcb2")
        session.bash("make", "a\nb", exit_code=number % 2)
        path = save(session)
        index()
    read = reading.read(discovery.session_files(path))
    expected = list(map(repr, read.events))
    with open_history() as history:
        loaded = history.load(session.id)
        assert list(map(repr, loaded.events)) == expected
        for start, stop in ((0, 1), (3, 11), (15, 99), (99, 100), (5, 5)):
            window = history.window(session.id, start, stop)
            assert list(map(repr, window)) == expected[start:stop]
        failed = [mark.position for mark in history.outline(session.id) if mark.failed]
    assert failed == [3, 7, 11, 15]
    assert [hit.position for hit in search('"step 6"')] == [12]


def test_forgetting_leaves_no_trace_and_lasts(store):
    session = session_of("Hide the walrus", cwd="/home/user/narwhal")
    session_of("Plant the apple")
    for number in range(3):
        index()
        session.bash("cat notes", f"walrus {number} " * 5_000)
        save(session)
    save(session.subagent("Find the walrus", "Found"), session)
    index()
    (store / "index.db.damaged-1").write_text("walrus")
    with open_history() as onlooker:
        assert onlooker.search("walrus")
        assert len(ask("forget", [session.id])) == 2
        assert traces("walrus") == []
        # The list of repositories is not the history's to clear.
        assert set(traces("narwhal")) <= {"repositories.jsonl"}
    session.turn("More of the walrus", "Yes")
    save(session.subagent("Feed the walrus", "Fed"), session)
    index(rebuild=True)
    assert traces("walrus") == []
    assert [info.title for info in ask("list", subagents=True)] == ["Plant the apple"]


def test_the_command_forgets_the_name_of_a_folder_that_was_only_indexed(cli):
    session = session_of("Hide the walrus", cwd="/home/user/narwhal")
    cli("forget", session.id, "--yes")
    assert traces("narwhal") == []


def test_a_session_that_only_expired_comes_back_when_it_is_resumed():
    session = session_of("Plant the apple")
    ask("forget", [session.id], for_good=False)
    assert ask("list") == []
    session.turn("Water it", "Watered")
    save(session)
    assert len(ask("list")) == 1


def test_no_id_reaches_outside_its_own_folder():
    session_of("Plant the apple")
    ask("forget", ["", ".", "..", "../v1"], for_good=False)
    assert any(name.endswith(".zst") for name in traces("Plant the apple"))


def test_a_subagent_belongs_to_its_parents_project_and_one_without_is_no_session():
    parent, lost = ClaudeSession(), ClaudeSession()
    parent.prompt("Plant the apple")
    child = parent.subagent("Find the walrus", "Found")
    for record in child.records:
        record["cwd"] = f"{parent.cwd}/.claude/worktrees/agent-a4ca"
    save(child, lost.subagent("Warmup", "Ready"))
    index()
    save(parent)
    assert [info.id for info in ask("list")] == [parent.id]
    assert ask("overview")["sessions"] == 1 and len(ask("roots")) == 2
    assert len(search("walrus", project=parent.cwd)) == 2
    assert [group.key for group in ask("stats_by", "project")] == [parent.cwd]


def test_a_title_has_the_users_own_words_also_once_a_preamble_is_seen_to_recur():
    preamble = (
        "You are working inside Orchard, an app for agents.\nNever rename the branch.\n"
    )
    for fruit in ("apple", "pear", "plum"):
        session_of(f"{preamble}Plant the {fruit}")
        index()
    session_of("<ide_selection>x = 1</ide_selection>Water them")
    session_of("Implement the following plan:\n\n# Prune the trees\n\n1. Cut")
    assert {info.title for info in ask("list")} == {
        *("Plant the apple", "Plant the pear", "Plant the plum"),
        *("Water them", "Prune the trees"),
    }
