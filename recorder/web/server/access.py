"""How a route, of the API or of a page, gets the library and checks a token."""

from fastapi import Request
from starlette.exceptions import HTTPException

from recorder.solutions.library import Library
from recorder.web.server.strangers import Strangers
from recorder.web.server.tokens import Member, Tokens

__all__ = ["Member", "admit", "lacks_token", "library_of"]

CHALLENGE = {"WWW-Authenticate": "Bearer"}


def library_of(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


def admit(request: Request, token: str, writing: bool = False) -> Member:
    """The token's owner. Raises HTTPException: 401, or 429 past the rate.

    Reads and writes count apart, so that an import does not cost its author a search.
    """
    tokens: Tokens = request.app.state.tokens
    member = tokens.member(token)
    if member is None:
        _limit_stranger(request)
        raise HTTPException(
            401,
            "The token is missing, unknown or revoked. Ask the server's operator for one.",
            CHALLENGE,
        )
    kind, rate = "writes" if writing else "reads", request.app.state.rate
    if seconds := tokens.count_request(member, kind, rate):
        raise HTTPException(
            429,
            f"This token made more than {rate} {kind} in a minute. Wait {seconds} s.",
            {"Retry-After": str(seconds)},
        )
    return member


def lacks_token(refusal: HTTPException) -> bool:
    return CHALLENGE.items() <= (refusal.headers or {}).items()


def _limit_stranger(request: Request) -> None:
    """Only once the token has failed: behind a proxy, members may share the address."""
    strangers: Strangers = request.app.state.strangers
    address = request.client.host if request.client else ""
    if seconds := strangers.count_request(address):
        raise HTTPException(
            429,
            "The token is missing, unknown or revoked, as in too many requests from "
            f"this address. Use a valid one, or wait {seconds} s.",
            {"Retry-After": str(seconds), **CHALLENGE},
        )
