"""A server on loopback that answers as it is told to, and notes what it receives."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from recorder.community import membership

TOKEN = "a-scripted-token"


def reply(status, body=b"", **headers):
    def answer(handler):
        handler.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return answer


def data(value):
    return reply(200, json.dumps({"code": 0, "message": "ok", "data": value}).encode())


def error(status, message="no", **headers):
    body = json.dumps({"code": status, "message": message, "data": None})
    return reply(status, body.encode(), **headers)


def hang(handler):
    handler.server.closing.wait()


def drop(handler):
    handler.connection.close()


def drip(handler):
    reply(200, Content_Length=1_000_000)(handler)
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b" ")


def endless(status):
    def answer(handler):
        reply(status, Content_Length=10**12, Location="/elsewhere")(handler)
        while not handler.server.closing.is_set():
            handler.wfile.write(b" " * 1_000_000)

    return answer


def not_http(handler):
    handler.wfile.write(b"\x00\xff\x13 220 ready\r\n\r\n")


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            SimpleNamespace(
                method=self.command,
                path=self.path,
                headers=self.headers,
                body=self.body,
            )
        )
        with suppress(OSError):
            self.server.answer(self)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *arguments):
        pass


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = data({"id": "remote-1"})
        self.requests = []
        self.closing = threading.Event()

    def join(self, project, *, all_projects=False, review=False, token=TOKEN):
        membership.join(
            project, self.url, token, all_projects=all_projects, review=review
        )


@contextmanager
def scripted_server():
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def scripted():
    with scripted_server() as server:
        yield server
