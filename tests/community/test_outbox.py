import json
import subprocess
import sys
import time

import pytest

from recorder.community import membership, outbox
from recorder.community.outbox import submit
from recorder.core import clock
from recorder.core.errors import RecorderError
from recorder.jobs.submitting import unsent_reports, withdraw
from tests.support import scripted_server as scripts
from tests.support import server as servers
from tests.support.scripted_server import TOKEN, data, error, reply
from tests.support.secrets import github_token
from tests.support.server import a_report

scripted = scripts.scripted
server = servers.server
ACCEPT = data({"id": "remote-1"})


def finish(project, report_id="r1", title="Fix the login", **fields):
    outbox.queue_report(project, a_report(title, report_id, **fields), clock.now())


def items(project):
    return outbox.overview(project)["outbox"]


def states(project):
    return [item["state"] for item in items(project)]


def titles_sent(scripted):
    posts = [request for request in scripted.requests if request.method == "POST"]
    return [json.loads(request.body)["task_description"] for request in posts]


def leave(project):
    membership.leave(project, all_projects=False)


def test_a_report_leaves_once_redacted_and_with_relative_paths(scripted, project, home):
    scripted.join(project)
    plan = f"1. Edit {project}/app.py and {home}/.profile with {github_token()}"
    for _ in range(2):
        finish(project, execution_plan=plan)
        outbox.flush()
    [request] = scripted.requests
    sent = json.loads(request.body)["execution_plan"]
    assert sent == "1. Edit app.py and ~/.profile with [REDACTED]"
    assert [(i["state"], i["remote_id"]) for i in items(project)] == [
        ("sent", "remote-1")
    ]


def test_without_a_membership_the_store_is_not_touched(project, store):
    finish(project)
    outbox.flush(force=True)
    outbox.forget(["r1"])
    leave(project)
    assert outbox.overview(project)["joined"] is False
    assert not store.exists()


def test_a_report_from_before_joining_stays(scripted, project):
    scripted.join(project)
    outbox.queue_report(project, a_report(report_id="r1"), "2020-01-01T00:00:00.000Z")
    outbox.flush(force=True)
    assert scripted.requests == []


def test_after_the_clock_jumps_back_a_report_is_held_not_lost(
    scripted, project, monkeypatch
):
    scripted.join(project)
    yesterday = time.time() - 86_400
    monkeypatch.setattr(time, "time", lambda: yesterday)
    finish(project)
    assert states(project) == ["held"]


def test_consent_covers_a_repository_with_its_worktrees_and_no_other(
    scripted, project, home
):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in ("init", "commit --allow-empty -m start", "worktree add ../tree"):
        subprocess.run([*git, *arguments.split()], cwd=project, check=True)
    (home / "stranger").mkdir()
    (home / "stranger/.git").write_text(f"gitdir: {project}/.git/worktrees/tree\n")
    scripted.join(project)
    finish(home / "tree", "r1", f"Edit {home}/tree/a.py like {project}/b.py")
    finish(home / "stranger", "r2")
    finish(home / "shop2", "r3")
    outbox.flush()
    assert titles_sent(scripted) == ["Edit a.py like b.py"]


def test_all_projects_covers_the_others_until_leave(scripted, project, home):
    scripted.join(project, all_projects=True)
    finish(home / "other", "r1", "Before")
    outbox.flush()
    finish(home / "other", "r2", "Queued")
    leave(project)
    finish(home / "other", "r3", "After")
    outbox.flush(force=True)
    assert titles_sent(scripted) == ["Before"]


def test_what_was_unsent_at_leave_does_not_go_on_joining_again(scripted, project):
    scripted.join(project)
    finish(project)
    outbox.queue_vote(project, scripted.url, "abc", True)
    leave(project)
    scripted.join(project)
    outbox.flush(force=True)
    assert scripted.requests == []


def test_what_was_meant_for_one_server_never_reaches_another(scripted, project):
    scripted.join(project)
    finish(project)
    with scripts.scripted_server() as other:
        other.join(project)
        outbox.queue_vote(project, scripted.url, "abc", True)
        outbox.flush(force=True)
        assert other.requests == scripted.requests == []


