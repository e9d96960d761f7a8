"""Our files neither travel with a project nor get in its way."""

import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.support.hooks import HookedSession, bytes_under, faults, folder_of, log_of
from tests.support.inbox import HOOKS
from tests.support.programs import REPOSITORY
from tests.support.repositories import git, repository, worktree

REQUEST = "Fix the zebrafish total in the cart"
HATCH = {
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n'
    'build-backend = "hatchling.build"\n[project]\nname = "shop"\nversion = "1"\n',
    "shop/__init__.py": "",
}


def shown_log(project):
    return (project / ".session-recorder/session-log.jsonl").read_text()


def real_files(project):
    """As a build context, a formatter or the model's search finds them."""
    return {
        os.path.relpath(os.path.join(top, name), project)
        for top, _, names in os.walk(project)
        for name in names
        if "/.git/" not in f"{top}/" and not os.path.islink(os.path.join(top, name))
    }


def test_in_git_there_is_one_ignored_link_that_outlasts_a_clean_and_a_rename(
    project, home, cli
):
    repository(project)
    linked = worktree(project, home / "hotfix")
    for folder in (project, linked):
        HookedSession(folder).solve(REQUEST)
        assert REQUEST in shown_log(folder)
        assert not git(folder, "status", "--porcelain")
    assert real_files(project) == {"README.md"}
    assert (project / ".git/info/exclude").read_text().count("\n.session-recorder") == 1
    git(project, "clean", "-fdxq")
    moved = project.rename(home / "store")
    session = HookedSession(moved)
    session.start()
    assert REQUEST in shown_log(moved)
    session.solve("Add a Dockerfile for the search service")
    assert REQUEST in shown_log(moved) and "Dockerfile" in shown_log(moved)
    assert "Dockerfile" not in shown_log(linked)
    index = (moved / ".session-recorder/sessions/index.jsonl").read_text()
    assert len(index.splitlines()) == 2
    assert cli("status", "--json", cwd=moved).json()["folder_note"] == ""
    assert not faults()


def test_an_empty_folder_can_still_be_cloned_into(project, home, cli):
    session = HookedSession(project)
    session.start()
    session.prompt(REQUEST)
    session.stop()
    assert str(folder_of(project)) in cli("status").stdout
    git(project, "clone", "-q", repository(home / "origin"), ".")
    session.run("git clone ../origin .")
    session.solve("Now fix the rounding error too")
    assert REQUEST in shown_log(project)
    assert "zebrafish" in cli("brief").stdout


def test_outside_git_the_links_stay_out_of_a_first_commit(project):
    (project / "cart.py").touch()
    HookedSession(project).solve(REQUEST)
    assert REQUEST in shown_log(project)
    assert real_files(project) == {"cart.py", ".session-recorder/.gitignore"}
    repository(project)
    assert git(project, "ls-files").split() == ["README.md", "cart.py"]
    HookedSession(project).solve(REQUEST)
    assert (project / ".session-recorder").is_symlink()
    assert len(log_of(project, "user_message")) == 2


def packed_names(project, home):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", home]
    subprocess.run(build, cwd=project, check=True, capture_output=True)
    with tarfile.open(home / "shop-1.tar.gz") as archive:
        return " ".join(archive.getnames())


@pytest.mark.parametrize("start", [".", "shop"])
def test_hatchling_gets_a_link_only_with_the_line_that_status_names(
    project, home, cli, start
):
    repository(project, files=HATCH)
    folder = project / start
    HookedSession(folder).solve(REQUEST)
    assert "session" not in packed_names(project, home)
    said = cli("status", cwd=folder).stdout
    assert str(folder_of(folder)) in said
    assert f"`.session-recorder` to {project}/.gitignore" in said
    (project / ".gitignore").write_text(".session-recorder\n")
    HookedSession(folder).solve(REQUEST)
    assert REQUEST in shown_log(folder)
    assert "session" not in packed_names(project, home)


def test_the_link_goes_as_soon_as_the_project_takes_up_hatchling(project):
    session = HookedSession(repository(project))
    session.prompt(REQUEST)
    for _ in range(9):
        session.run("ls")
    assert REQUEST in shown_log(project)
    (project / "pyproject.toml").write_text(HATCH["pyproject.toml"])
    session.tool(
        "Write",
        file_path=str(project / "pyproject.toml"),
        content=HATCH["pyproject.toml"],
    )
    assert not os.path.lexists(project / ".session-recorder")


@pytest.mark.parametrize("is_in_git", [True, False])
def test_a_command_that_may_pack_the_project_finds_no_link(project, is_in_git):
    (repository(project) if is_in_git else project).joinpath("cart.py").touch()
    session = HookedSession(project)
    session.prompt(REQUEST)
    guard = HOOKS["PreToolUse"][-1]["hooks"][0]["command"]
    for command, stays in (
        ("ls", True),
        ("zip -r ../reports.zip .session-recorder/reports", True),
        ("zip -r ../shop.zip .", False),
    ):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        subprocess.run(
            ["/bin/sh", "-c", guard],
            input=json.dumps(session.payload("PreToolUse", **call)).encode(),
            env=os.environ | {"CLAUDE_PLUGIN_ROOT": str(REPOSITORY)},
        )
        session.run(command)
        assert os.path.lexists(project / ".session-recorder") == stays
    session.stop()
    assert REQUEST in shown_log(project) and not faults()


def as_version_2_left_it(project, store):
    """The same files, in a real folder of the project."""
    folder = project / ".session-recorder"
    folder.unlink()
    shutil.move(folder_of(project), folder)
    (folder / ".gitignore").write_text("*\n")
    for name in ("done/take_over", "repositories.jsonl"):
        (store / name).unlink()
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".gitignore"
    }


def test_a_folder_of_version_2_is_moved_whole_and_the_users_file_stays(
    project, store, home, cli
):
    other = repository(home / "other")
    for folder in (repository(project), other):
        HookedSession(folder).solve(REQUEST)
    before = as_version_2_left_it(project, store)
    (project / ".session-recorder/notes.txt").write_text("mine")
    HookedSession(other).solve(REQUEST)
    for name, content in before.items():
        assert (project / ".session-recorder" / name).read_bytes() == content
    assert real_files(project) == {
        "README.md",
        ".session-recorder/.gitignore",
        ".session-recorder/notes.txt",
    }


@pytest.mark.parametrize("is_old", [False, True])
def test_forget_after_a_rename_leaves_nothing(project, store, home, cli, is_old):
    session = HookedSession(repository(project))
    session.solve(REQUEST)
    if is_old:
        as_version_2_left_it(project, store)
    moved = project.rename(home / "store")
    cli("forget", *([session.id] if is_old else ["--project", moved]), cwd=moved)
    assert b"zebrafish" not in bytes_under(home)
    assert session.id not in json.dumps([str(path) for path in home.rglob("*")])
    if not is_old:
        assert not os.path.lexists(moved / ".session-recorder")


def test_a_late_report_does_not_reach_the_folders_next_repository(project, home, cli):
    session = HookedSession(repository(project))
    session.prompt(REQUEST)
    session.edit("cart.py")
    session.stop()
    shutil.rmtree(project)
    HookedSession(repository(project)).solve("Add a Dockerfile for the search service")
    session.end()
    assert b"zebrafish" not in bytes_under(project / ".session-recorder")
    cli("forget", "--project", project)
    [left] = cli("reports", "--all", "--json").json()
    assert left["session_id"] == session.id
