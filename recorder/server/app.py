"""The community server: its API and its pages, their failures, and its run."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recorder import __version__
from recorder.core.errors import RecorderError
from recorder.pages.listening import listen
from recorder.reports.validation import SIZE_LIMIT
from recorder.server import api, pages
from recorder.server.access import Strangers, sharing_of
from recorder.server.sharing import Forbidden, Missing, Sharing, Withdrawn

SHUTDOWN_SECONDS = 5
BODY_SECONDS = 120
# How soon this machine has its own copy of what another replica revoked or withdrew.
KEEPING_SECONDS = 60
METHODS = ("GET", "HEAD", "POST", "DELETE")
API_PATHS = ("/api/", "/healthz", "/openapi.json")
STATUSES: dict[type, int] = {Forbidden: 403, Missing: 404, Withdrawn: 410}
TOO_LARGE = "The body is larger than 2 MB. Shorten the report's artifacts and skills."


def serve(
    sharing: Sharing,
    rate: int,
    address: tuple[str, int],
    certificate: Path | None,
    key: Path | None,
    announce: Callable[[str], None],
) -> None:
    """Calls `announce` with the URL once connections are accepted."""
    config = uvicorn.Config(
        _app(sharing, rate),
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
    host, port = address
    with listen(host, port, "--host or --port") as listener:
        scheme = "https" if certificate else "http"
        shown = f"[{host}]" if ":" in host else host
        announce(f"{scheme}://{shown}:{listener.getsockname()[1]}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _app(sharing: Sharing, rate: int) -> FastAPI:
    unavailable = sharing.library.engine.unavailable

    async def keep_records() -> None:
        while True:
            await asyncio.sleep(KEEPING_SECONDS)
            with suppress(unavailable):
                await asyncio.to_thread(sharing.tokens.keep_revocations)
                await asyncio.to_thread(sharing.keep_withdrawals)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # Uvicorn ends the process by the signal that it got, so this is the last chance.
        with sharing.library:
            keeping = asyncio.create_task(keep_records())
            yield
            keeping.cancel()

    app = FastAPI(
        title="session-recorder community",
        version=__version__,
        lifespan=lifespan,
        redirect_slashes=False,
        # These two pages would load their scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.state.sharing, app.state.rate, app.state.strangers = sharing, rate, Strangers()
    app.include_router(api.router)
    app.include_router(pages.router)
    app.add_middleware(BodyLimit)
    expected = (HTTPException, RecorderError, RequestValidationError, ClientDisconnect)
    for kind in (*expected, unavailable, Exception):
        app.add_exception_handler(kind, _failure)
    return app


def _failure(request: Request, error: Exception) -> Response:
    """A page at a page's address, or where a browser asks; else the API's envelope."""
    status, message, headers = _explained(request, error)
    wants_page = "route" in request.scope or "text/html" in request.headers.get(
        "accept", ""
    )
    if wants_page and not request.url.path.startswith(API_PATHS):
        return pages.failure_page(request, status, message, headers)
    return JSONResponse(
        {"code": status, "message": message, "data": None}, status, headers
    )


def _explained(
    request: Request, error: Exception
) -> tuple[int, str, Mapping[str, str]]:
    match error:
        case HTTPException(status_code=404):
            return 404, "There is nothing at this address.", {}
        case HTTPException(status_code=405):
            # The router's own Allow header names the methods of one route only.
            allowed = ", ".join(each for each in METHODS if _is_routed(request, each))
            return 405, f"This path takes {allowed}.", {"Allow": allowed}
        case HTTPException():
            return error.status_code, error.detail, error.headers or {}
        case RecorderError():
            return STATUSES.get(type(error), 422), str(error), {}
        case RequestValidationError():
            first = error.errors()[0]
            return 422, f"{first['loc'][1]}: {first['msg']}.", {}
        case ClientDisconnect():
            return 400, "The body was cut off. Send it again.", {}
    if isinstance(error, sharing_of(request).library.engine.unavailable):
        logging.error("The database failed: %s", str(error).partition("\n")[0])
        message = "The server's database is away, busy or full. Try again later."
        return 503, message, {"Retry-After": "5"}
    return 500, "The server failed. Its operator's log has the cause.", {}


def _is_routed(request: Request, method: str) -> bool:
    scope = {**request.scope, "method": method}
    return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)


class BodyLimit:
    """Declared or in chunks. It counts as the route reads, so a stranger buffers nothing."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size, deadline = 0, asyncio.get_running_loop().time() + BODY_SECONDS

        async def receive_within_limits() -> Message:
            nonlocal size
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                reason = f"The body took more than {BODY_SECONDS} s. Send it again."
                raise HTTPException(408, reason, {"Connection": "close"}) from None
            size += len(message.get("body", b""))
            if size > SIZE_LIMIT:
                raise HTTPException(413, TOO_LARGE)
            return message

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif int(Headers(scope=scope).get("content-length", 0)) > SIZE_LIMIT:
            refusal = _failure(Request(scope), HTTPException(413, TOO_LARGE))
            await refusal(scope, receive, send)
        else:
            await self._app(scope, receive_within_limits, send)
