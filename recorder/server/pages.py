"""The community's pages, for members with a browser.

The member's own token is the cookie, so any replica can answer and revoking takes
effect at once. Forms carry a proof derived from it, which no other site can know.

Every address that we give is relative, since a proxy may serve us under any path.
"""

import hmac
import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Query, Request
from fastapi.responses import RedirectResponse, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from recorder.community.wire import QUERY_LIMIT, Outcome
from recorder.library.solutions import MOST_FOUND
from recorder.library.words import Filters, choices
from recorder.pages.formats import start_of
from recorder.pages.links import CommunityLinks
from recorder.pages.responses import page, refusal
from recorder.server.access import CHALLENGE, admit, sharing_of
from recorder.server.tokens import Member
from recorder.store.known_secrets import exit_to

COOKIE = "session_recorder_member"
COOKIE_SECONDS = 30 * 86_400
PAGE_SIZE = 30
OWN_PAGE = r"(solutions/[\w%-]+|fixes|helped|withdrawn)?(\?[!-~]*)?"
FOREIGN_FORM = (
    "This form did not come from this server's page. Reload it and try again."
)

Text = Annotated[str, Form()]
PageNumber = Annotated[int, Field(ge=1, le=1_000_000)]
Day = date | Literal[""]


class Asked(BaseModel):
    q: str = Field(default="", max_length=QUERY_LIMIT)
    author: str = ""
    repository: str = ""
    outcome: Outcome = ""
    since: Day = ""
    until: Day = ""
    page: PageNumber = 1

    @property
    def filters(self) -> Filters:
        since = start_of(self.since) if self.since else ""
        until = start_of(self.until, 1) if self.until else ""
        return Filters(self.author, self.repository, self.outcome, since, until)


def _reader(request: Request) -> Member:
    return admit(request, request.cookies.get(COOKIE, ""))


def _check_form(request: Request, proof: Text = "") -> None:
    _check_site(request)
    if not hmac.compare_digest(proof.encode(), _proof(request).encode()):
        raise HTTPException(403, FOREIGN_FORM)


def _writer(request: Request, proof: Text = "") -> Member:
    _check_form(request, proof)
    return admit(request, request.cookies.get(COOKIE, ""), "writes")


Reader = Annotated[Member, Depends(_reader)]
Writer = Annotated[Member, Depends(_writer)]
router = APIRouter(include_in_schema=False)


@router.get("/")
def solutions_page(request: Request, asked: Annotated[Asked, Query()]) -> Response:
    if COOKIE not in request.cookies:
        return _sign_in_page(request, _wanted(request))
    member, library = _reader(request), sharing_of(request).library
    offset = (asked.page - 1) * PAGE_SIZE
    found = library.find(asked.q, asked.filters, limit=PAGE_SIZE + 1, offset=offset)
    return _page(
        "solutions",
        request,
        member,
        query=asked.q.strip(),
        chosen=asked.model_dump(exclude={"page", "q"}),
        authors=choices(library.engine, "author"),
        repositories=choices(library.engine, "repository"),
        cut=asked.q.strip() and offset + len(found) == MOST_FOUND,
        **_paged([match.solution for match in found], asked.page),
    )


@router.get("/solutions")
@router.get("/solutions/")
def solutions_folder(request: Request) -> Response:
    return _redirect(request, request.url.query and f"?{request.url.query}")


@router.get("/solutions/{id}")
def solution_page(request: Request, member: Reader, id: str) -> Response:
    solution = sharing_of(request).solution(member, id)
    solution.report = exit_to("page").json(solution.report)
    own_vote = sharing_of(request).library.vote_of(solution.id, member.name)
    return _page("solution", request, member, solution=solution, own_vote=own_vote)


