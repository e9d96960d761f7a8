"""Nothing crosses between repositories, or to a community, unless the user said so."""

import json
from datetime import UTC, datetime

import pytest
import zstandard

from tests.support import rig, scripted_server
from tests.support import server as servers
from tests.support.client import User
from tests.support.hooks import (
    HookedSession,
    bytes_under,
    context,
    faults,
)
from tests.support.mcp import connected
from tests.support.repositories import clone, repository, worktree
from tests.support.transcripts import ClaudeSession

scripted, server = scripted_server.scripted, servers.server

REQUEST = "Fix the zebrafish rounding error in the cart total"
SIMILAR = "The cart total has a rounding error, please fix it"
ERROR = "FATAL: the schema of db.zebrafish.internal is out of date, so no test can run"
REMEDY = "./scripts/migrate zebrafish"
FILES = {"cart.py": "total = max(prices)\n"}


def work_for_a_client(folder, home):
    """A report, a transcript, an edited line and a fix, all of which name the client."""
    written = ClaudeSession(cwd=folder, start=datetime.now(UTC))
    written.prompt(REQUEST)
    written.edit(str(folder / "cart.py"), "max(prices)", "sum(zebrafish)")
    written.reply("The zebrafish total is now a sum.")
    session = HookedSession(
        folder, written.id, transcript=written.save(home / ".claude")
    )
    session.start()
    session.prompt(REQUEST)
    session.fail("pytest", ERROR)
    session.run(REMEDY)
    session.run("pytest", "1 passed")
    session.edit("cart.py", new="sum(zebrafish)")
    session.run("pytest", "1 passed")
    session.stop("The zebrafish total is now a sum.")
    session.end()
    return session


def told_in(folder, **environment):
    """What each way of telling gives a new session that meets the same problem."""
    session = HookedSession(folder, env=environment)
    told = {"brief": context(session.start())}
    session.prompt(SIMILAR)
    reading = {"file_path": str(folder / "cart.py")}
    told["offer"] = "".join(context(session.tool("Read", **reading)) for _ in range(7))
    told["fix"] = context(session.fail("pytest", ERROR))
    session.end()
    with connected(folder) as client:
        told["search"] = client.call("search", query="rounding total")
    return {way for way, text in told.items() if "zebrafish" in text}


ALL_WAYS = {"brief", "offer", "fix", "search"}


def test_a_repositorys_memory_is_its_own(home, cli):
    alpha = repository(home / "clients/alpha", files=FILES)
    beta = clone(alpha, home / "clients/beta")
    session = work_for_a_client(alpha, home)
    assert told_in(beta) == set()
    [report] = cli("reports", "--json", cwd=alpha).json()
    with connected(beta) as client:
        for id in (report["id"], session.id):
            assert "zebrafish" not in client.call("read", id=id, fails=True)
    assert cli("search", "zebrafish", "--json", cwd=beta).json()

    moved = alpha.rename(home / "clients/renamed")
    assert told_in(clone(moved, alpha)) == set()
    assert told_in(worktree(moved, home / "hotfix")) == ALL_WAYS
    assert not faults()


def test_share_memory_joins_repositories_but_a_script_is_told_nothing(home, cli):
    web, api = (repository(home / "acme" / name, files=FILES) for name in ("a", "b"))
    work_for_a_client(web, home)
    settings = home / ".claude/session-recorder.json"
    settings.write_text('{"share_memory": ["~/acme/*"]}')
    script = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
    assert told_in(web, **script) == {"search"}
    HookedSession(web, env=script).solve("Triage ticket 4711 about the walrus")
    assert "walrus" not in context(HookedSession(web).start())
    assert told_in(api) == ALL_WAYS
    settings.write_text('{"tell_scripted_runs": true}')
    assert "zebrafish" in context(HookedSession(web, env=script).start())


