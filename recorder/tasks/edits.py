"""What an edit did: in a few words for the log, and line by line for the report."""

import re

from recorder.core.actions import EditFile, in_common, lines_of
from recorder.core.entries import CONTENT_LIMIT, Call
from recorder.redaction.exits import Exit
from recorder.shell.parsing import split_heredocs
from recorder.text.prose import clip, counted, heading, listing, unique

READ_LIMIT = 6_000
MOST_HUNKS = 100
CONFLICT = "resolves a conflict"
SIDE_LIMIT = 110
# By a source file's suffix.
TECHNOLOGIES = {
    "py": "python", "ipynb": "jupyter", "js": "javascript", "mjs": "javascript",
    "cjs": "javascript", "jsx": "javascript", "ts": "typescript", "tsx": "typescript",
    "vue": "vue", "svelte": "svelte", "go": "go", "rs": "rust", "java": "java",
    "kt": "kotlin", "scala": "scala", "rb": "ruby", "php": "php", "cs": "c#",
    "csproj": "c#", "c": "c", "cc": "c++", "cpp": "c++", "hpp": "c++", "swift": "swift",
    "dart": "dart", "ex": "elixir", "exs": "elixir", "heex": "phoenix", "hs": "haskell",
    "lua": "lua", "zig": "zig", "r": "r", "jl": "julia", "sh": "shell", "sql": "sql",
    "tf": "terraform", "css": "css", "scss": "css", "html": "html", "prisma": "prisma",
    "proto": "protobuf", "sol": "solidity", "gd": "godot",
}  # fmt: skip
DOCUMENT_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")
# A value in these may be secret whatever its name and shape, so only names are told.
SECRET_FILE = (
    r"(?i)(?:^|/)(?:\.env[^/]*|[^/]*\.(?:env|pem|key|tfvars)|\.(?:npmrc|netrc|pgpass|pypirc)"
    r"|id_[a-z0-9]+|[^/.]*(?:secret|credential|password|token)s?(?:\.(?:json|ya?ml|toml|txt|ini))?)$"
)
COMMENT = r"# |//|/\*|\* |<{7}|={7}|>{7}|\|{7}"
SETTING = r"(?m)^\s*(?:export )?\"?([A-Za-z_][\w.-]{0,60})\"? ?[=:] ?[^=\s]"
DEFINITION = (
    r"(?:(?:export|default|pub|async|public|private|static) )*"
    r"(?:def|defp|defmodule|class|function|fn|func(?: \([^)]*\))?|interface|struct|enum|trait) (\w+)"
    r"|(?:it|test|describe)[( ](['\"].+?['\"])"
)


def keep_edit(entry: Call, edit: EditFile, exit: Exit) -> str:
    """Returns the log's summary of it."""
    if edit.change == "delete":
        entry.deleted = True
        return "deleted the file"
    entry.created = edit.change == "create"
    entry.old_path = exit.line(edit.old_path, 300)
    # Whole lines with their context, in which the redactor sees a value's name too.
    hunks, room = [], CONTENT_LIMIT
    for hunk in edit.hunks[:MOST_HUNKS]:
        if room > 0:
            whole = edit.content if entry.created else None
            old, new = exit.start(hunk.old, room), exit.start(whole or hunk.new, room)
            hunks.append((old, new, hunk.new_start))
            room -= max(len(old), len(new))
    if not re.search(SECRET_FILE, entry.target):
        entry.hunks = hunks
    if not entry.created and entry.target.lower().endswith(DOCUMENT_SUFFIXES):
        entry.document = exit.start(edit.content, CONTENT_LIMIT)
    before = "".join(old for old, _, _ in hunks)[:READ_LIMIT]
    after = "".join(new for _, new, _ in hunks)[:READ_LIMIT]
    entry.change = gist(entry.target, before, after)
    added = sum(len(lines_of(part.new)) for part in edit.replacements)
    removed = sum(len(lines_of(part.old)) for part in edit.replacements)
    size = f"replaced {counted(removed, 'line')} with {added:,}"
    if edit.content is not None:
        size = f"wrote {counted(added, 'line')}"
    return f"{size}: {entry.change}" if entry.change else size


def keep_here_document(entry: Call, command: str, exit: Exit) -> None:
    """`cat > docs/design.md <<EOF` writes a file as surely as an edit does."""
    if len(entry.paths) != 1 or re.search(SECRET_FILE, entry.paths[0]):
        return
    script, bodies = split_heredocs(exit.start(command, CONTENT_LIMIT))
    if len(bodies) == 1 and re.search(r"\b(?:cat|tee)\b[^\n|;&]*<<", script):
        entry.created = not re.search(r">>|tee -a", script)
        entry.hunks = [("", f"{bodies[0]}\n", 1 if entry.created else None)]


def gist(path: str, before: str, after: str) -> str:
    """The lines themselves where they are few, else the names that are new."""
    removed, added = only_in(before, after), only_in(after, before)
    if re.search(SECRET_FILE, path):
        names = unique(re.findall(SETTING, "\n".join(added)))
        return f"sets {listing(names, 4)}" if names else ""
    if before.count("<<<<<<< ") > after.count("<<<<<<< "):
        return CONFLICT
    if len(added) > 3:
        is_document = path.lower().endswith(DOCUMENT_SUFFIXES)
        if is_document and (title := heading("\n".join(added))):
            return f"adds “{clip(title, 80)}”"
        if names := new_names(removed, added):
            return f"adds {listing(names, 3)}"
    old, new = _from_difference(_code(removed), _code(added))
    if old and new and len(removed) > 3:
        return f"now {_quoted(new)}"
    if old and new:
        return f"{_quoted(old)} → {_quoted(new)}"
    if new:
        return f"adds {_quoted(new)}"
    return f"removes {_quoted(old)}" if old else ""


def only_in(text: str, other: str) -> list[str]:
    shared = {"", *map(str.strip, other.splitlines())}
    return [line for line in map(str.strip, text.splitlines()) if line not in shared]


def new_names(removed: list[str], added: list[str]) -> list[str]:
    """The functions, types and tests that these lines bring in."""
    known = set(_definitions(removed))
    return [name for name in _definitions(added) if name not in known]


def _definitions(lines: list[str]) -> list[str]:
    matches = map(re.compile(DEFINITION).match, lines)
    return unique(match[1] or match[2] for match in matches if match)


def _code(lines: list[str]) -> str:
    """Comments yield their room to code."""
    return " ⏎ ".join([line for line in lines if not re.match(COMMENT, line)] or lines)


def _from_difference(old: str, new: str) -> tuple[str, str]:
    """Long sides start shortly before they differ, or the cut would hide the change."""
    same = in_common(old, new)
    if same < SIDE_LIMIT * 2 // 3:
        return old, new
    start = old.rfind(" ", same - SIDE_LIMIT // 2, same - 15) + 1 or same - 15
    return f"…{old[start:]}", f"…{new[start:]}"


def _quoted(code: str) -> str:
    return "`" + clip(code.replace("`", "'"), SIDE_LIMIT) + "`"
