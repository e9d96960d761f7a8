"""Past sessions become reports, once."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.make_history import write_corpus
from recorder.core import places
from recorder.history import indexing
from recorder.jobs import backfill
from recorder.jobs.compiling import solution_of
from recorder.library.solutions import open_library
from recorder.live.journal import open_journal
from recorder.reports.reading import diff_of, steps_of
from tests.support import secrets
from tests.support.hooks import HookedSession, faults
from tests.support.server import running_server
from tests.support.transcripts import ClaudeSession, CodexSession

REQUEST = "Fix the rounding error in the cart total"


def past_session(project, **options):
    session = ClaudeSession(cwd=project, **options)
    session.prompt(REQUEST)
    session.bash("pytest", "FAILED test_cart.py::test_total - assert 3 == 6", 1)
    session.edit(project / "cart.py", "max(prices)", "sum(prices)")
    session.bash("pytest", "1 passed")
    session.reply("Fixed.")
    return session


def outcomes(cli):
    return sorted(
        report["outcome"] for report in cli("reports", "--all", "--json").json()
    )


def test_it_fills_the_library_and_nothing_else(home, project, cli, tmp_path):
    claude = past_session(project)
    claude.save(home / ".claude")
    claude.fork().save(home / ".claude")
    codex = CodexSession(cwd=project)
    codex.turn("Write a Dockerfile for the search service", "Written.")
    codex.save(home / ".codex")
    with running_server(tmp_path / "server") as server:
        cli(
            "community",
            "join",
            server.url,
            "--token",
            server.token("member"),
            "--all-projects",
        )
        assert cli("backfill", "--json").json()["reports"] == 2
        assert cli("backfill", "--json").json()["reports"] == 0
        cli("sync")
        assert server.solutions() == []
    assert outcomes(cli) == ["unverified", "verified"]
    assert cli("solutions", "search", "cart total rounding error", "--json").json()
    assert not list(project.iterdir())


def test_a_session_that_grew_replaces_its_reports(home, project, cli):
    session = past_session(project)
    session.save(home / ".claude")
    cli("backfill")
    session.prompt("It still fails")
    session.bash("pytest", "FAILED test_cart.py::test_total", 1)
    session.reply("I see.")
    session.save(home / ".claude")
    cli("backfill")
    assert outcomes(cli) == ["failed"]
    assert cli("status", "--json").json()["library"] == 1


def test_of_a_resumed_session_only_the_unrecorded_part_is_taken(home, project, cli):
    past = past_session(project, start=datetime.now(UTC) - timedelta(hours=1))
    live = HookedSession(project, past.id, transcript=past.save(home / ".claude"))
    live.start("resume")
    live.prompt("Write a Dockerfile for the search service", "live")
    past.prompt("Write a Dockerfile for the search service", "live")
    past.reply("Written.")
    past.save(home / ".claude")
    live.stop()
    live.end()
    cli("backfill")
    assert outcomes(cli) == ["unverified", "verified"]


def test_workers_give_the_same_reports(home, cli, monkeypatch):
    write_corpus(home / ".claude", scale=0.004)
    cli("backfill")
    alone = cli("reports", "--all", "--json").json()
    monkeypatch.setenv("SESSION_RECORDER_HOME", str(home / "second-store"))
    monkeypatch.setattr("recorder.core.processes.SHARED_FROM", 0)
    indexing.catch_up()
    backfill.backfill()
    assert alone and cli("reports", "--all", "--json").json() == alone
    assert not faults()


def as_an_earlier_version_left_it(report_id):
    """Under another id and title, and without the keys that today's reports have."""
    with open_journal() as journal, open_library() as library:
        stored = journal.report(report_id)
        report = stored.report | {"task_description": "Implement the following quokka"}
        report["context"] = {"outcome": stored.outcome, "report_id": "01d"}
        old = stored._replace(id="01d", text=json.dumps(report))
        journal.database.execute("DELETE FROM reports")
        journal.database.execute("DELETE FROM facts WHERE name = 'backfilled'")
        journal.save_reports([old])
        library.remove(stored.id)
        library.put_many([solution_of(old)])
    (places.store() / "done/recompile").unlink(missing_ok=True)


