"""The shape of the source, where no linter looks."""

import ast
import subprocess
import sys
from collections import Counter

from tests.support.programs import REPOSITORY

MOST_FILES = 20
SOURCES = sorted((REPOSITORY / "recorder").rglob("*.py"))


def module_name(path):
    parts = path.relative_to(REPOSITORY).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def imported_by(path, modules):
    """Also inside functions, and for type checking alone."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in modules else node.module


def test_no_two_files_import_each_other():
    paths = {module_name(path): path for path in SOURCES}
    imports = {name: set(imported_by(path, paths)) for name, path in paths.items()}
    assert "recorder.core.struct" in imports["recorder.core.events"]
    pairs = [
        (name, other)
        for name in imports
        for other in imports[name]
        if name < other and name in imports.get(other, ())
    ]
    assert pairs == []


def test_no_folder_has_more_than_twenty_files():
    sizes = Counter(path.parent for path in SOURCES)
    assert {folder: n for folder, n in sizes.items() if n > MOST_FILES} == {}


def test_installing_and_removing_need_only_the_standard_library():
    imports = "from recorder.installing import environment, removal"
    subprocess.run([sys.executable, "-S", "-c", imports], cwd=REPOSITORY, check=True)
