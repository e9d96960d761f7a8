import json

from recorder.library.solutions import open_library
from tests.support.secrets import github_token
from tests.support.server import running_server
from tests.support.solutions import TITLES, put, report


def write(path, *reports):
    path.write_text("".join(json.dumps(one) + "\n" for one in reports))
    return path


def test_a_report_is_added_found_shown_voted_on_and_removed(cli, project):
    path = write(project / "reports.jsonl", *map(report, TITLES.values()))
    ids = cli("solutions", "add", path).stdout.split()

    [match] = cli("solutions", "search", "paginate the", "orders API", "--json").json()

    assert match["solution"]["id"] == ids[1]
    assert match["solution"]["task_description"] == TITLES["paging"]
    assert 0.3 <= match["similarity"] <= 1
    assert "+1 -0" in cli("solutions", "vote", ids[1][:8], "up").stdout
    assert TITLES["paging"] in cli("solutions", "show", ids[1][:8]).stdout
    cli("solutions", "remove", ids[1])
    assert "No solution" in cli("solutions", "search", TITLES["paging"]).stdout
    missing = cli("solutions", "show", ids[1], check=False)
    assert (missing.returncode, missing.stderr.count("\n")) == (1, 1)


def test_the_same_report_is_stored_once_under_a_safe_id(cli, project):
    plain = report(TITLES["cors"])
    path = write(
        project / "reports.jsonl",
        plain,
        dict(reversed(plain.items())),
        plain | {"id": "exported", "upvotes": 9, "downvotes": 0},
        report(TITLES["image"], report_id="its-own"),
        report(TITLES["paging"], report_id="../outside"),
    )
    with open_library() as library:
        put(library, "its-own", report("Earlier"), session_id="session")

    ids = cli("solutions", "add", path).stdout.split()

    assert ids[0] == ids[1] == ids[2]
    assert ids[3] == "its-own"
    assert ids[4].isalnum()
    with open_library() as library:
        assert library.count() == 3
        assert library.get("its-own").session_id == "session"


def test_one_bad_report_adds_nothing(cli, project):
    good = write(project / "good.json", report(TITLES["cors"]))
    bad = write(project / "bad.jsonl", report(TITLES["image"]), {"skills": []})
    result = cli("solutions", "add", good, bad, check=False)
    assert result.returncode == 1
    assert "bad.jsonl, line 2" in result.stderr
    with open_library() as library:
        assert library.count() == 0


def test_a_secret_is_neither_stored_nor_printed(cli, project, store):
    added, known_later = github_token(), "plum-" + "orchard-lantern"
    plan = f"push with {added} and {known_later}"
    cli("solutions", "add", write(project / "one.json", report(TITLES["cors"], plan)))
    assert added.encode() not in (store / "library.db").read_bytes()
    for arguments in (["show", "latest"], ["search", "cors", "--json"]):
        printed = cli("solutions", *arguments, env={"MY_TOKEN": known_later}).stdout
        assert "push with" in printed
        assert known_later not in printed


def test_a_communitys_solution_is_found_shown_and_voted_on(cli, tmp_path):
    with running_server(tmp_path / "server") as server:
        author = server.token("author")
        server.call("POST", "/api/solutions", author, json=report(TITLES["image"]))
        cli("community", "join", server.url, "--token", server.token("reader"))

        [match] = cli("solutions", "search", "shrink docker image", "--json").json()

        id = match["solution"]["id"]
        assert match["server"] == server.url
        assert TITLES["image"] in cli("solutions", "show", id).stdout
        assert "+0 -1" in cli("solutions", "vote", id, "down").stdout


def test_lists_say_whose_a_solution_is_and_a_refusal_is_no_empty_answer(
    cli, project, tmp_path
):
    commits = [{"sha": "3f9a2c1", "subject": "Deploy"}]
    shared = report("Deploy the shop", repository="shop", commits=commits)
    shared["context"]["finished_at"] = "2026-03-01T12:00:00Z"
    cli("solutions", "add", write(project / "own.json", report("Deploy the docs")))
    with running_server(tmp_path / "server") as server:
        id = server.submit(server.token("ada"), shared)
        cli("community", "join", server.url, "--token", server.token("ben"))
        for command in (["list"], ["search", "depl"], ["show", id]):
            printed = cli("solutions", *command).stdout
            for fact in ("ada", "2026-03-01", "shop", "3f9a2c1", "verified"):
                assert fact in printed, command
        assert len(cli("solutions", "list", "--json").json()) == 2
        filters = ["--author", "Ada", "--repository", "shop", "--until", "2026-03-01"]
        [listed] = cli("solutions", "list", *filters, "--json").json()
        assert (listed["id"], listed["commits"]) == (id, ["3f9a2c1"])

        server.revoke("ben")
        refused = cli("solutions", "search", "deploy", check=False)
        assert refused.returncode == 1 and "revoked" in refused.stderr
        assert "Deploy the docs" in refused.stdout
    assert "library alone" in cli("solutions", "search", "deploy").stderr
    away = cli("solutions", "search", "zeppelin", check=False)
    assert (away.returncode, away.stdout) == (1, "") and "reached" in away.stderr
