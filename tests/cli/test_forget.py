"""`forget` reads an ID as the other commands do."""

from datetime import timedelta

import pytest

from tests.support.repositories import repository
from tests.support.transcripts import START, ClaudeSession


@pytest.mark.parametrize("folder", [".", "src"])
def test_latest_is_the_session_that_export_shows(cli, home, project, folder):
    (repository(project) / "src").mkdir()
    here = ClaudeSession("here", project)
    elsewhere = ClaudeSession("elsewhere", start=START + timedelta(days=1))
    for session in (here, elsewhere):
        session.turn("Fix the cart", "Fixed.")
        session.save(home / ".claude")
    shown = cli("export", "latest", "--format", "json", cwd=project / folder)
    assert shown.json()["id"] == "here"
    cli("forget", "latest", cwd=project / folder)
    assert [each["id"] for each in cli("list", "--json").json()] == ["elsewhere"]


def test_a_subagent_can_be_forgotten_alone(cli, home):
    session = ClaudeSession("parent")
    session.prompt("Fix the cart")
    child = session.subagent("Find the callers", "One.", agent_id="abc123")
    child.bash("grep -r total", "zebrafish.py")
    for each in (session, child):
        each.save(home / ".claude")
    cli("forget", "agent-abc")
    cli("index")
    listed = cli("list", "--subagents", "--json").json()
    assert [each["id"] for each in listed] == ["parent"]
    assert cli("search", "zebrafish", "--json").json() == []
    assert cli("export", "agent-abc123", check=False).returncode == 1
