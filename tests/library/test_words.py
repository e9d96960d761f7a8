import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.library import words
from recorder.library.matches import Solution
from recorder.library.solutions import open_library
from recorder.library.words import Filters
from tests.support.solutions import TITLES, fill, put, report

ERROR = "KeyError: 'shipping_zone'"
TRACEBACK = "Traceback (most recent call last):\n" + "".join(
    f'  File "/srv/app/layer{number}.py", line {number}, in handle\n    return go(it)\n'
    for number in range(20)
)


@pytest.fixture
def library(database_url, monkeypatch):
    """Short eras stand in for a large library."""
    monkeypatch.setattr(words, "ERA", 3)
    with open_library(database_url) as opened:
        fill(opened)
        yield opened


def found(library, query, **filters):
    matches = library.find(query, Filters(**filters), limit=50)
    return [match.solution.id for match in matches]


def test_a_person_finds_common_words_their_starts_titles_and_errors(library):
    put(library, "deploy", report("Deploy the shop to staging", "1. Edit README.md"))
    put(library, "readme", report("Update the README"))
    put(library, "tests", report("Mend the tests that failed", error=ERROR))
    put(library, "vague", report("Do it"))
    wanted = {
        "deploy": ["deploy"],
        "DEPL": ["deploy"],
        "README": ["readme", "deploy"],
        "failing test": ["tests"],
        "do it": ["vague"],
        "乱码": ["garbled"],
        "码": ["garbled"],
        "zeppelin": [],
        TRACEBACK + ERROR: ["tests"],
        (TRACEBACK + ERROR).replace("\n", " "): ["tests"],
    }
    assert {query: found(library, query) for query in wanted} == wanted
    for id, title in TITLES.items():
        assert found(library, title)[0] == id
    put(library, "deploy", report("Ship the shop"))
    library.remove("readme")
    assert found(library, "deploy") == found(library, "README") == []


def test_a_search_that_has_enough_keeps_the_titles_and_then_the_newest(library):
    put(library, "old", report("Rotate the key"))
    for number in range(12):
        put(library, str(number), report("Tidy up", "1. Rotate the logs"))
    first = words.search(library.engine, "rotat", {}, 4)
    assert first.pop(library.numbers("id", ["old"])[0]) == words.TITLE_HAS
    assert (
        sorted(first)
        == sorted(library.numbers("id", map(str, range(12))))[-len(first) :]
    )
    assert 3 <= len(first) < 12


@given(st.text(st.characters(codec="ascii")))
def test_plain_text_gives_the_same_words_as_any_other(text):
    text += "X" * 50
    assert [*words._words(text), "é"] == words._words(f"{text} é")


def test_filters_narrow_the_list_and_a_search_alike(library):
    rows = [
        ("a", "Ada", "example.com/acme/shop", "verified", "2026-03-01T10:00:00Z"),
        ("b", "ben", "example.com/acme/shop", "failed", "2026-04-01T12:00:00+02:00"),
        ("c", "Ada", "workshop", "verified", "2026-02-01T10:00:00Z"),
    ]
    library.put_many(
        Solution(
            id,
            report(
                f"Rotate key {id}", outcome=outcome, repository=name, finished_at=at
            ),
            author=author,
        )
        for id, author, name, outcome, at in rows
    )
    assert found(library, "")[:3] == ["b", "a", "c"]
    assert words.choices(library.engine, "author") == ["Ada", "ben"]
    for filters, ids in [
        ({"author": "ada"}, "ac"),
        ({"author": "nobody"}, ""),
        ({"repository": "shop"}, "ab"),
        ({"outcome": "failed"}, "b"),
        ({"since": "2026-03-01", "author": "ADA"}, "a"),
        ({"until": "2026-03-01"}, "c"),
    ]:
        for query in ("", "rota", "rotate the key"):
            assert sorted(found(library, query, **filters)) == list(ids), filters


@given(st.text(), st.sampled_from(["", '"', "' & !", ":*", " NEAR(", "\\", "§", "-"]))
def test_any_title_is_a_query_that_finds_itself(library, text, syntax):
    title = f"x{syntax}{text}"
    put(library, "any", report(title))
    assert "any" in found(library, title)
