"""Tokens are counted once, and cost what the client says that they do."""

import json
import os
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from recorder.history import prices
from recorder.history.sessions import Filters
from tests.support import rig
from tests.support.client import eventually
from tests.support.history import ask, save
from tests.support.transcripts import ClaudeSession, CodexSession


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
    spend("claude-haiku-5-5", input_tokens=100_000)
    spend("claude-haiku-5-5", input_tokens=100_002)
    assert ask("stats").cost_usd == pytest.approx(0.01 + 0.050001)


def test_an_unknown_price_leaves_the_known_part_and_is_named():
    spend(input_tokens=1_000)
    spend("claude-opus-4-99", input_tokens=1_000)
    total = ask("stats").as_json()
    assert (total["cost_usd"], total["known_cost_usd"]) == (0.003, 0.003)
    assert total["unpriced_models"] == ["claude-opus-4-99"]
    assert [group.cost_usd for group in ask("stats_by", "model")] == [0.003, None]


TOKENS = {"input_tokens": 1_000, "output_tokens": 700}
ADVICE = [
    {"type": "message", **TOKENS},
    {"type": "advisor_message", "model": "claude-fable-5", **TOKENS}
    | {"cache_read_input_tokens": 9_000, "cache_creation_input_tokens": 0},
]
USAGES = [
    {"cache_read_input_tokens": 150_000, "cache_creation_input_tokens": 5_000}
    | {"cache_creation": {"ephemeral_1h_input_tokens": 2_000}},
    {"speed": "fast", "cache_read_input_tokens": 250_000},
    {"inference_geo": "us", "server_tool_use": {"web_search_requests": 3}},
    {"iterations": ADVICE, "speed": "fast", "inference_geo": "us"},
    {"iterations": [{"type": "compaction", **TOKENS}, {"type": "message", **TOKENS}]},
]


