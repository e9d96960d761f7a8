import gzip
import json
import socket
import subprocess
import sys
import threading
import time

import pytest

from recorder.community import asking as community
from recorder.community import membership, outbox
from recorder.core.errors import RecorderError
from recorder.store import error_log
from tests.support import scripted_server as scripts
from tests.support.scripted_server import TOKEN, data, error, reply
from tests.support.secrets import github_token
from tests.support.server import a_report

scripted = scripts.scripted


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    """A busy machine must not pass for a slow server."""
    monkeypatch.setattr(community, "SEARCH_SECONDS", 30)


def a_match(id="abc", similarity=0.8, **fields):
    solution = {**a_report(), "id": id, "upvotes": 2, "downvotes": 1, **fields}
    return {"solution": solution, "similarity": similarity}


def test_a_search_returns_the_servers_matches(scripted, project):
    scripted.join(project)
    scripted.answer = data([a_match(), a_match("weak", 0.1)])
    [match] = community.search(project, "flaky login")
    assert (match.solution.id, match.similarity) == ("abc", 0.8)
    assert (match.solution.upvotes, match.solution.downvotes) == (2, 1)
    assert (match.solution.report, match.server) == (a_report(), scripted.url)


def test_a_project_that_has_not_joined_opens_no_connection(scripted, project, home):
    """Not even beside one that has, nor with settings that a repository planted."""
    (home / "other").mkdir()
    scripted.join(home / "other")
    (project / ".claude").mkdir()
    planted = {"server": scripted.url, "api_url": scripted.url, "token": TOKEN}
    (project / ".claude/session-recorder.json").write_text(json.dumps(planted))
    program = f"""
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
from recorder.community import asking as community
from recorder.community import outbox
project = {str(project)!r}
community.search(project, "fix the login")
community.fetch(project, "abc")
outbox.queue_report(project, {a_report(report_id="r1")!r}, "2999-01-01T00:00:00Z")
outbox.queue_vote(project, {scripted.url!r}, "abc", True)
outbox.flush(force=True)
print(sorted({{"requests", "socket", "jsonschema"}} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-I", "-c", program], text=True)
    assert output == "[]\n"
    assert scripted.requests == []


def test_the_query_leaves_without_secrets_or_absolute_paths(scripted, project, home):
    scripted.join(project)
    scripted.answer = data([])
    community.search(project, f"use {github_token()} in {project}/a.py and {home}/b")
    query = json.loads(scripted.requests[0].body)["query"]
    assert query == "use [REDACTED] in a.py and ~/b"


def test_of_a_long_request_only_its_ends_leave(scripted, project):
    scripted.join(project)
    community.search(project, "start " + "word " * 20_000 + "end")
    query = json.loads(scripted.requests[0].body)["query"]
    assert query.startswith("start") and query.endswith("end") and len(query) <= 4001


FAULTS = {
    "drops": scripts.drop,
    "not http": scripts.not_http,
    "500": error(500),
    "429": error(429, Retry_After=1),
    "401": error(401),
    "redirect": reply(307, Location="/elsewhere"),
    "endless redirect": scripts.endless(302),
    "endless": scripts.endless(200),
    "html": reply(200, b"<html>Sign in to the network</html>"),
    "cut off": reply(200, b'{"code": 0', Content_Length=99),
    "nested": reply(200, b"[" * 100_000),
    "bomb": reply(200, gzip.compress(b" " * 20_000_000), Content_Encoding="gzip"),
    "bad gzip": reply(200, b"plain", Content_Encoding="gzip"),
    "bad retry": error(503, Retry_After="-1e999"),
    "no list": data({"solution": 1}),
    "no matches": data([1, None, {"solution": []}]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_server_is_asked_once_and_then_left_alone(scripted, project, fault):
    scripted.join(project)
    scripted.answer = FAULTS[fault]
    assert community.search(project, "fix the login") == []
    assert community.search(project, "fix the login") == []
    assert len(scripted.requests) == 1
    assert outbox.overview(project)["paused"]["reason"]
    assert error_log.recent(1) == []


@pytest.mark.parametrize("answer", [scripts.hang, scripts.drip])
def test_a_process_gives_up_on_a_slow_server_and_the_next_leaves_it_alone(
    scripted, project, answer
):
    scripted.join(project)
    scripted.answer = answer
    program = f"""