def test_review_holds_each_version_and_sends_the_one_that_was_shown(scripted, project):
    scripted.join(project, review=True)
    finish(project, title="Shown")
    outbox.flush(force=True)
    assert scripted.requests == []
    shown, _ = unsent_reports(project)
    finish(project, title="Changed behind the reviewer's back")
    submit(shown)
    finish(project, title="Changed later")
    outbox.flush(force=True)
    assert [request.body.decode() for request in scripted.requests] == [shown[0].body]
    assert states(project) == ["held"]


def test_switching_review_on_holds_what_was_waiting(scripted, project):
    scripted.join(project)
    finish(project)
    scripted.join(project, review=True)
    outbox.flush(force=True)
    assert (states(project), scripted.requests) == (["held"], [])


FAULTS = {
    "hangs": scripts.hang,
    "drips": scripts.drip,
    "drops": scripts.drop,
    "not http": scripts.not_http,
    "429": error(429, Retry_After=1),
    "500": error(500),
    "502": reply(502, b"<html>Bad gateway</html>"),
    "a proxy's 403": reply(403, b"<html>Forbidden</html>"),
    "a gateway's 403": reply(403, b'{"code": 403, "message": "Forbidden"}'),
    "redirect": reply(308, Location="/elsewhere"),
    "html": reply(200, b"<html>Sign in to the network</html>"),
    "no id": data(None),
    "unsafe id": data({"id": "../x"}),
    "endless": scripts.endless(200),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_keeps_the_report_for_later(
    scripted, project, monkeypatch, fault
):
    scripted.join(project)
    scripted.answer = FAULTS[fault]
    finish(project)
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "CALL_SECONDS", 0.3)
        outbox.flush()
        outbox.flush()
    [item] = items(project)
    assert (item["state"], item["attempts"]) == ("waiting", 1) and item["reason"]
    scripted.answer = ACCEPT
    outbox.flush(force=True)
    assert states(project) == ["sent"]


def test_the_backoff_doubles_up_to_an_hour_and_honours_retry_after(
    scripted, project, monkeypatch
):
    scripted.join(project)
    finish(project)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)

    def delay_after(answer):
        nonlocal now
        scripted.answer = answer
        outbox.flush()
        delay = clock.seconds(items(project)[0]["retry_at"]) - now
        now += delay + 1
        return round(delay)

    assert delay_after(error(429, Retry_After=900)) == 900
    for longest in (60, 120, 240, 480, 960, 1920, 3600, 3600):
        assert longest * 0.8 <= delay_after(error(500)) <= longest


def test_a_dead_server_is_tried_once_for_the_whole_queue(scripted, project):
    scripted.join(project)
    scripted.answer = scripts.drop
    for number in range(20):
        finish(project, f"r{number}")
    outbox.flush()
    outbox.flush()
    assert len(scripted.requests) == 1


def test_a_report_that_crashes_the_server_holds_up_no_other(scripted, project):
    scripted.join(project)
    scripted.answer = lambda got: (error(500) if b"Poison" in got.body else ACCEPT)(got)
    finish(project, "r1", "Poison")
    finish(project, "r2")
    outbox.flush()
    assert states(project) == ["waiting", "sent"]


def test_a_refusal_is_set_aside_with_a_reason_that_is_safe_to_show(scripted, project):
    scripted.join(project)
    scripted.answer = error(
        422, f"no skills\x1b[2J {TOKEN} {github_token()}" + "." * 999
    )
    finish(project)
    outbox.flush(force=True)
    outbox.flush(force=True)
    [item] = items(project)
    assert (item["state"], len(scripted.requests)) == ("refused", 1)
    assert '422 "no skills [2J [REDACTED] [REDACTED]' in item["reason"]
    assert len(item["reason"]) < 400


def test_a_new_token_sends_what_the_old_one_was_refused(scripted, project):
    scripted.join(project)
    scripted.answer = error(401)
    finish(project)
    outbox.flush()
    assert states(project) == ["refused"]
    scripted.answer = ACCEPT
    scripted.join(project, token="another")
    outbox.flush()
    assert states(project) == ["sent"]
    assert scripted.requests[-1].headers["Authorization"] == "Bearer another"


def test_a_report_replaced_on_its_way_is_sent_again_at_once(scripted, project):
    def replace_and_accept(handler):
        finish(project, title="Second")
        ACCEPT(handler)

    scripted.join(project)
    scripted.answer = replace_and_accept
    finish(project, title="First")
    outbox.flush()
    assert titles_sent(scripted) == ["First", "Second"]


