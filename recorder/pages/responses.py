"""Templates as HTTP responses."""

from http import HTTPStatus

from starlette.responses import HTMLResponse

from recorder.pages.links import Links
from recorder.pages.rendering import policy, render

HEADERS = {
    "Content-Security-Policy": f"{policy(served=True)}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def page(
    template: str, links: Links, status: int = 200, /, **values: object
) -> HTMLResponse:
    text = render(template, links=links, **values)
    return HTMLResponse(text.encode(errors="replace"), status, HEADERS)


def refusal(status: int, text: str, links: Links) -> HTMLResponse:
    title = HTTPStatus(status).phrase.capitalize()
    return page("message", links, status, title=title, text=text)
