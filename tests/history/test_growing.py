"""A session that is indexed as it grows ends as one that is indexed at once."""

import random
import shutil

import pytest

from recorder.history.archive import reading
from recorder.history.index import writer
from recorder.history.indexing import catch_up
from recorder.history.sessions import open_history
from tests.support.history import save
from tests.support.hooks import faults
from tests.support.transcripts import ClaudeSession


def indexed(session):
    with open_history() as history:
        events = history.load(session.id).events
    return [(type(event), vars(event)) for event in events]


def password(number):
    return f"Zq{number}" + "x7Lm" * 3


def grow(session, chance):
    value = password(chance.randrange(3))
    match chance.choice(
        ["turn", "bare", "named", "late", "private", "rewind", "compact"]
    ):
        case "turn":
            session.turn("Plant a tree by the old mill pond", "Planted")
        case "bare":
            session.turn(f"Try {value} then", f"I tried {value} there")
        case "named":
            session.bash("cat .env", f"DB_PASSWORD={value}")
        case "late":
            call = session.call("Bash", {"command": "printenv DB_PASSWORD"})
            save(session)
            catch_up()
            session.result(call, value)
        case "private":
            session.turn("It is <private>the old mill pond</private>", "Noted")
        case "rewind":
            session.rewind(session.prompt("Fell it"))
            session.turn("Water it", "Watered")
        case "compact":
            session.compact("Trees were planted.")


@pytest.mark.parametrize("seed", range(8))
def test_both_ways_give_the_same_index(seed, store, monkeypatch):
    monkeypatch.setattr(writer, "BLOCK_BYTES", 900)
    chance, session = random.Random(seed), ClaudeSession()
    for _ in range(12):
        grow(session, chance)
        save(session)
        catch_up()
    grown = indexed(session)
    assert not faults()
    shutil.rmtree(store)
    # This time on two cores.
    monkeypatch.setattr("recorder.core.processes.SHARED_FROM", 2)
    catch_up()
    assert grown == indexed(session) and not faults()


def test_only_what_was_added_is_searched_for_secrets(monkeypatch):
    monkeypatch.setattr(writer, "BLOCK_BYTES", 1)
    session = ClaudeSession()
    session.bash("cat .env", f"DB_PASSWORD={password(0)}")
    session.turn(f"Try {password(0)} or {password(1)} then", "Tried")
    save(session)
    catch_up()
    searched, search = [], reading.secrets_in
    monkeypatch.setattr(
        reading,
        "secrets_in",
        lambda events, project: searched.extend(events) or search(events, project),
    )
    session.bash("cat .env.local", f"DB_PASSWORD={password(1)}")
    save(session)
    catch_up()
    assert [call.input["command"] for call in searched] == ["cat .env.local"]
    assert indexed(session)[1][1]["text"] == "Try [REDACTED] or [REDACTED] then"
