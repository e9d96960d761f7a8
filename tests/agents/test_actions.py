"""A call's action says what it does, whatever a model put into its input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.agents import registry
from recorder.agents.codex.tools import from_change, translate
from recorder.agents.patches import calls_in
from recorder.agents.paths import is_excluded
from recorder.agents.registry import action_of
from recorder.core.actions import Hunk, lines_of
from recorder.core.errors import RecorderError
from recorder.core.events import ToolCall
from recorder.store.projects import settings_for
from tests.support.repositories import repository

VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["lines", "question", "options"]), inner)
    ),
    max_leaves=4,
)
NAMES = "command file_path edits todos questions answers structuredPatch task findings"
FIELDS = st.dictionaries(st.sampled_from(NAMES.split()), VALUES)
TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-c\n"])).map("".join)


@pytest.mark.parametrize("agent", registry.NAMES)
@given(FIELDS, FIELDS)
def test_any_input_has_an_action(agent, input, response):
    for name in [*registry.module(agent, "tools").READERS, "mcp__shop__order"]:
        call = ToolCall(
            agent=agent, call_id="", name=name, input=input, response=response
        )
        assert isinstance(action_of(call).target, str)


@given(TEXTS, TEXTS)
def test_a_hunk_gives_back_both_sides_and_adds_only_what_differs(old, new):
    hunk = Hunk.between(f"first\n{old}last\n", f"first\n{new}last\n")
    assert (hunk.old, hunk.new) == (f"first\n{old}last\n", f"first\n{new}last\n")
    assert sum(line[0] == "+" for line in hunk.lines) <= len(lines_of(new))


def test_a_patch_has_line_numbers_only_where_codex_recorded_them():
    [asked] = calls_in("*** Update File: cart.py\n@@ def total\n-a\n+b\n", "/shop")
    done = from_change("/shop/cart.py", {"unified_diff": "@@ -40,1 +42,1 @@\n-a\n+b\n"})
    hunks = [action_of(call).hunks[0] for call in (asked, done)]
    assert [(hunk.old_start, hunk.new_start) for hunk in hunks] == [
        (None, None),
        (40, 42),
    ]


def test_a_patch_says_what_it_renames_deletes_and_creates():
    patch = (
        "*** Update File: a.py\n*** Move to: b.py\n*** Delete File: c.py\n"
        "*** Add File: d.py\n+new\n"
    )
    edits = map(action_of, calls_in(patch, "/shop"))
    assert [(edit.change, edit.old_path, edit.path) for edit in edits] == [
        ("rename", "/shop/a.py", "/shop/b.py"),
        ("delete", "", "/shop/c.py"),
        ("create", "", "/shop/d.py"),
    ]


@pytest.mark.parametrize(
    ("agent", "name", "input"),
    [
        (
            "gemini",
            "run_shell_command",
            {"command": "cat terms", "dir_path": "../shop-shy"},
        ),
        ("opencode", "bash", {"command": "cat terms", "workdir": "HOME/shop-shy"}),
        ("codex", "exec_command", {"cmd": "cat terms", "workdir": "HOME/shop-shy"}),
        ("claude", "Bash", {"command": "cd .. && cat shop-shy/terms"}),
        (
            "claude",
            "Bash",
            {"command": f"echo {'long ' * 300}; cat HOME/shop-shy/terms"},
        ),
    ],
)
def test_a_command_in_a_repository_that_excludes_itself_is_excluded(
    home, project, agent, name, input
):
    shy = repository(
        home / "shop-shy", files={".claude/session-recorder.json": '{"exclude": ["."]}'}
    )
    input = {key: text.replace("HOME", str(shy.parent)) for key, text in input.items()}
    call = ToolCall(call_id="", name=name, input=input)
    if agent == "codex":
        [call] = translate(name, input, str(project))
    assert is_excluded(call.replaced(agent=agent), str(project), settings_for(project))


def test_an_unknown_agents_call_is_not_read_as_anothers():
    with pytest.raises(RecorderError, match="aider"):
        action_of(ToolCall(agent="aider", call_id="", name="Bash"))


@pytest.mark.parametrize("fields", [{"name": "x"}, {"call_id": "", "nme": "x"}])
def test_an_event_refuses_missing_and_unknown_fields(fields):
    with pytest.raises(TypeError):
        ToolCall(**fields)
