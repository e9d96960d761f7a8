import json

import pytest

from tests.support.hooks import HookedSession, log_of, reports_of
from tests.support.programs import REPOSITORY

REQUEST = "Fix the rounding error in the cart total"


def test_notes_reach_the_log_and_the_report(project, cli):
    HookedSession(project).prompt(REQUEST)
    (project / "sub").mkdir()
    cli(
        "note", "Keep cents", "--reason", "floats drift", "--rejected", "Decimal=slower"
    )
    cli(
        "note", "step", "Migrated the prices", "--phase", "Migrate", cwd=project / "sub"
    )
    cli("done")
    cli("note", "finding", "Tax rounds twice", "--severity", "high")
    [decision] = log_of(project, "decision")
    assert decision["alternatives"] == [
        {"option": "Decimal", "rejected_reason": "slower"}
    ]
    [report] = reports_of(project)
    for text in ("floats drift", "Migrated the prices", "Tax rounds twice"):
        assert text in json.dumps(report)


def test_done_ends_the_session_that_ran_it(project, cli):
    first, second = HookedSession(project), HookedSession(project)
    first.prompt(REQUEST)
    second.prompt("Write a Dockerfile for the search service")
    cli("done", "--failed", env={"CLAUDE_CODE_SESSION_ID": first.id})
    [listed] = cli("reports", "--json").json()
    assert (listed["session_id"], listed["outcome"]) == (first.id, "failed")
    assert cli("report", listed["id"][:6], "--json").json() == reports_of(project)[0]
    assert REQUEST in cli("report").stdout
    cli("validate", listed["path"], REPOSITORY / "references/report-examples.json")


@pytest.mark.parametrize(
    "arguments",
    [["done"], ["note", "text"], ["note"], ["report"], ["validate", "absent.json"]],
)
def test_a_refusal_is_one_line(cli, arguments):
    result = cli(*arguments, check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)


@pytest.mark.parametrize("command", ["status", "reports", "brief", "prefs", "backfill"])
def test_a_new_user_gets_an_answer_in_both_forms(cli, command):
    assert cli(command).stdout.strip()
    assert isinstance(cli(command, "--json").json(), list | dict)


def test_a_typo_gets_a_suggestion(project, cli):
    HookedSession(project).prompt(REQUEST)
    assert "'status'" in cli("stauts", check=False).stderr
    assert '"decision"' in cli("note", "decison", "Keep cents", check=False).stderr
    assert not log_of(project, "decision")


def test_status_says_when_no_hook_has_fired(project, cli):
    assert "doctor" in cli("status").stdout
    HookedSession(project).start()
    assert "doctor" not in cli("status").stdout


def test_a_session_in_the_home_folder_is_not_every_projects(home, cli):
    HookedSession(home).prompt(REQUEST)
    assert cli("done", check=False).returncode == 1


def test_recent_briefs_name_their_sessions(project, cli):
    session = HookedSession(project)
    session.prompt(REQUEST)
    assert cli("brief", "--recent").stdout.startswith(f"Session {session.id[:8]}")


def test_an_argument_that_is_not_utf8_is_named(cli):
    assert "not valid utf-8" in cli("report", "\udce9", check=False).stderr