@pytest.mark.parametrize("recorded_by", ["hooks", "backfill"])
def test_an_upgrade_replaces_old_reports_which_still_open(
    home, project, cli, recorded_by
):
    written = past_session(project, start=datetime.now(UTC) - timedelta(minutes=5))
    path = written.save(home / ".claude")
    if recorded_by == "hooks":
        session = HookedSession(project, written.id, transcript=path)
        session.start()
        session.solve(REQUEST)
        cli("note", "decision", "Keep the zebrafish", "--session", written.id)
    cli("backfill")
    as_an_earlier_version_left_it("latest")
    cli("solutions", "vote", "01d", "up")

    for _ in range(2):
        cli("sync")
        [new] = cli("reports", "--json").json()
        assert (new["task_description"], new["outcome"]) == (REQUEST, "verified")
        cli("backfill")
    assert ("zebrafish" in new["execution_plan"]) == (recorded_by == "hooks")
    if recorded_by == "hooks":
        [file] = places.store().glob("projects/*/reports/*")
        assert str(file) == new["path"]
        assert json.loads(file.read_text())["context"] == new["context"]
    assert "quokka" in cli("report", "01d").stdout
    assert cli("solutions", "show", "01d", "--json").json()["upvotes"] == 1
    assert cli("solutions", "search", "quokka", "--json").json() == []
    assert [each["id"] for each in cli("solutions", "list", "--json").json()] == [
        new["id"]
    ]
    assert not faults()


def test_a_chore_is_listed_but_not_in_the_library(home, project, cli):
    session = ClaudeSession(cwd=project)
    session.prompt("Commit and push the cart changes")
    session.bash("git commit -am 'Round totals once' && git push", "")
    session.reply("Pushed.")
    session.save(home / ".claude")
    cli("backfill")
    assert len(cli("reports", "--json").json()) == 1
    assert cli("solutions", "list", "--json").json() == []


def test_a_rewound_turn_is_no_proof(home, project, cli):
    session = ClaudeSession(cwd=project)
    session.turn("Where is the cart total rounded?", "In cart.py.")
    fork = session.records[-1]["uuid"]
    for new in ("floor(a)", "round(a, 2)"):
        first = len(session.records)
        session.prompt(REQUEST)
        session.records[first]["parentUuid"] = fork
        session.edit(project / "cart.py", "round(a)", new)
        if new == "floor(a)":
            session.bash("pytest", "1 passed")
        session.reply("Fixed.")
    session.save(home / ".claude")
    cli("backfill")
    reports = cli("reports", "--json").json()
    assert "verified" not in outcomes(cli)
    assert "floor" not in "".join(map(diff_of, reports))
    assert any(
        "floor" in step for each in reports for step in steps_of(each, "Dead end")
    )


def test_a_damaged_index_is_built_anew(home, project, store, cli):
    for _ in range(3):
        past_session(project).save(home / ".claude")
    cli("index")
    with closing(sqlite3.connect(store / "index.db")) as database, database:
        database.execute("UPDATE blocks SET data = zeroblob(40)")
    done = cli("backfill", "--json").json()
    assert done == {"sessions": 3, "reports": 3, "failures": 0}
    assert not faults()


def test_a_secret_learnt_on_resuming_leaves_the_past_reports(home, project, store, cli):
    value = secrets.fill("{a18}")[0].lower()
    past = past_session(project)
    past.reply(f"Fixed. The staging box answers to {value} again.")
    transcript = past.save(home / ".claude")
    cli("backfill")
    [report] = cli("reports", "--json").json()
    assert value in cli("report", report["id"]).stdout
    resumed = HookedSession(project, past.id, transcript=transcript)
    resumed.start("resume")
    resumed.prompt(f"It needs DB_PASSWORD={value}")
    for command in (["report"], ["solutions", "show"]):
        shown = cli(*command, report["id"]).stdout
        assert "staging box" in shown and value not in shown
    assert value.encode() not in (store / "library.db").read_bytes()
    assert not faults()
