"""The redactor removes secrets whole, and leaves the rest as it was."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.redaction import rules
from recorder.redaction.redactor import LOOKAHEAD, REDACTED, Redactor
from tests.support.secret_cases import ORDINARY, SECRETS, cases
from tests.support.secrets import fill, github_token, survives

redactor = Redactor()
redact = redactor.redact
RULES = [*rules.TOKENS, *rules.PLACED, *rules.NAMED]
PIECES = [
    *["password", "token", "key", "API_KEY", "=", ": ", " ", "\n", '"', "'", "\\", "@"],
    *[
        "://",
        ":",
        "&",
        ";",
        "(",
        ")",
        "hunter22",
        "<private>",
        "</private>",
        "密码",
        "é",
    ],
    *["Bearer ", "Cookie: a=", "mysql -p", "--", REDACTED, github_token()],
]
tangles = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def test_each_rule_removes_its_own_sample():
    for rule in RULES:
        text, parts = fill(rule.sample)
        clean = redact(text, kinds := Counter())
        assert kinds and not survives(parts, clean), (text, clean)


def test_secrets_are_removed_in_every_known_context():
    for case in cases(SECRETS):
        for seed in range(3):
            text, parts = fill(case, seed)
            assert not survives(parts, redact(text)), text


def test_code_prose_ids_and_stand_ins_are_unchanged():
    for case in cases(ORDINARY):
        text = fill(case)[0]
        assert redact(text) == text


@pytest.mark.parametrize(
    "case",
    [
        "postgres://app:{secret}@db:5432/shop?sslmode=require",
        "curl -H 'Authorization: Bearer {token}' localhost",
        "https://example.com/a?page=2&token={token}&sort=name",
        "Server=db;Password={secret};Encrypt=true",
        '{"user": "app", "password": "{secret}", "port": 1}',
        r'"{\"password\":\"{secret}\",\"port\":1}"',
        "<password>{secret}</password>",
        "Set-Cookie: sid={token}; Path=/",
        "mysql -u root -p{secret} shop",
        "数据库密码是{secret}，请连接",
    ],
)
def test_only_the_value_goes(case):
    text, [secret] = fill(case)
    assert redact(text) == text.replace(secret, REDACTED)


@pytest.mark.parametrize(
    "secret", ["x9;k(2L<m,'q", "a&b=c#7", "Tr0ub4dor&3", "q" * 999]
)
def test_a_value_in_an_env_file_may_hold_any_sign(secret):
    assert (
        redact(f"A=1\nDB_PASSWORD={secret}\nB=2") == f"A=1\nDB_PASSWORD={REDACTED}\nB=2"
    )


def test_the_text_after_a_cut_off_key_stays():
    key = fill("-----BEGIN {u3} PRIVATE KEY-----\n{b64}\n{b64}")[0]
    assert redact(f"{key}\n\nWhy does it fail?") == f"{REDACTED}\n\nWhy does it fail?"


def test_private_tags_nest_and_an_open_one_hides_the_rest():
    assert (
        redact("a <private>b <private>c</private> d</private> e") == f"a {REDACTED} e"
    )
    assert (
        redact("a <Private>b</PRIVATE> c <private>d\ne") == f"a {REDACTED} c {REDACTED}"
    )


def test_a_secret_is_found_after_a_long_run_of_names():
    assert "hunter22" not in redact("key=" * 5000 + "password=hunter22")


@given(tangles)
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@given(st.text(), st.text())
def test_a_token_is_removed_from_any_text(before, after):
    assert not survives([github_token()[4:]], redact(before + github_token() + after))


@given(tangles, st.integers(0, 80))
def test_shortening_gives_a_beginning_of_the_redacted_text(text, limit):
    short = redactor.shorten(text, limit)
    assert len(short) <= limit
    assert redact(text).startswith(short.removesuffix("…"))


def test_shortening_never_shows_a_secret_that_its_window_cut():
    for padding in range(2 * LOOKAHEAD + 40, 2 * LOOKAHEAD + 80):
        text = f"<private>{'x' * padding}</private> {github_token()} end"
        assert redactor.shorten(text, 100) == f"{REDACTED} {REDACTED} end"


def test_json_loses_the_values_of_secret_keys_at_any_depth():
    value = {
        "login": [{"password": "swordfish", "pin": 4417, "max_tokens": 4096}],
        "env": [{"name": "DB_PASSWORD", "value": "swordfish"}],
        "args": ["--password", "swordfish", "--user", "app"],
        github_token(): (github_token(1), None, True),
    }
    assert redactor.redact_json(value) == {
        "login": [{"password": REDACTED, "pin": REDACTED, "max_tokens": 4096}],
        "env": [{"name": "DB_PASSWORD", "value": REDACTED}],
        "args": ["--password", REDACTED, "--user", "app"],
        REDACTED: [REDACTED, None, True],
    }
    assert "swordfish" in json.dumps(value)


def test_each_secret_is_counted_once_by_kind():
    text = f"{github_token()} and {github_token(1)} at redis://:hunter22@cache"
    redact(text, kinds := Counter())
    assert kinds == {"github": 2, "URL password": 1}
