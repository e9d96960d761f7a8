"""Mail is told once, to its own session, and only while its task runs."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from recorder.jobs import syncing
from recorder.live import ledger, mailbox
from recorder.live.journal import open_journal
from tests.support.hooks import HookedSession, bytes_under, context, faults
from tests.support.inbox import run_hook
from tests.support.programs import REPOSITORY

TEXT = 'it\'s 100% $(true) `true` \\n "quoted"\nü'


@pytest.fixture
def session(project):
    session = HookedSession(project)
    session.prompt("Fix the rounding error in the cart total")
    return session


def post(session, text=TEXT, **options):
    with open_journal() as journal:
        mailbox.post(journal, session.id, "notice", text, **options)
    syncing.sync()


def told(session):
    syncing.sync()
    with open_journal() as journal:
        return [each.text for each in ledger.of_session(journal, session.id)]


def test_of_many_hooks_at_once_one_tells_it(session):
    post(session, task=1, notice="For the screen")
    assert told(session) == []
    payload = session.payload("PostToolUse", tool_name="Read", tool_input={})
    compact = json.dumps(payload, separators=(",", ":")).encode()
    mailbox.listen(session.id, False)
    with ThreadPoolExecutor(12) as pool:
        runs = list(pool.map(lambda _: run_hook("PostToolUse", compact), range(12)))
    [output] = [json.loads(run.stdout) for run in runs if run.stdout]
    assert (context(output), output["systemMessage"]) == (TEXT, "For the screen")
    assert told(session) == [TEXT] and not faults()


def test_no_other_session_no_subagent_and_no_failure_carries_it(session, project):
    post(session, task=1)
    other = HookedSession(project, session.id[:-1])
    call = {"tool_name": "Read", "tool_input": {}}
    assert other.tool("mcp__notes__get", session_id=session.id) == {}
    assert other.run(f'echo "session_id":"{session.id}"') == {}
    assert session.fire("PostToolUse", **call, agent_id="a1") == {}
    assert session.fail("ls nowhere", "No such file") == {}
    assert context(session.run('grep \'"agent_id":"a1"\' log')) == TEXT


@pytest.mark.parametrize("ending", ["prompt", "done", "end", "pause"])
def test_a_tasks_mail_does_not_outlast_it(session, cli, ending):
    post(session, task=1)
    if ending == "prompt":
        assert session.prompt("Now something else: write a Dockerfile") == {}
    elif ending == "end":
        session.end()
    else:
        cli(ending)
    assert session.run("ls") == {}
    assert told(session) == []


def test_other_mail_rides_on_a_prompt_too_and_keeps_its_order(session):
    post(session, "first")
    post(session, "second")
    output = session.prompt("go on")
    assert output["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert [context(output), context(session.run("ls"))] == ["first", "second"]
    assert session.run("ls") == {}


def test_an_ended_session_leaves_nothing_in_the_mailbox(session, store):
    post(session, "first")
    post(session, "second")
    session.run("ls")
    session.end()
    assert told(session) == ["first"] and not list((store / "mail").iterdir())


def test_forgetting_a_session_takes_back_what_was_said_of_it(
    session, project, store, cli
):
    origin = HookedSession(project)
    origin.prompt("Write a Dockerfile")
    post(session, "the walrus", origin_session=origin.id)
    cli("forget", origin.id)
    assert session.run("ls") == {} and b"walrus" not in bytes_under(store)


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_sign_of_failure_that_proves_false_leaves_the_mail(session, store, shell):
    post(session, task=1)
    # With no list of words, Python must look at each failure.
    (store / "fixes.db").touch()
    payload = session.payload(
        "PostToolUse", tool_name="Bash", tool_input={"command": "echo exit code 1"}
    )
    script = (
        "root=$0; mode=save; moment=tool; signs='exit?code?[1-9] nothing';"
        ' set -- agent=claude; . "$root/hooks/record.sh"'
    )
    result = subprocess.run(
        [shell, "-c", script, REPOSITORY],
        input=json.dumps(payload).encode(),
        env=os.environ,
        capture_output=True,
    )
    assert context(json.loads(result.stdout)) == TEXT
    told(session)
