"""The viewer's application, who may use it, and its life in the foreground."""

import secrets
import socket
import time
from hmac import compare_digest

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from recorder.agents.discovery import Homes
from recorder.core.errors import RecorderError
from recorder.pages import rendering
from recorder.pages.links import Links, ViewerLinks
from recorder.pages.responses import refusal
from recorder.store import error_log
from recorder.store.known_secrets import redactor
from recorder.viewer.freshness import Freshness
from recorder.viewer.routes import ROUTES

WRONG_HOST = "The viewer answers only at 127.0.0.1 and localhost."
NO_TOKEN = (
    "This address lacks the token of this run. "
    "Use the address that `session-recorder open` printed."
)
BAD_FIELD = "This address has a value for `{name}` that is not valid."
BAD_DATE = "That is no date. Give a day, a month and a year of four digits."
CRASHED = "The viewer could not show this. `session-recorder status` has the cause."


class Guard:
    """Admits the requests that have `token`. One with `ticket` is given the token, once."""

    def __init__(self, app: ASGIApp, token: str, ticket: str) -> None:
        self.app, self.token, self.ticket = app, token, ticket
        self.last_used = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answer(Request(scope))(scope, receive, send)

    def _answer(self, request: Request) -> ASGIApp:
        # Another name means that a site has pointed its own at us. Tunnels change ports.
        name, _, port = request.headers.get("host", "").lower().partition(":")
        if name not in ("127.0.0.1", "localhost") or (port and not port.isdigit()):
            return refusal(403, WRONG_HOST, Links())
        given = request.query_params.get("token", "").encode()
        if compare_digest(given, self.token.encode()):
            self.last_used = time.monotonic()
            return self.app
        if compare_digest(given, self.ticket.encode()):
            self.ticket = secrets.token_urlsafe()
            url = request.url.include_query_params(token=self.token)
            return RedirectResponse(url, 303)
        return refusal(401, NO_TOKEN, Links())


async def _explain(request: Request, error: Exception) -> Response:
    links = request.app.state.links
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail + ".", links)
    if isinstance(error, ValidationError):
        name = error.errors()[0]["loc"][0]
        text = BAD_DATE if name in ("since", "until") else BAD_FIELD
        return refusal(400, text.format(name=name), links)
    if isinstance(error, RecorderError):
        return refusal(404, redactor().redact(str(error)), links)
    error_log.record_exception("viewer", error)
    return refusal(500, CRASHED, links)


class IdleServer(uvicorn.Server):
    def __init__(self, guard: Guard, idle_seconds: float) -> None:
        config = uvicorn.Config(
            guard,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
            # Addresses hold the token, and a traceback may hold recorded text.
            log_level="critical",
            access_log=False,
        )
        super().__init__(config)
        self.guard, self.idle_seconds = guard, idle_seconds

    async def on_tick(self, counter: int) -> bool:
        is_idle = time.monotonic() - self.guard.last_used > self.idle_seconds
        return await super().on_tick(counter) or is_idle


def serve(
    listener: socket.socket, token: str, ticket: str, homes: Homes, idle_seconds: float
) -> None:
    """Returns when left idle; raises KeyboardInterrupt on Ctrl-C."""
    kinds = (HTTPException, ValidationError, RecorderError, Exception)
    app = Starlette(routes=ROUTES, exception_handlers=dict.fromkeys(kinds, _explain))
    app.router.redirect_slashes = False
    app.state.links, app.state.freshness = ViewerLinks(token), Freshness(homes)
    rendering.warm_up()
    app.state.freshness.start()
    IdleServer(Guard(app, token, ticket), idle_seconds).run([listener])
