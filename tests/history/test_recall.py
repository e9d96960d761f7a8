"""`recall` gives back what compaction hid, by topic and within its budget."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.history.recall import recall
from recorder.history.sessions import open_history
from recorder.redaction.exits import Exit
from recorder.redaction.redactor import Redactor
from tests.support.history import index, save
from tests.support.secrets import github_token
from tests.support.transcripts import ClaudeSession

CLEANER = Exit("file", Redactor())
LOG = "line\n" * 5000 + "DeadlockDetected on ledger\n" + "line\n" * 5000
TURNS = [
    ("Which database should we use?", "SQLite, since nobody runs a server."),
    ("How often do we retry payments?", "Three times."),
    ("登录页面为什么很慢", "因为缺少索引。"),
    ("Почему падает сборка?", "Не хватает памяти."),
    (f"Push with {github_token()}", "Pushed."),
    *[(f"Tidy the file number {number}", "Tidied. " * 50) for number in range(100)],
]


@pytest.fixture
def ask():
    session = ClaudeSession()
    for turn in TURNS:
        session.turn(*turn)
    session.bash("make check", LOG)
    session.compact("A summary")
    session.rewind(session.prompt("Try the MongoDB database"))
    session.prompt("Back up the database tonight")
    fresh = ClaudeSession("fresh")
    fresh.turn("Which database?", "None")
    save(session, fresh)
    index()
    with open_history() as history:
        yield lambda topic, budget=3000, id=session.id: recall(
            history, id, topic, budget, CLEANER
        )


@pytest.mark.parametrize(
    ("topic", "answer"),
    [
        ("DATABASE", "SQLite"),
        ("what did we decide about the payment retries?", "Three times"),
        ("登录", "缺少索引"),
        ("登录慢的原因", "缺少索引"),
        ("сборки", "памяти"),
        ("ledger deadlock", "DeadlockDetected on ledger"),
        ("deadlock", "DeadlockDetected on ledger"),
    ],
)
def test_a_topic_finds_its_answer_and_not_the_rest(topic, answer, ask):
    assert answer in ask(topic)
    assert ask(topic).count("Tidied.") <= 50


def test_live_and_rewound_messages_are_not_recalled(ask):
    assert "tonight" not in ask("database") and "MongoDB" not in ask("database")
    assert "hidden nothing" in ask("", id="fresh")


def test_without_a_topic_the_first_request_and_the_latest_turns_come(ask):
    assert "Which database" in ask("") and "number 99" in ask("")


def test_a_secret_is_neither_shown_nor_found(ask):
    assert "[REDACTED]" in ask("push")
    assert ask(github_token()[4:24]).startswith("None of the")


@given(st.text() | st.sampled_from(["", "tidy", "line"]), st.integers(499, 5000))
def test_any_topic_stays_within_the_budget(ask, topic, budget):
    assert 0 < len(ask(topic, budget)) <= budget
