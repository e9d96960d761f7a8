"""No content of a file makes a reader raise, or yields an event that cannot be stored."""

import copy
import json

from hypothesis import given
from hypothesis import strategies as st

from recorder.agents.claude.events import read_turn
from recorder.agents.discovery import session_files
from recorder.agents.reading import read
from tests.agents.test_codex import old_turn
from tests.agents.test_codex_calls import PATCH, Turn
from tests.support.transcripts import ClaudeSession, write_lines

ODD_VALUES = [None, True, -1, 1e300, 10**30, "", "\udcb2", "{", [], {}, [[1]], [{}]]
ODD_VALUES += [
    {"type": []},
    [{"type": {}, "text": 1}],
    "0001-01-01",
    "9999-12-31T23:59",
]


def claude_records():
    session = ClaudeSession("fuzz")
    picture = {"type": "image", "source": {"media_type": "image/png", "data": "QQ"}}
    session.prompt(
        [picture], "turn", turnPosition={"turnIndex": 1}, origin={"kind": "x"}
    )
    session.think("Hmm")
    session.bash("make", "boom", exit_code=1)
    session.edit("a.py", "a", "b")
    session.tool("Read", {}, [picture], {"file": {"content": "a"}})
    session.tool("AskUserQuestion", {"questions": []}, "", {"answers": {"Q": "A"}})
    session.tool("Skill", {"skill": "ship"})
    session.user("Base directory for this skill: /ship\nShip.", isMeta=True)
    session.records += session.subagent("Count", "Two").records
    session.queued("Also")
    session.add("system", subtype="api_error", error={"status": 1, "error": {}})
    summary = session.compact("Sum", [session.interrupt()])
    summary["summarizeMetadata"] = {"direction": "from"}
    session.prompt(
        "Again", turnPosition={"turnIndex": 1}, forkedFrom={"sessionId": "a"}
    )
    session.title("Title")
    return session.records


def codex_records():
    base = {"thread_id": "fuzz", "end_ordinal_exclusive": 1}
    session = Turn(
        "fuzz", history_base=base, git={"branch": "main"}, forked_from_id="a"
    )
    session.prompt("Go")
    session.call("exec", f"tools.apply_patch(`{PATCH}`); tools.shell({{cmd: 'a'}})")
    session.bash("a", "boom", exit_code=1)
    session.item("FileChange", changes={"/a": {"type": "update", "unified_diff": "-a"}})
    session.output([{"type": "input_image", "image_url": "data:a,b"}, {"text": "a"}])
    session.response_item("local_shell_call", call_id="b", action={"command": ["ls"]})
    session.output({"output": "a", "metadata": {"exit_code": 0}}, "b")
    session.response_item("web_search_call", action={"query": "a"})
    session.item("McpToolCall", arguments={}, result={"content": []}, error={})
    session.reply("Done")
    session.compact("Sum")["payload"]["replacement_history"] = [{"content": "Go"}]
    old_turn(session, "a", "A", 1)
    session.event("thread_rolled_back", num_turns=1)
    return session.records


FILES = {"fuzz.jsonl": claude_records(), "rollout-fuzz.jsonl": codex_records()}


def slots(value):
    """Every (container, key) within a value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def assert_reads_soundly(path):
    files = session_files(path)
    transcript = read(files, images=True, locate=lambda _: files)
    for part in (transcript, *transcript.events, *transcript.usage):
        fields = {k: v for k, v in vars(part).items() if k not in ("events", "usage")}
        json.dumps(fields, ensure_ascii=False).encode()
        # Only a hook tells how long a call ran.
        assert fields.pop("milliseconds", None) is None
        assert all(isinstance(each, str) for each in fields.pop("folders", {}).values())
        for name in fields.keys() - {"input", "response"}:
            assert isinstance(fields[name], str | int), (part, name)
    assert all(isinstance(event.id, str) and event.id for event in transcript.events)
    read_turn(path, "turn", 0)
    return transcript


@given(st.sampled_from(sorted(FILES)), st.randoms(use_true_random=False))
def test_values_of_any_type_in_any_place(home, name, random):
    records = copy.deepcopy(FILES[name])
    places = [slot for record in records for slot in slots(record)]
    others = [container[key] for container, key in places]
    for container, key in random.sample(places, 25):
        container[key] = copy.deepcopy(
            random.choice(random.choice([ODD_VALUES, others]))
        )
    assert_reads_soundly(write_lines(home / name, records))


@given(st.sampled_from(sorted(FILES)), st.data())
def test_records_lost_repeated_and_out_of_order(home, name, data):
    records = data.draw(st.lists(st.sampled_from(FILES[name]), max_size=40))
    transcript = assert_reads_soundly(write_lines(home / name, records))
    assert len({event.id for event in transcript.events}) == len(transcript.events)


@given(st.integers(0, 4), st.integers(1, 200), st.binary(max_size=20))
def test_a_cut_off_record_costs_no_other(home, victim, length, noise):
    session = ClaudeSession("cut")
    lines = [json.dumps(session.prompt(f"p{n}")).encode() + b"\n" for n in range(6)]
    lines[victim] = lines[victim][:length] + noise
    transcript = assert_reads_soundly(write_lines(home / "cut.jsonl", lines))
    expected = [f"p{number}" for number in range(6) if number != victim]
    assert [event.text for event in transcript.events] == expected
    assert transcript.damaged_records >= 1


def test_a_greeting_is_no_title(tmp_path):
    session = ClaudeSession()
    session.turn("hi", "Hello.")
    session.turn("Fix the cart", "Fixed.")
    assert read(session_files(session.save(tmp_path))).title == "Fix the cart"