@pytest.mark.parametrize(
    "model",
    ["opus", "claude-sonnet-4-5[1m]", "haiku", "us.anthropic.claude-opus-4-6-v1"],
)
def test_the_cost_is_the_real_clients_own(model, home, project):
    env = {"DISABLE_AUTO_COMPACT": "1"}
    with rig.Client(home, project, "--model", model, env=env) as claude:
        for usage in USAGES:
            reply = (
                rig.think("Hm.") + rig.say("Done.") + rig.spending(**TOKENS, **usage)
            )
            result = claude.turn("Go on", reply)
        # Until it leaves, the client writes no total that we could lean on.
        expected = pytest.approx(result["total_cost_usd"], abs=2e-6)
        assert eventually(lambda: ask("stats").cost_usd == expected, 20)

        task = rig.tool(
            "Agent", description="Count", prompt="Go", run_in_background=False
        )
        claude.turn("Delegate", task, rig.say("Seven."), rig.say("Seven."))
        result = claude.turn("/compact", rig.say("<summary>Counted.</summary>"))
    expected = pytest.approx(result["total_cost_usd"], abs=2e-6)
    assert [group.cost_usd for group in ask("stats_by", "session")] == [expected]
    assert ask("stats").cost_usd == expected

    if model == "opus":
        with rig.Client(home, project, "--continue", "--fork-session") as claude:
            claude.turn("Go on", rig.say("Done."))
            result = claude.turn("/compact", rig.say("<summary>Done.</summary>"))
        assert ask("stats").cost_usd == pytest.approx(
            result["total_cost_usd"], abs=2e-6
        )


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5"),
        ("us-gov.anthropic.claude-opus-5-6[1m]", "claude-opus-5-6"),
        (
            "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1",
            "claude-opus-4-6",
        ),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet"),
        ("claude-fable-5@default", "claude-fable-5"),
        ("claude-mythos-5-1", "claude-fable-5-1"),
        ("Claude-Haiku-4.5", "claude-haiku-4-5"),
        ("anthropic/claude-sonnet-5.6", "claude-sonnet-5-6"),
        ("databricks-claude-sonnet-4-5", "claude-sonnet-4-5"),
        ("databricks-gpt-5", "gpt-5"),
        ("anthropic--claude-4.5-opus", "claude-opus-4-5"),
        ("anthropic/claude-4.5-sonnet-20250929", "claude-sonnet-4-5"),
        ("openai.gpt-6.3-astra", "gpt-6.3-astra"),
        ("gpt-5.2-codex", "gpt-5.2"),
        ("models/gemini-3.8-flash", "gemini-3.8-flash"),
    ],
)
def test_every_spelling_has_its_models_price(spelling, name, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    price_of = prices.Prices().of
    price = price_of(prices.Terms(name), "2027-01-04")
    assert price and price_of(prices.Terms(spelling), "2027-01-04") == price


def test_a_model_that_only_bedrock_lists_has_a_price():
    spend("us.amazon.nova-pro-v1:0", input_tokens=1_000)
    assert ask("stats").cost_usd


def test_a_gateways_free_model_costs_nothing():
    for model in ("deepseek/deepseek-r1:free", "kimi-k2.5-free", "glm-4.7-free"):
        spend(model, input_tokens=1_000)
    total = ask("stats")
    assert (total.cost_usd, total.unpriced_models) == (0, set())


def test_a_model_on_the_users_own_machine_has_no_list_price():
    models = {"deepseek-r1:8b", "qwen2.5-coder:7b-instruct-q4_0", "phi4:latest"}
    for model in models:
        spend(model, input_tokens=1_000)
    assert ask("stats").unpriced_models == models


def test_codexs_priority_tier_costs_more():
    costs = []
    for tier in ("default", "priority"):
        session = CodexSession()
        session.event("thread_settings_applied", thread_settings={"service_tier": tier})
        session.turn("Go", "Gone")
        save(session)
        costs.append(ask("stats", session.id).cost_usd)
    assert costs[1] == pytest.approx(2.5 * costs[0]) and costs[0]


def test_a_response_has_the_price_of_its_day():
    for month in (2, 4):
        start = datetime(2026, month, 1, tzinfo=UTC)
        spend("claude-opus-4-6", {"start": start}, input_tokens=300_000)
    assert [day.cost_usd for day in ask("stats_by", "day")] == [3, 1.5]


def test_the_users_own_prices_hold_at_once(home, cli):
    spend("acme/Coder", input_tokens=1_000, cache_read_input_tokens=1_000)
    spend(input_tokens=1_000)
    assert "over $" in cli("stats").stdout
    own = {
        "coder": {"input": 2, "output": 9},
        "claude-sonnet-4-5": {"input": 0, "output": 0},
    }
    settings = home / ".claude/session-recorder.json"
    settings.write_text(json.dumps({"prices": own}))
    total = cli("stats", "--json").json()
    assert (total["cost_usd"], total["unpriced_models"]) == (0.004, [])
    settings.write_text(json.dumps({"prices": {"coder": {"input": "2"}}}))
    assert '"prices" must be like' in cli("stats", check=False).stderr


def test_list_prices_are_looked_up_once_and_again_after_damage(store):
    spend(input_tokens=1_000)
    ask("stats")
    for damage in (b"", b"[]", b"null"):
        (store / prices.KEPT).write_bytes(damage)
        assert ask("stats").cost_usd == 0.003
    command = [sys.executable, "-X", "importtime", "-m", "recorder", "stats"]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "recorder.history.prices" in imported and "genai_prices" not in imported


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
    from genai_prices.data import providers

    starts = {
        tier.start
        for provider in providers
        if provider.id in ("anthropic", "google", "openai")
        for model in provider.models
        for tier in getattr(model.get_prices(datetime.now(UTC)).input_mtok, "tiers", ())
    }
    assert starts and starts <= set(prices.CONTEXT_STEPS)
