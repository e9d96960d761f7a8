"""Running the server in the foreground."""

import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from recorder.core.errors import RecorderError

SHUTDOWN_SECONDS = 5


def serve(
    app: FastAPI,
    host: str,
    port: int,
    certificate: Path | None,
    key: Path | None,
    announce: Callable[[str], None],
) -> None:
    """Calls `announce` with the URL once connections are accepted."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        # A page's address holds what the member searched for.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    try:
        config.load()
    except ssl.SSLError:
        raise RecorderError(
            "--tls-cert and --tls-key must be a certificate and its key, both as PEM."
        ) from None
    with _listen(host, port) as listener:
        scheme = "https" if certificate else "http"
        shown = f"[{host}]" if ":" in host else host
        announce(f"{scheme}://{shown}:{listener.getsockname()[1]}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise RecorderError(
            f"cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from None
    # Without it, each reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
