"""A real, private PostgreSQL on loopback.

Import `postgres` and `database_url` into a test module to use them as fixtures.
"""

import itertools
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.programs import need

FOLDERS = [
    *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
    *sorted(Path("/opt/homebrew/opt").glob("postgresql*/bin"), reverse=True),
]


class Postgres:
    def __init__(self, programs, folder):
        self._programs = programs
        self._folder = folder
        self._password = secrets.token_hex(12)
        self._numbers = itertools.count()
        self._account = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            user = pwd.getpwnam("nobody")
            self._account = {"user": user.pw_uid, "group": user.pw_gid}
            os.chown(folder, user.pw_uid, user.pw_gid)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def create(self):
        password = self._folder / "password"
        password.write_text(self._password)
        password.chmod(0o644)
        options = "-U recorder -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        self._run("initdb", *options.split(), f"--pwfile={password}")

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self):
        if (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def url(self, name):
        return f"postgresql://recorder:{self._password}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"library_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        result = subprocess.run(
            [self._programs / program, "-D", self._folder / "data", *arguments],
            cwd=self._folder,
            env={"HOME": str(self._folder), "PATH": os.defpath, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            **self._account,
        )
        assert result.returncode == 0, result.stdout + result.stderr


@contextmanager
def running_postgres():
    programs = need("initdb", folders=FOLDERS).resolve().parent
    # Not under pytest's folder or TMPDIR, which another account may not enter.
    folder = Path(tempfile.mkdtemp(prefix="recorder-postgres-", dir="/tmp"))
    server = Postgres(programs, folder)
    try:
        server.create()
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(folder)


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind in turn."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/server.db"
    return request.getfixturevalue("postgres").new_database()
