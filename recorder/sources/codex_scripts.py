"""The tool calls in the JavaScript that Codex's `exec` runs, where they are literal."""

import json
import re
from collections.abc import Iterator
from typing import Any

from recorder.core import json_text

# The closing quote is optional, so that no stretch of the script is scanned twice.
STRING = (
    r""" "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? | `(?:[^`\\]++|\\.)*+`? """
)
# Strings and comments are matched too, so that a call quoted in one is passed over.
LANDMARK = re.compile(
    rf"""{STRING} | //[^\n]*
    | \btools\.(?P<tool>\w+)\(\s* | \b(?:const|let|var)\s+(?P<name>\w+)\s*=\s*""",
    re.VERBOSE | re.DOTALL,
)
TOKEN = re.compile(
    rf"\s*+(?:String\.(?P<raw>raw))?(?P<token>{STRING} | [\w.-]+ | [][{{}}:,])",
    re.VERBOSE | re.DOTALL,
)
ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
END_OF_VALUE = re.compile(r"[ \t]*(?:[);,\n]|$)")


def nested_calls(script: str) -> Iterator[tuple[str, Any]]:
    """Each tool's name and argument. A computed argument is None."""
    constants: dict[str, Any] = {}
    for found in LANDMARK.finditer(script):
        if found["name"]:
            constants[found["name"]] = _literal(script, found.end(), constants)
        elif found["tool"]:
            yield found["tool"], _literal(script, found.end(), constants)


def _literal(script: str, position: int, constants: dict[str, Any]) -> Any:
    """Rewrite the value at `position` as JSON, and parse that."""
    pieces: list[str] = []
    depth = 0
    while found := TOKEN.match(script, position):
        token, position = found["token"], found.end()
        if token[0] == "`" and "${" in token:
            return None
        if token[0] in "\"'`":
            text = token[1:-1] if found["raw"] else ESCAPE.sub(_unescape, token[1:-1])
            token = json.dumps(text)
        elif script.startswith(":", position):
            token = json.dumps(token)
        elif isinstance(constants.get(token), str):
            token = json.dumps(constants[token])
        elif token in ("]", "}") and pieces[-1:] == [","]:
            pieces.pop()
        pieces.append(token)
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if depth <= 0:
            break
    try:
        whole = END_OF_VALUE.match(script, position)
        return json_text.loads("".join(pieces).encode()) if whole else None
    except ValueError:
        return None


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPED.get(code, code)
