"""A real `serve` on loopback."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from recorder.server.tokens import Tokens, open_server_library


def a_report(title="Fix the flaky login test", report_id=None, **fields):
    """A small valid report. Without `report_id` it has no context."""
    context = {"context": {"report_id": report_id}} if report_id else {}
    return {
        "task_description": title,
        "skills": [],
        "execution_plan": f"1. Implement: {title}",
        "is_successful": True,
        "error_message": "",
        "report_version": "1.5.0",
        **context,
        **fields,
    }


def a_fix(digit, remedy="pip install pyyaml"):
    return {
        "id": digit * 16,
        "error": "ModuleNotFoundError: No module named 'yaml'",
        "command": "pytest",
        "fix": f"Ran `{remedy}`.",
        "remedy": [remedy],
    }


class Server:
    def __init__(self, folder, database, options, program):
        self.program = program
        home = Path(folder) / "server-home"
        home.mkdir(parents=True, exist_ok=True)
        self.database = database or f"sqlite:///{home}/server.db"
        self.log = home / "log"
        self.url = self.process = None
        self._home = home
        self._options = [str(option) for option in options]

    def start(self):
        """After a stop, it returns on the same port."""
        port = self.url.rpartition(":")[2] if self.url else "0"
        program = self.program or [sys.executable, "-I", "-m", "recorder"]
        command = [*program, "serve", "--port", port]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--database", self.database, *self._options],
                cwd=self._home,
                env={
                    "HOME": str(self._home),
                    "PATH": "/usr/bin:/bin",
                    "LANG": "C.UTF-8",
                },
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        line = self.process.stdout.readline()
        assert line.startswith("Serving at "), self.log.read_text()
        self.url = line.split()[-1]

    def stop(self):
        """With SIGKILL."""
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def token(self, name="member", admin=False):
        with open_server_library(self.database) as library:
            return Tokens(library.engine).create(name, admin=admin)

    def revoke(self, name):
        with open_server_library(self.database) as library:
            Tokens(library.engine).revoke(name)

    def solutions(self):
        """All that is stored, newest first."""
        with open_server_library(self.database) as library:
            return library.newest(limit=1_000_000)

    def call(self, method, path, token=None, **options):
        """The response; `options` are those of `requests`."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with requests.Session() as session:
            session.trust_env = False
            return session.request(
                method, self.url + path, headers=headers, timeout=60, **options
            )

    def data(self, method, path, token, body=None):
        """The `data` of a call that must succeed."""
        response = self.call(method, path, token, json=body)
        assert response.status_code == 200, response.text
        return response.json()["data"]

    def submit(self, token, report):
        """The solution's id."""
        return self.data("POST", "/api/solutions", token, report)["id"]


@contextmanager
def running_server(folder, database=None, *options, program=None):
    """`options` are further arguments of `serve`."""
    server = Server(folder, database, options, program)
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def server(tmp_path):
    with running_server(tmp_path) as running:
        yield running
