"""Every test runs with a scratch HOME and a clean environment."""

import json
import os
import subprocess
import sys
import tempfile
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from tests.support import programs

pytest_plugins = ["tests.support.browser", "tests.support.postgres"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite tests/golden")


def clean_environment(home, temporary):
    return {
        "HOME": str(home),
        "PATH": programs.system_programs(),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "XDG_RUNTIME_DIR": str(home),
        "TMPDIR": temporary,
    }


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop():
    """Fixtures that several tests share get a scratch HOME too."""
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, clean_environment(home, home), clear=True),
    ):
        return (yield)


@pytest.fixture(autouse=True)
def home(tmp_path):
    folder = tmp_path / "home"
    folder.mkdir()
    # One short path for all tests, since programs make their sockets there.
    clean = clean_environment(folder, os.environ["TMPDIR"])
    with mock.patch.dict(os.environ, clean, clear=True):
        yield folder


@pytest.fixture
def store(home):
    return home / ".local/share/session-recorder"


@pytest.fixture
def project(home):
    folder = home / "shop"
    folder.mkdir()
    return folder


@pytest.fixture
def cli(project):
    """Run the real command; `.json` of the result parses its output."""

    def run(*arguments, check=True, cwd=project, input=None, env=None):
        result = subprocess.run(
            [sys.executable, "-I", "-m", "recorder", *map(str, arguments)],
            cwd=cwd,
            input=input or "",
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not check or result.returncode == 0, result.stderr
        result.json = lambda: json.loads(result.stdout)
        return result

    return run
