"""What commands wrote is taken from git, and nobody else's work with it."""

import json
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from recorder.core import clock
from recorder.jobs import syncing
from recorder.live.journal import open_journal
from tests.support import secrets
from tests.support import server as servers
from tests.support.hooks import HookedSession, bytes_under, faults, reports_of
from tests.support.inbox import deliver
from tests.support.repositories import git, repository
from tests.support.transcripts import ClaudeSession

server = servers.server

FILES = {
    "cart.py": "import tax\n\ntotal = max(prices)\n",
    "notes.py": "reminder = None\n",
    "tax.py": "rate = 19\n",
}


@pytest.fixture
def shop(project):
    return repository(project, files=FILES)


def begin(folder, request="Fix the total of the cart", **options):
    session = HookedSession(folder, **options)
    session.prompt(request)
    return session


def run(session, command, script=None, **fields):
    """`script` is what the command really does."""
    subprocess.run(script or command, shell=True, cwd=session.project, check=True)
    session.fire(
        "PostToolUse",
        tool_name="Bash",
        tool_input={"command": command},
        tool_use_id=str(time.time_ns()),
        **fields,
    )


def edit(session, name, old, new):
    path = session.project / name
    path.write_text(path.read_text().replace(old, new))
    session.edit(name, old, new)


def ended(session):
    """The lines that the session's report adds and removes."""
    session.stop()
    session.end()
    assert not faults()
    [report] = (
        each
        for each in reports_of(session.project)
        if each["context"]["session_id"] == session.id
    )
    diffs = (each for each in report["artifacts"] if each.get("format") == "diff")
    lines = "".join(each["content"] for each in diffs).splitlines()
    return sorted(line for line in lines if line[0] in "+-" and line[1] != line[0])


def test_the_diff_and_why_have_what_commands_wrote(shop, home, store, cli):
    (shop / "cart.py").write_text(FILES["cart.py"] + "earlier = 'by the user'\n")
    written = ClaudeSession(cwd=shop, start=datetime.now(UTC) - timedelta(minutes=1))
    written.prompt("Fix the total of the cart")
    written.bash("./generate")
    session = begin(shop, id=written.id, transcript=written.save(home / ".claude"))
    (shop / "notes.py").write_text("reminder = 'typed meanwhile'\n")
    run(session, "sed -i s/max/sum/ cart.py")
    edit(session, "tax.py", "rate = 19", "rate=20")
    run(session, "ruff format .", "echo 'rate = 20' > tax.py")
    token = secrets.github_token()
    made = f"echo 'schema = generated()' > schema.py; echo A=zebra{token} > .env"
    run(session, "./generate", f"{made}; echo 'push({token})' > push.py")
    assert ended(session) == [
        "+push([REDACTED])",
        "+rate = 20",
        "+schema = generated()",
        "+total = sum(prices)",
        "-rate = 19",
        "-total = max(prices)",
    ]
    assert token.encode() not in bytes_under(store)
    for place in ("cart.py:3", "schema.py:1", "schema.py"):
        [origin] = cli("why", place, "--json").json()
        assert origin["request"] == "Fix the total of the cart" and origin["report_id"]
    for place in ("cart.py:1", "cart.py:4", "notes.py:1", "notes.py"):
        assert cli("why", place, "--json").json() == []


def test_nobody_elses_lines_are_claimed(shop):
    git(shop, "checkout", "-qb", "teammate")
    (shop / "theirs.py").write_text("teammate = 1\n")
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "Theirs")
    git(shop, "checkout", "-q", "-")
    session, other = begin(shop), begin(shop, "Raise the tax")
    session.stop()
    (shop / "cart.py").write_text("# between two turns\n" + FILES["cart.py"])
    session.prompt("go on")
    edit(other, "tax.py", "19", "20")
    formats = "git merge -q teammate; sed -i s/max/sum/ cart.py; sed -i s/20/21/ tax.py"
    run(session, "git merge teammate && make format", formats)
    run(session, "pytest", "echo 'typed = 1' >> notes.py")
    (shop / "thought.py").write_text("typed_as_the_model_thought = 1\n")
    time.sleep(1.1)
    run(session, "./generate", "true", duration_ms=5)
    assert ended(session) == ["+total = sum(prices)", "-total = max(prices)"]


