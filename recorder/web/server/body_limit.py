"""Limits on a request's body, whether its length is declared or it comes in chunks."""

import asyncio

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recorder.reports.validation import SIZE_LIMIT
from recorder.web.server.envelopes import failure

BODY_SECONDS = 120
TOO_LARGE = "The body is larger than 2 MB. Shorten the report's artifacts and skills."


class BodyLimit:
    """Counts as the route reads, so a request without a token buffers nothing."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif int(Headers(scope=scope).get("content-length", 0)) > SIZE_LIMIT:
            await failure(413, TOO_LARGE)(scope, receive, send)
        else:
            await self._app(scope, _limited(receive), send)


def _limited(receive: Receive) -> Receive:
    size = 0
    deadline = asyncio.get_running_loop().time() + BODY_SECONDS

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

    return receive_within_limits
