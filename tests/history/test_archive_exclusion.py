"""Work on an excluded folder stays out of the history, whichever way it reaches a session."""

import json

import pytest

from recorder.agents import patches, paths, reading
from recorder.agents.gemini import tools as gemini
from recorder.core import places
from recorder.core.events import ToolCall
from recorder.core.settings import Settings
from recorder.history.index import rows
from recorder.store import pauses
from tests.support.history import save, search, texts, traces
from tests.support.transcripts import ClaudeSession, CodexSession

SHOP = "/home/user/shop"
TERMS = f"{SHOP}/legal/terms.txt"


@pytest.fixture(autouse=True)
def exclusion():
    places.settings_folder().mkdir()
    settings = json.dumps({"exclude": [f"{SHOP}/legal"]})
    (places.settings_folder() / "session-recorder.json").write_text(settings)


@pytest.fixture
def session():
    session = ClaudeSession()
    session.prompt("Plant the apple")
    return session


def check(session, *others):
    """The turns around the excluded work are kept."""
    session.turn("Water the birch", "Watered")
    save(session, *others)
    assert search("apple") and search("birch")
    assert traces("walrus") == []


def notify(session, name, result):
    session.turn(f"<task-notification>{name} {result}</task-notification>", result)


def test_the_answer_of_a_subagent_that_read_there_is_left_out(session, cli):
    child = session.subagent("Look", "Nothing yet")
    child.tool("Read", {"file_path": TERMS}, "walrus")
    session.reply("It says walrus")
    save(session, child)
    assert "walrus" not in cli("export", session.id).stdout
    check(session, child, session.fork())


def test_a_subagent_that_is_told_what_was_read_there_is_left_out(session):
    earlier = session.subagent("Prune the cedar", "Pruned")
    session.tool("Read", {"file_path": TERMS}, "walrus")
    check(session, earlier, session.subagent("Ponder the walrus", "Pondered"))
    assert texts(f"agent-{earlier.agent_id}") == ["Prune the cedar", "Pruned"]


@pytest.mark.parametrize("is_paused", [False, True])
def test_the_notification_of_hidden_work_is_left_out(session, is_paused):
    session.bash("make &", call_id="toolu_open")
    session.prompt("Start it", prompt_id="hidden")
    session.bash("ls &" if is_paused else "cat legal/a &", call_id="toolu_hidden")
    if is_paused:
        pauses.mark_turn(session.id, "hidden")
    notify(session, "toolu_hidden", "walrus")
    notify(session, "A shell ended.", "walrus")
    notify(session, "toolu_open", "cedar")
    check(session)
    assert search("cedar")


@pytest.mark.parametrize("by_subagent", [False, True])
def test_a_long_output_is_judged_by_all_of_its_side_file(session, by_subagent):
    file = save(session).with_suffix("") / "tool-results/long.txt"
    file.parent.mkdir(parents=True)
    found = "".join(f"src/{number}.py:{'x' * 500}\n" for number in range(500))
    file.write_text(f"{found}legal/terms.txt:walrus\n")
    runner = session.subagent("Look", "Looked") if by_subagent else session
    response = {"stdout": "src/0.py:x", "persistedOutputPath": str(file)}
    runner.tool("Bash", {"command": "grep -r . ."}, "", response)
    check(session, runner)


def test_a_command_is_judged_from_where_the_shell_was_left(session):
    session.bash("cd src")
    session.cwd = f"{SHOP}/src"
    session.bash("cat ../legal/terms.txt", "walrus")
    session.cwd = SHOP
    check(session)


def test_a_file_that_the_user_shows_is_left_out(session):
    session.turn("Explain @legal/terms.txt.", "It says walrus")
    session.prompt("<bash-input>cat legal/terms.txt</bash-input>")
    session.user("<bash-stdout>walrus</bash-stdout>")
    session.turn("Ask me@legal/x about the cedar in @src/a.py", "Asked")
    check(session)
    assert search("cedar")


def test_a_fork_gets_neither_the_summary_nor_the_answer_that_compaction_kept(session):
    session.tool("Read", {"file_path": TERMS}, "walrus")
    answer = session.reply("It says walrus")
    compacted_at = len(session.records)
    session.compact("We read of a walrus", keep=[answer])
    fork = session.fork()
    fork.records = [*fork.records[compacted_at:], fork.records[compacted_at - 1]]
    fork.turn("Prune the cedar", "Pruned")
    check(session, fork)
    assert search("cedar")


def test_work_that_goes_on_from_a_summary_is_kept():
    session = ClaudeSession()
    session.compact("We began")
    session.reply("The apple is planted")
    check(session)


def test_a_codex_script_that_computes_its_command_is_left_out():
    session = CodexSession()
    session.prompt("Plant the apple")
    script = "await tools.exec_command({cmd: `echo walrus > ${folder}/a`})"
    session.response_item("custom_tool_call", call_id="c", name="exec", input=script)
    item = {"type": "CommandExecution", "id": "exec-1", "exit_code": 0}
    item["command"] = ["bash", "-lc", "echo walrus > legal/a"]
    session.add("event_msg", {"type": "item_completed", "item": item})
    session.response_item("custom_tool_call_output", call_id="c", output="")
    check(session)


def gemini_call(name, arguments, output, display=""):
    call = gemini.call_of(name, arguments, SHOP).replaced(agent="gemini")
    gemini.answer(call, output, "", display)
    return call


def failed_patch():
    changes = (f"*** Update File: {name}\n@@\n-a\n+b\n" for name in ("a", "legal/b"))
    call = ToolCall(agent="opencode", call_id="", name="apply_patch", result="failed")
    [failure] = patches.by_file(call, "".join(changes), SHOP)
    return failure


CUT = "Output too large. Showing both ends\nOutput: 1\nProcess Group PGID: 7"


@pytest.mark.parametrize(
    "call",
    [
        gemini_call("grep_search", {}, "---\nFile: legal/terms.txt\nL1: walrus"),
        gemini_call("grep_search", {"dir_path": ".."}, "File: shop/legal/terms.txt"),
        gemini_call(gemini.SHELL, {"command": "make"}, CUT, "1\nlegal/a:walrus"),
        gemini_call(gemini.SHELL, {"command": "git show HEAD:legal/terms.txt"}, ""),
        failed_patch(),
    ],
)
def test_a_call_is_known_however_it_names_the_folder(call):
    assert paths.is_excluded(call, SHOP, Settings())


def test_a_notification_is_judged_by_a_call_long_before_it(session, monkeypatch):
    monkeypatch.setattr(reading, "SMALLEST_CONTINUED", 0)
    monkeypatch.setattr(rows, "BLOCK_BYTES", 1000)
    child = session.subagent("Look", "Nothing yet")
    call_id = session.records[-1]["message"]["content"][0]["tool_use_id"]
    for number in range(30):
        session.turn(f"Prune cedar {number}", "Pruned")
    save(session, child)
    assert search("cedar")
    child.tool("Read", {"file_path": TERMS}, "walrus")
    notify(session, call_id, "walrus")
    check(session, child)