def test_forget_and_uninstall_reach_all_that_we_store(home, store, cli):
    shop = repository(home / "alpha", files=FILES)
    session = work_for_a_client(shop, home)
    assert told_in(shop) == ALL_WAYS
    waiting = HookedSession(shop)
    waiting.prompt(SIMILAR)
    waiting.tool("Read", file_path=str(shop / "cart.py"))
    second = work_for_a_client(shop, home)
    cli("share", session.id, cwd=shop)
    cli("forget", session.id, second.id, cwd=shop)
    holders = [
        path.name
        for path in store.rglob("*")
        if path.is_file() and b"zebrafish total" in content_of(path)
    ]
    assert not holders and REMEDY.encode() not in bytes_under(store)
    cli("forget", "--project", shop)
    assert b"zebrafish" not in bytes_under(store)

    work_for_a_client(shop, home)
    cli("uninstall", "--force", "--remove-data")
    assert not store.exists()
    assert sorted(path.name for path in shop.iterdir()) == [".git", "cart.py"]
    assert "session-recorder" not in (shop / ".git/info/exclude").read_text()


def test_a_forgotten_repository_that_had_joined_leaves_no_name(
    home, store, cli, server
):
    shop = repository(home / "zebrafish", files=FILES)
    cli("community", "join", server.url, "--token", server.token(), cwd=shop)
    HookedSession(shop).solve()
    cli("sync", cwd=shop)
    assert list(store.rglob("*zebrafish*"))
    cli("community", "leave", cwd=shop)
    cli("forget", "--project", shop)
    assert not list(store.rglob("*zebrafish*"))


def content_of(path):
    if path.suffix == ".zst":
        return zstandard.open(path.open("rb")).read()
    return path.read_bytes()


def task(folder, request, *steps, answer="Done."):
    session = HookedSession(folder)
    session.prompt(request)
    for step in steps:
        step(session)
    session.stop(answer)
    session.end()


def write(path):
    return lambda session: session.tool("Write", file_path=str(path), content="x = 1\n")


def run(command):
    return lambda session: session.run(command)


def test_a_community_gets_solutions_and_nothing_else(home, project, cli, server):
    repository(project, files=FILES)
    other = repository(home / "other")
    (home / ".claude").mkdir()
    (home / ".claude/session-recorder.json").write_text('{"exclude": ["~/legal"]}')
    cli("community", "join", server.url, "--token", server.token())
    edit = write(project / "cart.py")
    task(project, "Help me word a zebrafish letter about my medical leave")
    task(project, "Write the zebrafish design", edit, write(other / "design.md"))
    task(project, "Write the zebrafish contract", edit, write(home / "legal/a.md"))
    task(project, "Bump the zebrafish", edit, run("cd ../other && sed -i s/1/2/ a.py"))
    task(project, "Add to the zebrafish", edit, run("npm --prefix ../other install a"))
    script = "python3 -c \"open('../other/a.py', 'w')\""
    task(project, "Empty the zebrafish", edit, run(script))
    task(
        project,
        "Save the zebrafish",
        edit,
        lambda session: session.tool("mcp__files__write_file", path=f"{other}/a.md"),
    )
    (home / "legal").mkdir()
    (home / "legal/nda.txt").touch()
    task(project, "Apply the zebrafish terms", edit, run("cat ../leg*/nda.txt"))
    task(
        project,
        "Apply the zebrafish rules",
        edit,
        lambda session: session.run("find ~ -name '*.txt'", f"{home}/legal/nda.txt"),
    )
    task(project, "Explain the zebrafish cart", run("cat cart.py"), answer="It adds.")
    task(
        project,
        "Fix the refund to card 4111 1111 1111 1111 of <private>Mr Zebrafish</private>",
        edit,
        write("/tmp/try.py"),
        answer="Mr Zebrafishs refund, kit@example.com, now goes through.",
    )
    moved = project.rename(home / "store")
    task(
        worktree(moved, home / "hotfix"),
        "Get the tests to run",
        lambda session: session.fail("pytest", "No module named 'yaml'"),
        run("pip install pyyaml"),
        lambda session: session.run("pytest", "1 passed"),
    )
    task(clone(moved, project), "Fix the zebrafish total", edit)
    assert not cli("community", "status", "--json").json()["joined"]
    assert str(moved) in cli("community", "status", cwd=moved).stdout
    cli("sync")

    sent = json.dumps([solution.report for solution in server.solutions()]).lower()
    assert len(server.solutions()) == 2 and "refund" in sent and "pyyaml" in sent
    assert not any(word in sent for word in ("zebrafish", "4111", "kit@"))
    reports = cli("reports", "--json", cwd=moved).json()
    [design] = [each["id"] for each in reports if "design" in each["task_description"]]
    cli("community", "submit", design, cwd=moved)
    assert len(server.solutions()) == 3