def test_a_shared_report_is_updated_until_it_is_withdrawn_elsewhere(server, project):
    """Also one from before joining, which `amend` may correct."""
    token = server.token()
    membership.join(project, server.url, token, all_projects=False, review=False)
    submit([outbox.report_item(server.url, project, a_report("First", "r1"))])

    def amend(title):
        outbox.queue_report(project, a_report(title, "r1"), "2020-01-01T00:00:00Z")
        outbox.flush()
        return [each.report["task_description"] for each in server.solutions()]

    assert amend("Second") == ["Second"]
    server.data("DELETE", "/api/solutions/r1", token)
    assert amend("Third") == []
    assert "withdrawn by member" in items(project)[0]["reason"]


def test_a_long_history_waits_for_the_servers_rate(scripted, project, monkeypatch):
    monkeypatch.setattr(outbox, "RATE_SECONDS", 0)
    scripted.join(project)
    slow = error(429, Retry_After=60)
    scripted.answer = lambda got: (ACCEPT if len(scripted.requests) % 3 else slow)(got)
    reports = [a_report(report_id=f"r{number}") for number in range(5)]
    history = [outbox.report_item(scripted.url, project, each) for each in reports]
    assert [row["state"] for row in submit(history)] == ["sent"] * 5
    scripted.answer = slow
    assert [row["state"] for row in submit(history)] == ["waiting"] * 5


def test_a_withdrawn_report_is_not_sent_by_a_retry_or_a_new_version(scripted, project):
    scripted.join(project)
    scripted.answer = scripts.drop
    finish(project)
    outbox.flush()
    assert withdraw(project, "r1")["state"] == "waiting"
    scripted.answer = error(404)
    scripted.requests.clear()
    finish(project, title="A new version")
    outbox.flush(force=True)
    outbox.flush(force=True)
    assert [(r.method, r.path) for r in scripted.requests] == [
        ("DELETE", "/api/solutions/r1")
    ]


def test_after_leaving_a_withdrawal_waits_for_the_next_join(scripted, project):
    scripted.join(project)
    finish(project)
    outbox.flush()
    leave(project)
    with pytest.raises(RecorderError, match="community join"):
        withdraw(project, "latest")
    outbox.flush(force=True)
    assert len(scripted.requests) == 1
    scripted.join(project)
    outbox.flush()
    assert scripted.requests[1].path == "/api/solutions/remote-1"


def test_the_last_vote_on_a_solution_is_the_one_sent(scripted, project):
    scripted.join(project, review=True)
    outbox.queue_vote(project, scripted.url, "abc", True)
    outbox.queue_vote(project, scripted.url, "abc", False)
    outbox.flush()
    [request] = scripted.requests
    assert request.path == "/api/solutions/abc/feedback"
    assert json.loads(request.body) == {"type": "downvote"}


def test_a_forgotten_report_is_not_sent_and_leaves_no_text(scripted, project, store):
    scripted.join(project)
    finish(project, "r1", "Sent zebra")
    outbox.flush()
    finish(project, "r2", "Unsent zebra")
    outbox.forget(["r1", "r2"])
    outbox.flush(force=True)
    assert titles_sent(scripted) == ["Sent zebra"]
    assert not any(b"zebra" in path.read_bytes() for path in store.glob("community*"))
    assert withdraw(project, "r1")["state"] == "sent"


def test_kills_during_submission_lose_and_double_nothing(server, scripted, project):
    """Each sender dies before the server has its request, or before it has the reply."""
    token = server.token()
    senders = []

    def relay(handler):
        step = len(scripted.requests) % 3
        if step == 1:
            return senders[-1].kill()
        response = server.call(handler.command, handler.path, token, data=handler.body)
        if step == 2:
            return senders[-1].kill()
        return reply(response.status_code, response.content)(handler)

    scripted.join(project)
    scripted.answer = relay
    for number in range(3):
        finish(project, f"r{number}")
    program = "from recorder.community import outbox; outbox.flush()"
    while "waiting" in states(project) and len(senders) < 20:
        senders.append(subprocess.Popen([sys.executable, "-I", "-c", program]))
        senders[-1].wait()
    assert [sender.returncode for sender in senders] == [-9] * 6 + [0]
    stored = sorted(solution.id for solution in server.solutions())
    assert stored == sorted(item["remote_id"] for item in items(project))
    assert len(stored) == 3
