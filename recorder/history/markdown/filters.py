"""What templates can do with a tool's input, which may hold anything."""

import json
from collections.abc import Callable
from os.path import splitext
from typing import Any

from recorder.core.events import Json
from recorder.history.markdown import escaping

# Only where a file's ending is not the name that highlighters know.
LANGUAGES = {
    "py": "python",
    "js": "javascript",
    "ts": "typescript",
    "rs": "rust",
    "txt": "",
}


def language(path: object) -> str:
    ending = splitext(str(path))[1][1:].lower()
    return LANGUAGES.get(ending, ending if ending.isalnum() else "")


def as_json(value: object) -> str:
    """Unlike Jinja's `tojson`, this keeps the keys' order and every letter."""
    return json.dumps(value, ensure_ascii=False, indent=2, default=str)


def records(value: object) -> list[Json]:
    """The objects of a list. A model sometimes sends something else."""
    items = value if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict)]


def diff(edit: Json) -> str:
    return "\n".join(
        sign + line
        for sign, field in (("-", "old_string"), ("+", "new_string"))
        for line in str(edit.get(field) or "").splitlines()
    )


FILTERS: dict[str, Callable[..., Any]] = {
    "code": escaping.code,
    "diff": diff,
    "fenced": escaping.fenced,
    "inline": escaping.inline,
    "json": as_json,
    "language": language,
    "prose": escaping.prose,
    "quoted": escaping.quoted,
    "records": records,
}