def test_a_command_that_still_runs_at_a_look_keeps_its_lines(project):
    api = repository(project, files={"api/tax.py": "rate = 19\n"}) / "api"
    session = begin(api)
    session.stop()
    session.prompt_id = "second"
    deliver(session.payload("UserPromptSubmit", prompt="go on"), api)
    time.sleep(0.02)
    (api / "tax.py").write_text("rate = 20\n")
    syncing.sync()
    run(session, "./generate", "true")
    assert ended(session) == ["+rate = 20", "-rate = 19"]
    assert reports_of(api)[0]["context"]["files"] == ["api/tax.py"]


def test_a_flood_of_files_is_passed_over_after_the_first_look(shop, store):
    for number in range(1_200):
        (folder := shop / f"da[ta]/{number % 30}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").touch()
    session = begin(shop)
    [last] = store.glob("baselines/*/last.json")
    assert json.loads(last.read_text())["skipped"] == ["da[ta]/"]
    run(session, "./generate", "echo 'rate = 20' | tee tax.py > 'da[ta]/0/0.txt'")
    assert ended(session) == ["+rate = 20", "-rate = 19"]


def test_a_community_gets_what_git_shows_to_be_this_repositorys(
    shop, home, cli, server
):
    repository(home / "other")
    (home / "Documents").mkdir()
    (shop / "letter.sh").write_text("echo Dear Sir > ~/Documents/letter.txt\n")
    cli("community", "join", server.url, "--token", server.token())
    for request, command, script in (
        ("Add the walrus package", "npm install walrus", "echo walrus >> tax.py"),
        ("Sync the zebrafish", "make sync", "echo a | tee -a ../other/a.py >> tax.py"),
        ("Write to the zebrafish", "sh letter.sh", "sh letter.sh; echo a >> tax.py"),
        (
            "Count the zebrafish",
            "./count",
            "echo 3 > a.log; head -c9 /dev/zero > a.pyc",
        ),
    ):
        session = begin(shop, request)
        run(session, command, script)
        ended(session)
    cli("sync")
    [solution] = server.solutions()
    assert "+walrus" in str(solution.report)


def test_data_that_a_program_writes_out_is_named_without_its_lines(project):
    shop = repository(project, files=FILES | {"visits.tsv": "none\n"})
    session = begin(shop)
    outputs = "visits.tsv patients.csv out/result.json dump.sql letter.md listing"
    script = f"mkdir out; echo Marchetti | tee {outputs}; echo 'rate = 20' > tax.py"
    run(session, "python export.py", f"{script}; git add out")
    assert ended(session) == ["+rate = 20", "-rate = 19"]
    [report] = reports_of(shop)
    assert "patients.csv" in report["context"]["files"]
    assert "Marchetti" not in json.dumps(report)


def test_a_turn_from_before_an_upgrade_is_no_aside(shop, cli, server):
    cli("community", "join", server.url, "--token", server.token())
    session = begin(shop)
    edit(session, "cart.py", "max", "sum")
    session.stop()
    with open_journal() as journal:
        as_upgraded = journal.session(session.id)
        as_upgraded.reach.clear()
        journal.save(as_upgraded)
    session.prompt("go on")
    edit(session, "cart.py", "import tax", "import taxes")
    ended(session)
    cli("sync")
    [solution] = server.solutions()
    assert "Fix the total of the cart" in solution.report["execution_plan"]


def diverged(shop, theirs, ours):
    """Each script makes one commit: on the branch `teammate`, and on the current one."""
    for branch, script in (("-bteammate", theirs), ("-", ours)):
        git(shop, "checkout", "-q", branch)
        subprocess.run(script, shell=True, cwd=shop, check=True)
        git(shop, "add", "-A")
        git(shop, "commit", "-qm", "Work")
    git(shop, "config", "user.name", "dev")
    git(shop, "config", "user.email", "dev@example.com")
    # Git dates a move by whole seconds.
    time.sleep(1)


