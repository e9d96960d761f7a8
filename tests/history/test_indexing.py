"""Indexing is incremental, and survives bad files, kills, rivals and a damaged index."""

import json
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest

from recorder.agents.discovery import session_files
from recorder.core import processes
from recorder.history import archiving
from recorder.history.archive import folders as archive
from recorder.history.archive import reading
from recorder.history.index import database
from recorder.history.indexing import archive_session, catch_up, is_behind
from recorder.history.sessions import open_history
from tests.support.history import ask, index, save, search, texts, traces
from tests.support.repositories import repository
from tests.support.stored import SAMPLES
from tests.support.transcripts import ClaudeSession, CodexSession

# Kills itself at the Nth call of a file's or the database's, in small batches.
DYING_RUN = """
import os, sys
from recorder.history import archiving, indexing
from recorder.agents import reading
archiving.BATCH_EVENTS = 2
reading.SMALLEST_CONTINUED = 0
left = int(sys.argv[1])
def count(frame, event, function):
    global left
    if event == "c_return" and function.__name__ in ("execute", "write", "replace"):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.setprofile(count)
indexing.catch_up()
"""


def orchard(count):
    sessions = [ClaudeSession() for _ in range(count)]
    for number, session in enumerate(sessions):
        session.turn(f"Plant tree {number}", "Planted")
    save(*sessions)
    return sessions


def set_settings(folder, **values):
    (folder / ".claude").mkdir(parents=True, exist_ok=True)
    (folder / ".claude/session-recorder.json").write_text(json.dumps(values))


def test_only_what_changed_is_indexed_and_progress_is_told():
    sessions = orchard(3)
    steps = []
    assert index(progress=lambda *step: steps.append(step)).indexed == 3
    assert steps == [(1, 3), (2, 3), (3, 3)]
    assert index().indexed == index(thorough=True).indexed == 0
    sessions[0].turn("Water it", "Watered")
    save(sessions[0])
    assert index().indexed == 1


def test_several_processes_and_small_batches_give_the_same_index(monkeypatch, home):
    monkeypatch.setattr(archiving, "BATCH_EVENTS", 1)
    monkeypatch.setattr(processes, "SHARED_FROM", 3)
    monkeypatch.setattr(processes, "SHARE", 1)
    orchard(12)
    origin = CodexSession(id="f" * 36)
    origin.turn("Plant the walnut", "Dug in")
    fork = origin.fork()
    fork.turn("Water it", "Watered")
    save(origin, fork).with_name("rollout-bad.jsonl").write_text("{")
    outcome = catch_up()
    assert (outcome.indexed, len(outcome.failures)) == (14, 1)
    assert len(search("tree")) == len(search("planted")) == 12
    assert texts(fork.id) == ["Plant the walnut", "Dug in", "Water it", "Watered"]


def test_the_index_of_an_earlier_release_is_built_anew_by_todays_rules(monkeypatch):
    [session] = orchard(1)
    session.turn("Open sesame, it says", "Opened")
    save(session)
    assert search("sesame")
    monkeypatch.setattr(reading, "secrets_in", lambda *_: {"Open sesame"})
    monkeypatch.setattr(database, "RELEASE", database.RELEASE + 1)
    assert is_behind() and not search("sesame") and search("tree")


def test_a_hook_archives_one_session_with_its_subagents(home):
    session, _ = orchard(2)
    child = session.subagent("Count", "Seven")
    archive_session(session_files(save(session, child)))
    archive_session(session_files(home / "never-written.jsonl"))
    assert set(archive.session_ids()) == {session.id, f"agent-{child.agent_id}"}


def test_a_bad_file_costs_only_itself_and_is_named_once():
    [session] = orchard(1)
    session.records[1:1] = [b'{"type":"user","mess\n', {"type": "from-the-future"}]
    bad = save(session).with_name("bad.jsonl")
    bad.write_bytes(random.Random(1).randbytes(500))
    bad.with_name("\udcff.jsonl").write_bytes(save(session).read_bytes())
    failures = catch_up().failures
    assert len(failures) == 2
    assert f"{bad}: it holds no whole message" in failures
    [info] = ask("list")
    assert (info.events, info.damaged_records, info.unknown_records) == (2, 1, 1)


def test_kills_at_any_point_lose_and_double_nothing(home):
    sessions = orchard(6)
    chance = random.Random(4)
    kills = 0
    for number in range(8):
        for session in sessions:
            session.turn(f"Water round{number}", "Watered")
        save(*sessions)
        run = subprocess.run(
            [sys.executable, "-c", DYING_RUN, str(chance.randint(1, 160))]
        )
        kills += run.returncode == -signal.SIGKILL
    assert kills >= 6
    for rebuild in (False, True):
        index(thorough=True, rebuild=rebuild)
        assert [len(search(f"round{number}")) for number in range(8)] == [6] * 8
        assert ask("stats").output_tokens == 6 * 9 * 10
        shutil.rmtree(home / ".claude", ignore_errors=True)
    assert not list(archive.root().rglob("*.tmp"))


