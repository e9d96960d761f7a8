"""Codex's patches as Claude's Edit and Write calls, one for each file."""

import posixpath
import re
from typing import Any

from recorder.core.events import Json, ToolCall
from recorder.sources.tool_results import text_of

BEGINNING = "*** Begin Patch"
FILE_HEADING = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
MOVE = "*** Move to: "
HUNK_HEADING = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})")


def from_patch(patch: str, cwd: str) -> list[ToolCall]:
    """The calls that a patch asks for. It has no line numbers: its hunks start at 1."""
    calls = []
    pieces = FILE_HEADING.split(patch.partition("\n*** End Patch")[0])[1:]
    for kind, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        path = posixpath.normpath(posixpath.join(cwd, name.strip()))
        change = {"type": kind.lower(), "unified_diff": body}
        if kind == "Add":
            change["content"] = "".join(f"{line[1:]}\n" for line in _lines(body))
        elif body.startswith(MOVE):
            target = body.partition("\n")[0].removeprefix(MOVE).strip()
            change["move_path"] = posixpath.normpath(posixpath.join(cwd, target))
        calls.append(from_change(path, change))
    return calls


def from_change(path: str, change: Any) -> ToolCall:
    """The call for one file of a FileChange, with the response that success gives."""
    change = change if isinstance(change, dict) else {}
    kind, content = change.get("type"), text_of(change.get("content"))
    target = text_of(change.get("move_path")) or path
    response: Json = {"filePath": target, "structuredPatch": []}
    if kind == "add":
        input = {"file_path": path, "content": content}
        response["type"] = "create"
        return ToolCall(call_id="", name="Write", input=input, response=response)
    diff = text_of(change.get("unified_diff"))
    if kind == "delete":
        diff = "".join(f"-{line}\n" for line in _lines(content))
        response["type"] = "delete"
    if target != path:
        response["movedFrom"] = path
    hunks = response["structuredPatch"] = _hunks(diff)
    input = {
        "file_path": target,
        "old_string": _side(hunks, without="+"),
        "new_string": _side(hunks, without="-"),
    }
    return ToolCall(call_id="", name="Edit", input=input, response=response)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(diff: str) -> list[Json]:
    hunks: list[Json] = []
    for line in _lines(diff):
        is_content = line[:1] in ("+", "-", " ")
        if line.startswith("@@") or (is_content and not hunks):
            numbers = HUNK_HEADING.match(line)
            old, new = map(int, numbers.groups()) if numbers else (1, 1)
            hunk = {"oldStart": old, "oldLines": 0, "newStart": new, "newLines": 0}
            hunks.append({**hunk, "lines": []})
        if is_content:
            hunks[-1]["lines"].append(line)
            hunks[-1]["oldLines"] += line[0] != "+"
            hunks[-1]["newLines"] += line[0] != "-"
    return hunks


def _side(hunks: list[Json], without: str) -> str:
    lines = (line for hunk in hunks for line in hunk["lines"])
    return "\n".join(line[1:] for line in lines if line[0] != without)
