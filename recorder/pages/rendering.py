"""The templates, and the content security policy under which every page runs.

A page carries its stylesheet and script, so one policy serves files and servers alike.
"""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from recorder.agents import registry
from recorder.pages import formats, markup, story
from recorder.reports.reading import is_diff
from recorder.text.prose import counted

FOLDER = Path(__file__).parent
SCRIPTS = ("page.js", "site-search.js")


@cache
def asset(name: str) -> Markup:
    return Markup((FOLDER / "static" / name).read_text(encoding="utf-8"))


@cache
def policy(served: bool) -> str:
    """A served page may talk to its own server. A file only leads to other files."""
    own = "'self'" if served else "'none'"
    scripts = " ".join(map(_hash_source, SCRIPTS))
    return (
        f"default-src 'none'; style-src {_hash_source('style.css')}; "
        f"script-src {scripts}; img-src data:; base-uri 'none'; "
        f"connect-src {own}; form-action 'self'"
    )


def render(template: str, /, **values: object) -> str:
    return environment().get_template(f"{template}.html").render(values)


def write(file: BinaryIO, template: str, /, **values: object) -> None:
    """Piece by piece, so that no long page is ever in memory."""
    for piece in environment().get_template(f"{template}.html").generate(values):
        file.write(piece.encode(errors="replace"))


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    templates.globals.update(asset=asset, policy=policy, agents=_agents, zip=zip)
    templates.tests.update(diff=is_diff, list=lambda value: isinstance(value, list))
    templates.filters.update(
        markdown=markup.markdown,
        inline_markdown=markup.inline_markdown,
        language=markup.language_of,
        highlight=markup.highlight,
        marked=markup.marked,
        words=markup.words_of,
        chapters=story.chapters,
        errors=story.errors,
        diff_files=story.diff_files,
        amount=formats.amount,
        counted=counted,
        dollars=formats.dollars,
        duration=formats.duration,
        folder_name=formats.folder_name,
        moment=formats.moment,
    )
    return templates


def _hash_source(name: str) -> str:
    return f"'sha256-{b64encode(sha256(asset(name).encode()).digest()).decode()}'"


def warm_up() -> None:
    """Compile what the first page would otherwise wait for."""
    for name in environment().list_templates():
        environment().get_template(name)
    markup.markdown("")


def _agents() -> list[tuple[str, str]]:
    return [(name, registry.agent(name).speaker) for name in registry.NAMES]
