"""A project's log, summary and reports. They are kept in the private store.

Where that is safe, `.session-recorder` in the project shows them: as one link, which git
is told to ignore in its own list; outside git, as a folder of links that ignores itself.
We never write through it.
"""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from recorder.core import places
from recorder.live.journal import LiveSession, StoredReport
from recorder.store import git, projects
from recorder.store.files import (
    append_private,
    file_name,
    private_folder,
    replacing,
    write_private,
)
from recorder.store.locks import locked_for
from recorder.store.projects import Place, folder_of, project_key, work_tree

LINK = places.PROJECT_FOLDER
LOG = "session-log.jsonl"
SUMMARY = "session-summary.md"
REPORTS = "reports"
# Version 2 wrote copies of the reports that it offered here.
OLD_OFFERS = "offers"
SESSIONS = "sessions"
INDEX = f"{SESSIONS}/index.jsonl"
NAMES = (LOG, SUMMARY, REPORTS, SESSIONS)
IGNORE = ".gitignore"
PARENT = "projects"
OUR_TARGET = rf"/{PARENT}/[\w-]*-[0-9a-f]{{12}}(?:/[^/]+)?$"
EXCLUDE_LINES = f"\n# session-recorder\n{LINK}\n"

# Each has the folder in which a session started, and its repository.
Placed = Place | LiveSession | StoredReport


def locate(place: Placed) -> Path:
    """In the store. A renamed repository keeps its folders, and each worktree has its own."""
    inside = _inside(place)
    key = place.project_key
    name = f"{key}:{place.project}" if inside is None else key + inside
    return places.store() / PARENT / file_name(name)


def all_folders() -> list[Path]:
    return [path for path in (places.store() / PARENT).glob("*") if path.is_dir()]


def lock(folder: Path) -> AbstractContextManager[bool]:
    return locked_for("log", folder.name)


def prepare(place: Placed) -> Path:
    """The folder to write to."""
    take_in(place)
    return private_folder(locate(place))


def write(place: Placed, name: str, content: str) -> None:
    write_private(prepare(place) / name, content)
    show(place)


def link_of(place: Placed) -> Path | None:
    """None if the project is gone, or another has taken its folder."""
    for project in (place.project, moved_to(place)):
        is_there = os.path.isabs(project) and os.path.isdir(project)
        if is_there and project_key(project) == place.project_key:
            return Path(project, LINK)
    return None


def show(place: Placed, *, anew: bool = False) -> None:
    """Make, mend or withdraw the link. `anew` asks git again about one that is there."""
    if not (link := link_of(place)):
        return
    folder = locate(place)
    # A project that is read-only, or whose disk has no links, goes without.
    with suppress(OSError):
        if _obstacle(link.parent):
            hide(link)
        elif anew or not link.is_symlink() or link.readlink() != folder:
            with lock(folder):
                _link(link, folder)


def hide_if_unsafe(place: Placed) -> None:
    """Within a turn the link only goes: the next command may be one that would pack it."""
    if (link := link_of(place)) and _obstacle(link.parent):
        hide(link)


def described(place: Placed) -> tuple[str, str]:
    """Where the user finds the files, and why that is not in the project."""
    folder, link = locate(place), link_of(place)
    if link and (link / LOG).resolve() == (folder / LOG).resolve():
        return str(link), ""
    return str(folder), _obstacle(link.parent) if link else ""


def _obstacle(project: Path) -> str:
    """Why the project must have no link, and what would change that."""
    with suppress(OSError), os.scandir(project) as entries:
        if all(entry.name == LINK for entry in entries):
            return (
                "A link to them would keep `git clone URL .` out of this empty folder."
            )
    top = work_tree(project)
    for folder in (project, *project.parents):
        if _would_pack(folder, project / LINK / LOG, top):
            return (
                "Hatchling would pack them through a link. To have one, add the line "
                f"`{LINK}` to {folder / IGNORE}"
            )
        if folder == top:
            break
    return ""


def take_in(place: Placed) -> None:
    """Move what version 2 wrote into the project. A killed move can be repeated."""
    link = link_of(place)
    if not link or not any(_real_files(link)):
        return
    folder = locate(place)
    with suppress(git.GitFailed, PermissionError), lock(folder):
        tracked = _tracked(link) if work_tree(link.parent) else set()
        for path in set(_real_files(link)) - tracked:
            if path.parent.name == OLD_OFFERS:
                path.unlink()
            else:
                _move(path, folder / path.relative_to(link))
        for name in (*NAMES, OLD_OFFERS):
            with suppress(OSError):
                (link / name).rmdir()


def remove(place: Placed) -> None:
    """All that we put into the project, and nothing of the user's."""
    take_in(place)
    if link := link_of(place):
        hide(link)
        with suppress(OSError):
            if (path := _exclude_file(link.parent)) and EXCLUDE_LINES in _read(path):
                path.write_bytes(path.read_bytes().replace(EXCLUDE_LINES.encode(), b""))


