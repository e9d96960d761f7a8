import os
import subprocess
import sys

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
