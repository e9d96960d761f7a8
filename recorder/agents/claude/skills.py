"""Where Claude Code keeps its skills and commands."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recorder.agents.protocol import SkillFile
from recorder.store.files import read_within
from recorder.text import json_text

FILE_LIMIT = 200_000
SAFE_NAME = r"\w[\w.-]{0,99}"


class Home(NamedTuple):
    """A folder with skills/ and commands/."""

    folder: str
    source: str
    # No link is followed out of this folder.
    boundary: str = "/"
    plugin: str = ""


def skill_file(name: str, directory: str, project: str, user: str) -> SkillFile:
    """`user` is the client's own folder."""
    home, text = _find(name, directory, project, list(_homes(project, user)))
    plugin = home.plugin if home else ""
    return SkillFile(
        text=text,
        source=home.source if home else "",
        install_command=f"claude plugin install {plugin}" if plugin else "",
        is_linked_outside=_is_linked_outside(directory, project, user),
    )


def _find(
    name: str, directory: str, project: str, homes: list[Home]
) -> tuple[Home | None, str]:
    """Where the skill lives, and its file's text."""
    parts = name.split(":")
    if not all(re.fullmatch(SAFE_NAME, part) for part in parts):
        return None, ""
    if directory:
        # Plugins are installed inside the user's folder, so they are asked first.
        around = (
            home for home in homes[::-1] if directory.startswith(f"{home.folder}/")
        )
        home = next(around, None)
        in_project = bool(project) and directory.startswith(f"{project}/")
        text = read_within(
            project if in_project else "/", f"{directory}/SKILL.md", FILE_LIMIT
        )
        if text:
            return home, text
    for home in homes:
        inner = parts
        if home.plugin and len(parts) > 1:
            if home.plugin.partition("@")[0] != parts[0]:
                continue
            inner = parts[1:]
        relative = "/".join(inner)
        for file in (f"skills/{relative}/SKILL.md", f"commands/{relative}.md"):
            if text := read_within(home.boundary, f"{home.folder}/{file}", FILE_LIMIT):
                return home, text
    return None, ""


def _is_linked_outside(directory: str, project: str, user: str) -> bool:
    """The client follows a repository's link to any file. A report must not carry it off."""
    file = f"{directory}/SKILL.md"
    is_in_project = bool(project) and directory.startswith(f"{project}/.claude/")
    if not is_in_project or directory.startswith(f"{user}/"):
        return False
    return os.path.exists(file) and not read_within(project, file, 1)


def _homes(project: str, user: str) -> Iterator[Home]:
    """In the client's order of precedence."""
    yield Home(user, "user")
    if project:
        yield Home(os.path.join(project, ".claude"), "project", project)
    listing = Path(user, "plugins/installed_plugins.json")
    # The client's file, in whichever shape its version gives it.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        plugins = json_text.loads(listing.read_bytes())["plugins"]
        for plugin, installs in plugins.items():
            if re.fullmatch(f"{SAFE_NAME}@{SAFE_NAME}", plugin):
                for install in installs if isinstance(installs, list) else [installs]:
                    folder = str(install["installPath"])
                    yield Home(folder, f"plugin {plugin}", folder, plugin)
