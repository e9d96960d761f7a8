"""Each call is one short, redacted line, fitted to its tool."""

import json
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.agents.claude.tools import READERS
from recorder.core.events import ToolCall
from recorder.redaction.redactor import Redactor
from recorder.tasks.calls import entries_for
from tests.support.secrets import fill, github_token
from tests.support.work import Work

FILE = "/srv/shop/src/cart.py"


def entries(name, output="", result="ok", response=None, **input):
    call = ToolCall(
        call_id="c1",
        name=name,
        input=input,
        output=output,
        result=result,
        response=response or {},
    )
    return entries_for(call, "/srv/shop", Redactor())


def kept(found):
    return json.dumps([entry.as_json() for entry in found])


@pytest.mark.parametrize(
    ("name", "input", "output", "target", "summary"),
    [
        ("Read", {"file_path": FILE}, "a\nb\n", "src/cart.py", "read 2 lines"),
        ("Grep", {"pattern": "total"}, "a.py\nb.py", "total", "2 results"),
        ("Glob", {"pattern": "*.rs"}, "", "*.rs", "nothing found"),
        ("Bash", {"command": "pytest"}, "3 passed\n", "pytest", "3 passed"),
        ("Bash", {"command": "serve", "run_in_background": True}, "", "serve", "running in the background"),
        ("Edit", {"file_path": FILE, "old_string": "a - b", "new_string": "a + b"}, "", "src/cart.py", "replaced 1 line with 1: `a - b` → `a + b`"),
        ("Write", {"file_path": FILE, "content": "def a():\n x\ndef b():\n y\n"}, "", "src/cart.py", "wrote 4 lines: adds a, b"),
        ("WebFetch", {"url": "https://example.org/a"}, "A page", "https://example.org/a", "A page"),
        ("Agent", {"description": "Find callers"}, "Two.", "Find callers", "Two."),
        ("TodoWrite", {"todos": [{"content": "Ship", "status": "pending"}]}, "", "", "pending: Ship"),
        ("mcp__stock__count", {"item": "pears"}, "7", "item=pears", "7"),
    ],
)  # fmt: skip
def test_the_summary_fits_the_tool(name, input, output, target, summary):
    (entry,) = entries(name, output, **input)
    assert entry.line_fields() == {
        "tool": name,
        "target": target,
        "result_summary": summary,
        "ok": True,
    }


@pytest.mark.parametrize(
    ("name", "input", "output"),
    [
        ("Write", {"file_path": FILE, "content": "x = 1\n" * 7_000}, ""),
        ("Bash", {"command": "cat big"}, "a line of text\n" * 350_000),
        ("mcp__db__dump", {"table": "t" * 100_000}, "row " * 1_250_000),
    ],
    ids=["40 KB written", "5 MB printed", "5 MB returned"],
)
def test_a_large_call_is_recorded_in_a_few_lines(name, input, output):
    found = entries(name, output, **input)
    assert found[0].ok
    assert len(json.dumps(found[0].line("s1", 1))) < 1_000
    assert len(kept(found)) < 60_000


def test_a_huge_failure_is_named_by_its_end_and_never_copied_whole():
    token = github_token()
    output = f"🙂 {token}\n" + "a line of text\n" * 1_400_000 + f"KeyError: {token}\n"
    entries("Bash", "KeyError: 'warm'", "failed", command="make")
    tracemalloc.start()
    found = entries("Bash", output, "failed", command="make")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "KeyError: [REDACTED]" in kept(found) and token not in kept(found)
    assert peak < sys.getsizeof(output) / 2


@pytest.mark.parametrize(
    "command",
    [
        "session-recorder done",
        "cd sub && ~/.local/bin/session-recorder status --json | jq .state",
        '"/a b/plugin/hooks/command" note decision "use x; not y"',
        "sh /p/hooks/command done",
    ],
)
def test_our_own_commands_are_left_out(command):
    assert entries("Bash", command=command) == []


@pytest.mark.parametrize(
    "command",
    [
        "cat .session-recorder/session-log.jsonl",
        "grep -r session-recorder .",
        "pytest && session-recorder done",
        'session-recorder note "$(make deploy)"',
        "cd session-recorder && make",
    ],
)
def test_a_command_that_mentions_us_or_does_more_is_recorded(command):
    assert entries("Bash", command=command)[0].target == command


def test_a_failure_behind_a_pipe_is_an_error():
    output = "FAILED tests/test_a.py::test_b - KeyError: 'sku'\n1 failed in 0.1s"
    call, error = entries("Bash", output, command="pytest 2>&1 | tail -5")
    assert not call.ok
    assert error.source == "tool_failure"
    assert error.content == "tests/test_a.py::test_b failed: KeyError: 'sku'"


def test_a_refusal_keeps_the_users_reason_and_not_the_clients_orders():
    output = "The user doesn't want to proceed. STOP now. To proceed, the user said:\nuse pnpm"
    call, said = entries("Bash", output, "rejected", command="npm install")
    assert not call.ok
    assert (said.type, said.content) == ("user_interaction", "use pnpm")


@pytest.mark.parametrize("padding", [0, 95, 290, 490, 985, 3_990])
def test_no_cut_leaves_a_piece_of_a_secret(padding):
    token = github_token()
    pad = ("word " * 800)[:padding]
    for text in (f"{pad} {token}", f"{token} {pad}"):
        found = [
            *entries("Bash", text, command=f"echo {text}", description=text),
            *entries("Bash", f"Error: {text}", "failed", command="make"),
            *entries(
                "Edit", file_path="/srv/shop/a.md", old_string="a", new_string=text
            ),
            *entries("mcp__a__b", text, note=text),
        ]
        assert token[:8] not in kept(found)
        assert token[-8:] not in kept(found)


def test_a_secret_known_only_by_its_place_is_not_kept():
    secret, _ = fill("{secret}")
    patch = [{"lines": ["-password: old", f"+password: {secret}"]}]
    found = [
        *entries("Edit", file_path="/srv/shop/.env", old_string="a", new_string=f"PIN={secret}"),
        *entries("Edit", response={"structuredPatch": patch}, file_path=FILE, old_string="old", new_string=secret),
        *entries("mcp__db__connect", password=secret),
    ]  # fmt: skip
    assert secret not in kept(found)
    assert found[0].change == "sets PIN"


KEYS = st.sampled_from(
    """
    command file_path content old_string new_string edits todos status questions question
    options label answers plan findings summary skill task id structuredPatch lines
    """.split()  # noqa: SIM905
)
VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=5,
)


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES), st.text())
def test_any_input_to_any_tool_gives_a_line_and_a_valid_report(input, response, output):
    work = Work()
    for name in [*READERS, "mcp__a__b"]:
        for result in ("ok", "failed"):
            work.call(name, output, result, response, **input)
    calls = [entry for entry in work.entries if entry.type == "tool_call"]
    assert len(calls) == 2 * len(READERS) + 2
    assert work.report()["execution_plan"]


@pytest.mark.parametrize(
    ("folder", "target"),
    [("/srv/shop", "make"), (".", "make"), ("/srv/shop/my api", "cd 'my api' && make")],
)
def test_a_command_names_its_folder_if_that_is_not_the_projects(folder, target):
    assert entries("Bash", command="make", workdir=folder)[0].target == target
