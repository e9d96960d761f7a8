from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.search_library import Writer
from recorder.core.errors import RecorderError
from recorder.library import index
from recorder.library.matches import Match, Solution, merge
from recorder.library.solutions import open_library
from tests.support.solutions import TITLES, fill, found, index_rows, put, report

LEAK = "Fix the memory leak in the WebSocket hub caused by listeners that stay"
PLAN = "1. Explore: heap snapshots of hub.js\n2. Implement: drop emitter listeners"


@pytest.fixture
def library(database_url):
    with open_library(database_url) as opened:
        fill(opened)
        yield opened


def test_a_report_is_stored_replaced_listed_and_removed(library):
    put(library, "one", report(LEAK), author="a", project="/p", session_id="s")
    stored = library.get("one")
    assert (stored.author, stored.project, stored.session_id) == ("a", "/p", "s")
    library.vote("one", "me", True)

    put(library, "one", report("Rotate the Kafka credentials"), session_id="s")

    assert library.count() == len(TITLES) + 1
    assert [solution.id for solution in library.newest(2)] == ["one", "garbled"]
    assert library.get("one").as_json()["upvotes"] == 1
    assert found(library, LEAK) == []
    assert found(library, "rotate kafka credentials") == ["one"]
    library.remove_sessions(["s", ""])
    assert library.get("one") is None and library.count() == len(TITLES)


def test_an_id_may_be_a_unique_prefix_or_latest(library):
    put(library, "corset", report(LEAK))
    assert library.named("cors").id == "cors"
    assert library.named("pag").id == "paging"
    assert library.named("latest").id == "corset"
    with pytest.raises(RecorderError, match="more than one solution"):
        library.named("co")
    for unknown in ("", "%", "p_ging", "\0"):
        assert library.named(unknown) is None


def test_a_batch_that_fails_stores_nothing(library, monkeypatch):
    monkeypatch.setattr("recorder.library.solutions.BATCH", 1)
    before = index_rows(library)

    def solutions():
        yield Solution("one", report(LEAK))
        raise RecorderError("bad input")

    with pytest.raises(RecorderError):
        library.put_many(solutions())
    assert library.get("one") is None
    assert index_rows(library) == before


def test_removal_leaves_the_index_as_it_was(library):
    before = index_rows(library)
    for number in range(3):
        put(library, f"leak{number}", report(f"{LEAK} {number}", PLAN))
    library.vote("leak1", "me", True)
    for number in range(3):
        library.remove(f"leak{number}")
    assert index_rows(library) == before


def test_removed_text_is_gone_from_the_files(store):
    with open_library() as library:
        fill(library)
        put(library, "one", report("Retire the zanzibar gateway", "zanzibar " * 2000))
        library.remove("one")
        content = b"".join(path.read_bytes() for path in store.glob("library.db*"))
    assert b"multi-stage" in content
    assert b"zanzibar" not in content


def test_near_copies_neither_hide_nor_crowd_one_another(library):
    query = "websocket hub leaks memory, or the orders API needs pagination"
    put(library, "first", report(LEAK, PLAN))
    [alone] = library.search("websocket hub leaks memory")
    library.put_many(
        Solution(f"copy{number}", report(f"{LEAK} (try {number})", PLAN))
        for number in range(60)
    )

    [among_copies] = library.search("websocket hub leaks memory")

    assert among_copies.similarity == pytest.approx(alone.similarity, abs=0.02)
    assert "paging" in found(library, query, min_similarity=0, limit=2)
    assert found(library, f"{LEAK} (try 17)") == ["copy17"]
    assert library.get("copy31").report["task_description"].endswith("31)")


def test_copies_outlive_the_first_of_them(library):
    for id in ("first", "second", "third"):
        put(library, id, report(LEAK, PLAN))
    library.remove("first")
    assert found(library, LEAK) == ["third"]
    assert found(library, LEAK, exclude=["third"]) == ["second"]
    assert found(library, LEAK, exclude=["second", "third"]) == []


@pytest.mark.parametrize("position", [0, 4, 12])
def test_a_success_is_never_hidden_behind_failed_copies(library, position):
    for number in range(13):
        outcome = "unverified" if number == position else "failed"
        put(library, str(number), report(LEAK, PLAN, outcome=outcome))
        library.vote(str(number), "me", up=number != position)
    assert found(library, LEAK) == [str(position)]


def test_outcome_and_votes_decide_the_order_but_not_the_similarity(library):
    plans = {
        "failed": "restart nightly through systemd timers, raise container quota",
        "unverified": "swap emitter for weak references, audit subscribers lifecycle",
        "verified": "unsubscribe handlers during teardown, soak overnight, graph usage",
    }
    for outcome, plan in plans.items():
        put(
            library, outcome, report("Fix WebSocket memory leak", plan, outcome=outcome)
        )
    query = "Fix WebSocket memory leak"
    before = {match.solution.id: match.similarity for match in library.search(query)}
    assert list(before) == ["verified", "unverified", "failed"]

    library.vote("unverified", "me", True)

    after = {match.solution.id: match.similarity for match in library.search(query)}
    assert list(after) == ["unverified", "verified", "failed"]
    assert after == before