def test_runs_at_once_each_see_everything_once():
    orchard(30)
    command = [
        sys.executable,
        "-I",
        "-m",
        "recorder",
        "search",
        "tree",
        "--json",
        "--limit",
        "99",
    ]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [len(json.loads(run.communicate()[0])) for run in runs] == [30] * 4


def overwrite(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "rubbish": lambda path: path.write_bytes(b"rubbish" * 999),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:40_000]),
    "pages": lambda path: path.write_bytes(
        path.read_bytes()[:40_000].ljust(path.stat().st_size, b"?")
    ),
    "schema": lambda path: path.write_bytes(
        path.read_bytes().replace(b"INDEX sessions", b"\xffNDEX \xffessions")
    ),
    "a column": lambda path: overwrite(path, "ALTER TABLE seen RENAME stamp TO stump"),
    "a title": lambda path: overwrite(
        path, "UPDATE sessions SET title = CAST(x'ff' AS TEXT)"
    ),
    "a block": lambda path: overwrite(path, "UPDATE blocks SET data = x'0102'"),
    "words": lambda path: overwrite(
        path, "DELETE FROM conversation_data WHERE id > 10"
    ),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_lost_or_damaged_index_is_rebuilt_from_the_archive(harm, home, store, cli):
    orchard(2)
    index()
    shutil.rmtree(home / ".claude")
    HARMS[harm](store / "index.db")
    assert len(cli("search", "tree", "--json").json()) == 2
    assert [path.name for path in store.glob("index.db*")] == ["index.db"]


def test_forgetting_leaves_no_word_where_the_stems_cannot_be_made_again(store):
    kept, gone = orchard(2)
    gone.turn("Hide the walrus", "Hidden")
    save(gone)
    index()
    overwrite(store / "index.db", "UPDATE blocks SET stems_checksum = 1")
    assert ask("forget", [gone.id]) == [gone.id] and not traces("walrus")
    assert [info.id for info in ask("list")] == [kept.id]


def test_a_rebuild_does_not_disturb_a_reader():
    orchard(2)
    index()
    with open_history() as history:
        assert len(history.list()) == 2
        index(rebuild=True)
        assert len(history.search("tree")) == 2
    assert len(search("tree")) == 2


def test_an_excluded_folder_is_left_out_until_the_user_lets_it_in(home):
    session = ClaudeSession(cwd=home / "private/diary")
    session.turn("Hide the walrus", "Hidden")
    save(session)
    set_settings(home, exclude=["~/private"])
    assert index(rebuild=True).left_out == 1
    assert traces("walrus") == traces("diary") == []
    set_settings(home)
    assert index(thorough=True).indexed == 1


def test_an_excluded_call_is_left_out_however_its_time_is_written(home):
    set_settings(home, exclude=["**/legal"])
    session = ClaudeSession()
    session.prompt("Look at the walrus")
    session.bash("cat legal/terms.txt", "medlar")
    for record in session.records:
        record["timestamp"] = record["timestamp"].replace(".000Z", "+00:00")
    save(session)
    index()
    assert search("walrus") and not traces("medlar")


def test_a_project_that_excluded_itself_stays_out_after_its_folder_is_gone(project):
    repository(project)
    set_settings(project, exclude=["."])
    session = ClaudeSession(cwd=project / "src")
    session.turn("Hide the walrus", "Hidden")
    save(session)
    index()
    shutil.rmtree(project)
    index(rebuild=True)
    assert traces("walrus") == []


def test_a_broken_exclusion_keeps_that_project_out_and_says_why(project):
    set_settings(project, exclude=".")
    session = ClaudeSession(cwd=project)
    session.turn("Hide the walrus", "Hidden")
    save(session)
    orchard(1)
    outcome = catch_up()
    assert outcome.indexed == 1
    assert '"exclude" must be a list' in outcome.failures[0]
    assert traces("walrus") == []


def test_sessions_past_the_retention_are_not_archived(home):
    set_settings(home, retention_days=10)
    old = ClaudeSession(start=datetime(2020, 1, 1, tzinfo=UTC))
    old.turn("Hide the walrus", "Hidden")
    new = ClaudeSession(start=datetime.now(UTC))
    new.turn("Plant the apple", "Planted")
    save(old, new)
    index(thorough=True)
    assert archive.session_ids() == [new.id]


@pytest.mark.parametrize("forgets", [False, True])
def test_an_earlier_versions_index_is_built_anew_before_it_changes(
    home, monkeypatch, forgets
):
    subprocess.run(["tar", "-xf", SAMPLES / "2.0.0.tar.xz", "-C", home], check=True)
    monkeypatch.setenv("SESSION_RECORDER_HOME", str(home / "store"))
    with open_history() as history:
        assert history.search("zebrafish") and is_behind()
        if forgets:
            history.forget(["finished"])
            assert "index.db" not in traces("zebrafish")
    assert len(search("what did the zebrafishes round?")) == (not forgets)
    assert not is_behind()
