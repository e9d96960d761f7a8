import asyncio

import pytest
from starlette.exceptions import HTTPException

from recorder.server import app


def test_a_body_that_never_ends_is_given_up(monkeypatch):
    async def drip():
        await asyncio.sleep(0.001)
        return {"type": "http.request", "body": b" ", "more_body": True}

    async def read_all(scope, receive, send):
        while (await receive())["more_body"]:
            pass

    monkeypatch.setattr(app, "BODY_SECONDS", 0.02)
    limited = app.BodyLimit(read_all)
    with pytest.raises(HTTPException, match="408"):
        asyncio.run(limited({"type": "http", "headers": []}, drip, None))