def test_each_voter_has_one_changeable_vote(library):
    library.vote("cors", "a", True)
    library.vote("cors", "a", True)
    library.vote("cors", "b", True)
    library.vote("cors", "a", False)
    voted = library.get("cors")
    assert (voted.upvotes, voted.downvotes) == (1, 1)
    assert [library.vote_of("cors", voter) for voter in "abc"] == [False, True, None]
    library.vote("nothing", "a", True)
    assert library.vote_of("nothing", "a") is None


def test_replicas_that_start_and_write_at_once_lose_nothing(database_url):
    reports = list(Writer().reports(24))

    def replica(number):
        with open_library(database_url) as own:
            put(own, "shared", report(LEAK))
            for position in range(number, len(reports), 4):
                put(own, str(position), reports[position])
                own.vote("shared", f"voter{position % 12}", True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(replica, range(4)))

    with open_library(database_url) as library:
        assert library.get("shared").upvotes == 12
        for position, stored in enumerate(reports):
            assert found(library, stored["task_description"])[0] == str(position)
        library.remove("shared", *map(str, range(24)))
        postings, documents, [(_, leaders)], votes = index_rows(library)
        assert (postings, documents, leaders, votes) == ([], [], 0, [])


def test_both_databases_give_identical_results(postgres, monkeypatch):
    """Small blocks and a small budget stand in for a large library."""
    monkeypatch.setattr(index, "BLOCK_BITS", 6)
    monkeypatch.setattr(index, "OFFSETS", 63)
    monkeypatch.setattr("recorder.library.index.POSTINGS_READ", 150)
    writer = Writer()
    reports = list(writer.reports(300))
    requests = [writer.request_for(stored) for stored in reports[100:130]]
    results = []
    for url in (None, postgres.new_database()):
        with open_library(url) as library:
            library.put_many(Solution(str(n), one) for n, one in enumerate(reports))
            library.remove(*map(str, range(0, 100, 3)))
            searches = [library.search(text, min_similarity=0) for text in requests]
            results.append([[match.as_json() for match in one] for one in searches])
    assert results[0] == results[1]
    first = [matches[0]["solution"]["id"] for matches in results[0]]
    assert first == [str(number) for number in range(100, 130)]


@settings(max_examples=30)
@given(text=st.text(st.characters() | st.sampled_from("\0\ud800%?'\"\\登录#*")))
def test_any_text_is_a_valid_query_id_and_report(library, text):
    put(library, f"id{text}", report(text, text, text), author=text)
    assert library.get(f"id{text}") is not None
    matches = library.search(f"{text} cors", min_similarity=0, exclude=[text])
    assert matches
    assert all(0 <= match.similarity <= 1 for match in matches)
    library.remove(f"id{text}")
    assert library.get(f"id{text}") is None


def test_a_huge_query_is_read_at_its_start_and_end(library):
    error = "QueuePool limit of size 5 overflow 10 reached, connection timed out"
    put(library, "pool", report("Close sessions", error=error))
    assert found(library, "frame\n" * 2_000_000 + error) == ["pool"]


def test_an_index_from_another_lexicon_is_rebuilt(monkeypatch):
    with open_library() as library:
        fill(library)
        library.vote("cors", "me", True)
        postings, documents, _, _ = index_rows(library)
    monkeypatch.setattr("recorder.library.solutions.analysis", lambda: 1)
    with open_library() as library:
        assert index_rows(library)[:3] == [postings, documents, [(1, len(TITLES))]]


def test_a_search_in_some_projects_finds_their_copy_of_anothers_report(library):
    for project in ("first", "second", ""):
        put(library, project or "imported", report(TITLES["cors"]), project=project)
    for project in ("first", "second", ""):
        matches = library.search(TITLES["cors"], projects=[project])
        assert [match.solution.project for match in matches] == [project]
    assert library.search(TITLES["cors"], projects=["third"]) == []


def test_merging_keeps_one_order_and_one_of_each_copy():
    def match(id, title, similarity, server="", outcome="verified"):
        return Match(Solution(id, report(title, outcome=outcome)), similarity, server)

    local = [match("a", LEAK, 0.6), match("b", TITLES["cors"], 0.5, outcome="failed")]
    remote = [
        match("c", LEAK, 0.7, "server"),
        match("d", TITLES["cors"], 0.4, "server"),
        match("e", TITLES["image"], 0.9, "server"),
    ]
    assert [one.solution.id for one in merge(local, remote, 5)] == ["e", "a", "d"]
    assert len(merge(local, remote, 1)) == 1
