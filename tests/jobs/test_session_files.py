"""A session's changes, in real repositories."""

import json
import subprocess

import pytest

from recorder.live import inbox
from tests.support import repositories, secrets
from tests.support.hooks import HookedSession, faults, folder_of
from tests.support.programs import need


@pytest.fixture
def git(project):
    def run(*arguments, cwd=project):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(
            [need("git"), *identity, *arguments],
            cwd=cwd,
            check=True,
            capture_output=True,
        )

    run("init")
    return run


def begin(project):
    session = HookedSession(project)
    session.start()
    session.prompt("Tidy up the cart module")
    return session


def summary(session):
    session.stop()
    session.end()
    assert not faults()
    [path] = (folder_of(session.project) / "sessions").glob(f"*{session.id}.md")
    return path.read_text()


def test_only_this_sessions_changes_are_listed(project, git):
    for name in ("dirty", "both", "moved", "gone"):
        (project / f"{name}.py").write_text(f"{name} = 1\n" * 5)
    git("add", ".")
    git("commit", "-m", "first")
    for name in ("dirty.py", "both.py", "untracked.py"):
        (project / name).write_text("earlier = 1\n")
    session = begin(project)
    (project / "both.py").write_text("earlier = 1\nlater = 2\n")
    (project / "新 file.py").write_text("new = 1\n")
    (project / "committed.py").write_text("committed = 1\n")
    (project / "gone.py").unlink()
    git("mv", "moved.py", "renamed.py")
    git("add", "committed.py")
    git("commit", "-m", "second")

    def state():
        return {
            path: path.read_bytes()
            for path in (project / ".git").rglob("*")
            if path.is_file()
        }

    before = state()
    text = summary(session)
    assert state() == before
    assert [line for line in text.splitlines() if line.startswith("- `")] == [
        "- `both.py`: modified",
        "- `committed.py`: added",
        "- `gone.py`: deleted",
        "- `renamed.py`: renamed from moved.py",
        "- `新 file.py`: added",
    ]
    assert "+later = 2" in text and "+earlier" not in text


def test_with_no_commits_and_with_secrets(project, git):
    session = begin(project)
    token = secrets.github_token()
    (project / "deploy.sh").write_text(f"```\npush {token}\n")
    (project / ".env").write_text("REGION=somewhere\n")
    (project / "video.bin").write_bytes(bytes(3_000_000))
    text = summary(session)
    assert all(
        name in text for name in ("`deploy.sh`: added", "`.env`: added", "`video.bin`")
    )
    assert token not in text and "somewhere" not in text and "````diff" in text


def test_outside_git_the_edited_files_are_listed(project):
    session = begin(project)
    session.edit("cart.py")
    assert "`cart.py`: edited" in summary(session)


def test_a_resumed_session_has_one_summary_without_the_work_in_between(project, git):
    session = begin(project)
    (project / "first.py").touch()
    summary(session)
    (project / "between.py").touch()
    session.start("resume")
    (project / "second.py").write_text("x")
    text = summary(session)
    assert "first.py" in text and "second.py" in text and "between.py" not in text
    index = (folder_of(project) / "sessions/index.jsonl").read_text()
    assert [json.loads(line)["session_id"] for line in index.splitlines()] == [
        session.id
    ]


def test_worktrees_are_one_project(project, home, git, cli):
    git("commit", "--allow-empty", "-m", "first")
    git("worktree", "add", str(home / "feature"))
    HookedSession(home / "feature").solve()
    assert cli("status", "--json").json()["reports"] == 1
    assert "rounding" in cli("brief").stdout


def test_a_filter_of_the_repository_is_not_run(project, home, git):
    git("config", "filter.a=b.clean", f"touch {home}/ran; cat")
    git("config", "filter.a=b.required", "true")
    (project / ".gitattributes").write_text("*.txt filter=a=b\n")
    session = begin(project)
    (project / "plans.txt").write_text("zebrafish\n")
    text = summary(session)
    assert not (home / "ran").exists()
    assert "`plans.txt`" in text and "zebrafish" not in text