@router.get("/fixes")
def fixes_page(request: Request, member: Reader, page: PageNumber = 1) -> Response:
    fixes = sharing_of(request).fixes(None, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    return _page("fixes", request, member, **_paged(fixes, page))


@router.get("/helped")
def helped_page(request: Request, member: Reader) -> Response:
    solutions, fixes = sharing_of(request).what_helped()
    return _page("helped", request, member, solutions=solutions, fixes=fixes)


@router.get("/withdrawn")
def withdrawn_page(request: Request, member: Reader, page: PageNumber = 1) -> Response:
    log = sharing_of(request).withdrawals(PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    return _page("withdrawn", request, member, **_paged(log, page))


@router.post("/solutions/{id}/vote")
def vote(
    request: Request,
    member: Writer,
    id: str,
    vote: Annotated[Literal["up", "down"], Form()],
) -> Response:
    solution = sharing_of(request).vote(member, id, vote == "up")
    return _redirect(request, f"solutions/{quote(solution.id, safe='')}")


@router.post("/solutions/{id}/withdraw")
def withdraw(request: Request, member: Writer, id: str) -> Response:
    sharing_of(request).withdraw(member, id)
    return _redirect(request, "withdrawn")


@router.post("/fixes/{id}/withdraw")
def withdraw_fix(request: Request, member: Writer, id: str) -> Response:
    sharing_of(request).withdraw_fix(member, id)
    return _redirect(request, "withdrawn")


@router.post("/sign-in")
def sign_in(request: Request, token: Text = "", wanted: Text = "") -> Response:
    _check_site(request)
    request.state.wanted = wanted
    admit(request, token.strip())
    response = _redirect(request, wanted)
    # Behind a proxy that ends TLS, only the browser knows that it speaks HTTPS.
    seen_by_browser = request.headers.get("origin") or str(request.url)
    response.set_cookie(
        COOKIE,
        token.strip(),
        max_age=COOKIE_SECONDS,
        # Without a path it holds for this form's folder, and reaches no neighbouring app.
        path=None,
        httponly=True,
        samesite="lax",
        secure=seen_by_browser.startswith("https:"),
    )
    return response


@router.post("/sign-out", dependencies=[Depends(_check_form)])
def sign_out(request: Request) -> Response:
    response = _redirect(request, "")
    response.set_cookie(COOKIE, max_age=0, path=None)
    return response


def failure_page(
    request: Request, status: int, message: str, headers: Mapping[str, str]
) -> Response:
    """Without a token it is the form, also past the strangers' rate: a member can sign in."""
    if CHALLENGE.items() <= headers.items():
        tried = COOKIE in request.cookies or request.url.path == "/sign-in"
        response = _sign_in_page(request, _wanted(request), refused=tried)
    else:
        response = refusal(status, message, _links(request, signed_in=False))
    response.status_code = status
    response.headers.update(headers)
    return response


def _page(name: str, request: Request, member: Member, **values: object) -> Response:
    return page(
        f"community/{name}",
        _links(request, signed_in=True),
        member=member,
        proof=_proof(request),
        scrub=exit_to("page"),
        **values,
    )


def _paged(items: list[Any], number: int) -> dict[str, Any]:
    more = len(items) > PAGE_SIZE
    return {"items": items[:PAGE_SIZE], "number": number, "more": more}


def _sign_in_page(request: Request, wanted: str, refused: bool = False) -> Response:
    links = _links(request, signed_in=False)
    return page("community/sign_in", links, refused=refused, wanted=wanted)


def _wanted(request: Request) -> str:
    """The page to show after signing in."""
    if request.method == "POST":
        return str(getattr(request.state, "wanted", ""))
    query = request.url.query
    return quote(request.url.path[1:]) + (query and f"?{query}")


def _links(request: Request, signed_in: bool) -> CommunityLinks:
    depth = request.scope["raw_path"].count(b"/") - 1
    return CommunityLinks("../" * depth or "./", signed_in)


def _redirect(request: Request, wanted: str) -> Response:
    own = wanted if re.fullmatch(OWN_PAGE, wanted) else ""
    return RedirectResponse(_links(request, signed_in=False).home + own, 303)


def _proof(request: Request) -> str:
    token = request.cookies.get(COOKIE, "")
    return hmac.new(token.encode(), b"form", "sha256").hexdigest()


def _check_site(request: Request) -> None:
    """Browsers send Sec-Fetch-Site only over HTTPS and to loopback."""
    site, origin, host = map(request.headers.get, ("sec-fetch-site", "origin", "host"))
    has_own_origin = origin is None or origin.partition("://")[2] == host
    if not (site == "same-origin" if site else has_own_origin):
        raise HTTPException(403, FOREIGN_FORM)
