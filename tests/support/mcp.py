"""A client of our MCP server that speaks as the agents' clients do."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-I", "-m", "recorder", "mcp"]
GREETING = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, **message):
        print(
            json.dumps({"jsonrpc": "2.0", **message}),
            file=self.process.stdin,
            flush=True,
        )

    def request(self, method, **params):
        self.send(id=method, method=method, params=params)
        answer = json.loads(self.process.stdout.readline())
        assert answer["id"] == method
        return answer

    def call(self, tool, *, fails=False, meta=None, **arguments):
        params = {"name": tool, "arguments": arguments, "_meta": meta or {}}
        result = self.request("tools/call", **params)["result"]
        [block] = result["content"]
        assert result.get("isError", False) == fails, block["text"]
        assert len(block["text"]) <= 4_000
        return block["text"]


@contextmanager
def connected(folder, command=COMMAND, **environment):
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        client = Client(process)
        assert client.request("server/discover")["error"]["code"] == -32601
        assert client.request("initialize", **GREETING)["result"]
        client.send(method="notifications/initialized")
        yield client
        process.stdin.close()
        assert process.wait(30) == 0
