"""The server starts at once, speaks the protocol, and says what was wrong with a call."""

import re
import sys
from pathlib import Path

import anyio
import mcp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.core.events import OWN_TOOLS, own_tool
from recorder.mcp.tools import page_of
from tests.support.history import index, save
from tests.support.mcp import COMMAND, connected
from tests.support.programs import REPOSITORY
from tests.support.transcripts import ClaudeSession


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1e3


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="it reads /proc")
def test_the_sdk_is_loaded_by_the_first_call_and_lists_the_same_tools(project):
    with connected(project) as client:
        before = client.request("tools/list")["result"]["tools"]
        assert client.request("ping")["result"] == {}
        assert "pydantic" not in Path(f"/proc/{client.process.pid}/maps").read_text()
        assert "Nothing" in client.call("search", query="walrus")
        assert client.request("tools/list")["result"]["tools"] == before
        assert megabytes(client.process) < 100
    assert tuple(tool["name"] for tool in before) == OWN_TOOLS


def test_the_tools_are_there_while_a_first_session_sets_us_up(project, store):
    command = [REPOSITORY / "hooks/command", "mcp"]
    with connected(project, command, SESSION_RECORDER_PYTHON=sys.executable) as client:
        assert len(client.request("tools/list")["result"]["tools"]) == len(OWN_TOOLS)
        assert "Try again in a minute" in client.call("why", fails=True, file="a.py")
        (store / "runtime").mkdir(parents=True)
        (store / "runtime/python").write_text(f"{sys.executable}\n")
        assert "Nothing" in client.call("search", query="walrus")


def test_the_official_client_is_served(project, home):
    async def ask():
        server = mcp.StdioServerParameters(
            command=COMMAND[0], args=COMMAND[1:], cwd=project, env={"HOME": str(home)}
        )
        async with mcp.Client(server) as client:
            return await client.call_tool("why", {"file": "cart.py"})

    assert "No recorded session" in anyio.run(ask).content[0].text


def test_a_bad_call_or_a_damaged_store_says_what_to_do(project, store):
    session = ClaudeSession(cwd=project)
    session.turn("Feed the walrus", "Fed.")
    save(session)
    index()
    (project / "cart.py").write_text("total = 0\n")
    mistakes = [
        ("search", {}, "`query` is missing"),
        ("search", {"q": "walrus"}, "takes query, page"),
        ("search", {"query": ["walrus"]}, "must be text"),
        ("search", {"query": "walrus", "page": 0}, "from 1 on"),
        ("search", {"query": "walrus", "page": "7"}, "no page 7"),
        ("read", {"id": "../../etc"}, "Take an id from `search`"),
        ("read", {"id": f"{session.id}@99"}, "ends at @1"),
        ("why", {"file": "cart.py", "line": 2}, "lines 1 to 1"),
        ("note", {"text": "Use sum"}, "not being recorded"),
        ("forget", {}, "Use search, read, why, note"),
    ]
    with connected(project) as client:
        for tool, arguments, advice in mistakes:
            assert advice in client.call(tool, fails=True, **arguments)
        client.process.stdin.write("not JSON\n")
        for name in ("index.db", "recording.db", "library.db"):
            (store / name).write_bytes(b"garbage" * 1_000)
        assert "Feed the walrus" in client.call("search", query="walrus", page=None)


@given(st.lists(st.text() | st.sampled_from(["🙂" * 3_000, "a\n" * 900]), min_size=1))
def test_pages_are_bounded_and_lose_nothing(passages):
    passages = [f"x{passage}" for passage in passages]
    pages = [page_of(passages, 1)]
    while pages[-1].endswith(f"page={len(pages) + 1}."):
        pages.append(page_of(passages, len(pages) + 1))
    assert all(len(page.encode("utf-16-le")) <= 8_000 for page in pages)
    quoted = "".join(
        line for page in pages for line in page.splitlines()[2:] if line[0] == ">"
    )
    assert re.sub(r"\W", "", quoted) == re.sub(r"\W", "", "".join(passages))


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("mcp__plugin_session-recorder_memory__search", "search"),
        ("mcp__session_recorder__read", "read"),
        ("mcp_session-recorder_why", "why"),
        ("session-recorder_note", "note"),
        ("session-recorder-search", "search"),
        ("mcp__memory__search", ""),
        ("mcp__screen-recorder__read", ""),
    ],
)
def test_our_tools_are_known_under_each_agents_name(name, tool):
    assert own_tool(name) == tool
