from hypothesis import given
from hypothesis import strategies as st

from recorder.agents.claude.tools import READERS
from recorder.core.events import ToolCall
from recorder.pages.links import Links
from recorder.pages.rendering import render
from recorder.store.known_secrets import exit_to
from recorder.viewer.session_pages import ToolView
from tests.support.secrets import fill, github_token

KEYS = st.sampled_from(
    [
        *(
            "command",
            "file_path",
            "content",
            "edits",
            "old_string",
            "new_string",
            "plan",
        ),
        *("todos", "status", "questions", "question", "options", "label", "answers"),
        *("structuredPatch", "lines", "oldStart", "prompt"),
    ]
)
VALUES = st.recursive(
    st.none() | st.integers(-2, 2) | st.sampled_from(["", "a", "+<script>", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=8,
)
FIELDS = st.dictionaries(KEYS, VALUES, max_size=5)


def view(name, input, **fields):
    return ToolView(
        ToolCall(call_id="", name=name, input=input, **fields), exit_to("page"), "/a"
    )


def body(tool):
    return render("call", links=Links(), tool=tool, repository="")


@given(st.sampled_from([*READERS, "New"]), FIELDS, FIELDS)
def test_whatever_a_model_sends_is_shown_as_text(name, input, response):
    tool = view(name, input, response=response)
    assert isinstance(tool.target, str)
    assert "<script>" not in body(tool)


def test_a_patch_keeps_its_line_numbers():
    hunk = {"oldStart": 7, "newStart": 9, "lines": [" a", "-b", "+c", "+d"]}
    tool = view("Edit", {"file_path": "/a/b.txt"}, response={"structuredPatch": [hunk]})
    assert list(tool.diff.lines(*tool.diff.hunks)) == [
        ("same", 9, "a"),
        ("removed", 8, "b"),
        ("added", 10, "c"),
        ("added", 11, "d"),
    ]
    assert (tool.target, tool.diff.changed("+"), tool.diff.changed("-")) == (
        "b.txt",
        2,
        1,
    )


def test_a_key_over_several_lines_of_a_diff_is_removed():
    label = "RSA PRIVATE KEY"
    key, rows = fill(
        f"-----BEGIN {label}-----\n{{b64}}\n{{b64}}\n-----END {label}-----"
    )
    hunk = {"lines": [f"+{line}" for line in key.splitlines()]}
    html = body(
        view("Edit", {"file_path": "a.py"}, response={"structuredPatch": [hunk]})
    )
    assert "REDACTED" in html
    assert not any(row[:20] in html for row in rows)


def test_a_key_that_replaces_another_is_a_change_without_line_numbers():
    label = "RSA PRIVATE KEY"
    key, rows = fill(
        f"-----BEGIN {label}-----\n{{b64}}\n{{b64}}\n-----END {label}-----"
    )
    first, one, two, last = key.splitlines()
    lines = [f" {first}", f"-{one}", f"+{one[::-1]}", f" {two}", f" {last}", " end"]
    hunk = {"oldStart": 5, "newStart": 5, "lines": lines}
    tool = view("Edit", {"file_path": "a"}, response={"structuredPatch": [hunk]})
    assert (tool.diff.changed("+"), tool.diff.changed("-")) == (1, 1)
    assert {line.number for line in tool.diff.lines(*tool.diff.hunks)} == {None}
    assert not any(row[:20] in body(tool) for row in rows)


def test_a_secret_is_removed_before_it_is_cut_or_uncoloured():
    token = github_token()
    tool = view(
        "Bash",
        {"command": f"{'x' * 220} {token}"},
        output=f"{token[:10]}\x1b[1m{token[10:]}",
    )
    assert token[:12] not in tool.target + body(tool)


def test_a_question_shows_the_option_that_was_chosen():
    asked = {"question": "Which?", "options": [{"label": "Redis"}, {"label": "Red"}]}
    answers = {"answers": {"Which?": "Redis"}}
    html = body(view("AskUserQuestion", {"questions": [asked]}, response=answers))
    assert '<li class="completed">Redis' in html
    assert "<li>Red " in html


def test_tests_that_fail_behind_a_pipe_are_marked_but_a_log_that_is_read_is_not():
    output = "FAILED tests/test_a.py::test_b\n1 failed in 0.1s"
    assert view("Bash", {"command": "pytest | tail"}, output=output).result == "failed"
    assert view("Bash", {"command": "cat log | tail"}, output=output).result == "ok"
