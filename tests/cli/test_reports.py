"""amend, digest and the filters of reports."""

import json
from datetime import UTC, datetime, timedelta

from tests.support.hooks import HookedSession, context, faults, reports_of
from tests.support.repositories import git, repository
from tests.support.secrets import github_token
from tests.support.server import running_server
from tests.support.transcripts import ClaudeSession

COMMIT = "git commit -am 'Round totals once'"


def past(home, folder, request, days_ago, passes=True):
    start = datetime.now(UTC) - timedelta(days=days_ago, hours=1)
    session = ClaudeSession(f"{folder.name}-{days_ago}", folder, start)
    session.prompt(request)
    session.edit(folder / "cart.py", "max(prices)", "sum(prices)")
    failure = "FAILED test_cart.py::test_total - assert 3 == 6"
    session.bash("pytest", *(("1 passed",) if passes else (failure, 1)))
    session.reply("Done.")
    session.save(home / ".claude")
    return session


def test_an_amendment_reaches_every_copy_and_outlasts_the_task(project, cli, tmp_path):
    with running_server(tmp_path / "server") as server:
        cli("community", "join", server.url, "--token", server.token())
        session = HookedSession(project)
        session.prompt("Fix the rounding error in the cart total")
        session.edit("cart.py")
        session.run(COMMIT, "[main 1a2b3c4] Round totals once")
        session.stop()
        cli("sync")
        [first] = cli("reports", "--json").json()
        cli("solutions", "vote", first["id"], "up")
        title = f"Keep quokka cents {github_token()}"
        cli("amend", first["id"][:6], "--title", title, "--outcome", "FAILED")
        [shared] = server.solutions()
        assert shared.report["task_description"] == "Keep quokka cents [REDACTED]"
        assert shared.outcome == "failed"

    session.prompt("the cart total in cart.py also needs a test")
    session.edit("cart.py", "sum(prices)", "sum(prices, 0)")
    session.run("pytest", "1 passed")
    session.stop()
    session.end()
    [report] = [
        each
        for each in reports_of(project)
        if each["context"]["report_id"] == first["id"]
    ]
    assert report["task_description"] == "Keep quokka cents [REDACTED]"
    assert (report["context"]["outcome"], report["is_successful"]) == ("failed", False)
    [match] = cli("solutions", "search", "quokka cents", "--json").json()
    assert (match["solution"]["id"], match["solution"]["upvotes"]) == (first["id"], 1)


def test_an_amendment_outlasts_backfill_and_sends_nothing_new(
    home, project, cli, tmp_path
):
    written = past(home, project, "Fix the cart total", 2)
    with running_server(tmp_path / "server") as server:
        cli("community", "join", server.url, "--token", server.token())
        cli("backfill")
        cli("amend", "latest", "--title", "Sum the prices")
        written.turn("thanks", "Any time.")
        written.save(home / ".claude")
        cli("backfill")
        cli("sync")
        assert server.solutions() == []
    assert "# Sum the prices" in cli("report").stdout
    for wrong in ([], ["--title", " "], ["--outcome", "fine"]):
        assert cli("amend", "latest", *wrong, check=False).returncode == 2


def test_the_brief_tells_the_amended_outcome(project, cli):
    HookedSession(project).solve()
    cli("sync")
    cli("amend", "latest", "--outcome", "failed")
    assert "verified" not in context(HookedSession(project).start())


def test_reports_are_filtered_and_digested_by_day_and_repository(home, project, cli):
    billing = home / "billing"
    billing.mkdir()
    past(home, project, "Fix the cart total", 0)
    past(home, billing, "Add <b>invoice</b> numbers", 3)
    past(home, billing, "Add late fees", 9, passes=False)
    cli("backfill")

    def titles(*options):
        listed = cli("reports", "--json", *options).json()
        return [each["task_description"] for each in listed]

    assert titles() == ["Fix the cart total"]
    assert titles("--all", "--outcome", "failed") == ["Add late fees"]
    assert titles("--project", "BILL", "--since", "7d") == [
        "Add <b>invoice</b> numbers"
    ]
    assert titles("--outcome", "failed") == titles("--project", "nowhere") == []

    assert "invoice" not in cli("digest").stdout
    lines = cli("digest", "--since", "2w").stdout.splitlines()
    assert [line for line in lines if line.startswith(("###", "- ", "## U"))] == [
        f"### {project.name}",
        "- Fix the cart total (verified)",
        "### billing",
        "- Add &lt;b>invoice&lt;/b> numbers (verified)",
        "## Unfinished",
        "- Add late fees (billing, failed): `pytest` last failed: "
        "test_cart.py::test_total failed: assert 3 == 6",
    ]
    assert len(json.loads(cli("digest", "--since", "2w", "--json").stdout)) == 3


def test_a_branch_is_told_as_a_pull_request(project, cli):
    repository(project)
    git(project, "checkout", "-b", "fix/round")
    session = HookedSession(project)
    session.prompt("Large carts lose a cent")
    session.edit("cart.py", "round(line)", "floor(line * 100)")
    session.fail("pytest", "FAILED test_cart.py::test_total - assert 3 == 6")
    session.edit("cart.py", "floor(line * 100)", "line")
    session.run("pytest", "4 passed")
    session.run(COMMIT, "[fix/round 1a2b3c4] Round totals once")
    session.stop("The cent was lost because each line was rounded by itself.")
    running = HookedSession(project)
    running.prompt("Add a currency to prices")
    running.edit("prices.py")
    running.stop()
    story = cli("digest", "--branch").stdout
    sections = dict(part.split("\n\n", 1) for part in story.split("## ")[1:])
    assert list(sections) == ["What", "Why", "Proof", "Dead ends", "Unfinished"]
    assert "Round totals once" in sections["What"] and "`cart.py`" in sections["What"]
    assert "because each line" in sections["Why"]
    assert "run `pytest`: passes (4 passed)" in sections["Proof"]
    assert "floor" in sections["Dead ends"]
    assert sections["Unfinished"] == "- Add a currency to prices (in progress)\n"
    assert "No work" in cli("digest", "--branch", "main").stdout
    assert not faults()


def test_with_nothing_recorded_the_latest_report_is_said_to_be_missing(project, cli):
    for command in (["report"], ["amend", "latest", "--title", "Sum the prices"]):
        refusal = cli(*command, check=False)
        assert refusal.returncode == 1 and "no reports yet" in refusal.stderr


def test_a_rewound_task_keeps_its_title_and_is_no_proof_in_the_brief(
    home, project, cli
):
    written = ClaudeSession(cwd=project, start=datetime.now(UTC))
    written.turn("hi", "Hello.")
    fork = written.records[-1]["uuid"]
    for request, prompt_id in (("Cache the cart's prices", "first"), ("bye", "second")):
        first = len(written.records)
        written.prompt(request, prompt_id)
        written.records[first]["parentUuid"] = fork
        written.reply("Done.")
    session = HookedSession(
        project, written.id, transcript=written.save(home / ".claude")
    )
    session.prompt("Cache the cart's prices", "first")
    session.edit("cart.py")
    session.run("pytest", "1 passed")
    session.stop()
    session.prompt("bye", "second")
    session.stop()
    session.end()
    [report] = cli("reports", "--json").json()
    assert report["task_description"] == "Cache the cart's prices"
    assert report["outcome"] == "abandoned"
    assert "Outcome: abandoned" in context(HookedSession(project).start())
