"""What only the transcript tells reaches the log, once and in its place."""

from recorder.jobs import syncing
from recorder.live import inbox
from tests.support.hooks import HookedSession, log_of, reports_of
from tests.support.transcripts import ClaudeSession

REQUEST = "Fix the rounding error in the cart total"
MISMATCH = "<tool_use_error>String to replace not found in file.</tool_use_error>"


def begin(home, project):
    written = ClaudeSession(cwd=project)
    written.prompt(REQUEST, "first")
    session = HookedSession(
        project, written.id, transcript=written.save(home / ".claude")
    )
    session.start()
    session.prompt(REQUEST, "first")
    return written, session


def test_a_mismatched_edit_comes_before_the_failure_that_followed_it(home, project):
    written, session = begin(home, project)
    written.tool("Edit", {"file_path": "cart.py"}, MISMATCH, error=True)
    written.bash("pytest", "FAILED test_total", 1, call_id="seen")
    written.reply("No luck.")
    written.save(home / ".claude")
    session.fail("pytest", "FAILED test_total", call_id="seen")
    session.stop("No luck.")
    session.prompt("try again")
    session.end()
    assert [line["tool"] for line in log_of(project, "tool_call")] == ["Edit", "Bash"]
    assert len(log_of(project, "error")) == 2


def test_a_subagents_mismatch_and_denial_are_recorded_once_in_their_place(
    home, project
):
    written, session = begin(home, project)
    child = written.subagent("Mend it", "Begun")
    child.tool("Edit", {"file_path": "cart.py"}, MISMATCH, error=True)
    child.bash("pytest", "FAILED test_total", 1, call_id="seen")
    child.tool(
        "Write", {"file_path": "/etc/x"}, "Permission to write denied", error=True
    )
    written.save(home / ".claude")
    path = child.save(home / ".claude")
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:-2]))
    failure = {"tool_name": "Bash", "tool_use_id": "seen", "error": "Exit code 1"}
    session.fire(
        "PostToolUseFailure", prompt_id="first", agent_id=child.agent_id, **failure
    )
    session.stop("It is at work.")
    # It outlives the turn, and its last call fires no hook.
    path.write_text("".join(lines))
    session.prompt("And now?")
    session.end()
    calls = log_of(project, "tool_call")
    assert [line["tool"] for line in calls] == ["Edit", "Bash", "Write"]


def test_what_a_subagent_did_between_recorded_turns_stays_out(home, project):
    written, session = begin(home, project)
    child = written.subagent("Look", "Nothing")
    written.reply("Nothing.")
    for each in (written, child):
        each.save(home / ".claude")
    session.stop("Nothing.")
    child.tool("Edit", {"file_path": "quince.py"}, MISMATCH, error=True)
    written.time = child.time
    written.prompt("Go on", "second")
    child.time = written.time
    child.tool("Edit", {"file_path": "cart.py"}, MISMATCH, error=True)
    for each in (written, child):
        each.save(home / ".claude")
    session.prompt("Go on", "second")
    read = {"tool_name": "Read", "tool_input": {"file_path": "a.py"}}
    session.fire("PostToolUse", prompt_id="second", agent_id=child.agent_id, **read)
    session.end()
    targets = [line["target"] for line in log_of(project, "tool_call")]
    assert targets == ["cart.py", "a.py"]


def test_a_transcript_that_lags_is_read_again(home, project):
    written, session = begin(home, project)
    session.stop("No luck.")
    written.tool("Edit", {"file_path": "cart.py"}, MISMATCH, error=True)
    written.reply("No luck.")
    written.save(home / ".claude")
    session.end()
    assert "not found" in log_of(project, "error")[0]["content"]


def test_esc_abandons_the_task(home, project):
    written, session = begin(home, project)
    written.interrupt()
    written.save(home / ".claude")
    session.end()
    [report] = reports_of(project)
    assert report["context"]["outcome"] == "abandoned"
    assert report["error_message"].count("interrupted") == 1


def test_a_compaction_with_no_hook_is_saved_at_the_next_one(home, project):
    written, session = begin(home, project)
    written.compact("So far.")
    written.save(home / ".claude")
    session.stop()
    [saved] = (home / ".claude/transcripts").iterdir()
    assert REQUEST in saved.read_text()


def test_the_markdown_is_whole_where_the_transcript_lags(home, project):
    _, session = begin(home, project)
    session.run("cat prices.csv", "zebrafish,12")
    session.fire("PreCompact", trigger="auto")
    [saved] = (home / ".claude/transcripts").iterdir()
    assert "zebrafish,12" in saved.read_text()


def test_a_client_that_names_no_turns(home, project):
    written = ClaudeSession(cwd=project)
    session = HookedSession(
        project, written.id, transcript=written.save(home / ".claude")
    )
    for request in (REQUEST, "try again"):
        session.fire("UserPromptSubmit", prompt=request)
        written.prompt(request)
        written.tool("Edit", {"file_path": "cart.py"}, MISMATCH, error=True)
        written.reply("No luck.")
        written.save(home / ".claude")
        session.stop("No luck.")
    session.end()
    assert [line["turn"] for line in log_of(project, "tool_call")] == [1, 2]


def test_a_turn_of_very_many_failures_has_each_once(home, project):
    written, session = begin(home, project)
    for number in range(600):
        written.bash("make", "failed", 1, call_id=f"c{number}")
        inbox.post(
            session.id,
            "PostToolUseFailure",
            prompt_id="first",
            tool_name="Bash",
            tool_use_id=f"c{number}",
            error="Exit code 1",
        )
    written.reply("No luck.")
    written.save(home / ".claude")
    syncing.sync()
    session.stop("No luck.")
    assert len(log_of(project, "tool_call")) == 600


def test_esc_on_a_tool_is_one_error(home, project):
    written, session = begin(home, project)
    stopped = "The user doesn't want to proceed with this tool use."
    written.tool("Bash", {"command": "sleep 20"}, stopped, error=True)
    written.interrupt()
    written.save(home / ".claude")
    session.end()
    [error] = log_of(project, "error")
    assert "interrupted" in error["content"]
    assert reports_of(project)[0]["context"]["outcome"] == "abandoned"
