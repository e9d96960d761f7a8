"""The server, on the official SDK. Each call runs in a process of its own, so that its
memory is given back, and so that a client can keep us running through an upgrade."""

import json
import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from recorder import __version__
from recorder.core.events import Json

CALL = [sys.executable, "-I", "-m", "recorder", "mcp", "--call"]


class Wire:
    """Standard input and output as the SDK reads and writes them. It hears the client's
    greeting again, and its answer to that is dropped, since the client has had one."""

    def __init__(self, greeting: bytes, request: bytes) -> None:
        heard = [greeting, request] if greeting else [request]
        self._lines: Iterator[bytes] = chain(heard, sys.stdin.buffer)
        self._was_greeted = bool(greeting)

    def readline(self) -> str:
        return next(self._lines, b"").decode(errors="replace")

    def write(self, text: str) -> None:
        if self._was_greeted and '"serverInfo":' in text:
            self._was_greeted = False
        else:
            sys.stdout.buffer.write(text.encode())

    def flush(self) -> None:
        sys.stdout.buffer.flush()


def take_over(
    greeting: bytes, request: bytes, name: str, instructions: str, tools: list[Json]
) -> None:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": tools})

    server: Server[Any] = Server(
        name,
        version=__version__,
        instructions=instructions or None,
        on_list_tools=list_tools,
        on_call_tool=_call_tool,
    )
    wire: Any = Wire(greeting, request)

    async def run() -> None:
        files = anyio.wrap_file(wire), anyio.wrap_file(wire)
        async with stdio_server(*files) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


async def _call_tool(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    call = json.dumps(context.params).encode()
    done = await anyio.run_process([*CALL, str(os.getppid())], input=call, check=False)
    text = (done.stderr if done.returncode else done.stdout).decode(errors="replace")
    return types.CallToolResult(
        content=[types.TextContent(text=text.strip())], is_error=bool(done.returncode)
    )
