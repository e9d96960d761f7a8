"""A project's stack, type and domain, from its manifests and the files that were touched."""

import os
import re
import time
from functools import lru_cache
from typing import NamedTuple

from recorder.core.events import Json
from recorder.recording.checks import command_key
from recorder.recording.prose import unique
from recorder.recording.task_story import Story
from recorder.reports import context_tables as tables
from recorder.reports.project_files import read_within

MANIFEST_LIMIT = 200_000
MOST_FOLDERS = 20
MOST_NAMES = 15
# A backfill reads a project's manifests once; a process that stays reads them anew.
CACHE_SECONDS = 60
# Comments, and values that are prose or scripts, name no dependency.
NO_DEPENDENCIES = (
    r"(?m)^\s*(?:#|//|<!--).*|\s#.*|.*// indirect|\"scripts\"\s*:\s*\{[^}]*\}"
    r"|\"?(?:description|name|summary)\"?\s*[:=]\s*\"[^\"\n]*\"|\"?keywords\"?\s*[:=]\s*\[[^\]]*\]"
)
DOMAIN_WORDS = {
    name: frozenset(words.split()) for name, words in tables.DOMAINS.items()
}


class Findings(NamedTuple):
    stack: list[str]
    types: list[str]
    words: set[str]


def context_of(story: Story, project: str) -> Json:
    read = (path for call in story.calls for path in call.detail.get("paths", ()))
    touched = [path for path in unique([*story.files, *read]) if path[0] not in "/~"]
    period = int(time.monotonic() // CACHE_SECONDS)
    found = [
        _survey(project, folder, period) for folder in _folders(touched) if project
    ]
    programs = (
        command_key(call.detail["command"]).partition(" ")[0]
        for call in story.calls
        if "command" in call.detail
    )
    stack = unique(
        [
            *(
                tables.SUFFIXES.get(path.rpartition(".")[2].lower(), "")
                for path in touched
            ),
            *(name for findings in found for name in findings.stack),
            *(tables.MANIFESTS.get(path.rpartition("/")[2], "") for path in touched),
            *(tables.PROGRAMS.get(program, "") for program in programs),
        ]
    )
    types = {kind for findings in found for kind in findings.types}
    types.update(tables.STACK_TYPES.get(name, "") for name in stack)
    words = _words(" ".join(touched[:200])).union(
        *(findings.words for findings in found)
    )
    return {
        "tech_stack": stack[:MOST_NAMES],
        "project_type": next(
            (kind for kind in tables.PROJECT_TYPES if kind in types), None
        ),
        "domain": _domain(words),
    }


def _folders(paths: list[str]) -> list[str]:
    """The root, and the folders above the touched files: a monorepo has many manifests."""
    folders = {"": None}
    for path in paths:
        parts = path.split("/")[:-1][:3]
        folders |= {"/".join(parts[:depth]): None for depth in range(1, len(parts) + 1)}
        if len(folders) >= MOST_FOLDERS:
            break
    return list(folders)


@lru_cache(maxsize=1024)
def _survey(project: str, folder: str, period: int) -> Findings:
    found = Findings([], [], set())
    for name, technology in tables.MANIFESTS.items():
        text = read_within(project, os.path.join(folder, name), MANIFEST_LIMIT)
        if not text:
            continue
        found.stack.append(technology)
        if technology in ("docker", "typescript"):
            continue
        for dependency in _dependencies(text):
            framework, kind = tables.DEPENDENCIES[dependency]
            found.stack.append(framework)
            found.types.append(kind)
        found.types.extend(
            kind for pattern, kind in tables.DECLARATIONS if re.search(pattern, text)
        )
        found.words.update(_words(text))
    return found


def _dependencies(manifest: str) -> list[str]:
    """By name alone, which serves TOML, JSON, XML, Gradle and go.mod alike."""
    listed = re.sub(
        NO_DEPENDENCIES, "", "\n".join(line[:2_000] for line in manifest.splitlines())
    )
    tokens = re.findall(r"@?\w[\w./-]*", listed.lower())
    names = {re.sub(r"^github\.com/|/v\d+$", "", token) for token in tokens}
    return [name for name in tables.DEPENDENCIES if name in names]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z][a-z0-9]+", text.lower()))


def _domain(words: set[str]) -> str | None:
    count, name = max((len(words & cues), name) for name, cues in DOMAIN_WORDS.items())
    return name if count >= 2 else None
