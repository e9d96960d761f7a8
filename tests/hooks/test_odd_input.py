"""Payloads, names and files that no client should give us."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recorder.jobs import syncing
from recorder.live import inbox
from tests.support.hooks import HookedSession, faults, folder_of, log_of, reports_of
from tests.support.inbox import deliver, task_payloads

REQUEST = "Fix the rounding error in the cart total"
FIELDS = [
    *("cwd", "transcript_path", "prompt_id", "agent_id", "hook_event_name", "source"),
    *("prompt", "tool_name", "tool_input", "tool_response", "tool_use_id", "error"),
    *("is_interrupt", "last_assistant_message", "reason", "trigger"),
]
TOOLS = [
    *("Bash", "Read", "Edit", "Write", "Agent", "Skill", "TodoWrite", "TaskCreate"),
    *("TaskUpdate", "AskUserQuestion", "ExitPlanMode", "ReportFindings"),
]
KEYS = [
    *("command", "file_path", "content", "questions", "answers", "todos", "plan"),
    *("findings", "skill", "stdout", "file", "task", "description", "options"),
]
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "\0", "\udcb2", "/", "~x", "x" * 5_000, "pytest"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=6,
)


@settings(max_examples=40)
@given(
    st.dictionaries(st.sampled_from(FIELDS), values, max_size=4),
    st.sampled_from(TOOLS),
    st.dictionaries(st.sampled_from(KEYS), values),
)
def test_fields_of_any_type_cause_no_fault(project, home, changes, tool, arguments):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/session-recorder.json").write_text('{"exclude": ["~/other"]}')
    call = {"tool_name": tool, "tool_input": arguments, "tool_response": arguments}
    for payload in task_payloads(os.urandom(4).hex(), 1):
        name = payload.pop("hook_event_name")
        inbox.post(
            payload.pop("session_id"),
            name,
            **(payload | {"cwd": str(project)} | call | changes),
        )
    syncing.sync(slow_jobs=True)
    assert not faults() and not inbox.names()


def test_a_project_whose_name_is_not_utf8_is_recorded(home, cli):
    project = home / os.fsdecode(b"caf\xe9")
    project.mkdir()
    HookedSession(project).solve(REQUEST)
    assert cli("status", "--json", cwd=project).json()["reports"] == 1
    assert not faults()


@pytest.mark.parametrize("session_id", ['a"b\\c', "../../x y", "会话\n1"])
def test_any_session_id_is_recorded_and_forgotten(project, cli, session_id):
    HookedSession(project, session_id).solve(REQUEST)
    assert log_of(project)[0]["session_id"] == session_id
    cli("forget", session_id)
    assert not log_of(project) and not reports_of(project)
    assert not (folder_of(project) / "session-summary.md").exists()


def test_a_garbled_state_costs_only_its_open_task(project, store, cli):
    session = HookedSession(project)
    session.solve(REQUEST)
    session.start("resume")
    with closing(sqlite3.connect(store / "recording.db")) as database, database:
        database.execute("UPDATE sessions SET state = substr(state, 9)")
    session.solve("Add a Dockerfile for the search service")
    cli("sync")
    assert len(reports_of(project)) == 2
    numbers = [line["seq"] for line in log_of(project)]
    assert numbers == sorted(set(numbers))


def test_a_log_that_the_repository_tracks_gets_no_prompt(project, cli):
    """Its .gitignore would not keep it out of the user's next commit."""
    log = project / ".session-recorder/session-log.jsonl"
    log.parent.mkdir()
    log.touch()
    subprocess.run("git init -q && git add .", shell=True, cwd=project, check=True)
    HookedSession(project).solve(REQUEST)
    assert not log.read_bytes()
    assert len(cli("reports", "--json").json()) == 1


def test_a_folder_in_place_of_the_index_blocks_nothing(project, cli):
    (project / ".session-recorder/sessions/index.jsonl/x").mkdir(parents=True)
    HookedSession(project).solve(REQUEST)
    cli("sync")
    assert not faults()


