"""Unified diffs, and the `apply_patch` format that GPT models write. Each file of a patch
becomes one call, with the input and response of Claude Code's Edit or Write."""

import posixpath
import re

from recorder.core.actions import Hunk, lines_of
from recorder.core.events import Json, ToolCall

FILE_HEADING = r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?"
HUNK_HEADING = r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})"
MOVE = "*** Move to: "


def hunks_of(diff: str) -> tuple[Hunk, ...]:
    """Of one file. What stands before the first `@@` is its header."""
    hunks = []
    for piece in re.split(r"(?m)^(?=@@)", diff)[1:]:
        heading, *body = lines_of(piece)
        numbers = re.match(HUNK_HEADING, heading)
        if lines := tuple(line for line in body if line[:1] in ("+", "-", " ")):
            old, new = map(int, numbers.groups()) if numbers else (None, None)
            hunks.append(Hunk(lines=lines, old_start=old, new_start=new))
    return tuple(hunks)


def calls_in(patch: str, folder: str) -> list[ToolCall]:
    """They have no ids and no line numbers, and the responses that success gives."""

    def absolute(name: str) -> str:
        return posixpath.normpath(posixpath.join(folder, name.strip()))

    calls = []
    pieces = re.split(FILE_HEADING, patch.partition("\n*** End Patch")[0])[1:]
    for kind, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        path, hunks = absolute(name), hunks_of(f"@@\n{body}")
        if body.startswith(MOVE):
            target = absolute(body.partition("\n")[0].removeprefix(MOVE))
            calls.append(change(target, hunks, movedFrom=path))
        elif kind == "Add":
            calls.append(creation(path, "".join(hunk.new for hunk in hunks)))
        elif kind == "Delete":
            calls.append(change(path, hunks, type="delete"))
        else:
            calls.append(change(path, hunks))
    return calls


def by_file(call: ToolCall, patch: str, folder: str) -> list[ToolCall]:
    """A finished call, once for each file of its patch. One error is one failure."""
    parts = [
        call.replaced(input=part.input, response=part.response)
        for part in calls_in(patch, folder)
    ]
    for position, part in enumerate(parts[1:], 1):
        part.id, part.call_id = f"{call.id}-{position}", f"{call.call_id}-{position}"
    if call.result != "ok" and len(parts) > 1:
        others = [part.input["file_path"] for part in parts[1:]]
        return [parts[0].replaced(response=parts[0].response | {"otherPaths": others})]
    return parts or [call]


def creation(path: str, content: str) -> ToolCall:
    input = {"file_path": path, "content": content}
    response = {"filePath": path, "structuredPatch": [], "type": "create"}
    return ToolCall(call_id="", name="Write", input=input, response=response)


def change(path: str, hunks: tuple[Hunk, ...], **marks: str) -> ToolCall:
    """`marks` are the response's `movedFrom`, or its `type` of "delete"."""
    input = {
        "file_path": path,
        "old_string": "".join(hunk.old for hunk in hunks).removesuffix("\n"),
        "new_string": "".join(hunk.new for hunk in hunks).removesuffix("\n"),
    }
    patch = [
        {"oldStart": hunk.old_start, "newStart": hunk.new_start, "lines": [*hunk.lines]}
        for hunk in hunks
    ]
    response: Json = {"filePath": path, "structuredPatch": patch, **marks}
    return ToolCall(call_id="", name="Edit", input=input, response=response)
