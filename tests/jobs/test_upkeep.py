"""When a chore is done again."""

import os
import time

import pytest

from recorder.jobs import fixes, upkeep


@pytest.fixture
def rounds(store, monkeypatch):
    done = []
    monkeypatch.setattr(fixes, "fetch", lambda: done.append(True))
    name = "fetching known fixes"
    monkeypatch.setattr(upkeep, "CHORES", {name: upkeep.CHORES[name]})
    upkeep.in_background()
    assert not done
    store.mkdir(parents=True, exist_ok=True)
    (store / "community.db").touch()
    os.utime(store / "community.db", (1, 1))
    upkeep.in_background()
    upkeep.in_background()
    assert len(done) == 1
    return done


@pytest.mark.parametrize(
    "name, seconds",
    [("done/fetch", -200), ("done/fetch", 200), ("repositories.jsonl", 1)],
)
def test_a_rest_ends_with_time_a_wrong_clock_or_news(rounds, store, name, seconds):
    (store / name).touch()
    os.utime(store / name, (time.time() + seconds,) * 2)
    upkeep.in_background()
    assert len(rounds) == 2


def test_sync_waits_for_no_rest(rounds):
    upkeep.in_foreground()
    assert len(rounds) == 2
