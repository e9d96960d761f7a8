"""Clients, servers and databases of the last release, which git's history has."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.support.programs import REPOSITORY, need
from tests.support.server import a_fix, a_report, running_server
from tests.support.transcripts import ClaudeSession

RELEASE = "7ea1949"


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """The command that runs it."""
    folder = tmp_path_factory.mktemp("release")
    export = [need("git"), "archive", RELEASE, "recorder", "references"]
    archive = subprocess.run(export, cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout has no history")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    start = f"import sys; sys.path.insert(0, {str(folder)!r})"
    return [
        sys.executable,
        "-Ic",
        f"{start}; from recorder.cli.main import main; main()",
    ]


def test_its_database_is_upgraded_and_each_client_works_with_each_server(
    earlier, database_url, tmp_path, cli, project
):
    def old(*arguments):
        return subprocess.check_output(
            [*earlier, *map(str, arguments)],
            cwd=project,
            env={"HOME": str(tmp_path / "earlier-home")},
            stdin=subprocess.DEVNULL,
            text=True,
        )

    def token(name):
        return old("token", "create", name, "--database", database_url).strip()

    ada, lost, ben = map(token, ("ada", "ben", "ben"))
    context = {"report_id": "r1", "repository": "shop", "known_fixes": [a_fix("a")]}
    report = a_report("Deploy the Redis cache", context=context)
    with running_server(tmp_path, database_url, program=earlier) as server:
        id = server.submit(ada, report)
        for voter, vote in ((ada, "upvote"), (lost, "upvote"), (ben, "downvote")):
            server.data("POST", f"/api/solutions/{id}/feedback", voter, {"type": vote})
        cli("community", "join", server.url, "--token", ben)
        assert "+2 -1" in cli("solutions", "search", "deploy redis cache").stdout
        assert cli("community", "withdrawals", "--json").json() == []

        server.stop()
        server.program = None
        server.start()
        [found] = cli("solutions", "search", "depl", "--author", "ada", "--json").json()
        counts = {"id": id, "upvotes": 1, "downvotes": 1, "author": "ada", "date": ""}
        assert found["solution"] == report | counts
        assert len(server.data("GET", "/api/fixes?repository=shop", ben)) == 1

        old("community", "join", server.url, "--token", lost)
        assert id in old("solutions", "search", "deploy redis cache")
        assert "+2 -0" in old("solutions", "vote", id, "up")
        (project / "own.json").write_text(json.dumps(a_report("Tidy the logs", "r2")))
        old("solutions", "add", "own.json")
        for step, count in (("submit", 2), ("withdraw", 1), ("submit", 2)):
            old("community", step, "r2")
            assert len(server.solutions()) == count


def test_what_it_queued_meets_todays_checks_and_what_it_sent_is_not_doubled(
    earlier, tmp_path, cli, project, home
):
    def old(*arguments):
        done = subprocess.run(
            [*earlier, *arguments],
            cwd=project,
            input="",
            capture_output=True,
            text=True,
        )
        return done.stdout

    words = ["sent", "withdrawn", "queued", "zebrafish"]
    for month, word in enumerate(words, 1):
        session = ClaudeSession(cwd=project, start=datetime(2026, month, 1, tzinfo=UTC))
        session.prompt(f"Add the {word} total to the cart")
        folder = home / "taxes" if word == "zebrafish" else project
        session.edit(str(folder / "cart.py"), "old", "new")
        session.reply("Done.")
        if word == "queued":
            session.prompt("Also, help me word a letter about my zebrafish")
            session.reply("Dear boss, about my zebrafish.")
        session.save(home / ".claude")
    old("backfill")
    listed = json.loads(old("reports", "--json"))
    ids = {
        word: each["id"]
        for each in listed
        for word in words
        if f"{word} t" in str(each)
    }
    with running_server(tmp_path) as server:
        old("community", "join", server.url, "--token", server.token())
        old("community", "submit", ids["sent"], ids["withdrawn"])
        old("community", "withdraw", ids["withdrawn"])
        server.stop()
        old("community", "submit", ids["queued"], ids["zebrafish"])
        server.start()

        cli("sync")
        assert len(server.solutions()) == 1
        assert cli("community", "status", "--json").json()["held"] == 2
        for options in ([], ["--all", "--yes"]):
            cli("community", "submit", *options)
            shared = [solution.report for solution in server.solutions()]
            titles = sorted(report["task_description"].split()[2] for report in shared)
            assert titles == ["queued", "sent"] and "zebrafish" not in str(shared)
