"""Nothing is lost or doubled, whatever happens to a drain.

SESSION_RECORDER_KILLS sets the number of kills in each test that kills.
"""

import os
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import pytest

from recorder.community import outbox
from recorder.history import indexing
from recorder.history.sessions import open_history
from recorder.installing.rehearsal import awaiting_workers, fire
from recorder.jobs import syncing, upkeep
from recorder.library.solutions import open_library
from recorder.live import inbox
from recorder.tasks.tracker import Tracker
from tests.support.hooks import (
    HookedSession,
    bytes_under,
    context,
    faults,
    folder_of,
    log_of,
    reports_of,
)
from tests.support.inbox import deliver, task_payloads
from tests.support.kills import KILLS, killed_at_random
from tests.support.programs import REPOSITORY
from tests.support.server import running_server


def assert_each_once(project, session_ids, calls):
    lines = log_of(project)
    assert (
        max(Counter((line["session_id"], line["seq"]) for line in lines).values()) == 1
    )
    for session_id in session_ids:
        own = [line for line in lines if line["session_id"] == session_id]
        targets = [line["target"] for line in own if line["type"] == "tool_call"]
        assert targets == [
            f"echo {session_id} {number} >> cart.py" for number in range(calls)
        ]
        assert [line["to"] for line in own if "to" in line] == ["ACTIVE", "DONE"]
    assert len(reports_of(project)) == len(session_ids)
    with open_library() as library:
        assert library.count() == len(session_ids)
    assert not inbox.names()


def deliver_session(project, session_id, calls=3):
    for payload in task_payloads(session_id, calls):
        deliver(payload, project)
    return session_id


def test_sixteen_sessions_at_once_in_one_project(project, cli):
    def work(session_id):
        session = HookedSession(project, session_id)
        for payload in task_payloads(session_id, 5):
            session.fire(payload.pop("hook_event_name"), **payload)

    session_ids = [HookedSession(project).id for _ in range(16)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(work, session_ids))
    cli("sync")
    assert_each_once(project, session_ids, 5)
    assert not faults()


def test_a_fast_client_that_waits_for_no_worker(project):
    session = HookedSession(project)
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(project)}
    session_ids = [f"{session.id}-{number}" for number in range(3)]
    with awaiting_workers() as marker:
        for session_id in session_ids:
            *work, stop, end = task_payloads(session_id, 6)
            for payload in (*work[:4], stop, *work[4:], stop, end):
                fire(REPOSITORY, payload, environment, marker)
    assert_each_once(project, session_ids, 6)
    assert len(log_of(project, "ai_response")) == 6 and not faults()


def test_kills_during_drains(project):
    session_ids = []

    def add_work():
        session_ids.append(deliver_session(project, f"s{len(session_ids)}"))

    killed_at_random(lambda: syncing.sync(slow_jobs=True), add_work, KILLS)
    syncing.sync(slow_jobs=True)
    assert_each_once(project, session_ids, 3)
    assert not faults()


def test_kills_during_indexing(home):
    from benchmarks.make_history import write_big

    session_ids = []

    def add_work():
        session_ids.append(write_big(home / ".claude", len(session_ids), 0.0005).stem)

    killed_at_random(indexing.catch_up, add_work, KILLS)
    indexing.catch_up()
    with open_history() as history:
        hits = history.search("quokkamode", limit=10 * KILLS)
    assert sorted(hit.session_id for hit in hits) == sorted(session_ids)
    assert not faults()


def test_kills_during_submission(project, tmp_path, cli):
    session_ids = []

    def add_work():
        session_ids.append(deliver_session(project, f"s{len(session_ids)}", 1))
        syncing.sync()

    with running_server(tmp_path / "server") as server:
        cli("community", "join", server.url, "--token", server.token("member"))
        killed_at_random(lambda: outbox.flush(force=True), add_work, KILLS)
        outbox.flush(force=True)
        assert len(server.solutions()) == len(session_ids)


def test_a_torn_line_spoils_no_other(project):
    session = HookedSession(project)
    session.prompt("Fix the rounding error in the cart total")
    path = folder_of(project) / "session-log.jsonl"
    with path.open("a") as file:
        file.write('{"type": "tool_call", "ts": "20')
    before = path.read_text()
    session.stop("Whole.")
    added = path.read_text().removeprefix(before)
    assert added.startswith('\n{"type": "ai_response"')