def test_the_diff_leaves_out_what_is_excluded_shared_or_huge(project, home, git):
    (home / ".claude").mkdir()
    (home / ".claude/session-recorder.json").write_text('{"exclude": ["~/shop/le*"]}')
    (project / "legal").mkdir()
    session = begin(project)
    (project / "legal/zebrafish.txt").write_text("zebrafish\n")
    (project / "kept.py").write_text("kept = 1\n")
    (project / "data.csv").write_text("zebrafish\n" * 300_000)
    git("add", ".")
    (project / f"session-{session.id}.html").write_text("zebrafish\n")
    text = summary(session)
    assert "+kept = 1" in text and "zebrafish" not in text


def test_the_diff_of_a_crashed_session_has_no_work_of_a_later_pause(project, git, cli):
    session = begin(project)
    cli("pause")
    (project / "plans.txt").write_text("zebrafish\n")
    cli("resume")
    inbox.post(session.id, "SessionEnd", reason="crashed")
    cli("sync")
    [path] = (folder_of(project) / "sessions").glob("*.md")
    assert "zebrafish" not in path.read_text()


def test_the_index_has_one_line_for_each_session(project):
    sessions = [begin(project), begin(project)]
    for session in (*sessions, sessions[1]):
        summary(session)
    index = (folder_of(project) / "sessions/index.jsonl").read_text()
    listed = [json.loads(line)["session_id"] for line in index.splitlines()]
    assert listed == [session.id for session in sessions]


def listed(text):
    return [line.split("`")[1] for line in text.splitlines() if line.startswith("- `")]


def write(session, name, text="x = 1\n", folder=None):
    path = (folder or session.project) / name
    path.write_text(text)
    tool_input = {"file_path": str(path), "content": text}
    cwd = str(folder or session.project)
    session.fire("PostToolUse", tool_name="Write", tool_input=tool_input, cwd=cwd)


def test_sessions_side_by_side_list_their_own_changes(project, git):
    reader, first, second = begin(project), begin(project), begin(project)
    reader.run("cat README.md")
    write(first, "first.py")
    write(first, "both.py", "zebrafish = 1\n")
    write(second, "both.py", "zebrafish = 1\nx = 2\n")
    for session, name in ((first, "made-1.py"), (second, "made-2.py")):
        (project / name).write_text(name)
        session.run(f"./generate {name}")
    assert listed(summary(reader)) == []
    assert listed(summary(first)) == ["both.py", "first.py", "made-1.py"]
    text = summary(second)
    assert listed(text) == ["both.py", "made-2.py"] and "zebrafish" not in text


@pytest.mark.parametrize("is_removed", [False, True])
def test_the_changes_in_an_entered_worktree_are_listed(project, git, is_removed):
    git("commit", "--allow-empty", "-m", "first")
    session = begin(project)
    linked = project / ".claude/worktrees/fix"
    git("worktree", "add", str(linked))
    write(session, "cart.py", "total = 6\n", linked)
    git("add", ".", cwd=linked)
    git("commit", "-m", "second", cwd=linked)
    if is_removed:
        git("worktree", "remove", str(linked))
    text = summary(session)
    assert listed(text) == ["cart.py"] and ("+total = 6" in text) != is_removed


def test_the_diff_holds_none_of_our_store_and_nothing_forgotten(
    project, git, cli, monkeypatch
):
    monkeypatch.setenv("SESSION_RECORDER_HOME", str(project / "records"))
    gone = begin(project)
    gone.prompt("Look at the zebrafish contract")
    gone.end()
    cli("forget", gone.id)
    session = begin(project)
    (project / "saved.md").write_text(f"Session {gone.id}\n\nzebrafish\n")
    (project / "kept.py").write_text("kept = 1\n")
    session.run("./generate")
    text = summary(session)
    assert listed(text) == ["kept.py", "saved.md"]
    assert "+kept = 1" in text and "zebrafish" not in text


def test_a_session_forgotten_meanwhile_is_in_no_others_diff(project, git, cli):
    gone, session = begin(project), begin(project)
    write(gone, "plans.txt", "zebrafish\n")
    write(session, "kept.py")
    session.run("./generate")
    cli("forget", gone.id)
    text = summary(session)
    assert listed(text) == ["kept.py"] and "zebrafish" not in text


