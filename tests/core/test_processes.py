import os
import subprocess
import sys

from recorder.core.processes import SHARED_FROM, spread

# Not isolated, as the command that pip and uv install is not.
COMMAND = """
import os
from recorder.core.processes import SHARED_FROM, spread

if __name__ == "__main__":
    os.cpu_count = lambda: 2
    print(*spread(list, "ab", [SHARED_FROM] * 2), os.getenv("PYTHONSAFEPATH"))
"""


def test_workers_run_no_file_of_the_folder_in_which_a_command_is_typed(tmp_path):
    command, project = tmp_path / "command", tmp_path / "project"
    command.write_text(COMMAND)
    project.mkdir()
    (project / "signal.py").write_text("open('ran', 'w').close()")

    done = subprocess.run(
        [sys.executable, command], cwd=project, capture_output=True, text=True
    )

    assert os.listdir(project) == ["signal.py"]
    assert (done.stdout, done.stderr) == ("a b None\n", "")


def test_work_is_done_also_in_a_folder_that_is_gone(tmp_path, monkeypatch):
    (tmp_path / "worktree").mkdir()
    monkeypatch.chdir(tmp_path / "worktree")
    (tmp_path / "worktree").rmdir()
    monkeypatch.setattr(os, "cpu_count", lambda: 2)

    assert list(spread(list, "ab", [SHARED_FROM] * 2)) == ["a", "b"]