def test_an_open_conflict_hides_no_other_change(shop):
    diverged(shop, "mv cart.py basket.py", "mv cart.py trolley.py")
    subprocess.run(["git", "merge", "teammate"], cwd=shop, capture_output=True)
    session = begin(shop)
    run(session, "sed -i s/19/20/ tax.py")
    assert ended(session) == ["+rate = 20", "-rate = 19"]


@pytest.mark.parametrize("verb", ["merge", "cherry-pick"])
def test_what_an_unfinished_merge_brought_is_not_claimed(shop, verb):
    diverged(shop, "echo theirs = 1 | tee theirs.py > cart.py", "echo a > cart.py")
    session = begin(shop)
    script = f"git {verb} teammate; sed -i s/19/20/ tax.py"
    run(session, f"git {verb} teammate; make format", script)
    assert ended(session) == ["+rate = 20", "-rate = 19"]


def test_a_conflict_that_a_command_settles_later_has_its_lines(shop):
    diverged(shop, "echo theirs > cart.py", "echo ours > cart.py")
    subprocess.run(["git", "merge", "teammate"], cwd=shop, capture_output=True)
    session = begin(shop)
    run(session, "./generate", "echo both > cart.py")
    assert "+both" in ended(session)


def test_a_commands_lines_outlast_a_rebase(shop):
    diverged(shop, "echo theirs = 1 > theirs.py", "echo a > cart.py")
    session = begin(shop)
    run(session, "./generate", "sed -i s/19/20/ tax.py")
    run(session, "git commit -qam Tax && git rebase -q teammate")
    assert ended(session) == ["+rate = 20", "-rate = 19"]


def test_the_turns_own_stash_is_no_merge_of_other_work(shop):
    diverged(shop, "echo theirs = 1 > theirs.py", "echo a > cart.py")
    session = begin(shop)
    edit(session, "tax.py", "19", " 20")
    script = "git stash -q && git stash pop -q"
    run(session, "git stash && pytest; git stash pop", script)
    run(session, "ruff format .", "sed -i 's/  / /' tax.py")
    assert ended(session) == ["+rate = 20", "-rate = 19"]


@pytest.mark.parametrize("command", ["mv old new", "git mv old new"])
def test_a_moved_folder_loses_no_lines(project, command):
    shop = repository(project, files={"old/cart.py": "total = 6\n"})
    session = begin(shop)
    run(session, command)
    run(session, "touch later.txt")
    assert ended(session) == []
    assert "--- a/old/cart.py\\n+++ b/new/cart.py" in json.dumps(reports_of(shop))


def test_a_file_that_git_comes_to_ignore_is_not_deleted(shop):
    (shop / "local.py").write_text("host = 'Marchetti'\nport = 1\n")
    session = begin(shop)
    edit(session, "local.py", "port = 1", "port = 2")
    run(
        session,
        "ruff format . && echo local.py > .gitignore",
        "echo local.py > .gitignore",
    )
    assert ended(session) == ["+port = 2", "-port = 1"]


def test_the_users_edit_is_not_taken_for_that_of_a_quick_command(shop, store):
    session = begin(shop)
    session.stop()
    [last] = store.glob("baselines/*/last.json")
    a_while_ago = clock.timestamp(time.time() - 60)
    last.write_text(json.dumps(json.loads(last.read_text()) | {"ts": a_while_ago}))
    (shop / "tax.py").write_text("rate = 19\nowner = 'Marchetti'\n")
    session.prompt_id = "second"
    deliver(session.payload("UserPromptSubmit", prompt="go on"), shop)
    time.sleep(0.02)
    (shop / "tax.py").write_text("rate = 20\nowner = 'Marchetti'\n")
    syncing.sync()
    run(session, "./generate", "true")
    assert ended(session) == []
    assert reports_of(shop)[0]["context"]["files"] == ["tax.py"]
