import json
import os
import pty
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from recorder.community import asking, outbox
from recorder.core import clock
from recorder.library.solutions import open_library
from recorder.live import ledger
from recorder.live.journal import StoredReport, open_journal
from tests.support import scripted_server as scripts
from tests.support import server as servers
from tests.support.hooks import HookedSession, bytes_under, context
from tests.support.server import a_fix, a_report
from tests.support.solutions import put
from tests.support.transcripts import ClaudeSession

server = servers.server
scripted = scripts.scripted


def store_report(project, id, title, finished_at="", **facts):
    """As backfill does: in the journal, and not in the outbox."""
    fields = dict.fromkeys(StoredReport._fields, "")
    place = {"project": str(project), "project_key": str(project)}
    text = json.dumps(a_report(title, context={"report_id": id, **facts}))
    own = {"id": id, "task": 1, "text": text, "finished_at": finished_at}
    with open_journal() as journal:
        journal.save_reports([StoredReport(**fields | place | own)])


def past_session(folder, month, *turns):
    """Each turn is a prompt, and the file that it edited, if any."""
    session = ClaudeSession(cwd=folder, start=datetime(2026, month, 1, 12, tzinfo=UTC))
    for number, (prompt, path) in enumerate(turns):
        session.prompt(prompt)
        if path:
            session.edit(str(folder / path), f"old{number}", f"new{number}")
        session.reply("Done." if path else "Dear boss, about my zebrafish.")
    return session


def sent_text(server):
    return json.dumps([solution.report for solution in server.solutions()]).lower()


def titles(server):
    return [solution.report["task_description"] for solution in server.solutions()]


def test_join_review_submit_withdraw_and_leave(cli, server, project, store):
    token = server.token()
    store_report(project, "old1", f"An earlier task in {project}/a.py")
    joined = cli("community", "join", server.url, "--token", token, "--review")
    assert "What will be sent" in joined.stdout and str(project) in joined.stdout
    assert joined.stderr == ""
    assert (store / "community.db").stat().st_mode & 0o777 == 0o600
    assert list(project.iterdir()) == []

    new = "A new task, with a title that is too long for its column"
    outbox.queue_report(project, a_report(new, "new1"), clock.now())
    status = cli("community", "status")
    assert "1 held" in status.stdout and f"{new[:49]}…" in status.stdout
    preview = cli("community", "submit", "--dry-run").json()
    cli("community", "submit", input="n\n")
    assert titles(server) == []
    assert cli("community", "submit").json() == preview
    assert [solution.report for solution in server.solutions()] == [preview]

    cli("community", "submit", "old")
    assert titles(server) == ["An earlier task in a.py", new]
    cli("community", "withdraw", server.solutions()[0].id[:8])
    cli("community", "withdraw", "new1")
    assert titles(server) == []
    assert "--yes" in cli("community", "submit", "latest", check=False).stderr
    cli("community", "submit", "latest", "--yes")
    assert titles(server) == ["An earlier task in a.py"]

    assert token not in cli("community", "status", "--json").stdout + joined.stdout
    assert server.url in cli("community", "leave").stdout
    assert cli("community", "status", "--json").json()["joined"] is False
    assert token.encode() not in (store / "community.db").read_bytes()


def test_a_new_server_is_seeded_from_the_repositorys_history(
    cli, server, project, home
):
    cli("community", "join", server.url, "--token", server.token("ada"))
    assert "backfill" in cli("community", "submit", "--all").stdout
    for month, word in enumerate(["oldest", "junk", "regretted", "newest"], 1):
        session = past_session(project, month, (f"Add the {word} total", "cart.py"))
        session.save(home / ".claude")
    chore = past_session(project, 5)
    chore.prompt("Commit and push")
    chore.bash("git commit -am Totals && git push")
    chore.save(home / ".claude")
    other = past_session(home / "private", 5, ("Add a private total", "cart.py"))
    other.save(home / ".claude")
    cli("backfill")
    ids = {
        each["task_description"].split()[-2]: each["id"]
        for each in cli("reports", "--json").json()
        if each["task_description"].endswith(" total")
    }

    def shared():
        return [title.split()[-2] for title in titles(server)]

    recent = ["community", "submit", "--all", "--since", "2026-02-01"]
    preview = cli(*recent, input="n\n").stdout
    assert "junk" in preview and "oldest" not in preview
    assert "--yes" in cli(*recent, check=False).stderr and shared() == []
    cli(*recent, input="y\n")
    assert shared() == ["newest", "regretted", "junk"]

    junk = server.solutions()[-1].id
    server.data("DELETE", f"/api/solutions/{junk}", server.token("lead", admin=True))
    cli("community", "withdraw", ids["regretted"])
    again = cli("community", "submit", "--all", "--yes")
    assert f"Left out {ids['junk']}" in again.stderr
    assert shared() == ["newest", "oldest"]
    assert server.solutions()[1].date.startswith("2026-01-01T12:00:0")
    assert "by lead" in cli("community", "submit", ids["junk"], check=False).stderr