def test_locks_do_not_grow_with_the_sessions(project, store):
    for number in range(300):
        inbox.post(f"s{number}", "SessionEnd", cwd=str(project))
    syncing.sync()
    assert len(list((store / "locks").iterdir())) < 150


def test_only_our_own_commands_are_left_out(project):
    session = HookedSession(project)
    session.prompt(REQUEST)
    session.run("session-recorder status")
    session.run("wc -l .session-recorder/session-log.jsonl")
    session.stop()
    [call] = log_of(project, "tool_call")
    assert call["target"].startswith("wc -l")


def test_a_large_write_and_an_edit_of_a_large_file_are_summarised(project):
    session = HookedSession(project)
    session.prompt(REQUEST)
    path, text = str(project / "cart.py"), "price = 1\n" * 10_000
    session.tool("Write", {"type": "create"}, file_path=path, content=text[:40_000])
    session.tool(
        "Edit", {"originalFile": text}, file_path=path, old_string="1", new_string="2"
    )
    session.stop()
    calls = log_of(project, "tool_call")
    assert [call["target"] for call in calls] == ["cart.py"] * 2
    assert len(json.dumps(calls)) < 2_000


def test_a_payload_past_the_limit_loses_only_the_end_of_its_long_texts(
    project, monkeypatch
):
    monkeypatch.setattr(inbox, "SIZE_LIMIT", 1_000)
    monkeypatch.setattr(inbox, "TEXT_LIMIT", 100)
    request = REQUEST + ' in "é\\n"\n' * 500
    for payload in task_payloads("one", 1, request):
        deliver(payload | {"tool_response": {"stdout": "x" * 2_000}}, project)
    syncing.sync()
    kept = log_of(project, "user_message")[0]["content"].removesuffix("[cut]")
    assert len(REQUEST) < len(kept) < 100 and request.startswith(kept)
    assert len(log_of(project, "tool_call")) == 1 and not faults()


def test_a_payload_too_deep_for_the_parser_keeps_its_event(project):
    for payload in task_payloads("one", 1):
        deliver(payload | {"tool_response": {"rows": "DEEP"}}, project)
    deep = b'{"a":' * 99_999 + b"1" + b"}" * 99_999
    for path in map(inbox.folder().joinpath, inbox.names()):
        path.write_bytes(path.read_bytes().replace(b'"DEEP"', deep))
    syncing.sync()
    assert len(log_of(project, "tool_call")) == 1 and not faults()


@given(st.lists(st.text(' \\n\n"é🙂a', max_size=40), max_size=3), st.booleans())
def test_a_text_is_cut_between_words(tmp_path, monkeypatch, texts, is_escaped):
    monkeypatch.setattr(inbox, "SIZE_LIMIT", 0)
    monkeypatch.setattr(inbox, "TEXT_LIMIT", 20)
    payload = json.dumps({"session_id": "a", "texts": texts}, ensure_ascii=is_escaped)
    path = tmp_path / "payload"
    path.write_bytes(b"2\0\0\0\0" + payload.encode())
    with path.open("rb") as file:
        read = inbox.Delivery(file, path).read(file)["texts"]
    for text, short in zip(texts, read, strict=True):
        kept = short.removesuffix("[cut]")
        assert short == text or (text.startswith(kept) and not kept[-1:].strip())


def test_a_payload_cut_off_by_a_kill_spoils_no_other(project, cli):
    for payload in task_payloads("one", 2):
        deliver(payload, project)
    for name in inbox.names():
        if b"echo one 0" in (inbox.folder() / name).read_bytes():
            os.truncate(inbox.folder() / name, 300)
    cli("sync")
    assert [call["target"] for call in log_of(project, "tool_call")] == [
        "echo one 1 >> cart.py"
    ]
    assert "refused" in faults()