import sys
from recorder.community import asking as community
print(community.search({str(project)!r}, "fix the login"), "requests" in sys.modules)
"""
    command = [sys.executable, "-I", "-c", program]
    assert subprocess.check_output(command, timeout=60).startswith(b"[]")
    assert subprocess.check_output(command, timeout=60) == b"[] False\n"
    assert outbox.overview(project)["paused"]["reason"] == "did not answer in time"


def test_a_name_look_up_that_hangs_is_given_up(scripted, project, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(community, "SEARCH_SECONDS", 0.2)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: released.wait() and [])
    scripted.join(project)
    assert community.search(project, "fix the login") == []
    released.set()
    assert outbox.overview(project)["paused"]["reason"] == "did not answer in time"


@pytest.mark.parametrize("jump", [301, -86_400])
def test_a_pause_ends_in_time_or_when_the_clock_jumps_back(
    scripted, project, monkeypatch, jump
):
    scripted.join(project)
    scripted.answer = error(500)
    community.search(project, "fix the login")
    later = time.time() + jump
    monkeypatch.setattr(time, "time", lambda: later)
    scripted.answer = data([a_match()])
    assert len(community.search(project, "fix the login")) == 1


@pytest.mark.parametrize(
    "bad",
    [
        a_match("../../.claude/settings"),
        a_match("a" * 200),
        a_match("id\n"),
        a_match("编号"),
        a_match(None),
        a_match(similarity=1.5),
        a_match(similarity=float("nan")),
        a_match(similarity="0.9"),
        a_match(similarity=True),
        a_match(upvotes=-1),
        a_match(upvotes=10**400),
        a_match(skills="none"),
        a_match(execution_plan="x" * 2_100_000),
    ],
)
def test_a_malformed_match_is_left_out_and_hides_no_other(scripted, project, bad):
    scripted.join(project)
    scripted.answer = data([bad, a_match("good")])
    found = community.search(project, "fix the login")
    assert [match.solution.id for match in found] == ["good"]


def test_matches_are_redacted_and_no_more_than_asked_for(scripted, project):
    scripted.join(project)
    plan = f"1. Use {github_token()}"
    scripted.answer = data([a_match(f"m{n}", execution_plan=plan) for n in range(500)])
    found = community.search(project, "fix the login", limit=2)
    plans = [match.solution.report["execution_plan"] for match in found]
    assert plans == ["1. Use [REDACTED]"] * 2


def test_a_redirect_takes_the_token_nowhere(scripted, project):
    with scripts.scripted_server() as elsewhere:
        scripted.join(project)
        scripted.answer = reply(307, Location=f"{elsewhere.url}/api/solutions/search")
        community.search(project, "fix the login")
        assert len(scripted.requests) == 1
        assert elsewhere.requests == []


def test_on_loopback_no_proxy_sees_the_token_and_netrc_does_not_replace_it(
    scripted, project, home, monkeypatch
):
    (home / ".netrc").write_text("machine 127.0.0.1 login someone password other\n")
    with scripts.scripted_server() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        scripted.join(project)
        community.search(project, "fix the login")
        assert proxy.requests == []
    assert scripted.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"


def test_after_leaving_nothing_is_asked(scripted, project):
    scripted.join(project)
    membership.leave(project, all_projects=False)
    assert community.search(project, "fix the login") == []
    assert scripted.requests == []


def test_fetch_tells_a_missing_solution_from_a_failing_server(scripted, project):
    scripted.join(project)
    scripted.answer = data(a_match()["solution"])
    assert community.fetch(project, "abc").report == a_report()
    assert community.fetch(project, "../healthz") is None
    scripted.answer = error(404)
    assert community.fetch(project, "abc") is None
    scripted.answer = error(500, "out of order")
    with pytest.raises(RecorderError, match="out of order"):
        community.fetch(project, "abc")
