"""What the Markdown shows, and how templates change it."""

import sys
from tempfile import TemporaryFile

import pytest

from recorder.agents.transcript import Transcript
from recorder.core.errors import RecorderError
from recorder.core.events import Prompt, Reply, Thinking, ToolCall
from recorder.history.exporting import Selection
from recorder.history.markdown import blocks, document
from recorder.redaction.exits import Exit
from recorder.redaction.redactor import Redactor
from tests.support.secrets import github_token

TIME = "2026-12-01T09:00:01.000Z"
EVENTS = [
    Prompt(text="Fix the cart", ts=TIME, branch="main"),
    Thinking(text="Perhaps rounding"),
    ToolCall(call_id="1", name="Bash", input={"command": "pytest"}, output="1 failed"),
    ToolCall(
        call_id="2", name="Write", input={"file_path": "a.py", "content": "x = 1"}
    ),
    ToolCall(call_id="3", name="mcp__my-shop__deploy", input={"items": ["api"]}),
    Reply(text="Fixed.", branch="fix"),
]


def render(events=EVENTS, template="default", tools_dir=None):
    transcript = Transcript(
        id="s1",
        agent="claude",
        project="/home/user/shop",
        started_at=TIME,
        events=events,
    )
    selection = Selection(thinking=True, branches=True)
    page = document.Document(
        transcript=transcript, selection=selection, cleaner=Exit("file", Redactor())
    )
    with TemporaryFile() as file:
        page.write(file, str(template), tools_dir)
        file.seek(0)
        return file.read().decode()


@pytest.fixture
def template(tmp_path):
    def write(source, name="own.tmpl"):
        (tmp_path / "templates").mkdir(exist_ok=True)
        path = tmp_path / "templates" / name
        path.write_bytes(source.encode())
        return path

    return write


def test_the_default_shows_everything_in_order():
    text = render()
    expected = [
        *[
            "# Session Transcript: shop",
            "Branch: `main`",
            "## User _09:00:01_",
            "## Claude",
        ],
        *["<summary>Thinking", "```bash\npytest", "<summary>Tool Result", "1 failed"],
        *[
            "```python\nx = 1",
            "mcp__my-shop__deploy",
            '"api"',
            "Branch: `fix`",
            "Fixed.",
        ],
    ]
    places = [text.index(part) for part in expected]
    assert places == sorted(places)


def test_brief_leaves_out_thinking_code_and_results():
    text = render(template="brief")
    assert "`pytest`" in text and "Fixed." in text
    assert not any(part in text for part in ("rounding", "x = 1", "1 failed"))


@pytest.mark.parametrize(
    "odd", [None, 7, "<b>", ["<b>"], [{"options": 1}], {"a": None}]
)
def test_every_built_in_tool_takes_any_input(odd):
    fields = (
        "command file_path content edits todos questions findings plan prompt offset"
    )
    calls = [
        ToolCall(
            call_id=name,
            name=name.removeprefix("tool_"),
            input=dict.fromkeys(fields.split(), odd),
        )
        for name in blocks.built_in_tools()
    ]
    assert render(calls).count("**Tool: ") == len(calls)


def test_long_inputs_are_cut_after_redaction():
    content = "x " * 240 + github_token() + " y" * 100
    text = render([ToolCall(call_id="1", name="Write", input={"content": content})])
    assert "ghp_" not in text and "…" in text and "y " * 20 not in text


def test_colour_codes_neither_hide_a_secret_nor_reach_the_file():
    output = f"ghp_\x1b[1m{github_token()[4:]}\x1b[0m \x07\x9b"
    text = render([ToolCall(call_id="1", name="Bash", output=output)])
    assert "[REDACTED]" in text and text.replace("\n", "").isprintable()


def test_two_processes_write_what_one_would(monkeypatch):
    events = [*EVENTS, Prompt(text="No", status="rewound")] * 5
    alone = render(events)
    monkeypatch.setattr("recorder.core.processes.SHARED_FROM", 2)
    assert render(events) == alone


def test_later_layers_win_and_the_rest_is_inherited(template):
    base = template(
        "\ufeff{% macro loud(text) %}{{ text | upper }}{% endmacro %}\r\n"
        "{% block user %}# {{ loud(content) }}{{ mdBr }}{{ ucEllip }}{% endblock %}\r\n"
        "{% block tool_bash %}base {{ Input.command }}{% endblock %}",
        "../base.md.j2",
    )
    tools = template(
        "{% block tool_bash %}{{ super() }} and mine{% endblock %}", "bash.jinja"
    ).parent
    template("Deployed {{ Input.items | join }}", "Deploy.TMPL")
    text = render(template=base, tools_dir=tools)
    for part in (
        "# FIX THE CART  …",
        "base pytest and mine",
        "Deployed api",
        "x = 1",
        "Fixed.",
    ):
        assert part in text


def test_an_empty_block_hides_a_tool_with_its_result(template):
    text = render(template=template("{% block tool_bash %} {% endblock %}"))
    assert "pytest" not in text and "1 failed" not in text and "x = 1" in text


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\n{% block user %}{% if %}{% endblock %}", "Expected an expression"),
        ('\n{{define "user" -}}{{.Content}}{{end}}', "Go template"),
        ("{% block user %}\n{{ Contnet }}{% endblock %}", "has no Contnet"),
        ("\n{% block asistant %}{% endblock %}", "is no block"),
        ("{% block user %}\n{{ Content | shout }}{% endblock %}", "shout"),
        ("{% block user %}\n{{ 1 // 0 }}{% endblock %}", "by zero"),
        ("{% block user %}\n{{ Content.__class__.mro() }}{% endblock %}", "unsafe"),
        ("{% block user %}\n{% include '/etc/passwd' %}{% endblock %}", "no loader"),
    ],
)
def test_a_broken_template_is_named_with_its_line(template, source, cause):
    path = template(source)
    with pytest.raises(RecorderError, match=cause) as raised:
        render(template=path)
    assert str(raised.value).startswith(f"{path}:2: ")


@pytest.mark.parametrize(
    "body",
    [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{{ 9 ** (9**9) }}",
        "{{ Content * 1000000 }}",
        "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
        pytest.param(
            "{{ Content | center(2000000000) | length }}",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="no memory limit"),
        ),
    ],
)
def test_a_template_cannot_spend_without_limit(template, monkeypatch, body):
    monkeypatch.setattr(document, "SECONDS", 1)
    path = template(f"{{% block user %}}{body}{{% endblock %}}")
    with pytest.raises(RecorderError, match=str(path)):
        render(template=path)


def test_a_missing_field_may_have_the_name_of_a_method(template):
    path = template(
        "{% block tool_bash %}"
        "<{% for item in Input.items %}{{ item }}{% endfor %}{{ Input.values }}>"
        "{% for key, value in Input.items() %}{{ key }}={{ Input.get(key) }}{% endfor %}"
        "{% endblock %}"
    )
    assert "<>command=pytest" in render(template=path)
    with pytest.raises(RecorderError, match="unsafe"):
        render(
            template=template("{% block tool_bash %}{{ Input.clear() }}{% endblock %}")
        )
