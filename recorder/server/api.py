"""The routes of the community protocol."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ValidationError
from starlette.convertors import StringConvertor, register_url_convertor

from recorder import __version__
from recorder.community import wire
from recorder.community.client import REPLY_LIMIT, UNLESS_WITHDRAWN
from recorder.core.events import Json
from recorder.library.matches import Solution
from recorder.library.words import Filters
from recorder.reports.validation import report_schema
from recorder.server.access import admit, sharing_of
from recorder.server.tokens import Member
from recorder.store.engines import IS_OURS
from recorder.text import json_text

Model = TypeVar("Model", bound=BaseModel)
Bearer = Annotated[
    HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))
]
FIX_LIMIT = 1_000
WITHDRAWAL_LIMIT = 20_000
ENVELOPE_ROOM = 1_000
SOLUTION = "/api/solutions/{id:solution}"
REPORT = {key: value for key, value in report_schema().items() if key != "$schema"}
FEEDBACK = wire.Feedback.model_json_schema()
SEARCH = wire.SearchRequest.model_json_schema()


class SolutionId(StringConvertor):
    """GET /api/solutions/search is a wrong method, not an unknown solution."""

    regex = "(?!search$)[^/]+"


register_url_convertor("solution", SolutionId())
router = APIRouter(
    responses={kind: {"model": wire.Failure} for kind in ("4XX", "5XX")},
    generate_unique_id_function=lambda route: route.name,
)


def _reader(request: Request, bearer: Bearer) -> Member:
    return admit(request, bearer.credentials if bearer else "")


def _writer(request: Request, bearer: Bearer) -> Member:
    return admit(request, bearer.credentials if bearer else "", "writes")


async def _body(request: Request) -> bytes:
    """Whatever its Content-Type: `curl -d` calls JSON a form."""
    return await request.body()


# In a route the member comes first, so that no stranger's body is read.
Reader = Annotated[Member, Depends(_reader)]
Writer = Annotated[Member, Depends(_writer)]
Body = Annotated[bytes, Depends(_body)]


def _described(data: Any, body: Json | None = None) -> Json:
    """For /openapi.json: the type of a reply's data, and the schema of a call's body."""
    content = {"application/json": {"schema": body}}
    extra = body and {"requestBody": {"required": True, "content": content}}
    return {"response_model": wire.Envelope[data], "openapi_extra": extra}


@router.get("/healthz", **_described(wire.Health))
def health(request: Request) -> Response:
    """Whether this replica reaches its database. It needs no token."""
    sharing_of(request).library.engine.rows(IS_OURS)
    return _ok({"version": __version__})


@router.get("/api/me", **_described(wire.Identity))
def identify(member: Reader) -> Response:
    """The member whose token it is."""
    return _ok({"name": member.name})


@router.post("/api/solutions", **_described(wire.Counts, REPORT))
def submit(request: Request, member: Writer, body: Body) -> Response:
    """Store a report. One with the same author and context.report_id is replaced.

    410 if an admin withdrew it; with the header Unless-Withdrawn, if anyone did.
    """
    automatic = UNLESS_WITHDRAWN in request.headers
    solution = sharing_of(request).share(member.name, _json(body), automatic=automatic)
    return _counts(solution)


@router.post("/api/solutions/search", **_described(list[wire.SharedMatch], SEARCH))
def search(request: Request, member: Reader, body: Body) -> Response:
    """The best matches first, as many as fit in 8 MB."""
    asked, library = _parsed(wire.SearchRequest, body), sharing_of(request).library
    filters = Filters(**asked.model_dump(include=set(Filters._fields)))
    bounds = asked.model_dump(include={"limit", "min_similarity"})
    if asked.by_words or any(filters):
        matches = library.find(asked.query, filters, **bounds)
    else:
        matches = library.search(asked.query, **bounds)
    return _as_many_as_fit(match.as_json() for match in matches)


@router.get(SOLUTION, **_described(wire.SharedSolution))
def read(request: Request, member: Reader, id: str) -> Response:
    """One solution, by its id or by your own report_id."""
    return _ok(sharing_of(request).solution(member, id).as_json())


@router.delete(SOLUTION, **_described(wire.Receipt))
def withdraw(request: Request, member: Writer, id: str) -> Response:
    """Delete a report with its votes and fixes: your own, or as an admin anyone's."""
    return _ok({"id": sharing_of(request).withdraw(member, id)})


@router.post(f"{SOLUTION}/feedback", **_described(wire.Counts, FEEDBACK))
def vote(request: Request, member: Writer, id: str, body: Body) -> Response:
    """A member has one vote on a solution; a later vote replaces the earlier."""
    return _counts(sharing_of(request).vote(member, id, _is_upvote(body)))


@router.get("/api/fixes", **_described(list[wire.SharedFix]))
def fixes(request: Request, member: Reader, repository: str) -> Response:
    """The newest fixes of a context.repository_id, once for each report that has them."""
    return _as_many_as_fit(sharing_of(request).fixes(repository, FIX_LIMIT))


@router.delete("/api/fixes/{id}", **_described(wire.Receipt))
def withdraw_fix(request: Request, member: Writer, id: str) -> Response:
    """Take a fix out of your own reports, or as an admin out of everyone's."""
    sharing_of(request).withdraw_fix(member, id)
    return _ok({"id": id})


@router.post("/api/fixes/{id}/feedback", **_described(wire.Receipt, FEEDBACK))
def vote_on_fix(request: Request, member: Writer, id: str, body: Body) -> Response:
    """You used a fix, and it worked or did not."""
    sharing_of(request).vote_on_fix(member, id, _is_upvote(body))
    return _ok({"id": id})


@router.get("/api/withdrawals", **_described(list[wire.Withdrawal]))
def withdrawals(request: Request, member: Reader) -> Response:
    """Who withdrew what and when, newest first."""
    return _as_many_as_fit(sharing_of(request).withdrawals(WITHDRAWAL_LIMIT))


def _ok(data: Any) -> Response:
    return JSONResponse({"code": 0, "message": "ok", "data": data})


def _as_many_as_fit(items: Iterable[Json]) -> Response:
    kept, room = [], REPLY_LIMIT - ENVELOPE_ROOM
    for item in items:
        room -= len(json_text.dumps(item).encode())
        if room < 0:
            break
        kept.append(item)
    return _ok(kept)


def _is_upvote(body: bytes) -> bool:
    return _parsed(wire.Feedback, body).type == "upvote"


def _counts(solution: Solution) -> Response:
    return _ok({key: getattr(solution, key) for key in wire.Counts.model_fields})


def _json(body: bytes) -> Any:
    try:
        return json_text.loads(body)
    except ValueError as error:
        raise HTTPException(422, f"The body is not valid JSON: {error}.") from None


def _parsed(model: type[Model], body: bytes) -> Model:
    value = _json(body)
    if not isinstance(value, dict):
        raise HTTPException(422, "The body must be a JSON object.")
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise HTTPException(422, f"{first['loc'][0]}: {first['msg']}.") from None
