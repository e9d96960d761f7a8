"""One turn of a live transcript reads as it does in the whole file."""

import subprocess
import sys

from recorder.agents.claude.events import read_turn
from recorder.agents.discovery import session_files
from recorder.agents.reading import read
from tests.support.transcripts import ClaudeSession


def three_turns():
    session = ClaudeSession()
    for name in ("one", "two", "three"):
        session.prompt(f"Do {name}", prompt_id=name)
        session.bash("make", name, exit_code=1)
        session.queued("Also this")
        session.interrupt()
    return session


def test_each_turn_has_the_events_of_the_full_reader(home):
    path = three_turns().save(home)
    offset, events = 0, []
    for name in ("one", "two", "two", "three"):
        turn, offset = read_turn(path, name, offset)
        events.append(repr(turn))
    whole = read(session_files(path)).events
    assert events == [repr(whole[start : start + 4]) for start in (0, 4, 4, 8)]
    assert b"Do three" in path.read_bytes()[offset:].splitlines()[0]


def test_a_turn_or_file_that_is_not_there_yet_keeps_the_offset(home):
    path = three_turns().save(home)
    assert read_turn(path, "four", 10) == ([], 10)
    assert read_turn(home / "missing.jsonl", "one", 10) == ([], 10)


def test_an_offset_past_the_end_starts_over(home):
    events, _ = read_turn(three_turns().save(home), "two", 10**9)
    assert events[0].text == "Do two"


def test_without_an_id_the_last_turn_is_read(home):
    events, _ = read_turn(three_turns().save(home), "", 0)
    assert (events[0].text, len(events)) == ("Do three", 4)


def test_a_forks_copies_are_not_part_of_its_first_turn(home):
    """A fork gives every copied record the `promptId` of its own first turn."""
    session = ClaudeSession()
    session.prompt("Old", prompt_id="new", turnPromptId="old")
    session.bash("make", exit_code=1)
    session.user("<command-name>/cost</command-name>")
    session.prompt("New", prompt_id="new", turnPromptId="new")
    events, _ = read_turn(session.save(home), "new", 0)
    assert [event.text for event in events] == ["New"]


def test_hooks_do_not_pay_for_msgspec():
    imports = "import sys, recorder.agents.claude.events, recorder.agents.discovery"
    check = f"{imports}; assert not {{'msgspec', 'zstandard'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-I", "-c", check], check=True)
