"""Tokens are counted once, and a price is known or null."""

import os
import time
from datetime import UTC, datetime

import pytest

from recorder.history import prices
from recorder.history.sessions import Filters
from tests.support.history import ask, save
from tests.support.transcripts import ClaudeSession


def spend(model="claude-sonnet-4-5-20250929", options=None, **usage):
    session = ClaudeSession(**options or {})
    session.model = model
    session.prompt("Go")
    session.reply("Gone", usage={"output_tokens": 0} | usage)
    save(session)
    return session


def test_each_kind_of_token_has_its_price():
    spend(
        input_tokens=1_000,
        output_tokens=2_000,
        cache_read_input_tokens=30_000,
        cache_creation_input_tokens=5_000,
        cache_creation={"ephemeral_1h_input_tokens": 1_000},
    )
    expected = (1_000 * 3 + 2_000 * 15 + 30_000 * 0.3 + 4_000 * 3.75 + 1_000 * 6) / 1e6
    assert ask("stats").cost_usd == pytest.approx(expected)


def test_one_reply_over_three_lines_counts_once():
    session = ClaudeSession()
    for output in (9, 9, 159):
        session.reply("Part", message_id="msg_1", usage={"output_tokens": output})
    save(session)
    assert ask("stats", session.id).output_tokens == 159


def test_only_a_response_with_a_long_context_costs_more():
    spend(input_tokens=200_000)
    spend(input_tokens=200_001)
    assert ask("stats").cost_usd == pytest.approx(0.6 + 1.200006)


def test_an_unknown_price_makes_the_total_null_and_is_named():
    spend(input_tokens=1_000)
    spend("claude-sonnet-4-5-turbo", input_tokens=1_000)
    total = ask("stats").as_json()
    assert (total["cost_usd"], total["known_cost_usd"]) == (None, 0.003)
    assert total["unpriced_models"] == ["claude-sonnet-4-5-turbo"]
    assert [group.cost_usd for group in ask("stats_by", "model")] == [0.003, None]


def test_a_subagent_counts_towards_its_session():
    session = ClaudeSession()
    child = session.subagent("Count", "Seven")
    save(session, child)
    assert ask("stats", session.id).output_tokens == 20
    assert ask("stats", f"agent-{child.agent_id}").output_tokens == 10
    assert [
        (group.key, group.output_tokens) for group in ask("stats_by", "session")
    ] == [(session.id, 20)]


def test_days_are_local_and_filters_apply():
    for hour, project in ((18, "/a"), (19, "/b")):
        start = datetime(2026, 12, 1, hour, 20, tzinfo=UTC)
        spend(options={"start": start, "cwd": project}, output_tokens=hour)
    os.environ["TZ"] = "IST-5:30"
    time.tzset()
    try:
        days = [(day.key, day.output_tokens) for day in ask("stats_by", "day")]
    finally:
        os.environ["TZ"] = "UTC"
        time.tzset()
    assert days == [("2026-12-01", 18), ("2026-12-02", 19)]
    later = Filters(since="2026-12-01T19:00:00.000Z")
    assert [group.key for group in ask("stats_by", "project", later)] == ["/b"]


def test_nonsensical_counts_do_not_stop_the_index():
    spend(input_tokens=10**30)
    assert len(ask("list")) == 1


def test_the_index_keeps_apart_every_context_that_has_its_own_price():
    assert {limit for limit, _ in prices.LONG_CONTEXT.values()} <= set(
        prices.CONTEXT_STEPS
    )
    assert prices.LONG_CONTEXT.keys() <= prices.PRICES.keys()