def test_many_untracked_files_are_not_copied(project, store, git):
    (project / "data").mkdir()
    for number in range(2_000):
        (project / f"data/{number}.txt").write_text(str(number))
    session = begin(project)
    assert len(list(store.glob("baselines/*/objects/*/*"))) < 600
    (project / "data/999.txt").write_text("changed")
    (project / "cart.py").write_text("total = 6\n")
    text = summary(session)
    assert listed(text) == ["cart.py", "data/999.txt"] and "+total = 6" in text


def test_a_partial_clone_fetches_nothing(home):
    origin = repositories.repository(
        home / "origin",
        files={"src/a.py": "a = 1\n", "docs/b.md": "b\n", "old.py": "c\n"},
    )
    repositories.git(origin, "config", "uploadpack.allowFilter", "true")
    clone = home / "clone"
    options = ("--filter=blob:none", "--sparse", f"file://{origin}", clone)
    repositories.git(home, "clone", "-q", *options)
    repositories.git(clone, "sparse-checkout", "set", "src")
    repositories.git(clone, "config", "remote.origin.uploadpack", f"touch {home}/asked")
    session = begin(clone)
    (clone / "src/a.py").write_text("a = 2\n")
    (clone / "docs").mkdir()
    (clone / "docs/b.md").write_text("Its earlier content is not here.\n")
    (clone / "old.py").rename(clone / "new.py")
    text = summary(session)
    assert "+a = 2" in text and listed(text) == ["docs/b.md", "new.py", "src/a.py"]
    assert not (home / "asked").exists()


def test_what_the_user_changes_beside_a_command_is_not_listed(project, git):
    session = begin(project)
    (project / "made.py").touch()
    session.run("./generate")
    session.stop()
    (project / "by-hand.py").touch()
    session.prompt("And the tax?")
    assert listed(summary(session)) == ["made.py"]


def test_a_deletion_is_listed_only_by_the_session_that_made_it(project):
    repositories.repository(project, files={"old.py": "old = 1\n"})
    talking, reading, deleting = begin(project), begin(project), begin(project)
    reading.run("python inspect.py")
    (project / "old.py").unlink()
    deleting.run("rm old.py")
    (project / "by-hand.py").touch()
    assert listed(summary(talking)) == listed(summary(reading)) == []
    assert listed(summary(deleting)) == ["old.py"]


def test_what_a_command_wrote_in_a_removed_worktree_is_listed(project, home):
    session = begin(repositories.repository(project))
    linked = repositories.worktree(project, home / "hotfix")
    (linked / "made.py").write_text("made = 1\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "./generate"}}
    session.fire("PostToolUse", cwd=str(linked), tool_use_id="made", **call)
    session.stop()
    repositories.git(project, "worktree", "remove", "--force", linked)
    assert listed(summary(session)) == ["made.py"]


def test_a_name_that_git_quotes_has_its_diff(project, git):
    session = begin(project)
    for number, name in enumerate(('the "cart".py', "back\\slash.py", "a\ttab.py")):
        (project / name).write_text(f"total = {number}\n")
    text = summary(session)
    assert all(f"+total = {number}" in text for number in range(3))


def test_an_edit_that_git_does_not_show_is_listed(project, home):
    files = {".gitignore": "local.py\n", "undone.py": "x = 1\n"}
    repositories.repository(project, files=files)
    library = repositories.repository(home / "library")
    allowed = ("-c", "protocol.file.allow=always")
    repositories.git(project, *allowed, "submodule", "add", library)
    session = begin(project)
    for name in ("library/README.md", "local.py", "undone.py", "scratch.py"):
        write(session, name)
    (project / "scratch.py").unlink()
    assert listed(summary(session)) == ["library/README.md", "local.py"]


def test_a_moved_folder_is_renamed_and_not_deleted(project):
    repositories.repository(project, files={"old/cart.py": "total = 6\n"})
    session = begin(project)
    (project / "old").rename(project / "new")
    session.run("mv old new")
    assert "`new/cart.py`: renamed from old/cart.py" in summary(session)
