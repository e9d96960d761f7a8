"""How a route, of the API or of a page, checks a token and reaches what is shared."""

import threading
import time
from collections import Counter

from fastapi import Request
from starlette.exceptions import HTTPException

from recorder.server.sharing import Sharing
from recorder.server.tokens import WINDOW_SECONDS, Member

# For requests that have no valid token.
RATE = 60
ADDRESS_LIMIT = 10_000
CHALLENGE = {"WWW-Authenticate": "Bearer"}
BAD_TOKEN = "The token is missing, unknown or revoked"


class Strangers:
    """Counted in memory, so that a stranger causes no write to the database."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._requests: Counter[str] = Counter()

    def count_request(self, address: str) -> int:
        """0 if the request is within the rate; else the seconds to wait."""
        with self._lock:
            now = time.monotonic()
            if now - self._started >= WINDOW_SECONDS:
                self._started = now
                self._requests.clear()
            if address not in self._requests and len(self._requests) >= ADDRESS_LIMIT:
                address = ""
            self._requests[address] += 1
            if self._requests[address] <= RATE:
                return 0
            return WINDOW_SECONDS - int(now - self._started)


def sharing_of(request: Request) -> Sharing:
    sharing: Sharing = request.app.state.sharing
    return sharing


def admit(request: Request, token: str, kind: str = "reads") -> Member:
    """The token's owner. Raises HTTPException: 401, or 429 past the rate.

    Reads and writes count apart, so that an import does not cost its author a search.
    """
    tokens, rate = sharing_of(request).tokens, request.app.state.rate
    if member := tokens.member(token):
        if not (wait := tokens.count_request(member, kind, rate)):
            return member
        reason = f"This token made more than {rate} {kind} in a minute. Wait {wait} s."
        raise HTTPException(429, reason, {"Retry-After": str(wait)})
    # Only once the token has failed: behind a proxy, members may share the address.
    address = request.client.host if request.client else ""
    if wait := request.app.state.strangers.count_request(address):
        reason = f"{BAD_TOKEN}, as in too many requests from this address."
        advice = f"Use a valid one, or wait {wait} s."
        headers = {"Retry-After": str(wait), **CHALLENGE}
        raise HTTPException(429, f"{reason} {advice}", headers)
    raise HTTPException(
        401, f"{BAD_TOKEN}. Ask the server's operator for one.", CHALLENGE
    )
