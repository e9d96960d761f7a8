"""Which folders are one project."""

import os
from contextlib import suppress
from pathlib import Path


def repository_root(folder: Path) -> Path | None:
    """The work tree around `folder`. A home folder under git is no project's root."""
    home = Path(os.path.realpath(Path.home()))
    for candidate in (folder, *folder.parents):
        if candidate == home and candidate != folder:
            return None
        if os.path.exists(candidate / ".git"):
            return candidate
    return None


def project_key(folder: Path | str) -> str:
    """One name for a repository, its subfolders and its worktrees; else the folder."""
    real = Path(os.path.realpath(folder))
    root = repository_root(real)
    return str(_main_work_tree(root) if root else real)


def _main_work_tree(root: Path) -> Path:
    # A stranger's folder can claim any gitdir; only a real worktree is pointed back at.
    with suppress(OSError, ValueError):
        pointer = (root / ".git").read_text(encoding="utf-8").removeprefix("gitdir:")
        own = (root / pointer.strip()).resolve()
        back = (own / (own / "gitdir").read_text(encoding="utf-8").strip()).resolve()
        if own.parent.name == "worktrees" and back == root / ".git":
            common = own.parent.parent
            return common.parent if common.name == ".git" else common
    return root


def current_project() -> Path:
    """The folder that a command was run for."""
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