LETTER = "Also, help me word a letter about my zebrafish"


def test_of_past_sessions_no_side_turn_leaves_and_no_work_elsewhere(
    cli, server, project, home
):
    fix, more = ("Fix the cart total", "cart.py"), ("Round it too", "cart.py")
    elsewhere = ("Rewrite the zebrafish importer", home / "taxes/importer.py")
    past_session(project, 1, fix, more, (LETTER, "")).save(home / ".claude")
    past_session(project, 2, elsewhere).save(home / ".claude")
    research = past_session(project, 3)
    research.prompt("Find out why my zebrafish leave was refused")
    research.tool("Read", {"file_path": str(home / "leave.txt")}, "Refused")
    research.reply("The form came too late.")
    research.save(home / ".claude")
    cli("backfill")
    cli("community", "join", server.url, "--token", server.token())
    reports = cli("reports", "--json").json()
    assert len(reports) == 3
    assert "zebrafish" in cli("report", reports[-1]["id"], "--json").stdout

    for chosen in (["--all", "--yes"], [reports[-1]["id"]]):
        cli("community", "submit", *chosen)
        [title] = titles(server)
        assert title.startswith("Fix the cart total")
        assert "zebrafish" not in sent_text(server)
    cli("amend", reports[-1]["id"], "--title", "Sum the cart")
    assert titles(server) == ["Sum the cart"] and "zebrafish" not in sent_text(server)


def test_a_model_cannot_send(cli, scripted, project):
    scripted.join(project)
    store_report(project, "old1", "A task")
    env = {"CLAUDE_CODE_SESSION_ID": "running"}
    result = cli("community", "submit", "old1", "--yes", env=env, check=False)
    assert "terminal of your own" in result.stderr and result.returncode == 1
    assert scripted.requests == [] and outbox.overview(project)["outbox"] == []


def test_a_task_that_changed_another_folder_leaves_only_by_its_id(
    cli, server, project, home
):
    cli("community", "join", server.url, "--token", server.token(), "--review")
    HookedSession(project).solve()
    strayed = HookedSession(project)
    strayed.prompt("Rewrite the importer of my tax return")
    strayed.edit("importer.py")
    strayed.edit(home / "taxes/importer.py")
    strayed.stop()
    strayed.prompt(LETTER)
    strayed.stop("Dear boss, about my zebrafish.")
    strayed.end()
    assert "only by ID: 1" in cli("community", "submit").stderr
    cli("community", "submit", "--all", "--yes")
    [title] = titles(server)
    assert "cart total" in title
    [held] = [each for each in outbox.rows_of("report") if each["state"] == "held"]
    assert "zebrafish" in cli("report", held["id"], "--json").stdout
    cli("community", "submit", held["id"])
    assert "importer" in sent_text(server) and "zebrafish" not in sent_text(server)


def test_an_offer_that_is_withdrawn_on_its_way_is_never_told(
    cli, server, project, store
):
    title, ada = "Fix the rounding error in the zebra total", server.token("ada")
    id = server.submit(ada, a_report(title))
    cli("community", "join", server.url, "--token", server.token("ben"))
    session = HookedSession(project)
    session.prompt("The zebra total has a rounding error, please fix it")
    session.tool("Read", file_path=str(project / "cart.py"))
    assert b"by ada" in bytes_under(store / "mail")
    server.data("DELETE", f"/api/solutions/{id}", ada)
    cli("sync")
    assert context(session.tool("Read", file_path=str(project / "tax.py"))) == ""
    assert title.encode() not in bytes_under(store)


