"""What we tell a client as it starts, without the SDK.

Clients wait for their servers, and the SDK takes most of a second and 70 MB to import.
Most sessions never call a tool, so server.py takes over only at the first other request.
This needs only the standard library, so it also serves the session that sets us up.
"""

import json
import os
import sys

from recorder import __version__, texts
from recorder.core.events import Json

NAME = "session-recorder"
VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
NO_SUCH_METHOD = {"code": -32601, "message": "Method not found"}
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def _tool(name: str, required: list[str], **arguments: Json) -> Json:
    """Some clients send all of this with each request, so every character counts."""
    schema = {"type": "object", "properties": arguments}
    return {
        "name": name,
        "description": texts.render(f"mcp-{name}"),
        "inputSchema": schema | ({"required": required} if required else {}),
        "annotations": {"readOnlyHint": name != "note", "destructiveHint": False},
    }


TOOLS = [
    _tool("search", ["query"], query=TEXT, page=NUMBER),
    _tool("read", [], id=TEXT, topic=TEXT, page=NUMBER),
    _tool("why", ["file"], file=TEXT, line=NUMBER, page=NUMBER),
    _tool("note", ["text"], text=TEXT, kind=TEXT, reason=TEXT),
]
INSTRUCTIONS = texts.render("mcp-instructions")


def serve(*, instructions: str = INSTRUCTIONS, early_command: str = "") -> None:
    """Until the client closes our standard input. Where there is no SDK yet, calls go to
    `early_command`, which is hooks/command: it runs them as soon as we are set up."""
    greeting = b""
    for line in sys.stdin.buffer:
        message = _parsed(line)
        method, params = message.get("method"), message.get("params") or {}
        version = params.get("protocolVersion")
        answer: Json
        if method == "server/discover" and not greeting:
            # The client then goes on to `initialize`.
            answer = {"error": NO_SUCH_METHOD}
        elif method == "initialize" and (version in VERSIONS or early_command):
            greeting = line
            answer = {"result": _introduction(version, instructions)}
        elif greeting and method in ("tools/list", "ping"):
            answer = {"result": {"tools": TOOLS} if method == "tools/list" else {}}
        elif method and "id" not in message:
            continue
        elif early_command and method == "tools/call":
            answer = {"result": _call_early(early_command, params)}
        elif early_command:
            answer = {"error": NO_SUCH_METHOD}
        else:
            from recorder.mcp import server

            server.take_over(greeting, line, NAME, instructions, TOOLS)
            return
        print(
            json.dumps({"jsonrpc": "2.0", "id": message.get("id")} | answer), flush=True
        )


def _call_early(command: str, params: Json) -> Json:
    import subprocess

    call = [command, "mcp", "--call", str(os.getppid())]
    done = subprocess.run(call, input=json.dumps(params).encode(), capture_output=True)
    said = (done.stderr if done.returncode else done.stdout).decode(errors="replace")
    return {
        "content": [{"type": "text", "text": said}],
        "isError": bool(done.returncode),
    }


def _parsed(line: bytes) -> Json:
    """Empty for what is amiss, which the SDK then answers."""
    try:
        message = json.loads(line)
        return message if isinstance(message.get("params") or {}, dict) else {}
    except (ValueError, AttributeError, RecursionError):
        return {}


def _introduction(version: object, instructions: str) -> Json:
    return {
        "protocolVersion": version if version in VERSIONS else VERSIONS[-1],
        "capabilities": {"tools": {"listChanged": False}},
        "serverInfo": {"name": NAME, "version": __version__},
    } | ({"instructions": instructions} if instructions else {})