@pytest.mark.parametrize("room", [0, 3_000, 40_000, 100_000])
def test_a_full_disk_only_delays(project, cli, room):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    deliver_session(project, "one", 150)
    command = [sys.executable, "-I", "-B", "-m", "recorder", "sync"]
    result = subprocess.run(
        command, preexec_fn=limit_file_size, capture_output=True, text=True
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    cli("sync")
    assert_each_once(project, ["one"], 150)


@contextmanager
def unwritable(store):
    """Root ignores permissions, so a file stands in the store's place."""
    store.parent.mkdir(parents=True, exist_ok=True)
    store.mkdir(exist_ok=True)
    aside = store.rename(store.with_name("aside"))
    store.touch()
    yield
    store.unlink()
    aside.rename(store)


@pytest.mark.parametrize("has_room", [True, False])
def test_events_outlast_a_store_that_cannot_be_written(
    project, home, store, cli, has_room
):
    """The runtime folder, which goes at a logout, is the last resort."""
    lasting = home / "tmp"
    lasting.mkdir() if has_room else lasting.touch()
    os.environ["TMPDIR"] = str(lasting)
    for number, payload in enumerate(task_payloads("one", 6)):
        with unwritable(store) if number in (0, 1, 4, 5, 9) else nullcontext():
            deliver(payload, project)
        # Two folders are put in order by their files' times, which are coarse.
        time.sleep(0.02)
    spare = (lasting if has_room else home) / f"session-recorder-{os.getuid()}"
    assert spare.stat().st_mode & 0o777 == 0o700
    assert b"cart total" in bytes_under(spare)
    cli("sync")
    assert_each_once(project, ["one"], 6)
    assert not bytes_under(spare) and not faults()


def test_a_new_session_is_told_of_a_store_that_cannot_be_written(project, store):
    session = HookedSession(project)
    with unwritable(store):
        told = session.start()
    assert "cannot write to its store" in told["systemMessage"]


def test_no_payload_goes_through_a_link_in_the_spare_inboxs_place(project, home, store):
    (home / "elsewhere").mkdir()
    os.environ["TMPDIR"] = str(home)
    (home / f"session-recorder-{os.getuid()}").symlink_to(home / "elsewhere")
    with unwritable(store):
        deliver_session(project, "one")
    assert not list((home / "elsewhere").iterdir())


@pytest.mark.parametrize(
    "name",
    [
        "recording.db",
        "library.db",
        "fixes.db",
        "known-secrets.json",
        "preferences.json",
    ],
)
@pytest.mark.parametrize("offset", [0, 4096])
def test_recording_goes_on_after_a_file_is_damaged(project, store, cli, name, offset):
    HookedSession(project).solve()
    path = store / name
    kept = path.read_bytes()[:offset] if path.exists() else b""
    path.write_bytes(kept + b"rubbish!" * 9_000)
    session = HookedSession(project)
    session.start()
    session.solve("Add a Dockerfile for the search service")
    cli("sync")
    assert len(reports_of(project)) == 2
    later = HookedSession(project)
    later.prompt("Fix the cart total rounding error")
    assert "earlier work" in context(later.run("cat cart.py"))


def test_a_clock_that_jumps_does_not_reorder_events(project):
    deliver_session(project, "one", 20)
    for number, name in enumerate(sorted(inbox.names())):
        moment = 1_900_000_000 - number * 86_400
        os.utime(inbox.folder() / name, (moment, moment))
    syncing.sync()
    assert_each_once(project, ["one"], 20)


def test_an_event_that_trips_a_bug_is_kept_and_holds_up_no_other(
    project, store, monkeypatch
):
    apply = Tracker.apply

    def tripping(tracker, event):
        assert getattr(event, "call_id", "") != "one-2"
        return apply(tracker, event)

    monkeypatch.setattr(Tracker, "apply", tripping)
    deliver_session(project, "one", 3)
    upkeep.in_foreground()
    assert_each_once(project, ["one"], 2)
    assert len(list((store / "set-aside/one").iterdir())) == 1
    assert "AssertionError" in faults()


def test_a_new_session_is_told_that_earlier_events_cannot_be_recorded(project, store):
    deliver_session(project, "one")
    (store / "projects").touch()
    output = HookedSession(project).start()
    assert "is not recording" in output["systemMessage"] and context(output)
