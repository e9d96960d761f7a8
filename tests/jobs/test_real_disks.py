"""Disks that are really full or read-only: a small tmpfs in a mount namespace of our own."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.jobs.test_faults import assert_each_once, deliver_session
from tests.support.hooks import HookedSession, faults, log_of
from tests.support.programs import REPOSITORY

UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"]


def mount(folder, options):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)


def fill(folder, room):
    with open(folder / "ballast", "wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(65_536))
        file.truncate(file.tell() - room)


def command(*arguments):
    whole = [sys.executable, "-I", "-m", "recorder", *arguments]
    result = subprocess.run(whole, capture_output=True, text=True)
    assert result.stderr.count("\n") == result.returncode, result.stderr
    assert "unexpected" not in result.stderr, faults()
    return result


def full_store(store, project):
    mount(store, "size=4m")
    deliver_session(project, "one", 20)
    session = HookedSession(project)
    fill(store, 0)
    session.run("cat big.log", "line\n" * 100_000)
    for room in (0, 60_000, 180_000, 400_000):
        fill(store, room)
        assert command("sync").returncode or room
    (store / "ballast").unlink()
    assert not command("sync").returncode
    assert_each_once(project, ["one"], 20)
    assert [line.get("target") for line in log_of(project)].count("cat big.log") == 1
    assert not list(store.glob("*.damaged-*"))


def filling_event(store, project):
    mount(store, "size=4m")
    session = HookedSession(project)
    session.prompt("Find the slow query in the log")
    fill(store, 100_000)
    session.run("cat big.log", "line\n" * 100_000)
    (store / "ballast").unlink()
    session.stop()
    assert [line.get("target") for line in log_of(project)].count("cat big.log") == 1
    assert not faults()


def full_project(store, project):
    mount(project, "size=1m")
    deliver_session(project, "one", 40)
    for room in (0, 4_096, 8_192):
        fill(project, room)
        command("sync")
    (project / "ballast").unlink()
    assert not command("sync").returncode
    assert_each_once(project, ["one"], 40)


def read_only_store(store, project):
    mount(store, "size=4m")
    HookedSession(project).solve()
    before = log_of(project)
    subprocess.run(["mount", "-o", "remount,ro,bind", store], check=True)
    session = HookedSession(project)
    assert list(session.start()) == ["systemMessage"]
    assert session.prompt("Add a Dockerfile") == session.stop("Added.") == {}
    assert str(store) in command("pause").stderr
    command("status")
    assert log_of(project) == before
    subprocess.run(["mount", "-o", "remount,rw,bind", store], check=True)
    assert not command("sync").returncode
    added = [line["content"] for line in log_of(project)[len(before) :]]
    assert (added[0], added[-1]) == ("Add a Dockerfile", "Added.")


def pause_on_a_full_store(store, project):
    mount(store, "size=4m")
    session = HookedSession(project)
    session.prompt("Fix the rounding of the cart")
    fill(store, 0)
    assert not command("pause").returncode
    session.prompt("Look at the zebrafish contract")
    (store / "ballast").unlink()
    assert not command("resume").returncode
    session.prompt("Add a Dockerfile")
    prompts = [line["content"] for line in log_of(project, "user_message")]
    assert prompts == ["Fix the rounding of the cart", "Add a Dockerfile"]


def read_only_projects(store, project):
    for parent in ("a", "b"):
        mount(project / parent / "shop", "ro")
        HookedSession(project / parent / "shop").solve()
    assert len(list(store.glob("projects/*/session-log.jsonl"))) == 2
    assert len(list(store.glob("projects/*/reports/*.json"))) == 2
    assert not faults()


@pytest.mark.parametrize(
    "scenario",
    [
        full_store,
        filling_event,
        pause_on_a_full_store,
        full_project,
        read_only_store,
        read_only_projects,
    ],
)
def test_nothing_saved_is_lost_and_nobody_is_disturbed(store, project, scenario):
    allowed = subprocess.run(
        " ".join([*UNSHARE, "mount -t tmpfs tmpfs ."]), shell=True, cwd=project
    )
    if allowed.returncode:
        pytest.skip("this system gives us no mount namespace")
    program = [
        sys.executable,
        "-m",
        "tests.jobs.test_real_disks",
        scenario.__name__,
        store,
        project,
    ]
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY)}
    subprocess.run([*UNSHARE, *program], cwd=project, env=environment, check=True)


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
