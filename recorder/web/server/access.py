"""How a route, of the API or of a page, gets the library and checks a token."""

from fastapi import HTTPException, Request

from recorder.solutions.library import Library
from recorder.web.server.tokens import Member, Tokens

__all__ = ["Member", "admit", "library_of"]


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
        raise HTTPException(
            401,
            "The token is missing, unknown or revoked. Ask the server's operator for one.",
            {"WWW-Authenticate": "Bearer"},
        )
    kind, rate = "writes" if writing else "reads", request.app.state.rate
    if seconds := tokens.count_request(member, kind, rate):
        raise HTTPException(
            429,
            f"This token made more than {rate} {kind} in a minute. Wait {seconds} s.",
            {"Retry-After": str(seconds)},
        )
    return member