def _inside(place: Placed) -> str | None:
    """The folder's path below the main work tree's; None in a linked worktree."""
    real = os.path.realpath(place.project)
    seen = projects.sightings().by_key.get(place.project_key, [])
    around = [each for each in seen if Path(real).is_relative_to(each.folder)]
    nearest = max(around, key=lambda each: len(each.folder), default=None)
    if nearest and nearest.kind == "linked":
        return None
    top = nearest.folder if nearest else place.project_key
    return real.removeprefix(top) if real.startswith(top) else None


def moved_to(place: Placed) -> str:
    """The same folder in the repository's present place; "" for a linked worktree."""
    inside = _inside(place)
    return "" if inside is None else folder_of(place.project_key) + inside


def _would_pack(root: Path, file: Path, top: Path | None) -> bool:
    """Hatchling follows links, and heeds only the nearest .gitignore around its project."""
    settings = _read(root / "pyproject.toml") + _read(root / "hatch.toml")
    if "hatchling" not in settings and not (root / "hatch.toml").is_file():
        return False
    if "ignore-vcs=true" in settings.replace(" ", ""):
        return True
    for folder in (root, *root.parents):
        if (folder / IGNORE).is_file():
            from pathspec import GitIgnoreSpec

            with suppress(ValueError):
                lines = _read(folder / IGNORE).splitlines()
                ignored = GitIgnoreSpec.from_lines(lines, backend="simple")
                return not ignored.match_file(file.relative_to(root))
            break
        if folder == top:
            break
    return True


def _read(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(1_000_000)
    return ""


def _link(link: Path, folder: Path) -> None:
    is_in_git = False
    if work_tree(link.parent):
        with suppress(git.GitFailed):
            if _tracked(link):
                return
            is_in_git = _have_git_ignore(link)
    if is_in_git and link.is_symlink() and link.readlink() == folder:
        return
    if is_in_git or link.is_symlink():
        hide(link)
    if is_in_git and not os.path.lexists(link):
        link.symlink_to(folder)
    elif not link.is_symlink() and not link.is_file():
        _link_each(link, folder)


def _link_each(link: Path, folder: Path) -> None:
    """One link would be committed by a `git init` with its `git add`."""
    if _read(private_folder(link) / IGNORE) != "*\n":
        write_private(link / IGNORE, "*\n")
    for name in NAMES:
        entry, target = link / name, folder / name
        if _is_ours(entry) and (entry.readlink() != target or not target.exists()):
            entry.unlink()
        if target.exists() and not os.path.lexists(entry):
            entry.symlink_to(target)


def _is_ours(link: Path) -> bool:
    """Also one into another store, or one that came along when a project was copied."""
    return link.is_symlink() and bool(re.search(OUR_TARGET, os.readlink(link)))


def hide(link: Path) -> None:
    if not os.path.lexists(link) or git.ask(link.parent, "ls-files", LINK):
        return
    with suppress(OSError):
        if _is_ours(link):
            link.unlink()
        elif link.is_dir() and not link.is_symlink():
            for entry in filter(_is_ours, link.iterdir()):
                entry.unlink()
            if set(os.listdir(link)) <= {IGNORE}:
                (link / IGNORE).unlink(missing_ok=True)
                link.rmdir()


def _tracked(link: Path) -> set[Path]:
    names = git.run(link.parent, "ls-files", "-z", LINK).split(b"\0")[:-1]
    return {link.parent / os.fsdecode(name) for name in names}


def _have_git_ignore(link: Path) -> bool:
    """False if a .gitignore overrules our line, or the list cannot be written."""
    with suppress(OSError):
        path = _exclude_file(link.parent)
        if path and LINK not in _read(path).splitlines():
            path.parent.mkdir(exist_ok=True)
            append_private(path, EXCLUDE_LINES)
    return bool(git.ask(link.parent, "check-ignore", LINK))


def _exclude_file(project: Path) -> Path | None:
    if not work_tree(project):
        return None
    common = git.ask(project, "rev-parse", "--git-common-dir")
    path = project / common / "info" / "exclude"
    is_plain = not path.is_symlink() and not path.parent.is_symlink()
    return path if common and is_plain else None


def _real_files(link: Path) -> Iterator[Path]:
    """Under our names, and behind no link."""
    if link.is_symlink() or not os.access(link, os.W_OK) or not link.is_dir():
        return
    paths = [link / LOG, link / SUMMARY]
    for folder in (link / REPORTS, link / OLD_OFFERS, link / SESSIONS):
        if folder.is_dir() and not folder.is_symlink():
            paths += folder.iterdir()
    yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _move(source: Path, target: Path) -> None:
    """Both may exist, if the project could not always be written to."""
    is_log = source.suffix == ".jsonl"
    if is_log and target.is_file():
        lines = source.read_bytes().splitlines() + target.read_bytes().splitlines()
        with replacing(target) as file:
            file.writelines(line + b"\n" for line in dict.fromkeys(lines))
    elif not target.exists() or target.stat().st_mtime < source.stat().st_mtime:
        with source.open("rb") as old, replacing(target) as file:
            file.writelines(old)
    source.unlink()
