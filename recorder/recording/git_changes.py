"""What a session changed in its work tree: the difference between two snapshots.

A snapshot is a tree, written through an index and an object folder of our own, so
the user's index, refs and objects stay as they are.
"""

import json
import os
import shutil
import stat
import subprocess
from pathlib import Path
from typing import NamedTuple

from recorder.core import clock
from recorder.store.files import private_folder, write_private

FILE_SIZE_LIMIT = 2_000_000
TOTAL_SIZE_LIMIT = 200_000_000
TIMEOUT_SECONDS = 60
# A work tree's own programs must not run on our account.
OPTIONS = [
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.hooksPath=/dev/null"),
    *("-c", "core.splitIndex=false"),
    *("-c", "core.quotePath=false"),
    *("-c", "core.safecrlf=false"),
]
SECRET_FILES = ["**/.env", "**/.env.*", "**/*.env", "**/*.pem", "**/*.key", "**/id_*sa"]
STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}


class Changes(NamedTuple):
    """`files` maps a path to what became of it. `diff` is verbatim."""

    since: str
    files: dict[str, str]
    diff: str


class Snapshots:
    """Raises subprocess.SubprocessError where git cannot read the project."""

    def __init__(self, project: str, folder: Path) -> None:
        self.project = project
        self.folder = folder
        self.baseline = folder / "baseline.json"
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_")
        }
        index, objects = self._git(
            "rev-parse", "--git-path", "index", "--git-path", "objects"
        ).splitlines()
        self.users_index = Path(project, os.fsdecode(index))
        quoted = json.dumps(
            str(Path(project, os.fsdecode(objects))), ensure_ascii=False
        )
        self.environment |= {
            "GIT_INDEX_FILE": str(folder / "index"),
            "GIT_OBJECT_DIRECTORY": str(folder / "objects"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted,
            "GIT_OPTIONAL_LOCKS": "0",
        }

    def take_baseline(self) -> None:
        tree, large = self._snapshot()
        taken = {"v": 1, "ts": clock.now(), "tree": tree, "large": large}
        write_private(self.baseline, json.dumps(taken))

    def changes(self) -> Changes:
        before = json.loads(self.baseline.read_bytes())
        tree, large = self._snapshot()
        compare = ["diff-tree", "-r", "-M", "--relative", before["tree"], tree]
        fields = iter(self._text(*compare, "--name-status", "-z").split("\0")[:-1])
        files = {}
        for status in fields:
            path, word = next(fields), STATUSES.get(status[0], "modified")
            if word == "renamed":
                path, word = next(fields), f"renamed from {path}"
            files[path] = word
        for path in {*large, *before["large"]}:
            if large.get(path) != before["large"].get(path):
                files[path] = "changed, too large to compare"
        secret = [f":(exclude,glob){pattern}" for pattern in SECRET_FILES]
        diff = self._text(
            *compare, "-p", "--no-ext-diff", "--no-textconv", "--", ".", *secret
        )
        return Changes(before["ts"], files, diff)

    def _snapshot(self) -> tuple[str, dict[str, list[int]]]:
        """The tree, and the size and time of each file that was too large for it."""
        private_folder(self.folder / "objects")
        for leftover in ("index", "index.lock"):
            (self.folder / leftover).unlink(missing_ok=True)
        if self.users_index.exists():
            # With its time, by which git knows which of its entries to doubt.
            shutil.copy2(self.users_index, self.folder / "index")
        dirty = self._git(
            "ls-files", "-z", "--modified", "--others", "--exclude-standard"
        )
        small, large, total = [], {}, 0
        for name in dict.fromkeys(dirty.split(b"\0")[:-1]):
            path = os.path.join(os.fsencode(self.project), name)
            status = os.lstat(path) if os.path.lexists(path) else None
            if status and stat.S_ISDIR(status.st_mode):
                continue
            size = status.st_size if status else 0
            if status and (size > FILE_SIZE_LIMIT or total + size > TOTAL_SIZE_LIMIT):
                large[name.decode(errors="replace")] = [size, status.st_mtime_ns]
            else:
                small.append(name + b"\0")
                total += size
        update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]
        self._git(*update, given=b"".join(small))
        return self._text("write-tree").strip(), large

    def _text(self, *arguments: str) -> str:
        return self._git(*arguments).decode(errors="replace")

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        return subprocess.run(
            ["git", *OPTIONS, "-C", self.project, *arguments],
            env=self.environment,
            input=given,
            capture_output=True,
            check=True,
            timeout=TIMEOUT_SECONDS,
        ).stdout
