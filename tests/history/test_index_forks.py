"""What forks share is found and counted once, in whatever order they come and go."""

from itertools import permutations

import pytest

from tests.support.history import ask, index, save, search, texts, traces
from tests.support.transcripts import ClaudeSession, CodexSession


@pytest.fixture
def family():
    origin = ClaudeSession("c-origin")
    origin.turn("Plant the apple", "Planted")
    fork = origin.fork("b-fork")
    origin.turn("Water the birch", "Watered")
    fork.turn("Prune the cedar", "Pruned")
    grandchild = fork.fork("a-grandchild")
    grandchild.turn("Fell the elm", "Felled")
    return origin, fork, grandchild


def owners(word, **filters):
    return [hit.session_id for hit in search(word, **filters)]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_indexing_makes_no_difference(family, order):
    for number in order:
        save(family[number])
        index()
    links = {info.id: info.forked_from for info in ask("list")}
    assert links == {"c-origin": "", "b-fork": "c-origin", "a-grandchild": "b-fork"}
    assert (owners("apple"), owners("cedar")) == (["c-origin"], ["b-fork"])
    assert [ask("stats", session.id).output_tokens for session in family] == [
        20,
        10,
        10,
    ]
    inherited = [event.inherited for event in ask("load", "b-fork").events]
    assert inherited == [True, True, False, False]


def test_a_forgotten_origins_share_passes_to_its_fork(family):
    save(*family)
    ask("forget", ["c-origin"])
    assert (owners("apple"), owners("birch")) == (["b-fork"], [])
    assert ask("get", "b-fork").forked_from == ""
    assert ask("stats").output_tokens == 30


def test_the_file_that_was_opened_later_is_the_fork_though_it_went_on_first():
    origin = ClaudeSession("b-origin")
    origin.turn("Plant the apple", "Planted")
    fork = origin.fork("a-fork")
    fork.records.insert(0, {"type": "queue-operation", "timestamp": fork.tick()})
    fork.turn("Prune the cedar", "Pruned")
    origin.time = fork.time
    origin.turn("Water the birch", "Watered")
    save(origin, fork)
    assert owners("apple") == ["b-origin"]


def test_a_filter_finds_the_copy_where_the_original_does_not_pass(family):
    origin, fork, _ = family
    origin.compact("Trees")
    save(origin, fork)
    assert owners("apple", status="live") == ["b-fork"]
    assert owners("apple", session_id="b-fork") == ["b-fork"]
    assert owners("apple", project="shop") == ["c-origin"]


def test_sessions_that_only_reuse_ids_are_not_related():
    sessions = ClaudeSession(), ClaudeSession()
    for session, tree in zip(sessions, ("apple", "birch"), strict=True):
        session.prompt(f"Plant the {tree}", uuid="u1")
        session.reply(f"A fine {tree}", uuid="a1", message_id="msg_1")
    save(*sessions)
    assert len(search("plant")) == 2
    assert ask("stats").output_tokens == 20


def test_a_codex_fork_shows_its_origins_beginning_only_while_we_keep_that():
    origin = CodexSession()
    origin.turn("Hide the walrus", "Hidden")
    fork = origin.fork()
    fork.turn("Prune the cedar", "Pruned")
    save(fork)
    assert texts(fork.id) == ["Prune the cedar", "Pruned"]
    save(origin)
    assert texts(fork.id) == ["Hide the walrus", "Hidden", "Prune the cedar", "Pruned"]
    assert owners("walrus") == [origin.id]
    assert ask("stats").output_tokens == 20
    ask("forget", [origin.id])
    assert traces("walrus") == []
    assert texts(fork.id) == ["Prune the cedar", "Pruned"]
