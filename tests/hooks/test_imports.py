"""Start-up is most of a hook's time, so the hooks that users wait for import little."""

import sys
from importlib.util import find_spec

from recorder.core import places
from tests.support.hooks import HookedSession

# Stands in for Python, and keeps the imports of each process but the worker.
PYTHON = """#!/bin/sh
case "$*" in
  *"work()"* | *"listen()"*) exec "{python}" "$@" ;;
  *) exec "{python}" -X importtime "$@" 2>>"{log}" ;;
esac
"""
KNOWN_ERROR = "OperationalError: no such table: invoices"
LIGHT_LIBRARIES = {"re2", "Stemmer", "snowballstemmer", "pathspec"}
# The machine moves in any hook that first drains the inbox.
MACHINE = {"transitions", "six"}
SLOW_STANDARD_MODULES = {"asyncio", "http", "ssl", "email", "multiprocessing"}


def packages(log):
    lines = log.read_text().splitlines()
    log.write_text("")
    names = (line.rpartition("|")[2].strip() for line in lines if "[us]" not in line)
    return {name.partition(".")[0] for name in names}


def is_installed(package):
    return not package.startswith("_") and find_spec(package)


def test_each_hook_imports_only_what_it_may(home, project):
    session = HookedSession(project)
    session.prompt("Get the invoice tests to pass")
    session.fail("pytest", KNOWN_ERROR)
    session.run("make migrate")
    session.run("pytest", "3 passed in 0.1s")
    session.stop()
    session.end()
    log, python = home / "imports", home / "python"
    log.touch()
    python.write_text(PYTHON.format(python=sys.executable, log=log))
    python.chmod(0o700)
    (places.store() / "runtime/python").write_text(f"{python}\n")

    session = HookedSession(project)
    question = {"question": "How?", "options": [{"label": "Sum (Recommended)"}]}
    steps = {
        "start": (session.start, MACHINE),
        "prompt": (lambda: session.prompt("Fix the cart total. Just do it."), None),
        "question": (lambda: session.ask(question), MACHINE),
        "unknown failure": (lambda: session.fail("ls", "no such file: invoices"), None),
        "known failure": (lambda: session.fail("pytest", KNOWN_ERROR), set()),
        "tool": (lambda: session.run("pytest", "1 passed"), None),
        "stop": (session.stop, None),
        "compacted": (lambda: session.start("compact"), MACHINE),
        "end": (session.end, None),
    }
    for moment, (fire, allowed) in steps.items():
        fire()
        imported = packages(log)
        if allowed is None:
            assert not imported, f"the {moment} hook waits for Python"
            continue
        assert "recorder" in imported, moment
        libraries = set(filter(is_installed, imported - sys.stdlib_module_names))
        assert libraries - LIGHT_LIBRARIES - allowed <= {"recorder", "sitecustomize"}, (
            moment
        )
        assert not imported & SLOW_STANDARD_MODULES, moment
