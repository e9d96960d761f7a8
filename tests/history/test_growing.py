"""A session that is indexed as it grows is at each step as one that is indexed at once."""

import random
import shutil

import pytest

from recorder.agents import reading
from recorder.agents.discovery import session_files
from recorder.history import loading
from recorder.history.archive import folders as archive
from recorder.history.archive import reading as archived
from recorder.history.index import rows
from recorder.store import pauses
from tests.support.history import contents, index, save, texts, traces, unpacked
from tests.support.hooks import faults
from tests.support.transcripts import ClaudeSession, CodexSession


@pytest.fixture
def whole_readings(monkeypatch):
    monkeypatch.setattr(reading, "SMALLEST_CONTINUED", 0)
    monkeypatch.setattr(rows, "BLOCK_BYTES", 900)
    read, whole = [], rows.whole
    monkeypatch.setattr(
        rows, "whole", lambda first, *rest: read.append(first.id) or whole(first, *rest)
    )
    return read


def password(number):
    return f"Zq{number}" + "x7Lm" * 3


def begun(kind):
    session = kind()
    for number in range(12):
        session.turn(f"Dig hole {number}", "Dug")
    return session


def grow_any(session, chance, step):
    value = password(chance.randrange(3))
    match step:
        case "bare":
            session.turn(f"Try {value} then", f"I tried {value} there")
        case "named":
            session.bash("cat .env", f"DB_PASSWORD={value}")
        case "private":
            session.turn("It is <private>the old mill pond</private>", "Noted")
        case "compact":
            session.compact("Trees were planted.")
        case _:
            session.prompt(f"Plant tree {chance.random()} by the old mill pond")
            session.bash("make", "No room", exit_code=chance.randrange(2))
            session.reply("Planted")


STEPS = ["turn"] * 8 + ["bare", "named", "private", "compact", "late", "title"]


def grow_claude(session, chance, waiting):
    prompts = [each for each in session.records if "promptId" in each]
    match step := chance.choice([*STEPS, "rewind", "rewind", "restart", "repeat"]):
        case "late" if waiting:
            session.result(waiting.pop(), "Done at last")
        case "late":
            waiting.append(session.call("Bash", {"command": "sleep 99"}))
        case "rewind":
            session.rewind(chance.choice(prompts[-5:]))
            session.turn("Water it", "Watered")
        case "restart":
            session.records.append({"type": "cost-state", "totalCostUSD": 2})
            session.prompt("Begin", turnPosition={"turnIndex": chance.randint(1, 2)})
        case "repeat":
            session.records.append(
                chance.choice(prompts) | {"parentUuid": session.leaf}
            )
        case "title":
            session.title(f"Orchard {chance.randrange(2)}")
        case _:
            grow_any(session, chance, step)


def grow_codex(session, chance, waiting):
    match step := chance.choice([*STEPS, "rewind", "tier"]):
        case "late" if waiting:
            item = {"type": "CommandExecution", "id": waiting[-1], "exit_code": 1}
            session.event("item_completed", item=item, turn_id=waiting.pop())
        case "late":
            waiting.append(session.turn_id)
            call = {"name": "shell", "arguments": '{"command": "sleep 99"}'}
            session.response_item("function_call", call_id=session.turn_id, **call)
        case "rewind":
            session.event("thread_rolled_back", num_turns=chance.randint(1, 3))
        case "tier":
            settings = {"service_tier": "fast"}
            session.event("thread_settings_applied", thread_settings=settings)
        case "title":
            session.event("thread_name_updated", thread_name="Orchard")
        case _:
            grow_any(session, chance, step)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kind", "grow"), [(ClaudeSession, grow_claude), (CodexSession, grow_codex)]
)
def test_both_ways_give_the_same_index(
    kind, grow, seed, home, monkeypatch, whole_readings
):
    chance, session, waiting = random.Random(seed), begun(kind), []
    written, compared = save(session).stat().st_size, 0
    for _ in range(14):
        grow(session, chance, waiting)
        path = save(session)
        # The client may be in the middle of a line.
        content = path.read_bytes()
        written = chance.choice([len(content), chance.randint(written, len(content))])
        path.write_bytes(content[:written])
        whole_readings.clear()
        if index().indexed and not whole_readings:
            [copy] = archive.folder_of(session.id).iterdir()
            assert unpacked(copy.read_bytes()) == content[:written]
            with monkeypatch.context() as elsewhere:
                elsewhere.setenv("SESSION_RECORDER_HOME", str(home / "at-once"))
                index()
                at_once = contents()
            assert contents() == at_once
            shutil.rmtree(home / "at-once")
            compared += 1
    assert compared and not faults()


@pytest.mark.parametrize("kind", [ClaudeSession, CodexSession])
def test_a_turn_is_added_without_reading_the_rest(kind, whole_readings, monkeypatch):
    session = begun(kind)
    for number in range(3):
        session.turn(f"Plant tree {number}", "Planted")
        save(session)
        assert texts(session.id)[-2] == f"Plant tree {number}"
    # A report needs the session too.
    session.turn("Water them", "Watered")
    monkeypatch.setattr(loading, "read_directly", None)
    read = loading.read_session(session.id, session_files(save(session)))
    assert read.events[-1].text == "Watered" and whole_readings == [session.id]


def test_paused_work_is_not_added(whole_readings):
    session = begun(ClaudeSession)
    save(session)
    index()
    session.turn("Hide the walrus", "Hidden")
    pauses.mark_turn(session.id, session.prompt_id)
    save(session)
    assert len(texts(session.id)) == 24 and not traces("walrus")


def test_a_copy_that_a_kill_cut_off_is_made_whole(whole_readings):
    session = begun(ClaudeSession)
    save(session)
    index()
    [copy] = archive.folder_of(session.id).iterdir()
    copy.write_bytes(copy.read_bytes() + copy.read_bytes()[:9])
    session.turn("Plant a tree", "Planted")
    path = save(session)
    index()
    assert list(copy.parent.iterdir()) == [copy]
    assert unpacked(copy.read_bytes()) == path.read_bytes()


def test_only_what_was_added_is_searched_for_secrets(monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 1)
    session = ClaudeSession()
    session.bash("cat .env", f"DB_PASSWORD={password(0)}")
    session.turn(f"Try {password(0)} or {password(1)} then", "Tried")
    save(session)
    index()
    searched, search = [], archived.secrets_in
    monkeypatch.setattr(
        archived,
        "secrets_in",
        lambda events, project: searched.extend(events) or search(events, project),
    )
    session.bash("cat .env.local", f"DB_PASSWORD={password(1)}")
    save(session)
    assert texts(session.id)[0] == "Try [REDACTED] or [REDACTED] then"
    assert [call.input["command"] for call in searched] == ["cat .env.local"]


def test_a_secret_leaves_a_session_and_its_subagents_whichever_shows_it():
    session = ClaudeSession()
    session.turn(f"Try {password(0)} then", "Tried")
    child = session.subagent("Look around", f"I saw {password(1)} there")
    child.bash("cat .env", f"DB_PASSWORD={password(0)}")
    save(session, child)
    assert texts(session.id)[0] == "Try [REDACTED] then"
    session.bash("cat .env.local", f"DB_PASSWORD={password(1)}")
    save(session)
    assert texts(f"agent-{child.agent_id}")[1] == "I saw [REDACTED] there"