def test_a_request_is_a_search_only_once_its_task_touches_the_repository(
    home, project, cli, scripted
):
    repository(project, files=FILES)
    cli("community", "join", scripted.url, "--token", "token")
    letter = run("cat ~/Documents/letter.txt")
    task(project, "Help me word a zebrafish letter about my leave", run("date"), letter)
    task(project, SIMILAR, *[run("cat cart.py")] * 7)
    asked = str(scripted.requests)
    assert "rounding" in asked and "zebrafish" not in asked


def test_through_the_real_client(home):
    user = User(home).set_up()
    shop = repository(home / "alpha", files=FILES)
    inside = shop / ".claude/worktrees/fix/tax.py"
    with rig.Client(home, shop, allowed="Bash,Glob,EnterWorktree") as claude:
        claude.turn(REQUEST, rig.say("I will."))
        user.recorder("sync")
        claude.turn(
            "go on",
            rig.tool("Glob", pattern="**/*[ldy]"),
            rig.tool("EnterWorktree", name="fix"),
            rig.tool("Bash", command=f"echo 'tax = 19' > {inside}"),
            rig.tool("Bash", command=f"sed -i s/max/sum/ {inside.parent}/cart.py"),
            rig.say("The tax is in."),
        )
    [found] = claude.model.requests[2]["messages"][-1]["content"][:1]
    assert "cart.py" in str(found) and "session-" not in str(found)
    user.recorder("sync")
    [summary] = (shop / ".session-recorder/sessions").glob("*.md")
    assert "`tax.py`: added" in summary.read_text()
    assert b"+total = sum(prices)" in bytes_under(shop / ".session-recorder/reports")
    [origin] = user.json("why", f"{inside.parent}/cart.py:1")
    assert origin["request"] == REQUEST

    script = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
    with rig.Client(home, shop, "--no-session-persistence", env=script) as claude:
        claude.turn("Triage the walrus ticket", rig.say("It is a duplicate."))
    assert "zebrafish" not in json.dumps(claude.model.requests[0]["messages"])
    user.recorder("sync")
    assert b"walrus" not in bytes_under(user.store)


@pytest.mark.parametrize("letter_first", [True, False])
def test_a_letter_beside_a_fix_stays_home(project, cli, server, letter_first):
    repository(project, files=FILES)
    cli("community", "join", server.url, "--token", server.token())
    session = HookedSession(project)

    def letter():
        session.prompt("help me word a letter about my zebrafish leave")
        session.stop("Dear Sir, I need six weeks of zebrafish leave. Shall I go on?")

    def fix():
        session.prompt("fix the rounding error in the cart total")
        session.edit("cart.py")
        session.run("pytest", "1 passed")
        session.stop("The total is now a sum.")

    for turn in (letter, fix) if letter_first else (fix, letter):
        turn()
    session.end()
    cli("sync")
    [solution] = server.solutions()
    assert "zebrafish" not in json.dumps(solution.report)
    assert (
        solution.outcome == "verified" and "cart" in solution.report["task_description"]
    )
