"""Write tests/stored/VERSION.tar.xz: one sample of each format that this version stores.

Run `python -m tests.support.stored` when a format changes. Earlier samples are never
rewritten: every later version must still open them.
"""

import os
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from recorder import __version__
from tests.support.hooks import HookedSession
from tests.support.inbox import deliver, task_payloads
from tests.support.programs import REPOSITORY, system_programs
from tests.support.secrets import fill
from tests.support.server import running_server
from tests.support.transcripts import ClaudeSession

SAMPLES = REPOSITORY / "tests" / "stored"
# It does not exist, so that its files go to the private store.
PROJECT = Path("/home/user/sample-shop")
REQUEST = "Fix the rounding error in the cart total"
ERROR = "ModuleNotFoundError: No module named 'yaml'"
HIDDEN_VALUE = fill("{l18}")[0]


def command(*arguments):
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(PROJECT)}
    subprocess.run(
        [sys.executable, "-I", "-m", "recorder", *arguments],
        env=environment,
        check=True,
    )


def record(home):
    written = ClaudeSession("finished", PROJECT, datetime.now(UTC))
    written.turn(REQUEST, f"The zebrafish rounds down, with {HIDDEN_VALUE}.")
    written.compact("So far.")
    transcript = written.save(home / ".claude")
    session = HookedSession(
        PROJECT, "finished", env={"SHOP_TOKEN": HIDDEN_VALUE}, transcript=transcript
    )
    session.start()
    session.prompt(REQUEST)
    session.fail("pytest", ERROR)
    session.run("pip install pyyaml")
    session.run("pytest", "1 passed")
    session.stop()
    session.end()
    transcript.unlink()
    HookedSession(PROJECT, "running").prompt(
        "The cart total has a rounding error again"
    )


def write(home):
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=system_programs())
    store = home / ".local/share/session-recorder"
    with running_server(home / "server") as server:
        command(
            "community",
            "join",
            server.url,
            "--token",
            server.token("member"),
            "--review",
        )
        record(home)
        command("community", "submit")
    with closing(sqlite3.connect(store / "community.db")) as database, database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute(
            "UPDATE memberships SET token = 'removed', server = 'http://127.0.0.1:9'"
        )
    for arguments in (["prefs", "set", "rust", "expert"], ["pause"], ["resume"]):
        command(*arguments)
    for payload in task_payloads(
        "waiting", request="Write a Dockerfile for the search service"
    ):
        deliver(payload, PROJECT)

    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return None if {"runtime", "locks"} & set(Path(member.name).parts) else member

    SAMPLES.mkdir(exist_ok=True)
    with tarfile.open(SAMPLES / f"{__version__}.tar.xz", "w:xz") as archive:
        archive.add(store, "store", filter=anonymous)
        for path in (home / "server").rglob("server.db*"):
            archive.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="sample-") as folder:
        write(Path(folder))