def test_an_admin_withdraws_by_command_and_it_leaves_the_machine(
    cli, server, project, store
):
    facts = {"repository_id": "f00d", "known_fixes": [a_fix("a"), a_fix("b")]}
    id = server.submit(server.token("ada"), a_report("Junk zebra", context=facts))
    cli("community", "join", server.url, "--token", server.token("lead"))
    first, _ = asking.fixes(project, "f00d")
    assert first == ("a" * 16, "ada", id, first.date, a_fix("a"))
    outbox.queue_vote(project, server.url, first.id, True, "use")
    about = {"subject": id, "title": "Junk zebra", "server": server.url}
    with open_journal() as journal:
        for waiting in (False, True):
            ledger.record(journal, "one", "offer", "A zebra", waiting=waiting, **about)
    assert "or an admin" in cli("community", "withdraw", id, check=False).stderr

    cli("token", "create", "Lead", "--admin", "--database", server.database)
    cli("sync")
    assert outbox.overview(project)["outbox"][0]["state"] == "sent"
    assert f"Fix {first.id}" in cli("solutions", "show", id).stdout
    cli("community", "withdraw", first.id)
    assert [fix.id for fix in asking.fixes(project, "f00d")] == ["b" * 16]
    cli("community", "withdraw", id)
    assert asking.fixes(project, "f00d") == []
    log = cli("community", "withdrawals", "--json").json()
    assert [(each["kind"], each["withdrawn_by"]) for each in log] == [
        ("report", "lead"),
        ("fix", "lead"),
    ]
    assert b"zebra" in (store / "recording.db").read_bytes()
    cli("sync")
    for folder in (store, server.log.parent):
        assert not any(b"zebra" in path.read_bytes() for path in folder.glob("*.db*"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--token", "wrong"], "does not accept"),
        (["--token", "two\r\nHeader: lines"], "no token"),
        ([], "--token"),
    ],
)
def test_join_refuses_a_bad_token_in_one_line(cli, scripted, project, options, cause):
    scripted.answer = scripts.error(401)
    result = cli("community", "join", scripted.url, *options, check=False)
    assert result.returncode == 1
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert outbox.overview(project)["joined"] is False


def test_a_server_that_is_down_can_be_joined_with_a_piped_token(cli, scripted, project):
    scripted.answer = scripts.drop
    result = cli("community", "join", scripted.url, "--token", "-", input="piped\r\n")
    assert "unchecked" in result.stderr
    assert scripted.requests[0].headers["Authorization"] == "Bearer piped"
    store_report(project, "old1", "A task")
    result = cli("community", "submit", "old1", check=False)
    assert result.returncode == 1 and "stays queued" in result.stderr


def test_naming_a_report_does_not_lend_it_another_projects_consent(
    cli, scripted, project, home
):
    scripted.join(project)
    store_report(home / "private", "old1", "Private work")
    result = cli("community", "submit", "old1", check=False)
    assert "private has not joined" in result.stderr
    assert scripted.requests == []


def test_a_report_that_was_added_to_the_library_can_be_named(cli, scripted, project):
    scripted.join(project)
    with open_library() as library:
        put(library, "added1", a_report())
    shown = cli("community", "submit", "added").json()
    assert (
        shown == json.loads(scripted.requests[0].body) == a_report(report_id="added1")
    )


def test_at_a_terminal_submit_asks_and_enter_means_no(scripted, project):
    scripted.join(project)
    store_report(project, "old1", "A task")
    command = [sys.executable, "-I", "-m", "recorder", "community", "submit", "old1"]
    keyboard, terminal = pty.openpty()
    for answer, sent in ((b"\n", 0), (b"y\n", 1)):
        os.write(keyboard, answer)
        subprocess.run(command, cwd=project, stdin=terminal, check=True, timeout=60)
        assert len(scripted.requests) == sent
    os.close(keyboard)
    os.close(terminal)


def test_a_report_is_withdrawn_from_the_server_that_is_joined_now(
    cli, server, scripted, project
):
    token = server.token()
    for id in ("moved", "twice"):
        store_report(project, id, f"The {id} task")
    cli("community", "join", server.url, "--token", token)
    cli("community", "submit", "moved", "twice")
    scripted.join(project)
    cli("community", "submit", "twice")
    cli("community", "join", server.url, "--token", token)
    cli("community", "withdraw", "twice")
    assert titles(server) == ["The moved task"]
    new_address = server.url.replace("127.0.0.1", "localhost")
    cli("community", "join", new_address, "--token", token)
    cli("community", "withdraw", "moved")
    assert titles(server) == []


def test_joining_for_all_projects_leaves_a_project_its_own_server(
    cli, server, scripted, project
):
    scripted.join(project)
    cli("community", "join", server.url, "--token", server.token(), "--all-projects")
    assert cli("community", "status", "--json").json()["server"] == scripted.url
